"""A room's whole trail, with the seal that shows where it ends.

No snapshot is held, since a slow reader would keep erased text in the database's files. The export ends at
the log's size when it began, and entries never change. Only text does. If a text is erased before it is sent,
the export runs on to the entry that admits the erasure.
"""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Connection, select

from terning.core import pricing
from terning.core.access import RoomState, find_room, may_see_hidden, require_reader
from terning.core.callers import Caller
from terning.core.service import Service
from terning.db.tables import entries, rolls, texts
from terning.errors import UnavailableError
from terning.ledger.chains import Room
from terning.ledger.guard import check_key
from terning.ledger.log import Head, StoredRecord, node_reader, read_head, read_room_entries
from terning.ledger.transaction import sign_checkpoint
from terning.records.entries import NO_ENTRY, Kind, Seal, room_hash
from terning.rolls.filters import CHUNK_SIZE, take_up_to_size
from terning.tlog import merkle
from terning.tlog.notes import note_text

_CHUNK = 256


class TrailRecord(NamedTuple):
    """A record in a room's trail, with what has become of its roll."""

    record: StoredRecord
    seq: int
    erased_by: int | None
    roll_index: int | None
    revealed_by: int | None
    private_to: str | None


class Ending(NamedTuple):
    seal: str
    checkpoint: str
    path: list[bytes]


Part = list[StoredRecord] | Ending


def export_room(service: Service, caller: Caller, room_id: str) -> Iterator[Part]:
    """The trail in parts. A deleted room's is open to all, so that no owner can destroy the evidence."""
    state = find_room(service, room_id, even_deleted=True)
    if not state.deleted:
        require_reader(caller, state)
    caller.meter.charge(pricing.of_reading(state.last_seq).points)
    head = service.read_head()
    check_key(head, service.keys)  # A node with an old key file must not seal it.
    return _trail(service, caller, state, head)


def _trail(service: Service, caller: Caller, state: RoomState, head: Head) -> Iterator[Part]:
    room, start, size, last, last_withheld = state.room, 0, head.size, None, -1
    while True:
        with service.database.read() as connection:
            ahead = take_up_to_size(read_room_entries(connection, room.number, start - 1, _CHUNK), CHUNK_SIZE)
        caller.pay_step(pricing.of_holding(len(ahead), sum(each.size for each in ahead)))
        with service.database.read() as connection:
            chunk = read_trail(connection, room.number, start, size, len(ahead))
        if not chunk:
            break
        size = max(size, *((each.erased_by or 0) + 1 for each in chunk))
        rolls = sum(each.record.log_index == each.roll_index for each in chunk)
        caller.meter.debit(pricing.of_reading(max(rolls, len(chunk) // 3)).points)
        records = []
        for each in chunk:
            record = each.record
            if each.seq and (state.deleted or not may_see_hidden(caller, room, each.private_to)):
                entry = record.entry
                if entry.hidden and (each.revealed_by is None or each.revealed_by >= size):
                    record, last_withheld = record.withheld(), record.log_index
                if entry.kind is Kind.REVEAL and record.log_index >= head.size:
                    _check_not_withheld(each.roll_index, last_withheld)
            records.append(record)
        yield records
        last = records[-1]
        start = last.log_index + 1
    yield _ending(service, room, head, size, last)


def _check_not_withheld(roll_index: int | None, last_withheld: int) -> None:
    """Break off if running on has reached the reveal of a roll that may have been sent without its body."""
    if roll_index is not None and roll_index <= last_withheld:
        raise UnavailableError(
            "An erasure and a reveal both overtook an export, which has to be fetched again."
        )


def _ending(service: Service, room: Room, head: Head, size: int, last: StoredRecord | None) -> Ending:
    key = service.keys.signing
    with service.database.read() as connection:
        check_key(read_head(connection), service.keys)  # Nor if the key has changed on the way.
        read = node_reader(connection)
        checkpoint = (
            head.checkpoint if size == head.size else sign_checkpoint(key, size, merkle.root_at(size, read))
        )
        path = merkle.prove_inclusion(last.log_index, size, read) if last else []
    chain_head = merkle.leaf_hash(note_text(last.receipt)).hex() if last else NO_ENTRY
    seal = Seal(key.verifier.name, size, head.restores, room_hash(room.id), chain_head)
    return Ending(key.sign(seal.encode()), checkpoint, path)


def read_trail(connection: Connection, room: int, start: int, stop: int, limit: int) -> list[TrailRecord]:
    # The limit comes before the joins, so that no planner reads the rest of the room for each page.
    page = (
        select(entries)
        .where(entries.c.room == room, entries.c.log_index >= start, entries.c.log_index < stop)
        .order_by(entries.c.log_index)
        .limit(limit)
        .subquery()
    )
    query = (
        select(page.c.log_index, page.c.receipt, page.c.body, texts.c.text, page.c.seq, texts.c.erased_by)
        .add_columns(rolls.c.log_index, rolls.c.revealed_by, rolls.c.private_to)
        .outerjoin_from(page, texts, texts.c.log_index == page.c.log_index)
        .outerjoin(rolls, (rolls.c.room == room) & (rolls.c.seq == page.c.seq))
        .order_by(page.c.log_index)
    )
    return [TrailRecord(StoredRecord(*row[:4]), *row[4:]) for row in connection.execute(query)]
