"""Going on from a backup. Whatever may have been lost is admitted in the log, for anyone to see."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

from sqlalchemy import Connection

from terning.admin.audit import Audited, audit
from terning.admin.backup import BackupReader
from terning.errors import SetupError
from terning.settings import Settings
from terning.store import migrating, raw, tables
from terning.store.database import Database
from terning.store.ending_writes import AdmitRestore
from terning.store.guard import Guard, check_key, extends
from terning.store.keyfile import read_key
from terning.store.log import lock_head, node_reader, read_head
from terning.store.writer import write_within

# Given a label and a length, yields a function to call with each step done.
_ProgressBar = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]


class Restored(NamedTuple):
    """`seen` is how many entries this node knew of before."""

    audited: Audited
    seen: int
    admitted: bool


def restore(
    database: Database, settings: Settings, backup: BackupReader | None, progress: _ProgressBar
) -> Restored:
    """All or nothing. With no backup, go on from a database that was put back by other means."""
    key = read_key(settings.signing_key_file)
    if backup:
        migrating.check_known(backup.header.schema, "The backup")
        check_key(backup.header.key, key.verifier, "backup")
    settings.make_data_dir()
    guard = Guard(settings.data_dir, key.verifier)
    seen = guard.saved()
    with database.exclusive() as connection:
        if backup:
            _clear(connection)
            migrating.upgrade(connection, backup.header.schema)
            with progress("Loading", backup.header.rows) as advance:
                backup.load(connection, advance)
        elif migrating.current_revision(connection) is None:
            raise SetupError("The database holds no log to go on with. Give a backup to restore.")
        migrating.upgrade(connection)
        head = lock_head(connection)
        with progress("Checking", head.size) as advance:
            audited = audit(connection, key, advance, mend=True)
        # A node that has seen no entry cannot vouch that none came after the backup.
        whole = backup is not None and seen.size > 0 and extends(node_reader(connection), head, seen)
        if not whole:
            write_within(
                connection, key, AdmitRestore(seen.checkpoint if seen.size else None, seen.restored_at)
            )
    guard.inspect(database)
    guard.save()
    return Restored(audited, seen.size, admitted=not whole)


def _clear(connection: Connection) -> None:
    """Drop the tables of a log that nobody has used, as a first start leaves. Refuse any other log."""
    if migrating.current_revision(connection) is None:
        return
    migrating.upgrade(connection)
    if read_head(connection).size or raw.count_rows(connection, tables.tokens):
        raise SetupError(
            "The database is not empty, and a restore overwrites nothing. "
            "Point TERNING_DATABASE_URL at a new database, or move the old one away."
        )
    migrating.drop_everything(connection)
