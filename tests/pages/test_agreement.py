"""Where the scripts repeat a rule of the server's, the two must agree."""

import json
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from terning import dice
from terning.dice import fit, marks
from terning.dice import line as spelling
from terning.words import LANGUAGES

DATA = Path(__file__).parents[1] / "data"
CASES = json.loads((DATA / "notation-cases.json").read_bytes())
NOTATIONS = sorted(
    {
        dice.parse(case["notation"], dialect=case.get("dialect"), strict=False).canonical
        for case in CASES
        if "refuse" not in case
    }
)
SEED = bytes(range(32))


def signed(notation):
    return dice.parse(notation, strict=False)


def thrown(notation, rounds):
    results = dice.roll(notation, rounds=rounds, server_seed=SEED, strict=False).results()
    return {"notation": notation, "held": [], "results": results}


def in_text(function):
    """Playwright carries large values much quicker as JSON text."""
    return f"async (module, text) => JSON.stringify(await ({function})(module, JSON.parse(text)))"


def test_dice_that_were_clamped_dropped_or_fated_can_be_held(visit):
    visitor = visit("/?notation=2d6min6%2B2dF%2B3d20kh1")
    first = visitor.roll()
    for key in "135":
        visitor.page.keyboard.press(key)
    assert visitor.roll()[:5:2] == first[:5:2]


def test_the_scripts_read_a_notation_and_its_dice_as_the_server_does(visit):
    read = """async (shape, rolls) => {
        const {parseCanonical: parse} = await import("/client/dice/notation.js");
        const {diceOf} = await import("/assets/scripts/dice/round.js");
        return rolls.map(roll => [
            shape.written(roll.notation),
            shape.modifierOf(parse(roll.notation).tree),
            roll.results.map(round => diceOf(roll, round).map(die => die.marks)),
        ]);
    }"""
    rolls = [thrown(notation, rounds=4) for notation in NOTATIONS if signed(notation).dice <= 20]
    answers = json.loads(visit("/?lang=nb").run("dice/shape.js", in_text(read), json.dumps(rolls)))
    for roll, (written, modifier, marked) in zip(rolls, answers, strict=True):
        notation = signed(roll["notation"])
        assert written == spelling.written(LANGUAGES["nb"], notation.canonical)
        assert signed(written).canonical == notation.canonical
        assert modifier == marks.modifier_of(notation._tree)
        for ours, theirs in zip(marks.marked_rounds(notation._tree, roll["results"]), marked, strict=True):
            assert theirs == [die.marks for die in ours.dice], notation
            if modifier is not None:
                assert sum(ours.addends) + modifier == (ours.total if ours.tested is None else ours.tested)


@pytest.mark.parametrize("notation", ["5d10!>=8", "4d4!o", "4d4!p", "4d4ro4!", "3d4rr1!min3"])
def test_each_die_that_is_marked_as_exploded_has_added_one(notation):
    for marked in marks.marked_rounds(signed(notation)._tree, thrown(notation, rounds=100)["results"]):
        exploded, added = (
            [die for die in marked.dice if mark in die.marks] for mark in ("exploded", "added")
        )
        assert len(exploded) == len(added) == len(marked.dice) - dice.parse(notation).dice
        assert all(die.value >= exploded[0].term.explosion.trigger.target - 1 for die in exploded)


@pytest.mark.parametrize(
    ("notation", "verdict", "figures", "successes"),
    [
        ("1d{12,12}+5>=15", ["Success"], {"sum": "12", "modifier": "+5", "total": "17"}, 0),
        ("2d{1,9}rr1>=8", [], {"successes": "2"}, 2),
        ("max(1d{19,19},1d{20,20})", [], {"total": "20"}, 0),
    ],
)
def test_the_roller_and_the_rolls_page_say_what_a_roll_came_to(visit, notation, verdict, figures, successes):
    visitor = visit()
    visitor("#notation").fill(notation)
    visitor.roll()
    for shown in (visitor, visitor.another_tab(visitor("#mark-link a").get_attribute("href"))):
        expect(shown("#landed:visible")).to_have_text(verdict)
        expect(shown(".score dd")).to_have_text(list(figures.values()))
        expect(shown("#dice .success .tag")).to_have_text(["Success"] * successes)
        assert shown(".score dd").evaluate_all("all => all.map(dd => dd.id.slice(6))") == list(figures)


def test_numbers_are_rounded_alike(visit):
    values = [4.125, 4.135, -4.125, 1.005, 2.5, 1234567.895, 16]
    shown = visit().run("lib/words.js", "(words, values) => values.map(words.number)", values)
    assert shown == [LANGUAGES["en"].number(value) for value in values]


def test_odds_and_verdicts_are_the_servers(visit):
    compare = """async (fit, {notation, totals}) => {
        const {plainOf} = await import("/assets/scripts/dice/shape.js");
        const {plainOdds} = await import("/assets/scripts/dice/odds.js");
        return fit.compare(totals, (await plainOdds(plainOf(notation))).distribution);
    }"""
    visitor, verdicts = visit(), set()
    for notation, rounds, loaded in [
        ("2d6", 5, 0), ("2d6", 10_000, 0), ("1d6-3", 600, 0), ("100d6", 1000, 0), ("3d20+1", 200, 0),
        ("1d6", 600, 25), ("2d6", 1000, 200), ("1d20", 12, 8), ("1d20", 60, 0),
        ("1d6", 12, 0), ("1d1000", 200, 0),
    ]:  # fmt: skip
        totals = np.array(dice.roll(notation, rounds=rounds, server_seed=SEED).totals)
        totals[:loaded] = totals.max()
        theirs = fit.frequencies(dice.parse(notation), totals)
        ours = visitor.run("dice/fit.js", compare, {"notation": notation, "totals": totals.tolist()})
        for column in ("total", "observed", "probability"):
            expected = [row[column] for row in theirs["rows"]]
            assert [row[column] for row in ours["rows"]] == pytest.approx(expected, rel=1e-9, abs=0)
        assert ours["pValue"] == pytest.approx(theirs["chi_square"] and theirs["chi_square"]["p_value"])
        assert ours["verdict"] == theirs["verdict"]
        verdicts.add(ours["verdict"])
    assert verdicts == {"too_few", "consistent", "unusual", "very_unusual"}


def test_a_rolls_page_draws_its_dice_as_the_roller_did(visit):
    visitor = visit("/?notation=40d2!%2B4d6kh1%2B40d2ro1%2B40d2!!%2B40d2min2%2B3dF%2B1d7-1d20&lang=nb")
    drawing = """dice => dice.map(die => [die.ariaLabel, [...die.classList].sort(),
        die.textContent.replace(/\\s/g, ""),
        [...die.querySelectorAll("use")].map(use => use.href.baseVal)])"""
    visitor.roll()
    for mark in ("exploded", "added", "dropped", "rerolled", "adjusted", "subtracted"):
        expect(visitor(f"#dice .{mark}").first).to_be_attached()
    by_script = visitor("#dice .die").evaluate_all(drawing)
    visitor.go(visitor("#mark-link a").get_attribute("href"))
    assert visitor("#dice .die").evaluate_all(drawing) == by_script
