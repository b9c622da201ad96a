"""A room's page, for its game master, its players and those who watch."""

from playwright.sync_api import expect

from tests.pages.visitor import MARKUP, link_of


def test_a_game_master_and_a_player_in_two_browsers(visit, sqlite_server):
    master = visit("/rooms")
    expect(master("#readers")).to_contain_text("Anyone with the room's address")
    master("#room-name").fill("Thursday")
    master("#make-room button").click()
    expect(master("#role")).to_have_text("You are the game master.")
    expect(master("h1")).to_have_text("Thursday")
    assert "token" not in master.page.url
    assert "#token=" in master.copy("#save-link [data-copy]")
    master("#link-saved").click()
    master("#new-player").fill("Red")
    master("#add-player button").click()
    expect(master("#players .joined")).to_be_visible()
    master.page.reload()
    expect(master("#players .joined")).to_be_visible()
    expect(master("#save-link")).to_be_hidden()

    player = visit(master.copy("#players .joined button"), refused=[401])
    expect(player("#role")).to_have_text("You roll as Red.")
    expect(player("#manage")).to_be_hidden()
    player("#label").fill("Attack")
    total = sum(player.roll())
    expect(master("#feed li")).to_contain_text(["RedAttack"])
    expect(master("#feed .result")).to_have_text([str(total)])

    master("#roll-hidden").check()
    master("#label").fill("Ambush")
    secret = sum(master.roll())
    expect(player("#feed li").first).to_contain_text("Only the game master sees this roll")
    assert "Ambush" not in player.page.content()
    expect(player("#stats h3")).to_have_text("d6 2 thrown")
    expect(master("#stats h3")).to_have_text("d6 4 thrown")
    for export in ("[data-export=csv]", "[data-export=jsonl]"):
        assert "Ambush" not in master.download(export).read_text()
    master("#export-hidden").check()
    assert "Ambush" in master.download("[data-export=csv]").read_text()
    master.confirm("#feed button:text-is('Reveal')")
    expect(player("#feed li").first).to_contain_text("Ambush")
    expect(player("#feed .result")).to_have_text([str(secret), str(total)])

    master("#players button:text-is('Revoke')").click()
    master("#confirm-yes").click()
    expect(master("#players .revoked")).to_be_visible()
    player("#roll").click()
    expect(player("#refused")).to_contain_text("revoked")
    expect(player("#roller")).to_be_hidden()
    expect(player("#stats h3")).to_have_text("d6 4 thrown")
    expect(player("#live")).to_have_text("Live")

    master("#erase-name").fill("Red")
    master("#erase button").click()
    master("#confirm-yes").click()
    expect(master("#erase-done")).to_have_text("The name is erased.")
    expect(master("#feed .who")).to_have_text(["Game master", "Name erased"])
    expect(player("#feed .who")).to_have_text(["Game master", "Name erased"])
    expect(player("#stats-player option")).to_have_text(["Everyone", "Game master"])
    assert "Attack" not in master("main").inner_text() + player("main").inner_text()

    assert "Ambush" in master.download("[data-export=csv]").read_text()
    sqlite_server.run("verify", master.download("[data-export=jsonl]"), "--key", sqlite_server.key)

    master.go("/rooms")
    master("#rooms a:has-text('Thursday')").click()
    expect(master("#role")).to_have_text("You are the game master.")


def test_a_player_rolls_for_the_game_masters_eyes_or_for_both(visit, api):
    owner = api.new_room()
    player = visit(link_of(owner.new_player("Red")))
    player("#roll-hidden").check()
    assert player.roll("hidden") == []
    player("#roll-private").check()
    expect(player("#roll-hidden")).not_to_be_checked()
    dice = player.roll()
    assert [roll["results"] for roll in api.read(f"{owner.path}/rolls")["data"]] == [None, None]
    assert owner.history()[1]["results"][0]["dice"] == dice
    player.confirm("#feed button:text-is('Reveal')")
    expect(player("#feed .pill.hidden")).to_have_text(["Hidden"])
    assert [roll["hidden"] for roll in owner.history()] == [True, False]


