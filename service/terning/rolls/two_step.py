"""The end of a two-step roll: a finish, for which the seeds are the credential and the first step has paid,
or a void.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

import orjson
from sqlalchemy import select

from terning.core.access import deny, owns, playing_as
from terning.core.callers import Caller
from terning.core.idempotency import idempotent
from terning.core.service import Service
from terning.db.statements import Need
from terning.db.tables import rolls, voided_commits
from terning.dice.stream import client_commit
from terning.errors import ConflictError, ForbiddenError, InvalidError, StaleError
from terning.ledger.transaction import NoChange, Transaction, Write
from terning.records.kinds.rolls import FinishBody, OpenBody, SeedBody, VoidBody
from terning.rolls.create import Thrown
from terning.rolls.show import may_see, price_of_throwing_again, refuse_void, with_every_die
from terning.rolls.stored import UPDATE_ROLL, VOIDED_COMMITS, StoredRoll, find_roll, mark_changed, needs_of


def _recall_roll(service: Service, caller: Caller, roll_id: str) -> StoredRoll:
    return with_every_die(caller, [find_roll(service, roll_id)])[0]


@idempotent(attrgetter("id"), _recall_roll)
def finish_roll(
    service: Service, caller: Caller, roll_id: str, client_seeds: Sequence[str]
) -> Write[StoredRoll]:
    """Throw an open roll's dice from all its seeds. Doing it again gives the same roll."""
    roll = find_roll(service, roll_id)
    _check_all_seeds(caller, roll, client_seeds)
    if not roll.is_open:
        return NoChange(_recall_roll(service, caller, roll_id))
    return _finish(service, caller, roll, client_seeds)


@idempotent(attrgetter("id"), _recall_roll)
def add_seed(service: Service, caller: Caller, roll_id: str, client_seed: str) -> Write[StoredRoll]:
    """Log one party's seed. The last one finishes the roll, and is logged only in the finish."""
    roll = find_roll(service, roll_id)
    commits, logged, commit = _opening(roll).client_commits, _logged_seeds(roll), _commit_of(client_seed)
    if commit not in commits:
        raise InvalidError(
            "client_seed",
            "The seed matches none of the roll's commits. A commit hashes its bytes, not its hex.",
        )
    if not roll.is_open or commit in logged:
        return NoChange(_recall_roll(service, caller, roll_id))
    known = logged | {commit: client_seed}
    if known.keys() >= set(commits):
        return _finish(service, caller, roll, [known[each] for each in commits])
    caller.meter.refund()
    return AddSeed(roll, client_seed)


@idempotent(attrgetter("id"), _recall_roll)
def void_roll(service: Service, caller: Caller, roll_id: str) -> Write[StoredRoll]:
    """End an open roll for good, with no dice. Doing it again gives the same roll."""
    roll = find_roll(service, roll_id)
    if roll.room.is_lobby:
        raise ForbiddenError("Nobody owns a roll in the lobby, so none can be voided. Just roll again.")
    player = playing_as(caller, roll.room)
    if not (owns(caller, roll.room) or (player and player.id == roll.settings.by)):
        deny(caller, "Voiding a roll takes the token of whoever made it, or of the room's owner.")
    if roll.outcome:
        raise ConflictError("This roll is finished, and its dice stand. Only an open roll can be voided.")
    if roll.void:
        return NoChange(roll)
    commits = set(map(bytes.fromhex, _opening(roll).client_commits))
    return VoidRoll(roll, _server_seed(service, roll), commits)


def waiting_for(roll: StoredRoll) -> list[int]:
    """The positions of an open roll's commits whose seeds are not logged."""
    return _opening(roll).waiting_for(_logged_seeds(roll))


def _finish(service: Service, caller: Caller, roll: StoredRoll, client_seeds: Sequence[str]) -> "FinishRoll":
    caller.meter.refund()
    # Memory first: of several who finish at once, those who waited then find the secret seed gone.
    caller.memory.reserve(price_of_throwing_again(roll).memory)
    server_seed = _server_seed(service, roll)
    thrown = roll.settings.roll(server_seed, [bytes.fromhex(seed) for seed in client_seeds])
    return FinishRoll(roll, client_seeds, Thrown.of(thrown))


