import hashlib
import json
from base64 import b64encode
from functools import partial

import pytest

from terning import dice
from tests.support.app import race
from tests.support.client import expect
from tests.support.events import Listener
from tests.support.evidence import export, kind, records, verify
from tests.support.two_step import commits, finish, new_seeds


@pytest.mark.parametrize("players", [1, 8])
def test_the_dice_come_from_every_seed_and_need_no_token_to_finish(app, api, owner, players):
    seeds = new_seeds(players)
    opened = owner.roll("9d20", client_commits=commits(seeds))
    assert (opened["status"], opened["results"], opened["omitted"]) == ("open", None, "open")
    assert owner.history() == [opened]
    owner.roll()

    finished = finish(api, opened, [seed.upper() for seed in seeds])
    first, second = (json.loads(record["body"]) for record in finished["records"])
    server_seed = bytes.fromhex(second["server_seed"])
    assert first["server_commit"] == hashlib.sha256(b"terning/v1 server" + server_seed).hexdigest()
    thrown = dice.roll("9d20", server_seed=server_seed, client_seeds=[bytes.fromhex(seed) for seed in seeds])
    assert (finished["results"], finished["status"], finished["seq"]) == (thrown.results(), "done", 1)
    assert "1 two-step roll" in verify(app, api.read(f"/v1/rolls/{opened['id']}/proof"))


def test_a_form_from_php_lists_its_items_by_number(sqlite_app):
    api, seeds = sqlite_app.client, new_seeds(2)
    form = {"notation": "2d6"} | {f"client_commits[{at}]": commit for at, commit in enumerate(commits(seeds))}
    opened = expect(api.request("POST", "/v1/rolls", data=form), 201)
    form = {"client_seeds[1]": seeds[1], "client_seeds[0]": seeds[0]}
    assert expect(api.request("POST", f"/v1/rolls/{opened['id']}/finish", data=form), 200)["status"] == "done"


def test_a_wrong_missing_or_reordered_seed_leaves_the_roll_open(owner):
    one, two = seeds = new_seeds(2)
    opened = owner.roll(client_commits=commits(seeds))
    for given, cause in (
        ([one, *new_seeds()], "position 1"),
        ([one], "the roll has 2"),
        ([one, two, two], "the roll has 2"),
        ([two, one], "order"),
        (None, "client_seeds"),
    ):
        assert (
            cause in expect(owner.post(f"/v1/rolls/{opened['id']}/finish", client_seeds=given), 422)["detail"]
        )
    assert owner.history() == [opened]
    assert finish(owner, opened, seeds)["status"] == "done"
    expect(owner.post(f"/v1/rolls/{opened['id']}/finish", client_seeds=[two, one]), 422)


def test_finishing_many_times_at_once_logs_one_result(app, twin, owner):
    seeds = new_seeds()
    opened = owner.roll("2d6", rounds=600, client_commits=commits(seeds))
    answers = race([app, twin], [partial(finish, owner.on(node), opened, seeds) for node in [app, twin] * 5])
    assert answers == [owner.read(f"/v1/rolls/{opened['id']}")] * 10
    assert [kind(record) for record in records(export(owner, owner.room))] == ["open", "finish"]


def test_a_one_step_roll_has_nothing_to_finish(owner):
    expect(owner.post(f"/v1/rolls/{owner.roll()['id']}/finish", client_seeds=new_seeds()), 409)


@pytest.mark.only_on("sqlite")
def test_an_open_rolls_seed_is_in_no_answer_and_no_log_line(server):
    owner, seeds = server.client.new_room(), new_seeds()
    request = {"key": "k", "notation": "5d6", "client_commits": commits(seeds)}
    told = [owner.post(f"{owner.path}/rolls", **request).text for _ in range(2)]
    (opened,) = owner.history()
    of_roll = f"/v1/rolls/{opened['id']}"
    told += [owner.get(f"{of_roll}{outlet}").text for outlet in ("", "/proof", "/table", "/frequencies")]
    told += [
        owner.get(f"{owner.path}/{outlet}").text
        for outlet in ("rolls", "rolls?format=csv", "export", "stats")
    ]
    told += [owner.post(f"{of_roll}/{verb}").text for verb in ("reroll", "reveal")]
    told += [owner.post(f"{of_roll}/finish", client_seeds=new_seeds()).text, owner.get(opened["url"]).text]
    with Listener(owner, owner.room, -1) as listener:
        told.append(str(next(listener)))

    seed = json.loads(finish(owner, opened, seeds)["records"][1]["body"])["server_seed"]
    for spelling in (seed, b64encode(bytes.fromhex(seed)).decode()):
        assert spelling not in "".join(told) + server.log


def test_an_export_is_whole_while_its_room_is_rolled_in(app, owner):
    for _ in range(4):
        owner.batch(*[{"notation": "2d6"}] * 70)
    with owner.request("GET", f"{owner.path}/export", stream=True) as response:
        chunks = []
        for chunk in response.iter_content(None):
            chunks.append(chunk)
            owner.roll()
    assert len(chunks) > 2
    assert "280 rolls" in verify(app, b"".join(chunks))


def test_an_empty_rooms_export_verifies(app, owner):
    assert verify(app, export(owner, owner.room)).startswith("VERIFIED")
