"""Thrown dice as flat arrays over all rounds: a `Pool` for each term, and a `Layout` of them side by side.

Loops run per pass over an array, never per die.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import Any, TypeAlias

import numpy as np
import orjson
from numpy.typing import NDArray

from terning.dice.tree import DiceTerm, Selection

Values: TypeAlias = NDArray[np.int32 | np.int64]
# Those with an item for every die or throw are 32 bits wide, which halves the costliest roll's memory.
Indices: TypeAlias = NDArray[np.int64 | np.int32]
Mask: TypeAlias = NDArray[np.bool_]

Draw: TypeAlias = Callable[[int, int], NDArray[np.int32]]
"""Gives the stream's next so many faces of a die with so many sides."""

_MOST_PAIRED = 32  # With more dice than this, sorting them is quicker than comparing every pair.


@dataclass(slots=True)
class History:
    """How the dice of a pool came by their values."""

    thrown: Values
    """Every value thrown, held ones included, in the order of throwing."""
    die: Indices
    """For each of those, the index in the pool of the die that it was thrown for."""
    changed: Mask
    """For each die of the pool, whether it was rerolled, compounded, penetrated or clamped."""


@dataclass(slots=True)
class Pool:
    """The dice of one term in flat arrays: round 1's dice, then round 2's, and so on."""

    dice: DiceTerm
    faces: Values
    """What was drawn from the stream, in order."""
    values: Values
    edges: Indices
    """Round r has the dice from `edges[r]` up to `edges[r + 1]`."""
    history: History | None = None
    dropped: Mask | None = None

    @property
    def sizes(self) -> Indices:
        return self.edges[1:] - self.edges[:-1]

    def totals(self) -> NDArray[np.int64]:
        scores = self.dice.score(self.values)
        if not self.dice.rolled:
            return _sum_rounds(scores, self.edges[:-1], self.dropped)
        sums, has_dice = np.zeros(self.sizes.size, np.int64), self.sizes > 0
        sums[has_dice] = _sum_rounds(scores, self.edges[:-1][has_dice], self.dropped)
        return sums

    def most_alike(self) -> NDArray[np.int64]:
        """For each round, the most dice that show one value. All rounds must have as many dice."""
        rows = self.values.reshape(-1, self.dice.count)
        if self.dice.count <= _MOST_PAIRED:
            columns = rows.T.copy()
            seen = np.ones(columns.shape, np.uint8)
            for distance in range(1, self.dice.count):
                seen[distance:] += columns[distance:] == columns[:-distance]
            return np.asarray(seen.max(axis=0), np.int64)
        ordered = np.sort(rows).ravel()
        begins = np.concatenate(([True], ordered[1:] != ordered[:-1], [True]))
        begins[self.edges] = True
        runs = begins.nonzero()[0]
        return np.maximum.reduceat(np.diff(runs), runs.searchsorted(self.edges[:-1]), dtype=np.int64)

    def part(self, first: int, rounds: int) -> "Pool":
        """Some of the rounds, where no die has changed and all rounds have as many."""
        own = slice(first * self.dice.count, (first + rounds) * self.dice.count)
        dropped = None if self.dropped is None else self.dropped[own]
        return Pool(self.dice, self.faces[own], self.values[own], self.edges[: rounds + 1], dropped=dropped)

    def drop_rounds(self, rounds: Mask) -> None:
        dropped = rounds.repeat(self.sizes)
        self.dropped = dropped if self.dropped is None else self.dropped | dropped


def _sum_rounds(values: NDArray[Any], starts: Indices, dropped: Mask | None) -> NDArray[np.int64]:
    """The sum of each round that begins at one of `starts`. Each must have a die."""
    return np.add.reduceat(values if dropped is None else values * ~dropped, starts, dtype=np.int64)


