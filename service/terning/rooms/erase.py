"""Erasing names, labels, named faces and bands. The dice still verify, since only their hash was signed.

A large erasure is several entries, newest rolls first, so that none holds the log's lock for long.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sqlalchemy import update

from terning.core import pricing
from terning.core.access import find_room, require_site_key, room_to_manage
from terning.core.callers import Caller, IdempotencyKey, confirm_token
from terning.core.grants import Grant
from terning.core.idempotency import commit_in_steps, idempotent
from terning.core.service import Service
from terning.db.statements import Need
from terning.db.tables import texts, tokens
from terning.errors import GoneError, InvalidError, NotFoundError
from terning.ledger.chains import CHAINS, Room
from terning.ledger.log import StoredRecord, read_records
from terning.ledger.transaction import NEXT_NUMBERS, NoChange, Transaction, Write
from terning.records.kinds.rooms import EraseBody
from terning.records.texts import same_name
from terning.rolls.filters import NO_END, RollFilter, count_rolls, match_rolls, read_first
from terning.rolls.show import price_of_rewriting
from terning.rolls.stored import INDEXES, UPDATE_ROLLS, StoredRoll, find_roll, mark_changed, needs_of
from terning.rooms.manage import set_room_name
from terning.rooms.mentions import Traces, search_site
from terning.rooms.players import read_players
from terning.rooms.tokens import revoke

_ROWS_PER_STEP = 500

_UPDATE_TEXTS = update(texts).where(texts.c.log_index.in_(INDEXES))


class Selection(NamedTuple):
    """Whose text to erase. With nothing set it is every roll's and player's, and the room's name."""

    player: str | None = None
    turn: str | None = None
    """The id of any of the turn's throws."""
    roll: str | None = None
    until: int | None = None


class Erasure(NamedTuple):
    """What an erasure took. It covers the rolls before `next_seq` and the players before `next_grant`."""

    record: StoredRecord | None = None
    """Its first entry, if any roll had text."""
    rolls: int = 0
    players: int = 0
    next_seq: int = NO_END
    next_grant: int = NO_END


def erase(service: Service, caller: Caller, room_id: str, selection: Selection) -> Erasure:
    """Erase the selected text, also from the database's files. Players who lose their name are revoked."""
    state = room_to_manage(service, caller, room_id, "Erasing")
    caller.meter.charge(pricing.of_erasing(state.last_seq))
    erasure = erase_text(service, caller, state.room, selection)
    # Also when this erasure found nothing, since it may repeat one that could not clear the files.
    if selection == Selection() or _has_lost_text(service, caller, state.room):
        service.database.scrub()
    return erasure


def erase_everywhere(
    service: Service, caller: Caller, name: str, *, dry_run: bool
) -> dict[str, tuple[Erasure, Traces]]:
    """Erase a name in all of a site's rooms. By id: each room in which it stood, and what is left there."""
    site_key = require_site_key(caller, "Erasing in all of a site's rooms")
    confirm_token(service, caller)
    caller.meter.charge()
    found = search_site(service, caller, site_key, name)
    if dry_run:
        return {room: (Erasure(None, each.rolls, each.players), each) for room, each in found.items()}
    key, erasures = caller.idempotency_key, {}
    for room_id in _choose(
        service, caller, [room for room, each in found.items() if each.rolls or each.players]
    ):
        # Each room has a key of its own, so that a retry goes on where the request stopped.
        in_room = replace(
            caller, idempotency_key=key and IdempotencyKey(f"{key.key}\n{room_id}", key.fingerprint)
        )
        with suppress(GoneError):
            erasures[room_id] = erase_text(
                service, in_room, find_room(service, room_id).room, Selection(name)
            )
    service.database.scrub()
    left = {
        room: each for room, each in found.items() if each.mentions or each.namesakes or each.in_room_name
    }
    return {room: (erasures.get(room, Erasure()), left.get(room, Traces())) for room in erasures | left}


@idempotent(" ".join, lambda _service, _caller, resource: resource.split())
def _choose(_service: Service, _caller: Caller, room_ids: list[str]) -> NoChange[list[str]]:
    """Remember the rooms, in which a retry would no longer find the name."""
    return NoChange(room_ids)


