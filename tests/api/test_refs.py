"""A caller's own id for a turn, and a site's own id for a room."""

import hashlib
import json
from functools import partial

import pytest

from tests.support.app import overtake, race
from tests.support.client import expect
from tests.support.evidence import export, storing_nothing, verify
from tests.support.outlets import all_answers
from tests.support.two_step import commits, finish, new_seeds


def try_roll(member, ref, **body):
    return member.post(f"{member.path}/rolls", notation="2d6", ref=ref, **body)


def entry_lines(roll):
    return roll["records"][0]["receipt"].partition("\n\n")[0].splitlines()


@pytest.mark.parametrize("ref", ["7", "Game_1.turn:6-b", "x" * 80])
def test_a_ref_is_signed_and_finds_its_roll(app, owner, ref):
    plain, roll = owner.roll(), owner.roll(ref=ref)
    assert roll["ref"] == json.loads(roll["records"][0]["body"])["ref"] == ref
    hashed = hashlib.sha256(f"terning/v2 ref{owner.room}\n{ref}".encode()).hexdigest()
    assert (entry_lines(roll)[0], entry_lines(roll)[-1]) == ("terning-entry/v2", f"ref {hashed}")
    assert (entry_lines(plain)[-1], "ref" in plain) == ("ref " + "0" * 64, False)
    assert owner.history(ref=ref) == [roll]
    assert owner.history(ref="other") == owner.history(ref=ref, after=2) == []
    assert owner.history(ref=ref, player="Red") == []
    assert verify(app, export(owner, owner.room))


def test_a_room_holds_each_ref_once_whoever_sends_it(app, api, owner):
    red, blue = (owner.new_player(name, may_set_ref=True) for name in ("Red", "Blue"))
    first, other = expect(try_roll(red, "turn-6", key="k"), 201), owner.roll("5d6")
    with storing_nothing(app):
        for second in (
            try_roll(red, "turn-6"),
            try_roll(red, "turn-6", key="another"),
            try_roll(blue, "turn-6", key="k"),
            try_roll(owner, "turn-6", hidden=True),
            try_roll(owner, "turn-6", client_commits=commits(new_seeds())),
            owner.post(f"/v1/rolls/{other['id']}/reroll", ref="turn-6"),
        ):
            assert expect(second, 409)["roll"] == first["id"]
        assert expect(try_roll(red, "turn-6", key="k"), 201) == first
        expect(try_roll(red, "turn-7", key="k"), 422)
    assert owner.roll(ref="Turn-6")["seq"] == 3
    assert api.new_room().roll(ref="turn-6")["seq"] == 1


def test_ten_requests_at_once_with_one_ref_make_one_roll(app, twin, owner):
    players = [
        owner.new_player(f"Player {n}", may_set_ref=True).on(node) for n, node in enumerate([app, twin] * 5)
    ]
    answers = race([app, twin], [partial(try_roll, player, "turn-6", key="k") for player in players])
    (roll,) = owner.history()
    assert sorted(answer.status_code for answer in answers) == [201] + [409] * 9
    assert {answer.json()["id" if answer.ok else "roll"] for answer in answers} == {roll["id"]}


def test_a_retry_that_overtakes_its_request_is_a_replay_and_no_conflict(app, twin, owner):
    slow, quick = (partial(try_roll, owner.on(node), "turn-6", key="k") for node in (app, twin))
    assert [expect(overtake(app, slow, quick), 201)] == owner.history()


def test_a_reroll_has_its_own_ref_or_none(owner):
    second = owner.reroll(owner.roll("5d6", ref="6a", max_throws=3), 0, ref="6b")
    owner.reroll(second, 0)
    assert [roll.get("ref") for roll in owner.history()] == ["6a", "6b", None]


def test_a_ref_shows_in_a_stub_and_outlasts_a_finish_and_an_erasure(app, api, owner):
    seeds = new_seeds()
    opened = owner.roll(ref="turn-6", player="Red", hidden=True, client_commits=commits(seeds))
    assert finish(api, opened, seeds)["ref"] == "turn-6"
    owner.erase(all_text=True)
    (stub,) = api.read(f"{owner.path}/rolls", ref="turn-6")["data"]
    assert (stub["ref"], stub["omitted"], stub["erased"]) == ("turn-6", "hidden", True)
    assert verify(app, stub)
    expect(try_roll(owner, "turn-6"), 409)


