import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.stats import binom, chisquare

from terning.stats import counting
from terning.stats.faces import doubles_percentile, sum_percentile
from tests.support import work
from tests.support.app import days_ago
from tests.support.client import Member, expect
from tests.support.two_step import commits, finish, new_seeds


@pytest.fixture(autouse=True)
def short_steps(monkeypatch):
    monkeypatch.setattr(counting, "_ROLLS_PER_STEP", 3)
    monkeypatch.setattr(counting, "_ROOMS_PER_STEP", 2)


def stats(member, **query):
    return {die["sides"]: die for die in member.read(f"{member.path}/stats", **query)["dice"]}


def counts(reader, path=None, **query):
    return {
        die["sides"]: die["count"] for die in reader.read(path or f"{reader.path}/stats", **query)["dice"]
    }


def doubles(member):
    found = member.read(f"{member.path}/stats")["doubles"]
    return {each["sides"]: (each["throws"], each["count"]) for each in found}


def test_faces_are_counted_for_the_room_and_for_each_player(owner):
    red = owner.roll("4d6kh1+1d20", rounds=2000, player="Red")
    blue = owner.roll("1d6", player="Blue")
    seen = Counter(face for result in red["results"] for face in result["dice"][:4])
    faces = [seen[face] for face in range(1, 7)]
    d6 = stats(owner, player="Red")[6]
    assert (d6["count"], d6["faces"], d6["chi_square"]["degrees_of_freedom"]) == (8000, faces, 5)
    assert d6["chi_square"]["p_value"] == pytest.approx(chisquare(faces).pvalue)
    faces[blue["results"][0]["total"] - 1] += 1
    assert (stats(owner)[6]["faces"], stats(owner)[20]["count"]) == (faces, 2000)
    assert stats(owner, player="Blue")[6]["chi_square"] is None
    assert stats(owner, player="Nobody") == {}


def test_rerolled_and_exploded_faces_count(owner):
    roll = owner.roll("20d6rr1!!", rounds=20)
    ((drawn, _),) = json.loads(roll["records"][0]["body"])["draws"]
    assert stats(owner)[6]["count"] == drawn > 400
    assert stats(owner)[6]["faces"][0] > 0


def test_a_two_step_roll_counts_once_it_is_finished_and_only_once(owner):
    seeds = new_seeds()
    opened = owner.roll("3d6", client_commits=commits(seeds))
    assert stats(owner) == {}
    for _ in range(2):
        finish(owner, opened, seeds)
    assert stats(owner)[6]["count"] == 3


def test_too_many_faces_to_list_can_be_asked_for_by_the_die(owner):
    owner.roll("+".join(f"1d{sides}" for sides in range(9990, 10_001)))
    assert (stats(owner)[10_000]["count"], stats(owner)[10_000]["faces"]) == (1, None)
    assert sum(stats(owner, sides=10_000)[10_000]["faces"]) == 1
    owner.roll("1d9000")
    assert [sides for sides, die in stats(owner).items() if die["faces"]] == [9000, *range(9990, 9999)]


@pytest.mark.parametrize("sides", [2, 3, 6, 20, 100])
@pytest.mark.parametrize("dice", [1, 2, 7, 50, 51, 200])
def test_a_percentile_agrees_with_a_listing_of_all_sums(dice, sides):
    chances = np.ones(1)
    for _ in range(dice):
        chances = np.convolve(chances, np.ones(sides) / sides)
    listed = 100 * (chances.cumsum() - chances / 2)
    for place in {*np.linspace(0, len(listed) - 1, 300).astype(int).tolist()}:
        within = 1e-9 if dice <= 50 else 0.002
        assert sum_percentile(dice + place, dice, sides) == pytest.approx(listed[place], abs=within)


