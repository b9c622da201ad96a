import math
import pickle
from fractions import Fraction

import gmpy2
import icepool
import pytest
from hypothesis import assume, given
from icepool import d

from terning.dice import NotationError, odds, parse, roll
from terning.dice.probability import cost, plans
from tests.dice.examples import examples
from tests.dice.invariants import check_odds
from tests.dice.strategies import dice_terms, notations


def is_quick(notation):
    try:
        return cost(notation) < 0.02
    except NotationError:
        return False


@examples(400)
@given(dice_terms(max_count=3, max_sides=5).map(lambda text: parse(text, strict=False)))
@pytest.mark.slow
def test_a_dice_term_equals_enumeration(notation):
    assume(is_quick(notation))
    check_odds(notation)


@examples(150)
@given(notations(max_count=2, max_sides=4, depth=1))
@pytest.mark.slow
def test_an_expression_equals_enumeration(notation):
    assume(is_quick(notation))
    check_odds(notation)


@pytest.mark.parametrize("selection", ["", "kh1", "kh2", "kl2", "dl1", "dh2", "dh1dl1"])
@pytest.mark.parametrize("explosion", ["", "!5", "!!5", "!p5", "!!p5", "!o>=4"])
@pytest.mark.parametrize(
    ("reroll", "clamp", "count"), [("", "", ""), ("ro5", "min2max4", ""), ("rr2", "", ">=4ds5f1")]
)
@pytest.mark.slow
def test_each_mix_of_modifiers_equals_enumeration(reroll, explosion, clamp, selection, count):
    check_odds(parse(f"3d5{reroll}{explosion}{clamp}{selection} {count}"))


