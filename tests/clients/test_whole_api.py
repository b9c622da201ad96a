"""Every method of both clients, against an honest server."""

import json
import re
from pathlib import Path

import pytest

from terning.client import ApiError, Terning, commit_to, new_seed, verify
from tests.clients.js.running import ROOT
from tests.clients.liar import Answer
from tests.clients.remote_control import camel_case, summary


@pytest.fixture
def owner(connect):
    return connect()


@pytest.fixture
def anyone(connect):
    return connect(token=None)


@pytest.fixture
def room(table):
    return table.room


def kinds(roll):
    return [re.search(r"\nkind (\w+)", record["receipt"])[1] for record in roll["records"]]


def test_the_clients_have_the_same_methods_and_the_scenarios_call_each():
    declared = (ROOT / "clients/js/types/terning.d.ts").read_text().split("export class Terning")[1]
    methods = {name for name in vars(Terning) if not name.startswith("_")} - {"close"}
    assert set(re.findall(r"(?m)^  (\w+)[(<]", declared)) == {"constructor", *map(camel_case, methods)}
    files = (path for path in Path(__file__).parent.glob("test_*.py") if "python" not in path.name)
    assert methods - {name for path in files for name in re.findall(r"\.(\w+)\(", path.read_text())} == set()


@pytest.mark.parametrize(
    ("typed", "signed"),
    [
        ({"notation": " 4T6 k3 + 2 # Strength"}, {"notation": "4d6kh3+2", "label": "Strength"}),
        ({"notation": "d20 # Hit", "label": " Miss "}, {"notation": "1d20", "label": " Miss "}),
        ({"notation": "d6", "label": " ", "player": "", "ref": None}, {"label": None, "player": None}),
        ({"notation": "d6", "player": " Ase\u0301 ", "max_throws": None}, {"max_throws": None}),
        ({"notation": "4d6k3", "dialect": "roll20"}, {"notation": "4d6kh3"}),
        ({"notation": "1d20+5 dF"}, {"notation": "1d20+5dF"}),
        ({"sides": 8, "count": 2, "modifier": -1, "rounds": 2}, {"notation": "2d8-1", "rounds": 2}),
        ({"faces": ("Ja", " Nej ", "Ma\u030aske"), "count": 2}, {"notation": "2d3"}),
        ({"faces": ["A", "B", "C"], "notation": "3d3u"}, {"notation": "3d3u"}),
        (
            {"sides": 2, "bands": ["−1..1: a:b ", {"name": "a:b", "min": "2", "max": None}]},
            {"landed": ["a:b"]},
        ),
        ({"notation": "3T{0, 0, 1, 1, 2}"}, {"notation": "3d{0,0,1,1,2}"}),
        ({"notation": "alike(5d6)=5"}, {"notation": "alike(5d6)=5"}),
        ({"notation": "(d4-1)d6", "rounds": 20}, {"notation": "(1d4-1)d6"}),
        ({"notation": "600d6", "rounds": 2, "hidden": True}, {"hidden": True, "omitted": None}),
    ],
)
def test_a_request_as_people_write_it_passes_the_check(owner, room, typed, signed):
    roll = owner.roll(room, **typed)
    assert roll == roll | signed | {"status": "done"}
    assert kinds(roll) == ["open", "finish"]


@pytest.mark.parametrize("notation", ["5d{0,0,-1,7}", "alike(5d6)"])
def test_bands_and_new_dice_last_through_a_turn(owner, room, notation):
    bands = [{"min": 2, "name": "High"}, {"max": 1, "name": "Low"}]
    first = owner.roll(room, notation=notation, bands=bands)
    second = owner.reroll(first, hold=[0, 1, 2, 3])
    [result] = second["results"]
    assert result["dice"][:4] == first["results"][0]["dice"][:4]
    assert (second["bands"], second["landed"]) == (bands, ["High" if result["total"] > 1 else "Low"])
    assert owner.setup(notation=notation, bands=bands)["bands"] == bands
    assert sum(
        band["probability"] for band in owner.odds(notation=notation, bands=bands)["bands"]
    ) == pytest.approx(1)