@pytest.mark.parametrize("sides", [2, 6, 10_000])
@pytest.mark.parametrize("throws", [1, 30, 1_000, 10**8])
def test_the_percentile_of_doubles_is_the_binomial_one(throws, sides):
    fair = binom(throws, 1 / sides)
    for count in {0, throws, *map(int, fair.ppf([0.001, 0.3, 0.5, 0.999]))}:
        expected = 100 * (fair.cdf(count) - fair.pmf(count) / 2)
        assert doubles_percentile(count, throws, sides) == pytest.approx(expected, abs=1e-6)


def test_the_mean_and_percentile_are_of_what_the_dice_show(owner):
    *fate, d20 = owner.roll("4dF+1d20")["results"][0]["dice"]
    assert (stats(owner)[3]["mean"], stats(owner)[20]["mean"]) == (sum(fate) / 4, d20)
    assert stats(owner)[20]["percentile"] == 5 * d20 - 2.5


@pytest.mark.parametrize(
    "notation",
    [
        "2d4",
        "1d4-1d4",
        "2d4kh1+3d6",
        "2d4!",
        "2d4!!",
        "2d4rr1",
        "2d4min3",
        "2d4+2d4u",
        "(1d3)d4",
        "(1d3)d4rr1",
    ],
)
@pytest.mark.only_on("sqlite")
def test_doubles_are_of_the_first_faces_in_each_round_with_two_dice(owner, notation):
    pairs = []
    for result in owner.roll(notation, rounds=60, strict=False)["results"]:
        first = {die["position"]: die["drawn"][0] for die in result["changed"]}
        faces = [first.get(position, value) for position, value in enumerate(result["dice"])]
        if not notation.startswith("("):
            pairs.append(faces[:2])
        elif faces[0] == 2:
            pairs.append(faces[1:])
    assert doubles(owner) == {4: (len(pairs), sum(one == other for one, other in pairs))}


def test_only_two_fresh_ordinary_dice_can_make_a_double(owner):
    owner.roll("1d4!+3d6+2d8u+2d{1,1,2}+2d10+1d10", rounds=30)
    owner.reroll(owner.roll("2d12"), 0)
    last = owner.reroll(owner.roll("5d2"), 0, 2, 3)["results"][0]["dice"]
    assert doubles(owner).keys() == {2, 12}
    assert (doubles(owner)[2], doubles(owner)[12][0]) == ((1, last[1] == last[4]), 1)


def test_an_evening_in_a_room_and_in_a_site_whose_clock_has_gone_back(new_app):
    site = new_app.start().new_site()
    owner, stale, rolls = site.new_room(), site.new_room(), []
    for days, sides in ((-1, 4), (-2, 6), (-3, 8), (-1.5, 10)):
        with days_ago(days):
            rolls.append(owner.batch(*[{"sides": sides}] * 4)[0]["created_at"])
        if sides == 8:
            assert counts(owner, since=rolls[1], until=rolls[1]) == {6: 4}
    stale.roll()
    for path in (f"{owner.path}/stats", "/v1/stats"):
        assert counts(site, path, since=rolls[1]) == {6: 4, 8: 4}
        assert counts(site, path, since=rolls[3], until=rolls[1]) == {6: 4, 10: 4}
        assert counts(site, path, since=rolls[1], until=rolls[0]) == {}


def test_unnamed_dice_are_never_an_erased_players(owner):
    owner.roll("1d4", label="Orc")
    owner.roll("1d6", player="Red")
    assert counts(owner, unnamed=True) == {4: 1}
    owner.erase(player="Red")
    assert (counts(owner, unnamed=True), counts(owner)) == ({4: 1}, {4: 1, 6: 1})
    expect(owner.get(f"{owner.path}/stats", unnamed=True, player="Red"), 422)


def test_what_is_passed_on_to_players_holds_no_unrevealed_roll(app):
    site = app.new_site()
    owner = site.new_room()
    hidden = owner.roll("1d4", hidden=True)

    def reports():
        queries = ({"unnamed": True}, {"since": "1970-01-01"}, {"until": "2999-01-01"})
        return [counts(site, "/v1/stats"), *(counts(owner, **query) for query in queries)]

    assert (counts(owner), reports()) == ({4: 1}, [{}] * 4)
    owner.reveal(hidden)
    assert reports() == [{4: 1}] * 4