@pytest.mark.parametrize("ref", ["x" * 81, "turn 6", "tür", "a/b", "a\nb", "a\0", "٣", ["a"], True])
def test_a_ref_of_other_characters_is_refused(sqlite_app, ref):
    site = sqlite_app.new_site()
    owner = site.new_room()
    with storing_nothing(sqlite_app):
        for answer in (try_roll(owner, ref), site.post("/v1/rooms", ref=ref)):
            assert expect(answer, 422)["errors"][0]["pointer"] == "#/ref"


def test_the_lobby_takes_no_ref(app, api):
    roll = api.roll("5d6")
    with storing_nothing(app):
        for answer in (
            api.post("/v1/rolls", notation="2d6", ref="a"),
            api.post(f"/v1/rolls/{roll['id']}/reroll", ref="a"),
        ):
            assert "lobby" in expect(answer, 422)["detail"]


def test_a_rooms_ref_is_unique_for_its_site_key_and_finds_it(app, api):
    site, rival = app.new_site(), app.new_site()
    made = expect(site.post("/v1/rooms", key="k", ref="game-1"), 201)
    plain, rivals = site.new_room(), rival.new_room(ref="game-1")
    with storing_nothing(app):
        assert expect(site.post("/v1/rooms", ref="game-1", name="Again"), 409)["room"] == made["id"]
        assert expect(site.post("/v1/rooms", key="k", ref="game-1"), 201) == made
        assert "site key" in expect(api.post("/v1/rooms", ref="game-2"), 401)["detail"]
        assert "site key" in expect(plain.post("/v1/rooms", ref="game-2"), 403)["detail"]
    for asker, room in ((site, made["id"]), (rival, rivals.room)):
        (found,) = asker.read("/v1/rooms", ref="game-1")["data"]
        assert (found["id"], found["ref"]) == (room, "game-1")
    assert site.read("/v1/rooms", ref="game-2")["data"] == []
    assert "ref" not in site.read(plain.path)
    rivals.roll()
    assert b"game-1" not in export(rival, rivals.room)


def test_ten_requests_at_once_with_one_ref_make_one_room(app, twin):
    site = app.new_site()
    posts = [node.client.with_token(site.token).post for node in [app, twin] * 5]
    answers = race([app, twin], [partial(post, "/v1/rooms", ref="game-1") for post in posts])
    (room,) = site.read("/v1/rooms")["data"]
    assert sorted(answer.status_code for answer in answers) == [201] + [409] * 9
    assert {answer.json()["id" if answer.ok else "room"] for answer in answers} == {room["id"]}


def test_a_turn_with_a_ref_and_no_limit_has_one_throw(app, owner):
    red = owner.new_player("Red", may_set_ref=True)
    roll = red.roll(ref="turn-1")
    with storing_nothing(app):
        for member in (red, owner):
            assert "max_throws" in expect(member.post(f"/v1/rolls/{roll['id']}/reroll"), 409)["detail"]
    assert red.read(f"/v1/rolls/{roll['id']}")["max_throws"] is None
    assert red.reroll(red.reroll(red.roll()))["throw"] == 3


def test_a_player_sets_a_ref_only_if_made_with_the_right(app, owner):
    red, trusted = owner.new_player("Red"), owner.new_player("Blue", may_set_ref=True)
    first = red.roll(max_throws=3)
    with storing_nothing(app):
        for refusal in (
            try_roll(red, "turn-1"),
            red.post(f"{red.path}/batches", rolls=[{"notation": "2d6", "ref": "turn-1"}]),
            red.post(f"/v1/rolls/{first['id']}/reroll", ref="turn-1"),
        ):
            assert "may_set_ref" in expect(refusal, 403)["detail"]
    assert trusted.roll(ref="turn-1")["ref"] == "turn-1"
    assert [player.get("may_set_ref") for player in owner.read(f"{owner.path}/players")["data"]] == [
        None,
        True,
    ]


def test_a_rooms_ref_is_for_its_owner_and_its_site(app, api):
    site = app.new_site()
    owner = site.new_room(ref="Zqxjkv-42")
    red = owner.new_player("Red")
    red.roll()
    assert [reader.read(owner.path)["ref"] for reader in (site, owner)] == ["Zqxjkv-42"] * 2
    assert ["Zqxjkv" in all_answers(reader, owner.room) for reader in (api, red, app.new_site())] == [
        False
    ] * 3
