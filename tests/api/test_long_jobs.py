"""Erasures, reveals and deletions that take several commits, whole and cut short."""

import itertools

import pytest

from terning.errors import UnavailableError
from terning.rolls import reveal
from terning.rooms import delete, erase
from tests.support.app import overtake
from tests.support.client import expect
from tests.support.evidence import export, kind, records, sql, tables, verify
from tests.support.two_step import commits, new_seeds


@pytest.fixture(autouse=True)
def short_steps(monkeypatch):
    monkeypatch.setattr(erase, "_ROWS_PER_STEP", 3)
    monkeypatch.setattr(delete, "_ROWS_PER_STEP", 3)
    monkeypatch.setattr(reveal, "_THROWS_PER_STEP", 3)


def cut_short(app, allowed, request):
    """The request's answer, when the database fails after so many of its commits."""
    count = itertools.count()

    def fail():
        if next(count) >= allowed:
            raise UnavailableError("Cut short.")

    with app.before_each_write(fail):
        return request()


def long_turn(member, throws, **settings):
    turn = [member.roll("3d6", **settings)]
    while len(turn) < throws:
        turn.append(member.reroll(turn[-1], 0))
    return turn


def assert_sound(app, owner):
    assert verify(app, export(app.client, owner.room))
    app.run("audit")


def test_a_long_erasure_that_was_cut_short_is_finished_by_its_retry_and_spares_what_came_later(new_app):
    owner = new_app.start().client.new_room()
    for player in [owner.new_player("Red") for _ in range(4)] * 2:
        player.roll()
        owner.roll(player="Blue")

    def erase():
        return owner.post(f"{owner.path}/erase", key="k", player="Red")

    expect(cut_short(new_app, 1, erase), 503)
    assert len(owner.history(player="Red")) == 5
    assert_sound(new_app, owner)
    newcomer = owner.new_player("Red")
    later = newcomer.roll()

    erased = expect(erase(), 200)
    assert (erased["rolls"], erased["players"]) == (8, 4)
    assert owner.history(player="Red") == [later]
    assert owner.read(f"{owner.path}/stats", player="Red")["dice"][0]["count"] == 2
    assert [player["name"] for player in owner.read(f"{owner.path}/players")["data"]] == [None] * 4 + ["Red"]
    assert len(owner.history(player="Blue")) == 8
    assert [kind(record) for record in records(export(owner, owner.room))].count("erase") == 3
    assert_sound(new_app, owner)


def test_a_roll_that_lands_while_its_name_is_being_erased_is_erased_too(app):
    owner = app.client.new_room()
    red = owner.new_player("Red")
    red.roll()
    expect(overtake(app, lambda: owner.post(f"{owner.path}/erase", player="Red"), red.roll), 200)
    assert [roll["erased"] for roll in owner.history()] == [True, True]


def test_a_long_turn_is_erased_whole_from_any_of_its_throws(app):
    owner = app.client.new_room()
    turn, other = long_turn(owner, 8, label="secret"), owner.roll(label="stays")
    assert expect(owner.post(f"{owner.path}/erase", roll=turn[3]["id"]), 200)["rolls"] == 8
    assert [roll["label"] for roll in owner.history()] == [None] * 8 + [other["label"]]


def test_a_long_turn_is_revealed_oldest_first_and_a_retry_finishes_it(new_app):
    owner = new_app.start().client.new_room()
    turn = long_turn(owner, 9, hidden=True, player="Red")

    def reveal():
        return owner.post(f"/v1/rolls/{turn[7]['id']}/reveal", key="k")

    expect(cut_short(new_app, 1, reveal), 503)
    assert [roll["hidden"] for roll in owner.history()] == [False] * 3 + [True] * 6
    assert_sound(new_app, owner)
    assert expect(reveal(), 200)["hidden"] is False
    assert [roll["hidden"] for roll in owner.history()] == [False] * 8 + [True]
    assert new_app.client.read(f"{owner.path}/stats")["dice"][0]["count"] == 3 + 7 * 2
    assert_sound(new_app, owner)


def test_a_deletion_that_is_cut_short_anywhere_is_sound_and_can_be_completed(new_app):
    site = new_app.start().client.with_token(new_app.run("keys", "create", "site").stdout.strip())
    for allowed in itertools.count(1):
        owner = site.new_room(name="Doomed")
        long_turn(owner.new_player("Doomed"), 5)
        answer = cut_short(new_app, allowed, lambda owner=owner: owner.request("DELETE", owner.path))
        if answer.status_code == 204:
            break
        assert_sound(new_app, owner)
        assert owner.request("DELETE", owner.path).status_code in (204, 410)
    assert allowed > 5
    new_app.run("prune", "--idle-days", 30)
    stored = tables(new_app)
    assert (stored["face_counts"], len(stored["site_entries"])) == ([], allowed)
    assert "Doomed" not in repr(stored)
    assert "per_term" not in repr(stored)
    new_app.run("audit")


def test_erasing_a_name_that_the_room_never_had_does_not_wait_for_a_backup(make_app):
    app = make_app().start()
    owner = app.client.new_room()
    owner.new_player("Red").roll()
    with sql(app) as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT * FROM texts").fetchall()
        owner.roll()
        assert expect(owner.post(f"{owner.path}/erase", player="Nobody"), 200)["rolls"] == 0


def test_a_damaged_row_ends_in_a_503_and_not_in_planning_for_ever(make_app):
    app, seeds = make_app().start(), new_seeds()
    opened = app.client.roll(client_commits=commits(seeds))
    with sql(app) as connection:
        connection.execute("UPDATE rolls SET secret_seed = NULL")
    expect(app.client.post(f"/v1/rolls/{opened['id']}/finish", client_seeds=seeds), 503)
