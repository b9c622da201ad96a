"""Reads a whole input: a chat command, the expression, and then a comment or bare words.

Causes of notices and refusals are left as `Finding`s, for `advice` to complete.
"""

import re
import unicodedata
from dataclasses import replace
from functools import lru_cache
from math import isinf

from terning.dice.bounds import bounds, expected_throws
from terning.dice.canonical import spell, syntax_version
from terning.dice.limits import MAX_LENGTH
from terning.dice.notation import Notation, Term
from terning.dice.parser.diagnosis import DICE, OPERAND, PLAIN_WORDS, WORD, as_modifiers, as_total, diagnose
from terning.dice.parser.grammar import Grammar
from terning.dice.parser.scanner import (
    COMMAND,
    COMPARATOR,
    DIE_LETTER,
    FOUNDRY,
    FUNCTION,
    LETTER,
    NAMES,
    ROLL20,
    SECRET_COMMAND,
    TERNING,
    Choice,
    Dialect,
    Edit,
    Finding,
    Scanner,
    enclose,
    unify,
)
from terning.dice.parser.simplifier import FractionError, constant_value, translate
from terning.dice.parser.terms import range_refusal
from terning.dice.tree import DiceTerm, Node, Sum, dice_terms

# Foundry's button in a text: [[/r 1d4 # rounds]]{caption}
_BUTTON = re.compile(r"\[\[ *(?=.*(?P<close>\]\])(?:\{(?P<caption>[^{}]*)\})? *$)")

_OPENING = re.compile(rf"""[("'„“«»]?(?:{LETTER}|(?P<symbol>[^\0-\x7f]))""")
_COMMENT = re.compile("#")
_ROLL20_COMMENT = re.compile(r"[#\\]")

_DICE_IN_WORDS = rf"(?<!{LETTER})(?:{DICE.pattern}|{DIE_LETTER}\()"
_NEXT_ROLL = re.compile(rf"[;,] *+(?:{COMMAND.pattern})? *+[0-9]*+ *+{_DICE_IN_WORDS}")
_PAUSE = re.compile(rf"(?!{_NEXT_ROLL.pattern})[,:;](?= *{LETTER}{{2}})")
_MODIFIERS = f"ra|(?:{NAMES})++|ds|cs|cf|mi|ma|xo?|i?e|ir|p[hl]?|f"  # of this and other rollers
_NOTATION_IN_WORDS = re.compile(rf"{_DICE_IN_WORDS}|(?<!{LETTER})(?:{FUNCTION}|(?:{_MODIFIERS}) *[0-9])")
_LETTER_AND_NUMBER = re.compile(f"{LETTER} *[0-9]")  # such as a Cyrillic х for times
_OPERATOR = re.compile(
    rf"[+*/<>=^≥≤≠±·➕➖➗✖\ufffd]|[-\u2010\u2012\u2014](?! *{LETTER})|(?<!{LETTER})(?<!!)!"
)
_SIGNED_NUMBER = re.compile(rf" *[-+] *([0-9]++)(?!{LETTER})")

# The known rules. They only add a first reading: words that name none are no surer to be a label.
_ADVANTAGE = re.compile(
    r"\b(?:(?P<kh1>adv|advantage|f[oö]rdel|vorteil)|(?P<kl1>dis|disadv|disadvantage|ulempe|nackdel|nachteil))\b"
)
_NEGATION = re.compile(r"\b(?:no|not|without|ingen|ikke|inte|u[dt]en|utan|kein|ohne)\b")
_SELECTION = re.compile(
    r"(?:(?:keep|take|behold|tag?|v[æe]lg|(?P<drop>dropp?|fjern|stry[gk])) )?(?:(?:the|den?) )?"
    r"(?:(?P<before>[0-9]+) )?"
    r"(?:high(?:est|er)|best|hø[jy]este?|bed?ste|(?P<low>low(?:est|er)|worst|laveste?))"
    r"(?: (?P<after>[0-9]+))?"
)
_EXPLOSION = re.compile("explod(?:e|es|ing)|eksploder(?:er|ende)?")


