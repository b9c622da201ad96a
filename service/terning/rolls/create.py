"""Rolling and rerolling. Dice are thrown before the log's lock is taken, and shown only after the commit."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, TypeVar

import orjson
from sqlalchemy import bindparam, select

from terning import dice
from terning.core import pricing
from terning.core.access import deny, may_see_hidden, owns, playing_as, require_admission, room_to_write_in
from terning.core.callers import Caller
from terning.core.idempotency import idempotent
from terning.core.ids import new_id
from terning.core.pricing import Price
from terning.core.service import Service
from terning.db.concurrency import keep_in_step, let_others_run
from terning.db.statements import Lookup, Need
from terning.db.tables import face_counts, rolls
from terning.dice.bands import Band, size_of_landed
from terning.dice.roller import roll_each
from terning.dice.stream import SEED_BYTES, server_commit
from terning.errors import ConflictError, ForbiddenError, InvalidError, RefusalError
from terning.ledger.chains import CHAINS, Room, Stage
from terning.ledger.keys import ref_key
from terning.ledger.transaction import Transaction, Write
from terning.records.entries import text_hash
from terning.records.fields import MAX_LISTED_DICE, Pairs
from terning.records.kinds.rolls import ANYONE, OWNER, OpenBody, RollBody, RollSettings
from terning.records.texts import RollText, same_name
from terning.rolls.face_counts import pack_faces
from terning.rolls.show import may_see, refuse_void, throw_again, with_every_die
from terning.rolls.stored import (
    NO_OUTCOME,
    VOIDED_COMMITS,
    Outcome,
    StoredRoll,
    check_unchanged,
    find_roll,
    hides_name,
    needs_of,
    read_rolls,
    read_rolls_at,
)

T = TypeVar("T")
U = TypeVar("U")

MAX_LABEL = 200
MAX_NAME = 80

# A void roll holds neither its ref nor its parent.
_REFS, _SUCCESSORS = (
    Lookup(select(key, rolls.c.id).where(key.in_(bindparam("keys", expanding=True)), rolls.c.voided_by == 0))
    for key in (rolls.c.ref_key, rolls.c.parent)
)


class RollRequest(NamedTuple):
    notation: dice.Notation
    rounds: int = 1
    label: str | None = None
    player: str | None = None
    faces: Sequence[str] | None = None
    bands: Sequence[Band] | None = None
    max_throws: int | None = None
    ref: str | None = None
    hidden: bool = False
    private: bool = False
    client_commits: Sequence[str] = ()


class RerollRequest(NamedTuple):
    hold: Sequence[int] = ()
    label: str | None = None
    ref: str | None = None
    client_commits: Sequence[str] = ()


class Thrown(NamedTuple):
    """Dice that have been thrown, as the log, the table and the response take them."""

    server_seed: str
    draws: Pairs
    digest: str
    columns: dict[str, Any]
    outcome: Outcome
    """With every die, also where there are too many to store."""
    packed_faces: bytes

    @classmethod
    def of(cls, roll: dice.Roll) -> Self:
        stored = Outcome.of(roll)
        shown = stored if stored.results else stored._replace(results=roll.results_json())
        return cls(
            roll.server_seed.hex(), roll.draws, roll.digest, stored.as_columns(), shown, pack_faces(roll)
        )

    def store_faces(self, transaction: Transaction, log_index: int, hidden: bool) -> None:
        transaction.insert(
            face_counts, {"log_index": log_index, "hidden": hidden, "packed": self.packed_faces}
        )


@dataclass(slots=True)
class NewRoll:
    """A roll that has passed its checks. It gets its dice once paid for, and its number under the lock."""

    settings: RollSettings
    text: RollText | None
    client_commits: Sequence[str]
    private_to: str | None
    notices: str | None = None
    parent: StoredRoll | None = None
    id: str = field(default_factory=new_id)
    player_key: bytes | None = None
    thrown: Thrown | None = None
    """None for a two-step roll, which has only a secret seed until it is finished."""

    @property
    def player(self) -> str | None:
        return self.text.player if self.text else None

    @property
    def own_bytes(self) -> int:
        """About how much its text, holds and notices add to what is stored."""
        text = self.text.encode() if self.text else ""
        return len(text.encode()) + 12 * len(self.settings.held) + len(self.notices or "")

    @property
    def landed_bytes(self) -> int:
        return size_of_landed(self.text.bands if self.text else None, self.settings.rounds)

    @property
    def size(self) -> int | None:
        """What it takes to show in a list, where a roll of many rounds has no results and so no `landed`."""
        notation, rounds = self.settings.notation, self.settings.rounds
        landed = self.landed_bytes if rounds <= MAX_LISTED_DICE else 0
        # Its text is shown as fields and as signed, and faces and bands once more, escaped in a link.
        copies = 5 if self.text and (self.text.faces or self.text.bands) else 2
        return pricing.size_of_roll(notation, rounds, copies * self.own_bytes + landed)

    @property
    def price(self) -> Price:
        """A two-step roll pays here for its seeds and its dice, so that no rate limit can leave it open."""
        notation, rounds, records = self.settings.notation, self.settings.rounds, 1 + len(self.client_commits)
        making = pricing.of_new_roll(notation, rounds, records=records, more_bytes=self.own_bytes)
        return pricing.total([making, pricing.of_reading(0, size)]) if (size := self.landed_bytes) else making


def _name_rolls(rolls: list[StoredRoll]) -> str:
    """The first one's id and their count, which will do since their numbers are consecutive."""
    return rolls[0].id if len(rolls) == 1 else f"{rolls[0].id}/{len(rolls)}"


