"""The schema's revision, and migrating a database to this release's."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

from sqlalchemy import Column, Connection, MetaData, String, Table, exc, insert, inspect, select

from terning.db.database import name_of
from terning.errors import CHECK_SETTINGS, SetupError
from terning_migrations import VERSION_TABLE, release_1

# Each migration's file is named for its revision. Asking Alembic would mean loading it at every start.
REVISIONS = sorted(
    file.name.partition("_")[0]
    for file in files("terning_migrations").joinpath("versions").iterdir()
    if file.name[0].isdigit()
)
_VERSION = Table(VERSION_TABLE, MetaData(), Column("version_num", String(32), primary_key=True))


def upgrade(connection: Connection, target: str = REVISIONS[-1]) -> bool:
    """Migrate to this revision, and return whether that changed the schema."""
    revision = current_revision(connection)
    check_known(revision, "The database")
    if revision and not inspect(connection).has_table(_VERSION.name):
        _VERSION.create(connection)
        connection.execute(insert(_VERSION).values(version_num=revision))
        release_1.remove_shared_revision(connection)
    if revision != target:
        _run_alembic(connection, "upgrade", target)
    return revision != target


def drop_everything(connection: Connection) -> None:
    _run_alembic(connection, "downgrade", "base")


@contextmanager
def changing_entries(connection: Connection) -> Iterator[None]:
    """Let this transaction update `entries`, which no other can write to meanwhile.

    If the block fails, the rollback puts the trigger back.
    """
    if connection.dialect.name == "sqlite":
        query = "SELECT sql FROM sqlite_master WHERE name = 'entries_no_update'"
        lift, put_back = "DROP TRIGGER entries_no_update", connection.exec_driver_sql(query).scalar()
    else:
        lift, put_back = (f"ALTER TABLE entries {switch} TRIGGER USER" for switch in ("DISABLE", "ENABLE"))
    if put_back:
        connection.exec_driver_sql(lift)
    yield
    if put_back:
        connection.exec_driver_sql(put_back)


def current_revision(connection: Connection) -> str | None:
    """The schema's revision, or None where the database holds no Terning."""
    if inspect(connection).has_table(_VERSION.name):
        revision: str | None = connection.scalar(select(_VERSION.c.version_num))
        return revision
    return release_1.REVISION if release_1.made(connection) else None


def check_known(revision: str | None, what: str) -> None:
    if revision is not None and revision not in REVISIONS:
        raise SetupError(
            f"{what} comes from a newer release of Terning (schema {revision}). Upgrade Terning."
        )


def require_revision(connection: Connection) -> str:
    """The revision of a database that holds a log, which may be older than this release's."""
    revision = current_revision(connection)
    if revision is None:
        raise SetupError(f"The database {name_of(connection)} holds no log. {CHECK_SETTINGS}")
    check_known(revision, "The database")
    return revision


def check_current(connection: Connection) -> None:
    if require_revision(connection) != REVISIONS[-1]:
        raise SetupError(
            f"The database {name_of(connection)} is from an earlier release. Stop every node that runs "
            "that release, make a backup, and run `terning migrate`."
        )


def _run_alembic(connection: Connection, direction: str, target: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "terning_migrations:")
    try:
        getattr(command, direction)(config, target)
    except exc.DBAPIError as error:
        if "already exists" not in str(error.orig):
            raise
        raise SetupError(
            "Another application in this database has taken a name that Terning needs. "
            "Give Terning a database or schema of its own."
        ) from error.orig
