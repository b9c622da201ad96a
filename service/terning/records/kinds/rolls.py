"""A roll's settings, and the kinds of entry that make up a roll: the first, and those that may follow."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, cast

from terning import dice
from terning.dice.stream import SEED_BYTES, client_commit, server_commit
from terning.records.entries import LOBBY_HASH, Entry, Kind
from terning.records.fields import (
    MAX_CLIENT_SEEDS,
    Flag,
    Hex,
    HexPerParty,
    Id,
    Pairs,
    Positive,
    Ref,
    String,
    Time,
    TrueIfPresent,
)
from terning.records.kinds.body import Body
from terning.records.texts import RollText
from terning.tlog.errors import AuditError, quote

# Whose token made a roll, where it was not a player's.
ANYONE = "anyone"
OWNER = "owner"

Status = Literal["open", "done", "void"]


@dataclass(frozen=True)
class RollSettings:
    """What is thrown, by whom, and where in its turn. `text` is the hash of the roll's text."""

    by: Id
    notation: String
    rounds: Positive
    hidden: Flag
    max_throws: Positive | None
    parent: Id | None
    throw: Positive
    held: Pairs
    text: Hex | None
    ref: Ref | None = None
    private: TrueIfPresent = False

    @property
    def parsed(self) -> dice.Notation:
        """What the notation means. A signed one has its documented reading, even if people differ on it."""
        return dice.parse(self.notation, strict=False)

    def as_fields(self) -> dict[str, Any]:
        """The settings as they are signed, with `ref` and `private` left out while unset."""
        fields = vars(self).copy()
        for name in ("ref", "private"):
            if not fields[name]:
                del fields[name]
        return fields

    def roll(self, server_seed: bytes | None = None, client_seeds: Sequence[bytes] = ()) -> dice.Roll:
        held = cast("Sequence[tuple[int, int]]", self.held)
        return dice.roll(
            self.parsed, self.rounds, server_seed=server_seed, client_seeds=client_seeds, held=held
        )

    def check(self) -> None:
        """Raise `AuditError` unless the server may sign these settings. Throwing the dice checks `held`."""
        self._check_notation()
        if self.private and not self.hidden:
            raise AuditError("it is private, but not hidden")
        if (self.parent is None) != (self.throw == 1):
            raise AuditError("a turn's first throw, and no other, has no parent")
        if self.max_throws is not None and self.throw > self.max_throws:
            raise AuditError(f"it is throw {self.throw} of a turn that allows {self.max_throws}")
        if self.held and self.parent is None:
            raise AuditError("it holds dice in a turn's first throw")
        if self.held and self.held != sorted(self.held, key=tuple):
            raise AuditError("its held dice are out of order")

    def _check_notation(self) -> None:
        try:
            notation = self.parsed
            notation.check_rounds(self.rounds)
        except dice.NotationError as error:
            raise AuditError(f"its notation cannot be rolled: {quote(error.detail)}") from None
        if notation.canonical != self.notation:
            raise AuditError(f"its notation, {quote(self.notation)}, is not in canonical form")


@dataclass(slots=True)
class RollProgress:
    """Where a roll stands after the records read so far."""

    status: Status = "done"
    hidden: bool = False
    withheld: bool = False
    """Whether it is hidden from this reader, who has only its receipts."""
    opening: "OpenBody | None" = None
    """A two-step roll's first body, unless that is withheld."""
    seed_entries: int = 0
    met_commits: tuple[str, ...] = ()


@dataclass(frozen=True)
class FirstBody(Body):
    """The body that begins a roll. In the JSON, its settings lie flat among its other fields."""

    numbered = can_hide = takes_ref = True
    id: Id
    time: Time
    settings: RollSettings

    @property
    def version(self) -> int:
        return max(super().version, self.settings.parsed._syntax_version)

    def as_fields(self) -> dict[str, Any]:
        fields = {"id": self.id, "time": self.time, **self.settings.as_fields(), **vars(self)}
        del fields["settings"]
        return fields

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        settings = dict(fields)
        own = {name: settings.pop(name) for name in cls.__match_args__ if name in fields}
        return cls(settings=RollSettings(**settings), **own)

    @classmethod
    def begin(cls, entry: Entry) -> RollProgress:
        """Where the roll stands, as far as its entry alone shows."""
        return RollProgress(hidden=entry.hidden)

    def check(self, roll: RollProgress, text: RollText | None) -> dice.Roll | None:
        """Raise `AuditError` unless this body may begin the roll. Returns its dice, if it has any."""
        if self.settings.hidden != roll.hidden:
            raise AuditError("its body and its receipt disagree on whether it is hidden")
        self.settings.check()
        if text:
            text.check(self.settings.parsed)
        return None


@dataclass(frozen=True)
class RollBody(FirstBody):
    """A roll thrown in one step."""

    kind = Kind.ROLL
    server_seed: Hex
    draws: Pairs
    digest: Hex

    def check(self, roll: RollProgress, text: RollText | None) -> dice.Roll:
        super().check(roll, text)
        return replay(self.settings, self)