def test_a_ticket_waits_in_the_history_until_its_link_throws_it(visit, api):
    owner = api.new_room()
    master = visit(link_of(owner))
    master("#player").fill("Red")
    with master.outage("**/v1/rooms/*/rolls", carried_out=True):
        master("#ask").click()
        expect(master("#problem")).to_contain_text("did not answer")
    master("#ask").click()
    link = master.copy("#feed .joined button")
    expect(master("#feed .pill.waiting")).to_have_text(["Waiting"])

    holder = visit(link[:-4] + "beef", refused=[422])
    holder("#throw").click()
    expect(holder("#roll-problem")).to_contain_text("cannot throw these dice")
    holder.go("/rooms").go(f"{link}).")
    expect(holder("#ticket")).to_contain_text("whoever made the link can throw it too")
    expect(holder(".felt .primary")).to_have_text(["Throw the dice"])
    assert [roll["status"] for roll in owner.history()] == ["open"]
    holder("#throw").click()
    expect(holder("#dice .die")).to_have_count(2)
    expect(holder("#throw")).to_be_hidden()
    expect(master("#feed .result")).to_have_text([str(sum(holder.dice()))])


def test_a_hidden_ticket_says_that_it_is_thrown_wherever_it_is_open(visit, api):
    master = visit(link_of(api.new_room()))
    master("#roll-hidden").check()
    master("#ask").click()
    link = master.copy("#feed .joined button")
    first, second = visit(link), visit(link)
    expect(second("#throw")).to_be_visible()
    expect(second("#ticket-done")).to_be_hidden()
    first("#throw").click()
    for holder in (first, second):
        expect(holder("#ticket-done")).to_be_visible()


def test_lost_answers_make_one_player_and_one_erasure(visit, api):
    owner = api.new_room()
    master = visit(link_of(owner))
    master("#new-player").fill("Red  Fox")
    with master.outage("**/players", carried_out=True):
        master("#add-player button").click()
        expect(master("#players-problem")).to_contain_text("did not answer")
    master("#add-player button").click()
    expect(master("#players .joined")).to_have_count(1)
    expect(master("#players li")).to_have_count(1)

    master("#erase-name").fill("Rde")
    master.confirm("#erase button")
    expect(master("#erase-problem")).to_have_text("No roll or player here has exactly that name.")
    master("#erase-name").fill("red fox")
    with master.outage("**/erase", carried_out=True):
        master.confirm("#erase button")
        expect(master("#erase-problem")).to_contain_text("did not answer")
    master.confirm("#erase button")
    expect(master("#erase-done")).to_have_text("The name is erased.")


def test_an_erasure_points_to_other_mentions_and_reaches_a_rolls_open_page(visit, api):
    owner = api.new_room()
    owner.roll(player="Red")
    mention = owner.roll(player="Blue", label="Heals Red")
    master, reader = visit(link_of(owner)), visit(mention["url"])
    master("#erase-name").fill("Heals")
    master.confirm("#erase button")
    expect(master("#erase-done")).to_contain_text("No roll or player here has exactly that name.")
    master("#erase-name").fill("Red")
    master.confirm("#erase button")
    expect(master("#erase-done")).to_contain_text("The name is erased.")
    expect(master("#erase-done a")).to_have_text(["Roll 2"])
    master.confirm("#feed button:text-is('Erase')")
    expect(master("#feed .who")).to_have_text(["Name erased"] * 2)
    expect(reader("#who")).to_have_text("Name erased")
    assert "Red" not in reader("main").inner_text()


