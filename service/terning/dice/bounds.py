"""What can be said of a tree without rolling it: bounds on its value, and the throws it expects.

Bounds are intervals. No total lies outside them, but an end need not be reachable.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from math import comb, inf, isinf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from terning.dice import tree
from terning.dice.limits import EXPLOSION_ALLOWANCE, VALUE_LIMIT
from terning.dice.tree import DiceTerm, Node, children, divide


class Interval(NamedTuple):
    """Each end is an exact integer, or an infinity where explosions leave it open."""

    low: float
    high: float


def bounds(node: Node) -> Interval:
    return _bounds(node, _dice_bounds, lambda interval: interval)


def stays_exact(node: Node) -> bool:
    """Whether every subexpression stays below `VALUE_LIMIT`."""
    try:
        _bounds(node, _dice_bounds_with_allowance, _within_limit)
    except OverflowError:
        return False
    return True


class Repeats(NamedTuple):
    """The chances that make a die of some term draw more than one face."""

    reroll: Fraction
    """That a face is rerolled."""
    explode: Fraction
    """That the face which is left after the rerolls explodes."""


@lru_cache(maxsize=512)
def repeats(dice: DiceTerm) -> Repeats:
    faces = dice.face_array()
    never = np.zeros(dice.sides, bool)
    rerolled = dice.reroll.matches(faces) if dice.reroll else never
    explodes = dice.explosion.trigger.matches(faces) if dice.explosion else never
    reroll, explode, stay_and_explode = (
        Fraction(int(mask.sum()), dice.sides) for mask in (rerolled, explodes, explodes & ~rerolled)
    )
    if reroll == 1 or (dice.reroll and dice.reroll.once):
        return Repeats(reroll, stay_and_explode + reroll * explode)
    return Repeats(reroll, stay_and_explode / (1 - reroll))


@lru_cache(maxsize=512)
def expected_throws(dice: DiceTerm) -> Fraction | int | None:
    """How many faces one die of the term draws on average, or None if it never stops."""
    if not (dice.reroll or dice.explosion):
        return 1
    reroll, explode = repeats(dice)
    per_die = _expected_tries(reroll, once=bool(dice.reroll and dice.reroll.once))
    chain = _expected_tries(explode, once=bool(dice.explosion and dice.explosion.once))
    return per_die and chain and per_die * chain


def _expected_tries(again: Fraction, *, once: bool) -> Fraction | None:
    if once:
        return 1 + again
    return None if again == 1 else 1 / (1 - again)


def ways_at_most(total: int, count: int, faces: Sequence[int]) -> int:
    """The ways for dice with consecutive faces to show this sum or a lower one."""
    # Inclusion and exclusion over the dice that would need more than their sides.
    spare, sides = total - count * faces[0], len(faces)
    terms = range(min(spare // sides, count) + 1)
    return sum((-1) ** k * comb(count, k) * comb(spare - k * sides + count, count) for k in terms)


def has_constant_count(dice: DiceTerm) -> bool:
    """Whether the term counts a pool in which every face, or no face, is a success."""
    if dice.success is None or dice.compounds or (dice.count == 1 and not dice.grows):
        return False
    meets = dice.success.matches(dice.face_array())
    return bool(meets.all() or not meets.any())


def fewest(dice: DiceTerm) -> int:
    """A lower bound on the dice that the term starts with."""
    return int(bounds(dice.rolled).low) if dice.rolled else dice.count


def die_bounds(dice: DiceTerm) -> Interval:
    """The values that one die of the pool can end up with, after any compounding and clamps."""
    stops, explodes = _landings(dice)
    if dice.compounds:
        low, high = _chain(dice, lambda values: values)
    else:
        faces = np.concatenate((stops, explodes))
        penalty = bool(explodes.size and dice.explosion and dice.explosion.penetrate)
        low, high = int(faces.min()) - penalty, int(faces.max())
    return Interval(dice.clamp(low), dice.clamp(high))


def telling_values(interval: Interval, turns: Iterable[int]) -> list[float]:
    """The values of the interval that lie nearest to the turns of some comparisons."""
    return [min(max(turn, interval.low), interval.high) for turn in turns]


def _bounds(
    node: Node, of_dice: Callable[[DiceTerm], Interval], checked: Callable[[Interval], Interval]
) -> Interval:
    if isinstance(node, DiceTerm):
        return checked(of_dice(node))
    if isinstance(node, tree.Number):
        return Interval(node.value, node.value)
    if isinstance(node, tree.Alike):
        return Interval(divide(node.operand.count, node.operand.sides, "ceil"), node.operand.count)
    operands = [_bounds(child, of_dice, checked) for child in children(node)]
    result = operands[0]
    if isinstance(node, tree.Sum):
        for operand in operands[1:]:
            result = checked(Interval(result.low + operand.low, result.high + operand.high))
    elif isinstance(node, tree.Product):
        for (symbol, _), operand in zip(node.steps, operands[1:], strict=True):
            result = checked(_times(result, operand) if symbol == "*" else _over(result, operand, "floor"))
    else:
        result = checked(_apply(node, operands))
    return result


def _apply(
    node: tree.Negation | tree.Quotient | tree.Absolute | tree.Extreme | tree.Group | tree.Check,
    operands: list[Interval],
) -> Interval:
    lows, highs = (sorted(ends) for ends in zip(*operands, strict=True))
    low, high = operands[0]
    match node:
        case tree.Negation():
            return Interval(-high, -low)
        case tree.Quotient():
            return _over(operands[0], operands[1], node.rounding)
        case tree.Absolute():
            return Interval(max(low, -high, 0), max(high, -low))
        case tree.Extreme():
            end = 0 if node.function == "min" else -1
            return Interval(lows[end], highs[end])
        case tree.Group():
            first = node.selection.drops(len(operands))[0] if node.selection else 0
            kept = slice(first, first + node.kept)
            return Interval(sum(lows[kept]), sum(highs[kept]))
        case tree.Check():
            totals = telling_values(operands[0], node.comparison.turns)
            return _span(int(node.comparison.matches(total)) for total in totals)


def _span(values: Iterable[float]) -> Interval:
    ordered = sorted(values)
    return Interval(ordered[0], ordered[-1])


def _times(left: Interval, right: Interval) -> Interval:
    return _span(a * b if a and b else 0 for a in left for b in right)  # 0 times an open end is 0


def _over(dividend: Interval, divisor: Interval, rounding: tree.Rounding) -> Interval:
    # A divisor this large already gives every finite dividend the quotient that it tends to.
    huge = 4 * VALUE_LIMIT
    ends = [int(min(max(end, -huge), huge)) for end in divisor]
    return _span(a * b if isinf(a) else divide(int(a), b, rounding) for a in dividend for b in ends)


def _within_limit(interval: Interval) -> Interval:
    if max(-interval.low, interval.high) >= VALUE_LIMIT:
        raise OverflowError
    return interval


@lru_cache(maxsize=512)
def _dice_bounds_with_allowance(dice: DiceTerm) -> Interval:
    low, high = _dice_bounds(dice)
    largest = max(dice.sides, -dice.faces[0], dice.faces[-1], dice.minimum or 0)
    reach = dice.count * EXPLOSION_ALLOWANCE * largest
    return Interval(-reach if isinf(low) else low, reach if isinf(high) else high)


@lru_cache(maxsize=512)
def _dice_bounds(dice: DiceTerm) -> Interval:
    if dice.rolled:
        return _span(end for count in (fewest(dice), dice.count) for end in _dice_bounds(dice.times(count)))
    if dice.unique:
        return Interval(sum(dice.faces[: dice.count]), sum(dice.faces[-dice.count :]))
    if dice.grows and not dice.selection:
        return _times(Interval(dice.count, dice.count), _chain(dice, lambda values: _worth(dice, values)))
    die = die_bounds(dice)
    if dice.success:
        die = _span(dice.score(value) for value in telling_values(die, dice.turns))
    most: float = dice.kept
    if dice.explosion and dice.grows and not isinstance(dice.selection, tree.Keep):
        most += dice.count if dice.explosion.once else inf
    return _times(Interval(dice.kept, most), die)


def _worth(dice: DiceTerm, values: NDArray[np.int64]) -> Any:
    return dice.score(dice.clamp_all(values))


def _landings(dice: DiceTerm) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The faces that a die can be left with by its rerolls: those that stop, and those that explode."""
    faces = dice.face_array()
    if dice.reroll and not dice.reroll.once:
        faces = faces[~dice.reroll.matches(faces)]
    explodes = dice.explosion.trigger.matches(faces) if dice.explosion else np.zeros(faces.size, bool)
    return faces[~explodes], faces[explodes]


def _chain(dice: DiceTerm, worth: Callable[[NDArray[np.int64]], Any]) -> Interval:
    """What one die and all the extra dice that it earns can be worth together."""
    assert dice.explosion

    def span(values: NDArray[np.int64]) -> Interval:
        worths = worth(values)
        return Interval(int(worths.min()), int(worths.max()))

    stops, explodes = _landings(dice)
    ends = list(span(stops)) if stops.size else []
    if explodes.size:
        once, penalty = dice.explosion.once, int(dice.explosion.penetrate)
        first = span(explodes)
        between = _times(Interval(0, 0 if once else inf), span(explodes - penalty))
        last = span((np.concatenate((stops, explodes)) if once else stops) - penalty)
        ends += map(sum, zip(first, between, last, strict=True))
    return _span(ends)
