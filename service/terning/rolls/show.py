"""One roll as its reader may see it: alone, in the log, or as bare dice. `redact` is the one gate."""

from collections.abc import Sequence
from typing import NamedTuple

from terning import dice
from terning.core import pricing
from terning.core.access import deny, may_see_hidden
from terning.core.callers import Caller
from terning.core.pricing import Price
from terning.core.service import Service
from terning.errors import ConflictError
from terning.ledger.chains import Room
from terning.ledger.log import StoredRecord, node_reader, read_head
from terning.records.kinds.rolls import FinishBody, OpenBody, Status, replay
from terning.rolls.stored import Outcome, StoredRoll, find_roll, hides_name
from terning.tlog.merkle import prove_inclusion


class Stub(NamedTuple):
    """All that is told of a roll to someone from whom it is hidden."""

    id: str
    room: Room
    seq: int
    created_at: str
    player: str | None
    ref: str | None
    status: Status
    erased: bool
    records: Sequence[StoredRecord]
    seeds: Sequence[StoredRecord]


ShownRoll = StoredRoll | Stub


class Proof(NamedTuple):
    """A roll in the log. `paths` has one for each of its records, and then one for each of its seeds."""

    roll: ShownRoll
    checkpoint: str
    paths: list[list[bytes]]


def may_see(caller: Caller, roll: StoredRoll) -> bool:
    return not roll.hidden or may_see_hidden(caller, roll.room, roll.private_to)


def redact(caller: Caller, roll: StoredRoll) -> ShownRoll:
    """The roll or, if it is hidden from the caller, its stub."""
    if may_see(caller, roll):
        return roll
    return Stub(
        id=roll.id,
        room=roll.room,
        seq=roll.seq,
        created_at=roll.body.time,
        player=None if hides_name(roll.settings) else roll.player,
        ref=roll.settings.ref,
        status=roll.status,
        erased=roll.erased,
        records=[record.withheld() for record in roll.records],
        seeds=[record.withheld() for record in roll.seeds],
    )


def get_roll(service: Service, caller: Caller, roll_id: str) -> ShownRoll:
    [roll] = with_every_die(caller, [find_roll(service, roll_id)])
    return redact(caller, roll)


def with_every_die(caller: Caller, rolls: Sequence[StoredRoll]) -> list[StoredRoll]:
    """Pay for showing the rolls whole, and throw again those that have too many dice to store."""
    caller.pay(pricing.total([price_of_showing(caller, roll) for roll in rolls]))
    return [with_results(roll) if may_see(caller, roll) else roll for roll in rolls]


def price_of_showing(caller: Caller, roll: StoredRoll) -> Price:
    if roll.outcome is None or not may_see(caller, roll):
        return pricing.of_reading(1)
    if roll.outcome.results is None:
        return price_of_throwing_again(roll)
    return pricing.of_reading(1, len(roll.outcome.results) + roll.landed_bytes)


def get_proof(service: Service, caller: Caller, roll_id: str) -> Proof:
    roll = get_roll(service, caller, roll_id)
    # The head is read after the roll, so its checkpoint covers every record.
    with service.database.read() as connection:
        head, read = read_head(connection), node_reader(connection)
        paths = [prove_inclusion(each.log_index, head.size, read) for each in (*roll.records, *roll.seeds)]
    return Proof(roll, head.checkpoint, paths)


def get_dice(service: Service, caller: Caller, roll_id: str) -> tuple[StoredRoll, dice.Roll]:
    roll, _ = find_finished(service, caller, roll_id)
    table = pricing.of_roll_table(roll.settings.notation, roll.settings.rounds)
    caller.pay(pricing.total([table, pricing.of_reading(0, roll.landed_bytes)]))
    return roll, throw_again(roll)


def find_finished(service: Service, caller: Caller, roll_id: str) -> tuple[StoredRoll, Outcome]:
    """A roll that has dice and that the caller may see, for a response that has no form for a stub."""
    roll = find_roll(service, roll_id)
    if not may_see(caller, roll):
        deny(
            caller,
            "This roll is hidden. Until it is revealed, seeing it takes the token of the room's owner.",
        )
    refuse_void(roll)
    if roll.outcome is None:
        raise ConflictError("This roll is still open, so it has no dice yet. Finish it first.")
    return roll, roll.outcome


def refuse_void(roll: StoredRoll) -> None:
    if roll.void:
        raise ConflictError("This roll is void, so it will never have dice. Roll its turn again.")


def throw_again(roll: StoredRoll) -> dice.Roll:
    """A finished roll's dice, from its seeds, checked against its signed digest."""
    body = FinishBody.decode(roll.finish.body or "") if roll.finish else roll.body
    assert not isinstance(body, OpenBody)
    return replay(roll.settings, body)


def price_of_throwing_again(roll: StoredRoll) -> Price:
    throwing = pricing.of_throwing_again(roll.settings.notation, roll.settings.rounds)
    return pricing.total([throwing, pricing.of_reading(0, roll.landed_bytes)])


def price_of_rewriting(rolls: Sequence[StoredRoll]) -> Price:
    size = sum(len(roll.outcome.results or roll.outcome.totals or "") for roll in rolls if roll.outcome)
    return pricing.of_reading(4 * len(rolls), 2 * size)


def with_results(roll: StoredRoll) -> StoredRoll:
    """The roll with every die, thrown again if they were too many to store."""
    if roll.outcome is None or roll.outcome.results is not None:
        return roll
    return roll._replace(outcome=roll.outcome._replace(results=throw_again(roll).results_json()))
