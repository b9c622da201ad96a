"""Exact odds, by counting outcomes with integers.

This module turns a notation's tree into a plan, which is priced as it is built and only then run.

- `distribution` and `selection` do the counting.
- `plans` has the prices, the limits and the plans for arithmetic.
- `faces` and `pools` make the plans for explosions, and for keeping and dropping.
- `presentation` has `Odds`, which is what callers get.
"""

from dataclasses import replace

from terning.dice import tree
from terning.dice.bounds import fewest
from terning.dice.notation import Notation
from terning.dice.parser import parse
from terning.dice.probability import plans, pools
from terning.dice.probability.distribution import TotalSpan
from terning.dice.probability.faces import Faces, plan_chains
from terning.dice.probability.plans import Plan
from terning.dice.probability.presentation import Odds, output_seconds
from terning.dice.tree import DiceTerm, Node

__all__ = ["Odds", "cost", "odds"]


def odds(notation: str | Notation, *, strict: bool = True) -> Odds:
    """Count the exact odds of a notation.

    Raises `NotationError` for text that `parse` refuses and, before any counting, with the code
    `odds_too_costly` when the work would take more than a few seconds. Nothing is cached.
    """
    if isinstance(notation, str):
        notation = parse(notation, strict=strict)
    return Odds(notation, _plan_odds(notation).run())


def cost(notation: Notation) -> float:
    """About how many seconds `odds(notation).as_json()` takes. It refuses exactly what `odds` does."""
    return _plan_odds(notation).seconds


def _plan_odds(notation: Notation) -> Plan:
    plan = _plan(notation._tree)
    return replace(plan, seconds=plan.seconds + output_seconds(plan.shape))


def _plan(node: Node) -> Plan:
    match node:
        case DiceTerm():
            return _plan_rolled(node, node.rolled) if node.rolled else _plan_dice(node)
        case tree.Alike(dice):
            return Faces.thrown(dice).clamped(dice).plan_most_alike(dice.count)
        case tree.Number():
            return plans.constant(node.value)
        case tree.Negation():
            return plans.multiply(_plan(node.operand), plans.constant(-1))
        case tree.Sum():
            return plans.add_all(map(_plan, node.operands))
        case tree.Product():
            return _plan_product(node)
        case tree.Quotient():
            return plans.quotient(_plan(node.dividend), _plan(node.divisor), node.rounding)
        case tree.Absolute():
            return plans.transform(_plan(node.operand), abs, turns=[0])
        case tree.Extreme():
            return plans.extreme(map(_plan, node.operands), highest=node.function == "max")
        case tree.Group():
            return pools.plan_group([_plan(member) for member in node.members], node.selection)
        case tree.Check(operand, test):
            return plans.transform(_plan(operand), lambda total: int(test.matches(total)), test.turns)


def _plan_product(product: tree.Product) -> Plan:
    plan = _plan(product.first)
    for symbol, operand in product.steps:
        if symbol == "*":
            plan = plans.multiply(plan, _plan(operand))
        else:
            plan = plans.quotient(plan, _plan(operand), "floor")
    return plan


def _plan_rolled(dice: DiceTerm, rolled: Node) -> Plan:
    def with_count(count: int) -> Plan:
        return _plan_dice(dice.times(count)) if count else plans.constant(0)

    return plans.depending_on(_plan(rolled), TotalSpan(fewest(dice), dice.count), with_count)


def _plan_dice(dice: DiceTerm) -> Plan:
    """Choose the way of counting that suits the term's modifiers."""
    if dice.is_plain and isinstance(dice.faces, range):
        return plans.plain_dice(dice.count, dice.faces)
    if dice.unique:
        return plans.unique_dice(dice.count, dice.sides)
    faces = Faces.thrown(dice)
    if dice.explosion and not dice.explosion.trigger.matches(faces.values).any():
        dice = replace(dice, explosion=None)  # every face that would explode is rerolled away
    if dice.selection and dice.grows:
        return pools.plan_growing(dice, dice.selection, faces)
    if dice.selection and any(dice.selection.drops(dice.count)):
        return pools.plan_like_dice(dice, dice.selection, _plan_value(dice, faces))
    if dice.explosion is None:
        return _plan_sum(faces.clamped(dice).scored(dice), dice.count)
    if dice.explosion.compound and not _counts_at_face_value(dice):
        die = plans.transform(_plan_value(dice, faces), dice.score, dice.turns)
        return plans.repeat(die, dice.count)
    return _plan_exploding_sum(dice, faces)


def _counts_at_face_value(dice: DiceTerm) -> bool:
    return not dice.clamps and dice.success is None


def _plan_sum(faces: Faces, count: int) -> Plan:
    low, high = faces.span
    consecutive = low < high == low + len(faces) - 1 and (faces.values[1:] > faces.values[:-1]).all()
    if consecutive and faces.weight == len(faces):
        return plans.plain_dice(count, range(low, high + 1))
    return plans.repeat(faces.plan(), count)


def _plan_value(dice: DiceTerm, faces: Faces) -> Plan:
    """One die of a pool that does not grow: compounded, then clamped."""
    if dice.explosion is None:
        return faces.clamped(dice).plan()
    bare = DiceTerm(1, dice.sides, dice.values, reroll=dice.reroll, explosion=dice.explosion)
    return plans.transform(_plan_exploding_sum(bare, faces), dice.clamp)


def _plan_exploding_sum(dice: DiceTerm, faces: Faces) -> Plan:
    """A term in which every throw is clamped and scored by itself, and all of them count."""
    assert dice.explosion is not None
    explodes = dice.explosion.trigger.matches(faces.values)
    first = faces.clamped(dice).scored(dice)
    stops, goes = first.where(~explodes), first.where(explodes)
    if dice.explosion.once:
        extra = first.plan()
    elif not dice.explosion.penetrate:
        return plan_chains(stops, goes, dice.count)
    elif _counts_at_face_value(dice):
        # The 1 that each extra die loses can be charged to the die that earned it.
        return plan_chains(stops, goes.less(1), dice.count)
    else:
        later = faces.less(1).clamped(dice).scored(dice)
        extra = plan_chains(later.where(~explodes), later.where(explodes), 1)
    die = plans.add(goes.plan(), extra)
    if stops:
        die = plans.mix(stops.plan(), stops.weight, die, goes.weight)
    return plans.repeat(die, dice.count)
