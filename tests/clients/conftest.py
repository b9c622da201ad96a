"""A test that asks for `connect` or `either_client` is a scenario, and runs against both clients."""

from contextlib import contextmanager
from functools import partial

import httpx2
import pytest

from terning.client import CheckError, Terning
from tests.clients.liar import lying_in_front_of
from tests.clients.remote_control import javascript_clients


@pytest.fixture(scope="session")
def python_client():
    """The class `Terning`, with no proxy from the environment: the traffic stays on loopback."""
    with httpx2.Client(trust_env=False, timeout=120) as http:
        yield partial(Terning, http=http)


@pytest.fixture(scope="session")
def javascript_client():
    with javascript_clients() as new:
        yield new


@pytest.fixture(params=["python", "javascript"])
def language(request):
    return request.param


@pytest.fixture
def either_client(request, language):
    return request.getfixturevalue(f"{language}_client")


@pytest.fixture
def fails_check(language):
    """As `pytest.raises(CheckError)`. Only JavaScript's errors have a `code` and a `seq` to compare."""

    @contextmanager
    def fails_check(code, *, match=None, **fields):
        with pytest.raises(CheckError, match=match) as raised:
            yield
        if language == "javascript":
            assert vars(raised.value).items() >= {"code": code, **fields}.items()

    return fails_check


@pytest.fixture(scope="session")
def _shared_liar(sqlite_app):
    with lying_in_front_of(sqlite_app) as liar:
        yield liar


@pytest.fixture
def liar(_shared_liar):
    """Honest, until the test gives it a behaviour."""
    _shared_liar.reset()
    return _shared_liar


@pytest.fixture
def table(liar):
    """The owner of a new room, who reaches the honest server directly."""
    return liar.node.client.new_room()


@pytest.fixture
def connect(either_client, liar, table):
    """Makes clients, in each language, that own the room and reach it by way of the liar."""

    def connect(**options):
        options = {"key": liar.node.key, "token": table.token, **options}
        return either_client(
            liar.url, **{name: value for name, value in options.items() if value is not None}
        )

    return connect
