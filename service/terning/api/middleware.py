"""What goes with every response: a request id, CORS, the rate limit's state, a log line and metrics.

It wraps Flask instead of hooking into it, since a plain list of headers is much the quicker to add to.
"""

import secrets
import time
from collections.abc import Iterable
from functools import cache
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import request
from prometheus_client import Counter, Histogram
from werkzeug.wsgi import ClosingIterator

from terning import metrics
from terning.api.context import known_caller
from terning.core.rate_limit import WINDOW_SECONDS
from terning.logs import REQUEST_ID, log_request

Headers = list[tuple[str, str]]

_METHODS = {"GET", "HEAD", "POST", "PATCH", "DELETE", "OPTIONS"}
_ALWAYS = [
    ("X-Content-Type-Options", "nosniff"),
    ("Access-Control-Allow-Origin", "*"),
    (
        "Access-Control-Expose-Headers",
        "Content-Disposition, Idempotent-Replayed, Link, Location, RateLimit, RateLimit-Policy, Retry-After, "
        "X-Request-Id",
    ),
]
_PREFLIGHT = [
    ("Access-Control-Allow-Methods", "GET, POST, PATCH, DELETE"),
    # The star stands for every header but Authorization.
    ("Access-Control-Allow-Headers", "Authorization, Content-Type, Idempotency-Key, Last-Event-ID, *"),
    ("Access-Control-Max-Age", "86400"),
]


def wrap(flask_app: WSGIApplication) -> WSGIApplication:
    def app(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        started = time.perf_counter()
        REQUEST_ID.set(secrets.token_hex(8))

        # Flask calls this while the request is still the current one.
        def start(status: str, headers: Headers, *more: Any) -> Any:
            method = environ["REQUEST_METHOD"]
            _record(method if method in _METHODS else "other", int(status[:3]), time.perf_counter() - started)
            _keep_only_body(headers, environ)
            return start_response(status, _complete(headers, environ), *more)

        body = flask_app(environ, start)
        caller = known_caller(environ)
        # Only a GET is streamed, and so may take memory later.
        if caller and (caller.memory.size or environ["REQUEST_METHOD"] == "GET"):
            return ClosingIterator(body, caller.memory.release)
        return body

    return app


def _keep_only_body(headers: Headers, environ: WSGIEnvironment) -> None:
    """Give back the memory that it took to make a finished response, since sending it may take long."""
    caller = known_caller(environ)
    if caller and caller.memory.size and (length := dict(headers).get("Content-Length")):
        caller.memory.release(keep=int(length))


def _complete(headers: Headers, environ: WSGIEnvironment) -> Headers:
    if not any(name == "Cache-Control" for name, _ in headers):
        # What a response shows depends on the token, and can be erased.
        headers.append(("Cache-Control", "no-store"))
    headers += (*_ALWAYS, ("X-Request-Id", REQUEST_ID.get()))
    if environ["REQUEST_METHOD"] == "OPTIONS":
        headers += _PREFLIGHT
    if (caller := known_caller(environ)) and (allowance := caller.meter.allowance()):
        headers += (
            ("RateLimit-Policy", f'"points";q={allowance.limit};w={WINDOW_SECONDS}'),
            ("RateLimit", f'"points";r={allowance.remaining};t={allowance.reset_seconds}'),
        )
    return headers


def _record(method: str, status: int, seconds: float) -> None:
    # The route's pattern, never the path: a room's id is all that it takes to read the room.
    rule = request.url_rule
    route = rule.rule if rule else "unknown"
    count, latency = _series(method, route, status)
    count.inc()
    latency.observe(seconds)
    log_request(method=method, route=route, status=status, ms=round(seconds * 1000, 1))


@cache
def _series(method: str, route: str, status: int) -> tuple[Counter, Histogram]:
    return metrics.REQUESTS.labels(method, route, status), metrics.REQUEST_SECONDS.labels(route)
