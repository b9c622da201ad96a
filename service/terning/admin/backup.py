"""The backup format, which is the same for both databases: gzip over JSON Lines.

The first line is the header. Then each table has a line with its name and columns, and an array for each
row, with bytes in hex. Tables are read off the database and not taken from `tables`, since a backup
may be of an older schema: it is loaded as it was, and then migrated.
"""

import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import orjson
from sqlalchemy import Connection, LargeBinary, MetaData, Table, exc, func, select

from terning.db import tables
from terning.db.schema import require_revision
from terning.db.statements import insert_all
from terning.errors import SetupError
from terning.ledger.log import read_unmigrated_head
from terning_migrations import DROPPED_TABLES

_FORMAT = "terning-backup/v1"
_CHUNK, _CHUNK_BYTES = 250, 1 << 20
# The largest roll's packed faces take 11 MB in hex. There is room too for an erasure by release 1, which
# listed all its rolls in one entry: this holds a million ranges of them.
MAX_ROW_BYTES = 16 << 20
_MAX_HEADING_BYTES = 1 << 16
# Up to 100 plain values. A long line of any other shape would take twenty times its size to parse.
_ROW = re.compile(rb'\[(?:(?:"(?:[^"\\]++|\\.)*+"|[^,"\[\]{]++)[,\]]){1,100}+\s*')
_UNREADABLE = (gzip.BadGzipFile, zlib.error, EOFError, ValueError, TypeError, LookupError, OverflowError)


class Header(NamedTuple):
    schema: str
    key: str
    entries: int
    rows: int


def describe_backup(connection: Connection) -> Header:
    revision = require_revision(connection)
    counts = (select(func.count()).select_from(table) for table in _reflect(connection).values())
    rows = sum(connection.execute(count).scalar_one() for count in counts)
    head = read_unmigrated_head(connection)
    return Header(revision, head.verifier_key, head.size, rows)


def write_backup(
    connection: Connection, header: Header, file: IO[bytes], advance: Callable[[int], None]
) -> None:
    """Write the backup. The connection must be the snapshot that `header` describes."""
    with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file) as packed:
        packed.write(_line({"format": _FORMAT, **header._asdict()}))
        for table in _reflect(connection).values():
            packed.write(_line({"table": table.name, "columns": [column.name for column in table.c]}))
            in_order = select(table).order_by(*table.primary_key).execution_options(yield_per=_CHUNK)
            for rows in connection.execute(in_order).partitions():
                packed.write(b"".join(_line(tuple(row)) for row in rows))
                advance(len(rows))


class BackupReader:
    """Reads the header at once. gzip's own checksum catches damage, but only at the end of `load`."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = gzip.GzipFile(mode="rb", fileobj=file)
        with _refusing("The file is not a backup as `terning backup` writes it, compressed with gzip."):
            first: dict[str, Any] = orjson.loads(self._file.readline(_MAX_HEADING_BYTES))
            if first["format"] != _FORMAT:
                raise SetupError("The backup comes from a newer release of Terning. Upgrade Terning.")
            self.header = Header(str(first["schema"]), first["key"], first["entries"], int(first["rows"]))

    def load(self, connection: Connection, advance: Callable[[int], None]) -> None:
        """Insert the backup's rows into a database that has its schema, and no rows."""
        loaded = 0
        with _refusing("The backup is damaged or cut short. Nothing was restored."):
            for table, rows in self._chunks(_reflect(connection)):
                insert_all(connection, table, rows)
                loaded += len(rows)
                advance(len(rows))
            if loaded != self.header.rows:
                raise EOFError

    def _chunks(self, by_name: dict[str, Table]) -> Iterator[tuple[Table, list[dict[str, Any]]]]:
        line = self._read_line()
        while line:
            heading = orjson.loads(line)
            table, rows, size = by_name.pop(heading["table"]), [], 0
            while (line := self._read_line()).startswith(b"["):
                rows.append(orjson.loads(line))
                size += len(line)
                if len(rows) == _CHUNK or size >= _CHUNK_BYTES:
                    yield _decode(table, heading["columns"], rows)
                    rows, size = [], 0
            if rows:
                yield _decode(table, heading["columns"], rows)

    def _read_line(self) -> bytes:
        line = self._file.readline(MAX_ROW_BYTES + 1)
        if len(line) > MAX_ROW_BYTES:
            raise SetupError(
                f"The backup is damaged: it has a line of more than {MAX_ROW_BYTES >> 20} MB. "
                "Nothing was restored."
            )
        if len(line) > _MAX_HEADING_BYTES and not _ROW.fullmatch(line):
            raise ValueError
        return line


def _decode(table: Table, columns: list[str], rows: list[list[Any]]) -> tuple[Table, list[dict[str, Any]]]:
    decoded = [dict(zip(columns, row, strict=True)) for row in rows]
    for name in columns:
        if isinstance(table.c[name].type, LargeBinary):
            for row in decoded:
                row[name] = None if row[name] is None else bytes.fromhex(row[name])
    return table, decoded


def _reflect(connection: Connection) -> dict[str, Table]:
    """The database's tables, in the order that their foreign keys need."""
    found, ours = MetaData(), {*tables.metadata.tables, *DROPPED_TABLES.get(require_revision(connection), ())}
    found.reflect(connection, only=lambda name, _: name in ours)
    return {str(table.name): table for table in found.sorted_tables}


def _line(value: object) -> bytes:
    return orjson.dumps(value, default=bytes.hex, option=orjson.OPT_APPEND_NEWLINE)


@contextmanager
def _refusing(message: str) -> Iterator[None]:
    try:
        yield
    except exc.OperationalError:
        raise  # The database's fault, such as a full disk, and not the file's.
    except (*_UNREADABLE, exc.StatementError):
        raise SetupError(message) from None
