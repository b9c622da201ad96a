import http.client
import json
import re
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest

from terning.ledger.writer import MAX_WAITING
from terning.server.worker import CONNECTIONS_PER_ADDRESS
from tests.support.commands import invoke
from tests.support.evidence import sql
from tests.support.programs import eventually

ROLL = (
    b"POST /v1/rolls HTTP/1.1\r\nHost: x\r\nConnection: close\r\nContent-Length: 12\r\n"
    b"Content-Type: application/x-www-form-urlencoded\r\n\r\nnotation=2d6"
)
# `terning`, with waits for clients that a test can sit through.
IMPATIENT = """
from gevent import monkey; monkey.patch_all()
import os; os.environ["PROMETHEUS_MULTIPROC_DIR"] = "."  # As `serve` sets it before these imports.
from terning.feeds import events
from terning.server import master, worker
master.KEEP_ALIVE_SECONDS, worker.SLOW_CLIENT_SECONDS, events.HEARTBEAT_SECONDS = 3, 2, 1
from terning.cli import main; main()
"""
HURRY = 30
# `terning`, with each of gevent's timeouts that many times shorter.
HURRIED = f"""
import gevent
start = gevent.Timeout.__init__
gevent.Timeout.__init__ = lambda self, seconds=None, *rest, **named: start(
    self, seconds and seconds / {HURRY}, *rest, **named
)
from terning.cli import main; main()
"""


LONGEST = {"notation": "2d6", "label": "🎲" * 200, "player": "🎲" * 80}
PLENTY = 10_000_000


def get(path):
    return f"GET {path} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n".encode()


