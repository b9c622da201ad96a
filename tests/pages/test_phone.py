"""On a phone, whatever answers the visitor must be on the screen."""

from playwright.sync_api import expect

from tests.pages.visitor import link_of

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def scroll_to_top_of_screen(element):
    element.evaluate("element => element.scrollIntoView()")


def test_an_example_and_enter_in_a_field_bring_the_dice_into_view(visit):
    visitor = visit(**PHONE)
    scroll_to_top_of_screen(visitor("#notation"))
    visitor("button:text-is('Yatzy')").tap()
    expect(visitor("#roll")).to_be_in_viewport(ratio=1)

    visitor("#notation").fill("2d20+5")
    scroll_to_top_of_screen(visitor("#notation"))
    visitor.roll(key="Enter")
    expect(visitor("#dice")).to_be_in_viewport(ratio=1)
    expect(visitor("#hint")).to_have_text("Tap a die to hold it.")


def test_a_refusal_is_brought_into_view_with_its_message(visit):
    visitor = visit(refused=[422], **PHONE)
    for field, typed in [("notation", "2d6+"), ("rounds", "0")]:
        visitor(f"#{field}").fill(typed)
        visitor("#roll").tap()
        expect(visitor(f"#{field}-message.error")).not_to_be_empty()
        expect(visitor(f"#{field}-message")).to_be_in_viewport(ratio=1)


def test_a_refused_field_that_was_folded_away_is_unfolded(visit):
    visitor = visit("/embed", **PHONE)
    fold = visitor("details:has(#rounds) summary")
    fold.tap()
    visitor("#rounds").fill("0")
    fold.tap()
    visitor("#roll").tap()
    expect(visitor("#rounds")).to_be_focused()
    expect(visitor("#rounds-message")).to_be_in_viewport(ratio=1)


def test_a_player_further_down_the_page_sees_that_the_link_was_revoked(visit, api):
    owner = api.new_room()
    red = owner.new_player("Red")
    for _ in range(8):
        owner.roll("1d6")
    player = visit(link_of(red), refused=[401], **PHONE)
    expect(player("#feed li")).to_have_count(8)
    player("#notation").focus()
    scroll_to_top_of_screen(player("#notation"))

    owner.request("DELETE", f"{owner.path}/players/{red.id}")
    player.page.keyboard.press("Enter")
    expect(player("#refused")).to_contain_text("revoked")
    expect(player("#refused")).to_be_in_viewport(ratio=1)


def test_the_dice_and_roll_fit_a_phone_held_sideways(visit, api):
    visitor = visit("/?notation=5d6&max_throws=3", **PHONE | {"viewport": {"width": 667, "height": 331}})
    expect(visitor("#roll")).to_be_in_viewport(ratio=1)
    visitor.roll()
    for part in ("#roll", "#dice", "#score"):
        expect(visitor(part)).to_be_in_viewport(ratio=1)
    visitor.go(link_of(api.new_room()))
    expect(visitor("#save-link")).to_be_visible()
    expect(visitor("#roll")).to_be_in_viewport(ratio=1)


def test_many_dice_leave_a_players_notation_on_the_screen(visit, api):
    red = api.new_room().new_player("Red")
    player = visit(link_of(red), **PHONE | {"viewport": {"width": 360, "height": 740}})
    player("#notation").fill("20d6")
    player.roll()
    player.page.evaluate("scrollTo(0, 0)")
    for part in (player("#notation"), player("#dice .die").last):
        expect(part).to_be_in_viewport(ratio=1)


def test_the_words_under_dice_never_overprint(visit):
    visitor = visit(locale="da", **PHONE)
    overlaps = """tags => tags.map(tag => tag.getBoundingClientRect()).filter((one, index, all) =>
        all.slice(0, index).some(other => other.top === one.top && other.right > one.left)).length"""
    for notation in ("6d6!o>=2", "13d6!o>=2"):
        visitor("#notation").fill(notation)
        visitor.roll(key="Enter")
        assert visitor("#dice .tag:visible").evaluate_all(overlaps) == 0
    expect(visitor(".key li:visible")).to_have_text(["Eksploderet", "Ekstra"])


def test_the_embed_fits_a_page_that_is_narrower_than_it(visit, other_site):
    snippet = visit("/embed").copy("[data-copy=snippet]")
    reader = visit(other_site(f'<div style="width: 300px">{snippet}</div>'))
    assert reader("iframe").bounding_box()["width"] == 300
