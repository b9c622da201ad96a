"""Making a hidden roll, and the throws that led to it, visible for good."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from terning.core import pricing
from terning.core.access import deny, may_see_hidden
from terning.core.callers import Caller
from terning.core.idempotency import commit_in_steps, idempotent
from terning.core.pricing import Price
from terning.core.service import Service
from terning.db.concurrency import let_others_run
from terning.db.statements import Need
from terning.ledger import tallies
from terning.ledger.tallies import FaceCounts, TallyChanges
from terning.ledger.transaction import Transaction, Write
from terning.records.kinds import RevealBody
from terning.rolls.filters import RollFilter, read_first
from terning.rolls.show import price_of_showing, throw_again, with_results
from terning.rolls.stored import UPDATE_ROLL, StoredRoll, find_roll, mark_changed, needs_for, needs_of

_THROWS_PER_STEP = 100

# One step of a long erasure or reveal does no more than this, so that it holds the log's lock briefly.
_POINTS_PER_STEP = 200


def reveal_roll(service: Service, caller: Caller, roll_id: str) -> StoredRoll:
    """Reveal the roll and its earlier throws. A long turn takes several commits, the oldest throws first."""
    _begin(service, caller, roll_id)
    roll = find_roll(service, roll_id)
    if roll.hidden:
        commit_in_steps(service, lambda: _next_step(service, caller, roll))
        roll = find_roll(service, roll_id)
    caller.pay_step(price_of_showing(caller, roll))
    return with_results(roll)


def _pay_for_response(service: Service, caller: Caller, roll_id: str) -> str:
    caller.meter.charge(price_of_showing(caller, find_roll(service, roll_id)).points)
    return roll_id


@idempotent(str, _pay_for_response)
def _begin(service: Service, caller: Caller, roll_id: str) -> "RevealRolls":
    roll = find_roll(service, roll_id)
    if not may_see_hidden(caller, roll.room, roll.private_to):
        deny(
            caller,
            "Revealing a roll takes the token of the room's owner, or of the player whose private one it is.",
        )
    caller.meter.charge(price_of_showing(caller, roll).points + pricing.of_scanning(roll.settings.throw))
    step = _next_step(service, caller, roll) if roll.hidden else None
    return step or RevealRolls(roll, [], {})


def _next_step(service: Service, caller: Caller, roll: StoredRoll) -> "RevealRolls | None":
    def move(throw: StoredRoll, faces: FaceCounts) -> TallyChanges:
        whose = service.secrets.player_key(throw.room.id, throw.player)
        from_hidden = tallies.changes_for_roll(throw.room, whose, True, faces, sign=-1)
        return from_hidden | tallies.changes_for_roll(throw.room, whose, False, faces)

    oldest = read_first(service, RollFilter(roll.room, hidden_up_to=roll.log_index), _THROWS_PER_STEP)
    # One that another request revealed between the two queries is no longer this one's to reveal.
    hidden = [throw for throw in oldest if throw.hidden]
    if not oldest:
        return None
    chosen, changes = recount(caller, hidden, move, lambda throw: 2 * tallies.count_for(throw.player))
    return RevealRolls(roll, chosen, changes)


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
            transaction.run(UPDATE_ROLL, roll=roll.log_index, revealed_by=record.log_index)
        transaction.tally(self.tallies)
        return self.goal.id


def recount(
    caller: Caller,
    rolls: Iterable[StoredRoll],
    changes_by: Callable[[StoredRoll, FaceCounts], TallyChanges],
    tallies_changed: Callable[[StoredRoll], int],
) -> tuple[list[StoredRoll], TallyChanges]:
    """As many of the first rolls as fit in one step, and what their faces change in the tallies."""
    chosen, points, memory = list[StoredRoll](), 0.0, 0
    for roll in rolls:
        price = pricing.of_recounting(roll.settings.notation, roll.settings.rounds, tallies_changed(roll))
        if not roll.outcome or not tallies_changed(roll):
            price = pricing.of_reading(2)
        if chosen and points + price.points > _POINTS_PER_STEP:
            break
        chosen.append(roll)
        points, memory = points + price.points, max(memory, price.memory)
    caller.pay_step(Price(points, memory))
    changes: TallyChanges = {}
    for roll in chosen:
        if roll.outcome and tallies_changed(roll):
            let_others_run()
            tallies.add_changes(changes, changes_by(roll, throw_again(roll)._counts_by_die()))
    return chosen, changes
