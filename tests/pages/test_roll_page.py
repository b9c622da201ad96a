"""The page of one roll."""

import re
import shlex

import pytest
from playwright.sync_api import expect

FORUMS = ("markdown", "bbcode")


def test_a_roll_reads_without_javascript(visit, api):
    owner = api.new_room(name="Thursday")
    before = owner.roll("1d20")
    roll = owner.new_player("Red").roll("2d6+3", label="Attack")
    owner.roll("1d4")
    first, second = roll["results"][0]["dice"]
    total = first + second + 3

    reader = visit(f"{roll['url']}?utm_source=forum", java_script_enabled=False)
    assert reader.dice() == [first, second]
    expect(reader("#score-total")).to_have_text(str(total))
    expect(reader("#place")).to_have_text("Number 2 of 3")
    when = f"{roll['created_at'][:10]} {roll['created_at'][11:19]} UTC"
    expect(reader(".facts dd")).to_have_text(["Red", "Attack", when, "Thursday"])
    expect(reader("#unshown")).to_contain_text("nobody else's seed went into this roll")
    story = f"Red, Attack: 2d6+3 → {first}, {second} →"
    expect(reader("#markdown")).to_have_value(f"{story} **{total}** ([Roll 2]({roll['url']}))")
    expect(reader("#bbcode")).to_have_value(f"{story} [b]{total}[/b] ([url={roll['url']}]Roll 2[/url])")

    preview = {
        name: reader(f"[property='og:{name}']").get_attribute("content")
        for name in ("title", "description", "image")
    }
    assert preview["title"] == f"Red: 2d6+3 → {total}"
    assert preview["description"] == f"{story} {total} · Number 2 of 3"
    assert api.get(preview["image"]).headers["Content-Type"] == "image/png"

    reader("[rel=prev]").click()
    expect(reader.page).to_have_url(before["url"])
    expect(reader("[rel=prev]")).to_have_count(0)
    reader("[rel=next]").click()
    reader("a:text-is('Roll this setup')").click()
    expect(reader.page).to_have_url(roll["share_url"])


def test_the_downloaded_proof_passes_the_command_on_the_page(visit, sqlite_server):
    visitor = visit()
    visitor.roll()
    visitor("#mark-link a").click()
    expect(visitor("#shown")).to_contain_text("neither side could choose the dice alone")
    program, command, name, *key = shlex.split(visitor.copy("[data-copy=command]"))
    assert (program, name) == ("terning", visitor("a[download]").get_attribute("download"))
    sqlite_server.run(command, visitor.download("a[download]"), *key)


def test_a_hidden_roll_leaks_through_no_page_even_with_the_owners_token(reader):
    owner = reader.new_room()
    before = owner.roll()
    hidden = owner.roll("3d97+654321", label="Ambush", hidden=True)
    after = owner.roll()
    secrets = re.compile(r"\b(?:3d97|654,?[3-6]\d\d|Ambush)\b")
    for address in (before["url"], hidden["url"], after["url"], f"/rooms/{owner.room}"):
        page = owner.get(address)
        assert page.status_code == 200
        assert not secrets.search(page.text)
    assert "Only the game master sees this roll" in reader.get(hidden["url"]).text.partition("<main")[2]

    owner.post(f"/v1/rolls/{hidden['id']}/reveal")
    assert {"3d97", "Ambush"} <= set(secrets.findall(reader.get(hidden["url"]).text))


@pytest.mark.parametrize(
    ("request_body", "words"),
    [
        ({"notation": "4d6kh3", "rounds": 60}, "The first 50 of 60 rounds are shown."),
        ({"notation": "100d6", "rounds": 10_000}, "Download every die"),
        ({"notation": "1000d2!"}, "There are too many dice to draw here."),
        ({"notation": "{1d6,10}kh1"}, "Dropped"),
        ({"notation": "2d6", "client_commits": ["ab" * 32]}, "waiting to be thrown"),
    ],
)
def test_every_kind_of_roll_has_a_page_in_every_language(reader, request_body, words):
    roll = reader.new_room().roll(**request_body)
    assert words in reader.get(roll["url"]).text.partition("<main")[2]
    assert [reader.get(roll["url"], lang=code).status_code for code in ("da", "nb")] == [200, 200]


