"""Checking a room's export: its records, and the last line that seals them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from terning.records.entries import LOBBY, LaterVersionError, Seal, room_hash
from terning.records.fields import Hashes, Id, String, read_as
from terning.records.signed_records import RecordJson, SignedRecord, open_records
from terning.tlog.errors import AuditError, naming
from terning.tlog.merkle import Edge
from terning.tlog.notes import Checkpoint, VerifierKey, open_checkpoint
from terning.tlog.proofs import check_inclusion, decode_path, roots_before
from terning.verify.chain import RoomChain
from terning.verify.evidence import Evidence
from terning.verify.report import GapCode, OwnCommits, counted

_CHUNK_RECORDS, _CHUNK_CHARACTERS = 200, 200_000


@dataclass(frozen=True, slots=True)
class _LastLine:
    room: Id
    seal: String
    checkpoint: String
    path: Hashes


def check_export(
    key: VerifierKey, values: Iterator[Any], old: Evidence | None, own: OwnCommits | None
) -> Evidence:
    room, met, backdated, later = RoomChain(key, own=own), {}, False, None
    ends_in_known_version = True
    for value, record in _opened_ahead(key, values):
        if record:
            room.add_opened(record)
        elif isinstance(value, dict) and "seal" in value:
            break
        else:
            try:
                record = room.add(value)  # If it fails, the chain says where.
            except LaterVersionError as error:
                later, ends_in_known_version = later or error, False
                room.pass_over(value["receipt"])
                continue
        ends_in_known_version = True
        if old:
            if record.entry.index in old.leaves:
                met[record.entry.index] = record.leaf
            backdated |= _is_backdated(record.entry.index, old)
    else:
        raise AuditError(f"the export is cut off: no seal follows record {room.length}")
    with naming("the last line"):
        last_line = read_as(_LastLine, value)
        for _ in values:
            raise AuditError("more follows after it; a file holds one export")
        room.name_room(last_line.room)
        checkpoint = open_checkpoint(key, last_line.checkpoint)
    room.finish()
    with naming("the last line"):
        edge = _place_in_log(room, checkpoint, last_line) if ends_in_known_version else None
        seal = _check_seal(room, checkpoint, last_line)
    leaves = {room.last_index: bytes.fromhex(room.head)} if room.length else {}
    evidence = Evidence(last_line.room, None, room.last_seq, leaves, checkpoint, room.findings, edge)
    _describe_export(room, last_line.room, seal)
    if old and evidence.covers(old):
        evidence.check_continues(old, met == old.leaves and not backdated, seal.restores)
    if later:
        raise later
    return evidence


def _opened_ahead(key: VerifierKey, values: Iterator[Any]) -> Iterator[tuple[Any, SignedRecord | None]]:
    """Each value with its record, or with None if it must be looked at alone. Many open faster together."""
    for chunk, records in _chunks(values):
        try:
            opened = open_records(key, records)
        except AuditError:
            opened = []
        yield from zip_longest(chunk, opened)


def _chunks(values: Iterator[Any]) -> Iterator[tuple[list[Any], list[RecordJson]]]:
    """The values, and the same as records. One that is no record may be huge, so it ends its chunk."""
    chunk, records, characters = [], list[RecordJson](), 0
    for value in values:
        chunk.append(value)
        with suppress(AuditError):
            records.append(read_as(RecordJson, value))
            characters += records[-1].characters
        if len(records) < len(chunk) or characters > _CHUNK_CHARACTERS or len(chunk) == _CHUNK_RECORDS:
            yield chunk, records
            chunk, records, characters = [], [], 0
    yield chunk, records


def _check_seal(room: RoomChain, checkpoint: Checkpoint, last_line: _LastLine) -> Seal:
    with naming("the seal"):
        seal = room.key.open_as(Seal, last_line.seal)
    if seal.room != room_hash(last_line.room):
        raise AuditError("the seal was made for another room")
    if seal.head != room.head:
        raise AuditError(f"the seal says that the room's history does not end with record {room.length}")
    if seal.size != checkpoint.size:
        raise AuditError("the seal was made for another checkpoint")
    if last_line.room == LOBBY and room.understood and seal.restores != room.restores:
        raise AuditError(f"the seal counts {seal.restores} restores, but the lobby has {room.restores}")
    return seal


def _place_in_log(room: RoomChain, checkpoint: Checkpoint, last_line: _LastLine) -> Edge:
    """Check the last record's path, and return the tree as far as that record."""
    path, leaf, index = decode_path(last_line.path), bytes.fromhex(room.head), room.last_index
    if not room.length:
        if path:
            raise AuditError("it has a path, but there is no record to place")
        return Edge()
    check_inclusion(leaf, index, checkpoint, path)
    edge = Edge(index, b"".join(roots_before(index, checkpoint.size, path)))
    edge.append(leaf)
    return edge


def _describe_export(room: RoomChain, room_id: str, seal: Seal) -> None:
    findings = room.findings
    findings.subject = f"the history of room {room_id}: {counted(room.last_seq, 'roll')}"
    findings.proved += [
        f"The log {seal.origin} signed {counted(room.length, 'record')}, and none was changed.",
        "Up to the last record here, none is missing, added or moved: the rolls' numbers have no gap, and "
        "each record names the one before it.",
    ]
    if room.closed:
        deleted = ", and has since been deleted" if room.deleted else ""
        findings.proved.append(
            f"The room was closed after {counted(room.last_seq, 'roll')}{deleted}, so it can gain no more."
        )
    else:
        findings.note(
            GapCode.OPEN_END, detail="Given the room's address, `terning verify` looks for more in the log."
        )
    if seal.restores:
        findings.note(GapCode.RESTORED, detail=counted(seal.restores, "restore"))
    findings.note(GapCode.OTHER_HISTORIES)


def _is_backdated(index: int, old: Evidence) -> bool:
    """Whether a record claims a place in the log at which an earlier export saw none of its room."""
    if old.roll_id is not None or old.checkpoint is None:
        return False
    return max(old.leaves, default=-1) < index < old.checkpoint.size
