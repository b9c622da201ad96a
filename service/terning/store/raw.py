"""Rows as they lie in the tables, for the operator's audit and restore. No request reads these."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Table, func, select, update

from terning.store.outcomes import NO_OUTCOME, OUTCOME_COLUMNS
from terning.store.rooms import Room
from terning.store.tables import chains, entries, rolls, site_entries

RawRow = Row[*tuple[Any, ...]]

_parents = rolls.alias("parents")


def read_entries(connection: Connection, after: int | None, limit: int) -> Sequence[RawRow]:
    query = (
        select(*entries.c["log_index", "seq", "receipt", "nodes"]).order_by(entries.c.log_index).limit(limit)
    )
    return connection.execute(query if after is None else query.where(entries.c.log_index > after)).all()


def read_roll_rows(connection: Connection, room: Room, seqs: Collection[int]) -> dict[int, RawRow]:
    """Each row ends with the outcome's columns."""
    others = (column for column in rolls.c if column.name not in NO_OUTCOME)
    query = (
        select(
            *others,
            _parents.c.id.label("parent_id"),
            _parents.c.private_to.label("parent_private_to"),
            func.coalesce(_parents.c.turn, _parents.c.log_index).label("parent_turn"),
            *OUTCOME_COLUMNS,
        )
        .outerjoin_from(rolls, _parents, _parents.c.log_index == rolls.c.parent)
        .where(rolls.c.room == room.number, rolls.c.seq.in_(seqs))
    )
    return {row.seq: row for row in connection.execute(query)}


def read_chain_end(connection: Connection, room: Room) -> tuple[Any, ...]:
    query = select(chains.c.last_seq, chains.c.head).where(chains.c.room == room.number)
    return tuple(connection.execute(query).first() or ())


def read_listed(connection: Connection, site_key: str, indexes: Collection[int]) -> dict[int, bool]:
    """Those of the entries that are among the site's changes, and whether each is marked as a retraction."""
    query = select(site_entries.c.log_index, site_entries.c.retracts.is_not(None)).where(
        site_entries.c.site_key == site_key, site_entries.c.log_index.in_(indexes)
    )
    return {index: bool(retracts) for index, retracts in connection.execute(query)}


def count_rows(connection: Connection, table: Table) -> int:
    return connection.execute(select(func.count()).select_from(table)).scalar_one()


def correct_roll(connection: Connection, log_index: int, values: Mapping[str, Any]) -> None:
    connection.execute(update(rolls).where(rolls.c.log_index == log_index), values)
