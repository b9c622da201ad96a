"""What to offer beside a refusal or a notice: a rewrite, the rolls of a line, or rounds."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from terning.dice.limits import MAX_ROUNDS
from terning.dice.notation import Notation
from terning.dice.parser.dialects import FOUNDRY, TERNING, Dialect
from terning.dice.parser.scanner import COMMAND, DIE_LETTER, Edit, Finding, fold
from terning.dice.parser.whole_text import read

_OPENING = re.compile(rf" *+(?:{COMMAND.pattern})? *+")
_LEADING_NUMBER = re.compile(rf"{_OPENING.pattern}(?P<number>[0-9]+)(?: *(?P<mark>[#x])| ) *")
_BEGINS_ROLL = re.compile(rf"{_OPENING.pattern}[-+(\[{{ ]*(?:[0-9]|{DIE_LETTER}[0-9%f]|[a-z]+\()")
_NESTING = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


def rewrite(text: str, edits: Iterable[Edit], dialect: Dialect, *, keep_labels: bool) -> str | None:
    """The text with the edits made, if there are any, they join no digits, and the result parses."""
    edited = text
    for start, end, replacement in sorted(edits, reverse=True):
        before, after = edited[:start], edited[end:]
        if _digits_meet(before, replacement + after) or _digits_meet(before + replacement, after):
            return None
        edited = before + replacement + after
    notation = None if edited == text else _accepted(edited, dialect)
    if notation is None:
        return None
    if dialect is TERNING and not (keep_labels and notation.label and edited.isprintable()):
        return notation.canonical
    # A dialect would read the canonical form otherwise, so there the text keeps its spelling.
    return edited.strip() if edited.isprintable() and (keep_labels or not notation.label) else None


def sharpen(finding: Finding, text: str, dialect: Dialect) -> Finding:
    """A better refusal than this one, if the text as a whole turns out to be more than one roll."""
    if finding.code == "too_long":
        return finding
    if finding.code in ("missing_operator", "no_dice", "repeat_or_multiply") and (
        better := _leading_number(finding, text, dialect)
    ):
        return better
    spans = list(_roll_spans(text, dialect))
    rolls = [text[start:end].strip() for start, end in spans]
    if len(rolls) > 1 and all(_accepted(roll, dialect) for roll in rolls):
        return Finding("several_rolls", spans[0][1], rolls=rolls)
    return finding


def _digits_meet(left: str, right: str) -> bool:
    return left[-1:].isdigit() and right[:1].isdigit()


def _accepted(text: str, dialect: Dialect) -> Notation | None:
    try:
        return read(text, dialect)[0]
    except Finding:
        return None


def _leading_number(finding: Finding, text: str, dialect: Dialect) -> Finding | None:
    """A number before a whole roll is its average, as in `10 (3d6)`, or its rounds, as in `6#4d6`."""
    lead = _LEADING_NUMBER.match(fold(text))
    roll = lead and _accepted(text[lead.end() :], dialect)
    if not (lead and roll):
        return None
    number, at = int(lead["number"]), lead.start("number")
    if lead["mark"] is None and fold(text)[lead.end()] == "(":
        if roll.min is None or roll.max is None or abs(roll.min + roll.max - 2 * number) > 1:
            return None
        return Finding("stated_average", at, Edit(at, lead.end(), ""), average=number)
    if not 1 <= number <= MAX_ROUNDS:
        return None
    if finding.code == "repeat_or_multiply":
        return Finding(finding.code, finding.position, times=number, rounds=number, notation=roll.canonical)
    return Finding("rounds_in_notation", at, rounds=number, notation=roll.canonical)


def _roll_spans(text: str, dialect: Dialect) -> Iterator[tuple[int, int]]:
    """Where each roll of a line lies, less its command. A separator counts only before another roll."""
    folded, depth, cuts = fold(text), 0, [-1]
    for at, character in enumerate(folded):
        depth = max(depth + _NESTING.get(character, 0), 0)
        separates = character == ";" or text[at] == "\n" or (character == "," and dialect is not FOUNDRY)
        separates = separates or folded.startswith("]] [[", max(at - 2, 0))
        if separates and not depth and _BEGINS_ROLL.match(folded, at + 1):
            cuts.append(at)
    for cut, end in pairwise([*cuts, len(text)]):
        opening = _OPENING.match(folded, cut + 1, end)
        assert opening
        if part := folded[opening.end() : end].rstrip(" ;,"):
            yield opening.end(), opening.end() + len(part)
