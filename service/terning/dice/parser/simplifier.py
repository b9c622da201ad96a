"""Works out expressions with no dice, and turns a dialect's tree into one that Terning can spell.

A dialect's division keeps its fraction, so each part becomes a numerator over a constant denominator, until
a rounding function takes that in. A trigger that no face meets is left out, since character sheets switch
a rule off that way.
"""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from terning.dice import tree
from terning.dice.bounds import bounds, die_bounds, has_constant_count, stays_exact, telling_values
from terning.dice.limits import MAX_DICE
from terning.dice.parser.scanner import FOUNDRY, FOUNDRY_FUNCTIONS, Finding, Scanner
from terning.dice.tree import Comparison, DiceTerm, Node, children, dice_terms, divide, divides


def constant_value(node: Node) -> Fraction | None:
    """The node's exact value, or None if it holds dice. Raises `ZeroDivisionError` for a zero divisor."""
    return None if dice_terms(node) else _value(node)


def require_constant(node: Node, start: int) -> Fraction:
    """The value of the node that was read from `start`, which must hold no dice."""
    value = constant_value(node)
    if value is None:
        raise Finding("computed_dice", start)
    return value


def require_whole(scanner: Scanner, node: Node, start: int) -> int:
    """The value of a constant that must be whole, and equal however its divisions are rounded."""
    value = require_constant(node, start)
    if value.denominator > 1 or (scanner.native and value != bounds(node).low):
        raise Finding("fraction", start)
    return int(value)


def require_count(scanner: Scanner, node: Node, start: int) -> tuple[int, Node | None]:
    """The number of dice that the node gives or, if it is rolled, the most and what to roll."""
    if not dice_terms(node):
        return require_whole(scanner, node, start), None
    try:
        rolled = node if scanner.native else translate(node)
    except FractionError:
        raise Finding("fraction", start) from None
    if not stays_exact(rolled):
        raise Finding("value_range", start)
    low, high = bounds(rolled)
    if low < 0 or not 1 <= high <= MAX_DICE:
        raise Finding("rolled_count_range", start, max=MAX_DICE)
    return int(high), rolled


def call_on_constants(scanner: Scanner, name: str, arguments: tuple[Node, ...], start: int) -> Node:
    """The value of one of `FOUNDRY_FUNCTIONS`. The tree has no node for them, so they take no dice."""
    count, function = FOUNDRY_FUNCTIONS[name]
    if scanner.dialect is not FOUNDRY:
        raise Finding("unknown_function", start, found=name)
    if len(arguments) != count or any(map(dice_terms, arguments)):
        raise scanner.unsupported(start, start + len(name))
    return as_node(Fraction(function(*map(_value, arguments))))


def as_node(value: int | Fraction) -> Node:
    if value.denominator > 1:
        return tree.Product(as_node(value.numerator), (("/", tree.Number(value.denominator)),))
    return tree.Negation(tree.Number(int(-value))) if value < 0 else tree.Number(int(value))


def _value(node: Node) -> Fraction:
    if isinstance(node, tree.Number):
        return Fraction(node.value)
    first, *others = values = [_value(child) for child in children(node)]
    match node:
        case tree.Negation():
            return -first
        case tree.Sum():
            return sum(others, first)
        case tree.Product():
            for (symbol, _), value in zip(node.steps, others, strict=True):
                first = first * value if symbol == "*" else first / value
            return first
        case tree.Quotient():
            return Fraction(divide(*(first / others[0]).as_integer_ratio(), node.rounding))
        case tree.Absolute():
            return abs(first)
        case tree.Extreme():
            return min(values) if node.function == "min" else max(values)
        case tree.Group():
            lowest = node.selection.drops(len(values))[0] if node.selection else 0
            return sum(sorted(values)[lowest : lowest + node.kept], Fraction(0))
    assert isinstance(node, tree.Check)
    return Fraction(node.comparison.matches(first))


class FractionError(Exception):
    """A value that has to be whole can be a fraction."""


