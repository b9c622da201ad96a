"""Stored rolls, and the queries that read them whole."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import orjson
from sqlalchemy import Connection, Row, bindparam, select

from terning.records.entries import Kind
from terning.records.kinds import OWNER, OpenBody, RollBody, RollSettings
from terning.records.texts import RollText
from terning.store.log import StoredRecord, read_records
from terning.store.outcomes import OUTCOME_COLUMNS, Outcome
from terning.store.rooms import DELETED_STAGES, Room
from terning.store.tables import chains, entries, rolls, rooms, texts


@dataclass(frozen=True, slots=True)
class StoredRoll:
    """A roll with nothing withheld, except an open roll's seed. `body` and `text` are those of `first`."""

    room: Room
    seq: int
    first: StoredRecord
    body: RollBody | OpenBody
    text: RollText | None
    outcome: Outcome | None
    notices: str | None
    private_to: str | None
    """The id of the player whose private roll it is or was."""
    named_faces: bool
    """Whether its faces have or had names."""
    turn: int
    """The index in the log of its turn's first throw."""
    seeds: Sequence[StoredRecord] = ()
    finish: StoredRecord | None = None
    reveal: StoredRecord | None = None
    in_deleted_room: bool = False

    @property
    def id(self) -> str:
        return self.body.id

    @property
    def log_index(self) -> int:
        return self.first.log_index

    @property
    def settings(self) -> RollSettings:
        return self.body.settings

    @property
    def hidden(self) -> bool:
        return self.settings.hidden and self.reveal is None

    @property
    def private(self) -> bool:
        return self.settings.private and self.reveal is None

    @property
    def is_open(self) -> bool:
        return self.outcome is None

    @property
    def erased(self) -> bool:
        return self.settings.text is not None and self.text is None

    @property
    def player(self) -> str | None:
        return self.text.player if self.text else None

    @property
    def label(self) -> str | None:
        return self.text.label if self.text else None

    @property
    def faces(self) -> Sequence[str] | None:
        return self.text.faces if self.text else None

    @property
    def records(self) -> list[StoredRecord]:
        """All but the seeds, oldest first."""
        return sorted(record for record in (self.first, self.finish, self.reveal) if record)


def hides_name(settings: RollSettings) -> bool:
    """Whether a stub of the roll leaves out its name, which a player's own token did not put there."""
    return settings.hidden and settings.by == OWNER


_finish, _reveal = entries.alias("finish"), entries.alias("reveal")
_ROLLS = (
    select(rolls.c.log_index, entries.c.receipt, entries.c.body, texts.c.text)
    .add_columns(rolls.c.finished_by, _finish.c.receipt, _finish.c.body)
    .add_columns(rolls.c.revealed_by, _reveal.c.receipt, _reveal.c.body)
    .add_columns(*rooms.c[Room._fields], chains.c.stage)
    .add_columns(
        *rolls.c["seq", "notices", "private_to", "named_faces", "turn", "seeded_by"], *OUTCOME_COLUMNS
    )
    .join_from(rolls, entries)
    .join(rooms, rooms.c.number == rolls.c.room)
    .join(chains, chains.c.room == rolls.c.room)
    .outerjoin(texts, texts.c.log_index == rolls.c.log_index)
    .outerjoin(_finish, _finish.c.log_index == rolls.c.finished_by)
    .outerjoin(_reveal, _reveal.c.log_index == rolls.c.revealed_by)
)
_BY_ID = _ROLLS.where(rolls.c.id == bindparam("id"))
_BY_INDEX = _ROLLS.where(rolls.c.log_index.in_(bindparam("indexes", expanding=True)))
_BY_SEQ = _ROLLS.where(rolls.c.room == bindparam("room"), rolls.c.seq.in_(bindparam("seqs", expanding=True)))


def find_roll(connection: Connection, roll_id: str) -> StoredRoll | None:
    found = _with_seeds(connection, connection.execute(_BY_ID, {"id": roll_id}).all())
    return found[0] if found else None


def read_rolls(connection: Connection, room: Room, seqs: Collection[int]) -> list[StoredRoll]:
    """In the order of `seqs`, which must all exist."""
    rows = connection.execute(_BY_SEQ, {"room": room.number, "seqs": list(set(seqs))}).all() if seqs else []
    by_seq = {roll.seq: roll for roll in _with_seeds(connection, rows)}
    return [by_seq[seq] for seq in seqs]


def read_rolls_at(connection: Connection, indexes: Collection[int]) -> dict[int, StoredRoll]:
    """Rolls of any rooms, by the index of their first entry."""
    rows = connection.execute(_BY_INDEX, {"indexes": list(indexes)}).all() if indexes else []
    return {roll.log_index: roll for roll in _with_seeds(connection, rows)}


def read_secret_seed(connection: Connection, roll: StoredRoll) -> bytes | None:
    """An open roll's seed, or None once it is finished. No other query of a request reads it."""
    seed: bytes | None = connection.scalar(
        select(rolls.c.secret_seed).where(rolls.c.log_index == roll.log_index)
    )
    return seed


def seed_indexes(seeded_by: str | None) -> list[int]:
    return orjson.loads(seeded_by) if seeded_by else []


def _with_seeds(connection: Connection, rows: Sequence[Row[*tuple[Any, ...]]]) -> list[StoredRoll]:
    indexes = [seed_indexes(row.seeded_by) for row in rows]
    seeds = read_records(connection, [index for own in indexes for index in own])
    return [_stored(row, [seeds[index] for index in own]) for row, own in zip(rows, indexes, strict=True)]


def _stored(row: Row[*tuple[Any, ...]], seeds: list[StoredRecord]) -> StoredRoll:
    """The three records come first in the row, and the outcome last."""
    first, finish, reveal = StoredRecord(*row[:4]), StoredRecord(*row[4:7]), StoredRecord(*row[7:10])
    room, (stage, seq, notices, private_to, named_faces, turn, _seeded_by, *outcome) = row[10:13], row[13:]
    return StoredRoll(
        room=Room(*room),
        seq=seq,
        first=first,
        body=(OpenBody if first.kind is Kind.OPEN else RollBody).decode(first.body or ""),
        text=RollText.decode(first.text) if first.text else None,
        outcome=Outcome.from_columns(outcome),
        notices=notices,
        private_to=private_to,
        named_faces=bool(named_faces),
        turn=first.log_index if turn is None else turn,
        seeds=seeds,
        finish=finish if finish.receipt else None,
        reveal=reveal if reveal.receipt else None,
        in_deleted_room=stage in DELETED_STAGES,
    )
