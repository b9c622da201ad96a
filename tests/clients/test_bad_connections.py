"""Through lost answers, 429s and 503s, each client makes exactly one roll and misses no event."""

import gzip
import json
from collections import Counter
from functools import partial
from itertools import islice
from threading import Barrier

import pytest

from terning.client import ApiError, CheckError
from tests.clients.liar import Answer, Liar, answers, finishing
from tests.clients.remote_control import summary

EVENT_STREAM = {"Content-Type": "text/event-stream"}


def lost_answer(liar, request):
    liar.honestly(request)


def cut_answer(liar, request):
    return Answer(json.dumps(liar.honestly(request).body).encode()[:40])


def too_many(liar, request):
    return Answer({"status": 429, "detail": "Wait."}, 429, {"Retry-After": "0"})


def unavailable_after_the_work(liar, request):
    liar.honestly(request)
    return Answer(b"<h1>Unavailable</h1>", 503, {"Content-Type": "text/html", "Retry-After": "0"})


def at_first(*faults):
    """The first tries at each address meet these faults."""
    tries = Counter()

    def behave(liar, request):
        tries[request.path] += 1
        return (*faults, Liar.honestly)[min(tries[request.path] - 1, len(faults))](liar, request)

    return behave


@pytest.mark.parametrize("fault", [lost_answer, cut_answer, too_many, unavailable_after_the_work])
def test_one_roll_is_made(connect, liar, table, fault):
    liar.behaviour = at_first(fault)
    roll = connect().roll(table.room, notation="5d6")
    assert [request.opens for request in liar.requests] == [True, True, False, False]
    assert table.history() == [roll]


