"""Every case of tests/data/notation-cases.json."""

from fractions import Fraction

import pytest

from terning.dice import NotationError, odds, parse, roll
from terning.dice.fit import frequencies
from tests.dice.examples import ACCEPTED, REFUSED, case_id
from tests.dice.invariants import check_remark, check_text

# The rewrite of each refused case that names none itself. Any other must be offered none.
REWRITES = {
    "1d6*1.5": "1d6*3/2",
    "1d6*1,5": "1d6*3/2",
    "d00": "1d100",
    "2d6kh1!": "2d6!kh1",
    "1d6!>6": "1d6!>=6",
    "2d6ro<2": "2d6ro<=2",
    "3d6<=10": "(3d6)<=10",
    "5d6>=5+1": "(5d6>=5)+1",
    "1d6e6": "1d6!",
    "2d6 3": "2d6+3",
    "2d6 1d4": "2d6+1d4",
    "1d20 adv": "2d20kh1",
    "1T20 fordel": "2d20kh1",
    "1d20+5 advantage": "2d20kh1+5",
    "20": "1d20",
    "(1d6": "1d6",
    "1d6—1": "1d6-1",
    "1d6\u202e+1": "1d6+1",
    "5d10[fire]>=8": "(5d10[fire])>=8",
    "{2d6}>4": "(2d6)>4",
    "4d6!!>=7": "4d6!!6>=7",
}


def read(case, strict=False):
    return parse(case["notation"], dialect=case.get("dialect"), strict=strict)


@pytest.mark.parametrize("case", ACCEPTED, ids=case_id)
def test_an_accepted_case_has_its_range_mean_and_notice(case):
    notation = read(case)
    counted = odds(notation)

    assert (counted.min, counted.max, bool(notation.notices)) == (case["min"], case["max"], case["notice"])
    if "." in case["mean"]:
        assert counted.mean == pytest.approx(float(case["mean"]), abs=1e-11)
    else:
        assert counted.mean_exact == Fraction(case["mean"])
    check_text(case["notation"], dialect=case.get("dialect"))


@pytest.mark.parametrize("case", ACCEPTED, ids=case_id)
def test_seeded_rolls_fit_their_own_odds(case):
    rolled = roll(read(case), 10_000, server_seed=bytes(range(32)))

    table = frequencies(rolled.notation, rolled.totals)

    assert all(row["probability"] > 0 for row in table["rows"] if row["observed"])
    assert len(table["rows"]) == 1 or table["chi_square"]["p_value"] > 0.0001


@pytest.mark.parametrize("case", [case for case in ACCEPTED if case["notice"]], ids=case_id)
def test_strict_refuses_what_has_a_notice(case):
    with pytest.raises(NotationError) as refusal:
        read(case, strict=True)
    assert refusal.value.as_json() == read(case).notices[0].as_json()


@pytest.mark.parametrize("case", REFUSED, ids=case_id)
def test_a_refused_case_gives_a_cause_a_position_and_its_rewrite(case):
    with pytest.raises(NotationError) as refusal:
        read(case, strict=True)
    check_remark(refusal.value, case["notation"], case.get("dialect"))
    assert refusal.value.rewrite == case.get("rewrite", REWRITES.get(case["notation"]))
    assert refusal.value.rewrite not in case.get("rewrite_never", [])
