"""From a tree to the one spelling that is signed. Parsing that spelling gives the same tree."""

from enum import IntEnum

from terning.dice import tree
from terning.dice.bounds import has_constant_count
from terning.dice.tree import Comparison, DiceTerm, Node, children, dice_terms, divides, walk

_DIE = "D"  # stands for the letter of a die, which must not be confused with the d of dh, dl and ds


class _Binding(IntEnum):
    """How tightly a node holds together. It takes parentheses where something tighter is needed."""

    COMPARISON = 0
    SUM = 1
    PRODUCT = 2
    SIGNED = 3
    ATOM = 4


def spell(node: Node, letter: str = "d") -> str:
    """The canonical form or, with another letter for a die, how some language writes it."""
    return _spell(node).replace(_DIE, letter)


def syntax_version(node: Node) -> int:
    """The version of the signed format that first had all the notation in this tree.

    New notation declares its version here.
    """
    terms = dice_terms(node)
    if any(dice.custom or dice.rolled for dice in terms) or any(
        isinstance(each, tree.Alike) for each in walk(node)
    ):
        return 3
    return 2 if any(dice.unique or dice.double or has_constant_count(dice) for dice in terms) else 1


def _spell(node: Node) -> str:
    match node:
        case DiceTerm():
            return _spell_dice(node)
        case tree.Number():
            return str(node.value)
        case tree.Negation():
            return "-" + _operand(node.operand, _Binding.ATOM)
        case tree.Sum():
            return _spell_sum(node)
        case tree.Product():
            steps = (symbol + _operand(operand, _Binding.SIGNED) for symbol, operand in node.steps)
            return _operand(node.first, _Binding.SIGNED) + "".join(steps)
        case tree.Quotient():
            return f"{node.rounding}({_spell_division(node)})"
        case tree.Absolute() | tree.Alike():
            return f"{'abs' if isinstance(node, tree.Absolute) else 'alike'}({_spell(node.operand)})"
        case tree.Extreme():
            return f"{node.function}({','.join(map(_spell, node.operands))})"
        case tree.Group():
            return f"{{{','.join(map(_spell, node.members))}}}{_spell_selection(node.selection)}"
        case tree.Check():
            total = _spell(node.operand)
            if _binding(node.operand) == _Binding.COMPARISON or _would_count(node.operand):
                total = f"({total})"
            return total + spell_comparison(node.comparison)


def spell_comparison(comparison: Comparison) -> str:
    return f"{comparison.symbol}{comparison.target}"


def is_count(node: Node) -> bool:
    """Whether the node counts successes, or only adds and subtracts such counts."""
    if isinstance(node, tree.Sum):
        first, *others = node.operands
        return is_count(first) and all(is_count(_unsigned(other)) for other in others)
    return isinstance(node, DiceTerm) and node.success is not None


def _unsigned(node: Node) -> Node:
    return node.operand if isinstance(node, tree.Negation) else node


def _binding(node: Node) -> _Binding:
    if isinstance(node, tree.Check) or is_count(node):
        return _Binding.COMPARISON
    loose = {tree.Sum: _Binding.SUM, tree.Product: _Binding.PRODUCT, tree.Negation: _Binding.SIGNED}
    return loose.get(type(node), _Binding.ATOM)


def _operand(node: Node, needed: _Binding) -> str:
    return _spell(node) if _binding(node) >= needed else f"({_spell(node)})"


def _spell_sum(node: tree.Sum) -> str:
    counts = is_count(node)

    def addend(operand: Node) -> str:
        bare = counts and isinstance(operand, DiceTerm)
        return _spell(operand) if bare else _operand(operand, _Binding.PRODUCT)

    first, *others = node.operands
    signed = (
        ("-" if isinstance(other, tree.Negation) else "+") + addend(_unsigned(other)) for other in others
    )
    return addend(first) + "".join(signed)


def _spell_division(node: tree.Quotient) -> str:
    # A rounding function holds one division, so any other keeps its parentheses.
    needed = _Binding.SIGNED if divides(node.dividend) else _Binding.PRODUCT
    return f"{_operand(node.dividend, needed)}/{_operand(node.divisor, _Binding.SIGNED)}"


def _would_count(total: Node) -> bool:
    """Whether a comparison written straight after `total` could be taken to count dice."""
    last = total
    while isinstance(last, tree.Sum | tree.Product | tree.Negation):
        last = children(last)[-1]
    if isinstance(last, DiceTerm):
        return not last.unique and (not last.is_one_plain_die or any(map(is_count, walk(total))))
    return isinstance(last, tree.Group) and last.kept > 1


def _spell_dice(dice: DiceTerm) -> str:
    how_many = f"({_spell(dice.rolled)})" if dice.rolled else dice.count
    head = f"{how_many}{_DIE}{_spell_sides(dice)}{'u' * dice.unique}"
    rerolls = ""
    if dice.reroll:
        name = "ro" if dice.reroll.once else "rr"
        # A Fate die's trigger has no sign. Its -1 is what a reroll means by default.
        named = (
            "" if dice.fate and each.target < 0 else _spell_trigger(each) for each in dice.reroll.triggers
        )
        rerolls = "".join(name + trigger for trigger in named)
    clamps = "" if dice.minimum is None else f"min{dice.minimum}"
    clamps += "" if dice.maximum is None else f"max{dice.maximum}"
    shaping = clamps + _spell_selection(dice.selection)
    count = spell_comparison(dice.success) if dice.success else ""
    count += "ds" + _spell_trigger(dice.double) if dice.double else ""
    count += "f" + _spell_trigger(dice.failure) if dice.failure else ""

    # A count written straight after a reroll or explosion that names no face would become its trigger.
    adjacent = bool(count) and not shaping
    if dice.explosion:
        explosion = _name_explosion(dice.explosion)
        if adjacent or dice.explosion.trigger != Comparison("=", dice.faces[-1]):
            explosion += _spell_trigger(dice.explosion.trigger)
        return head + rerolls + explosion + shaping + count
    if adjacent and rerolls[-1:].isalpha():
        return head + count + rerolls
    return head + rerolls + shaping + count


def _spell_sides(dice: DiceTerm) -> str:
    values = dice.values
    if values is None or dice.fate:
        return "F" if dice.fate else str(dice.sides)
    is_run = isinstance(values, range) and dice.sides > 2
    return f"{{{values[0]}..{values[-1]}}}" if is_run else f"{{{','.join(map(str, values))}}}"


def _spell_trigger(trigger: Comparison) -> str:
    return spell_comparison(trigger).removeprefix("" if trigger.target < 0 else "=")


def _name_explosion(explosion: tree.Explosion) -> str:
    return "!" + "!" * explosion.compound + "p" * explosion.penetrate + "o" * explosion.once


def _spell_selection(selection: tree.Selection | None) -> str:
    if selection is None:
        return ""
    if isinstance(selection, tree.Keep):
        return f"{'kh' if selection.highest else 'kl'}{selection.count}"
    drops = (("dh", selection.highest), ("dl", selection.lowest))
    return "".join(f"{name}{count}" for name, count in drops if count)