def _recall_rolls(service: Service, caller: Caller, resource: str) -> list[StoredRoll]:
    roll_id, _, count = resource.partition("/")
    first = find_roll(service, roll_id)
    with service.database.read() as connection:
        rest = read_rolls(connection, first.room, range(first.seq + 1, first.seq + int(count or 1)))
    return with_every_die(caller, [first, *rest])


def _is_one_small_roll(_room_id: str, requests: Sequence[RollRequest], *_: object) -> bool:
    notation, rounds = requests[0].notation, requests[0].rounds
    price = pricing.of_new_roll(notation.canonical, rounds, records=1, more_bytes=0)
    return len(requests) == 1 and price.points == 1 and not requests[0].bands


@idempotent(_name_rolls, _recall_rolls, _is_one_small_roll)
def create_rolls(
    service: Service,
    caller: Caller,
    room_id: str,
    requests: Sequence[RollRequest],
    check_coverage: Callable[[], None] = lambda: None,
) -> "AddRolls":
    """Make all the rolls, with consecutive numbers, or none.

    `check_coverage` refuses bands that leave a total out. That can cost points, so a replay skips it.
    """
    room = room_to_write_in(service, room_id)
    by = _authorize(service, caller, room)
    new_rolls = _for_each(requests, lambda request: _begin_turn(caller, room, by, request))
    check_coverage()
    return _pay_and_throw(service, caller, room, new_rolls)


@idempotent(_name_rolls, _recall_rolls)
def reroll(service: Service, caller: Caller, roll_id: str, request: RerollRequest) -> "AddRolls":
    """Make the next throw of a roll's turn, with some of its dice held."""
    parent = find_roll(service, roll_id)
    by = _authorize(service, caller, parent.room)
    private_to = parent.private_to if parent.private else None
    if by not in (OWNER, private_to or parent.settings.by):
        raise ForbiddenError("Only whoever made a roll, or the room's owner, may reroll it.")
    _check_two_step(caller, parent.room, parent.hidden, parent.private_to, request.client_commits)
    _check_ref(caller, parent.room, request.ref)
    _check_turn_goes_on(service, parent)
    text = RollText.salted(parent.player, request.label or parent.label, parent.faces, parent.bands)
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
    new_roll = NewRoll(settings, text, request.client_commits, private_to, parent=parent)
    return _pay_and_throw(service, caller, parent.room, [new_roll])


def _authorize(service: Service, caller: Caller, room: Room) -> str:
    """Raise unless the caller may roll here. Returns the roll's `by`."""
    if room.is_lobby:
        require_admission(service.settings, caller, "Rolling in the lobby")
        return ANYONE
    if owns(caller, room):
        return OWNER
    player = playing_as(caller, room)
    return player.id if player else deny(caller, "Rolling in a room takes its owner's token or a player's.")


def _begin_turn(caller: Caller, room: Room, by: str, request: RollRequest) -> NewRoll:
    player = playing_as(caller, room)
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
    text = RollText.salted(name, request.label or _label_in(request.notation), request.faces, request.bands)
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
    notices = [notice.as_json() for notice in request.notation.notices]
    return NewRoll(
        settings,
        text,
        request.client_commits,
        private_to,
        orjson.dumps(notices).decode() if notices else None,
    )


