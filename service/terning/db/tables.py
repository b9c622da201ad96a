"""The tables. Times are milliseconds since 1970, since SQLite drops time zones.

Numbers are given out under the log's lock and never by a sequence, which would leave gaps.
Free text is kept only in rows that are appended and never grow (`texts`, `room_names`, `tokens`), and is
never indexed: SQLite leaves copies behind when it moves a row, and erasure could not reach those.
"""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
    text,
)

metadata = MetaData()

# On SQLite only a primary key declared INTEGER is the row's own id, with no index beside it.
Number = BigInteger().with_variant(Integer(), "sqlite")


def _where_set(name: str, *columns: str, optional: str, unique: bool = False) -> Index:
    """An index of only the rows that have a value in the column `optional`."""
    present = text(f"{optional} IS NOT NULL")
    return Index(name, *columns, unique=unique, sqlite_where=present, postgresql_where=present)


# One row. Every write locks it first, which makes all writes serial on any number of nodes.
log = Table(
    "log",
    metadata,
    Column("verifier_key", Text, primary_key=True),
    Column("size", Number, nullable=False),
    Column("edge", LargeBinary, nullable=False),
    Column("checkpoint", Text, nullable=False),
    Column("written_at", Number, nullable=False),
    Column("restores", Integer, nullable=False),
    Column("restored_at", Number, nullable=False),
    # Grows with each commit that changes something and adds no entry, so that its loss shows too.
    Column("unlogged", Number, nullable=False, server_default="0"),
    # The earlier verifier keys, newest first, with spaces between.
    Column("former_keys", Text, nullable=False, server_default=""),
)

rooms = Table(
    "rooms",
    metadata,
    Column("number", Number, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False),
    Column("created_at", Number, nullable=False),
    Column("site_key", Text),
    Column("ref", Text),
    Column("ref_key", LargeBinary),
    Index("rooms_by_id", "id", unique=True),
    Index("rooms_by_site_key", "site_key", "number"),
    _where_set("rooms_by_ref", "ref_key", optional="ref_key", unique=True),
)

# A new name is a new row, and sets the one before to null.
room_names = Table(
    "room_names",
    metadata,
    Column("number", Number, primary_key=True, autoincrement=False),
    Column("room", Number, ForeignKey("rooms.number"), nullable=False),
    Column("name", Text),
    _where_set("room_names_in_use", "room", optional="name"),
)

# What changes about a room. Past the `seq` in `ordered_after`, its rolls' times never go back.
chains = Table(
    "chains",
    metadata,
    Column("room", Number, ForeignKey("rooms.number"), primary_key=True, autoincrement=False),
    Column("last_seq", Number, nullable=False),
    Column("head", Text, nullable=False),
    Column("stage", Text, nullable=False, server_default="open"),
    Column("written_at", Number, nullable=False, server_default="0"),
    Column("ordered_after", Number, nullable=False, server_default="0"),
    Column("members_only", Boolean, nullable=False, server_default=false()),
)

# Owner tokens, players and site keys. A site key has no room.
tokens = Table(
    "tokens",
    metadata,
    Column("number", Number, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False),
    Column("hash", LargeBinary, nullable=False),
    Column("role", Text, nullable=False),
    Column("room", Number, ForeignKey("rooms.number")),
    Column("name", Text),
    Column("created_at", Number, nullable=False),
    Column("revoked", Boolean, nullable=False),
    Column("may_set_ref", Boolean, nullable=False, server_default=false()),
    Index("tokens_by_id", "id", unique=True),
    Index("tokens_by_hash", "hash", unique=True),
    Index("tokens_by_room", "room", "number"),
)

