"""A room's rolls, filtered, by the page or all in a row."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from terning.core import pricing
from terning.core.access import RoomState
from terning.core.callers import Caller
from terning.core.service import Service
from terning.errors import GoneError
from terning.ledger.chains import Room
from terning.ledger.keys import ref_key
from terning.rolls.filters import (
    CHUNK_SIZE,
    NO_END,
    Match,
    RollFilter,
    as_outsider,
    match_rolls,
    narrow_by_time,
    take_up_to_size,
)
from terning.rolls.show import ShownRoll, may_see, redact
from terning.rolls.stored import StoredRoll, read_rolls

MAX_PAGE_SIZE = 8_000_000
_CHUNK_ROLLS = 128


class Page(NamedTuple):
    rolls: list[ShownRoll]
    has_more: bool


class _Seen(NamedTuple):
    """A roll and its size. A stub has none, or a price or a page's length would tell of the hidden roll."""

    roll: ShownRoll
    size: int


def make_filter(
    service: Service,
    caller: Caller,
    state: RoomState,
    player: str | None = None,
    ref: str | None = None,
    before: int = NO_END,
    **others: Any,
) -> RollFilter:
    """The room's rolls so far that a caller asks for. `others` are further fields of the filter."""
    room = state.room
    criteria = RollFilter(
        room,
        before=min(before, state.last_seq + 1),
        player_key=service.secrets.player_key(room.id, player),
        ref_key=ref_key(room.id, ref) if ref else None,
        outsider=None if player is None else as_outsider(caller, room),
        **others,
    )
    if criteria.since is None and criteria.until is None:
        return criteria
    with service.database.read() as connection:
        return narrow_by_time(connection, criteria, state)


def read_page(service: Service, caller: Caller, state: RoomState, criteria: RollFilter, limit: int) -> Page:
    """One page of matches. It stops short of `limit` where its dice would make it too large to hold."""
    with service.database.read() as connection:
        matches = match_rolls(connection, criteria, limit + 1)
    if _scans(criteria, state):
        scanned = (
            criteria
            if len(matches) <= limit
            else criteria._replace(ascending=not criteria.ascending).past(matches[-1].seq)
        )
        caller.meter.debit(pricing.of_scanning(scanned.before - scanned.after))
    page = _read_up_to_size(service, caller, state.room, matches[:limit])
    return Page(page, len(matches) > len(page))


def _read_up_to_size(
    service: Service, caller: Caller, room: Room, unread: Sequence[Match]
) -> list[ShownRoll]:
    """Read in chunks, and pay for the size of each once it is known what the caller may see of it."""
    most = min(sum(match.size for match in unread), MAX_PAGE_SIZE + CHUNK_SIZE)
    caller.pay(pricing.of_holding(len(unread), most, paid_rolls=len(unread)))
    page: list[ShownRoll] = []
    size = paid = 0
    while unread and size <= MAX_PAGE_SIZE:
        chunk = take_up_to_size(unread, CHUNK_SIZE)
        seen = take_up_to_size(_read_seen(service, caller, room, chunk), MAX_PAGE_SIZE - size)
        if not seen:
            raise GoneError
        page += (each.roll for each in seen)
        unread, size = unread[len(chunk) :], size + sum(each.size for each in seen)
        due = int(pricing.of_reading(0, size).points) - paid
        caller.meter.charge(due)
        paid += due
    return page


def read_for_table(service: Service, caller: Caller, criteria: RollFilter) -> Iterator[ShownRoll]:
    """Every match. The rolls are paid for at once, and their rows as they are sent."""
    caller.meter.charge(pricing.of_reading(max(0, criteria.before - criteria.after - 1)).points)
    return _read_on(service, caller, criteria)


def _scans(criteria: RollFilter, state: RoomState) -> bool:
    """Whether no one index leads straight to the matches."""
    is_timed = criteria.since is not None or criteria.until is not None
    by_unordered_time = is_timed and criteria.after < state.ordered_after
    by_status = criteria.status is not None and (criteria.status != "open" or criteria.player_key is not None)
    return criteria.ref_key is None and (by_unordered_time or by_status or criteria.outsider is not None)


def _read_on(service: Service, caller: Caller, criteria: RollFilter) -> Iterator[ShownRoll]:
    """Each match, read in chunks with no connection held between, so that a slow reader holds up nobody."""
    while True:
        with service.database.read() as connection:
            chunk = take_up_to_size(match_rolls(connection, criteria, _CHUNK_ROLLS), CHUNK_SIZE)
        caller.pay_step(pricing.of_holding(len(chunk), 2 * sum(match.size for match in chunk)))
        rolls = [each.roll for each in _read_seen(service, caller, criteria.room, chunk)]
        if not rolls:
            return
        outcomes = [roll.outcome for roll in rolls if isinstance(roll, StoredRoll) and roll.outcome]
        results = sum(len(each.results or "") for each in outcomes)
        totals = sum(len(each.totals or "") for each in outcomes)
        caller.meter.debit(pricing.of_history_table(len(rolls), results, totals))
        yield from rolls
        criteria = criteria.past(chunk[-1].seq)


def _read_seen(service: Service, caller: Caller, room: Room, matches: Sequence[Match]) -> list[_Seen]:
    """The rolls as the caller may see them, or none once the room is deleted."""
    with service.database.read() as connection:
        rolls = read_rolls(connection, room, [match.seq for match in matches])
    return [
        _Seen(redact(caller, roll), match.size if may_see(caller, roll) else 0)
        for roll, match in zip(rolls, matches, strict=True)
        if not roll.in_deleted_room
    ]
