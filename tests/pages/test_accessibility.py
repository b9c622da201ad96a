"""Every page, in use, passes axe-core and fits its screen."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.pages.visitor import link_of

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
FINDINGS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .flatMap(({id, nodes}) => nodes.map(({target, failureSummary}) => `${id} ${target} ${failureSummary}`))"""


@pytest.mark.parametrize(("width", "scheme", "locale"), [(360, "dark", "nb"), (1280, "light", "en")])
def test_no_serious_finding_and_no_sideways_scrolling(visit, api, width, scheme, locale):
    if not AXE.exists():
        pytest.skip("axe-core is missing: npm install --no-package-lock")
    owner = api.new_room(name="W" * 80)
    player = owner.new_player("W" * 80)
    turn = player.reroll(player.roll("5d6kh3", max_throws=3, label="W" * 200), 0)
    rounds = owner.roll("4d6kh3", rounds=6)
    hidden = owner.roll(hidden=True)
    owner.roll(f"1d6{'*1000' * 5}")
    named = owner.roll("6d2", faces=["W" * 24, "Red"])
    rows = [{"max": 6, "name": "W" * 80}, {"min": 7, "name": "Hit"}]
    tables = [owner.roll("2d6", bands=rows, rounds=rounds) for rounds in (1, 60)]
    viewport = {"width": width, "height": 800}
    visitor = visit(viewport=viewport, color_scheme=scheme, locale=locale, refused=[400, 404, 409])
    findings = []

    def inspect():
        visitor.page.evaluate(AXE.read_text())
        found = visitor.page.evaluate(FINDINGS)
        if visitor.page.evaluate("document.documentElement.scrollWidth") > width:
            found.append("too wide")
        findings.extend(f"{visitor.page.url}: {finding}" for finding in found)

    visitor.roll()
    visitor("#dice .die").first.click()
    visitor("#mark summary").click()
    visitor("#extras summary").click()
    visitor("#count").fill("many")
    inspect()

    visitor("#count").fill("4")
    with visitor.outage("**/finish"):
        visitor("#roll").click()
        visitor("#cancel-waiting").click()
    inspect()
    visitor("#confirm-yes").click()
    expect(visitor("#voided .die")).to_have_count(4)
    inspect()

    for table in tables:
        visitor.go(table["share_url"]).roll()
        expect(visitor("#odds-outcomes li")).to_have_count(2)
        inspect()

    visitor.go("/?notation=3d6&rounds=20")("#on-device").check()
    visitor.roll("device")
    visitor("#comparison-table summary").click()
    inspect()
    visitor("#share").click()
    inspect()

    visitor.go(link_of(owner))
    expect(visitor("#feed li")).to_have_count(8)
    expect(visitor("#players li")).to_be_visible()
    expect(visitor("#stats li").first).to_be_visible()
    inspect()

    for address in (
        "/rooms",
        "/verify",
        "/embed?notation=2d1",
        turn["url"],
        rounds["url"],
        hidden["url"],
        named["url"],
        *(table["url"] for table in tables),
        "/r/nothing",
    ):
        visitor.go(address)
        inspect()
    assert findings == []