# The log. Triggers refuse to change or remove a row, except while a new key signs the receipts.
entries = Table(
    "entries",
    metadata,
    Column("log_index", Number, primary_key=True, autoincrement=False),
    Column("room", Number, ForeignKey("rooms.number"), nullable=False),
    Column("seq", Number, nullable=False),
    Column("receipt", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("nodes", LargeBinary, nullable=False),
    Index("entries_by_room", "room", "log_index"),
)

# Each site's part of the log, so that its changes are found without reading those of others.
site_entries = Table(
    "site_entries",
    metadata,
    Column("site_key", Text, primary_key=True),
    Column("log_index", Number, primary_key=True, autoincrement=False),
    # Set for an `erase` or a `delete`, which takes back what earlier entries showed.
    Column("retracts", Boolean),
    _where_set("site_retractions", "site_key", "retracts", "log_index", optional="retracts"),
    sqlite_with_rowid=False,
)

# Where a site's changes are posted, and how far that has come. `feeds/webhooks.py` explains the columns.
webhooks = Table(
    "webhooks",
    metadata,
    Column("site_key", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("salt", Text, nullable=False),
    Column("delivered", Number, nullable=False),
    Column("holder", Text),
    Column("free_at", Number, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("failure", Text),
    Column("paused", Boolean, nullable=False, server_default=false()),
)

texts = Table(
    "texts",
    metadata,
    Column("log_index", Number, ForeignKey("entries.log_index"), primary_key=True, autoincrement=False),
    Column("text", Text),
    Column("erased_by", Number),
)

# A roll's settings are in the body of its first entry, at `log_index`, and nowhere else.
# `parent` and the columns that end in `_by` hold indexes in the log; `seeded_by` has a JSON list of them.
rolls = Table(
    "rolls",
    metadata,
    Column("log_index", Number, ForeignKey("entries.log_index"), primary_key=True, autoincrement=False),
    Column("room", Number, nullable=False),
    Column("seq", Number, nullable=False),
    Column("created_at", Number, nullable=False),
    Column("parent", Number),
    Column("finished_by", Number),
    Column("revealed_by", Number),
    Column("id", Text, nullable=False),
    Column("player_key", LargeBinary),
    Column("secret_seed", LargeBinary),
    Column("notices", Text),
    Column("highest", Number),
    Column("lowest", Number),
    Column("mean_die", Double),
    Column("mean_total", Double),
    Column("results", Text),
    Column("totals", Text),
    Column("packed_results", LargeBinary),
    Column("seeded_by", Text),
    Column("ref_key", LargeBinary),
    # The player whose private roll it is or was.
    Column("private_to", Text),
    # Whether its text has or had named faces.
    Column("named_faces", Boolean),
    # About how many bytes it takes to show, for pricing a read. Null for an ordinary small roll.
    Column("size", Number),
    # For a reroll, the index of its turn's first throw.
    Column("turn", Number),
    # Set where the owner made it hidden. Until it is revealed, its name is a secret too.
    Column("hides_name", Boolean),
    # Whether its text has or had bands.
    Column("banded", Boolean),
    # 0 unless it is void. It is never null, so that the indexes allow one live roll with a ref, and find it.
    Column("voided_by", Number, nullable=False, server_default="0"),
    Index("rolls_by_id", "id", unique=True),
    Index("rolls_by_seq", "room", "seq", unique=True),
    _where_set("rolls_by_player", "room", "player_key", "seq", optional="player_key"),
    _where_set("rolls_by_parent", "parent", "voided_by", optional="parent"),
    _where_set("rolls_by_ref", "ref_key", "voided_by", optional="ref_key", unique=True),
    _where_set("rolls_still_open", "room", "seq", optional="secret_seed"),
)

# The client commits of void rolls, which no later roll may have.
voided_commits = Table(
    "voided_commits", metadata, Column("hash", LargeBinary, primary_key=True), sqlite_with_rowid=False
)

# For statistics, a finished roll's faces as `rolls/face_counts.py` packs them, and whether it began hidden.
# They can take megabytes, which a reveal or an erasure would rewrite if they were in the roll's row.
face_counts = Table(
    "face_counts",
    metadata,
    Column("log_index", Number, ForeignKey("rolls.log_index"), primary_key=True, autoincrement=False),
    Column("hidden", Boolean, nullable=False),
    Column("packed", LargeBinary, nullable=False),
)

# Idempotency keys and their requests, both as keyed hashes.
claims = Table(
    "claims",
    metadata,
    Column("key", LargeBinary, primary_key=True),
    Column("request", LargeBinary, nullable=False),
    Column("resource", Text, nullable=False),
    sqlite_with_rowid=False,
)
