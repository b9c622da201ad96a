"""The roller one step off its main path: a second press, a change of mind, no server and a small screen."""

import json
from itertools import product
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from terning import dice

CASES = json.loads((Path(__file__).parents[1] / "data" / "notation-cases.json").read_bytes())
SCREENS = [(360, 740), (740, 360), (900, 350), (1280, 800)]


def test_names_mean_one_die_until_the_visitor_asks_for_other_dice(visit):
    visitor = visit()
    visitor("#extras summary").click()
    visitor("#faces").press_sequentially("Mor\nFar\nBo")
    expect(visitor("#dice > *")).to_have_text(["Mor", "Far", "Bo"])
    visitor("#roll").click()
    expect(visitor("#dice .die")).to_have_count(1)
    expect(visitor("#recent a")).to_have_text("Mor / Far / Bo")

    visitor("[data-sides='6']").click()
    assert len(visitor.roll()) == 1
    expect(visitor("#tray-title")).to_have_text("1d6")
    visitor("#count").fill("2")
    visitor("#restore-faces").click()
    expect(visitor("#tray-title")).to_have_text("2d3: Mor / Far / Bo")


@pytest.mark.parametrize(
    ("faces", "title", "coins"),
    [(["Heads", "Tails"], "Heads / Tails", 1), ("abcdefg", "a / b / c / d / e / f / …", 0)],
)
def test_a_named_die_goes_by_its_names_on_both_pages(visit, faces, title, coins):
    visitor = visit(f"/?{urlencode({'faces': list(faces)}, doseq=True)}")
    expect(visitor.page).to_have_title(f"Roll {title} · Terning")
    visitor("#roll").click()
    for shown in (visitor, visitor.another_tab(visitor("#mark-link a").get_attribute("href"))):
        expect(shown("#tray-title, #roll-title")).to_have_text(title)
        expect(shown("#dice .die.coin")).to_have_count(coins)


def test_a_tap_ends_an_example_and_the_steppers_keep_the_dialect(visit, api):
    visitor = visit()
    for example in ("Ability scores", "Yatzy"):
        visitor(f"button:text-is('{example}')").click()
        visitor("[data-sides='20']").click()
        expect(visitor("#rounds")).to_have_value("1")
        expect(visitor("#max_throws")).to_have_value("")

    visitor("#extras summary").click()
    visitor("#dialect").select_option("foundry")
    visitor("#notation").fill("4d6r1 # fire")
    for field, text, signed in [("count", "5d6r1", "5d6ro1"), ("modifier", "5d6ro1+1", "5d6ro1+1")]:
        visitor(f"[data-field={field}][data-step='1']").click()
        visitor.roll()
        expect(visitor("#notation")).to_have_value(f"{text} # fire")
        expect(visitor("#dialect")).to_have_value("foundry")
        roll = api.read(f"/v1/rolls/{visitor.roll_id()}")
        assert (roll["notation"], roll["label"]) == (signed, "fire")
        expect(visitor("#echo code")).to_have_text(signed)


def test_what_the_device_reads_of_a_dialect_and_its_label_are_the_servers(visit):
    terms = product(
        ["d20", "4T6", "4dF", "2d%", "3d6!"], ["", "kh", "kl1", "dl", "dh1"], ["", "*2 - 1d4[a] # b"]
    )
    texts = {case["notation"] for case in CASES} | {"".join(parts) for parts in terms}
    typed = list(product(sorted(texts), ["", *dice.DIALECTS]))
    read = """async ({readHere}, typed) => {
        const {labelIn} = await import("/assets/scripts/dice/shape.js");
        const blank = {rounds: "", max_throws: "", faces: "", bands: "", strict: true, secrecy: ""};
        return typed.map(([notation, dialect]) =>
            [readHere({...blank, notation, dialect}).setup?.notation, labelIn(notation)]);
    }"""
    answers = visit().run("roller/reading.js", read, [list(each) for each in typed])
    accepted = {each: answer for each, answer in zip(typed, answers, strict=True) if answer[0]}
    assert {("4T6kh", dialect) for dialect in dice.DIALECTS} <= accepted.keys()
    for (text, dialect), answer in accepted.items():
        theirs = dice.parse(text, dialect=dialect or None)
        assert answer == [theirs.canonical, theirs.label or ""], (text, dialect)


