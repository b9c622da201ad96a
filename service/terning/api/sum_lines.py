"""Rounds as lines of arithmetic, the way a pupil would write them: `3 + 4 = 7`."""

from collections.abc import Iterator
from itertools import islice

from terning.api.marks import addends, modifier_of
from terning.dice import Roll
from terning.dice.tree import Node, Number


def sum_lines(roll: Roll, dropped_word: str) -> Iterator[str]:
    """Notation that is no plain sum shows the dice of each term instead: `2d6*10: [3, 4] = 70`."""
    tree = roll.notation._tree
    parts = None if modifier_of(tree) is None else list(addends(tree))
    for result in roll._each_result():
        dropped = set(result["dropped"])
        table = enumerate(result["dice"])
        kept = [
            [die for position, die in islice(table, size) if position not in dropped]
            for size in result["per_term"]
        ]
        shown = _sum(parts, kept) if parts else f"{roll.notation}: {' '.join(map(str, kept))}"
        aside = ", ".join(str(result["dice"][position]) for position in result["dropped"])
        yield f"{shown} = {result['total']}" + (f" ({dropped_word}: {aside})" if aside else "")


def _sum(parts: list[tuple[Node, int]], kept: list[list[int]]) -> str:
    terms = iter(kept)
    values = (
        sign * value
        for node, sign in parts
        for value in ([node.value] if isinstance(node, Number) else next(terms))
    )
    return " + ".join(map(str, values)).replace("+ -", "- ")
