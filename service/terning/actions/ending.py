"""The end of a room's life: closing it, and deleting it."""

from contextlib import suppress

from terning.actions.access import require_owner
from terning.actions.callers import Caller
from terning.actions.erasing import Selection, erase_rest
from terning.actions.finding import find_room
from terning.actions.history import up_to_size
from terning.actions.idempotency import once
from terning.refusals import GoneError
from terning.runtime import pricing
from terning.runtime.service import Service
from terning.store import tallies
from terning.store.ending_writes import CloseRoom, DeleteRoom, EraseText, FreeRows
from terning.store.log import read_room_entries
from terning.store.rooms import Room

_ROWS_PER_STEP, _SIZE_PER_STEP = 500, 8_000_000


@once(lambda _closed: "", lambda _service, _caller, _resource: True)
def close_room(service: Service, caller: Caller, room_id: str, idle_since: int | None = None) -> CloseRoom:
    """With `idle_since`, the room is left alone if it has been used since then, and the result is false."""
    room = find_room(service, room_id).room
    require_owner(caller, room, "Closing or deleting a room")
    return CloseRoom(room, idle_since)


def delete_room(service: Service, caller: Caller, room_id: str, idle_since: int | None = None) -> bool:
    """The owner's token goes last, so a deletion that was cut short can be asked for again."""
    if not close_room(service, caller, None, room_id, idle_since):
        return False
    room = find_room(service, room_id, even_deleted=True).room
    with suppress(GoneError):  # Another request got there first.
        # Not `erase`, which can be refused for its price. The name goes first, so that the scrub takes it.
        service.writer.commit(EraseText(room, [], {}, [], room_name=True))
        erase_rest(service, caller, room, Selection())
        service.database.scrub()
        service.writer.commit(DeleteRoom(room))
    free_room(service, caller, room)
    return True


def free_room(service: Service, caller: Caller, room: Room) -> None:
    """Drop a deleted room's results and tallies, and all but its last entry from its site's changes."""
    after, is_last = -1, False
    while not is_last:
        with service.database.read() as connection:
            following = read_room_entries(connection, room.number, after, _ROWS_PER_STEP + 1)
            tally_keys = tallies.read_keys(connection, room, _ROWS_PER_STEP)
        # The last one read is left: it is the `delete`, or else the next step's first.
        step = up_to_size(following[:-1], _SIZE_PER_STEP)
        is_last = len(step) == len(following) - 1 < _ROWS_PER_STEP and len(tally_keys) < _ROWS_PER_STEP
        caller.meter.draw(pricing.of_reading(len(step) + len(tally_keys)))
        service.writer.commit(FreeRows(room, [each.log_index for each in step], tally_keys, is_last))
        after = step[-1].log_index if step else after
