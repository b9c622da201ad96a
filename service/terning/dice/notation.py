"""What the parser gives: an accepted `Notation` with its notices, or a `NotationError`.

Each code of a notice or an error has its sentence in `words/notation`. Codes and params are stable, because
programs translate by them. No param holds English. Notices are kept when a label is erased, so they never
repeat a label's text.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from math import ceil
from typing import Any, TypeAlias

from terning.dice.limits import MAX_DICE_PER_ROLL, MAX_ROUNDS, MAX_THROWS_PER_ROLL, MAX_UNIQUE_FACES
from terning.dice.tree import Node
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
    _find_readings: Callable[[], tuple[Reading, ...]] = field(default=tuple, compare=False, repr=False)

    @cached_property
    def readings(self) -> tuple[Reading, ...]:  # type: ignore[override]
        """Found when first read, since that takes many parses, and signed notation never needs them."""
        return self._find_readings()

    def __reduce__(self) -> tuple[Any, ...]:
        return Notice, (self.code, self.position, self.rewrite, self._params, partial(tuple, self.readings))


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


@dataclass(frozen=True, slots=True)
class Term:
    """One dice term, such as the `4d6kh3` of `4d6kh3+2`.

    A die has a side for each of its values, so a Fate die has 3. A rolled `count` is the most that it can be.
    """

    notation: str
    sides: int
    count: int

    def as_json(self) -> dict[str, Any]:
        return {"notation": self.notation, "sides": self.sides}


@dataclass(frozen=True, slots=True)
class Notation:
    """What `parse` returns. It is immutable, so it can be cached and rolled any number of times."""

    canonical: str
    """The spelling that is signed. It parses back to the same meaning."""
    label: str | None
    """The labels, the comment and the trailing words, as typed."""
    notices: tuple[Notice, ...]
    secret: bool = field(repr=False)
    """Whether the text began with a command that asks for secrecy, such as `/gmroll`."""
    terms: tuple[Term, ...] = field(repr=False)
    """The dice terms, from left to right. Those of a rolled count come before the term that they count."""
    min: int | None
    """No total is lower; None when there is no such bound. Only the odds give the exact range."""
    max: int | None
    """No total is higher; None when there is no such bound."""
    dice: int = field(repr=False)
    """The most dice in one round, before explosions."""
    holdable: bool = field(repr=False)
    """Whether dice can be held, which takes a notation with no reroll, explosion, rolled count or `u`."""
    _tree: Node = field(repr=False)
    _expected_throws: Fraction | int = field(repr=False)
    _unique_faces: int = field(repr=False)
    """The sides of the terms whose dice all differ, added up."""
    _syntax_version: int = field(repr=False)
    """The version of the signed format that first had all the notation that this uses."""

    def __str__(self) -> str:
        return self.canonical

    def check_rounds(self, rounds: int) -> None:
        """Raise `NotationError` unless one roll may have this many rounds of the notation."""
        if type(rounds) is not int or not 1 <= rounds <= MAX_ROUNDS:
            raise NotationError("rounds_range", params={"max": MAX_ROUNDS})
        limits = (
            ("too_many_dice", "dice", self.dice, MAX_DICE_PER_ROLL),
            ("too_many_throws", "throws", self._expected_throws, MAX_THROWS_PER_ROLL),
            ("too_many_faces", "faces", self._unique_faces, MAX_UNIQUE_FACES),
        )
        for code, name, each_round, most in limits:
            if each_round * rounds > most:
                fit = min(most // each_round for _, _, each_round, most in limits if each_round)
                params = {"max": most, name: ceil(each_round * rounds), "rounds": fit}
                raise NotationError(code, params=params)
