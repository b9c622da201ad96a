"""What the page of one roll says. Everything comes from the roll as its reader may see it."""

from textwrap import shorten
from typing import Any

from terning.api.context import service
from terning.api.formats.text import roll_to_mark, roll_to_tell
from terning.core import pricing
from terning.core.access import RoomState, find_room, may_read
from terning.core.callers import Caller
from terning.dice.bands import landed, spell_band
from terning.dice.canonical import spell
from terning.dice.line import Line, in_brief, outcome_of, setup_title
from terning.dice.marks import Die, Round, counts_successes, modifier_of, signed_terms
from terning.dice.tree import Alike, Check, DiceTerm
from terning.rolls import history
from terning.rolls.show import ShownRoll, redact
from terning.rolls.stored import StoredRoll, find_roll
from terning.rooms.players import has_players
from terning.words import Language

_MOST_ROUNDS = 50
_LONGEST_DESCRIPTION = 400
_FOR_SCRIPTS = ("id", "room", "seq", "rounds", "status", "hidden", "erased")

_SHAPES = (2, 4, 6, 8, 10, 12, 20, 100)
_FATE_SIGNS = {-1: "−", 0: "", 1: "+"}
_SIZES = ((3, "large"), (12, "medium"), (40, "small"))


def describe(caller: Caller, roll_id: str, language: Language) -> dict[str, Any]:
    """The values for the template `roll`."""
    stored = find_roll(service(), roll_id)
    seen, room = redact(caller, stored), find_room(service(), stored.room.id)
    players = has_players(service(), stored.room)
    line = Line(roll_to_tell(caller, seen), language, players)
    neighbours = [
        Line(roll_to_mark(caller, each), language, players) for each in _neighbours(caller, room, stored)
    ]
    roll = line.roll
    place = language.text(
        "roll.number_of" if may_read(caller, room) else "roll.number", seq=seen.seq, count=room.last_seq
    )
    # Only the lobby has nameless strangers. Elsewhere every player has a name.
    nameless = "who.erased" if roll["erased"] else "who.anyone" if seen.room.is_lobby else "who.room_owner"
    return {
        "title": f"{line.who}: {line.headline}" if line.who else line.headline,
        "description": f"{shorten(line.story + line.outcome, _LONGEST_DESCRIPTION)} · {place}",
        "facts": {
            "rolls": [{name: each.roll[name] for name in _FOR_SCRIPTS} for each in (line, *neighbours)],
            "members_only": room.members_only,
            "roomName": None if room.members_only else room.name,
        },
        "members_only": room.members_only,
        "roll": roll,
        "who": roll["player"] or language.text(nameless),
        "named_by_owner": line.named_by_owner,
        **(_on_the_felt(caller, line, stored) if roll["notation"] else {}),
        "place": place,
        "room_name": room_name(caller, room, language),
        "neighbours": neighbours,
        "claims": _claims(seen, room),
        "markdown": line.styled("markdown"),
        "bbcode": line.styled("bbcode"),
        "verifier_key": service().read_head().verifier_key,
    }


def _neighbours(caller: Caller, room: RoomState, roll: StoredRoll) -> list[ShownRoll]:
    """The rolls before and after it: in its room or, where the caller may not read that, in its turn."""
    if may_read(caller, room):
        around = history.make_filter(service(), caller, room, after=max(roll.seq - 2, 0), before=roll.seq + 2)
        page = history.read_page(service(), caller, room, around, 3)
        return [each for each in page.rolls if each.id != roll.id]
    before = [redact(caller, find_roll(service(), roll.settings.parent))] if roll.settings.parent else []
    rerolls = history.make_filter(service(), caller, room, ascending=False, parent=roll.log_index)
    return before + history.read_page(service(), caller, room, rerolls, 1).rolls


def _on_the_felt(caller: Caller, line: Line, stored: StoredRoll) -> dict[str, Any]:
    roll, language, tree = line.roll, line.language, line.tree
    shown, faces = (roll["results"] or [])[:_MOST_ROUNDS], roll.get("faces")
    caller.meter.charge(pricing.of_rendering(roll["notation"], shown))
    rounds = line.rounds[:_MOST_ROUNDS]
    totals = stored.outcome.read_totals()[:_MOST_ROUNDS] if stored.outcome else []
    outcomes = [
        outcome_of(tree, each, language)
        for each in rounds or (Round([], [], total, None) for total in totals)
    ]
    if faces:
        outcomes = [in_brief(faces[value - 1] for value in result["dice"]) for result in shown]
    return {
        "setup": setup_title(language, roll["notation"], roll["rounds"], faces),
        "rounds": rounds,
        "totals": totals,
        "outcomes": outcomes,
        "landed": landed(roll["bands"], totals) if "bands" in roll else [],
        "bands": [spell_band(band) for band in roll.get("bands", ())],
        "size": _size_for(len(rounds[0].dice) if rounds else 0),
        "modifier": modifier_of(tree),
        "is_test": isinstance(tree, Check),
        "has_rolled_count": any(sign == 0 for _, sign in signed_terms(tree)),
        "counted": "alike" if isinstance(tree, Alike) else "successes" if counts_successes(tree) else None,
    }


def room_name(caller: Caller, state: RoomState, language: Language) -> str:
    if state.room.is_lobby:
        return language.text("rooms.lobby")
    return (may_read(caller, state) and state.name) or language.text("room.unnamed")


def _claims(seen: ShownRoll, room: RoomState) -> tuple[list[str], list[str]]:
    """What the roll's proof shows and what it does not, as the ends of `proof.*` keys."""
    shown: list[str]
    if not isinstance(seen, StoredRoll):
        shown, unshown = [], ["not_hidden"]
    elif seen.status != "done":
        shown, unshown = [], [f"not_{seen.status}"]
    elif seen.finish:
        shown, unshown = ["recomputable", "two_step"], ["not_together"]
    else:
        shown, unshown = ["recomputable"], ["not_one_step"]
    fishing = "not_fishing.members_only" if room.members_only else "not_fishing"
    return ["signed", "numbered", *shown], [*unshown, "not_identity", fishing, "not_gambling"]


def look_of(language: Language, die: Die) -> str:
    """The classes that give a die its shape and colour. The script `die.js` gives the same."""
    if die.name:
        colours, name = language.text("example.colour.faces").lower().splitlines(), die.name.lower()
        plain = "named coin" if die.term.sides == 2 else "named"
        return f"named colour{colours.index(name)}" if name in colours else plain
    if die.term.fate:
        return "d6"
    return f"d{die.term.sides}" if die.term.sides in _SHAPES else "other"


def sides_of(die: Die) -> str:
    """What follows the letter in the die's name: 6, F or {0..9}."""
    bare = DiceTerm(1, die.term.sides, fate=die.term.fate, values=die.term.values)
    return spell(bare).removeprefix("1d")


def face_of(die: Die) -> str:
    return _FATE_SIGNS.get(die.value, str(die.value)) if die.term.fate else str(die.value)


def _size_for(count: int) -> str:
    return next((size for most, size in _SIZES if count <= most), "tiny")
