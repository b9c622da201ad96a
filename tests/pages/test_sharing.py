"""Share links, the embed, and which pages may be framed."""

from io import BytesIO

import pytest
import segno
from playwright.sync_api import expect


def test_a_share_link_restores_the_settings_in_a_second_browser_and_rolls_nothing(visit, api):
    teacher = visit("/?lang=nb")
    teacher("#notation").fill("4T6kh3 + 2")
    teacher("#rounds").fill("6")
    teacher.roll()
    teacher("#share").click()
    link = teacher.copy("[data-copy=share-link]")
    assert link == api.read(f"/v1/rolls/{teacher.roll_id()}")["share_url"]

    expected = BytesIO()
    segno.make_qr(link).save(expected, kind="svg", light="white", omitsize=True)
    assert api.get(teacher("#qr img").get_attribute("src")).content == expected.getvalue()
    teacher("#qr img").evaluate("image => image.decode()")

    pupil = visit(f"{link}&utm_source=chat&fbclid=%FF&strict=maybe")
    expect(pupil("#notation")).to_have_value("4d6kh3+2")
    expect(pupil("#rounds")).to_have_value("6")
    expect(pupil("#odds-title")).to_have_text("The odds of 4d6kh3+2")
    expect(pupil("#dice .unthrown")).to_have_count(4)
    assert pupil.page.title() == "Roll 6 × 4d6kh3+2 · Terning"
    assert pupil.writes() == []


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("notation=3d6+2", "Roll 3d6+2"),
        ("notation=2T6+%2B+3&rounds=", "Roll 2d6+3"),
        ("count=5&sides=8&modifier=-1", "Roll 5d8-1"),
        ("notation=2d6%3E%3D6", "Roll 2d6&gt;=6"),
        ("notation=1d66+2", "Roll 1d66+2"),
        ("sides=66", "Roll 1d66"),
        ("rounds=2,7", "Roll 2 × 2d6"),
        ("notation=5d10>8&dialect=roll20", "Roll 5d10&gt;=8"),
        ("faces=a,b&faces=c&faces=c", "Roll a,b / c / c"),
        ("count=2&faces=a&faces=b", "Roll 2d2: a / b"),
        ("rounds=1000", "Roll 1,000 × 2d6"),
        ("notation=1d20&notation=1d20", "Roll 1d20"),
        ("a=1&a=2&%00=%ED%A0%80", "Roll dice"),
    ],
)
def test_links_as_people_write_them(reader, query, title):
    answer = reader.get(f"/?{query}")
    assert answer.status_code == 200
    assert f"<title>{title} · Terning</title>" in answer.text


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("notation=2d1", "notation=2d1 cannot be used. A die must have from 2 to 10,000 sides."),
        ("notation=2d1&lang=nb", "En terning må ha fra 2 til 10\N{NO-BREAK SPACE}000 sider."),
        ("notation=3d6%3C%3D10", "Say under Notation what was meant."),
        ("notation=d66", "Say under Notation what was meant."),
        ("notation=%FF%00{x}", "There are no dice to roll."),
        ("rounds=1.000", "rounds=1.000 cannot be used. Write a whole number from 1 to 10,000."),
        ("rounds=0.5", "rounds=0.5 cannot be used."),
        ("notation=2d6&dialect=klingon", "Write roll20 or foundry."),
        ("notation=5d10cs%3E8%2B1d6*1.5&dialect=foundry", "cannot be used."),
        ("faces=a", "from 2 to 100 faces"),
        ("notation=2d6&faces=a&faces=b", "with as many sides"),
        (f"sides={'9' * 2000}", "9… cannot be used. Write a whole number from 2 to 10,000."),
        ("count=1000&sides=6&rounds=2000", "At most 1,000 rounds would fit."),
        ("notation=2d6&sides=6", "Give either notation, or sides"),
        ("notation=2d6&notation=3d6", "each only once"),
        ("count=3", "Give either notation, or sides"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_link_says_what_is_wrong(reader, query, cause):
    for path in ("/", "/embed"):
        answer = reader.get(f"{path}?{query}")
        assert answer.status_code == 400
        assert cause in answer.text.partition('id="bad-link"')[2].partition("</p>")[0]
    assert reader.get(f"/assets/qr.svg?{query}").status_code == 404


def test_the_roller_works_after_a_bad_link(visit):
    visitor = visit("/?notation=2d1", refused=[400])
    expect(visitor("#bad-link")).to_be_visible()
    visitor("[data-sides='8']").click()
    expect(visitor("#bad-link")).to_have_count(0)
    assert len(visitor.roll()) == 2


def test_the_embed_rolls_holds_and_checks_in_its_sandbox(visit, other_site):
    snippet = visit("/embed?notation=5d6&max_throws=3").copy("[data-copy=snippet]")
    assert 'sandbox="allow-scripts allow-downloads"' in snippet

    reader = visit(other_site(snippet))
    embed = reader("iframe").content_frame
    assert embed.locator("body").evaluate("() => window.origin") == "null"
    expect(embed.locator("#turn")).to_have_text("3 throws a turn")
    expect(embed.locator("#embedding")).to_be_hidden()
    embed.locator("#roll").click()
    expect(embed.locator("#mark")).to_have_attribute("data-mark", "checked")
    embed.locator("#dice .die").first.click()
    reader.page.keyboard.press("Space")
    expect(embed.locator("#turn")).to_have_text("Throw 2 of 3")

    embed.locator("#mark-link a").click()
    embed.locator("#back").click()
    expect(embed.locator("#turn")).to_have_text("Throw 2 of 3")
    expect(embed.locator("#dice .held")).to_have_count(1)

    embed.locator("#notation").fill("1d20+5")
    embed.locator("#notation").press("Enter")
    embed.locator("#mark-link a:text-is('Roll 3')").click()
    expect(embed.locator("iframe").content_frame.locator("#place")).to_have_text("Roll 3")


def test_only_the_embed_and_a_roll_may_be_framed(reader):
    roll = reader.new_room().roll()
    framable = {"/embed", f"/r/{roll['id']}"}
    for path in {"/", "/?compact=1", "/rooms", f"/rooms/{roll['room']}", "/rooms/nowhere"} | framable:
        policy = reader.get(path).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        assert f"script-src 'self' {reader.url};" in policy
        assert ("frame-ancestors 'none'" in policy) == (path not in framable), path


def test_copying_works_without_the_clipboard_api_as_on_plain_http(visit):
    visitor = visit(init_script="Clipboard.prototype.writeText = undefined")
    visitor("#share").click()
    assert visitor.copy("[data-copy=share-link]") == f"{visitor.url}/?notation=2d6"
