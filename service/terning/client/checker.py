"""Checks responses against the server's key, against the request, and against what it signed before."""

from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

from terning.client.exceptions import ApiError, CheckError, ContradictionError, LaterFormatError
from terning.client.transport import Transport, room_path
from terning.records.entries import NO_ENTRY, Entry, Kind, LaterVersionError
from terning.tlog.errors import AuditError, quote
from terning.tlog.merkle import leaf_hash
from terning.tlog.notes import VerifierKey, note_text
from terning.verify import Report, Verdict, verify
from terning.verify.report import COMMIT_DIGITS, OwnCommits
from terning.verify.roll_json import CheckedRoll, check_roll
from terning.verify.sources import verify_watched

# A memory keeps the newest so many commits of a room, for the rooms that this client used last.
_COMMITS_PER_ROOM, _ROOMS_WITH_COMMITS = 1_000, 10_000
# Stands first in a room's list, in place of those that were dropped.
_FORGOTTEN = "..."
_ENDS = (Kind.FINISH, Kind.VOID)


@dataclass(frozen=True)
class Checker:
    """Verifies rolls and remembers their receipts, so that the server cannot take them back."""

    transport: Transport
    """The caller's, so that a request to the log counts against its own quota."""
    given_key: VerifierKey | None
    memory: "Memory"

    @property
    def key(self) -> VerifierKey:
        """The key that was given, or else the first that the server showed."""
        return self.given_key or VerifierKey.decode(
            self.memory.key() or self.memory.keep_key(self._listed_keys()[0])
        )

    def newest_receipt(self, room: str) -> str | None:
        return self.memory.receipt(self.key, room)

    def check(self, roll: Any, **asked: str) -> CheckedRoll:
        """Verify a roll, which must have the `asked` fields, such as its id or its room."""
        return self.check_all([roll], **asked)[0]

    def check_all(self, rolls: Sequence[Any], **asked: str) -> list[CheckedRoll]:
        """Verify rolls. They are remembered in the log's order, where each links to the one before."""
        checked = [self._verify(roll) for roll in rolls]
        for place in sorted(range(len(rolls)), key=lambda place: checked[place].records[-1].entry.index):
            with with_evidence(rolls[place]):
                self._remember(rolls[place], asked)
        return checked

    def check_proof(self, proof: Any, **asked: str) -> None:
        """Verify a roll that has a checkpoint, and a path in each record."""
        report = verify(proof, key=self.key)
        with with_evidence(proof):
            if report.verdict is Verdict.NOT_CHECKED:
                raise LaterFormatError(f"The proof cannot be checked: {report.reason}.")
            if report.verdict is Verdict.FAILED or "checkpoint" not in proof:
                self._check_key()
                raise CheckError(f"The proof does not hold: {report.reason or 'it has no checkpoint'}.")
            self._remember(proof, asked)

    def verify_room(self, room: str) -> Report:
        """Verify the room's export, which must hold the remembered receipt, and remember its last."""
        remembered = self.newest_receipt(room)
        last, continues, sealed = "", not remembered, False

        def watch(line: object) -> None:
            nonlocal last, continues, sealed
            match line:
                case {"seal": _}:
                    sealed = True
                case {"receipt": str(last)}:
                    continues = continues or note_text(last) == note_text(remembered or "")

        with self.transport.download(room_path(room, "/export")) as export:
            report = verify_watched(export, self.key, self.memory.commits(room), watch)
        if report.verdict is not Verdict.VERIFIED:
            self._check_key()
            return report
        expect("the room", report.room, room)
        if not sealed:
            raise CheckError("The server sent one roll, where the room's export was asked for.")
        if remembered and not continues:
            raise contradiction(room, remembered)
        if last:
            self.memory.keep_receipts(self.key, room, [last])
        return report

    def _check_key(self) -> None:
        """Raise if the server lists other keys than ours. That tells a changed key from a forgery."""
        key = self.key.encode()
        with suppress(ApiError):
            if key not in self._listed_keys():
                advice = "give the client that one" if self.given_key else "call forget_key()"
                raise ContradictionError(
                    f"The server's key is not {key}. If its operator confirms the key at /v1/log, {advice}.",
                    "key",
                    remembered=key,
                ) from None

    def _verify(self, roll: Any) -> CheckedRoll:
        key = self.key
        with with_evidence(roll):
            try:
                return check_roll(key, roll)
            except LaterVersionError as error:
                raise LaterFormatError(f"The roll cannot be checked: {error}.") from None
            except AuditError as error:
                self._check_key()
                raise CheckError(f"The roll does not hold: {error}.") from None

    def _remember(self, roll: Any, asked: Mapping[str, str]) -> None:
        """Keep a verified roll's receipt, if it is the roll that was asked for and fits the memory."""
        for name, value in asked.items():
            expect(name, roll[name], value)
        if "id" in asked:
            expect_dice_shown(roll)
        receipts = [record["receipt"] for record in (*roll["records"], *(roll.get("seeds") or ()))]
        remembered = self.newest_receipt(roll["room"])
        if remembered and (
            _any_conflict(remembered, receipts)
            or (_skips_past(remembered, receipts) and not self._is_in_log(remembered))
        ):
            raise contradiction(roll["room"], remembered)
        self.memory.keep_receipts(self.key, roll["room"], receipts)

    def _is_in_log(self, receipt: str) -> bool:
        match self.transport.get("/v1/log/entries", {"start": entry_of(receipt).index, "limit": 1}):
            case {"entries": [str(logged)]}:
                return note_text(logged) == note_text(receipt)
        return False

    def _listed_keys(self) -> list[str]:
        match replace(self.transport, token=None).get("/v1/log"):
            case {"keys": [str(), *_] as keys}:
                with suppress(AuditError, AttributeError):
                    return [VerifierKey.decode(key).encode() for key in keys]
        raise ApiError(f"{self.transport.server}/v1/log lists no key that this client can read.")


