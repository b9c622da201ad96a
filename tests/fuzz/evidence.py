"""Fuzz the file reader and the verifier: any input must verify or raise `AuditError`.

    pip install atheris
    python -m tests.fuzz.evidence -max_total_time=600

Changed bytes rarely get past a signature, so the first byte of an input picks how the rest is used:
as a file, as edits to an honest file's JSON, or as lies that a dishonest server goes on to sign.
"""

import io
import json
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["terning"]):
    from terning.records.entries import Kind
    from terning.records.strict_json import ENCODING
    from terning.tlog.errors import AuditError
    from terning.verify.files import check_evidence, evidence_in

from tests.audit.forger import KEY, ROOM, Forger, as_file, busy_evening, checked, league_match, ref_line

LOG, ROLLS = busy_evening()
MATCH, MATCH_ROLLS = league_match()
HONEST = [
    as_file(evidence)
    for evidence in (
        LOG.export(),
        LOG.export("lobby"),
        LOG.shown(ROLLS["plain"]),
        *map(LOG.proof, ROLLS.values()),
        MATCH.export(owner=True),
        *map(MATCH.proof, MATCH_ROLLS.values()),
    )
]
OLD = checked(LOG.export())
AS_FILE, AS_EDITS, AS_LIES = range(3)
NOTATIONS = ["3d6", "2d6", "1d4+2d20kh1", "4dF", "3d6!", "2d6min3"]


def check(content, old=None):
    try:
        with evidence_in(io.TextIOWrapper(io.BytesIO(content), encoding=ENCODING)) as values:
            said = check_evidence(KEY, values, old).report().render().replace("\n", "")
    except AuditError as error:
        said = str(error)
    assert said.isprintable(), said


def pick(source, choices):
    return choices[source.ConsumeIntInRange(0, len(choices) - 1)]


def any_json(source, depth=2):
    def several():
        return [any_json(source, depth - 1) for _ in range(source.ConsumeIntInRange(0, 3) if depth else 0)]

    makers = [
        lambda: source.ConsumeIntInRange(-1, 8),
        lambda: pick(source, [None, True, False, "owner", "r1", "r2", "0" * 64, *NOTATIONS]),
        lambda: [
            [source.ConsumeIntInRange(0, 7) for _ in range(2)] for _ in range(source.ConsumeIntInRange(0, 3))
        ],
        lambda: source.ConsumeInt(9),
        source.ConsumeFloat,
        lambda: source.ConsumeUnicode(source.ConsumeIntInRange(0, 24)),
        several,
        lambda: {source.ConsumeUnicode(4): value for value in several()},
    ]
    return pick(source, makers)()


def edit(source, value):
    """Replace or remove one part of a JSON value, at any depth."""
    name = pick(source, list(value) if isinstance(value, dict) else range(len(value)))
    if value[name] and isinstance(value[name], dict | list) and source.ConsumeIntInRange(0, 3):
        edit(source, value[name])
    elif source.ConsumeIntInRange(0, 3):
        value[name] = any_json(source)
    else:
        del value[name]


def edited(source):
    lines = [json.loads(line) for line in pick(source, HONEST).splitlines()]
    while lines and source.remaining_bytes():
        edit(source, lines)
    return [lines]


class Liar(Forger):
    """Signs each entry as it should be, or with the fuzzer's changes."""

    def __init__(self, source):
        super().__init__()
        self.source = source

    def log(self, room, kind, fields, made=None, text=None, body=None, entry=None):
        source = self.source
        lie = source.ConsumeIntInRange(0, 7)
        if lie in (4, 5):
            body = {pick(source, list(fields)): any_json(source)}
        elif lie == 6:
            entry = pick(
                source,
                [
                    {"kind": pick(source, list(Kind))},
                    {"hidden": source.ConsumeBool()},
                    {"ref": ref_line(room, "a")},
                    {"version": 4},
                ],
            )
        elif lie == 7:
            entry = {pick(source, ["seq", "index"]): source.ConsumeIntInRange(0, 9)}
        super().log(room, kind, fields, made, text, body, entry)


def lied_about(source):
    log, room = Liar(source), pick(source, [ROOM, "lobby"])

    def settings():
        seeds = [bytes([source.ConsumeBool()] * 32) for _ in range(source.ConsumeIntInRange(0, 2))]
        extra = pick(source, [{}, {"ref": "a"}, {"private": True}, {"faces": list("abcdef")}, {"by": "p"}])
        return {"id": f"r{len(rolls) + 1}", "seeds": seeds, "player": pick(source, [None, "Bo"]), **extra}

    def roll(_):
        return log.roll(pick(source, NOTATIONS), room=room, hidden=source.ConsumeBool(), **settings())

    def reroll(parent):
        return log.reroll(parent, pick(source, [[], [0], [0, 2]]) if parent.thrown else [], **settings())

    rolls = []
    rolls.append(roll(None))
    while source.remaining_bytes() and len(log.records) < 8:
        of_the_room = [lambda _: log.restore(), lambda _: log.close(room), lambda _: log.delete(room)]
        step = pick(source, [roll, reroll, log.seed, log.finish, log.reveal, log.erase, *of_the_room])
        with suppress(ValueError, IndexError):  # The forger cannot make up dice for an impossible hold.
            rolls.append(step(pick(source, rolls)) or rolls[0])
    owner = source.ConsumeBool()
    return [log.export(room, owner), log.export(room, not owner), log.proof(rolls[-1], owner=True)]


def try_input(data):
    mode, source = data[0] % 3 if data else AS_FILE, atheris.FuzzedDataProvider(data[1:])
    if mode == AS_FILE:
        check(data[1:])
        return
    for evidence in edited(source) if mode == AS_EDITS else lied_about(source):
        check(as_file(evidence).encode(), OLD if data[0] & 0x80 else None)


def main():
    with tempfile.TemporaryDirectory() as corpus:
        seeds = [bytes([AS_FILE]) + text.encode() for text in HONEST] + [
            bytes([AS_EDITS, 1]),
            bytes([AS_LIES, 1]),
        ]
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([*sys.argv, corpus], try_input)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
