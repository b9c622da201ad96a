"""Going on from a backup. Whatever may have been lost is admitted in the log, for anyone to see."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, update

from terning.admin.audit import Audited, audit, count_rows
from terning.admin.backup import BackupReader
from terning.db import tables
from terning.db.database import Database
from terning.db.schema import check_known, current_revision, drop_everything, upgrade
from terning.db.statements import Need
from terning.errors import SetupError
from terning.feeds.changes import EVERY_SITE
from terning.ledger.chains import CHAINS, LOBBY_ROOM
from terning.ledger.guard import Guard, check_key, extends
from terning.ledger.keys import read_keys
from terning.ledger.log import lock_head, node_reader, read_head
from terning.ledger.transaction import Transaction, Write
from terning.ledger.writer import write_within
from terning.records.kinds import RestoreBody
from terning.settings import Settings

# Given a label and a length, yields a function to call with each step done.
_ProgressBar = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]


class Restored(NamedTuple):
    """What was restored. `seen` is how many entries this node knew of before."""

    audited: Audited
    seen: int
    admitted: bool
    paused_webhooks: int


def restore(
    database: Database, settings: Settings, backup: BackupReader | None, progress: _ProgressBar
) -> Restored:
    """Load and audit the backup, all or nothing. With none, go on from a database put back otherwise."""
    keys = read_keys(settings.signing_key_file)
    key = keys.signing
    if backup:
        check_known(backup.header.schema, "The backup")
        check_key(backup.header.key, key.verifier, "backup")
    settings.make_data_dir()
    guard = Guard(settings.data_dir, key.verifier)
    seen = guard.saved()
    with database.exclusive() as connection:
        if backup:
            _clear(connection)
            upgrade(connection, backup.header.schema)
            with progress("Loading", backup.header.rows) as advance:
                backup.load(connection, advance)
        elif current_revision(connection) is None:
            raise SetupError("The database holds no log to go on with. Give a backup to restore.")
        upgrade(connection)
        head = lock_head(connection)
        with progress("Checking", head.size) as advance:
            audited = audit(connection, keys, advance, repair=True)
        # Always, since a trial copy looks just like a move, and must not post to the real sites.
        paused = connection.execute(update(tables.webhooks).values(paused=True)).rowcount
        # A node that has seen no write cannot vouch that none came after the backup.
        can_vouch = backup is not None and (seen.size > 0 or seen.unlogged > 0)
        whole = can_vouch and extends(node_reader(connection), head, seen)
        if not whole:
            write_within(
                connection, key, AdmitRestore(seen.checkpoint if seen.size else None, seen.restored_at)
            )
    guard.inspect(database)
    guard.save()
    return Restored(audited, seen.size, admitted=not whole, paused_webhooks=paused)


def _clear(connection: Connection) -> None:
    """Drop the tables of a log that nobody has used, as a first start leaves. Refuse any other log."""
    if current_revision(connection) is None:
        return
    upgrade(connection)
    if read_head(connection).size or count_rows(connection, tables.tokens):
        raise SetupError(
            "The database is not empty, and a restore overwrites nothing. "
            "Point TERNING_DATABASE_URL at a new database, or move the old one away."
        )
    drop_everything(connection)


@dataclass(frozen=True)
class AdmitRestore(Write[None]):
    """Logs a restore. `last_restored_at` is the time of the newest that this node knew of."""

    lost_checkpoint: str | None
    last_restored_at: int

    def needs(self) -> Iterator[Need]:
        yield CHAINS, LOBBY_ROOM.number

    def apply(self, transaction: Transaction) -> None:
        record = transaction.append(LOBBY_ROOM, RestoreBody(transaction.time, self.lost_checkpoint))
        transaction.tell_site(EVERY_SITE, record.log_index)
        transaction.note_restore(
            max(transaction.now, self.last_restored_at + 1, transaction.head.restored_at + 1)
        )
