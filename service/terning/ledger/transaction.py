"""One transaction on the log, as the writes in it see it.

It never touches the database. What its writes need was read as the lock was taken, and what they change waits
here until the commit. So the lock is held for one round trip, and a part of a write can be thrown away.
"""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from sqlalchemy import Executable, Table, func, literal_column, select, union_all, update

from terning.db import tables
from terning.db.statements import Insertion, Lookup, Need, Statement
from terning.errors import GoneError, NoSuchRoomError
from terning.ledger.chains import CHAINS, DELETED_STAGES, Chain, Room
from terning.ledger.log import Head, StoredRecord
from terning.records.fields import format_time
from terning.records.kinds.body import Body
from terning.records.kinds.rolls import FinishBody, RollBody
from terning.records.kinds.rooms import DeleteBody, EraseBody
from terning.records.signed_records import make_entry
from terning.records.texts import RollText
from terning.tlog import merkle
from terning.tlog.notes import Checkpoint, SigningKey

T_co = TypeVar("T_co", covariant=True)

# For each lookup, the row of each key that was asked for, less the key, or None where there is no such row.
Found = Mapping[Lookup, Mapping[Hashable, Sequence[Any] | None]]

# Clocks on two nodes differ a little. Within this, the log's time waits and does not go back.
_CLOCK_SLACK_MILLISECONDS = 5_000
_UPDATE_HEAD = update(tables.log)
# By a table's name, the number that its next row gets.
NEXT_NUMBERS = Lookup(
    union_all(
        *(
            select(literal_column(f"'{table.name}'"), func.coalesce(func.max(table.c.number) + 1, 0))
            for table in (tables.rooms, tables.room_names, tables.tokens)
        )
    ),
    takes_keys=False,
)


# The tables in the order that their foreign keys need.
_IN_ORDER = tables.metadata.sorted_tables

_log = logging.getLogger(__name__)


class Write(ABC, Generic[T_co]):
    """A change that is stored whole or not at all. What is slow, such as throwing dice, is done before."""

    is_bookkeeping: ClassVar[bool] = False
    """Whether losing it harms nobody, as with a webhook's lease. The guard notices the loss of any other."""

    @abstractmethod
    def needs(self) -> Iterable[Need]:
        """All that `apply` will look up."""

    @abstractmethod
    def apply(self, transaction: "Transaction") -> T_co:
        """Make the change, or raise `DeclinedError`. It may run twice, so change only the transaction."""


@dataclass(frozen=True)
class NoChange(Write[T_co]):
    """Stores nothing, for a request that finds its work done. Its idempotency key is still claimed."""

    result: T_co

    def needs(self) -> tuple[()]:
        return ()

    def apply(self, transaction: "Transaction") -> T_co:
        return self.result


