import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import exc

from terning.db import open_database
from terning.errors import DeclinedError
from terning.ledger.guard import Guard
from terning.ledger.keys import read_keys
from terning.ledger.transaction import NoChange, Write
from terning.ledger.writer import Writer
from terning.rooms.manage import AddRoom
from tests.support.evidence import sql
from tests.support.programs import eventually


@pytest.fixture
def writer(new_app):
    new_app.run("migrate")
    key = read_keys(new_app.data_dir / "signing.key")
    with (
        closing(open_database(new_app.database_url)) as database,
        closing(Writer(database, key.signing, Guard(new_app.data_dir, key))) as writer,
    ):
        yield writer


class Then(Write):
    """Does `first`, and then calls `after` with the transaction."""

    def __init__(self, first, after):
        self.first, self.after = first, after

    def needs(self):
        return self.first.needs()

    def apply(self, transaction):
        self.first.apply(transaction)
        return self.after(transaction)


def commit_together(writer, writes):
    """Hold the writer up until all of them are waiting, in order. Returns their futures."""
    begun, go_on, futures = threading.Event(), threading.Event(), []
    with ThreadPoolExecutor(len(writes) + 1) as pool:
        pool.submit(writer.commit, Then(NoChange(None), lambda _: (begun.set(), go_on.wait())))
        begun.wait()
        for write in writes:
            futures.append(pool.submit(writer.commit, write))
            eventually(lambda: writer._waiting.qsize() == len(futures), "the write to queue")
        go_on.set()
    return futures


def decline(_transaction):
    raise DeclinedError


def stored_rooms(app):
    with sql(app) as connection:
        return list(connection.execute("SELECT number, id FROM rooms ORDER BY number"))


def test_all_that_waits_shares_one_transaction(writer):
    writes = [Then(NoChange(None), lambda transaction: transaction)] * 5
    futures = commit_together(writer, [*writes, Then(NoChange(None), decline)])
    assert len({id(future.result()) for future in futures[:-1]}) == 1


def test_a_write_that_declines_halfway_leaves_nothing_and_takes_no_number(new_app, writer):
    futures = commit_together(writer, [AddRoom("one"), Then(AddRoom("half"), decline), AddRoom("two")])
    assert [type(future.exception()) for future in futures] == [type(None), DeclinedError, type(None)]
    assert stored_rooms(new_app) == [(0, "lobby"), (1, "one"), (2, "two")]


def test_one_writes_failure_does_not_fail_the_others(new_app, writer):
    broken = Then(AddRoom("half"), lambda _: 1 / 0)
    futures = commit_together(writer, [AddRoom("one"), broken, AddRoom("lobby"), AddRoom("two")])
    errors = [type(future.exception()) for future in futures]
    assert errors == [type(None), ZeroDivisionError, exc.IntegrityError, type(None)]
    assert stored_rooms(new_app) == [(0, "lobby"), (1, "one"), (2, "two")]


class Bookkeeping(Then):
    is_bookkeeping = True


def test_a_commit_with_no_entry_counts_unless_it_is_bookkeeping_or_changes_nothing(new_app, writer):
    def count_after(*writes):
        for future in commit_together(writer, writes):
            future.exception()
        with sql(new_app) as connection:
            return connection.execute("SELECT unlogged FROM log").fetchone()[0]

    assert count_after(NoChange(None), Then(AddRoom("half"), decline)) == 0
    assert count_after(Bookkeeping(AddRoom("one"), id)) == 0
    assert count_after(AddRoom("two"), Bookkeeping(AddRoom("three"), id)) == 1
