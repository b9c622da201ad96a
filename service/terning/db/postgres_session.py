"""A connection to Postgres as the driver has it, made to spend as few round trips and waits as it can."""

import select
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self, TypeVar, cast

import psycopg
from gevent import monkey
from psycopg.abc import PQGen
from psycopg.pq import TransactionStatus
from psycopg.rows import TupleRow
from psycopg.waiting import Wait

from terning.db.database import WAIT_SECONDS

T = TypeVar("T")

# How long a server may leave a quick statement unanswered before it is taken to have frozen.
SILENCE_SECONDS = 15

_plain_poll = monkey.get_original("select", "poll")
_POLL_FLAGS = {Wait.R: select.POLLIN, Wait.W: select.POLLOUT}


def configure(settings: dict[str, str], *, local: bool = True) -> str:
    """A statement that makes these settings, for its transaction alone if `local`."""
    calls = (f"set_config('{name}', '{value}', {local})" for name, value in settings.items())
    return f"SELECT {', '.join(calls)}"


# Hosts set extra_float_digits to 0, which rounds what is read.
READING = {"lock_timeout": f"{WAIT_SECONDS}s", "extra_float_digits": "3"}


class Session(psycopg.Connection[TupleRow]):
    """A driver's connection that can send several statements in one round trip."""

    # Sent ahead of a transaction's first statement, in the same round trip.
    opening: Sequence[str] = ()
    # Whether to wait for a response however long it takes.
    has_no_timeout = False
    is_pooled = False
    _is_read_only = False

    @classmethod
    def open(cls, options: dict[str, Any]) -> Self:
        session = cls.connect(autocommit=True, cursor_factory=_Cursor, **options)
        try:
            session._adapt_to_server()
        except BaseException:
            session.close()
            raise
        return session

    def _adapt_to_server(self) -> None:
        ((pid, read_only),) = self.execute(
            "SELECT pg_backend_pid(), current_setting('transaction_read_only')"
        )
        self._is_read_only = read_only == "on"
        # A pooler such as PgBouncer greets with a process id of its own making. It lends a server to one
        # transaction at a time, so nothing may be left there: no prepared statement and no setting.
        self.is_pooled = pid != self.info.backend_pid
        if self.is_pooled:
            self.prepare_threshold = None
        else:
            self.execute(configure(READING, local=False))

    def wait(self, gen: PQGen[T], interval: float = 0.1, timeout: float | None = None) -> T:
        """psycopg waits here for every response. No setting of the server's can limit a server that froze."""
        started, silence = time.monotonic(), None if self.has_no_timeout else SILENCE_SECONDS
        try:
            return super().wait(_without_needless_waits(gen, self), interval, timeout or silence)
        except psycopg.OperationalError:
            if silence and time.monotonic() - started >= silence:
                self.close()
                raise psycopg.OperationalError(f"no answer in {silence} seconds") from None
            raise

    @property
    def is_idle(self) -> bool:
        return self.pgconn.transaction_status == TransactionStatus.IDLE

    @property
    def is_stale(self) -> bool:
        """Whether it leads to a standby, or the server has ended it, which the socket tells at no cost."""
        return self._is_read_only or bool(_ready_now(self, Wait.R))

    @contextmanager
    def round_trip(self) -> Iterator[None]:
        """What is executed in the block is sent without waiting, and is answered as the block ends."""
        opening = self.opening if self.is_idle else ()
        with self.pipeline() as pipeline:
            # End with Sync alone. psycopg would send a Flush after it, which stops the server's idle
            # timeouts, and makes a pooler hold a server for this connection until its next statement.
            pipeline._exit_gen = pipeline._sync_gen  # type: ignore[method-assign]
            for sql in opening:
                psycopg.Cursor(self).execute(sql)
            yield

    def run_together(
        self, queries: Sequence[tuple[str, Any] | None], *, commit: bool
    ) -> list[list[TupleRow]]:
        with self.round_trip():
            cursors = [query and psycopg.Cursor(self).execute(*query) for query in queries]
            if commit:
                psycopg.Cursor(self).execute("COMMIT")
        return [cursor.fetchall() if cursor and cursor.rownumber is not None else [] for cursor in cursors]


class _Cursor(psycopg.Cursor[TupleRow]):
    """The cursor that SQLAlchemy gets. It sends the session's opening along with a first statement."""

    def execute(self, *arguments: Any, **options: Any) -> Self:
        session = cast(Session, self.connection)
        if not (session.opening and session.is_idle):
            return super().execute(*arguments, **options)
        with session.round_trip():
            return super().execute(*arguments, **options)

    def executemany(self, *arguments: Any, **options: Any) -> None:
        with cast(Session, self.connection).round_trip():
            super().executemany(*arguments, **options)


def _without_needless_waits(steps: PQGen[T], session: Session) -> PQGen[T]:
    """Pass on only those of psycopg's waits for which the socket is not ready already.

    It waits twice for each statement that it sends. Under gevent each wait lets all other requests run,
    and the writer would hold the log's lock through them.
    """
    try:
        wanted = next(steps)
        while True:
            wanted = steps.send(_ready_now(session, wanted) or (yield wanted))
    except StopIteration as end:
        return cast(T, end.value)


def _ready_now(session: Session, wanted: Wait) -> int:
    poller = _plain_poll()
    poller.register(session.fileno(), sum(flag for way, flag in _POLL_FLAGS.items() if way & wanted))
    events = sum(events for _, events in poller.poll(0))
    return sum(way for way, flag in _POLL_FLAGS.items() if events & flag)