def _values_of(dice: DiceTerm, faces: Values) -> Values:
    """What these faces, as drawn, show."""
    if isinstance(dice.values, tuple):
        return np.array((0, *dice.values), np.int32).take(faces)
    return faces + (dice.values[0] - 1) if dice.values else faces


def throw(dice: DiceTerm, edges: Indices, draw_faces: Draw, held: Mapping[int, int]) -> Pool:
    """Throw the term, with the dice that `edges` gives each round.

    `held` gives faces, as once drawn, by index in the term; those dice draw nothing.
    """
    if dice.unique:
        return _deal(dice, edges.size - 1, draw_faces)
    faces = first = draw_faces(edges.item(-1) - len(held), dice.sides)
    if held:
        indices = sorted(held)
        first = np.insert(faces, np.array(indices) - np.arange(len(held)), [held[index] for index in indices])
    pool = Pool(dice, faces, _values_of(dice, first), edges)
    if dice.reroll or dice.explosion:
        _place_extras(pool, *_repeat(pool, draw_faces))
    if dice.clamps:
        _clamp(pool)
    if dice.selection:
        pool.dropped = select(dice.selection, pool.values, pool.edges)
    return pool


def _deal(dice: DiceTerm, rounds: int, draw_faces: Draw) -> Pool:
    """Throw dice that all differ: the first steps of a Fisher-Yates shuffle of each round's faces."""
    decks = np.tile(np.arange(1, dice.sides + 1, dtype=np.int32), rounds)
    starts = np.arange(0, decks.size, dice.sides)
    faces, values = np.empty((2, dice.count, rounds), np.int32)
    for dealt in range(dice.count):
        faces[dealt] = draw_faces(rounds, dice.sides - dealt)
        picked = starts + (faces[dealt] + (dealt - 1))
        values[dealt] = decks[picked]
        decks[picked] = decks[dealt :: dice.sides]
    return Pool(dice, faces.ravel(), values.T.ravel(), np.arange(0, values.size + 1, dice.count))


def _repeat(pool: Pool, draw_faces: Draw) -> tuple[History, int, Indices]:
    """Reroll and explode, batch by batch. Dice are numbered in the order that they reach the table.

    Gives the history, how many dice came first, and which of those each die descends from.
    """
    dice, explosion, originals = pool.dice, pool.dice.explosion, pool.values.size
    batch, numbered = pool.faces.copy(), 0
    thrown, thrown_for = [pool.faces], [np.arange(originals, dtype=np.int32)]
    batches, ancestors = [batch], [thrown_for[0]]
    # Whether each face is rerolled, so that a pass costs the same for any number of triggers.
    rerolled = np.zeros(dice.sides + 1, bool)
    if dice.reroll:
        rerolled[1:] = dice.reroll.matches(_values_of(dice, np.arange(1, dice.sides + 1)))

    def draw(for_dice: Indices) -> Values:
        thrown.append(draw_faces(for_dice.size, dice.sides))
        thrown_for.append(for_dice.astype(np.int32))
        return thrown[-1]

    while batch.size:
        if dice.reroll:
            again = rerolled.take(batch).nonzero()[0]
            while again.size:
                batch[again] = fresh = draw(again + numbered)
                again = again[:0] if dice.reroll.once else again[rerolled.take(fresh)]
        if explosion is None or (explosion.once and numbered):
            break
        numbered += batch.size
        ancestors.append(ancestors[-1][explosion.trigger.matches(_values_of(dice, batch))])
        batches.append(batch := draw(np.arange(numbered, numbered + ancestors[-1].size)).copy())

    pool.faces = np.concatenate(thrown)
    history = History(_values_of(dice, pool.faces), np.concatenate(thrown_for), np.empty(0, bool))
    pool.values, pool.history = _values_of(dice, np.concatenate(batches)), history
    return history, originals, np.concatenate(ancestors)