def test_a_site_counts_a_name_in_all_of_its_rooms_and_in_no_other(app):
    site = app.new_site()
    owners = [site.new_room() for _ in range(5)]
    for size, owner in enumerate([*owners, app.new_site().new_room(), app.client.new_room()], 1):
        owner.batch(*[{"notation": "1d6", "player": "Red"}] * size)
        owner.roll("1d8")

    def reports():
        return [counts(site, "/v1/stats", **query) for query in ({}, {"player": "Red"}, {"unnamed": True})]

    assert reports() == [{6: 15, 8: 5}, {6: 15}, {8: 5}]
    owners[0].roll("1d8")
    assert reports() == [{6: 15, 8: 6}, {6: 15}, {8: 6}]
    owners[1].erase(player="Red")
    owners[4].delete(owners[4].path)
    assert reports() == [{6: 10, 8: 5}, {6: 8}, {8: 5}]


def test_a_kept_count_follows_all_that_another_node_does(app, twin, owner):
    other, stranger = owner.on(twin), Member(app.url, None, owner.room)

    def check(for_owner, for_all, for_red):
        found = counts(owner), counts(stranger), counts(stranger, player="Red")
        assert [each.get(6, 0) for each in found] == [for_owner, for_all, for_red]

    other.batch(*[{"notation": "1d6", "player": "Red"}] * 10)
    seeds = [new_seeds() for _ in range(3)]
    plain, revealed_first, finished_first = (
        other.roll("100d6", player="Red", hidden=bool(place), client_commits=commits(each))
        for place, each in enumerate(seeds)
    )
    check(10, 10, 10)
    finish(other, plain, seeds[0])
    other.reveal(revealed_first)
    finish(other, finished_first, seeds[2])
    other.batch(*[{"notation": "1d6"}] * 4)
    check(214, 114, 110)
    finish(other, revealed_first, seeds[1])
    other.reveal(finished_first)
    check(314, 314, 310)
    other.erase(roll=plain["id"])
    check(314, 314, 210)
    other.erase(player="Red")
    other.roll("1d6", player="Red")
    check(315, 315, 1)
    assert "Red" not in repr(app._service.face_counts)


def test_a_roll_that_lands_during_a_count_is_counted_once(app, owner, monkeypatch):
    seeds, add_up = new_seeds(), counting.add_up
    owner.batch(*[{"notation": "1d6"}] * 7)
    waiting = [owner.roll("10d6", client_commits=commits(seeds))]

    def interrupted(packed):
        if waiting:
            with ThreadPoolExecutor(1) as pool:
                pool.submit(finish, owner, waiting.pop(), seeds).result()
        return add_up(packed)

    monkeypatch.setattr(counting, "add_up", interrupted)
    assert [counts(owner) for _ in range(3)] == [{6: 7}, {6: 17}, {6: 17}]


@pytest.mark.only_on("sqlite")
@pytest.mark.slow
def test_a_count_throws_no_dice_and_is_kept(app, owner):
    owner.batch(*[{"notation": "1d6", "rounds": 2_000}] * 90)
    statements = []
    for _ in range(2):
        owner.roll("1d6")
        with work.counting(app) as done:
            counts(owner)
        statements.append(done["statements"])
        assert done["throws"] == 0
    assert statements[1] < statements[0] / 3


def test_a_kept_count_does_not_outlive_a_restore(make_app):
    app = make_app().start()
    owner = app.client.new_room()
    owner.roll("1d4")
    app.run("backup", "backup.gz")
    owner.roll("1d6")
    assert counts(owner) == {4: 1, 6: 1}
    restored = make_app(signing_key_file=app.shared["signing_key_file"])
    restored.run("restore", app.folder / "backup.gz")
    restored.start()._service.face_counts = app._service.face_counts
    owner.on(restored).roll("1d8")
    assert counts(owner.on(restored)) == {4: 1, 8: 1}
