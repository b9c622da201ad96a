"""Who is calling: the grant that a token stands for, and whose quota pays."""

import hashlib
from dataclasses import dataclass

from terning.refusals import BadTokenError
from terning.runtime.quota import Meter
from terning.runtime.service import Service
from terning.store import grants
from terning.store.grants import Grant, Role


@dataclass(frozen=True, slots=True)
class Caller:
    """With a `token_hash` but no `grant`, the token is bad. An operator has every right, and no token."""

    meter: Meter
    token_hash: bytes | None = None
    grant: Grant | None = None
    is_operator: bool = False
    wants_stubs: bool = False
    """Whether to be shown only stubs of hidden rolls, whatever the token allows."""

    @property
    def site_key(self) -> str | None:
        return self.grant.id if self.grant and self.grant.role == Role.SITE else None

    def require_good_token(self) -> None:
        """To send no token at all is fine here."""
        if self.token_hash and not self.grant:
            raise BadTokenError


def identify(service: Service, token: str | None, address: str, *, from_memory: bool = False) -> Caller:
    """`from_memory` saves a query, but may give a grant that is revoked by now. It is for writes alone."""
    if token is None:
        return Caller(service.quota.meter(address))
    hashed = token_hash(token)
    grant = (service.known_grants.get(hashed) if from_memory else None) or _look_up(service, hashed)
    if grant and grant.role == Role.SITE:
        return Caller(service.quota.meter(grant.id, is_site=True), hashed, grant)
    return Caller(service.quota.meter(address), hashed, grant)


def the_operator(service: Service) -> Caller:
    return Caller(service.quota.meter(None), is_operator=True)


def confirm_token(service: Service, caller: Caller) -> None:
    """Raise unless the caller's token, if there is one, works at this moment."""
    caller.require_good_token()
    if caller.token_hash and not _look_up(service, caller.token_hash):
        raise BadTokenError


def token_hash(token: str) -> bytes:
    """Tokens are long and random, so a fast hash with no salt is enough."""
    return hashlib.sha256(token.encode()).digest()


def _look_up(service: Service, hashed: bytes) -> Grant | None:
    with service.database.read() as connection:
        grant = grants.find_by_hash(connection, hashed)
    if grant is None or grant.revoked:
        service.known_grants.pop(hashed, None)
        return None
    service.known_grants[hashed] = grant
    return grant
