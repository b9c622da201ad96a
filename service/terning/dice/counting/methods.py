"""What each way of counting a selection costs, and so which to use."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from terning.dice.counting import selection as counting
from terning.dice.counting.distribution import TotalSpan
from terning.dice.counting.plan import STEP, packing_seconds, power_seconds, product_seconds
from terning.dice.counting.selection import Candidates
from terning.dice.syntax.tree import Keep, Selection

_SERIES = 10 * STEP  # to make one series, however short
_TERM = 3 * STEP  # to find where a product of two coefficients goes


@dataclass(frozen=True, slots=True)
class Outline:
    """As much of a `Candidates` as its price depends on."""

    ranks: int
    scores: TotalSpan
    bits: float
    places: int
    members: int = 0
    """How many unlike members a group has."""
    chain: int = 0
    """The places in each chain of a growing pool."""

    @property
    def die_bits(self) -> float:
        """The length of one die, packed."""
        return (self.scores.high - self.scores.low) * (self.bits + 1)


class Method(NamedTuple):
    seconds: float
    run: Callable[[Candidates], dict[int, int]]


def cheapest(pool: Outline, selection: Selection) -> Method:
    lowest, highest = selection.drops(pool.places)
    kept = pool.places - lowest - highest
    if pool.chain:
        # Blanks are not ranked, so in a growing pool keeping and dropping cannot stand in for each other.
        if not isinstance(selection, Keep):
            return _drop(pool, lowest, highest)
        return _one_die(pool, 1, selection.highest) if kept == 1 else _keep(pool, kept, selection.highest)
    if kept == 1:
        return _one_die(pool, min(lowest, highest) + 1, highest <= lowest)
    if lowest and highest:
        return _drop(pool, lowest, highest)
    return min(_keep(pool, kept, lowest > 0), _drop(pool, lowest, highest), key=lambda way: way.seconds)


def _one_die(pool: Outline, position: int, highest_first: bool) -> Method:
    each = _assembly_seconds(
        pool, position, position, pool.bits / pool.places, pool.bits, scores_between=True
    )
    each += 8 * STEP + pool.bits * 1e-9
    return Method(
        pool.ranks * each, partial(counting.one_die, position=position, highest_first=highest_first)
    )


def _keep(pool: Outline, count: int, highest: bool) -> Method:
    # At the average cut half of the ranks are packed, and the average term holds half of the dice.
    die, result = pool.die_bits / 2, pool.die_bits * count / 2 + pool.bits
    each = _assembly_seconds(pool, count, count, die, result / 2, scores_between=False)
    each += count * 4 * product_seconds(result, 0)
    seconds = pool.ranks * each + _unpacking_seconds(pool, count)
    return Method(seconds, partial(counting.keep, count=count, highest=highest))


def _drop(pool: Outline, lowest: int, highest: int) -> Method:
    both_ends = lowest > 0 and highest > 0
    slices = pool.ranks * (pool.ranks + 1) // 2 if both_ends else pool.ranks
    terms, degree = max(lowest, 1) * max(highest, 1), lowest + highest - both_ends
    filled = 2 / 3 if both_ends else 1 / 2  # how far the packed ranks reach in the average slice
    filled = 1 if pool.chain else filled
    die, result = pool.die_bits * filled, pool.die_bits * filled * pool.places + pool.bits
    each = _assembly_seconds(pool, terms, degree, die, result, scores_between=True)
    each += terms * (8 if both_ends else 4) * product_seconds(pool.die_bits * pool.places, 0)
    seconds = slices * each + _unpacking_seconds(pool, pool.places)
    return Method(seconds, partial(counting.drop, lowest=lowest, highest=highest))


def _unpacking_seconds(pool: Outline, dice: int) -> float:
    return packing_seconds(TotalSpan(0, (pool.scores.high - pool.scores.low) * dice), 1, pool.bits)


def _assembly_seconds(
    pool: Outline, terms: int, degree: int, die: float, result: float, scores_between: bool
) -> float:
    """To assemble the pool at one cut, as a series of `terms` terms with fewer than `degree` dice beyond it.

    `die` and `result` are the typical lengths of a packed die and of a coefficient. Either the dice
    between the cuts are the packed ones, or those beyond.
    """
    count_bits = pool.bits / pool.places
    if pool.members:
        with_die = product_seconds(result / 2 if scores_between else result, die)
        with_count = product_seconds(result / 2 if scores_between else result, count_bits)
        products = terms * (with_die + 2 * with_count + 2 * _TERM)
        return pool.members * (2 * _SERIES + 6 * STEP) + (pool.members - 1) * products
    one = die * pool.chain if scores_between and pool.chain else die
    # The power: a table of what lies beyond the cut, then each row times a power of what lies between.
    if scores_between:
        seconds = power_seconds(result) + (degree - 1) * product_seconds(result, one)
        seconds += terms * product_seconds(result, count_bits * degree / 2)
        seconds += degree * product_seconds(result, 0)
    else:
        seconds = max(degree - 2, 0) * product_seconds(result, die)
        seconds += terms * product_seconds(result, pool.bits) + power_seconds(pool.bits)
    seconds += 5 * _SERIES + degree * _SERIES + 2 * terms * _TERM
    if not pool.chain:
        return seconds
    # A chain has every term, where a die has three, so each row of that table is a full product.
    seconds += pool.chain * (3 * _SERIES + terms * (3 * _TERM + product_seconds(min(one, result), die)))
    if scores_between:
        rows = product_seconds(min(one * degree / 2, result), one) + _TERM
        return seconds + terms * degree * (terms * rows / 6 + product_seconds(result, one * degree / 2) / 2)
    rows = product_seconds(result / 2, result / 2) + 3 * _TERM
    return seconds + terms * terms * (degree * rows / 6 + product_seconds(result, pool.bits) / 2)
