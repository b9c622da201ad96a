"""Tables of outcomes, and dice with their own values, matches or a rolled count."""

from collections import Counter
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.pages.visitor import MARKUP, link_of

ENCOUNTERS = f"d100\tEncounter\n01-33\tGoblins\n34–66\t=Wolves\n\n67-00\t{MARKUP}\n"
NAMES = ["Goblins", "=Wolves", MARKUP]
MOVE = urlencode({"notation": "2d6+1", "bands": ["..6:Miss", "7..9:Partial", "10..:Hit"]}, doseq=True)
DRAWING = """dice => dice.map(die => [die.ariaLabel, [...die.classList].sort(),
    die.textContent.replace(/\\s/g, ""), die.querySelectorAll("use").length])"""


def paste(visitor, table):
    visitor("#table").evaluate("fold => fold.open = true")
    visitor("#bands").fill(table)


def encounter(total):
    return NAMES[(total > 33) + (total > 66)]


def test_a_pasted_table_is_rolled_shared_counted_and_erased(visit, api):
    visitor = visit()
    paste(visitor, ENCOUNTERS)
    expect(visitor("#notation")).to_have_value("1d100")
    expect(visitor("#odds-outcomes li")).to_have_text(["Goblins33%", "=Wolves33%", f"{MARKUP}34%"])
    [total] = visitor.roll()
    visitor.page.reload()
    for place in ("#landed", "#recent .outcome"):
        expect(visitor(place)).to_have_text(encounter(total))
    roll = api.read(f"/v1/rolls/{visitor.roll_id()}")
    visitor("#share").click()
    expect(visitor("#share-link")).to_have_value(roll["share_url"])
    visitor("#qr img").evaluate("image => image.decode()")
    visitor.page.keyboard.press("Escape")

    reader = visitor.another_tab(roll["url"])
    expect(reader("#landed")).to_have_text(encounter(total))
    expect(reader("#bands tbody th")).to_have_text(["1–33", "34–66", "67–100"])
    reader("#again a").click()
    expect(reader("#odds-outcomes li")).to_have_count(3)
    reader("#rounds").fill("300")
    reader.roll()
    many = reader.roll_id()
    seen = Counter(api.read(f"/v1/rolls/{many}")["landed"])
    counts = [f"{name}{seen[name]} ({round(seen[name] / 3, 2):g}%)" for name in NAMES]
    expect(reader("#comparison-chart li")).to_have_text(counts)
    headings, *rows = reader.download("#download-rounds").read_text().splitlines()
    assert headings == "Round,Die 1,Sum,Total,Outcome"
    assert rows == api.get(f"/v1/rolls/{many}/table", format="csv").text.splitlines()[1:]

    reader("#empty-recent").click()
    reader.confirm("#erase-own")
    for tab in (reader, visitor):
        expect(tab("#bands")).to_have_value("")
        expect(tab("#landed")).to_be_empty()
        expect(tab.page).to_have_url(f"{tab.url}/?notation=1d100" + "&rounds=300" * (tab is reader))


def test_the_dice_follow_the_table_unless_the_visitors_own_fit(visit):
    visitor = visit(refused=[422])
    for table, notation in [("2-6 Low\n7-12 High", "2d6"), ("D66\n11-36 Low\n41-66 High", "10*1d6+1d6")]:
        paste(visitor, table)
        expect(visitor("#bands-dice")).to_have_text(f"2 rows, rolled with {notation}.")
    visitor("#notation").fill("2d6+1 # move")
    for table, notation in [
        ("1 A\n2 B", "1d2"),
        ("2d6\n6- Miss\n7+ Hit", "2d6+1 # move"),
        (ENCOUNTERS, "2d6+1 # move"),
    ]:
        paste(visitor, table)
        expect(visitor("#notation")).to_have_value(notation)
    expect(visitor("#bands-dice")).to_contain_text("2 of them cannot come up.")
    visitor("button:text-is('Use 1d100')").click()
    for device in (False, True):
        visitor("#on-device").set_checked(device)
        for table, cause in [("01-33 A\n35-00 B", "can give 34"), ("01-33 A\n33-00 B", "33 is in two rows")]:
            paste(visitor, table)
            visitor("#roll").click()
            expect(visitor("#bands-message")).to_contain_text(cause)
    assert visitor.writes() == []
    paste(visitor, "11-36 Low\n41-66 High")
    tens, _ = visitor.roll("device")
    expect(visitor("#landed")).to_have_text("Low" if tens < 4 else "High")


