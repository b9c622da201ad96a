"""Every route against every kind of caller. Each answer is also held against openapi.json."""

import uuid

import pytest

from terning.api.openapi import describe_api
from tests.support.client import Member, expect
from tests.support.description import Description
from tests.support.two_step import commits, new_seeds

CALLERS = (
    "nobody",
    "player",
    "another room's player",
    "another owner",
    "owner",
    "site key",
    "another site key",
)
CALLERS += ("revoked player", "replaced owner", "rotated site key")
DEAD = (401, 401, 401)
SEEDS = new_seeds(2)
DESCRIPTION = Description(describe_api())


def anyone(status=200):
    return (status,) * 7 + DEAD


def members(status):
    return (401, status, 403, 403, status, status, 403, *DEAD)


def owners(status=200):
    return (401, 403, 403, 403, status, status, 403, *DEAD)


# A route's statuses in the order of CALLERS, and then what to send.
ROUTES = {
    "POST /v1/rolls": (anyone(201), {"notation": "4d6kh3"}),
    "GET /v1/rolls": (anyone(), {}),
    "GET /v1/rolls/{id}": (anyone(), {}),
    "GET /v1/rolls/{id}/proof": (anyone(), {}),
    "GET /v1/rolls/{id}/marks": (anyone(), {}),
    "GET /v1/rolls/{id}/table": (anyone(), {}),
    "GET /v1/rolls/{id}/frequencies": (anyone(), {}),
    "POST /v1/rolls/{id}/reroll": (members(201), {"hold": [0]}),
    "POST /v1/rolls/{id}/finish": (anyone(), {"client_seeds": SEEDS}),
    "POST /v1/rolls/{id}/seeds": (anyone(), {"client_seed": SEEDS[0]}),
    "POST /v1/rolls/{id}/void": (members(200), {}),
    "POST /v1/rolls/{id}/reveal": (owners(), {}),
    "POST /v1/rooms": (anyone(201), {}),
    "GET /v1/rooms": ((401, 403, 403, 403, 403, 200, 200, *DEAD), {}),
    "GET /v1/rooms/{room}": (anyone(), {}),
    "PATCH /v1/rooms/{room}": (owners(), {"name": "Renamed"}),
    "POST /v1/erase": ((401, 403, 403, 403, 403, 200, 200, *DEAD), {"player": "Blue"}),
    "POST /v1/rooms/{room}/rolls": (members(201), {"notation": "3d6rr1!!", "rounds": 20}),
    "POST /v1/rooms/{room}/batches": (members(201), {"rolls": [{"notation": "1d2", "faces": ["a", "b"]}]}),
    "POST /v1/rooms/{room}/close": (owners(), {}),
    "POST /v1/rooms/{room}/owner-token": (owners(201), {}),
    "DELETE /v1/rooms/{room}": (owners(204), {}),
    "GET /v1/rooms/{room}/rolls": (anyone(), {}),
    "GET /v1/rooms/{room}/events": (anyone(), {}),
    "GET /v1/rooms/{room}/stats": (anyone(), {}),
    "GET /v1/rooms/{room}/export": (anyone(), {}),
    "POST /v1/rooms/{room}/erase": (owners(), {"player": "Blue"}),
    "POST /v1/rooms/{room}/players": (owners(201), {"name": "Green"}),
    "GET /v1/rooms/{room}/players": (owners(), {}),
    "GET /v1/rooms/{room}/players/{player}": (owners(), {}),
    "DELETE /v1/rooms/{room}/players/{player}": (owners(204), {}),
    "GET /v1/stats": ((401, 403, 403, 403, 403, 200, 200, *DEAD), {}),
    "GET /v1/changes": ((401, 403, 403, 403, 403, 200, 200, *DEAD), {}),
    "GET /v1/setup": (anyone(), {"notation": "2d6!"}),
    "GET /v1/odds": (anyone(), {"notation": "2d6"}),
    "GET /v1/log": (anyone(), {}),
    "GET /v1/log/checkpoint": (anyone(), {}),
    "GET /v1/log/entries": (anyone(), {}),
    "GET /v1/log/consistency": (anyone(), {"from": 1}),
    "GET /healthz": ((200,) * 10, {}),
    "GET /readyz": ((200,) * 10, {}),
    "GET /metrics": ((404,) * 10, {}),
}
DONE_ONCE = {"POST /v1/rolls/{id}/reroll", "POST /v1/rooms/{room}/owner-token", "DELETE /v1/rooms/{room}"}


@pytest.fixture(scope="module")
def outsiders(app):
    """The tokens of the callers who are the same for every room."""
    other, rotated = app.client.new_room(), app.new_site().token
    return {
        "nobody": None,
        "another room's player": other.new_player("Red").token,
        "another owner": other.token,
        "site key": app.run("keys", "rotate", rotated).stdout.strip(),
        "another site key": app.new_site().token,
        "rotated site key": rotated,
    }


