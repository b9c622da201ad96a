"""The pages around the roller: a roll's, Your rooms, /verify, embeds and /docs."""

import html

import pytest
from playwright.sync_api import expect

from tests.pages.test_checking_a_game import DROP, expect_verdict
from tests.pages.visitor import MARKUP, link_of

COIN = ["Heads", "Tails"]


@pytest.mark.parametrize(
    ("count", "rounds", "title", "listed"),
    [
        (1, 1001, "1,001 × Heads / Tails", 12),
        (2, 501, "501 × 2d2: Heads / Tails", 12),
        (400, 3, "3 × 400d2", 2),
    ],
)
def test_many_named_dice_are_told_by_their_names(reader, count, rounds, title, listed):
    roll = reader.new_room().roll(f"{count}d2", faces=COIN, rounds=rounds)
    names = [", ".join(COIN[value - 1] for value in each["dice"]) for each in roll["results"][:listed]]
    line = reader.get(f"/v1/rolls/{roll['id']}/table", format="markdown").text.strip()
    assert f"**{'; '.join(names)}; …**" in line
    page = html.unescape(reader.get(roll["url"]).text)
    assert line in page
    assert f'<h1 id="roll-title">{title}' in page
    assert f"<title>{title}" in page
    assert title in reader.get(roll["share_url"]).text.partition("</title>")[0]


def test_a_revoked_link_falls_back_on_a_good_one_and_your_rooms_keeps_up(visit, api):
    owner, doomed, opened = (api.new_room(name=name, members_only=True) for name in ("Old", "Gone", "Shut"))
    old = owner.new_player("Red")
    owner.erase(player="Red")
    visitor = visit("/rooms", refused=[401, 410])
    for member in (doomed, opened, owner.new_player("Blue")):
        visitor.go(link_of(member))
        expect(visitor("#live")).to_have_text("Live")
    visitor.go("/rooms").go(link_of(old))
    expect(visitor("#role")).to_have_text("You roll as Blue.")
    expect(visitor("#refused")).to_contain_text("has another that works")

    visitor.go("/verify")
    for member in (doomed, opened):
        member.request("DELETE", member.path)
    owner.request("PATCH", owner.path, json={"name": "New"})
    visitor.go(f"/rooms/{opened.room}")
    assert "Shut" not in visitor.page.evaluate("JSON.stringify(localStorage)")
    visitor.go("/rooms")
    expect(visitor("#rooms a")).to_have_text(["New"])


def test_only_those_who_may_see_a_hidden_roll_get_its_dice_on_its_page(visit, api):
    owner = api.new_room()
    roll = owner.roll("3d20+2", hidden=True, label=MARKUP)
    visitor = visit(link_of(owner))
    expect(visitor("#live")).to_have_text("Live")
    visitor.go(roll["url"])
    expect(visitor("#unrevealed .came-to > bdi")).to_have_text(str(roll["results"][0]["total"]))
    expect(visitor("#unrevealed .die")).to_have_count(3)
    expect(visitor("#unrevealed")).to_contain_text(MARKUP)

    visitor.go(link_of(owner.new_player("Red")))
    expect(visitor("#role")).to_have_text("You roll as Red.")
    with visitor.page.expect_response(f"**/v1/rolls/{roll['id']}") as read:
        visitor.go(roll["url"])
    assert read.value.json()["results"] is None
    expect(visitor("#unrevealed")).to_be_empty()


