"""Each die of a round, with what happened to it. The pages' `round.js` and `shape.js` read the same."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from terning import dice
from terning.dice.tree import DiceTerm, Negation, Node, Number, Sum, children


class MarkedDie(NamedTuple):
    term: DiceTerm
    value: int
    name: str | None
    """The name of the face that it shows, where faces have names."""
    marks: list[str]
    """Each has a `die.*` text."""

    @property
    def signed_value(self) -> int:
        return -self.value if "subtracted" in self.marks else self.value


def marked_dice(roll: Mapping[str, Any], result: Mapping[str, Any]) -> Iterator[MarkedDie]:
    """`roll` is the API's JSON, and `result` one of its rounds."""
    drawn = {change["position"]: change["drawn"] for change in result["changed"]}
    dropped, held, faces = set(result["dropped"]), set(roll["held"]), roll.get("faces")
    table = enumerate(result["dice"])
    terms = _signed_terms(dice.parse(roll["notation"], strict=False)._tree)
    for (term, sign), size in zip(terms, result["per_term"], strict=True):
        own = list(islice(table, size))
        first_batch = term.first_batch([drawn.get(position, [value])[-1] for position, value in own])
        for index, (position, value) in enumerate(own):
            applies = {
                "subtracted": sign < 0,
                **_changes(term, value, drawn.get(position, [value]), extra=index >= first_batch),
                "dropped": position in dropped,
                "held": position in held,
            }
            marks = [mark for mark in applies if applies[mark]]
            yield MarkedDie(term, value, faces[value - 1] if faces else None, marks)


def modifier_of(tree: Node) -> int | None:
    """The constant that turns a round's sum into its total, or None when the notation does more than add."""
    modifier = 0
    for node, sign in addends(tree):
        if isinstance(node, Number):
            modifier += sign * node.value
        elif not isinstance(node, DiceTerm) or node.success or node.rolled:
            return None
    return modifier


def counts_successes(tree: Node) -> bool:
    return all(isinstance(node, DiceTerm) and node.success for node, _ in addends(tree))


def addends(node: Node, sign: int = 1) -> Iterator[tuple[Node, int]]:
    """The parts that the node adds up, each with its sign."""
    if isinstance(node, Negation):
        yield from addends(node.operand, -sign)
    elif isinstance(node, Sum):
        for operand in node.operands:
            yield from addends(operand, sign)
    else:
        yield node, sign


def _signed_terms(tree: Node, outer_sign: int = 1) -> Iterator[tuple[DiceTerm, int]]:
    """The terms in the order of `per_term`. The dice of a rolled count come first, and are not subtracted."""
    for node, sign in addends(tree, outer_sign):
        for child in children(node):
            yield from _signed_terms(child, 1 if isinstance(node, DiceTerm) else sign)
        if isinstance(node, DiceTerm):
            yield node, sign


def _changes(term: DiceTerm, value: int, drawn: list[int], *, extra: bool) -> dict[str, bool]:
    """`extra` says that an explosion added this die."""
    reroll, explosion = term.reroll, term.explosion
    face = drawn[0]
    rerolled = reroll is not None and reroll.matches(face)
    if reroll and rerolled:
        face = drawn[1] if reroll.once else next(each for each in drawn if not reroll.matches(each))
    exploded = explosion is not None and explosion.trigger.matches(face) and not (extra and explosion.once)
    adjusted = value != face and not (exploded and term.compounds)
    return {"rerolled": rerolled, "adjusted": adjusted, "exploded": exploded}
