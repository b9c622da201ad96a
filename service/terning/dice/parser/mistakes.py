"""Naming the mistake that stands where the grammar stops, with an edit only where the intent is clear."""

import re
import unicodedata
from fractions import Fraction

from terning.dice.parser.dialects import LETTER
from terning.dice.parser.scanner import (
    COMPARATOR,
    DIE_LETTER,
    FUNCTION,
    NAMES,
    Choice,
    Edit,
    Finding,
    Scanner,
)

WORD = re.compile(f"{LETTER}+")
DICE = re.compile(rf"{DIE_LETTER} *[0-9%]|df(?!{LETTER})")
OPERAND = re.compile(f"[0-9({{]|{FUNCTION}")

_ANY_DICE = re.compile(rf"(?<!{LETTER}){DIE_LETTER} *[\d%(\[f]")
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
        on_highest = dice is not None and explodes[1] in ("", str(dice.sides))
        return Finding("ambiguous_spelling", at, *[Edit(scanner.end, at + 1, "!")] * on_highest, found="e")
    if modifier := scanner.peek(_MODIFIER):
        if modifier[0] == "ds" and not (dice and dice.success):
            return Finding("double_without_success", at)
        attached = [Edit(scanner.end, at, "")] if dice else []
        return Finding("misplaced_modifier", at, *attached, found=modifier[0])
    return Finding("unknown_modifier", at, found=_quote(scanner, word))


def _quote(scanner: Scanner, word: re.Match[str]) -> str:
    return scanner.typed[word.start() : word.end()][:30]