def peak_kilobytes(node):
    return int(re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{node.workers()[0]}/status").read_text())[1])


def status_for_another_address(node, request):
    with ExitStack() as stack:
        return int(send(stack, node, request, source="127.0.0.2").recv(12)[-3:])


def send(stack, node, request, source="127.0.0.1"):
    connection = stack.enter_context(socket.socket())
    connection.bind((source, 0))
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.settimeout(60)
    connection.connect(("127.0.0.1", node.port))
    connection.sendall(request)
    return connection


def test_writes_past_the_queue_are_refused_while_the_log_is_still_held(database, node):
    node.start(workers=1)
    with ExitStack() as stack:
        with sql(node) as blocker:
            blocker.execute(
                "BEGIN IMMEDIATE" if database == "sqlite" else "BEGIN; SELECT * FROM log FOR UPDATE"
            )
            connections = [send(stack, node, ROLL) for _ in range(2 * MAX_WAITING + 100)]
            eventually(lambda: "Too many writes are waiting" in node.log, "a refusal")
            assert node.client.get("/v1/log").ok
        answers = [connection.makefile("rb").read() for connection in connections]
    made = sum(answer.startswith(b"HTTP/1.1 201") for answer in answers)
    assert 0 < made < len(answers)
    assert all(b"Retry-After" in answer for answer in answers if not answer.startswith(b"HTTP/1.1 201"))
    assert node.client.roll()["seq"] == made + 1
    invoke(node, "audit")


def test_many_million_dice_rolls_at_once_fit_in_bounded_memory(make_node):
    node = make_node().start(workers=1)
    with ThreadPoolExecutor(40) as pool:
        statuses = list(
            pool.map(
                lambda _: node.client.post("/v1/rolls", notation="100d1000", rounds=10_000).status_code,
                range(40),
            )
        )
    assert set(statuses) <= {201, 503}
    # A refusal is for when others are at work, so the first few got in, and there is room again now.
    assert statuses.count(201) >= 2
    assert node.client.roll("100d1000", rounds=10_000)["seq"] == statuses.count(201) + 1
    assert peak_kilobytes(node) < 250_000


def test_an_address_that_reads_nothing_holds_only_its_share_of_memory(make_node):
    node = make_node(rate_limit=PLENTY).start(workers=1)
    named, large = node.client.new_room(), node.client.new_room()
    faces = [f"{number:02}" + "🎲" * 22 for number in range(100)]
    for _ in range(100):
        named.batch(*[LONGEST] * 10)
    for _ in range(100):
        large.batch({"notation": "1d100", "faces": faces}, {"notation": "1000d100rr<=19"})
    pages = [get(f"{room.path}/rolls?limit=1000") for room in (named, large)]
    unread = [pages[0]] * 120 + [pages[1]] * 16 + [get(f"{large.path}/export")] * 60
    unfinished = [b"GET / HTTP/1.1\r\n" + b"X-Large: %s\r\n" % (b"a" * 8_000) * 98] * 160
    with ExitStack() as stack:
        for request in unread + unfinished:
            with suppress(ConnectionError):
                send(stack, node, request)
        assert [status_for_another_address(node, page) for page in pages] == [200, 200]
    assert peak_kilobytes(node) < 250_000


def test_an_address_holds_only_its_share_of_connections(make_node):
    node = make_node(rate_limit="on").start(workers=1)
    with ExitStack() as stack:
        silent = [send(stack, node, b"") for _ in range(CONNECTIONS_PER_ADDRESS + 10)]
        assert {connection.recv(1) for connection in silent[:10]} == {b""}
        assert node.client.roll()["seq"] == 1
    with ExitStack() as stack:
        for _ in range(CONNECTIONS_PER_ADDRESS):
            send(stack, node, ROLL[:-5])
        assert status_for_another_address(node, ROLL) == 201
        assert send(stack, node, b"").recv(12) == b"HTTP/1.1 429"


def test_an_address_holds_only_its_share_of_listeners(make_node):
    few_connections = "import terning.settings as s; s._MAX_CONNECTIONS = 480" + IMPATIENT
    node = make_node(command=[sys.executable, "-c", few_connections], rate_limit="on").start(workers=1)
    listen = get(f"{node.client.new_room().path}/events")
    with ExitStack() as stack:
        statuses = [send(stack, node, listen).recv(12)[-3:] for _ in range(61)]
        assert statuses == [b"200"] * 60 + [b"503"]
        assert status_for_another_address(node, listen) == 200


def test_a_request_must_arrive_in_time_but_a_steady_reader_may_take_long(make_node):
    node = make_node(command=[sys.executable, "-c", IMPATIENT]).start(workers=1)
    roll = node.client.roll("100d1000", rounds=10_000)
    with ExitStack() as stack:
        trickling, reading = send(stack, node, ROLL[:-12]), send(stack, node, get(f"/v1/rolls/{roll['id']}"))
        response = http.client.HTTPResponse(reading)
        response.begin()
        start = b""
        for _ in range(8):
            time.sleep(0.5)
            start += response.read(300_000)
            with suppress(ConnectionError):
                trickling.sendall(b"n")
        assert json.loads(start + response.read())["results"] == roll["results"]
        assert trickling.recv(12) == b"HTTP/1.1 408"


def test_slow_and_idle_clients_starve_nobody_and_are_dropped(make_node):
    command = [sys.executable, "-c", IMPATIENT]
    node = make_node(command=command, metrics_token="secret").start(workers=1)
    owner, quiet = node.client.new_room(), node.client.new_room()

    def listeners():
        return re.search(
            r"^terning_listeners (\d+)", node.client.with_token("secret").get("/metrics").text, re.M
        )[1]

    with ExitStack() as stack:
        idle, slow_head, slow_body = (
            [send(stack, node, ROLL[:cut]) for _ in range(100)] for cut in (0, 30, -5)
        )
        _, attentive = (
            send(stack, node, f"GET {room.path}/events HTTP/1.1\r\nHost: x\r\n\r\n".encode())
            for room in (owner, quiet)
        )
        eventually(lambda: listeners() == "2", "both listeners")
        # Far more than the buffers on the way to the listener that never reads.
        assert [owner.roll("1d6", rounds=1000)["seq"] for _ in range(120)] == list(range(1, 121))
        eventually(lambda: listeners() == "1", "the slow listener to be dropped")
        assert b": still here\n" in stack.enter_context(attentive.makefile("rb"))
        assert {connection.recv(12) for connection in slow_body} == {b"HTTP/1.1 408"}
        assert {connection.recv(12) for connection in idle + slow_head} == {b""}
    assert '"level":"error"' not in node.log


def test_an_idle_connection_outlasts_a_load_balancers_minute(make_node):
    node = make_node(command=[sys.executable, "-c", HURRIED]).start(workers=1)
    with closing(http.client.HTTPConnection("127.0.0.1", node.port, timeout=60)) as connection:
        for _ in range(2):
            last_used = time.monotonic()
            connection.request("GET", "/healthz")
            with connection.getresponse() as response:
                assert (response.status, response.will_close) == (200, False)
                response.read()
        assert connection.sock.recv(1) == b""
    # A busy machine can only make this longer.
    assert (time.monotonic() - last_used) * HURRY > 60


@pytest.mark.parametrize(
    ("head", "status"),
    [
        (b"GET /" + b"a" * 9_000 + b" HTTP/1.1", 414),
        (b"POST /v1/rolls HTTP/1.1\r\nExpect: a miracle", 417),
        (b"GET / HTTP/1.1\r\nCookie: " + b"a" * 9_000, 431),
        (b"GET / HTTP/1.1" + b"\r\nX-Again: a" * 200, 431),
        (b"GET / HTTP/1.1" + b"\r\nX-Large: %s" % (b"a" * 8_000) * 4, 431),
    ],
    ids=["address", "expectation", "long header", "many headers", "large headers"],
)
def test_what_gunicorn_refuses_keeps_its_status(sqlite_server, head, status):
    with ExitStack() as stack:
        answer = http.client.HTTPResponse(send(stack, sqlite_server, head + b"\r\nHost: x\r\n\r\n"))
        answer.begin()
        assert answer.status == json.load(answer)["status"] == status
