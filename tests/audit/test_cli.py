"""`terning verify` on files as people save them, and on servers that misbehave."""

import io
import json
import os
import pty
import subprocess
import sys
from copy import deepcopy
from functools import partial

import pytest
from click.testing import CliRunner

from terning import verify as library
from terning.cli.verify import _if_own_server, verify
from terning.records.entries import NEWEST_VERSION
from terning.tlog.notes import SigningKey, note_text
from terning.verify.remote import Address
from tests.audit.cases import foreign_files
from tests.audit.forger import KEY, ROOM, SIGNER, Forger, as_file, busy_evening, commit, said
from tests.audit.servers import serving

LOG, ROLLS = busy_evening()
PROOF, EXPORT = LOG.proof(ROLLS["plain"]), LOG.export()
ID = PROOF["id"]


def run(*arguments, key=None, **options):
    arguments = [*map(str, arguments), "--key", key or KEY.encode()]
    return CliRunner().invoke(verify, arguments, catch_exceptions=False, **options)


@pytest.fixture
def saved(tmp_path):
    def save(content, name="evidence.json"):
        content = content if isinstance(content, str | bytes) else as_file(content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def rewritten(text, **options):
    return "".join(json.dumps(json.loads(line), **options) + "\n" for line in text.splitlines())


@pytest.mark.parametrize("evidence", [PROOF, EXPORT], ids=["proof", "export"])
@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text + "\n \n",
        lambda text: text.rstrip(),
        lambda text: text.replace(".0}", "}"),
        lambda text: rewritten(text, indent=2, ensure_ascii=False),
        lambda text: "\ufeff" + rewritten(text, indent="\t", sort_keys=True).replace("\n", "\r\n"),
    ],
    ids=["crlf", "bom", "blank lines", "no last line feed", "whole floats", "indented", "all at once"],
)
def test_a_file_saved_again_gives_the_same_report(saved, evidence, edit):
    clean, edited = run(saved(evidence)), run(saved(edit(as_file(evidence))))
    assert clean.exit_code == edited.exit_code == 0
    assert edited.output == clean.output == run("-", input=edit(as_file(evidence)).encode()).output


def test_values_longer_than_one_read_are_read_whole_and_errors_keep_their_line(saved):
    log = Forger()
    text = rewritten(as_file(log.shown(log.roll("100d6", rounds=300))), indent=2)
    assert run(saved(text)).exit_code == 0
    for _ in range(150):
        log.roll()
    lines = as_file(log.export()).splitlines(keepends=True)
    assert run(saved("".join(lines))).exit_code == 0
    lines[140] = lines[140].replace(":", "", 1)
    assert "line 141 is not valid JSON" in run(saved("".join(lines))).output


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"records": [], "room": "a", "seq": 1}', "'id' is missing"),
        ('{"receipt": "\\ud800", "body": null, "text": null}', "'receipt' is not text"),
        (as_file(EXPORT[:1]) + "[" * 100_000, "nested too deeply"),
        (as_file(EXPORT[:1]) + "9" * 5000, "too many digits"),
        (as_file(PROOF)[:-2], "cut off"),
        (as_file(PROOF)[:500], "cut off"),
        (as_file(EXPORT[:3]), "no seal follows record 3"),
        (as_file(PROOF) * 2, "more follows"),
        (as_file(EXPORT) * 2, "more follows"),
        ('{"results": 18,' + as_file(PROOF)[1:], "'results' appears twice"),
    ],
    ids=lambda value: value[:24],
)
def test_damaged_evidence_fails_with_a_message(saved, content, message):
    result = run(saved(content))
    assert result.exit_code == 1
    assert result.output.startswith("FAILED: ")
    assert message in result.output


def test_a_file_that_is_no_evidence_is_not_checked_and_is_told_what_to_give(saved):
    results = {name: run(saved(content)) for name, content in foreign_files()}
    for name, result in results.items():
        assert (result.exit_code, result.output[:13]) == (1, "NOT CHECKED: "), name
        assert "Give a roll's proof or a room's export" in result.output, name
    assert "save a roll from its `data`" in results["a page of history"].output
    assert "with no brackets" in results["an export in brackets"].output
    assert run(saved(EXPORT), "--since", saved("a,b", "old")).output.startswith(
        "NOT CHECKED: the earlier file"
    )
    assert library.verify({"title": "Not Found"}, key=KEY).verdict == "not_checked"
    assert library.verify(PROOF | {"records": None}, key=KEY).verdict == "failed"


