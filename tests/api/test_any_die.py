"""Dice with their own values, `alike` and rolled counts, through every outlet of a roll."""

import csv
import io
from collections import Counter
from urllib.parse import urlsplit

import pytest

from tests.support.client import expect
from tests.support.evidence import export, verify
from tests.support.two_step import commits, finish, new_seeds

# Each notation's terms, its totals, and how a round's total follows from its dice.
NOTATIONS = {
    "3d{0,0,1,1,2}": ([("3d{0,0,1,1,2}", 5)], range(7), sum),
    "2d{-5..4}": ([("2d{-5..4}", 10)], range(-10, 9), sum),
    "alike(5d6)": ([("5d6", 6)], range(1, 6), lambda dice: max(Counter(dice).values())),
    "(1d4-1)d6": ([("1d4", 4), ("(1d4-1)d6", 6)], range(19), lambda dice: sum(dice[1:])),
}


@pytest.fixture
def owner(sqlite_app):
    return sqlite_app.client.new_room()


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.text, newline="")))


@pytest.mark.parametrize("rounds", [40, 1_001])
@pytest.mark.parametrize("notation", NOTATIONS)
def test_each_outlet_tells_the_same_roll(sqlite_app, owner, notation, rounds):
    (terms, possible, total_of), seeds = NOTATIONS[notation], new_seeds()
    roll = finish(owner, owner.roll(notation, rounds=rounds, client_commits=commits(seeds)), seeds)
    path, totals = f"/v1/rolls/{roll['id']}", [result["total"] for result in roll["results"]]
    assert totals == [total_of(result["dice"]) for result in roll["results"]]
    assert roll["records"][0]["receipt"].startswith("terning-entry/v3\n")

    setup = owner.read(f"/v1/setup?{urlsplit(roll['share_url']).query}")
    assert (setup["notation"], setup["min"], setup["max"]) == (notation, possible[0], possible[-1])
    assert [tuple(term.values()) for term in roll["terms"]] == terms
    assert setup["terms"] == roll["terms"]
    observed = {row["total"]: row["observed"] for row in owner.read(f"{path}/frequencies")["rows"]}
    assert observed == {total: totals.count(total) for total in possible}
    for table in (f"{path}/table", f"{owner.path}/rolls"):
        assert [int(row["total"]) for row in rows_of(owner.get(table, format="csv"))] == totals
    lines = owner.get(f"{path}/table", format="text").text.splitlines()
    assert [int(line.rpartition(" = ")[2]) for line in lines] == totals
    assert all(line.startswith(f"{notation}: ") == ("alike" in notation) for line in lines)
    forum = owner.get(f"{path}/table", format="bbcode").text
    assert (f"[b]{', '.join(map(str, totals))}[/b]" if rounds == 40 else " on average[/b]") in forum
    assert verify(sqlite_app, export(owner, owner.room))
    sqlite_app.run("audit")


@pytest.mark.parametrize("notation", ["5d{0,0,-1,7}", "alike(5d6)"])
def test_held_dice_stay(sqlite_app, owner, notation):
    first = owner.roll(notation)
    assert owner.reroll(first, 0, 1, 2, 3)["results"][0]["dice"][:4] == first["results"][0]["dice"][:4]
    assert verify(sqlite_app, export(owner, owner.room))


def test_a_rolled_count_cannot_be_rerolled(owner):
    roll = owner.roll("(1d4)d6")
    assert "rolled count" in expect(owner.post(f"/v1/rolls/{roll['id']}/reroll", hold=[0]), 422)["detail"]


def test_statistics_count_the_dice_that_were_used_and_none_with_their_own_values(owner):
    count = owner.roll("(1d4)d6")["results"][0]["dice"][0]
    owner.roll("3d{0..5}")
    assert [(die["sides"], die["count"]) for die in owner.read(f"{owner.path}/stats")["dice"]] == [
        (4, 1),
        (6, count),
    ]
