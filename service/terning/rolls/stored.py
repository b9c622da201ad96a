"""A stored roll, the queries that read it whole, and the check that it has not changed since."""

import zlib
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple, Self

import orjson
from sqlalchemy import BindParameter, Connection, Row, bindparam, select, update

from terning.core.ids import could_be_id
from terning.core.service import Service
from terning.db.statements import Lookup, Need
from terning.db.tables import chains, entries, rolls, rooms, texts, voided_commits
from terning.dice import Roll
from terning.dice.bands import Band, size_of_landed
from terning.errors import GoneError, NotFoundError, StaleError
from terning.ledger.chains import CHAINS, DELETED_STAGES, Room
from terning.ledger.log import StoredRecord, read_records
from terning.ledger.transaction import Transaction
from terning.records.entries import Kind
from terning.records.fields import MAX_LISTED_DICE
from terning.records.kinds.rolls import OWNER, OpenBody, RollBody, RollSettings, Status
from terning.records.texts import RollText

MEANS = ("mean_die", "mean_total")
_SUMMARY = ("highest", "lowest", *MEANS)
# The results of many rounds are mostly the same few words, and shrink about twentyfold.
_LONGEST_UNPACKED = 1_000


OUTCOME_COLUMNS = tuple(rolls.c[(*_SUMMARY, "results", "packed_results", "totals")])
NO_OUTCOME = dict.fromkeys(column.name for column in OUTCOME_COLUMNS)


class Outcome(NamedTuple):
    """What is stored of a roll's dice: a summary, and as JSON the results or, if too many, the totals."""

    summary: dict[str, Any]
    results: bytes | None
    totals: str | None

    @classmethod
    def of(cls, roll: Roll) -> Self:
        if roll.dice_count <= MAX_LISTED_DICE:
            return cls(dict(roll.summary), roll.results_json(), None)
        return cls(dict(roll.summary), None, orjson.dumps(roll.totals.tolist()).decode())

    @classmethod
    def from_columns(cls, values: Sequence[Any]) -> Self | None:
        """From the values of `OUTCOME_COLUMNS`. None where all are null, as for an open roll."""
        if all(value is None for value in values):
            return None
        *figures, results, packed, totals = values
        listed = zlib.decompress(packed) if packed else results and results.encode()
        return cls(dict(zip(_SUMMARY, figures, strict=True)), listed, totals)

    def as_columns(self) -> dict[str, Any]:
        columns = NO_OUTCOME | self.summary | {"totals": self.totals}
        if self.results and len(self.results) > _LONGEST_UNPACKED:
            return columns | {"packed_results": zlib.compress(self.results, 1)}
        return columns | {"results": self.results and self.results.decode()}

    def read_totals(self) -> list[int]:
        if self.totals is None:
            return [result["total"] for result in orjson.loads(self.results or b"")]
        totals: list[int] = orjson.loads(self.totals)
        return totals


class StoredRoll(NamedTuple):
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
    banded: bool
    """Whether it has or had bands."""
    turn: int
    """The index in the log of its turn's first throw."""
    seeds: Sequence[StoredRecord] = ()
    finish: StoredRecord | None = None
    void: StoredRecord | None = None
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
    def status(self) -> Status:
        return "done" if self.outcome else "void" if self.void else "open"

    @property
    def is_open(self) -> bool:
        return self.status == "open"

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
    def bands(self) -> Sequence[Band] | None:
        return self.text.bands if self.text else None

    @property
    def landed_bytes(self) -> int:
        return size_of_landed(self.bands, self.settings.rounds)

    @property
    def records(self) -> list[StoredRecord]:
        """All but the seeds, oldest first."""
        return sorted(filter(None, (self.first, self.finish, self.void, self.reveal)))


def hides_name(settings: RollSettings) -> bool:
    """Whether a stub of the roll leaves out its name, which a player's own token did not put there."""
    return settings.hidden and settings.by == OWNER


INDEXES: BindParameter[int] = bindparam("indexes", expanding=True)
_finish, _reveal = entries.alias("finish"), entries.alias("reveal")
_ROLLS = (
    select(rolls.c.log_index, entries.c.receipt, entries.c.body, texts.c.text)
    .add_columns(rolls.c.finished_by, _finish.c.receipt, _finish.c.body)
    .add_columns(rolls.c.revealed_by, _reveal.c.receipt, _reveal.c.body)
    .add_columns(*rooms.c[Room._fields], chains.c.stage)
    .add_columns(
        *rolls.c["seq", "notices", "private_to", "named_faces", "banded", "turn", "seeded_by", "voided_by"],
        *OUTCOME_COLUMNS,
    )
    .join_from(rolls, entries)
    .join(rooms, rooms.c.number == rolls.c.room)
    .join(chains, chains.c.room == rolls.c.room)
    .outerjoin(texts, texts.c.log_index == rolls.c.log_index)
    .outerjoin(_finish, _finish.c.log_index == rolls.c.finished_by)
    .outerjoin(_reveal, _reveal.c.log_index == rolls.c.revealed_by)
)
_BY_ID = _ROLLS.where(rolls.c.id == bindparam("id"))
_BY_INDEX = _ROLLS.where(rolls.c.log_index.in_(INDEXES))
_BY_SEQ = _ROLLS.where(rolls.c.room == bindparam("room"), rolls.c.seq.in_(bindparam("seqs", expanding=True)))
# What has happened to a roll since it was made.
_PROGRESS = Lookup.by(
    rolls.c.log_index,
    *rolls.c["id", "seeded_by", "finished_by", "voided_by", "revealed_by"],
    texts.c.erased_by,
    source=rolls.outerjoin(texts, texts.c.log_index == rolls.c.log_index),
)
# A row of `_PROGRESS` that fits no roll, and so makes stale any write that finds it.
_STALE = (None,) * 6
VOIDED_COMMITS = Lookup.by(voided_commits.c.hash, voided_commits.c.hash.label("found"))
UPDATE_ROLL = update(rolls).where(rolls.c.log_index == bindparam("roll"))
UPDATE_ROLLS = update(rolls).where(rolls.c.log_index.in_(INDEXES))


