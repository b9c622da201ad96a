import json
import shutil

import pytest

from tests.support.client import expect
from tests.support.events import Listener
from tests.support.evidence import export, kind, records, sql, verify
from tests.support.programs import eventually

SERVE = ("serve", "--port", 0)


@pytest.fixture
def copy_database(request, database, tmp_path):
    """Copies a stopped node's database by the database's own means, and returns the copy's address."""

    def copy(app):
        if database == "postgres":
            return request.getfixturevalue("postgres").new_database(template=app.database_url)
        with sql(app) as connection:
            connection.execute(f"VACUUM INTO '{tmp_path / 'copy.db'}'")
        return f"sqlite:///{tmp_path / 'copy.db'}"

    return copy


def roll_and_stop(app, rolls):
    app.start()
    for _ in range(rolls):
        app.client.roll()
    app.stop()


def test_a_node_on_an_older_copy_refuses_until_the_loss_is_admitted(new_app, make_node, copy_database):
    roll_and_stop(new_app, 1)
    older = copy_database(new_app)
    roll_and_stop(new_app, 2)
    new_app.settings["database_url"] = older
    for command in (["migrate"], ["audit"]):
        assert "seen (3 entries; the database has 1)" in new_app.refusal(*command)
    assert older.rpartition("/")[2] in make_node(older, data_dir=new_app.data_dir).refusal(*SERVE)
    assert "Warning: " in new_app.run("backup", "stale.gz").stderr
    assert "left as it was" in new_app.refusal("backup", "stale.gz")

    new_app.run("restore", "--in-place")
    assert new_app.start().client.roll()["seq"] == 2
    exported = export(new_app.client, "lobby")
    _, admission, _ = records(exported)
    assert kind(admission) == "restore"
    assert json.loads(admission["body"])["lost_checkpoint"].split("\n")[1] == "3"
    assert "restore" in verify(new_app, exported)


def test_a_copy_that_grew_another_way_is_refused_however_large(new_app, make_app, copy_database):
    roll_and_stop(new_app, 1)
    fork = make_app(copy_database(new_app), signing_key_file=new_app.data_dir / "signing.key")
    roll_and_stop(new_app, 1)
    roll_and_stop(fork, 3)
    new_app.settings["database_url"] = fork.database_url
    assert "does not extend" in new_app.refusal("migrate")


def test_a_lost_database_is_not_replaced_by_an_empty_one(make_app):
    app = make_app()
    roll_and_stop(app, 1)
    for file in app.data_dir.glob("terning.db*"):
        file.unlink()
    assert "terning restore" in app.refusal("migrate")


def test_a_missing_or_different_key_is_refused(new_app, make_app):
    roll_and_stop(new_app, 1)
    stranger, key = make_app(), new_app.data_dir / "signing.key"
    stranger.run("migrate")
    key.unlink()
    assert "is missing" in new_app.refusal("migrate")
    assert not key.exists()
    shutil.copy(stranger.data_dir / "signing.key", key)
    assert "not the log's" in new_app.refusal("migrate")
    key.write_text("nonsense")
    assert "does not hold a signing key" in new_app.refusal("migrate")


def test_a_key_that_an_editor_saved_again_still_works(make_app):
    app = make_app()
    first = app.run("migrate").stdout
    key = app.data_dir / "signing.key"
    key.write_bytes(b"\xef\xbb\xbf" + key.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert app.run("migrate").stdout == first


@pytest.mark.slow
def test_a_running_node_stops_writing_when_its_database_goes_back(new_app, caplog):
    api = new_app.start().client
    api.roll()
    with sql(new_app) as connection:
        older = connection.execute("SELECT size, checkpoint FROM log").fetchone()
        api.roll()
        checkpoint, saved = api.read("/v1/log")["checkpoint"], new_app.data_dir / "checkpoint.json"
        eventually(
            lambda: json.loads(saved.read_text())["checkpoint"] == checkpoint, "the checkpoint to be saved"
        )
        connection.execute("UPDATE log SET size = {}, checkpoint = '{}'".format(*older))
    eventually(lambda: "does not extend" in caplog.text, "the node to notice")
    assert "not fit to write" in expect(api.post("/v1/rolls", notation="2d6"), 503)["detail"]
    expect(api.get("/readyz"), 503)
    assert api.get("/healthz").ok


def test_a_node_that_runs_through_a_restore_forgets_the_rooms_that_were_lost(new_app):
    lost = new_app.start().client.new_room()
    with Listener(lost, lost.room) as listener:
        with sql(new_app) as connection:
            for rows in ("tokens WHERE room", "chains WHERE room", "rooms WHERE number"):
                connection.execute(f"DELETE FROM {rows} = 1")
        new_app.run("restore", "--in-place")
        assert list(listener) == []
    eventually(
        lambda: new_app.client.get(f"{lost.path}/rolls").status_code == 404, "the room to be forgotten"
    )
    heir = new_app.client.new_room()
    expect(lost.post(f"{heir.path}/rolls", notation="2d6"), 401)
    assert heir.roll()["seq"] == 1
    new_app.run("audit")


def test_a_copy_that_lacks_only_a_revocation_is_refused(new_app, copy_database):
    new_app.run("keys", "create", "site")
    roll_and_stop(new_app, 1)
    older = copy_database(new_app)
    new_app.run("keys", "revoke", "site")
    new_app.settings["database_url"] = older
    assert "lacks changes to rooms, tokens or webhooks" in new_app.refusal("migrate")
    new_app.run("restore", "--in-place")
    assert new_app.start().client.roll()["seq"] == 2


def test_a_key_with_no_log_starts_none_unless_the_operator_vouches_for_it(new_app, make_app, make_node):
    maker = make_app()
    made = maker.run("migrate").stdout
    new_app.data_dir.mkdir()
    shutil.copy(maker.data_dir / "signing.key", new_app.data_dir)
    for line in (
        new_app.refusal("migrate"),
        new_app.refusal("keys", "create", "site"),
        make_node(**new_app.shared).refusal(*SERVE),
    ):
        assert all(way in line for way in ("TERNING_DATABASE_URL", "terning restore", "--new-log"))
    started = new_app.run("migrate", "--new-log")
    assert (started.stdout, "Did you mean" in started.stderr) == (made, False)
    roll_and_stop(new_app, 1)
    new_app.settings["database_url"] = f"sqlite:///{new_app.folder / 'empty.db'}"
    assert "does not extend" in new_app.refusal("migrate", "--new-log")
