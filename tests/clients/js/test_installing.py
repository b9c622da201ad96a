"""The package installs outside the checkout, from a clone or from a server, and its types are true."""

import json
import re
import shutil

import pytest

from tests.clients.js.running import HERE, ROOT, run

TSC = ROOT / "node_modules/typescript/bin/tsc"


def test_an_installed_package_rolls_from_typescript(sqlite_server, tmp_path, monkeypatch):
    if not TSC.exists():
        pytest.skip("typescript is missing: npm install --no-package-lock")
    for name, value in {
        "cache": tmp_path / "cache",
        "noproxy": "127.0.0.1",
        "update_notifier": "false",
    }.items():
        monkeypatch.setenv(f"npm_config_{name}", str(value))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "package.json").write_text(json.dumps({"type": "module"}))
    installed = []
    for package in (
        run("npm", "pack", ROOT / "clients/js").strip(),
        f"{sqlite_server.url}/client/terning-client.tgz",
    ):
        shutil.rmtree("node_modules", ignore_errors=True)
        run("npm", "install", "--no-audit", "--no-fund", package)
        installed.append(
            {path: path.read_bytes() for path in tmp_path.glob("node_modules/terning-client/**/*.*")}
        )
    assert installed[0] == installed[1]

    shutil.copy(HERE / "game.ts", tmp_path)
    run("node", TSC, "--strict", "--module", "nodenext", "--target", "es2022", "game.ts")
    play = f"console.log(await (await import('./game.js')).play({json.dumps(sqlite_server.url)}))"
    assert run("node", "--input-type=module", "--eval", play) == "3 dice, verified\n"


def test_a_server_gives_its_modules_to_any_site_and_nothing_else(sqlite_server):
    api = sqlite_server.client
    module = api.get("/client/terning.js")
    assert module.content == (ROOT / "clients/js/terning.js").read_bytes()
    assert module.headers["Content-Type"] == "text/javascript; charset=utf-8"
    assert module.headers["Access-Control-Allow-Origin"] == "*"
    again = api.request("GET", "/client/terning.js", headers={"If-None-Match": module.headers["ETag"]})
    assert again.status_code == 304
    assert {
        api.get(f"/client/{name}").status_code for name in ("dice", "nothing.js", "..%2fpackage.json")
    } == {404}


def test_the_manuals_code_runs(sqlite_server):
    code = "".join(re.findall(r"```js\n(.*?)```", (ROOT / "docs/javascript.md").read_text(), re.S))
    code = code.replace("https://dice.example", sqlite_server.url)
    # Inside the package's folder, Node finds it by its own name.
    printed = run("node", "--input-type=module", "--eval", code, cwd=ROOT / "clients/js")
    assert "\nverified 3 " in printed