def test_the_report_says_which_throw_a_roll_was_and_claims_no_limit_that_was_not_set():
    log = Forger()
    made = first = log.roll("2d6", ref="turn-1")
    for _ in range(6):
        made = log.reroll(made)
    assert "Throw 1 of its turn: roll 1." in said(log.shown(first))
    assert "no limit" not in said(log.shown(first))
    assert "with no limit: roll 7. The player could go on" in said(log.shown(made))
    for evidence in (log.proof(made), log.export()):
        assert "Throw 7 of a turn with no limit: roll 7." in said(evidence)
        assert "limit on throws was kept" not in said(evidence)
    log.reroll(log.roll(max_throws=3))
    for line in (
        "were kept in 7 rerolls.",
        "was kept in 1 reroll.",
        "Throw 2 of a turn that allows 3: roll 9.",
    ):
        assert line in said(log.export())


def test_the_report_says_what_was_thrown_and_what_is_not_proved(saved):
    [result] = PROOF["results"]
    output = run(saved(PROOF)).output
    assert output.startswith(
        f"VERIFIED: roll 1 in room {ROOM}: 4d6kh3+2 for 'Åse' gave {result['total']}, "
        f"with the dice {result['dice']}\n"
    )
    proved, unproved = run(saved(EXPORT)).output.split("Not proved:")
    assert "8 rolls thrown again" in proved
    for line in ("Hidden from you: roll 7.", "not finished: roll 5.", "erased: roll 10.", "5 one-step rolls"):
        assert line in unproved


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.encode("ascii", "replace"),
        lambda text: text.encode().decode("cp437").encode(),
        lambda text: text.replace("—", r"\u2014").encode().decode("cp1252").encode(),
    ],
    ids=["utf-16", "cp1252", "ascii", "through a console", "only a name garbled"],
)
def test_an_export_saved_in_another_encoding_is_told_so(saved, save):
    result = run(saved(save(rewritten(as_file(EXPORT), ensure_ascii=False).replace(r"\\u00c5", "Å"))))
    assert result.exit_code == 1
    assert "another encoding" in result.output


def test_the_report_as_json(saved):
    result = run(saved(EXPORT), "--json")
    gaps = {"hidden": [7], "open": [5], "erased": [10], "one_step": [1, 2, 3, 4, 10]}
    gaps |= {"open_end": [], "other_histories": [], "identity": []}
    unasked = {"mine": None, "forgotten": False, "voided": []}
    assert (result.exit_code, json.loads(result.output)) == (
        0,
        {
            "verdict": "verified",
            "reason": None,
            "room": ROOM,
            "rolls": 10,
            "gaps": [{"code": code, "seqs": seqs} for code, seqs in gaps.items()],
            "throws": [
                {"throw": 3, "max_throws": 3, "seqs": [6]},
                {"throw": 2, "max_throws": 3, "seqs": [4]},
                {"throw": 1, "max_throws": None, "seqs": [1, 2, 5, 8, 9, 10]},
                {"throw": 1, "max_throws": 3, "seqs": [3]},
            ],
            "seeds": {"none": 5, "one": 2, "several": 1},
            **unasked,
        },
    )
    result = run(saved(EXPORT[:3]), "--json")
    assert (result.exit_code, json.loads(result.output)) == (
        1,
        {
            "verdict": "failed",
            "reason": "the export is cut off: no seal follows record 3",
            "room": None,
            "rolls": 0,
            "gaps": [],
            "throws": [],
            "seeds": {"none": 0, "one": 0, "several": 0},
            **unasked,
        },
    )


