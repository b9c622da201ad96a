"""Checking that what a roll's JSON shows is what its signed records say."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any

from terning.dice import Roll
from terning.dice.bands import landed
from terning.records.entries import Entry, Kind, LaterVersionError, ref_hash, room_hash
from terning.records.fields import MAX_CLIENT_SEEDS, OBJECT, Id, Ref, list_of, read_part
from terning.records.kinds.rolls import FirstBody, LaterBody, OpenBody, RollProgress, RollSettings
from terning.records.signed_records import SignedRecord, open_record
from terning.records.strict_json import PackedList
from terning.records.texts import RollText
from terning.tlog.errors import AuditError, naming, quote
from terning.tlog.notes import VerifierKey
from terning.verify.report import Findings, GapCode, OwnCommits

_MOST_UNSIGNED_FIELDS = 20
# A roll has at most three. The rest is room for a later version.
_MOST_RECORDS = 20
_COPIED = ("by", "notation", "rounds", "parent", "throw", "max_throws")
_NULL_IN_A_STUB = (*_COPIED, "label", "terms", "results", "summary", "held")
# Left out while unset. A program that writes a roll out again may put null or these in their place.
_UNSET: Mapping[str, Any] = {"private": False, "seeds": []} | dict.fromkeys(
    ("ref", "faces", "bands", "landed", "waiting_for")
)

JsonObject = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class RollOutline:
    """The fields of a roll's JSON that are read before the rest is compared."""

    id: Id
    room: Id
    records: Annotated[Sequence[JsonObject], list_of("a short list of records", OBJECT, 1, _MOST_RECORDS)]
    seeds: Annotated[
        Sequence[JsonObject],
        list_of("a short list of records", OBJECT, 0, MAX_CLIENT_SEEDS),
    ] = ()
    ref: Ref | None = None

    @staticmethod
    def read(roll_json: object) -> "RollOutline":
        if isinstance(roll_json, Mapping):
            roll_json = {name: value for name, value in roll_json.items() if not _is_unset(name, value)}
        with naming("the roll"):
            return read_part(RollOutline, roll_json)

    def named_records(self) -> Iterator[tuple[str, JsonObject]]:
        for noun, records in (("record", self.records), ("seed", self.seeds)):
            for number, record in enumerate(records, 1):
                yield f"{noun} {number}", record


@dataclass(frozen=True, slots=True)
class CheckedRoll:
    """A roll whose JSON agrees with its records."""

    records: Sequence[SignedRecord]
    seeds: Sequence[SignedRecord]
    thrown: Roll | None
    """None unless the roll is finished, and in a stub."""
    findings: Findings

    @property
    def first(self) -> FirstBody | None:
        """The `roll` or `open` body, which a stub lacks."""
        body = self.records[0].body
        return body if isinstance(body, FirstBody) else None

    @property
    def settings(self) -> RollSettings | None:
        return self.first.settings if self.first else None

    @property
    def text(self) -> RollText | None:
        return self.records[0].text


def check_roll(key: VerifierKey, roll_json: JsonObject, own: OwnCommits | None = None) -> CheckedRoll:
    """Raise `AuditError` unless each field follows from the records, or is one that nothing signs."""
    outline = RollOutline.read(roll_json)
    opened = _open_all(key, outline)
    progress, thrown = _follow(opened)
    records, count = list(opened.values()), len(outline.records)
    checked = CheckedRoll(records[:count], records[count:], thrown, Findings(own))
    entry = records[0].entry
    with naming(f"roll {entry.seq}"):
        _check_hashed_fields(outline, entry)
        signed = _signed_fields(checked, progress, roll_json)
        _compare_fields(roll_json, signed)
        unsigned = roll_json.keys() - signed.keys() - {"room", "records", *_UNSET}
        if len(unsigned) > _MOST_UNSIGNED_FIELDS:
            raise AuditError(f"it has {len(unsigned)} fields that nothing signs")
    _note_gaps(
        checked, progress, signed["omitted"], [name for name in unsigned if roll_json[name] is not None]
    )
    return checked


def _open_all(key: VerifierKey, outline: RollOutline) -> dict[str, SignedRecord]:
    """Each record by its name. A later version is raised last, since a failure outranks it."""
    opened, later = {}, None
    for name, record in outline.named_records():
        try:
            with naming(name):
                opened[name] = open_record(key, record)
        except LaterVersionError as error:
            later = later or error
    if later is None:
        return opened
    if "record 1" in opened:
        with naming("record 1"):
            opened["record 1"].begin_roll()
    raise later


def _follow(opened: Mapping[str, SignedRecord]) -> tuple[RollProgress, Roll | None]:
    """Take the roll through its records and seeds, in the log's order."""
    (_, first), *rest = opened.items()
    with naming("record 1"):
        progress, thrown = first.begin_roll()
    for (_, before), (name, record) in pairwise(opened.items()):
        with naming(name):
            if (record.entry.room, record.entry.seq) != (first.entry.room, first.entry.seq):
                raise AuditError("it belongs to another roll")
            if (record.entry.kind is Kind.SEED) != name.startswith("seed"):
                raise AuditError("the records of seeds, and no others, belong in 'seeds'")
            if record.entry.index <= (first if name == "seed 1" else before).entry.index:
                raise AuditError("it is repeated or out of order")
    for name, record in sorted(rest, key=lambda named: named[1].entry.index):
        with naming(name):
            thrown = record.continue_roll(progress) or thrown
            body, first_body = record.body, first.body
            if isinstance(body, LaterBody) and isinstance(first_body, FirstBody) and body.id != first_body.id:
                raise AuditError("its body names another roll")
    return progress, thrown


