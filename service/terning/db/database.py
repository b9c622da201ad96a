"""Connections and transactions, whatever the kind of database."""

import math
import re
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from sqlalchemy import Connection, Engine, create_engine, exc

from terning.db.tables import metadata
from terning.errors import UnavailableError

# The longest wait for a connection or for a lock.
WAIT_SECONDS = 4
ADDRESS_ADVICE = (
    "TERNING_DATABASE_URL must look like sqlite:///path/terning.db or postgresql://user@host/name."
)

_READ_CONNECTIONS = 5
_TRIAL_EVERY_SECONDS = 1
_MISSING_TABLE = re.compile(r'(?:no such table: |relation ")(\w+)')


def name_of(connection: Connection) -> str:
    """The name of a connection's database, for messages. It holds no password."""
    return str(connection.get_execution_options()["database_name"])


class Database(ABC):
    def __init__(self, name: str, dialect: str, connect: Callable[[], Any]) -> None:
        self.name = name

        def engine(connections: int) -> Engine:
            return create_engine(
                dialect,
                creator=connect,
                # Transactions are begun by hand, so that a lone query costs one round trip.
                isolation_level="AUTOCOMMIT",
                # Parameters hold seeds and names, which must not reach a log by way of an error.
                hide_parameters=True,
                pool_size=connections,
                max_overflow=0,
                pool_timeout=WAIT_SECONDS,
                execution_options={"database_name": name},
            )

        # The writer has a connection of its own, so that neither readers nor checks can starve it.
        self._readers, self._writer, self._chores = engine(_READ_CONNECTIONS), engine(1), engine(1)
        self._engines = self._readers, self._writer, self._chores
        self._trial_lock = threading.Lock()
        self._trial_ended_at = -math.inf
        self._trial_failure: UnavailableError | None = None

    @abstractmethod
    def read(self) -> AbstractContextManager[Connection]:
        """A connection for quick queries, each of which sees the newest commit."""

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[Connection]:
        """A connection on which all queries see the same commit. They may take any time."""

    @abstractmethod
    def write(self) -> AbstractContextManager[Connection]:
        """A short transaction, durable once the block ends."""

    @abstractmethod
    def exclusive(self) -> AbstractContextManager[Connection]:
        """A transaction that may be long and change the schema. One runs at a time, on all nodes."""

    @abstractmethod
    def scrub(self) -> None:
        """Clear erased text out of the database's files, as far as a client can."""

    def check_exists(self) -> None:  # noqa: B027
        """Raise `SetupError` where the database is a file, and that is missing."""

    def check_writable(self) -> None:
        """Raise if a write would fail. Anyone may ask, so a real write is tried once a second at most."""
        self._check_without_writing()
        with self._trial_lock:
            if time.monotonic() > self._trial_ended_at + _TRIAL_EVERY_SECONDS:
                try:
                    self._write_nothing_new()
                    self._trial_failure = None
                except UnavailableError as failure:
                    self._trial_failure = failure
                self._trial_ended_at = time.monotonic()
            if self._trial_failure:
                raise unavailable() from self._trial_failure.__cause__

    def close(self) -> None:
        for engine in self._engines:
            engine.dispose()

    @abstractmethod
    def _check_without_writing(self) -> None:
        """Raise for what is seen to stop writes without taking the log's lock."""

    @abstractmethod
    def _write_nothing_new(self) -> None:
        """Take the log's lock and make a durable commit that changes no value."""

    @abstractmethod
    def _is_outage(self, error: BaseException | None) -> bool:
        """Whether a driver's error tells of the database's state, and not of a mistake in our SQL."""

    @contextmanager
    def _connect(self, engine: Engine) -> Iterator[Connection]:
        """A connection whose outages are raised as `UnavailableError`."""
        try:
            with engine.connect() as connection:
                yield connection
        except exc.DBAPIError as error:
            if self._is_outage(error.orig) or _lacks_our_table(error):
                raise unavailable() from error.orig
            raise
        except exc.TimeoutError as error:
            raise unavailable() from error


def unavailable() -> UnavailableError:
    return UnavailableError("The database cannot be used just now.")


def _lacks_our_table(error: exc.DBAPIError) -> bool:
    """Whether the address has come to point at a database that is not Terning's."""
    missing = _MISSING_TABLE.match(str(error.orig))
    return missing is not None and missing[1] in metadata.tables
