"""Keep what this release stores, for all later ones to open. Usage: python -m tests.releases.record

It writes the folder of the newest version, anew each time until that version is released.
The signing key and the tokens in such a folder are made for it, and guard nothing.
"""

import json
import shutil
import tempfile
from pathlib import Path

from terning.records.entries import NEWEST_VERSION
from tests.releases.program import Program
from tests.support.evidence import export
from tests.support.game import play
from tests.support.node import Node
from tests.support.two_step import commits, finish, new_seeds, void


def _ask_league(league):
    """Requests with their answers, which must stay the same."""
    room, waiting = league.owner.path, f"/v1/rolls/{league.waiting['id']}"
    readers = (league.owner, league.blue, league.site.with_token(None), *league.replaced)
    asked = [
        *((reader, "GET", room + part, {}) for reader in readers for part in ("", "/rolls", "/stats")),
        (league.site, "GET", "/v1/rooms?ref=match-1", {}),
        (league.site, "GET", league.deleted.path, {}),
        (league.site, "GET", f"{room}/rolls?ref=turn-1b", {}),
        (league.site, "GET", f"{room}/rolls?ref=turn-4", {}),
        (league.site, "GET", f"{room}/rolls?status=open", {}),
        (league.site, "POST", "/v1/rooms", {"json": {"ref": "match-1"}}),
        (league.blue, "POST", f"{room}/batches", {"key": "battle", "json": {"rolls": league.batch}}),
        (league.blue, "POST", f"{room}/rolls", {"json": {"notation": "2d6"}}),
    ]
    requests = []
    for client, method, path, options in asked:
        answer = client.request(method, path, **options)
        body = answer.json() if answer.ok else {"type": answer.json()["type"]}
        requests.append([client.token, method, path, options, answer.status_code, body])
    # Left for the later release to do, since it changes the room.
    last_seed = {"json": {"client_seed": league.last_seed}}
    return [*requests, [None, "POST", f"{waiting}/seeds", last_seed, 200, {"status": "done"}]]


def _play_at_a_table(node):
    """A room with each thing that version 3 added: plain, two-step, revealed, hidden, erased and void."""
    owner, move = node.client.new_room(), ["..6:Miss", "7..9:Partial: at a cost", "10..:Hit"]
    for notation, bands in (
        ("2d6+1", move),
        ("3d{0,0,1,1,2}", None),
        ("alike(5d6)", None),
        ("(1d4)d6", None),
    ):
        seeds = new_seeds()
        first = owner.roll(notation, bands=bands)
        finish(owner, owner.roll(notation, bands=bands, rounds=3, client_commits=commits(seeds)), seeds)
        owner.reveal(owner.roll(notation, bands=bands, hidden=True))
        owner.roll(notation, bands=bands, hidden=True)
        owner.erase(roll=owner.roll(notation, bands=bands, label="erased")["id"])
        if notation != "(1d4)d6":
            void(owner, owner.reroll(first, 0, client_commits=commits(new_seeds())))
            owner.reroll(first, 0)
    for hidden in (True, False):
        void(owner, owner.roll("2d6", ref="stalled", hidden=hidden, client_commits=commits(new_seeds())))
    return owner


def record(folder):
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        with Node(scratch, public_url="https://dice.example") as node:
            game = play(node.start(workers=1))
            owner, rolls = game.owner, game.owner.history()
            table = _play_at_a_table(node)
            history = f"{table.path}/rolls"
            facts = {
                "key": node.key,
                "room": owner.room,
                "tokens": {name: getattr(game, name).token for name in ("site", "owner", "red", "gone")},
                "open_seeds": game.seeds,
                "rolls": rolls,
                "table": table.history(),
                "requests": [
                    [table.token, "GET", history, {}, 200, table.read(history)],
                    *_ask_league(game.league),
                ],
                "stats": owner.read(f"{owner.path}/stats", player="Rød"),
            }
            (folder / "facts.json").write_text(json.dumps(facts, ensure_ascii=False))
            (folder / "proof.json").write_bytes(owner.get(f"/v1/rolls/{rolls[1]['id']}/proof").content)
            (folder / "export.jsonl").write_bytes(export(node.client, owner.room))
            (folder / "closed.jsonl").write_bytes(export(game.league.blue, game.league.blue.room))
            (folder / "deleted.jsonl").write_bytes(export(node.client, game.league.deleted.room))
            (folder / "table.jsonl").write_bytes(export(node.client, table.room))
        _keep_files(node, folder)


def record_retries(folder):
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        with Node(scratch, public_url="https://dice.example") as node:
            program = Program(node.start(workers=1))
            program.play_in_the_lobby()
            program.play_in_a_room()
            program.play_a_match()
            program.play_at_a_table()
            program.save(folder / "facts.json")
        _keep_files(node, folder)


def _keep_files(node, folder):
    (folder / "backup.gz").unlink(missing_ok=True)
    node.run("backup", folder / "backup.gz")
    for name in ("terning.db", "signing.key", "checkpoint.json"):
        shutil.copy(node.data_dir / name, folder)


if __name__ == "__main__":
    record_retries(Path(__file__).absolute().with_name("retries") / f"v{NEWEST_VERSION}")
    record(Path(__file__).absolute().with_name(f"v{NEWEST_VERSION}"))
