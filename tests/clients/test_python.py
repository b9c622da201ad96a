"""The Python client against an honest server."""

import json
import shelve
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

from terning.client import (
    ApiError,
    CheckError,
    ContradictionError,
    NotationError,
    commit_to,
    new_seed,
    verify,
)
from tests.clients.liar import Answer, lying_in_front_of


@pytest.fixture(scope="module")
def anyone(python_client, sqlite_server):
    return python_client(sqlite_server.url, key=sqlite_server.key)


@pytest.fixture(scope="module")
def site(anyone, sqlite_server):
    return anyone.with_token(sqlite_server.new_site().token)


@pytest.fixture
def room(site):
    return site.create_room()["id"]


@pytest.mark.parametrize(
    ("typed", "signed"),
    [
        ({"notation": " 4T6 k3 + 2 # Strength"}, {"notation": "4d6kh3+2", "label": "Strength"}),
        ({"notation": "d20 # Hit", "label": " Miss "}, {"notation": "1d20", "label": " Miss "}),
        ({"notation": "d6", "label": " ", "player": "", "ref": None}, {"label": None, "player": None}),
        ({"notation": "d6", "player": " Ase\u0301 ", "max_throws": None}, {"max_throws": None}),
        ({"notation": "5d10>8", "dialect": "roll20"}, {"notation": "5d10>=8"}),
        ({"sides": 8, "count": 2, "modifier": -1, "rounds": 2}, {"notation": "2d8-1", "rounds": 2}),
        ({"faces": ("Ja", " Nej ", "Ma\u030aske"), "count": 2}, {"notation": "2d3"}),
        ({"faces": ["A", "B", "C"], "notation": "3d3u"}, {"notation": "3d3u"}),
        ({"notation": "600d6", "rounds": 2, "hidden": True}, {"hidden": True, "omitted": None}),
    ],
)
def test_a_request_as_people_write_it_passes_the_check(site, room, typed, signed):
    roll = site.roll(room, **typed)
    assert roll == roll | signed | {"status": "done"}
    assert len(roll["records"]) == 2


def test_a_mistake_is_refused_before_anything_is_sent(python_client, liar, table):
    dice = python_client(liar.url, key=liar.node.key, token=table.token)
    for error, call in (
        (NotationError, lambda: dice.roll(table.room, notation="2d")),
        (NotationError, lambda: dice.roll(table.room, notation="2d6", rounds=0)),
        (TypeError, lambda: dice.roll(table.room, label="No dice")),
        (TypeError, lambda: dice.roll(table.room, notation="2d6", client_commits=[])),
        (
            TypeError,
            lambda: dice.pledge("id", seed=new_seed(), room=table.room, notation="2d6", palyer="Red"),
        ),
        (TypeError, lambda: dice.roll(table.room, notation="2d6", hidden="false")),
        (ValueError, lambda: dice.roll(table.room, notation="2d6", idempotency_key="turn-1\n")),
        (ValueError, lambda: dice.roll("..", notation="2d6")),
        (ValueError, lambda: dice.throw_ticket(f"{liar.url}/r/id")),
        (ValueError, lambda: dice.with_token(f"Bearer {table.token}")),
        (ValueError, lambda: python_client("dice.example")),
        (ValueError, lambda: python_client(liar.url, key="")),
    ):
        with pytest.raises(error):
            call()
    assert liar.requests == []


def test_a_private_turn_is_checked_by_its_player_alone(site, anyone, room):
    red = anyone.with_token(site.add_player(room, name="Red", may_set_ref=True)["token"])
    first = red.roll(room, notation="5d6", private=True)
    second = red.reroll(first["id"], hold=(4, 1), ref="again")
    assert (second["private"], second["held"], second["player"]) == (True, [1, 4], "Red")
    assert anyone.get_roll(second["id"])["omitted"] == "hidden"
    with pytest.raises(CheckError, match="hidden"):
        anyone.reroll(second["id"], hold=[0])
    assert red.reveal(second["id"])["results"] == second["results"]
    assert not red.reroll(second, hold=range(2))["hidden"]


def test_two_parties_each_keep_a_seed(site, anyone, room):
    seeds = [new_seed(), new_seed()]
    parent = site.roll(room, notation="3d6")
    opened = site.open_reroll(parent, hold=[0], client_commits=[commit_to(seed) for seed in seeds])
    red, blue = (
        json.loads(
            json.dumps(anyone.pledge(opened["id"], seed=seed, room=room, parent=parent["id"], hold=[0]))
        )
        for seed in seeds
    )
    assert anyone.send_seed(red)["waiting_for"] == [1]
    assert anyone.result(blue)["status"] == "open"
    assert anyone.send_seed(blue) == anyone.result(red) == anyone.finish(red, seeds)


def test_a_ticket_gives_the_same_dice_each_time(site, anyone, room):
    ticket = site.ticket(room, notation="1d100")
    assert anyone.throw_ticket(f" {ticket['url']}\n") == site.throw_ticket(ticket)


