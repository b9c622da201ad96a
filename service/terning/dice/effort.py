"""What a roll will cost, estimated before a die is thrown, so that a server can price it."""

import math
from fractions import Fraction
from typing import NamedTuple

from terning.dice.bounds import expected_throws, repeats
from terning.dice.notation import Notation
from terning.dice.tree import Alike, DiceTerm, Group, Node, dice_terms, walk

# Seconds for each, fitted to measurements on one modest core and then rounded up.
_ROLL = 5e-4
_PASS = 2.5e-5
_TERM = 2e-4
_ROUND = 6e-6
_OPERAND = 2e-7
_THROW = 1e-7
_MODIFIED_THROW = 2e-7
_CHANGED_DIE = 1.2e-6
_FACE = 1e-8


class Effort(NamedTuple):
    throws: int
    """The faces that the roll expects to draw, with every rolled count at its most."""
    passes: int
    """The passes over arrays that it expects to make. Each has a fixed cost, however few its dice."""
    seconds: float
    """A high estimate of the time to roll, and to give the summary, the face counts and the results."""


def estimate(notation: Notation, rounds: int) -> Effort:
    nodes = list(walk(notation._tree))
    terms = dice_terms(notation._tree)
    passes = len(nodes) + math.ceil(sum(_further_passes(term, rounds) for term in terms))
    seconds = _ROLL + passes * _PASS + rounds * _ROUND + sum(_seconds(node, rounds) for node in nodes)
    return Effort(math.ceil(notation._expected_throws * rounds), passes, seconds)


def _further_passes(dice: DiceTerm, rounds: int) -> float:
    """The passes after a term's first throw. Each batch of extra dice has its own run of rerolls."""
    if dice.unique:
        return dice.count - 1
    if not (dice.reroll or dice.explosion):
        return 0
    size, (reroll, explode) = dice.count * rounds, repeats(dice)
    batches = _longest_run(size, explode, once=bool(dice.explosion and dice.explosion.once))
    rerolls = _longest_run(size, reroll, once=bool(dice.reroll and dice.reroll.once))
    return batches * rerolls - 1


def _longest_run(dice: int, again: Fraction, *, once: bool) -> float:
    """The throws expected of the unluckiest of so many dice, each thrown again with this chance."""
    if not again:
        return 1
    if once:
        return 2
    harmonic = math.log(dice + 0.5) + 0.6
    return 1 + harmonic / -math.log(again)


def _seconds(node: Node, rounds: int) -> float:
    """What a node costs beside its passes."""
    if isinstance(node, DiceTerm):
        return _TERM + rounds * (_OPERAND + node.count * _die_seconds(node)) + _face_seconds(node, rounds)
    if isinstance(node, Alike):
        return _TERM + rounds * node.operand.count * _FACE
    if isinstance(node, Group):
        dice = sum(each.count * (expected_throws(each) or 1) for each in dice_terms(node))
        return _TERM + rounds * (len(node.members) * _OPERAND + float(dice) * _FACE)
    return rounds * _FACE


def _face_seconds(dice: DiceTerm, rounds: int) -> float:
    """To count the faces of the die, test them against triggers, or list them anew for each round."""
    triggers = len(dice.reroll.triggers) if dice.reroll else 0
    return dice.sides * (rounds if dice.unique else 1 + triggers) * _FACE + triggers * _PASS


def _die_seconds(dice: DiceTerm) -> float:
    """For one die and all that it earns. The dice that `changed` lists cost far more than the others."""
    if dice.is_plain or dice.unique:
        return _THROW
    throws, (reroll, explode) = float(expected_throws(dice) or 1), repeats(dice)
    on_table = throws * float(1 - reroll if dice.reroll and not dice.reroll.once else 1) if dice.grows else 1
    if dice.clamps:
        changed = on_table
    elif dice.explosion and dice.explosion.penetrate and dice.grows:
        changed = on_table - 1 + float(reroll)
    else:
        changed = on_table * min(float(reroll + explode * dice.compounds), 1)
    return throws * _MODIFIED_THROW + changed * _CHANGED_DIE
