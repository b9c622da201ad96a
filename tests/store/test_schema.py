from contextlib import closing

from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from terning.db import open_database
from terning.db.tables import metadata
from terning_migrations import VERSION_TABLE
from tests.support.commands import invoke
from tests.support.evidence import sql


def test_the_migrations_build_the_tables_that_the_code_expects(new_app):
    assert new_app.run("migrate").stdout == new_app.run("migrate").stdout
    with closing(open_database(new_app.database_url)) as database, database.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []


def test_a_database_from_a_newer_release_is_refused(new_app, make_node):
    new_app.run("migrate")
    node = make_node(**new_app.shared)
    with sql(node) as connection:
        connection.execute("UPDATE terning_version SET version_num = '9999'")
    assert "newer release" in node.refusal("serve", "--port", 0)
    for command in (["migrate"], ["audit"], ["backup", "backup"], ["keys", "list"]):
        assert "newer release" in new_app.refusal(*command)


def test_nodes_that_start_at_once_on_an_empty_database_make_one_log(node, make_node, tmp_path):
    node.data_dir.mkdir()
    nodes = [make_node(node.database_url, signing_key_file=tmp_path / "shared.key") for _ in range(3)]
    for each in nodes:
        each.launch(workers=1)
    assert [each.wait_until_ready().client.roll()["seq"] for each in nodes] == [1, 2, 3]
    assert len({each.key for each in nodes}) == 1
    invoke(nodes[0], "audit")


def test_the_key_and_the_database_are_for_their_owner_alone(make_node):
    node = make_node().start(workers=1)
    node.client.roll()
    assert {
        path.name: path.stat().st_mode & 0o077
        for path in node.data_dir.iterdir()
        if path.stat().st_mode & 0o077
    } == {}
    assert {"signing.key", "terning.db"} <= {path.name for path in node.data_dir.iterdir()}
