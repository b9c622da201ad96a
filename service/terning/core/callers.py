"""Who is calling: the grant that a token stands for, whose quota pays, and any idempotency key."""

from dataclasses import dataclass

from terning.core.grants import Grant, Role, find_grant_by_hash, token_hash
from terning.core.pricing import Price
from terning.core.rate_limit import Meter
from terning.core.service import Service
from terning.core.shares import MemoryShare
from terning.errors import BadTokenError


@dataclass(slots=True)
class IdempotencyKey:
    """A request's key, and a fingerprint that is the same whenever the request is."""

    key: str
    fingerprint: str
    replayed: bool = False

    def hash(self, service: Service, grant: Grant | None, purpose: str, *parts: str) -> bytes:
        """A hash that nobody can compute without the key, which is never stored."""
        return service.secrets.derive(purpose, grant.id if grant else "", self.key, *parts)


@dataclass(slots=True)
class Caller:
    """With a `token_hash` but no `grant`, the token is bad. An operator has every right, and no token."""

    meter: Meter
    memory: MemoryShare
    token_hash: bytes | None = None
    grant: Grant | None = None
    idempotency_key: IdempotencyKey | None = None
    is_operator: bool = False
    wants_stubs: bool = False
    """Whether to be shown only stubs of hidden rolls, whatever the token allows."""

    @property
    def site_key(self) -> str | None:
        return self.grant.id if self.grant and self.grant.role == Role.SITE else None

    @property
    def is_replay(self) -> bool:
        return self.idempotency_key is not None and self.idempotency_key.replayed

    def require_good_token(self) -> None:
        """Raise if the token is bad. To send none at all is fine here."""
        if self.token_hash and not self.grant:
            raise BadTokenError

    def pay(self, price: Price) -> None:
        """Pay for work and hold its memory, or raise."""
        self.meter.charge(price.points)
        if price.disk:
            self.meter.charge_disk(price.disk)
        self.memory.reserve(price.memory)

    def pay_step(self, price: Price) -> None:
        """The same for the next step of work that has begun, such as a stream. It waits, and never raises."""
        self.memory.release()
        self.meter.debit(price.points)
        self.memory.reserve(price.memory, wait=True)


def identify(service: Service, token: str | None, address: str, *, cached: bool = False) -> Caller:
    """The caller with this token. `cached` may give a revoked grant, so it is for writes: they check."""
    hashed = None if token is None else token_hash(token)
    grant = ((cached and service.known_grants.get(hashed)) or _look_up(service, hashed)) if hashed else None
    site_key = grant.id if grant and grant.role == Role.SITE else None
    meter = service.rate_limiter.meter(site_key or address, is_site=site_key is not None)
    return Caller(meter, MemoryShare(service.memory, meter.address), hashed, grant)


def identify_operator(service: Service) -> Caller:
    return Caller(service.rate_limiter.meter(None), MemoryShare(service.memory, None), is_operator=True)


def confirm_token(service: Service, caller: Caller) -> None:
    """Raise unless the caller's token, if there is one, works at this moment."""
    caller.require_good_token()
    if caller.token_hash and not _look_up(service, caller.token_hash):
        raise BadTokenError


def _look_up(service: Service, hashed: bytes) -> Grant | None:
    with service.database.read() as connection:
        grant = find_grant_by_hash(connection, hashed)
    if grant is None or grant.revoked:
        service.known_grants.pop(hashed, None)
        return None
    service.known_grants[hashed] = grant
    return grant
