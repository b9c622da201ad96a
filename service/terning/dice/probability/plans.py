"""Plans, which price work before it is done, and the plans for arithmetic on independent totals.

A `Plan` counts nothing, but knows the shape of its result and so what the next step will cost. Prices are in
seconds, fitted to measurements on one modest core.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial, reduce

from terning.dice.limits import MAX_LISTED_VALUES
from terning.dice.notation import NotationError
from terning.dice.probability import distribution
from terning.dice.probability.distribution import Distribution, Operation, TotalSpan
from terning.dice.tree import Rounding, divide

MAX_SECONDS = 3.0
# For any one distribution. A few are alive at a time, beside the packed integers that they come from.
MAX_BYTES = 120e6
_BYTES_PER_TOTAL = 300  # its dictionary entries, and its row in the JSON
_BYTES_PER_SLOT = 80  # an integer in a list

STEP = 2e-7
"""One pass through a short Python loop."""

_PLANNING = 3e-4  # of one dice term
_CALL = 2 * STEP  # of a function written in Python, where a built-in one is as good as free


@dataclass(frozen=True, slots=True)
class Shape:
    """The size of a distribution that is not yet counted."""

    span: TotalSpan
    """Holds every total that will be counted."""
    step: int
    """Totals differ by multiples of this; 0 for a constant."""
    totals: int
    """About how many of them are possible."""
    bits: float
    """The length of the number of outcomes, and so of the largest count."""

    @classmethod
    def of(cls, span: TotalSpan, step: int, bits: float, at_most: float = math.inf) -> Shape:
        return cls(span, step, int(min(slots(span, step), at_most)), bits)

    @property
    def packed_bits(self) -> float:
        return slots(self.span, self.step) * (self.bits + 1)


@dataclass(frozen=True, slots=True)
class Plan:
    """A way to count a distribution. None can be made that is past the limits."""

    shape: Shape
    seconds: float
    """For this step and all that it builds on."""
    run: Callable[[], Distribution]

    def __post_init__(self) -> None:
        size = self.shape.totals * (_BYTES_PER_TOTAL + self.shape.bits / 8)
        if self.seconds > MAX_SECONDS or size > MAX_BYTES:
            raise NotationError("odds_too_costly")


def slots(span: TotalSpan, step: int) -> int:
    return (span.high - span.low) // (step or 1) + 1


def pass_seconds(shape: Shape) -> float:
    """The time to visit every total once, doing a little arithmetic on its count."""
    return 3e-6 + shape.totals * (STEP + shape.bits * 1.2e-10)


def count_product_seconds(left_bits: float, right_bits: float) -> float:
    """The time to multiply two counts as Python integers, and add the product to another."""
    short, long = sorted((left_bits / 30 + 1, right_bits / 30 + 1))
    return long * (min(short, 6 * math.pow(short, 0.585)) + 2) * 1.3e-9


def product_seconds(left_bits: float, right_bits: float) -> float:
    """The time to multiply two GMP integers: by rows, by Toom-Cook or by FFT, as their sizes call for."""
    short, long = sorted((left_bits / 64 + 1, right_bits / 64 + 1))
    return STEP + long * min(1.2 * short, 6.5 * math.sqrt(short), 100 * math.pow(short, 0.15)) * 1e-9


def power_seconds(result_bits: float) -> float:
    """The time to raise a GMP integer to a power. The last squaring is most of the work."""
    return 1.4 * product_seconds(result_bits / 2, result_bits / 2)


def packing_seconds(span: TotalSpan, step: int, bits: float) -> float:
    """The time to pack or unpack a distribution. Impossible totals take a slot too, and so memory."""
    if slots(span, step) * (_BYTES_PER_SLOT + bits / 8) > MAX_BYTES:
        return math.inf
    return 3e-6 + slots(span, step) * (2 * STEP + bits * 6e-10)


def constant(value: int) -> Plan:
    return Plan(Shape(TotalSpan(value, value), 0, 1, 0), STEP, lambda: Distribution({value: 1}, 1))


def plain_dice(count: int, faces: range) -> Plan:
    shape = Shape.of(TotalSpan(count * faces[0], count * faces[-1]), 1, count * math.log2(len(faces)))
    return Plan(shape, 2 * pass_seconds(shape), lambda: distribution.plain_dice(count, faces))


def unique_dice(count: int, sides: int) -> Plan:
    lowest, steps = count * (count + 1) // 2, min(count, sides - count)
    shape = Shape.of(
        TotalSpan(lowest, lowest + count * (sides - count)), 1, math.log2(math.comb(sides, count))
    )
    seconds = (2 + steps / 2) * pass_seconds(shape) + steps * steps * STEP
    return Plan(shape, seconds, lambda: distribution.unique_dice(count, sides))


def repeat(die: Plan, times: int) -> Plan:
    if times == 1:
        return die
    one = die.shape
    span = TotalSpan(one.span.low * times, one.span.high * times)
    # Values that lie far apart have few sums, and nearly every slot of a packed integer would be empty.
    if one.totals <= MAX_LISTED_VALUES and times * (sums := math.comb(times + one.totals - 1, times)) < slots(
        span, one.step
    ):
        shape = Shape.of(span, one.step, one.bits * times, sums)
        seconds = die.seconds + 3 * times * pass_seconds(shape)
        adding = partial(distribution.combine, operation=operator.add)
        return Plan(shape, seconds, lambda: reduce(adding, [die.run()] * times))
    shape = Shape.of(span, one.step, one.bits * times)
    seconds = power_seconds(shape.packed_bits) + packing_seconds(span, one.step, shape.bits)
    seconds += packing_seconds(one.span, one.step, shape.bits)
    return Plan(shape, die.seconds + seconds, lambda: distribution.repeat(die.run(), times))


def transform(source: Plan, function: Callable[[int], int], turns: Iterable[int] = ()) -> Plan:
    """Apply a function, monotone except at `turns`, to the total."""
    turns = tuple(turns)
    shape = Shape.of(source.shape.span.image(function, turns), 1, source.shape.bits, source.shape.totals)
    seconds = (
        source.seconds + 2 * pass_seconds(source.shape) + source.shape.totals * _CALL + pass_seconds(shape)
    )
    return Plan(shape, seconds, lambda: distribution.transform(source.run(), function, turns))


def add_all(operands: Iterable[Plan]) -> Plan:
    # Small operands first, so that a large one is passed over once.
    return reduce(add, sorted(operands, key=lambda plan: plan.shape.totals * (plan.shape.bits + 64)))


def add(left: Plan, right: Plan) -> Plan:
    first, second = left.shape, right.shape
    step = math.gcd(first.step, second.step)
    shape = _joint_shape(first, second, operator.add, step, first.totals * second.totals)
    packed = product_seconds(*(slots(side.span, step) * (shape.bits + 1) for side in (first, second)))
    packed += 2 * packing_seconds(shape.span, step, shape.bits)
    if _pairs_seconds(first, second) <= packed:
        return _pairwise(left, right, operator.add, shape)
    return _joint(left, right, shape, packed, distribution.convolve)


def multiply(left: Plan, right: Plan) -> Plan:
    first, second = left.shape, right.shape
    step = math.gcd(first.step * second.step, first.step * second.span.low, second.step * first.span.low)
    # Products leave gaps: a multiplication table holds about a third of the numbers up to its largest.
    span = TotalSpan.around(first.span.corners(second.span, operator.mul))
    totals = min(first.totals * second.totals, slots(span, step) // 3 + first.totals + second.totals)
    return _pairwise(left, right, operator.mul, _joint_shape(first, second, operator.mul, step, totals))


def quotient(dividend: Plan, divisor: Plan, rounding: Rounding) -> Plan:
    def operation(left: int, right: int) -> int:
        return divide(left, right, rounding)

    first, second = dividend.shape, divisor.shape
    # No divisor is zero, but a shape's span may be looser than the bounds that proved it.
    divisors = [end for end in (*second.span, -1, 1) if end and second.span.low <= end <= second.span.high]
    span = TotalSpan.around(operation(end, by) for end in first.span for by in divisors)
    shape = Shape.of(span, 1, first.bits + second.bits, first.totals * second.totals)
    return _pairwise(dividend, divisor, operation, shape, first.totals * second.totals * _CALL)


def extreme(operands: Iterable[Plan], highest: bool) -> Plan:
    def of_two(left: Plan, right: Plan) -> Plan:
        first, second = left.shape, right.shape
        totals = first.totals + second.totals
        step = math.gcd(first.step, second.step, first.span.low - second.span.low)
        shape = _joint_shape(first, second, max if highest else min, step, totals)
        seconds = 4 * (pass_seconds(first) + pass_seconds(second))
        seconds += 2 * shape.totals * count_product_seconds(first.bits, second.bits)
        return _joint(left, right, shape, seconds, partial(distribution.extreme, highest=highest))

    return reduce(of_two, operands)


def mix(left: Plan, left_weight: int, right: Plan, right_weight: int) -> Plan:
    """One or the other, in proportion to the weights."""
    first, second = left.shape, right.shape
    step = math.gcd(first.step, second.step, first.span.low - second.span.low)
    bits = max(first.bits - math.log2(left_weight), 0) + max(second.bits - math.log2(right_weight), 0)
    bits += math.log2(left_weight + right_weight)
    shape = Shape.of(TotalSpan.around([*first.span, *second.span]), step, bits, first.totals + second.totals)

    def mixed(one: Distribution, other: Distribution) -> Distribution:
        return distribution.mix((one, left_weight), (other, right_weight))

    return _joint(left, right, shape, 2 * pass_seconds(shape), mixed)


def depending_on(count: Plan, counts: TotalSpan, then: Callable[[int], Plan]) -> Plan:
    """What `then` gives for the total of `count`, which lies within `counts`. The greatest costs the most."""
    least, most = map(then, counts)
    span = TotalSpan.around([*least.shape.span, *most.shape.span])
    cases, bits = min(count.shape.totals, slots(counts, 1)), count.shape.bits + most.shape.bits
    shape = Shape.of(span, 1, bits, cases * most.shape.totals)
    mixing = 3 * pass_seconds(shape) + shape.totals * count_product_seconds(bits, count.shape.bits)
    # The average case is half the size of the greatest.
    seconds = count.seconds + cases * _PLANNING + (cases + 1) / 2 * (most.seconds + mixing)

    def run() -> Distribution:
        thrown = count.run()
        choices = ((then(total).run(), ways) for total, ways in thrown.ways.items())
        mixed, weight = next(choices)
        for choice, ways in choices:  # One at a time, since all together could fill the memory.
            mixed, weight = distribution.mix((mixed, weight), (choice, ways)), weight + ways
        if thrown.rest is None:
            return mixed
        rest = TotalSpan.around(
            end for total in thrown.rest for end in then(counts.nearest(total)).run().span
        )
        return distribution.mix((mixed, weight), (Distribution({}, 1, rest), thrown.outcomes - weight))

    return Plan(shape, seconds, run)


def _joint_shape(first: Shape, second: Shape, operation: Operation, step: int, at_most: int) -> Shape:
    span = TotalSpan.around(first.span.corners(second.span, operation))
    return Shape.of(span, step, first.bits + second.bits, at_most)


def _pairs_seconds(first: Shape, second: Shape) -> float:
    return first.totals * second.totals * (STEP + count_product_seconds(first.bits, second.bits))


def _pairwise(left: Plan, right: Plan, operation: Operation, shape: Shape, calls: float = 0) -> Plan:
    seconds = calls + _pairs_seconds(left.shape, right.shape)
    return _joint(left, right, shape, seconds, partial(distribution.combine, operation=operation))


def _joint(
    left: Plan,
    right: Plan,
    shape: Shape,
    seconds: float,
    count: Callable[[Distribution, Distribution], Distribution],
) -> Plan:
    seconds += left.seconds + right.seconds + 1e-5 + pass_seconds(shape)
    return Plan(shape, seconds, lambda: count(left.run(), right.run()))