def test_the_roller_drops_the_words_that_its_room_has_erased_or_deleted(visit):
    visitor = visit(refused=[401, 410])
    visitor("#extras summary").click()
    endings = {"#feed button:text-is('Erase')": "Name erased", "[data-owner=delete]": "has been deleted"}
    for ending, words in endings.items():
        visitor("#player").fill("Red  Fox")
        visitor.roll()
        assert visitor("#caption").inner_text() == "Red  Fox"
        visitor("#own-room").click()
        visitor.confirm(ending)
        expect(visitor("main")).to_contain_text(words)
        visitor.page.go_back()
        expect(visitor("#recent-empty")).to_be_visible()
        expect(visitor("#player")).to_have_value("")
        expect(visitor("#caption")).to_be_empty()
        visitor("#extras").evaluate("extras => extras.open = true")


def test_a_game_master_replaces_their_link_then_closes_and_deletes_the_room(visit, api):
    owner = api.new_room()
    red = link_of(owner.new_player("Red"))
    master, player = visit(link_of(owner), refused=[401, 410]), visit(red, refused=[401, 410])
    expect(master("#manage")).to_be_visible()
    master.go(red)
    expect(master("#role")).to_have_text("You roll as Red.")
    master("#return").click()
    expect(master("#role")).to_have_text("You are the game master.")

    with master.outage("**/owner-token", carried_out=True):
        master.confirm("[data-owner=replace]")
        expect(master("#owner-problem, #room-problem").filter(has_text="did not answer")).to_be_visible()
    assert owner.get(owner.path).status_code == 401
    master.page.reload()
    expect(master("#role")).to_have_text("You are the game master.")
    assert owner.token not in master.copy("#save-link [data-copy]")

    master.confirm("[data-owner=close]")
    for visitor in (master, player):
        expect(visitor("#closed")).to_be_visible()
        expect(visitor("#roller")).to_be_hidden()
    master.confirm("[data-owner=delete]")
    for visitor in (master, player):
        expect(visitor("h1")).to_have_text("This room has been deleted")
    assert player.download("#trail").read_text() == api.get(f"{owner.path}/export").text
    expect(master.go("/rooms")("#rooms-empty")).to_be_visible()


def test_a_name_that_the_game_master_typed_is_told_from_the_players_own(visit, api):
    owner = api.new_room()
    red = owner.new_player("Red")
    for hidden in (False, True):
        red.roll(hidden=hidden)
        owner.roll(player="Red", hidden=hidden)
    watcher = visit(f"/rooms/{owner.room}")
    expect(watcher("#feed .what > p:first-child")).to_have_text(
        ["Game master", "Red", "Redname typed by the room's owner", "Red"]
    )


def test_a_typed_name_is_marked_from_when_a_player_could_be_meant(visit, api):
    owner = api.new_room()
    owner.roll(player="Red")
    names = visit(f"/rooms/{owner.room}")("#feed .what > p:first-child")
    expect(names).to_have_text(["Red"])
    owner.new_player("Red").roll()
    expect(names).to_have_text(["Red", "Redname typed by the room's owner"])


def test_space_scrolls_outside_the_roller_and_never_rolls_unseen(visit, api):
    owner = api.new_room()
    for _ in range(12):
        owner.roll()
    master = visit(link_of(owner))
    expect(master("#feed li")).to_have_count(12)
    master("#feed .who").first.click()
    master.page.keyboard.press("Space")
    master.page.wait_for_function("() => document.querySelector('.feed').scrollTop > 0")
    master("#stats-title").click()
    master.page.keyboard.press("Space")
    master("#roll").focus()
    master("#export-title").evaluate("title => title.scrollIntoView()")
    master.page.keyboard.press("Space")
    master.roll()
    expect(master("#mark-link")).to_have_text("Roll 13")


