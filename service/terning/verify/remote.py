"""Fetching evidence from a server, trusted no more than a file, and checking it against the public log."""

import io
import logging
import re
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from http.client import HTTPException, HTTPMessage, HTTPResponse
from typing import IO, Self, TextIO, TypeVar
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit

from terning.records.entries import Entry, room_hash
from terning.records.fields import Strings, read_part
from terning.records.strict_json import ENCODING, parse_json
from terning.tlog.errors import AuditError, naming, quote
from terning.tlog.merkle import Edge, leaf_hash
from terning.tlog.notes import Checkpoint, VerifierKey, note_text, open_checkpoint
from terning.tlog.proofs import check_consistency, decode_path
from terning.verify.evidence import Evidence, WithCheckpoint, WithPath
from terning.verify.files import check_evidence, evidence_in
from terning.verify.report import GapCode

# An export that has spent its caller's points waits for the next minute's, before it starts or midway.
LONGEST_PAUSE_SECONDS = 150
# The largest is a page of the log's entries, of about half a megabyte.
_MAX_LOG_RESPONSE_CHARACTERS = 4 << 20
_MAX_PROBLEM_BYTES = 1 << 16
_ADDRESS = re.compile(
    r"(?a)(?P<prefix>.*?)/(?:r/(?P<page>[\w-]+)|v1/rolls/(?P<roll>[\w-]+)(?P<proof>/proof)?"
    r"|(?:v1/)?rooms/(?P<room>[\w-]+)(?:/export)?)/?"
)
# Chat programs hang punctuation on links, which is left off.
_LINKED_TOKEN = re.compile(r"(?a)(?:^|&)token=([\w-]+)")
_Response = TypeVar("_Response")
_log = logging.getLogger("terning.verify")

# Reading this many takes a small part of an address's points for one minute.
MAX_ENTRIES_READ = 50_000
_PAGE = 1_000


class FetchError(Exception):
    """The server gave nothing to check, which is no evidence against it."""


@dataclass(frozen=True, slots=True)
class Address:
    """A roll or a room on a server."""

    base: str
    roll_id: str | None
    room: str | None
    proof: bool
    token: str | None = field(default=None, repr=False)
    """From the `#token=` of a member's link."""

    @classmethod
    def parse(cls, url: str) -> Self:
        """Read the URL of a roll or a room, less its query. Raises `ValueError` for any other."""
        parts = urlsplit(url)
        match = _ADDRESS.fullmatch(parts.path)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("only http:// and https:// addresses can be fetched")
        if parts.username is not None:
            raise ValueError("the address cannot hold a user name; give a token with --token")
        if not match:
            raise ValueError("the address is not that of a roll or a room, such as /r/ID or /rooms/ID")
        base = f"{parts.scheme}://{parts.netloc}{match['prefix']}"
        proof, linked = bool(match["page"] or match["proof"]), _LINKED_TOKEN.search(parts.fragment)
        return cls(base, match["page"] or match["roll"], match["room"], proof, linked[1] if linked else None)

    @property
    def path(self) -> str:
        if self.room:
            return f"/v1/rooms/{self.room}/export"
        return f"/v1/rolls/{self.roll_id}{'/proof' if self.proof else ''}"

    def check_response(self, evidence: Evidence) -> None:
        """Raise `AuditError` if the server sent something else that it has signed, or less than was asked."""
        if evidence.roll_id != self.roll_id or self.room not in (None, evidence.room):
            raise AuditError("the server answered with another roll or room than the address names")
        if self.proof and evidence.checkpoint is None:
            raise AuditError("the server was asked for a proof, and sent none")


@contextmanager
def fetch(address: Address, path: str, token: str | None = None) -> Iterator[TextIO]:
    url = address.base + path
    try:
        request = urllib.request.Request(url, headers={"User-Agent": "terning-verify"})
        if token:  # A redirect may lead to another server, which must not get the token.
            request.add_unredirected_header("Authorization", f"Bearer {token}")
        response = _open_patiently(request)
    except HTTPError as error:
        with error:
            refusal = f"{url} answered {error.code}{_problem_detail(error)}"
        if error.code in (401, 403):
            refusal = f"{_token_advice(token, redirected=error.url != url)} ({refusal})"
        raise FetchError(refusal) from None
    except (OSError, HTTPException, ValueError) as error:
        reason = error.reason if isinstance(error, URLError) else error
        raise FetchError(f"{url} could not be fetched: {quote(str(reason))}") from None
    try:
        with io.TextIOWrapper(response, encoding=ENCODING) as file:
            yield file
    except (OSError, HTTPException) as error:
        raise FetchError(f"{url} broke off: {quote(str(error))}") from None


