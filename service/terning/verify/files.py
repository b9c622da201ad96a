"""Checking a file that holds a roll, a proof or an export, and recognising one that is no evidence."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any, cast

from terning.records.fields import read_part
from terning.records.strict_json import read_values
from terning.tlog.errors import AuditError, NotEvidenceError, naming, quote
from terning.tlog.notes import VerifierKey, open_checkpoint
from terning.tlog.proofs import check_inclusion, decode_path
from terning.verify.evidence import Evidence, WithCheckpoint, WithPath
from terning.verify.export import check_export
from terning.verify.report import GapCode, OwnCommits, counted
from terning.verify.roll_json import JsonObject, RollOutline, check_roll

_END = object()

_HEAD_CHARACTERS = 1 << 16
_MAX_BLANK_CHARACTERS = 16 << 20
_TOKEN = re.compile(r'"((?:[^"\\\n]|\\.)*)(?:"(\s*:)?)?|([{\[])|([}\]])')
# Of a record, an export's last line and a roll. Other JSON may have one or two of a set, but not three.
_TELLING_FIELDS = (
    {"receipt", "body", "text"},
    {"room", "seal", "checkpoint", "path"},
    {"room", "seq", "erased", "omitted", "records"},
)
_INSTEAD = (
    "Give a roll's proof or a room's export as the server sent it: download the proof or the signed trail "
    "from its page, or fetch /v1/rolls/ID/proof or /v1/rooms/ID/export"
)


def check_evidence(
    key: VerifierKey, values: Iterable[Any], old: Evidence | None = None, own: OwnCommits | None = None
) -> Evidence:
    """Check a file's JSON values. If it is `old`'s roll or room, it must also hold all that `old` does."""
    rest = iter(values)
    first = next(rest, _END)
    fields = first if isinstance(first, Mapping) else {}
    if "receipt" in fields or "seal" in fields:
        return check_export(key, chain([first], rest), old, own)
    if "records" not in fields:
        raise AuditError("it does not begin with a signed record, or with a roll that has its records")
    if next(rest, _END) is not _END:
        raise AuditError("more follows after the roll; a file holds one roll, one proof or one export")
    evidence = _check_roll_or_proof(key, fields, own)
    if old and evidence.covers(old):
        evidence.check_continues(old, old.leaves.items() <= evidence.leaves.items())
    return evidence


def _check_roll_or_proof(key: VerifierKey, given: JsonObject, own: OwnCommits | None) -> Evidence:
    outline, checkpoint, roll_json = RollOutline.read(given), None, given
    if "checkpoint" in given:
        with naming("the proof"):
            checkpoint = open_checkpoint(key, read_part(WithCheckpoint, given).checkpoint)
        roll_json = _without(given, "checkpoint") | {
            "records": [_without(record, "path") for record in outline.records],
            "seeds": [_without(record, "path") for record in outline.seeds],
        }
    checked = check_roll(key, roll_json, own)
    records, findings = [*checked.records, *checked.seeds], checked.findings
    seq = records[0].entry.seq
    findings.subject = f"roll {seq} in room {outline.room}{_outcome(given)}"
    findings.proved.append(f"The log {key.name} signed this roll, and the file agrees with what it signed.")
    if checkpoint:
        for record, (name, record_json) in zip(records, outline.named_records(), strict=True):
            with naming(name):
                path = decode_path(read_part(WithPath, record_json).path)
                check_inclusion(record.leaf, record.entry.index, checkpoint, path)
        findings.proved.append(
            f"The roll is in the log, under a signed checkpoint of size {checkpoint.size:,}."
        )
    else:
        findings.note(GapCode.INCLUSION, seq)
    leaves = {record.entry.index: record.leaf for record in records}
    return Evidence(outline.room, outline.id, 1, leaves, checkpoint, findings)


def _outcome(roll: JsonObject) -> str:
    """What was thrown, so that the reader can hold it against what they were told."""
    turn = f", ref {roll['ref']}" if roll.get("ref") else ""
    if roll["notation"] is None:
        return turn
    who = "" if roll["player"] is None else f" for {quote(roll['player'])}"
    if roll["results"] is None or roll["rounds"] > 1:
        void = ", which was voided" if roll["status"] == "void" else ""
        return f"{turn}: {counted(int(roll['rounds']), 'round')} of {roll['notation']}{who}{void}"
    [result] = roll["results"]
    dice = [roll["faces"][int(die) - 1] for die in result["dice"]] if roll.get("faces") else result["dice"]
    band = f", which is {quote(roll['landed'][0])}" if roll.get("landed") else ""
    return f"{turn}: {roll['notation']}{who} gave {result['total']}{band}, with the dice {quote(dice)}"


def _without(fields: JsonObject, name: str) -> dict[str, Any]:
    return {other: value for other, value in fields.items() if other != name}


@contextmanager
def evidence_in(
    file: IO[str], progress: Callable[[int], object] = lambda characters: None
) -> Iterator[Iterator[Any]]:
    """The file's JSON values. If it is no evidence, a failure in the block becomes `NotEvidenceError`."""
    kept = _HeadRecorder(file)
    with _unless_foreign(lambda: kept.head):
        yield read_values(cast("IO[str]", kept), progress)


@contextmanager
def evidence_of(roll: Mapping[str, Any]) -> Iterator[Iterator[Any]]:
    """Like `evidence_in`, for JSON that is parsed already."""
    with _unless_foreign(lambda: json.dumps(dict.fromkeys(map(str, roll)))):
        yield iter([dict(roll)])


@contextmanager
def _unless_foreign(head: Callable[[], str]) -> Iterator[None]:
    try:
        yield
    except NotEvidenceError:
        raise
    except AuditError:
        if what := _what_else(head().lstrip("\ufeff \t\r\n")):
            raise NotEvidenceError(f"{what}. {_INSTEAD}") from None
        raise


class _HeadRecorder:
    """A file that remembers how it began, since a stream cannot be read twice, and ends endless space."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self._blank = 0
        self.head = ""

    def read(self, size: int) -> str:
        text = self._file.read(size)
        self.head += text[: _HEAD_CHARACTERS - len(self.head)]
        self._blank = self._blank + len(text) if text.isspace() else 0
        if self._blank > _MAX_BLANK_CHARACTERS:
            raise AuditError("it holds more blank space than any evidence does")
        return text


def _what_else(head: str) -> str | None:
    """What a file that begins so is, unless it is evidence."""
    if not head:
        return "the file is empty"
    if re.match(r"\[\s*{", head):
        return "it is a JSON list, but an export has its records one after another, with no brackets"
    if not head.startswith("{"):
        return "it is not evidence, which is JSON that begins with { and has nothing around it"
    names = _outer_names(head)
    if any(len(names & fields) >= 3 for fields in _TELLING_FIELDS):
        return None
    if "data" in names:
        return (
            "it is not one roll; if it is a page of history, a batch or a change, save a roll from its `data`"
        )
    return "it is not a roll, a proof or a room's export"


def _outer_names(head: str) -> set[str]:
    """The outermost objects' field names. The text is not parsed, because it may be damaged or cut off."""
    names, depth = set(), 0
    for name, colon, opening, closing in _TOKEN.findall(head):
        depth += len(opening) - len(closing)
        if colon and depth == 1:
            names.add(name)
    return names