class _Ratio(NamedTuple):
    numerator: Node
    denominator: int = 1


def translate(root: Node) -> Node:
    numerator, denominator = _ratio(root)
    if denominator > 1:
        raise FractionError
    return numerator


def _ratio(node: Node) -> _Ratio:
    if isinstance(node, DiceTerm):
        return _Ratio(_settle_count(_settle_triggers(node)))
    parts = [_ratio(child) for child in children(node)]
    fractional = divides(node) or any(part.denominator > 1 for part in parts)
    alone = isinstance(node, tree.Group) and len(parts) == 1
    if (fractional or alone) and (value := constant_value(node)) is not None:
        return _Ratio(as_node(value.numerator), value.denominator)
    if alone:
        return parts[0]
    if isinstance(node, tree.Quotient):
        (top, below_top), (bottom, below_bottom) = parts
        dividend, divisor = _times(top, below_bottom), _times(bottom, below_top)
        return _Ratio(
            dividend if divisor == tree.Number(1) else tree.Quotient(node.rounding, dividend, divisor)
        )
    if not fractional:
        return _Ratio(tree.with_children(node, [part.numerator for part in parts]))
    if isinstance(node, tree.Product):
        return _product(node, parts)
    if isinstance(node, tree.Sum | tree.Negation):
        common = math.lcm(*(part.denominator for part in parts))
        return _Ratio(
            tree.with_children(node, [_times(top, common // below) for top, below in parts]), common
        )
    raise FractionError


def _product(node: tree.Product, parts: list[_Ratio]) -> _Ratio:
    """The factors that hold dice, times one fraction made of all the rest."""
    factors, scale = [], Fraction(1)
    symbols = ["*", *(symbol for symbol, _ in node.steps)]
    for symbol, (numerator, denominator) in zip(symbols, parts, strict=True):
        value = constant_value(numerator)
        if value is None and symbol == "/":
            raise FractionError
        if value is None:
            factors.append(numerator)
        factor = (Fraction(1) if value is None else value) / denominator
        scale = scale * factor if symbol == "*" else scale / factor
    first, *others = factors
    product = tree.Product(first, tuple(("*", other) for other in others)) if others else first
    return _Ratio(_times(product, scale.numerator), scale.denominator)


def _times(node: Node, factor: int) -> Node:
    if factor == 1:
        return node
    if isinstance(node, tree.Number):
        return as_node(node.value * factor)
    return tree.Product(node, (("*", as_node(factor)),))


def _settle_triggers(dice: DiceTerm) -> DiceTerm:
    """Leave out triggers that match no face. Name the face where < or > matches only the default."""

    def settled(trigger: Comparison, default: int) -> Comparison | None:
        matched = dice.faces_matching(trigger)
        if matched == [default] and trigger.symbol in ("<", ">"):
            return Comparison("=", default)
        return trigger if matched else None

    reroll, explosion = dice.reroll, dice.explosion
    if reroll:
        triggers = tuple(filter(None, (settled(trigger, dice.faces[0]) for trigger in reroll.triggers)))
        reroll = replace(reroll, triggers=triggers) if triggers else None
    if explosion:
        trigger = settled(explosion.trigger, dice.faces[-1])
        explosion = replace(explosion, trigger=trigger) if trigger else None
    return replace(dice, reroll=reroll, explosion=explosion)


def _settle_count(dice: DiceTerm) -> DiceTerm:
    """Leave out a failure that cannot happen. Move a target beyond the die's ends to the end."""
    values, (first, last) = die_bounds(dice), (dice.faces[0], dice.faces[-1])
    if dice.failure and not any(map(dice.failure.matches, telling_values(values, dice.failure.turns))):
        dice = replace(dice, failure=None)
    within_faces = first <= values.low and values.high <= last
    if (
        dice.success
        and dice.success.target not in (first, last)
        and has_constant_count(dice)
        and within_faces
    ):
        always = dice.success.matches(first)
        return replace(dice, success=Comparison(">=", first) if always else Comparison(">", last))
    return dice
