"""A database that another Alembic application uses too."""

import pytest
from alembic.config import Config
from alembic.script import ScriptDirectory

from terning.db import open_database, schema
from tests.support.client import expect
from tests.support.evidence import sql, tables

SHARED = "CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)"


def run_sql(app, *statements):
    app.data_dir.mkdir(exist_ok=True)
    with sql(app) as connection:
        for statement in statements:
            connection.execute(statement)


def test_the_migrations_file_names_are_their_revisions():
    config = Config()
    config.set_main_option("script_location", "terning_migrations:")
    newest_first = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    assert newest_first == schema.REVISIONS[::-1]


@pytest.mark.parametrize("revision", ["3f2a9c1b7d10", "0001"])
def test_another_applications_revision_is_left_alone(new_app, revision):
    run_sql(new_app, SHARED, f"INSERT INTO alembic_version VALUES ('{revision}')")
    for command in (["backup", "backup.gz"], ["audit"], ["keys", "list"]):
        assert "holds no log" in new_app.refusal(*command)
    assert new_app.start().client.roll()["seq"] == 1
    new_app.run("migrate")
    assert tables(new_app)["alembic_version"] == [(revision,)]


@pytest.mark.parametrize("others", [[], [("3f2a9c1b7d10",)]])
def test_release_1s_revision_is_taken_over(new_app, others):
    new_app.data_dir.mkdir()
    database = open_database(new_app.database_url)
    with database.exclusive() as connection:
        schema.upgrade(connection, "0001")
    database.close()
    rows = (f"INSERT INTO alembic_version VALUES ('{revision}')" for (revision,) in [("0001",), *others])
    run_sql(new_app, "DROP TABLE terning_version", SHARED, *rows)
    new_app.run("migrate")
    after = tables(new_app)
    assert after["terning_version"] == [(schema.REVISIONS[-1],)]
    assert after.get("alembic_version") == (others or None)


def test_a_table_name_that_is_taken_is_named_and_nothing_is_made(new_app):
    run_sql(new_app, "CREATE TABLE log (line TEXT)")
    line = new_app.refusal("migrate")
    assert "of its own" in line
    assert "log" in line
    assert list(tables(new_app)) == ["log"]


def test_a_query_that_does_not_fit_the_schema_is_our_fault_and_no_outage(new_app):
    roll = new_app.start().client.roll()
    run_sql(new_app, "ALTER TABLE entries RENAME COLUMN receipt TO renamed")
    expect(new_app.client.get(f"/v1/rolls/{roll['id']}"), 500)
    expect(new_app.client.post("/v1/rolls", notation="2d6"), 500)


def test_a_schema_of_its_own_keeps_terning_clear_of_another_applications_tables(address, reached, make_app):
    run_sql(make_app(address), "CREATE TABLE rooms (floor INTEGER)", "CREATE SCHEMA dice")
    role = f"ROLE terning IN DATABASE {address.rpartition('/')[2]}"  # Other tests share the role.
    run_sql(make_app(address), f"ALTER {role} SET search_path = dice")
    app = make_app(reached).start()
    assert app.client.new_room().roll()["seq"] == 1
    assert app.client.get("/readyz").ok
    app.run("backup", "backup.gz")
    run_sql(make_app(address), f"ALTER {role} RESET search_path")
    assert tables(make_app(address)) == {"rooms": []}