def _server_seed(service: Service, roll: StoredRoll) -> bytes:
    """An open roll's secret, which no other query of a request reads."""
    with service.database.read() as connection:
        seed = connection.scalar(select(rolls.c.secret_seed).where(rolls.c.log_index == roll.log_index))
    if seed is None:
        raise StaleError
    return bytes(seed)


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
        transaction.run(UPDATE_ROLL, roll=roll.log_index, seeded_by=seeded_by)
        return roll._replace(seeds=seeds)


@dataclass(frozen=True)
class FinishRoll(Write[StoredRoll]):
    roll: StoredRoll
    client_seeds: Sequence[str]
    dice: Thrown

    def needs(self) -> Iterator[Need]:
        return needs_of(self.roll)

    def apply(self, transaction: Transaction) -> StoredRoll:
        roll, dice = self.roll, self.dice
        mark_changed(transaction, roll)
        body = FinishBody(
            roll.id, transaction.time, dice.server_seed, self.client_seeds, dice.draws, dice.digest
        )
        record = transaction.append(roll.room, body, seq=roll.seq, hidden=roll.hidden)
        dice.store_faces(transaction, roll.log_index, roll.settings.hidden)
        transaction.run(
            UPDATE_ROLL, roll=roll.log_index, finished_by=record.log_index, secret_seed=None, **dice.columns
        )
        return roll._replace(finish=record, outcome=dice.outcome)


@dataclass(frozen=True)
class VoidRoll(Write[StoredRoll]):
    roll: StoredRoll
    server_seed: bytes
    commits: set[bytes]

    def needs(self) -> Iterator[Need]:
        yield from needs_of(self.roll)
        yield from ((VOIDED_COMMITS, commit) for commit in self.commits)

    def apply(self, transaction: Transaction) -> StoredRoll:
        roll = self.roll
        mark_changed(transaction, roll)
        body = VoidBody(roll.id, transaction.time, self.server_seed.hex())
        record = transaction.append(roll.room, body, seq=roll.seq, hidden=roll.hidden)
        transaction.run(UPDATE_ROLL, roll=roll.log_index, voided_by=record.log_index, secret_seed=None)
        for commit in self.commits:
            if not transaction.find(VOIDED_COMMITS, commit):
                transaction.note(VOIDED_COMMITS, commit, commit)
                transaction.insert(voided_commits, {"hash": commit})
        return roll._replace(void=record)


def _commit_of(seed: str) -> str:
    return client_commit(bytes.fromhex(seed))


def _opening(roll: StoredRoll) -> OpenBody:
    refuse_void(roll)
    if not isinstance(roll.body, OpenBody):
        raise ConflictError("This is not a two-step roll, so there is nothing to finish.")
    return roll.body


def _logged_seeds(roll: StoredRoll) -> dict[str, str]:
    """The seeds that have been logged, by their commits."""
    seeds = (SeedBody.decode(record.body or "").client_seed for record in roll.seeds)
    return {_commit_of(seed): seed for seed in seeds}


def _check_all_seeds(caller: Caller, roll: StoredRoll, client_seeds: Sequence[str]) -> None:
    commits, given = list(_opening(roll).client_commits), [_commit_of(seed) for seed in client_seeds]
    if given == commits:
        return
    if not may_see(caller, roll):
        cause = "The seeds do not match the hidden roll's commits."
    elif len(given) != len(commits):
        cause = f"Give one seed for each commit: the roll has {len(commits)}, and {len(given)} came."
    elif sorted(given) == sorted(commits):
        cause = "The seeds are the right ones, but not in the order of their commits."
    else:
        wrong = next(position for position, commit in enumerate(commits) if given[position] != commit)
        cause = (
            f"The seed at position {wrong} does not match its commit, which hashes its bytes, not its hex."
        )
    raise InvalidError("client_seeds", cause)
