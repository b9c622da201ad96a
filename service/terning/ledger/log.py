"""Reading the log: its head, its entries and its tree."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, func, literal_column, select

from terning.db.statements import Lookup
from terning.db.tables import entries, log, rolls
from terning.records.entries import Entry, Kind
from terning.records.kinds import BODY_OF
from terning.records.kinds.body import Body
from terning.tlog.merkle import HASH_SIZE, ReadNodes
from terning.tlog.notes import note_text


class Head(NamedTuple):
    """The `log` table's one row. A column that an older schema lacks has a default here."""

    verifier_key: str
    size: int
    edge: bytes
    checkpoint: str
    written_at: int
    restores: int
    restored_at: int
    unlogged: int = 0
    former_keys: str = ""

    @property
    def known_keys(self) -> list[str]:
        """All the verifier keys that the log has had, newest first."""
        return [self.verifier_key, *self.former_keys.split()]

    @property
    def verifier_keys(self) -> list[str]:
        """Those that sign. They are the newest, and each has a line in the checkpoint."""
        return self.known_keys[: self.checkpoint.count("—") or 1]


class StoredRecord(NamedTuple):
    """A record as the exact strings that were signed and hashed. A reader may be given it with no body."""

    log_index: int
    receipt: str
    body: str | None
    text: str | None = None

    @property
    def entry(self) -> Entry:
        return Entry.decode(note_text(self.receipt))

    @property
    def kind(self) -> Kind:
        """The same as `entry.kind`, in a tenth of the time."""
        return Kind(self.receipt.split("\n", 5)[4].removeprefix("kind "))

    def read_body(self) -> Body:
        return BODY_OF[self.kind].decode(self.body or "")

    def withheld(self) -> "StoredRecord":
        return StoredRecord(self.log_index, self.receipt, None)


class RoomEntry(NamedTuple):
    """An entry, before anything large about it is read. `seq` is 0 for one that is about no roll."""

    log_index: int
    seq: int
    size: int


_HEAD = select(*log.c[Head._fields])
LOCK_HEAD = _HEAD.with_for_update()
NODES = Lookup.by(entries.c.log_index, entries.c.nodes)
_RECORDS = Lookup.by(entries.c.log_index, entries.c.receipt, entries.c.body)


def read_head(connection: Connection) -> Head:
    return Head(*connection.execute(_HEAD).one())


def read_unmigrated_head(connection: Connection) -> Head:
    """The head of a database whose schema may be an earlier release's."""
    row = connection.execute(select(literal_column("*")).select_from(log)).mappings().one()
    return Head(**{name: row[name] for name in Head._fields if name in row})


def lock_head(connection: Connection) -> Head:
    return Head(*connection.execute(LOCK_HEAD).one())


def node_reader(connection: Connection) -> ReadNodes:
    def read(indexes: Collection[int]) -> dict[int, bytes]:
        return dict(map(tuple, connection.execute(NODES.query, {"keys": list(indexes)})))

    return read


def read_records(connection: Connection, indexes: Collection[int]) -> dict[int, StoredRecord]:
    """The records at these indexes, without text, which only a roll's first has."""
    rows = connection.execute(_RECORDS.query, {"keys": list(indexes)}) if indexes else ()
    return {row.log_index: StoredRecord(*row) for row in rows}


def read_receipts(connection: Connection, start: int, limit: int) -> Sequence[str]:
    query = select(entries.c.receipt).where(entries.c.log_index >= start)
    return connection.scalars(query.order_by(entries.c.log_index).limit(limit)).all()


def read_room_entries(connection: Connection, room: int, after: int, limit: int) -> list[RoomEntry]:
    """A room's next entries."""
    query = (
        select(entries.c.log_index, entries.c.seq, func.coalesce(rolls.c.size, 0))
        .outerjoin_from(entries, rolls, (rolls.c.room == room) & (rolls.c.seq == entries.c.seq))
        .where(entries.c.room == room, entries.c.log_index > after)
    )
    return [RoomEntry(*row) for row in connection.execute(query.order_by(entries.c.log_index).limit(limit))]


def read_leaf(connection: Connection, index: int) -> bytes:
    """The leaf hash at this index, or no bytes where the log has no such entry."""
    return node_reader(connection)([index]).get(index, b"")[:HASH_SIZE]
