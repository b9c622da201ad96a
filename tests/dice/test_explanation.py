"""Saying what was understood."""

from fractions import Fraction

import pytest

from terning.dice import explain, parse
from tests.dice.examples import ACCEPTED


@pytest.mark.parametrize(
    ("text", "language", "words"),
    [
        ("2d10>=10", "en", "Throw two ten-sided dice, and count those that show 10 or more."),
        ("2d10>=10", "da-DK", "Kast to tisidede terninger, og tæl dem, der viser 10 eller mere."),
        ("d{0,0,1}", "en", "Throw one die (with the faces 0, 0 and 1)."),
        (
            "alike(2d{0..9})",
            "da",
            "Kast to terninger med tallene 0 til 9, og tæl det største antal, der viser det samme.",
        ),
        (
            "(d4)d6",
            "nb",
            "Kast like mange sekssidede terninger som én firesidet terning gir, og legg dem sammen.",
        ),
        ("d30-2", "no", "Kast én 30-sidet terning. Trekk fra 2."),
        (
            "3d10!>=8",
            "en",
            "Throw three ten-sided dice, throw an extra die whenever one shows 8 or more, and add them up.",
        ),
        (
            "2d20kl+d4*2",
            "en",
            "Part 1: Throw one four-sided die. Multiply by 2. The result: Throw two twenty-sided dice, "
            "and keep the lowest. Add part 1.",
        ),
        (
            "5+d20>14",
            "en",
            "Start with 5. Add one twenty-sided die. Score 1 if the total is more than 14, and otherwise 0.",
        ),
    ],
)
def test_an_explanation(text, language, words):
    assert explain(text, language) == words


@pytest.mark.parametrize("language", ["en", "da", "nb"])
def test_different_rolls_are_never_explained_alike(language):
    rolls_by_words = {}
    for case in ACCEPTED:
        notation = parse(case["notation"], strict=False, dialect=case.get("dialect"))
        rolls_by_words.setdefault(explain(notation, language), set()).add(
            (case["min"], case["max"], round(Fraction(case["mean"]), 6))
        )
    assert len(rolls_by_words) > 100
    assert {words for words, rolls in rolls_by_words.items() if len(rolls) > 1} == set()


def test_an_unknown_language_is_the_callers_mistake():
    with pytest.raises(ValueError, match="da, nb, en"):
        explain("1d6", "sv")
