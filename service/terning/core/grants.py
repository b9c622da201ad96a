"""What tokens stand for: a room's owner, a player or a site. Of a token itself only the hash is kept."""

import hashlib
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, select

from terning.db.statements import Lookup
from terning.db.tables import tokens
from terning.errors import BadTokenError
from terning.ledger.transaction import Transaction


class Role(StrEnum):
    OWNER = "owner"
    PLAYER = "player"
    SITE = "site"


class Grant(NamedTuple):
    """What a token stands for. A new token for the same grant has a new `hash`, and keeps the rest."""

    number: int
    id: str
    hash: bytes
    role: str
    room: int | None
    name: str | None
    created_at: int
    revoked: bool
    may_set_ref: bool = False
    """Whether a player may give a roll a `ref`."""


_GRANTS = select(*tokens.c[Grant._fields])
_BY_HASH = _GRANTS.where(tokens.c.hash == bindparam("hash"))
# By a grant's id, its token's hash and whether that is revoked.
TOKENS = Lookup.by(tokens.c.id, tokens.c.hash, tokens.c.revoked)


def find_grant_by_hash(connection: Connection, token_hash: bytes) -> Grant | None:
    row = connection.execute(_BY_HASH, {"hash": token_hash}).first()
    return Grant(*row) if row else None


def read_grants(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[Grant]:
    query = _GRANTS.where(*conditions).order_by(tokens.c.number).limit(limit)
    return [Grant(*row) for row in connection.execute(query)]


def check_token(transaction: Transaction, grant: Grant) -> None:
    """Raise unless the token that a write was planned with still works."""
    if tuple(transaction.find(TOKENS, grant.id) or ()) != (grant.hash, False):
        raise BadTokenError


def token_hash(token: str) -> bytes:
    """What is stored of a token. Tokens are long and random, so a fast hash with no salt is enough."""
    return hashlib.sha256(token.encode()).digest()
