"""Names the mistake where the grammar stops, and makes the edits that spell each meaning of ambiguous text.

A mistake gets an edit only where the intent is clear. An edit need not parse: `advice` offers those that do.
"""

import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.polynomial.polynomial import polypow

from terning.dice.bounds import ways_at_most
from terning.dice.parser.scanner import (
    COMPARATOR,
    DIE_LETTER,
    FUNCTION,
    LETTER,
    NAMES,
    Choice,
    Edit,
    Finding,
    Scanner,
    enclose,
)
from terning.dice.tree import Comparison, DiceTerm

WORD = re.compile(f"{LETTER}+")
DICE = re.compile(rf"{DIE_LETTER} *[0-9%]|{DIE_LETTER}\{{ *[-+]?[0-9]|df(?!{LETTER})")
OPERAND = re.compile(f"[0-9({{]|{FUNCTION}")

PLAIN_WORDS = re.compile(rf"{LETTER}(?:{LETTER}|[ '.,]|(?<={LETTER})-(?={LETTER}))*$")
_X_WORD = re.compile(f"x['-]?(?={LETTER})")
_ANY_DICE = re.compile(rf"(?<!{LETTER}){DIE_LETTER} *[\d%(\[{{f]")
_LONE_DIE = re.compile(f"({DIE_LETTER}) *([0-9]+)")
_DIE_WITHOUT_SIDES = re.compile(f"{DIE_LETTER}(?!{LETTER}) *")
_DECIMALS = re.compile(r"(?:\.|(?<=[0-9]),(?![0-9]+ *(?:\[|" + DICE.pattern + ")))([0-9]+)")
_FACTOR = re.compile(r"(?<!ma)[*x] *([0-9]+)$")
_FAILURE = re.compile(f"f(?:[0-9]|{COMPARATOR})")
_MODIFIER = re.compile(f"!|(?:{NAMES}|mi|ma|xo|ds)(?!{LETTER})")
_CRITICALS = re.compile(f"c[sf](?!{LETTER})")
_E_EXPLODES = re.compile(f"e(?!{LETTER})([0-9]*)")
_NUMBER_OF_THINGS = re.compile(f"[0-9]+ +(?!{DICE.pattern}){LETTER}")
_ORDER_MATTERS = re.compile(f"[-+].*[*x/]|[*x/].*[-+]|{COMPARATOR}")
_VARIABLE = re.compile(r"[@$?%]\{[^{}]*\}|[@$][\w.]+")  # an attribute or a query of a character sheet
_LOOK_ALIKES = {"≠": "<>", "·": "*"} | dict.fromkeys("\u2010\u2012\u2014", "-")

_COMPARATOR = re.compile(f" *{COMPARATOR}")
_CONSTANTS = re.compile(r"(?:[-+ 0-9]|\[[^\]]*\])*")  # with their signs and labels
_ADDED = re.compile(rf"{_CONSTANTS.pattern}\+ *")
_COUNTED_DICE = re.compile("([0-9]+)(.*)")
_MAX_SUMMED = 20  # The sum of more dice stays near a face only on Fate dice, and is slow to count.
_MAX_SPREAD = 100  # between the lowest and the highest of a die's listed values, for the same reason
_SELECTIONS = {"k": "kh", "d": "dl"}


def diagnose(scanner: Scanner, *, operand_expected: bool = False, unclosed: str | None = None) -> Finding:
    """Name the mistake at the cursor, as exactly as the text allows."""
    at = scanner.next
    if scanner.finished or scanner.text[at] == "#":
        if unclosed:
            return Finding("unclosed", at, *_closing(scanner, unclosed), bracket=unclosed)
        return Finding("incomplete", at)
    if variable := scanner.peek(_VARIABLE):
        return Finding("variable", at, found=_quote(scanner, variable))
    finding = _bad_number(scanner) or _bad_dice(scanner)
    if finding is None:
        finding = (
            _bad_operand(scanner) if operand_expected else _bad_operator(scanner) or _bad_modifier(scanner)
        )
    return finding or _bad_character(scanner)


def at_x_word(scanner: Scanner) -> bool:
    """Whether an x at the cursor begins a word, as in `2d6 x-ray`, and does not multiply."""
    x = scanner.peek(_X_WORD) if scanner.spaced else None
    if x is None:
        return False
    multiplies = DICE.match(scanner.text, x.end()) or OPERAND.match(scanner.text, x.end())
    return not multiplies or scanner.peek(PLAIN_WORDS) is not None


def _closing(scanner: Scanner, bracket: str) -> list[Edit]:
    """The bracket at the end, unless it may belong earlier, as in `(2d6+3*2` or `{d6,d8kh1`."""
    inside = scanner.text[: scanner.end].partition("(")[2]
    in_doubt = bracket == "}" or (bracket == ")" and _ORDER_MATTERS.search(inside))
    return [] if in_doubt else [Edit(scanner.end, scanner.end, bracket)]


def _bad_character(scanner: Scanner) -> Finding:
    at = scanner.next
    character = scanner.typed[at]
    needless = unicodedata.category(character) == "Cf" or scanner.text[at:].rstrip() in ";,"
    plain = "" if needless else _LOOK_ALIKES.get(character, character)
    return Finding("unexpected", at, Edit(at, at + 1, plain), found=character)