def _pay_and_throw(service: Service, caller: Caller, room: Room, new_rolls: list[NewRoll]) -> "AddRolls":
    price = pricing.total([roll.price for roll in new_rolls])
    caller.pay(price._replace(points=price.points - 1))  # The request has paid for one roll.
    by_setup = defaultdict[tuple[str, int], list[NewRoll]](list)
    for roll in new_rolls:
        roll.player_key = service.secrets.player_key(room.id, roll.player)
        if roll.client_commits:
            continue
        if price.points > len(new_rolls):
            let_others_run()
        if price.points > len(new_rolls) or roll.settings.held:
            roll.thrown = Thrown.of(roll.settings.roll())
        else:
            by_setup[roll.settings.notation, roll.settings.rounds].append(roll)
    for alike in by_setup.values():
        _throw_together(alike)
    keep_in_step()
    return AddRolls(room, new_rolls)


def _throw_together(alike: list[NewRoll]) -> None:
    """Throw small rolls of one notation and number of rounds, each from a seed of its own."""
    settings, seeds = alike[0].settings, [secrets.token_bytes(SEED_BYTES) for _ in alike]
    keep_in_step()
    thrown = roll_each(settings.parsed, settings.rounds, seeds)
    keep_in_step()
    for roll, its_dice in zip(alike, thrown, strict=True):
        roll.thrown = Thrown.of(its_dice)


@dataclass(frozen=True)
class AddRolls(Write[list[StoredRoll]]):
    room: Room
    new_rolls: Sequence[NewRoll]

    def needs(self) -> Iterator[Need]:
        yield CHAINS, self.room.number
        for roll in self.new_rolls:
            if roll.settings.ref:
                yield _REFS, ref_key(self.room.id, roll.settings.ref)
            if roll.parent:
                yield from needs_of(roll.parent)
            if roll.parent and not self.room.is_lobby:
                yield _SUCCESSORS, roll.parent.log_index
            for commit in roll.client_commits:
                yield VOIDED_COMMITS, bytes.fromhex(commit)

    def apply(self, transaction: Transaction) -> list[StoredRoll]:
        stage = transaction.chain(self.room).stage
        refs = _for_each(self.new_rolls, lambda roll: self._admit(transaction, roll))
        if stage != Stage.OPEN:
            raise ConflictError("The room is closed, and takes no more rolls.")
        return [self._add(transaction, roll, ref) for roll, ref in zip(self.new_rolls, refs, strict=True)]

    def _admit(self, transaction: Transaction, roll: NewRoll) -> bytes | None:
        """Raise if the roll's ref is taken, or a commit of its was voided. Returns the key of any ref."""
        key = self._take_ref(transaction, roll.settings.ref, roll.id) if roll.settings.ref else None
        for commit in roll.client_commits:
            if transaction.find(VOIDED_COMMITS, bytes.fromhex(commit)):
                raise ConflictError(
                    "A void roll had one of these commits, so its seed may be known. "
                    "Every party needs a new seed.",
                    field="client_commits",
                )
        return key

    def _take_ref(self, transaction: Transaction, ref: str, roll_id: str) -> bytes:
        key = ref_key(self.room.id, ref)
        if taken := transaction.find(_REFS, key):
            raise ConflictError(
                f"The room has a roll with this ref already, {taken[0]}.", field="ref", roll=taken[0]
            )
        transaction.note(_REFS, key, roll_id)
        return key

    def _take_parent(self, transaction: Transaction, parent: StoredRoll, roll_id: str) -> None:
        check_unchanged(transaction, parent)
        if self.room.is_lobby:
            return
        if taken := transaction.find(_SUCCESSORS, parent.log_index):
            raise ConflictError(
                f"This roll has been rerolled already, as {taken[0]}. Reroll the newest throw, "
                "or void it if it is stuck open.",
                roll=taken[0],
            )
        transaction.note(_SUCCESSORS, parent.log_index, roll_id)

    def _add(self, transaction: Transaction, roll: NewRoll, ref: bytes | None) -> StoredRoll:
        room, settings, thrown, parent = self.room, roll.settings, roll.thrown, roll.parent
        if parent:
            self._take_parent(transaction, parent, roll.id)
        body: RollBody | OpenBody
        if thrown:
            body = RollBody(
                roll.id, transaction.time, settings, thrown.server_seed, thrown.draws, thrown.digest
            )
            outcome, columns = thrown.outcome, thrown.columns | {"secret_seed": None}
        else:
            seed = secrets.token_bytes(SEED_BYTES)
            body = OpenBody(roll.id, transaction.time, settings, server_commit(seed), roll.client_commits)
            outcome, columns = None, NO_OUTCOME | {"secret_seed": seed}
        seq, text = transaction.chain(room).last_seq + 1, roll.text
        named_faces, banded = bool(text and text.faces), bool(text and text.bands)
        record = transaction.append(room, body, seq=seq, hidden=settings.hidden, text=text)
        row = {
            "log_index": record.log_index,
            "room": room.number,
            "seq": seq,
            "created_at": transaction.now,
            "parent": parent.log_index if parent else None,
            "turn": parent.turn if parent else None,
            "id": roll.id,
            "player_key": roll.player_key,
            "notices": roll.notices,
            "ref_key": ref,
            "private_to": roll.private_to,
            "named_faces": named_faces or None,
            "banded": banded or None,
            "hides_name": hides_name(settings) or None,
            "size": roll.size,
        }
        transaction.insert(rolls, row | columns)
        if thrown:
            thrown.store_faces(transaction, record.log_index, settings.hidden)
        turn = parent.turn if parent else record.log_index
        return StoredRoll(
            room, seq, record, body, text, outcome, roll.notices, roll.private_to, named_faces, banded, turn
        )


