"""From a tree as a dialect means it to a tree of the same meaning that Terning's spelling can hold.

A dialect's division keeps its fraction, so each part becomes a numerator over a constant denominator, until
a rounding function takes that in. A trigger that no face meets is left out, since character sheets switch
a rule off that way.
"""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from terning.dice.parser.constants import as_node, constant_value
from terning.dice.syntax.bounds import die_bounds, has_constant_count, telling_values
from terning.dice.syntax.tree import (
    Comparison,
    DiceTerm,
    Group,
    Negation,
    Node,
    Number,
    Product,
    Quotient,
    Sum,
    children,
    divides,
    with_children,
)


class FractionError(Exception):
    """A value that has to be whole can be a fraction."""


class _Ratio(NamedTuple):
    numerator: Node
    denominator: int = 1


def translate(tree: Node) -> Node:
    numerator, denominator = _ratio(tree)
    if denominator > 1:
        raise FractionError
    return numerator


def _ratio(node: Node) -> _Ratio:
    if isinstance(node, DiceTerm):
        return _Ratio(_settle_count(_settle_triggers(node)))
    parts = [_ratio(child) for child in children(node)]
    fractional = divides(node) or any(part.denominator > 1 for part in parts)
    alone = isinstance(node, Group) and len(parts) == 1
    if (fractional or alone) and (value := constant_value(node)) is not None:
        return _Ratio(as_node(value.numerator), value.denominator)
    if alone:
        return parts[0]
    if isinstance(node, Quotient):
        (top, below_top), (bottom, below_bottom) = parts
        dividend, divisor = _times(top, below_bottom), _times(bottom, below_top)
        return _Ratio(dividend if divisor == Number(1) else Quotient(node.rounding, dividend, divisor))
    if not fractional:
        return _Ratio(with_children(node, [part.numerator for part in parts]))
    if isinstance(node, Product):
        return _product(node, parts)
    if isinstance(node, Sum | Negation):
        common = math.lcm(*(part.denominator for part in parts))
        return _Ratio(with_children(node, [_times(top, common // below) for top, below in parts]), common)
    raise FractionError


def _product(node: Product, parts: list[_Ratio]) -> _Ratio:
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
    product = Product(first, tuple(("*", other) for other in others)) if others else first
    return _Ratio(_times(product, scale.numerator), scale.denominator)


def _times(node: Node, factor: int) -> Node:
    if factor == 1:
        return node
    if isinstance(node, Number):
        return as_node(node.value * factor)
    return Product(node, (("*", as_node(factor)),))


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
