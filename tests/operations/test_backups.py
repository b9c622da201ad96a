import gzip
import json
import resource
import shutil
import subprocess
import zlib

import pytest

from terning.admin.backup import MAX_ROW_BYTES
from tests.support.app import App
from tests.support.client import expect
from tests.support.commands import invoke
from tests.support.crowd import Crowd
from tests.support.evidence import export, kind, records, sql, verify
from tests.support.game import play
from tests.support.node import TERNING
from tests.support.receiver import Receiver
from tests.support.two_step import finish


@pytest.fixture
def other_kind(database, postgres, tmp_path):
    """The address of an empty database of the other kind."""
    return postgres.new_database() if database == "sqlite" else f"sqlite:///{tmp_path / 'other.db'}"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A stopped node, with a backup in its folder."""
    with App(tmp_path_factory.mktemp("source")) as node:
        play(node.start())
    node.run("backup", "backup.gz")
    return node


@pytest.fixture
def target(source, new_app):
    """A new node that has the source's key."""
    new_app.settings["signing_key_file"] = source.data_dir / "signing.key"
    return new_app


def restores(node):
    lobby = records(export(node.client, "lobby"))
    return [json.loads(record["body"]) for record in lobby if kind(record) == "restore"]


def test_a_backup_under_load_goes_into_the_other_kind_of_database(node, make_app, other_kind):
    game = play(node.start(workers=1))
    before, old_proof = game.owner.history(), game.red.read(f"/v1/rolls/{game.first['id']}/proof")
    with Crowd(node) as crowd:
        crowd.wait_for(20)
        sure = dict(crowd.acknowledged)
        invoke(node, "backup", "backup.gz")
        crowd.wait_for(5)
    assert (node.folder / "backup.gz").stat().st_mode & 0o777 == 0o600
    port, last_checkpoint = node.port, node.client.read("/v1/log")["checkpoint"]
    node.stop()
    second = make_app(other_kind)
    shutil.copytree(node.data_dir, second.data_dir)

    node.settings["database_url"] = other_kind
    assert "Repeat any erasures and revocations" in invoke(node, "restore", "backup.gz").stdout
    node.start(workers=1, port=port)
    assert [restore["lost_checkpoint"] for restore in restores(node)] == [last_checkpoint]
    assert game.owner.history() == before
    kept = crowd.owner.history()
    assert all(roll in kept for roll in sure.values())
    assert [roll["seq"] for roll in kept] == list(range(1, len(kept) + 1))

    assert verify(node, old_proof)
    invoke(node, "verify", game.first["url"], "--key", node.key, "--since", node.folder / "evidence")
    assert game.site.read("/v1/rooms")["data"][0]["name"] == "Fredag på loftet"
    replay = game.red.post(f"{game.red.path}/rolls", key="turn 1", notation="5d6 # turn 1", max_throws=3)
    assert expect(replay, 201) == game.first
    assert finish(game.red, game.opened, game.seeds)["status"] == "done"
    expect(game.gone.get(game.gone.path), 401)
    # Another node, which had seen more, starts afresh from the restore entry.
    assert game.red.on(second.start()).roll()["seq"] == len(before) + 1
    invoke(node, "audit")


def test_a_move_that_loses_nothing_logs_no_restore(new_app, other_kind):
    play(new_app.start())
    log = new_app.client.read("/v1/log")
    new_app.stop()
    backup = subprocess.run([*TERNING, "backup", "-"], env=new_app.variables, capture_output=True, check=True)
    new_app.settings["database_url"] = other_kind
    subprocess.run([*TERNING, "restore", "-"], env=new_app.variables, input=backup.stdout, check=True)
    assert new_app.start().client.read("/v1/log") == log


def test_a_new_data_folder_cannot_vouch_for_a_backup(source, target):
    target.run("migrate", "--new-log")  # A log that nobody has used is as good as none.
    target.run("restore", source.folder / "backup.gz")
    assert "not empty" in target.refusal("restore", source.folder / "backup.gz")
    assert [restore["lost_checkpoint"] for restore in restores(target.start())] == [None]


