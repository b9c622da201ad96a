"""Making and checking one record: a signature on its entry, which hashes its body, which hashes its text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from terning import dice
from terning.records.entries import NO_ENTRY, Entry, ref_hash, room_hash, text_hash
from terning.records.fields import String, read_as, read_part
from terning.records.kinds import BODY_OF
from terning.records.kinds.body import Body
from terning.records.kinds.rolls import FirstBody, LaterBody, RollProgress
from terning.records.texts import RollText
from terning.tlog.errors import OTHER_ENCODING, AuditError, naming
from terning.tlog.merkle import leaf_hash
from terning.tlog.notes import VerifierKey, note_text


def make_entry(
    origin: str,
    index: int,
    room_id: str,
    prev: str,
    body: Body,
    *,
    seq: int = 0,
    hidden: bool = False,
    text: RollText | None = None,
) -> tuple[Entry, str]:
    """The entry for a body and its text, and the body as it was hashed."""
    encoded = body.encode()
    ref = body.settings.ref if isinstance(body, FirstBody) else None
    entry = Entry(
        *(origin, index, room_hash(room_id), body.kind, hidden, seq, prev, text_hash(encoded)),
        ref=ref_hash(room_id, ref) if ref else NO_ENTRY,
        version=max(body.version, text.version) if text else body.version,
    )
    return entry, encoded


@dataclass(slots=True)
class _Receipt:
    """All that a record is sure to have in every version."""

    receipt: String


@dataclass(slots=True)
class RecordJson(_Receipt):
    """A record as a file has it, before anything is checked."""

    body: String | None
    text: String | None

    @property
    def characters(self) -> int:
        return len(self.receipt) + len(self.body or "") + len(self.text or "")


class SignedRecord(NamedTuple):
    """A record whose signature and hashes hold. Only a hidden entry can lack its body."""

    entry: Entry
    leaf: bytes
    body: Body | None
    text: RollText | None

    @property
    def begins_roll(self) -> bool:
        return issubclass(BODY_OF[self.entry.kind], FirstBody)

    @property
    def lacks_text(self) -> bool:
        return self.text is None and _signed_text_hash(self.body) is not None

    def begin_roll(self) -> tuple[RollProgress, dice.Roll | None]:
        """Check this as a roll's first record. Returns where the roll stands, and any dice."""
        kind = BODY_OF[self.entry.kind]
        if not issubclass(kind, FirstBody):
            raise AuditError(f"a roll cannot begin with an entry of kind '{kind.kind}'")
        roll = kind.begin(self.entry)
        if not isinstance(self.body, FirstBody):
            roll.withheld = True
            return roll, None
        # The line's hash needs the room's id, which the caller may learn only later.
        if self.entry.has_ref != (self.body.settings.ref is not None):
            raise AuditError("its body and its receipt disagree on its ref")
        return roll, self.body.check(roll, self.text)

    def continue_roll(self, roll: RollProgress) -> dice.Roll | None:
        """Check this as the roll's next record, and move the roll on. Returns any dice."""
        kind = BODY_OF[self.entry.kind]
        if not issubclass(kind, LaterBody):
            raise AuditError(f"an entry of kind '{kind.kind}' cannot continue a roll")
        kind.advance(roll)
        if self.entry.hidden != roll.hidden:
            raise AuditError("it disagrees with the roll on whether that is hidden")
        if (self.body is None) != roll.withheld:
            raise AuditError("only some of the roll's records have their bodies")
        return self.body.check(roll) if isinstance(self.body, LaterBody) else None


def open_record(key: VerifierKey, record: object) -> SignedRecord:
    """Read a record's JSON, or raise `AuditError`."""
    try:
        given = read_as(RecordJson, record)
    except AuditError:
        # A later version may have other fields, and its receipt then says so first.
        _open_entries(key, [read_part(_Receipt, record).receipt])
        raise
    return open_records(key, [given])[0]


def open_records(key: VerifierKey, records: Sequence[RecordJson]) -> list[SignedRecord]:
    """Check many records, or raise `AuditError`. It takes each step for all in turn, which is faster."""
    entries = _open_entries(key, [record.receipt for record in records])
    return [_with_contents(entry, record) for entry, record in zip(entries, records, strict=True)]


def _open_entries(key: VerifierKey, receipts: Sequence[str]) -> list[Entry]:
    with naming("its receipt"):
        entries = key.open_all_as(Entry, receipts)
        for entry in entries:
            BODY_OF[entry.kind].check_entry(entry)
    return entries


def _with_contents(entry: Entry, given: RecordJson) -> SignedRecord:
    """Read the body and the text. They are hashed before they are parsed, so need no canonical form."""
    body, text = None, None
    if given.body is not None:
        with naming("its body"):
            body = BODY_OF[entry.kind].read(_matching(given.body, entry.body))
    elif not entry.hidden:
        raise AuditError("its body is missing, though it is not hidden")
    if given.text is not None:
        with naming("its text"):
            text = RollText.read(_matching(given.text, _signed_text_hash(body)))
    return SignedRecord(entry, leaf_hash(note_text(given.receipt)), body, text)


def _signed_text_hash(body: Body | None) -> str | None:
    return body.settings.text if isinstance(body, FirstBody) else None


def _matching(text: str, signed_hash: str | None) -> str:
    if text_hash(text) != signed_hash:
        raise AuditError(f"it is not what was signed{'' if text.isascii() else f'; {OTHER_ENCODING}'}")
    return text
