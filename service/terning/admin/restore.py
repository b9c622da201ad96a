"""Going on from a backup. Whatever may have been lost is admitted in the log, for anyone to see."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, update

from terning.admin.audit import Audited, count_rows
from terning.admin.backup import BackupReader
from terning.admin.rekey import ProgressBar, audit_and_sign, check_vouched, keys_after_leak
from terning.db import tables
from terning.db.database import Database
from terning.db.schema import check_known, current_revision, drop_everything, upgrade
from terning.db.statements import Need
from terning.errors import SetupError
from terning.feeds.changes import EVERY_SITE
from terning.ledger.chains import CHAINS, LOBBY_ROOM
from terning.ledger.guard import Guard, extends, other_key
from terning.ledger.keys import adopt_pending_key, read_keys, save_pending_key
from terning.ledger.log import lock_head, node_reader, read_head
from terning.ledger.transaction import Transaction, Write
from terning.ledger.writer import write_within
from terning.records.kinds.rooms import RestoreBody
from terning.settings import Settings
from terning.tlog.notes import note_text


class Restored(NamedTuple):
    """What was restored. `seen` is how many entries this node knew of before."""

    audited: Audited
    seen: int
    admitted: bool
    paused_webhooks: int
    verifier_key: str


def restore(
    database: Database,
    settings: Settings,
    backup: BackupReader | None,
    progress: ProgressBar,
    *,
    lost_key: bool = False,
    trust_unseen: bool = False,
) -> Restored:
    """Load and audit the backup, all or nothing. With none, go on from a database put back otherwise.

    One from before a change of key is signed with today's. With `lost_key`, the log gets a new one.
    """
    key_file = settings.signing_key_file
    if lost_key and key_file.exists():
        raise SetupError(f"There is a key file at {key_file}. Leave out --lost-key, or move that file away.")
    held = None if lost_key else read_keys(key_file)
    if backup:
        check_known(backup.header.schema, "The backup")
        if held and backup.header.key not in held.known_keys:
            raise other_key("backup", [backup.header.key])
    settings.make_data_dir()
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
        keys = held or keys_after_leak(head, None)
        if head.verifier_key not in keys.known_keys:
            raise other_key("log", head.verifier_keys)
        guard = Guard(settings.data_dir, keys)
        seen = guard.saved()
        if not trust_unseen and (trusted := keys.former.get(head.verifier_key)):
            check_vouched(head, seen, trusted if held else None)
        has_former_key = head.verifier_key in keys.former
        audited = audit_and_sign(connection, keys, progress, repair=True, reindex=has_former_key)
        # Always, since a trial copy looks just like a move, and must not post to the real sites.
        paused = connection.execute(update(tables.webhooks).values(paused=True)).rowcount
        # A node that has seen no write cannot vouch that none came after the backup.
        can_vouch = backup is not None and (seen.size > 0 or seen.unlogged > 0)
        whole = can_vouch and extends(node_reader(connection), head, seen)
        if not whole:
            lost = keys.signing.sign(note_text(seen.checkpoint)) if seen.size else None
            write_within(connection, keys.signing, AdmitRestore(lost, seen.restored_at))
        if lost_key:
            save_pending_key(key_file, keys)
    adopt_pending_key(key_file, keys.verifier_keys)
    guard.inspect(database)
    guard.save()
    return Restored(audited, seen.size, not whole, paused, keys.verifier_keys[0])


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
