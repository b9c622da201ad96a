"""What the page of one roll says. Everything comes from the roll as its reader may see it."""

from itertools import islice
from typing import Any

from terning import dice
from terning.actions import history, public_log
from terning.actions.access import Seen, may_read, see
from terning.actions.callers import Caller
from terning.actions.finding import find_roll, find_room
from terning.api import marks
from terning.api.context import public_url, service
from terning.api.forum_text import RollLine
from terning.api.spelling import setup_title
from terning.pages import drawing
from terning.runtime import pricing
from terning.store.rolls import StoredRoll
from terning.store.rooms import RoomState
from terning.words import Language

_MOST_ROUNDS = 50
_FOR_SCRIPTS = ("id", "room", "seq", "rounds", "status", "hidden", "erased")


def describe(caller: Caller, roll_id: str, language: Language) -> dict[str, Any]:
    """The values for the template `roll`."""
    stored = find_roll(service(), roll_id)
    seen, room = see(caller, stored), find_room(service(), stored.room.id)
    line = RollLine.of(seen, public_url(), language)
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
        "claims": _claims(seen),
        "markdown": line.markdown(),
        "bbcode": line.bbcode(),
        "verifier_key": public_log.get_head(service()).verifier_key,
    }


def _neighbours(caller: Caller, room: RoomState, roll: StoredRoll) -> list[Seen]:
    """The rolls before and after it: in its room or, where the caller may not read that, in its turn."""
    if may_read(caller, room):
        around = history.Filter(ascending=True, after=max(roll.seq - 2, 0), before=roll.seq + 2)
        return [
            each for each in history.read_page(service(), caller, room, around, 3).rolls if each.id != roll.id
        ]
    before = [see(caller, find_roll(service(), roll.settings.parent))] if roll.settings.parent else []
    return before + history.read_page(service(), caller, room, history.Filter(parent=roll.log_index), 1).rolls


def _on_the_felt(caller: Caller, line: RollLine) -> dict[str, Any]:
    roll, language = line.roll, line.language
    tree = dice.parse(roll["notation"], strict=False)._tree
    drawn = (roll["results"] or [])[:_MOST_ROUNDS]
    caller.meter.spend(pricing.of_drawing(roll["notation"], drawn))
    rounds = [list(marks.marked_dice(roll, result)) for result in drawn]
    first_round = rounds[0] if rounds else []
    results = line.results if roll.get("faces") else map(language.number, line.totals)
    return {
        "setup": setup_title(language, roll["notation"], roll["rounds"]),
        "rounds": rounds,
        "totals": line.totals[:_MOST_ROUNDS],
        "results": list(islice(results, _MOST_ROUNDS)),
        "size": drawing.size_for(len(first_round)),
        "signed_sum": sum(die.signed_value for die in first_round if "dropped" not in die.marks),
        "modifier": marks.modifier_of(tree),
        "counts_successes": marks.counts_successes(tree),
    }


def room_name(caller: Caller, state: RoomState, language: Language) -> str:
    if state.room.is_lobby:
        return language.text("rooms.lobby")
    return (may_read(caller, state) and state.name) or language.text("room.unnamed")


def _claims(seen: Seen) -> tuple[list[str], list[str]]:
    """What the roll's proof shows and what it does not, as the ends of `proof.*` keys."""
    shown: list[str]
    if not isinstance(seen, StoredRoll):
        shown, unshown = [], ["not_hidden"]
    elif seen.is_open:
        shown, unshown = [], ["not_open"]
    elif seen.finish:
        shown, unshown = ["recomputable", "two_step"], ["not_together"]
    else:
        shown, unshown = ["recomputable"], ["not_one_step"]
    return ["signed", "numbered", *shown], [*unshown, "not_identity", "not_fishing", "not_gambling"]