def fetch_as(response: type[_Response], address: Address, path: str) -> _Response:
    """The fields that the dataclass names, from one of the public log's responses."""
    with fetch(address, path) as file:
        try:
            text = file.read(_MAX_LOG_RESPONSE_CHARACTERS)
            if file.read(1):
                raise AuditError("it is larger than any that the log gives")
            return read_part(response, parse_json(text))
        except (AuditError, UnicodeDecodeError) as error:
            raise FetchError(f"{address.base}{path} gave a response that cannot be read: {error}") from None


def check_log_extends(
    key: VerifierKey, address: Address, token: str | None, old: Evidence, new: Evidence
) -> None:
    """Show that the log behind `new`, which came from `address`, still holds all that `old` saw of it."""
    with naming("compared with the earlier file"):
        if old.checkpoint:
            _check_consistent(address, old, new)
        else:  # A bare roll has no checkpoint, so the server must place it in one now.
            _check_consistent(address, new, _prove_again(key, address, token, old))
    new.findings.proved.append(
        "The server's log has only grown since the earlier file: none of it was rewritten."
        if old.checkpoint
        else "The earlier roll is still in the server's log, unchanged."
    )


def _prove_again(key: VerifierKey, address: Address, token: str | None, old: Evidence) -> Evidence:
    proof = replace(address, roll_id=old.roll_id, room=None, proof=True)
    with fetch(proof, proof.path, token) as file, evidence_in(file) as values:
        now = check_evidence(key, values, old)
    proof.check_response(now)
    if not now.covers(old):
        raise AuditError("the server now shows that roll in another room")
    return now


def _check_consistent(address: Address, earlier: Evidence, later: Evidence) -> None:
    old, new = earlier.checkpoint, later.checkpoint
    if old is None or new is None:
        raise AuditError("there is no checkpoint to compare")
    path: Sequence[str] = []
    if 0 < old.size < new.size:
        path = fetch_as(WithPath, address, f"/v1/log/consistency?from={old.size}&to={new.size}").path
    check_consistency(old, new, decode_path(path))


def retry_after(header: str | None) -> int:
    """The seconds that a `Retry-After` header asks for, or 0."""
    return int(header) if header and re.fullmatch("[0-9]{1,9}", header) else 0


def _open_patiently(request: urllib.request.Request) -> HTTPResponse:
    """Send a request, and again after each `Retry-After`, for as long as the waits make one pause."""
    waited = 0
    while True:
        try:
            response: HTTPResponse = _http_opener().open(request, timeout=LONGEST_PAUSE_SECONDS)
        except HTTPError as error:
            wait = retry_after(error.headers["Retry-After"]) if error.code in (429, 503) else 0
            waited += wait
            if not wait or waited > LONGEST_PAUSE_SECONDS:
                raise
            error.close()
        else:
            return response
        _log.warning("Waiting %d s, as the server asks.", wait)
        time.sleep(wait)


class _RedirectHandler(urllib.request.HTTPRedirectHandler):
    """Leaves a redirect's body unread. The default handler reads all of it into memory."""

    def redirect_request(
        self,
        req: urllib.request.Request,
        fp: IO[bytes],
        code: int,
        msg: str,
        headers: HTTPMessage,
        newurl: str,
    ) -> urllib.request.Request | None:
        fp.close()
        return super().redirect_request(req, fp, code, msg, headers, newurl)


def _http_opener() -> urllib.request.OpenerDirector:
    """An opener for HTTP and HTTPS alone. The default one would also follow a redirect to ftp:."""
    opener = urllib.request.OpenerDirector()
    for handler in (
        urllib.request.ProxyHandler,
        urllib.request.UnknownHandler,
        urllib.request.HTTPHandler,
        urllib.request.HTTPSHandler,
        _RedirectHandler,
        urllib.request.HTTPDefaultErrorHandler,
        urllib.request.HTTPErrorProcessor,
    ):
        opener.add_handler(handler())
    return opener


