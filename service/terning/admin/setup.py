"""Making a database ready to serve: migrating it, and starting its log."""

from typing import NamedTuple

from sqlalchemy import Connection, insert, select

from terning.db.database import Database
from terning.db.schema import upgrade
from terning.db.tables import log
from terning.errors import CHECK_SETTINGS
from terning.ledger.guard import Guard
from terning.ledger.keys import create_key, read_keys
from terning.ledger.log import Head
from terning.ledger.transaction import sign_checkpoint
from terning.ledger.writer import write_within
from terning.records.entries import LOBBY
from terning.rooms.manage import AddRoom
from terning.settings import Settings
from terning.tlog.merkle import EMPTY_ROOT
from terning.tlog.notes import SigningKey


class Prepared(NamedTuple):
    """The log's head, and news for the operator of anything done that cannot be undone."""

    head: Head
    news: str | None


def prepare(database: Database, settings: Settings) -> Prepared:
    """Migrate, start the log if there is none, and check that this node may write to it."""
    settings.make_data_dir()
    with database.exclusive() as connection:
        was_upgraded = upgrade(connection)
        is_new = connection.execute(select(log.c.size)).first() is None
        if is_new and not settings.signing_key_file.exists():
            create_key(settings.signing_key_file)
        key = read_keys(settings.signing_key_file).signing
        if is_new:
            _start_log(connection, key)
        guard = Guard(settings.data_dir, key.verifier)
        # Inside the transaction, so that a database that stands in for a lost one is left empty.
        guard.check_at_start(connection)
    head = guard.inspect(database)
    guard.save()
    news = None
    if is_new:
        news = f"Started a new log in {database.name}. Did you mean one that exists? {CHECK_SETTINGS}"
    elif was_upgraded:
        news = f"Upgraded {database.name} to this release. Earlier releases can no longer use it."
    return Prepared(head, news)


def _start_log(connection: Connection, key: SigningKey) -> None:
    head = Head(key.verifier.encode(), 0, b"", sign_checkpoint(key, 0, EMPTY_ROOT), 0, 0, 0)
    connection.execute(insert(log), head._asdict())
    write_within(connection, key, AddRoom(LOBBY))
