"""Every case of tests/data/notation-cases.json."""

from fractions import Fraction

import pytest

from terning.dice import NotationError, odds, parse, roll
from terning.dice.fit import frequencies
from tests.dice.examples import ACCEPTED, REFUSED, case_id
from tests.dice.invariants import check_remark, check_text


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
def test_a_refused_case_gives_a_cause_and_a_position(case):
    with pytest.raises(NotationError) as refusal:
        read(case, strict=True)
    check_remark(refusal.value, case["notation"], case.get("dialect"))
    assert refusal.value.rewrite == case.get("rewrite", refusal.value.rewrite)
    assert refusal.value.rewrite not in case.get("rewrite_never", [])
