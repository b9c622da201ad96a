"""Text by which people mean different rolls, and the edits that spell each meaning.

An edit need not be sure to parse: `advice` offers only those that do.
"""

import re
from collections.abc import Sequence
from math import comb

from terning.dice.parser.scanner import COMPARATOR, Choice, Edit, Scanner, enclose
from terning.dice.syntax.tree import Comparison, DiceTerm

_COMPARATOR = re.compile(f" *{COMPARATOR}")
_CONSTANTS = re.compile(r"(?:[-+ 0-9]|\[[^\]]*\])*")  # with their signs and labels
_ADDED = re.compile(rf"{_CONSTANTS.pattern}\+ *")
_COUNTED_DICE = re.compile("([0-9]+)(.*)")
_MAX_SUMMED = 20  # The sum of more dice stays near a face only on Fate dice, and is slow to count.
_SELECTIONS = {"k": "kh", "d": "dl"}


def total_is_in_play(dice: DiceTerm, test: Comparison) -> bool:
    """Whether the sum of these plain dice would pass the test from 5% to 95% of the time."""
    count, sides = dice.count, dice.sides
    if count > _MAX_SUMMED:
        return False

    def at_most(total: int) -> int:
        # Inclusion and exclusion over the dice that would need more than their sides.
        spare = total - count * dice.faces[0]
        terms = range(min(spare // sides, count) + 1)
        return sum((-1) ** k * comb(count, k) * comb(spare - k * sides + count, count) for k in terms)

    outcomes, under, up_to = pow(sides, count), at_most(test.target - 1), at_most(test.target)
    ways = zip(test.turns, (under, up_to - under, outcomes - up_to), strict=True)
    return bool(outcomes <= 20 * sum(each for total, each in ways if test.matches(total)) <= 19 * outcomes)


def as_total(scanner: Scanner, start: int, end: int) -> Choice:
    """The dice term written here, with its comparison as a test of the total."""
    comparator = _COMPARATOR.search(scanner.text, start, end)
    return Choice(*enclose("(", start, comparator.start() if comparator else end))


def as_difference(comparator: re.Match[str], end: int) -> Choice:
    """Two rolls compared, where the second lies between the comparator and `end`."""
    return Choice(Edit(*comparator.span(), "-("), Edit(end, end, f"){comparator[0].strip()}0"))


def as_multiple(start: int, x: int, factor: int) -> Choice:
    """All that lies between `start` and the x, times the factor that begins at `factor`."""
    return Choice(Edit(start, start, "("), Edit(x, factor, ")*"))


def as_rule(scanner: Scanner, head: re.Match[str]) -> list[Choice]:
    """The `2k3` of `4d6+2k3` as a 2 and a rule: k keeps, d drops, and t names a target."""
    if not (scanner.terms and head["count"] and head["sides"]):
        return []
    rule, last = head.end("count"), scanner.terms[-1].end
    if not _CONSTANTS.fullmatch(scanner.text, last, rule):
        return []
    if name := _SELECTIONS.get(head["letter"]):
        return [Choice(Edit(last, last, name + head["sides"]), Edit(rule, head.end(), ""))]
    return [Choice(Edit(rule, head.start("sides"), ">="))] if head["letter"] == "t" else []


def as_group(scanner: Scanner, start: int, selection: int) -> list[Choice]:
    """The keep or drop of `1d6+1d8k1` as one among all the dice that are added up, or among their terms."""
    text = scanner.text
    spans = [(start, end := len(text[:selection].rstrip()))]
    for dice, first, last in reversed(scanner.terms):
        if dice.selection or dice.success or not _ADDED.fullmatch(text, last, spans[0][0]):
            break
        spans.insert(0, (first, last))
    if len(spans) == 1:
        return []
    pluses = (text.rindex("+", 0, first) for first, _ in spans[1:])
    group = [Edit(spans[0][0], spans[0][0], "{"), Edit(end, selection, "}")]
    group += (Edit(plus, plus + 1, ",") for plus in pluses)
    pools = filter(None, (_COUNTED_DICE.match(text, *span) for span in spans))
    singly = (Edit(*pool.span(), ",".join([f"1{pool[2]}"] * int(pool[1]))) for pool in pools)
    return [Choice(*group, *singly), Choice(*group)]


def as_modifiers(text: str, words: int, numbers: Sequence[re.Match[str]]) -> Choice:
    """The numbers among the words that begin at `words`, moved in front of them: `1d20+2 attack`."""
    moved = "".join(("-" if "-" in number[0] else "+") + number[1] for number in numbers)
    end = len(text[:words].rstrip())
    return Choice(Edit(end, end, moved), *(Edit(*number.span(), "") for number in numbers))
