"""Each client holds a server to its key, and to the newest receipt that it has seen in a room."""

import shutil
from functools import partial

import pytest

from terning.client import ContradictionError, commit_to, new_seed
from terning.tlog.notes import SigningKey
from tests.clients.liar import Answer, answers, lying_in_front_of, opening, with_line
from tests.clients.remote_control import summary


def test_a_changed_key_is_refused_until_it_is_forgotten(connect, liar, table):
    trusting, told = connect(key=None), connect()
    trusting.roll(table.room, notation="2d6")
    new_key = SigningKey.generate(liar.signing_key.verifier.name)

    def with_the_new_key(liar, request):
        body = liar.honestly(request).body
        if request.path == "/v1/log":
            return Answer(body | {"keys": [new_key.verifier.encode()]})
        return Answer(liar.sign_again(body, key=new_key) if "records" in body else body)

    liar.reset()
    liar.behaviour = with_the_new_key
    for dice in (trusting, told):
        with pytest.raises(ContradictionError) as raised:
            dice.roll(table.room, notation="2d6")
        assert raised.value.code == "key"
    assert not any(request.gives_seed for request in liar.requests)
    trusting.forget_key()
    assert trusting.roll(table.room, notation="2d6")["results"]


def with_lines(**lines):
    def edit(entry):
        for name, value in lines.items():
            entry = with_line(entry, name, value)
        return entry

    return answers(
        lambda liar, roll: liar.sign_again(roll | {"seq": lines.get("seq", roll["seq"])}, edit=edit)
    )


CONTRADICTIONS = {
    "the same number again": with_lines(seq=2),
    "an earlier number": with_lines(seq=1),
    "a log that has shrunk": with_lines(seq=1, index=0, prev="0" * 64),
    "a history that begins again": with_lines(index=10**6, prev="0" * 64),
}


@pytest.mark.parametrize("lie", CONTRADICTIONS.values(), ids=CONTRADICTIONS)
def test_a_contradicted_receipt_is_refused_until_it_is_forgotten(connect, liar, table, lie):
    dice = connect()
    table.roll()
    dice.get_roll(table.roll()["id"])
    liar.behaviour = opening(lie)
    with pytest.raises(ContradictionError) as raised:
        dice.roll(table.room, notation="2d6")
    assert raised.value.code == "history"
    assert not any(request.gives_seed for request in liar.requests)
    dice.forget(table.room)
    assert dice.open(table.room, notation="2d6", client_commits=[commit_to(new_seed())])["status"] == "open"


def test_a_history_that_has_grown_past_a_lost_receipt_is_refused(connect, liar, table):
    dice = connect()
    dice.roll(table.room, notation="2d6")
    table.roll()
    dice.roll(table.room, notation="2d6")
    another = table.roll()["records"][0]["receipt"]
    liar.behaviour = lambda liar, request: (
        liar.honestly(request) if request.opens else Answer({"entries": [another]})
    )
    with pytest.raises(ContradictionError):
        dice.roll(table.room, notation="2d6")


def test_a_question_to_the_log_counts_against_the_callers_own_quota(connect, liar, table):
    dice = connect(token=None).with_token(table.token)
    dice.get_roll(table.roll()["id"])
    table.roll()
    dice.get_roll(table.roll()["id"])
    [question] = [request for request in liar.requests if request.path.startswith("/v1/log/entries")]
    assert question.headers["Authorization"] == f"Bearer {table.token}"


def test_a_roll_that_is_read_again_must_be_the_same(connect, liar, table):
    dice = connect()
    made = dice.roll(table.room, notation="5d6")
    liar.behaviour = answers(lambda liar, roll: liar.throw_with(roll, bytes(32), commit_too=True))
    with pytest.raises(ContradictionError):
        dice.get_roll(made["id"])


def test_a_roll_is_finished_once(connect, liar, table):
    def later(entry):
        is_finish = "kind finish" in entry
        return with_line(with_line(entry, "index", 10**6), "prev", "1" * 64) if is_finish else entry

    dice = connect()
    made = dice.roll(table.room, notation="5d6")
    liar.behaviour = lambda liar, request: (
        Answer(liar.sign_again(made, edit=later)) if made["id"] in request.path else liar.honestly(request)
    )
    with pytest.raises(ContradictionError):
        dice.get_roll(made["id"])


