"""Long counting, in a process of its own. On a thread it would hold the interpreter's lock against rolls.

This module is also that process, so it imports little: a fresh one starts for each job, and takes its
memory with it when it ends.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import orjson
from cachetools import LRUCache

from terning import dice
from terning.dice import bands, fit
from terning.errors import UnavailableError

_INLINE_SECONDS = 0.01
_START_SECONDS = 0.1
_MAX_WAITING = 64
_TIMEOUT_SECONDS = 60
_CACHE_BYTES = 32_000_000
_ENTRY_BYTES = 4_000  # Its key, which can be far larger than a short result.
_BUSY = "The server is busy counting other odds."


class OddsCounter:
    """Runs one long job at a time, and keeps the newest results up to a size."""

    def __init__(self) -> None:
        self.results: LRUCache[Hashable, bytes] = LRUCache(
            _CACHE_BYTES, getsizeof=lambda result: len(result) + _ENTRY_BYTES
        )
        self._running = threading.Lock()
        self._queue = threading.Semaphore(_MAX_WAITING)

    @staticmethod
    def with_overhead(seconds: float) -> float:
        """What a job of so many seconds takes in all, where it needs a process."""
        return seconds if seconds < _INLINE_SECONDS else seconds + _START_SECONDS

    def compute(
        self, key: Hashable, seconds: float, function: Callable[..., bytes], *arguments: Any
    ) -> bytes:
        if seconds < _INLINE_SECONDS:
            return self._keep(key, function(*arguments))
        if not self._queue.acquire(blocking=False):
            raise UnavailableError(_BUSY)
        try:
            if not self._running.acquire(timeout=_TIMEOUT_SECONDS / 3):
                raise UnavailableError(_BUSY)
            try:
                # A class that asks for the same odds at once waits for one count.
                return self.results.get(key) or self._keep(key, _in_child(function, arguments))
            finally:
                self._running.release()
        finally:
            self._queue.release()

    def _keep(self, key: Hashable, result: bytes) -> bytes:
        if len(result) <= _CACHE_BYTES / 2:
            # Copied out of orjson's buffer, which can be thirty times as large.
            self.results[key] = bytes(memoryview(result))
        return result


def odds_json(notation: str) -> bytes:
    return orjson.dumps(dice.odds(dice.parse(notation, strict=False)).as_json())


def frequencies_json(notation: str, totals: list[int]) -> bytes:
    return orjson.dumps(fit.frequencies(dice.parse(notation, strict=False), np.array(totals, np.int64)))


def bands_json(notation: str, spans: list[bands.Span]) -> bytes:
    """The first possible total that is in no span, if any, and the probability of each span."""
    odds = dice.odds(dice.parse(notation, strict=False))
    return orjson.dumps([bands.first_uncovered(spans, odds.notation, odds), bands.probabilities(spans, odds)])


def _in_child(function: Callable[..., bytes], arguments: tuple[Any, ...]) -> bytes:
    try:
        return subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=pickle.dumps((function, arguments)),
            capture_output=True,
            check=True,
            timeout=_TIMEOUT_SECONDS,
        ).stdout
    except (subprocess.SubprocessError, OSError) as error:
        raise UnavailableError("The odds could not be counted just now.") from error


if __name__ == "__main__":
    os.nice(10)
    job, job_arguments = pickle.load(sys.stdin.buffer)
    sys.stdout.buffer.write(job(*job_arguments))
