"""What happened to each die of a round. `clients/js/dice/marks.js` works out the same."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from terning.dice.parser import parse
from terning.dice.roller import total_of
from terning.dice.tree import Check, DiceTerm, Negation, Node, Number, Sum, children

MARKS = ("dropped", "held", "rerolled", "exploded", "added", "success", "failure", "subtracted")


class Die(NamedTuple):
    term: DiceTerm
    value: int
    name: str | None
    marks: list[str]
    """Those of `MARKS`, `adjusted` if a rule changed its value, and `counting` in a rolled count."""
    drawn: list[int] | None
    """All that was thrown for a die that changed."""

    @property
    def signed_value(self) -> int:
        return -self.value if "subtracted" in self.marks else self.value


class Round(NamedTuple):
    dice: list[Die]
    terms: list[list[Die]]
    """The dice term by term, without those of a rolled count."""
    total: int
    tested: int | None
    """What a test held against its target: 17 where `1d20+5>=15` threw a 12."""

    @property
    def addends(self) -> list[int]:
        return [die.signed_value for term in self.terms for die in term if "dropped" not in die.marks]


def marks(roll: Mapping[str, Any]) -> dict[str, Any]:
    """Each round's dice with their marks, as `GET /v1/rolls/{id}/marks` gives them."""
    if not roll["results"]:
        raise ValueError(f"This roll has no dice to mark: its `omitted` is {roll['omitted']!r}.")
    tree = parse(roll["notation"], strict=False)._tree
    return {"rounds": [*map(_as_json, marked_rounds(tree, roll["results"], roll.get("faces"), roll["held"]))]}


def _as_json(marked: Round) -> dict[str, Any]:
    dice = [
        {"value": value, "sides": term.sides, "marks": [mark for mark in own if mark in MARKS], "name": name}
        | ({"counting": True} if "counting" in own else {})
        for term, value, name, own, _ in marked.dice
    ]
    return {"dice": dice, "total": marked.total} | (
        {} if marked.tested is None else {"tested": marked.tested}
    )


def marked_rounds(
    tree: Node,
    results: Iterable[Mapping[str, Any]],
    faces: Sequence[str] | None = None,
    held: Sequence[int] = (),
) -> Iterator[Round]:
    signed, is_held = list(signed_terms(tree)), set(held)
    for result in results:
        drawn = {change["position"]: change["drawn"] for change in result["changed"]}
        dropped, table = set(result["dropped"]), enumerate(result["dice"])
        terms: list[list[Die]] = []
        for (term, sign), size in zip(signed, result["per_term"], strict=True):
            own = list(islice(table, size))
            first_batch = term.first_batch([drawn.get(position, [value])[-1] for position, value in own])
            terms.append([])
            for index, (position, value) in enumerate(own):
                score = term.score(value) if term.success and position not in dropped else 0
                applies = {
                    "subtracted": sign < 0,
                    **_changes(term, value, drawn.get(position, [value]), added=index >= first_batch),
                    "success": score > 0,
                    "failure": score < 0,
                    "dropped": position in dropped,
                    "held": position in is_held,
                    "counting": sign == 0,
                }
                found = [mark for mark in applies if applies[mark]]
                terms[-1].append(
                    Die(term, value, faces[value - 1] if faces else None, found, drawn.get(position))
                )
        values = ([die.value for die in term] for term in terms)
        yield Round(
            [die for term in terms for die in term],
            [term for term, (_, sign) in zip(terms, signed, strict=True) if sign],
            result["total"],
            total_of(tree.operand, values) if isinstance(tree, Check) else None,
        )


def _changes(term: DiceTerm, value: int, drawn: list[int], *, added: bool) -> dict[str, bool]:
    reroll, explosion = term.reroll, term.explosion
    face = drawn[0]
    rerolled = reroll is not None and reroll.matches(face)
    if reroll and rerolled:
        face = drawn[1] if reroll.once else next(each for each in drawn if not reroll.matches(each))
    exploded = explosion is not None and explosion.trigger.matches(face) and not (added and explosion.once)
    adjusted = value != face and not (exploded and term.compounds)
    return {"added": added, "rerolled": rerolled, "adjusted": adjusted, "exploded": exploded}


def signed_terms(tree: Node, outer_sign: int = 1) -> Iterator[tuple[DiceTerm, int]]:
    """The terms in the order of `per_term`, each with 1, -1 if it is subtracted, or 0 in a rolled count."""
    for node, sign in _addends(tree, outer_sign):
        for child in children(node):
            yield from signed_terms(child, 0 if isinstance(node, DiceTerm) else sign)
        if isinstance(node, DiceTerm):
            yield node, sign


def modifier_of(tree: Node) -> int | None:
    """What is added to the dice, before any test, or None when the notation does more than add."""
    modifier = 0
    for node, sign in _addends(tree.operand if isinstance(tree, Check) else tree):
        if isinstance(node, Number):
            modifier += sign * node.value
        elif not isinstance(node, DiceTerm) or node.success:
            return None
    return modifier


def counts_successes(tree: Node) -> bool:
    return all(isinstance(node, DiceTerm) and node.success for node, _ in _addends(tree))


def _addends(node: Node, sign: int = 1) -> Iterator[tuple[Node, int]]:
    """The parts that the node adds up, each with its sign."""
    if isinstance(node, Negation):
        yield from _addends(node.operand, -sign)
    elif isinstance(node, Sum):
        for operand in node.operands:
            yield from _addends(operand, sign)
    else:
        yield node, sign
