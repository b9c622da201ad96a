"""Two common client generators take openapi.yaml as it is, with their default settings."""

import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from tests.support.evidence import export, verify

HERE = Path(__file__).parent
SPEC = HERE.parents[1] / "openapi.yaml"


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_openapi_typescript_types_a_plain_roll_and_a_page_of_history(tmp_path):
    if not (HERE / "node_modules").exists():
        pytest.skip("The generator is missing: npm install --prefix tests/generators")
    (tmp_path / "node_modules").symlink_to(HERE / "node_modules")
    for name in ("package.json", "game.ts"):
        shutil.copy(HERE / name, tmp_path)
    run(tmp_path, "node_modules/.bin/openapi-typescript", SPEC, "--output", "terning.ts")
    options = ("--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext")
    run(tmp_path, "node_modules/.bin/tsc", *options, "game.ts")


def test_openapi_python_client_plays_a_game_and_gets_its_export(sqlite_server, tmp_path, monkeypatch):
    generator = (sys.executable, "-m", "openapi_python_client", "generate", "--meta", "none")
    assert "WARNING parsing" not in run(tmp_path, *generator, "--path", SPEC, "--output-path", "generated")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("no_proxy", "*")
    models, owner = import_module("generated.models"), sqlite_server.client.new_room()

    with import_module("generated").AuthenticatedClient(sqlite_server.url, owner.token) as client:

        def call(operation, **options):
            return import_module(f"generated.api.{operation}").sync(owner.room, client=client, **options)

        roll = call("rolls.roll_in_room", body=models.NewRoll(notation="1d20 + 5 # dex save"))
        assert (roll.notation, roll.label, roll.seq) == ("1d20+5", "dex save", 1)
        assert call("history.list_rolls").data == [roll]
        assert call("rolls.roll_in_room", body=models.NewRoll(notation="2d6+")).status == 422
        exported = call("history.export_room").encode()
    assert exported == export(owner, owner.room)
    assert "1 roll" in verify(sqlite_server, exported)
