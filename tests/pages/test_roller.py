"""The roller page: choosing dice, throwing them and holding them."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.pages.visitor import MARKUP


def test_two_dice_are_rolled_into_a_private_room_that_the_first_roll_makes(visit, api):
    visitor = visit()
    expect(visitor("#echo")).to_have_text("Read as 2d6 · from 2 to 12")
    assert visitor.writes() == []

    dice = visitor.roll()
    first = api.read(f"/v1/rolls/{visitor.roll_id()}")
    assert api.get(f"/v1/rooms/{first['room']}/rolls").status_code == 401
    assert first["results"][0]["dice"] == dice
    assert (first["room"] != "lobby", first["seq"], len(first["records"])) == (True, 1, 2)
    expect(visitor("#score-total")).to_have_text(str(sum(dice)))
    expect(visitor(f'#dice .die:first-child use[href="#i-pips{dice[0]}"]')).to_have_count(1)

    visitor.page.reload()
    visitor.roll(key="Space")
    second = api.read(f"/v1/rolls/{visitor.roll_id()}")
    assert (second["room"], second["seq"]) == (first["room"], 2)


def test_a_yatzy_turn_by_keyboard_alone(visit, api):
    visitor = visit()
    keyboard = visitor.page.keyboard

    def tab_to(selector, key="Tab"):
        for _ in range(60):
            keyboard.press(key)
            if visitor(selector).evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"The keyboard does not reach {selector}.")

    tab_to("button:text-is('Yatzy')")
    keyboard.press("Enter")
    expect(visitor("#turn")).to_have_text("3 throws a turn")
    expect(visitor("#roll")).to_be_focused()
    first = visitor.roll(key="Space")

    for key in "1322":
        keyboard.press(key)
    expect(visitor("#dice [aria-pressed=true]")).to_have_text(["Held", "Held"])
    expect(visitor("#roll-label")).to_have_text("Roll the other 3")
    second = visitor.roll(key="Space")
    assert (second[0], second[2]) == (first[0], first[2])

    tab_to("#dice .die:last-child", "Shift+Tab")
    keyboard.press("Space")
    tab_to("#roll")
    third = visitor.roll(key="Enter")
    assert third[::2] == second[::2]
    expect(visitor("#turn")).to_have_text("Throw 3 of 3")
    expect(visitor("#dice button")).to_have_count(0)
    recorded = api.read(f"/v1/rolls/{visitor.roll_id()}")
    assert (recorded["held"], recorded["throw"], recorded["results"][0]["dice"]) == ([0, 2, 4], 3, third)

    expect(visitor("#roll-label")).to_have_text("New turn")
    visitor.roll(key="Space")
    expect(visitor("#turn")).to_have_text("Throw 1 of 3")


def test_a_tap_holds_a_die_and_new_dice_reset_the_table_but_not_the_history(visit):
    visitor = visit()
    visitor.roll()
    die = visitor("#dice .die").first
    die.click()
    expect(die).to_have_text("Held")
    die.click()
    expect(die).to_have_text("")
    die.click()
    visitor.roll(key="Space")
    expect(visitor("#turn")).to_have_text("Throw 2")

    visitor("[data-sides='20']").click()
    expect(visitor("#dice .d20.unthrown")).to_have_count(2)
    expect(visitor("#dice .held")).to_have_count(0)
    visitor.roll()
    visitor("#clear").click()
    expect(visitor("#score")).to_be_empty()
    expect(visitor("#notation")).to_have_value("2d20")
    expect(visitor("#recent li")).to_have_count(3)


def test_the_last_ten_rolls_and_the_settings_survive_a_reload(visit):
    visitor = visit()
    visitor("#sides").fill("100")
    totals = [str(sum(visitor.roll(key="Enter"))) for _ in range(11)]
    visitor.page.reload()
    expect(visitor("#recent .result")).to_have_text(totals[:0:-1])
    expect(visitor("#notation")).to_have_value("2d100")
    visitor("#empty-recent").click()
    visitor.page.reload()
    expect(visitor("#recent-empty")).to_be_visible()


def test_the_fields_and_the_notation_stay_in_step(visit, api):
    visitor = visit(refused=[422])
    visitor("#count").fill("3")
    visitor("#sides").fill("7")
    visitor("#modifier").fill("−2")
    expect(visitor("#notation")).to_have_value("3d7-2")
    expect(visitor("#echo")).to_have_text("Read as 3d7-2 · from 1 to 19")

    visitor("#notation").fill(" 6T8 + 1 ")
    expect(visitor("#echo")).to_have_text("Read as 6d8+1 · from 7 to 49")
    assert [visitor(f"#{name}").input_value() for name in ("count", "sides", "modifier")] == ["6", "8", "1"]
    dice = visitor.roll()
    expect(visitor("#score dd")).to_have_text([str(sum(dice)), "+1", str(sum(dice) + 1)])
    expect(visitor("#spread dd")).to_have_text(
        [str(max(dice)), str(min(dice)), f"{round(sum(dice) / 6, 2):g}"]
    )

    visitor("#notation").fill("1d6!")
    expect(visitor("#echo")).to_have_text("Read as 1d6! · from 1 to ∞")
    expect(visitor("#explanation")).to_have_text(
        api.read("/v1/setup", notation="1d6!", explain="en")["explanation"]
    )

    visitor("#notation").fill("5d10cs>=8")
    visitor("#notation-message button:has-text('Foundry')").click()
    expect(visitor("#dialect")).to_have_value("foundry")
    visitor.roll()
    assert api.read(f"/v1/rolls/{visitor.roll_id()}")["notation"] == "5d10>=8"


def test_a_fraction_of_rounds_is_rounded_down_visibly(visit):
    visitor = visit()
    for typed in ("2.7", "2,7"):
        visitor("#rounds").fill(typed)
        visitor.roll()
        expect(visitor("#rounds")).to_have_value("2")
        expect(visitor("#rounds-message")).to_have_text(f"{typed} is taken as 2.")
        expect(visitor("#rounds-rows tbody tr")).to_have_count(2)
    visitor.go("/?rounds=3.7")
    expect(visitor("#rounds")).to_have_value("3")
    expect(visitor("#rounds-message")).to_have_text("3.7 is taken as 3.")


def test_other_bad_values_are_refused_beside_their_field(visit):
    visitor = visit()
    for name, typed, message in [
        ("count", "2.7", "Write a whole number from 1 to 1,000."),
        ("count", "", "Write a whole number from 1 to 1,000."),
        ("sides", "1", "Write a whole number from 2 to 10,000."),
        ("modifier", "1e3", "Write a whole number from -1,000,000 to 1,000,000."),
        ("rounds", "0,5", "Write a whole number from 1 to 10,000."),
        ("rounds", "10.000", "10.000 may be thousands or a decimal. Write only the digits."),
    ]:
        visitor(f"#{name}").fill(typed)
        visitor("#roll").click()
        expect(visitor(f"#{name}-message")).to_have_text(message)
        expect(visitor(f"#{name}")).to_be_focused()
        visitor(f"#{name}").fill("6")
        expect(visitor(f"#{name}-message")).to_be_empty()
    assert visitor.writes() == []


def test_the_odds_give_at_least_for_each_total(visit):
    visitor = visit()
    expect(visitor("#odds-chart .bar")).to_have_count(11)
    visitor("#odds-chart .column").nth(8).click()
    expect(visitor(".readout div")).to_have_text(["At least 1016.67%", "At most 1091.67%", "Exactly 108.33%"])

    visitor("#notation").fill("2d20kh1")
    expect(visitor("#odds-chart .bar")).to_have_count(20)
    visitor("#odds-table summary").click()
    expect(visitor("#odds-table tbody tr").nth(10).locator("th, td")).to_have_text(
        ["11", "5.25%", "75%", "30.25%"]
    )

    with visitor.outage("**/v1/odds*"):
        visitor("#notation").fill("4d6kh3")
        expect(visitor("#odds-title")).to_have_text("The odds of 4d6kh3")
        expect(visitor("#odds-chart")).to_be_hidden()
        expect(visitor("#odds-note")).to_contain_text("did not answer")
    expect(visitor("#odds-mean")).to_have_text("Mean 12.24")

    for sides in (1000, 997):
        visitor("#notation").fill(f"1d{sides}")
        expect(visitor("#odds-mean")).to_have_text(f"Mean {(sides + 1) / 2:g}")
        heights = visitor("#odds-chart .bar").evaluate_all("bars => bars.map(bar => bar.offsetHeight)")
        assert len(set(heights[:-1])) == 1
        assert (heights[-1] < heights[0]) == (sides == 997)


def test_dice_tumble_unless_motion_is_reduced(visit):
    visitor = visit()
    visitor.roll()
    for motion, animation in (("no-preference", "tumble"), ("reduce", "none")):
        visitor.page.emulate_media(reduced_motion=motion)
        expect(visitor("#dice .body").first).to_have_css("animation-name", animation)


def test_the_steppers_keep_the_rules_and_a_type_of_die_starts_plain(visit):
    visitor = visit()
    more, fewer = "[data-field={}][data-step='1']", "[data-field={}][data-step='-1']"
    for typed, control, expected in [
        ("2d20kh1", more.format("modifier"), "2d20kh1+1"),
        ("4dF", more.format("modifier"), "4dF+1"),
        ("4dF+1", fewer.format("count"), "3dF+1"),
        ("1+1d20-1d4", fewer.format("modifier"), "1d20-1d4"),
        ("5d10>=8", more.format("modifier"), "(5d10>=8)+1"),
        ("1d20+5>=15", more.format("modifier"), "1d20+6>=15"),
        ("2d20kh1+3", "[data-sides='8']", "2d8+3"),
    ]:
        visitor("#notation").fill(typed)
        expect(visitor("#echo code")).to_have_text(typed)
        visitor(control).click()
        expect(visitor("#notation")).to_have_value(expected)
        expect(visitor("#tray-title")).to_have_text(expected)


def test_an_examples_rounds_throws_and_faces_end_with_it_but_the_visitors_own_stay(visit):
    visitor = visit()
    visitor("#extras summary").click()
    for example in ("Ability scores", "Yatzy", "Coin"):
        visitor(f"button:text-is('{example}')").click()
        visitor("#notation").fill("1d20")
        expect(visitor.page).to_have_url(f"{visitor.url}/?notation=1d20")
    visitor("button:text-is('Yatzy')").click()
    visitor("#rounds").fill("4")
    visitor("#notation").fill("1d8")
    expect(visitor.page).to_have_url(f"{visitor.url}/?notation=1d8&rounds=4")


def test_named_faces_are_thrown_shared_and_listed_by_name(visit, api):
    visitor = visit()
    expect(visitor("#faces")).to_be_hidden()
    visitor("#extras summary").click()
    visitor("button:text-is('Who starts?')").click()
    visitor("#faces").fill("Ann, the elder\n")
    expect(visitor("#faces-message")).to_contain_text("from 2 to 100 names")
    names = ["Ann, the elder", "=Bo", MARKUP[:24], "Dan"]
    visitor("#faces").fill("\n".join(names))
    visitor("#label").fill("First player")
    visitor("#roll").click()
    expect(visitor("#mark")).to_have_attribute("data-mark", "checked")
    roll = api.read(f"/v1/rolls/{visitor.roll_id()}")
    assert (roll["notation"], roll["faces"]) == ("1d4", names)
    name = names[roll["results"][0]["total"] - 1]
    expect(visitor("#dice")).to_have_text(name)
    expect(visitor("#recent li")).to_contain_text(f"{name}First player")
    expect(visitor("#score")).to_be_empty()
    visitor("#share").click()
    expect(visitor("#share-link")).to_have_value(roll["share_url"])

    expect(visitor.go(roll["url"])("#dice")).to_have_text(name)
    visitor("a:text-is('Roll this setup')").click()
    expect(visitor("#faces")).to_have_value("\n".join(names))
    visitor("#modifier").fill("2")
    expect(visitor("#faces-message")).to_contain_text("fit dice with 4 sides and no modifier")


def test_the_score_adds_up_here_and_on_the_rolls_own_page(visit):
    visitor = visit()
    for notation, figures in [
        ("6d10!>=9>=6f1", ["Successes"]),
        ("5d10!>=8-1", ["Sum", "Modifier", "Total"]),
        ("5d6+1>=8", ["Sum", "Modifier", "Total"]),
        ("5+1d20-1d4", ["Sum", "Modifier", "Total"]),
    ]:
        visitor.go(f"/?{urlencode({'notation': notation})}")
        dice = visitor.roll()
        expect(visitor(".score dt")).to_have_text(figures)
        shown = visitor(".score dd").all_text_contents()
        visitor("#mark-link a").click()
        expect(visitor("#place")).to_be_visible()
        expect(visitor(".score dd")).to_have_text(shown)
    assert shown == [str(dice[0] - dice[1]), "+5", str(5 + dice[0] - dice[1])]
    assert visitor.names_of_dice()[1] == f"d4: {dice[1]}, Subtracted"


def test_nothing_moves_a_control_while_it_is_pressed(visit):
    visitor = visit(refused=[422])
    visitor("#rounds").fill("2.7")
    visitor("#notation").fill("5d10>=7")
    visitor("#roll").hover()
    visitor.page.mouse.down()
    pressed_at = visitor("#roll").bounding_box()
    visitor.run("lib/dom.js", "dom => dom.fill(dom.byId('tray-title'), 'words '.repeat(200))")
    assert visitor("#roll").bounding_box() == pressed_at
    visitor.page.mouse.up()
    expect(visitor("#rounds-rows tbody tr")).to_have_count(2)
    expect(visitor("#rounds-message.notice")).not_to_be_empty()

    visitor("#rounds").fill("3.7")
    visitor("#on-device").click()
    expect(visitor(".unrecorded")).to_be_visible()
