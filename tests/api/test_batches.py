import itertools
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import requests

from tests.support.app import overtake, race
from tests.support.client import expect
from tests.support.commands import invoke
from tests.support.evidence import export, storing_nothing, verify
from tests.support.programs import eventually
from tests.support.two_step import commits, finish, new_seeds

PLAIN = {"notation": "2d6"}
COMMIT = commits(new_seeds())


def try_batch(member, *rolls, key=None):
    return member.post(f"{member.path}/batches", key=key, rolls=rolls)


def test_each_roll_of_a_batch_is_an_ordinary_one(app, api, owner):
    red, seeds = owner.new_player("Red", may_set_ref=True), new_seeds()
    red.roll()
    rolls = red.batch(
        {"notation": "5d6 # attack", "ref": "attack", "max_throws": 2},
        {"sides": 6, "rounds": 1001},
        {"notation": "1d20", "private": True},
        {"notation": "1d8", "hidden": True},
        {"faces": ["heads", "tails"], "count": 1, "client_commits": commits(seeds)},
    )
    assert [(roll["seq"], roll["player"]) for roll in rolls] == [(seq, "Red") for seq in range(2, 7)]
    assert [roll["omitted"] for roll in rolls] == [None, None, None, "hidden", "open"]
    assert [red.read(f"/v1/rolls/{roll['id']}") for roll in rolls] == rolls
    assert red.reroll(rolls[0], 0)["label"] == "attack"
    assert finish(api, rolls[4], seeds)["status"] == "done"
    assert "7 rolls" in verify(app, export(owner, owner.room))


def test_in_a_batch_of_megabytes_each_roll_has_its_own_results(owner):
    red, large = owner.new_player("Red"), {"notation": "20d1000", "rounds": 5_000}
    rolls = red.batch(large | {"hidden": True}, large, PLAIN | {"client_commits": COMMIT}, PLAIN, large)
    assert [roll["results"] and len(roll["results"]) for roll in rolls] == [None, 5_000, None, 1, 5_000]
    assert [red.read(f"/v1/rolls/{roll['id']}") for roll in rolls] == rolls


def test_batches_at_once_each_get_consecutive_numbers_and_each_roll_its_own_seed(app, twin, owner):
    batches = race([app, twin], [partial(owner.on(node).batch, *[PLAIN] * 100) for node in [app, twin] * 2])
    numbers = sorted([roll["seq"] for roll in batch] for batch in batches)
    assert numbers == [list(range(first, first + 100)) for first in (1, 101, 201, 301)]
    assert len({json.loads(roll["records"][0]["body"])["server_seed"] for roll in owner.history()}) == 400
    assert owner.read(f"{owner.path}/stats")["dice"][0]["count"] == 800


@pytest.mark.parametrize(
    ("rolls", "status", "pointer"),
    [
        ([], 422, "#/rolls"),
        ([PLAIN] * 101, 422, "#/rolls"),
        (PLAIN, 422, "#/rolls"),
        (None, 422, "#/rolls"),
        ([PLAIN, "2d6"], 422, "#/rolls/1"),
        ([PLAIN, None], 422, "#/rolls/1"),
        ([PLAIN, [PLAIN]], 422, "#/rolls/1"),
        ([PLAIN, {}], 422, "#/rolls/1/notation"),
        ([PLAIN, {"notation": "2d6+"}], 422, "#/rolls/1/notation"),
        ([PLAIN, {"notation": "2d6 # " + "x" * 201}], 422, "#/rolls/1/notation"),
        ([PLAIN, {"notation": "2d6>=6"}], 422, "#/rolls/1/notation"),
        ([PLAIN, {"notation": "/gmroll 2d6"}], 422, "#/rolls/1/notation"),
        ([PLAIN, PLAIN | {"round": 2}], 422, "#/rolls/1/round"),
        ([PLAIN, PLAIN | {"rounds": 2.7}], 422, "#/rolls/1/rounds"),
        ([PLAIN, {"notation": "1000d6", "rounds": 1001}], 422, "#/rolls/1/rounds"),
        ([PLAIN, PLAIN | {"faces": ["a", "b"]}], 422, "#/rolls/1/"),
        ([PLAIN, PLAIN | {"hidden": True, "client_commits": COMMIT}], 422, "#/rolls/1/client_commits"),
        ([PLAIN | {"ref": "a"}, PLAIN, PLAIN | {"ref": "a"}], 422, "#/rolls/2/ref"),
        ([PLAIN | {"client_commits": COMMIT}] * 2, 422, "#/rolls/1/client_commits"),
        ([{"notation": "1000d6", "rounds": 501}] * 2, 422, "#/rolls"),
        ([{"notation": "1d10000rr<=9900", "rounds": 7000}] * 3, 422, "#/rolls"),
        ([PLAIN, PLAIN | {"player": "Blue"}], 403, "#/rolls/1"),
        ([PLAIN, PLAIN | {"ref": "taken"}], 409, "#/rolls/1"),
    ],
)
@pytest.mark.only_on("sqlite")
def test_a_refused_batch_names_the_roll_at_fault_and_leaves_nothing(app, owner, rolls, status, pointer):
    red = owner.new_player("Red", may_set_ref=True)
    red.roll(ref="taken")
    with storing_nothing(app):
        problem = expect(red.post(f"{red.path}/batches", key="k", rolls=rolls), status)
    assert problem["errors"][0]["pointer"].startswith(pointer)
    assert expect(try_batch(red, PLAIN, key="k"), 201)["data"][0]["seq"] == 2


