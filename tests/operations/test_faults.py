"""Real processes, broken under load. `make soak` repeats the kills many more times."""

import json
import os
import random
import resource
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import expect
from tests.support.commands import invoke
from tests.support.crowd import Crowd, SiteCrowd
from tests.support.evidence import sql
from tests.support.node import TERNING
from tests.support.programs import eventually, free_port, is_listening
from tests.support.receiver import Receiver

WAITING_FOR_A_LOCK = (
    "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
)


@pytest.fixture
def kills(request):
    return request.config.getoption("--kills")


@pytest.fixture
def receiver():
    with Receiver() as made:
        yield made.start()


def test_killed_workers_and_servers_lose_no_roll_and_no_change(node, kills, receiver):
    chance, port = random.Random(1), free_port()
    site = node.start(port=port).new_site()
    receiver.subscribe(node, site)
    with SiteCrowd(site, node) as crowd:
        for kill in range(kills):
            crowd.wait_for(chance.randrange(5, 40))
            if kill % 4 == 3:
                node.kill()
                if kill // 4 == kills // 8:
                    invoke(node, "rekey")
                node.start(port=port)
            else:
                victim = chance.choice(eventually(node.workers, "a worker"))
                os.kill(victim, signal.SIGKILL)
                eventually(lambda victim=victim: victim not in node.workers(), "the worker to go")
        crowd.wait_for(10)
    crowd.assert_nothing_lost()
    assert crowd.failures["cut off"] > 0
    assert len(node.client.read("/v1/log")["keys"]) == 2
    changes = crowd.assert_all_was_delivered(receiver)
    print(
        f"{kills} kills, {len(crowd.acknowledged)} rolls, {changes} changes, retries: {dict(crowd.failures)}"
    )


def test_two_nodes_outlive_their_postgres(own_postgres, make_node, kills):
    node = make_node(own_postgres.new_database()).start(workers=1)
    other = make_node(**node.shared).start(workers=1)
    workers = node.workers() + other.workers()
    with Crowd(node, other) as crowd:
        for mode in ["fast", "immediate"] * max(1, kills // 20):
            crowd.wait_for(20)
            own_postgres.stop(mode)
            for response in (
                node.client.post("/v1/rooms"),
                node.client.get("/v1/rolls"),
                node.client.get("/readyz"),
            ):
                expect(response, 503)
                assert response.headers["Retry-After"]
            assert node.client.get("/healthz").ok
            own_postgres.start()
        crowd.wait_for(20)
    crowd.assert_nothing_lost()
    assert node.workers() + other.workers() == workers
    assert node.client.get("/readyz").ok


def test_a_node_frozen_while_it_holds_the_log_is_left_behind(postgres, make_node):
    node = make_node(postgres.new_database()).start(workers=1)
    frozen = make_node(**node.shared).start(workers=1)
    with sql(node) as blocker, sql(node) as observer, Crowd(frozen) as stuck:
        stuck.wait_for(5)
        # The writer takes the log's lock and then waits for this one, so it is sure to freeze holding it.
        with blocker.transaction():
            blocker.execute("LOCK TABLE chains")
            eventually(lambda: observer.execute(WAITING_FOR_A_LOCK).fetchone(), "the writer to hold the log")
            frozen.signal_all(signal.SIGSTOP)
        eventually(lambda: node.client.post("/v1/rooms").ok, "the other node to write")
        with Crowd(node) as going_on:
            going_on.wait_for(20)
        frozen.signal_all(signal.SIGCONT)
        stuck.wait_for(20)
    stuck.assert_nothing_lost()
    going_on.assert_nothing_lost()


def test_a_silent_holder_of_the_log_that_no_timeout_ends_is_evicted(postgres, make_app):
    node = make_app(postgres.new_database()).start()
    with sql(node) as holder:
        holder.execute("BEGIN; SELECT * FROM log FOR UPDATE")
        expect(node.client.post("/v1/rolls", notation="2d6"), 503)
        assert node.client.roll()["seq"] == 1


def assert_only_reads_go_on(crowd):
    refused = crowd.failures[503]
    eventually(lambda: crowd.failures[503] > refused + 30, "rolls to be refused")
    eventually(lambda: crowd.owner.get("/readyz").status_code == 503, "the node to be unready")
    assert crowd.owner.history()
    assert crowd.owner.read("/v1/odds", notation="2d6")


def test_a_full_disk_refuses_rolls_until_there_is_room(make_node):
    node = make_node().start()

    def limit_files_to(size):
        for worker in node.workers():
            resource.prlimit(worker, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    with Crowd(node) as crowd:
        crowd.wait_for(20)
        limit_files_to(40_000)
        assert_only_reads_go_on(crowd)
        limit_files_to(resource.RLIM_INFINITY)
        crowd.wait_for(20)
        eventually(lambda: node.client.get("/readyz").ok, "the node to be ready")
    crowd.assert_nothing_lost()


def test_a_read_only_postgres_refuses_rolls_until_it_is_writable(own_postgres, make_node):
    node = make_node(own_postgres.new_database()).start(workers=1)

    def set_read_only(value):
        with sql(node) as admin:
            admin.execute(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
            admin.execute("SELECT pg_reload_conf()")

    with Crowd(node) as crowd:
        crowd.wait_for(20)
        set_read_only("on")
        assert_only_reads_go_on(crowd)
        set_read_only("off")
        crowd.wait_for(20)
    crowd.assert_nothing_lost()


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_stop_finishes_the_writes_under_way(postgres, make_node, stop):
    node = make_node(postgres.new_database()).start(workers=1)
    with sql(node) as blocker, sql(node) as observer, ThreadPoolExecutor() as pool:
        with blocker.transaction():
            blocker.execute("SELECT * FROM log FOR UPDATE")
            rolling = pool.submit(node.client.roll)
            eventually(lambda: observer.execute(WAITING_FOR_A_LOCK).fetchone(), "the roll to wait")
            node.signal_all(stop)
            eventually(lambda: not is_listening(node.port), "the server to stop listening")
        assert rolling.result()["seq"] == 1
    assert node.process.wait(60) == 0
    assert "Traceback" not in node.log
    assert "\\n1\\n" in (node.data_dir / "checkpoint.json").read_text()


def test_a_server_stops_with_its_terminal_though_no_signal_reaches_it(make_node):
    window, terminal = os.openpty()
    # Like make, this leader of the session takes the terminal's SIGHUP and waits for its child.
    leader = f'trap : HUP; exec 2<>{os.ttyname(terminal)}; "$@"; exit $?'
    node = make_node(command=["sh", "-c", leader, "sh", *TERNING])
    node.launch(workers=1)
    with os.fdopen(window, "rb") as screen, os.fdopen(terminal, "rb"):
        node.url = json.loads(screen.readline())["message"].split()[-1]
        assert node.client.roll()["seq"] == 1
    assert node.process.wait(30) == 0


def test_a_server_under_nohup_outlives_its_terminal(make_node):
    node = make_node(command=["nohup", *TERNING]).start(workers=1, stdin=subprocess.DEVNULL)
    workers = node.workers()
    node.signal_all(signal.SIGHUP)
    with Crowd(node, players=1) as crowd:
        crowd.wait_for(40)
    assert node.workers() == workers


def test_restarts_under_load_raise_no_false_alarm(node):
    port = free_port()
    with Crowd(node.start(workers=3, port=port)) as crowd:
        for _ in range(2):
            crowd.wait_for(40)
            node.stop()
            node.start(workers=3, port=port)
        crowd.wait_for(40)
    crowd.assert_nothing_lost()
    assert "refuses to write" not in node.log
