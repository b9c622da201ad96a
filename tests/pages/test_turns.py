"""What is shown is what is thrown, and a turn outlasts whatever the visitor does to the page."""

from playwright.sync_api import expect

from tests.pages.visitor import link_of

YATZY = "/?notation=5d1000&max_throws=9"
REROLL = "**/reroll"


def recorded(visitor, client):
    return client.read(f"/v1/rolls/{visitor.roll_id()}")


def test_a_failed_throw_is_retried_with_the_holds_that_are_shown(visit, api):
    visitor = visit(YATZY, refused=[409])

    def fail(*, carried_out):
        with visitor.outage(REROLL, carried_out=carried_out):
            visitor("#roll").click()
            expect(visitor("#problem")).to_contain_text("did not answer")

    first = visitor.roll()
    visitor.hold(0)
    fail(carried_out=False)
    visitor.hold(0, 3)
    second = visitor.roll()
    assert (second[3], recorded(visitor, api)["held"]) == (first[3], [3])

    # This time the server has the throw, and its holds can no longer change.
    fail(carried_out=True)
    visitor.hold(4)
    visitor("#roll").click()
    expect(visitor("#problem")).to_contain_text("did reach the server")
    assert (visitor.dice(), visitor.held()) == (second, [3])
    visitor.roll()
    assert [recorded(visitor, api)[field] for field in ("held", "seq")] == [[3], 3]


def test_dice_cannot_be_held_while_a_throw_is_on_its_way(visit):
    visitor = visit(YATZY)
    visitor.roll()
    visitor.hold(0)
    waiting = []
    visitor.page.route(REROLL, lambda route: waiting.append(route))
    with visitor.page.expect_request(REROLL):
        visitor("#roll").click()
    visitor.hold(1)
    visitor.page.keyboard.press("3")
    assert visitor.held() == [0]
    waiting[0].continue_()
    expect(visitor("#turn")).to_have_text("Throw 2 of 9")


def test_after_enter_in_a_field_the_number_keys_hold_dice(visit):
    visitor = visit()
    visitor("#count").fill("5")
    visitor.roll(key="Enter")
    visitor.page.keyboard.press("2")
    assert visitor.held() == [1]
    expect(visitor("#count")).to_have_value("5")


def test_a_turn_survives_a_reload_back_and_another_language(visit, api):
    visitor = visit(YATZY)
    dice = visitor.roll()
    visitor.hold(1, 2)

    def assert_as_it_was(turn="Throw 1 of 9"):
        expect(visitor("#turn")).to_have_text(turn)
        assert (visitor.dice(), visitor.held()) == (dice, [1, 2])

    visitor.page.reload()
    assert_as_it_was()
    visitor("#mark-link a").click()
    expect(visitor("#place")).to_be_visible()
    visitor.page.go_back()
    assert_as_it_was()
    visitor("[hreflang=nb]").click()
    assert_as_it_was("Kast 1 av 9")
    assert visitor.roll()[1:3] == dice[1:3]
    assert recorded(visitor, api)["throw"] == 2

    visitor.go("/rooms").go(YATZY)
    expect(visitor("#dice .unthrown")).to_have_count(5)


def test_a_new_label_goes_on_with_the_turn_and_a_new_name_starts_another(visit, api):
    visitor = visit(YATZY)
    visitor("#extras summary").click()
    visitor("#player").fill("Red")
    visitor.roll()
    visitor.hold(0)
    visitor("#label").fill("Sixes")
    visitor.roll()
    expect(visitor("#caption")).to_have_text("Red · Sixes")
    assert [recorded(visitor, api)[field] for field in ("player", "label", "throw")] == ["Red", "Sixes", 2]

    visitor("#player").fill("Blue")
    expect(visitor("#roll-label")).to_have_text("New turn")
    assert visitor.held() == []
    visitor.roll()
    assert [recorded(visitor, api)[field] for field in ("player", "throw")] == ["Blue", 1]

    visitor("#label").fill("")
    visitor.roll()
    visitor("#notation").fill("5d1000 # Chance")
    visitor.roll()
    expect(visitor("#caption")).to_have_text("Blue · Chance")


def test_while_the_switch_says_hidden_every_throw_is(visit, api):
    owner = api.new_room()
    master = visit(link_of(owner))
    master("#roll-hidden").check()
    master.roll()
    master.hold(0)
    master.confirm("#feed button:text-is('Reveal')")
    expect(master("#feed .pill.hidden")).to_have_count(0)
    master.roll()
    assert recorded(master, owner)["hidden"]

    master("#mark-link a").click()
    expect(master("#place")).to_be_visible()
    master.page.go_back()
    expect(master("#roll-hidden")).to_be_checked()
    master.roll()
    assert [roll["hidden"] for roll in owner.history()] == [False, True, True]


def test_an_outage_offers_the_devices_dice_and_the_turn_goes_on(visit):
    visitor = visit(YATZY)
    first = visitor.roll()
    visitor.hold(0)
    with visitor.outage("**/v1/**"):
        visitor("#roll").click()
        visitor("#use-device").click()
        expect(visitor("#mark")).to_have_attribute("data-mark", "device")
    expect(visitor("#turn")).to_have_text("Throw 2 of 9")
    expect(visitor("#on-device")).to_be_checked()
    assert visitor.dice()[0] == first[0]


def test_a_server_that_hangs_need_not_be_waited_for(visit):
    visitor = visit()
    visitor.page.route("**/v1/rooms", lambda route: None)
    visitor("#roll").click()
    expect(visitor("#problem")).to_contain_text("slow to answer")
    visitor("#use-device").click()
    expect(visitor("#mark")).to_have_attribute("data-mark", "device")
