"""The estimate of a roll's cost, beside the work that the roller really does."""

from statistics import mean

import pytest

from terning.core import pricing
from terning.dice import parse, roll, roller
from terning.dice.effort import estimate


@pytest.mark.parametrize(
    ("text", "rounds"),
    [
        ("3d6", 100),
        ("20d20u", 7),
        ("1d100!>1", 1),
        ("1d20!>1+1d20!!>1", 18),
        ("5d10rr<10", 100),
        ("4d6ro1!o", 100),
        ("1d10rr<=5!>=9", 50),
    ],
)
def test_the_throws_and_passes_are_about_what_the_roller_makes(text, rounds, monkeypatch):
    draws, draw_faces = [], roller.draw_faces

    def counted(read, count, sides):
        draws.extend([count] if count else [])
        return draw_faces(read, count, sides)

    monkeypatch.setattr(roller, "draw_faces", counted)
    passes, throws = [], []
    for seed in range(40):
        draws.clear()
        roll(text, rounds, strict=False, server_seed=seed.to_bytes(32))
        passes.append(len(draws))
        throws.append(sum(draws))

    effort = estimate(parse(text, strict=False), rounds)
    assert effort.throws == pytest.approx(mean(throws), rel=0.3)
    assert 0.7 * mean(passes) <= effort.passes <= 2.5 * mean(passes)


def test_long_chains_and_listed_changes_cost_more_than_as_many_plain_dice():
    def seconds(text, rounds):
        return estimate(parse(text, strict=False), rounds).seconds

    assert seconds("+".join(["1d100!>1"] * 55), 18) > 10 * seconds("1000d100", 99)
    assert seconds("100d6min6", 10_000) > 5 * seconds("100d6", 10_000)


def test_a_price_takes_a_rolled_count_at_its_most_and_wide_values_at_their_width():
    def price(text):
        return pricing.of_new_roll(text, 10, records=1, more_bytes=0)

    assert price("(1d999)d6").points >= price("999d6").points
    assert price("100d{0,-1000000}").disk >= 10 * 100 * len("-1000000,")
