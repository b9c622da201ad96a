"""Cancelled rolls, "was my seed in it?", a full storage, and a server that changes its key."""

import json
import shutil

from playwright.sync_api import expect

from terning import dice
from tests.pages.test_checking import FINISH, OPEN, rolls_made
from tests.pages.test_checking_a_game import DROP, expect_verdict
from tests.pages.visitor import link_of

FILL_STORAGE = """() => {
    for (let size = 1 << 22; size >= 1; size >>= 1) {
        try {
            localStorage.setItem(`other ${size}`, "x".repeat(size));
        } catch {}
    }
}"""


def lose(visitor, step, *, carried_out=False):
    with visitor.outage(step, carried_out=carried_out):
        visitor("#roll").click()
        expect(visitor("#problem")).to_contain_text("did not answer")


def thrown_away(visitor):
    expect(visitor("#voided .die").first).to_be_visible()
    names = visitor("#voided .die").evaluate_all("dice => dice.map(die => die.ariaLabel)")
    return [int(name.split(": ")[1]) for name in names]


def test_a_waiting_roll_is_finished_or_cancelled_after_a_reload(visit, api):
    visitor = visit("/?notation=5d1000&max_throws=3", refused=[409])
    lose(visitor, FINISH)
    visitor("#notation").fill("1d4")
    visitor.roll()
    visitor.page.reload()
    visitor("#finish-waiting").click()
    expect(visitor("#mark-link")).to_have_text("Roll 1")
    first = visitor.dice()

    visitor.hold(0)
    lose(visitor, FINISH)
    visitor("#cancel-waiting").click()
    expect(visitor("#confirm-question")).to_contain_text("(5d1000) for good?")
    visitor("#confirm-no").click()
    visitor.page.reload()
    visitor.confirm("#cancel-waiting")
    assert thrown_away(visitor)[0] == first[0]
    assert (visitor.dice(), visitor.roll()[0]) == (first, first[0])
    expect(visitor("#turn")).to_have_text("Throw 2 of 3")
    expect(visitor("#voided")).to_be_hidden()

    visitor("#clear").click()
    for step, carried_out, place, words, made in [
        (OPEN, False, "#problem", "nothing to cancel", 4),
        (OPEN, True, "#voided", "Roll 5 was cancelled", 5),
        (FINISH, True, "#problem", "the roll stands", 6),
    ]:
        lose(visitor, step, carried_out=carried_out)
        visitor.confirm("#cancel-waiting")
        expect(visitor(place)).to_contain_text(words)
        expect(visitor("#waiting")).to_be_hidden()
        assert rolls_made(visitor, api) == made
    expect(visitor("#mark-link")).to_have_text("Roll 6")


def test_a_sandboxed_embed_asks_and_cancels(visit, api, other_site, sqlite_server):
    frame = (
        f'<iframe sandbox="allow-scripts" width="360" height="900" src="{sqlite_server.url}/embed"></iframe>'
    )
    visitor = visit(other_site(frame), refused=[409])
    embed = visitor.page.frame_locator("iframe").locator
    with visitor.outage(FINISH):
        embed("#roll").click()
        embed("#cancel-waiting").click()
    embed("#confirm-yes").click()
    expect(embed("#voided .die")).to_have_count(2)


