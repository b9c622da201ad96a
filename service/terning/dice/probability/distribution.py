"""Distributions as integer counts, and exact arithmetic on independent ones.

Explosions never end, so some outcomes stay uncounted. A distribution remembers the span in which
those lie, and every operation carries that span along. That gives the true range of `1d6!` from a
finite count. It also makes `min(1d6!,10)` exact: once the span has shrunk to a single total, the
uncounted outcomes are known to belong there.
"""

from __future__ import annotations

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from itertools import accumulate
from typing import NamedTuple, TypeAlias

import gmpy2

Operation: TypeAlias = Callable[[int, int], int]

# An integer stands in for infinity, so that `0 * INFINITY` and `5 // INFINITY` need no special cases.
# Real totals stay below 2^53, so nothing finite can bring it anywhere near them.
INFINITY = 1 << 400
_FINITE_BELOW = 1 << 200


class TotalSpan(NamedTuple):
    """The totals from `low` to `high`, either of which may be infinite."""

    low: int
    high: int

    @classmethod
    def around(cls, totals: Iterable[int]) -> TotalSpan:
        ends = [_saturate(total) for total in totals]
        return cls(min(ends), max(ends))

    def nearest(self, total: int) -> int:
        return min(max(total, self.low), self.high)

    def corners(self, other: TotalSpan, operation: Operation) -> list[int]:
        """The extremes of an operation that is monotone in each operand are among these."""
        return [operation(mine, theirs) for mine in self for theirs in other]

    def image(self, function: Callable[[int], int], turns: Iterable[int] = ()) -> TotalSpan:
        """The span of a function that is monotone except at `turns`."""
        inside = [turn for turn in turns if self.low < turn < self.high]
        return TotalSpan.around(map(function, [*self, *inside]))


def _saturate(total: int) -> int:
    if abs(total) < _FINITE_BELOW:
        return total
    return INFINITY if total > 0 else -INFINITY