def find_roll(service: Service, roll_id: str) -> StoredRoll:
    """The roll with this id, with nothing withheld. What leaves the service goes through `redact`."""
    with service.database.read() as connection:
        rows = connection.execute(_BY_ID, {"id": roll_id}).all() if could_be_id(roll_id) else []
        found = _whole(connection, rows)
    if not found:
        raise NotFoundError("There is no roll with this id.")
    if found[0].in_deleted_room:
        raise GoneError
    return found[0]


def read_rolls(connection: Connection, room: Room, seqs: Collection[int]) -> list[StoredRoll]:
    """A room's rolls in the order of `seqs`, which must all exist."""
    rows = connection.execute(_BY_SEQ, {"room": room.number, "seqs": list(set(seqs))}).all() if seqs else []
    by_seq = {roll.seq: roll for roll in _whole(connection, rows)}
    return [by_seq[seq] for seq in seqs]


def read_rolls_at(connection: Connection, indexes: Collection[int]) -> dict[int, StoredRoll]:
    """Rolls of any rooms, by the index of their first entry."""
    rows = connection.execute(_BY_INDEX, {"indexes": list(indexes)}).all() if indexes else []
    return {roll.log_index: roll for roll in _whole(connection, rows)}


def seed_indexes(seeded_by: str | None) -> list[int]:
    return orjson.loads(seeded_by) if seeded_by else []


def _whole(connection: Connection, rows: Sequence[Row[*tuple[Any, ...]]]) -> list[StoredRoll]:
    """The rolls in these rows of `_ROLLS`. Few have seeds or a void, so those records are read apart."""
    indexes = [index for row in rows for index in (*seed_indexes(row.seeded_by), row.voided_by) if index]
    later = read_records(connection, indexes)
    return [_stored(row, later) for row in rows]


def _stored(row: Row[*tuple[Any, ...]], later: dict[int, StoredRecord]) -> StoredRoll:
    """The roll in a row of `_ROLLS`, which has its three records first and its outcome last."""
    first, finish, reveal = StoredRecord(*row[:4]), StoredRecord(*row[4:7]), StoredRecord(*row[7:10])
    stage, seq, notices, private_to, named_faces, banded, turn, seeded_by, voided_by, *outcome = row[13:]
    return StoredRoll(
        room=Room(*row[10:13]),
        seq=seq,
        first=first,
        body=(OpenBody if first.kind is Kind.OPEN else RollBody).decode(first.body or ""),
        text=RollText.decode(first.text) if first.text else None,
        outcome=Outcome.from_columns(outcome),
        notices=notices,
        private_to=private_to,
        named_faces=bool(named_faces),
        banded=bool(banded),
        turn=first.log_index if turn is None else turn,
        seeds=[later[index] for index in seed_indexes(seeded_by)],
        void=later.get(voided_by),
        finish=finish if finish.receipt else None,
        reveal=reveal if reveal.receipt else None,
        in_deleted_room=stage in DELETED_STAGES,
    )


def needs_of(roll: StoredRoll) -> Iterator[Need]:
    """What `check_unchanged` looks up."""
    yield from ((CHAINS, roll.room.number), (_PROGRESS, roll.log_index))


def check_unchanged(transaction: Transaction, roll: StoredRoll) -> None:
    """Raise `StaleError` if the roll got a seed or was ended, revealed or erased since it was read."""
    transaction.chain(roll.room)
    roll_id, seeded_by, finished_by, voided_by, revealed_by, erased_by = (
        transaction.find(_PROGRESS, roll.log_index) or _STALE
    )
    found = (
        roll_id,
        len(seed_indexes(seeded_by)),
        finished_by is None and not voided_by,
        revealed_by is None,
        erased_by is not None,
    )
    if found != (roll.id, len(roll.seeds), not (roll.finish or roll.void), roll.reveal is None, roll.erased):
        raise StaleError


def mark_changed(transaction: Transaction, roll: StoredRoll) -> None:
    """Check that the roll is as it was read, and make it stale for the writes that follow."""
    check_unchanged(transaction, roll)
    transaction.note(_PROGRESS, roll.log_index, *_STALE)