def test_a_batch_is_json_and_no_form(sqlite_app):
    owner = sqlite_app.client.new_room()
    answer = owner.request("POST", f"{owner.path}/batches", data={"rolls": "2d6"})
    assert answer.status_code in (415, 422)
    assert "JSON" in answer.json()["detail"]


def test_a_batch_that_fails_on_its_last_roll_under_the_lock_leaves_nothing(app, twin, owner):
    rolls = [{"notation": "1d8", "ref": f"unit-{number}"} for number in range(100)]
    slow, quick = partial(try_batch, owner, *rolls, key="k"), partial(owner.on(twin).roll, ref="unit-99")
    problem = expect(overtake(app, slow, quick), 409)
    (rival,) = owner.history()
    assert (problem["roll"], problem["errors"][0]["pointer"]) == (rival["id"], "#/rolls/99/ref")
    assert [die["sides"] for die in owner.read(f"{owner.path}/stats")["dice"]] == [6]
    assert expect(try_batch(owner, *rolls[:99], key="k"), 201)["data"][-1]["seq"] == 100
    assert "100 rolls" in verify(app, export(owner, owner.room))


def test_a_refused_batch_does_not_take_others_in_its_transaction_along(app, owner):
    tries = [partial(try_batch, owner, PLAIN, PLAIN | {"ref": f"turn-{n % 3}"}) for n in range(12)]
    assert sorted(answer.status_code for answer in race([app], tries)) == [201] * 3 + [409] * 9
    assert "6 rolls" in verify(app, export(owner, owner.room))


def test_retries_at_once_make_a_batch_once(app, twin, owner):
    rolls = (PLAIN | {"ref": "a"}, {"notation": "1d20 # save"})
    answers = race([app, twin], [partial(try_batch, owner.on(n), *rolls, key="k") for n in [app, twin] * 3])
    assert [expect(answer, 201)["data"] for answer in answers] == [owner.history()] * 6
    respelt = try_batch(owner, {"ref": "a", "sides": 6, "count": "2", "hidden": False}, rolls[1], key="k")
    assert expect(respelt, 201)["data"] == owner.history()
    for other in (rolls[::-1], rolls[:1]):
        assert expect(try_batch(owner, *other, key="k"), 422)["type"].endswith("idempotency-key-reused")


def test_a_batch_cut_by_a_kill_is_whole_or_missing_and_its_retry_makes_it_once(node, make_app):
    owner, keys, acknowledged = node.start(workers=1).client.new_room(), itertools.count(), []

    def send(sender, key):
        return expect(try_batch(sender, *[PLAIN | {"label": key}] * 50, key=key), 201)

    def send_until_cut_off(_):
        for key in map(str, keys):
            try:
                send(owner, key)
            except requests.RequestException:
                return key
            acknowledged.append(key)
        return None

    with ThreadPoolExecutor(4) as pool:
        senders = pool.map(send_until_cut_off, range(4))
        try:
            eventually(lambda: len(acknowledged) >= 5, "five batches")
        finally:
            node.kill()
    cut_off, survivor = list(senders), owner.on(make_app(**node.shared).start())
    stored = Counter(roll["label"] for roll in survivor.history())
    assert (set(stored.values()), set(acknowledged) - set(stored)) == ({50}, set())
    for key in cut_off:
        send(survivor, key)
    assert Counter(roll["label"] for roll in survivor.history()) == dict.fromkeys(acknowledged + cut_off, 50)
    invoke(node, "audit")


@pytest.mark.only_on("sqlite")
def test_a_chat_line_of_several_rolls_is_refused_with_the_parts_for_a_batch(owner):
    refusal = owner.post(f"{owner.path}/rolls", notation="!r 1d20+5 [attack]; 2d6+3 [damage]")
    (error,) = expect(refusal, 422)["errors"]
    assert error["code"] == "several_rolls"
    rolls = owner.batch(*({"notation": part} for part in error["params"]["rolls"]))
    assert [(roll["notation"], roll["label"]) for roll in rolls] == [
        ("1d20+5", "attack"),
        ("2d6+3", "damage"),
    ]
