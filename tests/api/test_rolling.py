import json
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlsplit

import pytest

from terning import dice
from tests.support.client import expect

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def test_a_roll_gives_every_die_and_is_found_again(api):
    response = api.request("POST", "/v1/rolls", data="notation=2T6+3", headers=FORM)
    roll = expect(response, 201)
    (result,) = roll["results"]
    faces = result["dice"]
    assert (roll["notation"], roll["room"], roll["by"], roll["status"]) == (
        "2d6+3",
        "lobby",
        "anyone",
        "done",
    )
    assert len(faces) == 2
    assert set(faces) <= {1, 2, 3, 4, 5, 6}
    assert (result["sum"], result["total"]) == (sum(faces), sum(faces) + 3)
    assert roll["summary"] == {
        "highest": max(faces),
        "lowest": min(faces),
        "mean_die": sum(faces) / 2,
        "mean_total": sum(faces) + 3,
    }
    assert re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_-]{21}", roll["id"])
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", roll["created_at"])
    assert api.read(response.headers["Location"]) == roll
    assert api.read("/v1/rolls", limit=1)["data"] == [roll]


def test_the_dice_follow_from_the_signed_seed(owner):
    roll = owner.roll("4d6kh3+2", rounds=3)
    body = json.loads(roll["records"][0]["body"])
    assert (
        roll["results"] == dice.roll("4d6kh3+2", 3, server_seed=bytes.fromhex(body["server_seed"])).results()
    )


@pytest.mark.parametrize(
    "request_options",
    [
        {"json": {"count": 3, "sides": 6, "modifier": 2}},
        {"json": {"count": "3", "sides": 6.0, "modifier": "+2", "notation": None, "label": None}},
        {"data": "count=3&sides=6&modifier=+2&label=&rounds=", "headers": FORM},
        {"data": "notation=3d6+2", "headers": FORM},
        {"data": "notation=3d6+%2B+2\r\n", "headers": FORM},
        {"data": "notation=3d6%2B2", "headers": FORM},
        {"data": '{"notation": "3d6+2"}', "headers": FORM},
        {"data": '{"notation": "3d6+2"}'},
        {"data": '\ufeff{"notation": "3d6+2"}'.encode(), "headers": {"Content-Type": "application/json"}},
        {"data": '{"notation": "3d6+2"}'.encode("utf-16"), "headers": {"Content-Type": "application/json"}},
        {"files": {"notation": (None, "3d6+2")}},
    ],
)
def test_each_way_of_sending_a_setup_means_the_same(sqlite_app, request_options):
    roll = expect(sqlite_app.client.request("POST", "/v1/rolls", **request_options), 201)
    assert (roll["notation"], roll["rounds"], roll["label"]) == ("3d6+2", 1, None)


def test_a_total_may_be_negative(owner):
    totals = {result["total"] for result in owner.roll("1T6-5", rounds=500)["results"]}
    assert totals == {-4, -3, -2, -1, 0, 1}


def test_a_roll_in_which_no_die_counts_is_stored_whole(owner):
    roll = owner.roll("{1d6,9}kh1")
    assert roll["summary"] == {"highest": None, "lowest": None, "mean_die": None, "mean_total": 9}
    assert owner.history() == [roll]


def test_a_million_dice_come_back_from_their_seed(owner):
    roll = owner.roll("100d1000", rounds=10_000)
    assert sum(len(result["dice"]) for result in roll["results"]) == 1_000_000
    assert owner.read(f"/v1/rolls/{roll['id']}") == roll
    assert owner.history() == [roll | {"results": None, "omitted": "size"}]


def test_a_list_keeps_results_up_to_a_thousand_dice(owner):
    owner.roll("1000d6")
    owner.roll("1d6", rounds=1001)
    assert [roll["omitted"] for roll in owner.history()] == [None, "size"]


def test_words_in_a_notation_become_the_label_unless_there_is_one(owner):
    roll = owner.roll("1d20+5 dex save", strict=False)
    assert (roll["notation"], roll["label"], len(roll["notices"])) == ("1d20+5", "dex save", 1)
    assert owner.roll("1d20+5 # attack", label="parry")["label"] == "parry"
    assert owner.history()[0] == roll
    assert expect(owner.post(f"{owner.path}/rolls", notation="1d20+5 dex save"), 422)


def test_text_is_kept_as_it_was_typed(owner):
    label = "<b>'; DROP TABLE rolls; --\r\n\u202e🎲 æøå %s"
    owner.roll(label=label, player="=1+1")
    (roll,) = owner.history(player="=1+1")
    assert roll["label"] == label


def test_a_share_link_carries_the_settings_and_nothing_else(api, owner):
    roll = owner.roll("100T1000 + 3 # secret plan", rounds=2, max_throws=3, player="Red")
    link = urlsplit(roll["share_url"])
    assert parse_qs(link.query) == {"notation": ["100d1000+3"], "rounds": ["2"], "max_throws": ["3"]}
    assert (link.path, link.fragment) == ("/", "")

    size = api.read("/v1/log")["size"]
    assert api.get(roll["share_url"]).ok
    setup = api.read(f"/v1/setup?{link.query}")
    assert api.read("/v1/log")["size"] == size
    assert (setup["min"], setup["max"], setup["share_url"]) == (103, 100_003, roll["share_url"])
    again = expect(api.request("POST", "/v1/rolls", data=link.query, headers=FORM), 201)
    assert again["share_url"] == roll["share_url"]
    assert again["results"] != roll["results"]


def test_concurrent_rolls_get_gapless_numbers_and_their_own_seeds(server):
    owner = server.client.new_room()
    with ThreadPoolExecutor(24) as pool:
        rolls = list(pool.map(lambda _: owner.roll(), range(300)))
    assert sorted(roll["seq"] for roll in rolls) == list(range(1, 301))
    assert owner.history() == sorted(rolls, key=lambda roll: roll["seq"])
    assert len({json.loads(roll["records"][0]["body"])["server_seed"] for roll in rolls}) == 300
    lines = [json.loads(line) for line in server.log.splitlines()]
    assert len({line["pid"] for line in lines if line.get("status") == 201}) == 2


def test_rolls_survive_a_restart(new_app):
    roll = new_app.start().client.roll()
    new_app.stop()
    (found,) = new_app.start().client.read("/v1/rolls")["data"]
    assert (found["results"], found["records"]) == (roll["results"], roll["records"])
    assert new_app.client.roll()["seq"] == 2
