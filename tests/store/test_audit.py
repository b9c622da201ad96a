"""The operator's audit, on copies of one database that are each tampered with in one way."""

import shutil
import sqlite3
from contextlib import closing

import psycopg
import pytest

from terning.admin.audit import audit
from terning.db import open_database
from terning.ledger.keys import read_keys
from terning.tlog.errors import AuditError
from tests.support.app import App
from tests.support.evidence import sql
from tests.support.game import play

# The game's room is number 1, and its first roll is entry 0.
TAMPERING = {
    "UPDATE rolls SET results = replace(results, '\"total\":', '\"total\":1') WHERE log_index = 0": "results",
    "UPDATE rolls SET totals = replace(totals, '7', '8')": "results",
    "UPDATE rolls SET highest = 7 WHERE log_index = 0": "results",
    "UPDATE rolls SET mean_total = 7 WHERE secret_seed IS NOT NULL": "result",
    "UPDATE rolls SET secret_seed = player_key WHERE secret_seed IS NOT NULL": "seed",
    "UPDATE rolls SET id = 'another' WHERE log_index = 0": "id",
    "UPDATE rolls SET created_at = created_at + 1": "time",
    "UPDATE rolls SET parent = NULL": "parent",
    "UPDATE rolls SET player_key = NULL": "player",
    "UPDATE rolls SET revealed_by = NULL": "reveal",
    "UPDATE rolls SET revealed_by = 4 WHERE room = 1 AND seq = 4": "reveal",
    "UPDATE rolls SET finished_by = NULL": "seed",
    "UPDATE rolls SET voided_by = voided_by + 1 WHERE voided_by > 0": "void",
    "UPDATE rolls SET voided_by = 1 WHERE log_index = 0": "void",
    "DELETE FROM voided_commits": "commits",
    "UPDATE rolls SET seq = 99 WHERE log_index = 0": "row is missing",
    "INSERT INTO rolls (log_index, room, seq, created_at, id) VALUES (2, 1, 99, 0, 'x')": "not have",
    "UPDATE rolls SET ref_key = NULL": "ref",
    "UPDATE rolls SET private_to = 'another' WHERE private_to IS NOT NULL": "privacy",
    "UPDATE rolls SET private_to = 'another' WHERE private_to IS NULL": "privacy",
    "UPDATE rolls SET seeded_by = NULL": "seed",
    "UPDATE rolls SET named_faces = NULL": "faces",
    "UPDATE chains SET stage = 'open' WHERE stage = 'closed'": "closed",
    "UPDATE chains SET stage = 'deleted' WHERE room = 1": "deleted",
    "DELETE FROM site_entries WHERE log_index = 2": "changes",
    "UPDATE site_entries SET retracts = NULL": "changes",
    "UPDATE site_entries SET retracts = true WHERE log_index = 2": "changes",
    "UPDATE site_entries SET retracts = false WHERE log_index = 2": "changes",
    "UPDATE texts SET text = replace(text, 'turn 1', 'turn 2')": "not what was signed",
    "UPDATE texts SET erased_by = NULL": "erasure",
    "DELETE FROM texts WHERE log_index = 0": "player",
    "UPDATE texts SET text = NULL, erased_by = 8 WHERE log_index = 0": "player",
    "UPDATE face_counts SET packed = substr(packed, 9) WHERE log_index = 0": "statistics",
    "UPDATE face_counts SET hidden = false": "statistics",
    "DELETE FROM face_counts WHERE log_index = 0": "statistics",
    "INSERT INTO face_counts SELECT log_index, false, '' FROM rolls WHERE mean_total IS NULL": "result",
    "UPDATE chains SET last_seq = last_seq + 1": "end of its chain",
    "UPDATE rooms SET id = 'moved' WHERE number = 1": "another room",
    "UPDATE log SET size = size + 1": "edge",
    "UPDATE log SET restores = 1": "restores",
    "UPDATE log SET checkpoint = replace(checkpoint, 'terning', 'Terning')": "checkpoint",
    "UPDATE entries SET body = replace(body, '5d6', '5d8')": "not what was signed",
    "UPDATE entries SET receipt = replace(receipt, 'hidden 1', 'hidden 0')": "tree",
    "UPDATE entries SET nodes = (SELECT nodes FROM entries WHERE log_index = 0) WHERE log_index = 2": "tree",
    "UPDATE entries SET seq = 9 WHERE log_index = 2": "another roll",
    "UPDATE entries SET room = 0 WHERE log_index = 4": "another room",
    "DELETE FROM entries WHERE log_index = 2": "missing",
}


@pytest.fixture(scope="module")
def original(request, database, tmp_path_factory):
    url = request.getfixturevalue("postgres").new_database() if database == "postgres" else None
    with App(tmp_path_factory.mktemp("original"), url) as node:
        play(node.start())
    return node


@pytest.fixture
def copy(request, database, original, make_app):
    postgres = request.getfixturevalue("postgres") if database == "postgres" else None
    node = make_app(postgres and postgres.new_database(template=original.database_url))
    shutil.copytree(original.data_dir, node.data_dir)
    return node


def tamper(node, statement):
    with sql(node) as connection:
        if isinstance(connection, sqlite3.Connection):
            connection.executescript("DROP TRIGGER entries_no_update; DROP TRIGGER entries_no_delete")
        else:
            connection.execute("DROP TRIGGER entries_are_final ON entries")
        assert connection.execute(statement).rowcount > 0


def assert_audit_finds(node, fault):
    key = read_keys(node.data_dir / "signing.key")
    with (
        closing(open_database(node.database_url)) as database,
        database.snapshot() as connection,
        pytest.raises(AuditError, match=fault),
    ):
        audit(connection, key, lambda _: None)


def test_an_honest_database_passes(copy):
    assert copy.run("audit").stdout == "The audit passed. Entries: 35. Rooms: 4. Rolls: 21. Restores: 0.\n"


@pytest.mark.parametrize("statement", ["DELETE FROM site_entries", "UPDATE site_entries SET retracts = NULL"])
def test_a_deletion_must_stay_among_its_sites_changes(new_app, statement):
    owner = new_app.start().new_site().new_room()
    owner.roll()
    owner.request("DELETE", owner.path)
    new_app.run("audit")
    with sql(new_app) as connection:
        connection.execute(statement)
    assert_audit_finds(new_app, "changes")


@pytest.mark.parametrize(("statement", "fault"), TAMPERING.items())
def test_each_tampering_is_found(copy, statement, fault):
    tamper(copy, statement)
    assert_audit_finds(copy, fault)


def test_the_command_names_the_room_and_the_roll(copy):
    tamper(copy, "UPDATE rolls SET highest = 7 WHERE log_index = 0")
    done = copy.run("audit", check=False)
    assert done.returncode == 1
    assert done.stderr.endswith(": roll 1: its stored results do not follow from its seeds.\n")


def test_triggers_refuse_to_change_or_remove_an_entry(database, copy):
    replacing = (
        "REPLACE INTO entries SELECT * FROM entries" if database == "sqlite" else "TRUNCATE entries CASCADE"
    )
    with sql(copy) as connection:
        for statement in (
            "UPDATE entries SET seq = seq",
            "DELETE FROM entries WHERE log_index = 2",
            replacing,
        ):
            with pytest.raises((sqlite3.IntegrityError, psycopg.IntegrityError), match="entries"):
                connection.execute(statement)