@dataclass(frozen=True)
class OpenBody(FirstBody):
    """The first step of a two-step roll, which binds every party to its seed."""

    kind = Kind.OPEN
    server_commit: Hex
    client_commits: HexPerParty

    @classmethod
    def begin(cls, entry: Entry) -> RollProgress:
        return RollProgress(status="open", hidden=entry.hidden)

    def check(self, roll: RollProgress, text: RollText | None) -> None:
        super().check(roll, text)
        settings = self.settings
        if settings.hidden and settings.by != OWNER and not settings.private:
            raise AuditError("a player's roll cannot be both hidden and two-step, unless it is private")
        if settings.held:  # A throw with a dummy seed shows whether these dice can be held.
            _throw(settings, bytes(SEED_BYTES), ())
        roll.opening = self

    def waiting_for(self, met_commits: Collection[str]) -> list[int]:
        """The positions of the commits that still lack a seed."""
        return [position for position, commit in enumerate(self.client_commits) if commit not in met_commits]


@dataclass(frozen=True)
class LaterBody(Body):
    """A body that continues the roll with this `id`."""

    numbered = True
    id: Id
    time: Time

    @classmethod
    def advance(cls, roll: RollProgress) -> None:
        """Move the roll on, or raise `AuditError` if an entry of this kind cannot come next."""
        raise NotImplementedError

    def check(self, roll: RollProgress) -> dice.Roll | None:
        """After `advance`, raise `AuditError` unless this body fits. Returns its dice, if it has any."""
        return None


@dataclass(frozen=True)
class SeedBody(LaterBody):
    """One party's seed for an open roll, while others are still missing."""

    kind = Kind.SEED
    can_hide = True
    client_seed: Hex

    @classmethod
    def advance(cls, roll: RollProgress) -> None:
        if roll.status != "open":
            raise AuditError("it gives a seed to a roll that is not open")
        if roll.seed_entries == MAX_CLIENT_SEEDS:
            raise AuditError(f"a roll has at most {MAX_CLIENT_SEEDS} seeds")
        roll.seed_entries += 1

    def check(self, roll: RollProgress) -> None:
        # The finish must meet the same commits, so it agrees with every seed that passes here.
        commit = client_commit(bytes.fromhex(self.client_seed))
        if roll.opening is None or commit not in roll.opening.client_commits:
            raise AuditError("its seed matches none of the roll's commits")
        if commit in roll.met_commits:
            raise AuditError("its seed had been logged already")
        roll.met_commits += (commit,)


@dataclass(frozen=True)
class FinishBody(LaterBody):
    """The second step, with all the seeds and the dice that they give."""

    kind = Kind.FINISH
    can_hide = True
    server_seed: Hex
    client_seeds: HexPerParty
    draws: Pairs
    digest: Hex

    @classmethod
    def advance(cls, roll: RollProgress) -> None:
        if roll.status != "open":
            raise AuditError("it finishes a roll that is not open")
        roll.status = "done"

    def check(self, roll: RollProgress) -> dice.Roll:
        opening = _opened_with(roll, self.server_seed)
        if [client_commit(bytes.fromhex(seed)) for seed in self.client_seeds] != opening.client_commits:
            raise AuditError("the players' seeds are not the ones that they committed to")
        return replay(opening.settings, self)


@dataclass(frozen=True)
class VoidBody(LaterBody):
    """Ends an open roll with no dice. The seed lets whoever has the others see what was thrown away."""

    kind = Kind.VOID
    kind_version = 3
    can_hide = True
    server_seed: Hex

    @classmethod
    def check_entry(cls, entry: Entry) -> None:
        super().check_entry(entry)
        if entry.room == LOBBY_HASH:
            raise AuditError("nothing in the lobby can be voided")

    @classmethod
    def advance(cls, roll: RollProgress) -> None:
        if roll.status != "open":
            raise AuditError("it voids a roll that is not open")
        roll.status = "void"

    def check(self, roll: RollProgress) -> None:
        _opened_with(roll, self.server_seed)


@dataclass(frozen=True)
class RevealBody(LaterBody):
    """Makes a hidden roll public."""

    kind = Kind.REVEAL

    @classmethod
    def advance(cls, roll: RollProgress) -> None:
        if not roll.hidden:
            raise AuditError("it reveals a roll that is not hidden")
        if roll.withheld:
            raise AuditError("it reveals the roll, yet the roll's body is missing")
        roll.hidden = False


def _opened_with(roll: RollProgress, server_seed: str) -> OpenBody:
    """The roll's first body. Raises `AuditError` unless that commits to this seed."""
    if roll.opening is None or server_commit(bytes.fromhex(server_seed)) != roll.opening.server_commit:
        raise AuditError("the server's seed is not the one that it committed to")
    return roll.opening


def replay(settings: RollSettings, body: RollBody | FinishBody) -> dice.Roll:
    """Throw a roll's dice again from its seeds. Raises `AuditError` unless they are the signed dice."""
    client_seeds = body.client_seeds if isinstance(body, FinishBody) else ()
    thrown = _throw(settings, bytes.fromhex(body.server_seed), [*map(bytes.fromhex, client_seeds)])
    if thrown.digest != body.digest or thrown.draws != body.draws:
        raise AuditError("the signed dice do not follow from the seeds")
    return thrown


def _throw(settings: RollSettings, server_seed: bytes, client_seeds: Sequence[bytes]) -> dice.Roll:
    try:
        return settings.roll(server_seed, client_seeds)
    except ValueError as error:
        raise AuditError(f"its dice cannot be held so: {quote(str(error))}") from None
