"""A turn that stalls is voided, and rolled again."""

import json
from functools import partial

import pytest

from terning.dice.stream import server_commit
from tests.support.app import overtake, race
from tests.support.client import expect
from tests.support.events import Listener
from tests.support.evidence import export, kinds, storing_nothing, verify
from tests.support.outlets import all_answers
from tests.support.two_step import commits, finish, new_seeds, send_seed, void


def stalled(member, **request):
    """An open roll that has one of its two seeds, and both seeds."""
    seeds = new_seeds(2)
    return send_seed(member, member.roll(client_commits=commits(seeds), **request), seeds[0]), seeds


def post(client, roll, verb, **body):
    return client.post(f"/v1/rolls/{roll['id']}/{verb}", **body)


def test_a_void_roll_has_no_dice_for_good(app, api, owner):
    opened, seeds = stalled(owner, ref="t5")
    voided = void(owner, opened)
    assert [voided[name] for name in ("status", "omitted", "results")] == ["void", "void", None]
    assert "waiting_for" not in voided
    first, last = (json.loads(record["body"]) for record in voided["records"])
    assert server_commit(bytes.fromhex(last["server_seed"])) == first["server_commit"]
    assert voided["records"][1]["receipt"].startswith("terning-entry/v3\n")
    with storing_nothing(app):
        assert void(owner, opened) == voided
        for refused in (
            post(api, opened, "finish", client_seeds=seeds),
            *(post(api, opened, "seeds", client_seed=seed) for seed in seeds),
            post(owner, opened, "reroll"),
            *(api.get(f"/v1/rolls/{opened['id']}/{part}") for part in ("table", "frequencies")),
        ):
            assert "is void" in expect(refused, 409)["detail"]
    assert "roll 1, with ref t5" in verify(app, api.read(f"/v1/rolls/{opened['id']}/proof"))
    assert owner.read(f"{owner.path}/stats")["dice"] == []


def test_only_the_owner_or_the_maker_voids_and_only_an_open_roll_in_a_room(app, api, owner):
    red, blue, stranger = owner.new_player("Red"), owner.new_player("Blue"), api.new_room()
    own, named, done = stalled(red)[0], stalled(owner, player="Red")[0], finish(api, *stalled(red))
    one_step, in_lobby = red.roll(), stalled(api)[0]
    with storing_nothing(app):
        for client, roll, status in (
            *((api, own, 401), (blue, own, 403), (stranger, own, 403), (red, named, 403)),
            *((red, done, 409), (owner, one_step, 409), (api, in_lobby, 403), (owner, in_lobby, 403)),
        ):
            expect(post(client, roll, "void"), status)
    owner.close()
    assert [void(red, own)["status"], void(owner, named)["status"]] == ["void"] * 2
    assert "rolls 1, 2" in verify(app, export(api, owner.room))


def test_the_ref_is_free_once_and_the_live_roll_is_listed_first(app, owner):
    for _ in range(2):
        void(owner, stalled(owner, ref="t5")[0])
    live = owner.roll(ref="t5")
    assert expect(owner.post(f"{owner.path}/rolls", notation="d6", ref="t5"), 409)["roll"] == live["id"]
    assert [roll["seq"] for roll in owner.history(ref="t5")] == [3, 2, 1]
    page = owner.read(f"{owner.path}/rolls", ref="t5", order="asc", limit=2)
    assert [roll["seq"] for roll in owner.read(page["next"])["data"]] == [1]
    assert "rolls 1, 2, with ref t5." in verify(app, export(owner, owner.room))


def test_the_parent_is_free_once_and_the_turn_keeps_its_limit(app, owner):
    first = owner.roll("5d6", max_throws=2)
    void(owner, owner.reroll(first, 0, client_commits=commits(new_seeds())))
    second = owner.reroll(first, 1)
    assert second["throw"] == 2
    expect(post(owner, first, "reroll"), 409)
    expect(post(owner, second, "reroll"), 409)
    assert "shown: roll 2. Such a turn can be thrown again" in verify(app, export(owner, owner.room))