def test_an_export_must_hold_the_remembered_receipt(connect, liar, table):
    dice = connect()
    table.roll()
    earlier = table.get(f"{table.path}/export").content
    dice.roll(table.room, notation="2d6")
    liar.behaviour = lambda liar, request: Answer(earlier)
    with pytest.raises(ContradictionError):
        dice.verify_room(table.room)


def test_a_verified_room_cannot_go_back(connect, liar, table):
    dice = connect()
    table.roll()
    earlier = table.get(f"{table.path}/export").content
    _, last = table.roll(), table.roll()
    assert summary(dice.verify_room(table.room))["rolls"] == 3
    liar.behaviour = lambda liar, request: Answer(earlier)
    with pytest.raises(ContradictionError) as raised:
        dice.verify_room(table.room)
    assert raised.value.remembered == last["records"][-1]["receipt"]


@pytest.mark.parametrize("end", ["close_room", "delete_room"])
def test_no_roll_follows_a_rooms_end(connect, liar, table, end):
    dice, roll = connect(), table.roll()
    getattr(dice, end)(table.room)
    assert summary(dice.verify_room(table.room))["verdict"] == "verified"
    liar.sign_again(roll, edit=lambda entry: with_line(with_line(entry, "index", 10**6), "prev", "1" * 64))
    with pytest.raises(ContradictionError):
        dice.check(roll)


@pytest.mark.parametrize("in_a_batch", [False, True])
def test_a_turn_that_meets_a_restore_goes_on_once_the_room_is_forgotten(connect, liar, table, in_a_batch):
    dice, turn = connect(), {"notation": "2d6", "ref": "turn-2"}
    liar.behaviour = with_lines(seq=9, index=10**6, prev="1" * 64)
    dice.get_roll(table.roll()["id"])  # To the client, the server has since lost this roll.
    liar.reset()
    with pytest.raises(ContradictionError) as raised:
        dice.batch(table.room, [turn]) if in_a_batch else dice.roll(table.room, **turn)
    with pytest.raises(ContradictionError):
        raised.value.resume()
    assert not any(request.gives_seed for request in liar.requests)

    dice.forget(table.room)
    made = raised.value.resume()
    [roll] = table.history(after=1)
    assert (roll["status"], roll["ref"]) == ("done", "turn-2")
    assert made == ([roll] if in_a_batch else roll)


def test_a_remembered_key_binds_a_later_client(connect, liar, table):
    memory, other_key = {}, SigningKey.generate("dice.example").verifier.encode()
    liar.behaviour = lambda liar, request: Answer({"keys": [other_key]})
    assert connect(key=None, memory=memory).log_key() == other_key
    liar.reset()
    later = connect(key=None, memory=memory)
    with pytest.raises(ContradictionError) as raised:
        later.roll(table.room, sides=6)
    assert (raised.value.code, raised.value.remembered) == ("key", other_key)
    later.forget_key()
    assert later.log_key() == liar.node.key


def test_a_remembered_receipt_binds_a_later_client(connect, liar, table):
    memory = {}
    liar.behaviour = with_lines(index=10**6)
    connect(memory=memory).get_roll(table.roll()["id"])
    liar.reset()
    later = connect(memory=memory)
    for read in (later.verify_room, lambda room: list(later.history(room))):
        with pytest.raises(ContradictionError) as raised:
            read(table.room)
        assert (raised.value.code, raised.value.room) == ("history", table.room)
    later.forget(table.room)
    assert summary(later.verify_room(table.room))["verdict"] == "verified"


def test_a_memory_catches_a_real_restore(either_client, make_app, tmp_path):
    with make_app().start() as app, lying_in_front_of(app) as honest:
        owner = app.client.new_room()
        connect = partial(either_client, honest.url, token=owner.token, memory={})
        app.run("backup", tmp_path / "backup.gz")
        lost = connect().roll(owner.room, notation="2d6")

        honest.node = restored = make_app()
        restored.data_dir.mkdir(mode=0o700)
        shutil.copy(app.data_dir / "signing.key", restored.data_dir)
        restored.run("restore", tmp_path / "backup.gz")
        restored.start()
        dice = connect()
        with pytest.raises(ContradictionError) as raised:
            dice.roll(owner.room, notation="2d6")
        assert raised.value.remembered == lost["records"][-1]["receipt"]
        dice.forget(owner.room)
        assert dice.roll(owner.room, notation="2d6")["status"] == "done"
