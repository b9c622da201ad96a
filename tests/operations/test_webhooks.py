"""Webhooks, from real servers to receivers on loopback."""

import signal
import sqlite3
import threading
import time
from contextlib import closing

import orjson
import pytest

from terning.client import Terning
from terning.feeds.delivery import parse_retry_after
from terning.feeds.webhooks import Failure, Webhook
from tests.support.client import expect
from tests.support.commands import invoke
from tests.support.evidence import stored
from tests.support.mirror import Mirror
from tests.support.postgres import pgbouncer
from tests.support.programs import eventually
from tests.support.receiver import Receiver, answer
from tests.support.two_step import commits, finish, new_seeds, send_seed


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


def new_site(node, name="site"):
    return node.client.with_token(invoke(node, "keys", "create", name).stdout.strip())


def backlog(node, name="site"):
    """What `keys list` says after the key's name."""
    return invoke(node, "keys", "list").stdout.partition(f'"{name}"')[2].splitlines()[0].strip()


def wait_until_stored(node, name="site"):
    eventually(lambda: backlog(node, name) == "webhook 0 behind", "the webhook's place to be stored")


def seqs(changes):
    return [change["data"]["seq"] for change in changes]


class Pause:
    """A step of a receiver's script that keeps the sender waiting."""

    def __init__(self):
        self.began, self.over = threading.Event(), threading.Event()

    def __call__(self, handler):
        self.began.set()
        self.over.wait(60)
        return answer(204)(handler)


def hang_up(handler):
    handler.close_connection = True


