"""Renamed and members-only rooms, players' refs, turns, bands, voids, paused webhooks, unlogged commits.

Each roll gets its own counts of faces, in place of the running tallies.
"""

import json
import re
from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from alembic import op

from terning import dice
from terning.db.statements import insert_all
from terning.rolls.face_counts import pack_faces

revision = "0003"
down_revision = "0002"

_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_CHUNK_BYTES = 1_000_000


def upgrade() -> None:
    op.add_column("chains", sa.Column("members_only", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("webhooks", sa.Column("paused", sa.Boolean, nullable=False, server_default=sa.false()))
    _move_room_names()
    _let_players_set_refs()
    _note_turns()
    _note_hidden_names()
    op.add_column("rolls", sa.Column("banded", sa.Boolean))
    _allow_voids()
    _complete_erasure_claims()
    _count_unlogged()
    op.add_column("log", sa.Column("former_keys", sa.Text, nullable=False, server_default=""))
    _count_faces()


def downgrade() -> None:
    """Only on the way to an empty database, so the first revision's own drops do the rest."""
    op.drop_table("room_names")
    op.drop_table("voided_commits")
    op.drop_table("face_counts")
    op.create_table("tallies", sa.Column("key", sa.LargeBinary))


def _count_faces() -> None:
    """By throwing each finished roll again. A deleted room's are left out."""
    op.drop_table("tallies")
    face_counts = op.create_table(
        "face_counts",
        sa.Column(
            "log_index", _NUMBER, sa.ForeignKey("rolls.log_index"), primary_key=True, autoincrement=False
        ),
        sa.Column("hidden", sa.Boolean, nullable=False),
        sa.Column("packed", sa.LargeBinary, nullable=False),
    )
    query = sa.text(
        "SELECT rolls.log_index, opening.body, coalesce(finish.body, opening.body) FROM rolls "
        "JOIN entries opening ON opening.log_index = rolls.log_index "
        "LEFT JOIN entries finish ON finish.log_index = rolls.finished_by "
        "WHERE mean_total IS NOT NULL AND rolls.log_index > :after ORDER BY rolls.log_index LIMIT 500"
    )
    connection, after = op.get_bind(), -1
    while chunk := connection.execute(query, {"after": after}).all():
        rows, size, after = [], 0, chunk[-1].log_index
        for log_index, first, last in chunk:
            # A damaged roll gets no row, and the audit names it.
            with suppress(ValueError, LookupError, TypeError):
                settings = json.loads(first)
                packed = pack_faces(_throw_again(settings, json.loads(last)))
                rows.append({"log_index": log_index, "hidden": bool(settings["hidden"]), "packed": packed})
                size += len(packed)
            if size > _CHUNK_BYTES:
                after = log_index
                break
        insert_all(connection, face_counts, rows)


def _throw_again(settings: dict[str, Any], seeds: dict[str, Any]) -> dice.Roll:
    return dice.roll(
        dice.parse(settings["notation"], strict=False),
        settings["rounds"],
        server_seed=bytes.fromhex(seeds["server_seed"]),
        client_seeds=[bytes.fromhex(seed) for seed in seeds.get("client_seeds", ())],
        held=settings["held"],
    )


def _allow_voids() -> None:
    op.add_column("rolls", sa.Column("voided_by", _NUMBER, nullable=False, server_default="0"))
    for name, column, unique in (("rolls_by_parent", "parent", False), ("rolls_by_ref", "ref_key", True)):
        present = sa.text(f"{column} IS NOT NULL")
        op.drop_index(name, "rolls")
        op.create_index(
            name,
            "rolls",
            [column, "voided_by"],
            unique=unique,
            sqlite_where=present,
            postgresql_where=present,
        )
    op.create_table(
        "voided_commits", sa.Column("hash", sa.LargeBinary, primary_key=True), sqlite_with_rowid=False
    )


def _count_unlogged() -> None:
    """Start from what the rows show, so that an older backup of the same log comes out lower."""
    op.add_column("log", sa.Column("unlogged", _NUMBER, nullable=False, server_default="0"))
    op.execute(
        "UPDATE log SET unlogged = (SELECT count(*) FROM tokens) "
        "+ (SELECT count(*) FROM tokens WHERE revoked)"
    )


def _move_room_names() -> None:
    op.create_table(
        "room_names",
        sa.Column("number", _NUMBER, primary_key=True, autoincrement=False),
        sa.Column("room", _NUMBER, sa.ForeignKey("rooms.number"), nullable=False),
        sa.Column("name", sa.Text),
    )
    present = sa.text("name IS NOT NULL")
    op.create_index(
        "room_names_in_use", "room_names", ["room"], sqlite_where=present, postgresql_where=present
    )
    op.execute(
        "INSERT INTO room_names SELECT number, number, name FROM rooms WHERE name IS NOT NULL ORDER BY 1"
    )
    op.execute("ALTER TABLE rooms DROP COLUMN name")


def _let_players_set_refs() -> None:
    # SQLite gets a new table, or an old row would grow at its next update, and leave a copy of its name.
    recreate = op.get_bind().dialect.name == "sqlite"
    with op.batch_alter_table("tokens", recreate="always" if recreate else "never") as tokens:
        tokens.add_column(sa.Column("may_set_ref", sa.Boolean, nullable=False, server_default=sa.false()))
    op.execute("UPDATE tokens SET may_set_ref = true WHERE role = 'player'")


def _note_turns() -> None:
    op.add_column("rolls", sa.Column("turn", _NUMBER))
    op.execute(
        "UPDATE rolls SET turn = throws.turn FROM ("
        "WITH RECURSIVE later (log_index, turn) AS ("
        "SELECT second.log_index, second.parent FROM rolls second "
        "JOIN rolls opening ON opening.log_index = second.parent "
        "WHERE second.parent IS NOT NULL AND opening.parent IS NULL "
        "UNION ALL "
        "SELECT child.log_index, later.turn FROM later JOIN rolls child ON child.parent = later.log_index"
        ") SELECT * FROM later"
        ") throws WHERE rolls.log_index = throws.log_index"
    )


def _note_hidden_names() -> None:
    """A body is compact JSON with none of a user's text, so these patterns match nothing else."""
    op.add_column("rolls", sa.Column("hides_name", sa.Boolean))
    op.execute(
        sa.text(
            "UPDATE rolls SET hides_name = true WHERE EXISTS ("
            "SELECT 1 FROM entries WHERE entries.log_index = rolls.log_index "
            "AND body LIKE :by_owner AND body LIKE :hidden)"
        ).bindparams(by_owner='%"by":"owner"%', hidden='%"hidden":true%')
    )


def _complete_erasure_claims() -> None:
    """Release 1 erased in one entry, and kept only its index and the number of players, as in `17/2`."""
    connection = op.get_bind()
    # No other resource with a slash is shorter than an id.
    short = sa.text("SELECT key, resource FROM claims WHERE length(resource) < 22 AND resource LIKE '%/%'")
    for key, resource in connection.execute(short).all():
        if old := re.fullmatch(r"(\d*)/\d+", resource):
            query = sa.text("SELECT body FROM entries WHERE log_index = :index")
            ranges = json.loads(connection.scalar(query, {"index": int(old[1])}))["seqs"] if old[1] else []
            whole = f"{resource}/{sum(last - first + 1 for first, last in ranges)}/0/0"
            update = sa.text("UPDATE claims SET resource = :resource WHERE key = :key")
            connection.execute(update, {"resource": whole, "key": key})
