import json
import socket

import pytest

from tests.support.client import expect

JSON, FORM = "application/json", "application/x-www-form-urlencoded"

BAD_BODIES = {
    "2.7 rounds": (
        JSON,
        '{"notation":"2d6","rounds":2.7}',
        422,
        "rounds: Must be a whole number from 1 to 10000",
    ),
    "2,7 rounds": (FORM, "notation=2d6&rounds=2,7", 422, "whole number"),
    "nearly whole": (JSON, '{"notation":"2d6","rounds":2.00000000000000000001}', 422, "whole number"),
    "thousands mark": (FORM, "notation=2d6&rounds=1.000", 422, "thousands"),
    "underscore": (FORM, "notation=2d6&rounds=1_0", 422, "whole number"),
    "other digits": (FORM, "notation=2d6&rounds=%D9%A3", 422, "whole number"),
    "too many rounds": (JSON, '{"notation":"2d6","rounds":10001}', 422, "10000"),
    "too many dice": (JSON, '{"notation":"1000d6","rounds":1001}', 422, "1000 rounds would fit"),
    "too many faces": (JSON, '{"notation":"1d1000u","rounds":1001}', 422, "rounds: For dice that all differ"),
    "too few names": (JSON, '{"notation":"3d6","faces":["a","b"]}', 422, "such as 3d2."),
    "one side": (JSON, '{"sides":1}', 422, "from 2 to 10000"),
    "true": (JSON, '{"sides":6,"count":true}', 422, "count: Must be a whole number"),
    "both forms": (JSON, '{"notation":"2d6","sides":6}', 422, "not both"),
    "count alone": (JSON, '{"count":2}', 422, "sides"),
    "nothing": (JSON, "", 422, "notation"),
    "misspelt": (JSON, '{"notation":"2d6","round":3}', 422, "Did you mean `rounds`"),
    "twice": (FORM, "notation=2d6&notation=3d6", 422, "twice"),
    "number for notation": (JSON, '{"notation":6}', 422, "Must be text"),
    "bad notation": (JSON, '{"notation":"2d6+"}', 422, "notation"),
    "broken": (JSON, '{"notation":"2d6"', 400, "not valid JSON"),
    "array": (JSON, "[1]", 400, "must be an object"),
    "NaN": (JSON, '{"sides":NaN}', 400, "NaN"),
    "deep": (JSON, "[" * 30_000, 400, "too deeply"),
    "deep field": (JSON, '{"notation":"2d6","label":' + "[" * 200 + "]" * 200 + "}", 422, "label"),
    "huge number": (JSON, '{"sides":' + "9" * 5_000 + "}", 422, "from 2 to 10000"),
    "huge exponent": (JSON, '{"sides":1e999999999}', 422, "from 2 to 10000"),
    "huger exponent": (JSON, '{"sides":1e9999999999999999999999}', 400, "too large"),
    "NUL": (JSON, r'{"notation":"2d6","label":"a\u0000b"}', 422, "NUL"),
    "NUL in a comment": (JSON, r'{"notation":"2d6 # a\u0000b"}', 422, "notation"),
    "surrogate": (JSON, r'{"notation":"2d6","player":"\ud800"}', 422, "lone surrogate"),
    "surrogate in a comment": (JSON, r'{"notation":"2d6 # \ud800"}', 422, "notation"),
    "surrogate in a notation": (JSON, r'{"notation":"2d6\ud800"}', 422, "notation"),
    "surrogate as a field": (JSON, r'{"notation":"2d6","\ud800":1}', 422, "Unknown field"),
    "Latin-1 form": (FORM, "notation=2d6&label=bl%E5", 400, "UTF-8"),
    "Latin-1 JSON": (JSON, b'{"notation":"2d6","label":"bl\xe5"}', 400, "UTF-8"),
    "long label": (JSON, json.dumps({"notation": "2d6", "label": "x" * 201}), 422, "at most 200"),
    "long comment": (JSON, json.dumps({"notation": "2d6 # " + "x" * 201}), 422, "200"),
    "long name": (JSON, json.dumps({"notation": "2d6", "player": "x" * 81}), 422, "at most 80"),
    "flag as a list": (JSON, '{"notation":"2d6","hidden":[]}', 422, "true or false"),
    "short commit": (JSON, '{"notation":"2d6","client_commits":["ab"]}', 422, "64 hex digits"),
    "no commits": (JSON, '{"notation":"2d6","client_commits":[]}', 422, "from 1 to 8"),
    "nine commits": (JSON, json.dumps({"notation": "2d6", "client_commits": ["a" * 64] * 9}), 422, "1 to 8"),
    "oversized": (JSON, '{"notation":"2d6"}' + " " * 65_536, 413, "64 KiB"),
    "XML": ("application/xml", "<roll/>", 415, "application/json"),
}


def problem(response, status):
    answer = expect(response, status)
    assert response.headers["Content-Type"] == "application/problem+json"
    assert response.headers["Access-Control-Allow-Origin"] == "*"
    assert answer["status"] == status
    assert answer["type"].startswith("urn:terning:problem:")
    return answer["detail"]


@pytest.mark.parametrize(("content_type", "body", "status", "cause"), BAD_BODIES.values(), ids=BAD_BODIES)
@pytest.mark.only_on("sqlite")
def test_a_bad_body_is_refused_with_its_cause_and_stores_nothing(owner, content_type, body, status, cause):
    response = owner.request("POST", f"{owner.path}/rolls", data=body, headers={"Content-Type": content_type})
    assert cause in problem(response, status)
    assert owner.roll()["seq"] == 1