def erase_text(service: Service, caller: Caller, room: Room, selection: Selection) -> Erasure:
    """Erase in as many commits as it takes. The first decides what is covered, also for a replay."""
    erasure = _begin(service, caller, room, selection)
    whole = _as_criteria(service, room, selection)
    criteria = whole._replace(before=min(whole.before, erasure.next_seq))
    # A reroll that is made meanwhile has copied the text of a roll that was still to be erased.
    copies = whole._replace(after=max(whole.after, erasure.next_seq - 1), inherited_before=erasure.next_seq)

    def next_step() -> EraseText | None:
        nonlocal criteria
        players = [
            each for each in _named(service, caller, room, selection) if each.number < erasure.next_grant
        ]
        found = read_first(service, criteria, _ROWS_PER_STEP)
        if found:  # All that is newer has no text left, and need not be looked through again.
            criteria = criteria._replace(before=found[0].seq + 1)
        else:
            found = read_first(service, copies, _ROWS_PER_STEP)
        return _step(caller, room, selection, found, players) if found or players else None

    commit_in_steps(service, next_step)
    return erasure


def _name_erasure(erasure: Erasure) -> str:
    log_index = erasure.record.log_index if erasure.record else ""
    return "/".join(
        map(str, (log_index, erasure.players, erasure.rolls, erasure.next_seq, erasure.next_grant))
    )


def _recall_erasure(service: Service, _caller: Caller, resource: str) -> Erasure:
    log_index, *numbers = resource.split("/")
    players, count, next_seq, next_grant = map(int, numbers)
    with service.database.read() as connection:
        record = read_records(connection, [int(log_index)])[int(log_index)] if log_index else None
    return Erasure(record, count, players, next_seq, next_grant)


@idempotent(_name_erasure, _recall_erasure)
def _begin(service: Service, caller: Caller, room: Room, selection: Selection) -> "EraseText":
    criteria, players = _as_criteria(service, room, selection), _named(service, caller, room, selection)
    with service.database.read() as connection:
        count = count_rolls(connection, criteria)
    found = read_first(service, criteria, _ROWS_PER_STEP)
    step = _step(caller, room, selection, found, players)
    return replace(step, in_all=Erasure(None, max(count, len(found)), len(players)))


def _step(
    caller: Caller, room: Room, selection: Selection, found: list[StoredRoll], players: list[Grant]
) -> "EraseText":
    # One that another request erased between two queries is no longer this one's to erase.
    with_text = [roll for roll in found if roll.text]
    caller.pay_step(price_of_rewriting(with_text))
    caller.meter.debit(pricing.of_reading(len(players)).points)
    return EraseText(room, with_text, players[:_ROWS_PER_STEP], room_name=selection == Selection())


@dataclass(frozen=True)
class EraseText(Write[Erasure]):
    """One step of an erasure. `in_all` has the counts that its whole erasure will come to."""

    room: Room
    rolls: Sequence[StoredRoll]
    players: Sequence[Grant]
    room_name: bool
    in_all: Erasure = field(default_factory=Erasure)

    def needs(self) -> Iterator[Need]:
        yield from ((CHAINS, self.room.number), (NEXT_NUMBERS, tokens.name))
        for roll in self.rolls:
            yield from needs_of(roll)

    def apply(self, transaction: Transaction) -> Erasure:
        last_seq, record = transaction.chain(self.room).last_seq, None
        for roll in self.rolls:
            mark_changed(transaction, roll)
        if self.rolls:
            body = EraseBody.of(transaction.time, sorted(roll.seq for roll in self.rolls))
            record, indexes = transaction.append(self.room, body), [roll.log_index for roll in self.rolls]
            transaction.run(_UPDATE_TEXTS, indexes=indexes, text=None, erased_by=record.log_index)
            transaction.run(UPDATE_ROLLS, indexes=indexes, player_key=None)
        revoke(transaction, self.players, name=None)
        if self.room_name:
            set_room_name(transaction, self.room, None)
        next_grant = transaction.next_number(tokens)
        return self.in_all._replace(record=record, next_seq=last_seq + 1, next_grant=next_grant)


def _as_criteria(service: Service, room: Room, selection: Selection) -> RollFilter:
    whose = service.secrets.player_key(room.id, selection.player)
    criteria = RollFilter(room, ascending=False, with_text=True, player_key=whose, until=selection.until)
    if roll_id := selection.turn or selection.roll:
        roll = _roll_in(service, room, roll_id)
        if selection.turn:
            return criteria._replace(turn=roll.turn)
        return criteria._replace(after=roll.seq - 1, before=roll.seq + 1)
    return criteria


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


def _has_lost_text(service: Service, caller: Caller, room: Room) -> bool:
    with service.database.read() as connection:
        erased = match_rolls(connection, RollFilter(room, ascending=False, erased=True), 1)
    return bool(erased) or any(player.name is None for player in read_players(service, caller, room))
