"""The kinds of entry that belong to a room as a whole. Their `seq` is 0, and they are never hidden."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from terning.records.entries import LOBBY_HASH, Entry, Kind
from terning.records.fields import Natural, Pairs, String, Time
from terning.records.kinds.body import Body
from terning.tlog.errors import AuditError
from terning.tlog.notes import Checkpoint, VerifierKey, note_text


class RoomProgress:
    """Where a room stands after the records read so far."""

    def __init__(self, key: VerifierKey) -> None:
        self.key = key
        self.last_seq = 0
        self.closed = False
        self.deleted = False
        self.restores = 0
        self.erased = bytearray(1)
        """By `seq`, whether an erasure has listed the roll."""

    def check_not_deleted(self) -> None:
        if self.deleted:
            raise AuditError("nothing can follow the room's deletion")

    def begin_roll(self, seq: int) -> None:
        if self.closed:
            raise AuditError("no roll can begin after the room was closed")
        if seq != self.last_seq + 1:
            raise AuditError(f"a number is skipped or repeated: this should be roll {self.last_seq + 1}")
        self.last_seq = seq
        self.erased.append(False)

    def check_last_seq(self, signed: int) -> None:
        if signed != self.last_seq:
            raise AuditError(f"it gives the room's last roll as {signed}, but that is {self.last_seq}")


@dataclass(frozen=True)
class RoomBody(Body):
    time: Time

    def advance(self, room: RoomProgress) -> None:
        """Move the room on, or raise `AuditError` if this cannot come next."""
        raise NotImplementedError


@dataclass(frozen=True)
class EraseBody(RoomBody):
    """Admits that rolls' texts were erased. `seqs` has their ascending `[first, last]` ranges."""

    kind = Kind.ERASE
    seqs: Pairs

    @classmethod
    def of(cls, time: str, ascending: Iterable[int]) -> Self:
        ranges: list[list[int]] = []
        for seq in ascending:
            if ranges and ranges[-1][1] == seq - 1:
                ranges[-1][1] = seq
            else:
                ranges.append([seq, seq])
        return cls(time, ranges)

    @property
    def count(self) -> int:
        return sum(last - first + 1 for first, last in self.seqs)

    def advance(self, room: RoomProgress) -> None:
        previous = 0
        for first, last in self.seqs:
            if not previous < first <= last <= room.last_seq:
                raise AuditError("it lists rolls out of order, or rolls that were not yet made")
            room.erased[first : last + 1] = b"\x01" * (last + 1 - first)
            previous = last


@dataclass(frozen=True)
class CloseBody(RoomBody):
    """Closes the room: no roll begins in it after this."""

    kind = Kind.CLOSE
    last_seq: Natural

    def advance(self, room: RoomProgress) -> None:
        if room.closed:
            raise AuditError("the room had been closed already")
        room.check_last_seq(self.last_seq)
        room.closed = True


@dataclass(frozen=True)
class DeleteBody(RoomBody):
    """Deletes a closed room: nothing follows this in it."""

    kind = Kind.DELETE
    last_seq: Natural

    def advance(self, room: RoomProgress) -> None:
        if not room.closed:
            raise AuditError("it deletes a room that was not closed")
        room.check_last_seq(self.last_seq)
        room.deleted = True


@dataclass(frozen=True)
class RestoreBody(RoomBody):
    """The log's admission that it went on from a backup."""

    kind = Kind.RESTORE
    lost_checkpoint: String | None

    @classmethod
    def check_entry(cls, entry: Entry) -> None:
        super().check_entry(entry)
        if entry.room != LOBBY_HASH:
            raise AuditError("a restore belongs in the lobby")

    def advance(self, room: RoomProgress) -> None:
        # The receipt vouches for it. Its own signature may be an earlier key's, since a body never changes.
        lost = self.lost_checkpoint
        if lost is not None and Checkpoint.decode(note_text(lost)).origin != room.key.name:
            raise AuditError("its lost checkpoint is another log's")
        room.restores += 1
