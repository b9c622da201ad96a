"""Rooms, their players and their erasures."""

from marshmallow import Schema, fields, validate

from terning.api.outputs import examples
from terning.api.outputs.of_rolls import Paged, Record
from terning.api.outputs.shorthand import flag, list_of, maybe_text, one_of, text, whole


class Room(Schema):
    id = text(
        "Unguessable. Whoever has it can read the room, unless that is `members_only`.", examples.ROOM_ID
    )
    name = maybe_text("Its name.", "Friday Yatzy")
    url = text("The room's page.", examples.ROOM_URL)
    created_at = text("In UTC.", examples.TIME)
    last_seq = whole("The number of its newest roll, or 0.", 0)
    ref = text("Its site's own id for it. Only its owner and its site see this.", "game-1042", required=False)
    closed = flag("True once it takes no more rolls.", True, required=False)
    members_only = flag("True if only its tokens and its site key can read it.", True, required=False)


class Visitor(Schema):
    role = text("What your token is here.", "owner", validate=validate.OneOf(["anyone", "owner", "player"]))
    id = maybe_text("A player's id.", None)
    name = maybe_text("A player's name.", None)


class VisitedRoom(Room):
    you = one_of(Visitor, "Who is asking.")


class CreatedRoom(Room):
    owner_token = text("Shown only here. Only its hash is kept.", examples.OWNER_TOKEN)


class OwnerToken(Schema):
    owner_token = text("Shown only here. Only its hash is kept.", examples.OWNER_TOKEN)


class RoomPage(Paged):
    data = list_of(Room, "Newest first.")


class Player(Schema):
    id = text("The `by` of this player's rolls.", examples.PLAYER_ID)
    name = maybe_text("Null once erased.", "Red")
    revoked = flag("Whether the token has been taken back.", False)
    created_at = text("In UTC.", examples.TIME)
    may_set_ref = flag("True if the token can give a roll a `ref`.", True, required=False)


class CreatedPlayer(Player):
    token = text("Shown only here. Only its hash is kept.", examples.PLAYER_TOKEN)
    url = text(
        "The room's page, with the token in its fragment, which browsers do not send.",
        f"{examples.ROOM_URL}#token={examples.PLAYER_TOKEN}",
    )
    name_taken = flag("True if an earlier player of the room has this name too.", True, required=False)


class PlayerPage(Paged):
    data = list_of(Player, "All of them, oldest first.")


class Erasure(Schema):
    rolls = whole("How many rolls lost their text.", 0)
    players = whole("How many players were revoked. With `rolls` 0 too, the room had no such name.", 1)
    record = one_of(
        Record,
        "The log's entry on it, or the first of several. Null when there was no text to erase.",
        None,
        nullable=True,
    )
    mentions = list_of(
        fields.String,
        "For a name: the ids of the rolls that still hold it in a label or a face, or in another case.",
        required=False,
    )
    namesakes = list_of(fields.String, "The ids of the players who have it in another case.", required=False)
    in_room_name = flag("True if the room's name still holds it.", True, required=False)


class RoomErasure(Erasure):
    room = text("The room's id.", examples.ROOM_ID)


class SiteErasure(Schema):
    rooms = list_of(RoomErasure, "Each room in which the name stood or stands.")
