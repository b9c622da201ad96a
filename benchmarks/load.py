"""Real servers under wrk, with durability, signatures, validation and idempotency on, and no rate limit."""

import http.client
import itertools
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import quote

from benchmarks.measuring import median_seconds, peak_megabytes, report, report_times, take_turns
from terning import dice
from terning.dice import probability
from tests.support.node import Node
from tests.support.postgres import Postgres
from tests.support.programs import eventually, free_port, is_listening, require

TURNS, SECONDS = 7, 4
SMALL_ROLL = {"notation": "3d6+2"}
MILLION = "notation=100d1000&rounds=10000"


class Load(NamedTuple):
    rate: float
    p50: float
    p99: float


def run():
    with tempfile.TemporaryDirectory() as folder, echo_server() as echo:
        with Node(f"{folder}/million") as node:
            million(node.start(workers=1))
        with Node(f"{folder}/sqlite") as node:
            throughput("SQLite", node.start(), echo, 0.4)
            beside_other_work(node)
            with Node(f"{folder}/listened") as listened:
                with_listeners(node, listened.start())
        with Postgres(durable=True) as postgres, Node(f"{folder}/postgres", postgres.new_database()) as node:
            throughput("Postgres", node.start(), echo, 0.4)


def million(node):
    over_http, noise = median_seconds(
        21, lambda: fetch(node, "/v1/rolls", MILLION), lambda: os.urandom(4_000_000)
    )
    report_times("a million dice over HTTP / os.urandom(4 MB)", over_http, noise, at_most=8)
    report("the worker's peak memory", peak_megabytes(node.workers()[0]), "MB", at_most=250)


def throughput(name, node, echo, target):
    rolls, bare = medians(rolling(node), lambda: wrk(echo, "none"))
    compare_rates(f"rolls on {name} / a bare echo", rolls.rate, bare.rate, target)
    report_times(f"rolls on {name}: p99 / p50", rolls.p99, rolls.p50, at_most=3)


def with_listeners(node, listened):
    """On a server of its own, since one notices only later that its listeners have gone."""
    with listeners(listened, [listened.client.new_room().room for _ in range(100)] * 10):
        busy, quiet = medians(rolling(listened), rolling(node))
    compare_rates("rolls with 1,000 listeners / with none", busy.rate, quiet.rate, 0.9)


def beside_other_work(node):
    measure, notations = rolling(node), costliest_odds()

    def beside(work):
        def measured():
            with work():
                return measure()

        return measured

    def roll_a_million():
        start = time.perf_counter()
        fetch(node, "/v1/rolls", MILLION)
        time.sleep(max(0, 0.5 - (time.perf_counter() - start)))

    quiet, large, odds = medians(
        measure,
        beside(lambda: repeating(roll_a_million)),
        beside(lambda: repeating(lambda: fetch(node, f"/v1/odds?notation={quote(next(notations))}"))),
    )
    report_times("p99 beside two million-dice rolls a second / quiet", large.p99, quiet.p99, at_most=2.5)
    report_times("p99 beside the costliest odds / quiet", odds.p99, quiet.p99, at_most=2.5)


def costliest_odds():
    """The most d1000 whose odds are allowed, with a new modifier each time so that no cache answers."""
    for count in range(1000, 0, -1):
        try:
            probability.cost(dice.parse(f"{count}d1000+1"))
        except dice.NotationError:
            continue
        return (f"{count}d1000+{modifier}" for modifier in itertools.count(1))
    raise LookupError


def compare_rates(what, rate, other, target):
    report(what, rate / other, "x", at_least=target, note=f"{rate:,.0f} / {other:,.0f} a second")


def rolling(node):
    owner = node.client.new_room()
    return lambda: wrk(f"{node.url}{owner.path}/rolls", owner.token)


def medians(*measurements):
    return [Load(*map(median, zip(*loads, strict=True))) for loads in take_turns(TURNS, *measurements)]


def wrk(url, *tokens, batch=None):
    body = json.dumps({"rolls": batch} if batch else SMALL_ROLL)
    options = ["-t1", "-c64", f"-d{SECONDS}s", "--timeout", "10s", "-s", Path(__file__).with_name("roll.lua")]
    command = [require("wrk", "wrk"), *options, url, "--", body, secrets.token_hex(12), *tokens]
    time.sleep(1)  # For the requests that the last turn left under way, which would slow this one.
    *figures, errors = subprocess.check_output(command, text=True).splitlines()[-1].split()
    assert errors == "0", f"{errors} requests failed"
    return Load(*map(float, figures))


def fetch(node, path, form=None, token=None):
    """With less of the client's own time in it than `requests` would add."""
    with closing(http.client.HTTPConnection("127.0.0.1", node.port)) as connection:
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        connection.request("POST" if form else "GET", path, form, headers)
        response = connection.getresponse()
        assert response.status < 300, response.read()
        response.read()


@contextmanager
def listeners(node, rooms):
    with ExitStack() as stack:
        for room in rooms:
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", node.port)))
            connection.sendall(f"GET /v1/rooms/{room}/events HTTP/1.1\r\nHost: x\r\n\r\n".encode())
            assert connection.recv(4096).startswith(b"HTTP/1.1 200")
        yield


@contextmanager
def repeating(work):
    done = threading.Event()

    def repeat():
        while not done.is_set():
            work()

    with ThreadPoolExecutor() as pool:
        repeated = pool.submit(repeat)
        try:
            yield
        finally:
            done.set()
    repeated.result()


@contextmanager
def echo_server():
    port = free_port()
    with subprocess.Popen([sys.executable, "-m", "benchmarks.echo", str(port)]) as process:
        try:
            eventually(lambda: is_listening(port), "the echo")
            yield f"http://127.0.0.1:{port}/"
        finally:
            process.terminate()
