"""Changing the log's key, by the steps in docs/operations.md."""

import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from terning.ledger.keys import read_keys
from terning.tlog.notes import VerifierKey, note_text
from tests.support.client import expect
from tests.support.commands import invoke
from tests.support.evidence import export, records, sql, tables, verify
from tests.support.game import play
from tests.support.outlets import all_answers
from tests.support.programs import eventually, require
from tests.support.receiver import Receiver
from tests.support.two_step import finish

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
PLANNED, DROP_OLD, LEAKED = (), ("--drop-old",), ("--leaked",)
# `terning`, killed as it comes to sync for the nth time, or to rename the pending key file.
KILLED = """
import itertools, os, pathlib, sys
from terning.cli import main

fatal, calls, fsync = sys.argv.pop(1), itertools.count(1), os.fsync
os.fsync = lambda file: os.kill(os.getpid(), 9) if str(next(calls)) == fatal else fsync(file)
if fatal == "rename":
    pathlib.Path.rename = lambda *_: os.kill(os.getpid(), 9)
main()
"""


def key_file(node):
    return node.data_dir / "signing.key"


def rekey(nodes, *options):
    """Stop all, change the key on the first, copy its file and start. Returns the key that was printed."""
    for node in reversed(nodes):
        node.stop()
    key = nodes[0].run("rekey", *options).stdout.strip()
    for node in nodes[1:]:
        shutil.copy(key_file(nodes[0]), key_file(node))
    for node in nodes:
        node.start()
    return key


def listed(node):
    return node.client.read("/v1/log")["keys"]


def verdicts(node, evidence, key):
    """Whether the Python and the JavaScript verifier accept it."""
    path = node.folder / "evidence"
    path.write_bytes(evidence)
    in_node = subprocess.run([require("node", "nodejs"), ROOT / "benchmarks/verify.mjs", path, key])
    return [not invoke(node, "verify", path, "--key", key, check=False).returncode, not in_node.returncode]


def signers(text):
    """The ids of the keys that have a signature anywhere in the text."""
    return set(re.findall(r"(?:—|\\u2014) terning/\w+ ([\w+/]{5})", text))


def by_name(owner):
    rolls = [roll["id"] for roll in owner.history(player="Rød")]
    return rolls, owner.read(f"{owner.path}/stats", player="Rød")


def retry(red):
    return expect(red.post(f"{red.path}/rolls", key="turn 1", notation="5d6 # turn 1", max_throws=3), 201)


def empty_database(node, make_app):
    """A new node with no log, and with this one's key file."""
    copy = make_app()
    copy.data_dir.mkdir()
    shutil.copy(key_file(node), key_file(copy))
    return copy


@pytest.fixture
def pair(new_app, make_app):
    """Two nodes on one database, each with its own key file and checkpoint."""
    second = make_app(new_app.start().database_url)
    second.data_dir.mkdir()
    shutil.copy(key_file(new_app), key_file(second))
    return new_app, second.start()


def test_a_game_goes_on_across_a_planned_change_and_a_leak(pair):
    one, two = pair
    game, first = play(one), one.key
    room, saved = game.owner.room, export(one.client, game.owner.room)
    cursor = game.site.read("/v1/changes", limit=1000)["cursor"]

    second = rekey(pair, *PLANNED)
    rolled = [game.red.on(two).roll()["id"]]
    assert listed(one) == listed(two) == [second, first]
    for key in (first, second):
        assert verdicts(two, export(two.client, room), key) == [True, True]
    two.run("audit")
    thief, named = read_keys(key_file(one)).signing, by_name(game.owner.on(one))

    assert one.client.get("/readyz").ok  # It looks at the log, as it would within a second.
    third = rekey(pair, *LEAKED)
    assert listed(one) == listed(two) == [third]
    owner, red = game.owner.on(two), game.red.on(two)
    assert by_name(owner) == named
    assert retry(red)["id"] == game.first["id"]
    rolled.append(finish(red, game.opened, game.seeds)["id"])
    changes = two.client.with_token(game.site.token).read("/v1/changes", after=cursor)["data"]
    assert [change["data"]["id"] for change in changes] == rolled
    exported = export(one.client, room)
    assert verdicts(one, exported, third) == [True, True]
    assert verdicts(one, saved, first) == [True, True]

    lines = [json.loads(line) for line in exported.splitlines()]
    for place, field in ((0, "receipt"), (-1, "seal"), (-1, "checkpoint")):
        forged = [dict(line) for line in lines]
        forged[place][field] = thief.sign(note_text(lines[place][field]))
        assert verdicts(one, "\n".join(map(json.dumps, forged)).encode(), third) == [False, False]

    site = two.client.with_token(game.site.token)
    public = ("/v1/log", "/v1/log/checkpoint", "/v1/log/entries", "/v1/changes", "/v1/rooms/lobby/export")
    served = all_answers(owner, room) + "".join(site.get(path).text for path in public)
    assert len(signers(served)) == 1
    for receipt in site.read("/v1/log/entries", limit=1000)["entries"]:
        VerifierKey.decode(third).open(receipt)
    for node in pair:
        node.run("audit")