def test_a_chunked_body_is_read_whole_or_refused(sqlite_server):
    owner = sqlite_server.client.new_room()

    def post(*chunks):
        return owner.request("POST", f"{owner.path}/rolls", data=iter(chunks), headers={"Content-Type": FORM})

    assert expect(post(b"notation=2d6", b"&rounds=", b"3"), 201)["rounds"] == 3
    assert "64 KiB" in problem(post(b"notation=2d6", b"&" * 70_000, b"rounds=3"), 413)


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/v1/rolls?limit=1001", 422, "from 1 to 1000"),
        (f"/v1/rolls?after={2**63}", 422, "after"),
        ("/v1/rolls?player=%00", 422, "NUL"),
        ("/v1/rolls?player=%ED%A0%80", 400, "UTF-8"),
        ("/v1/rolls?oder=asc", 422, "Did you mean `order`"),
        ("/v1/rolls?order=up", 422, "desc, asc"),
        ("/v1/rolls?since=yesterday", 422, "2026-01-05"),
        ("/v1/rolls?since=2026-01-05T18:30:00", 422, "no zone"),
        ("/v1/rolls/%00", 404, "no roll"),
        ("/v1/rolls/æøå/proof", 404, "no roll"),
        ("/v1/rooms/%00/rolls", 404, "no room"),
        ("/v1/log?x=1", 422, "Unknown field"),
        ("/v1/log?x=1&x=2", 422, "Unknown field"),
        ("/v1/log/consistency?from=0&from=1", 422, "Given twice"),
        (f"/v1/log/entries?start={2**63}", 422, "start"),
        ("/v1/log/consistency?from=0&to=99999999", 422, "The log has"),
        ("/v1/setup?notation=2d6&rounds=2.7", 422, "whole number"),
        ("/v1/odds?notation=1000d10000kh500", 422, "notation"),
        ("/v1/nothing", 404, "/docs"),
        ("/metrics", 404, "nothing"),
    ],
)
def test_a_bad_address_is_refused_with_its_cause(api, address, status, cause):
    assert cause in problem(api.get(address), status)


@pytest.mark.parametrize("time", ["0001-01-01T00:00:00%2B23:59", "9999-12-31T23:59:59-23:59", "9999-12-31"])
def test_the_ends_of_the_calendar_are_times_too(api, time):
    assert "data" in api.read(f"/v1/rolls?since={time}&until={time}")


def test_an_error_in_a_notation_gives_its_position_and_rewrite(sqlite_app):
    (error,) = expect(sqlite_app.client.post("/v1/rolls", notation="3d6<=10"), 422)["errors"]
    assert (error["pointer"], error["position"], error["rewrite"]) == ("#/notation", 3, "(3d6)<=10")


def test_a_query_may_come_as_it_was_typed(sqlite_server):
    owner = sqlite_server.client.new_room()
    roll = owner.roll(player="Åse")
    with socket.create_connection(("127.0.0.1", sqlite_server.port), 60) as connection:
        connection.sendall(f"GET {owner.path}/rolls?player=Åse HTTP/1.0\r\n\r\n".encode())
        assert roll["id"].encode() in connection.makefile("rb").read()


def test_a_post_takes_no_query(sqlite_app):
    assert "in the body" in problem(sqlite_app.client.post("/v1/rolls?rounds=3", notation="2d6"), 422)


def test_a_wrong_method_is_told_the_right_ones(sqlite_app):
    response = sqlite_app.client.request("PUT", "/v1/rolls")
    assert "POST" in problem(response, 405)
    assert response.headers["Allow"] == "GET, HEAD, OPTIONS, POST"


@pytest.mark.parametrize("header", ["Bearer nonsense", "Basic YTpi", "Bearer", "Bearer bl\xe5"])
@pytest.mark.only_on("sqlite")
def test_a_bad_token_is_refused_even_where_none_is_needed(api, header):
    response = api.request("GET", "/v1/rolls", headers={"Authorization": header})
    assert problem(response, 401)
    assert response.headers["WWW-Authenticate"] == "Bearer"


def test_a_browser_on_any_site_may_call_with_a_token_and_a_key(sqlite_app):
    asked = {
        "Origin": "https://game.example",
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,content-type,idempotency-key",
    }
    allowed = sqlite_app.client.request("OPTIONS", "/v1/rolls", headers=asked).headers
    assert allowed["Access-Control-Allow-Origin"] == "*"
    assert (
        allowed["Access-Control-Allow-Headers"]
        .lower()
        .startswith("authorization, content-type, idempotency-key")
    )
    assert "POST" in allowed["Access-Control-Allow-Methods"]
    assert "Access-Control-Allow-Credentials" not in allowed
    exposed = sqlite_app.client.get("/v1/log").headers["Access-Control-Expose-Headers"]
    assert {"Location", "Retry-After", "Link", "Idempotent-Replayed"} <= set(exposed.split(", "))


@pytest.mark.parametrize(
    ("request_bytes", "cause"),
    [
        (b"GET /v1/odds?notation=2d6 + 3 HTTP/1.1\r\nHost: x\r\n\r\n", b"%20"),
        (b"POST /v1/rolls HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n", b"framing"),
        (b"POST /v1/rolls HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\nnotation=2d6", b"shorter"),
    ],
    ids=["space", "bad chunk", "cut short"],
)
def test_broken_http_gets_a_problem_too(sqlite_server, request_bytes, cause):
    with socket.create_connection(("127.0.0.1", sqlite_server.port), 60) as connection:
        connection.sendall(request_bytes)
        connection.shutdown(socket.SHUT_WR)
        answer = connection.makefile("rb").read()
    assert answer.startswith(b"HTTP/1.1 400")
    assert b"application/problem+json" in answer
    assert cause in answer
