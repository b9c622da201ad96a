"""Rolling a notation: one code path, on arrays over all rounds, for one die and for a million."""

import hashlib
import io
import os
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import islice
from typing import Any, TypeAlias, TypedDict

import numpy as np
import orjson
from numpy.typing import NDArray

from terning.dice import tree
from terning.dice.notation import Notation
from terning.dice.parser import parse
from terning.dice.pool import Draw, Layout, Pool, edges_of, select, throw
from terning.dice.stream import SEED_BYTES, draw_faces, draw_from_each, keystream, stream_key
from terning.dice.tree import DiceTerm, Node, dice_terms, divide

Totals: TypeAlias = NDArray[np.int64]

_FACE, _TOTAL = np.dtype(">u2"), np.dtype(">i8")  # as the digest takes them
# Results are written as JSON in pieces of about this many throws.
_THROWS_AT_ONCE = 30_000
_ROUND_OVERHEAD = 100  # what a round's own fields cost, counted in throws


class Summary(TypedDict):
    """The dice that count, over all rounds. There may be none, as when `{1d6,9}kh1` keeps the 9."""

    highest: int | None
    lowest: int | None
    mean_die: float | None
    mean_total: float


class Roll:
    """What `roll` returns. The same notation, rounds, seeds and holds always give the same roll."""

    __slots__ = ("_laid_out", "_pools", "digest", "notation", "rounds", "server_seed", "totals")

    def __init__(self, notation: Notation, server_seed: bytes, pools: list[Pool], totals: Totals) -> None:
        self.notation = notation
        self.rounds: int = totals.size
        self.server_seed = server_seed
        self.totals = totals
        """The value of the whole notation in each round."""
        digest = hashlib.sha256()
        for pool in pools:
            digest.update(pool.faces.astype(_FACE).data)
        digest.update(totals.astype(_TOTAL).data)
        self.digest = digest.hexdigest()
        """The SHA-256, in hex, of every face in the order drawn and then every total."""
        self._pools = pools
        self._laid_out: Layout | None = None

    def __repr__(self) -> str:
        return f"<Roll of {self.notation}: {np.array2string(self.totals, threshold=10)}>"

    @property
    def draws(self) -> list[list[int]]:
        """`[faces drawn, sides]` for each dice term."""
        return [[pool.faces.size, pool.dice.sides] for pool in self._pools]

    @property
    def dice_count(self) -> int:
        """The dice on the table over all rounds, dropped and extra ones included."""
        return sum(pool.values.size for pool in self._pools)

    @property
    def summary(self) -> Summary:
        layout = self._layout()
        counted = layout.counted()
        mean_total = sum(self.totals.tolist()) / self.rounds  # In Python, since the sum can pass 64 bits.
        if not counted.size:
            return {"highest": None, "lowest": None, "mean_die": None, "mean_total": mean_total}
        return {
            "highest": counted.item(counted.argmax()),
            "lowest": counted.item(counted.argmin()),
            "mean_die": sum(layout.sums) / counted.size,
            "mean_total": mean_total,
        }

    def face_counts(self) -> dict[int, NDArray[np.int64]]:
        """For each number of sides, how often each face was drawn, from face 1 up.

        Held dice draw nothing. Dice with their own values are left out, and so are dice that all differ,
        since they are not independent.
        """
        counts: dict[int, NDArray[np.int64]] = {}
        for (sides, _), drawn in self._counts_by_die().items():
            counts[sides] = counts.get(sides, 0) + drawn
        return counts

    def first_faces(self) -> list[int]:
        """The face at each position as it was drawn, before any clamp, which is what `held` takes.

        Of faces that show the same value it gives the first, so that a roll's results are enough to tell.
        """
        _check_holdable(self.notation, self.rounds)
        faces: list[int] = []
        for pool in self._pools:
            natural, values = pool.history.thrown if pool.history else pool.values, pool.dice.values
            faces += [values.index(value) + 1 for value in natural.tolist()] if values else natural.tolist()
        return faces

    def results(self) -> list[dict[str, Any]]:
        """For each round: `dice`, `per_term`, `dropped`, `changed`, `sum` and `total`."""
        results: list[dict[str, Any]] = orjson.loads(self.results_json())
        return results

    def results_json(self) -> bytes:
        """`results()` as JSON, made without a Python object for each die."""
        results = self._layout().results(self.totals)
        # In pieces, since orjson leaves kilobytes of spare room in each round's `changed`, and in its output.
        throws_a_round = sum(pool.faces.size for pool in self._pools) // self.rounds
        rounds_at_once = max(1, _THROWS_AT_ONCE // (_ROUND_OVERHEAD + throws_a_round))
        if self.rounds <= rounds_at_once:
            return _to_json(list(results))
        out = io.BytesIO()
        while some := list(islice(results, rounds_at_once)):
            out.write(b"," if out.tell() else b"[")
            out.write(memoryview(_to_json(some))[1:-1])
        out.write(b"]")
        return out.getvalue()

    def _each_result(self) -> Iterator[dict[str, Any]]:
        """`results()` one round at a time, since a million changed dice at once would take 300 MB."""
        return (orjson.loads(_to_json(result)) for result in self._layout().results(self.totals))

    def _counts_by_die(self) -> dict[tuple[int, bool], NDArray[np.int64]]:
        """`face_counts()` by sides and whether the die is a Fate die. Migration 0002 calls it too."""
        counts: dict[tuple[int, bool], NDArray[np.int64]] = {}
        for pool in self._pools:
            if pool.faces.size and not (pool.dice.unique or pool.dice.custom):
                die = pool.dice.sides, pool.dice.fate
                counts[die] = counts.get(die, 0) + np.bincount(pool.faces, minlength=pool.dice.sides + 1)[1:]
        return counts

    def _layout(self) -> Layout:
        if self._laid_out is None:
            self._laid_out = Layout(self._pools)
        return self._laid_out


def roll(
    notation: str | Notation,
    rounds: int = 1,
    *,
    server_seed: bytes | None = None,
    client_seeds: Sequence[bytes] = (),
    held: Sequence[tuple[int, int]] = (),
    strict: bool = True,
) -> Roll:
    """Throw the notation `rounds` times, or raise `NotationError`.

    The dice follow from the 32-byte seeds; without `server_seed` the operating system gives a fresh
    one. `held` is `(position, face)` pairs, from an earlier roll's `first_faces()`, for dice that
    stay as they are. Bad seeds or holds raise `ValueError`. Text is read as by `parse`, with `strict`.
    """
    if isinstance(notation, str):
        notation = parse(notation, strict=strict)
    notation.check_rounds(rounds)
    if server_seed is None:
        server_seed = os.urandom(SEED_BYTES)
    draw = partial(draw_faces, keystream(stream_key(server_seed, client_seeds)))
    evaluation = _Evaluation(rounds, draw, _held_by_term(notation, rounds, held) if held else None)
    totals = evaluation.totals(notation._tree)
    totals.setflags(write=False)
    return Roll(notation, server_seed, evaluation.pools, totals)


def roll_each(notation: Notation, rounds: int, server_seeds: Sequence[bytes]) -> list[Roll]:
    """What `roll` gives for each seed. Dice that no rule changes are worked out as one roll's rounds."""
    if (
        len(server_seeds) == 1
        or not notation.holdable
        or any(term.clamps for term in dice_terms(notation._tree))
    ):
        return [roll(notation, rounds, server_seed=seed) for seed in server_seeds]
    notation.check_rounds(rounds)
    keys = [stream_key(seed, ()) for seed in server_seeds]
    evaluation = _Evaluation(rounds * len(keys), partial(draw_from_each, list(map(keystream, keys))), None)
    totals = evaluation.totals(notation._tree)
    totals.setflags(write=False)
    return [
        Roll(
            notation,
            seed,
            [pool.part(first, rounds) for pool in evaluation.pools],
            totals[first : first + rounds],
        )
        for seed, first in zip(server_seeds, range(0, totals.size, rounds), strict=True)
    ]


def total_of(node: Node, terms: Iterator[list[int]]) -> int:
    """The value of a tree in one round, given the dice that each of its terms shows."""
    return _Recount(terms).totals(node).item()


def _to_json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def _check_holdable(notation: Notation, rounds: int) -> None:
    if rounds != 1 or not notation.holdable:
        raise ValueError(
            "Dice can be held only in a roll of one round with no reroll, explosion, rolled count or u."
        )


def _held_by_term(notation: Notation, rounds: int, held: Sequence[tuple[int, int]]) -> list[dict[int, int]]:
    _check_holdable(notation, rounds)
    places = [(number, index) for number, term in enumerate(notation.terms) for index in range(term.count)]
    by_term: list[dict[int, int]] = [{} for _ in notation.terms]
    for position, face in held:
        if type(position) is not int or not 0 <= position < len(places):
            raise ValueError(f"A held position must be a whole number from 0 to {len(places) - 1}.")
        number, index = places[position]
        sides = notation.terms[number].sides
        if type(face) is not int or not 1 <= face <= sides:
            raise ValueError(
                f"The face held at position {position} must be a whole number from 1 to {sides}."
            )
        if index in by_term[number]:
            raise ValueError(f"Position {position} is held twice.")
        by_term[number][index] = face
    if len(held) == len(places):
        raise ValueError("Holding every die leaves nothing to throw.")
    return by_term


class _Evaluation:
    """One walk over the tree from left to right, which is the order in which its terms draw."""

    def __init__(self, rounds: int, draw: Draw, held: list[dict[int, int]] | None) -> None:
        self.pools: list[Pool] = []
        self._rounds = rounds
        self._draw = draw
        self._held = held

    def totals(self, node: Node) -> Totals:
        match node:
            case DiceTerm():
                return self._throw(node).totals()
            case tree.Alike():
                return self._throw(node.operand).most_alike()
            case tree.Number():
                return np.array(node.value, np.int64).repeat(self._rounds)
            case tree.Sum():
                return reduce(np.add, map(self.totals, node.operands))
            case tree.Negation():
                return -self.totals(node.operand)
            case tree.Product():
                return self._product(node)
            case tree.Quotient():
                return divide(self.totals(node.dividend), self.totals(node.divisor), node.rounding)
            case tree.Absolute():
                return np.abs(self.totals(node.operand))
            case tree.Extreme():
                return reduce(
                    np.minimum if node.function == "min" else np.maximum, map(self.totals, node.operands)
                )
            case tree.Group():
                return self._group(node)
            case tree.Check():
                return np.asarray(node.comparison.matches(self.totals(node.operand)), np.int64)

    def _throw(self, dice: DiceTerm) -> Pool:
        if dice.rolled:
            edges = edges_of(self.totals(dice.rolled))
        else:
            edges = np.arange(0, self._rounds * dice.count + 1, dice.count)
        self.pools.append(throw(dice, edges, self._draw, self._held[len(self.pools)] if self._held else {}))
        return self.pools[-1]

    def _product(self, node: tree.Product) -> Totals:
        totals = self.totals(node.first)
        for symbol, operand in node.steps:
            totals = totals * self.totals(operand) if symbol == "*" else divide(totals, self.totals(operand))
        return totals

    def _group(self, node: tree.Group) -> Totals:
        columns, pools = [], []
        for member in node.members:
            first = len(self.pools)
            columns.append(self.totals(member))
            pools.append(self.pools[first:])
        members = np.stack(columns, axis=1)
        if node.selection:
            # Ranks order the members as their totals do, and are small enough for the selection's sort keys.
            ranks = np.unique(members.ravel(), return_inverse=True)[1]
            edges = np.arange(0, members.size + 1, len(columns))
            dropped = select(node.selection, ranks, edges).reshape(members.shape)
            members[dropped] = 0
            for rounds, member_pools in zip(dropped.T, pools, strict=True):
                for pool in member_pools:
                    pool.drop_rounds(rounds)
        totals: Totals = members.sum(axis=1)
        return totals


class _Recount(_Evaluation):
    """The same walk over dice that lie on the table already."""

    def __init__(self, terms: Iterator[list[int]]) -> None:
        super().__init__(1, partial(draw_faces, bytes), None)
        self._terms = terms

    def _throw(self, dice: DiceTerm) -> Pool:
        if dice.rolled:
            self.totals(dice.rolled)  # Its dice come first.
        values = np.array(next(self._terms), np.int64)
        edges = np.array([0, values.size])
        dropped = select(dice.selection, values, edges) if dice.selection else None
        return Pool(dice, values, values, edges, dropped=dropped)
