"""Making a hidden roll, and the throws that led to it, visible for good."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from terning.core import pricing
from terning.core.access import deny, may_see_hidden
from terning.core.callers import Caller
from terning.core.idempotency import commit_in_steps, idempotent
from terning.core.service import Service
from terning.db.statements import Need
from terning.ledger.transaction import Transaction, Write
from terning.records.kinds.rolls import RevealBody
from terning.rolls.filters import RollFilter, read_first
from terning.rolls.show import price_of_rewriting, price_of_showing, with_results
from terning.rolls.stored import UPDATE_ROLL, StoredRoll, find_roll, mark_changed, needs_of

# Few enough that one step of a long reveal holds the log's lock briefly.
_THROWS_PER_STEP = 100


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
    return step or RevealRolls(roll, [])


def _next_step(service: Service, caller: Caller, roll: StoredRoll) -> "RevealRolls | None":
    oldest = read_first(service, RollFilter(roll.room, hidden_up_to=roll.log_index), _THROWS_PER_STEP)
    # One that another request revealed between the two queries is no longer this one's to reveal.
    hidden = [throw for throw in oldest if throw.hidden]
    if not oldest:
        return None
    caller.pay_step(price_of_rewriting(hidden))
    return RevealRolls(roll, hidden)


@dataclass(frozen=True)
class RevealRolls(Write[str]):
    """Reveals `hidden`, which lead up to `goal`, and gives its id."""

    goal: StoredRoll
    hidden: Sequence[StoredRoll]

    def needs(self) -> Iterator[Need]:
        for roll in self.hidden:
            yield from needs_of(roll)

    def apply(self, transaction: Transaction) -> str:
        for roll in self.hidden:
            mark_changed(transaction, roll)
            record = transaction.append(roll.room, RevealBody(roll.id, transaction.time), seq=roll.seq)
            transaction.run(UPDATE_ROLL, roll=roll.log_index, revealed_by=record.log_index)
        return self.goal.id
