"""Waiting without stopping a worker's event loop."""

import time
from collections.abc import Callable
from typing import Any

from gevent import get_hub, monkey


def run_in_thread(call: Callable[[], Any]) -> Any:
    """Under gevent, wait for a lock or a disk on a real thread, so that other requests go on."""
    if not monkey.is_module_patched("socket"):
        return call()

    def outcome() -> tuple[Any, Exception | None]:
        # Return the error, since the pool would print a raised one, with any secret in it.
        try:
            return call(), None
        except Exception as error:
            return None, error

    result, error = get_hub().threadpool.apply(outcome)
    if error:
        raise error
    return result


def let_others_run() -> None:
    """Yield to the worker's other requests, so that long work holds up nobody."""
    time.sleep(1e-6)  # With 0, gevent would look at its sockets only every 50th time.


def keep_in_step() -> None:
    """Let the other requests reach this point too. One that is alone waits for nothing.

    Requests then take each step one after another, and one step's code fits the processor's caches.
    """
    time.sleep(0)
