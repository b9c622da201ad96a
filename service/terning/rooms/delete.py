"""The end of a room's life: closing it, deleting it, and pruning the rooms that nobody uses."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from sqlalchemy import bindparam, delete, update

from terning.core import pricing
from terning.core.access import find_room, room_to_manage, walk_rooms
from terning.core.callers import Caller, identify_operator
from terning.core.idempotency import idempotent
from terning.core.service import Service
from terning.db.statements import Need
from terning.db.tables import chains, face_counts, room_names, rooms, site_entries, tokens
from terning.errors import GoneError
from terning.ledger.chains import CHAINS, LOBBY_ROOM, Room, Stage
from terning.ledger.log import read_room_entries
from terning.ledger.transaction import NEXT_NUMBERS, Transaction, Write, now
from terning.records.entries import LOBBY
from terning.records.kinds.rooms import CloseBody, DeleteBody
from terning.rolls.filters import RollFilter, count_rolls, take_up_to_size
from terning.rolls.stored import INDEXES, NO_OUTCOME, UPDATE_ROLLS
from terning.rooms.erase import Selection, erase, erase_text
from terning.rooms.manage import set_room_name

_ROWS_PER_STEP, _SIZE_PER_STEP = 500, 8_000_000

_DAY_MILLISECONDS = 86_400_000
_CHUNK = 250

_DELETE_FACES = delete(face_counts).where(face_counts.c.log_index.in_(INDEXES))
_UPDATE_ROOM = update(rooms).where(rooms.c.number == bindparam("room"))
_REVOKE_ALL = update(tokens).where(
    tokens.c.room == bindparam("of_room"), ~tokens.c.revoked | tokens.c.name.is_not(None)
)
_UNLIST = delete(site_entries).where(
    site_entries.c.site_key == bindparam("site"), site_entries.c.log_index.in_(INDEXES)
)


@dataclass(frozen=True)
class CloseRoom(Write[bool]):
    """Closes a room, with `idle_since` only if unused since then. The result is whether it is closed."""

    room: Room
    idle_since: int | None = None

    def needs(self) -> Iterator[Need]:
        yield CHAINS, self.room.number

    def apply(self, transaction: Transaction) -> bool:
        chain = transaction.chain(self.room)
        if self.idle_since is not None and chain.written_at >= self.idle_since:
            return False
        if chain.stage == Stage.OPEN:
            transaction.append(self.room, CloseBody(transaction.time, chain.last_seq))
            transaction.update_chain(self.room, stage=Stage.CLOSED)
        return True


@idempotent(lambda _closed: "", lambda _service, _caller, _resource: True)
def close_room(service: Service, caller: Caller, room_id: str, idle_since: int | None = None) -> CloseRoom:
    """Close the room, unless it has been used since `idle_since`. Returns whether it is closed."""
    return CloseRoom(room_to_manage(service, caller, room_id, "Closing or deleting a room").room, idle_since)


def delete_room(service: Service, caller: Caller, room_id: str, idle_since: int | None = None) -> bool:
    """Close the room, erase its text, revoke its tokens and free its rows. Returns as `close_room` does.

    The tokens go after the text, so a deletion that was cut short can be asked for again.
    """
    if not close_room(service, caller, room_id, idle_since):
        return False
    room = find_room(service, room_id, even_deleted=True).room
    with suppress(GoneError):  # Another request got there first.
        # With no token, which that other request may revoke at any moment.
        erase_text(service, replace(caller, token_hash=None, grant=None), room, Selection())
        service.database.scrub()
        service.writer.commit(DeleteRoom(room))
    free_room(service, caller, room)
    return True


@dataclass(frozen=True)
class DeleteRoom(Write[None]):
    """Deletes a room that is closed and has lost its text."""

    room: Room

    def needs(self) -> Iterator[Need]:
        yield from ((CHAINS, self.room.number), (NEXT_NUMBERS, room_names.name))

    def apply(self, transaction: Transaction) -> None:
        transaction.append(self.room, DeleteBody(transaction.time, transaction.chain(self.room).last_seq))
        transaction.update_chain(self.room, stage=Stage.DELETED)
        transaction.run(_REVOKE_ALL, of_room=self.room.number, revoked=True, name=None)
        transaction.run(_UPDATE_ROOM, room=self.room.number, ref=None, ref_key=None)
        set_room_name(transaction, self.room, None)


def free_room(service: Service, caller: Caller, room: Room) -> None:
    """Drop a deleted room's results and faces, and all but its last entry from its site's changes."""
    after, is_last = -1, False
    while not is_last:
        with service.database.read() as connection:
            following = read_room_entries(connection, room.number, after, _ROWS_PER_STEP + 1)
        # The last one read is left: it is the `delete`, or else the next step's first.
        step = take_up_to_size(following[:-1], _SIZE_PER_STEP)
        is_last = len(step) == len(following) - 1 < _ROWS_PER_STEP
        caller.pay_step(pricing.of_reading(2 * len(step)))
        service.writer.commit(FreeRows(room, [each.log_index for each in step], is_last))
        after = step[-1].log_index if step else after


@dataclass(frozen=True)
class FreeRows(Write[None]):
    """Drops what a deleted room's export does not need, for these entries."""

    room: Room
    indexes: Sequence[int]
    is_last: bool

    def needs(self) -> Iterator[Need]:
        yield CHAINS, self.room.number

    def apply(self, transaction: Transaction) -> None:
        transaction.chain(self.room, even_deleted=True)  # Raises if a restore has lost the room.
        if self.indexes:
            transaction.run(
                UPDATE_ROLLS, indexes=self.indexes, secret_seed=None, notices=None, size=None, **NO_OUTCOME
            )
            transaction.run(_DELETE_FACES, indexes=self.indexes)
        if self.indexes and self.room.site_key:
            transaction.run(_UNLIST, site=self.room.site_key, indexes=self.indexes)
        if self.is_last:
            transaction.update_chain(self.room, even_deleted=True, stage=Stage.FREED)


class Pruned(NamedTuple):
    rooms: int
    lobby_texts: int


def prune(service: Service, idle_days: int, *, dry_run: bool) -> Pruned:
    """Delete the idle rooms of no site, finish any deletion that was cut short, and erase old lobby text."""
    operator, idle_since, count = identify_operator(service), now() - idle_days * _DAY_MILLISECONDS, 0
    idle = rooms.c.site_key.is_(None) & (chains.c.written_at < idle_since) & (chains.c.stage != Stage.FREED)
    wanted = (rooms.c.number != LOBBY_ROOM.number) & (idle | (chains.c.stage == Stage.DELETED))
    for state in chain.from_iterable(walk_rooms(service.database.read, wanted, size=_CHUNK)):
        if dry_run:
            count += not state.deleted
        elif state.deleted:
            free_room(service, operator, state.room)
        else:
            with suppress(GoneError):
                count += delete_room(service, operator, state.room.id, idle_since)
    if not dry_run:
        return Pruned(count, erase(service, operator, LOBBY, Selection(until=idle_since)).rolls)
    with service.database.snapshot() as connection:
        return Pruned(
            count, count_rolls(connection, RollFilter(LOBBY_ROOM, until=idle_since, with_text=True))
        )
