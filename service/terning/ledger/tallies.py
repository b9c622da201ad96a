"""Running counts of faces, kept up by the writer so that statistics never read a roll.

A row counts one block of a die's faces, so a throw of a d10000 rewrites as little as one of a d256. Its key
packs whose counts they are, whether they are hidden, the die and the block. One column is quicker to look up
by the hundred than six, and its prefixes still group the rows.
"""

import struct
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, LargeBinary, bindparam, delete, func, select

from terning.db.statements import Insertion, Lookup, Statement, run_together
from terning.db.tables import tallies
from terning.ledger.chains import Room
from terning.ledger.keys import KEY_BYTES

BLOCK = 256
WHOLE_ROOM = bytes(KEY_BYTES)

Counts = NDArray[np.int64]
# By the key of a row, what to add to it.
TallyChanges = dict[bytes, Counts]

TALLIES = Lookup.by(tallies.c.key, tallies.c.faces)
DELETE_TALLIES = delete(tallies).where(tallies.c.key.in_(bindparam("keys", expanding=True)))
_WHOSE, _DIE = struct.Struct(f">q{KEY_BYTES}s?"), struct.Struct(">H?")
_PACKED_DIE = func.substr(tallies.c.key, _WHOSE.size + 1, _DIE.size, type_=LargeBinary).label("die")


class DieType(NamedTuple):
    sides: int
    fate: bool


FaceCounts = Mapping[tuple[int, bool], Counts]


def changes_for(room: Room, whose: bytes, hidden: bool, faces: FaceCounts, sign: int = 1) -> TallyChanges:
    prefix = _WHOSE.pack(room.number, whose, hidden)
    return {
        prefix + _DIE.pack(*die) + bytes([start // BLOCK]): block * sign
        for die, counts in faces.items()
        for start in range(0, counts.size, BLOCK)
        if (block := counts[start : start + BLOCK]).size == counts.size or block.any()
    }


def count_for(player: str | None) -> int:
    """In how many tallies `changes_for_roll` counts a roll by this player, or by none."""
    return 2 if player else 1


def changes_for_roll(
    room: Room, player_key: bytes | None, hidden: bool, faces: FaceCounts, sign: int = 1
) -> TallyChanges:
    """A roll counts for its room, and for its player if it has one."""
    changes = changes_for(room, WHOLE_ROOM, hidden, faces, sign)
    return changes | changes_for(room, player_key, hidden, faces, sign) if player_key else changes


def add_changes(total: TallyChanges, more: TallyChanges) -> None:
    for key, counts in more.items():
        total[key] = total[key] + counts if key in total else counts


def steps_for(changes: TallyChanges, stored: Mapping[Any, Any]) -> Iterator[Statement | Insertion]:
    """Write the changed rows. One that falls to zero goes, since its key can hold an erased name's hash."""
    rows, emptied = [], []
    for key, change in changes.items():
        counts = change + _decode(stored[key][0]) if stored[key] else change
        if count := int(counts.sum()):
            rows.append({"key": key, "count": count, "faces": _encode(counts)})
        else:
            emptied.append(key)
    yield Insertion(tallies, rows, replace=True)
    if emptied:
        yield Statement(DELETE_TALLIES, {"keys": emptied})


def read_totals(
    connection: Connection, room: Room, whose: bytes, *, with_hidden: bool
) -> tuple[dict[DieType, int], int]:
    """How many faces were thrown of each die, smallest first, and how many rows that took."""
    shown, hidden = (_WHOSE.pack(room.number, whose, is_hidden) for is_hidden in (False, True))
    query = select(_PACKED_DIE, func.sum(tallies.c.count), func.count())
    query = query.where(_starts_between(shown, hidden if with_hidden else shown))
    rows = connection.execute(query.group_by("die").order_by("die")).all()
    return {DieType(*_DIE.unpack(die)): int(count) for die, count, _ in rows}, sum(row[2] for row in rows)


def read_faces(
    connection: Connection, room: Room, whose: bytes, dice: list[DieType], *, with_hidden: bool
) -> dict[DieType, Counts]:
    """`dice` must be in order, and lack none that was thrown between its first and last."""
    faces = {die: np.zeros(die.sides, np.int64) for die in dice}
    for hidden in {False, with_hidden} if dice else ():
        first, last = (
            _WHOSE.pack(room.number, whose, hidden) + _DIE.pack(*die) for die in (dice[0], dice[-1])
        )
        rows = connection.execute(select(tallies.c.key, tallies.c.faces).where(_starts_between(first, last)))
        for key, packed in rows:
            start = key[-1] * BLOCK
            faces[DieType(*_DIE.unpack_from(key, _WHOSE.size))][start : start + BLOCK] += _decode(packed)
    return faces


def read_all(connection: Connection, room: Room) -> dict[bytes, tuple[int, Counts]]:
    rows = connection.execute(select(tallies).where(_in_room(room)))
    return {key: (count, _decode(faces)) for key, count, faces in rows}


def replace_all(connection: Connection, room: Room, counts: TallyChanges) -> None:
    connection.execute(delete(tallies).where(_in_room(room)))
    thrown = {key: faces for key, faces in counts.items() if faces.any()}
    run_together(connection, list(steps_for(thrown, dict.fromkeys(thrown))))


def read_tally_keys(connection: Connection, room: Room, limit: int) -> list[bytes]:
    return list(connection.scalars(select(tallies.c.key).where(_in_room(room)).limit(limit)))


def _in_room(room: Room) -> ColumnElement[bool]:
    prefix = struct.pack(">q", room.number)
    return _starts_between(prefix, prefix)


def _starts_between(first: bytes, last: bytes) -> ColumnElement[bool]:
    return tallies.c.key.between(first, last + b"\xff" * (_WHOSE.size + _DIE.size))


def _encode(counts: Counts) -> bytes:
    """The width of a count in bytes, then the counts, as narrow as the largest allows."""
    width = np.min_scalar_type(counts.max()).itemsize
    return bytes([width]) + counts.astype(f"<u{width}").tobytes()


def _decode(packed: bytes) -> Counts:
    return np.frombuffer(packed, f"<u{packed[0]}", offset=1).astype(np.int64)
