"""The first process: it checks all that can be checked, then has gunicorn fork the workers."""

import gc
import logging
import os
import resource
import signal
import socket
import sys
from contextlib import closing
from functools import partial
from ipaddress import ip_address
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from prometheus_client import multiprocess

from terning.admin.setup import prepare
from terning.api.changes import read_messages
from terning.app import create_app
from terning.core.rate_limit import RateLimiter
from terning.core.service import Service
from terning.core.shares import return_large_blocks
from terning.db import open_database
from terning.errors import SetupError
from terning.feeds.delivery import Sender
from terning.logs import log_as_json
from terning.server.worker import DRAIN_SECONDS, MAX_REQUEST_LINE, Worker
from terning.settings import SPARE_FILES, Settings, connection_limit

# Longer than the 60 seconds of common load balancers, which would otherwise send into a closing connection.
KEEP_ALIVE_SECONDS = 75
_BACKLOG = 4096

_log = logging.getLogger(__name__)


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    # Refuses a bad storage once, and not in each worker. That in memory has a timer, which a fork breaks.
    if settings.rate_limit_storage != "memory://":
        RateLimiter(settings)
    listener = _listen(host, port)
    # Closed before the fork, or the workers would share its connections.
    with closing(open_database(settings.database_url)) as database:
        head, news = prepare(database, settings)
    _allow_open_files(connection_limit() + SPARE_FILES)
    log_as_json()
    bound_to, port = listener.getsockname()[:2]
    _log.info(
        "Terning is listening at %s",
        _address(host, port),
        extra={"fields": {"key": head.verifier_key, "entries": head.size}},
    )
    if news:
        _log.info(news)
    for name in settings.unknown:
        _log.warning("%s is no setting of Terning's, and is ignored. Is it misspelt?", name)
    # What is loaded by now lives for good, so no worker's collector needs to scan and copy it.
    gc.freeze()
    return_large_blocks()
    # A webhook answers no request, so none tells it the address for its links.
    own_address = _address(socket.gethostname() if ip_address(bound_to).is_unspecified else host, port)
    _Gunicorn(settings, listener.detach(), workers, settings.public_url or own_address).run()


def _address(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _listen(host: str, port: int) -> socket.socket:
    """Open the port at once. gunicorn would try a busy one five times, and only after the migration."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise SetupError(
            f"Cannot listen on {host} port {port}: {reason}. Choose another with --host or --port."
        ) from None


def _allow_open_files(needed: int) -> None:
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= allowed < needed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, most))


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, descriptor: int, workers: int, base_url: str) -> None:
        self._settings = settings
        self._base_url = base_url
        self._outlives_terminal = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN  # As under nohup.
        self._options = gunicorn_options(workers) | {
            "bind": [f"fd://{descriptor}"],
            "loglevel": "warning",
            "on_starting": _adopt_gunicorns_log,
            "when_ready": self._stop_on_hang_up,
        }
        if settings.metrics_token:
            self._options["child_exit"] = _forget_worker
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        service = Service(self._settings, self.cfg.workers)
        service.dependents.callback(Sender(service, partial(read_messages, service, self._base_url)).close)
        return create_app(service)

    def _stop_on_hang_up(self, _arbiter: Any) -> None:
        """Stop when the terminal closes, where gunicorn would reload."""

        def stop(*_: object) -> None:
            signal.setitimer(signal.ITIMER_REAL, 0)
            os.kill(os.getpid(), signal.SIGTERM)

        def stop_if_terminal_is_gone(*_: object) -> None:
            if not sys.stderr.isatty():
                stop()

        signal.signal(signal.SIGHUP, signal.SIG_IGN if self._outlives_terminal else stop)
        # Where make leads the session, as in `ssh -t host make serve`, it keeps the SIGHUP to itself.
        if _is_in_foreground() and not self._outlives_terminal:
            signal.signal(signal.SIGALRM, stop_if_terminal_is_gone)
            signal.setitimer(signal.ITIMER_REAL, 1, 1)


def _is_in_foreground() -> bool:
    try:
        return os.tcgetpgrp(sys.stderr.fileno()) == os.getpgrp()
    except OSError:  # There is no terminal.
        return False


def gunicorn_options(workers: int) -> dict[str, Any]:
    return {
        "workers": workers,
        "worker_class": Worker,
        "worker_connections": connection_limit(),
        "backlog": _BACKLOG,
        "post_request": Worker.end_request,
        "keepalive": KEEP_ALIVE_SECONDS,
        "graceful_timeout": DRAIN_SECONDS + 2,
        "limit_request_line": MAX_REQUEST_LINE,
        "http_parser": "python",  # The one that the worker extends.
        "control_socket_disable": True,
        # Forwarded headers are for TERNING_TRUSTED_PROXIES to allow, also from this machine.
        "forwarded_allow_ips": "",
    }


def _forget_worker(_arbiter: Any, worker: Any) -> None:
    multiprocess.mark_process_dead(worker.pid)  # type: ignore[no-untyped-call]


def _adopt_gunicorns_log(_arbiter: Any) -> None:
    """Send gunicorn's messages through our formatter, but for the news that a slow client was dropped."""
    logger = logging.getLogger("gunicorn.error")
    logger.handlers.clear()
    logger.propagate = True
    logger.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], TimeoutError)))
