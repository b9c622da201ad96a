"""A roll's faces, counted as it is thrown, and packed so that any number of rolls can be added up at once.

Each die has a row of slots: the rounds in which just two were thrown, the doubles among those, and then each
face. Cells are stored that add to one slot each. A die's code is twice its sides, plus 1 for a Fate die.
"""

import struct
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, case, func, select

from terning.db.tables import face_counts
from terning.dice import Roll
from terning.dice.pool import Pool

Slots = NDArray[np.int64]
_CELL = np.dtype([("count", "<u4"), ("slot", "<u2"), ("die", "<u2")])
_pack_cell = struct.Struct("<IHH").pack
# So few take longer to count than to list, each as a count of 1.
_FEW_FACES = 12
# Null for the few that are long, which `read_packed` reads alone, so that many rows take little memory.
SHORT_PACKED = case((func.length(face_counts.c.packed) <= 2_000, face_counts.c.packed))


def read_packed(connection: Connection, log_index: int) -> bytes:
    query = select(face_counts.c.packed).where(face_counts.c.log_index == log_index)
    return bytes(connection.scalar(query) or b"")


def pack_faces(roll: Roll) -> bytes:
    by_die, packed = defaultdict[int, list[Pool]](list), []
    for pool in roll._pools:
        if not (pool.dice.unique or pool.dice.custom):
            by_die[2 * pool.dice.sides + pool.dice.fate].append(pool)
    for die, pools in by_die.items():
        if sum([pool.faces.size for pool in pools]) <= _FEW_FACES:
            packed += [_pack_cell(1, face + 1, die) for pool in pools for face in pool.faces.tolist()]
        else:
            counts = np.bincount(np.concatenate([pool.faces for pool in pools]))
            [used] = counts.nonzero()
            packed.append((counts[used] | used + 1 << 32 | die << 48).astype("<i8").tobytes())
        if (pairs := _pairs(pools, roll.rounds)) is not None:
            doubles = np.count_nonzero(pairs[:, 0] == pairs[:, 1])
            packed += _pack_cell(len(pairs), 0, die), _pack_cell(doubles, 1, die)
    return b"".join(packed)


def _pairs(pools: list[Pool], rounds: int) -> NDArray[np.integer] | None:
    """The first faces of each round with just two fresh dice. Choosing by later throws would bias them."""
    if pools[0].dice.rolled and len(pools) == 1 and not pools[0].dice.grows:
        return pools[0].faces.compress(np.repeat(pools[0].sizes == 2, pools[0].sizes)).reshape(-1, 2)
    fresh = [min(pool.dice.count, pool.faces.size // rounds) for pool in pools]  # A held die draws no face.
    if sum(fresh) != 2 or any(pool.dice.rolled for pool in pools):
        return None
    firsts = zip(pools, fresh, strict=True)
    return np.hstack([pool.faces[: count * rounds].reshape(rounds, count) for pool, count in firsts])


def add_up(packed: bytes) -> Iterator[tuple[int, Slots]]:
    """Each die's code and slots, summed over rolls whose packed faces have been joined."""
    cells = np.frombuffer(packed, _CELL)
    cells = cells[cells["die"].argsort(kind="stable")]
    dice, starts = np.unique(cells["die"], return_index=True)
    for die, part in zip(dice.tolist(), np.split(cells, starts)[1:], strict=True):
        yield die, np.bincount(part["slot"], part["count"], die // 2 + 2).astype(np.int64)
