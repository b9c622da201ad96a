"""Keeping and dropping, counted by thresholds instead of by listing throws.

Rank the values that a die can show, from the end that is kept. The k-th die has a given rank when
fewer than k dice lie before that rank, but not fewer than k lie before the next. So each way of
cutting the ranks in two needs one generating function, of how many dice lie before the cut, and the
result is a sum of differences between neighbouring cuts. Dropping at both ends takes two cuts.

Distributions are packed integers throughout: a shift adds to the total, a product adds two totals.
Differences may run negative or spill out of their slots on the way; the final sum cannot.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import gmpy2

from terning.dice.probability.distribution import unpack


@dataclass(frozen=True, slots=True)
class Series:
    """Outcomes by `(above, below)`, the numbers of dice beyond each cut.

    A coefficient is a count or a packed distribution. `*` throws two pools together and `+` offers
    a choice between them. Terms that reach either of the `limits` are never needed, so never made.
    """

    terms: dict[tuple[int, int], int]
    limits: tuple[int, int]

    @classmethod
    def throw(cls, limits: tuple[int, int], between: int, above: int = 0, below: int = 0) -> Series:
        """One die."""
        terms = {(0, 0): between} if between else {}
        if above and limits[0] > 1:
            terms[1, 0] = above
        if below and limits[1] > 1:
            terms[0, 1] = below
        return cls(terms, limits)

    def scaled(self, factor: int) -> Series:
        return Series({key: ways * factor for key, ways in self.terms.items()}, self.limits)

    def __add__(self, other: Series) -> Series:
        terms = dict(self.terms)
        for key, ways in other.terms.items():
            terms[key] = terms[key] + ways if key in terms else ways
        return Series(terms, self.limits)

    def __mul__(self, other: Series) -> Series:
        above_limit, below_limit = self.limits
        terms: dict[tuple[int, int], int] = {}
        for (above, below), ways in self.terms.items():
            for (more_above, more_below), other_ways in other.terms.items():
                key = above + more_above, below + more_below
                if key[0] < above_limit and key[1] < below_limit:
                    product = ways * other_ways
                    terms[key] = terms[key] + product if key in terms else product
        return Series(terms, self.limits)

    def __pow__(self, times: int) -> Series:
        """By the binomial theorem, which the limits cut short however many dice there are."""
        between = self.terms.get((0, 0), 0)
        beyond = Series({key: ways for key, ways in self.terms.items() if key != (0, 0)}, self.limits)
        powers = [Series.throw(self.limits, 1)]
        while len(powers) <= times and (power := powers[-1] * beyond).terms:
            powers.append(power)
        terms: dict[tuple[int, int], int] = {}
        others = between ** (times + 1 - len(powers))
        for chosen in reversed(range(len(powers))):
            factor = others * gmpy2.comb(times, chosen)
            for key, ways in powers[chosen].terms.items():
                terms[key] = terms[key] + ways * factor if key in terms else ways * factor
            if chosen:
                others *= between
        return Series(terms, self.limits)


@dataclass(frozen=True, slots=True)
class Candidates:
    """Dice to choose among."""

    kinds: Sequence[Mapping[int, int]]
    """The ways to show each value, for every kind of die in the pool."""
    score: Callable[[int], int]
    """What a value adds to the total when it is kept."""
    assemble: Callable[[list[Series], Series], Series]
    """The whole pool, from one die of each kind and a blank, which stands for a die not thrown."""
    places: int
    """Dice and blanks together, which is the same in every outcome."""
    outcomes: int
    has_blanks: bool = False


class _Rank(NamedTuple):
    score: int
    ways: list[int]
    """For each kind of die."""


def _ranks(pool: Candidates, highest_first: bool) -> list[_Rank]:
    """Neighbouring values that score alike share a rank, so counting successes needs only a few."""
    values = sorted({value for kind in pool.kinds for value in kind}, reverse=highest_first)
    runs = ((score, list(run)) for score, run in groupby(values, pool.score))
    return [
        _Rank(score, [sum(kind.get(value, 0) for value in run) for kind in pool.kinds]) for score, run in runs
    ]


class _Scale(NamedTuple):
    """Turns scores into shifts. They run from the first rank, which keeps early cuts' integers short."""

    origin: int
    direction: int
    slot: int

    @classmethod
    def of(cls, scores: list[int], pool: Candidates) -> _Scale:
        slot = pool.outcomes.bit_length()
        return cls(max(scores), -1, slot) if scores[0] > scores[-1] else cls(min(scores), 1, slot)

    def shift(self, score: int) -> int:
        return (score - self.origin) * self.direction * self.slot

    def unpack(self, packed: int, dice: int) -> dict[int, int]:
        return unpack(packed, self.slot, self.origin * dice, self.direction)