CALLS = {
    "unchecked": lambda dice, room, parent: [dice.roll(room, notation="2d6", checked=False)],
    "reroll": lambda dice, room, parent: [dice.reroll(parent, hold=[0])],
    "batch": lambda dice, room, parent: dice.batch(room, [{"notation": "1d20"}, {"notation": "2d6"}]),
    "ticket": lambda dice, room, parent: [dice.throw_ticket(dice.ticket(room, notation="1d20")["url"])],
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_every_way_to_roll_outlasts_a_lost_answer(connect, liar, table, call):
    parent = table.roll()
    liar.behaviour = at_first(lost_answer)
    rolls = call(connect(), table.room, parent)
    assert table.history() == [parent, *rolls]


@pytest.mark.parametrize("name", ["unchecked", "reroll", "batch"])
def test_a_roll_that_was_given_up_on_resumes_where_it_was(connect, liar, table, name):
    parent, dice = table.roll(), connect(patience=0)
    liar.behaviour = at_first(unavailable_after_the_work)
    with pytest.raises(ApiError) as raised:
        CALLS[name](dice, table.room, parent)
    error = raised.value
    while error:
        assert error.status == 503
        try:
            made, error = error.resume(), None
        except ApiError as again:
            error = again
    assert table.history(after=1) == (made if name == "batch" else [made])
    opens = [request.opens for request in liar.requests]
    assert opens == [True, True, *[False] * (len(opens) - 2)]


def test_a_failed_read_offers_no_resume_that_would_skip_the_checks(connect, liar, table):
    dice = connect(patience=0)
    liar.behaviour = too_many
    for call in (dice.get_roll, dice.reroll):
        with pytest.raises(ApiError) as raised:
            call(table.roll()["id"])
        assert (raised.value.passing, raised.value.resume) == (True, None)


def test_a_reveal_that_is_taken_up_again_is_checked(connect, liar, table):
    reveal = partial(connect(patience=0).reveal, table.roll(hidden=True)["id"])
    liar.behaviour = at_first(too_many, answers(lambda liar, roll: roll | {"label": "Practice"}))
    with pytest.raises(ApiError) as raised:
        reveal()
    with pytest.raises(CheckError):
        (raised.value.resume or reveal)()


def test_a_refusal_is_not_retried_and_a_taken_ref_is_not_adopted(connect, liar, table):
    taken = table.roll(ref="turn-1")
    with pytest.raises(ApiError) as raised:
        connect().roll(table.room, notation="2d6", ref="turn-1")
    assert (raised.value.status, raised.value.problem["roll"]) == (409, taken["id"])
    assert len(liar.requests) == 1


def test_a_wait_beyond_the_patience_is_not_begun(connect, liar, table):
    liar.behaviour = lambda liar, request: Answer({"detail": "Wait."}, 429, {"Retry-After": "3600"})
    with pytest.raises(ApiError) as raised:
        connect().roll(table.room, notation="2d6")
    assert (raised.value.status, len(liar.requests)) == (429, 1)


@pytest.mark.slow
def test_a_room_is_verified_though_its_points_come_after_the_patience(connect, liar, table):
    table.roll()
    liar.behaviour = at_first(lambda liar, request: Answer({}, 429, {"Retry-After": "1"}))
    assert summary(connect(key=None, patience=0.01).verify_room(table.room))["rolls"] == 1


def test_a_batchs_rolls_do_not_wait_for_each_other_to_finish(connect, liar, table):
    together = Barrier(3, timeout=30)

    def once_all_have_come(liar, request):
        together.wait()
        return liar.honestly(request)

    liar.behaviour = finishing(once_all_have_come)
    rolls = connect().batch(table.room, [{"notation": "2d6"}] * 3)
    assert rolls == table.history()


def test_events_resume_from_the_last_id(connect, liar, table):
    first, second = table.roll(), table.roll()
    streams = iter(
        [
            "id: 7\n\n",
            None,
            f"id: 8\ndata: {json.dumps(first)}\n\nid: 9\ndata: {json.dumps(second)[:40]}",
            f": still here\n\nid: 9\ndata: {json.dumps(second)}\n\n",
        ]
    )
    liar.behaviour = lambda liar, request: (
        (text := next(streams)) and Answer(text.encode(), headers={"Content-Type": "text/event-stream"})
    )
    events = connect(patience=0).events(table.room)
    assert [(event["id"], event["data"]) for event in islice(events, 2)] == [(8, first), (9, second)]
    assert [request.path.partition("=")[2] for request in liar.requests] == ["", "7", "7", "8"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_events_take_any_line_ending_and_no_page_for_a_stream(connect, liar, table, newline):
    roll = table.roll()
    data = "".join(f"data: {line}\n" for line in json.dumps(roll, indent=1).splitlines())
    responses = iter(
        [
            Answer(b"<pre>\nid: 99\n\n</pre>", headers={"Content-Type": "text/html"}),
            Answer(f": hello\n\nid: 8\n{data}\n".replace("\n", newline).encode(), headers=EVENT_STREAM),
        ]
    )
    liar.behaviour = lambda liar, request: next(responses)
    assert next(connect().events(table.room, after=7)) == {"id": 8, "type": "roll", "data": roll}
    assert [request.path[-2:] for request in liar.requests] == ["=7", "=7"]


def test_an_event_whose_check_is_interrupted_comes_again(connect, liar, table):
    first, _, third = (table.roll() for _ in range(3))
    dice = connect(patience=0)
    dice.check(first)
    stream = Answer(
        f"id: 9\ndata: {json.dumps(third)}\n\n".encode(), headers={"Content-Type": "text/event-stream"}
    )
    answers = iter([stream, Answer({}, 503), stream, Answer({"entries": [first["records"][0]["receipt"]]})])
    liar.behaviour = lambda liar, request: next(answers)
    assert next(dice.events(table.room, after=7))["data"] == third
    assert [request.path[-1] for request in liar.requests if "/events" in request.path] == ["7", "7"]


def test_a_redirect_is_not_followed(connect, liar, table):
    liar.behaviour = lambda liar, request: Answer(b"", 307, {"Location": f"{liar.url}/elsewhere"})
    with pytest.raises(ApiError, match="address") as raised:
        connect().get_room(table.room)
    assert (raised.value.status, len(liar.requests)) == (307, 1)


@pytest.mark.parametrize("body", [None, [], {}, {"data": 1, "next": None}])
def test_json_from_some_other_service_is_no_list(connect, liar, table, body):
    liar.behaviour = lambda liar, request: Answer(body)
    for read in ("history", "players"):
        with pytest.raises(ApiError) as raised:
            list(getattr(connect(patience=0), read)(table.room))
        assert raised.value.status == 0


def expanding(start, filler, status=200, **headers):
    """A small response that decompresses to 1.2 GB."""
    body = gzip.compress(start) + gzip.compress(filler * (1_200_000 // len(filler))) * 1_000
    return lambda liar, request: Answer(body, status, {"Content-Encoding": "gzip", **headers})


OVERSIZED = {
    "a string": ("get_room", expanding(b'{"name":"', b"x")),
    "many lists": ("get_room", expanding(b'{"name":[', b"[],")),
    "an event's line": ("events", expanding(b"id: 1\ndata: ", b"x", **EVENT_STREAM)),
    "an event's lines": ("events", expanding(b"id: 1\n", b"data: " + b"x" * 999 + b"\n", **EVENT_STREAM)),
    "an export's line": ("export_room", expanding(b'{"receipt":"', b"x")),
}


@pytest.mark.parametrize(("read", "response"), OVERSIZED.values(), ids=OVERSIZED)
@pytest.mark.slow
def test_an_oversized_response_is_refused_and_not_asked_for_again(connect, liar, table, read, response):
    liar.behaviour = response
    with pytest.raises(CheckError, match="larger than any"):
        list(getattr(connect(), read)(table.room))
    assert len(liar.requests) == 1


def test_an_oversized_refusal_keeps_its_status(connect, liar, table):
    liar.behaviour = expanding(b'{"detail":"', b"x", 404)
    with pytest.raises(ApiError) as raised:
        connect().get_room(table.room)
    assert raised.value.status == 404


@pytest.mark.parametrize(("start", "filler"), [(b"", b"\n"), (b"", b"{}\n"), (b'{"a":[', b"0," * 99 + b"\n")])
@pytest.mark.slow
def test_an_endless_export_fails_early(connect, liar, table, start, filler):
    endless = expanding(start, filler)
    liar.behaviour = lambda liar, request: (endless if "export" in request.path else Liar.honestly)(
        liar, request
    )
    assert summary(connect().verify_room(table.room))["verdict"] != "verified"
