"""The same work on databases of 10,000, 100,000 and 1,000,000 rolls."""

import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

from benchmarks.load import fetch
from benchmarks.measuring import median_seconds, peak_megabytes, report, report_times, seconds
from tests.support.evidence import sql
from tests.support.node import Node
from tests.support.postgres import Postgres

SMALL, MIDDLE, LARGE = SIZES = 10_000, 100_000, 1_000_000
TURNS = 200
EVENING = 500


def run():
    with tempfile.TemporaryDirectory() as folder, Postgres(durable=True) as postgres:
        databases = {
            "SQLite": {size: Node(f"{folder}/sqlite{size}") for size in SIZES},
            "Postgres": {size: Node(f"{folder}/postgres{size}", postgres.new_database()) for size in SIZES},
        }
        with ThreadPoolExecutor() as pool:
            list(pool.map(fill_with_sites, databases.values()))
        for name, nodes in databases.items():
            with ExitStack() as stack:
                for node in nodes.values():
                    stack.enter_context(node).start(workers=1)
                statistics(name, nodes)
                exports(name, nodes[LARGE], nodes[MIDDLE])
                requests(name, nodes)
                key = {size: node.key for size, node in nodes.items()}
            streaming(
                f"{name}: backup", *(timed(nodes[size], "backup", "backup.gz") for size in (LARGE, MIDDLE))
            )
            streaming(
                f"{name}: rekey", *(timed(nodes[size], "rekey") for size in (LARGE, MIDDLE)), flat=False
            )
        # The verifier reads a file, whichever database that came from.
        checks = (
            timed(nodes[size], "verify", "export.jsonl", "--key", key[size]) for size in (LARGE, MIDDLE)
        )
        streaming("verify", *checks, flat=False)


def ceiling():
    """A small roll's disk, and the rate at which the log's lock would always be held."""
    with tempfile.TemporaryDirectory() as folder, Postgres(durable=True) as postgres:
        for name, url in (("SQLite", None), ("Postgres", postgres.new_database())):
            node, rolls = Node(f"{folder}/{name}", url), 2 * SMALL
            node.run("migrate")
            empty, rate = disk(node), rolls / fill(node, "singly", rolls)
            print(f"  {name}: {rate:,.0f} rolls for each second that the log is locked")
            print(f"  {name}: {(disk(node) - empty) / rolls / 1000:.2f} kB of disk for a small roll")


def erasure():
    """Erasing a name in all of a site's rooms."""
    with tempfile.TemporaryDirectory() as folder:
        runs = []
        for size in (LARGE, MIDDLE):
            with Node(f"{folder}/{size}") as node:
                key = fill(node, "rooms", size)
                taken = seconds(partial(fetch, node.start(workers=1), "/v1/erase", "player=Red", key))
                runs.append((taken, peak_megabytes(node.workers()[0])))
    streaming("a site-wide erasure, by rooms", *runs)


def fill(node, how, size):
    command = [sys.executable, "-m", "benchmarks.fill", how, str(size)]
    return json.loads(subprocess.check_output(command, env=node.environment, stderr=subprocess.DEVNULL))


def fill_with_sites(nodes):
    for size, node in nodes.items():
        node.sites = fill(node, "sites", size)


def disk(node):
    if node.database_url.startswith("sqlite"):
        return sum(file.stat().st_size for file in node.data_dir.iterdir())
    with sql(node) as connection:
        return connection.execute("SELECT pg_database_size(current_database())").fetchone()[0]