def test_a_mistake_is_refused_before_anything_is_sent(either_client, owner, liar, room):
    for call, complaint in (
        (lambda: owner.roll(room, notation="2d6", client_commits=[]), "its own"),
        (lambda: owner.roll(room, notation="2d6", hidden="false"), "(?i)true or false"),
        (lambda: owner.roll("..", notation="2d6"), "(?i)an id"),
        (lambda: owner.pledge("id", seed=new_seed(), room=room, notation="2d6", palyer="Red"), "palyer"),
        (lambda: owner.pledge("id", seed=new_seed(), room=room, parent="id", notation="2d8"), "notation"),
        (lambda: owner.throw_ticket(f"{liar.url}/r/id"), "#seed="),
        (lambda: either_client("localhost:8000"), "https://"),
        (lambda: either_client("dice.example"), "https://"),
    ):
        with pytest.raises((TypeError, ValueError), match=complaint):
            call()
    assert liar.requests == []


def test_a_turn_keeps_its_holds_and_verifies_as_a_whole(either_client, owner, liar, room, fails_check):
    anyone = either_client(f"{liar.url}/")
    player = owner.with_token(owner.add_player(room, name="Åse", may_set_ref=True)["token"])
    assert player.get_room(room)["you"]["name"] == "Åse"
    first = player.roll(room, notation="5T6 # Yatzy", max_throws=3, ref="turn-1")
    second = player.reroll(first, hold=[3, 0])
    third = player.reroll(second["id"], hold=[0], label=" Last ")
    assert (kinds(third), first["label"], third["throw"]) == (["open", "finish"], "Yatzy", 3)
    assert third["results"][0]["dice"][0] == first["results"][0]["dice"][0]
    with pytest.raises(ApiError) as refused:
        player.reroll(third)
    assert (refused.value.passing, refused.value.resume) == (False, None)

    assert list(anyone.history(room, order="asc", limit=2)) == [first, second, third]
    assert list(anyone.history(room, before=3, limit=1)) == [second, first]
    assert list(anyone.history(room, ref="turn-1")) == [first]
    assert anyone.stats(room, player="Åse", sides=6)["dice"][0]["count"] == 5 + 3 + 4
    assert anyone.stats(room, unnamed=True, until="2001-01-01") == {"dice": [], "doubles": []}
    assert anyone.check(first) == first
    with fails_check("shown", seq=1):
        anyone.check(first | {"label": "Chance"})

    key, proof = anyone.log_key(), anyone.proof(first["id"])
    assert [key] == anyone.log()["keys"]
    assert verify(proof, key=key).verdict == "verified"
    report = summary(player.verify_room(room))
    assert (report["verdict"], report["rolls"]) == ("verified", 3)
    commits = player.sent_commits(room)["commits"]
    assert report == summary(verify(anyone.export_room(room), key=key, since=proof, commits=commits))


def test_a_private_turn_is_checked_by_its_player_alone(owner, anyone, room, fails_check):
    red = anyone.with_token(owner.add_player(room, name="Red", may_set_ref=True)["token"])
    first = red.roll(room, count=5, faces=["Å, ja", " nej "], private=True)
    second = red.reroll(first["id"], hold=(4, 1), ref="again")
    assert (second["private"], second["held"], second["player"]) == (True, [1, 4], "Red")
    assert anyone.get_roll(second["id"])["omitted"] == "hidden"
    with fails_check("withheld", match="hidden"):
        anyone.reroll(second["id"], hold=[0])
    assert red.reveal(second["id"])["results"] == second["results"]
    assert not red.reroll(second, hold=range(2))["hidden"]


def test_a_players_hidden_roll_is_one_step_and_the_owner_reveals_it(owner, room, fails_check):
    player = owner.with_token(owner.add_player(room, name="Bo")["token"])
    blind = player.roll(room, sides=20, hidden=True, checked=False)
    with fails_check("withheld"):
        player.reroll(blind)
    assert kinds(owner.reveal(blind["id"])) == ["roll", "reveal"]


def test_batches(owner, room):
    rolls = owner.batch(room, [{"notation": text} for text in ("3d6u", "5d10>=7ds10", "100d6", *["1d4"] * 5)])
    assert [(roll["seq"], roll["status"]) for roll in rolls] == [(seq, "done") for seq in range(1, 9)]
    [large] = owner.batch(room, [{"notation": "100d6", "rounds": 11}])
    assert len(large["results"]) == 11
    assert [*map(kinds, owner.batch(room, [{"sides": 6}], checked=False))] == [["roll"]]


