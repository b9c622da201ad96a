"""gunicorn's gevent worker, made fair under load and quick to stop.

All that Terning takes from gunicorn's insides is in this file: `GeventWorker.handle` and `handle_error`,
and its parser's errors, request and reader. So pyproject.toml allows only the minor release that is tested.
"""

import signal
import socket
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import Any
from urllib.parse import quote
from wsgiref.types import StartResponse, WSGIEnvironment

import gevent
from gevent.pool import Pool
from gevent.server import StreamServer
from gunicorn.http import errors, parser
from gunicorn.http.message import Request
from gunicorn.http.unreader import SocketUnreader
from gunicorn.workers.ggevent import GeventWorker
from werkzeug.wsgi import ClosingIterator

from terning.api.context import payer
from terning.api.problems import MEDIA_TYPE, Problem, describe
from terning.errors import OverQuotaError

MAX_REQUEST_LINE = 8190
DRAIN_SECONDS = 13
# How long a request's head may take to arrive, and then its body, and how long its reader may pause.
SLOW_CLIENT_SECONDS = 10
# Apart from event streams, which have a share of their own. A class of thirty opens up to 180.
CONNECTIONS_PER_ADDRESS = 512
_MAX_HEADER_BYTES = 16_384
# A socket's timeout is for a whole send, so a response goes in pieces.
_PIECE_BYTES = 65_536
_ACCEPTS_AT_ONCE = 16
_SOCKET = "gunicorn.socket"
_ADDRESS = "terning.peer"


class _Unreader(SocketUnreader):  # type: ignore[misc]
    """Reads a connection within a deadline. A request that arrives whole costs no timer."""

    deadline: float | None = None

    def start_deadline(self) -> None:
        self.deadline = time.monotonic() + SLOW_CLIENT_SECONDS

    def chunk(self, *size: int | None) -> Any:
        if self.deadline is None:
            return super().chunk(*size)
        with gevent.Timeout(max(self.deadline - time.monotonic(), 0), TimeoutError):
            return super().chunk(*size)


class _Request(Request):  # type: ignore[misc]
    def parse(self, unreader: _Unreader) -> Any:
        """Read the head, within a limit on its size. It has one deadline, and the body another."""
        self.max_buffer_headers, unreader.deadline = _MAX_HEADER_BYTES, None
        unreader.unread(unreader.read())  # The wait for a first byte is an idle connection's.
        unreader.start_deadline()
        rest = super().parse(unreader)
        unreader.start_deadline()
        return rest

    def parse_request_line(self, line: bytes) -> None:
        """Percent-encode what is not ASCII. curl sends `?player=Åse` as typed, which gunicorn refuses."""
        super().parse_request_line(line if line.isascii() else quote(line, bytes(range(128))).encode())


