"""The browser's check of a roll, its memory of the server, and answers that are changed or lost."""

import hashlib
import json
import shutil

from playwright.sync_api import expect

FINISH = "**/v1/rolls/*/finish"
OPEN = "**/v1/rooms/*/rolls"


def tamper(visitor, pattern, change):
    def answer(route):
        response = route.fetch()
        roll = response.json()
        change(roll)
        route.fulfill(response=response, json=roll)

    visitor.page.unroute(pattern)
    visitor.page.route(pattern, answer)


def change_a_die(roll):
    dice = roll["results"][0]["dice"]
    dice[0] = dice[0] % 6 + 1


def pass_a_die_off_as_rerolled(roll):
    result = roll["results"][0]
    result["changed"] = [{"position": 0, "drawn": [result["dice"][0]]}]
    change_a_die(roll)


def change_the_total(roll):
    roll["results"][0]["total"] += 1


def change_the_number(roll):
    roll["seq"] += 1


def change_the_body(roll):
    roll["records"][-1]["body"] += " "


def change_the_body_and_its_hash(roll):
    record = roll["records"][-1]
    old, new = (hashlib.sha256((record["body"] + end).encode()).hexdigest() for end in ("", " "))
    record.update(body=record["body"] + " ", receipt=record["receipt"].replace(old, new))


LIES = [
    change_a_die,
    pass_a_die_off_as_rerolled,
    change_the_total,
    change_the_number,
    change_the_body,
    change_the_body_and_its_hash,
]


def test_a_tampered_answer_shows_no_dice(visit):
    visitor = visit("/?notation=4d6kh3")
    for lie in LIES:
        tamper(visitor, FINISH, lie)
        assert visitor.roll("failed") == []
    tamper(visitor, FINISH, lambda roll: None)
    visitor.roll()
    expect(visitor("#recent .failed")).to_have_count(len(LIES))


def test_the_seed_is_kept_back_when_other_dice_were_signed(visit):
    visitor = visit()

    def swap(route):
        route.continue_(post_data=json.dumps(route.request.post_data_json | {"notation": "2d4"}))

    visitor.page.route(OPEN, swap)
    visitor("#roll").click()
    expect(visitor("#problem")).to_contain_text("did not pass your browser's check")
    assert not any(request.url.endswith("/finish") for request in visitor.requests)


def test_a_changed_roll_in_the_history_is_marked(visit, api):
    owner = api.new_room()
    owner.roll()
    owner.roll()
    watcher = visit("/rooms")
    tamper(watcher, "**/rolls?*", lambda history: change_a_die(history["data"][1]))
    watcher.go(f"/rooms/{owner.room}")
    expect(watcher("#feed li:has(.failed:visible) .meta a")).to_have_text(["Roll 1"])


def test_a_server_that_loses_history_or_changes_its_key_is_warned_of(visit, make_node, tmp_path):
    node = make_node().start(workers=1)
    visitor = visit(node.url, refused=[401, 404])
    visitor.roll()
    node.stop()
    shutil.copytree(node.data_dir, tmp_path / "earlier")
    node.start(workers=1, port=node.port)
    visitor.roll()

    def start_again(data_dir):
        node.stop()
        node.settings["data_dir"] = data_dir
        node.start(workers=1, port=node.port)
        visitor("#roll").click()

    for data_dir, words in [("earlier", "another story about this room"), ("new", "another key")]:
        start_again(tmp_path / data_dir)
        expect(visitor("#warning")).to_contain_text(words)
        assert visitor.download("#warning button:first-child").read_text()
        with visitor.page.expect_navigation():
            visitor("#go-on").click()
        visitor.roll()
        expect(visitor("#warning")).to_be_hidden()
    expect(visitor("#mark-link")).to_have_text("Roll 1")


def test_without_webcrypto_a_roll_is_recorded_in_one_step_and_claims_no_check(visit, api):
    visitor = visit(init_script="delete Crypto.prototype.subtle")
    visitor.roll("unchecked")
    assert len(api.read(f"/v1/rolls/{visitor.roll_id()}")["records"]) == 1
    visitor("#on-device").check()
    assert len(visitor.roll("device")) == 2


def rolls_made(visitor, api):
    own = visitor.run("room/keyring.js", "keyring => keyring.privateRoom.get()")
    return api.with_token(own["token"]).read(f"/v1/rooms/{own['room']}")["last_seq"]


def test_a_double_click_makes_one_roll(visit, api):
    visitor = visit()
    visitor("#roll").dblclick()
    expect(visitor("#dice.thrown[aria-busy=false]")).to_be_visible()
    assert rolls_made(visitor, api) == 1


def test_lost_answers_at_every_step_and_a_reload_make_one_roll(visit, api):
    visitor = visit()
    for step in ("**/v1/rooms", OPEN, FINISH):
        with visitor.outage(step, carried_out=True):
            visitor("#roll").click()
            expect(visitor("#problem")).to_contain_text("The server did not answer")
        expect(visitor("#dice .unthrown")).to_have_count(2)
    visitor.page.reload()
    expect(visitor("#waiting")).to_contain_text("A throw is unfinished")
    visitor.requests.clear()
    visitor.roll()
    assert [request.url.rpartition("/")[2] for request in visitor.writes()] == ["finish"]
    expect(visitor("#waiting")).to_be_hidden()
    assert rolls_made(visitor, api) == 1


def test_a_room_that_the_server_has_lost_is_replaced(visit):
    visitor = visit(refused=[401])
    visitor.run("room/keyring.js", "keyring => keyring.privateRoom.set({room: 'lost', token: 'lost'})")
    visitor.roll()
    expect(visitor("#mark-link")).to_have_text("Roll 1")