@pytest.mark.parametrize(
    ("notation", "oracle"),
    [
        ("40d6+3", lambda: 40 @ d(6) + 3),
        ("7d100-5d12", lambda: 7 @ d(100) - 5 @ d(12)),
        ("20d20kh10", lambda: d(20).highest(20, 10)),
        ("30d10kl4", lambda: d(10).lowest(30, 4)),
        ("25d8dl2", lambda: d(8).highest(25, 23)),
        ("12d12dh3dl2", lambda: d(12).pool(12)[2:-3].sum()),
        ("15d20dh7dl7", lambda: d(20).middle(15)),
        ("12d6ro<=2kh8", lambda: d(6).reroll([1, 2], depth=1).highest(12, 8)),
        ("20d10rr1min4", lambda: 20 @ d(10).reroll([1], depth="inf").clip(4)),
        ("40d10>=7f1", lambda: 40 @ d(10).map(lambda face: (face >= 7) - (face == 1))),
        ("10d6!o", lambda: 10 @ d(6).explode(depth=1)),
        ("9d10>=7ds10f1", lambda: 9 @ d(10).map(lambda face: (face >= 7) + (face == 10) - (face == 1))),
        ("6d49u", lambda: icepool.Deck(range(1, 50)).deal(6).sum()),
        ("17d20u", lambda: icepool.Deck(range(1, 21)).deal(17).sum()),
        ("25d{0,0,1,1,2}", lambda: 25 @ icepool.Die([0, 0, 1, 1, 2])),
        ("9d{-4..5}kh4", lambda: (d(10) - 5).highest(9, 4)),
        ("12d{-1000000,1,999}", lambda: 12 @ icepool.Die([-1000000, 1, 999])),
        ("200d{0,1000000}", lambda: 200 @ icepool.Die([0, 1000000])),
        ("alike(30d6)", lambda: d(6).pool(30).largest_count()),
        ("alike(7d100)", lambda: d(100).pool(7).largest_count()),
        ("alike(12d{0,0,0,1,1,2,7})", lambda: icepool.Die([0, 0, 0, 1, 1, 2, 7]).pool(12).largest_count()),
        ("alike(9d8ro1max6)", lambda: d(8).reroll([1], depth=1).clip(None, 6).pool(9).largest_count()),
        ("(3d6-3)d10", lambda: (3 @ d(6) - 3) @ d(10)),
        ("((1d4)d4)d4", lambda: (d(4) @ d(4)) @ d(4)),
        ("(2d10)d6>=4", lambda: (2 @ d(10)) @ d(6).map(lambda face: int(face >= 4))),
        ("(1d8+2)d6kh3", lambda: (d(8) + 2).map(lambda count: d(6).highest(count, 3))),
        ("30dF", lambda: 30 @ (d(3) - 2)),
        ("5d6*3d8/2d4", lambda: (5 @ d(6)) * (3 @ d(8)) // (2 @ d(4))),
        ("{3d6,2d10,1d20,4d4}kh2", lambda: icepool.highest(3 @ d(6), 2 @ d(10), d(20), 4 @ d(4), keep=2)),
    ],
)
def test_larger_dice_equal_icepool(notation, oracle):
    counted, die = odds(notation), oracle()
    assert {total: Fraction(ways, counted.outcomes) for total, ways in counted.ways.items()} == {
        total: Fraction(ways, die.denominator()) for total, ways in die.items()
    }


@pytest.mark.parametrize(
    ("notation", "oracle"),
    [
        ("10d6!", lambda: 10 @ d(6).explode(depth=22)),
        ("3d6!>=5", lambda: 3 @ d(6).explode([5, 6], depth=36)),
        ("(1d4-1)d6!", lambda: (d(4) - 1) @ d(6).explode(depth=22)),
        ("(min(1d6!,200))d2", lambda: d(6).explode(depth=34).clip(None, 200) @ d(2)),
        ("3d{-5,0,0,0,0,2}!", lambda: 3 @ icepool.Die([-5, 0, 0, 0, 0, 2]).explode(depth=22)),
        ("6d10!!kh3", lambda: d(10).explode(depth=17).highest(6, 3)),
        (
            "{1d8!,1d6!}kh1-1d4!",
            lambda: icepool.highest(*(d(n).explode(depth=22) for n in (8, 6))) - d(4).explode(depth=28),
        ),
    ],
)
def test_exploding_dice_equal_icepool(notation, oracle):
    counted, die = odds(notation), oracle()
    for total, chance in counted.probabilities.items():
        assert chance == pytest.approx(float(die.probability(total)), abs=1e-15)
        assert counted.at_least[total] == pytest.approx(float(die.probability(">=", total)), abs=1e-15)
    assert (counted.mean, counted.stdev) == pytest.approx((float(die.mean()), die.standard_deviation()))


def test_the_figures_from_school():
    two, three, four = odds("2d6"), odds("3d6"), odds("4T6")
    assert (two.outcomes, two.ways[7], two.ways[2], two.ways[12]) == (36, 6, 1, 1)
    assert (three.outcomes, *(three.ways[total] for total in (10, 11, 3, 18))) == (216, 27, 27, 1, 1)
    assert (odds("alike(5d6)=5").ways[1], odds("alike(5d6)=5").outcomes) == (6, 7776)
    assert odds("3T20").mean == 31.5
    assert max(four.ways, key=four.ways.get) == 14
    assert list(odds("1T6-5").ways) == [-4, -3, -2, -1, 0, 1]


def test_the_json():
    assert odds("2t2 + 1").as_json() == {
        "notation": "2d2+1",
        "min": 3,
        "max": 5,
        "mean": 4.0,
        "mean_exact": "4",
        "stdev": math.sqrt(0.5),
        "outcomes": "4",
        "truncated": False,
        "distribution": [
            {"total": 3, "ways": "1", "probability": 0.25, "at_least": 1.0},
            {"total": 4, "ways": "2", "probability": 0.5, "at_least": 0.75},
            {"total": 5, "ways": "1", "probability": 0.25, "at_least": 0.25},
        ],
    }


@pytest.mark.parametrize(("count", "sides"), [(100, 1000), (1000, 100)])
@pytest.mark.slow
def test_the_largest_sums_answer_without_their_ways(count, sides):
    answer = odds(f"{count}d{sides}").as_json()

    rows, peak = answer["distribution"], count * (sides + 1) // 2
    assert (len(rows), answer["outcomes"]) == (count * (sides - 1) + 1, str(sides**count))
    assert (answer["mean_exact"], {row["ways"] for row in rows}) == (str(peak), {None})
    assert answer["stdev"] == pytest.approx(math.sqrt(count * (sides**2 - 1) / 12))
    by_inclusion_and_exclusion = sum(
        (-1) ** over * math.comb(count, over) * math.comb(peak - sides * over - 1, count - 1)
        for over in range((peak - count) // sides + 1)
    )
    assert rows[peak - count]["probability"] == by_inclusion_and_exclusion / sides**count


def test_ways_are_written_up_to_two_megabytes():
    below, above = odds("700d6"), odds("850d6")
    assert sum(len(str(ways)) for ways in above.ways.values()) > 2_000_000
    assert [row["ways"] for row in below.as_json()["distribution"]] == list(map(str, below.ways.values()))
    assert {row["ways"] for row in above.as_json()["distribution"]} == {None}


def test_counts_of_more_digits_than_python_will_write():
    answer = odds("1000d10000ro1>=2").as_json()
    assert gmpy2.mpz(answer["outcomes"]) == 10**8000


@pytest.mark.parametrize(
    "notation", ["1d6!", "1d2!", "100d6!", "10-1d6!", "1d6!-1d8!", "4d6!dl1", "1d6!*1d4!"]
)
def test_explosions_are_cut_where_less_than_a_trillionth_remains(notation):
    answer = odds(notation).as_json()

    assert (answer["truncated"], answer["outcomes"]) == (True, None)
    assert {row["ways"] for row in answer["distribution"]} == {None}
    assert 1e-14 < 1 - math.fsum(row["probability"] for row in answer["distribution"]) < 1e-12


@pytest.mark.parametrize(
    ("notation", "low", "high", "mean"),
    [
        ("1d6!", 1, None, Fraction(21, 5)),
        ("2*3d6!p-1", 5, None, 23),
        ("2d6!kl1", 1, 5, Fraction(11, 5)),
        ("min(1d6!,1000)", 1, 1000, None),
        ("(1d6!)>=200", 0, 1, None),
        ("3d6!!kh2>=500", 0, 2, None),
        ("(1d6!)=6", 0, 0, 0),
        ("1dF!<0", None, 1, 0),
        ("3d6!1>=5", 0, 3, Fraction(6, 5)),
        ("(1d4-1)d6!", 0, None, Fraction(63, 10)),
        ("(min(1d6!,200))d2", 1, 400, None),
        ("1d6rr6!", 1, 5, 3),
    ],
)
def test_the_range_takes_in_what_lies_past_the_cut(notation, low, high, mean):
    counted = odds(notation, strict=False)
    assert (counted.min, counted.max) == (low, high)
    assert counted.mean_exact == mean


@pytest.mark.parametrize(
    "text",
    [
        "1000d1000",
        "1000d10000",
        "1000d100kh500",
        "1d100!>=2",
        "1d10000*1d10000",
        "{1d2*1000000,1d2,1d2}kh2",
        "alike(1000d6)",
        "(1d999)d1000",
        "1000d{0,1,1000000}",
        "4d{0,1,1000000}kh3",
    ],
)
def test_costly_odds_are_refused_before_any_counting_and_still_roll(text, monkeypatch):
    monkeypatch.setattr(plans.Distribution, "__init__", lambda *_: pytest.fail("Counting began."))
    notation = parse(text)
    for function in (cost, odds):
        with pytest.raises(NotationError) as refusal:
            function(notation)
        assert pickle.loads(pickle.dumps(refusal.value)).code == "odds_too_costly"
    assert roll(notation).rounds == 1


def test_the_cost_grows_with_the_work():
    costs = [cost(parse(text)) for text in ("2d6", "100d6", "1000d6", "100d1000", "1000d100")]
    assert costs == sorted(costs)
    assert costs[-1] < plans.MAX_SECONDS
