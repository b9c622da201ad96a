"""Both clients, when a turn is voided, when a player asks after their seeds, and when the key changes."""

import json

import pytest

from terning import dice as roller
from terning.client import ApiError, ContradictionError, VoidError, checker, commit_to, new_seed
from terning.tlog.notes import SigningKey
from tests.clients.liar import Answer, finishing, lying_in_front_of
from tests.clients.remote_control import summary
from tests.support.two_step import void


def gaps(report):
    return {gap["code"]: gap["seqs"] for gap in summary(report)["gaps"]}


def thrown_away(roll, seeds):
    server_seed = bytes.fromhex(json.loads(roll["records"][1]["body"])["server_seed"])
    client_seeds = [bytes.fromhex(seed) for seed in seeds]
    return roller.roll(roll["notation"], server_seed=server_seed, client_seeds=client_seeds).results()


@pytest.mark.parametrize("in_a_batch", [False, True])
def test_a_server_that_voids_what_it_has_seen_gives_the_dice_away(connect, liar, table, in_a_batch):
    seen = []

    def void_the_first(liar, request):
        first = table.history()[0]
        if first["id"] in request.path:
            seen.extend(request.body["client_seeds"])
            void(table, first)
        return liar.honestly(request)

    liar.behaviour, dice = finishing(void_the_first), connect()
    with pytest.raises(VoidError) as raised:
        dice.batch(table.room, [{"notation": "9d20"}] * 8) if in_a_batch else dice.roll(
            table.room, notation="9d20"
        )
    first, *others = table.history()
    assert (raised.value.roll, raised.value.results) == (first, thrown_away(first, seen))
    assert [roll["status"] for roll in others] == ["done"] * 7 * in_a_batch


def test_the_dice_of_a_void_take_every_seed(connect, table):
    dice, seeds = connect(), [new_seed(), new_seed()]
    opened = dice.open(table.room, notation="9d20", client_commits=list(map(commit_to, seeds)))
    red, blue = (dice.pledge(opened, seed=seed, room=table.room, notation="9d20") for seed in seeds)
    dice.send_seed(red)
    voided = dice.void(opened)
    for call, results in (
        (lambda: dice.result(red), None),
        (lambda: dice.finish(red, seeds), thrown_away(voided, seeds)),
        (lambda: dice.send_seed(blue), thrown_away(voided, seeds)),
        (lambda: dice.pledge(opened["id"], seed=seeds[0], room=table.room, notation="9d20"), None),
    ):
        with pytest.raises(VoidError) as raised:
            call()
        assert raised.value.results == results
    assert dice.get_roll(opened["id"]) == voided


def test_a_turn_whose_seed_died_is_voided_and_rolled_again(connect, table):
    turn = {"notation": "2d6", "ref": "t5"}
    connect().open(table.room, client_commits=[commit_to(new_seed())], **turn)
    dice = connect()
    with pytest.raises(ApiError) as raised:
        dice.roll(table.room, **turn)
    dice.void(raised.value.problem["roll"])
    assert dice.roll(table.room, **turn)["seq"] == 2
    assert summary(dice.verify_room(table.room))["voided"] == [{"seq": 1, "ref": "t5"}]


def test_a_void_that_was_not_made_is_refused(connect, liar, table, fails_check):
    opened = table.roll(client_commits=[commit_to(new_seed())])
    liar.behaviour = lambda liar, request: Answer(opened)
    with fails_check("shown"):
        connect().void(opened["id"])


def test_a_room_is_verified_for_the_seeds_that_the_client_drew(connect, table):
    memory, site, seeds = {}, connect(), [new_seed(), new_seed()]
    dice = connect(memory=memory)
    dice.roll(table.room, notation="2d6")
    site.roll(table.room, notation="2d6")
    table.roll()
    dice.throw_ticket(site.ticket(table.room, notation="2d6")["url"])
    opened = site.open(table.room, notation="2d6", client_commits=list(map(commit_to, seeds)))
    for client, seed in zip((dice, site), seeds, strict=True):
        client.send_seed(client.pledge(opened, seed=seed, room=table.room, notation="2d6"))
    report = connect(memory=memory).verify_room(table.room)
    assert gaps(report)["not_mine"] == [2, 3, 4]
    assert summary(report).items() >= {"mine": 2, "forgotten": False}.items()
    assert summary(report)["seeds"] == {"none": 1, "one": 3, "several": 1}
    assert gaps(site.verify_room(table.room))["not_mine"] == [1, 3]


@pytest.mark.parametrize("limit", ["_COMMITS_PER_ROOM", "_ROOMS_WITH_COMMITS"])
def test_python_says_when_it_has_forgotten_seeds(python_client, liar, table, monkeypatch, limit):
    monkeypatch.setattr(checker, limit, 1)
    dice = python_client(liar.url, token=table.token)
    dice.roll(table.room, notation="2d6")
    if limit == "_ROOMS_WITH_COMMITS":
        dice.roll("lobby", notation="2d6")
    dice.roll(table.room, notation="2d6")
    report = dice.verify_room(table.room)
    assert (report.mine, report.forgotten, gaps(report)["not_mine"]) == (1, True, [1])
    assert "has forgotten" in " ".join(report.render().split())


def test_a_client_goes_on_while_its_key_signs_and_then_says_what_to_do(either_client, make_app):
    with make_app().start() as app, lying_in_front_of(app) as honest:
        owner, old = app.client.new_room(), app.key
        dice = either_client(honest.url, token=owner.token)
        first = dice.roll(owner.room, notation="2d6")

        def rekey(*options):
            app.stop()
            app.run("rekey", *options)
            honest.node = app.start()

        rekey()
        second = dice.reroll(first, hold=[0])
        assert (summary(dice.verify_room(owner.room))["mine"], dice.log_key()) == (2, old)
        rekey("--leaked")
        for call in (dice.verify_room, lambda room: dice.get_roll(first["id"])):
            with pytest.raises(ContradictionError, match=r"forget_?[kK]ey"):
                call(owner.room)
        dice.forget_key()
        assert summary(dice.verify_room(owner.room))["mine"] == 2
        assert dice.log_key() != old
        assert dice.reroll(second, hold=[0])["throw"] == 3


@pytest.mark.parametrize("is_given", [False, True])
def test_a_new_key_cannot_hide_a_history_that_has_gone_back(connect, liar, table, is_given):
    memory, new_key = {}, SigningKey.generate(liar.signing_key.verifier.name)
    made = connect(key=liar.node.key if is_given else None, memory=memory).roll(table.room, notation="5d6")
    other = liar.sign_again(liar.throw_with(made, bytes(32), commit_too=True), key=new_key)
    liar.behaviour = lambda liar, request: Answer({"keys": [new_key.verifier.encode()]})
    dice = connect(key=new_key.verifier.encode() if is_given else None, memory=memory)
    dice.forget_key()
    with pytest.raises(ContradictionError) as raised:
        dice.check(other)
    assert raised.value.code == "history"
