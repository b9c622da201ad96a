"""The work that a site's changes take, counted by the databases themselves and not by a clock."""

import sqlite3

from sqlalchemy import Engine, event

from terning.db import open_database
from terning.feeds import webhooks
from tests.support.evidence import sql
from tests.support.game import play

OTHERS = 30_000


def add_entries_of_another_site(connection, start, count):
    """Rolls with no content, each in a room of its own. Every tenth counts as an erasure."""
    numbers = (
        f"WITH RECURSIVE n(i) AS (SELECT {start} UNION ALL SELECT i + 1 FROM n WHERE i < {start + count - 1})"
    )
    for table, values in {
        "rooms (number, id, created_at, site_key)": "i, 'room' || i, 0, 'other'",
        "chains (room, last_seq, head)": "i, 1, ''",
        "entries": "i, i, 1, '', '', ''",
        "texts (log_index)": "i",
        "rolls (log_index, room, seq, created_at, id)": "i, i, 1, 0, 'roll' || i",
        "site_entries": "'other', i, CASE WHEN i % 10 = 0 THEN true END",
    }.items():
        connection.execute(f"{numbers} INSERT INTO {table} SELECT {values} FROM n")


def work(connection, statement, values):
    """SQLite's steps, or the rows that Postgres handles."""
    if isinstance(connection, sqlite3.Connection):
        steps = []
        connection.set_progress_handler(lambda: steps.append(1), 1)
        connection.execute(statement, values).fetchall()
        return len(steps)

    def rows(plan):
        own = (plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)) * plan["Actual Loops"]
        return own + sum(map(rows, plan.get("Plans", ())))

    [[[explained]]] = connection.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {statement}", values)
    return rows(explained["Plan"])


def test_no_query_for_a_site_reads_the_entries_of_others_or_all_its_own(new_app):
    site = play(new_app.start()).site
    new_app.run("keys", "webhook", site.token, "http://127.0.0.1/never-served")
    queries, database = [], open_database(new_app.database_url)

    def note(_connection, _cursor, statement, values, *_):
        queries.append((statement, values))

    event.listen(Engine, "before_cursor_execute", note)
    try:
        page = site.read("/v1/changes", limit=5)
        for _ in range(2):
            page = site.read("/v1/changes", after=page["cursor"])
        with database.read() as connection:
            [webhook] = webhooks.read_active(connection)
            webhooks.read_held(connection, webhooks.Lease(webhook.site_key, "", 0, 0))
            webhooks.read_backlogs(connection)
    finally:
        event.remove(Engine, "before_cursor_execute", note)
        database.close()

    assert sum("site_entries" in statement for statement, _ in queries) == 8
    new_app.stop()
    with sql(new_app) as connection:
        add_entries_of_another_site(connection, 1_000, OTHERS)
        connection.execute("ANALYZE")
        assert max(work(connection, *query) for query in queries) < 2_000

        own = f"site_key = '{webhook.site_key}', retracts = NULL"
        connection.execute(f"UPDATE site_entries SET {own} WHERE site_key = 'other'")
        # A server's SQLite has no statistics, and its planner then likes the primary key best.
        connection.execute(
            "ANALYZE" if not isinstance(connection, sqlite3.Connection) else "DROP TABLE sqlite_stat1"
        )
    with sql(new_app) as connection:
        for_retractions = [query for query in queries if "retracts" in query[0]]
        assert max(work(connection, *query) for query in for_retractions) < 2_000
