"""Making, changing and listing rooms."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

from sqlalchemy import bindparam, update

from terning.core import pricing
from terning.core.access import (
    NOT_DELETED,
    RoomState,
    find_room,
    read_rooms,
    require_admission,
    require_site_key,
    room_to_manage,
)
from terning.core.callers import Caller
from terning.core.grants import Role, token_hash
from terning.core.idempotency import idempotent, without_result
from terning.core.ids import new_id
from terning.core.service import Service
from terning.db.statements import Lookup, Need
from terning.db.tables import room_names, rooms
from terning.errors import ConflictError
from terning.ledger.chains import CHAINS, Room
from terning.ledger.keys import ref_key
from terning.ledger.transaction import NEXT_NUMBERS, Transaction, Write
from terning.rooms.tokens import WITH_PLAYERS, AddGrant, check_may_show, find_owner, make_token

_ROOM_REFS = Lookup.by(rooms.c.ref_key, rooms.c.id)
_CLEAR_NAMES = update(room_names).where(
    room_names.c.room == bindparam("of_room"),
    room_names.c.name.is_not(None),
    room_names.c.number < bindparam("before"),
)


class CreatedRoom(NamedTuple):
    state: RoomState
    owner_token: str


class RoomChanges(TypedDict, total=False):
    name: str | None
    members_only: bool


def create_room(
    service: Service,
    caller: Caller,
    name: str | None = None,
    ref: str | None = None,
    members_only: bool = False,
) -> CreatedRoom:
    room_id = new_id()
    token = make_token(service, caller, Role.OWNER, room_id)
    write = AddRoom(room_id, (new_id(), token_hash(token)), name, caller.site_key, ref, members_only)
    state = _add_room(service, caller, write)
    if caller.is_replay:
        token = make_token(service, caller, Role.OWNER, state.room.id)
        check_may_show(token, find_owner(service, state.room), state.created_at)
    return CreatedRoom(state, token)


@dataclass(frozen=True)
class AddRoom(Write[RoomState]):
    """Makes a room. `owner` is the id of its owner's grant and that token's hash; the lobby has none."""

    id: str
    owner: tuple[str, bytes] | None = None
    name: str | None = None
    site_key: str | None = None
    ref: str | None = None
    members_only: bool = False

    @property
    def _ref_key(self) -> bytes | None:
        return ref_key(self.site_key, self.ref) if self.site_key and self.ref else None

    def needs(self) -> Iterator[Need]:
        yield NEXT_NUMBERS, rooms.name
        if self._ref_key:
            yield _ROOM_REFS, self._ref_key

    def apply(self, transaction: Transaction) -> RoomState:
        if key := self._ref_key:
            if taken := transaction.find(_ROOM_REFS, key):
                raise ConflictError(
                    f"This site key has a room with this ref already, {taken[0]}.", field="ref", room=taken[0]
                )
            transaction.note(_ROOM_REFS, key, self.id)
        room = Room(transaction.take_number(rooms), self.id, self.site_key)
        row = {"created_at": transaction.now, "ref": self.ref, "ref_key": key}
        transaction.insert(rooms, room._asdict() | row)
        _add_room_name(transaction, room, self.name)
        transaction.begin_chain(room, members_only=self.members_only)
        if self.owner:
            AddGrant(*self.owner, Role.OWNER, room=room).apply(transaction)
        return RoomState(room, self.name, self.ref, transaction.now, members_only=self.members_only)


@idempotent(lambda state: state.room.id, lambda service, _caller, room_id: find_room(service, room_id))
def _add_room(service: Service, caller: Caller, write: AddRoom) -> AddRoom:
    require_admission(service.settings, caller, "Making a room")
    if write.ref:
        require_site_key(caller, "Giving a room a `ref`")
    return write


def update_room(service: Service, caller: Caller, room_id: str, changes: RoomChanges) -> RoomState:
    """Change the room's name, or who may read it. An old name is erased, from the database's files too."""
    _update_room(service, caller, room_id, changes)
    if "name" in changes:
        service.database.scrub()
    return find_room(service, room_id)


@dataclass(frozen=True)
class UpdateRoom(Write[None]):
    room: Room
    changes: RoomChanges

    def needs(self) -> Iterator[Need]:
        yield from ((CHAINS, self.room.number), (NEXT_NUMBERS, room_names.name))
        if self.changes.get("members_only"):
            yield WITH_PLAYERS, self.room.number

    def apply(self, transaction: Transaction) -> None:
        room, was_members_only = self.room, transaction.chain(self.room).members_only
        members_only = self.changes.get("members_only", was_members_only)
        shuts_out = members_only and not was_members_only
        if shuts_out and (room.site_key or transaction.find(WITH_PLAYERS, room.number)):
            raise ConflictError(
                "A room that has had a player or a site key stays open to all, so that nobody can bury a "
                "game's record. Make a new room with `members_only`.",
                field="members_only",
            )
        transaction.update_chain(room, members_only=members_only)
        if "name" in self.changes:
            set_room_name(transaction, room, self.changes["name"])


@without_result
def _update_room(service: Service, caller: Caller, room_id: str, changes: RoomChanges) -> UpdateRoom:
    room = room_to_manage(service, caller, room_id, "Changing a room").room
    caller.meter.charge(pricing.of_erasing(0))
    return UpdateRoom(room, changes)


def set_room_name(transaction: Transaction, room: Room, name: str | None) -> None:
    """Erase the room's name, and give it this one. The write needs `NEXT_NUMBERS`."""
    transaction.run(_CLEAR_NAMES, of_room=room.number, before=transaction.next_number(room_names), name=None)
    _add_room_name(transaction, room, name)


def _add_room_name(transaction: Transaction, room: Room, name: str | None) -> None:
    if name:
        row = {"number": transaction.take_number(room_names), "room": room.number, "name": name}
        transaction.insert(room_names, row)


def list_rooms(
    service: Service, caller: Caller, ref: str | None, before: str | None, limit: int
) -> list[RoomState]:
    """A site key's rooms, newest first, and none that is deleted."""
    site_key = require_site_key(caller, "Listing rooms")
    wanted = [rooms.c.site_key == site_key if ref is None else rooms.c.ref_key == ref_key(site_key, ref)]
    if before is not None:
        wanted.append(rooms.c.number < find_room(service, before, even_deleted=True).room.number)
    with service.database.read() as connection:
        found = read_rooms(connection, *wanted, NOT_DELETED, limit=limit, newest_first=True)
    caller.meter.debit(pricing.of_scanning(10 * len(found)))
    return found
