"""What a game site needs: refs, seeds, private rolls, a room's life, each site's changes and webhooks.

Tallies are split into blocks of faces, and Fate dice are parted from the d3 that they were counted with.
"""

import json
import struct
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op
from numpy.typing import NDArray

from terning import dice

revision = "0002"
down_revision = "0001"

_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_BLOCK = 256
_NEW_COLUMNS: dict[str, dict[str, sa.types.TypeEngine[Any]]] = {
    "rooms": {"ref": sa.Text(), "ref_key": sa.LargeBinary()},
    "rolls": {
        "packed_results": sa.LargeBinary(),
        "seeded_by": sa.Text(),
        "ref_key": sa.LargeBinary(),
        "private_to": sa.Text(),
        "named_faces": sa.Boolean(),
        "size": _NUMBER,
    },
}

# A room, a player's key or nothing, and whether the rolls are hidden.
_Whose = tuple[int, bytes, bool]


def upgrade() -> None:
    for table in ("entries", "texts", "rolls"):
        op.execute(f'ALTER TABLE {table} RENAME COLUMN "position" TO log_index')
    for table, columns in _NEW_COLUMNS.items():
        for name, kind in columns.items():
            op.add_column(table, sa.Column(name, kind))
    for name, table, keys, optional, unique in (
        ("rooms_by_ref", "rooms", ["ref_key"], "ref_key", True),
        ("rolls_by_ref", "rolls", ["ref_key"], "ref_key", True),
        ("rolls_still_open", "rolls", ["room", "seq"], "secret_seed", False),
    ):
        present = sa.text(f"{optional} IS NOT NULL")
        op.create_index(name, table, keys, unique=unique, sqlite_where=present, postgresql_where=present)
    _note_sizes()
    _extend_chains()
    _list_site_entries()
    _add_webhooks()
    _split_tallies()


def downgrade() -> None:
    """Only on the way to an empty database, so the first revision's own drops do the rest."""
    op.drop_table("webhooks")
    op.drop_table("site_entries")


def _note_sizes() -> None:
    """A long body stands in for a long notation, which costs as much to show as large results do."""
    body = "(SELECT length(body) FROM entries WHERE entries.log_index = rolls.log_index)"
    size = (
        f"coalesce(length(results), length(totals), 0) + CASE WHEN {body} > 600 THEN 20 * {body} ELSE 0 END"
    )
    op.execute(f"UPDATE rolls SET size = {size} WHERE {size} >= 2000")


def _extend_chains() -> None:
    op.add_column("chains", sa.Column("stage", sa.Text, nullable=False, server_default="open"))
    for name in ("written_at", "ordered_after"):
        op.add_column("chains", sa.Column(name, _NUMBER, nullable=False, server_default="0"))
    op.execute(
        "UPDATE chains SET written_at = coalesce("
        "(SELECT created_at FROM rolls WHERE rolls.room = chains.room AND rolls.seq = chains.last_seq), "
        "(SELECT created_at FROM rooms WHERE rooms.number = chains.room))"
    )


def _list_site_entries() -> None:
    op.create_table(
        "site_entries",
        sa.Column("site_key", sa.Text, primary_key=True),
        sa.Column("log_index", _NUMBER, primary_key=True, autoincrement=False),
        sa.Column("retracts", sa.Boolean),
        sqlite_with_rowid=False,
    )
    present = sa.text("retracts IS NOT NULL")
    keys = ["site_key", "retracts", "log_index"]
    op.create_index("site_retractions", "site_entries", keys, sqlite_where=present, postgresql_where=present)
    # So far, the only entries of a site's room that belong to no roll are erasures.
    op.execute(
        "INSERT INTO site_entries SELECT site_key, log_index, CASE WHEN seq = 0 THEN true END "
        "FROM entries JOIN rooms ON number = room WHERE site_key IS NOT NULL"
    )
    # Every site is told of a restore.
    op.execute(
        "INSERT INTO site_entries (site_key, log_index) SELECT '', log_index FROM entries "
        "WHERE room = 0 AND seq = 0 AND receipt LIKE '%\nkind restore\n%'"
    )


def _add_webhooks() -> None:
    op.create_table(
        "webhooks",
        sa.Column("site_key", sa.Text, primary_key=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("salt", sa.Text, nullable=False),
        sa.Column("delivered", _NUMBER, nullable=False),
        sa.Column("holder", sa.Text),
        sa.Column("free_at", _NUMBER, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("failure", sa.Text),
    )


def _split_tallies() -> None:
    connection = op.get_bind()
    op.execute("CREATE TABLE old_tallies AS SELECT * FROM tallies")
    op.drop_table("tallies")
    tallies = op.create_table(
        "tallies",
        sa.Column("key", sa.LargeBinary, primary_key=True),
        sa.Column("count", _NUMBER, nullable=False),
        sa.Column("faces", sa.LargeBinary, nullable=False),
        sqlite_with_rowid=False,
    )
    fate = _count_fate_dice(connection)
    old = sa.text("SELECT room, player_key, hidden, sides, faces FROM old_tallies").execution_options(
        yield_per=250
    )
    for chunk in connection.execute(old).partitions():
        rows: list[dict[str, object]] = []
        for room, player_key, hidden, sides, packed in chunk:
            whose, counts = (room, player_key, bool(hidden)), np.zeros(sides, np.int64)
            seen, times = np.frombuffer(packed, "<i8").reshape(2, -1)
            counts[seen] = times
            if sides == 3 and whose in fate:
                counts -= fate[whose]
                rows += _blocks(whose, fate[whose], is_fate=True)
            rows += _blocks(whose, counts, is_fate=False)
        if rows:
            connection.execute(tallies.insert(), rows)
    op.drop_table("old_tallies")


def _count_fate_dice(connection: sa.Connection) -> dict[_Whose, NDArray[np.int64]]:
    """By throwing each finished roll that has any again."""
    counted: dict[_Whose, NDArray[np.int64]] = defaultdict(lambda: np.zeros(3, np.int64))
    query = sa.text(
        "SELECT rolls.room, player_key, revealed_by, opening.body, coalesce(finish.body, opening.body) "
        "FROM rolls JOIN entries opening ON opening.log_index = rolls.log_index "
        "LEFT JOIN entries finish ON finish.log_index = rolls.finished_by "
        "WHERE secret_seed IS NULL AND opening.body LIKE '%dF%'"
    )
    for room, player_key, revealed_by, first, last in connection.execute(
        query.execution_options(yield_per=250)
    ):
        settings, seeds = json.loads(first), json.loads(last)
        if "dF" not in settings["notation"]:
            continue
        thrown = dice.roll(
            dice.parse(settings["notation"], strict=False),
            settings["rounds"],
            server_seed=bytes.fromhex(seeds["server_seed"]),
            client_seeds=[bytes.fromhex(seed) for seed in seeds.get("client_seeds", ())],
            held=settings["held"],
        )
        for player in {b"", player_key or b""}:
            counted[room, player, settings["hidden"] and revealed_by is None] += thrown._counts_by_die()[
                3, True
            ]
    return counted


def _blocks(whose: _Whose, counts: NDArray[np.int64], *, is_fate: bool) -> Iterator[dict[str, object]]:
    for start in range(0, counts.size, _BLOCK):
        block = counts[start : start + _BLOCK]
        if block.any():
            key = struct.pack(">q16s?H?B", *whose, counts.size, is_fate, start // _BLOCK)
            width = np.min_scalar_type(block.max()).itemsize
            yield {
                "key": key,
                "count": int(block.sum()),
                "faces": bytes([width]) + block.astype(f"<u{width}").tobytes(),
            }