def test_old_keys_sign_until_they_are_dropped(new_app):
    new_app.start().client.roll()
    keys = [new_app.key]
    for _ in range(4):
        keys.insert(0, rekey([new_app]))
    assert listed(new_app) == keys
    assert verify(new_app, export(new_app.client, "lobby"), keys[-1])
    assert "--drop-old" in new_app.refusal("rekey")
    for _ in range(2):
        assert rekey([new_app], *DROP_OLD) == keys[0]
        new_app.client.roll()
    assert listed(new_app) == keys[:1]
    assert len(signers(export(new_app.client, "lobby").decode())) == 1
    new_app.run("audit")
    with sql(new_app) as connection, pytest.raises(Exception, match="never changed"):
        connection.execute("UPDATE entries SET seq = seq")


@pytest.mark.parametrize("change", [PLANNED, DROP_OLD, LEAKED])
def test_a_node_with_the_old_file_neither_writes_nor_seals(pair, change, caplog):
    one, two = pair
    rekey(pair)
    one.client.roll()
    new = one.run("rekey", *change).stdout.strip()
    for node in pair:
        expect(node.client.post("/v1/rolls", notation="2d6"), 503)
        expect(node.client.get("/v1/rooms/lobby/export"), 503)
        expect(node.client.get("/readyz"), 503)
        assert node.key == new
    assert "After `terning rekey`" in caplog.text
    for command in ("migrate", "audit", "rekey"):
        assert "from the node where it ran" in two.refusal(command)


def test_a_checkpoint_from_before_the_change_still_guards(pair):
    one, two = pair
    two.client.roll()
    with sql(one) as connection:
        older = connection.execute("SELECT size, checkpoint FROM log").fetchone()
    two.client.roll()
    two.stop()
    rekey([one])
    rekey([one], *LEAKED)
    one.stop()
    shutil.copy(key_file(one), key_file(two))
    two.run("audit")
    with sql(one) as connection:
        signed = read_keys(key_file(one)).signing.sign(note_text(older[1]))
        connection.execute(f"UPDATE log SET size = {older[0]}, checkpoint = '{signed}'")
    assert "does not extend" in two.refusal("migrate")


def test_a_new_key_signs_nothing_that_is_in_doubt(pair):
    one, two = pair
    one.client.roll()
    one.stop()
    two.client.roll()  # As a thief would, with the key and the database.
    two.stop()
    before = tables(one), key_file(one).read_bytes()
    assert "--trust-unseen" in one.refusal("rekey", *LEAKED)
    with sql(one) as connection:
        connection.execute("UPDATE rolls SET highest = highest + 1")
        assert "The key is unchanged, since the audit failed" in one.refusal("rekey")
        connection.execute("UPDATE rolls SET highest = highest - 1")
        with pytest.raises(Exception, match="never changed"):
            connection.execute("UPDATE entries SET seq = seq")
    assert (tables(one), key_file(one).read_bytes()) == before
    assert rekey(pair, *LEAKED, "--trust-unseen") == two.key


def test_a_leak_changes_the_secret_of_tokens(new_app):
    def make_room():
        return new_app.client.post("/v1/rooms", key="a key that nobody would guess, 1234567890")

    new_app.start()
    token = expect(make_room(), 201)["owner_token"]
    rekey([new_app])
    assert expect(make_room(), 201)["owner_token"] == token
    rekey([new_app], *LEAKED)
    assert token not in make_room().text
    expect(make_room(), 409)


def test_a_webhook_keeps_its_secret_until_a_leak(node):
    with Receiver() as receiver:
        site = node.start(workers=1).new_site()
        receiver.subscribe(node, site).start()
        owner = site.new_room()
        node.stop()
        invoke(node, "rekey")
        owner.on(node.start(workers=1)).roll()
        receiver.wait_for(1)
        node.stop()
        invoke(node, "rekey", *LEAKED)
        owner.on(node.start(workers=1)).roll()
        eventually(lambda: "status 401" in invoke(node, "keys", "list").stdout, "the old secret to fail")
        receiver.subscribe(node, site)
        assert [change["data"]["seq"] for change in receiver.wait_for(2)] == [1, 2]


