"""What the page of one roll says. Everything comes from the roll as its reader may see it."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

from terning import dice
from terning.api.context import public_url, service
from terning.api.formats.marks import MarkedDie, counts_successes, marked_dice, modifier_of
from terning.api.formats.text import RollLine, setup_title
from terning.core import pricing
from terning.core.access import RoomState, find_room, may_read
from terning.core.callers import Caller
from terning.dice.bands import spell_band
from terning.dice.canonical import spell
from terning.dice.tree import Alike, DiceTerm, Node, dice_terms
from terning.rolls import history
from terning.rolls.show import ShownRoll, get_dice, redact
from terning.rolls.stored import StoredRoll, find_roll
from terning.words import Language

_MOST_ROUNDS = 50
_FOR_SCRIPTS = ("id", "room", "seq", "rounds", "status", "hidden", "erased")

_SHAPES = (2, 4, 6, 8, 10, 12, 20, 100)
_FATE_SIGNS = {-1: "−", 0: "", 1: "+"}
_SIZES = ((3, "large"), (12, "medium"), (40, "small"))


def describe(caller: Caller, roll_id: str, language: Language) -> dict[str, Any]:
    """The values for the template `roll`."""
    stored = find_roll(service(), roll_id)
    seen, room = redact(caller, stored), find_room(service(), stored.room.id)
    line = RollLine.of(seen, public_url(), language)
    if line.roll.get("faces") and line.roll["omitted"] == "size":
        # Only totals are stored of so many dice, and those do not say the names.
        line = RollLine.of(seen, public_url(), language, get_dice(service(), caller, roll_id)[1])
    neighbours = [RollLine.of(other, public_url(), language) for other in _neighbours(caller, room, stored)]
    roll = line.roll
    place = language.text(
        "roll.number_of" if may_read(caller, room) else "roll.number", seq=seen.seq, count=room.last_seq
    )
    # Only the lobby has nameless strangers. Elsewhere every player has a name.
    nameless = "who.erased" if roll["erased"] else "who.anyone" if seen.room.is_lobby else "who.room_owner"
    return {
        "title": f"{line.who}: {line.headline}" if line.who else line.headline,
        "description": f"{line.story}{line.outcome} · {place}",
        "facts": {
            "rolls": [{name: each.roll[name] for name in _FOR_SCRIPTS} for each in (line, *neighbours)],
            "members_only": room.members_only,
        },
        "members_only": room.members_only,
        "roll": roll,
        "who": roll["player"] or language.text(nameless),
        "named_by_owner": line.named_by_owner,
        **(_on_the_felt(caller, line) if roll["notation"] else {}),
        "place": place,
        "room_name": room_name(caller, room, language),
        "neighbours": neighbours,
        "claims": _claims(seen, room),
        "markdown": line.markdown(),
        "bbcode": line.bbcode(),
        "verifier_key": service().read_head().verifier_key,
    }


def _neighbours(caller: Caller, room: RoomState, roll: StoredRoll) -> list[ShownRoll]:
    """The rolls before and after it: in its room or, where the caller may not read that, in its turn."""
    if may_read(caller, room):
        around = history.HistoryFilter(ascending=True, after=max(roll.seq - 2, 0), before=roll.seq + 2)
        return [
            each for each in history.read_page(service(), caller, room, around, 3).rolls if each.id != roll.id
        ]
    before = [redact(caller, find_roll(service(), roll.settings.parent))] if roll.settings.parent else []
    return (
        before
        + history.read_page(service(), caller, room, history.HistoryFilter(parent=roll.log_index), 1).rolls
    )


def _on_the_felt(caller: Caller, line: RollLine) -> dict[str, Any]:
    roll, language = line.roll, line.language
    tree = dice.parse(roll["notation"], strict=False)._tree
    shown = (roll["results"] or [])[:_MOST_ROUNDS]
    caller.meter.charge(pricing.of_rendering(roll["notation"], shown))
    rounds = [_dice_of(roll, tree, result) for result in shown]
    first_round = rounds[0] if rounds else []
    landed = list(islice(line.landed, _MOST_ROUNDS))
    results = landed or (line.results if roll.get("faces") else map(language.number, line.totals))
    return {
        "setup": setup_title(language, roll["notation"], roll["rounds"]),
        "rounds": rounds,
        "totals": line.totals[:_MOST_ROUNDS],
        "results": list(islice(results, _MOST_ROUNDS)),
        "landed": landed,
        "bands": [spell_band(band) for band in roll.get("bands", ())],
        "size": _size_for(len(first_round)),
        "signed_sum": sum(
            die.signed_value for die in first_round if not {"dropped", "counting"} & {*die.marks}
        ),
        "modifier": modifier_of(tree),
        "counted": "alike" if isinstance(tree, Alike) else "successes" if counts_successes(tree) else None,
    }


def _dice_of(roll: Mapping[str, Any], tree: Node, result: Mapping[str, Any]) -> list[MarkedDie]:
    """A round's dice, where those of a rolled count are also marked as `counting`."""
    terms = list(dice_terms(tree))
    counts = {id(each) for term in terms if term.rolled for each in dice_terms(term.rolled)}
    of_each_die = (term for term, size in zip(terms, result["per_term"], strict=True) for _ in range(size))
    return [
        die._replace(marks=[*die.marks, "counting"]) if id(term) in counts else die
        for die, term in zip(marked_dice(roll, result), of_each_die, strict=True)
    ]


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


def look_of(language: Language, die: MarkedDie) -> str:
    """The classes that give a die its shape and colour. The script `die.js` gives the same."""
    if die.name:
        colours, name = language.text("example.colour.faces").lower().splitlines(), die.name.lower()
        return f"named colour{colours.index(name)}" if name in colours else "named"
    if die.term.fate:
        return "d6"
    return f"d{die.term.sides}" if die.term.sides in _SHAPES else "other"


def sides_of(die: MarkedDie) -> str:
    """What follows the letter in the die's name: 6, F or {0..9}."""
    bare = DiceTerm(1, die.term.sides, fate=die.term.fate, values=die.term.values)
    return spell(bare).removeprefix("1d")


def face_of(die: MarkedDie) -> str:
    return _FATE_SIGNS.get(die.value, str(die.value)) if die.term.fate else str(die.value)


def _size_for(count: int) -> str:
    return next((size for most, size in _SIZES if count <= most), "tiny")
