"""The operator's check of a whole database: the log against its checkpoint, and all else against the log."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlalchemy import Connection

from terning.admin.room_audit import RoomAudit, require
from terning.records.entries import Entry
from terning.store import raw, tables
from terning.store.guard import check_key
from terning.store.log import Head, read_head
from terning.store.rooms import RoomState, read_rooms
from terning.tlog import merkle
from terning.tlog.errors import naming
from terning.tlog.notes import SigningKey, note_text, open_checkpoint

_CHUNK = 250


class Audited(NamedTuple):
    entries: int
    rooms: int
    rolls: int
    restores: int


def audit(
    connection: Connection, key: SigningKey, advance: Callable[[int], None], *, mend: bool = False
) -> Audited:
    """Raises `AuditError` at the first fault. The connection must see one commit throughout.

    With `mend`, a roll's stored averages are corrected where a backup has rounded them.
    """
    head = read_head(connection)
    check_key(head.verifier_key, key.verifier)
    _check_tree(connection, key, head)
    entries = rooms = rolls = restores = 0
    for state in _all_rooms(connection):
        with naming(f"room {state.room.id}"):
            chain = RoomAudit(connection, key, state, mend=mend).run(head.size, advance)
        rooms += 1
        entries += chain.length
        rolls += chain.last_seq
        restores += chain.restores
    require(entries == head.size, "the log has entries that belong to no stored room")
    require(rolls == raw.count_rows(connection, tables.rolls), "rolls are stored that the log does not have")
    require(restores == head.restores, "the stored count of restores is not the log's")
    return Audited(entries, rooms, rolls, restores)


def _check_tree(connection: Connection, key: SigningKey, head: Head) -> None:
    checkpoint, edge = open_checkpoint(key.verifier, head.checkpoint), merkle.Edge()
    while rows := raw.read_entries(connection, edge.size - 1 if edge.size else None, _CHUNK):
        for row in rows:
            with naming(f"entry {edge.size}"):
                text = note_text(row.receipt)
                entry = Entry.decode(text)
                require(row.log_index == entry.index == edge.size, "it is missing or out of place")
                require(row.seq == entry.seq, "it is filed under another roll")
                require(row.nodes == edge.append(merkle.leaf_hash(text)), "its hashes in the tree are wrong")
    require(
        edge.size == checkpoint.size,
        f"the checkpoint covers {checkpoint.size:,} entries, but {edge.size:,} are stored",
    )
    require(edge.root() == checkpoint.root, "the entries do not hash to the checkpoint's root")
    require((head.size, head.edge) == (edge.size, bytes(edge)), "the tree's stored edge is wrong")


def _all_rooms(connection: Connection) -> Iterator[RoomState]:
    after = -1
    while rooms := read_rooms(connection, after, _CHUNK):
        yield from rooms
        after = rooms[-1].room.number
