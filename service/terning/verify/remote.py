"""Fetching evidence from a server, which is trusted no more than a file is."""

import io
import re
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from http.client import HTTPException
from typing import Self, TextIO, TypeVar
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit

from terning.records.field_rules import read_part
from terning.records.strict_json import ENCODING, parse_json, read_values
from terning.tlog.faults import AuditError, naming, quote
from terning.tlog.notes import VerifierKey
from terning.tlog.proofs import check_consistency, decode_path
from terning.verify.any_file import check_evidence
from terning.verify.evidence import Evidence, WithPath
from terning.verify.recognition import evidence_in

_TIMEOUT_SECONDS = 60
_SHORT_ANSWER = 1 << 16
_ADDRESS = re.compile(
    r"(?a)(?P<prefix>.*?)/(?:r/(?P<page>[\w-]+)|v1/rolls/(?P<roll>[\w-]+)(?P<proof>/proof)?"
    r"|(?:v1/)?rooms/(?P<room>[\w-]+)(?:/export)?)/?"
)
# Chat programs hang punctuation on links, which is left off.
_LINKED_TOKEN = re.compile(r"(?a)(?:^|&)token=([\w-]+)")
_Answer = TypeVar("_Answer")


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
        """Raise `ValueError` unless the URL is a roll's or a room's. Its query is dropped."""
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

    def check_answer(self, evidence: Evidence) -> None:
        """A server could answer with something else that it has signed, or with less than was asked for."""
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
        response = _http_opener().open(request, timeout=_TIMEOUT_SECONDS)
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


def fetch_as(answer: type[_Answer], address: Address, path: str) -> _Answer:
    """The fields that the dataclass names, from one of the public log's answers."""
    with fetch(address, path) as file:
        try:
            return read_part(answer, next(read_values(file), None))
        except AuditError as error:
            raise FetchError(f"{address.base}{path} gave an answer that cannot be read: {error}") from None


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
    proof.check_answer(now)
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


def _http_opener() -> urllib.request.OpenerDirector:
    """The default opener would also follow a redirect to ftp:."""
    opener = urllib.request.OpenerDirector()
    for handler in (
        urllib.request.ProxyHandler,
        urllib.request.UnknownHandler,
        urllib.request.HTTPHandler,
        urllib.request.HTTPSHandler,
        urllib.request.HTTPRedirectHandler,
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
        return f": {quote(parse_json(error.read(_SHORT_ANSWER).decode())['detail'])}"
    return ""