def new_game(site):
    """The members of a new room, past and present."""
    replaced = site.new_room(ref=str(uuid.uuid4()))
    owner = Member(
        site.url, replaced.post(f"{replaced.path}/owner-token").json()["owner_token"], replaced.room
    )
    red, revoked = owner.new_player("Red", may_set_ref=True), owner.new_player("Blue")
    owner.roll(player="Blue", hidden=True)
    owner.delete(f"{owner.path}/players/{revoked.id}")
    return {"player": red, "owner": owner, "revoked player": revoked, "replaced owner": replaced}


def test_the_table_has_every_route():
    assert set(ROUTES) == DESCRIPTION.routes


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.only_on("sqlite")
def test_each_caller_gets_its_due(api, outsiders, route):
    (method, path), (statuses, fields) = route.split(), ROUTES[route]
    two_step = {"client_commits": commits(SEEDS)} if path.endswith(("finish", "seeds", "void")) else {}
    got, game = {}, None
    for caller in CALLERS:
        if not game:
            game = new_game(api.with_token(outsiders["site key"]))
            roll = game["player"].roll(
                "9d6 # for luck", ref="turn-1", max_throws=2, hidden=path.endswith("reveal"), **two_step
            )
        address = path.format(id=roll["id"], room=roll["room"], player=game["revoked player"].id)
        client = game.get(caller) or api.with_token(outsiders[caller])
        sent = {"params" if method in ("GET", "DELETE") else "json": fields}
        with client.request(method, address, stream=True, **sent) as response:
            got[caller] = response.status_code
            DESCRIPTION.check(response)
        if response.ok and route in DONE_ONCE:
            game = None
    assert got == dict(zip(CALLERS, statuses, strict=True))


def test_a_player_rolls_as_itself_and_an_owner_cannot_pass_for_it(owner):
    red = owner.new_player("Red")
    own, typed = red.roll(), owner.roll(player="Red")
    assert (own["player"], own["by"], typed["player"], typed["by"]) == ("Red", red.id, "Red", "owner")
    assert red.roll(player="Red")["by"] == red.id
    expect(red.post(f"{red.path}/rolls", notation="2d6", player="Blue"), 403)


def test_a_second_player_of_one_name_is_made_and_the_answer_says_so(owner):
    def make(name, key=None):
        return expect(owner.post(f"{owner.path}/players", key=key, name=name), 201)

    first, second = make("Åse", "first"), make("A\u030ase ", "second")
    assert ("name_taken" in first, second["name_taken"], "name_taken" in make("åse")) == (False, True, False)
    assert (make("Åse", "first"), make("A\u030ase ", "second")) == (first, second)


def test_a_token_is_shown_once_and_a_players_link_keeps_it_in_the_fragment(app, owner):
    made = expect(owner.post(f"{owner.path}/players", name="Red"), 201)
    assert made["url"] == f"{app.url}/rooms/{owner.room}#token={made['token']}"
    (listed,) = owner.read(f"{owner.path}/players")["data"]
    assert listed == {field: made[field] for field in ("id", "name", "revoked", "created_at")}


def test_a_site_key_lists_its_own_rooms_by_the_page(app, api):
    site = app.new_site()
    rooms = [site.new_room().room for _ in range(3)]
    api.new_room()
    first = site.read("/v1/rooms", limit=2)
    rest = site.read(first["next"])
    assert [room["id"] for room in first["data"] + rest["data"]] == rooms[::-1]
    assert rest["next"] is None


def test_with_keys_access_only_a_site_key_makes_rooms_or_rolls_in_the_lobby(new_app):
    new_app.settings["access"] = "keys"
    made = new_app.run("keys", "create", "Yatzy site").stdout
    (key,) = made.splitlines()
    api = new_app.start().client
    site = api.with_token(key)
    owner, roll = site.new_room(), site.roll()
    for caller, status in ((api, 401), (owner, 403)):
        expect(caller.post("/v1/rooms"), status)
        expect(caller.post("/v1/rolls", notation="2d6"), status)
        expect(caller.post(f"/v1/rolls/{roll['id']}/reroll"), status)
    assert api.read(f"/v1/rolls/{roll['id']}") == roll

    listed = new_app.run("keys", "list").stdout
    assert 'active   "Yatzy site"' in listed
    assert key not in listed
    new_app.run("keys", "revoke", listed.split()[0])
    assert "revoked" in new_app.run("keys", "list").stdout
    expect(site.post("/v1/rooms"), 401)
    assert owner.new_player("Red").roll()["seq"] == 1
    assert "No site key" in new_app.run("keys", "revoke", "unknown", check=False).stderr
