"""What tokens stand for: a room's owner, a player or a site. Of a token itself only the hash is kept."""

from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, select

from terning.store.rooms import Room
from terning.store.tables import rooms, tokens


class Role(StrEnum):
    OWNER = "owner"
    PLAYER = "player"
    SITE = "site"


class Grant(NamedTuple):
    """A new token for the same grant has a new `hash`, and keeps the rest."""

    number: int
    id: str
    hash: bytes
    role: str
    room: int | None
    name: str | None
    created_at: int
    revoked: bool
    may_set_ref: bool = False
    """Whether a player may give a roll a `ref`."""


_GRANTS = select(*tokens.c[Grant._fields])
_BY_HASH = _GRANTS.where(tokens.c.hash == bindparam("hash"))
_BY_ID = _GRANTS.where(tokens.c.id == bindparam("id"))


def find_by_hash(connection: Connection, token_hash: bytes) -> Grant | None:
    row = connection.execute(_BY_HASH, {"hash": token_hash}).first()
    return Grant(*row) if row else None


def find_by_id(connection: Connection, grant_id: str) -> Grant | None:
    row = connection.execute(_BY_ID, {"id": grant_id}).first()
    return Grant(*row) if row else None


def find_owner(connection: Connection, room: Room) -> Grant | None:
    """The lobby has none."""
    found = _read(connection, tokens.c.room == room.number, tokens.c.role == Role.OWNER, limit=1)
    return found[0] if found else None


def read_players(connection: Connection, *of_rooms: Room) -> list[Grant]:
    numbers = [room.number for room in of_rooms]
    return _read(connection, tokens.c.room.in_(numbers), tokens.c.role == Role.PLAYER)


def read_site_keys(connection: Connection) -> list[Grant]:
    return _read(connection, tokens.c.room.is_(None))


def read_site_owners(connection: Connection, site_key: str) -> list[Grant]:
    """The owners of a site's rooms whose tokens still work."""
    site_rooms = select(rooms.c.number).where(rooms.c.site_key == site_key)
    return _read(connection, tokens.c.room.in_(site_rooms), tokens.c.role == Role.OWNER, ~tokens.c.revoked)


def _read(connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Grant]:
    query = _GRANTS.where(*conditions).order_by(tokens.c.number).limit(limit)
    return [Grant(*row) for row in connection.execute(query)]
