import re
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import expect
from tests.support.programs import eventually, free_port, require


def remaining(response):
    return int(re.fullmatch(r'"points";r=(\d+);t=\d+', response.headers["RateLimit"])[1])


@pytest.fixture
def redis(tmp_path):
    port, log = free_port(), tmp_path / "redis.log"
    command = [
        require("redis-server", "redis-server"),
        "--bind",
        "127.0.0.1",
        "--port",
        str(port),
        "--save",
        "",
    ]
    with log.open("w") as output, subprocess.Popen(command, cwd=tmp_path, stdout=output) as process:
        try:
            eventually(lambda: "Ready to accept" in log.read_text(), "Redis")
            process.url = f"redis://127.0.0.1:{port}"
            yield process
        finally:
            process.kill()


def test_requests_dice_and_odds_all_cost_points(make_app):
    api = make_app(rate_limit="on").start().client
    small = api.post("/v1/rolls", notation="2d6")
    assert (small.headers["RateLimit-Policy"], remaining(small)) == ('"points";q=12000;w=60', 11_999)
    assert remaining(api.post("/v1/rolls", notation="10d6", rounds=10_000)) == 11_999 - 101
    after_odds = remaining(api.get("/v1/odds", notation="100d100"))
    assert after_odds < 11_999 - 101 - 5
    assert remaining(api.get("/v1/odds", notation="100d100")) == after_odds - 1


@pytest.mark.slow
def test_thirty_pupils_behind_one_address_each_throw_ten_thousand_rounds(make_app):
    api = make_app(rate_limit="on").start().client

    def lesson(_pupil):
        roll = api.new_room().roll("2d6", rounds=10_000)
        return [
            api.get(f"/v1/rolls/{roll['id']}/{outlet}").status_code for outlet in ("frequencies", "table")
        ]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lesson, range(30))) == [[200, 200]] * 30


def test_a_refused_large_roll_leaves_room_for_small_ones_and_a_replay_is_free(make_app):
    api, key = make_app(rate_limit=3).start().client, str(uuid.uuid4())
    first = expect(api.post("/v1/rolls", key=key, notation="2d6"), 201)
    expect(api.post("/v1/rolls", notation="1000d6", rounds=5), 429)
    assert [api.roll()["seq"] for _ in range(2)] == [2, 3]
    refused = api.post("/v1/rolls", notation="2d6")
    assert "3 points a minute" in expect(refused, 429)["detail"]
    assert (0 < int(refused.headers["Retry-After"]) <= 60, remaining(refused)) == (True, 0)
    assert expect(api.post("/v1/rolls", key=key, notation="2d6"), 201) == first
    assert api.get("/healthz").ok


def test_a_site_key_has_a_larger_quota_of_its_own(make_app):
    app = make_app(rate_limit=1)
    key = app.run("keys", "create", "site").stdout.strip()
    api = app.start().client
    assert [api.get("/v1/log").status_code for _ in range(2)] == [200, 429]
    assert [api.with_token(key).get("/v1/log").status_code for _ in range(11)] == [200] * 10 + [429]


@pytest.mark.parametrize(
    ("proxies", "first", "second", "shared"),
    [
        (0, "192.0.2.1", "192.0.2.2", True),
        (1, "192.0.2.1", "192.0.2.2", False),
        (1, "192.0.2.1, 192.0.2.9", "192.0.2.2, 192.0.2.9", True),
        (1, "2001:db8::1", "2001:db8::ffff:2", True),
        (1, "2001:db8::1", "2001:db8:0:1::1", False),
    ],
)
def test_a_forwarded_address_counts_only_from_a_trusted_proxy(make_app, proxies, first, second, shared):
    api = make_app(rate_limit=1, trusted_proxies=proxies).start().client
    statuses = [
        api.request("GET", "/v1/log", headers={"X-Forwarded-For": by}).status_code for by in (first, second)
    ]
    assert statuses == [200, 429 if shared else 200]


@pytest.mark.only_on("sqlite")
def test_two_servers_share_one_quota_in_redis_and_a_refused_roll_takes_no_number(new_app, make_app, redis):
    limited = {"rate_limit": 11, "rate_limit_storage": redis.url}
    new_app.settings |= limited
    new_app.start()
    other = make_app(**new_app.shared, **limited).start()
    owner = new_app.client.new_room()
    answers = [owner.on(node).post(f"{owner.path}/rolls", notation="2d6") for node in [new_app, other] * 7]
    assert [answer.status_code for answer in answers] == [201] * 10 + [429] * 4

    # With Redis gone, dice go on uncounted.
    redis.kill()
    assert owner.roll()["seq"] == 11
