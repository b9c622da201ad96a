"""Setups, their odds, and what was thrown beside those."""

from typing import get_args

from marshmallow import Schema, fields, validate

from terning.api.outputs.of_rolls import Notice, Term
from terning.api.outputs.shorthand import flag, list_of, maybe_text, maybe_whole, one_of, real, text, whole
from terning.dice.fit import Verdict


class Setup(Schema):
    notation = text("The canonical form.", "2d6+3")
    rounds = whole("How many times it is thrown.", 1)
    max_throws = maybe_whole("How many throws a turn may have.", None)
    min = maybe_whole("No total is lower. Null when unbounded.", 5)
    max = maybe_whole("No total is higher. Null when unbounded.", 15)
    terms = list_of(Term, "The dice terms, from left to right.", [{"notation": "2d6", "sides": 6}])
    notices = list_of(Notice, "Where other rollers read the notation differently.", [])
    share_url = text("A link to these settings.", "https://dice.example/?notation=2d6%2B3")
    secret = flag("True if the text asks for a secret roll, as `/gmroll` does.", True, required=False)
    explanation = text("With `explain`: what the notation means, in plain words.", required=False)
    faces = list_of(fields.String, "The name of each face, from face 1.", ["Heads", "Tails"], required=False)


class Chance(Schema):
    total = whole("A total that can come up.", 7)
    ways = maybe_text(
        "In how many of the outcomes, in decimal. Null when those would be too long to send.", "6"
    )
    probability = real("Rounded from the exact count.", 0.1667)
    at_least = real("The probability of this total or a higher one.", 0.5833)


class Odds(Schema):
    notation = text("The canonical form.", "2d6")
    min = maybe_whole("The lowest total. Null when unbounded.", 2)
    max = maybe_whole("The highest total. Null when unbounded.", 12)
    mean = real("The mean total.", 7.0)
    mean_exact = maybe_text("The same as a fraction, such as `21/2`. May be null when `truncated`.", "7")
    stdev = real("The standard deviation.", 2.415)
    outcomes = maybe_text("How many equally likely outcomes there are, in decimal.", "36")
    truncated = flag(
        "Whether explosions were cut off, where less than 1e-12 of the probability remained.", False
    )
    distribution = list_of(Chance, "Lowest total first.")
    notices = list_of(Notice, "Where other rollers read the notation differently.", [])


class ChiSquare(Schema):
    statistic = real("With cells that expect fewer than 5 pooled.", 9.3)
    degrees_of_freedom = whole("One less than the cells.", 10)
    p_value = real("How often fair dice stray this far or further.", 0.5)


_VERDICTS = validate.OneOf(get_args(Verdict))


class Frequency(Schema):
    total = whole("A total that can come up.", 7)
    observed = whole("In how many rounds it did.", 1650)
    expected = real("In how many it would, on average.", 1666.7)
    probability = real("Its probability in one round.", 0.1667)
    stdev = real("The standard deviation of `observed`.", 37.3)
    normal_low = whole("The low end of the range that holds `observed` about 19 times in 20.", 1594)
    normal_high = whole("The high end.", 1740)


class Frequencies(Schema):
    notation = text("The canonical form.", "2d6")
    rounds = whole("How many times it was thrown.", 10_000)
    rows = list_of(Frequency, "Every possible total, seen or not.")
    mean_observed = real("The mean of the rounds' totals.", 7.01)
    mean_expected = real("The exact mean.", 7.0)
    chi_square = one_of(ChiSquare, "Null when the rounds are too few.", nullable=True)
    verdict = text("`unusual` is p < 0.01, and `very_unusual` p < 0.0001.", "consistent", validate=_VERDICTS)


class DieStats(Schema):
    sides = whole("The size of die.", 6)
    fate = flag("True for Fate dice, whose faces are minus, blank and plus.", True, required=False)
    count = whole("How many faces were thrown. A held die is not thrown again.", 60)
    faces = list_of(fields.Integer, "How often each came, from 1 up.", [9, 12, 8, 11, 10, 10], nullable=True)
    chi_square = one_of(
        ChiSquare,
        "Null when the throws are too few.",
        {"statistic": 1.0, "degrees_of_freedom": 5, "p_value": 0.963},
        nullable=True,
    )
    verdict = maybe_text(
        "Null, like `faces`, when there are too many faces to list.", "consistent", validate=_VERDICTS
    )


class Stats(Schema):
    dice = list_of(DieStats, "Smallest die first.")
    players = list_of(
        fields.String, "When asked for: the names that have rolled here, up to 1,000.", required=False
    )
