"""A room as a table: the others' rolls, named rolls, invitations, tickets and paging."""

from io import BytesIO
from urllib.parse import unquote

import segno
from playwright.sync_api import expect

from terning.words import LANGUAGES
from tests.pages.visitor import link_of

SCREENS = [{"width": 1280, "height": 800}, {"width": 740, "height": 360}, {"width": 360, "height": 740}]
CHANGE_TAB = """hidden => {
    Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
    document.dispatchEvent(new Event("visibilitychange", {bubbles: true}));
}"""


def qr_code_of(link):
    image = BytesIO()
    segno.make_qr(link).save(image, kind="svg", light="white", omitsize=True)
    return image.getvalue().decode()


def shown_code(visitor):
    return unquote(visitor("#link-qr img").get_attribute("src").partition(",")[2])


def test_the_others_rolls_land_in_view_and_disturb_nothing(visit, api):
    owner = api.new_room(name="Thursday")
    red, anna, bo = (owner.new_player(name) for name in ("Red", "Anna", "Bo"))
    player, master = visit(link_of(red)), visit(link_of(owner))
    player("#notation").fill("5d6")
    player.roll()
    player.hold(0, 2)
    master.roll()
    expect(master("#latest .who")).to_have_text(["Red"])
    expect(player("#latest .who")).to_have_text(["Game master"])

    for screen in SCREENS:
        for visitor in (master, player):
            visitor.page.set_viewport_size(screen)
            visitor.page.evaluate("scrollTo(0, 0)")
            for part in ("#roll", "#notation", ".latest"):
                expect(visitor(part)).to_be_in_viewport(ratio=1)
        places = [player(part).bounding_box() for part in ("#roll", "#notation")]
        roll = anna.roll("12d20", label="W" * 200)
        expect(player("#latest .result").first).to_have_text(str(roll["results"][0]["total"]))
        expect(player("#latest .result").first).to_be_in_viewport(ratio=1)
        assert [player(part).bounding_box() for part in ("#roll", "#notation")] == places
    assert player.held() == [0, 2]

    bo.roll("1d20", hidden=True, label="Sneak")
    expect(player("#latest .who")).to_have_text(["Bo", "Anna", "Game master"])
    assert "Sneak" not in player.page.content()
    colours = (
        "names => Object.fromEntries(names.map(name => [name.textContent, getComputedStyle(name).color]))"
    )
    in_strip = player("#latest .who").evaluate_all(colours)
    assert len(set(in_strip.values())) == 3
    assert in_strip.items() <= player("#feed .who").evaluate_all(colours).items()
    player("#roll-private").scroll_into_view_if_needed()
    expect(player("#latest li").first).to_be_in_viewport()
    owner.request("POST", f"{owner.path}/erase", json={"player": "Anna"})
    expect(player("#latest .who")).to_have_text(["Bo", "Game master"])


def test_a_named_roll_is_one_press_away_and_keeps_its_name_to_itself(visit, api):
    owner = api.new_room()
    master = visit(link_of(owner))
    for notation, name in [("1d20+4", "sword"), ("8d6", "Fireball"), ("1d20+5", "Sword")]:
        master("#notation").fill(notation)
        master("#name-roll").click()
        expect(master("#named-dialog")).to_be_visible()
        master("#named-name").fill(name)
        master.page.keyboard.press("Enter")
    master.page.reload()
    expect(master("#named-rolls button")).to_have_text(["Sword", "Fireball"])
    master("#named-rolls button").last.dblclick(delay=150)
    expect(master("#caption")).to_have_text("Fireball")
    master.hold(0)
    master("#named-rolls button").last.click()
    expect(master("#mark-link")).to_have_text("Roll 2")
    master("#notation").fill("1d4")
    master.roll()
    rolled = [(roll["notation"], roll["label"], roll["throw"]) for roll in owner.history()]
    assert rolled == [("8d6", "Fireball", 1), ("8d6", "Fireball", 1), ("1d4", None, 1)]

    master.confirm("#feed button:text-is('Erase')")
    expect(master("#named-rolls button")).to_have_text(["Sword"])
    master("#name-roll").click()
    master("#named-list button").click()
    expect(master("#named-rolls button")).to_have_count(0)


