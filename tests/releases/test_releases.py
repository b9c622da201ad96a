"""What users stored with each release opens whole in this one. Never change a release's folder."""

import json
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest

from terning.client import Terning
from terning.records import entries
from terning.verify import verify
from tests.releases.comparing import assert_still_holds
from tests.support.client import Member, expect
from tests.support.evidence import export, sql
from tests.support.two_step import finish


@pytest.fixture(params=sorted(Path(__file__).parent.glob("v*")), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def facts(release):
    return json.loads((release / "facts.json").read_text())


def assert_the_game_goes_on(app, release, facts):
    app.settings["public_url"] = "https://dice.example"
    app.start()
    site, owner, red, gone = (Member(app.url, token, facts["room"]) for token in facts["tokens"].values())
    first, *_, opened = facts["rolls"]
    assert_still_holds(site.history(), facts["rolls"])
    assert_still_holds(owner.read(f"{owner.path}/stats", player="Rød"), facts["stats"])
    replay = red.post(f"{red.path}/rolls", key="turn 1", notation="5d6 # turn 1", max_throws=3)
    assert_still_holds(expect(replay, 201), first)
    expect(gone.get(gone.path), 401)
    assert finish(red, opened, facts["open_seeds"])["status"] == "done"
    assert red.roll()["seq"] == opened["seq"] + 1
    for token, method, path, options, status, body in facts.get("requests", ()):
        if body.get("you", {}).get("role") in ("player", "anyone"):
            body.pop("ref", None)  # Only a room's owner and site are told it.
        assert_still_holds(
            expect(app.client.with_token(token).request(method, path, **options), status), body
        )
    (app.folder / "export.jsonl").write_bytes(export(app.client, owner.room))
    app.run("verify", "export.jsonl", "--key", facts["key"], "--since", release / "export.jsonl")
    app.run("audit")


def test_its_data_folder_opens(make_app, release, facts):
    app = make_app()
    shutil.copytree(release, app.data_dir)
    assert_the_game_goes_on(app, release, facts)


def test_the_client_checks_its_rolls_and_goes_on_from_them(make_node, release, facts):
    app = make_node()
    shutil.copytree(release, app.data_dir)
    app.start()
    site_key, *_ = facts["tokens"].values()
    with httpx2.Client(trust_env=False) as http:
        dice = Terning(app.url, key=facts["key"], token=site_key, http=http)
        for order in ("asc", "desc"):
            assert len(list(dice.history(facts["room"], order=order))) == len(facts["rolls"])
        assert dice.roll(facts["room"], notation="2d6")["seq"] == facts["rolls"][-1]["seq"] + 1


def test_its_backup_restores(new_app, release, facts):
    new_app.settings["signing_key_file"] = release / "signing.key"
    new_app.run("restore", release / "backup.gz")
    assert_the_game_goes_on(new_app, release, facts)


def test_its_data_folder_is_backed_up_before_the_upgrade_and_moved_with_no_loss(make_app, release):
    app = make_app()
    shutil.copytree(release, app.data_dir)
    assert "Warning" not in app.run("backup", "old.gz").stderr
    app.run("migrate")
    app.settings["database_url"] = f"sqlite:///{app.folder / 'moved.db'}"
    assert "no restore entry" in app.run("restore", "old.gz").stdout


# From version 3 on, a revocation counts itself as it is committed.
@pytest.mark.parametrize(
    "release", [Path(__file__).with_name(name) for name in ("v1", "v2")], ids=["v1", "v2"]
)
def test_a_revocation_between_its_backup_and_the_upgrade_is_admitted_as_lost(make_app, release):
    app = make_app()
    shutil.copytree(release, app.data_dir)
    app.run("backup", "old.gz")
    with sql(app) as connection:
        connection.execute("UPDATE tokens SET revoked = true")
    app.run("migrate")
    app.settings["database_url"] = f"sqlite:///{app.folder / 'restored.db'}"
    assert "admits" in app.run("restore", "old.gz").stdout


def test_its_evidence_verifies(make_app, release, facts):
    for file in (release / "proof.json", *release.glob("*.jsonl")):
        assert make_app().run("verify", file, "--key", facts["key"]).stdout.startswith("VERIFIED")


def test_its_share_links_mean_the_same(sqlite_app, facts):
    for roll in facts["rolls"] + facts.get("table", []):
        setup = sqlite_app.client.read(f"/v1/setup?{urlsplit(roll['share_url']).query}")
        fields = roll.keys() & {"notation", "rounds", "max_throws", "bands"}
        assert_still_holds(setup, {field: roll[field] for field in fields})


def test_a_verifier_that_ends_at_version_2_accuses_no_roll_of_version_3(monkeypatch):
    folder = Path(__file__).with_name("v3")
    facts = json.loads((folder / "facts.json").read_text())
    monkeypatch.setattr(entries, "NEWEST_VERSION", 2)
    for evidence in (folder / "table.jsonl", *facts["table"]):
        assert verify(evidence, key=facts["key"]).verdict == "not_checked"
