"""Rooms and their players. Nothing here is signed, so these answers are the server's word."""

from collections.abc import Iterator
from typing import Unpack, cast

from terning.client.exceptions import ApiError
from terning.client.models import CreatedPlayer, CreatedRoom, Erasure, Player, Room, RoomChanges, SiteErasure
from terning.client.transport import Transport, room_path, segment

_GONE = 410


class RoomCalls:
    _transport: Transport

    def create_room(
        self,
        *,
        name: str | None = None,
        ref: str | None = None,
        members_only: bool = False,
        idempotency_key: str | None = None,
    ) -> CreatedRoom:
        """`ref` is your own id for the game, and takes a site key."""
        body = {"name": name, "ref": ref, "members_only": members_only or None}
        return cast(CreatedRoom, self._transport.post_once("/v1/rooms", body, idempotency_key))

    def get_room(self, room: str) -> Room:
        return cast(Room, self._transport.get(room_path(room)))

    def rooms(self, *, ref: str | None = None) -> Iterator[Room]:
        """A site key's rooms, newest first."""
        return self._transport.pages("/v1/rooms", {"ref": ref})

    def update_room(self, room: str, **changes: Unpack[RoomChanges]) -> Room:
        """Change the fields that are given. A `name` of None takes the name away."""
        return cast(Room, self._transport.patch(room_path(room), changes))

    def close_room(self, room: str) -> Room:
        """Allow no new roll, for good."""
        return cast(Room, self._transport.post(room_path(room, "/close")))

    def delete_room(self, room: str) -> None:
        """Leave nothing of the room but its export. A room that is gone already is no error."""
        try:
            self._transport.delete(room_path(room))
        except ApiError as error:
            if error.status != _GONE:
                raise

    def erase(
        self, room: str, *, player: str | None = None, roll: str | None = None, all_text: bool = False
    ) -> Erasure:
        """Erase the names, labels and faces of one player, of one roll's turn, or of the whole room."""
        body = {"player": player, "roll": roll, "all_text": all_text or None}
        return cast(Erasure, self._transport.post_once(room_path(room, "/erase"), body))

    def erase_everywhere(self, *, player: str, dry_run: bool = False) -> SiteErasure:
        """Erase a name in all of a site key's rooms. Two people may share one, so look with `dry_run`."""
        return cast(
            SiteErasure, self._transport.post_once("/v1/erase", {"player": player, "dry_run": dry_run})
        )

    def replace_owner_token(self, room: str, *, idempotency_key: str | None = None) -> dict[str, str]:
        """Stop the owner's token at once. The answer has the new `owner_token`, for `with_token`."""
        return cast(
            dict[str, str], self._transport.post_once(room_path(room, "/owner-token"), {}, idempotency_key)
        )

    def add_player(
        self, room: str, *, name: str, may_set_ref: bool = False, idempotency_key: str | None = None
    ) -> CreatedPlayer:
        """With `may_set_ref` the player can take any `ref`: an opponent's turn, or their own next one."""
        body = {"name": name, "may_set_ref": may_set_ref or None}
        return cast(
            CreatedPlayer, self._transport.post_once(room_path(room, "/players"), body, idempotency_key)
        )

    def players(self, room: str) -> list[Player]:
        return list(self._transport.pages(room_path(room, "/players"), {}))

    def get_player(self, room: str, player_id: str) -> Player:
        return cast(Player, self._transport.get(room_path(room, f"/players/{segment(player_id)}")))

    def revoke_player(self, room: str, player_id: str) -> None:
        self._transport.delete(room_path(room, f"/players/{segment(player_id)}"))
