"""Plans for keeping or dropping among like dice, a group, or dice that grow, each by its cheapest method."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

from terning.dice.probability import plans
from terning.dice.probability.distribution import INFINITY, Distribution, TotalSpan
from terning.dice.probability.faces import NEGLIGIBLE, Faces, depth
from terning.dice.probability.plans import STEP, Plan, Shape, packing_seconds, power_seconds, product_seconds
from terning.dice.probability.selection import Candidates, Series, drop, keep, one_die
from terning.dice.tree import DiceTerm, Keep, Selection

_COUNTING_RANKS = 7  # success, double and failure each cut the values in at most two places

_SERIES = 10 * STEP  # to make one series, however short
_TERM = 3 * STEP  # to find where a product of two coefficients goes


def plan_like_dice(dice: DiceTerm, selection: Selection, value: Plan) -> Plan:
    """A fixed number of like dice, each of whose values is `value`."""
    turns = dice.turns
    ranks = value.shape.totals
    if turns:
        # Past its targets a count cannot tell values apart, which settles the rest of a compounding die.
        value = plans.transform(value, TotalSpan.around(turns).nearest)
        ranks = min(ranks, _COUNTING_RANKS)
    scores = value.shape.span.image(dice.score, turns)
    bits = value.shape.bits * dice.count
    method = _cheapest(_Outline(ranks, scores, bits, dice.count), selection)

    def run() -> Distribution:
        die = value.run()
        pool = Candidates(
            [die.ways], dice.score, lambda one, _: one[0] ** dice.count, dice.count, die.outcomes**dice.count
        )
        if die.rest and turns:
            rest: TotalSpan | None = _times(die.span.image(dice.score, turns), dice.kept)
        else:
            rest = _rest([die] * dice.count, [0], selection)
        return Distribution.of(method.run(pool), pool.outcomes, rest)

    shape = Shape.of(_times(scores, dice.kept), 1, bits, math.pow(ranks, min(dice.kept, 20)))
    return Plan(shape, value.seconds + method.seconds, run)


def plan_group(members: Sequence[Plan], selection: Selection | None) -> Plan:
    lowest, highest = selection.drops(len(members)) if selection else (0, 0)
    if selection is None or lowest == highest == 0:
        return plans.add_all(members)
    if len(members) - 1 in (lowest, highest):
        return plans.extreme(members, highest=lowest > 0)
    shapes = [member.shape for member in members]
    values = TotalSpan.around(end for shape in shapes for end in shape.span)
    bits = sum(shape.bits for shape in shapes)
    ranks = Shape.of(values, 1, bits, sum(shape.totals for shape in shapes)).totals
    method = _cheapest(_Outline(ranks, values, bits, len(members), members=len(members)), selection)

    def run() -> Distribution:
        thrown = [member.run() for member in members]
        outcomes = math.prod(member.outcomes for member in thrown)
        pool = Candidates([member.ways for member in thrown], int, _together, len(thrown), outcomes)
        return Distribution.of(method.run(pool), outcomes, _rest(thrown, range(len(thrown)), selection))

    span = _selected([shape.span for shape in shapes], selection)
    shape = Shape.of(span, 1, bits, math.pow(ranks, min(len(members) - lowest - highest, 20)))
    return Plan(shape, sum(member.seconds for member in members) + method.seconds, run)


def _together(members: list[Series], _blank: Series) -> Series:
    return reduce(operator.mul, members)


def _times(span: TotalSpan, count: int) -> TotalSpan:
    return TotalSpan.around(end * count for end in span)


def _selected(spans: list[TotalSpan], selection: Selection) -> TotalSpan:
    """Raising any member never lowers the selected sum, so its ends come from the members' ends."""
    lowest, highest = selection.drops(len(spans))
    return TotalSpan.around(
        sum(sorted(ends)[lowest : len(spans) - highest]) for ends in zip(*spans, strict=True)
    )


