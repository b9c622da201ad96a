"""gunicorn's gevent worker, made fair under load and quick to stop.

All that Terning takes from gunicorn's insides is in this file: `GeventWorker.handle` and `handle_error`,
the parser's errors, and its request class. So pyproject.toml allows only the minor release that is tested.
"""

import signal
import socket
import time
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import quote
from wsgiref.types import StartResponse, WSGIEnvironment

import gevent
from gevent.pool import Pool
from gevent.server import StreamServer
from gunicorn.http import errors
from gunicorn.http.message import Request
from gunicorn.http.parser import RequestParser
from gunicorn.workers.ggevent import GeventWorker

from terning.api.problems import MEDIA_TYPE, Problem, describe

MAX_REQUEST_LINE = 8190
DRAIN_SECONDS = 13
# How long a client may pause in sending its body or in reading its response.
SLOW_CLIENT_SECONDS = 10
_ACCEPTS_AT_ONCE = 16
_SOCKET = "gunicorn.socket"


class _LenientRequest(Request):  # type: ignore[misc]
    def parse_request_line(self, line: bytes) -> None:
        """Percent-encode what is not ASCII. curl sends `?player=Åse` as typed, which gunicorn refuses."""
        super().parse_request_line(line if line.isascii() else quote(line, bytes(range(128))).encode())


class Worker(GeventWorker):  # type: ignore[misc]
    def run(self) -> None:
        RequestParser.mesg_class = _LenientRequest
        self._application: Any = self.wsgi
        self.wsgi: Any = self._begin_request
        self._under_way: set[socket.socket] = set()
        # Ctrl-C stops it as SIGTERM does, where gunicorn would drop the writes under way.
        for stop in (signal.SIGINT, signal.SIGQUIT):
            signal.signal(stop, signal.getsignal(signal.SIGTERM))
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # The master decides what a hang-up means.

        (listener,) = self.sockets
        listener.setblocking(True)
        server = StreamServer(
            listener, lambda *client: self.handle(listener, *client), spawn=Pool(self.cfg.worker_connections)
        )
        # gunicorn accepts one at a time, which keeps new clients waiting for seconds on a busy loop.
        server.max_accept = _ACCEPTS_AT_ONCE
        server.start()
        while self.alive:
            self.notify()
            gevent.sleep(0.1)
        server.close()
        self._drain()

    def _drain(self) -> None:
        """Finish the requests under way. Listeners and idle connections are not waited for."""
        service, listeners = map(self._application.extensions.get, ("terning", "listeners"))
        if listeners:
            listeners.close()
        deadline = time.monotonic() + DRAIN_SECONDS
        gevent.sleep(0.05)  # For requests that have arrived and not yet been read.
        while self._under_way and time.monotonic() < deadline:
            self.notify()
            gevent.sleep(0.05)
        if service:
            service.close()

    def _begin_request(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        client = environ[_SOCKET]
        self._under_way.add(client)
        client.settimeout(SLOW_CLIENT_SECONDS)
        # Lets other connections in. One whose next request is always there would otherwise never yield.
        gevent.sleep(0)
        body: Iterable[bytes] = self._application(environ, start_response)
        return body

    def end_request(self, _request: Any, environ: WSGIEnvironment, _response: Any) -> None:
        """gunicorn's `post_request` hook."""
        if client := environ.get(_SOCKET):
            self._under_way.discard(client)
            with suppress(OSError):
                client.settimeout(None)

    def handle_error(self, _request: Any, client: socket.socket, _address: Any, error: BaseException) -> None:
        """Respond with a problem. gunicorn would use HTML, and log the request's path."""
        if not isinstance(error, Exception):
            return
        problem = _as_problem(error)
        body = problem.encode()
        head = (
            f"HTTP/1.1 {problem.status} {HTTPStatus(problem.status).phrase}\r\n"
            "Connection: close\r\nAccess-Control-Allow-Origin: *\r\n"
            f"Content-Type: {MEDIA_TYPE}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        with suppress(OSError):
            client.settimeout(1)
            client.sendall(head.encode() + body)


def _as_problem(error: Exception) -> Problem:
    match error:
        case errors.LimitRequestLine():
            return Problem(414, f"The address is too long: at most {MAX_REQUEST_LINE:,} bytes.")
        case errors.ExpectationFailed():
            return Problem(417, "The Expect header can only be 100-continue.")
        case errors.LimitRequestHeaders():
            return Problem(431, "The headers are too many or too long.")
        case errors.ParseException():
            return Problem(400, "The request is not valid HTTP. A space in an address must be written %20.")
    return describe(error)
