"""Finding a room, and what a caller may do in it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple, NoReturn

from sqlalchemy import ColumnElement, Connection, bindparam, select

from terning.core.callers import Caller
from terning.core.grants import Grant, Role
from terning.core.ids import could_be_id
from terning.core.service import Service
from terning.db.tables import chains, room_names, rooms
from terning.errors import ForbiddenError, GoneError, NoSuchRoomError, UnauthenticatedError
from terning.ledger.chains import DELETED_STAGES, Room, Stage
from terning.settings import Settings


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
_BY_ID = _STATES.where(rooms.c.id == bindparam("id"))
NOT_DELETED = chains.c.stage.not_in(DELETED_STAGES)


def find_room(service: Service, room_id: str, *, even_deleted: bool = False) -> RoomState:
    """The room with this id, whoever asks."""
    with service.database.read() as connection:
        row = connection.execute(_BY_ID, {"id": room_id}).first() if could_be_id(room_id) else None
    if row is None:
        raise NoSuchRoomError
    state = RoomState(Room(*row[:3]), *row[3:])
    if state.deleted and not even_deleted:
        raise GoneError
    return state


def room_to_read(service: Service, caller: Caller, room_id: str) -> RoomState:
    state = find_room(service, room_id)
    require_reader(caller, state)
    return state


def room_to_manage(service: Service, caller: Caller, room_id: str, doing: str) -> RoomState:
    state = find_room(service, room_id)
    if not owns(caller, state.room):
        deny(caller, f"{doing} takes the token of the room's owner.")
    return state


def room_to_write_in(service: Service, room_id: str) -> Room:
    """The room, from memory where it can be, since the writer finds out if it has gone."""
    room = service.known_rooms.get(room_id)
    if room is None:
        room = service.known_rooms[room_id] = find_room(service, room_id).room
    return room


def read_rooms(
    connection: Connection, *conditions: ColumnElement[bool], limit: int, newest_first: bool = False
) -> list[RoomState]:
    query = _STATES.where(*conditions).order_by(rooms.c.number.desc() if newest_first else rooms.c.number)
    return [RoomState(Room(*row[:3]), *row[3:]) for row in connection.execute(query.limit(limit))]


def walk_rooms(
    connect: Callable[[], AbstractContextManager[Connection]], *conditions: ColumnElement[bool], size: int
) -> Iterator[list[RoomState]]:
    """The rooms that meet the conditions, oldest first, `size` at a time. It connects anew for each lot."""
    after = -1
    while True:
        with connect() as connection:
            states = read_rooms(connection, rooms.c.number > after, *conditions, limit=size)
        if not states:
            return
        yield states
        after = states[-1].room.number


def owns(caller: Caller, room: Room) -> bool:
    grant = caller.grant
    if grant is None:
        return caller.is_operator
    return grant.id == room.site_key or (grant.role == Role.OWNER and grant.room == room.number)


def playing_as(caller: Caller, room: Room) -> Grant | None:
    grant = caller.grant
    return grant if grant and grant.role == Role.PLAYER and grant.room == room.number else None


def is_member(caller: Caller, room: Room) -> bool:
    return owns(caller, room) or playing_as(caller, room) is not None


def may_read(caller: Caller, state: RoomState) -> bool:
    return not state.members_only or is_member(caller, state.room)


def require_reader(caller: Caller, state: RoomState) -> None:
    if not may_read(caller, state):
        deny(caller, "This room is for its members. Reading it takes its owner's token or a player's.")


def may_see_hidden(caller: Caller, room: Room, private_to: str | None) -> bool:
    """Whether the caller may see, and reveal, a hidden roll that is private to this player or to none."""
    may = owns(caller, room) or (caller.grant is not None and caller.grant.id == private_to)
    return may and not caller.wants_stubs


def require_admission(settings: Settings, caller: Caller, doing: str) -> None:
    """Raise if the server keeps this to site keys, and the caller has none."""
    if settings.keys_required:
        require_site_key(caller, f"{doing} on this server")


def require_site_key(caller: Caller, doing: str) -> str:
    return caller.site_key or deny(caller, f"{doing} takes a site key, which the server's operator makes.")


def deny(caller: Caller, detail: str) -> NoReturn:
    """Refuse a caller who lacks a right: as unauthenticated with no token, and as forbidden with one."""
    if caller.grant is None:
        raise UnauthenticatedError(f"{detail} Send it as `Authorization: Bearer TOKEN`.")
    raise ForbiddenError(detail)
