from functools import partial

import pytest

from tests.support.app import overtake
from tests.support.client import expect
from tests.support.events import Listener
from tests.support.evidence import export, stored, storing_nothing, verify
from tests.support.outlets import TABLE_FORMATS
from tests.support.two_step import commits, finish, new_seeds

OUTLETS = ("", "/rolls", "/rolls?format=csv", "/events", "/stats", "/stats?players=true", "/export")


def statuses(reader, path):
    answers = [reader.request("GET", path + part, stream=True) for part in OUTLETS]
    for answer in answers:
        answer.close()
    return {answer.status_code for answer in answers}


def test_only_its_tokens_and_its_site_read_it(app, api):
    site = app.new_site()
    owner = site.new_room(members_only=True)
    red, gone = owner.new_player("Red"), owner.new_player("Gone")
    owner.delete(f"{owner.path}/players/{gone.id}")
    readers = (site, owner, red, api, gone, api.new_room(), app.new_site())
    assert [statuses(reader, owner.path) for reader in readers] == [{200}] * 3 + [{401}] * 2 + [{403}] * 2
    assert red.read(owner.path)["members_only"] is True
    assert "members_only" not in owner.update(members_only=False)
    assert statuses(api, owner.path) == {200}


def test_a_link_to_a_roll_shows_its_turn_and_nothing_else(app, api):
    owner, seeds = api.new_room(name="Zqxjkv room", members_only=True), new_seeds()
    before = owner.roll(player="Zqxjkv before")
    first = owner.roll("5d6", player="Red", client_commits=commits(seeds))
    assert finish(api, first, seeds)["results"]
    between = owner.roll(player="Zqxjkv between")
    second, third = (second := owner.reroll(first, 0)), owner.reroll(second, 0)
    after = owner.roll(player="Zqxjkv after")

    parts = ("", "/proof", "/marks", "/frequencies", *(f"/table?format={format}" for format in TABLE_FORMATS))
    answers = [api.get(f"/v1/rolls/{second['id']}{part}") for part in parts]
    answers += [api.get(roll["url"]) for roll in (first, second, third)] + [api.get(f"/rooms/{owner.room}")]
    assert all(answer.ok for answer in answers)
    seen = "\n".join(answer.text for answer in answers)
    assert [
        each for each in ("Zqxjkv", " of 6", before["id"], between["id"], after["id"]) if each in seen
    ] == []
    assert all(roll["id"] in api.get(second["url"]).text for roll in (first, third))
    assert verify(app, answers[1].content)


def test_once_deleted_its_export_is_open_to_all(app, api):
    owner = api.new_room(members_only=True)
    owner.roll(player="Zqxjkv")
    with Listener(owner, owner.room, all=True) as listener:
        owner.delete(owner.path)
        assert [event.name for event in listener.events][-1] == "deleted"
    exported = export(api, owner.room)
    assert (b"Zqxjkv" in exported, "1 roll" in verify(app, exported)) == (False, True)


def test_a_room_that_has_had_a_player_or_a_site_cannot_be_shut(app, api, owner):
    player = owner.new_player("Red")
    owner.erase(player="Red")
    expect(player.get(owner.path), 401)
    for room in (owner, app.new_site().new_room()):
        with storing_nothing(app):
            expect(room.patch(room.path, name="New", members_only=True), 409)
        assert (api.read(room.path)["name"], statuses(api, room.path)) == (None, {200})
    shut = api.new_room(members_only=True)
    shut.new_player("Red")
    assert shut.update(members_only=True)["members_only"] is True


def test_a_player_who_overtakes_the_shutting_keeps_the_room_open(app, twin, owner):
    shut = partial(owner.patch, owner.path, members_only=True)
    expect(overtake(app, shut, partial(owner.on(twin).new_player, "Red")), 409)


@pytest.mark.parametrize("then_rolls", [False, True])
def test_shutting_a_room_ends_strangers_streams(twin, owner, then_rolls):
    with Listener(twin.client, owner.room) as stranger, Listener(owner.on(twin), owner.room) as member:
        owner.update(members_only=True)
        if then_rolls:
            owner.roll()
        assert list(stranger) == []
        assert owner.roll()["seq"] - then_rolls == next(member)[1]["seq"] == 1


def test_a_revoked_players_stream_gets_no_more(api):
    owner = api.new_room(members_only=True)
    red = owner.new_player("Red")
    with Listener(red, owner.room) as listener:
        owner.delete(f"{owner.path}/players/{red.id}")
        owner.roll()
        assert list(listener) == []


def test_a_room_is_renamed_and_its_old_name_is_erased(new_app):
    api = new_app.start().client
    owners = [api.new_room(name=f"Zqxjkv {number}") for number in range(60)]
    for number, owner in enumerate(owners):
        assert owner.update(name="🎲" * (80 - number))["name"] == "🎲" * (80 - number)
    assert b"Zqxjkv" not in stored(new_app)
    assert [owner.update(name=name)["name"] for name in (None, "Again", " ")] == [None, "Again", None]
    assert owners[0].update(members_only=True)["name"] == "🎲" * 80
    new_app.run("audit")


def test_a_change_with_a_key_is_made_once(owner):
    assert owner.update(key="k", name="First")["name"] == "First"
    owner.update(name="Second")
    assert owner.update(key="k", name="First")["name"] == "Second"
    owner.update(key="off", members_only=False)
    expect(owner.patch(owner.path, key="off", name=None), 422)
    expect(owner.patch(owner.path), 422)


def test_a_member_can_get_files_with_no_unrevealed_roll(app, api):
    owner = api.new_room(members_only=True)
    red = owner.new_player("Red")
    red.roll(label="Zqxjkv", private=True)
    owner.roll(player="Zqxjkv", hidden=True)
    for member in (owner, red):
        for part, query in (("export", {}), ("rolls", {}), ("rolls", {"format": "csv"})):
            whole, public = (
                member.get(f"{owner.path}/{part}", stubs=stubs, **query).text for stubs in (False, True)
            )
            assert ("Zqxjkv" in whole, "Zqxjkv" in public) == (True, False)
    assert owner.history(player="Zqxjkv", stubs=True) == []
    assert "Hidden from you: rolls 1, 2" in verify(app, owner.get(f"{owner.path}/export", stubs=True).content)
