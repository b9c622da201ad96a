"""The second step of a two-step roll. The seeds are the credential, and the first step has paid."""

from collections.abc import Sequence
from operator import attrgetter

from terning.actions import access, throwing
from terning.actions.callers import Caller
from terning.actions.finding import find_roll
from terning.actions.idempotency import once
from terning.actions.showing import with_every_die
from terning.dice.stream import client_commit
from terning.records.kinds import OpenBody, SeedBody
from terning.refusals import ConflictError, InvalidError, StaleError
from terning.runtime.service import Service
from terning.store.index_keys import player_key
from terning.store.roll_writes import AddSeed, FinishRoll
from terning.store.rolls import StoredRoll, read_secret_seed
from terning.store.room_writes import NoChange
from terning.store.transaction import Write


def _recall_roll(service: Service, caller: Caller, roll_id: str) -> StoredRoll:
    return with_every_die(caller, [find_roll(service, roll_id)])[0]


@once(attrgetter("id"), _recall_roll)
def finish(service: Service, caller: Caller, roll_id: str, client_seeds: Sequence[str]) -> Write[StoredRoll]:
    """The dice follow from the seeds, so finishing twice gives the same roll."""
    roll = find_roll(service, roll_id)
    _check_all_seeds(caller, roll, client_seeds)
    if not roll.is_open:
        return NoChange(_recall_roll(service, caller, roll_id))
    return _finish(service, caller, roll, client_seeds)


@once(attrgetter("id"), _recall_roll)
def add_seed(service: Service, caller: Caller, roll_id: str, client_seed: str) -> Write[StoredRoll]:
    """The last seed finishes the roll, and is logged only in the finish."""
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
    caller.meter.excuse()
    return AddSeed(roll, client_seed)


def waiting_for(roll: StoredRoll) -> list[int]:
    """The positions of an open roll's commits whose seeds are not logged."""
    return _opening(roll).waiting_for(_logged_seeds(roll))


def _finish(service: Service, caller: Caller, roll: StoredRoll, client_seeds: Sequence[str]) -> FinishRoll:
    caller.meter.excuse()
    # Memory first: of several who finish at once, those who waited then find the secret seed gone.
    caller.meter.spend(throwing.price_of_throwing_again(roll)._replace(points=0))
    with service.database.read() as connection:
        server_seed = read_secret_seed(connection, roll)
    if server_seed is None:
        raise StaleError
    whose = player_key(service.key, roll.room.id, roll.player)
    thrown = roll.settings.roll(server_seed, [bytes.fromhex(seed) for seed in client_seeds])
    return FinishRoll(roll, client_seeds, throwing.ready_to_store(thrown, roll.room, whose, roll.hidden))


def _commit_of(seed: str) -> str:
    return client_commit(bytes.fromhex(seed))


def _opening(roll: StoredRoll) -> OpenBody:
    if not isinstance(roll.body, OpenBody):
        raise ConflictError("This is not a two-step roll, so there is nothing to finish.")
    return roll.body


def _logged_seeds(roll: StoredRoll) -> dict[str, str]:
    """By their commits."""
    seeds = (SeedBody.decode(record.body or "").client_seed for record in roll.seeds)
    return {_commit_of(seed): seed for seed in seeds}


def _check_all_seeds(caller: Caller, roll: StoredRoll, client_seeds: Sequence[str]) -> None:
    commits, given = list(_opening(roll).client_commits), [_commit_of(seed) for seed in client_seeds]
    if given == commits:
        return
    if not access.may_see(caller, roll):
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
