"""`exchange` gives the same on both kinds of database, and is all or nothing."""

from contextlib import closing

import pytest
from sqlalchemy import (
    Boolean,
    Column,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    bindparam,
    delete,
    exc,
    select,
    text,
    tuple_,
    update,
)

from terning.db import open_database
from terning.db.statements import Insertion, Statement, run_together
from terning.errors import UnavailableError

things = Table(
    "things",
    MetaData(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("key", LargeBinary),
    Column("name", Text),
    Column("shown", Boolean),
)
ALL = Statement(select(things).order_by(things.c.number))
ROWS = [(1, b"\0'", "Åse'); --%s", True), (2, b"\xff", None, False)]
FILL = Insertion(things, [dict(zip(things.c.keys(), row, strict=True)) for row in ROWS])


@pytest.fixture
def store(request, database, tmp_path):
    address = f"sqlite:///{tmp_path}/things.db"
    if database == "postgres":
        address = request.getfixturevalue("postgres").new_database()
    with closing(open_database(address)) as opened:
        with opened.exclusive() as connection:
            things.create(connection)
        yield opened


def stored(store):
    with store.read() as connection:
        return run_together(connection, [ALL])[0]


def test_steps_run_in_order_and_give_their_rows(store):
    numbers = select(things.c.number)
    by_number = numbers.where(things.c.number.in_(bindparam("numbers", expanding=True)))
    by_pair = numbers.where(tuple_(things.c.key, things.c.shown).in_(bindparam("pairs", expanding=True)))
    steps = [
        (FILL, []),
        (Insertion(things, []), []),
        (ALL, ROWS),
        (Statement(by_number, {"numbers": [2, 3]}), [(2,)]),
        (Statement(by_number, {"numbers": []}), []),
        (Statement(by_pair, {"pairs": [(b"\xff", False), (b"\0'", False)]}), [(2,)]),
        (Statement(by_pair, {"pairs": []}), []),
        (Insertion(things, [{"number": 2, "name": "Bo"}], replace=True), []),
        (Statement(update(things), {"shown": True}), []),
        (Statement(delete(things).where(things.c.number > bindparam("last")), {"last": 0}), []),
    ]
    for _ in range(8):  # The driver prepares a statement that it has seen five times.
        with store.write() as connection:
            assert run_together(connection, [step for step, _ in steps[:-1]]) == [
                rows for _, rows in steps[:-1]
            ]
        assert stored(store) == [ROWS[0], (2, b"\xff", "Bo", True)]
        with store.write() as connection:
            assert run_together(connection, [steps[-1][0]], commit=True) == [[]]
        assert stored(store) == []


def test_a_write_that_fails_stores_nothing(store):
    with pytest.raises(exc.IntegrityError), store.write() as connection:
        run_together(connection, [FILL, FILL], commit=True)
    for first_statement in (
        lambda connection: run_together(connection, [FILL]),
        lambda connection: connection.execute(things.insert(), FILL.rows[0]),
        lambda connection: connection.execute(things.insert(), FILL.rows),
    ):
        with pytest.raises(ZeroDivisionError), store.write() as connection:
            _ = first_statement(connection), 1 / 0
    assert stored(store) == []


@pytest.mark.parametrize(
    ("sql", "raised"),
    [
        ("SELEC 1", exc.DBAPIError),
        ("SELECT nothing_such FROM things", exc.DBAPIError),
        ("SELECT * FROM misspelt", exc.DBAPIError),
        ("SELECT * FROM entries", UnavailableError),
    ],
)
def test_a_mistake_in_our_sql_is_no_outage_but_a_database_without_our_tables_is(store, sql, raised):
    with pytest.raises(raised), store.read() as connection:
        connection.execute(text(sql))
    with pytest.raises(raised), store.write() as connection:
        run_together(connection, [Statement(text(sql))])