def _bad_number(scanner: Scanner) -> Finding | None:
    at, decimals = scanner.next, scanner.peek(_DECIMALS)
    if decimals is None:
        return None
    factor = _FACTOR.search(scanner.text, 0, at)
    # Three digits may be a thousands mark, and a fraction in front of dice would be rounded too early.
    if factor and len(decimals[1]) < 3 and not _ANY_DICE.search(scanner.text, decimals.end()):
        fraction = Fraction(f"{factor[1]}.{decimals[1]}")
        return Finding("decimal", at, Edit(factor.start(1), decimals.end(), str(fraction)))
    return Finding("decimal", at)


def _bad_dice(scanner: Scanner) -> Finding | None:
    die = scanner.peek(_DIE_WITHOUT_SIDES)
    if die and not scanner.peek(DICE):
        return Finding("expected_number", die.end(), after=die[0].strip())
    return None


def _bad_operand(scanner: Scanner) -> Finding | None:
    if not _ANY_DICE.search(scanner.text):
        return Finding("no_dice", scanner.next)
    word = scanner.peek(WORD)
    if word is None:
        return None
    at, found, before = word.start(), _quote(scanner, word), scanner.text[: scanner.end]
    if scanner.text[word.end() :].lstrip().startswith("("):
        return Finding("unknown_function", at, found=found)
    if before.endswith(" -") and scanner.spaced:
        return Finding("variable", at, found=found).offer(Choice(Edit(scanner.end - 1, scanner.end, "#")))
    return Finding(
        "variable" if before.endswith(tuple("+-*/")) and scanner.terms else "unexpected", at, found=found
    )


def _bad_operator(scanner: Scanner) -> Finding | None:
    at = scanner.next
    if scanner.text[at] in ";," and scanner.text[at + 1 :].strip():
        return Finding("several_rolls", at, rolls=[])
    if scanner.peek(OPERAND) or scanner.peek(DICE):
        operator = _meant_operator(scanner)
        return Finding("missing_operator", at, *([operator] if operator else []))
    return None


def _meant_operator(scanner: Scanner) -> Edit | None:
    """What joins the two operands, where that is clear."""
    at, before, dice = scanner.next, scanner.text[: scanner.end], scanner.after_dice
    if die := scanner.peek(_LONE_DIE):
        letter, number = die[1], int(die[2])
        if letter not in scanner.die_letters.values():
            # To some bots t8 is a target number.
            is_target = letter == "t" and dice and number in dice.faces
            return Edit(scanner.end, die.start(2), ">=") if is_target else None
        if dice and letter == "d" and number < dice.count:
            # This can be a drop as well, and d1 can be nothing else.
            return Edit(scanner.end, at, "") if number == 1 else None
    if scanner.text[at] == "(":
        return Edit(at, at, "*") if not (scanner.spaced or dice) and before[-1] != "]" else None
    if scanner.peek(_NUMBER_OF_THINGS):
        return None  # 3d6 6 times
    # After a modifier, as in 1d20+5 2d6, a second roll is as likely. A leading 0 is part of a split number.
    if scanner.spaced and scanner.terms and not re.search("[-+<>=]", before) and scanner.text[at] != "0":
        return Edit(scanner.end, at, "+")
    return None


def _bad_modifier(scanner: Scanner) -> Finding | None:
    at, dice = scanner.next, scanner.after_dice
    word = scanner.peek(WORD) or scanner.peek(_MODIFIER)
    if scanner.peek(_FAILURE):
        return Finding("failure_without_success", at)
    if word is None:
        return None
    if not scanner.native:
        return scanner.not_in_dialect(at, min(word.end(), at + 20))
    if scanner.peek(_CRITICALS):
        return Finding("needs_dialect", at, found=word[0])
    if scanner.text.startswith("!=", at):
        return Finding("ambiguous_spelling", at, Edit(at, at + 2, "<>"), found="!=")
    if explodes := scanner.peek(_E_EXPLODES):
        on_highest = dice is not None and explodes[1] in ("", str(dice.faces[-1]))
        return Finding("ambiguous_spelling", at, *[Edit(scanner.end, at + 1, "!")] * on_highest, found="e")
    if modifier := scanner.peek(_MODIFIER):
        if modifier[0] == "ds" and not (dice and dice.success):
            return Finding("double_without_success", at)
        attached = [Edit(scanner.end, at, "")] if dice else []
        return Finding("misplaced_modifier", at, *attached, found=modifier[0])
    return Finding("unknown_modifier", at, found=_quote(scanner, word))


def _quote(scanner: Scanner, word: re.Match[str]) -> str:
    return scanner.typed[word.start() : word.end()][:30]


def total_is_in_play(dice: DiceTerm, test: Comparison) -> bool:
    """Whether the sum of these plain dice would pass the test from 5% to 95% of the time.

    Never for one die, or for a rolled count.
    """
    count, sides = dice.count, dice.sides
    if dice.rolled or not 1 < count <= _MAX_SUMMED:
        return False
    if isinstance(dice.values, tuple):
        return _listed_total_is_in_play(dice, test)
    outcomes = pow(sides, count)
    under, up_to = (ways_at_most(total, count, dice.faces) for total in (test.target - 1, test.target))
    ways = zip(test.turns, (under, up_to - under, outcomes - up_to), strict=True)
    return bool(outcomes <= 20 * sum(each for total, each in ways if test.matches(total)) <= 19 * outcomes)


def _listed_total_is_in_play(dice: DiceTerm, test: Comparison) -> bool:
    faces = dice.face_array()
    if faces[-1] - faces[0] > _MAX_SPREAD:
        return True
    chances = polypow(np.bincount(faces - faces[0]) / dice.sides, dice.count, _MAX_SUMMED)
    passing = chances[test.matches(np.arange(chances.size) + dice.count * faces[0])].sum()
    return bool(0.05 <= round(passing, 9) <= 0.95)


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
