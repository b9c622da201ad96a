"""A room's rolls, filtered, by the page or all in a row."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol, TypeVar

from terning.actions.access import Seen, as_outsider, see
from terning.actions.callers import Caller
from terning.runtime import pricing
from terning.runtime.service import Service
from terning.store import spans
from terning.store.index_keys import player_key, ref_key
from terning.store.rolls import StoredRoll, read_rolls
from terning.store.rooms import RoomState
from terning.store.spans import NO_END, Span

MAX_PAGE_SIZE = 8_000_000
_CHUNK_ROLLS, _CHUNK_SIZE = 128, 1_000_000


class _Sized(Protocol):
    @property
    def size(self) -> int: ...


S = TypeVar("S", bound=_Sized)


class Filter(NamedTuple):
    """`after` and `before` leave their own roll out. `since` and `until`, in milliseconds, take theirs in."""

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
    rolls: list[Seen]
    has_more: bool


def read_page(service: Service, caller: Caller, state: RoomState, wanted: Filter, limit: int) -> Page:
    """A page stops short of `limit` where its dice would make it too large to hold."""
    span = _span(service, caller, state, wanted)
    with service.database.read() as connection:
        matches = spans.find_matches(connection, span, limit + 1)
    if _scans(span, state):
        scanned = (
            span
            if len(matches) <= limit
            else span._replace(ascending=not span.ascending).past(matches[-1].seq)
        )
        caller.meter.owe(pricing.of_scanning(scanned.before - scanned.after))
    page = up_to_size(matches[:limit], MAX_PAGE_SIZE)
    caller.meter.spend(pricing.of_reading(len(page), sum(match.size for match in page)))
    with service.database.read() as connection:
        rolls = read_rolls(connection, state.room, [match.seq for match in page])
    return Page([see(caller, roll) for roll in rolls], len(matches) > len(page))


def read_for_table(service: Service, caller: Caller, state: RoomState, wanted: Filter) -> Iterator[Seen]:
    """Every match so far, priced as a table with a row for each round."""
    span = _span(service, caller, state, wanted)
    most = max(0, span.before - span.after - 1)
    caller.meter.prepay(pricing.of_reading(most).points)
    with service.database.read() as connection:
        extent = spans.measure(connection, span)
    caller.meter.prepay(pricing.of_history_table(0, extent.results_size, extent.totals_size).points)
    return _read_on(service, caller, span)


def read_first(service: Service, span: Span, most: int) -> list[StoredRoll]:
    """The span's first rolls, with nothing withheld: no more than can be held in memory unasked."""
    with service.database.read() as connection:
        matches = up_to_size(spans.find_matches(connection, span, most), _CHUNK_SIZE)
        return read_rolls(connection, span.room, [match.seq for match in matches])


def up_to_size(items: Sequence[S], size: int) -> Sequence[S]:
    """The first items, up to and with the one that passes the size."""
    totals = accumulate(item.size for item in items)
    return items[: next((count for count, total in enumerate(totals, 1) if total > size), None)]


def _span(service: Service, caller: Caller, state: RoomState, wanted: Filter) -> Span:
    room = state.room
    span = Span(
        room,
        wanted.after,
        min(wanted.before, state.last_seq + 1),
        wanted.ascending,
        player_key(service.key, room.id, wanted.player),
        ref_key(room.id, wanted.ref) if wanted.ref else None,
        None if wanted.status is None else wanted.status == "open",
        wanted.since,
        wanted.until,
        parent=wanted.parent,
        outsider=None if wanted.player is None else as_outsider(caller, room),
    )
    if wanted.since is None and wanted.until is None:
        return span
    with service.database.read() as connection:
        return spans.narrow_by_time(connection, span, state)


def _scans(span: Span, state: RoomState) -> bool:
    """Whether no one index leads straight to the matches."""
    by_unordered_time = (span.since, span.until) != (None, None) and span.after < state.ordered_after
    by_status = span.is_open is False or (span.is_open is True and span.player_key is not None)
    return span.ref_key is None and (by_unordered_time or by_status or span.outsider is not None)


def _read_on(service: Service, caller: Caller, span: Span) -> Iterator[Seen]:
    """No connection is held between chunks, so a slow reader holds up nobody."""
    while chunk := read_first(service, span, _CHUNK_ROLLS):
        if chunk[0].in_deleted_room:
            return
        outcomes = [roll.outcome for roll in chunk if roll.outcome]
        results, totals = (
            sum(len(each.results or "") for each in outcomes),
            sum(len(each.totals or "") for each in outcomes),
        )
        caller.meter.draw(pricing.of_history_table(len(chunk), results, totals))
        yield from (see(caller, roll) for roll in chunk)
        span = span.past(chunk[-1].seq)