class Memory:
    """A server's key, each room's newest receipt and own commits, and the open roll of each pledged seed.

    It holds no seed, token, name or die.
    """

    def __init__(self, server: str, store: MutableMapping[str, str]) -> None:
        self._key_name = f"key {server}"
        self._log_name = f"log {server}"
        self._store = store
        self._with_commits: dict[str, None] = {}
        self._lock = Lock()

    def key(self) -> str | None:
        with self._lock:
            return self._store.get(self._key_name)

    def keep_key(self, key: str) -> str:
        """Remember a key unless there is one already, and return the one that is remembered."""
        with self._lock:
            return self._store.setdefault(self._key_name, key)

    def forget_key(self) -> None:
        with self._lock:
            if old := self._store.pop(self._key_name, None):
                self._log(VerifierKey.decode(old))

    def receipt(self, key: VerifierKey, room: str) -> str | None:
        with self._lock:
            return self._store.get(self._room_name(key, room))

    def keep_receipts(self, key: VerifierKey, room: str, receipts: Sequence[str]) -> None:
        """Hold checked receipts against the room's newest, and keep whichever is the newest of all."""
        with self._lock:
            name = self._room_name(key, room)
            if remembered := self._store.get(name):
                if _any_conflict(remembered, receipts):
                    raise contradiction(room, remembered)
                receipts = [remembered, *receipts]
            self._store[name] = max(receipts, key=lambda receipt: entry_of(receipt).index)

    def forget_room(self, key: VerifierKey, room: str) -> None:
        with self._lock:
            self._store.pop(self._room_name(key, room), None)

    def bind_commit(self, commit: str, leaf: bytes) -> None:
        """Tie a commit to the open roll with this leaf hash, or raise if it is tied to another."""
        with self._lock:
            if self._store.setdefault(f"commit {commit}", leaf.hex()) != leaf.hex():
                raise CheckError("This seed is pledged to another open roll, so the server may know it.")

    def commits(self, room: str) -> OwnCommits:
        with self._lock:
            kept = self._store.get(f"sent {room}", "").split()
        return OwnCommits([each for each in kept if each != _FORGOTTEN], forgotten=_FORGOTTEN in kept)

    def keep_commit(self, room: str, commit: str) -> None:
        name = f"sent {room}"
        with self._lock:
            kept = list(dict.fromkeys([*self._store.get(name, "").split(), commit[:COMMIT_DIGITS]]))
            if len(kept) > _COMMITS_PER_ROOM:
                kept = [_FORGOTTEN, *kept[-_COMMITS_PER_ROOM:]]
            self._store[name] = " ".join(kept)
            self._with_commits[name] = self._with_commits.pop(name, None)
            if len(self._with_commits) > _ROOMS_WITH_COMMITS:
                oldest = next(iter(self._with_commits))
                del self._with_commits[oldest]
                self._store[oldest] = _FORGOTTEN

    def _room_name(self, key: VerifierKey, room: str) -> str:
        return f"room {self._log(key)} {room}"

    def _log(self, key: VerifierKey) -> str:
        """Receipts are filed under the server's first key, so that a new one cannot leave them behind."""
        if self._log_name not in self._store:
            first = VerifierKey.decode(self._store.get(self._key_name) or key.encode())
            self._store[self._log_name] = f"{first.name}+{first.key_id.hex()}"
        return self._store[self._log_name]