def _rest(members: list[Distribution], unlike: Sequence[int], selection: Selection) -> TotalSpan | None:
    """Where the total lies when any member is uncounted. Of like members it is enough to try one."""
    rests = [(index, rest) for index in unlike if (rest := members[index].rest)]
    if not rests:
        return None
    spans = [members[index].span for index in unlike] * (len(members) // len(unlike))
    cases = (_selected([*spans[:index], rest, *spans[index + 1 :]], selection) for index, rest in rests)
    return TotalSpan.around(end for case in cases for end in case)


def plan_growing(dice: DiceTerm, selection: Selection, faces: Faces) -> Plan:
    """Dice whose explosions join the pool. Each begins a chain, followed to a fixed length."""
    assert dice.explosion is not None
    explodes = dice.explosion.trigger.matches(faces.values)
    again = explodes & (not dice.explosion.once)
    first, later = faces.clamped(dice), faces.less(dice.explosion.penetrate).clamped(dice)
    stops, goes = later.where(~again), later.where(again)
    kinds = [first.where(~explodes), first.where(explodes), stops, goes]

    keeps = isinstance(selection, Keep)
    selected = selection.count if isinstance(selection, Keep) else selection.lowest + selection.highest
    # Once a chain has as many equal dice as are kept, more of them change nothing: the count is exact.
    saturates = keeps and bool(goes) and goes.span.low == goes.span.high
    length = selected if goes else 0
    if goes and not saturates:
        length = max(length, depth(1, goes.weight / faces.weight, NEGLIGIBLE / dice.count))
    scale = stops.weight if saturates else 1
    chain = partial(_chain, length=length, weight=faces.weight, scale=scale, saturates=saturates)
    places = dice.count * (length + 2)

    values = TotalSpan.around([*first.span, *later.span])
    scores = values.image(dice.score, dice.turns)
    ranks = min(len(faces) * (1 + dice.explosion.penetrate), values.high - values.low + 1)
    ranks = min(ranks, _COUNTING_RANKS) if dice.success else ranks
    scores = scores if keeps else TotalSpan.around([*scores, 0])
    bits = places * math.log2(faces.weight) + dice.count * math.log2(scale)
    method = _cheapest(_Outline(ranks, scores, bits, places, chain=length + 2), selection)

    def assemble(one_of_each: list[Series], blank: Series) -> Series:
        return chain(one_of_each, blank) ** dice.count

    def run() -> Distribution:
        outcomes = faces.weight**places * scale**dice.count
        ways = [kind.ways() for kind in kinds]
        pool = Candidates(ways, dice.score, assemble, places, outcomes, has_blanks=True)
        counted = Distribution.of(method.run(pool), outcomes)
        if saturates or not goes:
            return counted.reduced() if saturates else counted
        # Longer chains only repeat dice. Kept, those reach nothing new; undropped, they add up without end.
        (low, high), (least, most) = counted.counted, goes.scored(dice).span
        if not keeps:
            low, high = -INFINITY if least < 0 else low, INFINITY if most > 0 else high
        return Distribution.of(counted.ways, outcomes, TotalSpan(low, high))

    shape = Shape.of(_times(scores, selected if keeps else places - selected), 1, bits)
    ranking = 25 * STEP * len(faces)
    return Plan(shape, ranking + method.seconds, run)


def _chain(
    kinds: list[Series], blank: Series, length: int, weight: int, scale: int, saturates: bool
) -> Series:
    """One die with all that it earns, filled up with blanks to `length + 2` places.

    When the chain saturates its longest case stands for all longer ones too. That case's probability
    has the weight of the stopping faces in its denominator, so every other case is multiplied by it.
    """
    first_stop, first_go, stop, go = kinds
    blank = blank.scaled(weight)
    extra = Series.throw(blank.limits, weight if saturates else 1)
    blanks = Series.throw(blank.limits, scale)
    for _ in range(length):
        blanks *= blank
        extra = extra * go + blanks
    return first_stop * blanks * blank + first_go * stop * extra


@dataclass(frozen=True, slots=True)
class _Outline:
    """As much of a `Candidates` as its price depends on."""

    ranks: int
    scores: TotalSpan
    bits: float
    places: int
    members: int = 0
    """How many unlike members a group has."""
    chain: int = 0
    """The places in each chain of a growing pool."""

    @property
    def die_bits(self) -> float:
        """The length of one die, packed."""
        return (self.scores.high - self.scores.low) * (self.bits + 1)


class _Method(NamedTuple):
    seconds: float
    run: Callable[[Candidates], dict[int, int]]


def _cheapest(pool: _Outline, selection: Selection) -> _Method:
    lowest, highest = selection.drops(pool.places)
    kept = pool.places - lowest - highest
    if pool.chain:
        # Blanks are not ranked, so in a growing pool keeping and dropping cannot stand in for each other.
        if not isinstance(selection, Keep):
            return _drop(pool, lowest, highest)
        return _one_die(pool, 1, selection.highest) if kept == 1 else _keep(pool, kept, selection.highest)
    if kept == 1:
        return _one_die(pool, min(lowest, highest) + 1, highest <= lowest)
    if lowest and highest:
        return _drop(pool, lowest, highest)
    return min(_keep(pool, kept, lowest > 0), _drop(pool, lowest, highest), key=lambda way: way.seconds)


def _one_die(pool: _Outline, position: int, highest_first: bool) -> _Method:
    each = _assembly_seconds(
        pool, position, position, pool.bits / pool.places, pool.bits, scores_between=True
    )
    each += 8 * STEP + pool.bits * 1e-9
    return _Method(pool.ranks * each, partial(one_die, position=position, highest_first=highest_first))


def _keep(pool: _Outline, count: int, highest: bool) -> _Method:
    # At the average cut half of the ranks are packed, and the average term holds half of the dice.
    die, result = pool.die_bits / 2, pool.die_bits * count / 2 + pool.bits
    each = _assembly_seconds(pool, count, count, die, result / 2, scores_between=False)
    each += count * 4 * product_seconds(result, 0)
    seconds = pool.ranks * each + _unpacking_seconds(pool, count)
    return _Method(seconds, partial(keep, count=count, highest=highest))


def _drop(pool: _Outline, lowest: int, highest: int) -> _Method:
    both_ends = lowest > 0 and highest > 0
    slices = pool.ranks * (pool.ranks + 1) // 2 if both_ends else pool.ranks
    terms, degree = max(lowest, 1) * max(highest, 1), lowest + highest - both_ends
    filled = 2 / 3 if both_ends else 1 / 2  # how far the packed ranks reach in the average slice
    filled = 1 if pool.chain else filled
    die, result = pool.die_bits * filled, pool.die_bits * filled * pool.places + pool.bits
    each = _assembly_seconds(pool, terms, degree, die, result, scores_between=True)
    each += terms * (8 if both_ends else 4) * product_seconds(pool.die_bits * pool.places, 0)
    seconds = slices * each + _unpacking_seconds(pool, pool.places)
    return _Method(seconds, partial(drop, lowest=lowest, highest=highest))


def _unpacking_seconds(pool: _Outline, dice: int) -> float:
    return packing_seconds(TotalSpan(0, (pool.scores.high - pool.scores.low) * dice), 1, pool.bits)


def _assembly_seconds(
    pool: _Outline, terms: int, degree: int, die: float, result: float, scores_between: bool
) -> float:
    """The time to assemble the pool at one cut, in `terms` terms with fewer than `degree` dice beyond it.

    `die` and `result` are the typical lengths of a packed die and of a coefficient. Either the dice
    between the cuts are the packed ones, or those beyond.
    """
    count_bits = pool.bits / pool.places
    if pool.members:
        with_die = product_seconds(result / 2 if scores_between else result, die)
        with_count = product_seconds(result / 2 if scores_between else result, count_bits)
        products = terms * (with_die + 2 * with_count + 2 * _TERM)
        return pool.members * (2 * _SERIES + 6 * STEP) + (pool.members - 1) * products
    one = die * pool.chain if scores_between and pool.chain else die
    # The power: a table of what lies beyond the cut, then each row times a power of what lies between.
    if scores_between:
        seconds = power_seconds(result) + (degree - 1) * product_seconds(result, one)
        seconds += terms * product_seconds(result, count_bits * degree / 2)
        seconds += degree * product_seconds(result, 0)
    else:
        seconds = max(degree - 2, 0) * product_seconds(result, die)
        seconds += terms * product_seconds(result, pool.bits) + power_seconds(pool.bits)
    seconds += 5 * _SERIES + degree * _SERIES + 2 * terms * _TERM
    if not pool.chain:
        return seconds
    # A chain has every term, where a die has three, so each row of that table is a full product.
    seconds += pool.chain * (3 * _SERIES + terms * (3 * _TERM + product_seconds(min(one, result), die)))
    if scores_between:
        rows = product_seconds(min(one * degree / 2, result), one) + _TERM
        return seconds + terms * degree * (terms * rows / 6 + product_seconds(result, one * degree / 2) / 2)
    rows = product_seconds(result / 2, result / 2) + 3 * _TERM
    return seconds + terms * terms * (degree * rows / 6 + product_seconds(result, pool.bits) / 2)
