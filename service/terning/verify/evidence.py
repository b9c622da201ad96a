"""What a verified file pins down, and holding a later file to it."""

from collections.abc import Mapping
from dataclasses import dataclass

from terning.records.fields import Hashes, String
from terning.tlog.errors import AuditError, naming
from terning.tlog.merkle import Edge
from terning.tlog.notes import Checkpoint
from terning.tlog.proofs import check_consistency
from terning.verify.report import Findings, Report, counted


@dataclass(frozen=True, slots=True)
class WithPath:
    path: Hashes


@dataclass(frozen=True, slots=True)
class WithCheckpoint:
    checkpoint: String


@dataclass(frozen=True, slots=True)
class Evidence:
    """What a verified file pins down, so that a later file or a server can be held to it."""

    room: str
    roll_id: str | None
    """None for an export."""
    rolls: int
    leaves: Mapping[int, bytes]
    """By log index: each entry of a roll, or the last of an export, whose chain covers the others."""
    checkpoint: Checkpoint | None
    findings: Findings
    edge: Edge | None = None
    """Of an export: the log's tree as far as the room's last entry."""

    def covers(self, old: "Evidence") -> bool:
        """Whether this is about all that `old` is about, so that the two can be compared with no server."""
        return self.room == old.room and self.roll_id in (None, old.roll_id)

    def report(self) -> Report:
        return Report.verified(self.room, self.rolls, self.findings)

    def check_continues(self, old: "Evidence", same_past: bool, restores: int = 0) -> None:
        """Raise `AuditError` unless this, which covers `old`, has the same past and no smaller log."""
        if not same_past:
            admitted = f" (the log admits to {counted(restores, 'restore')})" if restores else ""
            raise AuditError(
                "this file does not continue the earlier file: either history was rewritten"
                f"{admitted}, or this is the older of the two"
            )
        # That a larger checkpoint extends a smaller one takes a path, which only the server has.
        if old.checkpoint and self.checkpoint and self.checkpoint.size <= old.checkpoint.size:
            with naming("compared with the earlier file"):
                check_consistency(old.checkpoint, self.checkpoint, [])
        self.findings.proved.append("Every entry of the earlier file is still here, unchanged.")