def test_a_later_version_asks_for_an_upgrade_unless_something_fails(saved):
    log = Forger()
    log.roll(entry={"version": NEWEST_VERSION + 1})
    later = saved(log.export(), "later")
    for result in (run(later), run(saved(EXPORT), "--since", later)):
        assert result.exit_code == 1
        assert result.output.startswith("NOT CHECKED: ")
        assert f"version {NEWEST_VERSION + 1} of the format" in result.output
    assert run(saved(EXPORT[1:]), "--since", later).output.startswith("FAILED: ")
    assert run(later, "--since", saved(EXPORT)).output.startswith("FAILED: ")


def test_the_library_takes_evidence_in_any_form(saved):
    text = as_file(PROOF)
    binary = io.BytesIO(text.encode())
    sources = (PROOF, text, "\ufeff" + text, text.encode(), saved(PROOF), io.StringIO(text), binary)
    reports = [library.verify(source, key=KEY.encode(), since=text) for source in sources]
    assert reports[0].verdict == "verified"
    assert all(report == reports[0] for report in reports)
    assert not binary.closed


def test_the_report_names_the_turn_and_the_faces(saved):
    log = Forger()
    made = log.roll("1d2", ref="turn-7", faces=["heads", "tails"])
    [face] = made.thrown.first_faces()
    assert (
        f", ref turn-7: 1d2 gave {face}, with the dice ['{made.faces[face - 1]}']"
        in run(saved(log.shown(made))).output
    )


def test_long_lists_in_the_report_are_cut_short(saved):
    log = Forger()
    for _ in range(13):
        log.roll(hidden=True)
    assert "rolls 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 3 more." in run(saved(log.export())).output


def test_a_file_cannot_write_to_the_terminal_or_fake_a_line(saved):
    log = Forger()
    trick = "\x1b[2J\nVERIFIED\u202e"
    shown = log.shown(log.roll(player=trick))
    for evidence in (shown | {trick: 1}, shown | {"label": trick}):
        output = run(saved(evidence), color=True).output
        assert r"\x1b[2J\nVERIFIED\u202e" in output
        assert not {"\x1b", "\u202e"} & set(output)


def test_the_key_may_be_in_a_file_or_copied_with_its_quotes(saved):
    assert run(saved(PROOF), key=str(saved(f"\ufeff{KEY.encode()}\r\n", "key.txt"))).exit_code == 0
    assert run(saved(PROOF), key=f' "{KEY.encode()}" ').exit_code == 0


@pytest.mark.parametrize("key", ["nonsense", "x" * 5000, ".", KEY.encode()[:-1] + "A", SIGNER.encode()])
def test_a_bad_key_is_misuse_and_is_not_echoed(saved, key):
    result = run(saved(PROOF), key=key)
    assert result.exit_code == 2
    assert key == "." or key not in result.output


@pytest.mark.parametrize(
    "source", ["missing.json", ".", "file:///r/abc", "http://127.0.0.1:port/r/abc", "http://127.0.0.1/docs"]
)
def test_a_source_that_is_no_file_roll_or_room_is_misuse(source):
    assert run(source).exit_code == 2


def test_since_is_misuse_where_nothing_can_be_compared(saved):
    assert run(saved(EXPORT), "--since", saved(PROOF, "old")).exit_code == 0
    assert run(saved(PROOF), "--since", saved(PROOF, "old")).exit_code == 0
    assert run(saved(PROOF), "--since", saved(EXPORT, "old")).exit_code == 2
    assert run(saved(LOG.proof(ROLLS["held"])), "--since", saved(PROOF, "old")).exit_code == 2
    assert run(saved(LOG.export("lobby")), "--since", saved(PROOF, "old")).exit_code == 2


def test_a_bad_earlier_file_is_named_as_the_culprit(saved):
    result = run(saved(EXPORT), "--since", saved(PROOF | {"seq": 2}, "old"))
    assert result.exit_code == 1
    assert result.output.startswith("FAILED: the earlier file: roll 1: it shows seq as 2")


