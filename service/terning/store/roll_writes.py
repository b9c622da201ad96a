"""The writes that make a roll or add to one. Each logs its entries and keeps the tables in step with them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import orjson
from sqlalchemy import bindparam, update

from terning.records.kinds import FinishBody, OpenBody, Pairs, RevealBody, RollBody, RollSettings, SeedBody
from terning.records.texts import RollText
from terning.refusals import ConflictError, StaleError
from terning.store.index_keys import ref_key
from terning.store.lookups import Lookup, Need
from terning.store.outcomes import NO_OUTCOME, Outcome
from terning.store.rolls import StoredRoll, hides_name, seed_indexes
from terning.store.rooms import Room, Stage
from terning.store.tables import rolls, texts
from terning.store.tallies import TALLIES, TallyChanges
from terning.store.transaction import CHAINS, Transaction, Write

_REFS = Lookup.by(rolls.c.ref_key, rolls.c.id)
_SUCCESSORS = Lookup.by(rolls.c.parent, rolls.c.id)
# What has happened to a roll since it was made.
_PROGRESS = Lookup.by(
    rolls.c.log_index,
    *rolls.c["id", "seeded_by", "finished_by", "revealed_by"],
    texts.c.erased_by,
    source=rolls.outerjoin(texts, texts.c.log_index == rolls.c.log_index),
)
# A row of `_PROGRESS` that fits no roll, and so makes stale any write that finds it.
_STALE = (None,) * 5
_UPDATE_ROLL = update(rolls).where(rolls.c.log_index == bindparam("roll"))


class Thrown(NamedTuple):
    """Dice that have been thrown, in the forms that the log, the tables and the answer take."""

    server_seed: str
    draws: Pairs
    digest: str
    columns: dict[str, Any]
    outcome: Outcome
    """With every die, also where there are too many to store."""
    tallies: TallyChanges


class Promise(NamedTuple):
    """What a two-step roll has in place of dice: the server's secret seed, and everyone's commits."""

    secret_seed: bytes
    server_commit: str
    client_commits: Sequence[str]


class PlannedRoll(NamedTuple):
    """A roll that lacks only its number and its time."""

    id: str
    settings: RollSettings
    text: RollText | None
    player_key: bytes | None
    dice: Thrown | Promise
    size: int | None
    notices: str | None = None
    private_to: str | None = None
    parent: StoredRoll | None = None


def needs_of(roll: StoredRoll) -> Iterator[Need]:
    yield from ((CHAINS, roll.room.number), (_PROGRESS, roll.log_index))


def needs_for(changes: TallyChanges) -> Iterator[Need]:
    return ((TALLIES, key) for key in changes)


def check_unchanged(transaction: Transaction, roll: StoredRoll) -> None:
    """Raise `StaleError` if the roll got a seed or was finished, revealed or erased since it was read."""
    transaction.chain(roll.room)
    roll_id, seeded_by, finished_by, revealed_by, erased_by = (
        transaction.find(_PROGRESS, roll.log_index) or _STALE
    )
    found = (
        roll_id,
        len(seed_indexes(seeded_by)),
        finished_by is None,
        revealed_by is None,
        erased_by is not None,
    )
    if found != (roll.id, len(roll.seeds), roll.finish is None, roll.reveal is None, roll.erased):
        raise StaleError


def mark_changed(transaction: Transaction, roll: StoredRoll) -> None:
    """Check that the roll is as it was read, and make it stale for the writes that follow."""
    check_unchanged(transaction, roll)
    transaction.note(_PROGRESS, roll.log_index, *_STALE)


@dataclass(frozen=True)
class AddRolls(Write[list[StoredRoll]]):
    room: Room
    planned: Sequence[PlannedRoll]

    def needs(self) -> Iterator[Need]:
        yield CHAINS, self.room.number
        for roll in self.planned:
            if roll.settings.ref:
                yield _REFS, ref_key(self.room.id, roll.settings.ref)
            if roll.parent:
                yield from needs_of(roll.parent)
            if roll.parent and not self.room.is_lobby:
                yield _SUCCESSORS, roll.parent.log_index
            if isinstance(roll.dice, Thrown):
                yield from needs_for(roll.dice.tallies)

    def apply(self, transaction: Transaction) -> list[StoredRoll]:
        stage = transaction.chain(self.room).stage
        for item, roll in enumerate(self.planned):
            self._check_ref(transaction, roll, item)
        if stage != Stage.OPEN:
            raise ConflictError("The room is closed, and takes no more rolls.")
        return [self._add(transaction, roll) for roll in self.planned]

    def _check_ref(self, transaction: Transaction, roll: PlannedRoll, item: int) -> None:
        if roll.settings.ref and (taken := transaction.find(_REFS, ref_key(self.room.id, roll.settings.ref))):
            conflict = ConflictError(
                f"The room has a roll with this ref already, {taken[0]}.", field="ref", roll=taken[0]
            )
            conflict.item = item
            raise conflict

    def _succeed(self, transaction: Transaction, parent: StoredRoll, roll_id: str) -> None:
        check_unchanged(transaction, parent)
        if self.room.is_lobby:
            return
        if taken := transaction.find(_SUCCESSORS, parent.log_index):
            raise ConflictError(
                f"This roll has been rerolled already, as {taken[0]}. Reroll the newest throw."
            )
        transaction.note(_SUCCESSORS, parent.log_index, roll_id)

    def _add(self, transaction: Transaction, roll: PlannedRoll) -> StoredRoll:
        room, settings, dice = self.room, roll.settings, roll.dice
        if roll.parent:
            self._succeed(transaction, roll.parent, roll.id)
        ref = ref_key(room.id, settings.ref) if settings.ref else None
        if ref:
            transaction.note(_REFS, ref, roll.id)
        body: RollBody | OpenBody
        if isinstance(dice, Thrown):
            body = RollBody(roll.id, transaction.time, settings, dice.server_seed, dice.draws, dice.digest)
            outcome, columns = dice.outcome, dice.columns | {"secret_seed": None}
            transaction.tally(dice.tallies)
        else:
            body = OpenBody(roll.id, transaction.time, settings, dice.server_commit, dice.client_commits)
            outcome, columns = None, NO_OUTCOME | {"secret_seed": dice.secret_seed}
        seq, named_faces = transaction.chain(room).last_seq + 1, bool(roll.text and roll.text.faces)
        record = transaction.append(room, body, seq=seq, hidden=settings.hidden, text=roll.text)
        row = {
            "log_index": record.log_index,
            "room": room.number,
            "seq": seq,
            "created_at": transaction.now,
            "parent": roll.parent.log_index if roll.parent else None,
            "id": roll.id,
            "player_key": roll.player_key,
            "notices": roll.notices,
            "ref_key": ref,
            "private_to": roll.private_to,
            "named_faces": named_faces or None,
            "size": roll.size,
            "turn": roll.parent.turn if roll.parent else None,
            "hides_name": hides_name(settings) or None,
        }
        transaction.insert(rolls, row | columns)
        turn = roll.parent.turn if roll.parent else record.log_index
        return StoredRoll(
            room, seq, record, body, roll.text, outcome, roll.notices, roll.private_to, named_faces, turn
        )


@dataclass(frozen=True)
class AddSeed(Write[StoredRoll]):
    roll: StoredRoll
    client_seed: str

    def needs(self) -> Iterator[Need]:
        return needs_of(self.roll)

    def apply(self, transaction: Transaction) -> StoredRoll:
        roll = self.roll
        mark_changed(transaction, roll)
        body = SeedBody(roll.id, transaction.time, self.client_seed)
        seeds = [*roll.seeds, transaction.append(roll.room, body, seq=roll.seq, hidden=roll.hidden)]
        seeded_by = orjson.dumps([seed.log_index for seed in seeds]).decode()
        transaction.run(_UPDATE_ROLL, roll=roll.log_index, seeded_by=seeded_by)
        return replace(roll, seeds=seeds)


@dataclass(frozen=True)
class FinishRoll(Write[StoredRoll]):
    roll: StoredRoll
    client_seeds: Sequence[str]
    dice: Thrown

    def needs(self) -> Iterator[Need]:
        yield from needs_of(self.roll)
        yield from needs_for(self.dice.tallies)

    def apply(self, transaction: Transaction) -> StoredRoll:
        roll, dice = self.roll, self.dice
        mark_changed(transaction, roll)
        body = FinishBody(
            roll.id, transaction.time, dice.server_seed, self.client_seeds, dice.draws, dice.digest
        )
        record = transaction.append(roll.room, body, seq=roll.seq, hidden=roll.hidden)
        transaction.tally(dice.tallies)
        transaction.run(
            _UPDATE_ROLL, roll=roll.log_index, finished_by=record.log_index, secret_seed=None, **dice.columns
        )
        return replace(roll, finish=record, outcome=dice.outcome)


@dataclass(frozen=True)
class RevealRolls(Write[str]):
    """Reveals `hidden`, which lead up to `goal`, and gives its id. `tallies` unhides their faces."""

    goal: StoredRoll
    hidden: Sequence[StoredRoll]
    tallies: TallyChanges

    def needs(self) -> Iterator[Need]:
        for roll in self.hidden:
            yield from needs_of(roll)
        yield from needs_for(self.tallies)

    def apply(self, transaction: Transaction) -> str:
        for roll in self.hidden:
            mark_changed(transaction, roll)
            record = transaction.append(roll.room, RevealBody(roll.id, transaction.time), seq=roll.seq)
            transaction.run(_UPDATE_ROLL, roll=roll.log_index, revealed_by=record.log_index)
        transaction.tally(self.tallies)
        return self.goal.id
