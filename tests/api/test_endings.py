"""Closing a room, deleting it, and pruning idle ones."""

import json
import uuid
from functools import partial

import pytest

from tests.support.app import days_ago, overtake, race
from tests.support.client import expect
from tests.support.events import Listener
from tests.support.evidence import export, kinds, records, stored, storing_nothing, tables, verify
from tests.support.two_step import commits, finish, new_seeds, send_seed

SEEDS = new_seeds(2)
# What a request under way may be about to write: its path and its body.
WRITES = {
    "roll": ("{room}/rolls", {"notation": "2d6"}),
    "batch": ("{room}/batches", {"rolls": [{"notation": "2d6"}]}),
    "reroll": ("{hidden}/reroll", {}),
    "seed": ("{open}/seeds", {"client_seed": SEEDS[0]}),
    "finish": ("{open}/finish", {"client_seeds": SEEDS}),
    "reveal": ("{hidden}/reveal", {}),
    "erase": ("{room}/erase", {"player": "Red"}),
    "player": ("{room}/players", {"name": "Blue"}),
    "close": ("{room}/close", {}),
    "owner's token": ("{room}/owner-token", {}),
}


def prepare(member, write):
    """Makes what the write needs, and returns the request."""
    hidden, opened = member.batch(
        {"notation": "5d6", "hidden": True, "player": "Red"}, {"sides": 6, "client_commits": commits(SEEDS)}
    )
    path, body = WRITES[write]
    places = {"room": member.path, "hidden": f"/v1/rolls/{hidden['id']}", "open": f"/v1/rolls/{opened['id']}"}
    return partial(member.post, path.format(**places), **body)


def test_a_closed_room_takes_no_roll_and_goes_on_with_the_rest(app, twin, api, owner):
    red = owner.new_player("Red")
    send = partial(red.on(twin).post, f"{red.path}/rolls", notation="5d6", private=True)
    roll, opened = expect(send(key="k"), 201), red.roll(client_commits=commits(SEEDS))
    assert "closed" not in api.read(owner.path)
    assert owner.close()["closed"] is twin.client.read(owner.path)["closed"] is True
    with storing_nothing(app):
        for answer in (
            send(),
            owner.post(f"{owner.path}/batches", rolls=[{"sides": 6}]),
            owner.post(f"/v1/rolls/{roll['id']}/reroll"),
        ):
            assert "closed" in expect(answer, 409)["detail"]
        assert expect(send(key="k"), 201) == roll
        assert owner.close()["closed"] is True

    send_seed(api, opened, SEEDS[0])
    finish(api, opened, SEEDS)
    red.reveal(roll)
    owner.erase(player="Red")
    assert kinds(owner) == ["roll", "open", "close", "seed", "finish", "reveal", "erase"]
    assert json.loads(records(export(api, owner.room))[2]["body"])["last_seq"] == 2
    assert verify(app, export(api, owner.room))


@pytest.mark.parametrize("write", ["roll", "batch", "reroll"])
def test_a_roll_that_the_closing_overtakes_is_refused(app, twin, owner, write):
    expect(overtake(app, prepare(owner, write), owner.on(twin).close), 409)
    assert kinds(owner) == ["roll", "open", "close"]


def test_a_closing_that_a_roll_overtakes_counts_it(app, twin, owner):
    assert overtake(app, owner.close, owner.on(twin).roll)["last_seq"] == 1
    assert verify(app, export(owner, owner.room))


def test_closings_and_deletions_at_once_log_one_of_each(app, twin):
    site = app.new_site()
    owner = site.new_room()
    callers = [node.client.with_token(site.token) for node in [app, twin] * 2]
    requests = [partial(caller.post, f"{owner.path}/close") for caller in callers]
    answers = race([app, twin], requests + [partial(caller.delete, owner.path) for caller in callers])
    assert {answer.status_code for answer in answers} - {200, 410} == {204}
    assert kinds(owner) == ["close", "delete"]


def test_the_lobby_is_neither_closed_nor_deleted(app):
    site = app.new_site()
    assert [site.post("/v1/rooms/lobby/close").status_code, site.delete("/v1/rooms/lobby").status_code] == [
        403
    ] * 2


@pytest.mark.parametrize(
    ("text", "closed", "trail"),
    [
        (None, False, ["roll", "close", "delete"]),
        (None, True, ["roll", "close", "delete"]),
        ("Red", False, ["roll", "close", "erase", "delete"]),
    ],
)
def test_a_deletion_logs_a_close_and_an_erasure_where_needed(app, api, owner, text, closed, trail):
    owner.roll(player=text)
    if closed:
        owner.close()
    assert owner.delete(owner.path).status_code == 204
    assert kinds(owner) == trail
    assert verify(app, export(api, owner.room))


def test_a_deleted_room_is_gone_before_any_401_or_replay(app, twin):
    site, key = app.new_site(), str(uuid.uuid4())
    owner = site.new_room(key=key)
    red = owner.new_player("Red")
    roll = expect(red.post(f"{red.path}/rolls", key="k", notation="5d6"), 201)
    of_roll = f"/v1/rolls/{roll['id']}"
    assert owner.on(twin).history() == [roll]
    owner.delete(owner.path)

    for token in (None, owner.token, red.token, site.token):
        caller = twin.client.with_token(token)
        answers = [
            *(caller.get(owner.path + part) for part in ("", "/rolls", "/events", "/stats", "/players")),
            *(caller.get(of_roll + part) for part in ("", "/proof", "/table", "/frequencies")),
            *(caller.get(page) for page in (f"/r/{roll['id']}", f"/rooms/{owner.room}")),
            caller.post(f"{owner.path}/rolls", key=token and "k", notation="5d6"),
            caller.delete(owner.path),
        ]
        assert [answer.url for answer in answers if answer.status_code != 410] == []
    expect(site.post("/v1/rooms", key=key), 410)
    assert site.read("/v1/rooms")["data"] == []
    for member in (owner, red):
        expect(member.on(twin).get("/v1/log"), 401)