def test_a_game_master_cancels_a_ticket_and_a_players_roll_and_the_check_lists_them(visit, api):
    owner = api.new_room()
    master, player = visit(link_of(owner)), visit(link_of(owner.new_player("Red")), refused=[409])
    master("#ask").click()
    holder = visit(master("#feed input").input_value(), refused=[409])
    expect(holder("#throw")).to_be_visible()
    expect(player("#feed .waiting")).to_be_visible()
    expect(player("#feed button")).to_have_count(0)
    master.confirm("#feed button:text-is('Cancel the roll')")
    expect(holder("#place")).to_contain_text("Cancelled")
    expect(holder("#throw")).to_be_hidden()
    assert len(thrown_away(holder)) == 2

    player("#notation").fill("3d1000")
    lose(player, FINISH)
    expect(player("#feed button")).to_have_text("Cancel the roll")
    seed = player.writes()[-1].post_data_json["client_seeds"][0]
    master.confirm("#feed button:text-is('Cancel the roll')")
    shown = thrown_away(player)
    void = json.loads(owner.read(f"{owner.path}/rolls")["data"][0]["records"][1]["body"])
    same = dice.roll(
        "3d1000", server_seed=bytes.fromhex(void["server_seed"]), client_seeds=[bytes.fromhex(seed)]
    )
    assert [sum(shown)] == list(same.totals)
    expect(player("#feed .pill.void")).to_have_count(2)

    player.roll()
    master.roll()
    owner.roll()
    owner.post(f"/v1/rolls/{owner.roll(ref='turn-5', client_commits=['0d' * 32])['id']}/void")
    player.page.reload()
    player("#check-start").click()
    expect(player("#check-mine")).to_have_text("This browser had a seed in 1 of the 3 finished rolls.")
    expect(player(".check-proved")).to_contain_text("1 of the rolls had none, 2 had one, and 0 had several")
    expect(player(".check-gaps")).to_contain_text("rolls 4, 5: no fresh seed of yours")

    master("#check-start").click()
    expect(master(".check-gaps")).to_contain_text("rolls 1, 2, 6 (turn-5)")
    holder.go("/verify").page.evaluate(DROP, [owner.get(f"{owner.path}/export").text])
    expect(holder(".check-gaps li", has_text="cancelled")).to_contain_text("rolls 1, 2, 6")
    expect(holder("#check-mine")).to_have_count(0)


def test_play_goes_on_when_the_storage_is_full(visit):
    visitor = visit()
    visitor.roll()
    visitor.page.evaluate(FILL_STORAGE)
    for _ in range(3):
        visitor.roll()
    expect(visitor("#recent li")).to_have_count(4)
    visitor.page.reload()
    visitor.roll()
    expect(visitor("#mark-link")).to_have_text("Roll 5")


def test_a_turn_is_played_across_a_new_key_and_a_leak_and_a_lost_roll_is_still_caught(
    visit, make_node, tmp_path
):
    node = make_node().start(workers=1)
    owner, first_key = node.client.new_room(), node.key
    refused = [404, 409, "ERR_CONNECTION", "ERR_INCOMPLETE", "ERR_EMPTY"]
    visitor = visit(node.url + link_of(owner), refused=refused)

    def rekey(*options):
        node.stop()
        key = node.run("rekey", *options).stdout.strip()
        node.start(workers=1, port=node.port)
        return key

    def trust(old, new):
        expect(visitor("#old-key")).to_have_text(old)
        expect(visitor("#new-key")).to_have_text(new)
        with visitor.page.expect_navigation():
            visitor("#go-on", has_text="Trust the new key").click()

    visitor.roll()
    (tmp_path / "earlier.jsonl").write_text(owner.get(f"{owner.path}/export").text)
    rekey()
    visitor.page.reload()
    visitor.hold(0)
    kept = visitor.roll()[0]
    lose(visitor, FINISH)

    leaked = rekey("--leaked")
    visitor.page.reload()
    trust(first_key, leaked)
    visitor("#finish-waiting").click()
    expect(visitor("#turn")).to_have_text("Throw 3")
    node.stop()
    shutil.copytree(node.data_dir, tmp_path / "copy")
    node.start(workers=1, port=node.port)

    newest = rekey("--leaked")
    visitor("#check-start").click()
    trust(leaked, newest)
    assert visitor.roll()[0] == kept
    visitor("#check-start").click()
    expect_verdict(visitor, "verified", "4 rolls")
    expect(visitor("#check-mine")).to_contain_text("4 of the 4")

    files = visitor.another_tab(f"{node.url}/verify")
    files("#since").set_input_files(tmp_path / "earlier.jsonl")
    files("summary").click()
    files("#since-key").fill(first_key)
    files.page.evaluate(DROP, [owner.get(f"{owner.path}/export").text])
    expect_verdict(files, "verified", "4 rolls")
    files.page.close()

    node.stop()
    node.settings["data_dir"] = tmp_path / "copy"
    hiding = rekey("--leaked")
    visitor.page.reload()
    trust(newest, hiding)
    expect(visitor("#warning")).to_contain_text("another story about this room")
