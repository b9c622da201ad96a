"""The charts, as a class uses them."""

import re
import statistics
import zlib
from collections import Counter
from itertools import pairwise
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}}
BAR_COLOUR = rb"\.1686\d* \.5412\d* \.4118\d* rg"


def totals_of(visitor, api):
    return [result["total"] for result in api.read(f"/v1/rolls/{visitor.roll_id()}")["results"]]


def numbers_in(cells):
    return [float(text.replace(",", "")) for text in cells.all_inner_texts()]


def printed(visitor):
    """How many pages a PDF with no backgrounds has, and whether the bars' colour is on them."""
    pdf = visitor.page.pdf(format="Letter", margin=dict.fromkeys(("top", "right", "bottom", "left"), "1cm"))
    streams = re.findall(rb"/FlateDecode\s+/Length \d+>> stream\n(.*?)\nendstream", pdf, re.DOTALL)
    drawing = b"".join(map(zlib.decompress, streams))
    return len(re.findall(rb"/Type /Page\b", pdf)), bool(re.search(BAR_COLOUR, drawing))


def test_the_chart_comes_into_view_and_follows_the_slider(visit, api):
    visitor = visit("/?notation=2d6&rounds=10000", **PHONE)
    visitor.roll()
    for part in ("#comparison-chart", "#comparison-slider"):
        expect(visitor(part)).to_be_in_viewport(ratio=1)
    totals = totals_of(visitor, api)
    expect(visitor("#comparison-chart .share")).to_have_text(["0%", "5%", "10%", "15%", "20%"])
    assert numbers_in(visitor("#comparison-figures td:last-child")) == [2, 12, 7, 7, 2.42]

    for rounds in (10_000, 1, 50):
        visitor("#comparison-slider").fill(str(rounds))
        first = totals[:rounds]
        figures = (min, max, statistics.mean, statistics.median, statistics.pstdev)
        assert numbers_in(visitor("#comparison-figures td:nth-child(2)")) == pytest.approx(
            [figure(first) for figure in figures], abs=0.0051
        )
    sevens = first.count(7)
    expect(visitor("#comparison-chart .column").nth(5)).to_have_attribute(
        "title", f"7: {sevens} observed ({2 * sevens}%), 8.33 expected"
    )
    assert f"7\t{sevens}\t8.3333\t{sevens / 50:g}\t0.166667" in visitor.copy("#copy-comparison")
    visitor("#comparison-stops button").first.click()
    expect(visitor("#comparison-rounds")).to_have_text("2d6: the first 10 of 10,000 rounds")
    expect(visitor("#verdict-text")).to_contain_text("Move the slider")
    assert printed(visitor) == (1, True)

    visitor.page.evaluate("scrollTo(0, 0)")
    visitor.page.reload()
    expect(visitor("#verdict")).to_be_visible()
    expect(visitor("#roll")).to_be_in_viewport()
    visitor("#mark-link a").click()
    expect(visitor("#place")).to_be_visible()
    expect(visitor("#verdict")).to_be_visible()
    assert printed(visitor) == (1, True)

    visitor.go("/?notation=4d6kh3&rounds=6").roll()
    expect(visitor("#verdict-text")).to_have_text("Roll more rounds to get a verdict.")
    expect(visitor("#roll")).to_be_in_viewport()


