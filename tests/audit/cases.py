"""The forger's files, each with the verdict that any verifier must give."""

import gzip
import io
import json
import zipfile
from typing import NamedTuple

from terning.records.entries import NEWEST_VERSION, Kind
from terning.tlog.notes import note_text
from tests.audit.forger import (
    KEY,
    MOVE,
    SIGNER,
    TIME,
    VERSION_1,
    Forger,
    as_file,
    busy_evening,
    league_match,
    stalled_game,
    table_night,
)
from tests.audit.lies import LIES_IN_A_ROOM, LIES_IN_ONE_ROLL, two_step

LATER = {"version": NEWEST_VERSION + 1, "colour": "red"}


class Case(NamedTuple):
    name: str
    data: bytes
    key: str
    verdict: str


def all_cases():
    for verdict, files in (
        ("verified", honest_files()),
        ("failed", lying_files()),
        ("not_checked", later_files()),
        ("failed", later_files_that_fail()),
    ):
        for name, evidence in files:
            yield Case(name, as_file(evidence).encode(), KEY.encode(), verdict)
    for verdict, files in (("not_checked", foreign_files()), ("failed", damaged_files())):
        for name, data in files:
            yield Case(name, data if isinstance(data, bytes) else data.encode(), KEY.encode(), verdict)


def foreign_files():
    """What people give by mistake. Some of it has evidence inside."""
    log, rolls = busy_evening()
    roll, export = log.shown(rolls["plain"]), as_file(log.export())
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("game.jsonl", export)
    yield from {
        "an empty file": "",
        "blank lines": "\ufeff\r\n \r\n",
        "a table": "\ufeffseq,player,total\r\n1,Åse,7\r\n",
        "a table with tabs": '"seq"\t"room"\t"erased"\n1\t2\t3\n',
        "a table of numbers": "1;2;3\n",
        "a picture": b"\x89PNG\r\n\x1a\n" + bytes(40),
        "a zip or a workbook": packed.getvalue(),
        "gzip": gzip.compress(export.encode()),
        "UTF-16": export.encode("utf-16"),
        "UTF-16 with no mark": export.encode("utf-16-le"),
        "Windows-1252": export.replace(r"\u2014", "—").encode("cp1252"),
        "rich text": r"{\rtf1\ansi " + export + "}",
        "a web page": f"<!doctype html><script>{as_file(roll)}</script>",
        "a key": KEY.encode(),
        "a checkpoint": log.checkpoint(),
        "a line of open quotes": '{"' + '\\"' * 40_000,
    }.items()
    for name, value in {
        "null": None,
        "an empty object": {},
        "a problem": {"type": "about:blank", "title": "Not Found", "status": 404, "detail": "No such roll."},
        "a page of history": {"data": [roll], "has_more": False},
        "a change": {"type": "roll.created", "room": roll["room"], "data": roll},
        "an export in brackets": log.export(),
        "the log's entries": {"entries": [roll["records"][0]["receipt"]]},
        "another program's records": {"records": [{"id": 1, "room": "a", "seq": 2}], "offset": 0},
        "a shop's receipt": {"receipt": "1042", "text": "Thank you"},
    }.items():
        yield name, json.dumps(value)


def damaged_files():
    """Evidence that is spoiled where it begins is evidence still."""
    log, rolls = busy_evening()
    proof, export = as_file(log.proof(rolls["plain"])), as_file(log.export())
    yield "a proof that is cut off before its records", proof[: proof.index('"records"')]
    yield "a proof with no records", proof.replace('"records"', '"notes"')
    yield "a proof with a lost quote", proof.replace('"records":', '"records:')
    yield "a proof with `data`", proof.replace('"records"', '"data"')
    yield "an export with no first receipt", export.replace('"receipt"', '"recipe"', 1)
    yield "an export with a lost colon", export.replace(":", "", 1)
    yield "an export after other JSON", "{}\n" + export
    yield "an export with a note after it", export + "Signed, Bo"


def honest_files():
    for make in (busy_evening, table_night, stalled_game, league_match):
        log, rolls = make()
        for owner, reader in ((False, "player"), (True, "owner")):
            yield f"{make.__name__}: {reader}'s export", log.export(owner=owner)
            for name, made in rolls.items():
                yield f"{make.__name__}: {reader}'s roll, {name}", log.shown(made, owner)
                yield f"{make.__name__}: {reader}'s proof, {name}", log.proof(made, owner)
    log.delete()
    log.restore()
    yield "a deleted room", log.export()
    yield "the lobby after a restore", log.export("lobby")
    yield "an empty room", log.export("never-used")
    unset = {
        "ref": None,
        "private": False,
        "faces": None,
        "bands": None,
        "landed": None,
        "seeds": [],
        "waiting_for": None,
    }
    yield "unset fields written out", log.shown(rolls["version 1"]) | unset

    log, rolls = table_night()
    shown = log.shown(rolls["bands"])
    ends = {"min": None, "max": None}
    yield "open ends written out", shown | {"bands": [ends | band for band in shown["bands"]]}
    yield "bands with the results left out", shown | {"results": None, "omitted": "size", "landed": None}

    log, rolls = busy_evening(Forger(VERSION_1))
    yield "an export in version 1", log.export()
    for name, made in rolls.items():
        yield f"a proof in version 1, {name}", log.proof(made)

    log = Forger()
    log.roll(entry=VERSION_1)
    log.roll(body={"time": "2001-01-01T00:00:00.000Z"})
    log.close(entry=VERSION_1)
    yield "either version for any record, and a clock set back", log.export()

    log = Forger()
    for notation in ("2d6>=6", "5d10>7", "1d66", "2d6ro2", "2d6rr2", "1d6/2"):
        yield f"{notation}, which would be asked about if it were typed", log.proof(log.roll(notation))
    log.roll("1d66", faces=[f"face {number}" for number in range(66)])
    log.reroll(log.finish(log.roll("2d6>=6", seeds=[log.random()], max_throws=2)), [0])
    yield "a room of such notations", log.export()


