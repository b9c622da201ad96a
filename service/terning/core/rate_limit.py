"""The rate limit: points a minute for each address or site key, and disk a day for each address."""

import logging
import math
import time
from typing import NamedTuple

from limits import RateLimitItem, RateLimitItemPerDay, RateLimitItemPerMinute
from limits.errors import ConfigurationError, StorageError
from limits.storage import MemoryStorage, Storage, storage_from_string
from limits.strategies import FixedWindowRateLimiter

from terning.errors import OverQuotaError, SetupError
from terning.settings import DEFAULT_RATE_LIMIT, Settings

WINDOW_SECONDS = 60
_SITE_KEY_FACTOR = 10
ROLL_BYTES_A_DAY = 900_000_000
# Counted apart from rolls, so that an address which has rolled its fill can still erase, close and delete.
OTHER_WRITES_A_DAY = 100_000

_log = logging.getLogger(__name__)


class Allowance(NamedTuple):
    limit: int
    remaining: int
    reset_seconds: int


class DiskLimits(NamedTuple):
    roll_bytes: RateLimitItem
    other_writes: RateLimitItem


class RateLimiter:
    def __init__(self, settings: Settings, workers: int = 1) -> None:
        self._points = settings.rate_limit
        try:
            storage = storage_from_string(
                settings.rate_limit_storage,
                wrap_exceptions=True,
                socket_timeout=0.5,
                socket_connect_timeout=0.5,
            )
        except (ConfigurationError, ValueError):
            storage = None
        if not isinstance(storage, Storage):
            raise SetupError(
                "TERNING_RATE_LIMIT_STORAGE must be memory:// or a redis:// address. "
                'Redis needs its client: run pip install ".[redis]" in the checkout.'
            )
        self._limiter = FixedWindowRateLimiter(storage)
        # A node has one disk, so workers that each count for themselves split the day's limits.
        scale = max(1, (self._points or 0) / DEFAULT_RATE_LIMIT)
        scale /= workers if isinstance(storage, MemoryStorage) else 1
        self._disk = DiskLimits(
            RateLimitItemPerDay(int(ROLL_BYTES_A_DAY * scale)),
            RateLimitItemPerDay(int(OTHER_WRITES_A_DAY * scale)),
        )

    def meter(self, payer: str | None, *, is_site: bool = False) -> "Meter":
        """A new request's meter. With no payer, as for an operator's command, nothing is charged."""
        if self._points is None or payer is None:
            return Meter(self._limiter, "", None, None)
        limit = RateLimitItemPerMinute(self._points * (_SITE_KEY_FACTOR if is_site else 1))
        return Meter(self._limiter, payer, limit, None if is_site else self._disk)


class Meter:
    """One request's points. Making it takes the request's own; if there is none, `charge` refuses."""

    def __init__(
        self,
        limiter: FixedWindowRateLimiter,
        payer: str,
        limit: RateLimitItem | None,
        disk: DiskLimits | None,
    ) -> None:
        self.address = payer if disk else None
        """Who gets only a share of what is scarce: nobody with a site key, or with the rate limit off."""
        self._limiter = limiter
        self._disk = disk
        self._limit = limit
        self._payer = payer
        self._taken = 0
        self._credit = 0.0
        self._is_overdrawn = False
        self._is_admitted = self._has_own_point = self._take(1)

    def charge(self, points: float = 0) -> None:
        """Pay for work before it is done, or raise `OverQuotaError`.

        A request is charged a minute's points at most, or costly work could never be done.
        """
        due = max(0, min(int(points), self._limit.amount - self._taken)) if self._limit else 0
        if not (self._is_admitted and self._take(due)):
            self.refund()  # A 429 is free, so the points that are left stay for smaller requests.
            limit, _, wait = self.allowance() or (0, 0, WINDOW_SECONDS)
            raise OverQuotaError(
                f"This would pass the limit of {limit:,} points a minute. Try again in {wait} s.", wait
            )
        self._credit += due

    def charge_disk(self, roll_bytes: int = 0) -> None:
        """Count a write of rolls of this size, or one of another kind, or raise. A request counts once."""
        disk, self._disk = self._disk, None
        if disk is None:
            return
        limit, amount = (disk.roll_bytes, roll_bytes) if roll_bytes else (disk.other_writes, 1)
        if not self._hit(amount, limit):
            self._hit(-amount, limit)
            _, _, wait = self.allowance(limit) or (0, 0, WINDOW_SECONDS)
            raise OverQuotaError(
                f"This address has stored all that it may in a day. Wait {wait:,} s, or use a site key.",
                wait,
            )

    def debit(self, points: float) -> None:
        """Pay for work that cannot be refused, as far as it passes what was charged.

        Once a debit has overdrawn the quota, later ones wait for points.
        """
        self._credit -= points
        if self._credit > -1 or self._limit is None:
            return
        due = min(int(-self._credit), self._limit.amount)
        self._credit += due
        if self._is_overdrawn:
            while not self._take(due):
                time.sleep(1)
        else:
            self._is_overdrawn = not self._hit(due)

    def refund(self) -> None:
        """Make the request itself free, as a replay is, so that it goes on even with no point left."""
        self._hit(-self._has_own_point)
        self._taken -= self._has_own_point
        self._is_admitted, self._has_own_point, self._disk = True, False, None

    def allowance(self, limit: RateLimitItem | None = None) -> Allowance | None:
        """What the payer has left, unless nothing is counted."""
        if self._limit is None:
            return None
        limit = limit or self._limit
        try:
            reset_time, remaining = self._limiter.get_window_stats(limit, self._payer)
        except StorageError:
            return None
        reset = math.ceil(reset_time - time.time())
        return Allowance(limit.amount, remaining, reset if reset > 0 else WINDOW_SECONDS)

    def _take(self, points: int) -> bool:
        if self._hit(points):
            self._taken += points
            return True
        self._hit(-points)  # The window counts refused points too.
        return False

    def _hit(self, points: int, limit: RateLimitItem | None = None) -> bool:
        if self._limit is None or points == 0:
            return True
        try:
            return self._limiter.hit(limit or self._limit, self._payer, cost=points)
        except StorageError as error:
            # Let the request through, and stop asking, so that it waits for the storage only once.
            _log.warning(
                "The rate limit's storage does not answer, so a request goes uncounted.", exc_info=error
            )
            self._limit = None
            return True
