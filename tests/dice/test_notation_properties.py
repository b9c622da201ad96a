from collections import Counter
from functools import partial
from itertools import product

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from terning.dice import DIALECTS, NotationError, parse, parse_query, roll
from terning.dice.tree import dice_terms as dice_terms_of
from tests.dice.examples import examples
from tests.dice.invariants import check_canonical_form, check_rewrite, check_roll, check_text
from tests.dice.strategies import TOKENS, dice_terms, near_notation, notations

SEEDS = st.binary(min_size=32, max_size=32)


@examples(400)
@given(near_notation() | st.text())
def test_any_text_gives_a_roll_or_a_notation_error(text):
    for dialect in (None, *DIALECTS):
        check_text(text, parse, dialect)
        if " " in text:  # Any other goes straight to `parse`.
            check_text(text, parse_query, dialect)


def test_no_rewrite_of_a_near_miss_joins_digits_or_hides_dice():
    starts, gaps, ends = ["6d6", "1d20+5", "5d10!"], ["", " ", " fire "], ["", "6", "2d6"]
    for parts in product(starts, gaps, TOKENS, ends):
        try:
            parse(text := "".join(parts), strict=False)
        except NotationError as error:
            if error.rewrite:
                check_rewrite(text, error.rewrite)


@examples(300)
@given(dice_terms(max_count=6).map(partial(parse, strict=False)), st.integers(1, 12), SEEDS)
@pytest.mark.slow
def test_a_dice_term_equals_the_die_by_die_oracle(notation, rounds, seed):
    check_canonical_form(notation)
    check_roll(notation, rounds, seed)


@examples(100)
@given(notations(), st.integers(1, 6), SEEDS)
@pytest.mark.slow
def test_an_expression_equals_the_die_by_die_oracle(notation, rounds, seed):
    rolled, literal = check_roll(notation, rounds, seed)

    table = [die for term in literal.terms for pool in term for die in pool]
    counted = [die.value for die in table if not die.dropped]
    assert rolled.dice_count == len(table)
    assert rolled.summary == {
        "highest": max(counted, default=None),
        "lowest": min(counted, default=None),
        "mean_die": sum(counted) / len(counted) if counted else None,
        "mean_total": sum(literal.totals) / rounds,
    }
    draws = zip(literal.draws, dice_terms_of(notation._tree), strict=True)
    sizes = [
        None if term.unique or term.custom else sides for (drawn, sides), term in draws for _ in range(drawn)
    ]
    seen = Counter(zip(sizes, literal.faces, strict=True))
    expected = {sides: [seen[sides, face] for face in range(1, sides + 1)] for sides in sizes if sides}
    assert {sides: counts.tolist() for sides, counts in rolled.face_counts().items()} == expected


@examples(100)
@given(notations(max_count=2, max_sides=4))
@pytest.mark.slow
def test_totals_lie_within_the_bounds_and_the_canonical_form_parses_back(notation):
    check_canonical_form(notation)
    totals = roll(notation, 300, server_seed=bytes(32)).totals
    assert notation.min is None or notation.min <= totals.min()
    assert notation.max is None or notation.max >= totals.max()


@examples(50)
@given(notations(depth=1, explode=False), SEEDS, st.data())
def test_held_dice_stay_and_draw_nothing(notation, seed, data):
    assume(notation.holdable)
    faces = roll(notation, server_seed=bytes(32)).first_faces()
    held = data.draw(st.lists(st.sampled_from(list(enumerate(faces))), unique=True, max_size=len(faces) - 1))

    rolled, _ = check_roll(notation, 1, seed, held)

    assert all(rolled.first_faces()[position] == face for position, face in held)
    assert sum(drawn for drawn, _ in rolled.draws) == len(faces) - len(held)


@examples(60)
@given(notations())
def test_a_link_that_lost_its_pluses_is_never_misread(notation):
    try:
        from_link = parse_query(notation.canonical.replace("+", " "), strict=False)
    except NotationError as error:
        assume(error.code != "plus_or_space")
        raise
    assert (
        roll(from_link, 20, server_seed=bytes(32)).digest == roll(notation, 20, server_seed=bytes(32)).digest
    )