def test_an_empty_room_invites_and_warns_of_names_that_mislead(visit, api):
    owner = api.new_room()
    master = visit(link_of(owner))
    expect(master("#feed-empty")).to_contain_text("To invite a player")
    master("#feed-empty img").evaluate("image => image.decode()")
    master("#feed-empty [data-invite]").click()
    master.page.keyboard.type("Anna\n")
    link = master.copy("#players .joined button")
    master("#players button:text-is('QR code')").click()
    assert shown_code(master) == qr_code_of(link)
    master.page.keyboard.press("Escape")

    player = visit(link)
    player("#own-link").click()
    assert player.copy("[data-copy=player-link]") == link
    assert shown_code(player) == qr_code_of(link)
    expect(player("[data-invite]:visible")).to_have_count(0)
    for token in (owner.token, link.partition("#token=")[2]):
        assert not any(
            token in request.url.partition("#")[0] for request in master.requests + player.requests
        )

    titles = [each.text(key) for each in LANGUAGES.values() for key in ("who.owner", "who.room_owner")]
    assert master.run("room/names.js", "(names, titles) => titles.every(names.isTitle)", titles)
    for name, warning, answer in [
        (" anna", "Anna already has", "no"),
        ("game  master", "taken for you", "yes"),
    ]:
        master("#new-player").fill(name)
        master("#add-player button").click()
        expect(master("#confirm-question")).to_contain_text(warning)
        master(f"#confirm-{answer}").click()
    expect(master("#players .who")).to_have_text(["Anna", "game master"])
    owner.new_player("Game master").roll()
    expect(player("#latest .pill")).to_have_text("Player")


def test_a_rooms_qr_code_holds_no_token_but_a_players_own(api):
    owner = api.new_room()
    red, stranger = owner.new_player("Red"), api.new_room().new_player("Blue")
    address = api.read(owner.path)["url"]
    for caller, secret in [(api, ""), (owner, ""), (stranger, ""), (red, f"#token={red.token}")]:
        response = caller.get(f"/rooms/{owner.room}/qr.svg")
        assert response.text == qr_code_of(address + secret)
        assert response.headers["Cache-Control"] == "no-store"
    assert api.get("/rooms/nothing/qr.svg").status_code == 404


def test_one_press_makes_one_ticket_which_takes_its_name_along(visit, api):
    owner = api.new_room()
    master = visit(link_of(owner), viewport={"width": 1280, "height": 1600})
    master("#player").fill("Anna")
    master("#label").fill("Save")
    master("#ask").click()
    expect(master("#feed .waiting")).to_have_count(1)
    master("#ask").dispatch_event("click", {"detail": 2})
    for tickets in (2, 2):
        master("#ask").focus()
        master.page.keyboard.down("Enter")
        expect(master("#feed .waiting")).to_have_count(tickets)
    master.page.keyboard.up("Enter")
    master.roll()
    assert [(roll["player"], roll["label"]) for roll in owner.history()] == [
        ("Anna", "Save"),
        *[(None, None)] * 2,
    ]

    visit(master("#feed input").last.input_value())("#throw").click()
    expect(master("#latest .who")).to_have_text(["Anna"])


def test_paging_outlives_a_change_of_tab_and_back(visit, api):
    owner = api.new_room()
    for _ in range(55):
        owner.roll("1d6")
    watcher = visit(f"/rooms/{owner.room}")
    watcher("#older").click()
    expect(watcher("#feed li")).to_have_count(50)
    watcher.page.evaluate(CHANGE_TAB, True)
    owner.roll("1d6")
    watcher.page.evaluate(CHANGE_TAB, False)
    numbers = [f"Roll {seq}" for seq in range(56, 5, -1)]
    expect(watcher("#feed .meta a")).to_have_text(numbers)
    link = watcher("#feed a:text-is('Roll 12')")
    link.click()
    expect(watcher("#who")).to_be_visible()
    watcher.page.go_back()
    expect(watcher("#feed .meta a")).to_have_text(numbers)
    expect(link).to_be_in_viewport()
    watcher("#older").click()
    expect(watcher("#feed li")).to_have_count(56)


def test_an_erased_name_leaves_the_open_lobby(visit, sqlite_server):
    roller = visit("/rooms/lobby")
    roller("#player").fill("Zebedee")
    roller.roll()
    for _ in range(26):
        sqlite_server.client.request("POST", "/v1/rooms/lobby/rolls", json={"notation": "1d6"})
    sqlite_server.client.request(
        "POST", "/v1/rooms/lobby/rolls", json={"notation": "1d6", "player": "Zebedee"}
    )
    roller.page.reload()
    expect(roller("#caption")).to_have_text("Zebedee")
    expect(roller("#latest")).to_contain_text("Zebedee")
    sqlite_server.run("erase", "--room", "lobby", "--player", "Zebedee")
    expect(roller("main")).not_to_contain_text("Zebedee")
    expect(roller("#player")).to_have_value("")
