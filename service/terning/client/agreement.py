"""What an open roll must say before a seed is given up for it."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from terning import dice
from terning.client.checking import expect
from terning.client.exceptions import CheckError
from terning.client.models import RerollRequest, RollRequest
from terning.records.kinds import OpenBody
from terning.verify import CheckedRoll


@dataclass(frozen=True)
class Expected:
    """The signed settings that a request leads to. Only the server knows whose token it is."""

    room: str
    notation: str
    rounds: int
    max_throws: int | None
    label: str | None
    faces: Sequence[str] | None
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
        """Raises `NotationError` for dice that the server would refuse."""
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
            request.get("ref"),
            hidden=hidden,
            private=private,
            player=request.get("player"),
        )

    @classmethod
    def of_reroll(cls, room: str, parent: CheckedRoll, still_hidden: bool, request: RerollRequest) -> Self:
        if parent.first is None or parent.thrown is None:
            raise CheckError("The roll to reroll is open or hidden, so the dice to hold cannot be checked.")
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
            request.get("ref"),
            hidden=still_hidden,
            private=still_hidden and before.private,
            parent=parent.first.id,
            inherits_label=not _text(request.get("label")),
            throw=before.throw + 1,
            held=[(position, face) for position, face in enumerate(faces) if position in hold],
        )

    def check(self, opened: CheckedRoll) -> None:
        settings, text = open_body(opened).settings, opened.text
        for name in ("notation", "rounds", "max_throws", "parent", "throw", "ref"):
            expect(name, getattr(settings, name), getattr(self, name))
        expect("held dice", [tuple(pair) for pair in settings.held], list(self.held))
        expect("faces", _names(text.faces if text else None), _names(self.faces))
        label = text.label if text else None
        if label is not None or not self.inherits_label:  # The parent's may have been erased since.
            expect("label", label, self.label)
        if _text(self.player):
            expect("player", _name(text.player if text else None), _name(self.player))
        # A reroll is in the open if its parent was revealed after we last saw it.
        if settings.hidden or self.parent is None:
            expect("hidden", settings.hidden, self.hidden)
            expect("private", settings.private, self.private)


def open_body(roll: CheckedRoll) -> OpenBody:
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


def _flag(request: RollRequest, name: str, *, default: bool = False) -> bool:
    """The API takes more spellings. One that was misread here would leave a roll open, and its ref taken."""
    flag = request.get(name)
    if flag not in (None, False, True):
        raise TypeError(f"`{name}` is True or False.")
    return default if flag is None else bool(flag)


def _text(typed: str | None) -> str | None:
    """The API takes blank text for none."""
    return typed if typed and typed.strip() else None


def _name(typed: str | None) -> str | None:
    return typed and unicodedata.normalize("NFC", typed).strip()


def _names(typed: Sequence[str] | None) -> list[str | None]:
    return [_name(name) for name in typed or ()]
