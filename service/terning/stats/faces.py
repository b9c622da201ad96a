"""How often each face has come up, how lucky that was, and who has rolled."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np

from terning.core import pricing
from terning.core.access import RoomState, find_room
from terning.core.callers import Caller
from terning.core.service import Service
from terning.dice import fit
from terning.dice.bounds import ways_at_most
from terning.records.texts import RollText
from terning.rolls.face_counts import Slots
from terning.rolls.filters import RollFilter, as_outsider, read_a_text_of_each_player
from terning.stats.counting import FaceCounter, Selection

MAX_NAMES = 1_000
_SECONDS_PER_FACE, _SECONDS_PER_DIE = 1e-7, 2e-4
# With more dice than this, the approximation is within 0.002 of the exact percentile.
_MOST_EXACT_DICE = 50


def face_statistics(
    service: Service, caller: Caller, state: RoomState | None, wanted: Selection
) -> dict[str, Any]:
    """The `dice` and `doubles` of a room, or with none of the caller's site, smallest die first."""
    counter, dice, doubles = FaceCounter(service, caller, state, wanted), [], []
    counts = counter.count()
    if state:
        find_room(service, state.room.id)  # Raises if it was deleted while it was counted.
    caller.memory.reserve(4 * counts.size)
    for code, sums in sorted(counts.sums.items()):
        (sides, fate), (pairs, alike, count, total) = divmod(code, 2), sums.tolist()
        die, faces = {"sides": sides, **({"fate": True} if fate else {})}, counts.faces.get(code)
        counter.pay(pricing.of_computing(_SECONDS_PER_DIE + (faces is not None) * sides * _SECONDS_PER_FACE))
        luck = {"mean": (total - 2 * fate * count) / count, "percentile": sum_percentile(total, count, sides)}
        dice.append(die | {"count": count} | luck | _fit(faces))
        if pairs:
            luck = {"expected": pairs / sides, "percentile": doubles_percentile(alike, pairs, sides)}
            doubles.append(die | {"throws": pairs, "count": alike} | luck)
    return {"dice": dice, "doubles": doubles}


def names_that_rolled(service: Service, caller: Caller, state: RoomState) -> list[str | None]:
    outsider = as_outsider(caller, state.room)
    # An outsider's query passes over any number of secret names, of which the price must not tell.
    caller.meter.charge(0 if outsider is None else pricing.of_scanning(state.last_seq))
    with service.database.read() as connection:
        texts = read_a_text_of_each_player(connection, RollFilter(state.room, outsider=outsider), MAX_NAMES)
    caller.meter.debit(pricing.of_reading(len(texts)).points)
    return [RollText.decode(text).player for text in texts if text]


def _fit(faces: Slots | None) -> dict[str, Any]:
    if faces is None:
        return {"faces": None, "chi_square": None, "verdict": None}
    expected = np.full(faces.size, faces.mean())
    test = fit.chi_square(faces, expected)
    return {"faces": faces.tolist(), "chi_square": test, "verdict": fit.verdict(test, expected)}


def sum_percentile(total: int, dice: int, sides: int) -> float:
    """How many in a hundred would throw less than this with so many fair dice, with half of the ties."""
    if dice <= _MOST_EXACT_DICE:
        ways = sum(ways_at_most(most, dice, range(1, sides + 1)) for most in (total - 1, total))
        return float(50 * ways / sides**dice)
    # The normal distribution, with Edgeworth's terms for the sum's kurtosis and for its whole steps.
    variance, normal = dice * (sides**2 - 1) / 12, NormalDist()
    z = (total - dice * (sides + 1) / 2) / math.sqrt(variance)
    correction = (sides**2 + 1) / (sides**2 - 1) / (20 * dice) * (z**3 - 3 * z) - z / (12 * variance)
    return 100 * min(max(normal.cdf(z) + normal.pdf(z) * correction, 0.0), 1.0)


def doubles_percentile(doubles: int, throws: int, sides: int) -> float:
    """The same for a number of doubles, from the part of the binomial distribution that has any weight."""
    mean, reach = throws // sides, 8 * math.isqrt(throws // sides) + 20
    hits = np.arange(max(mean - reach, 0), min(mean + reach, throws) + 1)
    weights = np.cumprod(np.append(1, (throws - hits[:-1]) / hits[1:] / (sides - 1)))
    return float(50 * np.average(np.sign(doubles - hits) + 1, weights=weights))
