"""Making, changing and listing rooms, and replacing an owner's token."""

from typing import NamedTuple

from terning.actions import access
from terning.actions.callers import Caller, token_hash
from terning.actions.finding import find_room
from terning.actions.idempotency import Retry, accept_replay, earlier_claim, once
from terning.actions.ids import new_id
from terning.actions.tokens import check_may_show, is_recent, make_token
from terning.refusals import BadTokenError, ConflictError
from terning.runtime import pricing
from terning.runtime.service import Service
from terning.store import grants, rooms
from terning.store.grants import Grant, Role
from terning.store.room_writes import AddRoom, Replacement, ReplaceToken, RoomChanges, UpdateRoom
from terning.store.rooms import Room, RoomState


class HostedRoom(NamedTuple):
    state: RoomState
    owner_token: str


def create_room(
    service: Service,
    caller: Caller,
    retry: Retry | None,
    name: str | None = None,
    ref: str | None = None,
    members_only: bool = False,
) -> HostedRoom:
    room_id = new_id()
    token = make_token(service, caller.grant, retry, Role.OWNER, room_id)
    write = AddRoom(room_id, (new_id(), token_hash(token)), name, caller.site_key, ref, members_only)
    state = _add_room(service, caller, retry, write)
    if retry and retry.replayed:
        token = make_token(service, caller.grant, retry, Role.OWNER, state.room.id)
        check_may_show(token_hash(token), _owner_of(service, state.room), state.created_at)
    return HostedRoom(state, token)


@once(lambda state: state.room.id, lambda service, _caller, room_id: find_room(service, room_id))
def _add_room(service: Service, caller: Caller, write: AddRoom) -> AddRoom:
    access.require_admission(service.settings, caller, "Making a room")
    if write.ref:
        access.require_site_key(caller, "Giving a room a `ref`")
    return write


def update_room(
    service: Service, caller: Caller, retry: Retry | None, room_id: str, changes: RoomChanges
) -> RoomState:
    """Change the room's name, or who may read it. An old name is erased, from the database's files too."""
    _update_room(service, caller, retry, room_id, changes)
    if "name" in changes:
        service.database.scrub()
    return find_room(service, room_id)


@once(lambda _nothing: "", lambda _service, _caller, _resource: None)
def _update_room(service: Service, caller: Caller, room_id: str, changes: RoomChanges) -> UpdateRoom:
    room = find_room(service, room_id).room
    access.require_owner(caller, room, "Changing a room")
    caller.meter.spend(pricing.of_erasing(0))
    return UpdateRoom(room, changes)


def list_rooms(
    service: Service, caller: Caller, ref: str | None, before: str | None, limit: int
) -> list[RoomState]:
    """A site key's rooms, newest first."""
    site_key = access.require_site_key(caller, "Listing rooms")
    number = None if before is None else find_room(service, before, even_deleted=True).room.number
    with service.database.read() as connection:
        found = rooms.read_site_rooms(connection, site_key, ref, number, limit)
    caller.meter.owe(pricing.of_scanning(10 * len(found)))
    return found


def replace_owner_token(service: Service, caller: Caller, retry: Retry | None, room_id: str) -> str:
    """For an hour the old token, with the same idempotency key, gets the new one again."""
    room = find_room(service, room_id).room
    asker, purpose = caller.grant, f"{room.id}/replacement"
    try:
        token = make_token(service, asker, retry, Role.OWNER, purpose)
        replacement = _replace(service, caller, retry, room, token_hash(token))
    except BadTokenError:
        asker = _owner_of(service, room)
        replacement = _replacement_of_old_token(service, caller, retry, asker)
        token = make_token(service, asker, retry, Role.OWNER, purpose)
    if retry and retry.replayed:
        check_may_show(token_hash(token), _owner_of(service, room), replacement.time)
    return token


def _name_replacement(replacement: Replacement) -> str:
    return f"{replacement.time}/{replacement.old_hash.hex()}"


def _recall_replacement(_service: Service, _caller: Caller, resource: str) -> Replacement:
    time, _, old_hash = resource.partition("/")
    return Replacement(int(time), bytes.fromhex(old_hash))


@once(_name_replacement, _recall_replacement)
def _replace(service: Service, caller: Caller, room: Room, new_hash: bytes) -> ReplaceToken:
    access.require_owner(caller, room, "Replacing the owner's token")
    owner = _owner_of(service, room)
    if owner is None:
        raise ConflictError("The lobby has no owner.")
    return ReplaceToken(owner, new_hash, room)


def _replacement_of_old_token(
    service: Service, caller: Caller, retry: Retry | None, owner: Grant | None
) -> Replacement:
    """What this key did for the owner, if that was to replace the very token that the caller sends."""
    claim = retry.claim(service, owner) if retry and owner else None
    earlier = claim and earlier_claim(service, claim)
    if not (retry and claim and earlier and earlier.request == claim.request):
        raise BadTokenError
    replacement = _recall_replacement(service, caller, earlier.resource)
    if replacement.old_hash != caller.token_hash or not is_recent(replacement.time):
        raise BadTokenError
    accept_replay(service, caller, retry, earlier, owner)
    return replacement


def _owner_of(service: Service, room: Room) -> Grant | None:
    with service.database.read() as connection:
        return grants.find_owner(connection, room)