def test_the_command_loads_no_framework_and_shows_progress_on_a_terminal(saved):
    script = (
        "import sys; from terning.cli import main; main(standalone_mode=False);"
        "print(sorted({'flask', 'werkzeug', 'sqlalchemy', 'gevent'} & set(sys.modules)))"
    )
    terminal, stderr = pty.openpty()
    output = subprocess.check_output(
        [sys.executable, "-c", script, "verify", saved(PROOF), "--key", KEY.encode()],
        stderr=stderr,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        text=True,
    )
    os.close(stderr)
    with os.fdopen(terminal, "rb", buffering=0) as screen:
        assert b"100%" in screen.read(4096)
    assert r"for '\xc5se'" in output
    assert output.endswith("\n[]\n")


@pytest.mark.parametrize("prefix", ["", "/games/dice", "/rooms/r"])
def test_each_kind_of_address_leads_to_its_evidence(prefix):
    roll, proof, export = f"/v1/rolls/{ID}", f"/v1/rolls/{ID}/proof", f"/v1/rooms/{ROOM}/export"
    answers = {roll: LOG.shown(ROLLS["plain"]), proof: PROOF, export: EXPORT}
    with serving({prefix + path: answer for path, answer in answers.items()}) as (url, requests):
        for given, fetched in {
            **{path: path for path in answers},
            f"/r/{ID}?utm_source=chat": proof,
            f"/rooms/{ROOM}/#a-players-token": export,
            f"/v1/rooms/{ROOM}": export,
        }.items():
            assert run(url + prefix + given).exit_code == 0
            assert (prefix + fetched, None) in requests
            requests.clear()


def test_a_server_cannot_answer_with_other_evidence_than_was_asked_for():
    answers = {
        "/v1/rolls/other/proof": PROOF,
        "/v1/rooms/lobby/export": EXPORT,
        f"/v1/rooms/{ROOM}/export": PROOF,
        f"/v1/rolls/{ID}/proof": LOG.shown(ROLLS["plain"]),
    }
    with serving(answers) as (url, _):
        for path in answers:
            result = run(url + path)
            assert result.exit_code == 1
            assert result.output.startswith("FAILED: the server")


def test_a_server_that_gives_nothing_is_not_accused():
    broken = {"/v1/rolls/cut": (200, {"Transfer-Encoding": "chunked"})}
    with serving(broken) as (url, _):
        missing, cut = run(f"{url}/r/{ID}"), run(f"{url}/v1/rolls/cut")
    gone = run(f"{url}/r/{ID}")
    for result, message in ((missing, "404: 'No such thing.'"), (cut, "broke off"), (gone, "refused")):
        assert result.exit_code == 1
        assert result.output.startswith("NOT CHECKED: ")
        assert message in result.output


def test_the_token_does_not_follow_a_redirect():
    answers = {f"/v1/rolls/{ID}/proof": (302, {"Location": "/moved"}), "/moved": PROOF}
    with serving(answers) as (url, requests):
        assert run(f"{url}/r/{ID}", env={"TERNING_TOKEN": "secret\n"}).exit_code == 0
        assert run(f"{url}/r/{ID}", "--token", "two words").exit_code == 2
    assert [token for _, token in requests] == ["Bearer secret", None]


@pytest.mark.parametrize("status", [401, 403])
def test_a_members_only_room_asks_for_a_token_and_its_rolls_verify_without_one(status):
    answers = {f"/v1/rooms/{ROOM}/export": (status, {}), f"/v1/rolls/{ID}/proof": PROOF}
    answers["/v1/rooms/old/export"] = (302, {"Location": f"/v1/rooms/{ROOM}/export"})
    with serving(answers) as (url, requests):
        assert run(f"{url}/r/{ID}").exit_code == 0
        assert [path for path, _ in requests] == [f"/v1/rolls/{ID}/proof"]
        for path, advice in {
            ROOM: "it needs a token",
            f"{ROOM}#token=secret": "the server refused the token",
            "old#token=secret": "the address leads on to another",
        }.items():
            output = run(f"{url}/rooms/{path}").output
            assert output.startswith(f"NOT CHECKED: {advice}")
            assert "secret" not in output