def _for_each(rolls: Sequence[T], check: Callable[[T], U]) -> list[U]:
    """What the check gives for each roll of a batch. A refusal names the one at fault."""
    results: list[U] = []
    try:
        for roll in rolls:
            results.append(check(roll))
    except RefusalError as refusal:
        refusal.item = len(results)
        raise
    return results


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
    if ref and (player := playing_as(caller, room)) and not player.may_set_ref:
        raise ForbiddenError(
            "This player may not set a `ref`, or they could take another's turn. Roll for them with the site "
            "key or the owner's token, or make the player with `may_set_ref: true`.",
            field="ref",
        )


def _check_two_step(
    caller: Caller, room: Room, hidden: bool, private_to: str | None, client_commits: Sequence[str]
) -> None:
    if hidden and client_commits and not may_see_hidden(caller, room, private_to):
        raise InvalidError(
            "client_commits",
            "A player's hidden roll cannot be two-step, since the player could not check its first step. "
            "A `private` one can.",
        )


def _check_turn_goes_on(service: Service, parent: StoredRoll) -> None:
    refuse_void(parent)
    if parent.is_open:
        raise ConflictError("This roll is still open. Finish it before you reroll it.")
    if parent.settings.throw == parent.settings.max_throws:
        raise ConflictError("This turn has had all the throws that its `max_throws` allows.")
    if parent.settings.max_throws is None and _first_throw_of(service, parent).settings.ref:
        raise ConflictError(
            "This turn began with a `ref` and no `max_throws`, so it has one throw. "
            "Give `max_throws` with a turn's first roll to allow rerolls."
        )
    if parent.erased and (parent.named_faces or parent.banded):
        raise ConflictError("This roll's named faces or bands have been erased, so it cannot be rerolled.")


def _first_throw_of(service: Service, roll: StoredRoll) -> StoredRoll:
    if roll.turn == roll.log_index:
        return roll
    with service.database.read() as connection:
        return read_rolls_at(connection, [roll.turn])[roll.turn]


def _held_faces(caller: Caller, parent: StoredRoll, hold: Sequence[int]) -> Pairs:
    notation = parent.settings.parsed
    if parent.settings.rounds != 1 or not notation.holdable:
        cause = "Only a roll of one round, with no reroll, explosion, rolled count or `u`, can be rerolled."
    elif any(position >= notation.dice for position in hold):
        cause = f"Holds name positions, not values, and this roll's run from 0 to {notation.dice - 1}."
    elif len(hold) == notation.dice:
        cause = "Holding every die leaves none to throw."
    else:
        caller.meter.charge()
        faces = throw_again(parent).first_faces()
        return [[position, faces[position]] for position in sorted(hold)]
    raise InvalidError(
        "hold", cause if may_see(caller, parent) else "This hold does not fit the hidden roll."
    )
