"""Running several statements at once, so that a distant database costs one round trip for all of them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self, cast

import orjson
from sqlalchemy import (
    ClauseElement,
    ColumnElement,
    Connection,
    Dialect,
    Executable,
    FromClause,
    Table,
    bindparam,
    exc,
    select,
)
from sqlalchemy.sql.compiler import SQLCompiler

Rows = Sequence[Sequence[Any]]


@dataclass(frozen=True, eq=False)
class Lookup:
    """What a write may ask of the database: a query whose first column is a key.

    Unless it reads all its rows, it takes the parameter `keys`.
    """

    query: Executable
    takes_keys: bool = True

    @classmethod
    def by(
        cls, key: ColumnElement[Any], *columns: ColumnElement[Any], source: FromClause | None = None
    ) -> Self:
        query = select(key, *columns).where(key.in_(bindparam("keys", expanding=True)))
        return cls(query if source is None else query.select_from(source))


Need = tuple[Lookup, Hashable]


class Statement(NamedTuple):
    """A select, update or delete, and its parameters. Make the clause once: its compilation is cached."""

    clause: Executable
    values: Mapping[str, Any] = {}


class Insertion(NamedTuple):
    """Rows that all have the same columns. With `replace`, a row overwrites one that has its primary key."""

    table: Table
    rows: Sequence[Mapping[str, Any]]
    replace: bool = False


def run_together(
    connection: Connection, steps: Sequence[Statement | Insertion], *, commit: bool = False
) -> list[Rows]:
    """Run the steps in order and give each one's rows, of which a write has none.

    With `commit`, Postgres commits in the same round trip. SQLite leaves that to `Database.write`.
    """
    if connection.dialect.name == "sqlite":
        return [_run_on_sqlite(connection, step) for step in steps]
    queries = [_for_postgres(connection.dialect, step) for step in steps]
    session: Any = connection.connection.driver_connection
    driver_error = connection.dialect.loaded_dbapi.Error
    try:
        return cast(list[Rows], session.run_together(queries, commit=commit))
    except driver_error as error:
        raise exc.DBAPIError.instance(None, None, error, driver_error) from error


def insert_all(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    run_together(connection, [Insertion(table, rows)])


def _run_on_sqlite(connection: Connection, step: Statement | Insertion) -> Rows:
    if isinstance(step, Insertion):
        if step.rows:
            columns = {name: [row[name] for row in step.rows] for name in step.rows[0]}
            if not step.replace:  # The driver takes several times as long over a null as over a value.
                columns = {name: each for name, each in columns.items() if each.count(None) < len(each)}
            sql = _insert_sql("sqlite", step.table, tuple(columns), step.replace)
            connection.exec_driver_sql(sql, list(zip(*columns.values(), strict=True)))
        return []
    result = connection.execute(step.clause, step.values)
    return [tuple(row) for row in result] if result.returns_rows else []


def _for_postgres(dialect: Dialect, step: Statement | Insertion) -> tuple[str, Any] | None:
    """The SQL and its parameters, or None where there is nothing to do."""
    if isinstance(step, Insertion):
        if not step.rows:
            return None
        sql = _insert_sql("postgresql", step.table, tuple(step.rows[0]), step.replace)
        # A column's name is of a subclass of str, which orjson takes as a key only with this option.
        return sql, (orjson.dumps(step.rows, default=_bytea, option=orjson.OPT_NON_STR_KEYS).decode(),)
    compiled = _compile(step.clause, dialect, tuple(step.values))
    if not compiled.post_compile_params:
        return compiled.string, compiled.construct_params(dict(step.values))
    expanded = compiled.construct_expanded_state(dict(step.values))
    return expanded.statement, expanded.parameters


@lru_cache(maxsize=256)
def _compile(clause: Executable, dialect: Dialect, names: tuple[str, ...]) -> SQLCompiler:
    return cast(SQLCompiler, cast(ClauseElement, clause).compile(dialect=dialect, column_keys=list(names)))


@lru_cache(maxsize=256)
def _insert_sql(dialect: str, table: Table, columns: tuple[str, ...], replace: bool) -> str:
    """One statement for any number of rows. SQLAlchemy's own way costs more than signing them."""
    listed = ", ".join(f'"{column}"' for column in columns)
    if dialect == "sqlite":
        source = f"VALUES ({', '.join('?' * len(columns))})"
    else:
        source = f"SELECT {listed} FROM json_populate_recordset(NULL::{table.name}, %s::json)"
    sql = f"INSERT INTO {table.name} ({listed}) {source}"
    if not replace:
        return sql
    keys = [column.name for column in table.primary_key]
    updates = ", ".join(f'"{column}" = excluded."{column}"' for column in columns if column not in keys)
    quoted_keys = ", ".join(f'"{key}"' for key in keys)
    return f"{sql} ON CONFLICT ({quoted_keys}) DO UPDATE SET {updates}"


def _bytea(value: bytes) -> str:
    return f"\\x{value.hex()}"
