"""Rooms and their players, from making a room to deleting it."""

from typing import Any, cast

from flask import Blueprint, Response

from terning.api import inputs, outputs
from terning.api.context import public_url, service
from terning.api.operations import delete, get, patch, post
from terning.api.present import if_set, player_json, record_json, room_json, room_url
from terning.api.responses import created, json_response, page_response
from terning.core.access import find_room, owns, playing_as, room_to_read
from terning.core.callers import Caller
from terning.rooms import delete as deletion
from terning.rooms import erase, manage, players, tokens
from terning.rooms.mentions import Traces, search_room

blueprint = Blueprint("rooms", __name__, url_prefix="/v1")


@post(
    blueprint,
    "/rooms",
    "create_room",
    schema=inputs.NewRoom,
    response=outputs.CreatedRoom,
    status=201,
    refusals=(403, 409, 410),
    example={"name": "Friday Yatzy"},
)
def create_room(caller: Caller, **settings: Any) -> Response:
    """Make a room

    There is no sign-up. A site key that makes a room acts as its owner too.
    """
    state, token = manage.create_room(service(), caller, **settings)
    return created(room_json(caller, state, public_url()) | {"owner_token": token}, _address(state.room.id))


@get(
    blueprint,
    "/rooms",
    schema=inputs.RoomsQuery,
    response=outputs.RoomPage,
    refusals=(404,),
    needs_token=True,
)
def list_rooms(caller: Caller, limit: int, before: str | None = None, ref: str | None = None) -> Response:
    """List a site key's rooms"""
    states = manage.list_rooms(service(), caller, ref, before, limit + 1)
    onward = {"before": states[limit - 1].room.id} if len(states) > limit else None
    return page_response([room_json(caller, state, public_url()) for state in states[:limit]], onward)


@get(blueprint, "/rooms/<room>", response=outputs.VisitedRoom)
def get_room(caller: Caller, room: str) -> Response:
    """Get a room"""
    state = room_to_read(service(), caller, room)
    if player := playing_as(caller, state.room):
        you = {"role": "player", "id": player.id, "name": player.name}
    else:
        you = {"role": "owner" if owns(caller, state.room) else "anyone", "id": None, "name": None}
    more = if_set(you=you, has_players=players.has_players(service(), state.room))
    return json_response(room_json(caller, state, public_url()) | more)


@patch(
    blueprint,
    "/rooms/<room>",
    "update_room",
    schema=inputs.RoomUpdate,
    response=outputs.Room,
    refusals=(409,),
    example={"name": "Saturday Yatzy"},
    needs_token=True,
)
def update_room(caller: Caller, room: str, changes: list[tuple[str, Any]]) -> Response:
    """Rename a room, or change who may read it

    The old name is erased. Turning `members_only` on ends the event streams of all but members.
    """
    state = manage.update_room(service(), caller, room, cast(manage.RoomChanges, dict(changes)))
    return json_response(room_json(caller, state, public_url()))


@post(blueprint, "/rooms/<room>/close", "close_room", response=outputs.Room, needs_token=True)
def close_room(caller: Caller, room: str) -> Response:
    """Close a room

    It takes no roll or reroll after this, for good. Open rolls can still be finished, and reveals and
    erasures go on.
    """
    deletion.close_room(service(), caller, room)
    return json_response(room_json(caller, find_room(service(), room), public_url()))


@delete(blueprint, "/rooms/<room>", status=204, needs_token=True)
def delete_room(caller: Caller, room: str) -> Response:
    """Delete a room

    It is closed, its text is erased and its tokens are revoked. The room and its rolls are then a 410.
    Only its export still answers, with hidden rolls withheld, so that nobody can destroy the evidence.
    """
    deletion.delete_room(service(), caller, room)
    return Response(status=204)


