"""The one writer. It commits whatever is waiting as one transaction, so many rolls share one fsync."""

import queue
import threading
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from sqlalchemy import Connection

from terning import metrics
from terning.db.database import Database
from terning.db.statements import Lookup, Need, Statement, run_together
from terning.errors import DeclinedError, SetupError, UnavailableError
from terning.ledger.guard import Guard
from terning.ledger.log import LOCK_HEAD, NODES, Head
from terning.ledger.transaction import Found, Transaction, Write, time_to_write
from terning.tlog.merkle import edge_indexes
from terning.tlog.notes import SigningKey

T = TypeVar("T")

MAX_WAITING = 256
_MAX_WRITES = 128
# A transaction takes no further write once it has this many rows to look up, so that it stays short.
_MAX_NEEDS = 2_000
_TIMEOUT_SECONDS = 10


@dataclass(slots=True, eq=False)
class _Job:
    write: Write[Any]
    needs: list[Need]
    # A queue of one, which under gevent costs a fraction of what a future does.
    result: "queue.SimpleQueue[Any]" = field(default_factory=queue.SimpleQueue)
    abandoned: bool = False


class Writer:
    def __init__(self, database: Database, key: SigningKey, guard: Guard) -> None:
        self._database = database
        self._key = key
        self._guard = guard
        self._waiting: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="writer", daemon=True)
        self._thread.start()

    def commit(self, write: Write[T]) -> T:
        """Apply the write under the log's lock, and return its result once that is durable."""
        if self._waiting.qsize() >= MAX_WAITING:
            raise UnavailableError("Too many writes are waiting. Nothing was stored.")
        job = _Job(write, list(write.needs()))
        self._waiting.put(job)
        try:
            result = job.result.get(timeout=_TIMEOUT_SECONDS)
        except queue.Empty:
            job.abandoned = True
            raise UnavailableError(
                "The database is slow to answer, and the write may yet go through. "
                "A retry with the same Idempotency-Key is safe."
            ) from None
        if isinstance(result, Exception):
            raise result
        return cast(T, result)

    def close(self) -> None:
        """Finish the writes under way."""
        self._waiting.put(None)
        self._thread.join(_TIMEOUT_SECONDS)

    def _run(self) -> None:
        while self._commit_next():
            pass

    def _commit_next(self) -> bool:
        """Wait for a write, and commit it with those behind it. False once the writer is closed."""
        jobs: list[_Job] = []
        needs = 0
        while job := self._waiting.get():
            if not job.abandoned:
                jobs.append(job)
                needs += len(job.needs)
            if self._waiting.empty() or len(jobs) == _MAX_WRITES or needs >= _MAX_NEEDS:
                break
        if jobs:
            self._commit_all(jobs)
        return job is not None

    def _commit_all(self, jobs: list[_Job]) -> None:
        try:
            with metrics.COMMIT_SECONDS.time():
                results = self._transact(jobs)
        except Exception as error:
            if len(jobs) > 1 and not isinstance(error, UnavailableError | SetupError):
                # One write's fault rolled them all back. Retry each alone, so that only that one fails.
                for job in jobs:
                    self._commit_all([job])
                return
            results = [error] * len(jobs)
        for job, result in zip(jobs, results, strict=True):
            job.result.put(result)

    def _transact(self, jobs: list[_Job]) -> list[Any]:
        seen = self._guard.newest
        needs = [need for job in jobs for need in job.needs]
        needs += [(NODES, index) for index in edge_indexes(seen.size)]
        with self._database.write() as connection:
            head, found = _lock_and_read(connection, needs)
            nodes = {cast(int, index): row[0] for index, row in found.get(NODES, {}).items() if row}
            self._guard.check(connection, head, seen, lambda _indexes: nodes)
            transaction, results = _apply_all(head, self._key, found, [job.write for job in jobs])
            run_together(connection, transaction.finish(), commit=True)
        self._guard.note(transaction.head)
        metrics.DICE.inc(transaction.faces_thrown)
        metrics.WRITES_PER_TRANSACTION.observe(len(jobs))
        return results


def write_within(connection: Connection, key: SigningKey, write: Write[T]) -> T:
    """Store one write as part of the caller's own transaction, as setting up and restoring must."""
    head, found = _lock_and_read(connection, write.needs())
    transaction = Transaction(head, key, found, time_to_write(head))
    result = transaction.apply(write)
    run_together(connection, transaction.finish())
    return result


def _lock_and_read(connection: Connection, needs: Iterable[Need]) -> tuple[Head, Found]:
    found: dict[Lookup, dict[Hashable, Sequence[Any] | None]] = {}
    for lookup, key in needs:
        found.setdefault(lookup, {})[key] = None
    reads = [
        Statement(lookup.query, {"keys": list(keys)} if lookup.takes_keys else {})
        for lookup, keys in found.items()
    ]
    [head], *results = run_together(connection, [Statement(LOCK_HEAD), *reads])
    for by_key, rows in zip(found.values(), results, strict=True):
        by_key.update((row[0], row[1:]) for row in rows)
    return Head(*head), found


def _apply_all(
    head: Head, key: SigningKey, found: Found, writes: Sequence[Write[Any]]
) -> tuple[Transaction, list[Any]]:
    """Each write's result, or why it declined. Nothing stays of one that declines, however far it came."""
    now = time_to_write(head)
    declined: dict[int, DeclinedError] = {}
    while True:
        transaction, results = Transaction(head, key, found, now), list[Any]()
        for number, write in enumerate(writes):
            edits = transaction.edits
            try:
                results.append(declined.get(number) or transaction.apply(write))
            except DeclinedError as error:
                declined[number] = error
                if transaction.edits != edits:
                    break  # Start again without it.
                results.append(error)
        else:
            return transaction, results
