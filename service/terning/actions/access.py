"""What a caller may do in a room, and what a caller may see. Every outlet for a roll goes through `see`."""

from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from terning.actions.callers import Caller
from terning.records.kinds import ANYONE, OWNER
from terning.refusals import ForbiddenError, UnauthenticatedError
from terning.settings import Settings
from terning.store.grants import Grant, Role
from terning.store.log import StoredRecord
from terning.store.rolls import StoredRoll, hides_name
from terning.store.rooms import Room, RoomState
from terning.store.spans import NO_GRANT


class Stub(NamedTuple):
    """All that is told of a roll to someone from whom it is hidden."""

    id: str
    room: Room
    seq: int
    created_at: str
    player: str | None
    ref: str | None
    is_open: bool
    erased: bool
    records: Sequence[StoredRecord]
    seeds: Sequence[StoredRecord]


Seen = StoredRoll | Stub


def owns(caller: Caller, room: Room) -> bool:
    grant = caller.grant
    if grant is None:
        return caller.is_operator
    return grant.id == room.site_key or (grant.role == Role.OWNER and grant.room == room.number)


def playing_as(caller: Caller, room: Room) -> Grant | None:
    grant = caller.grant
    return grant if grant and grant.role == Role.PLAYER and grant.room == room.number else None


def is_member(caller: Caller, room: Room) -> bool:
    return owns(caller, room) or playing_as(caller, room) is not None


def as_outsider(caller: Caller, room: Room) -> str | None:
    """The `outsider` of a span that must tell the caller no more names than `see` does."""
    if room.is_lobby or is_privy(caller, room, None):
        return None
    return caller.grant.id if caller.grant and not caller.wants_stubs else NO_GRANT


def may_read(caller: Caller, state: RoomState) -> bool:
    return not state.members_only or is_member(caller, state.room)


def require_reader(caller: Caller, state: RoomState) -> None:
    if not may_read(caller, state):
        refuse(caller, "This room is for its members. Reading it takes its owner's token or a player's.")


def is_privy(caller: Caller, room: Room, private_to: str | None) -> bool:
    """Whether the caller may see, and reveal, a hidden roll that is private to this player or to none."""
    may = owns(caller, room) or (caller.grant is not None and caller.grant.id == private_to)
    return may and not caller.wants_stubs


def may_see(caller: Caller, roll: StoredRoll) -> bool:
    return not roll.hidden or is_privy(caller, roll.room, roll.private_to)


def see(caller: Caller, roll: StoredRoll) -> Seen:
    if may_see(caller, roll):
        return roll
    return Stub(
        id=roll.id,
        room=roll.room,
        seq=roll.seq,
        created_at=roll.body.time,
        player=None if hides_name(roll.settings) else roll.player,
        ref=roll.settings.ref,
        is_open=roll.is_open,
        erased=roll.erased,
        records=[record.withheld() for record in roll.records],
        seeds=[record.withheld() for record in roll.seeds],
    )


def roller_in(settings: Settings, caller: Caller, room: Room) -> str:
    """The `by` of a roll that this caller makes here."""
    if room.is_lobby:
        require_admission(settings, caller, "Rolling in the lobby")
        return ANYONE
    if owns(caller, room):
        return OWNER
    player = playing_as(caller, room)
    return player.id if player else refuse(caller, "Rolling in a room takes its owner's token or a player's.")


def require_owner(caller: Caller, room: Room, doing: str) -> None:
    if not owns(caller, room):
        refuse(caller, f"{doing} takes the token of the room's owner.")


def require_admission(settings: Settings, caller: Caller, doing: str) -> None:
    if settings.keys_required:
        require_site_key(caller, f"{doing} on this server")


def require_site_key(caller: Caller, doing: str) -> str:
    return caller.site_key or refuse(caller, f"{doing} takes a site key, which the server's operator makes.")


def refuse(caller: Caller, detail: str) -> NoReturn:
    if caller.grant is None:
        raise UnauthenticatedError(f"{detail} Send it as `Authorization: Bearer TOKEN`.")
    raise ForbiddenError(detail)