class Transaction:
    def __init__(self, head: Head, key: SigningKey, found: Found, now: int) -> None:
        self.head = head
        self.now = now
        self.time = format_time(now)
        self.edits = 0
        """Grows with every change, which shows whether a write that declined had begun."""
        self.faces_thrown = 0
        self._must_be_kept = False
        self._key = key
        self._found = found
        self._noted: dict[Need, Sequence[Any]] = {}
        self._edge = merkle.Edge(head.size, head.edge)
        self._chains: dict[int, Chain] = {}
        self._rows: dict[Table, list[Mapping[str, Any]]] = {}
        self._statements: list[Statement] = []

    def apply(self, write: Write[T_co]) -> T_co:
        """Apply a write, and note whether it changed anything that a restore must not lose unnoticed."""
        edits = self.edits
        result = write.apply(self)
        self._must_be_kept |= self.edits != edits and not write.is_bookkeeping
        return result

    def find(self, lookup: Lookup, key: Hashable) -> Sequence[Any] | None:
        """A row that a write has said it needs, as the writes so far have left it."""
        return self._noted.get((lookup, key)) or self._found[lookup][key]

    def note(self, lookup: Lookup, key: Hashable, *row: object) -> None:
        """Have later writes in this transaction find this row. It does not store the row."""
        self.edits += 1
        self._noted[lookup, key] = row

    def next_number(self, table: Table) -> int:
        """The number that the table's next row gets. The write needs `NEXT_NUMBERS`."""
        [number] = self.find(NEXT_NUMBERS, table.name) or [0]
        return int(number)

    def take_number(self, table: Table) -> int:
        number = self.next_number(table)
        self.note(NEXT_NUMBERS, table.name, number + 1)
        return number

    def insert(self, table: Table, row: Mapping[str, Any]) -> None:
        self.edits += 1
        self._rows.setdefault(table, []).append(row)

    def run(self, clause: Executable, **values: object) -> None:
        """Add an update or a deletion. They run in the order given, after all the insertions."""
        self.edits += 1
        self._statements.append(Statement(clause, values))

    def tell_site(self, site_key: str, index: int, *, retracts: bool = False) -> None:
        row = {"site_key": site_key, "log_index": index, "retracts": retracts or None}
        self.insert(tables.site_entries, row)

    def note_restore(self, restored_at: int) -> None:
        self.edits += 1
        self.head = self.head._replace(restores=self.head.restores + 1, restored_at=restored_at)

    def chain(self, room: Room, *, even_deleted: bool = False) -> Chain:
        chain = self._chains.get(room.number)
        if chain is None:
            row = self.find(CHAINS, room.number)
            if row is None or row[0] != room.id:  # A restore has lost it, and may have reused its number.
                raise NoSuchRoomError
            chain = Chain(*row[1:])
        if chain.stage in DELETED_STAGES and not even_deleted:
            raise GoneError
        return chain

    def begin_chain(self, room: Room, *, members_only: bool) -> None:
        self._chains[room.number] = Chain(members_only=members_only)
        self.update_chain(room)

    def update_chain(self, room: Room, *, even_deleted: bool = False, **changes: Any) -> None:
        """Store any changes, and the present as the time when the room was last used."""
        chain = self.chain(room, even_deleted=even_deleted)
        if self.now < chain.written_at:
            changes["ordered_after"] = changes.get("last_seq", chain.last_seq)
        self.edits += 1
        self._chains[room.number] = chain._replace(written_at=self.now, **changes)

    def append(
        self, room: Room, body: Body, *, seq: int = 0, hidden: bool = False, text: RollText | None = None
    ) -> StoredRecord:
        """Sign an entry, and add it to its room's chain and to the tree."""
        chain, index = self.chain(room), self._edge.size
        origin = self._key.verifier.name
        entry, encoded = make_entry(
            origin, index, room.id, chain.head, body, seq=seq, hidden=hidden, text=text
        )
        signed = entry.encode()
        leaf = merkle.leaf_hash(signed)
        record = StoredRecord(index, self._key.sign(signed), encoded, text.encode() if text else None)
        row = {
            "log_index": index,
            "room": room.number,
            "seq": seq,
            "receipt": record.receipt,
            "body": encoded,
        }
        self.insert(tables.entries, row | {"nodes": self._edge.append(leaf)})
        if text:
            self.insert(tables.texts, {"log_index": index, "text": record.text})
        if isinstance(body, RollBody | FinishBody):
            self.faces_thrown += sum(faces for faces, _sides in body.draws)
        if room.site_key:
            self.tell_site(room.site_key, index, retracts=isinstance(body, EraseBody | DeleteBody))
        self.update_chain(room, head=leaf.hex(), last_seq=max(chain.last_seq, seq))
        return record

    def finish(self) -> list[Statement | Insertion]:
        """The steps that store it all, and move `head` on: by a new checkpoint, or else by its count."""
        steps = list(self._steps())
        if self._edge.size > self.head.size:
            self.head = self.head._replace(
                size=self._edge.size,
                edge=bytes(self._edge),
                checkpoint=sign_checkpoint(self._key, self._edge.size, self._edge.root()),
                written_at=self.now,
            )
        elif self._must_be_kept:
            self.head = self.head._replace(unlogged=self.head.unlogged + 1)
        else:
            return steps
        return [*steps, Statement(_UPDATE_HEAD, self.head._asdict())]

    def _steps(self) -> Iterator[Statement | Insertion]:
        yield from (Insertion(table, self._rows[table]) for table in _IN_ORDER if table in self._rows)
        yield from self._statements
        ends = [{"room": room, **chain._asdict()} for room, chain in self._chains.items()]
        yield Insertion(tables.chains, ends, replace=True)


def now() -> int:
    return time.time_ns() // 1_000_000


def time_to_write(head: Head) -> int:
    """This node's time, unless the last write's is just ahead of it."""
    true_time = now()
    if head.written_at - true_time <= _CLOCK_SLACK_MILLISECONDS:
        return max(true_time, head.written_at)
    _log.warning(
        "The log's last write is dated %s, which is ahead of this node's clock. One of the two clocks was "
        "wrong. Writing goes on with this node's time.",
        format_time(head.written_at),
    )
    return true_time


def sign_checkpoint(key: SigningKey, size: int, root: bytes) -> str:
    return key.sign(Checkpoint(key.verifier.name, size, root).encode())
