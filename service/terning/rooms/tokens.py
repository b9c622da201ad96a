"""Giving, replacing and revoking tokens: an owner's, and the site keys that only the operator manages."""

import secrets
from base64 import urlsafe_b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlalchemy import bindparam, exists, select, update

from terning.core.access import find_room, room_to_manage
from terning.core.callers import Caller, identify_operator
from terning.core.grants import TOKENS, Grant, Role, read_grants, token_hash
from terning.core.idempotency import Claim, accept_replay, find_claim, idempotent
from terning.core.ids import new_id
from terning.core.service import Service
from terning.db.statements import Lookup, Need
from terning.db.tables import rooms, tokens
from terning.errors import BadTokenError, ConflictError, NotFoundError
from terning.ledger.chains import CHAINS, Room
from terning.ledger.transaction import NEXT_NUMBERS, Transaction, Write, now

_REPLAY_MILLISECONDS = 3_600_000

_GRANTS_PER_STEP = 500
# Has a row for each room that has had a player.
WITH_PLAYERS = Lookup(
    select(rooms.c.number, rooms.c.id).where(
        rooms.c.number.in_(bindparam("keys", expanding=True)),
        exists().where(tokens.c.room == rooms.c.number, tokens.c.role == Role.PLAYER.value),
    )
)
_UPDATE_TOKENS = update(tokens).where(tokens.c.id.in_(bindparam("ids", expanding=True)))


def make_token(service: Service, caller: Caller, role: Role, resource: str) -> str:
    """A new token. With an idempotency key it is derived from that, so that a replay can give it again."""
    key = caller.idempotency_key
    secret = key.hash(service, caller.grant, "token", resource) if key else secrets.token_bytes(32)
    return f"{role}_{urlsafe_b64encode(secret).decode().rstrip('=')}"


def check_may_show(token: str, grant: Grant | None, made_at: int) -> None:
    """Raise unless a replay may give this token again."""
    if grant is None or grant.revoked or grant.hash != token_hash(token):
        raise ConflictError("This Idempotency-Key made a token that has since been revoked or replaced.")
    if not _is_recent(made_at):
        raise ConflictError(
            "This Idempotency-Key was used over an hour ago, so its token is not shown again."
        )


def _is_recent(made_at: int) -> bool:
    return now() - made_at <= _REPLAY_MILLISECONDS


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
        number, room = transaction.take_number(tokens), self.room.number if self.room else None
        if self.room and self.role == Role.PLAYER:
            transaction.note(WITH_PLAYERS, room, self.room.id)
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
class RevokeGrants(Write[None]):
    grants: Sequence[Grant]

    def needs(self) -> tuple[()]:
        return ()

    def apply(self, transaction: Transaction) -> None:
        revoke(transaction, self.grants)


def revoke(transaction: Transaction, grants: Sequence[Grant], **also: None) -> None:
    for grant in grants:
        transaction.note(TOKENS, grant.id, grant.hash, True)
    if grants:
        transaction.run(_UPDATE_TOKENS, ids=[grant.id for grant in grants], revoked=True, **also)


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


def find_owner(service: Service, room: Room) -> Grant | None:
    """The grant of the room's owner. The lobby has none."""
    with service.database.read() as connection:
        found = read_grants(connection, tokens.c.room == room.number, tokens.c.role == Role.OWNER, limit=1)
    return found[0] if found else None


def replace_owner_token(service: Service, caller: Caller, room_id: str) -> str:
    """Give the owner a new token. For an hour the old one, with the same idempotency key, gets it again."""
    room = find_room(service, room_id).room
    asker, purpose = caller, f"{room.id}/replacement"
    try:
        token = make_token(service, asker, Role.OWNER, purpose)
        replacement = _replace(service, caller, room_id, token_hash(token))
    except BadTokenError:
        asker = replace(caller, grant=find_owner(service, room))
        replacement = _replay_for_old_token(service, asker)
        token = make_token(service, asker, Role.OWNER, purpose)
    if caller.is_replay:
        check_may_show(token, find_owner(service, room), replacement.time)
    return token


def _name_replacement(replacement: Replacement) -> str:
    return f"{replacement.time}/{replacement.old_hash.hex()}"


def _recall_replacement(_service: Service, _caller: Caller, resource: str) -> Replacement:
    time, _, old_hash = resource.partition("/")
    return Replacement(int(time), bytes.fromhex(old_hash))


@idempotent(_name_replacement, _recall_replacement)
def _replace(service: Service, caller: Caller, room_id: str, new_hash: bytes) -> ReplaceToken:
    room = room_to_manage(service, caller, room_id, "Replacing the owner's token").room
    owner = find_owner(service, room)
    if owner is None:
        raise ConflictError("The lobby has no owner.")
    return ReplaceToken(owner, new_hash, room)


def _replay_for_old_token(service: Service, owner: Caller) -> Replacement:
    """What this key did for the owner, if that was to replace the very token that the request carries."""
    key = owner.idempotency_key
    claim = Claim.of(service, key, owner.grant) if key and owner.grant else None
    earlier = claim and find_claim(service, claim)
    if not (key and claim and earlier and earlier.request == claim.request):
        raise BadTokenError
    replacement = _recall_replacement(service, owner, earlier.resource)
    if replacement.old_hash != owner.token_hash or not _is_recent(replacement.time):
        raise BadTokenError
    accept_replay(owner, key)
    return replacement


def create_site_key(service: Service, name: str) -> tuple[Grant, str]:
    token = _new_key(service)
    return service.writer.commit(AddGrant(new_id(), token_hash(token), Role.SITE, name)), token


def list_site_keys(service: Service) -> list[Grant]:
    with service.database.read() as connection:
        return read_grants(connection, tokens.c.room.is_(None))


def find_site_key(service: Service, given: str) -> Grant:
    """The site key with this id or name, or this very key, which may be all that is known of a leak."""
    leaked = token_hash(given) if given.isascii() else None
    matches = [key for key in list_site_keys(service) if given in (key.id, key.name) or key.hash == leaked]
    chosen = [key for key in matches if not key.revoked] or matches
    if not chosen:
        raise NotFoundError("No site key has this id or name. `terning keys list` shows them.")
    if len(chosen) > 1:
        raise ConflictError("Several site keys have this name. Give the id that `terning keys list` shows.")
    return chosen[0]


def revoke_site_key(service: Service, key: Grant) -> None:
    service.writer.commit(RevokeGrants([key]))


def rotate_site_key(service: Service, key: Grant) -> str:
    """A new key with the same id, and so the same rooms, quota and idempotency keys."""
    token = _new_key(service)
    service.writer.commit(ReplaceToken(key, token_hash(token)))
    return token


def revoke_owners(service: Service, key: Grant) -> int:
    """Revoke the owner's token of each of the key's rooms, and count them."""
    in_its_rooms = tokens.c.room.in_(select(rooms.c.number).where(rooms.c.site_key == key.id))
    with service.database.read() as connection:
        owners = read_grants(connection, in_its_rooms, tokens.c.role == Role.OWNER, ~tokens.c.revoked)
    for start in range(0, len(owners), _GRANTS_PER_STEP):
        service.writer.commit(RevokeGrants(owners[start : start + _GRANTS_PER_STEP]))
    return len(owners)


def _new_key(service: Service) -> str:
    return make_token(service, identify_operator(service), Role.SITE, "")
