"""Fixtures. An `app` serves in the test's own process; a `node` or `server` is real processes.

Tests that ask for `database`, or a fixture built on it, run on both kinds, unless marked `only_on`.
"""

import gc
import itertools
import os
import signal
from contextlib import ExitStack

import pytest

from tests.support import programs
from tests.support.app import App
from tests.support.node import Node
from tests.support.postgres import Postgres

# --quick leaves out the tests that ask for these. Any other is skipped if it comes to need a program.
_SLOW_FIXTURES = {"browser", "make_node", "server", "sqlite_server", "postgres", "own_postgres"}


def pytest_addoption(parser):
    parser.addoption(
        "--kills", type=int, default=8, help="How many processes the fault tests kill on each database."
    )
    parser.addoption("--quick", action="store_true", help="Only the tests that need no other program.")


def pytest_configure(config):
    programs.is_quick_run = config.getoption("--quick")
    # Under nohup the servers would ignore a hang-up too. They inherit that, but never a handler.
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)


def pytest_collection_modifyitems(config, items):
    items[:] = filter(_is_on_its_database, items)
    if config.getoption("--quick"):
        config.hook.pytest_deselected(items=list(filter(_is_slow, items)))
        items[:] = itertools.filterfalse(_is_slow, items)


def _database_of(test):
    return test.callspec.params.get("database") if hasattr(test, "callspec") else None


def _is_on_its_database(test):
    only_on = test.get_closest_marker("only_on")
    if only_on and (_database_of(test) is None or only_on.args not in {("sqlite",), ("postgres",)}):
        raise pytest.UsageError(
            f'{test.nodeid}: `only_on` takes "sqlite" or "postgres", and needs `database`.'
        )
    return not only_on or only_on.args == (_database_of(test),)


def _is_slow(test):
    return bool(
        test.get_closest_marker("slow")
        or _database_of(test) == "postgres"
        or _SLOW_FIXTURES.intersection(test.fixturenames)
    )


def pytest_collection_finish():
    gc.freeze()  # All that is imported lives for good, and would be scanned at each full collection.


def pytest_terminal_summary(terminalreporter):
    if _skipped_in_ci(terminalreporter):
        terminalreporter.write_line("CI allows no skipped test.", red=True)


def pytest_sessionfinish(session):
    if _skipped_in_ci(session.config.pluginmanager.get_plugin("terminalreporter")):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def _skipped_in_ci(reporter):
    return os.environ.get("CI") and reporter and reporter.stats.get("skipped")


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def database(request):
    """The kind of database."""
    return request.param


@pytest.fixture
def make_node(tmp_path):
    """Makes nodes, not yet started, that are stopped when the test ends. With no address they use SQLite."""
    yield from _maker(Node, tmp_path)


@pytest.fixture
def node(request, database, make_node):
    """A node of the test's own, on an empty database, not yet started."""
    return make_node(_new_database(request, database))


@pytest.fixture(scope="session")
def server(request, database, tmp_path_factory):
    """Two workers that many tests share. Use a room of your own, and change no setting."""
    if database == "sqlite":
        yield request.getfixturevalue("sqlite_server")
    else:
        with Node(tmp_path_factory.mktemp(database), _new_database(request, database)) as shared:
            yield shared.start()


@pytest.fixture(scope="session")
def sqlite_server(tmp_path_factory):
    """The same, for tests to which the kind of database is nothing."""
    with Node(tmp_path_factory.mktemp("sqlite")) as shared:
        yield shared.start()


@pytest.fixture
def make_app(tmp_path):
    """As `make_node`, in this process."""
    yield from _maker(App, tmp_path)


@pytest.fixture
def new_app(request, database, make_app):
    """An app of the test's own, on an empty database, not yet started."""
    return make_app(_new_database(request, database))


@pytest.fixture(scope="session")
def app(request, database, tmp_path_factory):
    """An app that many tests share. Use a room of your own, and change no setting."""
    with App(tmp_path_factory.mktemp(database), _new_database(request, database)) as shared:
        yield shared.start()


@pytest.fixture(scope="session")
def twin(app, tmp_path_factory):
    """A second node on the database of `app`. It gives the same links, as behind one load balancer."""
    with App(tmp_path_factory.mktemp("twin"), public_url=app.url, **app.shared) as shared:
        yield shared.start()


@pytest.fixture(scope="session")
def sqlite_app(tmp_path_factory):
    """As `app`, for tests to which the kind of database is nothing."""
    with App(tmp_path_factory.mktemp("sqlite")) as shared:
        yield shared.start()


@pytest.fixture
def api(server):
    """A client with no token."""
    return server.client


@pytest.fixture
def owner(api):
    """The owner of a new room."""
    return api.new_room()


def _maker(kind, parent):
    with ExitStack() as stack:
        folders = (parent / f"{kind.__name__.lower()}{number}" for number in itertools.count())
        yield lambda database_url=None, **settings: stack.enter_context(
            kind(next(folders), database_url, **settings)
        )


def _new_database(request, kind):
    return request.getfixturevalue("postgres").new_database() if kind == "postgres" else None