def test_a_room_from_its_making_to_its_deletion(anyone, sqlite_server):
    site = anyone.with_token(sqlite_server.new_site().token)
    made = site.create_room(name="Friday", ref="game-1")
    room, owner = made["id"], anyone.with_token(made["owner_token"])
    assert [found["id"] for found in site.rooms(ref="game-1")] == [room]

    red = owner.add_player(room, name="Red")
    roll = anyone.with_token(red["token"]).roll(room, notation="2d6")
    assert anyone.verify_room(room).verdict == "verified"
    assert owner.stats(room, player="Red")["dice"][0]["count"] == 2
    assert verify(owner.proof(roll["id"]), key=owner.log_key()).verdict == "verified"
    owner.revoke_player(room, red["id"])
    assert owner.players(room) == [owner.get_player(room, red["id"])]
    assert owner.players(room)[0]["revoked"]
    assert owner.erase(room, player="Red")["rolls"] == 1

    new_owner = owner.with_token(owner.replace_owner_token(room)["owner_token"])
    with pytest.raises(ApiError, match="401"):
        owner.get_room(room)
    assert new_owner.close_room(room)["closed"]
    site.delete_room(room)
    site.delete_room(room)
    report = anyone.verify_room(room)
    assert (report.verdict, report.rolls) == ("verified", 1)
    assert verify(anyone.export_room(room), key=anyone.log()["keys"][0]).as_json() == report.as_json()


def test_changes_go_on_from_their_cursor_and_are_checked(python_client, liar):
    site = python_client(liar.url, key=liar.node.key, token=liar.node.new_site().token)
    room = site.create_room()["id"]
    site.roll(room, notation="2d6", label="Mine")
    site.erase(room, all_text=True)
    page = site.changes(limit=2)
    changes = page["data"] + site.changes(after=page["cursor"])["data"]
    assert [change["type"] for change in changes] == ["roll.created", "roll.updated", "rolls.erased"]

    page["data"][0]["data"]["results"][0]["total"] += 1
    liar.behaviour = lambda liar, request: Answer(page)
    with pytest.raises(CheckError):
        site.changes()


def test_setups_and_odds(anyone):
    assert anyone.setup(notation="2T6+1", max_throws=None)["notation"] == "2d6+1"
    assert anyone.odds(sides=6, count=2)["mean"] == 7


def test_threads_share_a_client_and_history_pages_through_their_rolls(site, room):
    with ThreadPoolExecutor(4) as pool:
        rolls = list(pool.map(lambda n: site.roll(room, notation="2d6", ref=f"turn-{n}"), range(12)))
    in_order = sorted(rolls, key=lambda roll: roll["seq"])
    assert list(site.history(room, order="asc", limit=5)) == in_order
    assert list(site.history(room, before=4, limit=2)) == in_order[2::-1]
    assert list(site.history(room, ref="turn-7")) == [rolls[7]]


def test_history_with_a_roll_left_out_is_refused_and_next_leads_nowhere_else(python_client, liar, table):
    for _ in range(3):
        table.roll()

    def skip_one(liar, request):
        page = liar.honestly(request).body
        return Answer(page | {"next": f"{liar.url}/elsewhere?order=asc&after=2"})

    liar.behaviour = skip_one
    with pytest.raises(CheckError, match="number 3"):
        list(python_client(liar.url, key=liar.node.key).history(table.room, order="asc", limit=1))
    assert not any("elsewhere" in request.path for request in liar.requests)


def test_events_go_on_until_the_room_is_deleted(site, room):
    site.roll(room, notation="2d6", checked=False)
    events = site.events(room, after=-1, all=True)
    assert next(events)["data"]["seq"] == 1
    site.close_room(room)
    assert next(events)["type"] == "closed"
    site.delete_room(room)
    assert [event["type"] for event in events][-1] == "deleted"


def test_events_resume_from_the_last_id(python_client, liar, table):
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
    events = python_client(liar.url, key=liar.node.key, patience=0).events(table.room)
    assert [(event["id"], event["data"]) for event in islice(events, 2)] == [(8, first), (9, second)]
    assert [request.path.partition("=")[2] for request in liar.requests] == ["", "7", "7", "8"]


def test_an_event_whose_check_is_interrupted_comes_again(python_client, liar, table):
    first, _, third = (table.roll() for _ in range(3))
    dice = python_client(liar.url, key=liar.node.key, patience=0)
    dice.check(first)
    stream = Answer(
        f"id: 9\ndata: {json.dumps(third)}\n\n".encode(), headers={"Content-Type": "text/event-stream"}
    )
    answers = iter([stream, Answer({}, 503), stream, Answer({"entries": [first["records"][0]["receipt"]]})])
    liar.behaviour = lambda liar, request: next(answers)
    assert next(dice.events(table.room, after=7))["data"] == third
    assert [request.path[-1] for request in liar.requests if "/events" in request.path] == ["7", "7"]


def test_a_redirect_is_not_followed(python_client, liar, table):
    liar.behaviour = lambda liar, request: Answer(b"", 307, {"Location": f"{liar.url}/elsewhere"})
    with pytest.raises(ApiError, match="has moved"):
        python_client(liar.url, token=table.token).get_room(table.room)
    assert len(liar.requests) == 1


def test_a_memory_on_disk_catches_a_real_restore(python_client, make_app, tmp_path):
    with make_app().start() as app, lying_in_front_of(app) as honest:
        owner = app.client.new_room()
        app.run("backup", tmp_path / "backup.gz")
        with shelve.open(tmp_path / "memory") as memory:
            lost = python_client(honest.url, token=owner.token, memory=memory).roll(
                owner.room, notation="2d6"
            )

        honest.node = restored = make_app()
        restored.data_dir.mkdir(mode=0o700)
        shutil.copy(app.data_dir / "signing.key", restored.data_dir)
        restored.run("restore", tmp_path / "backup.gz")
        restored.start()
        with shelve.open(tmp_path / "memory") as memory:
            dice = python_client(honest.url, token=owner.token, memory=memory)
            with pytest.raises(ContradictionError) as raised:
                dice.roll(owner.room, notation="2d6")
            assert raised.value.remembered == lost["records"][-1]["receipt"]
            dice.forget(owner.room)
            assert dice.roll(owner.room, notation="2d6")["status"] == "done"
