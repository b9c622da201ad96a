"""Waiting without stopping a worker's event loop."""

import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from gevent import get_hub, monkey

T = TypeVar("T")


def off_the_loop(call: Callable[[], Any]) -> Any:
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
    """Yield to the worker's other requests. One that is alone waits for nothing.

    Long work calls this so that it holds up nobody. A roll calls it between its steps for speed: requests
    then take each step one after another, and one step's code fits the processor's caches.
    """
    time.sleep(0)


def map_in_turn(work: Callable[..., T], *lists: Iterable[Any], is_costly: bool) -> list[T]:
    """Like `map`, as one step. Costly work lets others run before each item, so that it holds up nobody."""
    results: list[T] = []
    for items in zip(*lists, strict=True):
        if is_costly or not results:
            let_others_run()
        results.append(work(*items))
    return results
