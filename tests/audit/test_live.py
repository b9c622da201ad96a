"""What a real server hands out, checked by `terning verify` and by Go's transparency-log packages."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from terning.cli.verify import verify
from tests.audit.forger import commit
from tests.support.client import expect
from tests.support.node import Node
from tests.support.programs import require

HERE = Path(__file__).parent
GOPATH = Path("/usr/share/gocode")


def run(key, source, *options, exit_code=0, input=None):
    arguments = [str(source), "--key", key, *map(str, options)]
    result = CliRunner().invoke(verify, arguments, input=input, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return " ".join(result.output.split())


def act(member, roll, action, **body):
    return expect(member.post(f"/v1/rolls/{roll['id']}/{action}", **body), 200)


def two_step(throw, *arguments, **settings):
    """An open roll, and the body that finishes it."""
    seeds = [secrets.token_bytes(32) for _ in range(2)]
    opened = throw(*arguments, client_commits=[commit("client", seed) for seed in seeds], **settings)
    return opened, {"client_seeds": [seed.hex() for seed in seeds]}


@pytest.fixture(scope="module")
def game(server):
    """A room in which everything has happened: 13 rolls, of which 8 is open and 9 is hidden."""
    owner = server.client.new_room()
    player = owner.new_player("Åse 🎲")
    owner.roll("4T6k3 + 2 # Strength", player="Bo")
    owner.roll("{3d4r1!!kh2, 2d6min3}kh1 + 4dF", rounds=5, strict=False)
    owner.roll("100d6", rounds=20)
    second = player.reroll(player.roll("3d6min2+2dF", max_throws=3), 4, 0)
    third, seeds = two_step(owner.reroll, second, 0, 1)
    act(owner, third, "finish", **seeds)
    owner.roll("1d20", player="Cy", label="Embarrassing")
    two_step(player.roll, "2d6")
    player.roll("1d20", hidden=True, label="Stealth")
    act(owner, owner.reroll(owner.roll("3d6", hidden=True), 1), "reveal")
    for steps in (("finish", "reveal"), ("reveal", "finish")):
        roll, seeds = two_step(owner.roll, "2d8", hidden=True)
        for step in steps:
            act(owner, roll, step, **(seeds if step == "finish" else {}))
    expect(owner.post(f"{owner.path}/erase", player="Cy"), 200)
    return SimpleNamespace(key=server.key, url=server.url, owner=owner, player=player, rolls=owner.history())


def test_every_roll_verifies_from_its_address_its_page_and_the_history(game):
    for roll in game.rolls:
        for token in ([], ["--token", game.owner.token]) if roll["hidden"] else ([],):
            bare = run(game.key, f"{game.url}/v1/rolls/{roll['id']}", *token)
            assert bare.startswith(f"VERIFIED: roll {roll['seq']} in room {game.owner.room}")
            assert ("Hidden from you" in bare) == (roll["seq"] == 9 and not token)
            assert "The roll is in the log" in run(game.key, roll["url"], *token)
    for roll in game.rolls + game.player.history():
        report = run(game.key, "-", input=json.dumps(roll))
        assert ("Dice left out" in report) == (roll["seq"] == 3)
        if roll["notation"]:  # A new field must be checked, or be added here on purpose.
            assert "nothing signs: 'notices', 'share_url', 'url'." in report


def test_the_export_verifies_for_a_player_and_for_the_owner(game):
    page = f"{game.url}/rooms/{game.owner.room}"
    players, owners = run(game.key, page), run(game.key, page, "--token", game.owner.token)
    assert "Nothing was cut off the end" in players
    for line in ("13 rolls", "3 two-step rolls", "3 rerolls", "not finished: roll 8.", "erased: roll 7."):
        assert line in players
        assert line in owners
    assert "11 rolls thrown again" in players
    assert "Hidden from you: roll 9." in players
    assert "12 rolls thrown again" in owners
    assert "Not yet revealed: roll 9." in owners


def test_a_room_in_version_2_verifies_until_and_after_its_deletion(server):
    owner = server.client.new_room()
    player, page = owner.new_player("Bo"), f"{server.url}/rooms/{owner.room}"
    owner.reroll(owner.roll("2d2", faces=["heads", "tails"], ref="turn-1", max_throws=2), 0)
    owner.roll("3d6u+(5d10>=7ds10)", hidden=True, ref="turn-2")
    private, seeds = two_step(player.roll, "3d6", private=True)
    for seed in seeds["client_seeds"]:
        act(player, private, "seeds", client_seed=seed)
        for member in (owner, player, server.client):
            run(server.key, "-", input=json.dumps(member.read(f"/v1/rolls/{private['id']}/proof")))
    owner.reroll(player.reroll(private, 1), 1)
    for roll in owner.history() + player.history():
        run(server.key, "-", input=json.dumps(roll))
    expect(owner.post(f"{owner.path}/close"), 200)
    assert "6 rolls thrown again" in run(server.key, page, "--token", owner.token)
    assert "Hidden from you: roll 3." in run(server.key, page, "--token", player.token)
    assert owner.request("DELETE", owner.path).status_code == 204
    assert "closed after 6 rolls, and has since been deleted" in run(server.key, page)


def test_an_export_verifies_after_jq_but_not_with_a_roll_removed(game):
    export = game.player.get(f"{game.owner.path}/export").content
    indented = subprocess.check_output([require("jq", "jq"), "."], input=export)
    assert run(game.key, "-", input=indented) == run(game.key, "-", input=export)
    first, _, *rest = export.splitlines(keepends=True)
    assert "record 2 (roll 3)" in run(game.key, "-", input=b"".join([first, *rest]), exit_code=1)


def test_the_lobby_verifies_with_two_rerolls_of_one_roll(sqlite_server):
    parent = sqlite_server.client.roll("5d6", player="Bo", max_throws=2)
    for hold in ([], [0, 1]):
        expect(sqlite_server.client.post(f"/v1/rolls/{parent['id']}/reroll", hold=hold), 201)
    report = run(sqlite_server.key, f"{sqlite_server.url}/rooms/lobby")
    assert "Held dice were kept" in report
    assert "limit on throws was kept" not in report


def test_what_else_the_server_gives_is_not_checked(game):
    room, roll = game.owner.path, f"/v1/rolls/{game.rolls[0]['id']}"
    others = (
        room,
        f"{room}/rolls",
        f"{room}/stats",
        f"{roll}/table?format=csv",
        f"{roll}/table?format=tsv",
        "/v1/log",
    )
    for path in (*others, game.rolls[0]["url"], "/v1/rolls/missing"):
        response = game.owner.get(path)
        assert response.status_code == (404 if path.endswith("missing") else 200), path
        assert run(game.key, "-", input=response.content, exit_code=1).startswith("NOT CHECKED: "), path


def test_a_members_only_room_is_verified_by_its_members_and_its_rolls_by_anyone(sqlite_server):
    key, owner = sqlite_server.key, sqlite_server.client.new_room(members_only=True)
    roll, page = owner.roll(), f"{sqlite_server.url}/rooms/{owner.room}"
    assert run(key, page, exit_code=1).startswith("NOT CHECKED: it needs a token")
    assert "Nothing was cut off the end" in run(key, f"{page}#token={owner.token}")
    assert run(key, roll["url"]).startswith("VERIFIED")


def test_a_growing_room_continues_every_earlier_file(server, owner, tmp_path):
    export, saved = f"{server.url}{owner.path}/export", []

    def save(url):
        saved.append(tmp_path / str(len(saved)))
        saved[-1].write_bytes(server.client.get(url).content)

    save(export)
    roll = owner.roll(hidden=True, player="Bo")
    for url in (f"/v1/rolls/{roll['id']}", f"/v1/rolls/{roll['id']}/proof", export):
        save(url)
    act(owner, roll, "reveal")
    expect(owner.post(f"{owner.path}/erase", player="Bo"), 200)
    elsewhere = server.client.roll()
    for old in saved:
        assert "is still here" in run(server.key, export, "--since", old)
        assert "server's log" in run(server.key, elsewhere["url"], "--since", old)


def test_a_server_rolled_back_with_its_data_folder_is_caught(make_node, tmp_path):
    node = make_node().start(workers=1)
    owner = node.client.new_room()
    owner.roll()
    node.stop()
    rolled_back = make_node()
    shutil.copytree(node.data_dir, rolled_back.data_dir)
    node.launch(workers=1)
    rolled_back.start(workers=1)
    node.wait_until_ready()

    kept = tmp_path / "kept.json"
    kept.write_bytes(node.client.get(f"/v1/rolls/{owner.on(node).roll()['id']}/proof").content)
    owner.on(rolled_back).roll()
    room, elsewhere = f"{rolled_back.url}/rooms/{owner.room}", rolled_back.client.roll()["url"]
    assert "2 rolls" in run(node.key, room)
    assert "does not continue" in run(node.key, room, "--since", kept, exit_code=1)
    assert "does not begin with" in run(node.key, elsewhere, "--since", kept, exit_code=1)


def test_the_commands_in_the_docs_work(sqlite_server, tmp_path):
    for program in ("curl", "jq", "openssl"):
        require(program, program)
    roll = sqlite_server.client.new_room().roll()
    script = "".join(
        re.findall(r"```sh\n(.*?)```", (HERE.parents[1] / "docs/audit.md").read_text("utf-8"), re.S)
    )
    for name, value in (
        ("https://dice.example", sqlite_server.url),
        ("ROLL", roll["id"]),
        ("ROOM", roll["room"]),
    ):
        script = script.replace(name, value)
    terning = f'terning() {{ "{sys.executable}" -m terning "$@"; }}\n'
    output = subprocess.check_output(["sh", "-ec", terning + script], cwd=tmp_path, text=True)
    assert output.count("VERIFIED") == 6
    assert "In 1 two-step roll" in output


@pytest.fixture(scope="module")
def go_check(tmp_path_factory):
    go, program = require("go", "golang-go"), tmp_path_factory.mktemp("go") / "sumdb"
    if not (GOPATH / "src/golang.org/x/mod/sumdb").is_dir():
        pytest.skip("Go's sumdb packages are missing: apt-get install golang-golang-x-mod-dev")
    environment = os.environ | {"GO111MODULE": "off", "GOPATH": str(GOPATH)}
    subprocess.run([go, "build", "-o", program, HERE / "sumdb/main.go"], env=environment, check=True)
    return lambda evidence: subprocess.run(
        [program], input=json.dumps(evidence), capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def whole_log(tmp_path_factory):
    """Of a log of 13 entries: each roll's proof at every size, and the proof between every two sizes."""
    with Node(tmp_path_factory.mktemp("log")) as node:
        api, ids, checkpoints, inclusions = node.start(workers=1).client, [], {}, []
        for size in range(1, 14):
            ids.append(api.roll(player="Åse")["id"])
            checkpoints[size] = api.get("/v1/log/checkpoint").content.decode()
            for index, proof in enumerate(api.read(f"/v1/rolls/{id}/proof") for id in ids):
                inclusions.append(proof["records"][0] | {"index": index, "checkpoint": proof["checkpoint"]})
        return {
            "key": node.key,
            "entries": api.read("/v1/log/entries", start=0)["entries"],
            "checkpoint": api.read("/v1/log")["checkpoint"],
            "inclusions": inclusions,
            "consistencies": [
                api.read(f"/v1/log/consistency?from={old}&to={new}")
                | {"old": checkpoints[old], "new": checkpoints[new]}
                for new in checkpoints
                for old in range(1, new + 1)
            ],
        }


def test_go_accepts_the_receipts_checkpoints_and_both_kinds_of_proof(go_check, whole_log):
    done = go_check(whole_log)
    assert (done.stdout, done.stderr) == ("13 91 91\n", "")


def test_go_refuses_them_once_changed(go_check, whole_log):
    entries, inclusion, consistency = (whole_log[name] for name in ("entries", "inclusions", "consistencies"))
    for complaint, change in {
        "note": {"entries": [entries[0].replace("seq 1", "seq 2"), *entries[1:]]},
        "tree": {"entries": entries[::-1]},
        "inclusion": {"inclusions": [inclusion[-1] | {"path": inclusion[-1]["path"][::-1]}]},
        "consistency": {"consistencies": [consistency[-2] | {"path": consistency[-2]["path"][::-1]}]},
    }.items():
        assert f" {complaint}: " in go_check(whole_log | change).stderr
