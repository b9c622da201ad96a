"""Between the roller and the store: throwing dice for an entry, and throwing a stored roll's again."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from terning import dice
from terning.dice.stream import SEED_BYTES, server_commit
from terning.records.kinds import FinishBody, RollBody, replay
from terning.runtime import pricing
from terning.runtime.pricing import Price
from terning.store import tallies
from terning.store.blocking import let_others_run
from terning.store.outcomes import Outcome
from terning.store.roll_writes import Promise, Thrown
from terning.store.rolls import StoredRoll
from terning.store.rooms import Room
from terning.store.tallies import FaceCounts, TallyChanges

# One step of a long erasure or reveal does no more than this, so that it holds the log's lock briefly.
_POINTS_PER_STEP = 200


def ready_to_store(roll: dice.Roll, room: Room, player_key: bytes | None, hidden: bool) -> Thrown:
    stored = Outcome.of(roll)
    changes = tallies.changes_for_roll(room, player_key, hidden, roll._counts_by_die())
    shown = stored if stored.results else stored._replace(results=roll.results_json())
    return Thrown(roll.server_seed.hex(), roll.draws, roll.digest, stored.as_columns(), shown, changes)


def promise(client_commits: Sequence[str]) -> Promise:
    seed = secrets.token_bytes(SEED_BYTES)
    return Promise(seed, server_commit(seed), client_commits)


def throw_again(roll: StoredRoll) -> dice.Roll:
    """A finished roll's dice, from its seeds, checked against its signed digest."""
    body = _body_with_dice(roll)
    assert body is not None
    return replay(roll.settings, body)


def price_of_throwing_again(roll: StoredRoll) -> Price:
    return pricing.of_throwing_again(roll.settings.notation, roll.settings.rounds)


def with_results(roll: StoredRoll) -> StoredRoll:
    if roll.outcome is None or roll.outcome.results is not None:
        return roll
    return replace(roll, outcome=roll.outcome._replace(results=throw_again(roll).results_json()))


def recount(
    rolls: Iterable[StoredRoll],
    pay: Callable[[Price], None],
    changes_by: Callable[[StoredRoll, FaceCounts], TallyChanges],
    tallies_changed: Callable[[StoredRoll], int],
) -> tuple[list[StoredRoll], TallyChanges]:
    """As many of the first rolls as fit in one step, and what their faces change in the tallies."""
    chosen, points, memory = list[StoredRoll](), 0.0, 0
    for roll in rolls:
        price = pricing.of_recounting(roll.settings.notation, roll.settings.rounds, tallies_changed(roll))
        if roll.is_open or not tallies_changed(roll):
            price = pricing.of_reading(2)
        if chosen and points + price.points > _POINTS_PER_STEP:
            break
        chosen.append(roll)
        points, memory = points + price.points, max(memory, price.memory)
    pay(Price(points, memory))
    changes: TallyChanges = {}
    for roll in chosen:
        if not roll.is_open and tallies_changed(roll):
            let_others_run()
            tallies.add_changes(changes, changes_by(roll, throw_again(roll)._counts_by_die()))
    return chosen, changes


def _body_with_dice(roll: StoredRoll) -> RollBody | FinishBody | None:
    if roll.finish:
        return FinishBody.decode(roll.finish.body or "")
    return roll.body if isinstance(roll.body, RollBody) else None
