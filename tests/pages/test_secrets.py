"""Who reads a room, what is asked before it cannot be undone, and names that must stay erased."""

from playwright.sync_api import expect

from tests.pages.visitor import link_of

KEPT = "() => JSON.stringify([history.state, {...localStorage}, {...sessionStorage}, location.href])"


def test_a_posted_roll_tells_nothing_of_the_others_and_their_names_can_be_erased(visit, api):
    teacher = visit("/?faces=Alma&faces=Bertil")
    teacher("#roll").click()
    expect(teacher("#mark")).to_be_visible()
    drawn = teacher.roll_id()
    teacher("#empty-recent").click()
    teacher.page.reload()
    teacher("#erase-own").click()
    expect(teacher("#confirm-question")).to_contain_text("every roll in your room")
    teacher("#confirm-yes").click()
    expect(teacher("#faces")).to_have_value("")
    assert "Alma" not in api.get(f"/r/{drawn}").text + teacher.page.evaluate(KEPT)
    expect(teacher("#erase-own")).to_be_hidden()

    teacher.roll()
    stranger = visit(f"/r/{teacher.roll_id()}")
    expect(stranger(".neighbours")).to_have_count(0)
    expect(stranger("#check")).to_contain_text("If you are one of the room's members")
    expect(stranger("#unshown")).not_to_contain_text("neighbours")
    stranger(".facts a").click()
    expect(stranger("#shut-out")).to_contain_text("for its members")
    expect(stranger("h1")).to_have_text("Members only")
    expect(stranger("#feed-title")).to_be_hidden()


def test_an_older_room_becomes_members_only_or_is_left_if_it_has_had_players(visit, api):
    visitor = visit(refused=[409])
    alone, shared = api.new_room(), api.new_room()
    shared.new_player("Red")
    for owner, status in ((alone, 401), (shared, 200)):
        older = {"room": owner.room, "token": owner.token}
        visitor.run("room/keyring.js", "(keyring, older) => keyring.privateRoom.set(older)", older)
        with visitor.page.expect_response(lambda response: response.request.method == "PATCH"):
            visitor.page.reload()
        assert api.get(owner.path).status_code == status
        visitor.roll()
    assert (len(alone.history()), shared.history()) == (1, [])
    expect(visitor.go(f"/rooms/{shared.room}")("#role")).to_have_text("You are the game master.")


def test_a_members_only_room_from_its_making_until_it_is_opened(visit, api):
    master = visit("/rooms", refused=[409])
    master("#room-name").fill("Barrow")
    master("#members-only").check()
    expect(master("#readers")).to_contain_text("Only you and the players")
    master("#make-room button").click()
    expect(master("h1")).to_have_text("Barrow")
    expect(master("#audience")).to_have_text("The room's members will see the next roll.")
    master("#ask").click()
    holder = visit(master.copy("#feed .joined button"))
    holder("#throw").click()
    expect(holder("#dice .die")).to_have_count(2)
    assert "Barrow" not in holder.page.content()
    assert "2d6" in master.download("[data-export=csv]").read_text()
    master("#roll-hidden").check()
    master.roll()
    assert master.download("[data-export=csv]").read_text().count("2d6") == 1

    master("#new-player").fill("Red")
    master("#add-player button").click()
    expect(visit(master.copy("#players .joined button"))("#feed li")).to_have_count(2)
    master("[data-owner=open]").click()
    expect(master("#confirm-question")).to_contain_text("Open “Barrow” to all?")
    master("#confirm-yes").click()
    master.confirm("[data-owner=restrict]")
    expect(master("#owner-problem")).to_contain_text("has had a player")
    expect(holder.go(master.page.url)("#feed li")).to_have_count(2)


def test_a_watcher_is_shut_out_when_the_room_becomes_members_only(visit, api):
    owner = api.new_room(name="Barrow")
    watcher = visit(f"/rooms/{owner.room}", refused=[401, "net::ERR_"])
    expect(watcher("#live")).to_have_text("Live")
    visit(link_of(owner)).confirm("[data-owner=restrict]")
    expect(watcher("#shut-out")).to_be_visible()
    assert "Barrow" not in watcher.page.content()


def test_roll_hidden_is_kept_for_its_room_and_the_tray_says_who_will_see(visit, api):
    owner = api.new_room()
    master = visit(link_of(owner))
    expect(master("#audience")).to_contain_text("Anyone with the room's address")
    other_tab = master.another_tab(link_of(owner))
    expect(other_tab("#roller")).to_be_visible()
    master("#roll-hidden").check()
    expect(other_tab("#roll-hidden")).to_be_checked()
    master.roll()
    master("#mark-link a").click()
    master(".facts a").click()
    expect(master("#audience")).to_have_text("Only you will see the next roll.")
    master.roll()
    assert [roll["hidden"] for roll in owner.history()] == [True, True]
    expect(master.go(link_of(api.new_room()))("#audience")).to_contain_text("Anyone")


def test_a_reveal_names_its_roll_and_reveals_no_other(visit, api):
    owner = api.new_room()
    red = owner.new_player("Red")
    owner.roll("1d20", label="Ambush", hidden=True)
    master = visit(link_of(owner))
    master("#feed button:text-is('Reveal')").click()
    red.roll(private=True)
    expect(master("#feed li")).to_have_count(2)
    expect(master("#confirm-question")).to_contain_text(
        "Reveal roll 1 (Game master · Ambush · 1d20) for good?"
    )
    master("#confirm-yes").click()
    expect(master("#feed .pill.hidden")).to_have_text(["Private"])
    master("#feed button:text-is('Reveal')").click()
    expect(master("#confirm-question")).to_contain_text("private roll 2 (Red · 2d6)")
    master.page.keyboard.press("Escape")
    assert [roll["hidden"] for roll in owner.history()] == [False, True]


def test_an_erased_name_is_not_written_back_from_any_tab(visit, api):
    owner = api.new_room(name="Carl's game")
    owner.roll(player="carl")
    master = visit(link_of(owner))
    master("#player").fill("Carl")
    master.roll()
    master("#clear").click()
    typing, left = master.another_tab(link_of(owner)), master.another_tab(link_of(owner))
    typing("#player").fill("Anna")
    typing("#label").fill("Heals Carl")
    typing("#notation").fill("1d8 # for Carl")
    left("#player").fill("Carl")
    left.go("/rooms")
    elsewhere = visit(link_of(owner))
    elsewhere("#player").fill("Carl")
    expect(elsewhere("#feed li")).to_have_count(2)
    expect(typing("#tray-title")).to_have_text("1d8")

    master("#erase-name").fill("Carl")
    master.confirm("#erase button")
    expect(master("#erase-done")).to_contain_text("The room's name still holds it")
    expect(master("#erase-done a")).to_have_text(["Roll 1"])
    master("#new-name").fill("Barrow")
    master("#rename button").click()
    expect(master("h1")).to_have_text("Barrow")
    left.page.go_back()
    for tab, name in ((master, ""), (typing, "Anna"), (left, ""), (elsewhere, "")):
        expect(tab("#roller")).to_be_visible()
        expect(tab("#player")).to_have_value(name)
        tab.roll()
    assert "Carl" not in "".join(tab.page.evaluate(KEPT) for tab in (master, typing, left))
    assert "Carl" not in owner.get(f"{owner.path}/rolls").text + owner.get(owner.path).text
