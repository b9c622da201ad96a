"""The syntax tree. One tree serves the canonical form, the bounds, the roller and the odds.

Nodes are frozen and hashable, and every value they stand for is an integer. Two equal `DiceTerm` nodes
in one tree are still independent throws. Only the parser builds trees, so code that reads one may
rely on its checks: rerolls and explosions end, selections leave a die, and no divisor can be zero.

Sums and products hold all their operands in one node, so a tree is only as deep as its brackets.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Integers = TypeVar("Integers", int, NDArray[np.int64])
Rounding: TypeAlias = Literal["floor", "ceil", "round"]

COMPARATORS: dict[str, Callable[[Any, Any], Any]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "<>": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}


@dataclass(frozen=True, slots=True)
class Comparison:
    """A condition on a value, read as in mathematics. `symbol` is a key of `COMPARATORS`."""

    symbol: str
    target: int

    def matches(self, value: Any) -> Any:
        """Test one integer, giving a bool, or a whole array, giving a mask."""
        return COMPARATORS[self.symbol](value, self.target)

    @property
    def turns(self) -> tuple[int, int, int]:
        """Between them these values show every way that the comparison can come out."""
        return self.target - 1, self.target, self.target + 1


@dataclass(frozen=True, slots=True)
class RerollRule:
    """Throw a die again while any trigger matches its face or, if `once`, at most one more time."""

    triggers: tuple[Comparison, ...]
    once: bool = False

    def matches(self, value: Any) -> Any:
        matched = self.triggers[0].matches(value)
        for trigger in self.triggers[1:]:
            matched = matched | trigger.matches(value)
        return matched


@dataclass(frozen=True, slots=True)
class Explosion:
    """A die whose face, after its rerolls, matches `trigger` earns an extra die.

    The extra die is rerolled like any other, and explodes on its own natural face unless `once`.
    With `penetrate` every extra die is worth its face less 1. With `compound` the extra dice are
    added into the die that began the chain; without it they join the pool as dice of their own.
    `once` never comes with either of the two.
    """

    trigger: Comparison
    compound: bool = False
    penetrate: bool = False
    once: bool = False


@dataclass(frozen=True, slots=True)
class Keep:
    """Keep the `count` highest, or lowest, of a pool, however far explosions have grown it."""

    count: int
    highest: bool

    def drops(self, pool: Any) -> tuple[Any, Any]:
        """How many of the lowest, and how many of the highest, go from a pool of this size."""
        return (pool - self.count, 0) if self.highest else (0, pool - self.count)


@dataclass(frozen=True, slots=True)
class Drop:
    """Drop this many of a pool's lowest and of its highest. One of the two may be 0."""

    lowest: int
    highest: int

    def drops(self, pool: Any) -> tuple[Any, Any]:
        return self.lowest, self.highest


Selection: TypeAlias = Keep | Drop


def _kept(pool: int, selection: Selection | None) -> int:
    return pool - sum(selection.drops(pool)) if selection else pool


@dataclass(frozen=True, slots=True)
class DiceTerm:
    """A dice term. Its modifiers apply in the order of the fields.

    1. Throw `count` dice, or as many as `rolled` gives, each showing one of `faces`. Triggers, clamps and
       counts all speak of those values.
    2. `reroll`, then `explosion`.
    3. Raise each die of the pool to `minimum` and lower it to `maximum`. A compounded die is clamped
       as a whole, and a penetrating one after it has lost its 1. A clamp may lie outside `faces`.
    4. `selection` picks among the clamped values.
    5. The term is worth the sum of the dice that are left. With `success` it is instead worth the
       number of them that match it, less the number that match `failure`. No die matches both.
       A success that also matches `double` counts twice.

    With `unique` the dice all show different faces, and the term has no other modifier.
    """

    count: int
    sides: int
    values: Sequence[int] | None = None
    """What each face shows, from face 1, unless that is 1 to `sides`. A run is always a `range`."""
    fate: bool = False
    """Whether the values are -1, 0 and 1, and written F."""
    rolled: Node | None = None
    """What gives the number of dice, where that is rolled. `count` is then its upper bound."""
    reroll: RerollRule | None = None
    explosion: Explosion | None = None
    minimum: int | None = None
    maximum: int | None = None
    selection: Selection | None = None
    success: Comparison | None = None
    double: Comparison | None = None
    failure: Comparison | None = None
    unique: bool = False

    @property
    def custom(self) -> bool:
        """Whether the die's values are written in braces."""
        return self.values is not None and not self.fate

    @property
    def faces(self) -> Sequence[int]:
        """The values on one die, lowest first. There is always one: other rollers' d0 shows 0."""
        if isinstance(self.values, tuple):
            return sorted(self.values)
        return self.values or range(min(1, self.sides), self.sides + 1)

    def face_array(self) -> NDArray[np.int64]:
        faces = self.faces
        return np.arange(faces.start, faces.stop) if isinstance(faces, range) else np.array(faces)

    def faces_matching(self, comparison: Comparison) -> list[int]:
        """The lowest and the highest value that match: two, one if they are the same, or none."""
        faces = self.face_array()
        matching = faces[comparison.matches(faces)]
        return sorted({*matching[:1].tolist(), *matching[-1:].tolist()})

    def times(self, count: int) -> DiceTerm:
        """The same dice, with a fixed count."""
        return replace(self, count=count, rolled=None)

    def first_batch(self, naturals: Sequence[int]) -> int:
        """How many of a round's dice no explosion added, given the value that was last thrown for each."""
        if not (self.rolled and self.explosion and self.grows):
            return min(self.count, len(naturals))
        earned = list(accumulate(map(self.explosion.trigger.matches, naturals), initial=0))
        if self.explosion.once:
            return [dice + extras for dice, extras in enumerate(earned)].index(len(naturals))
        return len(naturals) - earned[-1]

    @property
    def grows(self) -> bool:
        """Whether explosions can make the pool larger than `count`."""
        return self.explosion is not None and not self.explosion.compound

    @property
    def compounds(self) -> bool:
        return self.explosion is not None and self.explosion.compound

    @property
    def clamps(self) -> bool:
        return self.minimum is not None or self.maximum is not None

    @property
    def kept(self) -> int:
        """How many dice the selection leaves when no explosion has added any."""
        return _kept(self.count, self.selection)

    @property
    def is_plain(self) -> bool:
        """Whether the term has no modifier."""
        return self == DiceTerm(self.count, self.sides, self.values, self.fate, self.rolled)

    @property
    def is_one_plain_die(self) -> bool:
        return self.count == 1 and not self.rolled and self.is_plain

    @property
    def turns(self) -> tuple[int, ...]:
        """The values around which `score` may change direction."""
        tests = (self.success, self.double, self.failure)
        return tuple(turn for test in tests if test for turn in test.turns)

    def clamp(self, value: Any) -> Any:
        if self.minimum is not None:
            value = max(value, self.minimum)
        return value if self.maximum is None else min(value, self.maximum)

    def clamp_all(self, values: NDArray[Any]) -> NDArray[Any]:
        if self.minimum is not None:
            values = np.maximum(values, self.minimum)
        return values if self.maximum is None else np.minimum(values, self.maximum)

    def score(self, value: Any) -> Any:
        """What a kept die of this value, or each of an array of them, adds to the term."""
        if self.success is None:
            return value
        worth = 1 + self.double.matches(value) if self.double else 1
        return worth * self.success.matches(value) - (self.failure.matches(value) if self.failure else 0)


