"""The two-step roll: a seed is sent only for an open roll that is signed, and is what was asked for."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus
from typing import Any, Self, cast

from terning import dice
from terning.client.checker import Checker, contradiction, entry_of, expect, expect_dice_shown, with_evidence
from terning.client.exceptions import ApiError, CheckError, TranslatedNotationError, VoidError
from terning.client.models import (
    Agreed,
    DiceQuery,
    Pledge,
    RerollRequest,
    Result,
    Roll,
    RollRequest,
    ThrownRoll,
    Ticket,
)
from terning.client.transport import Transport, new_idempotency_key, resumable, roll_path, room_path, segment
from terning.dice.bands import Band, make_band, read_band
from terning.dice.stream import SEED_BYTES, client_commit
from terning.records.kinds.rolls import OpenBody, SeedBody, VoidBody
from terning.records.texts import plain_name
from terning.tlog.errors import AuditError
from terning.verify.roll_json import CheckedRoll

_CONCURRENT_FINISHES = 6


def new_seed() -> str:
    """A secret for one roll. A server that has seen a seed can choose its own to suit, so never reuse one."""
    return secrets.token_hex(SEED_BYTES)


def commit_to(seed: str) -> str:
    """The commit to a seed, which may be shown to anyone. Both are hex."""
    raw = bytes.fromhex(seed)
    if len(raw) != SEED_BYTES:
        raise ValueError(f"A seed is {2 * SEED_BYTES} hex digits, as new_seed() makes them.")
    return client_commit(raw)


@dataclass(frozen=True)
class Expected:
    """The signed settings that a request leads to. Only the server knows whose token it is."""

    room: str
    notation: str
    rounds: int
    max_throws: int | None
    label: str | None
    faces: Sequence[str] | None
    bands: Sequence[Band]
    ref: str | None
    hidden: bool
    private: bool
    player: str | None = None
    parent: str | None = None
    inherits_label: bool = False
    throw: int = 1
    held: Sequence[tuple[int, int]] = ()

    @classmethod
    def of_roll(cls, room: str, request: RollRequest) -> Self:
        """The settings of a first throw. Raises `NotationError` for dice that the server would refuse."""
        # Numbers in fields can mean only one thing.
        strict = _flag(request, "strict", default=True) and request.get("notation") is not None
        notation = dice.parse(_notation_in(request), strict=strict, dialect=request.get("dialect"))
        rounds, max_throws = request.get("rounds", 1), request.get("max_throws")
        notation.check_rounds(rounds)
        private = _flag(request, "private")
        hidden = _flag(request, "hidden") or private
        if notation.secret and not hidden:
            raise dice.NotationError("secret_command", 0)
        return cls(
            room,
            notation.canonical,
            rounds,
            max_throws and int(max_throws),
            _text(request.get("label")) or notation.label,
            request.get("faces"),
            bands_in(request),
            request.get("ref"),
            hidden=hidden,
            private=private,
            player=request.get("player"),
        )

    @classmethod
    def of_reroll(cls, room: str, parent: CheckedRoll, still_hidden: bool, request: RerollRequest) -> Self:
        """The settings of a reroll, with the parent's own faces for the held dice."""
        if parent.first is None or parent.thrown is None:
            raise CheckError(
                "The roll to reroll is open, void or hidden, so the dice to hold cannot be checked."
            )
        before, text, hold = parent.first.settings, parent.text, set(map(int, request.get("hold") or ()))
        holdable = parent.thrown.notation.holdable and before.rounds == 1  # If not, the server says why.
        faces = parent.thrown.first_faces() if holdable else []
        return cls(
            room,
            before.notation,
            before.rounds,
            before.max_throws,
            _text(request.get("label")) or (text.label if text else None),
            text.faces if text else None,
            (text and text.bands) or [],
            request.get("ref"),
            hidden=still_hidden,
            private=still_hidden and before.private,
            parent=parent.first.id,
            inherits_label=not _text(request.get("label")),
            throw=before.throw + 1,
            held=[(position, face) for position, face in enumerate(faces) if position in hold],
        )

    def check(self, opened: CheckedRoll) -> None:
        """Raise `CheckError` unless the open roll has these settings."""
        settings, text = _open_body(opened).settings, opened.text
        for name in ("notation", "rounds", "max_throws", "parent", "throw", "ref"):
            expect(name, getattr(settings, name), getattr(self, name))
        expect("held dice", [tuple(pair) for pair in settings.held], list(self.held))
        expect("faces", _names(text.faces if text else None), _names(self.faces))
        expect("bands", (text and text.bands) or [], self.bands)
        label = text.label if text else None
        if label is not None or not self.inherits_label:  # The parent's may have been erased since.
            expect("label", label, self.label)
        if _text(self.player):
            expect("player", _name(text.player if text else None), _name(self.player))
        # A reroll is in the open if its parent was revealed after we last saw it.
        if settings.hidden or self.parent is None:
            expect("hidden", settings.hidden, self.hidden)
            expect("private", settings.private, self.private)