def test_named_faces_can_be_rolled_on_a_table(visit, api):
    visitor = visit("/?faces=Rock&faces=Paper&faces=Scissors")
    paste(visitor, "1 Lose\n2-3 Win")
    expect(visitor("#odds-outcomes li")).to_have_text(["Lose33.33%", "Win66.67%"])
    visitor("#roll").click()
    roll = api.read(f"/v1/rolls/{visitor.roll_id()}")
    [face] = roll["results"][0]["dice"]
    expect(visitor("#dice .die")).to_have_text(["Rock", "Paper", "Scissors"][face - 1])
    expect(visitor("#landed")).to_have_text("Lose" if face == 1 else "Win")


def test_a_table_goes_with_a_reroll_and_a_ticket(visit, api):
    owner = api.new_room()
    master = visit(link_of(owner))
    paste(master, "2-6 Low\n7-12 High")
    master.roll()
    master.hold(0)
    name = "Low" if sum(master.roll()) < 7 else "High"
    expect(master("#turn")).to_have_text("Throw 2")
    for place in (master("#landed"), master("#feed .outcome").first):
        expect(place).to_have_text(name)
    master("#ask").click()
    guest = visit(master("#feed input").input_value())
    expect(guest("#bands .outcome")).to_have_text(["Low", "High"])
    guest("#throw").click()
    expect(guest("#landed")).to_be_visible()
    expect(master("#feed .outcome")).to_have_count(3)
    expect(master("#feed .outcome").first).to_have_text(guest("#landed").inner_text())
    master.confirm("#feed button:text-is('Erase')")
    expect(master("#feed .outcome")).to_have_count(2)
    expect(master("#bands")).to_have_value("")


def test_a_links_table_opens_in_the_embed_and_one_too_long_for_a_link_says_so(visit):
    visitor = visit(f"/embed?{MOVE}")
    expect(visitor("#bands")).to_have_value("≤6: Miss\n7–9: Partial\n10+: Hit")
    total = sum(visitor.roll()) + 1
    expect(visitor("#landed")).to_have_text(["Miss", "Partial", "Hit"][(total > 6) + (total > 9)])
    assert MOVE in visitor("#snippet").input_value().replace("&amp;", "&")

    visitor.go("/")
    paste(visitor, "\n".join(f"{total} {'ø' * 80}" for total in range(1, 101)))
    visitor.roll()
    visitor("#share").click()
    expect(visitor("#share-too-long")).to_be_visible()
    visitor.page.reload()
    expect(visitor("#landed")).to_have_text("ø" * 80)


def test_the_new_dice_are_drawn_and_scored_alike_everywhere(visit):
    visitor = visit()
    for notation, figure, total_of in [
        ("3d{0,0,1,1,2,-5}", "total", sum),
        ("(1d6)d6", "sum", lambda dice: sum(dice[1:])),
        ("alike(5d6)", "alike", lambda dice: max(Counter(dice).values())),
    ]:
        visitor.go("/")("#notation").fill(notation)
        for mark in ("device", "checked"):
            visitor("#on-device").set_checked(mark == "device")
            dice = visitor.roll(mark)
            expect(visitor(f"#score-{figure}")).to_have_text(str(total_of(dice)))
        drawn = visitor("#dice .die").evaluate_all(DRAWING)
        assert all(uses == 1 for *_, uses in drawn) == ("{" in notation), "pips"
        expect(visitor("#dice .counting")).to_have_count(notation.startswith("(") * 1)
        page = visitor.another_tab(visitor("#mark-link a").get_attribute("href"))
        assert page("#dice .die").evaluate_all(DRAWING) == drawn
        expect(page(".score .total dd")).to_have_text(str(total_of(dice)))
    visitor.hold(0, 3)
    assert visitor.roll()[::3] == dice[::3]


def test_several_dice_with_numbers_for_names_are_added_by_those(visit):
    visitor = visit("/?notation=3d6")
    visitor("#extras summary").click()
    visitor("#faces").fill("0\n1\n5")
    expect(visitor("#notation")).to_have_value("3d{0,1,5}")
    dice = visitor.roll()
    assert set(dice) <= {0, 1, 5}
    expect(visitor("#score-total")).to_have_text(str(sum(dice)))
    visitor("#faces").fill("0\n1\nSkull")
    visitor("#rounds").fill("2")
    visitor.roll()
    expect(visitor("#score")).to_be_empty()
    expect(visitor("#rounds-rows th[scope=col]")).to_have_count(4)
    assert visitor.copy("#copy-rounds").splitlines()[0] == "Round\tDie 1\tDie 2\tDie 3"
