"""Runs `only-javascript.js`, which tests what the Python client has no counterpart to."""

import os

from tests.clients.js.running import HERE, run


def test_what_only_javascript_does(sqlite_server):
    given = {
        "SERVER": sqlite_server.url,
        "LOG_KEY": sqlite_server.key,
        "SITE_KEY": sqlite_server.new_site().token,
    }
    run("node", "--test-reporter=spec", HERE / "only-javascript.js", env=os.environ | given)