def test_two_parties_each_keep_a_seed_and_are_never_online_together(connect, owner, room, fails_check):
    seeds, at_red, at_blue = [new_seed(), new_seed()], connect(token=None), connect(token=None)
    commits = [commit_to(seed) for seed in seeds]
    opened = owner.open(room, notation="2d6", client_commits=commits)
    red, blue = (
        json.loads(json.dumps(party.pledge(opened["id"], seed=seed, room=room, notation="2d6")))
        for party, seed in zip((at_red, at_blue), seeds, strict=True)
    )
    assert at_red.send_seed(red)["waiting_for"] == [1]
    assert at_blue.result(blue)["status"] == "open"
    done = at_blue.send_seed(blue)
    assert done == at_red.result(red) == at_red.finish(red, seeds)

    again = owner.open_reroll(done, hold=[0], client_commits=commits)
    agreed = {"room": room, "hold": [0], "client_commits": [commit.upper() for commit in commits]}
    with fails_check("pledge", match="pledged to another"):
        at_red.pledge(again, seed=seeds[0], parent=done, **agreed)
    pledge = owner.pledge(again["id"], seed=seeds[1], parent=done["id"], **agreed)
    assert owner.finish(pledge, seeds)["throw"] == 2


def test_a_ticket_needs_no_token_and_gives_the_same_dice_each_time(owner, anyone, room):
    ticket = owner.ticket(room, notation="10d20", player="Cy")
    assert anyone.throw_ticket(f" {ticket['url']}\n") == owner.throw_ticket(ticket)


def test_a_sites_room_from_its_making_to_its_deletion(anyone, liar):
    site = anyone.with_token(liar.node.new_site().token)
    made, later = site.create_room(name="Friday", ref="game-1"), site.create_room()
    room, owner = made["id"], anyone.with_token(made["owner_token"])
    assert [found["id"] for found in site.rooms()] == [later["id"], room]
    assert [found["id"] for found in site.rooms(ref="game-1")] == [room]

    red = owner.add_player(room, name="Red")
    anyone.with_token(red["token"]).roll(room, notation="2d6")
    owner.revoke_player(room, red["id"])
    assert owner.players(room) == [owner.get_player(room, red["id"])]
    assert owner.players(room)[0]["revoked"]
    with pytest.raises(ApiError) as refused:
        anyone.with_token(red["token"]).roll(room, sides=6)
    assert refused.value.status == 401
    assert site.erase_everywhere(player="Nobody") == {"rooms": []}
    assert site.site_stats(player="Nobody", since="2001-01-01") == {"dice": [], "doubles": []}
    assert owner.erase(room, player="Red")["rolls"] == 1

    page = site.changes(limit=2)
    rest = site.changes(after=page["cursor"])
    changes = [change["type"] for change in page["data"] + rest["data"]]
    assert changes == ["roll.created", "roll.updated", "rolls.erased"]
    assert site.changes(after=rest["cursor"])["data"] == []

    new_owner = owner.with_token(owner.replace_owner_token(room)["owner_token"])
    with pytest.raises(ApiError) as refused:
        owner.get_room(room)
    assert refused.value.status == 401
    assert new_owner.close_room(room)["closed"]
    site.delete_room(room)
    site.delete_room(room)
    report = summary(new_owner.with_token(None).verify_room(room))
    assert (report["verdict"], report["rolls"]) == ("verified", 1)
    assert report | {"mine": None} == summary(verify(anyone.export_room(room), key=liar.node.key))


def test_setups_and_odds(anyone):
    assert anyone.setup(notation="2T6+1", max_throws=None)["notation"] == "2d6+1"
    assert anyone.odds(sides=6, count=2)["mean"] == 7


def test_events_go_on_until_the_room_is_deleted(either_client, sqlite_server):
    table = sqlite_server.client.new_room()
    owner = either_client(sqlite_server.url, key=sqlite_server.key, token=table.token)
    roll = table.roll(player="Bo")
    events = owner.events(table.room, after=-1, all=True)
    assert next(events)["data"] == roll
    owner.erase(table.room, all_text=True)
    assert next(events)["type"] == "erased"
    owner.close_room(table.room)
    assert next(events)["type"] == "closed"
    owner.delete_room(table.room)
    assert [event["type"] for event in events] == ["deleted"]


def test_players_are_read_past_the_first_page(owner, liar, table):
    for name in ("Red", "Blue"):
        table.new_player(name)
    first, second = owner.players(table.room)
    pages = iter([{"data": [first], "next": f"{liar.url}/?after=1"}, {"data": [second], "next": None}])
    liar.behaviour = lambda liar, request: Answer(next(pages))
    assert owner.players(table.room) == [first, second]
