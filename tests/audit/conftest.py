import pytest


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    """The verifier honours proxies and a token from the environment, and the tests want neither."""
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("TERNING_TOKEN", raising=False)
    monkeypatch.delenv("TERNING_SERVER", raising=False)
