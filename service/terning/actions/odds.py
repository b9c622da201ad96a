"""Exact odds, alone or beside what a roll gave, as ready JSON."""

from collections.abc import Callable, Hashable
from typing import Any

from terning import dice
from terning.actions.callers import Caller
from terning.actions.showing import find_finished
from terning.dice import probability
from terning.runtime import odds_process, pricing
from terning.runtime.service import Service

# As a table, each byte of the JSON costs this many times what it costs to read.
_TABLE_FACTOR = 3


def get_odds(service: Service, caller: Caller, notation: dice.Notation) -> bytes:
    return _count(service, caller, notation.canonical, notation, odds_process.odds_json)


def get_frequencies(service: Service, caller: Caller, roll_id: str, *, for_table: bool = False) -> bytes:
    roll, outcome = find_finished(service, caller, roll_id)
    notation, totals = dice.parse(roll.settings.notation, strict=False), outcome.read_totals()
    answer = _count(
        service, caller, ("frequencies", roll.id), notation, odds_process.frequencies_json, totals
    )
    if for_table:
        caller.meter.spend(pricing.of_reading(0, _TABLE_FACTOR * len(answer)))
    return answer


def _count(
    service: Service,
    caller: Caller,
    key: Hashable,
    notation: dice.Notation,
    function: Callable[..., bytes],
    *more: Any,
) -> bytes:
    answer = service.odds.answers.get(key)
    if answer is None:
        seconds = probability.cost(notation)
        caller.meter.spend(pricing.of_computing(service.odds.with_overhead(seconds)))
        answer = service.odds.compute(key, seconds, function, notation.canonical, *more)
    caller.meter.spend(pricing.of_sending(len(answer)))
    return answer