@dataclass(frozen=True, slots=True)
class Number:
    """A constant, never negative: -3 is a `Negation` of 3."""

    value: int


@dataclass(frozen=True, slots=True)
class Negation:
    operand: Node


@dataclass(frozen=True, slots=True)
class Sum:
    """Two or more operands added up. `a-b` is the sum of `a` and the `Negation` of `b`."""

    operands: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Product:
    """`first`, then each step from left to right: `*` multiplies, `/` divides and rounds down."""

    first: Node
    steps: tuple[tuple[Literal["*", "/"], Node], ...]


@dataclass(frozen=True, slots=True)
class Quotient:
    """`floor(a/b)`, `ceil(a/b)` or `round(a/b)`: one division, rounded as `divide` does it."""

    rounding: Rounding
    dividend: Node
    divisor: Node


@dataclass(frozen=True, slots=True)
class Absolute:
    operand: Node


@dataclass(frozen=True, slots=True)
class Extreme:
    """The least or the greatest of one or more operands."""

    function: Literal["min", "max"]
    operands: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Group:
    """`{a,b,c}kh2`: the sum of the members that `selection` leaves, or of all when there is none."""

    members: tuple[Node, ...]
    selection: Selection | None = None

    @property
    def kept(self) -> int:
        return _kept(len(self.members), self.selection)


@dataclass(frozen=True, slots=True)
class Check:
    """A test of a total: 1 when `operand` matches the comparison, else 0."""

    operand: Node
    comparison: Comparison


@dataclass(frozen=True, slots=True)
class Alike:
    """The most dice that show one value. Their count is fixed, and they have at most rerolls and clamps."""

    operand: DiceTerm


Node: TypeAlias = (
    DiceTerm | Number | Negation | Sum | Product | Quotient | Absolute | Extreme | Group | Check | Alike
)


def divide(dividend: Integers, divisor: Integers, rounding: Rounding = "floor") -> Integers:
    """Divide exactly, then round down, up, or to the nearest with halves going up (-1.5 gives -1)."""
    if rounding == "ceil":
        return -(-dividend // divisor)
    if rounding == "round":
        return (2 * dividend + divisor) // (2 * divisor)
    return dividend // divisor


def children(node: Node) -> tuple[Node, ...]:
    """A node's operands, from left to right."""
    match node:
        case Number():
            return ()
        case DiceTerm():
            return (node.rolled,) if node.rolled else ()
        case Negation() | Absolute() | Check() | Alike():
            return (node.operand,)
        case Sum() | Extreme():
            return node.operands
        case Product():
            return (node.first, *(operand for _, operand in node.steps))
        case Quotient():
            return (node.dividend, node.divisor)
        case Group():
            return node.members


def divides(node: Node) -> bool:
    """Whether this node itself has a division that no function rounds."""
    return isinstance(node, Product) and any(symbol == "/" for symbol, _ in node.steps)


def with_children(node: Node, operands: list[Node]) -> Node:
    """A copy of the node with other operands, in the order of `children`. Dice stay as they are."""
    match node:
        case DiceTerm() | Number() | Alike():
            return node
        case Negation() | Absolute() | Check():
            return replace(node, operand=operands[0])
        case Sum() | Extreme():
            return replace(node, operands=tuple(operands))
        case Product():
            symbols = [symbol for symbol, _ in node.steps]
            return Product(operands[0], tuple(zip(symbols, operands[1:], strict=True)))
        case Quotient():
            return Quotient(node.rounding, *operands)
        case Group():
            return replace(node, members=tuple(operands))


def walk(node: Node) -> Iterator[Node]:
    """All below a node, and then the node. Dice terms come in the order in which they draw."""
    for child in children(node):
        yield from walk(child)
    yield node


def dice_terms(node: Node) -> list[DiceTerm]:
    return [each for each in walk(node) if isinstance(each, DiceTerm)]