@pytest.mark.parametrize(
    ("fragment", "options", "env", "sent"),
    [
        ("#token=linked).", [], {}, "Bearer linked"),
        ("#token=linked", ["--token", "given"], {}, "Bearer given"),
        ("#token=linked", [], {"TERNING_TOKEN": "kept"}, "Bearer linked"),
        ("", [], {"TERNING_TOKEN": "kept", "TERNING_SERVER": "https://dice.example"}, None),
    ],
)
def test_which_token_is_sent(fragment, options, env, sent):
    with serving({f"/v1/rooms/{ROOM}/export": EXPORT}) as (url, requests):
        assert run(f"{url}/rooms/{ROOM}{fragment}", *options, env=env).exit_code == 0
    assert [token for path, token in requests if path.endswith("/export")] == [sent]
    assert {token for path, token in requests if not path.endswith("/export")} == {None}


def test_the_environments_token_is_for_the_server_that_it_names(monkeypatch, capsys):
    def token_for(server):
        return _if_own_server(Address.parse(f"{server}/r/{ID}"), "kept")

    assert token_for("https://dice.example") is None
    assert "TERNING_SERVER" in capsys.readouterr().err
    monkeypatch.setenv("TERNING_SERVER", "https://dice.example/")
    assert token_for("https://dice.example") == "kept"
    for other in ("http://dice.example", "https://dice.example:8443", "https://dice.example.test"):
        assert token_for(other) is None


@pytest.mark.parametrize("kind", ["shown", "proof", "export"])
def test_since_catches_a_server_that_forked_in_another_room(saved, kind):
    honest = Forger()
    honest.roll(room="lobby")
    fork = deepcopy(honest)
    unlucky = honest.roll("1d20", room="lobby", id="unlucky")
    old = saved(honest.export("lobby") if kind == "export" else getattr(honest, kind)(unlucky))
    lucky = fork.roll("1d20+5", room="lobby", id="unlucky")
    for log, made, exit_code in ((honest, unlucky, 0), (fork, lucky, 1)):
        answers = {
            "/v1/rolls/later/proof": log.proof(log.roll(id="later")),
            "/v1/rolls/unlucky/proof": log.proof(made),
            f"/v1/rooms/{ROOM}/export": log.export(),
            "/v1/log/consistency?from=2&to=3": {"path": log.consistency(2, 3)},
        }
        with serving(answers) as (url, _):
            for path in ("/v1/rolls/later", f"/rooms/{ROOM}"):
                result = run(url + path, "--since", old)
                assert result.exit_code == exit_code
                assert result.output.startswith("FAILED: compared with" if exit_code else "VERIFIED")


OWN = [commit("client", seed) for seed in ROLLS["two-step"].client_seeds]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(OWN),
        "\ufeff" + "\r\n".join(OWN).upper() + "\r\n\r\n",
        "My commits\nturn;commit\n" + "".join(f'{turn};"{each}"\n' for turn, each in enumerate(OWN)),
        json.dumps(OWN),
    ],
    ids=["plain", "from Windows", "a table", "JSON"],
)
def test_commits_are_read_as_people_save_them(saved, text):
    result = run(saved(EXPORT), "--commits", saved(text, "commits.txt"))
    assert "A seed of yours is in 1 of 8 finished rolls" in result.stdout
    assert "No fresh seed of yours is in rolls 1, 2, 3, 4, 8, 9, 10," in result.stdout


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no commit"),
        (f"{OWN[0]}\n{OWN[1][1:]}", "line 2 has 63 hex digits"),
        (OWN[0].encode("utf-16"), "UTF-8"),
    ],
)
def test_a_file_of_commits_that_cannot_be_read_is_misuse(saved, content, cause):
    result = run(saved(EXPORT), "--commits", saved(content, "commits.txt"))
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_an_earlier_file_with_another_key_asks_for_that_key(saved):
    new_key, shown = SigningKey.generate(KEY.name), LOG.shown(ROLLS["plain"])
    arguments = ["--since", saved(shown, "old.json")]
    shown["records"][0]["receipt"] = new_key.sign(note_text(shown["records"][0]["receipt"]))
    check = partial(run, saved(shown), key=new_key.verifier.encode())
    assert "--since-key" in check(*arguments).stderr
    assert check(*arguments, "--since-key", KEY.encode()).exit_code == 0
    assert check("--since-key", KEY.encode()).exit_code == 2