def _check_hashed_fields(outline: RollOutline, entry: Entry) -> None:
    """Check the room and the ref against their hashes in the entry, which even a stub has."""
    if room_hash(outline.room) != entry.room:
        raise AuditError("it was signed for another room than the one that it shows")
    if (outline.ref and ref_hash(outline.room, outline.ref)) != (entry.ref if entry.has_ref else None):
        raise AuditError(f"it shows ref as {quote(outline.ref)}, but its receipt disagrees on its ref")


def _signed_fields(checked: CheckedRoll, progress: RollProgress, roll_json: JsonObject) -> dict[str, Any]:
    """What the roll's JSON must show. Of the fields that are left out while unset, None means unset."""
    record, body, text, opening = checked.records[0], checked.first, checked.text, progress.opening
    waits = checked.seeds and progress.status == "open"
    signed: dict[str, Any] = {
        "seq": record.entry.seq,
        "status": progress.status,
        "hidden": progress.hidden,
        "private": (body and body.settings.private and progress.hidden) or None,
        "faces": text and text.faces,
        "bands": text and text.bands,
        "landed": None,
        "waiting_for": opening.waiting_for(progress.met_commits) if opening and waits else None,
    }
    if body is None:
        return signed | dict.fromkeys(_NULL_IN_A_STUB) | {"omitted": "hidden"}
    settings, terms = body.settings, body.settings.parsed.terms
    signed |= {
        "id": body.id,
        "created_at": body.time,
        "ref": settings.ref,
        **{name: getattr(settings, name) for name in _COPIED},
        "held": [position for position, _ in settings.held],
        "terms": [term.as_json() for term in terms],
        "erased": record.lacks_text,
        "player": text and text.player,
        "label": text and text.label,
    }
    thrown = checked.thrown
    if thrown is None:
        return signed | {"omitted": progress.status, "results": None, "summary": None}
    if roll_json.get("omitted") == "size":
        return signed | {"omitted": "size", "results": None, "summary": thrown.summary}
    if text and text.bands:
        signed["landed"] = names = landed(text.bands, thrown.totals.tolist())
        if None in names:
            raise AuditError(f"its total {thrown.totals[names.index(None)]} is in none of its bands")
    return signed | {"omitted": None, "results": thrown, "summary": thrown.summary}


def _is_unset(name: str, value: object) -> bool:
    return name in _UNSET and (value is None or (type(value) is type(_UNSET[name]) and value == _UNSET[name]))


def _compare_fields(roll_json: JsonObject, signed: JsonObject) -> None:
    """Of the objects in `bands`, an end that is null is one that is left out."""
    for name, value in signed.items():
        if name not in roll_json and not _is_unset(name, value):
            raise AuditError(f"its field '{name}' is missing")
        shown = roll_json.get(name)
        if name == "bands" and isinstance(shown, list):
            shown = list(map(_without_nulls, shown))
        if isinstance(value, Roll):
            _compare_results(shown, value)
        else:
            _compare(None if _is_unset(name, shown) else shown, value, name)


def _without_nulls(shown: object) -> object:
    return (
        {name: value for name, value in shown.items() if value is not None}
        if isinstance(shown, dict)
        else shown
    )


def _compare_results(shown: object, thrown: Roll) -> None:
    """Compare round by round, since a million dice as Python objects take hundreds of megabytes."""
    if not isinstance(shown, list | PackedList) or len(shown) != thrown.rounds:
        raise AuditError(f"it shows results as {quote(shown)}, but its signed `rounds` is {thrown.rounds:,}")
    for number, pair in enumerate(zip(shown, thrown._each_result(), strict=True)):
        _compare(*pair, f"results[{number}]")


def _compare(shown: Any, signed: Any, path: str) -> None:
    """Compare as JSON values: 16 equals 16.0, which editors rewrite, but true does not equal 1."""
    if isinstance(signed, dict) and isinstance(shown, dict) and shown.keys() == signed.keys():
        for name, value in signed.items():
            _compare(shown[name], value, f"{path}.{name}")
    elif isinstance(signed, list) and isinstance(shown, list) and len(shown) == len(signed):
        if shown == signed and set(map(type, shown)) <= {int}:  # The quick way through a million dice.
            return
        for position, value in enumerate(signed):
            _compare(shown[position], value, f"{path}[{position}]")
    elif shown != signed or isinstance(shown, bool) != isinstance(signed, bool):
        raise AuditError(f"it shows {path} as {quote(shown)}, but the signed records give {quote(signed)}")


def _note_gaps(
    checked: CheckedRoll, progress: RollProgress, omitted: str | None, unsigned: Sequence[str]
) -> None:
    record, body, findings = checked.records[0], checked.first, checked.findings
    seq, commits = record.entry.seq, body.client_commits if isinstance(body, OpenBody) else ()
    for code, found in (
        (GapCode.TEXT_MISSING, record.lacks_text),
        (GapCode.RESULTS_OMITTED, omitted == "size"),
        (GapCode.REUSED_COMMIT, len(set(commits)) < len(commits)),
        (GapCode.HELD_DICE, body and body.settings.parent),
        (GapCode.OTHER_TRIES, True),
    ):
        if found:
            findings.note(code, seq)
    if body:
        findings.note_place_in_turn(seq, body.settings)
    if unsigned:
        findings.note(GapCode.UNSIGNED_FIELDS, seq, detail=", ".join(sorted(map(quote, unsigned))))
    findings.note_opened(seq, commits)
    findings.note_progress(seq, progress)
    if checked.thrown:
        findings.note_thrown(seq, progress)
