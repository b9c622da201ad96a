"""Delivering webhooks. Every worker looks for one that is behind, and the first to lease it catches it up.

Nothing is queued: what is sent is read from the log, from the webhook's stored place.
"""

import logging
import math
import secrets
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from http import HTTPStatus
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import NamedTuple

import gevent
import httpx2
import standardwebhooks
from gevent.event import Event
from gevent.threadpool import ThreadPool

from terning.core.service import Service
from terning.errors import SetupError, UnavailableError
from terning.feeds import webhooks
from terning.feeds.changes import START
from terning.feeds.webhooks import Failure, Lease, Webhook
from terning.ledger.keys import Secrets
from terning.ledger.transaction import now

TRY_SECONDS = 15
# A response's body means nothing. It is read only so that the connection can be used again.
_BODY_SECONDS, _BODY_BYTES = 0.5, 65_536

_POLL_SECONDS, _POLL_SECONDS_WITH_NONE = 0.2, 1
_REPORT_SECONDS = 1
# A try begins only this soon after a renewal, so that it ends within the lease.
_LAST_START_SECONDS = webhooks.LEASE_MILLISECONDS / 1000 - TRY_SECONDS - 1
# A holder that has caught up stays a little, so that a lively site costs no new lease for each change.
_LINGER_SECONDS = 1
# A page of many changes costs little more to read than a page of one.
_GATHER_SECONDS = 0.1
# Requests come first: a step waits up to this long for the worker to have nothing else to do.
_GIVE_WAY_SECONDS = 0.02
_PARTING_SECONDS = 0.5
_RESOLVER_THREADS = 10

_log = logging.getLogger(__name__)


class Message(NamedTuple):
    log_index: int
    id: str
    body: bytes
    fallback: bytes | None = None
    """A short body, for a receiver that refuses `body` as too large."""


class MessagePage(NamedTuple):
    """The messages up to the index `reached`, whose own entry may have given none."""

    messages: list[Message]
    reached: int
    has_more: bool


# Given a site key and an index, returns the messages that follow.
ReadMessages = Callable[[str, int], MessagePage]


class DeliveryError(Exception):
    """The receiver did not take a change. The cause is fit for the log: it quotes no address or response."""

    def __init__(self, cause: str, status: int | None = None, retry_after: int = 0) -> None:
        super().__init__(cause)
        self.status = status
        self.failure = Failure(
            f"{cause}, with a wait of {retry_after} s" if retry_after else cause, retry_after
        )


class Sender:
    """Delivers for one worker. Each webhook has a greenlet, so a slow receiver holds up no other."""

    def __init__(self, service: Service, read: ReadMessages) -> None:
        self._service = service
        self._read = read
        self._poster = Poster(service.secrets)
        self._closed = Event()
        self._deliveries: dict[str, gevent.Greenlet] = {}
        # Names would otherwise be looked up on the threads that SQLite commits on.
        gevent.get_hub().resolver.pool = ThreadPool(_RESOLVER_THREADS)
        gevent.spawn(self._poll)

    def close(self) -> None:
        """Hand the leases back, so that another worker goes on at once. A slow try is cut off."""
        self._closed.set()
        deliveries = list(self._deliveries.values())
        gevent.joinall(deliveries, _PARTING_SECONDS)
        gevent.killall(deliveries, block=False)
        gevent.joinall(deliveries, _PARTING_SECONDS)

    def _poll(self) -> None:
        interval, was_paused = _POLL_SECONDS, False
        while not self._closed.wait(interval):
            active = self._read_active()
            interval = _POLL_SECONDS if active else _POLL_SECONDS_WITH_NONE
            is_paused = any(webhook.paused for webhook in active)
            if is_paused and not was_paused:
                _log.warning(
                    "Webhooks are paused since a restore, and their sites hear nothing. Unless this is a "
                    "trial copy, run `terning keys webhook --resume`."
                )
            was_paused = is_paused
            for webhook, is_behind in active.items():
                if is_behind and webhook.is_free(now()) and webhook.site_key not in self._deliveries:
                    self._deliveries[webhook.site_key] = gevent.spawn(self._deliver, webhook.site_key)

    def _read_active(self) -> dict[Webhook, bool]:
        try:
            with self._service.database.read() as connection:
                return webhooks.read_active(connection)
        except (UnavailableError, SetupError):
            pass  # The service's guard logs these.
        except Exception as error:
            _log.error("The webhooks cannot be read.", exc_info=error)
        return {}

    def _deliver(self, site_key: str) -> None:
        try:
            with suppress(UnavailableError, SetupError):
                asked_at = time.monotonic()
                if lease := self._service.writer.commit(webhooks.TakeLease(site_key, secrets.token_hex(8))):
                    _Delivery(self._service, self._read, self._poster, lease, asked_at).run(self._closed)
        finally:
            del self._deliveries[site_key]


