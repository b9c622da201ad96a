"""Finding a room or a roll by its id, with nothing withheld. What leaves the service goes through `see`."""

from terning.actions.access import require_reader
from terning.actions.callers import Caller
from terning.actions.ids import could_be_id
from terning.refusals import GoneError, NoSuchRoomError, NotFoundError
from terning.runtime.service import Service
from terning.store import rolls, rooms
from terning.store.rolls import StoredRoll
from terning.store.rooms import Room, RoomState


def find_room(service: Service, room_id: str, *, even_deleted: bool = False) -> RoomState:
    with service.database.read() as connection:
        state = rooms.find_state(connection, room_id) if could_be_id(room_id) else None
    if state is None:
        raise NoSuchRoomError
    if state.deleted and not even_deleted:
        raise GoneError
    return state


def room_to_read(service: Service, caller: Caller, room_id: str) -> RoomState:
    state = find_room(service, room_id)
    require_reader(caller, state)
    return state


def room_to_write_in(service: Service, room_id: str) -> Room:
    """From memory where it can be, since the writer finds out if the room has gone."""
    room = service.known_rooms.get(room_id)
    if room is None:
        room = service.known_rooms[room_id] = find_room(service, room_id).room
    return room


def find_roll(service: Service, roll_id: str) -> StoredRoll:
    with service.database.read() as connection:
        roll = rolls.find_roll(connection, roll_id) if could_be_id(roll_id) else None
    if roll is None:
        raise NotFoundError("There is no roll with this id.")
    if roll.in_deleted_room:
        raise GoneError
    return roll
