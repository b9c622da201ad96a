import signal
import socket
import sys

import pytest

from tests.support.programs import free_port


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"access": "closed"}, "TERNING_ACCESS"),
        ({"trusted_proxies": "many"}, "TERNING_TRUSTED_PROXIES"),
        ({"rate_limit": "-1"}, "TERNING_RATE_LIMIT"),
        ({"public_url": "dice.example"}, "TERNING_PUBLIC_URL"),
        ({"database_url": "mysql://127.0.0.1/dice"}, "TERNING_DATABASE_URL"),
        ({"database_url": "postgresql://one:1,[two/dice"}, "TERNING_DATABASE_URL"),
        ({"database_url": "terning.db"}, "TERNING_DATABASE_URL"),
        ({"database_url": "sqlite:///no/such/folder/terning.db"}, "no/such/folder"),
        ({"data_dir": __file__}, "must be a folder"),
        ({"data_dir": "/dev/null/data"}, "/dev/null/data"),
    ],
)
def test_a_bad_setting_gives_one_line(make_app, settings, cause):
    assert cause in make_app(**settings).refusal("migrate")


def test_a_bad_storage_for_the_rate_limit_gives_one_line_before_any_worker_starts(make_node):
    node = make_node(rate_limit_storage="nowhere")
    assert "TERNING_RATE_LIMIT_STORAGE" in node.refusal("serve", "--port", 0)


def test_a_setting_left_empty_is_one_left_out(make_app):
    names = ("database_url", "signing_key_file", "public_url", "access", "rate_limit", "rate_limit_storage")
    node = make_app(**dict.fromkeys((*names, "trusted_proxies", "metrics_token"), ""))
    assert node.start().client.roll()["url"].startswith(node.url)


def test_a_misspelt_setting_is_pointed_out(make_node):
    log = make_node(acess="keys", trusted_proxies=1).start(workers=1).log
    assert log.count("is no setting") == log.count("TERNING_ACESS is no setting") == 1


def test_a_busy_port_gives_one_line(make_node):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in make_node().refusal("serve", "--port", taken.getsockname()[1])


def test_an_unreachable_database_gives_one_line_without_its_password(make_node):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        node = make_node(f"postgres://terning:hunter2@127.0.0.1:{deaf.getsockname()[1]}/dice")
        line = node.refusal("serve", "--port", 0)
    assert "refused" in line
    assert "hunter2" not in line


def test_a_file_that_is_no_database_is_left_alone(make_app):
    node = make_app()
    node.data_dir.mkdir()
    (node.data_dir / "terning.db").write_text("my notes" * 100)
    assert "not a database" in node.refusal("migrate")
    assert (node.data_dir / "terning.db").read_text() == "my notes" * 100


@pytest.mark.parametrize(
    "command", [["audit"], ["backup", "file"], ["keys", "list"], ["erase", "--roll", "x"]]
)
def test_a_command_in_the_wrong_folder_makes_no_database(make_app, command):
    node = make_app()
    assert "There is no database" in node.refusal(*command)
    assert list(node.folder.iterdir()) == []


def test_making_a_key_says_when_it_starts_a_new_log(make_app):
    app = make_app()
    first, second = (app.run("keys", "create", name) for name in ("one", "two"))
    assert f"new log in {app.data_dir}" in first.stderr
    assert "new log" not in second.stderr


def test_a_port_in_the_environment_opens_nothing_and_no_file_is_left_at_home(
    make_node, monkeypatch, tmp_path
):
    port = free_port()
    monkeypatch.setenv("PORT", str(port))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    make_node().start(workers=1)
    socket.create_server(("127.0.0.1", port)).close()  # Raises if the server has taken it.
    assert list((tmp_path / "home").iterdir()) == []


# `terning`, killed as it comes to sync a file or folder for the nth time.
KILLED_AT_SYNC = """
import itertools, os, sys
from terning.cli import main

fatal, calls, fsync = int(sys.argv.pop(1)), itertools.count(1), os.fsync
os.fsync = lambda file: os.kill(os.getpid(), 9) if next(calls) == fatal else fsync(file)
main()
"""


# The pending key and its name come before the commit, and the key's own name and the checkpoint after.
@pytest.mark.parametrize("sync", [1, 2, 3, 4])
def test_a_first_start_that_was_killed_needs_no_extra_step(new_app, make_node, sync):
    command = (sys.executable, "-c", KILLED_AT_SYNC, str(sync))
    doomed = make_node(new_app.database_url, data_dir=new_app.data_dir, command=command)
    assert doomed.run("migrate", check=False).returncode == -signal.SIGKILL
    assert new_app.start().client.roll()["seq"] == 1
    left = {path.name for path in new_app.data_dir.iterdir() if not path.name.startswith("terning.db")}
    assert left == {"signing.key", "checkpoint.json", "checkpoint.lock"}


def test_a_pending_key_is_taken_only_by_its_own_log(make_app):
    app, stranger = make_app(), make_app()
    first, _ = app.run("migrate").stdout, stranger.run("migrate")
    pending = app.data_dir / "signing.key.pending"
    own = (app.data_dir / "signing.key").rename(app.folder / "own")
    (stranger.data_dir / "signing.key").rename(pending)
    assert "is missing" in app.refusal("migrate")
    own.replace(pending)
    assert app.run("migrate").stdout == first
