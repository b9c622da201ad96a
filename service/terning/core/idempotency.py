"""Committing a request's write once, however often the request is sent.

A use case that writes is a function that reads, checks and throws, and then returns one `Write`. `idempotent`
commits that, so no part is stored before a refusal.
"""

import functools
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat
from typing import Concatenate, Generic, NamedTuple, ParamSpec, Self, TypeVar

from terning.core.callers import Caller, IdempotencyKey, confirm_token
from terning.core.grants import TOKENS, Grant, check_token
from terning.core.service import Service
from terning.db.statements import Lookup, Need
from terning.db.tables import claims
from terning.errors import KeyReusedError, RefusalError, StaleError, UnavailableError
from terning.ledger.transaction import Transaction, Write

P = ParamSpec("P")
T = TypeVar("T")

# A key must be unique among all keys; a request only has to differ from that key's first.
_KEY_BYTES, _REQUEST_BYTES = 16, 8
_MAX_ATTEMPTS = 100
_CLAIMS = Lookup.by(claims.c.key, claims.c.request, claims.c.resource)

Plan = Callable[Concatenate[Service, Caller, P], Write[T]]
UseCase = Callable[Concatenate[Service, Caller, P], T]


class Claim(NamedTuple):
    """A used idempotency key and its request, as hashes, and the name of what that request made."""

    key: bytes
    request: bytes
    resource: str = ""

    @classmethod
    def of(cls, service: Service, key: IdempotencyKey, grant: Grant | None) -> Self:
        request = key.hash(service, grant, "request", key.fingerprint)
        return cls(key.hash(service, grant, "claim")[:_KEY_BYTES], request[:_REQUEST_BYTES])


def idempotent(
    remember: Callable[[T], str],
    recall: Callable[[Service, Caller, str], T],
    is_cheap: Callable[..., bool] = lambda *_, **__: False,
) -> Callable[[Plan[P, T]], UseCase[P, T]]:
    """Commit the write that the function plans. `remember` names its result, and `recall` finds that again.

    Most keys are new. So where `is_cheap` holds of the arguments, the key is not looked up until the commit.
    """

    def decorate(plan: Plan[P, T]) -> UseCase[P, T]:
        @functools.wraps(plan)
        def commit(service: Service, caller: Caller, /, *args: P.args, **kwargs: P.kwargs) -> T:
            caller.require_good_token()
            key = caller.idempotency_key
            claim = Claim.of(service, key, caller.grant) if key else None
            earlier = None if claim is None or is_cheap(*args, **kwargs) else find_claim(service, claim)
            attempts = _attempts()
            while earlier is None:
                next(attempts)
                try:
                    write = plan(service, caller, *args, **kwargs)
                    caller.meter.charge()
                    caller.meter.charge_disk()
                    return service.writer.commit(_CheckedWrite(write, caller.grant, claim, remember))
                except StaleError:
                    continue
                except RefusalError:
                    # A replay may well fail the checks that its request once passed.
                    if claim is None or (earlier := find_claim(service, claim)) is None:
                        raise
            assert key is not None
            assert claim is not None
            confirm_token(service, caller)
            if claim.request != earlier.request:
                raise KeyReusedError
            accept_replay(caller, key)
            return recall(service, caller, earlier.resource)

        return commit

    return decorate


def without_result(plan: Plan[P, None]) -> UseCase[P, None]:
    """`idempotent` for a write that has no result to remember."""
    return idempotent(lambda _nothing: "", lambda _service, _caller, _resource: None)(plan)


def find_claim(service: Service, claim: Claim) -> Claim | None:
    """What an earlier request stored under the same key."""
    with service.database.read() as connection:
        row = connection.execute(_CLAIMS.query, {"keys": [claim.key]}).first()
    return Claim(*row) if row else None


def accept_replay(caller: Caller, key: IdempotencyKey) -> None:
    caller.meter.refund()
    key.replayed = True


def commit_in_steps(service: Service, next_step: Callable[[], Write[object] | None]) -> None:
    """Commit the rest of a large job in short steps, until there is none.

    The job's first step has passed every check. A replay of its request goes on with the rest too.
    """
    attempts = _attempts()
    while step := next_step():
        next(attempts)
        with suppress(StaleError):
            service.writer.commit(step)
            attempts = _attempts()


def _attempts() -> Iterator[None]:
    """Yields for each try at a plan. A stale one means that another got through, so few are ever needed."""
    yield from repeat(None, _MAX_ATTEMPTS)
    raise UnavailableError("What this request is about keeps changing. Try again.")


@dataclass(frozen=True)
class _CheckedWrite(Write[T], Generic[T]):
    """A write that happens only if its idempotency key is new, and its token still works."""

    write: Write[T]
    grant: Grant | None
    claim: Claim | None
    remember: Callable[[T], str]

    def needs(self) -> Iterator[Need]:
        yield from self.write.needs()
        if self.claim:
            yield _CLAIMS, self.claim.key
        if self.grant:
            yield TOKENS, self.grant.id

    def apply(self, transaction: Transaction) -> T:
        if self.claim and transaction.find(_CLAIMS, self.claim.key):
            raise KeyReusedError
        if self.grant:
            check_token(transaction, self.grant)
        result = self.write.apply(transaction)
        if self.claim:
            claim = self.claim._replace(resource=self.remember(result))
            transaction.note(_CLAIMS, *claim)
            transaction.insert(claims, claim._asdict())
        return result