@lru_cache(maxsize=32)  # A rewrite is often a reading too, and several share a canonical form.
def read(text: str, dialect: Dialect) -> tuple[Notation, list[Finding]]:
    """Read the text into a notation and the causes of its notices. A refusal is raised as a `Finding`."""
    if len(text) > MAX_LENGTH:
        raise Finding("too_long", MAX_LENGTH, max=MAX_LENGTH, length=len(text))
    scanner = Scanner(text, dialect)
    secret = _read_opening(scanner)
    start = scanner.next
    if scanner.finished or scanner.text[start] == "#":
        raise Finding("empty", start)
    tree = _read_tree(scanner, start)
    canonical = spell(tree)
    if canonical == text and scanner.native:
        return _describe(tree, canonical), scanner.notices
    # Verifiers read the canonical form, so that is what is rolled, and it must be within every limit too.
    try:
        notation, remarks = read(canonical, TERNING)
    except Finding as finding:
        raise Finding(finding.code, start, **finding.params) from None
    if dialect is ROLL20 and isinstance(tree, DiceTerm):
        # It has no word for a count, so a lone one that cannot vary was probably meant to test a total.
        totals = [as_total(scanner, term.start, term.end) for term in scanner.terms if term.dice.success]
        edges = (each for each in remarks if each.code == "count_at_edge")
        scanner.notices += (Finding(each.code, start, **each.params).offer(*totals) for each in edges)
    return replace(notation, label=", ".join(scanner.labels) or None, secret=secret), scanner.notices


def _read_opening(scanner: Scanner) -> bool:
    """Read a button's brackets and a chat command, and say whether that asks for secrecy.

    With no command, only Foundry takes [[ for a button.
    """
    button = scanner.peek(_BUTTON)
    alone = scanner.dialect is FOUNDRY and scanner.text.count("[[") == 1
    if button and (alone or COMMAND.match(scanner.text, button.end())):
        scanner.move(button.end())
        scanner.label(*button.span("caption"))
        scanner.text = scanner.text[: button.start("close")]
    command = scanner.take(COMMAND)
    return bool(command and SECRET_COMMAND.match(command[0]))


def _read_tree(scanner: Scanner, start: int) -> Node:
    try:
        tree = Grammar(scanner).roll()
        end = scanner.end
        _read_ending(scanner)
        if not scanner.native:
            tree = translate(tree)
        if not scanner.terms:
            raise _no_dice(scanner, tree, start, end)
    except ZeroDivisionError:
        raise Finding("division_by_zero", start) from None
    except FractionError:
        # A fraction that is added on may be there to break ties, and rounding would lose that.
        edits = () if isinstance(tree, Sum) else enclose("floor(", start, end)
        raise Finding("fraction", start, *edits) from None
    return tree


def _no_dice(scanner: Scanner, tree: Node, start: int, end: int) -> Finding:
    if not scanner.constant_terms:
        as_die = [Edit(start, start, "1d")] if scanner.text[start:].strip().isdecimal() else []
        return Finding("no_dice", start, *as_die)
    first = scanner.constant_terms[0]
    if (first.start, first.end) == (start, end):
        return range_refusal(first.dice, start)
    value = constant_value(tree) if not scanner.native else bounds(tree).low
    return Finding("no_dice_left", start, value=str(value))


def _describe(tree: Node, canonical: str) -> Notation:
    terms, (low, high) = dice_terms(tree), bounds(tree)
    return Notation(
        canonical=canonical,
        label=None,
        notices=(),
        secret=False,
        terms=tuple(Term(spell(dice), dice.sides, dice.count) for dice in terms),
        min=None if isinf(low) else int(low),
        max=None if isinf(high) else int(high),
        dice=sum(dice.count for dice in terms),
        holdable=not any(dice.reroll or dice.explosion or dice.unique or dice.rolled for dice in terms),
        _tree=tree,
        _expected_throws=sum(dice.count * (expected_throws(dice) or 0) for dice in terms),
        _unique_faces=sum(dice.sides for dice in terms if dice.unique),
        _syntax_version=syntax_version(tree),
    )


def _read_ending(scanner: Scanner) -> None:
    """Take what follows the expression as its label, or refuse it."""
    marks = _ROLL20_COMMENT if scanner.dialect is ROLL20 else _COMMENT
    comment = marks.search(scanner.text, scanner.next)
    end = comment.start() if comment else len(scanner.text)
    if scanner.next < end:
        _read_words(scanner, end)
    if comment:
        scanner.label(comment.end(), len(scanner.text))


