import uuid
from functools import partial

import pytest

from terning.api.operations import _meant
from tests.support.app import race
from tests.support.client import expect
from tests.support.evidence import sql
from tests.support.two_step import commits, finish, new_seeds


def twice(client, path, status, **body):
    key = str(uuid.uuid4())
    first, second = (client.post(path, key=key, **body) for _ in range(2))
    assert expect(second, status) == expect(first, status)
    assert second.headers.get("Location") == first.headers.get("Location")
    assert "Idempotent-Replayed" not in first.headers
    assert second.headers["Idempotent-Replayed"] == "true"
    return second.json()


def test_every_post_can_be_repeated(api, owner):
    seeds = new_seeds(2)
    room = twice(api, "/v1/rooms", 201, name="Friday")
    assert api.with_token(room["owner_token"]).read(f"/v1/rooms/{room['id']}")["you"]["role"] == "owner"
    player = twice(owner, f"{owner.path}/players", 201, name="Red")
    assert api.with_token(player["token"]).read(owner.path)["you"]["name"] == "Red"
    twice(api, "/v1/rolls", 201, notation="2d6")
    roll = twice(
        owner,
        f"{owner.path}/rolls",
        201,
        notation="5d6",
        player="Red",
        hidden=True,
        client_commits=commits(seeds),
    )
    twice(owner, f"/v1/rolls/{roll['id']}/seeds", 200, client_seed=seeds[0])
    twice(owner, f"/v1/rolls/{roll['id']}/finish", 200, client_seeds=seeds)
    twice(owner, f"/v1/rolls/{roll['id']}/reveal", 200)
    twice(owner, f"/v1/rolls/{roll['id']}/reroll", 201, hold=[0])
    assert twice(owner, f"{owner.path}/erase", 200, player="Red")["rolls"] == 2
    twice(owner, f"{owner.path}/batches", 201, rolls=[{"sides": 6}] * 2)
    twice(owner, f"{owner.path}/close", 200)
    assert len(owner.history()) == 4
    twice(owner, f"{owner.path}/owner-token", 201)


def test_fifty_requests_at_once_with_one_key_make_one_roll(app, twin, owner):
    posts = [owner.on(node).post for node in [app, twin] * 25]
    answers = race(
        [app, twin], [partial(post, f"{owner.path}/rolls", key="k", notation="9d6") for post in posts]
    )
    (roll,) = owner.history()
    assert [expect(answer, 201) for answer in answers] == [roll] * 50
    assert sum("Idempotent-Replayed" in answer.headers for answer in answers) == 49


def test_a_key_may_be_quoted_and_its_request_spelt_another_way(owner):
    roll = expect(owner.post(f"{owner.path}/rolls", key='"turn 1"', notation="2d6+3"), 201)
    again = owner.request(
        "POST", f"{owner.path}/rolls", key="turn 1", data={"rounds": "1", "notation": "2T6 + 3"}
    )
    assert expect(again, 201) == roll


def test_a_key_with_another_request_is_refused(owner):
    roll = expect(owner.post(f"{owner.path}/rolls", key="k", notation="2d6"), 201)
    for response in (
        owner.post(f"{owner.path}/rolls", key="k", notation="3d6"),
        owner.post(f"{owner.path}/rolls", key="k", notation="2d6", label="again"),
        owner.post(f"/v1/rolls/{roll['id']}/reroll", key="k"),
    ):
        assert expect(response, 422)["type"].endswith(":idempotency-key-reused")
    assert owner.history() == [roll]


def test_each_token_has_its_own_keys(owner):
    members = (owner, owner.new_player("Red"), owner.new_player("Blue"))
    rolls = [expect(member.post(f"{owner.path}/rolls", key="1", notation="2d6"), 201) for member in members]
    assert [roll["seq"] for roll in rolls] == [1, 2, 3]


def test_a_refused_request_leaves_its_key_unused(owner):
    expect(owner.post(f"{owner.path}/rolls", key="k", notation="2d1"), 422)
    assert expect(owner.post(f"{owner.path}/rolls", key="k", notation="2d6"), 201)["seq"] == 1


@pytest.mark.parametrize(
    ("key", "cause"), [("short", "22"), ("x" * 256, "255"), ('""', "255"), ("bl\xe5" * 9, "ASCII")]
)
def test_a_key_that_will_not_do_is_refused(sqlite_app, key, cause):
    assert cause in expect(sqlite_app.client.post("/v1/rolls", key=key, notation="2d6"), 400)["detail"]


def test_a_replay_gives_the_roll_as_it_now_stands(owner):
    seeds = new_seeds()
    request = {"key": "k", "notation": "2d6", "player": "Red", "client_commits": commits(seeds)}
    finished = finish(owner, expect(owner.post(f"{owner.path}/rolls", **request), 201), seeds)
    owner.post(f"{owner.path}/erase", player="Red")
    replayed = owner.post(f"{owner.path}/rolls", **request)
    assert expect(replayed, 201)["results"] == finished["results"]
    assert "Red" not in [replayed.json()["player"], replayed.json()["records"][0]["text"]]
    assert replayed.json()["erased"]


def test_a_token_is_not_shown_again_once_revoked_or_after_an_hour(app, api, owner):
    made = expect(owner.post(f"{owner.path}/players", key="red", name="Red"), 201)
    owner.request("DELETE", f"{owner.path}/players/{made['id']}")
    assert "revoked" in expect(owner.post(f"{owner.path}/players", key="red", name="Red"), 409)["detail"]

    key = str(uuid.uuid4())
    room = expect(api.post("/v1/rooms", key=key), 201)
    with sql(app) as connection:
        connection.execute(f"UPDATE rooms SET created_at = created_at - 3600001 WHERE id = '{room['id']}'")
    assert "hour" in expect(api.post("/v1/rooms", key=key), 409)["detail"]


def test_a_fingerprint_drops_what_is_unset_and_keeps_a_zero():
    assert _meant({"a": None, "b": False, "c": [], "d": [{"min": 0, "max": None}]}) == {"d": [{"min": 0}]}