def test_the_device_is_offered_while_the_server_is_to_read_the_text(visit):
    visitor = visit()
    visitor("#extras summary").click()
    visitor("#dialect").select_option("foundry")
    with visitor.outage("**/v1/**"):
        visitor("#notation").fill("3d6x")
        visitor("#roll").click()
        visitor("#use-device").click()
        expect(visitor("#notation-message")).to_contain_text("only simple Foundry dice, such as 4d6kh3+2")
        visitor("#notation").fill("4d6kh3+2")
        assert len(visitor.roll("device")) == 4

    visitor.go("/").page.clock.install()
    visitor.page.route("**/v1/**", lambda route: None)
    visitor("#notation").fill("/roll 1d20+5 # attack")
    visitor.page.keyboard.press("Enter")
    visitor.page.clock.fast_forward(4000)
    expect(visitor("#problem")).to_contain_text("slow to answer")
    visitor("#use-device").click()
    expect(visitor("#mark")).to_have_attribute("data-mark", "device")
    expect(visitor("#caption")).to_have_text("attack")


def test_neither_space_nor_back_turns_the_device_off(visit):
    visitor = visit()
    visitor.roll()
    visitor.go("/offline?faces=Alma&faces=Bo&faces=Cy")
    expect(visitor("#notation")).to_have_value("1d3")
    written = len(visitor.writes())
    visitor("#on-device-title").click()
    visitor.page.keyboard.press("Space")
    expect(visitor("#on-device")).to_be_checked()
    visitor.page.go_back()
    expect(visitor("#notation")).to_have_value("2d6")
    visitor.roll("device")
    assert len(visitor.writes()) == written


def test_enter_throws_once_and_leaves_the_field_at_once(visit):
    visitor = visit("/?max_throws=3")
    keyboard = visitor.page.keyboard
    visitor("#notation").fill("4d6")
    keyboard.down("Enter")
    keyboard.press("1")
    expect(visitor("#dice.thrown[aria-busy=false]")).to_be_visible()
    expect(visitor("#notation")).to_have_value("4d6")
    keyboard.down("Enter")
    expect(visitor("#dice.thrown[aria-busy=false]")).to_be_visible()
    expect(visitor("#turn")).to_have_text("Throw 1 of 3")


def test_no_throw_moves_roll_and_all_dice_show(visit):
    visitor = visit()
    visitor("#on-device").check()
    place = "roll => roll.getBoundingClientRect().top + scrollY"
    hidden = """dice => dice.filter(die => {
        const [inner, outer] = [die, die.parentNode].map(each => each.getBoundingClientRect());
        return inner.bottom > outer.bottom || inner.top < outer.top;
    }).length"""
    long_name = "A wandering merchant with a cart of doubtful potions and a very tired old mule"
    for query in [
        {"notation": "10d6+1", "max_throws": 3},
        {"notation": "3d2!"},
        {"notation": "8d20kh1>=15"},
        {"notation": "1d2", "bands": ["1:Wolves", f"2:{long_name}"]},
    ]:
        visitor.go(f"/?{urlencode(query, doseq=True)}")
        visitor("#extras summary").click()
        visitor("#label").fill("A label that is far too long for one line. " * 4)
        for width, height in SCREENS:
            visitor.page.set_viewport_size({"width": width, "height": height})
            visitor("#clear").click()
            visitor.page.evaluate("scrollTo(0, 0)")
            before = visitor("#roll").evaluate(place)
            for _ in range(2):
                visitor("#roll").press("Enter")
                expect(visitor("#dice.thrown[aria-busy=false]")).to_be_visible()
                assert visitor("#roll").evaluate(place) == pytest.approx(before, abs=1), (query, width)
            if visitor("#dice .die").count() <= 10:
                assert visitor("#dice .die").evaluate_all(hidden) == 0, (query, width)


def test_roll_brings_the_dice_back_into_view(visit):
    visitor = visit(viewport={"width": 360, "height": 740})
    visitor("#roll").evaluate("roll => roll.scrollIntoView()")
    visitor.roll()
    expect(visitor("#dice")).to_be_in_viewport(ratio=1)


def test_typing_beside_many_dice_saves_them_once_and_a_reload_keeps_both(visit):
    visitor = visit("/?notation=20d6&rounds=1000")
    visitor("#on-device").check()
    visitor("#extras summary").click()
    visitor.roll("device")
    totals = visitor("#dice").inner_text()
    visitor("#label").focus()
    visitor.page.evaluate("() => { window.before = history.state }")
    visitor.page.keyboard.type("Class 7")
    assert visitor.page.evaluate("history.state === before")
    visitor.page.reload()
    expect(visitor("#label")).to_have_value("Class 7")
    assert visitor("#dice").inner_text() == totals
