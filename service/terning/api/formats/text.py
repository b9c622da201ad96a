"""A stored roll with its marks, and a pupil's sums."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson

from terning.api.context import public_url, service
from terning.api.present import roll_json
from terning.core import pricing
from terning.core.callers import Caller
from terning.dice import Roll
from terning.dice.limits import MAX_DICE
from terning.dice.line import count_text, die_text, outcome_of
from terning.dice.marks import marked_rounds, modifier_of
from terning.rolls.show import ShownRoll, get_dice
from terning.words import Language


def roll_to_mark(caller: Caller, seen: ShownRoll) -> dict[str, Any]:
    """The roll as a client has it, once the marking of its stored dice is paid for."""
    # Parts of the JSON are stored text, which only a round trip turns into values.
    stored = orjson.dumps(roll_json(seen, public_url()))
    roll: dict[str, Any] = orjson.loads(stored)
    caller.meter.charge(pricing.of_reading(0, len(stored)).points)
    if results := roll["results"]:
        dice = sum(len(each["dice"]) for each in results)
        caller.meter.charge(pricing.of_marking(roll["notation"], len(results), dice))
    return roll


def roll_to_tell(caller: Caller, seen: ShownRoll) -> dict[str, Any]:
    """`roll_to_mark`, with the first rounds of named dice that were too many to store: just over 1,000."""
    roll = roll_to_mark(caller, seen)
    if "faces" in roll and roll["omitted"] == "size":
        _, thrown = get_dice(service(), caller, seen.id)
        roll["results"] = list(islice(thrown._each_result(), MAX_DICE // thrown.notation.dice + 1))
    return roll


def sum_lines(roll: Roll, language: Language) -> Iterator[str]:
    """Each round as a sum, `3 + 4 = 7`, or where it is no plain sum as `2d6*10: [3, 4] = 70`."""
    tree = roll.notation._tree
    modifier = modifier_of(tree)
    for marked in marked_rounds(tree, roll._each_result()):
        kept = [[die for die in term if "dropped" not in die.marks] for term in marked.terms]
        if modifier is None:
            title = f"{roll.notation}: "
            shown = " ".join(f"[{', '.join(map(die_text, term))}]" for term in kept)
        else:
            addends = marked.addends + ([modifier] if modifier else [])
            title, shown = "", " + ".join(map(str, addends or [0])).replace("+ -", "- ")
        aside = ", ".join([str(die.value) for term in marked.terms for die in term if "dropped" in die.marks])
        line = f"{title}{count_text(marked, language)}{shown} = {outcome_of(tree, marked, language)}"
        yield f"{line} ({language.text('column.dropped')}: {aside})" if aside else line
