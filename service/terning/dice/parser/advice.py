"""What to offer beside a refusal or a notice: its readings, a rewrite, the rolls of a line, or rounds."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from terning.dice.limits import MAX_ROUNDS
from terning.dice.notation import Notation, NotationError, Reading
from terning.dice.parser.diagnosis import as_difference, as_multiple
from terning.dice.parser.grammar import Grammar
from terning.dice.parser.reader import read
from terning.dice.parser.scanner import (
    COMMAND,
    COMPARATOR,
    DIE_LETTER,
    FOUNDRY,
    LETTER,
    SECRET_COMMAND,
    TERNING,
    Choice,
    Dialect,
    Edit,
    Finding,
    Scanner,
    fold,
)

_MAX_READINGS = 8
# Each cause multiplies the readings, so the work is bounded. A long notation gets only its first reading.
_MAX_TEXTS_TRIED = 24
_MAX_TOKENS_TRIED = 200
_TOKEN = re.compile(r"\d+|[^\w\s]|r[ro]")  # Words cost next to nothing to read.
_SECRECY = "/gmroll "  # What is offered for a secret roll asks for secrecy too.

_OPENING = re.compile(rf" *+(?:{COMMAND.pattern})? *+")
_LEADING_NUMBER = re.compile(rf"{_OPENING.pattern}(?P<number>[0-9]+)(?: *(?P<mark>[#x])| ) *")
_BEGINS_ROLL = re.compile(rf"{_OPENING.pattern}[-+(\[{{ ]*(?:[0-9]|{DIE_LETTER}[0-9%f{{]|[a-z]+\()")
_TRAILING_X = re.compile(rf"(?<! ) *(?<!{LETTER})(?P<x>x) *(?P<number>[0-9]+)(?= *(?:#|$))")
_BEFORE_DICE = re.compile(rf"(?<=[0-9%f)\]}}]) *{COMPARATOR} *(?=\(?[0-9]*{DIE_LETTER}(?!1\b)[0-9%f{{])")
_NESTING = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


def by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The findings of each code, in the order of the text."""
    by_code: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: finding.position):
        by_code.setdefault(finding.code, []).append(finding)
    return list(by_code.values())


