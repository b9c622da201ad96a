"""A room's statistics in plain words."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.pages.visitor import link_of


def zone_where_it_is(hour):
    return f"Etc/GMT{(datetime.now(UTC).hour - hour + 12) % 24 - 12:+}"


@pytest.mark.parametrize(("hour", "when"), [(12, "today"), (20, "tonight"), (1, "tonight")])
def test_an_evening_a_player_and_the_game_master_can_be_chosen(visit, api, hour, when):
    owner = api.new_room()
    mean = owner.roll("10d20", player="Anna")["results"][0]["sum"] / 10
    one, other = owner.roll("2d6")["results"][0]["dice"]
    watcher = visit(f"/rooms/{owner.room}", timezone_id=zone_where_it_is(hour))
    watcher("#stats-player").select_option("Anna")
    watcher("#stats-period").select_option(label=when.title())
    expect(watcher("#stats .luck")).to_have_count(1)
    expect(watcher("#stats .luck")).to_contain_text(f"Anna's d20s averaged {mean:g} {when}; ")
    watcher("#stats-player").select_option(label="Game master")
    expect(watcher("#stats .luck")).to_contain_text("The game master's d6s averaged")
    expect(watcher("#stats .note")).to_contain_text(f"Doubles: {one == other:d} of 1,")


def test_the_game_master_is_told_where_unrevealed_rolls_are_left_out(visit, api):
    owner = api.new_room()
    owner.roll("3d6")
    owner.roll("5d6", hidden=True)
    master = visit(link_of(owner))
    for whose, period, count in [("Everyone", "day", 3), ("Everyone", "", 8), ("Game master", "", 3)]:
        master("#stats-player").select_option(label=whose)
        master("#stats-period").select_option(period)
        expect(master("#stats h3")).to_have_text(f"d6 {count} thrown")
        expect(master("#stats-unrevealed")).to_be_visible(visible=count == 3)


def test_luck_is_put_in_words_and_a_small_sample_is_never_called_unfair(visit, api):
    cases = {
        (12, 20): "one fair player in five does worse",
        (12, 96): "one fair player in 25 does better",
        (12, 45): "that is about average",
        (12, 0): "fewer than one fair player in 1,000 does worse",
        (1, 2.5): "that is too few dice to speak of luck",
    }
    die = {"sides": 4, "mean": 2.04, "faces": [12, 0, 0, 0], "verdict": "very_unusual"}
    dice = [die | {"count": count, "percentile": percentile} for count, percentile in cases]
    dice.append(die | {"count": 3, "percentile": 0.8, "mean": 1})
    watcher = visit("/rooms")
    watcher.page.route("**/stats?*", lambda route: route.fulfill(json={"dice": dice, "doubles": []}))
    watcher.go(f"/rooms/{api.new_room().room}")
    expect(watcher("#stats .luck")).to_have_text(
        [f"The d4s averaged 2 so far; {luck}." for luck in cases.values()]
        + ["The d4s averaged 1 so far; nobody can do worse."]
    )
    expect(watcher("#stats .verdict")).to_have_text(["Too few to judge."] * len(dice))
