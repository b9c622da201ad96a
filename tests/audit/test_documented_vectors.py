"""The vectors printed in docs/formats.md are right."""

import json
import re
from pathlib import Path

from terning import dice
from terning.dice.stream import client_commit, keystream, server_commit, stream_key
from terning.records.entries import ref_hash
from terning.tlog.notes import note_text
from terning.verify import verify
from tests.audit.forger import KEY, SIGNER, findings

VECTORS = (Path(__file__).parents[2] / "docs/formats.md").read_text("utf-8").partition("\n## Vectors\n")[2]
S, C1, C2 = (bytes(range(start, start + 32)) for start in (0, 32, 64))


def table(columns):
    rows = (
        line.replace("`", "").strip("| ").split(" | ") for line in VECTORS.splitlines() if line[:2] == "| "
    )
    return [row for row in rows if len(row) == columns][1:]


def test_the_commits_keys_and_stream():
    assert dict(table(2)) == {
        "commit of S": server_commit(S),
        "commit of C1": client_commit(C1),
        "key from S": stream_key(S, []).hex(),
        "its stream's first five words": keystream(stream_key(S, []))(20).hex(" ", 4),
        "ref line of turn-7 in kitchen-table": ref_hash("kitchen-table", "turn-7"),
        "key from S and C1": stream_key(S, [C1]).hex(),
    }


def test_the_rolls():
    rows = table(7)
    assert len(rows) == 25
    for row in rows:
        notation, *numbers, digest = row
        rounds, clients, held, draws, totals = map(json.loads, numbers)
        seed = (0x32AA).to_bytes(32) if row is rows[-1] else S
        roll = dice.roll(
            notation, rounds, server_seed=seed, client_seeds=[C1, C2][:clients], held=held, strict=False
        )
        assert roll.notation.canonical == notation
        assert (roll.draws, roll.totals.tolist()[:4], roll.digest) == (draws, totals, digest)


def test_the_whole_log():
    key, text, opening, opened, finishing, finished, checkpoint, seal, path = re.findall(
        r"```\n(.*?\n)```", VECTORS.partition("```jsonl")[0], re.DOTALL
    )
    export = [
        {"receipt": opened, "body": opening.strip(), "text": text.strip()},
        {"receipt": finished, "body": finishing.strip(), "text": None},
        {"room": "kitchen-table", "seal": seal, "checkpoint": checkpoint, "path": json.loads(path)},
    ]
    assert key.strip() == KEY.encode()
    assert findings(export).seeds == {"none": 0, "one": 1, "several": 0}
    assert SIGNER.sign(note_text(opened)) == opened
    assert [json.loads(finishing)[name] for name in ("server_seed", "client_seeds")] == [S.hex(), [C1.hex()]]


def test_the_dice_that_all_differ():
    for notation, rounds in (("3d6u", 2), ("5d5u", 1)):
        results = dice.roll(notation, rounds, server_seed=S).results()
        shown = " and ".join(" ".join(map(str, result["dice"])) for result in results)
        assert f"`{notation}` are {shown}" in VECTORS


def test_the_export_in_version_2():
    export, _ = re.findall(r"```jsonl\n(.*?)```", VECTORS, re.DOTALL)
    report = verify(export, key=KEY.encode())
    assert (report.verdict, report.rolls) == ("verified", 1)
    assert [gap.code for gap in report.gaps] == ["other_histories", "identity"]
    assert re.findall(r"terning-entry/v(\d).*?kind (\w+)", export) == [
        ("2", "open"),
        ("2", "seed"),
        ("1", "finish"),
        ("2", "close"),
    ]


def test_the_void():
    _, export = re.findall(r"```jsonl\n(.*?)```", VECTORS, re.DOTALL)
    assert verify(export, key=KEY.encode()).voided == {1: "turn-7"}
    assert json.loads(json.loads(export.splitlines()[1])["body"])["server_seed"] == S.hex()
    assert f"thrown away is {dice.roll('1d20', server_seed=S, client_seeds=[C1]).totals[0]}." in VECTORS
