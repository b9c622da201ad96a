"""Both clients ask and do not guess, and keep to the rules of turns and secrets."""

import pytest

from terning.client import ApiError, NotationError
from terning.words import LANGUAGES
from tests.clients.remote_control import summary

# The Python client refuses a notation itself, and the JavaScript client leaves that to the server.
REFUSAL = (NotationError, ApiError)


@pytest.mark.parametrize(
    ("notation", "readings"),
    [
        ("2d6>=6 # to hit", [("(2d6)>=6 # to hit", None), ("count(2d6>=6) # to hit", None)]),
        ("1d20+5 x3", [("1d20+5", 3), ("(1d20+5)*3", None)]),
        ("1d20 dex save", [("1d20 # dex save", None)]),
    ],
)
def test_a_doubt_opens_no_roll_and_each_reading_can_be_rolled(connect, table, notation, readings):
    dice = connect()
    for checked in (True, False):
        with pytest.raises(REFUSAL) as refused:
            dice.roll(table.room, notation=notation, checked=checked)
        assert [(reading.notation, reading.rounds) for reading in refused.value.readings] == readings
    assert table.history() == []
    for text, rounds in readings:
        assert dice.roll(table.room, notation=text, rounds=rounds or 1)["status"] == "done"


@pytest.mark.parametrize(
    ("asked", "signed"),
    [
        ({"notation": "2d6>=6", "strict": False}, "2d6>=6"),
        ({"notation": "d20+5 to hit", "strict": False}, "1d20+5"),
        ({"notation": "d20+5 Attack", "dialect": "roll20"}, "1d20+5"),
        ({"notation": "/gmroll d20 # ambush", "hidden": True}, "1d20"),
        ({"sides": 66}, "1d66"),
        ({"faces": [f"card {number}" for number in range(66)]}, "1d66"),
    ],
)
def test_what_leaves_no_doubt_is_rolled(connect, table, asked, signed):
    assert connect().roll(table.room, **asked)["notation"] == signed


@pytest.mark.parametrize("options", [{}, {"strict": False}, {"dialect": "foundry"}])
def test_a_secret_command_is_not_rolled_in_public(connect, table, options):
    with pytest.raises(REFUSAL, match="secret"):
        connect().roll(table.room, notation="/gmroll 1d20 # ambush", **options)
    assert table.history() == []


def test_odds_are_strict_and_a_setup_answers_with_readings(connect):
    dice = connect()
    with pytest.raises(ApiError):
        dice.odds(notation="2d6>=6")
    assert dice.odds(notation="2d6>=6", strict=False)["max"] == 2
    assert dice.setup(notation="2d6>=6")["notices"][0]["readings"][0] == {"notation": "(2d6)>=6"}


@pytest.mark.parametrize("code", ["da", "nb"])
@pytest.mark.parametrize("checked", [True, False])
def test_a_refusal_is_worded_in_the_clients_language(connect, table, code, checked):
    with pytest.raises(REFUSAL) as refused:
        connect(language=code).roll(table.room, notation="/gmroll 1d20", checked=checked)
    assert LANGUAGES[code].texts["notation.secret_command"][:-1] in str(refused.value)


def test_a_members_only_room_is_read_with_its_token_and_a_stranger_stops(connect):
    stranger = connect(token=None)
    made = stranger.create_room(name="Ours", members_only=True)
    room, owner = made["id"], stranger.with_token(made["owner_token"])
    roll = owner.roll(room, notation="2d6")
    assert list(owner.history(room)) == [roll]
    assert owner.stats(room)["dice"][0]["count"] == 2
    assert summary(owner.verify_room(room))["verdict"] == "verified"
    for read in ("get_room", "history", "events", "stats", "export_room", "verify_room"):
        with pytest.raises(ApiError) as refused:
            list(getattr(stranger, read)(room))
        assert refused.value.status == 401

    renamed = owner.update_room(room, name=None)
    assert (renamed["name"], renamed["members_only"]) == (None, True)
    assert not owner.update_room(room, members_only=False).get("members_only")
    assert list(stranger.history(room)) == [roll]


def test_only_a_player_who_was_allowed_to_sets_a_ref(connect, table):
    owner = connect()
    red, blue = (
        owner.add_player(table.room, name="Red"),
        owner.add_player(table.room, name="Blue", may_set_ref=True),
    )
    assert (red.get("may_set_ref"), blue["may_set_ref"]) == (None, True)
    with pytest.raises(ApiError) as refused:
        owner.with_token(red["token"]).roll(table.room, notation="2d6", ref="turn-1")
    assert refused.value.status == 403
    assert owner.with_token(blue["token"]).roll(table.room, notation="2d6", ref="turn-1")["ref"] == "turn-1"


def test_a_site_erases_a_name_in_all_its_rooms(connect, liar):
    site = connect(token=liar.node.new_site().token)
    rooms = [site.create_room(name=name)["id"] for name in ("Carl's game", "Friday")]
    rolls = [site.roll(room, notation="2d6", player="Carl") for room in rooms]
    for dry_run, left in ((True, "Carl"), (False, None)):
        erased = site.erase_everywhere(player="Carl", dry_run=dry_run)["rooms"]
        told = {each["room"]: (each["rolls"], each.get("in_room_name", False)) for each in erased}
        assert told == {rooms[0]: (1, True), rooms[1]: (1, False)}
        assert [site.get_roll(roll["id"])["player"] for roll in rolls] == [left, left]
