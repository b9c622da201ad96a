"""Exact odds, by counting outcomes with integers.

A notation's tree becomes a plan, which is priced as it is built and only then run:

- `distribution`, `series` and `selection` do the counting.
- `plan` holds the prices and the limits.
- `arithmetic`, `terms`, `explosions`, `pools` and `methods` make plans for the parts of a notation.
- `presentation` has `Odds`, which is what callers get.
"""

from dataclasses import replace

from terning.dice.counting import arithmetic
from terning.dice.counting.plan import Plan
from terning.dice.counting.pools import plan_group
from terning.dice.counting.presentation import Odds, answer_seconds
from terning.dice.counting.terms import plan_dice
from terning.dice.notation import Notation
from terning.dice.parser import parse
from terning.dice.syntax.tree import (
    Absolute,
    Check,
    DiceTerm,
    Extreme,
    Group,
    Negation,
    Node,
    Number,
    Product,
    Quotient,
    Sum,
)

__all__ = ["Odds", "cost", "odds"]


def odds(notation: str | Notation, *, strict: bool = True) -> Odds:
    """Count the exact odds of a notation.

    Raises `NotationError` for text that `parse` refuses and, before any counting, with the code
    `odds_too_costly` when the work would take more than a few seconds. Nothing is cached.
    """
    if isinstance(notation, str):
        notation = parse(notation, strict=strict)
    return Odds(notation, _plan_answer(notation).run())


def cost(notation: Notation) -> float:
    """About how many seconds `odds(notation).as_json()` takes. It refuses exactly what `odds` does."""
    return _plan_answer(notation).seconds


def _plan_answer(notation: Notation) -> Plan:
    plan = _plan(notation._tree)
    return replace(plan, seconds=plan.seconds + answer_seconds(plan.shape))


def _plan(node: Node) -> Plan:
    match node:
        case DiceTerm():
            return plan_dice(node)
        case Number():
            return arithmetic.constant(node.value)
        case Negation():
            return arithmetic.multiply(_plan(node.operand), arithmetic.constant(-1))
        case Sum():
            return arithmetic.add_all(map(_plan, node.operands))
        case Product():
            return _plan_product(node)
        case Quotient():
            return arithmetic.quotient(_plan(node.dividend), _plan(node.divisor), node.rounding)
        case Absolute():
            return arithmetic.transform(_plan(node.operand), abs, turns=[0])
        case Extreme():
            return arithmetic.extreme(map(_plan, node.operands), highest=node.function == "max")
        case Group():
            return plan_group([_plan(member) for member in node.members], node.selection)
        case Check(operand, test):
            return arithmetic.transform(_plan(operand), lambda total: int(test.matches(total)), test.turns)


def _plan_product(product: Product) -> Plan:
    plan = _plan(product.first)
    for symbol, operand in product.steps:
        if symbol == "*":
            plan = arithmetic.multiply(plan, _plan(operand))
        else:
            plan = arithmetic.quotient(plan, _plan(operand), "floor")
    return plan
