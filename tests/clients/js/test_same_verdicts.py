"""The JavaScript verifier was written from the specification, and must give the Python verifier's reports."""

import json
from base64 import b64encode
from copy import deepcopy

from terning.tlog.notes import SigningKey, note_text
from terning.verify import verify
from tests.audit.cases import all_cases
from tests.audit.forger import KEY, Forger, as_file, busy_evening, commit, if_set, league_match, stalled_game
from tests.audit.test_tampering import edits
from tests.clients.js.running import ROOT, answers

COMPARED = ("verdict", "room", "rolls", "gaps", "throws", "seeds", "mine", "forgotten", "voided")


def encoded(evidence):
    return evidence if isinstance(evidence, bytes) else as_file(evidence).encode()


def agreed_reports(files, key=KEY.encode(), commits=None, since_key=None):  # noqa: B008
    """JavaScript's report on each file, or pair of a file and an earlier one. Python's must be the same."""
    pairs = [[*map(encoded, file)] if isinstance(file, tuple) else [encoded(file)] for file in files]
    options = if_set(key=key, sinceKey=since_key) | ({} if commits is None else {"commits": commits})
    questions = [
        dict(zip(["data", "since"], [b64encode(each).decode() for each in pair], strict=False), **options)
        for pair in pairs
    ]
    reports = answers("verify", questions)
    for (data, *since), ours in zip(pairs, reports, strict=True):
        theirs = verify(
            data, key=key, since=since[0] if since else None, commits=commits, since_key=since_key
        ).as_json()
        assert [ours[name] for name in COMPARED] == [theirs[name] for name in COMPARED], (ours, theirs, data)
    return reports


def verdicts(files, **options):
    return [report["verdict"] for report in agreed_reports(files, **options)]


def test_on_every_file_of_the_forger():
    cases = list(all_cases())
    assert verdicts([case.data for case in cases]) == [case.verdict for case in cases]


def test_on_the_fixtures_of_every_release():
    for release in (ROOT / "tests/releases").glob("v*/"):
        facts = json.loads((release / "facts.json").read_text())
        files = [*((release / name).read_bytes() for name in ("export.jsonl", "proof.json")), *facts["rolls"]]
        files += facts.get("table", [])
        assert set(verdicts(files, key=facts["key"])) == {"verified"}
        assert set(verdicts(files)) == {"failed"}


def test_on_every_small_edit_of_a_proof_a_stub_and_an_export():
    log = Forger()
    made = log.seed(
        log.roll("2d3", player="Åse", ref="a", faces=list("xyz"), seeds=[bytes(32), log.random()])
    )
    waiting = log.shown(made)
    log.finish(made)
    originals = [waiting, log.proof(made), log.export(), log.shown(log.roll(hidden=True, ref="b"))]
    found = verdicts([edited for original in originals for _, edited in edits(original)])
    assert found.count("failed") > 1000


def test_on_files_as_editors_save_and_damage_them():
    export = busy_evening()[0].export()
    plain = encoded(export)
    indented = "\r\n".join(json.dumps(line, indent=2, ensure_ascii=False) for line in export).encode()
    saved = [b"\xef\xbb\xbf" + plain, plain.replace(b"\n", b"\r\n"), plain.strip(), b"\n\n" + plain, indented]
    assert set(verdicts(saved)) == {"verified"}
    twice = plain.replace(b'{"receipt"', b'{"text":null,"receipt"', 1)
    deep = b'{"a":' * 100_000 + b"1" + b"}" * 100_000
    assert set(verdicts([plain[:-9], plain + plain, twice, plain + deep])) == {"failed"}
    assert set(verdicts([deep, plain + b"\xff", (plain, b"seq,total"), (b"seq,total", plain)])) == {
        "not_checked"
    }


def test_it_makes_no_difference_where_a_read_ends():
    log = Forger()
    log.roll(player='Å}"{', label="\\")
    file = {"data": b64encode(encoded(log.export())).decode(), "key": KEY.encode()}
    reports = answers("verifyInPieces", [file | {"step": step} for step in (1, 2, 3, 7)])
    assert [report["verdict"] for report in reports] == ["verified"] * 4