@contextmanager
def with_evidence(roll: object) -> Iterator[None]:
    """Attach the roll to any `CheckError` that the block raises."""
    try:
        yield
    except CheckError as error:
        error.roll = roll
        raise


def expect(name: str, given: object, asked: object) -> None:
    if given != asked:
        raise CheckError(f"The roll has {name} {quote(given)}, where {quote(asked)} was asked for.")


def expect_dice_shown(roll: Mapping[str, Any]) -> None:
    """A roll that is asked for by itself has its dice, however large it is."""
    if roll["omitted"] == "size":
        with with_evidence(roll):
            raise CheckError("The server leaves the roll's dice out.")


def entry_of(receipt: str) -> Entry:
    """The entry in a receipt. Its signature is not checked here."""
    return Entry.decode(note_text(receipt))


def _leaf_of(receipt: str) -> str:
    return leaf_hash(note_text(receipt)).hex()


def _skips_past(remembered: str, receipts: Sequence[str]) -> bool:
    """Whether the receipts go beyond the remembered one, by way of entries that we have not seen."""
    old, leaf, entries = entry_of(remembered), _leaf_of(remembered), list(map(entry_of, receipts))
    return any(new.index > old.index for new in entries) and all(new.prev != leaf for new in entries)


def contradiction(room: str, remembered: str) -> ContradictionError:
    return ContradictionError(
        f"The history of room {room} no longer agrees with a receipt that the server signed earlier: it was "
        "rewritten, or restored from a backup. Keep this error's `remembered`. To go on, call forget(room), "
        "and then this error's `resume` if it has one.",
        "history",
        room,
        remembered,
    )


def _any_conflict(remembered: str, receipts: Sequence[str]) -> bool:
    return any(_conflict(remembered, receipt) for receipt in receipts)


def _conflict(one: str, other: str) -> bool:
    """Whether no single history of their room can hold both receipts."""
    first, second = sorted((one, other), key=lambda receipt: entry_of(receipt).index)
    earlier, later = entry_of(first), entry_of(second)
    if earlier.index == later.index:
        return earlier != later
    return (
        later.prev in (earlier.prev, NO_ENTRY)
        or (later.index == earlier.index + 1 and later.prev != _leaf_of(first))
        or (later.kind in (Kind.ROLL, Kind.OPEN) and later.seq <= earlier.seq)
        or (later.kind in (Kind.ROLL, Kind.OPEN) and earlier.kind in (Kind.CLOSE, Kind.DELETE))
        or (later.kind in _ENDS and earlier.kind in _ENDS and later.seq == earlier.seq)
    )