def affordable_tries(text: str) -> int:
    """How many texts like this one may be read for advice, which keeps any refusal cheap."""
    return min(max(_MAX_TOKENS_TRIED // (len(_TOKEN.findall(text)) or 1), 1), _MAX_TEXTS_TRIED)


def find_readings(text: str, findings: list[Finding], dialect: Dialect) -> tuple[Reading, ...]:
    """What the text may have meant. One cause is settled at a time, until a text has no notice left.

    Where that would take too many tries, all are settled at once.
    """
    found: dict[tuple[str, int | None], Reading] = {}
    tries, causes = affordable_tries(text), by_cause(findings)
    pending = _settle(Reading(text), causes[0] if tries > 2 * len(causes) else findings)
    for _ in range(tries):
        if not pending or len(found) == _MAX_READINGS:
            break
        reading = pending.pop(0)
        try:
            notation, notices = read(reading.notation, dialect)
            notation.check_rounds(1 if reading.rounds is None else reading.rounds)
        except (Finding, NotationError):
            continue
        if notices:
            pending[:0] = _settle(reading, by_cause(notices)[0])
        else:
            found.setdefault((notation.canonical, reading.rounds), reading)
    return tuple(found.values())


def rewrite(text: str, edits: Iterable[Edit], dialect: Dialect, *, keep_labels: bool) -> str | None:
    """The text with the edits made, if there are any and strict parsing accepts the result."""
    edited = _edited(text, edits)
    if edited is None or edited == text or (notation := _accepted(edited, dialect)) is None:
        return None
    if dialect is TERNING and not (keep_labels and notation.label and edited.isprintable()):
        offer = _SECRECY * notation.secret + notation.canonical
    elif edited.isprintable() and (keep_labels or not notation.label):
        offer = edited.strip()  # A dialect would read the canonical form otherwise.
    else:
        return None
    return offer if _accepted(offer, dialect, strict=True) else None


def refusal(finding: Finding, text: str, dialect: Dialect) -> NotationError:
    """The error for a finding, with its rewrite and its readings."""
    meant = find_readings(text, [finding], dialect)
    offer = rewrite(text, finding.edits, dialect, keep_labels=True) if affordable_tries(text) > 1 else None
    if offer is None and finding.edits and len(meant) == 1 and meant[0].notation.isprintable():
        offer = None if meant[0].rounds else meant[0].notation
    return NotationError(finding.code, finding.position, offer, finding.params, meant)


def sharpen(finding: Finding, text: str, dialect: Dialect) -> Finding:
    """A better refusal than this one, if the text as a whole turns out to be more than one roll."""
    if finding.code == "too_long":
        return finding
    return (
        _leading_number(finding, text, dialect)
        or _several_rolls(text, dialect)
        or _trailing_x(finding, text, dialect)
        or _compared_rolls(text, dialect)
        or finding
    )


def _settle(reading: Reading, findings: list[Finding]) -> list[Reading]:
    """The reading with each choice made. Wherever a cause occurs it is taken to mean the same."""
    offers = [finding.choices for finding in findings]
    if not all(offers):
        return []
    settled = []
    for index in range(max(map(len, offers))):
        made = [choices[min(index, len(choices) - 1)] for choices in offers]
        text = _edited(reading.notation, {edit for choice in made for edit in choice.edits})
        rounds = next((choice.rounds for choice in made if choice.rounds is not None), None)
        if text is not None and None in (rounds, reading.rounds):
            settled.append(Reading(text.strip(), reading.rounds if rounds is None else rounds))
    return list(dict.fromkeys(settled))


def _edited(text: str, edits: Iterable[Edit]) -> str | None:
    """The text with the edits made, unless they overlap or would join digits."""
    untouched = len(text)
    for start, end, replacement in sorted(edits, reverse=True):
        if end > untouched:
            return None
        before, after, untouched = text[:start], text[end:], start
        if _digits_meet(before, replacement + after) or _digits_meet(before + replacement, after):
            return None
        text = before + replacement + after
    return text


def _digits_meet(left: str, right: str) -> bool:
    return left[-1:].isdigit() and right[:1].isdigit()


def _accepted(text: str, dialect: Dialect, *, strict: bool = False) -> Notation | None:
    try:
        notation, notices = read(text, dialect)
    except Finding:
        return None
    return None if strict and notices else notation


def _leading_number(finding: Finding, text: str, dialect: Dialect) -> Finding | None:
    """A number before a whole roll is its average, as in `10 (3d6)`, or its rounds, as in `6#4d6`."""
    if finding.code not in ("missing_operator", "no_dice", "repeat_or_multiply"):
        return None
    lead = _LEADING_NUMBER.match(fold(text))
    roll = lead and _accepted(text[lead.end() :], dialect)
    if not (lead and roll):
        return None
    number, at = int(lead["number"]), lead.start("number")
    no_number = Edit(at, lead.end(), "")
    if lead["mark"] is None and fold(text)[lead.end()] == "(":
        if roll.min is None or roll.max is None or abs(roll.min + roll.max - 2 * number) > 1:
            return None
        return Finding("stated_average", at, no_number, average=number)
    if not 1 <= number <= MAX_ROUNDS:
        return None
    as_rounds = Choice(no_number, rounds=number)
    notation = _secrecy(text) + roll.canonical
    if finding.code == "repeat_or_multiply":
        better = Finding(finding.code, finding.position, times=number, rounds=number, notation=notation)
        return better.offer(as_rounds, Choice(Edit(lead.end("number"), lead.end(), "*")))
    return Finding("rounds_in_notation", at, rounds=number, notation=notation).offer(as_rounds)


def _trailing_x(finding: Finding, text: str, dialect: Dialect) -> Finding | None:
    """An x and a number after a whole roll that cannot be multiplied as it stands, as in `5d10>=8 x3`."""
    if finding.code not in ("count_in_arithmetic", "trailing_text", "unknown_modifier"):
        return None
    x, opening = _TRAILING_X.search(fold(text)), _OPENING.match(fold(text))
    if not (x and opening and _accepted(text[: x.start()], dialect)):
        return None
    as_rounds = Choice(Edit(*x.span(), ""), rounds=int(x["number"]))
    multiple = as_multiple(opening.end(), x.start(), x.start("number"))
    return Finding("rounds_or_multiply", x.start("x")).offer(as_rounds, multiple)


def _compared_rolls(text: str, dialect: Dialect) -> Finding | None:
    """One roll held against another, as in `1d20+5>=1d20+2`."""
    comparator = _BEFORE_DICE.search(fold(text))
    if not (comparator and _accepted(text[: comparator.start()], dialect)):
        return None
    scanner = Scanner(text, dialect)
    scanner.move(comparator.end())
    try:
        Grammar(scanner).roll()
    except (Finding, ZeroDivisionError):
        return None
    at = comparator.end() - len(comparator[0].lstrip())
    return Finding("dice_as_target", at).offer(as_difference(comparator, scanner.end))


def _several_rolls(text: str, dialect: Dialect) -> Finding | None:
    spans = list(_roll_spans(text, dialect))
    rolls = [text[start:end].strip() for start, end in spans]
    if len(rolls) < 2 or not all(_accepted(roll, dialect) for roll in rolls):
        return None
    return Finding("several_rolls", spans[0][1], rolls=[_secrecy(text) + roll for roll in rolls])


def _secrecy(text: str) -> str:
    """The command for a part of this text. If any part asks for secrecy, all do."""
    return _SECRECY if SECRET_COMMAND.search(fold(text)) else ""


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
