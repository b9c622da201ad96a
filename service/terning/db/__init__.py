"""Connections to SQLite and Postgres, the tables, and migrating them."""

from pathlib import Path
from urllib.parse import unquote

from terning.db.database import ADDRESS_ADVICE, Database
from terning.db.sqlite import SQLite
from terning.errors import SetupError


def open_database(address: str) -> Database:
    """The database at this address. It connects when it is used, so a worker can start while it is down."""
    scheme, _, rest = address.partition("://")
    kind = scheme.partition("+")[0]
    if kind in ("postgresql", "postgres"):
        try:
            from terning.db.postgres import Postgres
        except ImportError:
            raise SetupError(
                'Postgres needs its driver: run pip install ".[postgres]" in the checkout.'
            ) from None
        return Postgres(f"postgresql://{rest}")
    path = unquote(rest.partition("?")[0].partition("/")[2], errors="surrogateescape")
    if kind == "sqlite" and path not in ("", ":memory:"):
        return SQLite(Path(path).absolute())
    raise SetupError(ADDRESS_ADVICE)
