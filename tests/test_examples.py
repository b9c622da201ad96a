"""The examples, and the code in the guides, run as they are written."""

import os
import re
import subprocess
import sys
from itertools import chain
from pathlib import Path

import pytest

from tests.support.client import Client
from tests.support.commands import invoke
from tests.support.programs import eventually, free_port, is_listening, require

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
DIRECT = os.environ | {"no_proxy": "*"}


def run(*command, env=DIRECT, **options):
    done = subprocess.run(command, capture_output=True, text=True, env=env, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def code_in(page, language):
    return "\n".join(re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S))


@pytest.mark.parametrize("name", ["yatzy.py", "yatzy.mjs"])
def test_a_checked_yatzy_turn_takes_under_30_lines(sqlite_server, name):
    program = sys.executable if name.endswith(".py") else require("node", "nodejs")
    *throws, advice = run(program, EXAMPLES / name, sqlite_server.url, sqlite_server.key).splitlines()
    arguments = advice.partition(": terning ")[2].split()
    room = arguments[1].rpartition("/")[2]
    history = sqlite_server.client.read(f"/v1/rooms/{room}/rolls", order="asc")["data"]
    assert throws == [
        f"Throw {roll['throw']}: {' '.join(map(str, roll['results'][0]['dice']))}" for roll in history
    ]
    assert {(roll["player"], roll["by"], roll["max_throws"]) for roll in history} == {("Red", "owner", 3)}
    assert "two-step roll" in invoke(sqlite_server, *arguments).stdout
    assert len((EXAMPLES / name).read_text().splitlines()) < 30


@pytest.mark.parametrize(
    ("language", "exchanges"),
    [
        (
            "en",
            {
                "/r 1d20+5>=15": [r"Anna: 1d20\+5\\>=15 → \d+ → \*\*\d+, (success|failure)\*\* LINK"],
                "1d20 # hit; 2d6 # harm": ["Anna, hit: 1d20 → .* LINK", "Anna, harm: 2d6 → .* LINK"],
                "1d20 # hit; DC 15 ;)": [r"Anna, hit; DC 15 ;\): 1d20 → .* LINK"],
                "1d8[fire; cold]+1d4;; d6;": ["Anna, fire; cold: 1d8.1d4 → .* LINK", "Anna: 1d6 → .* LINK"],
                "1000d6": [r"http://\S+/r/[\w-]+"],
                ";".join(["d6"] * 30): [r"http://\S+/rooms/[\w-]+"],
                "1d4, 1d6": ["Anna: 1d4 → .* LINK", "Anna: 1d6 → .* LINK"],
                "1d97; /gmroll 1d97 # ambush": [r"\*\*Only the game master sees [a-z .]*\*\* LINK"] * 2,
                "1d6 # @everyone **x**": [r"Anna, @\u200beveryone \\\*\\\*x\\\*\\\*: 1d6 → .* LINK"],
                "1d20 adv [@here]": [r"These words name a rule[^@]*(@\u200b[^@]*)*"],
                "1d20+5 x2": [r"x may repeat.* «1d20\+5; 1d20\+5»\? «.*»\?"],
                "": ["[^→]+"],
                ";".join(["d6"] * 101): [".*100.*"],
            },
        ),
        (
            "da",
            {
                "slå 8T10>=8": [r"Anna: .* \*\*\d succes(er)?\*\* LINK"],
                "2T6>=6": [r".*terninger.* «.*»\? «.*»\?"],
            },
        ),
    ],
)
def test_a_bot_of_under_30_lines_answers_or_asks_back(sqlite_server, language, exchanges):
    bot, typed = EXAMPLES / "bot.py", "".join(f"{text}\n" for text in exchanges)
    replies = run(
        sys.executable, bot, sqlite_server.url, sqlite_server.key, language, input=typed
    ).splitlines()
    link = rf"\(\[[\w .]+\]\({sqlite_server.url}/r/[\w-]+\)\)"
    for reply, pattern in zip(replies, chain(*exchanges.values()), strict=True):
        assert re.fullmatch(pattern.replace("LINK", link), reply), reply
    assert len(bot.read_text().splitlines()) < 30


def test_two_players_duel_in_turn_with_seeds_that_only_they_hold(sqlite_server, tmp_path):
    owner = sqlite_server.client.new_room()
    env = DIRECT | {"TERNING_SERVER": sqlite_server.url, "TERNING_KEY": sqlite_server.key, "ROOM": owner.room}

    def step(player, *arguments):
        (tmp_path / player).mkdir(exist_ok=True)
        return run(sys.executable, EXAMPLES / "duel.py", *arguments, cwd=tmp_path / player, env=env).strip()

    blue = owner.post(f"{owner.path}/players", name="Blue", may_set_ref=True).json()["token"]
    roll_id = step("blue", "open", blue, step("red", "commit"))
    assert owner.read(f"/v1/rolls/{roll_id}")["waiting_for"] == [0]
    told = {step("red", "answer", roll_id), step("blue", "result")}
    [roll] = owner.history()
    assert told == {["Red wins.", "Blue wins."][roll["results"][0]["total"] - 1]}


def test_the_webhook_receiver_hears_of_a_roll_and_refuses_a_stranger(sqlite_server, tmp_path):
    port, heard = free_port(), tmp_path / "heard"
    url = f"http://127.0.0.1:{port}/"
    site = sqlite_server.client.with_token(invoke(sqlite_server, "keys", "create", "receiver").stdout.strip())
    env = DIRECT | {
        "WEBHOOK_SECRET": invoke(sqlite_server, "keys", "webhook", "receiver", url).stdout.strip()
    }
    command = [sys.executable, EXAMPLES / "webhook.py", sqlite_server.url, sqlite_server.key, str(port)]
    with heard.open("w") as output, subprocess.Popen(command, env=env, stdout=output) as receiver:
        try:
            eventually(lambda: is_listening(port), "the receiver")
            assert Client(url).post(url, id="forged", type="room.closed", room="lobby").status_code == 401
            owner = site.new_room()
            total = owner.roll("2d6")["results"][0]["total"]
            owner.post(f"{owner.path}/close")
            eventually(lambda: "closed" in heard.read_text(), "the webhooks")
        finally:
            receiver.terminate()
            invoke(sqlite_server, "keys", "webhook", "receiver", "--remove")
    assert heard.read_text().splitlines() == [f"Roll 1: 2d6 gave {total}", f"room.closed {owner.room}"]


@pytest.mark.parametrize("page", ["docs/python.md", "docs/integration.md"])
def test_the_python_in_a_guide_rolls(sqlite_server, page, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    names = {}
    exec(
        re.sub("https://dice.example|http://localhost:8000", sqlite_server.url, code_in(page, "python")),
        names,
    )
    assert names["roll"]["status"] == "done"


def test_the_integration_guide_leads_to_a_verified_game(sqlite_server, tmp_path):
    for program in ("jq", "curl", "openssl"):
        require(program, program)
    script = code_in("docs/integration.md", "sh").replace("http://localhost:8000", sqlite_server.url)
    strict = 'set -e -o pipefail; curl() { command curl --fail --show-error "$@"; }\n'
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = sqlite_server.environment | {"PATH": path}
    printed = run("bash", "-c", strict + script, cwd=tmp_path, env=env)
    assert printed.count("VERIFIED") == 3
    assert '{"status":"open","waiting_for":[1]}' in printed
