"""Given a room's address, the verifier looks in the public log for what the export left out."""

from copy import deepcopy
from types import SimpleNamespace

import pytest

from terning.records.entries import NEWEST_VERSION, Seal
from terning.tlog.notes import note_text
from terning.verify import remote, verify, verify_url
from tests.audit.forger import KEY, ROOM, Forger, as_file
from tests.audit.servers import serving

EXPORT = f"/v1/rooms/{ROOM}/export"


def public(log, export):
    """The answers of a server that gives this export, and is honest about its log."""
    receipts = [record["receipt"] for record in log.records]
    pages = {
        f"/v1/log/entries?start={start}&limit={limit}": {"entries": receipts[start : start + limit]}
        for start in range(len(receipts))
        for limit in range(1, 4)
    }
    return pages | {"/v1/log": {"checkpoint": log.checkpoint()}, EXPORT: export}


def report_on(answers):
    with serving(answers) as (url, _):
        return verify_url(f"{url}/rooms/{ROOM}", key=KEY)


def open_end(report):
    assert report.verdict == "verified", report.reason
    return next((gap.sentence for gap in report.gaps if gap.code == "open_end"), None)


def busy_lobby(log, rolls=4):
    for _ in range(rolls):
        log.roll(room="lobby")
    return log


@pytest.fixture(autouse=True)
def _short_pages(monkeypatch):
    monkeypatch.setattr(remote, "_PAGE", 3)


@pytest.mark.parametrize("rolls", range(8))
def test_an_honest_end_is_proved_from_an_address_but_not_from_a_file(rolls):
    log = Forger()
    for _ in range(rolls):
        log.roll()
    export = busy_lobby(log).export()
    assert open_end(report_on(public(log, export))) is None
    assert "only the server's signed word" in open_end(verify(as_file(export), key=KEY))


def test_a_closed_room_needs_no_server_for_its_end():
    log = Forger()
    log.roll()
    log.close()
    report = verify(as_file(log.export()), key=KEY)
    assert open_end(report) is None
    assert "closed after 1 roll, so it can gain no more" in report.render()


def sealed_early():
    """A room of three rolls, and two exports that end at the first: with a new checkpoint, and an old."""
    log = Forger()
    log.roll()
    stale = log.export()
    busy_lobby(log)
    log.roll()
    log.roll()
    head = Seal.decode(note_text(stale[-1]["seal"])).head
    return log, [stale[0], log.export(seal={"head": head})[-1] | {"path": log.path(0)}], stale


def test_a_room_sealed_early_is_caught():
    log, *exports = sealed_early()
    for export in exports:
        assert open_end(verify(as_file(export), key=KEY))
        report = report_on(public(log, export))
        assert report.verdict == "failed"
        assert report.reason.startswith("the log's entry 5: it is this room's 'roll' entry of roll 2")


def test_the_server_cannot_hide_the_entries_too():
    log, export, _ = sealed_early()
    log.records[5:] = log.records[1:3]
    assert "do not lead to its checkpoint" in report_on(public(log, export)).reason


def test_a_roll_made_during_the_check_is_no_lie():
    log = Forger()
    log.roll()
    before = deepcopy(busy_lobby(log))
    export = busy_lobby(log).export()
    log.roll()
    answers = public(log, export) | {"/v1/log": {"checkpoint": before.checkpoint()}}
    assert open_end(report_on(answers)) is None


def test_the_end_stays_unproved_when_the_entries_cannot_all_be_read(monkeypatch):
    log = busy_lobby(Forger())
    answers, page = public(log, log.export()), "/v1/log/entries?start=3&limit=1"
    for reason, change in (
        ("answered 429", {page: (429, {})}),
        ("answered 429", {page: (429, {"Retry-After": "3600"})}),
        ("larger than any", {page: {"entries": ["x" * (4 << 20)]}}),
        ("gave no entries from 3 on", {page: {"entries": []}}),
        ("cannot be read", {page: {"entries": [1]}}),
        ("gave no checkpoint", {"/v1/log": (503, {})}),
    ):
        assert reason in open_end(report_on(answers | change))
    log.roll(room="lobby", entry={"version": NEWEST_VERSION + 1})
    assert "does not know" in open_end(report_on(public(log, log.export())))
    monkeypatch.setattr(remote, "MAX_ENTRIES_READ", 3)
    assert "the first 3 are not this room's" in open_end(report_on(answers))


def test_every_request_waits_for_the_next_minutes_points(monkeypatch):
    log, waits = busy_lobby(Forger(), 3), []
    monkeypatch.setattr(remote, "time", SimpleNamespace(sleep=waits.append))
    refusal = (429, {"Retry-After": "60"})
    answers = {path: iter([refusal, answer]) for path, answer in public(log, log.export()).items()}
    assert open_end(report_on(answers)) is None
    assert waits == [60, 60, 60]
    assert "answered 429" in report_on({EXPORT: refusal}).reason


def test_a_redirects_body_is_left_unread():
    log = Forger()
    moved = (302, {"Location": "/moved", "Content-Length": str(1 << 60)})
    assert open_end(report_on(public(log, moved) | {"/moved": log.export()})) is None
