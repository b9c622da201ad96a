import itertools
import json
import resource
import signal
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from unittest import mock

import pytest

from tests.support.client import expect
from tests.support.events import Listener
from tests.support.programs import eventually
from tests.support.two_step import commits, finish, new_seeds


def index_of(record):
    return int(record["receipt"].split("\n")[2].removeprefix("index "))


def test_an_event_comes_when_a_roll_is_made_finished_or_revealed(api, owner):
    owner.roll(label="before")
    seeds = new_seeds()
    with Listener(api, owner.room) as listener:
        assert listener.response.headers["Content-Type"] == "text/event-stream"
        api.new_room().roll(label="elsewhere")
        opened = owner.roll(hidden=True, client_commits=commits(seeds))
        assert next(listener) == (index_of(opened["records"][0]), api.read(f"/v1/rolls/{opened['id']}"))
        finished = finish(api, opened, seeds)
        assert next(listener) == (index_of(finished["records"][1]), finished)
        revealed = expect(owner.post(f"/v1/rolls/{opened['id']}/reveal"), 200)
        assert next(listener) == (index_of(revealed["records"][2]), revealed)
        large = owner.roll("2d6", rounds=501, label="line\n\ndata: break")
        assert next(listener)[1] == large | {"results": None, "omitted": "size"}


def test_a_listener_that_hops_between_nodes_gets_each_event_once(app, twin, owner):
    rollers, heard = [owner, owner.on(twin)], []
    with Listener(owner, owner.room) as listener:
        last_id = listener.start
    with ThreadPoolExecutor(4) as pool:
        rolling = pool.map(lambda number: rollers[number % 2].roll(), range(210))
        for node in [twin, app] * 15:
            with Listener(node.client, owner.room, last_id) as listener:
                heard += itertools.islice(listener, 7)
            last_id = heard[-1][0]
    assert [roll["id"] for _, roll in heard] == [
        roll["id"] for roll in sorted(rolling, key=lambda r: r["seq"])
    ]


def test_a_listener_far_behind_catches_up(api, owner):
    rolls = [owner.roll() for _ in range(70)]
    with Listener(api, owner.room, -1) as listener:
        assert [roll for _, roll in itertools.islice(listener, 70)] == rolls


@pytest.mark.only_on("sqlite")
def test_a_last_event_id_must_be_a_number(api, owner):
    response = api.request("GET", f"{owner.path}/events", headers={"Last-Event-ID": "abc"})
    assert "Last-Event-ID" in expect(response, 400)["detail"]


def test_a_revoked_site_key_hears_no_more_hidden_rolls(app, api):
    site = app.new_site()
    owner = site.new_room()
    with Listener(site, owner.room) as listener:
        assert owner.roll(hidden=True) == next(listener)[1]
        app.run("keys", "revoke", site.token)
        owner.roll(hidden=True)
        assert list(listener) == []


def start_with_20_places(node):
    """A worker with 168 files holds 40 connections, of which 20 may listen."""
    node.start(workers=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (168, 168)))
    return node.client.new_room()


@pytest.mark.only_on("sqlite")
def test_listeners_that_come_at_once_are_capped_so_that_rolls_go_on(node):
    owner = start_with_20_places(node)
    with ExitStack() as stack:
        crowd = [stack.enter_context(closing(HTTPConnection("127.0.0.1", node.port))) for _ in range(30)]
        node.signal_all(signal.SIGSTOP)
        for connection in crowd:
            connection.request("GET", f"{owner.path}/events")
        node.signal_all(signal.SIGCONT)
        answers = [connection.getresponse() for connection in crowd]
        assert Counter(answer.status for answer in answers) == {200: 20, 503: 10}
        refused = next(answer for answer in answers if answer.status == 503)
        assert "listeners" in json.load(refused)["detail"]
        assert refused.headers["Retry-After"]
        assert owner.roll()["seq"] == 1


def test_a_stream_gives_its_place_back_whether_or_not_it_was_read(make_node):
    owner = start_with_20_places(make_node())

    def knock():
        return owner.request("HEAD", f"{owner.path}/events").status_code

    assert {knock() for _ in range(25)} == {200}
    with ExitStack() as stack:
        for _ in range(20):
            stack.enter_context(Listener(owner, owner.room))
        assert knock() == 503
    # A hang-up is noticed when there is something to send.
    eventually(lambda: owner.roll() and knock() == 200, "a free place")


def test_shutdown_ends_every_stream_and_does_not_wait(make_node):
    node = make_node()
    owner = start_with_20_places(node)
    with ExitStack() as stack:
        listeners = [stack.enter_context(Listener(owner, owner.room)) for _ in range(20)]
        roll = owner.roll()
        assert [next(listener)[1] for listener in listeners] == [roll] * 20
        node.stop()
        # A stream that was cut, and not ended, would raise here.
        assert [list(listener) for listener in listeners] == [[]] * 20


@pytest.mark.slow
def test_listeners_are_woken_again_after_any_error(make_app):
    owner = make_app().start().client.new_room()
    with Listener(owner, owner.room) as listener:
        with mock.patch("terning.feeds.listeners.read_head", side_effect=RuntimeError) as broken:
            eventually(lambda: broken.called, "the poller to fail")
        threading.Timer(0.3, owner.roll).start()
        assert next(listener)[1]["seq"] == 1
