"""A site's webhook, which only the operator sets, and the lease by which one worker at a time delivers it.

A lease is a row and a time, not a lock of a session, so it works through a pooler and ends by itself when its
holder dies or freezes.
"""

import random
import secrets
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import httpx2
from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, select, update

from terning.core.grants import Grant
from terning.core.service import Service
from terning.db.statements import Lookup, Need
from terning.db.tables import site_entries, tokens, webhooks
from terning.errors import InvalidError, NotFoundError
from terning.feeds.changes import EVERY_SITE, newest_retraction
from terning.ledger.keys import Secrets
from terning.ledger.transaction import Transaction, Write

LEASE_MILLISECONDS = 20_000
MAX_RETRY_AFTER_SECONDS = 3_600
_FIRST_WAIT_MILLISECONDS, _LONGEST_WAIT_MILLISECONDS = 500, 60_000
_MAX_URL = 2_000


class Webhook(NamedTuple):
    site_key: str
    url: str
    salt: str
    """With the key file it gives the secret, which is therefore in no database or backup."""
    delivered: int
    """The index up to which the receiver is known to have everything."""
    holder: str | None = None
    free_at: int = 0
    """When the holder's lease ends or, with no holder, the wait after a failure."""
    failures: int = 0
    """How many tries in a row have failed. `failure` is the last one's cause."""
    failure: str | None = None
    paused: bool = False
    """Set by a restore, since the copy may be a trial that must not post to the real site."""

    def is_free(self, now: int) -> bool:
        """Whether a worker may lease it. A time that is further off than any wait came from a wrong clock."""
        furthest = now + 2 * _LONGEST_WAIT_MILLISECONDS
        if self.failures and not self.holder:
            furthest += 1000 * MAX_RETRY_AFTER_SECONDS
        return not self.paused and not now < self.free_at <= furthest

    def resumed(self) -> "Webhook":
        """With no pause and no wait after a failure. A lease still runs its time."""
        return self._replace(
            paused=False, failures=0, failure=None, free_at=self.free_at if self.holder else 0
        )


