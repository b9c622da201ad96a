"""The audit format's rules for rolling, followed one word and one die at a time, as the roller's oracle.

It shares only the syntax tree's data with the code under test, and uses no arrays.
"""

import hashlib
import hmac
import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from terning.dice import tree


def words(server_seed, client_seeds=()):
    key = hmac.digest(server_seed, b"terning/v1 key" + b"".join(client_seeds), "sha256")
    encrypt = Cipher(algorithms.AES(key), modes.ECB()).encryptor().update
    for counter in count():
        block = encrypt(counter.to_bytes(16, "big"))
        yield from (int.from_bytes(block[at : at + 4], "big") for at in range(0, 16, 4))


def meets(comparison, value):
    if comparison is None:
        return False
    return (
        "<" if value < comparison.target else ">" if value > comparison.target else "="
    ) in comparison.symbol


def shown(dice, face):
    return dice.values[face - 1] if dice.values else face


def worth(dice, value):
    if dice.success is None:
        return value
    if meets(dice.success, value):
        return 2 if meets(dice.double, value) else 1
    return -1 if meets(dice.failure, value) else 0


@dataclass(eq=False)
class Die:
    round: int
    drawn: list
    parent: "Die | None" = None
    value: int = 0
    changed: bool = False
    dropped: bool = False


def dropped_indices(selection, values):
    """Among equal values, the later is dropped."""
    if selection is None:
        return []
    if isinstance(selection, tree.Keep):
        lowest, highest = len(values) - selection.count, 0
        if not selection.highest:
            lowest, highest = highest, lowest
    else:
        lowest, highest = selection.lowest, selection.highest
    left = list(reversed(range(len(values))))
    for pick in [min] * lowest + [max] * highest:
        left.remove(pick(left, key=values.__getitem__))
    return [index for index in range(len(values)) if index not in left]


class LiteralRoll:
    def __init__(self, notation, rounds, server_seed, client_seeds=(), held=()):
        self.words = words(server_seed, client_seeds)
        self.rounds, self.held = rounds, dict(held)
        self.faces, self.draws, self.rejected_words = [], [], 0
        self.terms = []  # for each term, for each round, its dice
        self.totals = self.evaluate(notation._tree)

    @property
    def digest(self):
        faces = b"".join(face.to_bytes(2, "big") for face in self.faces)
        totals = b"".join(total.to_bytes(8, "big", signed=True) for total in self.totals)
        return hashlib.sha256(faces + totals).hexdigest()

    @property
    def results(self):
        results = []
        for number, total in enumerate(self.totals):
            table = [die for term in self.terms for die in term[number]]
            results.append(
                {
                    "dice": [die.value for die in table],
                    "per_term": [len(term[number]) for term in self.terms],
                    "dropped": [at for at, die in enumerate(table) if die.dropped],
                    "changed": [
                        {"position": at, "drawn": die.drawn} for at, die in enumerate(table) if die.changed
                    ],
                    "sum": sum(die.value for die in table if not die.dropped),
                    "total": total,
                }
            )
        return results

    def draw(self, dice, dealt=0):
        sides = dice.sides - dealt
        while (word := next(self.words)) >= 2**32 - 2**32 % sides:
            self.rejected_words += 1
        self.faces.append(word % sides + 1)
        self.draws[-1][0] += 1
        return shown(dice, self.faces[-1])

    def reroll(self, dice, batch):
        while dice.reroll:
            matching = [
                die for die in batch if any(meets(each, die.drawn[-1]) for each in dice.reroll.triggers)
            ]
            for die in matching:
                die.drawn.append(self.draw(dice))
                die.changed = True
            if dice.reroll.once or not matching:
                return

    def deal(self, dice):
        lists = [list(range(1, dice.sides + 1)) for _ in range(self.rounds)]
        for k in range(dice.count):
            for items in lists:
                j = self.draw(dice, dealt=k)
                items[k], items[k + j - 1] = items[k + j - 1], items[k]
        return [Die(number, [item]) for number, items in enumerate(lists) for item in items[: dice.count]]

    def throw(self, dice):
        counts = self.evaluate(dice.rolled) if dice.rolled else [dice.count] * self.rounds
        self.draws.append([0, dice.sides])
        if dice.unique:
            return self.deal(dice)
        first = sum(len(term[0]) for term in self.terms)
        batch = [
            Die(number, [shown(dice, self.held[at]) if at in self.held else self.draw(dice)])
            for number, size in enumerate(counts)
            for at in range(first, first + size)
        ]
        thrown, explosion = [], dice.explosion
        while batch:
            self.reroll(dice, batch)
            thrown += batch
            batch = [
                Die(die.round, [self.draw(dice)], die.parent or die)
                for die in batch
                if explosion
                and meets(explosion.trigger, die.drawn[-1])
                and not (explosion.once and die.parent)
            ]
        return thrown

    def term(self, dice):
        by_round = [[] for _ in range(self.rounds)]
        for die in self.throw(dice):
            die.value = die.drawn[-1]
            if die.parent and dice.explosion.penetrate:
                die.value, die.changed = die.value - 1, True
            if die.parent and dice.explosion.compound:
                die.parent.value += die.value
                die.parent.drawn += die.drawn
                die.parent.changed = True
            else:
                by_round[die.round].append(die)
        self.terms.append(by_round)
        return [self.settle(dice, pool) for pool in by_round]

    def settle(self, dice, pool):
        for die in pool:
            if dice.minimum is not None and die.value < dice.minimum:
                die.value, die.changed = dice.minimum, True
            if dice.maximum is not None and die.value > dice.maximum:
                die.value, die.changed = dice.maximum, True
        for index in dropped_indices(dice.selection, [die.value for die in pool]):
            pool[index].dropped = True
        kept = [die.value for die in pool if not die.dropped]
        return sum(worth(dice, value) for value in kept)

    def group(self, node):
        members, terms = [], []
        for member in node.members:
            first = len(self.terms)
            members.append(self.evaluate(member))
            terms.append(self.terms[first:])
        totals = []
        for number, values in enumerate(zip(*members, strict=True)):
            dropped = dropped_indices(node.selection, values)
            for die in (die for index in dropped for term in terms[index] for die in term[number]):
                die.dropped = True
            totals.append(sum(value for index, value in enumerate(values) if index not in dropped))
        return totals

    def evaluate(self, node):
        if isinstance(node, tree.DiceTerm):
            return self.term(node)
        if isinstance(node, tree.Alike):
            self.term(node.operand)
            return [most_alike([die.value for die in pool]) for pool in self.terms[-1]]
        if isinstance(node, tree.Number):
            return [node.value] * self.rounds
        if isinstance(node, tree.Group):
            return self.group(node)
        operands = [self.evaluate(child) for child in tree.children(node)]
        return [calculate(node, values) for values in zip(*operands, strict=True)]


def most_alike(values):
    return max(map(values.count, values))


def calculate(node, values):
    match node:
        case tree.Sum():
            return sum(values)
        case tree.Negation():
            return -values[0]
        case tree.Absolute():
            return abs(values[0])
        case tree.Extreme():
            return {"min": min, "max": max}[node.function](values)
        case tree.Check():
            return int(meets(node.comparison, values[0]))
        case tree.Quotient():
            exact = Fraction(*values)
            half_up = math.floor(exact + Fraction(1, 2))
            return {"floor": math.floor(exact), "ceil": math.ceil(exact), "round": half_up}[node.rounding]
    total = values[0]
    for (symbol, _), value in zip(node.steps, values[1:], strict=True):
        total = total * value if symbol == "*" else math.floor(Fraction(total, value))
    return total
