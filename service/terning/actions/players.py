"""A room's players: giving them tokens, listing them, and taking their tokens back."""

from operator import attrgetter
from typing import NamedTuple

from terning.actions import access
from terning.actions.callers import Caller, token_hash
from terning.actions.finding import find_room
from terning.actions.idempotency import Retry, once
from terning.actions.ids import could_be_id, new_id
from terning.actions.tokens import check_may_show, make_token
from terning.refusals import NotFoundError
from terning.runtime import pricing
from terning.runtime.service import Service
from terning.store import grants
from terning.store.grants import Grant, Role
from terning.store.index_keys import same_name
from terning.store.room_writes import AddGrant, RevokeGrants
from terning.store.rooms import Room

# Reading a player costs as much as scanning this many rows.
_ROWS_PER_PLAYER = 5


class Invitation(NamedTuple):
    player: Grant
    token: str
    name_taken: bool
    """Whether an earlier player of the room has the same name."""


def create_player(
    service: Service, caller: Caller, retry: Retry | None, room_id: str, name: str, may_set_ref: bool
) -> Invitation:
    room, player_id = find_room(service, room_id).room, new_id()
    token = make_token(service, caller.grant, retry, Role.PLAYER, player_id)
    write = AddGrant(player_id, token_hash(token), Role.PLAYER, name, room, may_set_ref)
    player = _add_player(service, caller, retry, room, write)
    if retry and retry.replayed:
        token = make_token(service, caller.grant, retry, Role.PLAYER, player.id)
        check_may_show(token_hash(token), player, player.created_at)
    earlier = (other for other in read_players(service, caller, room) if other.number < player.number)
    return Invitation(player, token, any(same_name(other.name, name) for other in earlier))


def _find_player(service: Service, _caller: Caller, player_id: str) -> Grant:
    with service.database.read() as connection:
        grant = grants.find_by_id(connection, player_id) if could_be_id(player_id) else None
    if grant is None or grant.role != Role.PLAYER:
        raise _unknown()
    return grant


@once(attrgetter("id"), _find_player)
def _add_player(_service: Service, caller: Caller, room: Room, write: AddGrant) -> AddGrant:
    access.require_owner(caller, room, "Managing players")
    return write


def list_players(service: Service, caller: Caller, room_id: str) -> list[Grant]:
    return read_players(service, caller, _own_room(service, caller, room_id))


def read_players(service: Service, caller: Caller, room: Room) -> list[Grant]:
    with service.database.read() as connection:
        players = grants.read_players(connection, room)
    caller.meter.owe(pricing.of_scanning(_ROWS_PER_PLAYER * len(players)))
    return players


def get_player(service: Service, caller: Caller, room_id: str, player_id: str) -> Grant:
    room, player = _own_room(service, caller, room_id), _find_player(service, caller, player_id)
    if player.room != room.number:
        raise _unknown()
    return player


@once(lambda _nothing: "", lambda _service, _caller, _resource: None)
def revoke_player(service: Service, caller: Caller, room_id: str, player_id: str) -> RevokeGrants:
    return RevokeGrants([get_player(service, caller, room_id, player_id)])


def _own_room(service: Service, caller: Caller, room_id: str) -> Room:
    room = find_room(service, room_id).room
    access.require_owner(caller, room, "Managing players")
    return room


def _unknown() -> NotFoundError:
    return NotFoundError("This room has no player with this id.")
