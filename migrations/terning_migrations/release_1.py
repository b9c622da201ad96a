"""What release 1 left behind that no revision can reach. Its entries are read by `terning.records`."""

import math
from pathlib import Path
from urllib.parse import unquote

from sqlalchemy import Connection, column, delete, inspect, select, table

REVISION = "0001"
# Where it kept its revision, as does every application that leaves Alembic its default.
_SHARED_VERSIONS = table("alembic_version", column("version_num"))
# Its backups of a hosted Postgres have a roll's means to 15 digits.
_ROUNDING = 1e-14


def made(connection: Connection) -> bool:
    """Whether a database with no revision is release 1's. The shared table may be any application's."""
    inspector = inspect(connection)
    columns = inspector.get_columns("log") if inspector.has_table("log") else []
    return any(each["name"] == "verifier_key" for each in columns)


def remove_shared_revision(connection: Connection) -> None:
    """Take its revision out of Alembic's default table. Other applications' rows stay."""
    if inspect(connection).has_table(_SHARED_VERSIONS.name):
        ours = delete(_SHARED_VERSIONS).where(_SHARED_VERSIONS.c.version_num == REVISION)
        if connection.execute(ours).rowcount and not connection.execute(select(_SHARED_VERSIONS)).all():
            connection.exec_driver_sql(f"DROP TABLE {_SHARED_VERSIONS.name}")


def stray_database(data_dir: Path) -> Path | None:
    """Where it put the database if the data folder's path has a ? or a %, which it read as in a URL."""
    path = data_dir / "terning.db"
    stray = Path(unquote(str(path).partition("?")[0]))
    is_in_use = not path.exists() and stray.is_file() and (data_dir / "checkpoint.json").exists()
    return stray if is_in_use else None


def is_rounded(stored: float | None, true: float | None) -> bool:
    """Whether a mean in one of its backups is the true one, rounded."""
    return stored is not None and true is not None and math.isclose(stored, true, rel_tol=_ROUNDING)
