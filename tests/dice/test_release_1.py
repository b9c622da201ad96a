"""Verifiers read signed notation with the parser that people type into, so what release 1 signed is frozen.

Each line of release-1-notations.tsv was made by release 1, and never changes. It holds a canonical form and,
for 3 rounds with the server seed 0 to 31, the start of the digest and of the SHA-256 of the results' JSON.
"""

import hashlib
from pathlib import Path

import pytest

from terning.dice import parse, roll

FROZEN = (Path(__file__).parents[1] / "data/release-1-notations.tsv").read_text().splitlines()


def line_for(canonical):
    rolled = roll(canonical, 3, server_seed=bytes(range(32)), strict=False)
    assert rolled.notation._syntax_version == 1
    return f"{rolled.notation}\t{rolled.digest[:16]}\t{hashlib.sha256(rolled.results_json()).hexdigest()[:8]}"


@pytest.mark.slow
def test_what_release_1_signed_parses_to_itself_and_gives_the_same_dice():
    assert len(FROZEN) == 3000
    assert [line for line in FROZEN if line_for(line.split("\t")[0]) != line] == []


@pytest.mark.parametrize("text", ["2d6u", "1d6u+1", "5d10>=7ds10", "2d6<=6", "1d6!6>=1", "max(1,3dF>1)"])
def test_what_release_1_refuses_is_of_the_second_syntax(text):
    assert parse(text, strict=False)._syntax_version == 2


@pytest.mark.parametrize("text", ["1d{0..9}", "4d{-1,0,1}", "alike(2d6)=2", "1+max(1,(1d4)d6)"])
def test_what_release_2_refuses_is_of_the_third_syntax(text):
    assert parse(text)._syntax_version == 3


@pytest.mark.parametrize(("text", "same"), [("4d{-1,0,1}!", "4dF!"), ("3d{1..6}kh2", "3d6kh2")])
def test_a_die_with_the_same_values_gives_the_same_dice(text, same):
    one, other = (roll(each, 50, server_seed=bytes(32)) for each in (text, same))
    assert (one.digest, one.results()) == (other.digest, other.results())