def test_its_commits_are_refused_in_any_room_but_a_roll_that_has_them_can_end(api, owner):
    (opened, seeds), other = stalled(owner), api.new_room()
    twins = [other.roll(client_commits=commits(seeds)) for _ in range(2)]
    void(owner, opened)
    for member in (owner, other):
        again = {"notation": "2d6", "client_commits": commits([*new_seeds(), seeds[1]])}
        problem = expect(member.post(f"{member.path}/batches", rolls=[{"notation": "d6"}, again]), 409)
        assert problem["errors"][0]["pointer"] == "#/rolls/1/client_commits"
    assert [finish(api, twins[0], seeds)["status"], void(other, twins[1])["status"]] == ["done", "void"]


def test_retries_give_the_roll_as_it_stands(owner):
    request = {"key": "t5", "notation": "2d6", "ref": "t5", "client_commits": commits(new_seeds())}
    opened = expect(owner.post(f"{owner.path}/rolls", **request), 201)
    first, again = (post(owner, opened, "void", key="void t5") for _ in range(2))
    assert (again.json(), again.headers["Idempotent-Replayed"]) == (first.json(), "true")
    assert expect(owner.post(f"{owner.path}/rolls", **request), 201) == first.json()


def test_every_outlet_says_void(app):
    site = app.new_site()
    owner = site.new_room()
    voided = void(site, stalled(owner)[0])
    owner.roll()
    stalled(owner)
    for status, seq in (("void", 1), ("done", 2), ("open", 3)):
        assert [roll["seq"] for roll in owner.history(status=status)] == [seq]
    assert "\tvoid\t" in owner.get(f"{owner.path}/rolls", format="tsv").text.splitlines()[-1]
    change = site.read("/v1/changes")["data"][2]
    assert (change["type"], change["data"]) == ("roll.updated", voided)
    with Listener(owner, owner.room, -1) as listener:
        assert [next(listener)[1] for _ in range(3)][-1] == voided


def test_a_hidden_void_is_withheld_until_revealed_and_survives_erasure_and_deletion(app, api, owner):
    voided = void(owner, stalled(owner, hidden=True, ref="t5", player="Red")[0])
    secret = json.loads(voided["records"][1]["body"])["server_seed"]
    owner.roll(hidden=True, ref="t5")
    stub = api.read(f"/v1/rolls/{voided['id']}")
    assert (stub["status"], stub["omitted"]) == ("void", "hidden")
    assert secret not in all_answers(api, owner.room)
    assert "shown: roll 1. " in verify(app, export(api, owner.room))
    assert owner.reveal(voided)["omitted"] == "void"
    assert secret in all_answers(api, owner.room)
    assert owner.erase(player="Red")["rolls"] == 1
    owner.delete(owner.path)
    expect(post(owner, voided, "void"), 410)
    assert "roll 1, with ref t5" in verify(app, export(api, owner.room))


@pytest.mark.parametrize("first", ["void", "seed"])
def test_of_a_void_and_the_last_seed_the_slower_is_refused(app, twin, owner, first):
    opened, seeds = stalled(owner)
    bodies = {"void": ("void", {}), "seed": ("seeds", {"client_seed": seeds[1]})}
    (quick, quick_body), [(slow, slow_body)] = bodies.pop(first), bodies.values()
    overtaking = partial(post, owner.on(twin), opened, quick, **quick_body)
    expect(overtake(app, partial(post, owner, opened, slow, **slow_body), overtaking), 409)
    assert kinds(owner) == ["open", "seed", "void" if first == "void" else "finish"]


def test_voids_that_race_the_last_seed_on_two_nodes_end_as_one_of_the_two(app, twin, api):
    for _ in range(5):
        owner = api.new_room()
        opened, seeds = stalled(owner)
        members = [owner.on(app), owner.on(twin)]
        voids = [partial(post, member, opened, "void") for member in members]
        lasts = [partial(post, member, opened, "seeds", client_seed=seeds[1]) for member in members]
        statuses = [answer.status_code for answer in race([app, twin], voids + lasts)]
        assert (kinds(owner)[2:], statuses) in (
            (["void"], [200, 200, 409, 409]),
            (["finish"], [409, 409, 200, 200]),
        )


def test_a_second_reroll_names_the_open_one_that_can_be_voided(owner):
    first = owner.roll("2d6")
    stuck = owner.reroll(first, client_commits=commits(new_seeds()))
    assert expect(owner.post(f"/v1/rolls/{first['id']}/reroll"), 409)["roll"] == stuck["id"]
