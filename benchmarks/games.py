"""What a game site does: batches beside single rolls, and rolls whose webhook is delivered."""

import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from benchmarks.load import SMALL_ROLL, compare_rates, medians, wrk
from tests.support.evidence import sql
from tests.support.node import Node
from tests.support.postgres import Postgres
from tests.support.programs import eventually, free_port, is_listening, require

BATCH = 20
MIXED = [{"notation": each, "label": "attack"} for each in ("1d20+5", "2d6+3", "1d8+2", "4d6kh3")] * 5
RECEIVER = "require('http').createServer((q, a) => q.resume().on('end', () => a.writeHead(204).end()))"


def run():
    with tempfile.TemporaryDirectory() as folder, Postgres(durable=True) as postgres:
        for name, new_database in (("SQLite", lambda: None), ("Postgres", postgres.new_database)):
            here = Path(folder, name)
            with Node(here / "batches", new_database()) as node:
                in_batches(name, node.start())
            with (
                Node(here / "hooked", new_database()) as hooked,
                Node(here / "plain", new_database()) as plain,
            ):
                with_webhook(name, hooked.start(), plain.start())


def in_batches(name, node):
    room = node.client.new_room()
    singles, batches, mixed = medians(
        lambda: wrk(f"{node.url}{room.path}/rolls", room.token),
        lambda: wrk(f"{node.url}{room.path}/batches", room.token, batch=[SMALL_ROLL] * BATCH),
        lambda: wrk(f"{node.url}{room.path}/batches", room.token, batch=MIXED),
    )
    compare_rates(f"{name}: rolls in batches of {BATCH} / single", batches.rate * BATCH, singles.rate, 3)
    compare_rates(f"{name}: rolls in mixed batches / single", mixed.rate * BATCH, singles.rate, 3)


def with_webhook(name, hooked, plain):
    """On two servers, and each turn waits for the webhook to catch up, so that it slows only its own."""

    def rolling(node):
        key = node.run("keys", "create", "site").stdout.strip()
        room = node.client.with_token(key).new_room()
        return key, lambda: wrk(f"{node.url}{room.path}/rolls", key)

    def is_delivered():
        with sql(hooked) as connection:
            return connection.execute("SELECT delivered + 1 = size FROM webhooks, log").fetchone()[0]

    def roll_and_catch_up():
        load, start = roll_hooked(), time.perf_counter()
        eventually(is_delivered, "the webhook to catch up")
        waits.append(time.perf_counter() - start)
        return load

    (key, roll_hooked), (_, roll_plain), waits = rolling(hooked), rolling(plain), []
    with receiver() as url:
        hooked.run("keys", "webhook", key, url)
        with_hook, without = medians(roll_and_catch_up, roll_plain)
    compare_rates(f"{name}: rolls with a webhook / without", with_hook.rate, without.rate, 0.7)
    print(f"  {name}: the webhook caught up at most {max(waits):.1f} s after a turn")


@contextmanager
def receiver():
    port = free_port()
    with subprocess.Popen(
        [require("node", "nodejs"), "-e", f"{RECEIVER}.listen({port}, '127.0.0.1')"]
    ) as process:
        try:
            eventually(lambda: is_listening(port), "the receiver")
            yield f"http://127.0.0.1:{port}/"
        finally:
            process.terminate()