@dataclass(frozen=True)
class TwoStep:
    """Opens rolls, pledges seeds to them, and finishes them. A `key` is the caller's idempotency key."""

    transport: Transport
    checker: Checker

    def expected_roll(self, room: str, request: RollRequest) -> Expected:
        try:
            return Expected.of_roll(segment(room), request)
        except dice.NotationError as error:
            if language := self.transport.language:
                raise TranslatedNotationError.of(error, language) from None
            raise

    def expected_reroll(self, parent: Roll | str, request: RerollRequest) -> Expected:
        roll, checked = self._load(self._signed_anew(parent))
        with with_evidence(roll):
            return Expected.of_reroll(roll["room"], checked, roll["hidden"], request)

    def roll(self, expected: Expected, request: Mapping[str, Any], key: str | None) -> ThrownRoll:
        """Open a roll with a new seed, and finish it."""
        seed = new_seed()
        # Once the seed may be out, a resumed roll must not ask for another opening: the server could pick it.
        open_roll = cache(self.opener(expected, request, [commit_to(seed)], key))
        return resumable(lambda: self.finish(self.own({"roll": open_roll(), "seed": seed}), [seed]))

    def batch(self, room: str, requests: Sequence[RollRequest], key: str | None) -> list[ThrownRoll]:
        """Open all the rolls in one request, check them all, and only then finish them."""
        expected = [self.expected_roll(room, request) for request in requests]
        seeds = [new_seed() for _ in requests]
        bodies = [_with_commits(one, [commit_to(seed)]) for one, seed in zip(requests, seeds, strict=True)]
        floor, key = self._floor(segment(room), key), key or new_idempotency_key()

        @cache
        def open_all() -> list[Pledge]:
            rolls = self.transport.post(room_path(room, "/batches"), {"rolls": bodies}, key).get("data")
            if not isinstance(rolls, list) or len(rolls) != len(requests):
                raise CheckError(f"The response does not hold the {len(requests)} rolls that were asked for.")
            after = floor()
            for place, roll in enumerate(rolls):
                self._check_open(roll, expected[place], bodies[place]["client_commits"], after)
                with with_evidence(roll):
                    expect("the number", roll["seq"], rolls[0]["seq"] + place)
            return [self.own({"roll": roll, "seed": seed}) for roll, seed in zip(rolls, seeds, strict=True)]

        return resumable(lambda: self._finish_all(open_all()))

    def ticket(self, room: str, request: RollRequest, key: str | None) -> Ticket:
        """Open a roll with a new seed, and put the seed in its link."""
        seed = new_seed()
        open_roll = self.opener(self.expected_roll(room, request), request, [commit_to(seed)], key)

        def attempt() -> Ticket:
            roll = open_roll()
            self.own({"roll": roll, "seed": seed})
            return {"url": f"{roll['url']}#seed={seed}", "roll": roll, "seed": seed}

        return resumable(attempt)

    def opener(
        self, expected: Expected, request: Mapping[str, Any], commits: Sequence[str], key: str | None
    ) -> Callable[[], Roll]:
        """The first step, as a function that opens one roll however often it is called."""
        parent, body = expected.parent, _with_commits(request, commits)
        path = roll_path(parent, "/reroll") if parent else room_path(expected.room, "/rolls")
        floor, key = self._floor(expected.room, key), key or new_idempotency_key()

        def attempt() -> Roll:
            roll: Roll = self.transport.post(path, body, key)
            self._check_open(roll, expected, commits, floor())
            return roll

        return attempt

    def pledge(self, roll: Roll | str, seed: str, room: str, agreed: Agreed) -> Pledge:
        """Check a roll that another party opened, and tie the seed to it."""
        reroll = "parent" in agreed
        known = {"parent", "client_commits", *(RerollRequest if reroll else RollRequest).__optional_keys__}
        if unknown := agreed.keys() - known:  # It would pass for agreed, and never be checked.
            raise TypeError(f"A {'reroll' if reroll else 'roll'} has no {', '.join(sorted(unknown))}.")
        if reroll:
            expected = self.expected_reroll(agreed["parent"], cast(RerollRequest, agreed))
        else:
            expected = self.expected_roll(room, agreed)
        roll, _ = self._load(roll)
        with with_evidence(roll):
            expect("room", roll["room"], segment(room))
            opened = self._check_open(roll, expected, agreed.get("client_commits"))
            return self.own(self._bind(roll, opened, seed))

    def own(self, pledge: Pledge) -> Pledge:
        """Note that the pledge's seed is this client's, which a ticket's that it only throws is not."""
        self.checker.memory.keep_commit(pledge["roll"]["room"], commit_to(pledge["seed"]))
        return pledge

    def throw_ticket(self, roll: Roll | str, seed: str) -> ThrownRoll:
        """Finish a roll that holds the commit to this seed, whatever its settings."""
        roll, checked = self._load(self._signed_anew(roll))
        with with_evidence(roll):
            pledge = self._bind(roll, checked, seed)
        return self.finish(pledge, [seed])

    def finish(self, pledge: Pledge, seeds: Sequence[str]) -> ThrownRoll:
        return resumable(lambda: _thrown(self.advance(pledge, "/finish", {"client_seeds": list(seeds)})))

    def advance(self, pledge: Pledge, route: str = "", body: Mapping[str, Any] | None = None) -> Roll:
        """Post to a route of the pledged roll, or with no body read it. The response must be that roll."""

        def attempt() -> Roll:
            roll = self._send(pledge, route, body)
            self._hold_to_pledges([roll], [pledge], (body or {}).get("client_seeds", ()))
            expect_dice_shown(roll)
            return roll

        return resumable(attempt)

    def _send(self, pledge: Pledge, route: str, body: Mapping[str, Any] | None) -> Roll:
        """The roll that the request gives, unchecked, or the void roll for which it was refused."""
        path = roll_path(pledge["roll"]["id"])
        try:
            roll: Roll = self.transport.get(path) if body is None else self.transport.post(path + route, body)
        except ApiError as error:
            if (
                error.status != HTTPStatus.CONFLICT
                or (roll := self.transport.get(path)).get("status") != "void"
            ):
                raise
        return roll

    def _floor(self, room: str, key: str | None) -> Callable[[], str | None]:
        """A function that gives the receipt which a roll requested now must come after.

        It gives None once the room is forgotten, and for a caller's own key, which may replay an old roll.
        """
        receipt = None if key else self.checker.newest_receipt(room)
        return lambda: receipt if receipt and self.checker.newest_receipt(room) else None

    def _check_open(
        self, roll: object, expected: Expected, commits: Sequence[str] | None, after: str | None = None
    ) -> CheckedRoll:
        opened = self.checker.check(roll, room=expected.room)
        with with_evidence(roll):
            expected.check(opened)
            if commits is not None:
                asked = [commit.strip().lower() for commit in commits]
                expect("commits", list(_open_body(opened).client_commits), asked)
            if after and opened.records[0].entry.index <= entry_of(after).index:
                raise contradiction(expected.room, after)
        return opened

    def _bind(self, roll: Roll, opened: CheckedRoll, seed: str) -> Pledge:
        commit = commit_to(seed)
        if commit not in _open_body(opened).client_commits:
            raise CheckError("The roll does not hold the commit to this seed.")
        self.checker.memory.bind_commit(commit, opened.records[0].leaf)
        _refuse_void(roll, opened, [seed])
        return {"roll": roll, "seed": seed}

    def _finish_all(self, pledges: Sequence[Pledge]) -> list[ThrownRoll]:
        """Send the seeds at once. Checks stay in the caller's thread, since a memory may be tied to it."""

        def send(pledge: Pledge) -> Roll:
            return self._send(pledge, "/finish", {"client_seeds": [pledge["seed"]]})

        with ThreadPoolExecutor(_CONCURRENT_FINISHES) as pool:
            rolls = list(pool.map(send, pledges))
        self._hold_to_pledges(rolls, pledges)
        return [_thrown(roll) for roll in rolls]

    def _hold_to_pledges(
        self, rolls: Sequence[Roll], pledges: Sequence[Pledge], seeds: Sequence[str] = ()
    ) -> None:
        """Verify rolls of one room, each of which must begin with the entry pledged to, and not be void."""
        room = pledges[0]["roll"]["room"]
        checked = self.checker.check_all(rolls, room=room)
        for roll, verified, pledge in zip(rolls, checked, pledges, strict=True):
            pledged = pledge["roll"]["records"][0]["receipt"]
            with with_evidence(roll):
                if verified.records[0].entry != entry_of(pledged):
                    raise contradiction(room, pledged)
                _refuse_void(roll, verified, [pledge["seed"], *seeds])

    def _signed_anew(self, kept: Roll | str) -> Roll | str:
        """A roll that the caller has kept, fetched again if it is from before a change of key."""
        if isinstance(kept, str):
            return kept
        receipt = kept["records"][0]["receipt"]
        with suppress(AuditError):
            self.checker.key.open(receipt)
            return kept
        roll, checked = self._load(kept["id"])
        if checked.records[0].entry != entry_of(receipt):
            raise contradiction(roll["room"], receipt)
        return roll

    def _load(self, roll: Roll | str) -> tuple[Roll, CheckedRoll]:
        """Verify a roll, or fetch one by id. One at hand is not fetched, or the server could show another."""
        if not isinstance(roll, str):
            return roll, self.checker.check(roll)
        fetched = self.transport.get(roll_path(roll))
        return fetched, self.checker.check(fetched, id=segment(roll))


