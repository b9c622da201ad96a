"""Checking a room's whole history, one record at a time, and each reroll against its parent."""

from array import array
from collections import defaultdict
from hashlib import blake2s
from io import BytesIO
from typing import NamedTuple

import orjson

from terning.dice import Roll
from terning.dice.bands import spell_band
from terning.records.entries import LOBBY_HASH, NO_ENTRY, Entry, Kind, ref_hash, room_hash
from terning.records.kinds.rolls import OWNER, FirstBody, LaterBody, OpenBody, RollProgress, RollSettings
from terning.records.kinds.rooms import RoomBody, RoomProgress
from terning.records.signed_records import SignedRecord, open_record
from terning.records.texts import RollText
from terning.tlog.errors import AuditError, naming
from terning.tlog.merkle import leaf_hash
from terning.tlog.notes import VerifierKey, note_text
from terning.verify.report import Findings, GapCode, OwnCommits


class RoomChain(RoomProgress):
    """Checks a room's history. Give `add` each record in log order, then call `finish`.

    Both raise `AuditError`.
    An export names its room only at the end, so `room_id` can also be given later, to `name_room`.
    """

    def __init__(self, key: VerifierKey, room_id: str | None = None, own: OwnCommits | None = None) -> None:
        super().__init__(key)
        self.findings = Findings(own)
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
        self._turns = _Turns()
        # The rolls that are open, void or hidden.
        self._unsettled: dict[int, RollProgress] = {}
        self._lacking_text = array("Q")
        self._commits: set[int] = set()
        self._seq_by_ref = _SeqIndex()
        # A line for each ref that is shown. Its hash can be checked only once the room is named.
        self._shown_refs = BytesIO()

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
        self._shown_refs.seek(0)
        for seq, line, ref in map(orjson.loads, self._shown_refs):
            if ref_hash(self._room_id, ref) != line:
                raise AuditError(f"roll {seq}: its body and its receipt disagree on its ref")
        for seq in self._lacking_text:
            if self.understood and not self.erased[seq]:
                raise AuditError(f"roll {seq}: its name and label are missing, and no erasure explains it")
            self.findings.note(GapCode.ERASED, seq)
        for seq, roll in sorted(self._unsettled.items()):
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
        seq = record.entry.seq
        roll, thrown = self._begin(record) if record.begins_roll else self._continue(record)
        if record.entry.kind is Kind.VOID and roll.opening:
            self._turns.free(roll.opening.settings.parent)
        if roll.status != "done" or roll.hidden:
            self._unsettled[seq] = roll
        else:
            self._unsettled.pop(seq, None)
        if thrown:
            self._turns.keep_dice(seq, thrown)
            self.findings.note_thrown(seq, roll)
        return thrown

    def _begin(self, record: SignedRecord) -> tuple[RollProgress, Roll | None]:
        entry, body = record.entry, record.body if isinstance(record.body, FirstBody) else None
        self.begin_roll(entry.seq)
        begun = record.begin_roll()
        self._turns.add(body, record.text)
        if entry.has_ref:
            self._take_ref(entry.ref, entry.seq, body.settings.ref if body else None)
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
        return self._unsettled.get(seq) or RollProgress()

    def _take_ref(self, line: str, seq: int, ref: str | None) -> None:
        holder = self._seq_by_ref.add(line, seq)
        if holder and self._progress(holder).status != "void":
            raise AuditError(f"it has the same ref as roll {holder}, which was not voided")
        if ref:
            self._shown_refs.write(orjson.dumps([seq, line, ref], option=orjson.OPT_APPEND_NEWLINE))

    def _note_commits(self, seq: int, body: OpenBody) -> None:
        # 60 bits of each are enough: a chance match would only raise a warning.
        prefixes = {int(commit[:15], 16) for commit in body.client_commits}
        if len(prefixes) < len(body.client_commits) or not prefixes.isdisjoint(self._commits):
            self.findings.note(GapCode.REUSED_COMMIT, seq)
        self._commits |= prefixes
        self.findings.note_opened(seq, body.client_commits)


class _SeqIndex:
    """Rolls' numbers by a text. It takes about 30 bytes for each, where a dict would take 150."""

    def __init__(self) -> None:
        # By a hash's first two bytes: its other 14, and then the number in 8.
        self._buckets = defaultdict[bytes, bytearray](bytearray)

    def add(self, text: str, seq: int) -> int:
        """Give the text a number, and return what `get` gave before."""
        bucket, rest, earlier = self._find(text)
        bucket += rest + seq.to_bytes(8)
        return earlier

    def get(self, text: str) -> int:
        """The number that was last added for the text, or 0."""
        return self._find(text)[2]

    def _find(self, text: str) -> tuple[bytearray, bytes, int]:
        hashed = blake2s(text.encode()).digest()
        bucket, rest = self._buckets[hashed[:2]], hashed[2:16]
        at = bucket.rfind(rest)
        return bucket, rest, 0 if at < 0 else int.from_bytes(bucket[at + 14 : at + 22])


