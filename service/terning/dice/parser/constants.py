"""The value of an expression with no dice, with fractions kept as other rollers keep them."""

from fractions import Fraction

from terning.dice.parser.dialects import FOUNDRY, FOUNDRY_FUNCTIONS
from terning.dice.parser.scanner import Finding, Scanner
from terning.dice.syntax.bounds import bounds
from terning.dice.syntax.tree import (
    Absolute,
    Check,
    Extreme,
    Group,
    Negation,
    Node,
    Number,
    Product,
    Quotient,
    Sum,
    children,
    dice_terms,
    divide,
)


def constant_value(node: Node) -> Fraction | None:
    """None if the node holds dice. Raises `ZeroDivisionError` for a divisor that is exactly zero."""
    return None if dice_terms(node) else _value(node)


def require_constant(node: Node, start: int) -> Fraction:
    """The value of the node that was read from `start`, which must hold no dice."""
    value = constant_value(node)
    if value is None:
        raise Finding("computed_dice", start)
    return value


def require_whole(scanner: Scanner, node: Node, start: int) -> int:
    """The same for a value that must be whole, and equal however its divisions are rounded."""
    value = require_constant(node, start)
    if value.denominator > 1 or (scanner.native and value != bounds(node).low):
        raise Finding("fraction", start)
    return int(value)


def call_on_constants(scanner: Scanner, name: str, arguments: tuple[Node, ...], start: int) -> Node:
    """The value of one of `FOUNDRY_FUNCTIONS`. The tree has no node for them, so they take no dice."""
    count, function = FOUNDRY_FUNCTIONS[name]
    if scanner.dialect is not FOUNDRY:
        raise Finding("unknown_function", start, found=name)
    if len(arguments) != count or any(map(dice_terms, arguments)):
        raise scanner.unsupported(start, start + len(name))
    return as_node(Fraction(function(*map(_value, arguments))))


def as_node(value: int | Fraction) -> Node:
    if value.denominator > 1:
        return Product(as_node(value.numerator), (("/", Number(value.denominator)),))
    return Negation(Number(int(-value))) if value < 0 else Number(int(value))


def _value(node: Node) -> Fraction:
    if isinstance(node, Number):
        return Fraction(node.value)
    first, *others = values = [_value(child) for child in children(node)]
    match node:
        case Negation():
            return -first
        case Sum():
            return sum(others, first)
        case Product():
            for (symbol, _), value in zip(node.steps, others, strict=True):
                first = first * value if symbol == "*" else first / value
            return first
        case Quotient():
            return Fraction(divide(*(first / others[0]).as_integer_ratio(), node.rounding))
        case Absolute():
            return abs(first)
        case Extreme():
            return min(values) if node.function == "min" else max(values)
        case Group():
            lowest = node.selection.drops(len(values))[0] if node.selection else 0
            return sum(sorted(values)[lowest : lowest + node.kept], Fraction(0))
    assert isinstance(node, Check)
    return Fraction(node.comparison.matches(first))