class _Delivery:
    """One lease's work, until the webhook has caught up or a try has failed."""

    def __init__(
        self, service: Service, read: ReadMessages, poster: "Poster", lease: Lease, leased_at: float
    ) -> None:
        self._service = service
        self._read = read
        self._poster = poster
        self._lease = lease
        self._renewed_at = self._busy_at = leased_at
        self._page: deque[Message] = deque()
        self._page_end = lease.delivered
        self._has_more = True
        self._retraction = START

    def run(self, closed: Event) -> None:
        failure = None
        try:
            while not closed.is_set() and self._step_or_wait():
                pass
        except DeliveryError as error:
            failure = error.failure
            _log.warning(
                "A webhook failed, and will be tried again: %s.", failure.cause, extra=self._log_fields
            )
        except Exception as error:
            failure = Failure("a fault of the server's")
            _log.error("A webhook could not be sent.", exc_info=error, extra=self._log_fields)
        finally:
            self._report(is_last=True, failure=failure)

    @property
    def _log_fields(self) -> dict[str, object]:
        return {"fields": {"site_key": self._lease.site_key}}

    def _step_or_wait(self) -> bool:
        with gevent.Timeout(_GIVE_WAY_SECONDS, False):
            gevent.idle()
        try:
            return self._step()
        except UnavailableError:
            time.sleep(1)
            return True

    def _step(self) -> bool:
        """Post one change, or read the next few. False when this lease's work is over."""
        if time.monotonic() > self._renewed_at + _REPORT_SECONDS and not self._report():
            return False
        # Asked before every try, so that none begins after an erasure, a revocation or a takeover.
        with self._service.database.read() as connection:
            held = webhooks.read_held(connection, self._lease)
        if held is None:
            return False
        webhook, retraction = held
        if retraction != self._retraction or not self._page:
            return self._read_page(retraction)
        if time.monotonic() < self._renewed_at + _LAST_START_SECONDS:
            self._post_next(webhook)
        return True

    def _post_next(self, webhook: Webhook) -> None:
        message = self._page[0]
        try:
            self._poster.post(webhook, message)
        except DeliveryError as error:
            if error.status != HTTPStatus.REQUEST_ENTITY_TOO_LARGE or message.fallback is None:
                raise
            _log.warning(
                "A webhook's receiver refused a roll of %d bytes as too large, and gets only its id.",
                len(message.body),
                extra=self._log_fields,
            )
            self._page[0] = message._replace(body=message.fallback, fallback=None)
        else:
            self._advance(self._page.popleft().log_index)

    def _read_page(self, retraction: int) -> bool:
        if not self._has_more:
            time.sleep(_GATHER_SECONDS)
        messages, self._page_end, self._has_more = self._read(self._lease.site_key, self._lease.delivered)
        self._page, self._retraction = deque(messages), retraction
        if self._page_end == self._lease.delivered:
            return time.monotonic() < self._busy_at + _LINGER_SECONDS
        self._advance(self._lease.delivered)
        return True

    def _advance(self, index: int) -> None:
        """Mark `index` as delivered or, once the page is empty, every entry that it covered."""
        self._lease = self._lease._replace(delivered=index if self._page else self._page_end)
        self._busy_at = time.monotonic()

    def _report(self, *, is_last: bool = False, failure: Failure | None = None) -> bool:
        asked_at, lease = time.monotonic(), self._lease
        is_held = self._service.writer.commit(
            webhooks.ReportDelivery(lease.site_key, lease, is_last, failure)
        )
        self._renewed_at = asked_at
        return is_held


class Poster:
    """Keeps a worker's connections to receivers. It needs gevent, since httpx2 limits no try's whole time."""

    def __init__(self, derived: Secrets) -> None:
        self._derived = derived

    @cached_property
    def _http(self) -> httpx2.Client:
        return httpx2.Client(
            timeout=None,
            follow_redirects=False,
            limits=httpx2.Limits(max_connections=None),  # So that no site waits for another's.
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        )

    def post(self, webhook: Webhook, message: Message) -> None:
        """Post one change, signed as a Standard Webhook. Raises `DeliveryError` unless it gets a 2xx."""
        request = httpx2.Request(
            "POST", webhook.url, headers=self._headers(webhook, message), content=message.body
        )
        try:
            with gevent.Timeout(TRY_SECONDS, DeliveryError(f"no answer in {TRY_SECONDS} seconds")):
                response = self._http.send(request, stream=True)
        except httpx2.ConnectError as error:
            is_tls = "[SSL" in str(error)
            raise DeliveryError("TLS failed" if is_tls else "no connection") from None
        except httpx2.RequestError:
            raise DeliveryError("no valid HTTP answer") from None
        _discard_body(response)
        if not response.is_success:
            status, retry_after = response.status_code, response.headers.get("retry-after", "")
            raise DeliveryError(f"status {status}", status, parse_retry_after(retry_after, time.time()))

    def _headers(self, webhook: Webhook, message: Message) -> dict[str, str]:
        signer = standardwebhooks.Webhook(webhooks.secret_of(self._derived, webhook.site_key, webhook.salt))
        sent_at = datetime.now(UTC)
        return {
            "content-type": "application/json",
            "user-agent": "Terning",
            "webhook-id": message.id,
            "webhook-timestamp": str(int(sent_at.timestamp())),
            "webhook-signature": signer.sign(message.id, sent_at, message.body),
        }


def parse_retry_after(header: str, unix_time: float) -> int:
    """The seconds that a `Retry-After` asks for, up to the cap. It is 0 unless it is a number or a date."""
    try:
        if header.replace(".", "", 1).isdecimal():
            seconds = float(header)
        else:
            date = parsedate_to_datetime(header)
            seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - unix_time
    except (ValueError, OverflowError):
        return 0
    return math.ceil(min(max(seconds, 0), webhooks.MAX_RETRY_AFTER_SECONDS))


def _discard_body(response: httpx2.Response) -> None:
    with closing(response), gevent.Timeout(_BODY_SECONDS, False), suppress(httpx2.RequestError):
        for _chunk in response.iter_raw():
            if response.num_bytes_downloaded > _BODY_BYTES:
                break
