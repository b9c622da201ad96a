"""Text that may mean several rolls is neither rolled nor counted before the visitor has chosen."""

import pytest
from playwright.sync_api import expect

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
    visitor("#mark-link a").click()
    expect(visitor("#comparison-chart")).to_be_visible()
    visitor("#again a").click()
    expect(visitor("#rounds")).to_have_value("50")
    visitor.roll()
    assert recorded(visitor, api) == ("2d6>=6", 50)


def test_what_the_controls_build_is_rolled_without_a_question(visit, api):
    visitor = visit()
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


def test_the_device_throws_nothing_that_the_server_would_refuse(visit):
    visitor = visit()
    visitor("#on-device").check()
    for typed in ("3d6<=10", "2d6>=6", "d66", "2d6r2", "1d20+5 x3", "2T20 behold højeste"):
        visitor("#notation").fill(typed)
        visitor("#roll").click()
        expect(visitor("#notation")).to_be_focused()
        expect(visitor("#notation-message")).to_contain_text("cannot be sure")
    expect(visitor("#recent li")).to_have_count(0)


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
