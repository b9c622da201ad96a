"""Holding an answer against the server's key, against what was asked for, and against the memory."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from terning.client.exceptions import ApiError, CheckError, ContradictionError, LaterFormatError
from terning.client.memory import Memory, contradiction, entry_of, skips_past
from terning.client.transport import Transport
from terning.tlog.faults import quote
from terning.tlog.notes import VerifierKey, note_text
from terning.verify import AuditError, CheckedRoll, LaterVersionError, Verdict, check_roll, verify


@contextmanager
def blaming(roll: object) -> Iterator[None]:
    """Give a failed check the answer at fault."""
    try:
        yield
    except CheckError as error:
        error.roll = roll
        raise


def expect(name: str, given: object, asked: object) -> None:
    if given != asked:
        raise CheckError(f"The roll has {name} {quote(given)}, where {quote(asked)} was asked for.")


@dataclass(frozen=True)
class Checker:
    transport: Transport
    """The caller's, so that a question to the log counts against its own quota."""
    given_key: VerifierKey | None
    memory: Memory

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
        """In the log's order each roll links to the one before, which saves asking the log about it."""
        checked = [self._verify(roll) for roll in rolls]
        for place in sorted(range(len(rolls)), key=lambda place: checked[place].records[-1].entry.index):
            with blaming(rolls[place]):
                self._remember(rolls[place], asked)
        return checked

    def check_proof(self, proof: Any, **asked: str) -> None:
        """Verify a roll that has a checkpoint, and a path in each record."""
        report = verify(proof, key=self.key)
        with blaming(proof):
            if report.verdict is Verdict.NOT_CHECKED:
                raise LaterFormatError(f"The proof cannot be checked: {report.reason}.")
            if report.verdict is Verdict.FAILED or "checkpoint" not in proof:
                self.check_key()
                raise CheckError(f"The proof does not hold: {report.reason or 'it has no checkpoint'}.")
            self._remember(proof, asked)

    def check_key(self) -> None:
        """After a failure, tell a changed key from a forgery, if the server will say."""
        key = self.key.encode()
        with suppress(ApiError):
            if key not in self._listed_keys():
                way_on = "give the client that one" if self.given_key else "call forget_key()"
                raise ContradictionError(
                    f"The server's key is not {key}. If its operator confirms the key at /v1/log, {way_on}.",
                    "key",
                    remembered=key,
                ) from None

    def _verify(self, roll: Any) -> CheckedRoll:
        key = self.key
        with blaming(roll):
            try:
                return check_roll(key, roll)
            except LaterVersionError as error:
                raise LaterFormatError(f"The roll cannot be checked: {error}.") from None
            except AuditError as error:
                self.check_key()
                raise CheckError(f"The roll does not hold: {error}.") from None

    def _remember(self, roll: Any, asked: Mapping[str, str]) -> None:
        """Keep a verified roll's receipt, if it is the roll that was asked for and fits the memory."""
        for name, value in asked.items():
            expect(name, roll[name], value)
        receipts = [record["receipt"] for record in (*roll["records"], *(roll.get("seeds") or ()))]
        remembered = self.newest_receipt(roll["room"])
        if remembered and skips_past(remembered, receipts) and not self._is_in_log(remembered):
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
