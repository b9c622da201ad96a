"""Bands, which name ranges of a roll's totals: a table that is fixed before the throw."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NotRequired, TypeAlias, TypedDict

import orjson

from terning.dice.limits import VALUE_LIMIT
from terning.dice.notation import Notation, NotationError
from terning.dice.probability import Odds, cost

MIN_BANDS, MAX_BANDS = 2, 100
MAX_BAND_NAME = 80

# The lowest and the highest total of a range. An open end is at the limit that no total reaches.
Span: TypeAlias = tuple[int, int]

_END = r"([-+]?[0-9]{1,16})"
_RANGE = re.compile(rf"\s*+{_END}?\s*+(\.\.)?\s*+{_END}?\s*+")


class Band(TypedDict):
    min: NotRequired[int]
    max: NotRequired[int]
    name: str


class BandError(NotationError):
    """The bands are refused. Each code has its sentence in `words/tables`."""


def make_band(low: int | None, high: int | None, name: str) -> Band:
    """A band as it is signed: open ends are left out, and so are spaces around the name."""
    if low is not None and high is not None and low > high:
        raise BandError("band_backwards", params={"min": low, "max": high})
    ends = {end: total for end, total in (("min", low), ("max", high)) if total is not None}
    return {**ends, "name": name.strip(" ")}  # type: ignore[typeddict-item]


def read_band(text: str) -> Band:
    """A band as a link has it: `..6:Miss`, `7..9:Partial`, `10..:Hit` or `12:Twelve`."""
    totals, _, name = text.partition(":")
    match = _RANGE.fullmatch(totals.replace("−", "-"))
    if not (match and name.strip() and (match[2] or (match[1] and not match[3]))):
        raise BandError("band_form")
    low, high = (match[1], match[3] if match[2] else match[1])
    return make_band(int(low) if low else None, int(high) if high else None, name)


def spell_band(band: Band) -> str:
    low, high = band.get("min", ""), band.get("max", "")
    return f"{low}:{band['name']}" if low == high != "" else f"{low}..{high}:{band['name']}"


def spans_of(bands: Iterable[Band]) -> list[Span]:
    return [(band.get("min", -VALUE_LIMIT), band.get("max", VALUE_LIMIT)) for band in bands]


def check_overlap(bands: Iterable[Band]) -> None:
    """Raise `BandError` for the first total that is in two bands."""
    for (_, high), (low, _) in pairwise(sorted(spans_of(bands))):
        if low <= high:
            total = next((end for end in (low, high) if abs(end) < VALUE_LIMIT), 0)
            raise BandError("bands_overlap", params={"total": total})


def landed(bands: Sequence[Band], totals: Iterable[int]) -> list[str | None]:
    """The name of each total's band, or None for a total in none. The bands must not overlap."""
    rows = sorted((*span, band["name"]) for span, band in zip(spans_of(bands), bands, strict=True))
    lows = [low for low, _, _ in rows]
    nearest = ((total, rows[bisect_right(lows, total) - 1]) for total in totals)
    return [name if low <= total <= high else None for total, (low, high, name) in nearest]


def size_of_landed(bands: Sequence[Band] | None, rounds: int) -> int:
    """The most bytes that `landed` can take as JSON. It does not depend on the dice, which may be hidden."""
    return rounds * max(len(orjson.dumps(band["name"])) + 1 for band in bands) if bands else 0


def first_uncovered(spans: Sequence[Span], notation: Notation, odds: Odds | None = None) -> int | None:
    """The first possible total in none of the spans. With no odds, all between the bounds are possible.

    Where there is no first, since the totals go down without end, it is the one nearest to the spans.
    """
    counted = list(odds._counts.ways) if odds else []
    uncounted = odds._counts.rest if odds else _bounds(notation)
    for low, high in _gaps(spans):
        faults = counted[bisect_left(counted, low) : bisect_right(counted, high)]
        if uncounted and low <= uncounted[1] and uncounted[0] <= high:
            faults += max(low, uncounted[0]), min(high, uncounted[1])
        if faults:
            return max(faults) if min(faults) == -VALUE_LIMIT else min(faults)
    return None


def seconds_for_coverage(notation: Notation, bands: Sequence[Band]) -> float:
    """What counting the odds takes, or 0 where the bounds decide: all is covered, or odds are too costly."""
    try:
        return 0 if first_uncovered(spans_of(bands), notation) is None else cost(notation)
    except NotationError:
        return 0


def refuse_uncovered(total: int | None) -> None:
    """Raise `BandError` if `first_uncovered` found a total."""
    if total is not None:
        raise BandError("bands_gap", params={"total": total})


def probabilities(spans: Iterable[Span], odds: Odds) -> list[float]:
    """The chance of a total in each span, rounded from the exact counts."""
    counts = odds._counts
    totals, ways = list(counts.ways), list(counts.ways.values())
    chances = (sum(ways[bisect_left(totals, low) : bisect_right(totals, high)]) for low, high in spans)
    return [count / counts.outcomes for count in chances]


def _bounds(notation: Notation) -> Span:
    low, high = notation.min, notation.max
    return -VALUE_LIMIT if low is None else low, VALUE_LIMIT if high is None else high


def _gaps(spans: Iterable[Span]) -> Iterator[Span]:
    start = -VALUE_LIMIT
    for low, high in (*sorted(spans), (VALUE_LIMIT + 1, 0)):
        if start < low:
            yield start, low - 1
        start = high + 1
