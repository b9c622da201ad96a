"""Checking a room's whole history, one record at a time."""

from array import array

from terning.dice import Roll
from terning.records.entries import LOBBY_HASH, NO_ENTRY, Entry, ref_hash, room_hash
from terning.records.kinds import FirstBody, LaterBody, OpenBody, RollProgress, RoomBody, RoomProgress
from terning.records.signed_records import SignedRecord, open_record
from terning.tlog.faults import AuditError, naming
from terning.tlog.merkle import leaf_hash
from terning.tlog.notes import VerifierKey, note_text
from terning.verify.findings import Findings, GapCode
from terning.verify.turns import Turns


class RoomChain(RoomProgress):
    """Give `add` each of a room's records in log order, then call `finish`. Both raise `AuditError`.

    An export names its room only at the end, so `room_id` can also be given later, to `name_room`.
    """

    def __init__(self, key: VerifierKey, room_id: str | None = None) -> None:
        super().__init__(key)
        self.findings = Findings()
        self.length = 0
        self.head = NO_ENTRY
        """The hex leaf hash of the last entry."""
        self.last_index = -1
        self.thrown: Roll | None = None
        """The dice of the record just added, if it has any."""
        self.understood = True
        """False after an entry of a later version, which may have changed anything in the room."""
        self._room_id = room_id or ""
        self._room = None if room_id is None else room_hash(room_id)
        self._turns = Turns()
        self._open_or_hidden: dict[int, RollProgress] = {}
        self._lacking_text = array("Q")
        self._commits: set[int] = set()
        # By ref line: the roll, and its body's ref unless that is withheld.
        self._refs: dict[bytes, tuple[int, str | None]] = {}

    def add(self, record_json: object) -> SignedRecord:
        after = f" (after roll {self.last_seq})" if self.last_seq else ""
        with naming(f"record {self.length + 1}{after}"):
            record = open_record(self.key, record_json)
        self.add_opened(record)
        return record

    def add_opened(self, record: SignedRecord) -> None:
        entry, place = record.entry, f"record {self.length + 1}"
        with naming(f"{place} (roll {entry.seq})" if entry.seq else f"{place} ({entry.kind})"):
            self._check_link(entry)
            if self.understood:
                self.thrown = self._advance(record)
            elif record.begins_roll:
                record.begin_roll()
        self._room, self.head, self.last_index = entry.room, record.leaf.hex(), entry.index
        self.length += 1

    def pass_over(self, receipt: str) -> None:
        """Go on after `add` raised `LaterVersionError`. From here each record is only checked by itself."""
        self.head, self.understood = leaf_hash(note_text(receipt)).hex(), False
        self.length += 1

    def name_room(self, room_id: str) -> None:
        if self._room not in (None, room_hash(room_id)):
            raise AuditError("it names another room than the records belong to")
        self._room_id = room_id

    def finish(self) -> None:
        """Check what only the end can settle, and note what could not be checked."""
        for line, (seq, ref) in self._refs.items():
            if ref and ref_hash(self._room_id, ref) != line.hex():
                raise AuditError(f"roll {seq}: its body and its receipt disagree on its ref")
        for seq in self._lacking_text:
            if self.understood and not self.erased[seq]:
                raise AuditError(f"roll {seq}: its name and label are missing, and no erasure explains it")
            self.findings.note(GapCode.ERASED, seq)
        for seq, roll in self._open_or_hidden.items():
            self.findings.note_progress(seq, roll)

    def _check_link(self, entry: Entry) -> None:
        if self._room not in (None, entry.room):
            raise AuditError("it belongs to another room")
        if entry.index <= self.last_index:
            raise AuditError("it is repeated or out of order")
        if entry.prev != self.head:
            raise AuditError("the record that was signed as coming before it is missing or out of place")

    def _advance(self, record: SignedRecord) -> Roll | None:
        self.check_not_deleted()
        if isinstance(record.body, RoomBody):
            record.body.advance(self)
            return None
        seq, first = record.entry.seq, record.begins_roll
        roll, thrown = self._begin(record) if first else self._continue(record)
        if roll.open or roll.hidden:
            self._open_or_hidden[seq] = roll
        else:
            self._open_or_hidden.pop(seq, None)
        if thrown:
            self._turns.keep_dice(seq, thrown)
            self.findings.note_thrown(seq, two_step=not first)
        return thrown

    def _begin(self, record: SignedRecord) -> tuple[RollProgress, Roll | None]:
        entry, body = record.entry, record.body if isinstance(record.body, FirstBody) else None
        self.begin_roll(entry.seq)
        begun = record.begin_roll()
        self._turns.add(body, record.text)
        if entry.ref and entry.has_ref:
            self._take_ref(bytes.fromhex(entry.ref), entry.seq, body.settings.ref if body else None)
        if record.lacks_text:
            self._lacking_text.append(entry.seq)
        if isinstance(body, OpenBody):
            self._note_commits(entry.seq, body)
        if body:
            self.findings.note_place_in_turn(entry.seq, body.settings)
        if body and body.settings.parent:
            parent = self._progress(self._turns.seq_of(body.settings.parent))
            self._turns.check_reroll(body.settings, parent, in_lobby=entry.room == LOBBY_HASH)
            self.findings.rerolls += 1
        return begun

    def _continue(self, record: SignedRecord) -> tuple[RollProgress, Roll | None]:
        seq = record.entry.seq
        if seq > self.last_seq:
            raise AuditError("there is no such roll before it")
        roll = self._progress(seq)
        thrown = record.continue_roll(roll)
        if isinstance(record.body, LaterBody) and self._turns.seq_of(record.body.id) != seq:
            raise AuditError("its body names another roll")
        return roll, thrown

    def _progress(self, seq: int) -> RollProgress:
        return self._open_or_hidden.get(seq) or RollProgress()

    def _take_ref(self, line: bytes, seq: int, ref: str | None) -> None:
        if line in self._refs:
            raise AuditError(f"it has the same ref as roll {self._refs[line][0]}")
        self._refs[line] = seq, ref

    def _note_commits(self, seq: int, body: OpenBody) -> None:
        # 60 bits of each are enough: a chance match would only raise a warning.
        prefixes = {int(commit[:15], 16) for commit in body.client_commits}
        if len(prefixes) < len(body.client_commits) or not prefixes.isdisjoint(self._commits):
            self.findings.note(GapCode.REUSED_COMMIT, seq)
        self._commits |= prefixes
