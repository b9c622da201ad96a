from unittest import mock

import pytest

from terning.errors import UnavailableError
from terning.rooms import mentions
from tests.support.client import expect
from tests.support.evidence import export, stored, storing_nothing, verify

NAME = "Zqxjkv Ærø"


def erase(site, **more):
    return {
        room.pop("room"): room for room in expect(site.post("/v1/erase", player=NAME, **more), 200)["rooms"]
    }


def counts(answer):
    return {room: (each["rolls"], each["players"]) for room, each in answer.items()}


@pytest.fixture(autouse=True)
def _small_steps():
    with mock.patch.multiple(mentions, _ROOMS_PER_STEP=2, _ROLLS_PER_STEP=4):
        yield


def test_a_site_erases_one_person_from_all_its_rooms(new_app):
    site, other = new_app.start().new_site(), new_app.new_site().new_room()
    played, invited, untouched, closed, deleted = (site.new_room() for _ in range(5))
    played.batch(*[{"notation": "2d6", "player": name} for name in ("Blue", NAME) * 4])
    invited.new_player(NAME)
    untouched.roll(player="Blue")
    for room in (closed, deleted):
        room.new_player(NAME).roll(hidden=True)
    closed.close()
    deleted.delete(deleted.path)
    kept = other.roll(player=NAME)

    expected = {played.room: (4, 0), invited.room: (0, 1), closed.room: (1, 1)}
    with storing_nothing(new_app):
        assert counts(erase(site, dry_run=True, key="k")) == expected
    erased = erase(site, key="k")
    assert counts(erased) == expected
    later = played.roll(player=NAME)
    assert erase(site, key="k") == erased
    assert (played.history(player=NAME), other.history()) == ([later], [kept])
    assert counts(erase(site)) == {played.room: (1, 0)}
    assert erase(site) == {}
    other.erase(player=NAME)
    assert NAME.encode() not in stored(new_app)
    assert "erased: rolls 2, 4, 6, 8, 9" in verify(new_app, export(site, played.room))
    new_app.run("audit")


def test_it_lists_the_rooms_where_the_name_is_left(app):
    site = app.new_site()
    named, mentioned, namesake = site.new_room(name=f"{NAME.upper()}s game"), site.new_room(), site.new_room()
    roll, player = mentioned.roll(label=f"hits {NAME}"), namesake.new_player(NAME.lower())
    nothing = {"rolls": 0, "players": 0, "record": None}
    assert (
        erase(site, dry_run=True)
        == erase(site)
        == {
            named.room: nothing | {"in_room_name": True},
            mentioned.room: nothing | {"mentions": [roll["id"]]},
            namesake.room: nothing | {"namesakes": [player.id]},
        }
    )


def test_a_retry_after_a_failure_halfway_tells_of_every_room(app):
    site = app.new_site()
    rooms = [site.new_room() for _ in range(3)]
    for room in rooms:
        room.roll(player=NAME)
    with app.before_each_write(mock.Mock(side_effect=[None, None, UnavailableError("Down.")])):
        expect(site.post("/v1/erase", player=NAME, key="k"), 503)
    assert [len(room.history(player=NAME)) for room in rooms] == [0, 1, 1]
    assert counts(erase(site, key="k")) == {room.room: (1, 0) for room in rooms}


def test_a_token_puts_no_name_in_the_lobby(app, api, owner):
    for caller in (app.new_site(), owner):
        assert "erase" in expect(caller.post("/v1/rolls", notation="2d6", player=NAME), 422)["detail"]
        assert caller.post("/v1/rolls", notation="2d6").ok
    assert api.roll(player="Red")["player"] == "Red"