class Failure(NamedTuple):
    """Why a try failed, and how many seconds the receiver asked to be left alone."""

    cause: str
    retry_after: int = 0

    def wait(self, earlier_failures: int) -> int:
        """Milliseconds until the next try: what was asked for, and a backoff with jitter."""
        backoff = min(_FIRST_WAIT_MILLISECONDS << min(earlier_failures, 16), _LONGEST_WAIT_MILLISECONDS)
        return 1000 * self.retry_after + random.randint(backoff // 2, backoff)


class Lease(NamedTuple):
    """A worker's right to deliver. `restored_at` is the log's, since a restore reuses the indexes."""

    site_key: str
    holder: str
    restored_at: int
    delivered: int


class NewWebhook(NamedTuple):
    secret: str
    replaced: bool


def set_webhook(service: Service, key: Grant, url: str | None) -> NewWebhook:
    """Give the key's webhook a new secret and any new address. Nothing that is undelivered is lost."""
    url, salt = _stored_url(service, key) if url is None else url.strip(), secrets.token_hex(16)
    if not _can_post_to(url):
        raise InvalidError(
            "url", "Give a whole http or https address, such as https://example.org/dice-hook."
        )
    return NewWebhook(
        secret_of(service.secrets, key.id, salt), service.writer.commit(SetWebhook(key.id, url, salt))
    )


def _stored_url(service: Service, key: Grant) -> str:
    with service.database.read() as connection:
        url = connection.scalar(select(webhooks.c.url).where(webhooks.c.site_key == key.id))
    if url is None:
        raise NotFoundError("This site key has no webhook. Give its URL.")
    return str(url)


def remove_webhook(service: Service, key: Grant) -> bool:
    """End the key's webhook, and return whether there was one."""
    return service.writer.commit(RemoveWebhook(key.id))


def resume_webhooks(service: Service, key: Grant | None) -> list[str]:
    """Resume the key's webhook, or every key's, and return the ids of those that were paused."""
    with service.database.read() as connection:
        site_keys = [key.id] if key else connection.execute(_PAUSED).scalars().all()
    return [site_key for site_key in site_keys if service.writer.commit(ResumeWebhook(site_key))]


def secret_of(derived: Secrets, site_key: str, salt: str) -> str:
    return f"whsec_{b64encode(derived.derive('webhook', site_key, salt)).decode()}"


def _can_post_to(url: str) -> bool:
    try:
        parts = httpx2.URL(url)
        has_host = bool(parts.host) and (parts.port is None or 0 < parts.port < 65_536)
    except (httpx2.InvalidURL, ValueError):
        return False
    is_plain = url.isprintable() and " " not in url and len(url) <= _MAX_URL
    return parts.scheme in ("http", "https") and has_host and is_plain


def _undelivered(site_key: ColumnElement[str] | str) -> ColumnElement[bool]:
    return (site_entries.c.site_key == site_key) & (site_entries.c.log_index > webhooks.c.delivered)


def _has_undelivered(site_key: ColumnElement[str] | str) -> ColumnElement[bool]:
    # Postgres may answer an EXISTS by scanning the table, but finds a minimum in the index.
    first = select(func.min(site_entries.c.log_index)).where(_undelivered(site_key))
    return first.scalar_subquery().is_not(None)


_COLUMNS = webhooks.c[Webhook._fields]
_ACTIVE = (
    select(*_COLUMNS).join_from(webhooks, tokens, tokens.c.id == webhooks.c.site_key).where(~tokens.c.revoked)
)
_WITH_WORK = _ACTIVE.add_columns(_has_undelivered(webhooks.c.site_key) | _has_undelivered(EVERY_SITE))
_HELD = _ACTIVE.add_columns(newest_retraction(webhooks.c.site_key)).where(
    webhooks.c.site_key == bindparam("site"), webhooks.c.holder == bindparam("holder"), ~webhooks.c.paused
)
_PAUSED = select(webhooks.c.site_key).where(webhooks.c.paused).order_by(webhooks.c.site_key)
_WEBHOOKS = Lookup.by(webhooks.c.site_key, *_COLUMNS[1:])
_UPDATE = update(webhooks).where(webhooks.c.site_key == bindparam("site"))
_DELETE = delete(webhooks).where(webhooks.c.site_key == bindparam("site"))


def read_active(connection: Connection) -> dict[Webhook, bool]:
    """The webhooks of keys that are not revoked, and whether each has anything to deliver."""
    return {Webhook(*row[:-1]): bool(row[-1]) for row in connection.execute(_WITH_WORK)}


def read_held(connection: Connection, lease: Lease) -> tuple[Webhook, int] | None:
    """The webhook and its site's newest retraction, unless the lease no longer allows a try."""
    row = connection.execute(_HELD, {"site": lease.site_key, "holder": lease.holder}).first()
    return (Webhook(*row[:-1]), row[-1]) if row else None


def read_backlogs(connection: Connection) -> dict[str, tuple[Webhook, int]]:
    """By site key, each webhook and how many changes it has yet to deliver."""
    own, shared = (
        select(func.count()).select_from(site_entries).where(_undelivered(site_key)).scalar_subquery()
        for site_key in (webhooks.c.site_key, EVERY_SITE)
    )
    rows = connection.execute(select(*_COLUMNS, own + shared))
    return {row.site_key: (Webhook(*row[:-1]), row[-1]) for row in rows}


@dataclass(frozen=True)
class _WebhookWrite:
    site_key: str

    def needs(self) -> Iterator[Need]:
        yield _WEBHOOKS, self.site_key

    def _find(self, transaction: Transaction) -> Webhook | None:
        row = transaction.find(_WEBHOOKS, self.site_key)
        return Webhook(self.site_key, *row) if row else None

    def _store(self, transaction: Transaction, webhook: Webhook) -> None:
        transaction.note(_WEBHOOKS, *webhook)
        transaction.run(_UPDATE, site=self.site_key, **webhook._asdict())


@dataclass(frozen=True)
class SetWebhook(_WebhookWrite, Write[bool]):
    """Sets a webhook, and tells whether it replaced one, whose place and lease it then keeps."""

    url: str
    salt: str

    def apply(self, transaction: Transaction) -> bool:
        if old := self._find(transaction):
            self._store(transaction, old.resumed()._replace(url=self.url, salt=self.salt))
        else:
            new = Webhook(self.site_key, self.url, self.salt, transaction.head.size - 1)
            transaction.insert(webhooks, new._asdict())
        return old is not None


@dataclass(frozen=True)
class ResumeWebhook(_WebhookWrite, Write[bool]):
    """Resumes a webhook, and tells whether it was paused."""

    def apply(self, transaction: Transaction) -> bool:
        webhook = self._find(transaction)
        if webhook is None or not webhook.paused:
            return False
        self._store(transaction, webhook.resumed())
        return True


@dataclass(frozen=True)
class RemoveWebhook(_WebhookWrite, Write[bool]):
    """Removes a webhook, and tells whether there was one."""

    def apply(self, transaction: Transaction) -> bool:
        if self._find(transaction) is None:
            return False
        transaction.run(_DELETE, site=self.site_key)
        return True


@dataclass(frozen=True)
class TakeLease(_WebhookWrite, Write[Lease | None]):
    is_bookkeeping = True

    holder: str

    def apply(self, transaction: Transaction) -> Lease | None:
        webhook = self._find(transaction)
        if webhook is None or not webhook.is_free(transaction.now):
            return None
        free_at = transaction.now + LEASE_MILLISECONDS
        self._store(transaction, webhook._replace(holder=self.holder, free_at=free_at))
        return Lease(self.site_key, self.holder, transaction.head.restored_at, webhook.delivered)


@dataclass(frozen=True)
class ReportDelivery(_WebhookWrite, Write[bool]):
    """Stores how far the holder has come, and renews its lease or ends it. False if the lease is lost.

    After a `failure`, no worker tries again until its wait has passed.
    """

    is_bookkeeping = True

    lease: Lease
    is_last: bool = False
    failure: Failure | None = None

    def apply(self, transaction: Transaction) -> bool:
        webhook, lease, head = self._find(transaction), self.lease, transaction.head
        if webhook is None or webhook.holder != lease.holder:
            return False
        if head.restored_at != lease.restored_at or lease.delivered >= head.size:
            return False
        if lease.delivered > webhook.delivered:
            webhook = webhook._replace(delivered=lease.delivered, failures=0, failure=None)
        wait = 0 if self.is_last else LEASE_MILLISECONDS
        if self.failure:
            wait = self.failure.wait(webhook.failures)
            webhook = webhook._replace(failures=webhook.failures + 1, failure=self.failure.cause)
        holder = None if self.is_last else lease.holder
        self._store(transaction, webhook._replace(holder=holder, free_at=transaction.now + wait))
        return True
