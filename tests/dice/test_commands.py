"""`terning roll` and `terning odds`."""

import json
import subprocess

import pytest
from click.testing import CliRunner

from terning.cli import main
from terning.dice import odds, roller
from tests.support.node import TERNING


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture
def fixed_seed(monkeypatch):
    """The seed of the published vectors, whose d6 begin 2 4 1 3 1 4 3 5 and whose d4 begin 2 4 1 1 3."""
    monkeypatch.setattr(roller.os, "urandom", lambda size: bytes(range(size)))


@pytest.mark.parametrize("command", ["roll", "odds"])
def test_the_real_command_needs_no_server_and_records_nothing(command, tmp_path):
    done = subprocess.run([*TERNING, command, "2T6", "+3", "--json"], cwd=tmp_path, capture_output=True)

    assert (done.returncode, done.stderr, json.loads(done.stdout)["notation"]) == (0, b"", "2d6+3")
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("fixed_seed")
@pytest.mark.parametrize(
    ("arguments", "output"),
    [
        (["3d{0,1,5}"], "3d{0,1,5}: [1 0 0] = 1\n"),
        (["alike(5d6)"], "alike(5d6): [2 4 1 3 1] = 2\n"),
        (["(1d6-2+1)d2!"], "(1d6-2+1)d2!: for the count: 2 → [2! 1] = 3\n"),
        (["(1d2/3+1d3-1)d6"], "(1d2/3+1d3-1)d6: for the count: 2, 1 → [] = 0\n"),
        (["4d6kh3", "--rounds", "2"], "4d6kh3: [2 4 (1) 3] = 9\n4d6kh3: [(1) 4 3 5] = 12\n"),
        (["1d6+15>=15"], "1d6+15>=15: [2] = 17, success\n"),
        (["3d4!"], "3d4!: [2 4! 1 1] = 8\n"),
        (["3d6ro1+1d6 # Fire"], "3d6ro1+1d6 (Fire): [2 4 3↻{1,3}] [1] = 10\n"),
        (["-2d6kh1"], "-2d6kh1: [(-2) -4] = -4\n"),
        (["2d6", "-H", "-1"], "2d6dh1-1: [2 (4)] = 1\n"),
    ],
)
def test_roll_shows_dropped_exploded_and_rerolled_dice(arguments, output):
    assert run("roll", *arguments).output == output


@pytest.mark.usefixtures("fixed_seed")
def test_roll_as_json_keeps_notices_off_standard_output():
    result = run("roll", "2d6+1", "attack", "--json", "--no-strict")

    answer = json.loads(result.stdout)
    assert (answer["label"], answer["notices"][0]["code"]) == ("attack", "words_as_label")
    assert (answer["results"][0]["dice"], answer["results"][0]["total"]) == ([2, 4], 7)
    assert result.stderr.startswith("Notice: ")


def test_odds_draws_a_table_with_bars():
    assert run("odds", "2d2+1d2-4").output.splitlines() == [
        "2d2+1d2-4: -1 to 2, mean 0.5 (1/2), standard deviation 0.866",
        "total  ways in 8   chance  at least",
        "   -1          1  12.500%  100.000%  " + "#" * 13,
        "    0          3  37.500%   87.500%  " + "#" * 40,
        "    1          3  37.500%   50.000%  " + "#" * 40,
        "    2          1  12.500%   12.500%  " + "#" * 13,
    ]


def test_odds_leaves_out_long_counts_and_says_where_it_cuts():
    assert run("odds", "100d6").output.splitlines()[2].split() == ["100", "<0.001%", "100.000%"]
    heading, *_, last = run("odds", "1d6!").output.splitlines()
    assert heading.startswith("1d6!: 1 to infinity, mean 4.2 (21/5)")
    assert "1e-12" in last


def test_odds_as_json():
    assert json.loads(run("odds", "--json", "4d6kh3").output) == odds("4d6kh3").as_json()


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["roll", "1d20", "adv"], 1, "(at character 6). Try 2d20kh1"),
        (["roll", "1d20+5", "x3"], 1, "read as:\n  1d20+5 --rounds 3\n  '(1d20+5)*3'\n"),
        (["odds", "2d6>=6"], 1, "read as:\n  '(2d6)>=6'\n  'count(2d6>=6)'\n"),
        (["odds", "1d20+5 x3"], 1, "read as:\n  1d20+5 # each of 3 rounds\n  '(1d20+5)*3'\n"),
        (["roll", "1d6", "--rounds", "-1"], 1, "from 1 to 10000"),
        (["roll", "1d6 # \udcff"], 1, "U+DCFF"),
        (["roll", "1d6", "--jsn"], 2, "--json"),
        (["odds", "2d"], 1, "whole number"),
        (["odds", "1000d1000"], 1, "can still be rolled"),
        (["odds"], 2, "NOTATION"),
    ],
)
def test_a_refusal_names_its_cause(arguments, status, cause):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    assert cause in result.stderr


@pytest.mark.usefixtures("fixed_seed")
def test_a_dialect_and_an_explanation():
    words = ["3d6cs>=3", "--dialect", "Foundry"]

    assert run("roll", *words, "--explain").output.splitlines() == [
        "Throw three six-sided dice, and count those that show 3 or more.",
        "3d6>=3: [2 4✓ 1] = 1 success",
    ]
    assert json.loads(run("roll", *words, "--explain", "--lang=da", "--json").output)[
        "explanation"
    ].startswith("Kast tre")
    assert json.loads(run("odds", *words, "--json").output)["mean_exact"] == "2"