@pytest.mark.parametrize("write", WRITES)
def test_nothing_follows_a_deletion_that_overtakes_a_write(app, twin, owner, write):
    request = prepare(owner, write)
    expect(overtake(app, request, partial(owner.on(twin).delete, owner.path)), 410)
    with storing_nothing(app):
        expect(request(), 410)
    assert kinds(owner) == ["roll", "open", "close", "erase", "delete"]


def test_a_deletion_takes_the_text_of_a_roll_that_overtakes_it(app, twin, api, owner):
    overtake(app, partial(owner.delete, owner.path), partial(owner.on(twin).roll, label="just in time"))
    assert b"just in time" not in export(api, owner.room)
    assert verify(app, export(api, owner.room))


def test_a_deleted_room_keeps_its_evidence_and_frees_the_rest(new_app, make_app):
    site = new_app.start().new_site()
    owner = site.new_room(name="Zqxjkv room")
    red = owner.new_player("Zqxjkv player")
    shown = red.roll("40d997", label="Zqxjkv label")
    red.roll("7d991", private=True)
    owner.roll("1d2", faces=["Zqxjkv face", "b"], client_commits=commits(SEEDS))
    (new_app.folder / "before").write_bytes(export(new_app.client, owner.room))
    results = json.dumps(shown["results"][0]["dice"], separators=(",", ":"))
    assert results in str(tables(new_app))
    owner.delete(owner.path)

    assert b"Zqxjkv" not in stored(new_app)
    assert (results in str(tables(new_app)), tables(new_app)["face_counts"]) == (False, [])
    evidence = export(new_app.client, owner.room)
    assert export(site, owner.room) == export(owner, owner.room) == evidence
    assert (b"40d997" in evidence, b"7d991" in evidence) == (True, False)
    (new_app.folder / "after").write_bytes(evidence)
    new_app.run("verify", "after", "--since", "before", "--key", new_app.key)
    new_app.run("audit")

    new_app.run("backup", "backup.gz")
    restored = make_app(signing_key_file=new_app.shared["signing_key_file"])
    restored.run("restore", new_app.folder / "backup.gz")
    expect(restored.start().client.get(owner.path), 410)
    assert records(export(restored.client, owner.room)) == records(evidence)


def test_a_stream_names_erasures_and_the_end_only_when_asked(twin, owner):
    with Listener(twin.client, owner.room, all=True) as told, Listener(twin.client, owner.room) as plain:
        first = owner.roll(player="Red")
        assert next(told)[1] == next(plain)[1] == first
        owner.erase(player="Red")
        erased = next(told.events)
        second = owner.roll()
        assert next(told)[1] == next(plain)[1] == second
        owner.close()
        closed = next(told.events)
        with Listener(owner, owner.room, erased.id, all=True) as resumed:
            assert [next(resumed)[1], next(resumed.events)] == [second, closed]
        owner.delete(owner.path)
        (deleted,) = told.events
        assert list(plain) == []
    assert (erased.name, erased.data["seqs"]) == ("erased", [[1, 1]])
    assert (closed.name, closed.data["last_seq"]) == ("closed", 2)
    assert (deleted.name, deleted.data["last_seq"]) == ("deleted", 2)


def test_pruning_deletes_idle_rooms_of_no_site_and_erases_the_lobbys_old_text(new_app):
    with days_ago(40):
        api = new_app.start().client
        idle, empty, woken, sites = (
            api.new_room(),
            api.new_room(),
            api.new_room(),
            new_app.new_site().new_room(),
        )
        for owner in (idle, woken, sites):
            owner.roll(player="Red")
        old = api.roll(player="Old", label="old")
    with days_ago(20):
        woken.roll()
        newer = api.roll(player="Old", label="newer")
    fresh = api.new_room()

    with storing_nothing(new_app):
        assert "2 rooms" in new_app.run("prune", "--idle-days", 30, "--dry-run").stdout
    assert "2 rooms" in new_app.run("prune", "--idle-days", 30).stdout
    statuses = [api.get(owner.path).status_code for owner in (idle, empty, woken, sites, fresh)]
    assert statuses == [410, 410, 200, 200, 200]
    assert api.read(f"/v1/rolls/{old['id']}")["erased"]
    assert api.read("/v1/rolls", player="Old")["data"] == [newer]
    assert api.read("/v1/rooms/lobby/stats", player="Old")["dice"][0]["count"] == 2
    with storing_nothing(new_app):
        new_app.run("prune", "--idle-days", 30)
    new_app.run("audit")


@pytest.mark.parametrize("days", [[], ["--idle-days", "-1"], ["--idle-days", "a month"]])
def test_pruning_takes_a_number_of_days(sqlite_app, days):
    done = sqlite_app.run("prune", *days, check=False)
    assert (done.returncode, "--idle-days" in done.stderr) == (2, True)