def test_backups_from_before_each_change_restore_with_todays_file(new_app, make_app):
    game = play(new_app.start())
    named = by_name(game.owner)
    new_app.run("backup", "first.gz")
    new_app.run("restore", "--in-place")  # Its entry holds a checkpoint that only the first key signed.
    rekey([new_app])
    planned = empty_database(new_app, make_app)
    planned.run("restore", new_app.folder / "first.gz")
    assert listed(planned.start()) == listed(new_app)
    new_app.run("backup", "second.gz")
    third = rekey([new_app], *LEAKED)
    new_app.run("backup", "third.gz")
    assert "not the backup's" in planned.refusal("restore", new_app.folder / "third.gz")

    for backup, options in (("first.gz", ["--trust-unseen"]), ("second.gz", []), ("third.gz", [])):
        copy = empty_database(new_app, make_app)
        if options:
            assert "--trust-unseen" in copy.refusal("restore", new_app.folder / backup)
        copy.run("restore", new_app.folder / backup, *options)
        assert listed(copy.start()) == [third]
        assert by_name(game.owner.on(copy)) == named
        assert retry(game.red.on(copy))["id"] == game.first["id"]
        assert verdicts(copy, export(copy.client, "lobby"), third) == [True, True]
        copy.run("audit")


def test_a_database_that_went_back_to_the_old_key_is_signed_again(make_app):
    app = make_app().start()
    app.client.roll()
    with sql(app) as connection:
        connection.execute(f"VACUUM INTO '{app.folder / 'copy.db'}'")
    new = rekey([app], *LEAKED)
    app.client.roll()
    app.stop()
    app.settings["database_url"] = f"sqlite:///{app.folder / 'copy.db'}"
    assert "from before the `terning rekey`" in app.refusal("migrate")
    app.run("restore", "--in-place")
    exported = export(app.start().client, "lobby")
    assert verify(app, exported, new)
    assert VerifierKey.decode(new).open(json.loads(records(exported)[1]["body"])["lost_checkpoint"])


def test_a_lost_key_loses_no_game(pair, make_app):
    one, two = pair
    game = play(one)
    named, cursor = by_name(game.owner), game.site.read("/v1/changes")["cursor"]
    one.run("backup", "first.gz")
    rekey(pair)
    for node in pair:
        node.stop()
        key_file(node).unlink()
    assert "terning rekey --leaked" in one.refusal("rekey")
    done = one.run("rekey", *LEAKED)
    assert "idempotency keys and cursors are void" in done.stderr
    shutil.copy(key_file(one), key_file(two))

    restored, from_nothing = empty_database(one, make_app), make_app()
    restored.run("restore", one.folder / "first.gz")
    assert "There is a key file" in restored.refusal("restore", one.folder / "first.gz", "--lost-key")
    assert "--trust-unseen" in from_nothing.refusal("restore", one.folder / "first.gz", "--lost-key")
    said = from_nothing.run("restore", one.folder / "first.gz", "--lost-key", "--trust-unseen").stdout
    for node, printed in ((two, done.stdout), (restored, done.stdout), (from_nothing, said)):
        owner = game.owner.on(node.start())
        assert node.key in printed
        assert by_name(owner) == named
        assert node.client.with_token(game.site.token).get("/v1/changes", after=cursor).status_code == 422
        finish(game.red.on(node), game.opened, game.seeds)
        assert owner.erase(player="Rød")["rolls"] == len(named[0])
        assert verify(node, export(node.client, owner.room))
        node.run("audit")


@pytest.mark.parametrize("release", ["v1", "v2"])
@pytest.mark.parametrize("is_lost", [False, True])
def test_an_earlier_releases_log_takes_a_new_key(new_app, release, is_lost):
    folder = ROOT / "tests/releases" / release
    new_app.data_dir.mkdir()
    shutil.copy(folder / "signing.key", key_file(new_app))
    new_app.run("restore", folder / "backup.gz")
    if is_lost:
        key_file(new_app).unlink()
    key = rekey([new_app], *(LEAKED if is_lost else PLANNED))
    assert verify(new_app, export(new_app.client, "lobby"), key)
    new_app.run("audit")


# The pending file and its name come before the commit, and the key's own name and the checkpoint after.
@pytest.mark.parametrize(
    ("change", "sync"),
    [(PLANNED, 1), (PLANNED, 2), (PLANNED, "rename"), (PLANNED, 3), (DROP_OLD, "rename"), (LEAKED, "rename")],
)
def test_a_killed_rekey_leaves_one_key_and_can_be_run_again(new_app, make_node, change, sync):
    new_app.start().client.roll()
    before = rekey([new_app])
    new_app.stop()
    command = (sys.executable, "-c", KILLED, str(sync))
    doomed = make_node(new_app.database_url, data_dir=new_app.data_dir, command=command)
    assert doomed.run("rekey", *change, check=False).returncode == -signal.SIGKILL
    if sync != "rename":
        assert (new_app.start().key == before) == (sync < 3)
        new_app.client.roll()
    key = rekey([new_app], *change)
    assert (key == before) == (change == DROP_OLD)
    assert len(listed(new_app)) == (1 if change else 4 if sync == 3 else 3)
    assert verify(new_app, export(new_app.client, "lobby"), key)
    assert not list(new_app.data_dir.glob("signing.key.*"))
