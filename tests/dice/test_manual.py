"""The examples in the docs of the notation, its dialects, its odds and the library."""

import doctest
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from terning import dice
from terning.cli import main
from terning.dice.probability import cost
from tests.dice.examples import NOTICES

DOCS = Path(__file__).parents[2] / "docs"
NOTATION, DIALECTS, ODDS, LIBRARY = (
    (DOCS / f"{name}.md").read_text(encoding="utf-8") for name in ("notation", "dialects", "odds", "library")
)


def rows(page, heading):
    """The rows of the tables with this second heading, each cell as a list of its code spans."""
    tables = re.findall(rf"^\|[^|\n]*\| {heading} \|.*\n.*\n((?:\|.*\n)+)", page, re.MULTILINE)
    assert tables
    lines = "".join(tables).splitlines()
    return [[re.findall("`([^`]+)`", cell) for cell in line.split("|")[1:-1]] for line in lines]


def refusal_of(function, argument):
    with pytest.raises(dice.NotationError) as refusal:
        function(argument)
    return refusal.value


def test_accepted_examples():
    for [typed], [canonical], _ in rows(NOTATION, "canonical"):
        assert dice.parse(typed, strict=True).canonical == canonical


@pytest.mark.parametrize("dialect", dice.DIALECTS)
def test_examples_in_a_dialect(dialect):
    for [typed], [canonical], _ in rows(DIALECTS, f"in {dialect}"):
        assert dice.parse(typed, strict=True, dialect=dialect).canonical == canonical


def test_every_notice_is_shown_with_its_readings():
    shown = set()
    for [typed], [code], readings, _ in rows(NOTATION, "notice"):
        [notice] = dice.parse(typed, strict=False).notices
        assert (notice.code, [reading.notation for reading in notice.readings]) == (code, readings)
        shown.add(code)
    assert {code for code in NOTICES - shown if f"`{code}`" not in NOTATION + DIALECTS} == set()


def test_refused_examples():
    for [typed], [code], rewrite, _ in rows(NOTATION, "refusal"):
        refusal = refusal_of(lambda text: dice.parse(text, strict=False), typed)
        assert [refusal.code, refusal.rewrite] == [code, *(rewrite or [None])]


def test_what_is_counted_and_what_is_too_costly():
    for _, counted, too_costly in rows(ODDS, "counted"):
        assert all(cost(dice.parse(text)) > 0 for text in counted)
        assert {refusal_of(dice.odds, text).code for text in too_costly} == {"odds_too_costly"}


def test_the_odds_command():
    [(notation, output)] = re.findall(r"\$ terning odds (\S+)\n([^`]+)", ODDS)
    assert CliRunner().invoke(main, ["odds", notation]).output == output


@pytest.mark.parametrize("text", [LIBRARY, ODDS, dice.__doc__], ids=["library", "odds", "docstring"])
def test_python_examples(text):
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "manual", None, 0))
    assert results.attempted > 0
    assert results.failed == 0