def test_a_bad_backup_restores_nothing(source, target):
    packed = (source.folder / "backup.gz").read_bytes()
    plain = gzip.decompress(packed)
    for content, cause in (
        (b"", "not a backup"),
        (plain, "not a backup"),
        (gzip.compress(b"[1]\n"), "not a backup"),
        (gzip.compress(plain.replace(b'"schema":"', b'"schema":"9')), "newer release"),
        (packed[: len(packed) // 2], "cut short"),
        (packed[:-8] + bytes(8), "damaged"),
        (gzip.compress(plain[: plain.rindex(b"\n[") + 1]), "cut short"),
        (gzip.compress(plain.replace(b'\\"total\\":', b'\\"total\\":1', 1)), "stored results"),
    ):
        (target.folder / "bad.gz").write_bytes(content)
        assert cause in target.refusal("restore", "bad.gz")
    assert "Rolls: 21" in target.run("restore", source.folder / "backup.gz").stdout


def test_a_restore_needs_the_backups_own_key(source, make_app):
    node = make_app()
    assert "is missing" in node.refusal("restore", source.folder / "backup.gz")
    node.run("migrate")
    assert "not the backup's" in node.refusal("restore", source.folder / "backup.gz")


def test_a_backup_replaces_an_earlier_one_and_nothing_else(source):
    for _ in range(2):
        source.run("backup", "again.gz")
    for precious in ("terning.db", "signing.key"):
        assert "left alone" in source.refusal("backup", source.data_dir / precious)
    assert "no folder" in source.refusal("backup", "missing/backup.gz")


@pytest.mark.slow
def test_a_restore_owns_up_to_each_lost_write_that_added_no_entry(make_app):
    app = make_app().start()
    site, owner = app.new_site(), app.client.new_room()
    game = site.new_room()
    player, _ = game.new_player("Bo"), game.new_player("Never rolled")
    game.roll()
    size = app.client.read("/v1/log")["size"]
    for what, write in {
        "room": app.client.new_room,
        "player": lambda: game.new_player("Cleo"),
        "revocation": lambda: game.delete(f"{game.path}/players/{player.id}").raise_for_status(),
        "erasure": lambda: game.erase(player="Never rolled"),
        "rename": lambda: owner.update(name="Loftet"),
        "members only": lambda: owner.update(members_only=True),
        "owner's token": lambda: app.run("keys", "owner-token", owner.room),
        "site key": lambda: app.new_site("another"),
        "webhook": lambda: app.run("keys", "webhook", site.token, "http://127.0.0.1:9/never-served"),
    }.items():
        app.run("backup", "backup.gz")
        write()
        app.run("keys", "list")  # Saves the checkpoint, as a server does within a second.
        copy = make_app(signing_key_file=app.data_dir / "signing.key")
        copy.data_dir.mkdir()
        shutil.copy(app.data_dir / "checkpoint.json", copy.data_dir)
        assert "admits" in copy.run("restore", app.folder / "backup.gz").stdout, what
    assert app.client.read("/v1/log")["size"] == size
    changes = copy.start().client.with_token(site.token).read("/v1/changes")["data"]
    assert changes[-1]["type"] == "log.restored"


def test_a_webhooks_progress_since_the_backup_is_no_loss(make_node):
    node = make_node().start(workers=1)
    site = node.new_site()
    with Receiver() as receiver:
        receiver.subscribe(node, site)
        site.new_room().roll()
        invoke(node, "backup", "backup.gz")
        receiver.start().wait_for(1)
        node.stop()
    node.settings["database_url"] = f"sqlite:///{node.folder / 'moved.db'}"
    assert "no restore entry" in invoke(node, "restore", "backup.gz").stdout


def test_every_restore_pauses_the_webhooks_and_says_how_to_resume(new_app, other_kind):
    site = new_app.run("keys", "create", "site").stdout.strip()
    new_app.run("keys", "webhook", site, "http://127.0.0.1:9/never-served")
    new_app.run("backup", "backup.gz")
    new_app.settings["database_url"] = other_kind
    for how, admission in (("backup.gz", "no restore entry"), ("--in-place", "admits")):
        told = new_app.run("restore", how).stdout
        assert admission in told
        assert "Paused 1 webhook," in told
        assert "`terning keys webhook --resume`" in told
        with sql(new_app) as connection:
            assert connection.execute("SELECT paused FROM webhooks").fetchall() == [(True,)]
            connection.execute("UPDATE webhooks SET paused = false")


def test_the_largest_rolls_are_far_below_the_limit_on_a_line(make_app):
    app = make_app().start()
    for notation, rounds in (("1000d10000rr<9901", 1), ("1000d100!>1", 1), ("100d10000*1000000", 10_000)):
        app.client.roll(notation, rounds=rounds, strict=False)
    app.run("backup", "backup.gz")
    with gzip.open(app.folder / "backup.gz") as lines:
        assert 100_000 < max(map(len, lines)) < MAX_ROW_BYTES / 16
    copy = make_app(signing_key_file=app.data_dir / "signing.key")
    assert "Rolls: 3" in copy.run("restore", app.folder / "backup.gz").stdout


def test_a_file_that_expands_enormously_is_refused_in_little_memory(source, make_node):
    node = make_node(signing_key_file=source.data_dir / "signing.key")
    plain = gzip.decompress((source.folder / "backup.gz").read_bytes())
    header = gzip.compress(plain[: plain.index(b"\n") + 1])
    two_gigabytes = gzip.compress(b"a" * 10_000_000) * 200

    def refusal(command, content):
        (node.folder / "big.gz").write_bytes(content)
        done = node.run(
            command,
            "big.gz",
            check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20)),
        )
        return done.stderr.splitlines()[-1]

    assert "not a backup" in refusal("restore", two_gigabytes)
    assert "more than 16 MB" in refusal("restore", header + two_gigabytes)
    assert "damaged" in refusal("restore", header + gzip.compress(b"[" + b"{}," * 5_000_000 + b"{}]\n"))
    node.settings.update(source.shared)
    assert "left alone" in refusal("backup", two_gigabytes)


def test_packed_results_that_expand_enormously_fail_the_audit(make_app):
    app = make_app().start()
    app.client.roll()
    with sql(app) as connection:
        connection.execute("UPDATE rolls SET packed_results = ?", [zlib.compress(bytes(2 * MAX_ROW_BYTES))])
    assert "too large" in app.refusal("audit")
