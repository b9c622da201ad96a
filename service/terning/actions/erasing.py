"""Erasing names, labels and named faces. The dice still verify, since only their hash was signed.

A large erasure is several entries, newest rolls first, so that none holds the log's lock for long.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from terning.actions import throwing
from terning.actions.access import require_owner, require_site_key
from terning.actions.callers import Caller, confirm_token
from terning.actions.finding import find_roll, find_room
from terning.actions.history import read_first
from terning.actions.idempotency import Retry, carry_on, once
from terning.actions.players import read_players
from terning.actions.searching import Traces, search_site
from terning.records.kinds import EraseBody
from terning.refusals import GoneError, InvalidError, NotFoundError
from terning.runtime import pricing
from terning.runtime.pricing import Price
from terning.runtime.service import Service
from terning.store import spans, tallies
from terning.store.ending_writes import EraseText
from terning.store.grants import Grant
from terning.store.index_keys import player_key, same_name
from terning.store.log import StoredRecord, read_records
from terning.store.lookups import Need
from terning.store.rolls import StoredRoll
from terning.store.room_writes import NoChange
from terning.store.rooms import Room
from terning.store.spans import NO_END, Span
from terning.store.tallies import FaceCounts, TallyChanges
from terning.store.transaction import Transaction, Write

_ROWS_PER_STEP = 500


class Selection(NamedTuple):
    """Whose text to erase. With nothing set it is every roll's and player's, and the room's name."""

    player: str | None = None
    turn: str | None = None
    """The id of any of the turn's throws."""
    roll: str | None = None
    until: int | None = None


class Erasure(NamedTuple):
    """`record` is its first entry, if any roll had text.

    The erasure covers the rolls before `next_seq` and the players before `next_grant`.
    """

    record: StoredRecord | None
    rolls: int
    players: int
    next_seq: int = 0
    next_grant: int = 0


def erase(
    service: Service, caller: Caller, retry: Retry | None, room_id: str, selection: Selection
) -> Erasure:
    """Erase the selected text, also from the database's files. Players who lose their name are revoked."""
    erasure, room = _erase_in_room(service, caller, retry, room_id, selection)
    # Also when this erasure found nothing, since it may repeat one that could not clear the files.
    if selection == Selection() or _has_lost_text(service, caller, room):
        service.database.scrub()
    return erasure


def erase_everywhere(
    service: Service, caller: Caller, retry: Retry | None, name: str, *, dry_run: bool
) -> dict[str, tuple[Erasure, Traces]]:
    """Erase a name in all of a site's rooms. By id: each room in which it stood, and what is left there."""
    site_key = require_site_key(caller, "Erasing in all of a site's rooms")
    confirm_token(service, caller)
    caller.meter.check()
    found = search_site(service, caller, site_key, name)
    if dry_run:
        return {room: (Erasure(None, each.rolls, each.players), each) for room, each in found.items()}
    chosen = _choose(
        service, caller, retry, [room for room, each in found.items() if each.rolls or each.players]
    )
    caller.meter.commit()
    erasures = {}
    for room_id in chosen:
        # Each room has a key of its own, so that a retry goes on where the request stopped.
        part = retry and Retry(f"{retry.key}\n{room_id}", retry.request)
        with suppress(GoneError):
            erasures[room_id], _ = _erase_in_room(service, caller, part, room_id, Selection(name))
    service.database.scrub()
    left = {
        room: each for room, each in found.items() if each.mentions or each.namesakes or each.in_room_name
    }
    return {
        room: (erasures.get(room, Erasure(None, 0, 0)), left.get(room, Traces())) for room in erasures | left
    }


@once(" ".join, lambda _service, _caller, resource: resource.split())
def _choose(_service: Service, _caller: Caller, room_ids: list[str]) -> NoChange[list[str]]:
    """Remember the rooms, in which a retry would no longer find the name."""
    return NoChange(room_ids)


def _erase_in_room(
    service: Service, caller: Caller, retry: Retry | None, room_id: str, selection: Selection
) -> tuple[Erasure, Room]:
    erasure = _begin(service, caller, retry, room_id, selection)
    state = find_room(service, room_id)
    if retry and retry.replayed:
        caller.meter.prepay(pricing.of_searching(state.last_seq).points)
    erase_rest(service, caller, state.room, selection, erasure.next_seq, erasure.next_grant)
    return erasure, state.room