def talk_for_ever(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    handler.server.receiver.taken.append(handler.server.receiver.tries[-1])
    while True:
        handler.wfile.write(b"thanks " * 10_000)


def drip_headers(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
    while True:
        handler.wfile.write(b"z")
        time.sleep(0.2)


@pytest.mark.only_on("postgres")
def test_a_receiver_that_is_down_fails_and_hangs_gets_all_in_order_and_delays_nobody(
    node, make_node, receiver
):
    site, other = new_site(node.start(workers=1)), new_site(node, "other")
    second = make_node(public_url=node.url, **node.shared).start(workers=1)
    owner, rival = site.new_room(), other.new_room()
    owner.roll(label="before the webhook")
    receiver.subscribe(node, site)
    taken = answer(200)
    receiver.script = [
        *(taken, answer(500), taken, hang_up, taken, answer(307, Location="/moved"), taken, answer(410)),
        *(talk_for_ever, drip_headers),
    ]
    for via in (node, second) * 4:
        owner.on(via).roll(hidden=True)
    eventually(lambda: "no connection" in backlog(node), "a failed try")
    assert backlog(node).startswith("webhook 8 behind, failed ")

    with Receiver() as quick:
        quick.subscribe(node, other).start()
        receiver.start()
        eventually(lambda: not receiver.script, "the try that hangs")
        owner.roll()
        theirs = rival.on(second).roll(hidden=True)
        assert [change["data"] for change in quick.wait_for(1)] == [theirs]
        assert len(receiver.tries) == 10, "the hanging try had to end first"
        receiver.wait_for(9)
    assert receiver.taken == site.read("/v1/changes")["data"][1:]
    assert seqs(receiver.tries) == [2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 9, 10]
    assert receiver.paths == {"/hook?password=hunter2"}
    wait_until_stored(node)
    logs = node.log + second.log
    assert all(cause in logs for cause in ("status 307", "no answer in 15 seconds", "no valid HTTP answer"))
    assert not any(word in logs for word in ("hunter2", f":{receiver.port}", "whsec_", "Traceback"))
    assert receiver.secret.removeprefix("whsec_").encode() not in stored(node)


def test_no_try_begins_with_what_has_been_erased_or_deleted(server, receiver):
    site, pauses = new_site(server, "erasing"), [Pause(), Pause()]
    owner, doomed = site.new_room(), site.new_room()
    receiver.subscribe(server, site).script = [pauses[0], answer(204), pauses[1]]
    for _ in range(4):
        owner.roll("1d2", player="Åse", label="secret plan", faces=["secret", "face"])
    doomed.roll(label="secret too")
    receiver.start()
    # Each comes while the sender holds a page that it has read before.
    assert pauses[0].began.wait(60)
    expect(owner.post(f"{owner.path}/erase", player="Åse"), 200)
    pauses[0].over.set()
    assert pauses[1].began.wait(60)
    assert doomed.request("DELETE", doomed.path).status_code == 204
    pauses[1].over.set()

    first, *later = receiver.wait_for(6)
    assert first["data"]["label"] == "secret plan"
    assert not any(word in str(later) for word in ("secret", "Åse"))
    assert [change["type"] for change in later] == [*["roll.created"] * 3, "rolls.erased", "room.deleted"]
    assert receiver.connections < len(receiver.tries)
    mirror = Mirror(site)
    for change in receiver.taken:
        mirror.apply(change)
    mirror.check(server)
    invoke(server, "keys", "webhook", site.token, "--remove")


def test_a_webhook_rests_moves_and_ends_as_the_operator_says(sqlite_server, receiver):
    node, site = sqlite_server, new_site(sqlite_server, "moving")
    owner = site.new_room()
    with Receiver() as old:
        old.subscribe(node, site).start()
        owner.roll()
        old.wait_for(1)
        wait_until_stored(node, "moving")
        invoke(node, "keys", "revoke", "moving")
        owner.roll()
        time.sleep(1.5)
        assert backlog(node, "moving") == "webhook 1 behind, resting"
        receiver.subscribe(node, site).start()
        owner.roll()
        site = site.with_token(invoke(node, "keys", "rotate", "moving").stdout.strip())
        assert (seqs(receiver.wait_for(2)), seqs(old.tries)) == ([2, 3], [1])
        assert receiver.secret != old.secret

    wait_until_stored(node, "moving")
    before = receiver.secret
    (receiver.secret,) = invoke(node, "keys", "webhook", "moving", "--new-secret").stdout.splitlines()
    owner.roll()
    assert (seqs(receiver.wait_for(3)), receiver.secret == before) == ([2, 3, 4], False)

    assert "Removed" in invoke(node, "keys", "webhook", "moving", "--remove").stdout
    assert "no webhook" in invoke(node, "keys", "webhook", "moving", "--remove").stdout
    owner.roll()
    assert backlog(node, "moving") == ""
    receiver.subscribe(node, site)
    owner.roll()
    assert seqs(receiver.wait_for(4)) == [2, 3, 4, 6]
    invoke(node, "keys", "webhook", "moving", "--remove")


def test_an_address_that_cannot_be_posted_to_is_refused(sqlite_app):
    sqlite_app.new_site("typos")
    for url in ("", "localhost/hook", "ftp://localhost", "http://", "http://localhost:99999", "http://[::1"):
        assert "http or https address" in sqlite_app.refusal("keys", "webhook", "typos", url)
    for arguments in ([], ["http://localhost", "--remove"], ["http://localhost", "--resume"]):
        assert "just one" in sqlite_app.run("keys", "webhook", "typos", *arguments, check=False).stderr
    assert "Give the site key" in sqlite_app.run("keys", "webhook", "--remove", check=False).stderr
    assert "has no webhook" in sqlite_app.refusal("keys", "webhook", "typos", "--new-secret")
    assert backlog(sqlite_app, "typos") == ""


def test_large_rolls_are_cut_to_a_form_that_still_checks(sqlite_server, receiver):
    site = new_site(sqlite_server, "large")
    owner = site.new_room()
    receiver.subscribe(sqlite_server, site).start()
    rolls = [
        owner.roll("1000d6"),
        owner.roll("1000d100rr<=99"),
        owner.roll("1d6", rounds=1000),
        owner.roll("1d100", faces=[f"{face:骰<20}" for face in range(100)]),
        owner.roll("+".join(["d4"] * 120) + "+d66", rounds=8, strict=False),
    ]
    no_results = {"results": None, "omitted": "size"}
    left_out = [{}, no_results, no_results, {"share_url": None}, {}]
    changes = receiver.wait_for(5)
    assert [change["data"] for change in changes] == [a | b for a, b in zip(rolls, left_out, strict=True)]
    assert all(len(orjson.dumps(change)) <= 20_000 for change in changes)
    assert [change["data"] for change in site.read("/v1/changes")["data"]] == rolls
    with Terning(sqlite_server.url, key=sqlite_server.key) as dice:
        for change in changes:
            dice.check(change["data"])
    invoke(sqlite_server, "keys", "webhook", "large", "--remove")


def test_the_largest_roll_is_under_the_stated_size_and_a_413_blocks_nothing(sqlite_server, receiver):
    site, seeds = new_site(sqlite_server, "largest"), new_seeds(8)
    owner, wide = site.new_room(), "\x01"  # JSON has no longer character.
    text = {"player": wide * 80, "label": wide * 200, "faces": [wide * 24] * 100}
    first = owner.roll("1000d100", hidden=True, max_throws=1_000_000, ref="a" * 80, **text)
    again = {"hold": list(range(1, 1000)), "client_commits": commits(seeds), "ref": "b" * 80}
    roll = expect(owner.post(f"/v1/rolls/{first['id']}/reroll", **again), 201)
    for seed in seeds[:-1]:
        send_seed(owner, roll, seed)
    finish(owner, roll, seeds)
    receiver.subscribe(sqlite_server, site).script = [answer(204), answer(413)]
    expect(owner.post(f"/v1/rolls/{roll['id']}/reveal"), 200)
    owner.roll()
    receiver.start().wait_for(3)

    sizes = [len(orjson.dumps(change)) for change in receiver.tries]
    assert 50_000 < max(sizes) < 64_000
    _, refused, fallback, following = receiver.tries
    assert fallback == refused | {"type": "change.too_large", "data": {"roll": refused["data"]["id"]}}
    assert following["data"]["seq"] == 3
    with Terning(sqlite_server.url, key=sqlite_server.key) as dice:
        dice.check(receiver.tries[sizes.index(max(sizes))]["data"])
    invoke(sqlite_server, "keys", "webhook", "largest", "--remove")


def test_a_receiver_is_left_alone_for_as_long_as_it_asks(sqlite_server, receiver):
    site, times = new_site(sqlite_server, "busy"), []

    def busy_for(seconds):
        def step(handler):
            times.append(time.monotonic())
            return answer(429, **{"Retry-After": seconds})(handler)

        return step

    receiver.subscribe(sqlite_server, site).start().script = [busy_for(2), busy_for(86_400)]
    site.new_room().roll()
    eventually(lambda: "429, with a wait of 3600 s" in backlog(sqlite_server, "busy"), "the second try")
    assert times[1] - times[0] >= 2
    assert len(receiver.tries) == 2
    receiver.subscribe(sqlite_server, site).wait_for(1)
    invoke(sqlite_server, "keys", "webhook", "busy", "--remove")


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("120", 120),
        ("1.5", 2),
        pytest.param("9" * 5000, 3600, id="huge"),
        ("Thu, 01 Jan 2026 00:01:30 GMT", 90),
        ("Thursday, 01-Jan-26 00:01:30 GMT", 90),
        ("Thu Jan  1 00:01:30 2026", 90),
        ("Fri, 31 Dec 9999 23:59:59 GMT", 3600),
        ("Wed, 31 Dec 2025 00:00:00 GMT", 0),
        *((garbage, 0) for garbage in ("", "-5", "soon", "nan", "²", "1 Jan 99999999999999999999 00:00 GMT")),
    ],
)
def test_retry_after_is_seconds_or_a_date_up_to_an_hour(header, seconds):
    assert parse_retry_after(header, 1_767_225_600) == seconds