def _place_extras(pool: Pool, history: History, originals: int, ancestors: Indices) -> None:
    """Give each extra die its place: inside the die that it descends from, or last in that die's round."""
    explosion = pool.dice.explosion
    history.changed = np.bincount(history.die) > 1
    if explosion is None:
        return
    if explosion.penetrate:
        pool.values[originals:] -= 1
        history.changed[originals:] = True
    if explosion.compound:
        # A long chain of a die's own values can pass 32 bits.
        values, extras = pool.values[:originals].astype(np.int64), ancestors[originals:]
        np.add.at(values, extras, pool.values[originals:].astype(np.int64))
        pool.values = values
        history.die, history.changed = ancestors[history.die], history.changed[:originals]
        history.changed[extras] = True
    else:
        sizes = pool.sizes
        rounds = np.arange(sizes.size, dtype=np.int32).repeat(sizes).take(ancestors)
        order = order_by_round(rounds)
        pool.values, pool.edges = pool.values[order], edges_of(np.bincount(rounds, minlength=sizes.size))
        history.die, history.changed = inverse(order)[history.die], history.changed[order]


def _clamp(pool: Pool) -> None:
    natural, pool.values = pool.values, pool.dice.clamp_all(pool.values)
    clamped = pool.values != natural
    if pool.history is None:
        pool.history = History(natural, np.arange(natural.size, dtype=np.int32), clamped)
    else:
        pool.history.changed |= clamped


def select(selection: Selection, values: NDArray[Any], edges: Indices) -> Mask:
    """Which values the selection drops in each round. Among equal values the later goes first."""
    lowest, highest = selection.drops(edges[1:] - edges[:-1])
    dropped = _mark_lowest(values, edges, lowest)
    if np.count_nonzero(highest):
        # What has gone as lowest must not go as highest too, even when all are equal.
        dropped |= _mark_lowest(np.where(dropped, 1 - values.min(), -values), edges, highest)
    return dropped


def _mark_lowest(values: NDArray[Any], edges: Indices, count: Indices | int) -> Mask:
    marked = np.zeros(values.size, bool)
    if not np.count_nonzero(count):
        return marked
    sizes = edges[1:] - edges[:-1]
    starts = edges[:-1].astype(np.int32).repeat(sizes)
    places = np.arange(values.size, dtype=np.int32) - starts
    # One plain sort orders all rounds at once, on keys that hold round, value and place from the end.
    place_bits = int(sizes.max()).bit_length()
    last = (1 << place_bits) - 1
    lowest = int(values.min())
    keys = (np.arange(sizes.size) * (int(values.max()) - lowest + 1) - lowest).repeat(sizes)
    keys += values
    keys <<= place_bits
    keys |= last - places
    keys.sort()
    keys &= last
    marked[starts + last - keys] = places < np.full(sizes.size, count, np.int32).repeat(sizes)
    return marked


def order_by_round(rounds: Indices) -> Indices:
    """The order that groups dice by round and otherwise leaves them as they are."""
    return rounds.astype(np.uint16).argsort(kind="stable")  # 16 bits get NumPy's linear radix sort


def inverse(order: Indices) -> Indices:
    places = np.empty(order.size, np.int32)
    places[order] = np.arange(order.size, dtype=np.int32)
    return places


def edges_of(sizes: Indices) -> Indices:
    return np.concatenate(([0], sizes.cumsum()))


