"""Following a room live, as its listener may see it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from terning.core import pricing
from terning.core.access import is_member
from terning.core.callers import Caller, confirm_token
from terning.core.service import Service
from terning.errors import BadTokenError, UnavailableError
from terning.feeds.listeners import Listeners, Subscription, read_members_only
from terning.ledger.chains import Room
from terning.ledger.log import RoomEntry, read_records, read_room_entries
from terning.records.kinds.body import Body
from terning.records.kinds.rooms import DeleteBody
from terning.rolls.filters import take_up_to_size
from terning.rolls.show import ShownRoll, may_see, redact
from terning.rolls.stored import StoredRoll, read_rolls

HEARTBEAT_SECONDS = 15.0
_PAGE_ENTRIES = 64
# Thousands may listen at once, and each holds a page. One that is larger waits for its share of memory.
_PAGE_SIZE = 20_000


class Event(NamedTuple):
    """An entry's index, with its roll as it now stands, or with its body if it is about no one roll."""

    log_index: int
    about: ShownRoll | Body


class Stream(NamedTuple):
    """The events from just past `start`, a few at a time. An empty list means silence."""

    start: int
    events: Iterator[list[Event]]


class _ShutOutError(Exception):
    """The room has become members-only under a stranger's stream."""


@contextmanager
def listen(
    service: Service, listeners: Listeners, caller: Caller, room: Room, after: int | None
) -> Iterator[Stream]:
    with listeners.subscribe(
        room, caller.meter.address, is_stranger=not is_member(caller, room)
    ) as subscription:
        head = service.read_head()
        # An index past the end is one that a restore lost.
        start = head.size - 1 if after is None else min(after, head.size - 1)
        yield Stream(start, _follow(service, listeners, caller, subscription, room, start, head.restored_at))


def _follow(
    service: Service,
    listeners: Listeners,
    caller: Caller,
    subscription: Subscription,
    room: Room,
    after: int,
    restored_at: int,
) -> Iterator[list[Event]]:
    while listeners.may_go_on(restored_at):
        subscription.woken.clear()
        try:
            events, after, has_more = _read_on(service, caller, subscription, room, after)
        except UnavailableError:
            # The stream stays open, since a browser that met a 503 would not come back.
            time.sleep(1)
            yield []
            continue
        except (BadTokenError, _ShutOutError):
            return
        if events:
            is_over = isinstance(events[-1].about, DeleteBody)
            yield events
            if is_over:
                return
            events.clear()
        caller.memory.release()
        while not (has_more or subscription.woken.wait(HEARTBEAT_SECONDS)):
            yield []


def _read_on(
    service: Service, caller: Caller, subscription: Subscription, room: Room, after: int
) -> tuple[list[Event], int, bool]:
    """The next events, the index that they reach, and whether more are waiting."""

    def read_following() -> tuple[list[RoomEntry], bool]:
        with service.database.read() as connection:
            entries = read_room_entries(connection, room.number, after, _PAGE_ENTRIES)
            # After the entries, so that none of them was made once strangers were shut out.
            return entries, bool(read_members_only(connection, [room.number]))

    following, members_only = subscription.share(after, read_following)
    if members_only and not is_member(caller, room):
        raise _ShutOutError
    if not following:
        return [], after, False
    page = take_up_to_size(following, _PAGE_SIZE)
    size, reached = sum(each.size for each in page), page[-1].log_index
    caller.pay_step(pricing.of_holding(len(page), size, paid_rolls=len(page)))
    if size > _PAGE_SIZE:
        events = _read_events(service, room, page)
    else:
        events = subscription.share((after, reached), lambda: _read_events(service, room, page))
    rolls = [event.about for event in events if isinstance(event.about, StoredRoll)]
    # Only now, since the price must not tell the size of a roll that is hidden from the caller.
    visible = {roll.seq for roll in rolls if may_see(caller, roll)}
    caller.meter.debit(pricing.of_reading(0, sum(each.size for each in page if each.seq in visible)).points)
    # A deletion revokes every token, and leaves nothing that is for members only.
    is_deleted = any(isinstance(event.about, DeleteBody) for event in events)
    if (members_only and not is_deleted) or any(roll.hidden and may_see(caller, roll) for roll in rolls):
        confirm_token(service, caller)
    seen = [
        Event(index, redact(caller, about) if isinstance(about, StoredRoll) else about)
        for index, about in events
    ]
    return seen, reached, len(page) < len(following) or len(following) == _PAGE_ENTRIES


def _read_events(service: Service, room: Room, page: Sequence[RoomEntry]) -> list[Event]:
    """The page's events, with nothing withheld. A deleted room's rolls are left out."""
    with service.database.read() as connection:
        rolls = {roll.seq: roll for roll in read_rolls(connection, room, {each.seq for each in page} - {0})}
        records = read_records(connection, [each.log_index for each in page if not each.seq])
    return [
        Event(index, rolls[seq] if seq else records[index].read_body())
        for index, seq, _size in page
        if not (seq and rolls[seq].in_deleted_room)
    ]
