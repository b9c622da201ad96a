"""Odds by listing every throw, as the oracle for counting. Chances are exact fractions.

Explosions cannot all be listed, so unlikely chains are left out and the chances add up to less than 1.
"""

from collections import Counter
from fractions import Fraction
from itertools import permutations, product
from math import prod

from terning.dice import tree
from tests.dice.literal import calculate, dropped_indices, meets, most_alike, worth

UNLIKELY = Fraction(1, 10**6)


def enumerate_odds(node):
    if isinstance(node, tree.DiceTerm):
        chances = Counter()
        for count, chance in (enumerate_odds(node.rolled) if node.rolled else {node.count: 1}).items():
            chances.update({total: chance * each for total, each in _term(node, count).items()})
        return chances
    if isinstance(node, tree.Alike):
        chances = Counter()
        for pool, chance in _pools(node.operand, node.operand.count).items():
            chances[most_alike(pool)] += chance
        return chances
    if isinstance(node, tree.Number):
        return {node.value: Fraction(1)}
    chances = Counter()
    for case in product(*(enumerate_odds(child).items() for child in tree.children(node))):
        values = [value for value, _ in case]
        is_group = isinstance(node, tree.Group)
        total = sum(_kept(node.selection, values)) if is_group else calculate(node, values)
        chances[total] += prod(chance for _, chance in case)
    return chances


def _kept(selection, values):
    dropped = dropped_indices(selection, values)
    return [value for index, value in enumerate(values) if index not in dropped]


def _term(dice, count):
    if dice.unique:
        sums = Counter(map(sum, permutations(dice.faces, dice.count)))
        return {total: Fraction(ways, sums.total()) for total, ways in sums.items()}
    chances = Counter()
    for pool, chance in _pools(dice, count).items():
        chances[sum(worth(dice, value) for value in _kept(dice.selection, pool))] += chance
    return chances


def _pools(dice, count):
    pools, chains = {(): Fraction(1)}, _chains(dice)
    for _ in range(count):
        larger = Counter()
        for (pool, chance), (chain, chain_chance) in product(pools.items(), chains.items()):
            larger[tuple(sorted(pool + chain))] += chance * chain_chance
        pools = _likely(larger) if _is_endless(dice) else larger
    return pools


def _is_endless(dice):
    return dice.explosion and not dice.explosion.once


def _likely(chances, most=150):
    return {case: chance for case, chance in chances.most_common(most) if chance > UNLIKELY}


def _chains(dice):
    """The dice that one die leaves on the table."""
    explosion, faces = dice.explosion, _faces(dice)
    ended, going = Counter(), {(): Fraction(1)}
    while going:
        longer = Counter()
        for (chain, chance), (face, face_chance) in product(going.items(), faces.items()):
            value = face - 1 if chain and explosion.penetrate else face
            grown = (sum(chain) + value,) if explosion and explosion.compound else (*chain, value)
            explodes = explosion and meets(explosion.trigger, face) and not (chain and explosion.once)
            (longer if explodes else ended)[tuple(sorted(grown))] += chance * face_chance
        going = _likely(longer, most=30)
    clamped = Counter()
    for chain, chance in ended.items():
        clamped[tuple(_clamp(dice, value) for value in chain)] += chance
    return _likely(clamped) if _is_endless(dice) else clamped


def _clamp(dice, value):
    if dice.minimum is not None and value < dice.minimum:
        return dice.minimum
    return dice.maximum if dice.maximum is not None and value > dice.maximum else value


def _faces(dice):
    """The face that is left after the rerolls."""
    triggers = dice.reroll.triggers if dice.reroll else ()
    stay = [face for face in dice.faces if not any(meets(trigger, face) for trigger in triggers)]
    if dice.reroll and dice.reroll.once:
        stay = [first if first in stay else second for first, second in product(dice.faces, repeat=2)]
    return {face: Fraction(ways, len(stay)) for face, ways in Counter(stay).items()}
