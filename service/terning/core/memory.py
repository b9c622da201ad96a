"""A cap on the memory that a worker's large requests hold between them."""

import ctypes
import threading

from terning.errors import UnavailableError

_BYTES = 100_000_000
# Less than this is not counted, so small requests never wait for large ones.
_SMALL_BYTES = 100_000
_WAIT_SECONDS = 10
# glibc's M_MMAP_THRESHOLD and M_TRIM_THRESHOLD. A million dice's arrays stay below the first, and are reused.
_ALLOCATOR_OPTIONS = {-3: 4_200_000, -1: 16_000_000}


def return_large_blocks() -> None:
    """Have the allocator give large blocks back when they are freed. glibc would keep up to 32 MB of each."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        for option, value in _ALLOCATOR_OPTIONS.items():
            mallopt(option, value)


class MemoryBudget:
    def __init__(self) -> None:
        self._free = _BYTES
        self._changed = threading.Condition()

    def take(self, wanted: int, seconds: float) -> int:
        """The bytes taken, or 0 if they did not come free in time. No share exceeds the whole budget."""
        share = min(wanted, _BYTES)
        with self._changed:
            if not self._changed.wait_for(lambda: self._free >= share, seconds):
                return 0
            self._free -= share
        return share

    def give_back(self, share: int) -> None:
        with self._changed:
            self._free += share
            self._changed.notify_all()


class MemoryShare:
    """What one request holds of the budget. Release it when the response has been sent."""

    def __init__(self, budget: MemoryBudget) -> None:
        self._budget = budget
        self.size = 0

    def reserve(self, size: int, *, wait: bool = False) -> None:
        """Hold at least this many bytes. Without `wait`, raise `UnavailableError` unless they come soon."""
        while size >= _SMALL_BYTES and min(size, _BYTES) > self.size:
            self.release()  # First, or two requests could wait for each other.
            self.size = self._budget.take(size, _WAIT_SECONDS)
            if not (self.size or wait):
                raise UnavailableError("Too many large requests are under way. Nothing was stored.")

    def release(self) -> None:
        if self.size:
            self._budget.give_back(self.size)
            self.size = 0