def lying_files():
    for number, (reason, lie) in enumerate(LIES_IN_ONE_ROLL + LIES_IN_A_ROOM):
        log = Forger()
        lie(log)
        yield f"lie {number} in an export: {reason}", log.export(owner=True)
        if number < len(LIES_IN_ONE_ROLL):
            yield f"lie {number} in a roll: {reason}", log.shown(log.rolls_by_index[-1], owner=True)

    log = Forger()
    stubs = [log.shown(log.roll(hidden=True, ref="turn-1")) for _ in range(2)]
    yield "two stubs for one turn", log.export()
    yield "a stub with another ref", stubs[0] | {"ref": "turn-2"}
    yield "a stub without its ref", stubs[0] | {"ref": None}
    yield "a stub with faces", stubs[0] | {"faces": ["a", "b"]}
    yield "a stub that says it is private", stubs[0] | {"private": True}
    yield "a stub with bands", stubs[0] | {"bands": MOVE}
    yield "a stub that landed", stubs[0] | {"landed": ["Hit"]}

    log, rolls = table_night()
    shown = log.shown(rolls["bands"])
    yield "another band landed on", shown | {"landed": [*shown["landed"][:-1], "Triumph"]}
    yield "a round that did not land", shown | {"landed": shown["landed"][:-1]}
    yield "bands and no landing", shown | {"landed": None}
    yield "a landing and no bands", shown | {"bands": None}
    yield "a band that has moved", shown | {"bands": [MOVE[0] | {"max": 5}, *MOVE[1:]]}
    yield "a landing with no results", shown | {"results": None, "omitted": "size"}
    yield "a landing while open", log.shown(rolls["open"]) | {"landed": ["Hit"]}
    yield "a landing after an erasure", log.shown(rolls["erased"]) | {"landed": ["Hit"]}
    yield "a total in no band", log.shown(log.roll("1d2+8", bands=[MOVE[0], {"min": 11, "name": "Hit"}]))

    log = Forger()
    made = two_step(log, hidden=True)
    for _ in range(9):
        log.seed(made)
    yield "nine withheld seeds in an export", log.export()
    yield "nine withheld seeds in a stub", log.shown(made)

    log = Forger()
    shown = log.shown(log.finish(log.seed(two_step(log))))
    (opened, finished), [seed] = shown["records"], shown["seeds"]
    yield "a seed among the records", shown | {"records": [opened, seed, finished], "seeds": []}
    yield "a finish among the seeds", shown | {"records": [opened], "seeds": [seed, finished]}
    yield "a finished roll that waits", shown | {"waiting_for": [1]}

    log, rolls = stalled_game()
    shown = log.shown(rolls["void"])
    yield "a void roll that waits", shown | {"waiting_for": [1]}
    yield "a void roll shown as open", shown | {"status": "open", "omitted": "open"}
    yield "a void with no record", shown | {"records": shown["records"][:1]}
    yield "a void stub shown as open", log.shown(rolls["hidden void"]) | {"status": "open"}
    yield "a void in the lobby", log.shown(log.void(two_step(log, room="lobby")))
    yield "the lobby with a void", log.export("lobby")

    log = Forger()
    yield "a withheld finish after a void", log.shown(log.finish(log.void(two_step(log, hidden=True))))
    yield "the same in an export", log.export()


def with_a_later_entry():
    log = Forger()
    log.roll()
    later = log.roll(entry=LATER, body={"bonus": 2})
    return log, later


def later_files():
    log, later = with_a_later_entry()
    yield "a later roll", log.shown(later)
    yield "a later proof", log.proof(later)
    yield "an export that ends in a later entry", log.export()
    log.reroll(later)
    log.log(later.room, Kind.CLOSE, {"time": TIME}, entry=LATER | {"kind": "pause"})
    log.records[-1]["attachment"] = "new"
    log.roll()
    yield "an export that goes on after later entries", log.export()
    yield "a later finish", log.shown(log.finish(two_step(log), entry=LATER))

    export = Forger().export()
    export[-1]["seal"] = SIGNER.sign(note_text(export[-1]["seal"]).replace("/v1", "/v2"))
    yield "a later seal", export


def later_files_that_fail():
    log, later = with_a_later_entry()
    shown = log.shown(log.roll())
    shown["records"][0]["receipt"] = shown["records"][0]["receipt"].replace("/v2", f"/v{NEWEST_VERSION + 1}")
    yield "a later version that was not signed", shown
    yield "a later entry, and a record missing after it", log.export()[:2] + log.export()[3:]
    yield "a later entry, and no seal", log.export()[:-1]
    log.roll(body={"digest": "0" * 64})
    yield "a later entry, and false dice after it", log.export()

    log, later = with_a_later_entry()
    export = log.export()
    export[0]["body"] += " "
    yield "a later entry, and a changed body before it", export
    proof = log.proof(later)
    yield (
        "a later proof with a forged checkpoint",
        proof | {"checkpoint": proof["checkpoint"].replace("2", "3", 1)},
    )
    yield "a later finish of a false roll", log.shown(log.finish(two_step(log, throw=2), entry=LATER))
