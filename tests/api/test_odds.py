import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from os import kill

import pytest

from tests.support.client import expect
from tests.support.programs import children, eventually


@pytest.fixture
def api(sqlite_app):
    return sqlite_app.client


def test_odds_are_exact_counts(api):
    odds = api.read("/v1/odds?notation=3T6+2")
    assert (odds["min"], odds["max"], odds["mean_exact"], odds["outcomes"]) == (5, 20, "25/2", "216")
    assert odds["distribution"][8] == {"total": 13, "ways": "27", "probability": 0.125, "at_least": 0.5}


def test_each_spelling_gets_its_own_notices(api):
    assert [
        len(api.read("/v1/odds", notation=text, strict=False)["notices"])
        for text in ("5d10>7", "5d10>=8", "5d10>7")
    ] == [1, 0, 1]


@pytest.mark.parametrize(("notation", "mean"), [("100d1000", 50_050), ("1000d100", 50_500)])
@pytest.mark.slow
def test_the_largest_plain_odds_answer(api, notation, mean):
    odds = api.read("/v1/odds", notation=notation)
    assert (odds["mean"], len(odds["distribution"])) == (mean, odds["max"] - odds["min"] + 1)
    assert odds["distribution"][0]["ways"] is None


def test_odds_past_the_limit_are_refused_and_the_roll_still_works(api):
    notation = "1000d10000kh500"
    assert expect(api.get("/v1/odds", notation=notation), 422)["errors"][0]["code"] == "odds_too_costly"
    expect(api.get(f"/v1/rolls/{api.roll(notation)['id']}/frequencies"), 422)


def test_long_odds_hold_up_no_roll_on_their_worker(make_node):
    node = make_node().start(workers=1)
    (worker,) = eventually(node.workers, "the worker")
    with ThreadPoolExecutor() as pool:
        odds = pool.submit(node.client.read, "/v1/odds", notation="1000d100")
        (counter,) = eventually(lambda: children(worker), "the count")
        kill(counter, signal.SIGSTOP)
        try:
            assert [node.client.roll()["seq"] for _ in range(3)] == [1, 2, 3]
            assert not odds.done()
        finally:
            with suppress(ProcessLookupError):
                kill(counter, signal.SIGCONT)
        assert odds.result()["max"] == 100_000