def _with_commits(request: Mapping[str, Any], commits: Sequence[str]) -> dict[str, Any]:
    if "client_commits" in request:
        raise TypeError("This call makes its own commit. To give `client_commits`, call open().")
    return {**request, "client_commits": list(commits)}


def _thrown(roll: Roll) -> ThrownRoll:
    if roll["omitted"] is not None:
        with with_evidence(roll):
            raise CheckError("The server has the seeds, and yet does not show the dice.")
    return roll


def _refuse_void(roll: Roll, checked: CheckedRoll, seeds: Sequence[str]) -> None:
    """Raise if the roll is void, with the dice that these seeds and the logged ones would have given."""
    if roll["status"] != "void":
        return
    error = VoidError(f"Roll {roll['seq']} was voided. Its turn can be rolled again, with new seeds.")
    bodies, opening = [record.body for record in (*checked.records, *checked.seeds)], checked.first
    logged = [body.client_seed for body in bodies if isinstance(body, SeedBody)]
    known = {commit_to(seed): bytes.fromhex(seed) for seed in (*seeds, *logged)}
    if isinstance(opening, OpenBody) and known.keys() >= set(opening.client_commits):
        [server_seed] = [bytes.fromhex(body.server_seed) for body in bodies if isinstance(body, VoidBody)]
        thrown = opening.settings.roll(server_seed, [known[commit] for commit in opening.client_commits])
        error.results = cast(list[Result], thrown.results())
    raise error