class Layout:
    """Flat arrays like a `Pool`'s, in which each round holds its terms' dice from left to right."""

    def __init__(self, pools: list[Pool]) -> None:
        self._pools = pools
        self._sizes = [pool.sizes for pool in pools]
        self._order: Indices | None = None
        self.edges = pools[0].edges
        if len(pools) > 1:
            rounds = np.arange(self.edges.size - 1)
            self._order = order_by_round(np.concatenate([rounds.repeat(sizes) for sizes in self._sizes]))
            self.edges = sum((pool.edges for pool in pools[1:]), self.edges)
        self.values: Values = self._merge([pool.values for pool in pools])
        self.dropped = self._merge_masks([pool.dropped for pool in pools])
        self.sums: list[int] = _sum_rounds(self.values, self.edges[:-1], self.dropped).tolist()

    def counted(self) -> Values:
        return self.values if self.dropped is None else self.values[~self.dropped]

    def results(self, totals: NDArray[np.int64]) -> Iterator[dict[str, Any]]:
        """Each round's result, made of arrays and JSON fragments for orjson to write."""
        values = self.values
        columns = zip(
            pairwise(self.edges.tolist()),
            zip(*(sizes.tolist() for sizes in self._sizes), strict=True),
            self._dropped_positions(),
            self._changes(),
            self.sums,
            totals.tolist(),
            strict=False,
        )
        return (
            {
                "dice": values[start:end],
                "per_term": per_term,
                "dropped": dropped,
                "changed": changed,
                "sum": dice_sum,
                "total": total,
            }
            for (start, end), per_term, dropped, changed, dice_sum, total in columns
        )

    def _merge(self, arrays: list[NDArray[Any]]) -> NDArray[Any]:
        return arrays[0] if self._order is None else np.concatenate(arrays)[self._order]

    def _merge_masks(self, masks: list[Mask | None]) -> Mask | None:
        if all(mask is None for mask in masks):
            return None
        pairs = zip(masks, self._pools, strict=True)
        return self._merge(
            [np.zeros(pool.values.size, bool) if mask is None else mask for mask, pool in pairs]
        )

    def _locate(self, mask: Mask) -> tuple[Indices, Iterator[tuple[int, int]]]:
        """Each marked die's position in its round, and each round's stretch of those positions."""
        indices = mask.nonzero()[0]
        cuts = indices.searchsorted(self.edges)
        indices -= self.edges[:-1].astype(np.int32).repeat(cuts[1:] - cuts[:-1])
        return indices.astype(np.int32), pairwise(cuts.tolist())

    def _dropped_positions(self) -> Iterable[Any]:
        if self.dropped is None:
            return repeat(())
        positions, stretches = self._locate(self.dropped)
        return (positions[start:end] for start, end in stretches)

    def _changes(self) -> Iterable[Any]:
        changed = self._merge_masks([pool.history.changed if pool.history else None for pool in self._pools])
        if changed is None:
            return repeat(())
        thrown, cuts = self._thrown_for(changed)
        positions, stretches = self._locate(changed)

        def changes(start: int, end: int) -> orjson.Fragment:
            # Serialised round by round, since a million of these dicts at once would take 300 MB.
            drawn = thrown[cuts[start] : cuts[end]].tolist()
            spans = pairwise((cuts[start : end + 1] - cuts[start]).tolist())
            dice = zip(positions[start:end].tolist(), spans, strict=True)
            encoded = orjson.dumps([{"position": at, "drawn": drawn[a:b]} for at, (a, b) in dice])
            # Decoding copies it out of orjson's buffer, which can be thirty times as large.
            return orjson.Fragment(encoded.decode())

        return (changes(start, end) if start < end else () for start, end in stretches)

    def _thrown_for(self, changed: Mask) -> tuple[Values, Indices]:
        """All that was thrown for the changed dice, die by die, and the edges between the dice."""
        # Each step replaces the last one's array, since at two million throws each takes 16 MB.
        thrown, die = map(np.concatenate, zip(*self._histories(), strict=True))
        if self._order is not None:
            die = inverse(self._order)[die]
        thrown = thrown[die.argsort(kind="stable")]
        return thrown, edges_of(np.bincount(die, minlength=changed.size)[changed]).astype(np.int32)

    def _histories(self) -> Iterator[tuple[Values, Indices]]:
        """For each term, what was thrown for its changed dice, and for which die among all the terms'."""
        offset = 0
        for pool in self._pools:
            if pool.history:
                wanted = pool.history.changed[pool.history.die]
                yield pool.history.thrown[wanted], pool.history.die[wanted] + offset
            offset += pool.values.size
