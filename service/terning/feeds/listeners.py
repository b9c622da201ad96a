"""Waking a worker's event streams when their rooms grow, whichever worker or node wrote.

One thread polls the log's size. Each listener then reads on from its own place in the log, so nothing is
missed or doubled, and nothing queues up for a slow one.
"""

import logging
import threading
import time
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any, TypeVar, cast

from sqlalchemy import Connection, bindparam, select

from terning import metrics
from terning.core.shares import Pool
from terning.db.database import Database
from terning.db.tables import chains, entries
from terning.errors import SetupError, UnavailableError
from terning.ledger.chains import Room
from terning.ledger.log import read_head
from terning.settings import connection_limit

T = TypeVar("T")

_POLL_SECONDS = 0.1
# Keeping a room to its members adds no entry, so the rooms with strangers are looked up this seldom.
_POLLS_PER_ROOM_CHECK = 5
_MAX_SCAN = 10_000
_SHARED_READS = 2
_MEMBERS_ONLY = select(chains.c.room).where(
    chains.c.room.in_(bindparam("rooms", expanding=True)), chains.c.members_only
)

_log = logging.getLogger(__name__)


class _Channel:
    """One room's listeners, and their last few reads, which all who are at the same index can share."""

    def __init__(self) -> None:
        self.listeners: set[threading.Event] = set()
        self.strangers = 0
        self.reading = threading.Lock()
        self.reads: dict[Hashable, tuple[float, Any]] = {}

    def wake(self) -> None:
        self.reads = {}
        for listener in list(self.listeners):
            listener.set()


class Subscription:
    def __init__(self, channel: _Channel, woken: threading.Event) -> None:
        self.woken = woken
        """Set when the room has grown, or the stream should end."""
        self._channel = channel
        self._began = time.monotonic()

    def share(self, key: Hashable, read: Callable[[], T]) -> T:
        """Call `read`, or reuse what another listener read since this one came and the room last grew."""
        with self._channel.reading:
            # If the room grows during the read, `wake` replaces this dict, so the old result is not shared.
            reads = self._channel.reads
            if key not in reads or reads[key][0] < self._began:
                if len(reads) >= _SHARED_READS:
                    reads.clear()
                reads[key] = time.monotonic(), read()
            return cast(T, reads[key][1])


class Listeners:
    def __init__(self, database: Database) -> None:
        # The other half of a worker's connections is kept for rolls.
        self._places = Pool(connection_limit() // 2, connection_limit() // 8)
        self._database = database
        self._channels: dict[int, _Channel] = {}
        self._restored_at = 0
        self._closed = threading.Event()
        threading.Thread(target=self._poll, name="listeners", daemon=True).start()

    def close(self) -> None:
        """End every stream. Its listener reconnects to a worker that is not shutting down."""
        self._closed.set()
        for channel in list(self._channels.values()):
            channel.wake()

    def may_go_on(self, restored_at: int) -> bool:
        """Whether a stream may go on: not once the worker stops, or a restore has reused the indexes."""
        return not self._closed.is_set() and self._restored_at <= restored_at

    @contextmanager
    def subscribe(self, room: Room, address: str | None, *, is_stranger: bool) -> Iterator[Subscription]:
        """Hold one of the worker's places for listeners, or raise if none is free."""
        if not self._places.take(address, 1):
            raise UnavailableError(
                "This server holds all the listeners that it can, or that your address may have."
            )
        channel, woken = self._channels.setdefault(room.number, _Channel()), threading.Event()
        channel.listeners.add(woken)
        channel.strangers += is_stranger
        try:
            with metrics.LISTENERS.track_inprogress():
                yield Subscription(channel, woken)
        finally:
            self._places.give_back(address, 1)
            channel.listeners.remove(woken)
            channel.strangers -= is_stranger
            if not channel.listeners:
                del self._channels[room.number]

    def _poll(self) -> None:
        seen, polls = 0, count()
        while not self._closed.wait(_POLL_SECONDS):
            if not self._channels:
                continue
            try:
                seen = self._wake_since(seen)
                if next(polls) % _POLLS_PER_ROOM_CHECK == 0:
                    self._wake_strangers()
            except (UnavailableError, SetupError):
                pass  # The service's guard logs these.
            except Exception as error:
                _log.error("The listeners' rooms cannot be read.", exc_info=error)
                self._closed.wait(1)

    def _wake_strangers(self) -> None:
        """Wake the rooms that have become members-only under a stranger's stream."""
        if watched := [room for room, channel in list(self._channels.items()) if channel.strangers]:
            with self._database.read() as connection:
                self._wake(read_members_only(connection, watched))

    def _wake_since(self, seen: int) -> int:
        with self._database.read() as connection:
            head = read_head(connection)
            restored, self._restored_at = head.restored_at != self._restored_at, head.restored_at
            # After a long spell with no listeners, waking all of the few is cheaper than the scan.
            if restored or not 0 <= head.size - seen <= _MAX_SCAN:
                grown: Sequence[int] = list(self._channels)
            else:
                grown = _rooms_written(connection, seen, head.size) if head.size > seen else ()
        self._wake(grown)
        return head.size

    def _wake(self, rooms: Sequence[int]) -> None:
        for room in rooms:
            if channel := self._channels.get(room):
                channel.wake()


def read_members_only(connection: Connection, numbers: Collection[int]) -> Sequence[int]:
    """Those of the rooms with these numbers that only members may read."""
    return connection.scalars(_MEMBERS_ONLY, {"rooms": list(numbers)}).all()


def _rooms_written(connection: Connection, start: int, stop: int) -> Sequence[int]:
    query = select(entries.c.room).distinct().where(entries.c.log_index >= start, entries.c.log_index < stop)
    return connection.scalars(query).all()