def _read_words(scanner: Scanner, end: int) -> None:
    text, last = scanner.text, scanner.end
    at_words = bool(scanner.take(_PAUSE)) or _at_words(scanner)
    if scanner.detached_explosion is not None and (at_words or scanner.peek(WORD)):
        raise Finding("detached_explosion", scanner.detached_explosion)
    if not at_words:
        raise diagnose(scanner)
    start, stop = scanner.next, len(text[:end].rstrip())
    following = _NEXT_ROLL.search(text, start, end)
    if following and not scanner.peek(PLAIN_WORDS):
        raise Finding("several_rolls", following.start(), rolls=[])
    # A comment that follows joins the words.
    as_label = Choice(Edit(last, start, " # "), *[Edit(stop, end + 1, ",")] * (end < len(text)))
    notation = _notation_in_words(scanner, start, end, as_label)
    # Roll20 takes any text after a roll for a label, so there even notation gives only the notice.
    if notation and scanner.dialect is not ROLL20:
        raise notation
    scanner.label(start, end)
    if not notation and (rule := _known_rule(scanner, Edit(last, stop, ""), start, as_label)):
        scanner.notices.append(Finding("trailing_rule", start, *rule).offer(Choice(*rule), as_label))
    elif notation or scanner.dialect is not ROLL20:
        choices = notation.choices if notation else ()
        scanner.notices.append(Finding("words_as_label", start).offer(*choices, as_label))


def _at_words(scanner: Scanner) -> bool:
    """Whether a word or an emoji stands at the cursor, perhaps in brackets or quotes, and no dice."""
    opening = scanner.peek(_OPENING)
    if opening is None:
        return False
    if symbol := opening["symbol"]:
        return unicodedata.category(symbol) == "So" and not _OPERATOR.match(symbol)
    first = opening.end() - 1
    return scanner.spaced and not (DICE.match(scanner.text, first) or OPERAND.match(scanner.text, first))


def _notation_in_words(scanner: Scanner, start: int, end: int, as_label: Choice) -> Finding | None:
    text = scanner.text
    if PLAIN_WORDS.match(text, start, end):
        return None
    if notation := scanner.peek(_LETTER_AND_NUMBER) or _NOTATION_IN_WORDS.search(text, start, end):
        modifier = diagnose(scanner) if notation.start() == start and scanner.after_dice else None
        return (
            modifier if modifier and modifier.code != "unknown_modifier" else Finding("trailing_text", start)
        )
    if not _OPERATOR.search(text, start, end):
        return None
    if numbers := list(_SIGNED_NUMBER.finditer(text, start, end)):
        return Finding("trailing_text", start).offer(as_modifiers(text, start, numbers), as_label)
    # With no number to work on, the operator is only punctuation.
    harmless = not any(character.isnumeric() for character in text[start:end])
    return Finding("trailing_text", start, *as_label.edits * harmless)


def _known_rule(scanner: Scanner, no_words: Edit, start: int, as_label: Choice) -> list[Edit]:
    """The edits that put a rule that the words name into the dice, where it is sure which dice."""
    words = unicodedata.normalize("NFC", unify(scanner.typed[start : no_words.end])).lower()
    words = " ".join(words.split()).strip("().")
    terms = [term for term in scanner.terms if term.dice.sides == 20] or scanner.terms
    if len(terms) != 1 or _NEGATION.search(words) or any(term.dice.rolled for term in scanner.terms):
        return []
    dice, first, last = terms[0]
    # A comparison that was read with the dice is part of their span, and must stay last.
    comparator = re.compile(f" *{COMPARATOR}").search(scanner.text, first, last)
    last = comparator.start() if comparator and dice.is_plain else last
    if _EXPLOSION.fullmatch(words):
        return [Edit(last, last, f"!{dice.faces[-1]}" if comparator else "!"), no_words]
    if rule := _SELECTION.fullmatch(words):
        name = ("d" if rule["drop"] else "k") + ("l" if rule["low"] else "h")
        return [Edit(last, last, name + (rule["before"] or rule["after"] or "1")), no_words]
    rule = _ADVANTAGE.search(words)
    if rule and dice.is_plain and dice.count <= 2 and dice.values is None:
        twice = Edit(first, last, f"2d{dice.sides}{rule.lastgroup}")
        return [twice, no_words] if rule[0] == words else [twice, *as_label.edits]
    return []
