"""What only the Python client does: it reads every notation itself, and works with threads."""

import shelve
from concurrent.futures import ThreadPoolExecutor

import pytest

from terning.client import NotationError, Terning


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
        assert set(memory.values()) == {liar.node.key, roll["records"][-1]["receipt"]}
