"""A notation that has been read and accepted."""

from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil

from terning.dice.limits import MAX_DICE_PER_ROLL, MAX_ROUNDS, MAX_THROWS_PER_ROLL, MAX_UNIQUE_FACES
from terning.dice.remarks import NotationError, Notice
from terning.dice.syntax.tree import Node


@dataclass(frozen=True, slots=True)
class Term:
    """One dice term, such as the `4d6kh3` of `4d6kh3+2`. A Fate die has 3 sides."""

    notation: str
    sides: int
    count: int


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
    """The dice terms, from left to right."""
    min: int | None
    """No total is lower; None when there is no such bound. Only the odds give the exact range."""
    max: int | None
    """No total is higher; None when there is no such bound."""
    dice: int = field(repr=False)
    """The dice in one round, before explosions."""
    holdable: bool = field(repr=False)
    """Whether dice can be held, which takes a notation with no reroll, explosion or `u`."""
    _tree: Node = field(repr=False)
    _expected_throws: Fraction | int = field(repr=False)
    _unique_faces: int = field(repr=False)
    """The sides of the terms whose dice all differ, added up."""
    _version: int = field(repr=False)
    """The first version of the signed format that can hold the canonical form."""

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
