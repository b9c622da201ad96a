"""Plans for the three sorts of pool to keep or drop from: like dice, a group, and dice that grow."""

import math
import operator
from collections.abc import Sequence
from functools import partial, reduce

from terning.dice.counting import arithmetic
from terning.dice.counting.distribution import INFINITY, Distribution, TotalSpan
from terning.dice.counting.explosions import NEGLIGIBLE, depth
from terning.dice.counting.faces import Faces
from terning.dice.counting.methods import Outline, cheapest
from terning.dice.counting.plan import STEP, Plan, Shape
from terning.dice.counting.selection import Candidates
from terning.dice.counting.series import Series
from terning.dice.syntax.tree import DiceTerm, Keep, Selection

_COUNTING_RANKS = 7  # success, double and failure each cut the values in at most two places


def plan_alike(dice: DiceTerm, selection: Selection, value: Plan) -> Plan:
    """A fixed number of like dice, each of whose values is `value`."""
    turns = dice.turns
    ranks = value.shape.totals
    if turns:
        # Past its targets a count cannot tell values apart, which settles the rest of a compounding die.
        value = arithmetic.transform(value, TotalSpan.around(turns).nearest)
        ranks = min(ranks, _COUNTING_RANKS)
    scores = value.shape.span.image(dice.score, turns)
    bits = value.shape.bits * dice.count
    method = cheapest(Outline(ranks, scores, bits, dice.count), selection)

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
        return arithmetic.add_all(members)
    if len(members) - 1 in (lowest, highest):
        return arithmetic.extreme(members, highest=lowest > 0)
    shapes = [member.shape for member in members]
    values = TotalSpan.around(end for shape in shapes for end in shape.span)
    bits = sum(shape.bits for shape in shapes)
    ranks = Shape.of(values, 1, bits, sum(shape.totals for shape in shapes)).totals
    method = cheapest(Outline(ranks, values, bits, len(members), members=len(members)), selection)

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
    method = cheapest(Outline(ranks, scores, bits, places, chain=length + 2), selection)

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
