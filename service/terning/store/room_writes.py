"""The writes that make and change rooms, and give and take back tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypedDict, TypeVar

from sqlalchemy import Table, bindparam, func, literal_column, select, union_all, update

from terning.refusals import BadTokenError, ConflictError
from terning.store.grants import Grant, Role
from terning.store.index_keys import ref_key
from terning.store.lookups import Lookup, Need
from terning.store.rooms import Room, RoomState
from terning.store.tables import room_names, rooms, tokens
from terning.store.transaction import CHAINS, Transaction, Write

T = TypeVar("T")

# By a table's name, the number that its next row gets.
NEXT_NUMBERS = Lookup(
    union_all(
        *(
            select(literal_column(f"'{table.name}'"), func.coalesce(func.max(table.c.number) + 1, 0))
            for table in (rooms, room_names, tokens)
        )
    ),
    takes_keys=False,
)
# By a grant's id, its token's hash and whether that is revoked.
TOKENS = Lookup.by(tokens.c.id, tokens.c.hash, tokens.c.revoked)
_ROOM_REFS = Lookup.by(rooms.c.ref_key, rooms.c.id)
# Has a row for each room that has had a player.
_WITH_PLAYERS = Lookup(
    select(tokens.c.room, func.count())
    .where(tokens.c.room.in_(bindparam("keys", expanding=True)), tokens.c.role == Role.PLAYER.value)
    .group_by(tokens.c.room)
)
_CLEAR_NAMES = update(room_names).where(
    room_names.c.room == bindparam("of_room"),
    room_names.c.name.is_not(None),
    room_names.c.number < bindparam("before"),
)
_UPDATE_TOKENS = update(tokens).where(tokens.c.id.in_(bindparam("ids", expanding=True)))


def check_token(transaction: Transaction, grant: Grant) -> None:
    """Raise unless the token that a write was planned with still works."""
    if tuple(transaction.find(TOKENS, grant.id) or ()) != (grant.hash, False):
        raise BadTokenError


def revoke(transaction: Transaction, grants: Sequence[Grant], **also: None) -> None:
    for grant in grants:
        transaction.note(TOKENS, grant.id, grant.hash, True)
    if grants:
        transaction.run(_UPDATE_TOKENS, ids=[grant.id for grant in grants], revoked=True, **also)


def next_number(transaction: Transaction, table: Table) -> int:
    [number] = transaction.find(NEXT_NUMBERS, table.name) or [0]
    return int(number)


def _take_number(transaction: Transaction, table: Table) -> int:
    number = next_number(transaction, table)
    transaction.note(NEXT_NUMBERS, table.name, number + 1)
    return number


def set_room_name(transaction: Transaction, room: Room, name: str | None) -> None:
    """Erase the room's name, and give it this one. The write needs `NEXT_NUMBERS`."""
    transaction.run(_CLEAR_NAMES, of_room=room.number, before=next_number(transaction, room_names), name=None)
    _add_room_name(transaction, room, name)


def _add_room_name(transaction: Transaction, room: Room, name: str | None) -> None:
    if name:
        row = {"number": _take_number(transaction, room_names), "room": room.number, "name": name}
        transaction.insert(room_names, row)


@dataclass(frozen=True)
class NoChange(Write[T], Generic[T]):
    """For a request that finds its work done. Its token and its idempotency key are still dealt with."""

    result: T

    def needs(self) -> tuple[()]:
        return ()

    def apply(self, transaction: Transaction) -> T:
        return self.result


@dataclass(frozen=True)
class AddGrant(Write[Grant]):
    id: str
    token_hash: bytes
    role: Role
    name: str | None = None
    room: Room | None = None
    may_set_ref: bool = False

    def needs(self) -> Iterator[Need]:
        yield NEXT_NUMBERS, tokens.name
        if self.room:
            yield CHAINS, self.room.number

    def apply(self, transaction: Transaction) -> Grant:
        if self.room:
            transaction.update_chain(self.room)
        number, room = _take_number(transaction, tokens), self.room.number if self.room else None
        if self.role == Role.PLAYER:
            transaction.note(_WITH_PLAYERS, room, 1)
        grant = Grant(
            number,
            self.id,
            self.token_hash,
            self.role,
            room,
            self.name,
            transaction.now,
            False,
            self.may_set_ref,
        )
        transaction.insert(tokens, grant._asdict())
        return grant


@dataclass(frozen=True)
class AddRoom(Write[RoomState]):
    """`owner` is the id of its owner's grant and the hash of that token. Only the lobby has none."""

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
        room = Room(_take_number(transaction, rooms), self.id, self.site_key)
        row = {"created_at": transaction.now, "ref": self.ref, "ref_key": key}
        transaction.insert(rooms, room._asdict() | row)
        _add_room_name(transaction, room, self.name)
        transaction.begin_chain(room, members_only=self.members_only)
        if self.owner:
            AddGrant(*self.owner, Role.OWNER, room=room).apply(transaction)
        return RoomState(room, self.name, self.ref, transaction.now, members_only=self.members_only)


class RoomChanges(TypedDict, total=False):
    name: str | None
    members_only: bool


@dataclass(frozen=True)
class UpdateRoom(Write[None]):
    room: Room
    changes: RoomChanges

    def needs(self) -> Iterator[Need]:
        yield from ((CHAINS, self.room.number), (NEXT_NUMBERS, room_names.name))
        if self.changes.get("members_only"):
            yield _WITH_PLAYERS, self.room.number

    def apply(self, transaction: Transaction) -> None:
        room, was_members_only = self.room, transaction.chain(self.room).members_only
        members_only = self.changes.get("members_only", was_members_only)
        shuts_out = members_only and not was_members_only
        if shuts_out and (room.site_key or transaction.find(_WITH_PLAYERS, room.number)):
            raise ConflictError(
                "A room that has had a player or a site key stays open to all, so that nobody can bury a "
                "game's record. Make a new room with `members_only`.",
                field="members_only",
            )
        transaction.update_chain(room, members_only=members_only)
        if "name" in self.changes:
            set_room_name(transaction, room, self.changes["name"])


@dataclass(frozen=True)
class RevokeGrants(Write[None]):
    grants: Sequence[Grant]

    def needs(self) -> tuple[()]:
        return ()

    def apply(self, transaction: Transaction) -> None:
        revoke(transaction, self.grants)


class Replacement(NamedTuple):
    time: int
    old_hash: bytes


@dataclass(frozen=True)
class ReplaceToken(Write[Replacement]):
    """Gives a grant a new token, also if it was revoked."""

    grant: Grant
    token_hash: bytes
    room: Room | None = None

    def needs(self) -> Iterator[Need]:
        if self.room:
            yield CHAINS, self.room.number

    def apply(self, transaction: Transaction) -> Replacement:
        if self.room:
            transaction.update_chain(self.room)
        transaction.note(TOKENS, self.grant.id, self.token_hash, False)
        transaction.run(_UPDATE_TOKENS, ids=[self.grant.id], hash=self.token_hash, revoked=False)
        return Replacement(transaction.now, self.grant.hash)