@dataclass(frozen=True, slots=True)
class Distribution:
    """How many of `outcomes` equally likely outcomes give each total."""

    ways: Mapping[int, int]
    """Possible totals only, ascending."""
    outcomes: int
    rest: TotalSpan | None = None
    """Where the uncounted outcomes lie; None when all are counted."""
    known_mean: Fraction | None = None
    """The mean with the uncounted outcomes included, where algebra gives it."""

    @classmethod
    def of(
        cls,
        ways: Mapping[int, int],
        outcomes: int,
        rest: TotalSpan | None = None,
        known_mean: Fraction | None = None,
    ) -> Distribution:
        """Put counts in order, and count the rest if it has come down to one total."""
        if rest is not None and rest.low == rest.high:
            ways = {**ways, rest.low: ways.get(rest.low, 0) + outcomes - sum(ways.values())}
            return cls.of(ways, outcomes).reduced()
        return cls({total: ways[total] for total in sorted(ways)}, outcomes, rest, known_mean)

    @property
    def counted(self) -> TotalSpan:
        totals = list(self.ways)
        return TotalSpan(totals[0], totals[-1])

    @property
    def span(self) -> TotalSpan:
        return TotalSpan.around([*self.counted, *(self.rest or ())])

    @property
    def mean(self) -> Fraction | None:
        if self.rest is not None:
            return self.known_mean
        return Fraction(sum(map(operator.mul, self.ways, self.ways.values())), self.outcomes)

    def reduced(self) -> Distribution:
        """In lowest terms, for when `outcomes` only reflects how deep explosions were followed."""
        common = math.gcd(self.outcomes, *self.ways.values())
        ways = {total: count // common for total, count in self.ways.items()}
        return replace(self, ways=ways, outcomes=self.outcomes // common)


def pack(ways: Mapping[int, int], slot: int, step: int = 1) -> int:
    """Lay ascending counts side by side in one integer, `slot` bits for every `step` of the total.

    Multiplying two such integers adds the distributions, exactly and at GMP's speed.
    """
    low = next(iter(ways))
    counts = [0] * ((max(ways) - low) // step + 1)
    for total, count in ways.items():
        counts[(total - low) // step] = count
    packed: int = gmpy2.pack(counts, slot)
    return packed


def unpack(packed: int, slot: int, low: int, step: int = 1) -> dict[int, int]:
    counts = gmpy2.unpack(gmpy2.mpz(packed), slot)
    return {low + index * step: int(count) for index, count in enumerate(counts) if count}


def common_step(*distributions: Distribution) -> int:
    """The spacing that the totals of all share, so that `100*1d6` packs as tightly as `1d6`."""
    step = 0
    for distribution in distributions:
        low = next(iter(distribution.ways))
        step = math.gcd(step, *(total - low for total in distribution.ways))
    return step or 1


def transform(
    source: Distribution, function: Callable[[int], int], turns: Iterable[int] = ()
) -> Distribution:
    """Apply a function, monotone except at `turns`, to every total."""
    ways: defaultdict[int, int] = defaultdict(int)
    for total, count in source.ways.items():
        ways[function(total)] += count
    return Distribution.of(ways, source.outcomes, source.rest and source.rest.image(function, turns))


def combine(left: Distribution, right: Distribution, operation: Operation) -> Distribution:
    """Apply an operation to every pair of totals."""
    ways: defaultdict[int, int] = defaultdict(int)
    for right_total, right_count in right.ways.items():
        for left_total, left_count in left.ways.items():
            ways[operation(left_total, right_total)] += left_count * right_count
    return _joint(ways, left, right, operation)


def convolve(left: Distribution, right: Distribution) -> Distribution:
    """The same as combining by addition, and far quicker when both have many totals."""
    slot, step = (left.outcomes * right.outcomes).bit_length(), common_step(left, right)
    product = pack(left.ways, slot, step) * pack(right.ways, slot, step)
    ways = unpack(product, slot, left.counted.low + right.counted.low, step)
    return _joint(ways, left, right, operator.add)


def extreme(left: Distribution, right: Distribution, highest: bool) -> Distribution:
    """The greater of two totals, or the lesser, from the running counts of both."""
    pick: Operation = max if highest else min
    # Whatever lies past the bound that one side sets can never win, which may settle an explosion's rest.
    bound = max(left.span.low, right.span.low) if highest else min(left.span.high, right.span.high)
    left, right = (transform(side, lambda total: pick(total, bound)) for side in (left, right))
    ways: dict[int, int] = {}
    left_so_far = right_so_far = 0
    for total in sorted({*left.ways, *right.ways}, reverse=not highest):
        left_count, right_count = left.ways.get(total, 0), right.ways.get(total, 0)
        left_so_far += left_count
        if count := left_count * right_so_far + left_so_far * right_count:
            ways[total] = count
        right_so_far += right_count
    return _joint(ways, left, right, pick)


def _joint(
    ways: Mapping[int, int], left: Distribution, right: Distribution, operation: Operation
) -> Distribution:
    outcomes = left.outcomes * right.outcomes
    if left.rest is None and right.rest is None:
        return Distribution.of(ways, outcomes)
    corners = left.rest.corners(right.span, operation) if left.rest else []
    corners += left.span.corners(right.rest, operation) if right.rest else []
    mean = None
    if operation in (operator.add, operator.mul):
        left_mean, right_mean = left.mean, right.mean
        if left_mean is not None and right_mean is not None:
            mean = left_mean + right_mean if operation is operator.add else left_mean * right_mean
    return Distribution.of(ways, outcomes, TotalSpan.around(corners), mean)


def mix(*choices: tuple[Distribution, int]) -> Distribution:
    """One of several distributions, each chosen in proportion to its weight."""
    unit = math.lcm(*(choice.outcomes // math.gcd(choice.outcomes, weight) for choice, weight in choices))
    weights = sum(weight for _, weight in choices)
    ways: defaultdict[int, int] = defaultdict(int)
    ends: list[int] = []
    mean: Fraction | None = Fraction(0)
    for choice, weight in choices:
        scale = weight * unit // choice.outcomes
        for total, count in choice.ways.items():
            ways[total] += count * scale
        ends += choice.rest or ()
        part = choice.mean
        mean = None if mean is None or part is None else mean + part * weight / weights
    return Distribution.of(ways, weights * unit, TotalSpan.around(ends) if ends else None, mean)


def repeat(die: Distribution, times: int) -> Distribution:
    """The sum of this many independent copies."""
    outcomes, step, low = die.outcomes**times, common_step(die), die.counted.low * times
    slot = outcomes.bit_length()
    ways = unpack(pack(die.ways, slot, step) ** times, slot, low, step)
    if die.rest is None:
        return Distribution(ways, outcomes)
    others = TotalSpan(die.span.low * (times - 1), die.span.high * (times - 1))
    mean = None if die.known_mean is None else die.known_mean * times
    return Distribution.of(ways, outcomes, TotalSpan.around(die.rest.corners(others, operator.add)), mean)


def plain_dice(count: int, faces: range) -> Distribution:
    """The sum of fair dice with consecutive faces, at three multiplications for every other total.

    The counts are the coefficients of P = ((1 - x^s) / (1 - x))^n. The recurrence comes from equating
    coefficients in P' (1 - x) (1 - x^s) = n P (1 - s x^(s-1) + (s-1) x^s), and symmetry gives the upper half.
    """
    sides = len(faces)
    last = count * (sides - 1)
    half = [1]
    for index in range(1, last // 2 + 1):
        scaled = (index + count - 1) * half[-1]
        if index >= sides:
            scaled += (index - sides - count * sides) * half[index - sides]
        if index > sides:
            scaled += (last + sides + 1 - index) * half[index - sides - 1]
        half.append(scaled // index)
    counts = half + half[: last + 1 - len(half)][::-1]
    return Distribution(dict(enumerate(counts, count * faces[0])), sides**count)


def unique_dice(count: int, sides: int) -> Distribution:
    """The sum of dice that all differ, with each set of faces as one outcome.

    The counts are the coefficients of the Gaussian binomial coefficient, which is the product of
    (1 - x^(others + i)) / (1 - x^i) for i from 1 to `steps`. Dividing by 1 - x^i is a running sum.
    """
    steps, others = sorted((count, sides - count))
    counts = [1]
    for step in range(1, steps + 1):
        counts += [0] * others
        counts[others + step :] = list(map(operator.sub, counts[others + step :], counts))
        for first in range(step):
            counts[first::step] = accumulate(counts[first::step])
    return Distribution(dict(enumerate(counts, count * (count + 1) // 2)), math.comb(sides, count))


def most_alike(count: int, values_by_weight: Mapping[int, int]) -> Distribution:
    """The most dice that show one value, given how many of the die's values have each weight.

    The ways for k dice to show none of s values more than m times have the exponential generating function
    g = f^s, where f is e^x cut off after x^m. The recurrence comes from g' f = s f' g.
    """
    choose = [[math.comb(dice, some) for some in range(dice + 2)] for dice in range(count + 1)]

    def within(most: int, weight: int, values: int) -> list[int]:
        """The ways for each number of dice to show only these values, and none too often."""
        ways = [1]
        for dice, row in enumerate(choose[:count], 1):
            terms = range(1, min(most, dice) + 1)
            ways.append(sum((values * row[j - 1] - row[j]) * ways[dice - j] for j in terms))
        return [each * weight**dice for dice, each in enumerate(ways)]

    def together(left: list[int], right: list[int]) -> list[int]:
        return [
            sum(row[j] * left[j] * right[dice - j] for j in range(dice + 1))
            for dice, row in enumerate(choose)
        ]

    at_most = [
        reduce(together, (within(most, *kind) for kind in values_by_weight.items()))[count]
        for most in range(count + 1)
    ]
    exactly = enumerate(map(operator.sub, at_most[1:], at_most), 1)
    return Distribution({most: ways for most, ways in exactly if ways}, at_most[-1])
