"""SQLite: one database file and its write-ahead log, shared by the processes of one machine."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, event, exc

from terning.db.concurrency import run_in_thread
from terning.db.database import WAIT_SECONDS, Database, unavailable
from terning.db.files import FileLock
from terning.errors import CHECK_SETTINGS, SetupError, UnavailableError

_PRAGMAS = ("synchronous=FULL", "foreign_keys=ON", "secure_delete=ON", "journal_size_limit=67108864")
_OUR_MISTAKES = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_MISMATCH)
_LEAST_FREE_BYTES = 1_000_000
_SCRUB_SECONDS = 2
_PAUSE_SECONDS = 0.02


class SQLite(Database):
    def __init__(self, path: Path) -> None:
        # The address only picks the dialect and its pool: `_open` makes the connections.
        super().__init__(str(path), "sqlite:///file", self._open)
        self._path = path
        self._files = _OpenFiles(path)
        for engine in self._engines:
            event.listen(engine, "close", self._files.let_go)

    def read(self) -> AbstractContextManager[Connection]:
        return self._connect(self._readers)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        with self.read() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    def write(self) -> AbstractContextManager[Connection]:
        return self._transaction(self._writer)

    def exclusive(self) -> AbstractContextManager[Connection]:
        try:
            # Made here, since SQLite would let others read it, and it holds seeds that are still secret.
            with suppress(FileExistsError):
                self._path.touch(0o600, exist_ok=False)
        except OSError as error:
            raise SetupError(f"The database {self._path} cannot be made: {error.strerror}.") from None
        with self._connect(self._writer) as connection, self._write_lock():
            # Both are kept in the file. Entries are about 900 bytes, which fill 4 kB pages badly.
            connection.exec_driver_sql("PRAGMA page_size=8192")
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        self._writer.dispose()  # The next connection has the write-ahead log open from its start.
        return self.write()

    def scrub(self) -> None:
        """Empty the write-ahead log, which takes a moment with no reader on it. Writes go on meanwhile."""
        deadline = time.monotonic() + _SCRUB_SECONDS
        while not self._try_to_empty_wal():
            if time.monotonic() > deadline:
                raise UnavailableError(
                    "The text is erased, but a backup or audit keeps a copy in the database's files. "
                    "Repeat the erasure when that has ended."
                )
            time.sleep(_PAUSE_SECONDS)

    def check_exists(self) -> None:
        if not self._path.exists():
            raise SetupError(f"There is no database at {self._path}. {CHECK_SETTINGS}")

    def _check_without_writing(self) -> None:
        with self._connect(self._chores) as connection:
            self._check_files(connection)
        if shutil.disk_usage(self._path).free < _LEAST_FREE_BYTES:
            raise UnavailableError("The database's disk is full.")

    def _write_nothing_new(self) -> None:
        with self._transaction(self._chores, WAIT_SECONDS) as connection:
            # Unlike an UPDATE that changes nothing, this always writes a page.
            version = connection.exec_driver_sql("PRAGMA user_version").scalar_one()
            connection.exec_driver_sql(f"PRAGMA user_version={version}")

    def _is_outage(self, error: BaseException | None) -> bool:
        return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF not in _OUR_MISTAKES

    def _open(self) -> sqlite3.Connection:
        self._files.check()
        self.check_exists()
        address = f"{self._path.as_uri()}?mode=rw"
        connection = sqlite3.connect(address, uri=True, timeout=WAIT_SECONDS, check_same_thread=False)
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        self._files.hold(connection)
        return connection

    @contextmanager
    def _transaction(self, engine: Engine, timeout: float | None = None) -> Iterator[Connection]:
        with self._connect(engine) as connection:
            self._check_files(connection)
            with self._write_lock(timeout):
                try:
                    run_in_thread(lambda: connection.exec_driver_sql("BEGIN IMMEDIATE"))
                    yield connection
                    run_in_thread(connection.commit)
                finally:
                    connection.rollback()
            # Again, so that a commit to a file that was removed meanwhile is not acknowledged.
            self._check_files(connection)

    @contextmanager
    def _write_lock(self, timeout: float | None = None) -> Iterator[None]:
        """Writers queue on a file. SQLite's own sleeping and retrying starves one for seconds under load."""
        lock = FileLock(self._path.with_name(f"{self._path.name}-lock"))
        try:
            run_in_thread(lambda: lock.acquire(timeout))
        except OSError as error:
            raise unavailable() from error
        try:
            yield
        finally:
            lock.release()

    def _check_files(self, connection: Connection) -> None:
        try:
            self._files.check()
        except SetupError:
            # Commits in a removed write-ahead log would end with this process.
            with suppress(exc.DBAPIError):
                _checkpoint(connection, "PASSIVE")
            raise

    def _try_to_empty_wal(self) -> bool:
        with self._connect(self._chores) as connection:
            _checkpoint(connection, "PASSIVE")  # Does most of the copying, and needs no lock.
            connection.exec_driver_sql("PRAGMA busy_timeout=0")
            try:
                with self._write_lock(WAIT_SECONDS):
                    return _checkpoint(connection, "TRUNCATE")
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={WAIT_SECONDS * 1000}")


def _checkpoint(connection: Connection, mode: str) -> bool:
    """Copy the write-ahead log into the database file. False if a reader was in the way."""
    return not run_in_thread(lambda: connection.exec_driver_sql(f"PRAGMA wal_checkpoint({mode})").scalar())


class _OpenFiles:
    """Notices when a file that our connections hold is removed or replaced. SQLite would write on to it."""

    def __init__(self, database: Path) -> None:
        self._paths = [f"{database.resolve()}{ending}" for ending in ("", "-wal", "-shm")]
        self._connections: set[sqlite3.Connection] = set()
        self._identities: dict[str, tuple[int, int]] = {}

    def hold(self, connection: sqlite3.Connection) -> None:
        self._connections.add(connection)
        self.check()

    def let_go(self, connection: sqlite3.Connection, _record: Any) -> None:
        self._connections.discard(connection)
        if not self._connections:  # SQLite itself removes two of the files when nobody has them open.
            self._identities.clear()

    def check(self) -> None:
        for path in self._paths if self._connections else ():
            found = _identity(path)
            known = self._identities.setdefault(path, found) if found else self._identities.get(path)
            if found != known:
                raise SetupError(
                    f"{path} was removed or replaced while in use, so nothing more is stored. Put that very "
                    "file back, or stop the service and start it again, after `terning restore` if need be."
                )


def _identity(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_dev, status.st_ino
