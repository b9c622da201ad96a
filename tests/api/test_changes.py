"""The feed of a site's changes."""

import hashlib
import json
import shutil
from unittest import mock

import pytest

from terning.api.openapi import describe_api
from tests.support.client import expect
from tests.support.description import Description
from tests.support.game import play
from tests.support.mirror import Mirror
from tests.support.two_step import commits, finish, new_seeds


def delete(owner):
    assert owner.request("DELETE", owner.path).status_code == 204


def test_each_entry_is_one_change_and_no_other_site_gets_it(app, twin):
    site, other, seeds = app.new_site(), app.new_site(), new_seeds(2)
    owner, rival = site.new_room(), other.new_room()
    start = site.read("/v1/changes")
    assert (start["data"], start["has_more"]) == ([], False)
    roll = owner.new_player("Red").roll(private=True, label="ambush", client_commits=commits(seeds))
    rival.roll(hidden=True, label="theirs")
    app.client.new_room().roll(hidden=True)
    site.roll()
    for seed in seeds:
        expect(owner.post(f"/v1/rolls/{roll['id']}/seeds", client_seed=seed), 200)
    assert site.read("/v1/changes")["data"][0]["data"]["label"] == "ambush"
    owner.post(f"/v1/rolls/{roll['id']}/reveal")
    erasure = expect(owner.post(f"{owner.path}/erase", player="Red"), 200)
    owner.post(f"{owner.path}/close")

    response = twin.client.with_token(site.token).get("/v1/changes", after=f" {start['cursor']}\n")
    Description(describe_api()).check(response)
    changes, now = response.json()["data"], owner.read(f"/v1/rolls/{roll['id']}")
    assert [(change["type"], change["data"]) for change in changes] == [
        ("roll.created", now),
        *[("roll.updated", now)] * 3,
        ("rolls.erased", {"seqs": [[1, 1]]}),
        ("room.closed", {"last_seq": 1}),
    ]
    first, *later = now["records"]
    for change, record in zip(changes, [first, *now["seeds"], *later, erasure["record"]], strict=False):
        entry = record["receipt"].partition("\n\n")[0] + "\n"
        assert change["id"] == hashlib.sha256(b"\0" + entry.encode()).hexdigest()
        assert (change["timestamp"], change["room"]) == (json.loads(record["body"])["time"], owner.room)
    assert "ambush" not in response.text
    cursor = response.json()["cursor"]
    assert site.read("/v1/changes", after=cursor) == {"data": [], "has_more": False, "cursor": cursor}


@pytest.mark.parametrize("is_freed", [True, False])
def test_of_a_deleted_room_only_the_deletion_is_left(app, is_freed):
    site = app.new_site()
    owner = site.new_room()
    for _ in range(5):
        owner.roll(hidden=True, label="secret")
    early = Mirror(site)
    early.read_page(app, 2)
    if is_freed:
        delete(owner)
    else:
        with mock.patch("terning.rooms.delete.free_room"):  # As if cut short.
            delete(owner)
    [change] = Mirror(site).catch_up(app).changes
    assert (change["type"], change["room"], change["data"]) == ("room.deleted", owner.room, {"last_seq": 5})
    assert early.catch_up(app).changes[2:] == [change]


def test_a_cursor_that_is_not_this_sites_is_refused_with_the_cause(sqlite_app):
    site, other = sqlite_app.new_site(), sqlite_app.new_site()
    site.new_room().roll()
    page = site.read("/v1/changes", after="")
    for garbage in ("0", "-1", "null", "blåbær", page["cursor"][:-4], page["data"][0]["id"]):
        assert "not a cursor" in expect(site.get("/v1/changes", after=garbage), 422)["detail"]
    assert "another site key's" in expect(other.get("/v1/changes", after=page["cursor"]), 422)["detail"]


def test_large_rolls_shorten_a_page_and_are_paid_for(make_app):
    app = make_app(rate_limit=100_000).start()
    site = app.new_site()
    owner = site.new_room()
    for _ in range(3):
        owner.roll("1d6", rounds=1000)

    def points_left(response):
        return int(response.headers["RateLimit"].split(";")[1].removeprefix("r="))

    before = points_left(site.get("/v1/log"))
    history = points_left(site.get(f"{owner.path}/rolls"))
    assert history - points_left(site.get("/v1/changes")) == before - history > 1
    with mock.patch("terning.feeds.changes.MAX_PAGE_SIZE", 100_000):
        page = site.read("/v1/changes")
    assert (len(page["data"]), page["has_more"]) == (2, True)


LOSSES = {
    "a roll": lambda game: game.owner.roll(),
    "a finish": lambda game: finish(game.red, game.opened, game.seeds),
    "an erasure": lambda game: game.owner.post(f"{game.owner.path}/erase", all_text=True),
    "a deletion": lambda game: delete(game.owner),
    "a room": lambda game: game.site.new_room().roll(),
}


@pytest.mark.slow
def test_a_site_that_follows_the_feed_ends_with_the_servers_state_through_a_restore(new_app, make_app):
    games = {loss: play(new_app if new_app.url else new_app.start()) for loss in LOSSES}
    untouched = Mirror(play(new_app).site)
    listed = len(Mirror(games["a roll"].site).catch_up(new_app).changes)
    new_app.run("backup", "old.gz")
    ahead, behind = {}, {}
    for loss, game in games.items():
        LOSSES[loss](game)
        ahead[loss], behind[loss] = Mirror(game.site).catch_up(new_app), Mirror(game.site)
        ahead[loss].check(new_app)
        # It stops where the backup does, and yet may have been shown what happened later.
        behind[loss].read_page(new_app, listed)
    untouched.catch_up(new_app)
    new_app.run("backup", "whole.gz")
    new_app.stop()

    def restored(backup):
        node = make_app(signing_key_file=new_app.data_dir / "signing.key")
        node.data_dir.mkdir()
        shutil.copy(new_app.data_dir / "checkpoint.json", node.data_dir)
        node.run("restore", new_app.folder / backup)
        return node.start()

    moved = restored("whole.gz")
    for mirror in ahead.values():
        assert (mirror.catch_up(moved).restarts, mirror.types.count("log.restored")) == (0, 0)

    lossy = restored("old.gz")
    for _ in range(10):  # The lost indexes are used anew.
        games["a roll"].owner.on(lossy).roll()
    for mirror in (*ahead.values(), *behind.values(), untouched):
        mirror.catch_up(lossy, 50).check(lossy)
        assert mirror.types.count("log.restored") == 1
    assert [mirror.restarts for mirror in (*ahead.values(), untouched)] == [1] * len(LOSSES) + [0]
    assert {loss for loss, mirror in behind.items() if not mirror.restarts} == {"a roll", "a room"}
    assert untouched.changes[-1]["room"] is None
    assert untouched.changes[-1]["data"]["lost_checkpoint"].startswith("terning/")
    Description(describe_api()).check(lossy.client.with_token(untouched.token).get("/v1/changes"))
