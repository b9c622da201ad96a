"""Rolling and rerolling. Dice are thrown before the log's lock is taken, and shown only after the commit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import orjson

from terning import dice
from terning.actions import access, throwing
from terning.actions.callers import Caller
from terning.actions.finding import find_roll, room_to_write_in
from terning.actions.idempotency import once
from terning.actions.ids import new_id
from terning.actions.showing import with_every_die
from terning.records.entries import text_hash
from terning.records.kinds import OWNER, Pairs, RollSettings
from terning.records.texts import RollText
from terning.refusals import ConflictError, ForbiddenError, InvalidError, RefusalError
from terning.runtime import pricing
from terning.runtime.pricing import Price
from terning.runtime.service import Service
from terning.store import tallies
from terning.store.blocking import let_others_run, map_in_turn
from terning.store.index_keys import player_key, same_name
from terning.store.roll_writes import AddRolls, PlannedRoll, Promise
from terning.store.rolls import StoredRoll, read_rolls, read_rolls_at
from terning.store.rooms import Room

MAX_LABEL = 200
MAX_NAME = 80


@dataclass(frozen=True, slots=True)
class RollRequest:
    notation: dice.Notation
    rounds: int = 1
    label: str | None = None
    player: str | None = None
    faces: Sequence[str] | None = None
    max_throws: int | None = None
    ref: str | None = None
    hidden: bool = False
    private: bool = False
    client_commits: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class RerollRequest:
    hold: Sequence[int] = ()
    label: str | None = None
    ref: str | None = None
    client_commits: Sequence[str] = ()


def _name_rolls(rolls: list[StoredRoll]) -> str:
    """They have consecutive numbers, so the first one's id and their count will do."""
    return rolls[0].id if len(rolls) == 1 else f"{rolls[0].id}/{len(rolls)}"


def _recall_rolls(service: Service, caller: Caller, resource: str) -> list[StoredRoll]:
    roll_id, _, count = resource.partition("/")
    first = find_roll(service, roll_id)
    with service.database.read() as connection:
        rest = read_rolls(connection, first.room, range(first.seq + 1, first.seq + int(count or 1)))
    return with_every_die(caller, [first, *rest])


def _is_one_small_roll(_room_id: str, requests: Sequence[RollRequest]) -> bool:
    notation, rounds = requests[0].notation, requests[0].rounds
    price = pricing.of_new_roll(notation, rounds, records=1, more_bytes=0, tallies=2)
    return len(requests) == 1 and price.points == 1


@once(_name_rolls, _recall_rolls, _is_one_small_roll)
def roll(service: Service, caller: Caller, room_id: str, requests: Sequence[RollRequest]) -> AddRolls:
    """Make all the rolls, with consecutive numbers, or none."""
    room = room_to_write_in(service, room_id)
    by = access.roller_in(service.settings, caller, room)
    drafts = []
    for item, request in enumerate(requests):
        try:
            drafts.append(_first_throw(caller, room, by, request))
        except RefusalError as refusal:
            refusal.item = item
            raise
    return _pay_and_throw(service, caller, room, drafts)


@once(_name_rolls, _recall_rolls)
def reroll(service: Service, caller: Caller, roll_id: str, request: RerollRequest) -> AddRolls:
    parent = find_roll(service, roll_id)
    by = access.roller_in(service.settings, caller, parent.room)
    private_to = parent.private_to if parent.private else None
    if by not in (OWNER, private_to or parent.settings.by):
        raise ForbiddenError("Only whoever made a roll, or the room's owner, may reroll it.")
    _check_two_step(caller, parent.room, parent.hidden, parent.private_to, request.client_commits)
    _check_ref(caller, parent.room, request.ref)
    _check_turn_goes_on(service, parent)
    text = RollText.salted(parent.player, request.label or parent.label, parent.faces)
    settings = replace(
        parent.settings,
        by=by,
        hidden=parent.hidden,
        private=parent.private,
        parent=parent.id,
        throw=parent.settings.throw + 1,
        held=_held_faces(caller, parent, request.hold),
        text=text_hash(text.encode()) if text else None,
        ref=request.ref,
    )
    draft = _Draft(
        dice.parse(settings.notation, strict=False),
        settings,
        text,
        request.client_commits,
        private_to,
        parent,
    )
    return _pay_and_throw(service, caller, parent.room, [draft])


class _Draft(NamedTuple):
    """A roll that has passed its checks, and is not yet paid for or thrown."""

    notation: dice.Notation
    settings: RollSettings
    text: RollText | None
    client_commits: Sequence[str]
    private_to: str | None
    parent: StoredRoll | None = None

    @property
    def player(self) -> str | None:
        return self.text.player if self.text else None

    @property
    def own_bytes(self) -> int:
        """About how much its text and its holds add to what is stored."""
        return (len(self.text.encode().encode()) if self.text else 0) + 12 * len(self.settings.held)

    @property
    def price(self) -> Price:
        """A two-step roll pays here for its seeds and its dice, so that no rate limit can leave it open."""
        return pricing.of_new_roll(
            self.notation,
            self.settings.rounds,
            records=1 + len(self.client_commits),
            more_bytes=self.own_bytes,
            tallies=tallies.count_for(self.player),
        )

    def throw(self) -> dice.Roll | Promise:
        return throwing.promise(self.client_commits) if self.client_commits else self.settings.roll()


