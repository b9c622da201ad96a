"""A room's players: giving them tokens, listing them, and taking their tokens back."""

from operator import attrgetter
from typing import NamedTuple

from terning.core import pricing
from terning.core.access import room_to_manage
from terning.core.callers import Caller
from terning.core.grants import Grant, Role, read_grants, token_hash
from terning.core.idempotency import idempotent, without_result
from terning.core.ids import could_be_id, new_id
from terning.core.service import Service
from terning.db.tables import tokens
from terning.errors import NotFoundError
from terning.ledger.chains import Room
from terning.records.texts import same_name
from terning.rooms.tokens import WITH_PLAYERS, AddGrant, RevokeGrants, check_may_show, make_token

_MANAGING = "Managing players"


class Invitation(NamedTuple):
    player: Grant
    token: str
    name_taken: bool
    """Whether an earlier player of the room has the same name."""


def create_player(service: Service, caller: Caller, room_id: str, name: str, may_set_ref: bool) -> Invitation:
    room, player_id = room_to_manage(service, caller, room_id, _MANAGING).room, new_id()
    token = make_token(service, caller, Role.PLAYER, player_id)
    player = _add_player(
        service, caller, AddGrant(player_id, token_hash(token), Role.PLAYER, name, room, may_set_ref)
    )
    if caller.is_replay:
        token = make_token(service, caller, Role.PLAYER, player.id)
        check_may_show(token, player, player.created_at)
    earlier = (other for other in read_players(service, caller, room) if other.number < player.number)
    return Invitation(player, token, any(same_name(other.name, name) for other in earlier))


def _find_player(service: Service, _caller: Caller, player_id: str) -> Grant:
    with service.database.read() as connection:
        found = read_grants(connection, tokens.c.id == player_id) if could_be_id(player_id) else []
    if not found or found[0].role != Role.PLAYER:
        raise _unknown()
    return found[0]


@idempotent(attrgetter("id"), _find_player)
def _add_player(_service: Service, _caller: Caller, write: AddGrant) -> AddGrant:
    return write


def list_players(service: Service, caller: Caller, room_id: str) -> list[Grant]:
    return read_players(service, caller, room_to_manage(service, caller, room_id, _MANAGING).room)


def read_players(service: Service, caller: Caller, *of_rooms: Room) -> list[Grant]:
    """The rooms' players, oldest first, whoever asks."""
    in_rooms = tokens.c.room.in_([room.number for room in of_rooms])
    with service.database.read() as connection:
        players = read_grants(connection, in_rooms, tokens.c.role == Role.PLAYER)
    caller.meter.debit(pricing.of_searching(len(players)))
    return players


def has_players(service: Service, room: Room) -> bool:
    """Whether the room has had a player, for whom a name that its owner typed could be mistaken."""
    with service.database.read() as connection:
        return connection.execute(WITH_PLAYERS.query, {"keys": [room.number]}).first() is not None


def get_player(service: Service, caller: Caller, room_id: str, player_id: str) -> Grant:
    room = room_to_manage(service, caller, room_id, _MANAGING).room
    player = _find_player(service, caller, player_id)
    if player.room != room.number:
        raise _unknown()
    return player


@without_result
def revoke_player(service: Service, caller: Caller, room_id: str, player_id: str) -> RevokeGrants:
    return RevokeGrants([get_player(service, caller, room_id, player_id)])


def _unknown() -> NotFoundError:
    return NotFoundError("This room has no player with this id.")
