"""The work that queries take, counted by the databases themselves and not by a clock."""

import sqlite3
from contextlib import closing, contextmanager

from sqlalchemy import Engine, event

from terning.db import open_database
from terning.feeds import webhooks
from terning.ledger.chains import LOBBY_ROOM
from terning.rolls.filters import RollFilter, count_rolls, match_rolls
from tests.support.evidence import sql
from tests.support.game import play

OTHERS = 30_000


def add_rows(connection, start, count, values_by_table):
    """A row in each table for each number `i`."""
    numbers = (
        f"WITH RECURSIVE n(i) AS (SELECT {start} UNION ALL SELECT i + 1 FROM n WHERE i < {start + count - 1})"
    )
    for table, values in values_by_table.items():
        connection.execute(f"{numbers} INSERT INTO {table} SELECT {values} FROM n")


def add_entries_of_another_site(connection, start, count):
    """Rolls with no content, each in a room of its own. Every tenth counts as an erasure."""
    values = {
        "rooms (number, id, created_at, site_key)": "i, 'room' || i, 0, 'other'",
        "chains (room, last_seq, head)": "i, 1, ''",
        "entries": "i, i, 1, '', '', ''",
        "texts (log_index)": "i",
        "rolls (log_index, room, seq, created_at, id)": "i, i, 1, 0, 'roll' || i",
        "site_entries": "'other', i, CASE WHEN i % 10 = 0 THEN true END",
    }
    add_rows(connection, start, count, values)


@contextmanager
def noting_queries():
    queries = []

    def note(_connection, _cursor, statement, values, *_):
        queries.append((statement, values))

    event.listen(Engine, "before_cursor_execute", note)
    try:
        yield queries
    finally:
        event.remove(Engine, "before_cursor_execute", note)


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
    with closing(open_database(new_app.database_url)) as database, noting_queries() as queries:
        page = site.read("/v1/changes", limit=5)
        for _ in range(2):
            page = site.read("/v1/changes", after=page["cursor"])
        with database.read() as connection:
            [webhook] = webhooks.read_active(connection)
            webhooks.read_held(connection, webhooks.Lease(webhook.site_key, "", 0, 0))
            webhooks.read_backlogs(connection)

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


def test_a_ref_a_parent_or_a_turn_is_found_without_walking_the_room(new_app):
    new_app.run("migrate")
    with sql(new_app) as connection:
        values = {
            "entries": "i, 0, i, '', '', ''",
            "texts (log_index, text)": "i, ''",
            "rolls (log_index, room, seq, created_at, id)": "i, 0, i, 0, 'roll' || i",
        }
        add_rows(connection, 1, OTHERS, values)
        connection.execute("UPDATE rolls SET parent = seq - 1, turn = seq - 1 WHERE seq % 2 = 0")
        if not isinstance(connection, sqlite3.Connection):  # A server's SQLite has no statistics.
            connection.execute("ANALYZE")
    wanted = [
        {"ref_key": b"none"},
        {"parent": 15_001},
        {"turn": 15_001, "with_text": True},
        {"hidden_up_to": 15_002},
    ]
    with closing(open_database(new_app.database_url)) as database, database.read() as connection:
        for each, seqs in zip(wanted, ([], [15_002], [15_001, 15_002], [15_001, 15_002]), strict=True):
            criteria = RollFilter(LOBBY_ROOM, before=OTHERS + 1, **each)
            with noting_queries() as queries:
                assert [match.seq for match in match_rolls(connection, criteria, 101)] == seqs
                assert count_rolls(connection, criteria) == len(seqs)
                assert not match_rolls(connection, criteria._replace(ascending=False, before=15_001), 1)
            with sql(new_app) as plain:
                assert max(work(plain, *query) for query in queries) < 2_000, each
