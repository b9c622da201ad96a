"""Exact odds, alone or beside what a roll gave, as ready JSON; and whether bands cover every total."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import orjson

from terning import dice
from terning.core import pricing
from terning.core.callers import Caller
from terning.core.service import Service
from terning.dice import probability
from terning.dice.bands import Band, first_uncovered, refuse_uncovered, seconds_for_coverage, spans_of
from terning.rolls.show import find_finished, price_of_throwing_again, throw_again
from terning.rolls.stored import StoredRoll
from terning.stats.odds_process import OddsCounter, bands_json, frequencies_json, odds_json

# As a table, each byte of the JSON costs this many times what it costs to read.
_TABLE_FACTOR = 3


def get_odds(
    counter: OddsCounter,
    caller: Caller,
    notation: dice.Notation,
    bands: Sequence[Band] | None,
    **more: object,
) -> bytes:
    """The odds, with the fields in `more` added."""
    if bands:
        more["bands"] = _with_probabilities(counter, caller, notation, bands)
    return _extended(_count(counter, caller, notation.canonical, notation, odds_json), more)


def get_frequencies(service: Service, counter: OddsCounter, caller: Caller, roll_id: str) -> bytes:
    roll, outcome = find_finished(service, caller, roll_id)
    notation, totals = roll.settings.parsed, sorted(outcome.read_totals())
    result = _count(counter, caller, ("frequencies", roll.id), notation, frequencies_json, totals)
    if not roll.bands:
        return result
    rows = _with_probabilities(counter, caller, notation, roll.bands)
    for row, (low, high) in zip(rows, spans_of(roll.bands), strict=True):
        row["observed"] = bisect_right(totals, high) - bisect_left(totals, low)
        row["expected"] = row["probability"] * len(totals)
    return _extended(result, {"bands": rows})


def get_frequency_rows(
    service: Service, counter: OddsCounter, caller: Caller, roll_id: str
) -> tuple[StoredRoll, list[dict[str, Any]]]:
    """A roll, and its frequencies for a table. Named faces have no total, so theirs are of single dice."""
    roll, outcome = find_finished(service, caller, roll_id)
    notation, totals, key = roll.settings.parsed, outcome.read_totals(), ("frequencies", roll.id)
    if roll.faces and notation.dice > 1:
        caller.pay(price_of_throwing_again(roll))
        totals = [face for result in throw_again(roll)._each_result() for face in result["dice"]]
        notation, key = dice.parse(f"1d{len(roll.faces)}", strict=False), ("faces", roll.id)
    result = _count(counter, caller, key, notation, frequencies_json, totals)
    caller.pay(pricing.of_reading(0, _TABLE_FACTOR * len(result)))
    return roll, orjson.loads(result)["rows"]


def check_coverage(
    counter: OddsCounter, caller: Caller, notation: dice.Notation, bands: Sequence[Band]
) -> None:
    """Raise `BandError` for the first possible total in no band."""
    if seconds_for_coverage(notation, bands):
        _with_probabilities(counter, caller, notation, bands)
    else:
        refuse_uncovered(first_uncovered(spans_of(bands), notation))


def _with_probabilities(
    counter: OddsCounter, caller: Caller, notation: dice.Notation, bands: Sequence[Band]
) -> list[dict[str, Any]]:
    """The bands, if they cover every total. Their names can be erased, and so are kept out of the cache."""
    spans = spans_of(bands)
    key = notation.canonical, str(spans)
    uncovered, chances = orjson.loads(_count(counter, caller, key, notation, bands_json, spans))
    refuse_uncovered(uncovered)
    return [{**band, "probability": chance} for band, chance in zip(bands, chances, strict=True)]


def _extended(counted: bytes, fields: dict[str, object]) -> bytes:
    """The JSON with more fields. It is shared by all who ask, and too large to parse again."""
    return b"%b,%b" % (counted.removesuffix(b"}"), orjson.dumps(fields).removeprefix(b"{"))


def _count(
    counter: OddsCounter,
    caller: Caller,
    key: Hashable,
    notation: dice.Notation,
    function: Callable[..., bytes],
    *more: Any,
) -> bytes:
    result = counter.results.get(key)
    if result is None:
        seconds = probability.cost(notation)
        caller.meter.charge(pricing.of_computing(counter.with_overhead(seconds)))
        result = counter.compute(key, seconds, function, notation.canonical, *more)
    caller.pay(pricing.of_sending(len(result)))
    return result
