"""The settings that begin every roll's first body, and the rules that they keep by themselves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from terning import dice
from terning.records.field_rules import Flag, Hex, Id, Pairs, Positive, Ref, String, TrueIfPresent
from terning.tlog.faults import AuditError, quote

# Whose token made a roll, where it was not a player's.
ANYONE = "anyone"
OWNER = "owner"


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
        """The fields of version 2 are left out while unset, so that version 1's bytes stay as they are."""
        return {name: value for name, value in vars(self).items() if value or name not in ("ref", "private")}

    def roll(self, server_seed: bytes | None = None, client_seeds: Sequence[bytes] = ()) -> dice.Roll:
        held = [(position, face) for position, face in self.held]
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
        if self.held != sorted(self.held, key=tuple):
            raise AuditError("its held dice are out of order")

    def _check_notation(self) -> None:
        try:
            notation = self.parsed
            notation.check_rounds(self.rounds)
        except dice.NotationError as error:
            raise AuditError(f"its notation cannot be rolled: {quote(error.detail)}") from None
        if notation.canonical != self.notation:
            raise AuditError(f"its notation, {quote(self.notation)}, is not in canonical form")
