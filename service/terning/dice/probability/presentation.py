"""The odds as callers see them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, repeat
from operator import mul
from typing import Any

import gmpy2

from terning.dice.notation import Notation
from terning.dice.probability.distribution import INFINITY, Distribution
from terning.dice.probability.plans import Shape

_CUT = Fraction(1, 10**12)
"""Less than this much of the probability is left out of an endless distribution."""
_MAX_WAYS_DIGITS = 2_000_000


@dataclass(frozen=True)
class Odds:
    """The exact distribution of a notation's total. Every float is rounded from integer counts."""

    notation: Notation
    _counts: Distribution = field(repr=False, compare=False)

    @property
    def min(self) -> int | None:
        """The lowest possible total; None when explosions leave no such bound."""
        low = self._counts.span.low
        return None if low == -INFINITY else low

    @property
    def max(self) -> int | None:
        """The highest possible total; None when explosions leave no such bound."""
        high = self._counts.span.high
        return None if high == INFINITY else high

    @property
    def truncated(self) -> bool:
        """Whether long explosions, together less likely than 1e-12, are left out of the distribution."""
        return self._counts.rest is not None

    @property
    def outcomes(self) -> int | None:
        """How many equally likely outcomes `ways` counts among: 36 for 2d6. None when truncated."""
        return None if self.truncated else self._counts.outcomes

    @property
    def ways(self) -> Mapping[int, int] | None:
        """How many of the outcomes give each possible total, ascending. None when truncated."""
        return None if self.truncated else self._counts.ways

    @cached_property
    def probabilities(self) -> Mapping[int, float]:
        """The probability of each possible total, ascending."""
        outcomes = self._counts.outcomes
        return {total: ways / outcomes for total, ways in self._listed.items()}

    @cached_property
    def at_least(self) -> Mapping[int, float]:
        """The probability of each possible total or a higher one, ascending."""
        counts, listed = self._counts, self._listed
        rest_from = counts.rest.low if counts.rest else INFINITY
        outcomes = reaching = counts.outcomes
        counted = self._moments[0]
        chances = {}
        for total, ways in counts.ways.items():
            if total in listed:
                # Uncounted outcomes reach a total for certain only if they all lie at or above it.
                chances[total] = (reaching if total <= rest_from else counted) / outcomes
            reaching -= ways
            counted -= ways
        return chances

    @cached_property
    def mean_exact(self) -> Fraction | None:
        """None where the distribution is truncated and no formula gives the mean either."""
        if self.truncated:
            return self._counts.known_mean
        return Fraction(self._moments[1], self._counts.outcomes)

    @property
    def mean(self) -> float:
        return self._moments[1] / self._moments[0] if self.mean_exact is None else float(self.mean_exact)

    @property
    def stdev(self) -> float:
        ways, totals, squares = self._moments
        return math.sqrt((squares * ways - totals * totals) / (ways * ways))

    def as_json(self) -> dict[str, Any]:
        """Counts are decimal strings here, since they outgrow JSON's numbers at 21d6."""
        # GMP writes them, since Python refuses to write an integer of more than 4,300 digits.
        ways: Iterable[str | None] = repeat(None)
        if self.ways is not None and _digits(self.ways.values()) <= _MAX_WAYS_DIGITS:
            ways = map(gmpy2.digits, self.ways.values())
        columns = zip(self.probabilities.items(), ways, self.at_least.values(), strict=False)
        return {
            "notation": self.notation.canonical,
            "min": self.min,
            "max": self.max,
            "mean": self.mean,
            "mean_exact": None if self.mean_exact is None else str(gmpy2.mpq(self.mean_exact)),
            "stdev": self.stdev,
            "outcomes": None if self.outcomes is None else gmpy2.digits(self.outcomes),
            "truncated": self.truncated,
            "distribution": [
                {"total": total, "ways": count, "probability": probability, "at_least": at_least}
                for (total, probability), count, at_least in columns
            ],
        }

    @cached_property
    def _moments(self) -> tuple[int, int, int]:
        """The number of counted outcomes, the sum of their totals, and the sum of their squares."""
        totals, ways = self._counts.ways, self._counts.ways.values()
        return sum(ways), sum(map(mul, totals, ways)), sum(map(mul, map(mul, totals, totals), ways))

    @cached_property
    def _listed(self) -> Mapping[int, int]:
        """The counts, less the far tail at each end where the distribution goes on."""
        counts = self._counts
        if counts.rest is None:
            return counts.ways
        rows = list(counts.ways.items())
        cut_low, cut_high = counts.rest.low < rows[0][0], counts.rest.high > rows[-1][0]
        uncounted = counts.outcomes - self._moments[0]
        spare = (_CUT * counts.outcomes - uncounted) // (2 if cut_low and cut_high else 1)
        start = _tail_length(rows, spare) if cut_low else 0
        stop = len(rows) - (_tail_length(reversed(rows), spare) if cut_high else 0)
        return dict(rows[start:stop])


def output_seconds(shape: Shape) -> float:
    """The time to derive the odds from the counts and write them as JSON."""
    digits = shape.bits * math.log10(2)
    # Counts in the tails are short, so the list can be written although its longest would not fit.
    written = (
        0 if shape.totals * digits > 4 * _MAX_WAYS_DIGITS else min(shape.totals * digits, _MAX_WAYS_DIGITS)
    )
    return 1.5e-4 + shape.totals * (3e-6 + shape.bits * 1.3e-9) + written * 1e-8 + shape.bits**2 * 2e-11


def _tail_length(rows: Iterable[tuple[int, int]], spare: int) -> int:
    running = accumulate(ways for _, ways in rows)
    return next(length for length, ways in enumerate(running) if ways >= spare)


def _digits(counts: Iterable[int]) -> float:
    return sum(map(int.bit_length, counts)) * math.log10(2)