def _open_body(roll: CheckedRoll) -> OpenBody:
    if roll.first is None:
        raise CheckError("The roll is hidden from this client, so its settings cannot be checked.")
    if not isinstance(roll.first, OpenBody):
        raise CheckError("The roll is not a two-step roll, so the server alone picked its seed.")
    return roll.first


def _notation_in(request: RollRequest) -> str:
    if request.get("notation") is not None:
        return request["notation"]
    sides = request.get("sides") or len(request.get("faces") or ())
    if not sides:
        raise TypeError("A roll takes `notation`, such as '2d6+3', or `sides` or `faces`.")
    modifier = f"{request['modifier']:+}" if request.get("modifier") else ""
    return f"{request.get('count', 1)}d{sides}{modifier}"


def bands_in(request: DiceQuery) -> list[Band]:
    """The request's bands as the server signs them."""

    def signed(band: Band) -> Band:
        low, high = (None if end is None else int(end) for end in (band.get("min"), band.get("max")))
        return make_band(low, high, band["name"])

    return [read_band(band) if isinstance(band, str) else signed(band) for band in request.get("bands") or ()]


def _flag(request: RollRequest, name: str, *, default: bool = False) -> bool:
    """A true or false field. The API takes more spellings, but a misread one would leave a roll open."""
    flag = request.get(name)
    if flag not in (None, False, True):
        raise TypeError(f"`{name}` is True or False.")
    return default if flag is None else bool(flag)


def _text(typed: str | None) -> str | None:
    """The text, or None if it is blank, as the API reads it."""
    return typed if typed and typed.strip() else None


def _name(typed: str | None) -> str | None:
    return typed and plain_name(typed)


def _names(typed: Sequence[str] | None) -> list[str | None]:
    return [_name(name) for name in typed or ()]
