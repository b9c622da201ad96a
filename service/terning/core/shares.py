"""What is scarce in a worker, such as memory, shared out so that no one address can take it all."""

import ctypes
import threading
from collections import Counter

from terning.errors import UnavailableError

MEMORY_BYTES = 100_000_000
MEMORY_BYTES_PER_ADDRESS = 35_000_000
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


class Pool:
    """An amount of which each address may hold a share. The address None has no such limit."""

    def __init__(self, size: int, share: int) -> None:
        self.size = self._free = size
        self._share = share
        self._held = Counter[str | None]()
        self._changed = threading.Condition()

    def take(self, address: str | None, amount: int, seconds: float = 0) -> bool:
        """Whether the amount came free in time. An address that holds nothing may pass its share, once."""

        def is_free() -> bool:
            held = self._held[address]
            return amount <= self._free and not (address and held and held + amount > self._share)

        with self._changed:
            if not self._changed.wait_for(is_free, seconds):
                return False
            self._free -= amount
            self._held[address] += amount
        return True

    def give_back(self, address: str | None, amount: int) -> None:
        with self._changed:
            self._free += amount
            self._held[address] -= amount
            if not self._held[address]:
                del self._held[address]
            self._changed.notify_all()


class MemoryShare:
    """The bytes that one request holds of a pool. Release them when the response has been sent."""

    def __init__(self, pool: Pool, address: str | None) -> None:
        self._pool = pool
        self._address = address
        self.size = 0

    def reserve(self, size: int, *, wait: bool = False) -> None:
        """Hold at least this many bytes. Without `wait`, raise `UnavailableError` unless they come soon."""
        size = min(size, self._pool.size)
        while size >= _SMALL_BYTES and size > self.size:
            self.release()  # First, or two requests could wait for each other.
            if self._pool.take(self._address, size, _WAIT_SECONDS):
                self.size = size
            elif not wait:
                raise UnavailableError("Too many large requests are under way. Nothing was stored.")

    def release(self, *, keep: int = 0) -> None:
        if self.size > keep:
            self._pool.give_back(self._address, self.size - keep)
            self.size = keep