class _Inheritance(NamedTuple):
    """What a roll passes on to its reroll. Rolls with equal ones share one object."""

    notation: str
    rounds: int
    max_throws: int | None
    throw: int
    by: str
    first_by: str
    private: bool
    text_known: bool
    player: str | None = None
    faces: tuple[str, ...] = ()
    bands: tuple[str, ...] = ()

    @classmethod
    def of(cls, settings: RollSettings, text: RollText | None, first_by: str) -> "_Inheritance":
        signed = settings.notation, settings.rounds, settings.max_throws, settings.throw, settings.by
        if text is None:
            return cls(*signed, first_by, settings.private, settings.text is None)
        faces, bands = tuple(text.faces or ()), tuple(map(spell_band, text.bands or ()))
        return cls(*signed, first_by, settings.private, True, text.player, faces, bands)

    def broken_by(self, child: "_Inheritance") -> str | None:
        """The first field of a reroll that does not follow from this, if any."""
        erased = not (self.text_known and child.text_known)
        follows = {
            "notation": child.notation == self.notation,
            "rounds": child.rounds == self.rounds,
            "max_throws": child.max_throws == self.max_throws,
            "throw": child.throw == self.throw + 1,
            "by": child.by in (self.first_by if child.private else self.by, OWNER),
            "player": erased or child.player == self.player,
            "faces": erased or child.faces == self.faces,
            "bands": erased or child.bands == self.bands,
        }
        return next((field for field, holds in follows.items() if not holds), None)


class _Turns:
    """A room's rolls so far, any of which may yet be rerolled.

    They are kept in columns, by `seq`, since an object for each of a million rolls costs several times more.
    """

    def __init__(self) -> None:
        # Rolls are numbered from 1, so each column starts with a row that is never used.
        self._inheritances: list[_Inheritance | None] = [None]
        self._rerolled = bytearray(1)
        self._dice_start = array("Q", [0])
        self._dice = array("H")
        self._shared: dict[_Inheritance, _Inheritance] = {}
        self._seq_by_id = _SeqIndex()

    def seq_of(self, roll_id: str | None) -> int:
        """The roll's number, or 0 if no such roll has been shown."""
        return self._seq_by_id.get(roll_id) if roll_id else 0

    def add(self, body: FirstBody | None, text: RollText | None) -> None:
        """Remember the next roll. One that is withheld has no body."""
        inheritance = None
        if body:
            parent = self._inheritances[self.seq_of(body.settings.parent)]
            if twin := self._seq_by_id.add(body.id, len(self._inheritances)):
                raise AuditError(f"it has the same id as roll {twin}")
            own = _Inheritance.of(body.settings, text, parent.first_by if parent else body.settings.by)
            inheritance = self._shared.setdefault(own, own)
        self._inheritances.append(inheritance)
        self._rerolled.append(False)
        self._dice_start.append(0)

    def free(self, parent: str | None) -> None:
        """Let a void roll's parent, if it has one, be rerolled again."""
        self._rerolled[self.seq_of(parent)] = False

    def keep_dice(self, seq: int, thrown: Roll) -> None:
        if thrown.notation.holdable and thrown.rounds == 1:
            self._dice_start[seq] = len(self._dice)
            self._dice.extend(thrown.first_faces())

    def check_reroll(self, settings: RollSettings, progress: RollProgress, *, in_lobby: bool) -> None:
        """Hold the roll just added against its parent, whose `progress` this is.

        The roller must have accepted its held positions.
        """
        seq = self.seq_of(settings.parent)
        parent, child = self._inheritances[seq], self._inheritances[-1]
        if parent is None or child is None or seq == len(self._inheritances) - 1:
            raise AuditError("it rerolls a roll that is not shown before it")
        if progress.status != "done":
            raise AuditError(f"it rerolls roll {seq}, which was not finished")
        if self._rerolled[seq] and not in_lobby:
            raise AuditError(f"roll {seq} had been rerolled already")
        if settings.hidden != progress.hidden:
            raise AuditError(f"a reroll is hidden just when its parent, roll {seq}, still is")
        if settings.private != (parent.private and progress.hidden):
            raise AuditError(f"a reroll is private just when its parent, roll {seq}, still is")
        if field := parent.broken_by(child):
            raise AuditError(f"its '{field}' does not follow from roll {seq}, which it rerolls")
        for position, face in settings.held:
            if face != (thrown := self._dice[self._dice_start[seq] + position]):
                raise AuditError(f"it holds a {face} at position {position}, where roll {seq} had a {thrown}")
        self._rerolled[seq] = True
