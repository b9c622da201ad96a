"""Many rounds, and rolling on the device."""

from collections import Counter

from playwright.sync_api import expect


def rows_of(text, separator="\t"):
    return [line.split(separator) for line in text.splitlines()]


def test_ten_thousand_rounds_of_2t6_reach_the_clipboard(visit, api):
    visitor = visit(locale="nb-NO")
    visitor("#notation").fill("2T6")
    visitor("#rounds").fill("10 000")
    visitor.roll()
    results = api.read(f"/v1/rolls/{visitor.roll_id()}")["results"]
    expect(visitor("#rounds-rows tbody tr")).to_have_count(100)

    headings, *rows = rows_of(visitor.copy("#copy-rounds"))
    assert headings == ["Runde", "Terning 1", "Terning 2", "Sum", "Totalt"]
    assert len(rows) == 10_000
    assert [list(map(int, row)) for row in rows] == [
        [number, *result["dice"], result["sum"], result["total"]] for number, result in enumerate(results, 1)
    ]
    saved = visitor.download("#download-rounds").read_text("utf-8")
    assert rows_of(saved, ";") == [["\ufeffRunde", *headings[1:]], *rows]

    visitor("[data-view=text]").click()
    assert visitor.copy("#copy-rounds").splitlines() == [f"{a} + {b} = {total}" for _, a, b, _, total in rows]

    frequencies = api.read(f"/v1/rolls/{visitor.roll_id()}/frequencies")
    expect(visitor("#verdict")).to_have_attribute("data-verdict", frequencies["verdict"])
    visitor("#comparison-table summary").click()
    seen = Counter(result["total"] for result in results)
    sevens = ["7", str(seen[7]), "1666,6667", str(seen[7] / 10_000).replace(".", ","), "0,166667"]
    assert rows_of(visitor.copy("#copy-comparison"))[6] == sevens
    assert rows_of(visitor.download("#download-comparison").read_text(), ";")[6] == sevens
    expect(visitor("#comparison-chart .tick")).to_have_text(["0", "500", "1 000", "1 500", "2 000"])

    verdict = visitor("#verdict").inner_text()
    visitor("#mark-link a").click()
    expect(visitor("#place")).to_be_visible()
    expect(visitor("#verdict")).to_have_text(verdict)
    visitor.page.go_back()
    expect(visitor("#rounds-rows tbody tr")).to_have_count(100)
    expect(visitor("#verdict")).to_have_text(verdict)


def test_the_browsers_table_has_the_servers_rows(visit, api):
    visitor = visit("/?notation=1d2!%2B3d20kh1&rounds=60")
    visitor.roll()
    ours = visitor.download("#download-rounds").read_text().lower()
    assert (
        ours.splitlines() == api.get(f"/v1/rolls/{visitor.roll_id()}/table", format="csv").text.splitlines()
    )
    quoted = "(sheet, rows) => sheet.asCsv(rows).text()"
    assert visitor.run("dice/sheet.js", quoted, [["=1", 'a,"b"', -4]]) == '\'=1,"a,""b""",-4\r\n'


def test_a_million_dice_make_a_small_page_that_survives_a_reload(visit):
    visitor = visit("/?notation=100d6&rounds=10000", viewport={"width": 360, "height": 700})
    visitor.roll()
    mean = visitor("#score").inner_text()
    visitor.page.reload()
    expect(visitor("#verdict-title")).to_be_visible()
    assert visitor("#score").inner_text() == mean
    assert visitor("*").count() < 5000
    rows = rows_of(visitor.download("#download-rounds").read_text(), ",")
    assert (len(rows), len(rows[-1])) == (10_001, 103)


def test_the_device_rolls_holds_and_compares_with_the_network_off(visit):
    visitor = visit()
    visitor.context.set_offline(True)
    visitor.requests.clear()
    visitor("#on-device").check()
    visitor("#notation").fill("5T10000+2")
    first = visitor.roll("device")
    expect(visitor("#mark-title")).to_have_text("Rolled on this device, not recorded")
    expect(visitor("#score-total")).to_have_text(f"{sum(first) + 2:,}")
    visitor("#dice .die").nth(1).click()
    second = visitor.roll("device")
    assert second[1] == first[1]
    assert second != first

    visitor("[data-sides='6']").click()
    visitor("#rounds").fill("600")
    visitor.roll("device")
    expect(visitor("#verdict-text")).to_contain_text("Fair dice stray this far")
    rows = rows_of(visitor.copy("#copy-rounds"))[1:]
    assert len(rows) == 600
    assert {face for row in rows for face in row[1:-2]} == set("123456")
    expect(visitor("#recent .pill")).to_have_text(["Not recorded"] * 3)

    visitor("#rounds").fill("1")
    visitor("#notation").fill("{4d6kh3,1d2!}kh1*2")
    dice = visitor.roll("device")
    expect(visitor("#score-total")).to_have_text(str(2 * max(sum(sorted(dice[:4])[1:]), sum(dice[4:]))))
    visitor("#share").click()
    expect(visitor("#qr button")).to_be_visible()
    visitor.page.keyboard.press("Escape")
    visitor("#notation").fill("1d6rr<=6")
    expect(visitor("#notation-message.error")).not_to_be_empty()
    assert visitor.requests == []


def test_the_device_switch_stays_as_the_visitor_set_it(visit):
    visitor = visit()
    visitor("#on-device").check()
    visitor.page.reload()
    expect(visitor(".unrecorded")).to_be_visible()
    visitor.roll("device")
    assert visitor.writes() == []
    visitor("#on-device").uncheck()
    expect(visitor(".unrecorded")).to_be_hidden()
    visitor.roll("checked")
