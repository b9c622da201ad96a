"""A request sent to an earlier release is a replay in this one. Never change a folder in retries/."""

import gzip
import json
import shutil
import time
from pathlib import Path

import pytest

from terning.feeds.webhooks import secret_of
from terning.ledger.keys import read_keys
from tests.releases.comparing import assert_still_holds
from tests.support.app import days_ago
from tests.support.client import Member, expect
from tests.support.evidence import export, sql, verify

FOLDERS = Path(__file__).parent / "retries"


def facts_of(name):
    return json.loads((FOLDERS / name / "facts.json").read_text())


def opened(make_app, name):
    app = make_app(public_url="https://dice.example")
    shutil.copytree(FOLDERS / name, app.data_dir)
    return app


def assert_nothing_is_lost(app, facts):
    api = app.start().client
    with days_ago((time.time() - facts["time"]) / 86_400):  # A token is given again for an hour only.
        for token, method, path, options, status, body in facts["requests"]:
            answer = api.with_token(token).request(method, path, **options)
            assert_still_holds(expect(answer, status), body)
            assert ("Idempotent-Replayed" in answer.headers) == (method != "GET")
    owner, red = (Member(app.url, facts["tokens"][name], facts["room"]) for name in ("owner", "red"))
    assert [roll["hidden"] for roll in red.history(player="Troll")] == [False, False]
    assert owner.erase(player="Troll")["rolls"] == 3
    assert owner.erase(roll=red.history()[2]["id"])["rolls"] == 3
    assert red.roll(ref="a-player-keeps-the-right")["seq"] == 10
    assert verify(app, export(owner, owner.room)).startswith("VERIFIED")
    app.run("audit")


@pytest.mark.parametrize("name", [folder.parent.name for folder in sorted(FOLDERS.glob("*/terning.db"))])
@pytest.mark.slow
def test_its_database_opens_and_its_keys_replay(make_app, name):
    assert_nothing_is_lost(opened(make_app, name), facts_of(name))


@pytest.mark.parametrize("name", sorted(folder.name for folder in FOLDERS.iterdir()))
@pytest.mark.slow
def test_its_backup_restores_and_its_keys_replay(new_app, name):
    new_app.settings |= {
        "signing_key_file": FOLDERS / name / "signing.key",
        "public_url": "https://dice.example",
    }
    new_app.run("restore", FOLDERS / name / "backup.gz")
    assert_nothing_is_lost(new_app, facts_of(name))


def test_an_old_database_is_migrated_once_and_only_when_asked(make_app):
    app = opened(make_app, "v1")
    assert "from an earlier release" in app.refusal("audit")
    assert "Upgraded" in app.run("migrate").stderr
    assert not app.run("migrate").stderr


def test_the_means_that_a_hosted_postgres_rounded_in_a_backup_are_repaired(make_app):
    folder = FOLDERS / "v1-postgres"
    assert b",3.33333333333333," in gzip.decompress((folder / "backup.gz").read_bytes())
    app = make_app(signing_key_file=folder / "signing.key")
    app.run("restore", folder / "backup.gz")
    assert 10 / 3 in [roll["summary"]["mean_die"] for roll in app.start().client.read("/v1/rolls")["data"]]


def test_a_turn_that_release_2_let_run_on_ends_here(make_app):
    app, facts = opened(make_app, "v2").start(), facts_of("v2")
    green = Member(app.url, **facts["green"])
    assert "max_throws" in expect(green.post(f"/v1/rolls/{facts['unlimited_turn']}/reroll"), 409)["detail"]


def test_a_webhook_keeps_its_secret(make_app):
    app = opened(make_app, "v2")
    app.run("migrate")
    with sql(app) as connection:
        [(site_key, salt)] = connection.execute("SELECT site_key, salt FROM webhooks")
    assert (
        secret_of(read_keys(app.data_dir / "signing.key").secrets, site_key, salt)
        == facts_of("v2")["webhook_secret"]
    )
