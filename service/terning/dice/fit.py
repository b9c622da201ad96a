"""How well what was thrown fits what was expected."""

import math
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from terning.dice.notation import Notation
from terning.dice.probability import odds

# Pearson's statistic follows the chi-square distribution only when no cell expects much less than this.
MIN_EXPECTED = 5
_ENOUGH = MIN_EXPECTED - 1e-6  # three cells of 10/6 are enough, however the floats round
UNUSUAL = 0.01
VERY_UNUSUAL = 0.0001
_NORMAL_TAIL = 0.025  # the most that a row's normal range leaves out on each side

Verdict: TypeAlias = Literal["too_few", "consistent", "unusual", "very_unusual"]


class ChiSquare(TypedDict):
    statistic: float
    degrees_of_freedom: int
    p_value: float


def chi_square(observed: ArrayLike, expected: ArrayLike) -> ChiSquare | None:
    """Pearson's test of counts against their expectations; None when they do not fill two cells.

    Cells expected below 5 are pooled with their neighbours, so give them in their natural order.
    """
    seen, due = np.asarray(observed, dtype=np.float64), np.asarray(expected, dtype=np.float64)
    if seen.shape != due.shape:
        raise ValueError("There must be one expectation for each observed count.")
    starts = _pool_starts(due)
    if len(starts) < 2:
        return None
    seen, due = np.add.reduceat(seen, starts), np.add.reduceat(due, starts)
    statistic, freedom = float(((seen - due) ** 2 / due).sum()), len(starts) - 1
    return {"statistic": statistic, "degrees_of_freedom": freedom, "p_value": _p_value(statistic, freedom)}


def verdict(test: ChiSquare | None, expected: ArrayLike) -> Verdict:
    """What the test shows, given the expectations that it was made from.

    Pooling hides a loaded face among its neighbours. So where most throws are expected in cells that had
    to be pooled, finding nothing says nothing, and the verdict is `too_few`.
    """
    if test is None:
        return "too_few"
    if test["p_value"] < VERY_UNUSUAL:
        return "very_unusual"
    if test["p_value"] < UNUSUAL:
        return "unusual"
    due = np.asarray(expected, dtype=np.float64)
    return "too_few" if due[due < _ENOUGH].sum() > due.sum() / 2 else "consistent"


def frequencies(notation: Notation, totals: NDArray[np.int64]) -> dict[str, Any]:
    """Each possible total's count beside its expectation, with one verdict on them all.

    A total seen beyond the cut of an exploding notation gets a row too, with an expectation of 0.
    Raises `NotationError` when the odds are too costly.
    """
    exact, rounds = odds(notation), len(totals)
    seen, counts = np.unique(totals, return_counts=True)
    possible = np.fromiter(exact.probabilities, np.int64)
    listed = np.sort(np.concatenate([possible, seen[~np.isin(seen, possible, assume_unique=True)]]))
    observed, chances = np.zeros(len(listed), np.int64), np.zeros(len(listed))
    observed[np.searchsorted(listed, seen)] = counts
    chances[np.searchsorted(listed, possible)] = list(exact.probabilities.values())
    expected = chances * rounds
    stdev = np.sqrt(expected * (1 - chances))
    columns = (listed, observed, expected, chances, stdev, *_normal_ranges(rounds, chances, stdev))
    test = chi_square(observed, expected)
    return {
        "notation": notation.canonical,
        "rounds": rounds,
        "rows": [
            {
                "total": total,
                "observed": count,
                "expected": due,
                "probability": chance,
                "stdev": spread,
                "normal_low": low,
                "normal_high": high,
            }
            for total, count, due, chance, spread, low, high in zip(
                *(c.tolist() for c in columns), strict=True
            )
        ],
        "mean_observed": sum(totals.tolist()) / rounds,  # as Python integers, which cannot overflow
        "mean_expected": exact.mean,
        "chi_square": test,
        "verdict": verdict(test, expected),
    }


def _pool_starts(expected: NDArray[np.float64]) -> NDArray[np.intp]:
    """Where each pool begins. It ends once it expects enough, and a short last one joins its neighbour."""
    if (expected >= _ENOUGH).all():
        return np.arange(len(expected))
    before = np.concatenate([[0], np.cumsum(expected)])
    stops = np.searchsorted(before, before + _ENOUGH).tolist()
    starts, start = [], 0
    while stops[start] <= len(expected):
        starts.append(start)
        start = stops[start]
    return np.array(starts, dtype=np.intp)


def _p_value(statistic: float, freedom: int) -> float:
    """The chi-square distribution's upper tail, which for whole degrees of freedom is a finite sum.

    With x half the statistic, it adds x^k e^-x / k! over k = freedom/2 - 1, freedom/2 - 2 ... down to
    0 or 1/2, and erfc(sqrt(x)) when the degrees are odd. Only terms near the largest matter. (MPFR's
    incomplete gamma function would do, but all but hangs on the statistic of a badly loaded die.)
    """
    x, odd = statistic / 2, freedom % 2
    if x == 0:
        return 1.0
    count, log_x = freedom // 2, math.log(x)
    peak = min(int(x), count)
    reach = 10 * math.isqrt(peak) + 40
    powers = (index + odd / 2 for index in range(max(peak - reach, 0), min(peak + reach, count)))
    tail = math.fsum(math.exp(k * log_x - x - math.lgamma(k + 1)) for k in powers)
    return min(tail + odd * math.erfc(math.sqrt(x)), 1.0)


def _normal_ranges(
    rounds: int, chances: NDArray[np.float64], stdev: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The central 95% of each row's binomial distribution.

    Two standard deviations would give negative and fractional counts for rare totals. Instead every
    row climbs through its counts, from well below its expectation, until it has passed both quantiles.
    """
    log_factorials = np.concatenate([[0], np.cumsum(np.log(np.arange(1, rounds + 1)))])
    chances = np.clip(chances, 1e-300, 1 - 1e-16)
    log_hit, log_miss = np.log(chances), np.log1p(-chances)
    low = np.maximum(chances * rounds - 6 * stdev - 6, 0).astype(np.int64)
    high, reached = low.copy(), np.zeros(len(chances))
    rows = np.arange(len(chances))
    while len(rows):
        hits = high[rows]
        log_orders = log_factorials[rounds] - log_factorials[hits] - log_factorials[rounds - hits]
        reached[rows] += np.exp(log_orders + hits * log_hit[rows] + (rounds - hits) * log_miss[rows])
        low[rows] += reached[rows] < _NORMAL_TAIL
        rows = rows[reached[rows] < 1 - _NORMAL_TAIL]
        high[rows] += 1
    return low, high