def test_on_which_throw_a_roll_was():
    log = Forger()
    log.reroll(log.roll(max_throws=3))
    last = log.reroll(log.reroll(log.roll(ref="turn-2")))
    log.roll(hidden=True)
    room, alone = agreed_reports([log.export(), log.proof(last)])
    assert [tuple(each.values()) for each in room["throws"]] == [
        (3, None, [5]),
        (2, 3, [2]),
        (2, None, [4]),
        (1, 3, [1]),
        (1, None, [3]),
    ]
    assert {"code": "unlimited_throws", "seqs": [4, 5]} in room["gaps"]
    assert alone["throws"] == room["throws"][:1]
    assert {"code": "unlimited_throws", "seqs": [5]} in alone["gaps"]


def test_on_a_file_since_an_earlier_one():
    honest = Forger()
    honest.roll()
    fork, before = deepcopy(honest), honest.export()
    unlucky = honest.roll("1d20", id="mine")
    fork.random()
    lucky = fork.roll("1d20", id="mine")
    saved = [honest.shown(unlucky), honest.proof(unlucky), honest.export()]
    for log in (honest, fork):
        log.roll()
    assert set(verdicts([(honest.export(), old) for old in [before, *saved]])) == {"verified"}
    forks = [*((fork.export(), old) for old in saved), (fork.shown(lucky), saved[0]), (before, saved[2])]
    assert set(verdicts(forks)) == {"failed"}


def test_on_voids():
    log, _ = stalled_game()
    player, owner = agreed_reports([log.export(), log.export(owner=True)])
    assert {"code": "voided", "seqs": [1, 2, 4, 6, 7]} in player["gaps"]
    assert [each["ref"] for each in player["voided"]] == ["t5", None, None, "t6", None]
    assert [each["ref"] for each in owner["voided"]] == ["t5", "t5", None, "t6", None]


def test_on_whose_seeds_were_in_it():
    log = Forger()
    first, second, unused, theirs = (log.random() for _ in range(4))
    late = log.roll(seeds=[first])
    log.roll()
    shared = log.finish(log.roll(seeds=[theirs, second]))
    log.finish(log.roll(seeds=[second]))  # Its seed was out by then.
    log.finish(log.roll(seeds=[log.random()] * 2))
    log.roll(seeds=[log.random()])
    log.finish(late)
    own = [commit("client", seed).upper() for seed in (first, second, unused)]
    room, alone = agreed_reports([log.export(), log.proof(shared)], commits=own)
    assert (room["seeds"], room["mine"], alone["mine"]) == ({"none": 1, "one": 3, "several": 1}, 2, 1)
    assert {"code": "not_mine", "seqs": [2, 4, 5]} in room["gaps"]
    assert {"code": "not_mine", "seqs": [1, 2, 3, 4, 5]} in agreed_reports([log.export()], commits=[])[0][
        "gaps"
    ]
    assert agreed_reports([log.export()])[0]["mine"] is None


def test_on_an_earlier_file_with_an_earlier_key():
    log, new_key = Forger(), SigningKey.generate(KEY.name)
    log.roll()
    fork = deepcopy(log)
    fork.roll("1d20")
    log.roll()
    earlier = log.export()
    log.roll()

    def signed_again(lines):
        notes = {"receipt", "seal", "checkpoint"}
        return [
            line | {name: new_key.sign(note_text(line[name])) for name in notes & line.keys()}
            for line in lines
        ]

    pairs = [
        (each, earlier) for each in (signed_again(log.export()), signed_again(fork.export()), log.export())
    ]
    key = new_key.verifier.encode()
    assert verdicts(pairs, key=key, since_key=KEY.encode()) == ["verified", "failed", "failed"]
    assert verdicts(pairs[:1], key=key) == ["failed"]


def test_a_signature_is_picked_by_name_and_key_id():
    log, rolls = league_match()
    shown = log.shown(next(iter(rolls.values())))
    namesake = f"\n\n— {KEY.name} {b64encode(bytes(68)).decode()}\n"
    shown["records"][0]["receipt"] = shown["records"][0]["receipt"].replace("\n\n", namesake)
    assert verdicts([shown]) == ["verified"]


def test_the_first_of_several_bad_rolls_is_named():
    log = Forger()
    for seq in range(1, 101):
        log.roll(body={"digest": "0" * 64} if seq in (70, 72) else None)
    export = log.export()
    export[70]["body"] += " "
    [report] = agreed_reports([export])
    assert (report["code"], report["seq"]) == ("dice", 70)
