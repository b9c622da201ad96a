"""What the parser has to say: notices on notation that it accepts, and errors for the rest.

Each code has its sentence in `words/notation`. Codes and params are stable, because programs translate by
them. No param holds English. Notices are kept when a label is erased, so they never repeat a label's text.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from terning.words import ENGLISH, Language

Param: TypeAlias = int | str | list[str]


@dataclass(frozen=True)
class Reading:
    """One thing that a text may have meant, written so that strict parsing accepts it in the same dialect."""

    notation: str
    """A whole notation, with the text's command and label."""
    rounds: int | None = None
    """How many rounds to roll, where the text may have asked for that."""

    def as_json(self) -> dict[str, Any]:
        return {"notation": self.notation} | ({} if self.rounds is None else {"rounds": self.rounds})


class Remark:
    """The parts that a notice and an error share."""

    code: str
    """The cause, as a stable snake_case name."""
    position: int | None
    """An index from 0 into the text as it was given."""
    rewrite: str | None
    """A whole notation that parses and says what was probably meant."""
    readings: tuple[Reading, ...]
    """What the text may have meant. They repeat the label, so `as_json` leaves them out."""
    _params: tuple[tuple[str, Param], ...]

    @property
    def params(self) -> dict[str, Param]:
        """The values in the message, for showing it in another language."""
        return dict(self._params)

    @property
    def detail(self) -> str:
        """What `describe` says in English."""
        return self.describe(ENGLISH)

    def describe(self, language: Language) -> str:
        """The cause, the position (counted from 1, as people do) and the rewrite."""
        cause = language.texts[f"notation.{self.code}"].format_map(self.params)
        if self.position is not None:
            cause = language.text("detail.position", cause=cause.removesuffix("."), at=self.position + 1)
        if self.rewrite is None:
            return cause
        return language.text("detail.rewrite", cause=cause, rewrite=self.rewrite)

    def as_json(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "detail": self.detail,
            "position": self.position,
            "rewrite": self.rewrite,
            "params": self.params,
        }

    def __str__(self) -> str:
        return self.detail


@dataclass(frozen=True)
class Notice(Remark):
    """A warning that people mean different rolls by this text. Strict parsing refuses it."""

    code: str
    position: int | None = None
    rewrite: str | None = None
    _params: tuple[tuple[str, Param], ...] = ()
    readings: tuple[Reading, ...] = ()


class NotationError(Remark, ValueError):
    """The notation, or that many rounds of it, is refused. No die has been thrown."""

    def __init__(
        self,
        code: str,
        position: int | None = None,
        rewrite: str | None = None,
        params: Mapping[str, Param] | None = None,
        readings: tuple[Reading, ...] = (),
    ) -> None:
        # Pickle rebuilds an exception from these arguments.
        super().__init__(code, position, rewrite, dict(params or {}), readings)
        self.code = code
        self.position = position
        self.rewrite = rewrite
        self.readings = readings
        self._params = tuple((params or {}).items())
