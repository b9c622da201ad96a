"""Making a database ready to serve: migrating it, and starting its log."""

from typing import NamedTuple

from sqlalchemy import Connection, insert, select, update

from terning.db.database import Database
from terning.db.schema import upgrade
from terning.db.tables import log
from terning.errors import CHECK_SETTINGS, SetupError
from terning.ledger.guard import Guard
from terning.ledger.keys import Keys, adopt_pending_key, generate_keys, read_keys, save_pending_key
from terning.ledger.log import Head, read_head
from terning.ledger.transaction import sign_checkpoint
from terning.ledger.writer import write_within
from terning.records.entries import LOBBY
from terning.rooms.manage import AddRoom
from terning.settings import Settings
from terning.tlog.merkle import EMPTY_ROOT


class Prepared(NamedTuple):
    """The log's head, and news for the operator of anything done that cannot be undone."""

    head: Head
    news: str | None


def prepare(database: Database, settings: Settings, *, reuse_key: bool = False) -> Prepared:
    """Migrate, start the log if there is none, and check that this node may write to it.

    A new log gets a new key. With `reuse_key`, the operator vouches that one that exists has signed no entry.
    """
    settings.make_data_dir()
    key_file = settings.signing_key_file
    with database.exclusive() as connection:
        was_upgraded = upgrade(connection)
        is_new = connection.scalar(select(log.c.verifier_key)) is None
        if not is_new:
            adopt_pending_key(key_file, read_head(connection).verifier_keys)
        makes_key = is_new and not key_file.exists()
        keys = generate_keys() if makes_key else read_keys(key_file)
        if is_new:
            if not (makes_key or reuse_key):
                raise _key_without_log(database, settings)
            _start_log(connection, keys)
        guard = Guard(settings.data_dir, keys)
        # Inside the transaction, so that a database that stands in for a lost one is left empty.
        guard.check_at_start(connection)
        if makes_key:
            save_pending_key(key_file, keys)
    adopt_pending_key(key_file, keys.verifier_keys)
    head = guard.inspect(database)
    guard.save()
    news = None
    if is_new:
        doubt = "" if reuse_key else f" Did you mean one that exists? {CHECK_SETTINGS}"
        news = f"Started a new log in {database.name}.{doubt}"
    elif was_upgraded:
        news = f"Upgraded {database.name} to this release. Earlier releases can no longer use it."
    return Prepared(head, news)


def _key_without_log(database: Database, settings: Settings) -> SetupError:
    return SetupError(
        f"There is a signing key at {settings.signing_key_file}, but no log in {database.name}, and a second "
        f"log under one key would contradict the first. {CHECK_SETTINGS} To go on from a backup, run "
        "`terning restore BACKUP`. To start afresh, move the key and any checkpoint.json away or, only if "
        "no roll was ever made with this key, run `terning migrate --new-log`."
    )


def _start_log(connection: Connection, keys: Keys) -> None:
    key = keys.signing
    head = Head(key.verifier.encode(), 0, b"", sign_checkpoint(key, 0, EMPTY_ROOT), 0, 0, 0)
    connection.execute(insert(log), head._replace(former_keys=" ".join(keys.former))._asdict())
    write_within(connection, key, AddRoom(LOBBY))
    # Every log has the lobby, so having seen it must not let a node vouch for a backup.
    connection.execute(update(log).values(unlogged=0))