def test_ranges_are_equal_labelled_and_as_high_as_their_counts(visit, api):
    visitor = visit("/?notation=1d120&rounds=10000")
    visitor.roll()
    seen = Counter((total - 1) // 10 for total in totals_of(visitor, api))
    expect(visitor("#comparison-chart .label")).to_have_text([f"{n + 1}–{n + 10}" for n in range(0, 120, 10)])
    heights = "parts => parts.map(part => Number(part.style.getPropertyValue('--value')))"
    ticks = visitor("#comparison-chart .tick")
    top = float(ticks.last.text_content().replace(",", "")) / ticks.evaluate_all(heights)[-1]
    assert [round(top * height) for height in visitor("#comparison-chart .column").evaluate_all(heights)] == [
        seen[index] for index in range(12)
    ]

    bins = """(chart, totals) => chart.binned(totals.map(total => ({total, probability: 1 / totals.length})))
        .map(({from, to, rows}) => [from, to, rows.length])"""
    for totals, expected in [
        ([5], [[5, 5, 1]]),
        ([2, 4, 5], [[2, 2, 1], [3, 3, 0], [4, 4, 1], [5, 5, 1]]),
        ([100, 200, 400], [[100, 100, 1], [200, 200, 1], [300, 300, 0], [400, 400, 1]]),
        (range(-5, 115), [[low, low + 9, 10] for low in range(-5, 115, 10)]),
        (range(1, 998), [[low, low + 49, min(50, 998 - low)] for low in range(1, 998, 50)]),
        (range(3, 601, 3), [[low, low + 27, 10] for low in range(3, 601, 30)]),
        ([1, 2, 1000], [[low, low + 49, {1: 2, 951: 1}.get(low, 0)] for low in range(1, 1000, 50)]),
    ]:
        assert visitor.run("roller/chart.js", bins, list(totals)) == expected


def test_more_rounds_are_not_asked_for_where_they_cannot_help(visit):
    visitor = visit()
    # Fixed dice, since even too few rounds are called unusual once in a hundred times.
    show = """async (comparison, {notation, totals}) =>
        comparison.showComparison({notation, results: totals.map(total => ({total}))}, true)"""
    for notation, totals, advice in [
        ("1d10000", range(1, 10_001), "Even 10,000 rounds"),
        ("1d1000", range(1, 4), "Roll more rounds"),
        ("1d5000", range(1, 4), "Even 10,000 rounds"),
        ("1000d100", range(50_000, 50_003), "Even 1,000 rounds"),
    ]:
        visitor.run("roller/comparison.js", show, {"notation": notation, "totals": list(totals)})
        expect(visitor("#verdict-text")).to_contain_text(advice)


def test_every_name_has_its_label_count_and_share_and_all_print_on_one_page(visit):
    faces = [f"Pupil number {number}" for number in range(30)]
    rows = [f"{number}:A rather long encounter, the one with number {number}" for number in range(1, 101)]
    for query, names in [
        ({"notation": "2d30", "faces": faces}, faces),
        ({"notation": "1d100", "bands": rows}, [row.split(":")[1] for row in rows]),
    ]:
        visitor = visit("/?" + urlencode(query | {"rounds": 200}, doseq=True), color_scheme="dark")
        visitor.roll()
        expect(visitor("#comparison-chart bdi")).to_have_text(names)
        visitor("#comparison-slider").fill("1")
        shown = Counter(visitor("#comparison-chart b").all_inner_texts())
        assert shown - Counter({"0 (0%)": 100}) in ({"1 (100%)": 1}, {"1 (50%)": 2}, {"2 (100%)": 1})
        assert printed(visitor)[0] == 1
    assert visitor.download("#download-odds").read_text().splitlines()[:2] == [
        "Outcome,Probability",
        f'"{names[0]}",0.01',
    ]


def test_the_odds_have_their_figures_and_can_be_saved_and_printed(visit):
    visitor = visit("/?notation=2*1d4")
    expect(visitor("#odds-chart .label")).to_have_text(list("2345678"))
    expect(visitor("#odds-figures dd")).to_have_text(["2", "8", "5", "2.24"])
    assert visitor.download("#download-odds").read_text().splitlines() == [
        "Total,Exactly,At least,At most",
        *("2,0.25,1,0.25", "4,0.25,0.75,0.5", "6,0.25,0.5,0.75", "8,0.25,0.25,1"),
    ]
    visitor("#odds-slider").press("End")
    expect(visitor("#at-most")).to_have_text("100%")
    assert printed(visitor) == (1, True)

    visitor("#notation").fill("1d6!")
    expect(visitor("#odds-figures dd")).to_have_text(["1", "∞", "3.5", "3.26"])
    visitor("#odds-slider").press("End")
    expect(visitor("#at-most")).to_have_text("> 99.99%")


def test_the_total_is_in_sight_and_covers_no_die(visit):
    visitor = visit("/?notation=12d100&rounds=3", **PHONE)
    visitor.roll()
    cells = visitor("#rounds-rows tbody tr").first.locator("td")
    cells.first.scroll_into_view_if_needed()
    total, *dice = numbers_in(cells)
    assert total == sum(dice)
    boxes = cells.evaluate_all("cells => cells.map(cell => cell.getBoundingClientRect().toJSON())")
    assert boxes[0]["right"] < 360
    assert all(left["right"] <= right["left"] + 0.1 for left, right in pairwise(boxes))