def test_waits_vary_and_only_a_time_beyond_them_is_put_down_to_a_wrong_clock():
    for failures, longest in ((0, 500), (3, 4_000), (1000, 60_000)):
        waits = {Failure("status 500").wait(failures) for _ in range(100)}
        assert longest / 2 <= min(waits) < max(waits) <= longest
    failed = Webhook("site", "url", "salt", 0, free_at=Failure("status 429", 3600).wait(1000), failures=1)
    assert not failed.is_free(0)
    assert failed.is_free(failed.free_at)
    assert failed.is_free(-3_600_000)
    assert failed._replace(holder="a worker").is_free(0)
    assert failed._replace(failures=0).is_free(0)


def test_the_guard_counts_the_operators_writes_but_not_deliveries(sqlite_server, receiver):
    def counted_writes():
        with closing(sqlite3.connect(sqlite_server.data_dir / "terning.db")) as connection:
            return connection.execute("SELECT unlogged FROM log").fetchone()[0]

    site = new_site(sqlite_server, "counted")
    owner = site.new_room()
    receiver.subscribe(sqlite_server, site)
    owner.roll()
    before = counted_writes()
    receiver.start().wait_for(1)
    wait_until_stored(sqlite_server, "counted")
    assert counted_writes() == before
    for _ in range(2):
        invoke(sqlite_server, "keys", "webhook", "counted", "--remove")
    assert counted_writes() == before + 1


