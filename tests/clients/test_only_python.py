"""What only the Python client does: it reads every notation itself, and works with threads."""

import io
import json
import shelve
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from terning.client import CheckError, NotationError, Terning, client
from tests.clients.liar import Answer


@pytest.fixture
def dice(python_client, liar, table):
    return python_client(liar.url, key=liar.node.key, token=table.token)


def test_a_dialect_is_read_here(dice, table):
    assert dice.roll(table.room, notation="5d10>8", dialect="roll20")["notation"] == "5d10>=8"


def test_a_mistake_is_refused_before_anything_is_sent(dice, liar, table):
    for error, call in (
        (NotationError, lambda: dice.roll(table.room, notation="2d")),
        (NotationError, lambda: dice.roll(table.room, notation="2d6", rounds=0)),
        (TypeError, lambda: dice.roll(table.room, label="No dice")),
        (ValueError, lambda: dice.roll(table.room, notation="2d6", idempotency_key="turn-1\n")),
        (ValueError, lambda: dice.with_token(f"Bearer {table.token}")),
        (ValueError, lambda: Terning(liar.url, key="")),
    ):
        with pytest.raises(error):
            call()
    assert liar.requests == []


def test_threads_share_a_client(dice, table):
    with ThreadPoolExecutor(4) as pool:
        rolls = list(pool.map(lambda _: dice.roll(table.room, notation="2d6"), range(12)))
    assert table.history() == sorted(rolls, key=lambda roll: roll["seq"])


def test_a_memory_may_be_on_disk(python_client, liar, table, tmp_path):
    with shelve.open(tmp_path / "memory") as memory:
        dice = python_client(liar.url, token=table.token, memory=memory)
        [roll] = dice.batch(table.room, [{"sides": 6}])
    with shelve.open(tmp_path / "memory") as memory:
        [commit] = json.loads(roll["records"][0]["body"])["client_commits"]
        log = "+".join(liar.node.key.split("+")[:2])
        assert set(memory.values()) == {liar.node.key, log, roll["records"][-1]["receipt"], commit[:24]}


def test_open_event_streams_leave_a_connection_for_a_roll(sqlite_server, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    owner = sqlite_server.client.new_room()
    owner.roll()
    with Terning(sqlite_server.url, token=owner.token, patience=0) as dice:
        streams = [dice.events(owner.room, after=-1, checked=False) for _ in range(100)]
        assert [next(stream)["data"]["seq"] for stream in streams] == [1] * 100
        assert dice.roll(owner.room, notation="2d6")["seq"] == 2
        for stream in streams:
            stream.close()


def test_streams_outlast_the_timeout_of_a_callers_own_http_client(liar, table):
    def slowly(liar, request):
        time.sleep(0.2)
        if "/events" in request.path:
            return Answer(
                b"id: 1\nevent: deleted\ndata: {}\n\n", headers={"Content-Type": "text/event-stream"}
            )
        return liar.honestly(request)

    liar.behaviour = slowly
    with httpx2.Client(trust_env=False, timeout=httpx2.Timeout(5, read=0.05)) as http:
        dice = Terning(liar.url, key=liar.node.key, http=http, patience=0)
        assert dice.verify_room(table.room).verdict == "verified"
        assert [event["type"] for event in dice.events(table.room)] == ["deleted"]


def test_an_export_too_large_for_memory_can_be_saved(dice, table, monkeypatch):
    table.roll()
    whole, file = dice.export_room(table.room), io.BytesIO()
    monkeypatch.setattr(client, "_MAX_EXPORT_MB", 0)
    with pytest.raises(CheckError, match="a `file`"):
        dice.export_room(table.room)
    dice.export_room(table.room, file=file)
    assert file.getvalue() == whole


def test_one_roll_does_not_pass_for_its_rooms_export(dice, liar, table):
    roll = table.roll()
    liar.behaviour = lambda liar, request: Answer(roll)
    with pytest.raises(CheckError, match="one roll"):
        dice.verify_room(table.room)