def _token_advice(token: str | None, *, redirected: bool) -> str:
    if not token:
        return (
            "it needs a token, as a members-only room does. Give one of the room's tokens or its site key "
            "with --token, or give your own link with its #token="
        )
    if redirected:
        return "the address leads on to another, where no token is sent. Give the address that it leads to"
    return "the server refused the token, which may be revoked or belong to another room"


def _problem_detail(error: HTTPError) -> str:
    with suppress(OSError, HTTPException, ValueError, LookupError, TypeError):
        return f": {quote(parse_json(error.read(_MAX_PROBLEM_BYTES).decode())['detail'])}"
    return ""


@dataclass(frozen=True, slots=True)
class _EntriesPage:
    entries: Strings


class RoomEnd:
    """Looks through a server's public entries for any of a room's that its export left out.

    The seal is only the server's word, but the entries are held to checkpoints, so none can be hidden. Make
    this before the export is fetched, and call `check` after: an honest export has all that the log held
    before it was asked for, and what comes later proves nothing.
    """

    def __init__(self, key: VerifierKey, address: Address) -> None:
        self._key = key
        self._address = address
        self._earlier_note: str | None = None
        with suppress(FetchError):
            self._earlier_note = fetch_as(WithCheckpoint, address, "/v1/log").checkpoint

    def check(self, export: Evidence) -> None:
        """Raise `AuditError` if the export left an entry out. If it left none, close its `open_end` gap."""
        findings = export.findings
        try:
            size = self._read_through(export)
        except FetchError as error:
            findings.details[GapCode.OPEN_END] = f"The log's later entries were not all read: {error}."
            return
        findings.seqs.pop(GapCode.OPEN_END, None)
        findings.proved.append(
            f"Nothing was cut off the end: the public log, of size {size:,}, has no later entry of this room."
        )

    def _read_through(self, export: Evidence) -> int:
        edge, sealed = export.edge, export.checkpoint
        assert edge is not None
        assert sealed is not None
        checkpoints = [sealed]
        if self._earlier_note is not None:
            checkpoints.append(open_checkpoint(self._key, self._earlier_note))
        room, last = room_hash(export.room), edge.size + MAX_ENTRIES_READ
        for checkpoint in sorted(checkpoints, key=lambda checkpoint: checkpoint.size):
            if checkpoint.size >= edge.size:
                self._read_to(checkpoint, edge, room, last)
        if self._earlier_note is None:
            raise FetchError("the server gave no checkpoint to hold the export against")
        return edge.size

    def _read_to(self, checkpoint: Checkpoint, edge: Edge, room: str, limit: int) -> None:
        for receipt in self._receipts(edge.size, min(checkpoint.size, limit)):
            with naming(f"the log's entry {edge.size:,}"):
                self._check_not_in(room, receipt, edge.size)
            edge.append(leaf_hash(note_text(receipt)))
        if edge.size < checkpoint.size:
            raise FetchError(f"the first {MAX_ENTRIES_READ:,} are not this room's, and that is the limit")
        if edge.root() != checkpoint.root:
            raise AuditError(f"the log's public entries do not lead to its checkpoint of size {edge.size:,}")

    def _check_not_in(self, room: str, receipt: str, index: int) -> None:
        try:
            entry = Entry.decode(note_text(receipt))
        except AuditError:
            self._key.open(receipt)
            raise FetchError(f"entry {index:,} is in a version that this verifier does not know") from None
        if entry.room == room:  # The root vouches for the others, so only this signature is checked.
            self._key.open(receipt)
            roll = f" of roll {entry.seq}" if entry.seq else ""
            raise AuditError(f"it is this room's '{entry.kind}' entry{roll}, and the export leaves it out")

    def _receipts(self, start: int, end: int) -> Iterator[str]:
        while start < end:
            wanted = min(_PAGE, end - start)
            page = fetch_as(_EntriesPage, self._address, f"/v1/log/entries?start={start}&limit={wanted}")
            if not page.entries:
                raise FetchError(f"the server gave no entries from {start:,} on")
            yield from page.entries[:wanted]
            start += len(page.entries)