def test_a_file_tells_who_rolled_what_and_which_roll_is_missing(visit, api):
    owner = api.new_room()
    first = owner.new_player("Red").roll("2d6+3", label=MARKUP)
    coin = owner.roll("1d2", faces=COIN, player="Red")
    owner.roll(hidden=True)
    owner.roll(client_commits=["ab" * 32])
    for _ in range(7):
        owner.roll()
    lines = api.get(f"{owner.path}/export").text.splitlines(keepends=True)
    visitor = visit("/verify")
    visitor.page.evaluate(DROP, ["".join(lines)])
    rows = visitor(".check-rolls > li")
    expect(rows).to_have_count(10)
    expect(rows.first.locator("bdi")).to_have_text(["Red", MARKUP, str(first["results"][0]["total"])])
    told = [COIN[coin["results"][0]["total"] - 1], "Roll 3 · Hidden", "waiting to be thrown"]
    expect(rows).to_contain_text(told)
    expect(rows.locator(".pill")).to_have_text(["name typed by the room's owner"])
    visitor("text=Show more rolls").click()
    expect(rows).to_have_count(11)

    for ending in (lines[-1:], []):
        visitor.page.evaluate(DROP, ["a,b"])
        expect_verdict(visitor, "not_checked", "A spreadsheet")
        visitor.page.evaluate(DROP, ["".join(lines[:-2] + ending)])
        expect_verdict(visitor, "failed", "stops before roll 11")
        expect(rows).to_have_count(0)


def test_open_frames_drop_erased_names(visit, api, other_site, sqlite_server):
    owner, named = api.new_room(members_only=True), api.new_room(name="Red's game")
    addresses = [f"{sqlite_server.url}/embed", owner.roll(player="Red")["url"], named.roll()["url"]]
    frames = "".join(
        f'<iframe sandbox="allow-scripts" height="600" src="{each}"></iframe>' for each in addresses
    )
    visitor = visit(other_site(frames))
    embed, roll, other = (visitor("iframe").nth(nth).content_frame for nth in range(3))
    embed.locator("#notation").fill("2d6 # Red")
    with visitor.page.expect_response("**/v1/rooms") as made:
        embed.locator("#notation").press("Enter")
    expect(embed.locator("#mark")).to_have_attribute("data-mark", "checked")
    expect(embed.locator("#caption")).to_have_text("Red")
    room = made.value.json()

    owner.erase(player="Red")
    named.erase(all_text=True)
    token = {"Authorization": f"Bearer {room['owner_token']}"}
    assert api.request("POST", f"/v1/rooms/{room['id']}/erase", json={"all_text": True}, headers=token).ok
    expect(roll.locator("#who")).to_have_text("Name erased")
    expect(other.locator(".facts")).to_contain_text("A room without a name")
    expect(embed.locator("#caption")).to_be_empty()


def test_an_embed_downloads_and_goes_back_whatever_the_page_around_it_does(visit, other_site):
    snippet = visit("/embed?notation=2d6&rounds=50").copy("[data-copy=snippet]")
    visitor = visit(
        other_site(snippet + snippet.replace(" allow-downloads", "")),
        refused=["Download is", "Clipboard API"],
    )
    embeds = [visitor("iframe").nth(nth).content_frame for nth in range(2)]
    for embed in embeds:
        embed.locator("#roll").click()
        embed.locator("#mark-link a").click()
    allowed, forbidden = (embed.locator("iframe").content_frame for embed in embeds)
    with visitor.page.expect_download():
        allowed.locator("#download-comparison").click()
    forbidden.locator("#download-comparison").click()
    forbidden.locator("#copy-instead button:text-is('Copy')").click()
    expect(forbidden.locator("#announcer")).to_have_text("Copied")
    assert "Observed" in visitor.page.evaluate("navigator.clipboard.readText()")

    visitor.page.evaluate("history.pushState(null, '', '#elsewhere')")
    for embed in embeds:
        embed.locator("#back").click()
        expect(embed.locator("iframe")).to_have_count(0)
        expect(embed.locator("#mark-link a")).to_have_text("Roll 1")
    assert visitor.page.url.endswith("#elsewhere")


def test_try_it_out_works_as_it_is_filled_in(visit):
    visitor = visit("/docs")
    for name in ("get_odds", "get_consistency", "create_room", "roll_in_room", "reroll"):
        block = visitor(f".opblock[id$='-{name}']")
        block.locator(".opblock-summary-control").dispatch_event("click")
        block.locator(".try-out__btn").dispatch_event("click")
        block.locator(".execute").dispatch_event("click")
        expect(block.locator(".live-responses-table .response .response-col_status")).to_contain_text("20")