def statistics(name, nodes):
    """Each `until` is a new one, so that nothing has been counted for it."""
    ticks = itertools.count()

    def counting(size, query="", site=False):
        node = nodes[size]
        path = "/v1/stats" if site else f"/v1/rooms/{node.sites['room']}/stats"
        return lambda: fetch(
            node, f"{path}?{query}until={3000 + next(ticks)}-01-01", token=node.sites["busy"]
        )

    def evening(size, site):
        history = f"/v1/rooms/{nodes[size].sites['room']}/rolls"
        since = nodes[size].client.read(history, before=size - EVENING + 2, limit=1)["data"][0]["created_at"]
        return counting(size, f"since={since}&", site)

    room = partial(fetch, nodes[MIDDLE], f"/v1/rooms/{nodes[MIDDLE].sites['room']}/stats")
    report(f"{name}: statistics of 100,000 rolls, at first", seconds(room), "s", at_most=2)
    report(f"{name}: statistics of 100,000 rolls, after", 1000 * median_seconds(9, room)[0], "ms", at_most=50)
    times = median_seconds(5, counting(LARGE), counting(MIDDLE))
    peaks = (peak_megabytes(nodes[size].workers()[0]) for size in (LARGE, MIDDLE))
    streaming(f"{name}: statistics", *zip(times, peaks, strict=True))
    for whose, site in (("a room's", False), ("a site's", True)):
        times = median_seconds(TURNS, evening(LARGE, site), evening(SMALL, site))
        report_times(f"{name}: {whose} evening, 1,000,000 / 10,000", *times, at_most=1.5)


def requests(name, nodes):
    large, small = (works(nodes[size], size) for size in (LARGE, SMALL))
    for what in large:
        times = median_seconds(TURNS, large[what], small[what])
        report_times(f"{name}: {what}, 1,000,000 / 10,000", *times, at_most=1.5)


def works(node, size):
    """Each read is of another place in the history."""
    places = random.Random(1).sample(range(200, size), TURNS)
    sites = node.sites
    history = f"/v1/rooms/{sites['room']}/rolls"
    rolls = [node.client.read(history, before=place, limit=1)["data"][0] for place in places]

    def reading(address):
        addresses = itertools.cycle(address.format(**roll) for roll in rolls)
        return lambda: fetch(node, next(addresses))

    return {
        "a history page": reading(history + "?before={seq}"),
        "a page by player": reading(history + "?player=Red"),
        "a page by time": reading(history + "?until={created_at}"),
        "a look-up by ref": reading(history + "?ref={ref}"),
        "a busy site's changes": partial(fetch, node, "/v1/changes", token=sites["busy"]),
        "a quiet site's changes": partial(fetch, node, "/v1/changes", token=sites["quiet"]),
        "a proof": reading("/v1/rolls/{id}/proof"),
        "a new roll": partial(fetch, node, history, "notation=3d6%2B2", sites["busy"]),
    }


def exports(name, *nodes):
    def export(node):
        response = node.client.request("GET", f"/v1/rooms/{node.sites['room']}/export", stream=True)
        with (node.folder / "export.jsonl").open("wb") as file:
            file.writelines(response.iter_content(1 << 20))

    streaming(
        f"{name}: export",
        *((seconds(partial(export, node)), peak_megabytes(node.workers()[0])) for node in nodes),
    )


def timed(node, *arguments):
    """A command's seconds and peak megabytes."""
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    command = subprocess.Popen(
        [*node.command, *arguments], env=node.environment, cwd=node.folder, stdout=quiet, stderr=quiet
    )
    peak = 0
    # Not wait4's figure, which starts from the size of this process at the fork.
    while not os.waitid(os.P_PID, command.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        peak = peak_megabytes(command.pid) or peak
        time.sleep(0.02)
    assert command.wait() == 0
    return time.perf_counter() - start, peak


def streaming(what, large, middle, *, flat=True):
    (large_time, large_peak), (middle_time, middle_peak) = large, middle
    memory = f"{large_peak:.0f} MB / {middle_peak:.0f} MB"
    note = f"{large_time:.1f} s / {middle_time:.1f} s; {memory}"
    report(f"{what}, at ten times the size", large_time / middle_time, "x", at_most=11, note=note)
    if flat:
        report(f"{what}: memory, at ten times the size", large_peak / middle_peak, "x", at_most=1.1)
