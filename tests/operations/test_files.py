"""Mishaps with SQLite's files, the data folder and the key."""

import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest

from terning.db import open_database, sqlite
from terning.db.files import replace_file
from terning.errors import SetupError
from tests.support.client import expect
from tests.support.evidence import sql, stored


def assert_unfit(app):
    expect(app.client.get("/readyz"), 503)
    expect(app.client.post("/v1/rolls", notation="2d6"), 503)


def replace_by_a_copy(path):
    shutil.copy(path, path.with_name("copy")).replace(path)


@pytest.mark.parametrize(
    "mishap",
    [
        lambda folder: (folder / "terning.db").unlink(),
        lambda folder: replace_by_a_copy(folder / "terning.db"),
        shutil.rmtree,
    ],
    ids=["removed", "replaced", "folder removed"],
)
def test_no_roll_is_acknowledged_once_the_database_file_is_gone(make_app, caplog, mishap):
    app = make_app().start()
    app.client.roll()
    assert app.client.get("/readyz").ok
    mishap(app.data_dir)
    left = set(app.folder.rglob("terning.db*"))
    assert_unfit(app)
    assert "terning.db was removed or replaced" in caplog.text
    assert set(app.folder.rglob("terning.db*")) == left


def test_a_file_that_is_moved_back_is_written_again(make_app):
    app = make_app().start()
    app.client.roll()
    away = (app.data_dir / "terning.db").rename(app.folder / "away")
    assert_unfit(app)
    away.rename(app.data_dir / "terning.db")
    assert app.client.roll()["seq"] == 2


def test_rolls_in_a_removed_write_ahead_log_are_saved_at_once(make_app):
    app = make_app().start()
    roll = app.client.roll()
    (app.data_dir / "terning.db-wal").unlink()
    assert_unfit(app)
    assert roll["id"].encode() in stored(app)


def test_a_commit_to_a_file_that_goes_meanwhile_is_not_acknowledged(make_app):
    app = make_app()
    app.run("migrate")
    with closing(open_database(app.database_url)) as database, pytest.raises(SetupError), database.write():
        (app.data_dir / "terning.db").unlink()


def test_a_full_disk_is_not_ready(make_app, monkeypatch):
    app = make_app().start()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=8192))
    assert "disk is full" in expect(app.client.get("/readyz"), 503)["detail"]


def test_an_erasure_during_a_backup_never_waits_while_it_holds_the_log(make_app, monkeypatch):
    app = make_app().start()
    owner = app.client.new_room()
    owner.roll(player="Gone for good")
    rolled_in_pauses = []

    def pause(_seconds):
        """While the erasure waits for the backup, another request rolls. The backup ends at the third."""
        with ThreadPoolExecutor(1) as pool:
            rolled_in_pauses.append(pool.submit(owner.roll).result()["seq"])
        if len(rolled_in_pauses) == 3:
            backup.execute("COMMIT")

    monkeypatch.setattr(sqlite, "time", SimpleNamespace(sleep=pause, monotonic=lambda: 0))
    # With this, SQLite's own waiting for the backup would outlast the client's patience.
    monkeypatch.setattr(sqlite, "WAIT_SECONDS", 600)
    with closing(sqlite3.connect(app.data_dir / "terning.db", isolation_level=None)) as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT * FROM log").fetchall()
        assert owner.post(f"{owner.path}/erase", player="Gone for good").ok
    assert rolled_in_pauses[:3] == [2, 3, 4]
    assert b"Gone for good" not in stored(app)


@pytest.mark.parametrize("name", ["what?", "50%20off", "Åse's #1 dice"])
def test_the_database_lies_in_the_data_folder_whatever_its_name(make_app, tmp_path, name):
    app = make_app(data_dir=tmp_path / "parent" / name).start()
    assert app.client.roll()["seq"] == 1
    assert (app.data_dir / "terning.db").exists()
    assert [path.name for path in app.data_dir.parent.iterdir()] == [name]


def test_a_database_that_release_1_put_beside_its_folder_stays_in_use(make_app, tmp_path):
    app = make_app(f"sqlite:///{tmp_path}/what", data_dir=tmp_path / "what?").start()
    app.client.roll()
    app.stop()
    with sql(app) as connection:
        assert connection.execute("SELECT size FROM log").fetchall() == [(1,)]
    assert make_app(data_dir=app.data_dir).start().client.roll()["seq"] == 2


@pytest.mark.only_on("sqlite")
def test_a_key_file_that_cannot_be_read_or_made_is_named(new_app):
    new_app.settings["signing_key_file"] = new_app.folder
    assert f"The signing key {new_app.folder} cannot be read" in new_app.refusal("migrate")
    new_app.settings["signing_key_file"] = "/dev/null/signing.key"
    assert "The signing key /dev/null/signing.key cannot be made" in new_app.refusal("migrate")


@pytest.mark.parametrize("has_unnamed_files", [True, False])
def test_a_file_is_replaced_whole_and_a_kill_leaves_no_hidden_copy(tmp_path, monkeypatch, has_unnamed_files):
    if not has_unnamed_files:
        monkeypatch.setattr(os, "O_TMPFILE", os.O_DIRECTORY)  # As a kernel that does not know it reads it.
    path = tmp_path / "backup [1].gz"
    path.write_bytes(b"old")
    path.with_name(f"{path.name}.0123abcd.partial").write_bytes(b"left by a kill")
    with replace_file(path) as file:
        file.write(b"new")
        drafts = set(tmp_path.iterdir()) - {path}
        assert [draft.name.startswith(path.name) for draft in drafts] == ([] if has_unnamed_files else [True])
        assert path.read_bytes() == b"old"
    with pytest.raises(ZeroDivisionError), replace_file(path) as file:
        file.write(bytes(1 // 0))
    assert list(tmp_path.iterdir()) == [path]
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)