def test_the_operator_resumes_one_webhook_or_all(new_app, make_app):
    for name in "abcd":
        new_app.run("keys", "create", name)
        new_app.run("keys", "webhook", name, "http://127.0.0.1/never-served")
    new_app.run("backup", "backup.gz")
    copy = make_app(signing_key_file=new_app.data_dir / "signing.key")
    copy.run("restore", new_app.folder / "backup.gz")
    for arguments, told, paused in (
        (["--resume", "a"], "Resumed", "bcd"),
        (["a", "--resume"], "no paused webhook", "bcd"),
        (["b", "http://127.0.0.1/nor-this"], "whsec_", "cd"),
        (["--resume"], "Resumed", ""),
        (["--resume"], "No webhook is paused", ""),
    ):
        assert told in copy.run("keys", "webhook", *arguments).stdout
        assert [name for name in "abcd" if "paused" in backlog(copy, name)] == list(paused)


@pytest.fixture(params=["sqlite, killed", "pgbouncer, frozen"])
def doomed_node(request, make_node, tmp_path):
    """A node, and what to do to it. A frozen process could hold SQLite's lock, so that one is killed."""
    if request.param.startswith("sqlite"):
        yield make_node(), signal.SIGKILL
    else:
        with pgbouncer(request.getfixturevalue("address"), tmp_path) as pooled:
            yield make_node(pooled), signal.SIGSTOP


def test_another_node_takes_over_from_one_that_freezes_or_is_killed(doomed_node, make_node, receiver):
    node, blow = doomed_node
    site, pause = new_site(node.start(workers=1)), Pause()
    owner = site.new_room()
    receiver.subscribe(node, site).start().script = [pause]
    for _ in range(3):
        owner.roll()
    assert pause.began.wait(60)
    second = make_node(**node.shared)
    node.signal_all(blow)
    pause.over.set()
    owner.on(second.start(workers=1)).roll()
    receiver.wait_for(4)
    if blow == signal.SIGSTOP:
        node.signal_all(signal.SIGCONT)
    else:
        node.kill()
        node.start(workers=1)
    wait_until_stored(second)
    second.stop()
    owner.on(node).roll()
    receiver.wait_for(5)
    assert seqs(receiver.tries) == [1, 1, 2, 3, 4, 5]


def test_a_backup_carries_the_webhook_and_the_site_hears_of_the_restore(node, postgres, receiver):
    site = new_site(node.start(workers=1))
    owner = site.new_room()
    receiver.subscribe(node, site)
    owner.roll()
    node.stop()
    invoke(node, "backup", "backup.gz")
    receiver.start()
    owner.on(node.start(workers=1)).roll(label="lost")
    receiver.wait_for(2)
    node.stop()
    assert backlog(node) == "webhook 0 behind"

    was_postgres = node.settings["database_url"]
    node.settings["database_url"] = "sqlite:///restored.db" if was_postgres else postgres.new_database()
    invoke(node, "restore", "backup.gz")
    assert backlog(node).startswith("webhook 2 behind")
    owner.on(node.start(workers=1)).roll(label="anew")
    eventually(lambda: "keys webhook --resume" in node.log, "the warning")
    time.sleep(0.6)
    assert (backlog(node), len(receiver.tries)) == ("webhook 3 behind, paused since a restore", 2)
    invoke(node, "keys", "webhook", "--resume")
    receiver.wait_for(4)
    told = [change["data"].get("label", change["type"]) for change in receiver.taken]
    assert told == [None, "lost", None, "log.restored", "anew"]
