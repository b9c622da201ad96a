"""What must hold for any text at all. The property tests and the fuzzer both check it."""

import math
import re
from fractions import Fraction
from itertools import pairwise

import orjson

from terning.dice import NotationError, Reading, explain, odds, parse, roll
from terning.dice.parser.scanner import unify
from terning.dice.tree import dice_terms
from tests.dice.enumeration import enumerate_odds
from tests.dice.examples import NOTICES
from tests.dice.literal import LiteralRoll


def check_text(text, reader=parse, dialect=None):
    """Text gives a notation that rolls and can be explained, or a `NotationError`, and nothing else."""
    try:
        notation = reader(text, strict=False, dialect=dialect)
    except NotationError as error:
        check_remark(error, text, dialect)
        if error.rewrite is not None and reader is parse:
            check_rewrite(text, error.rewrite, dialect)
        for part in error.params.get("rolls", []):
            parse(part, strict=False, dialect=dialect)
        return
    for notice in notation.notices:
        assert notice.code in NOTICES
        check_remark(notice, text, dialect)
        assert notice.rewrite is None or parse(notice.rewrite, dialect=dialect).label is None
    assert "\0" not in orjson.loads(orjson.dumps(notation.label or ""))
    assert explain(notation).endswith(".")
    check_canonical_form(notation)
    if notation._expected_throws <= 200:
        check_roll(notation, rounds=3, seed=bytes(32))


def check_remark(remark, text, dialect=None):
    assert remark.detail.isprintable()
    assert orjson.loads(orjson.dumps(remark.as_json()))["code"] == remark.code
    assert 0 <= remark.position <= len(text)
    assert len(remark.readings) == len(set(remark.readings)) <= 8
    secret = unify(text).lstrip().startswith("/gmr")
    for reading in [*remark.readings, *([Reading(remark.rewrite)] if remark.rewrite else [])]:
        notation = parse(reading.notation, strict=True, dialect=dialect)
        notation.check_rounds(1 if reading.rounds is None else reading.rounds)
        assert notation.secret or not secret


def check_rewrite(text, rewrite, dialect=None):
    """The rewrite of a refused text joins no digits, and hides no dice or rule in a label."""

    def numbers(written):
        return [digits.lstrip("0") for digits in re.findall("[0-9]+", unify(written))]

    typed = numbers(text)
    # Constants in brackets are worked out, and decimals become fractions.
    if not re.search(r"[(\[{.,%]|00", unify(text)):
        joined = {left + right for left, right in pairwise(typed) if left and right}
        assert joined & set(numbers(rewrite)) <= set(typed)
    if dialect != "roll20" and not re.search(r"[#\[]", unify(text)):
        label = unify(parse(rewrite, dialect=dialect).label or "")
        assert not re.search(r"\b[0-9]*d[0-9]|[-+*/<>=] *[0-9]|\b(?:kh|kl|rr|ro|cs|e|t)[0-9]", label)


def check_canonical_form(notation):
    again = parse(notation.canonical, strict=False)
    assert again._tree == notation._tree
    assert (again.canonical, again.terms, again.label) == (notation.canonical, notation.terms, None)


def check_roll(notation, rounds, seed, held=()):
    """The roller agrees with the oracle, and stays within the notation's bounds."""
    rolled, literal = (
        roll(notation, rounds, server_seed=seed, held=held),
        LiteralRoll(notation, rounds, seed, held=held),
    )
    assert rolled.results() == list(rolled._each_result()) == literal.results
    assert (rolled.draws, rolled.digest) == (literal.draws, literal.digest)
    for term, pools in zip(dice_terms(notation._tree), literal.terms, strict=True):
        for pool in pools:
            assert term.first_batch([die.drawn[-1] for die in pool]) == sum(not die.parent for die in pool)
    assert notation.min is None or notation.min <= min(literal.totals)
    assert notation.max is None or notation.max >= max(literal.totals)
    return rolled, literal


def check_odds(notation):
    """The odds agree with enumeration: exactly, or as closely as it could follow the explosions."""
    counted, listed = odds(notation), enumerate_odds(notation._tree)
    unlisted = 1 - sum(listed.values())
    if not unlisted:
        assert {total: Fraction(ways, counted.outcomes) for total, ways in counted.ways.items()} == listed
        assert (counted.min, counted.max) == (min(listed), max(listed))
        assert counted.mean_exact == sum(total * chance for total, chance in listed.items())
    for total in {*listed, *counted.probabilities}:
        assert -1e-12 <= counted.probabilities.get(total, 0) - listed.get(total, 0) <= unlisted + 1e-12
    assert counted.min is None or counted.min <= min([*listed, *counted.probabilities])
    assert counted.max is None or counted.max >= max([*listed, *counted.probabilities])
    assert notation.min is None or notation.min <= counted.min
    assert notation.max is None or notation.max >= counted.max
    assert list(counted.probabilities) == sorted(counted.probabilities) == list(counted.at_least)
    assert abs(math.fsum(counted.probabilities.values()) - 1) < 1.001e-12
    mean = math.fsum(total * chance for total, chance in counted.probabilities.items())
    assert abs(counted.mean - mean) < 1e-8 * (1 + counted.stdev)
