"""Text that may mean several rolls is neither rolled nor counted before the visitor has chosen."""

import re

import pytest
from playwright.sync_api import expect

from terning import dice
from tests.pages.visitor import link_of

CHOICES = "#notation-message .choice"


def recorded(visitor, client):
    roll = client.read(f"/v1/rolls/{visitor.roll_id()}")
    return roll["notation"], roll["rounds"]


def test_each_reading_is_put_in_words_and_is_one_press_away(visit, api):
    visitor = visit(locale="nb-NO", refused=[422])
    for typed, offered, chosen in [
        ("1T20+5 x3", ["3 × 1T20+5", "(1T20+5)*3"], ("1d20+5", 3)),
        ("2d6>=6", ["(2T6)>=6", "count(2d6>=6)"], ("(2d6)>=6", 1)),
        ("6x4d6kh3", ["6 × 4T6kh3"], ("4d6kh3", 6)),
        ("3T6<=10", ["(3T6)<=10"], ("(3d6)<=10", 1)),
    ]:
        visitor("#notation").fill(typed)
        written = len(visitor.writes())
        visitor("#roll").click()
        expect(visitor(f"{CHOICES} code")).to_contain_text(offered)
        expect(visitor("#odds-chart")).to_be_hidden()
        assert len(visitor.writes()) == written
        words = api.read("/v1/setup", notation=chosen[0], explain="nb")["explanation"]
        visitor(CHOICES).first.get_by_text(words).click()
        visitor.roll()
        assert recorded(visitor, api) == chosen
        expect(visitor("#odds-chart")).to_be_visible()


@pytest.mark.parametrize("path", ["/", "/embed"])
def test_a_link_asks_unless_it_holds_a_canonical_form(visit, api, path):
    visitor = visit(f"{path}?notation=1d20+5%20x3&max_throws=2", refused=[400])
    expect(visitor("#notation")).to_have_value("1d20+5 x3")
    visitor("#roll").click()
    expect(visitor(CHOICES)).to_have_count(2)
    assert visitor.writes() == []
    visitor(CHOICES).last.click()
    expect(visitor("#bad-link")).to_have_count(0)
    expect(visitor("#turn")).to_have_text("2 throws a turn")

    visitor.go(f"{path}?notation=2d6%3E%3D6&rounds=50").page.reload()
    visitor.roll()
    assert recorded(visitor, api) == ("2d6>=6", 50)
    visitor.go(visitor("#mark-link a").evaluate("link => link.pathname"))
    expect(visitor("#comparison-chart")).to_be_visible()
    visitor("#again a").click()
    expect(visitor("#rounds")).to_have_value("50")
    visitor.roll()
    assert recorded(visitor, api) == ("2d6>=6", 50)


def test_what_the_controls_build_is_rolled_without_a_question(visit, api):
    visitor = visit()
    visitor("#table summary").click()
    visitor("#extras summary").click()
    for number, example in enumerate(visitor("[data-example]").all(), 1):
        example.click()
        visitor.page.keyboard.press("Enter")
        expect(visitor("#mark-link")).to_have_text(f"Roll {number}")
    visitor("#faces").fill("")
    visitor("#sides").fill("66")
    visitor.roll()
    assert recorded(visitor, api) == ("1d66", 1)
    visitor("#notation").fill("5d10>=8")
    visitor("#count").fill("2")
    expect(visitor("#explanation")).to_contain_text("count those")
    assert len(visitor.roll()) == 2
    visitor("#on-device").check()
    assert len(visitor.roll("device")) == 2


def test_the_device_offers_the_servers_readings_or_a_hint(visit):
    visitor = visit()
    visitor("#on-device").check()
    for typed in ("3d6<=10", "2d6>=6", "5d10>7", "d66", "2d6r2", "4d6r1", "1d20+5 x3", "1d20 sneak attack"):
        with pytest.raises(dice.NotationError) as refusal:
            dice.parse(typed)
        visitor("#notation").fill(typed)
        visitor("#roll").click()
        expect(visitor("#notation")).to_be_focused()
        offered = [re.sub(r"^\d+ × ", "", text) for text in visitor(f"{CHOICES} code").all_inner_texts()]
        assert [dice.parse(text).canonical for text in offered] == [
            dice.parse(reading.notation).canonical for reading in refusal.value.readings
        ], typed
    for typed, hint in [("1d6+2d6kh2", "may mean several rolls"), ("2d6 + x", "cannot be sure")]:
        visitor("#notation").fill(typed)
        visitor("#roll").click()
        expect(visitor("#notation-message")).to_contain_text(hint)
    expect(visitor("#recent li")).to_have_count(0)
    visitor("#notation").fill("1d20+5 x3")
    visitor(CHOICES).first.click()
    visitor.roll("device")
    expect(visitor("#dice .chip")).to_have_count(3)


def test_an_ambiguous_embed_shows_its_readings_and_no_other_dice(visit):
    visitor = visit("/embed?notation=3d8r2", refused=[400], viewport={"width": 360, "height": 660})
    expect(visitor(CHOICES)).to_have_count(3)
    expect(visitor(CHOICES).last).to_be_in_viewport(ratio=1)
    expect(visitor("#tray-title")).to_have_text("3d8r2")
    for part in ("#dice", "#snippet"):
        expect(visitor(part)).to_be_hidden()
    visitor(CHOICES).first.click()
    expect(visitor("#dice .unthrown:visible")).to_have_count(3)
    expect(visitor("#snippet")).to_have_value(re.compile("notation=3d8ro2"))


def test_a_ticket_waits_for_the_choice_and_a_secret_command_for_the_switch(visit, api):
    owner = api.new_room()
    master = visit(link_of(owner))
    master("#notation").fill("/gmroll 2d6r2 # ambush")
    master("#ask").click()
    master(CHOICES).first.click()
    master("#roll").click()
    expect(master("#notation-message")).to_contain_text("asks for a secret roll")
    assert owner.history() == []
    master("#notation-message button:text-is('Roll hidden')").click()
    master.roll()
    master("#roll-hidden").uncheck()
    master("#roll").click()
    expect(master("#notation-message")).to_contain_text("asks for a secret roll")
    assert [(roll["notation"], roll["label"], roll["hidden"]) for roll in owner.history()] == [
        ("2d6ro2", "ambush", True)
    ]

    master.refused.append("400")
    master.go("/?notation=/gmroll+1d20")("#roll").click()
    expect(master("#notation-message")).to_contain_text("cannot be made here")
    expect(master("#mark")).to_be_hidden()
