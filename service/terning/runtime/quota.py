"""Charging for work: points a minute for each payer, and a share of the worker's memory."""

import logging
import math
import time
from typing import NamedTuple

from limits import RateLimitItemPerMinute
from limits.errors import ConfigurationError, StorageError
from limits.storage import Storage, storage_from_string
from limits.strategies import FixedWindowRateLimiter

from terning.errors import SetupError, UnavailableError
from terning.refusals import OverQuotaError
from terning.runtime.memory_budget import MemoryBudget
from terning.runtime.pricing import Price
from terning.settings import Settings

WINDOW_SECONDS = 60
_SITE_KEY_FACTOR = 10
# Less than this is not counted against the worker's memory, so small requests never wait for large ones.
_SMALL_MEMORY = 100_000
_MEMORY_WAIT_SECONDS = 10

_log = logging.getLogger(__name__)


class Allowance(NamedTuple):
    limit: int
    remaining: int
    reset_seconds: int


class Quota:
    def __init__(self, settings: Settings) -> None:
        self._points = settings.rate_limit
        self._memory = MemoryBudget()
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

    def meter(self, payer: str | None, *, is_site: bool = False) -> "Meter":
        """With no payer, as for an operator's command, nothing is charged."""
        if self._points is None or payer is None:
            return Meter(self._limiter, None, "", self._memory)
        limit = RateLimitItemPerMinute(self._points * (_SITE_KEY_FACTOR if is_site else 1))
        return Meter(self._limiter, limit, payer, self._memory)


class Meter:
    """One request's use of its payer's quota. Close it when the answer has been sent.

    Work that can still be refused is paid with `spend`. Work that must go on, such as the rest of a stream
    or of an erasure, is paid with `draw`.
    """

    def __init__(
        self,
        limiter: FixedWindowRateLimiter,
        limit: RateLimitItemPerMinute | None,
        payer: str,
        memory: MemoryBudget,
    ) -> None:
        self._limiter = limiter
        self._limit = limit
        self._payer = payer
        self._memory = memory
        self._share = 0
        self._spent = 0
        self._credit = 0.0
        self._counted = False
        self._exhausted = False
        self._committed = False

    def count_request(self) -> None:
        """Take the request's own point. If there is none, `check` refuses later: a replay needs none."""
        self._counted = self._take(1)
        self._exhausted = not self._counted

    def forgive_request(self) -> None:
        """Make the request's own point free."""
        if self._counted:
            self._give_back(1)
        self._counted = False
        self.excuse()

    def excuse(self) -> None:
        """Let the request go on even if it found no point, since an earlier one has paid for it."""
        self._exhausted = False

    def commit(self) -> None:
        """From here on wait for points, and refuse nothing, since a part of the request is stored."""
        self._committed = True

    def check(self) -> None:
        if self._exhausted:
            raise self._over_quota()

    def spend(self, price: Price) -> None:
        """Pay for work before it is done, or raise."""
        if self._committed:
            self.draw(price)
            return
        self.check()
        points = self._affordable(price.points)
        if not self._take(points):
            self.forgive_request()  # A 429 is free, so the points that are left stay for smaller requests.
            raise self._over_quota()
        if price.memory > self._share and not self._hold(price.memory):
            self._give_back(points)
            raise UnavailableError("Too many large requests are under way. Nothing was stored.")

    def prepay(self, points: float) -> None:
        """Pay now, or raise, for work that will be drawn later."""
        before = self._spent
        self.spend(Price(points))
        self._credit += self._spent - before

    def draw(self, price: Price) -> None:
        """Pay for the next step, from what was prepaid or else by waiting for points. It is never refused."""
        self._credit -= price.points
        if self._credit <= -1 and self._limit:
            owed = min(int(-self._credit), self._limit.amount)
            while not self._take(owed):
                self.close()
                time.sleep(1)
            self._credit += owed
        while not self._hold(price.memory):
            pass

    def owe(self, price: Price) -> None:
        """Pay for work that could not be priced until it was done. It is never refused."""
        self._hit(int(price.points))

    def allowance(self) -> Allowance | None:
        if self._limit is None:
            return None
        try:
            reset_time, remaining = self._limiter.get_window_stats(self._limit, self._payer)
        except StorageError:
            return None
        reset = math.ceil(reset_time - time.time())
        return Allowance(self._limit.amount, remaining, reset if reset > 0 else WINDOW_SECONDS)

    @property
    def holds_memory(self) -> bool:
        return self._share > 0

    def close(self) -> None:
        if self._share:
            self._memory.give_back(self._share)
            self._share = 0

    def _hold(self, memory: int) -> bool:
        """Wait for a share of memory. The old one goes back first, or two requests could deadlock."""
        self.close()
        if memory >= _SMALL_MEMORY:
            self._share = self._memory.take(memory, _MEMORY_WAIT_SECONDS)
        return memory < _SMALL_MEMORY or self._share > 0

    def _affordable(self, points: float) -> int:
        """The points to charge: a minute's at most for a request, or costly work could never be done."""
        return max(0, min(int(points), self._limit.amount - self._spent)) if self._limit else 0

    def _take(self, points: int) -> bool:
        self._spent += points
        if self._hit(points):
            return True
        self._give_back(points)  # The window counts refused points too.
        return False

    def _give_back(self, points: int) -> None:
        self._spent -= points
        self._hit(-points)

    def _over_quota(self) -> OverQuotaError:
        limit, _, wait = self.allowance() or (0, 0, WINDOW_SECONDS)
        return OverQuotaError(
            f"This would pass the limit of {limit:,} points a minute. Try again in {wait} s.", wait
        )

    def _hit(self, points: int) -> bool:
        if self._limit is None or points == 0:
            return True
        try:
            return self._limiter.hit(self._limit, self._payer, cost=points)
        except StorageError as error:
            # Let the request through, and stop asking, so that it waits for the storage only once.
            _log.warning(
                "The rate limit's storage does not answer, so a request goes uncounted.", exc_info=error
            )
            self._limit = None
            return True
