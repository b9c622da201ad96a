"""Rooms, and the queries that find them."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, bindparam, select

from terning.records.entries import LOBBY
from terning.store.index_keys import ref_key
from terning.store.tables import chains, room_names, rooms


class Room(NamedTuple):
    """What never changes about a room."""

    number: int
    id: str
    site_key: str | None

    @property
    def is_lobby(self) -> bool:
        return self == LOBBY_ROOM


LOBBY_ROOM = Room(0, LOBBY, None)


class Stage(StrEnum):
    """How far a room has come in its life, which goes one way."""

    OPEN = "open"
    CLOSED = "closed"
    DELETED = "deleted"
    FREED = "freed"  # Deleted, and its results and tallies are gone too.


DELETED_STAGES = (Stage.DELETED, Stage.FREED)


class RoomState(NamedTuple):
    room: Room
    name: str | None
    ref: str | None
    created_at: int
    last_seq: int = 0
    stage: str = Stage.OPEN
    ordered_after: int = 0
    members_only: bool = False

    @property
    def closed(self) -> bool:
        return self.stage != Stage.OPEN

    @property
    def deleted(self) -> bool:
        return self.stage in DELETED_STAGES


_STATES = (
    select(*rooms.c[Room._fields], room_names.c.name, rooms.c.ref, rooms.c.created_at)
    .add_columns(*chains.c["last_seq", "stage", "ordered_after", "members_only"])
    .join_from(rooms, chains)
    .outerjoin(room_names, (room_names.c.room == rooms.c.number) & room_names.c.name.is_not(None))
)
_MEMBERS_ONLY = select(chains.c.room).where(
    chains.c.room.in_(bindparam("rooms", expanding=True)), chains.c.members_only
)
_BY_ID = _STATES.where(rooms.c.id == bindparam("id"))


def find_state(connection: Connection, room_id: str) -> RoomState | None:
    row = connection.execute(_BY_ID, {"id": room_id}).first()
    return _state(row) if row else None


def read_members_only(connection: Connection, numbers: Collection[int]) -> Sequence[int]:
    """Those of the rooms with these numbers that only members may read."""
    return connection.scalars(_MEMBERS_ONLY, {"rooms": list(numbers)}).all()


def read_rooms(connection: Connection, after: int, limit: int) -> list[RoomState]:
    return _oldest_first(connection, after, limit)


def read_prunable(connection: Connection, idle_since: int, after: int, limit: int) -> list[RoomState]:
    """The rooms of no site that have been idle since then, and those whose deletion was cut short."""
    idle = rooms.c.site_key.is_(None) & (chains.c.written_at < idle_since) & (chains.c.stage != Stage.FREED)
    wanted = (rooms.c.number != LOBBY_ROOM.number) & (idle | (chains.c.stage == Stage.DELETED))
    return _oldest_first(connection, after, limit, wanted)


def read_site_rooms(
    connection: Connection, site_key: str, ref: str | None, before: int | None, limit: int
) -> list[RoomState]:
    """Newest first, and none that is deleted."""
    whose = rooms.c.site_key == site_key if ref is None else rooms.c.ref_key == ref_key(site_key, ref)
    query = _STATES.where(whose, chains.c.stage.not_in(DELETED_STAGES))
    if before is not None:
        query = query.where(rooms.c.number < before)
    return [_state(row) for row in connection.execute(query.order_by(rooms.c.number.desc()).limit(limit))]


def _oldest_first(
    connection: Connection, after: int, limit: int, *conditions: ColumnElement[bool]
) -> list[RoomState]:
    query = _STATES.where(rooms.c.number > after, *conditions).order_by(rooms.c.number).limit(limit)
    return [_state(row) for row in connection.execute(query)]


def _state(row: Row[*tuple[Any, ...]]) -> RoomState:
    return RoomState(Room(*row[:3]), *row[3:])
