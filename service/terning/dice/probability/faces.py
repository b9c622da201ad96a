"""The faces of one throw, and sums of dice whose faces explode.

Every chain of throws ends on exactly one face that does not explode. So n exploding dice are n
such faces plus, independently, a negative binomial number of faces that do. Only that number is
endless, and it is followed until the chance of going further is negligible.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

import gmpy2
import numpy as np
from numpy.typing import NDArray

from terning.dice.probability import plans
from terning.dice.probability.distribution import INFINITY, Distribution, TotalSpan, most_alike, pack, unpack
from terning.dice.probability.plans import (
    STEP,
    Plan,
    Shape,
    count_product_seconds,
    packing_seconds,
    product_seconds,
)
from terning.dice.tree import DiceTerm

# Far below the 1e-12 at which the distribution is cut, so that its last rows are still accurate.
NEGLIGIBLE = 1e-16


@dataclass(frozen=True, slots=True)
class Faces:
    """Values with their weights. They are arrays so that pricing a d10000 takes no Python loop."""

    values: NDArray[np.int64]
    weights: NDArray[np.int64]

    @classmethod
    def thrown(cls, dice: DiceTerm) -> Faces:
        """The natural face that is left after any rerolls."""
        values = dice.face_array()
        faces = cls(values, np.ones_like(values))
        if dice.reroll is None:
            return faces
        rerolled = dice.reroll.matches(values)
        if dice.reroll.once:
            faces = cls(values, np.where(rerolled, 0, dice.sides) + np.count_nonzero(rerolled))
            return faces.where(faces.weights > 0)
        return faces.where(~rerolled)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def weight(self) -> int:
        return int(self.weights.sum())

    @property
    def span(self) -> TotalSpan:
        return TotalSpan(int(self.values.min()), int(self.values.max()))

    def where(self, mask: NDArray[np.bool_]) -> Faces:
        return Faces(self.values[mask], self.weights[mask])

    def less(self, amount: int) -> Faces:
        return Faces(self.values - amount, self.weights)

    def clamped(self, dice: DiceTerm) -> Faces:
        return Faces(dice.clamp_all(self.values), self.weights)

    def scored(self, dice: DiceTerm) -> Faces:
        return Faces(dice.score(self.values), self.weights)

    def ways(self) -> dict[int, int]:
        ways: defaultdict[int, int] = defaultdict(int)
        for value, weight in zip(self.values.tolist(), self.weights.tolist(), strict=True):
            ways[value] += weight
        return dict(ways)

    def plan(self) -> Plan:
        span, weight = self.span, self.weight
        shape = Shape.of(span, int(np.gcd.reduce(self.values - span.low)), math.log2(weight), len(self))
        return Plan(shape, 5e-5 + len(self) * 2 * STEP, lambda: Distribution.of(self.ways(), weight))

    def plan_most_alike(self, count: int) -> Plan:
        """The most that show one value, among so many dice."""
        weights = np.bincount(np.unique(self.values, return_inverse=True)[1], self.weights).astype(np.int64)
        values_by_weight = dict(zip(*(each.tolist() for each in np.unique_counts(weights)), strict=True))
        shape = Shape.of(TotalSpan(1, count), 1, count * math.log2(self.weight))
        each = 2 * STEP + count_product_seconds(shape.bits / 2, count)
        merging = 2 * STEP + 2 * count_product_seconds(shape.bits / 2, shape.bits / 2)
        seconds = 1e-4 + (count + 2) ** 3 * (len(values_by_weight) * (each / 3 + merging / 2) - merging / 2)
        return Plan(shape, seconds, lambda: most_alike(count, values_by_weight))


def depth(chains: int, chance: float, negligible: float = NEGLIGIBLE) -> int:
    """How many explosions, over all the chains, are exceeded with only a negligible probability."""

    def rare(explosions: int) -> bool:
        # Past the mean the terms fall at least geometrically, which bounds their sum.
        first = explosions + 1
        ratio = chance * (chains + first) / (first + 1)
        log_term = math.lgamma(chains + first) - math.lgamma(chains) - math.lgamma(first + 1)
        log_term += chains * math.log1p(-chance) + first * math.log(chance)
        return ratio < 1 and log_term - math.log1p(-ratio) < math.log(negligible)

    enough = 32
    while not rare(enough):
        enough *= 2
    return bisect_left(range(enough), True, key=rare)


def plan_chains(stops: Faces, goes: Faces, chains: int) -> Plan:
    """The sum of all that is thrown until `stops` have come up `chains` times."""
    ends = plans.repeat(stops.plan(), chains)
    # A face that adds nothing and throws again might as well not be on the die.
    goes = goes.where(goes.values != 0)
    return plans.add(ends, _plan_explosions(stops.weight, goes, chains)) if goes else ends


def _plan_explosions(stop_weight: int, goes: Faces, chains: int) -> Plan:
    weight, (low, high) = stop_weight + goes.weight, goes.span
    deepest = depth(chains, goes.weight / weight)
    step = abs(low) if low == high else 1
    span = TotalSpan(min(low, 0) * deepest, max(high, 0) * deepest)
    shape = Shape.of(span, step, (chains + deepest) * math.log2(weight))
    each = product_seconds(shape.packed_bits / 2, (high - low) // step * shape.bits + math.log2(weight))
    each += 3 * product_seconds(shape.packed_bits / 2, 0) + product_seconds(shape.bits, shape.bits) + 5 * STEP
    seconds = goes.plan().seconds + deepest * each + packing_seconds(span, step, shape.bits)
    return Plan(shape, seconds, lambda: _explosions(stop_weight, goes, chains, deepest, step))


def _explosions(stop_weight: int, goes: Faces, chains: int, deepest: int, step: int) -> Distribution:
    """The sum of the exploding faces alone, by Horner's rule over how many there are."""
    weight, (low, high) = stop_weight + goes.weight, goes.span
    ways = dict(sorted(goes.ways().items()))
    outcomes = weight ** (chains + deepest)
    slot = outcomes.bit_length()
    face = pack(ways, slot, step)
    # Shifts cannot be negative, so with faces below zero every total is measured from the lowest.
    lift, padding = max(low, 0) // step * slot, max(-low, 0) // step * slot
    unthrown = gmpy2.mpz(stop_weight) ** chains
    packed = 0
    for explosions in range(deepest, -1, -1):
        orders = gmpy2.comb(chains + explosions - 1, explosions)
        packed = (packed * face << lift) + (orders * unthrown << (deepest - explosions) * padding)
        unthrown *= weight
    beyond = deepest + 1
    rest = TotalSpan(low * beyond if low > 0 else -INFINITY, high * beyond if high < 0 else INFINITY)
    mean = Fraction(chains * sum(value * count for value, count in ways.items()), stop_weight)
    return Distribution.of(unpack(packed, slot, min(low, 0) * deepest, step), outcomes, rest, mean)