def erase_rest(
    service: Service,
    caller: Caller,
    room: Room,
    selection: Selection,
    next_seq: int = NO_END,
    next_grant: int = NO_END,
) -> None:
    """Carry out an erasure that is already decided, of the rolls and players before these numbers."""
    whole = _span(service, room, selection)
    span = whole._replace(before=min(whole.before, next_seq))
    # A reroll that is made meanwhile has copied the text of a roll that was still to be erased.
    copies = whole._replace(after=max(whole.after, next_seq - 1), inherited_before=next_seq)

    def next_step() -> EraseText | None:
        nonlocal span
        players = [
            player for player in _named(service, caller, room, selection) if player.number < next_grant
        ]
        rolls = read_first(service, span, _ROWS_PER_STEP)
        if rolls:  # All that is newer has no text left, and need not be looked through again.
            span = span._replace(before=rolls[0].seq + 1)
        else:
            rolls = read_first(service, copies, _ROWS_PER_STEP)
        return (
            _step(service, room, selection, rolls, players, caller.meter.draw) if rolls or players else None
        )

    carry_on(service, next_step)


def _has_lost_text(service: Service, caller: Caller, room: Room) -> bool:
    with service.database.read() as connection:
        erased = spans.find_matches(connection, Span(room, ascending=False, erased=True), 1)
    return bool(erased) or any(player.name is None for player in read_players(service, caller, room))


def _name_erasure(erasure: Erasure) -> str:
    log_index = erasure.record.log_index if erasure.record else ""
    return "/".join(
        map(str, (log_index, erasure.players, erasure.rolls, erasure.next_seq, erasure.next_grant))
    )


def _recall_erasure(service: Service, _caller: Caller, resource: str) -> Erasure:
    """Release 1 kept only the first two parts, and erased all in one entry."""
    log_index, players, *more = resource.split("/")
    with service.database.read() as connection:
        record = read_records(connection, [int(log_index)])[int(log_index)] if log_index else None
    if not more:
        return Erasure(record, EraseBody.decode(record.body or "").count if record else 0, int(players))
    rolls, next_seq, next_grant = map(int, more)
    return Erasure(record, rolls, int(players), next_seq, next_grant)


@dataclass(frozen=True)
class _FirstStep(Write[Erasure]):
    step: EraseText
    rolls: int
    players: int

    def needs(self) -> Iterator[Need]:
        return self.step.needs()

    def apply(self, transaction: Transaction) -> Erasure:
        record, next_seq, next_grant = self.step.apply(transaction)
        return Erasure(record, self.rolls, self.players, next_seq, next_grant)


@once(_name_erasure, _recall_erasure)
def _begin(service: Service, caller: Caller, room_id: str, selection: Selection) -> _FirstStep:
    state = find_room(service, room_id)
    require_owner(caller, state.room, "Erasing")
    caller.meter.prepay(pricing.of_erasing(state.last_seq).points)
    span, players = _span(service, state.room, selection), _named(service, caller, state.room, selection)
    with service.database.read() as connection:
        count = spans.measure(connection, span).rolls
    rolls = read_first(service, span, _ROWS_PER_STEP)
    step = _step(service, state.room, selection, rolls, players, caller.meter.spend)
    return _FirstStep(step, max(count, len(rolls)), len(players))


def _span(service: Service, room: Room, selection: Selection) -> Span:
    whose = player_key(service.key, room.id, selection.player)
    span = Span(room, ascending=False, with_text=True, player_key=whose, until=selection.until)
    if roll_id := selection.turn or selection.roll:
        roll = _roll_in(service, room, roll_id)
        if selection.turn:
            return span._replace(turn=roll.turn)
        return span._replace(after=roll.seq - 1, before=roll.seq + 1)
    return span


def _roll_in(service: Service, room: Room, roll_id: str) -> StoredRoll:
    try:
        roll = find_roll(service, roll_id)
    except (NotFoundError, GoneError):
        roll = None
    if roll is None or roll.room != room:
        raise InvalidError("roll", "This room has no roll with this id.")
    return roll


def _named(service: Service, caller: Caller, room: Room, selection: Selection) -> list[Grant]:
    """The players who are to lose their names."""
    if selection != Selection(selection.player):
        return []
    players = [player for player in read_players(service, caller, room) if player.name]
    return [each for each in players if selection.player is None or same_name(each.name, selection.player)]


def _step(
    service: Service,
    room: Room,
    selection: Selection,
    rolls: list[StoredRoll],
    players: list[Grant],
    pay: Callable[[Price], None],
) -> EraseText:
    def uncount(roll: StoredRoll, faces: FaceCounts) -> TallyChanges:
        whose = player_key(service.key, room.id, roll.player)
        return tallies.changes_for(room, whose, roll.hidden, faces, sign=-1) if whose else {}

    # One that another request erased between two queries is no longer this one's to erase.
    with_text = [roll for roll in rolls if roll.text]
    chosen, changes = throwing.recount(with_text, pay, uncount, lambda roll: 1 if roll.player else 0)
    pay(pricing.of_reading(len(players)))
    return EraseText(room, chosen, changes, players[:_ROWS_PER_STEP], room_name=selection == Selection())