@pytest.mark.parametrize("path", ["/r/nothing", "/r/%00", "/rooms/nothing", f"/rooms/{'x' * 500}"], ids=len)
def test_an_unknown_roll_or_room_gets_a_page(reader, path):
    answer = reader.get(path, lang="da")
    assert answer.status_code == 404
    assert "<h1>Her er intet</h1>" in answer.text


def test_an_unknown_path_gets_a_page_in_a_browser_and_a_problem_elsewhere(reader):
    browser = {"Accept": "text/html,*/*;q=0.8"}
    answers = [reader.request("GET", path, headers=browser) for path in ("/room/x", "/v1/x")]
    answers.append(reader.get("/room/x"))
    assert [answer.status_code for answer in answers] == [404] * 3
    assert ["<h1>Nothing here</h1>" in answer.text for answer in answers] == [True, False, False]


def test_a_framed_roll_drops_an_erased_name_when_it_comes_into_view(visit, api):
    owner = api.new_room()
    reader = visit(f"{owner.roll(player='Red')['url']}?compact=1")
    expect(reader("time")).not_to_contain_text("UTC")
    owner.erase(player="Red")
    reader.page.evaluate("dispatchEvent(new Event('visibilitychange'))")
    expect(reader("#who")).to_have_text("Name erased")


def forum_text(client, roll, **query):
    return [client.get(f"/v1/rolls/{roll['id']}/table", format=kind, **query).text.strip() for kind in FORUMS]


@pytest.mark.parametrize(
    ("label", "markdown", "bbcode"),
    [
        ("[b]*Red*\n\n<i>", r"\[b\]\*Red\* \<i\>", "(b)*Red* <i>"),
        ("# Red 2*1d6*2", r"\# Red 2\*1d6\*2", "# Red 2*1d6*2"),
        ("1. Red", r"1\. Red", "1. Red"),
    ],
)
def test_markup_stays_text_in_a_forum(reader, label, markdown, bbcode):
    roll = reader.new_room().roll("1d2", label=label, faces=["*[x]", "*[x]"])
    assert forum_text(reader, roll) == [
        rf"{markdown}: 1d2 → **\*\[x\]** ([Roll 1]({roll['url']}))",
        f"{bbcode}: 1d2 → [b]*(x)[/b] ([url={roll['url']}]Roll 1[/url])",
    ]


def test_a_line_tells_the_throw_and_its_holds_and_names_nobody_who_gave_no_name(reader):
    owner = reader.new_room()
    roll = owner.reroll(owner.roll("3d6min6-1d2min2"), 0, 2)
    story = "3d6min6-1d2min2 (throw 2, 2 held) → 6•, 6, 6•, -2 →"
    assert forum_text(reader, roll)[0] == f"{story} **16** ([Roll 2]({roll['url']}))"
    assert "3T6min6-1T2min2 (kast 2, 2 holdt)" in forum_text(reader, roll, locale="nb")[1]
    page = reader.get(roll["url"]).text
    assert "<title>3d6min6-1d2min2 (throw 2, 2 held) → 16 · Terning</title>" in page
    assert f'og:description" content="{story} 16' in page


def test_a_name_that_the_owner_typed_is_marked_in_titles_and_on_neighbours(reader):
    owner = reader.new_room()
    owner.new_player("Red")
    typed, hidden = (owner.roll(player="Red", hidden=hidden) for hidden in (False, True))
    marked = "Red (name typed by the room&#39;s owner)"
    assert f"<title>{marked}: " in reader.get(typed["url"]).text
    page = reader.get(hidden["url"]).text
    assert f"<bdi>{marked}</bdi></small>" in page
    assert "<title>Red" not in page
    assert reader.get(f"/v1/rolls/{hidden['id']}/table", format="markdown").status_code == 401