def test_a_watcher_pages_through_the_history_and_picks_whose_dice_to_count(visit, api):
    owner = api.new_room()
    for number in range(30):
        owner.roll("1d20" if number else "4dF+1d3", player="Red" if number else "Blue")
    watcher = visit("/rooms")
    with watcher.outage("**/rolls?*"):
        expect(watcher.go(f"/rooms/{owner.room}")("#feed-problem")).to_contain_text("did not answer")
    expect(watcher("#feed li")).to_have_count(25)
    expect(watcher("#roller")).to_be_hidden()
    watcher("#stats-player").select_option("Blue")
    expect(watcher("#stats h3")).to_have_count(2)
    assert sorted(watcher("#stats h3").all_text_contents()) == ["d3 1 thrown", "dF 4 thrown"]
    watcher("#older").click()
    expect(watcher("#feed .meta a")).to_have_text([f"Roll {seq}" for seq in range(30, 0, -1)])
    expect(watcher("#older")).to_be_hidden()


def test_names_that_differ_only_in_their_spaces_look_different(visit, api):
    owner = api.new_room()
    owner.roll("1d6", player="Red Fox")
    owner.roll("1d8", player="Red  Fox")
    master = visit(link_of(owner))
    options = master("#stats-player option:nth-child(n+3)")
    expect(options).to_have_count(2)
    assert len(set(options.evaluate_all("options => options.map(option => option.label)"))) == 2
    place = "options => options.find(option => option.value === 'Red  Fox').index"
    master("#stats-player").select_option(index=options.evaluate_all(place))
    expect(master("#stats h3")).to_have_text(["d8 1 thrown"])

    master("#erase-name").fill("Red  Fox")
    master("#erase button").click()
    expect(master("#confirm")).to_be_visible()
    assert "Red  Fox" in master("#confirm-question").inner_text()


def test_statistics_with_more_faces_than_an_answer_lists(visit, api):
    owner = api.new_room()
    owner.roll("+".join(f"1d{sides}" for sides in range(9990, 10_001)))
    watcher = visit(f"/rooms/{owner.room}")
    expect(watcher("#stats h3")).to_have_count(11)
    expect(watcher("#stats .chart")).to_have_count(10)


def test_the_page_reconnects_and_misses_nothing(visit, make_node):
    node = make_node().start(workers=1)
    owner = node.client.new_room()
    watcher = visit(f"{node.url}/rooms/{owner.room}", refused=["net::ERR_"])
    owner.roll()
    expect(watcher("#feed li")).to_have_count(1)
    expect(watcher("#live")).to_have_text("Live")

    node.kill()
    expect(watcher("#live")).to_have_text("Reconnecting")
    watcher.context.set_offline(True)
    node.start(workers=1, port=int(node.url.rpartition(":")[2]))
    owner.roll()
    watcher.context.set_offline(False)
    expect(watcher("#live")).to_have_text("Live")
    owner.roll()
    expect(watcher("#feed .meta a")).to_have_text(["Roll 3", "Roll 2", "Roll 1"])


def test_a_dead_link_can_still_watch(visit, api):
    owner = api.new_room()
    owner.roll()
    watcher = visit(f"/rooms/{owner.room}#token=nonsense", refused=[401])
    expect(watcher("#refused")).to_contain_text("Your link is not valid")
    expect(watcher("#feed li")).to_have_count(1)


def test_markup_in_a_name_or_label_stays_text(visit, api):
    owner = api.new_room(name=MARKUP)
    owner.new_player(MARKUP).roll(label=MARKUP)
    roll = owner.roll(player=MARKUP, label=MARKUP)
    master = visit(link_of(owner), refused=[400])
    for address, selectors in [
        (None, ["h1", "#feed .who", "#feed .label", "#players .who", "#stats-player option:nth-child(n+3)"]),
        ("/rooms", ["#rooms a"]),
        (roll["url"], ["#who bdi", "#what", ".facts a", ".neighbours bdi"]),
    ]:
        if address:
            master.go(address)
        for selector in selectors:
            expect(master(selector).first).to_have_text(MARKUP)
        expect(master("main img[src=x]")).to_have_count(0)
    assert master("[property='og:title']").get_attribute("content").startswith(MARKUP)
    master.go("/?notation=<img src=x>")
    expect(master("#bad-link")).to_contain_text("<img src=x>")
