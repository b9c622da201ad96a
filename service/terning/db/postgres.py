"""Postgres, as it is hosted: distant, behind a pooler, with standbys, and with defaults of the host's."""

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, cast

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, Engine, event, exc, make_url

from terning.db.database import ADDRESS_ADVICE, WAIT_SECONDS, Database
from terning.db.postgres_session import READING, Session, configure
from terning.db.tables import metadata
from terning.errors import SetupError, UnavailableError

# Options for connecting, which the address may override.
_DEFAULTS = {
    "connect_timeout": WAIT_SECONDS,
    "fallback_application_name": "terning",
    # A firewall forgets a silent connection, and a dead host never closes one.
    "keepalives_idle": 30,
    "tcp_user_timeout": 15_000,
}
# The first @ would end the password, and the rest of it would be looked up, and logged, as a host.
_AT_IN_PASSWORD = re.compile(r"postgresql://[^:/]*:[^@]*@[^?]*@")

_WRITING = READING | {"synchronous_commit": "on", "idle_in_transaction_session_timeout": "3s"}
_UNHURRIED = {"statement_timeout": "0", "idle_in_transaction_session_timeout": "0"}

_BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED"
_OPEN_POOLED_READ = (configure(READING),)
_OPEN_WRITE = (_BEGIN, configure(_WRITING))
_BEGIN_SNAPSHOT = f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {configure(READING | _UNHURRIED)}"
_BEGIN_EXCLUSIVE = (
    f"{_BEGIN}; {configure(_WRITING | _UNHURRIED | {'lock_timeout': '0'})};"
    f"SELECT pg_advisory_xact_lock({int.from_bytes(b'terning')})"
)
# Ends a lock holder that froze in the middle of sending a statement, which the idle timeout misses.
_EVICT_FROZEN = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity JOIN pg_locks USING (pid)
    WHERE relation = 'log'::regclass AND mode = 'RowShareLock' AND datname = current_database()
      AND wait_event = 'ClientRead' AND state_change < now() - interval '3 seconds'
"""
# Needs every table's lock and the right to write, and writes nothing.
_INSERT_NOTHING = "; ".join(
    f"INSERT INTO {name} SELECT * FROM {name} WHERE false" for name in metadata.tables
)
_OUTAGES = (
    psycopg.OperationalError,
    psycopg.errors.DataCorrupted,
    psycopg.errors.IdleInTransactionSessionTimeout,
    psycopg.errors.IndexCorrupted,
    psycopg.errors.InsufficientPrivilege,
    psycopg.errors.InvalidCatalogName,
    psycopg.errors.ReadOnlySqlTransaction,
)


class Postgres(Database):
    def __init__(self, address: str) -> None:
        given = _read_address(address)
        # Of several hosts, the first that answers may be a standby.
        choice = {"target_session_attrs": "read-write"} if "," in str(given.get("host")) else {}
        options = _DEFAULTS | choice | given | {"client_encoding": "utf8"}
        super().__init__(_name(given), "postgresql+psycopg://", lambda: Session.open(options))
        for engine in self._engines:
            event.listen(engine, "checkout", _replace_if_stale)

    def read(self) -> AbstractContextManager[Connection]:
        return self._borrow(self._readers, None)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        with self._borrow(self._readers, ()) as connection:
            connection.exec_driver_sql(_BEGIN_SNAPSHOT)
            _session(connection).has_no_timeout = True
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._evicting(self._writer), self._borrow(self._writer, _OPEN_WRITE) as connection:
            yield connection
            _commit(connection)

    @contextmanager
    def exclusive(self) -> Iterator[Connection]:
        with self._borrow(self._writer, ()) as connection:
            _session(connection).has_no_timeout = True
            connection.exec_driver_sql(_BEGIN_EXCLUSIVE)
            yield connection
            _commit(connection)

    def scrub(self) -> None:
        """Old row versions are for autovacuum to clear, and the write-ahead log for the server."""

    def _check_without_writing(self) -> None:
        with self._borrow(self._readers, ()) as connection:
            connection.exec_driver_sql(f"{configure(READING)}; {_INSERT_NOTHING}")

    def _write_nothing_new(self) -> None:
        with self._evicting(self._chores), self._borrow(self._chores, ()) as connection:
            connection.exec_driver_sql(f"{'; '.join(_OPEN_WRITE)}; UPDATE log SET size = size; COMMIT")

    def _is_outage(self, error: BaseException | None) -> bool:
        return isinstance(error, _OUTAGES)

    @contextmanager
    def _evicting(self, engine: Engine) -> Iterator[None]:
        """When the block gives up waiting for a lock, end any frozen holder of the log's."""
        try:
            yield
        except UnavailableError as error:
            if isinstance(error.__cause__, psycopg.errors.LockNotAvailable):
                with self._borrow(engine, ()) as connection:
                    connection.exec_driver_sql(_EVICT_FROZEN)
            raise

    @contextmanager
    def _borrow(self, engine: Engine, opening: Sequence[str] | None) -> Iterator[Connection]:
        """A connection whose transactions start with `opening`. None stands for what a lone read needs."""
        with self._connect(engine) as connection:
            session = _session(connection)
            if opening is None:
                opening = _OPEN_POOLED_READ if session.is_pooled else ()
            session.opening, session.has_no_timeout = opening, False
            try:
                yield connection
            except exc.DBAPIError:
                # The next connection may reach a server that is well, such as the new primary.
                connection.invalidate()
                raise


def _session(connection: Connection) -> Session:
    return cast(Session, connection.connection.driver_connection)


def _commit(connection: Connection) -> None:
    if not _session(connection).is_idle:
        connection.exec_driver_sql("COMMIT")


def _replace_if_stale(session: Session, record: Any, _proxy: object) -> None:
    """Have the pool replace a stale connection. One just made is kept, as the next would be the same."""
    was_used, record.info["was_used"] = record.info.get("was_used"), True
    if was_used and session.is_stale:
        raise exc.DisconnectionError


def _read_address(address: str) -> dict[str, Any]:
    """SQLAlchemy's reading, which takes a password as typed, or else libpq's, which takes several hosts."""
    if _AT_IN_PASSWORD.match(address):
        raise SetupError("An @ in the password of TERNING_DATABASE_URL must be written %40.")
    try:
        url = make_url(address).set(drivername="postgresql+psycopg")
        return dict(url.get_dialect()().create_connect_args(url)[1])
    except (exc.ArgumentError, ValueError):
        pass
    try:
        return conninfo_to_dict(address)
    except psycopg.ProgrammingError:  # Its message may quote the password.
        raise SetupError(ADDRESS_ADVICE) from None


def _name(given: dict[str, Any]) -> str:
    user = f"{given['user']}@" if "user" in given else ""
    hosts, ports = given.get("host", "").split(","), str(given.get("port", "")).split(",")
    places = (f"{host}:{port}".rstrip(":") for host, port in zip(hosts, ports * len(hosts), strict=False))
    return f"postgresql://{user}{','.join(places)}/{given.get('dbname', '')}"
