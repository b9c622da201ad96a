"""From text to a `Notation`, with the causes of notices and refusals left as they were found."""

import re
from dataclasses import replace
from math import isinf

from terning.dice.limits import MAX_LENGTH
from terning.dice.notation import Notation, Term
from terning.dice.parser.constants import constant_value
from terning.dice.parser.dialects import FOUNDRY, ROLL20, TERNING, Dialect
from terning.dice.parser.doubts import as_total
from terning.dice.parser.grammar import Grammar
from terning.dice.parser.scanner import COMMAND, SECRET_COMMAND, Edit, Finding, Scanner, enclose
from terning.dice.parser.terms import range_refusal
from terning.dice.parser.trailing_text import read_ending
from terning.dice.parser.translation import FractionError, translate
from terning.dice.syntax.bounds import bounds, expected_throws, has_constant_count
from terning.dice.syntax.canonical import spell
from terning.dice.syntax.tree import DiceTerm, Node, Sum, dice_terms

# Foundry's button in a text: [[/r 1d4 # rounds]]{caption}
_BUTTON = re.compile(r"\[\[ *(?=.*(?P<close>\]\])(?:\{(?P<caption>[^{}]*)\})? *$)")


def read(text: str, dialect: Dialect) -> tuple[Notation, list[Finding]]:
    """The notation and its notices. A refusal is raised as a `Finding`."""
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
        read_ending(scanner)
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
        holdable=not any(dice.reroll or dice.explosion or dice.unique for dice in terms),
        _tree=tree,
        _expected_throws=sum(dice.count * (expected_throws(dice) or 0) for dice in terms),
        _unique_faces=sum(dice.sides for dice in terms if dice.unique),
        _version=2 if any(dice.unique or dice.double or has_constant_count(dice) for dice in terms) else 1,
    )
