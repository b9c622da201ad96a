"""Checking a whole file, be it a roll, a proof or an export."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from terning.records.field_rules import read_part
from terning.tlog.checkpoints import open_checkpoint
from terning.tlog.faults import AuditError, naming, quote
from terning.tlog.notes import VerifierKey
from terning.tlog.proofs import check_inclusion, decode_path
from terning.verify.evidence import Evidence, WithCheckpoint, WithPath
from terning.verify.export import check_export
from terning.verify.findings import GapCode
from terning.verify.report import counted
from terning.verify.roll_json import JsonObject, RollOutline, check_roll

_END = object()


def check_evidence(key: VerifierKey, values: Iterable[Any], old: Evidence | None = None) -> Evidence:
    """Check a file's JSON values. If it is `old`'s roll or room, it must also hold all that `old` does."""
    rest = iter(values)
    first = next(rest, _END)
    fields = first if isinstance(first, Mapping) else {}
    if "receipt" in fields or "seal" in fields:
        return check_export(key, chain([first], rest), old)
    if "records" not in fields:
        raise AuditError("it does not begin with a signed record, or with a roll that has its records")
    if next(rest, _END) is not _END:
        raise AuditError("more follows after the roll; a file holds one roll, one proof or one export")
    evidence = _check_roll_or_proof(key, fields)
    if old and evidence.covers(old):
        evidence.check_continues(old, old.leaves.items() <= evidence.leaves.items())
    return evidence


def _check_roll_or_proof(key: VerifierKey, given: JsonObject) -> Evidence:
    outline, checkpoint, roll_json = RollOutline.read(given), None, given
    if "checkpoint" in given:
        with naming("the proof"):
            checkpoint = open_checkpoint(key, read_part(WithCheckpoint, given).checkpoint)
        roll_json = _without(given, "checkpoint") | {
            "records": [_without(record, "path") for record in outline.records],
            "seeds": [_without(record, "path") for record in outline.seeds],
        }
    checked = check_roll(key, roll_json)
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
        return f"{turn}: {counted(int(roll['rounds']), 'round')} of {roll['notation']}{who}"
    [result] = roll["results"]
    dice = [roll["faces"][int(die) - 1] for die in result["dice"]] if roll.get("faces") else result["dice"]
    return f"{turn}: {roll['notation']}{who} gave {result['total']}, with the dice {quote(dice)}"


def _without(fields: JsonObject, name: str) -> dict[str, Any]:
    return {other: value for other, value in fields.items() if other != name}
