"""A room's rolls, filtered, by the page or all in a row."""

from collections.abc import Iterator
from typing import NamedTuple

from terning.core import pricing
from terning.core.access import RoomState
from terning.core.callers import Caller
from terning.core.service import Service
from terning.ledger.keys import ref_key
from terning.rolls.filters import (
    NO_END,
    RollFilter,
    as_outsider,
    match_rolls,
    measure_rolls,
    narrow_by_time,
    read_first,
    take_up_to_size,
)
from terning.rolls.show import ShownRoll, redact
from terning.rolls.stored import read_rolls

MAX_PAGE_SIZE = 8_000_000
_CHUNK_ROLLS = 128


class HistoryFilter(NamedTuple):
    """What a caller asks for. `after` and `before` are exclusive; the times, in milliseconds, inclusive."""

    ascending: bool = False
    after: int = 0
    before: int = NO_END
    player: str | None = None
    ref: str | None = None
    status: str | None = None
    since: int | None = None
    until: int | None = None
    parent: int | None = None
    """Only the rerolls of the roll at this index in the log."""


class Page(NamedTuple):
    rolls: list[ShownRoll]
    has_more: bool


def read_page(service: Service, caller: Caller, state: RoomState, wanted: HistoryFilter, limit: int) -> Page:
    """One page of matches. It stops short of `limit` where its dice would make it too large to hold."""
    criteria = _as_criteria(service, caller, state, wanted)
    with service.database.read() as connection:
        matches = match_rolls(connection, criteria, limit + 1)
    if _scans(criteria, state):
        scanned = (
            criteria
            if len(matches) <= limit
            else criteria._replace(ascending=not criteria.ascending).past(matches[-1].seq)
        )
        caller.meter.debit(pricing.of_scanning(scanned.before - scanned.after))
    page = take_up_to_size(matches[:limit], MAX_PAGE_SIZE)
    caller.pay(pricing.of_reading(len(page), sum(match.size for match in page)))
    with service.database.read() as connection:
        rolls = read_rolls(connection, state.room, [match.seq for match in page])
    return Page([redact(caller, roll) for roll in rolls], len(matches) > len(page))


def read_for_table(
    service: Service, caller: Caller, state: RoomState, wanted: HistoryFilter
) -> Iterator[ShownRoll]:
    """Every match so far, priced as a table with a row for each round."""
    criteria = _as_criteria(service, caller, state, wanted)
    most = max(0, criteria.before - criteria.after - 1)
    caller.meter.charge(pricing.of_reading(most).points)
    with service.database.read() as connection:
        extent = measure_rolls(connection, criteria)
    caller.meter.charge(pricing.of_history_table(0, extent.results_size, extent.totals_size).points)
    return _read_on(service, caller, criteria)


def _as_criteria(service: Service, caller: Caller, state: RoomState, wanted: HistoryFilter) -> RollFilter:
    room = state.room
    criteria = RollFilter(
        room,
        wanted.after,
        min(wanted.before, state.last_seq + 1),
        wanted.ascending,
        service.secrets.player_key(room.id, wanted.player),
        ref_key(room.id, wanted.ref) if wanted.ref else None,
        None if wanted.status is None else wanted.status == "open",
        wanted.since,
        wanted.until,
        parent=wanted.parent,
        outsider=None if wanted.player is None else as_outsider(caller, room),
    )
    if wanted.since is None and wanted.until is None:
        return criteria
    with service.database.read() as connection:
        return narrow_by_time(connection, criteria, state)


def _scans(criteria: RollFilter, state: RoomState) -> bool:
    """Whether no one index leads straight to the matches."""
    by_unordered_time = (criteria.since, criteria.until) != (
        None,
        None,
    ) and criteria.after < state.ordered_after
    by_status = criteria.is_open is False or (criteria.is_open is True and criteria.player_key is not None)
    return criteria.ref_key is None and (by_unordered_time or by_status or criteria.outsider is not None)


def _read_on(service: Service, caller: Caller, criteria: RollFilter) -> Iterator[ShownRoll]:
    """Each match, read in chunks with no connection held between, so that a slow reader holds up nobody."""
    while chunk := read_first(service, criteria, _CHUNK_ROLLS):
        if chunk[0].in_deleted_room:
            return
        outcomes = [roll.outcome for roll in chunk if roll.outcome]
        results, totals = (
            sum(len(each.results or "") for each in outcomes),
            sum(len(each.totals or "") for each in outcomes),
        )
        caller.pay_step(pricing.of_history_table(len(chunk), results, totals))
        yield from (redact(caller, roll) for roll in chunk)
        criteria = criteria.past(chunk[-1].seq)
