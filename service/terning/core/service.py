"""What one process holds in order to do any work: its connections, keys, writer and caches."""

import logging
import threading
from contextlib import ExitStack, suppress
from typing import Any

from cachetools import LRUCache

from terning import metrics
from terning.core.grants import Grant
from terning.core.rate_limit import RateLimiter
from terning.core.shares import MEMORY_BYTES, MEMORY_BYTES_PER_ADDRESS, Pool
from terning.db import open_database
from terning.errors import SetupError, UnavailableError
from terning.ledger.chains import Room
from terning.ledger.guard import Guard
from terning.ledger.keys import read_keys
from terning.ledger.log import Head, read_head
from terning.ledger.writer import Writer
from terning.settings import Settings

_log = logging.getLogger(__name__)


class Service:
    """One for each process, made after any fork. It does not touch the database until it is used."""

    def __init__(self, settings: Settings, workers: int = 1) -> None:
        self.settings = settings
        self.keys = read_keys(settings.signing_key_file)
        self.secrets = self.keys.secrets
        self.database = open_database(settings.database_url)
        self.rate_limiter = RateLimiter(settings, workers)
        self.memory = Pool(MEMORY_BYTES, MEMORY_BYTES_PER_ADDRESS)
        self.guard = Guard(settings.data_dir, self.keys)
        self.guard.recall()
        self.writer = Writer(self.database, self.keys.signing, self.guard)
        # Caches by a room's id and a token's hash. Only writes use them, and check again under the lock.
        self.known_rooms = LRUCache[str, Room](10_000)
        self.known_grants = LRUCache[bytes, Grant](10_000)
        self.face_counts = LRUCache[object, Any](16_000_000, getsizeof=lambda counts: counts.size)
        self.dependents = ExitStack()
        """What uses the service in the background, and is closed before it."""
        self._closed = threading.Event()
        self._watcher = threading.Thread(target=self._watch_log, name="guard", daemon=True)
        self._watcher.start()

    def read_head(self) -> Head:
        with self.database.read() as connection:
            return read_head(connection)

    def close(self) -> None:
        self.dependents.close()
        self._closed.set()
        self.writer.close()
        self._watcher.join(1)
        with suppress(OSError, SetupError):  # The watcher has logged why already.
            self.guard.save()
        self.database.close()

    def _watch_log(self) -> None:
        healthy = True
        while not self._closed.wait(1):
            try:
                metrics.LOG_SIZE.set(self.guard.inspect(self.database).size)
                self.guard.save()
                healthy = True
            except (UnavailableError, SetupError, OSError) as error:
                if healthy:
                    _log.error("The log cannot be checked or its checkpoint saved.", exc_info=error)
                healthy = False
