"""Exact odds, alone or beside what a roll gave, as ready JSON."""

from collections.abc import Callable, Hashable
from typing import Any

from terning import dice
from terning.core import pricing
from terning.core.callers import Caller
from terning.core.service import Service
from terning.dice import probability
from terning.rolls.show import find_finished
from terning.stats.odds_process import OddsCounter, frequencies_json, odds_json

# As a table, each byte of the JSON costs this many times what it costs to read.
_TABLE_FACTOR = 3


def get_odds(counter: OddsCounter, caller: Caller, notation: dice.Notation) -> bytes:
    return _count(counter, caller, notation.canonical, notation, odds_json)


def get_frequencies(
    service: Service, counter: OddsCounter, caller: Caller, roll_id: str, *, for_table: bool = False
) -> bytes:
    roll, outcome = find_finished(service, caller, roll_id)
    notation, totals = roll.settings.parsed, outcome.read_totals()
    result = _count(counter, caller, ("frequencies", roll.id), notation, frequencies_json, totals)
    if for_table:
        caller.pay(pricing.of_reading(0, _TABLE_FACTOR * len(result)))
    return result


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