def _first_throw(caller: Caller, room: Room, by: str, request: RollRequest) -> _Draft:
    player = access.playing_as(caller, room)
    if request.hidden and room.is_lobby:
        raise InvalidError("hidden", "The lobby has no owner to see a hidden roll. Make a room for that.")
    if request.player and room.is_lobby and caller.grant:
        raise InvalidError(
            "player", "The lobby is public, and your token could never erase a name there. Roll in a room."
        )
    if request.private and not player:
        raise InvalidError("private", "A private roll takes a player's token. An owner's own is `hidden`.")
    if player and request.player is not None and not same_name(player.name, request.player):
        raise ForbiddenError("A player's token rolls as that player only. Leave `player` out.")
    hidden, private_to = request.hidden or request.private, by if request.private else None
    _check_two_step(caller, room, hidden, private_to, request.client_commits)
    _check_ref(caller, room, request.ref)
    name = player.name if player else request.player
    text = RollText.salted(name, request.label or _label_in(request.notation), request.faces)
    settings = RollSettings(
        by=by,
        notation=request.notation.canonical,
        rounds=request.rounds,
        hidden=hidden,
        max_throws=request.max_throws,
        parent=None,
        throw=1,
        held=[],
        text=text_hash(text.encode()) if text else None,
        ref=request.ref,
        private=request.private,
    )
    return _Draft(request.notation, settings, text, request.client_commits, private_to)


def _pay_and_throw(service: Service, caller: Caller, room: Room, drafts: list[_Draft]) -> AddRolls:
    price = pricing.total([draft.price for draft in drafts])
    caller.meter.spend(price._replace(points=price.points - 1))  # The request has paid for one roll.
    is_costly = price.points > len(drafts)
    thrown = map_in_turn(_Draft.throw, drafts, is_costly=is_costly)
    planned = map_in_turn(partial(_plan, service, room), drafts, thrown, is_costly=is_costly)
    let_others_run()
    return AddRolls(room, planned)


def _plan(service: Service, room: Room, draft: _Draft, thrown: dice.Roll | Promise) -> PlannedRoll:
    settings, whose = draft.settings, player_key(service.key, room.id, draft.player)
    notices = [] if draft.parent else [notice.as_json() for notice in draft.notation.notices]
    notices_json = orjson.dumps(notices).decode() if notices else None
    return PlannedRoll(
        new_id(),
        settings,
        draft.text,
        whose,
        thrown
        if isinstance(thrown, Promise)
        else throwing.ready_to_store(thrown, room, whose, settings.hidden),
        pricing.size_of_roll(draft.notation, settings.rounds, draft.own_bytes + len(notices_json or "")),
        notices_json,
        draft.private_to,
        draft.parent,
    )


def _label_in(notation: dice.Notation) -> str | None:
    if notation.label and len(notation.label) > MAX_LABEL:
        raise InvalidError(
            "notation",
            f"The notation's labels and comment become the roll's label, which holds {MAX_LABEL} characters.",
        )
    return notation.label


def _check_ref(caller: Caller, room: Room, ref: str | None) -> None:
    if ref and room.is_lobby:
        raise InvalidError("ref", "The lobby takes no `ref`, since anyone could take any. Make a room.")
    if ref and (player := access.playing_as(caller, room)) and not player.may_set_ref:
        raise ForbiddenError(
            "This player may not set a `ref`, or they could take another's turn. Roll for them with the site "
            "key or the owner's token, or make the player with `may_set_ref: true`.",
            field="ref",
        )


def _check_two_step(
    caller: Caller, room: Room, hidden: bool, private_to: str | None, client_commits: Sequence[str]
) -> None:
    if hidden and client_commits and not access.is_privy(caller, room, private_to):
        raise InvalidError(
            "client_commits",
            "A player's hidden roll cannot be two-step, since the player could not check its first step. "
            "A `private` one can.",
        )


def _check_turn_goes_on(service: Service, parent: StoredRoll) -> None:
    if parent.is_open:
        raise ConflictError("This roll is still open. Finish it before you reroll it.")
    if parent.settings.throw == parent.settings.max_throws:
        raise ConflictError("This turn has had all the throws that its `max_throws` allows.")
    if parent.settings.max_throws is None and _first_throw_of(service, parent).settings.ref:
        raise ConflictError(
            "This turn began with a `ref` and no `max_throws`, so it has one throw. "
            "Give `max_throws` with a turn's first roll to allow rerolls."
        )
    if parent.named_faces and parent.erased:
        raise ConflictError("The names of this roll's faces have been erased, so it cannot be rerolled.")


def _first_throw_of(service: Service, roll: StoredRoll) -> StoredRoll:
    if roll.turn == roll.log_index:
        return roll
    with service.database.read() as connection:
        return read_rolls_at(connection, [roll.turn])[roll.turn]


def _held_faces(caller: Caller, parent: StoredRoll, hold: Sequence[int]) -> Pairs:
    notation = dice.parse(parent.settings.notation, strict=False)
    if parent.settings.rounds != 1 or not notation.holdable:
        cause = "Only a roll of one round, with no reroll, explosion or `u` in its notation, can be rerolled."
    elif any(position >= notation.dice for position in hold):
        cause = f"Holds name positions, not values, and this roll's run from 0 to {notation.dice - 1}."
    elif len(hold) == notation.dice:
        cause = "Holding every die leaves none to throw."
    else:
        caller.meter.check()
        faces = throwing.throw_again(parent).first_faces()
        return [[position, faces[position]] for position in sorted(hold)]
    raise InvalidError(
        "hold", cause if access.may_see(caller, parent) else "This hold does not fit the hidden roll."
    )