class Worker(GeventWorker):  # type: ignore[misc]
    def run(self) -> None:
        parser.RequestParser.mesg_class, parser.SocketUnreader = _Request, _Unreader
        self._application: Any = self.wsgi
        self.wsgi: Any = self._begin_request
        self._under_way: set[socket.socket] = set()
        # Each address's connections, but for event streams, with the longest idle first.
        self._connections: dict[str, dict[socket.socket, None]] = {}
        self._share = self._connections_per_address()
        # Ctrl-C stops it as SIGTERM does, where gunicorn would drop the writes under way.
        for stop in (signal.SIGINT, signal.SIGQUIT):
            signal.signal(stop, signal.getsignal(signal.SIGTERM))
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # The master decides what a hang-up means.

        (listener,) = self.sockets
        listener.setblocking(True)
        # Linux would queue megabytes, and a slow reader's progress would not show for long.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, 4 * _PIECE_BYTES)
        self._pool = Pool(self.cfg.worker_connections)
        server = StreamServer(listener, partial(self._serve, listener), spawn=self._pool)
        # gunicorn accepts one at a time, which keeps new clients waiting for seconds on a busy loop.
        server.max_accept = _ACCEPTS_AT_ONCE
        server.start()
        while self.alive:
            self.notify()
            gevent.sleep(0.1)
        server.close()
        self._drain()

    def _connections_per_address(self) -> int:
        """An address's share. A proxy's address is everyone's, and it has no more than the worker has."""
        service, most = self._application.extensions.get("terning"), int(self.cfg.worker_connections)
        is_limited = service and service.settings.rate_limit and not service.settings.trusted_proxies
        return min(CONNECTIONS_PER_ADDRESS, most // 2) if is_limited else most

    def _serve(self, listener: socket.socket, client: socket.socket, peer: tuple[str, int]) -> None:
        """Serve a new connection. Where there is no room for it, one that has no request under way goes."""
        address = payer(peer[0])
        own = self._connections.get(address, {})
        if len(own) >= self._share and not self._close_idlest(own):
            refusal = OverQuotaError("This address has too many requests under way at once.", 1)
            self.handle_error(None, client, peer, refusal)
            return
        if self._pool.full() and self._connections:
            self._close_idlest(max(self._connections.values(), key=len))
        self._connections.setdefault(address, own)[client] = None
        try:
            self.handle(listener, client, peer)
        finally:
            self._forget(address, client)

    def _close_idlest(self, connections: dict[socket.socket, None]) -> bool:
        idlest = next((each for each in connections if each not in self._under_way), None)
        if idlest:
            del connections[idlest]
            with suppress(OSError):
                idlest.shutdown(socket.SHUT_RDWR)
        return idlest is not None

    def _forget(self, address: str, client: socket.socket) -> None:
        own = self._connections.get(address, {})
        own.pop(client, None)
        if not own:
            self._connections.pop(address, None)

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
        environ[_ADDRESS] = payer(environ["REMOTE_ADDR"])
        # Lets other connections in. One whose next request is always there would otherwise never yield.
        gevent.sleep(0)
        body = self._application(environ, start_response)
        if environ["PATH_INFO"].endswith("/events"):
            self._forget(environ[_ADDRESS], client)
        return ClosingIterator(_in_pieces(body), getattr(body, "close", None))

    def end_request(self, _request: Any, environ: WSGIEnvironment, _response: Any) -> None:
        """gunicorn's `post_request` hook."""
        if client := environ.get(_SOCKET):
            self._under_way.discard(client)
            if address := environ.get(_ADDRESS):
                self._forget(address, client)
                self._connections.setdefault(address, {})[client] = None
            with suppress(OSError):
                client.settimeout(None)

    def handle_error(self, _request: Any, client: socket.socket, _address: Any, error: BaseException) -> None:
        """Respond with a problem. gunicorn would use HTML, and log the request's path."""
        if not isinstance(error, Exception):
            return
        problem = _as_problem(error)
        body = problem.encode()
        retry = f"Retry-After: {error.retry_after}\r\n" if isinstance(error, OverQuotaError) else ""
        head = (
            f"HTTP/1.1 {problem.status} {HTTPStatus(problem.status).phrase}\r\n"
            f"Connection: close\r\nAccess-Control-Allow-Origin: *\r\n{retry}"
            f"Content-Type: {MEDIA_TYPE}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        with suppress(OSError):
            client.settimeout(1)
            client.sendall(head.encode() + body)


def _in_pieces(body: Iterable[bytes]) -> Iterator[bytes]:
    for part in body:
        for start in range(0, len(part), _PIECE_BYTES):
            yield part[start : start + _PIECE_BYTES]


def _as_problem(error: Exception) -> Problem:
    match error:
        case errors.LimitRequestLine():
            return Problem(414, f"The address is too long: at most {MAX_REQUEST_LINE:,} bytes.")
        case errors.ExpectationFailed():
            return Problem(417, "The Expect header can only be 100-continue.")
        case errors.LimitRequestHeaders():
            return Problem(431, f"The headers are too many or too long: at most {_MAX_HEADER_BYTES:,} bytes.")
        case errors.ParseException():
            return Problem(400, "The request is not valid HTTP. A space in an address must be written %20.")
    return describe(error)