@post(
    blueprint,
    "/rooms/<room>/owner-token",
    "replace_owner_token",
    response=outputs.OwnerToken,
    status=201,
    refusals=(409,),
    needs_token=True,
    needs_random_key=True,
)
def replace_owner_token(caller: Caller, room: str) -> Response:
    """Replace the owner's token

    The old one stops at once. Send an Idempotency-Key of at least 22 random characters: if the response is
    lost, the old token and that key get the new token again for an hour.
    """
    return created({"owner_token": tokens.replace_owner_token(service(), caller, room)}, _address(room))


@post(
    blueprint,
    "/rooms/<room>/players",
    "create_player",
    schema=inputs.NewPlayer,
    response=outputs.CreatedPlayer,
    status=201,
    refusals=(409,),
    example={"name": "Red"},
    needs_token=True,
)
def create_player(caller: Caller, room: str, name: str, may_set_ref: bool = False) -> Response:
    """Give a player a token

    It rolls in this room under this name, and does nothing else.
    """
    player, token, name_taken = players.create_player(service(), caller, room, name, may_set_ref)
    secrets = {"token": token, "url": f"{room_url(room, public_url())}#token={token}"}
    return created(
        player_json(player) | secrets | if_set(name_taken=name_taken), f"{_address(room)}/players/{player.id}"
    )


@get(blueprint, "/rooms/<room>/players", response=outputs.PlayerPage, needs_token=True)
def list_players(caller: Caller, room: str) -> Response:
    """List a room's players"""
    return page_response(
        [player_json(player) for player in players.list_players(service(), caller, room)], None
    )


@get(blueprint, "/rooms/<room>/players/<player>", response=outputs.Player, needs_token=True)
def get_player(caller: Caller, room: str, player: str) -> Response:
    """Get a player"""
    return json_response(player_json(players.get_player(service(), caller, room, player)))


@delete(blueprint, "/rooms/<room>/players/<player>", status=204, needs_token=True)
def revoke_player(caller: Caller, room: str, player: str) -> Response:
    """Revoke a player's token

    The player's rolls stay.
    """
    players.revoke_player(service(), caller, room, player)
    return Response(status=204)


@post(
    blueprint,
    "/rooms/<room>/erase",
    "erase_player",
    schema=inputs.Erase,
    response=outputs.Erasure,
    example={"player": "Red"},
    needs_token=True,
)
def erase_in_room(
    caller: Caller,
    room: str,
    player: str | None = None,
    roll: str | None = None,
    **_all_text: bool,
) -> Response:
    """Erase a name, a turn's text or all text

    The names, labels and named faces of those rolls go, for good, and players whose name is erased are
    revoked. The dice stay, and still verify.
    """
    erasure = erase.erase(service(), caller, room, erase.Selection(player=player, turn=roll))
    left = search_room(service(), caller, find_room(service(), room), player) if player else Traces()
    return json_response(_erasure_json(erasure, left))


@post(
    blueprint,
    "/erase",
    "erase_everywhere",
    schema=inputs.EraseEverywhere,
    response=outputs.SiteErasure,
    example={"player": "Red", "dry_run": True},
    needs_token=True,
)
def erase_everywhere(caller: Caller, player: str, dry_run: bool = False) -> Response:
    """Erase a name in all of a site key's rooms

    The response lists each room in which the name stood, or still stands in a label, in another case or in
    the room's name.
    """
    by_room = erase.erase_everywhere(service(), caller, player, dry_run=dry_run)
    return json_response({"rooms": [{"room": room} | _erasure_json(*each) for room, each in by_room.items()]})


def _erasure_json(erasure: erase.Erasure, left: Traces) -> dict[str, Any]:
    return {
        "rolls": erasure.rolls,
        "players": erasure.players,
        "record": erasure.record and record_json(erasure.record),
        **if_set(mentions=left.mentions, namesakes=left.namesakes, in_room_name=left.in_room_name),
    }


def _address(room_id: str) -> str:
    return f"{public_url()}/v1/rooms/{room_id}"