def _all_ways(pool: Candidates) -> list[int]:
    return [gmpy2.mpz(sum(kind.values())) for kind in pool.kinds]


def one_die(pool: Candidates, position: int, highest_first: bool) -> dict[int, int]:
    """The score of the die at this position, from 1. It needs no packing, so any size of die is cheap."""
    limits = (position, 1)
    blank = Series.throw(limits, 1)
    everything = _all_ways(pool)

    def too_few_before(after: list[int]) -> int:
        dice = [Series.throw(limits, rest, ways - rest) for ways, rest in zip(everything, after, strict=True)]
        return int(sum(pool.assemble(dice, blank).terms.values()))

    ways: defaultdict[int, int] = defaultdict(int)
    after = everything
    reached = too_few_before(after)
    for rank in _ranks(pool, highest_first):
        after = [rest - count for rest, count in zip(after, rank.ways, strict=True)]
        passed = too_few_before(after)
        if reached != passed:
            ways[rank.score] += reached - passed
        reached = passed
    return ways


def keep(pool: Candidates, count: int, highest: bool) -> dict[int, int]:
    """The sum of the first `count` dice: those before the cut, made up with dice of the rank beside it."""
    ranks = _ranks(pool, highest)
    scale = _Scale.of([rank.score for rank in ranks], pool)
    shifts = [scale.shift(rank.score) for rank in ranks]
    limits = (count, 1)
    blank = Series.throw(limits, 1)
    after, before = _all_ways(pool), [0] * len(pool.kinds)
    packed = 0
    for cut, rank in enumerate(ranks):
        dice = [Series.throw(limits, rest, scored) for rest, scored in zip(after, before, strict=True)]
        for (found, _), ways in pool.assemble(dice, blank).terms.items():
            packed += gmpy2.mpz(ways) << (count - found) * shifts[cut]
            if cut:
                packed -= gmpy2.mpz(ways) << (count - found) * shifts[cut - 1]
        for kind, ways in enumerate(rank.ways):
            after[kind] -= ways
            before[kind] += gmpy2.mpz(ways) << shifts[cut]
    return scale.unpack(packed, count)


def drop(pool: Candidates, lowest: int, highest: int) -> dict[int, int]:
    """The sum without the extremes: the dice between the cuts, less some of the ranks beside them."""
    ranks = _ranks(pool, highest_first=lowest > 0)
    first, last = (highest, lowest) if lowest else (0, highest)
    scale = _Scale.of([rank.score for rank in ranks] + [0] * pool.has_blanks, pool)
    shifts = [scale.shift(rank.score) for rank in ranks]
    limits = (max(first, 1), last)
    blank = Series.throw(limits, gmpy2.mpz(1) << (scale.shift(0) if pool.has_blanks else 0))
    headroom = (first + last) * max(shifts)  # taking dice away must not shift anything below zero
    packed = 0
    for start, stop, dice in _slices(pool, ranks, shifts, limits, both_ends=first > 0):
        starts = [(start, 1), (start - 1, -1)] if first else [(0, 1)]
        edges = [
            (shifts[upper], shifts[lower], upper_sign == lower_sign)
            for upper, upper_sign in starts
            for lower, lower_sign in [(stop - 1, 1), (stop, -1)]
            if 0 <= upper <= lower < len(ranks)
        ]
        for (above, below), ways in pool.assemble(dice, blank).terms.items():
            for upper, lower, adds in edges:
                term = gmpy2.mpz(ways) << headroom - (first - above) * upper - (last - below) * lower
                packed = packed + term if adds else packed - term
    return scale.unpack(packed >> headroom, pool.places - lowest - highest)


def _slices(
    pool: Candidates, ranks: list[_Rank], shifts: list[int], limits: tuple[int, int], both_ends: bool
) -> Iterator[tuple[int, int, list[Series]]]:
    """Each slice of the ranks, with one die of each kind that scores only within it."""
    everything = _all_ways(pool)
    above = [0] * len(everything)
    for start in range(len(ranks) if both_ends else 1):
        between = [0] * len(everything)
        below = [ways - passed for ways, passed in zip(everything, above, strict=True)]
        # An empty slice holds no die, and a selection always leaves one, so it adds nothing.
        for stop in range(start + 1, len(ranks) + 1):
            for kind, ways in enumerate(ranks[stop - 1].ways):
                between[kind] += gmpy2.mpz(ways) << shifts[stop - 1]
                below[kind] -= ways
            dice = [Series.throw(limits, *zones) for zones in zip(between, above, below, strict=True)]
            yield start, stop, dice
        above = [passed + ways for passed, ways in zip(above, ranks[start].ways, strict=True)]
