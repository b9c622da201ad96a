"""The button "Check this game", and the page /verify."""

import re

import pytest
from playwright.sync_api import expect

from terning.verify import GapCode
from terning.words import ENGLISH
from tests.audit.cases import with_a_later_entry
from tests.audit.forger import KEY, Forger, as_file, busy_evening
from tests.clients.js.running import ROOT
from tests.pages.visitor import link_of

DROP = """files => {
    const dataTransfer = new DataTransfer();
    files.forEach((text, nth) => dataTransfer.items.add(new File([text], `<file ${nth}>`)));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""
# Signatures take long enough for progress to be shown, and the hundredth never ends.
SLOW_THEN_STUCK = """{
    const verify = crypto.subtle.verify.bind(crypto.subtle);
    let calls = 0;
    crypto.subtle.verify = (...given) =>
        new Promise((resolve) => ++calls < 100 && setTimeout(() => resolve(verify(...given)), 50));
}"""
HELD_BACK = """{
    const verify = crypto.subtle.verify.bind(crypto.subtle);
    crypto.subtle.verify = (...given) =>
        new Promise((resolve) => (window.release = () => verify(...given).then(resolve)));
}"""


def expect_verdict(visitor, verdict, text):
    expect(visitor(f"#check-verdict[data-verdict={verdict}]")).to_contain_text(text)


@pytest.fixture
def game(api):
    owner = api.new_room()
    return owner, [owner.roll("4d6kh3"), owner.roll(hidden=True), owner.roll("3d6!", rounds=2)]


def test_a_game_is_checked_from_its_room_and_from_a_roll(visit, game):
    owner, rolls = game
    visitor = visit(link_of(owner))
    visitor("#check-start").click()
    expect_verdict(visitor, "verified", "Verified: 3 rolls")
    expect(visitor(".check-proved")).to_contain_text("The dice of 3 rolls")

    visitor = visit(f"/r/{rolls[0]['id']}?lang=da")
    visitor("#check-start").click()
    expect_verdict(visitor, "verified", "Bekræftet: 3 kast")
    expect(visitor(".check-proved")).to_contain_text(f"gav {rolls[0]['results'][0]['total']}.")
    expect(visitor(".check-gaps")).to_contain_text("Terningerne i kast 2: skjult")


def test_a_games_verdict_is_not_green_once_there_are_newer_rolls(visit, game):
    owner, _ = game
    visitor = visit(link_of(owner))
    visitor("#check-start").click()
    expect_verdict(visitor, "verified", "3 rolls")
    owner.roll()
    expect_verdict(visitor, "not_checked", "newer rolls than the 3 checked")
    visitor("#check-start").click()
    expect_verdict(visitor, "verified", "4 rolls")


def test_a_members_only_game_is_checked_by_a_member_and_one_roll_by_a_stranger(visit, api):
    owner = api.new_room(members_only=True)
    roll, _ = owner.roll(), owner.roll()
    visitor = visit(roll["url"], refused=[401])
    visitor("#check-start").click()
    expect_verdict(visitor, "verified", "1 roll, and nothing was wrong. Only the room's members")
    visitor.go(link_of(owner))
    expect(visitor("#feed > li")).to_have_count(2)
    visitor.go(roll["url"])("#check-start").click()
    expect_verdict(visitor, "verified", "2 rolls")


def test_in_the_lobby_a_roll_is_checked_alone(visit, api):
    visitor = visit(api.roll()["url"])
    visitor("#check-start", has_text="Check this roll").click()
    expect_verdict(visitor, "verified", "Verified: 1 roll,")


def test_a_changed_history_names_its_first_bad_roll_and_an_outage_blames_nobody(visit, game):
    owner, _ = game
    honest = owner.get(f"{owner.path}/export").text
    visitor = visit(f"/rooms/{owner.room}?lang=nb", refused=["ERR_FAILED"])
    visitor.page.route("**/export", lambda route: route.fulfill(body=honest.replace("3d6!", "3d8!")))
    visitor("#check-start").click()
    expect_verdict(visitor, "failed", "feil ved kast 3. Noe er endret")
    visitor.page.route("**/export", lambda route: route.abort())
    visitor("#check-start").click()
    expect_verdict(visitor, "not_checked", "Serveren svarte ikke")


def test_a_history_that_has_lost_a_roll_that_the_browser_saw_is_refused(visit, game):
    owner, _ = game
    earlier = owner.get(f"{owner.path}/export").text
    owner.roll()
    visitor = visit(f"/rooms/{owner.room}")
    visitor("#check-start").click()
    expect_verdict(visitor, "verified", "4 rolls")
    visitor.page.route("**/export", lambda route: route.fulfill(body=earlier))
    visitor.page.reload()
    visitor("#check-start").click()
    expect_verdict(visitor, "failed", "contradicts what the server signed earlier")
    expect(visitor("#go-on")).to_be_visible()


def test_files_are_checked_and_sent_nowhere(visit, tmp_path):
    export = as_file(busy_evening()[0].export())
    (tmp_path / "game.jsonl").write_text(export, encoding="utf-8-sig", newline="\r\n")
    visitor = visit("/verify")
    loaded = len(visitor.requests)
    visitor("#evidence").set_input_files(tmp_path / "game.jsonl")
    expect_verdict(visitor, "failed", "not signed with this key")
    visitor("#key").fill(KEY.encode()[:-1])
    visitor("#check-start").click()
    expect_verdict(visitor, "not_checked", "not a whole key")

    visitor.page.evaluate(DROP, [f"{KEY.encode()}\r\n"])
    expect_verdict(visitor, "verified", "10 rolls")
    visitor.page.evaluate(DROP, [as_file(with_a_later_entry()[0].export())])
    expect_verdict(visitor, "not_checked", "later format")
    visitor.page.evaluate(DROP, ["seq,total\n1,7\n"])
    expect_verdict(visitor, "not_checked", "Download the proof from the roll's page")

    fork = Forger()
    fork.roll()
    visitor.page.evaluate(DROP, [as_file(fork.export())])
    expect_verdict(visitor, "verified", "1 roll,")
    visitor("#since").set_input_files(tmp_path / "game.jsonl")
    expect_verdict(visitor, "failed", "contradicts")
    visitor.page.evaluate(DROP, [as_file(busy_evening()[0].export("lobby"))])
    expect_verdict(visitor, "not_checked", "cannot be compared")
    visitor("#since-remove").dispatch_event("click")
    expect_verdict(visitor, "verified", "2 rolls")
    assert visitor.requests[loaded:] == []


def test_a_verdict_names_its_file_and_goes_when_the_file_or_the_key_changes(visit, tmp_path):
    log, path = Forger(), tmp_path / "game.jsonl"
    log.reroll(log.roll())
    path.write_text(as_file(log.export()))
    visitor = visit("/verify")
    visitor("#key").fill(KEY.encode())
    visitor("#evidence").set_input_files(path)
    expect_verdict(visitor, "verified", "game.jsonl: Verified: 2 rolls")
    expect(visitor(".check-proved")).to_contain_text("Throw 2 of a turn with no limit: roll 2.")
    expect(visitor(".check-proved")).not_to_contain_text("kept to it")
    expect(visitor(".check-gaps")).to_contain_text("the turn had no limit")

    visitor("#key").press("Space")
    expect(visitor("#check-verdict")).to_be_empty()
    expect(visitor("#check-report")).to_be_hidden()
    visitor("#check-start").click()
    expect_verdict(visitor, "verified", "game.jsonl")

    path.write_text(path.read_text().replace("3d6", "13d6"))
    visitor("#check-start").click()
    expect_verdict(visitor, "not_checked", "Choose it again")
    visitor("#evidence").set_input_files(path)
    expect_verdict(visitor, "failed", "game.jsonl: The check failed at roll 1.")
    visitor("#evidence").set_input_files([])
    expect(visitor("#check-verdict")).to_be_empty()


def test_each_of_several_files_gets_its_verdict(visit):
    export = as_file(busy_evening()[0].export())
    visitor = visit("/verify")
    visitor.page.evaluate(DROP, [export.replace("5d6", "5d8"), "a,b", KEY.encode(), export])
    expect_verdict(visitor, "failed", "3 files. Verified: 1. Failed: 1. Not checked: 1.")
    for number, verdict in ((0, "failed"), (1, "not_checked"), (3, "verified")):
        expect(visitor(f"summary[data-verdict={verdict}]")).to_contain_text(f"<file {number}>")


def test_a_check_that_was_overtaken_never_shows(visit):
    log = Forger()
    visitor = visit("/verify", init_script=HELD_BACK)
    visitor.page.evaluate(DROP, [KEY.encode(), as_file(log.shown(log.roll()))])
    visitor.page.wait_for_function("() => window.release")
    visitor.page.evaluate(DROP, ["a,b"])
    expect_verdict(visitor, "not_checked", "A spreadsheet")
    visitor.page.evaluate("() => release().then(() => new Promise((done) => setTimeout(done, 300)))")
    expect_verdict(visitor, "not_checked", "A spreadsheet")


def test_a_long_check_shows_its_progress_and_can_be_stopped(visit):
    log = Forger()
    for _ in range(200):
        log.roll()
    visitor = visit("/verify", init_script=SLOW_THEN_STUCK)
    visitor.page.evaluate(DROP, [KEY.encode(), as_file(log.export())])
    expect(visitor("#check-count")).to_have_text("64 rolls checked")
    visitor("#check-stop").click()
    expect_verdict(visitor, "not_checked", "Stopped")


def test_every_gap_and_cause_has_its_words():
    declared = (ROOT / "clients/js/types/checking.d.ts").read_text().split("type CheckCode")[1].split(";")[0]
    causes = set(re.findall(r'"(\w+)"', declared)) - {"pledge", "withheld"}  # Those are for rolling.
    wanted = {f"check.cause.{code}" for code in causes} | {f"check.gap.{code}" for code in GapCode}
    assert wanted == {key for key in ENGLISH.texts if key.startswith(("check.cause.", "check.gap."))}
