"""From where evidence is kept, in memory, in a file or on a server, to a report on it."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypeAlias, cast

from terning.records.entries import LaterVersionError
from terning.records.strict_json import ENCODING
from terning.tlog.errors import AuditError, NotEvidenceError, naming
from terning.tlog.notes import VerifierKey
from terning.verify.evidence import Evidence
from terning.verify.files import check_evidence, evidence_in, evidence_of
from terning.verify.remote import Address, FetchError, RoomEnd, check_log_extends, fetch
from terning.verify.report import COMMIT_DIGITS, OwnCommits, Report, Verdict

# The JSON itself, the path of a file, an open file, or a parsed roll.
Source: TypeAlias = str | bytes | PathLike[str] | IO[str] | IO[bytes] | Mapping[str, Any]
# Told how many more characters have been read.
Progress: TypeAlias = Callable[[int], object]


class NotComparableError(ValueError):
    """The earlier file is about another roll or room, so only a server could connect the two."""


def verify(
    evidence: Source,
    *,
    key: str | VerifierKey,
    since: Source | None = None,
    since_key: str | VerifierKey | None = None,
    commits: Iterable[str] | None = None,
    progress: Progress = lambda characters: None,
) -> Report:
    """Check a roll, a proof or an export, and that it continues the earlier evidence `since`.

    `since_key` is the key of `since`, if the log's has changed. With a player's `commits`, the gap `not_mine`
    lists the finished rolls that hold none of them.

    Bad evidence gives a verdict. Only misuse raises: `ValueError` for a bad key or commit or an unrelated
    `since`, and `OSError` for a file that cannot be read.
    """
    verifier, own = _as_key(key), _as_own(commits)

    def check(old: Evidence | None) -> Evidence:
        with _values(evidence, progress) as values:
            new = check_evidence(verifier, values, old, own)
        if old and not new.covers(old):
            raise NotComparableError(
                f"since needs a URL, the same roll, or an export of the earlier file's room, {old.room}."
            )
        return new

    return _report(_as_key(since_key or verifier), since, check)


def verify_watched(
    evidence: Source, key: VerifierKey, own: OwnCommits, watch: Callable[[Any], object]
) -> Report:
    """Like `verify`, but shows `watch` each JSON value as it is read, and before it is checked."""

    def watched(value: Any) -> Any:
        watch(value)
        return value

    def check(_old: Evidence | None) -> Evidence:
        with _values(evidence, lambda characters: None) as values:
            return check_evidence(key, map(watched, values), own=own)

    return _report(key, None, check)


def verify_url(
    url: str | Address,
    *,
    key: str | VerifierKey,
    since: Source | None = None,
    since_key: str | VerifierKey | None = None,
    commits: Iterable[str] | None = None,
    token: str | None = None,
    progress: Progress = lambda characters: None,
) -> Report:
    """Like `verify`, for the address of a roll or a room.

    `token`, or else the one in the address, opens a members-only room and the hidden rolls that it may see.
    """
    verifier, given = _as_key(key), url if isinstance(url, Address) else Address.parse(url)
    token, own = token or given.token, _as_own(commits)

    def check(old: Evidence | None) -> Evidence:
        # Only a proof has a checkpoint to compare with the earlier file's.
        address = replace(given, proof=True) if old and given.roll_id else given
        end = RoomEnd(verifier, address) if address.room else None
        with fetch(address, address.path, token) as file, evidence_in(file, progress) as values:
            new = check_evidence(verifier, values, old, own)
        address.check_response(new)
        if old:
            check_log_extends(verifier, address, token, old, new)
        if end:
            end.check(new)
        return new

    return _report(_as_key(since_key or verifier), since, check)


def _report(
    since_key: VerifierKey, since: Source | None, check: Callable[[Evidence | None], Evidence]
) -> Report:
    old, later = None, None
    try:
        if since is not None:
            try:
                with naming("the earlier file"), _values(since, lambda characters: None) as values:
                    old = check_evidence(since_key, values)
            except LaterVersionError as error:
                later = error
        new = check(old)
    except (LaterVersionError, NotEvidenceError, FetchError) as error:
        return Report(Verdict.NOT_CHECKED, str(error))
    except AuditError as error:
        return Report(Verdict.FAILED, str(error))
    return Report(Verdict.NOT_CHECKED, str(later)) if later else new.report()


def _as_key(key: str | VerifierKey) -> VerifierKey:
    return key if isinstance(key, VerifierKey) else VerifierKey.from_pasted(key)


def _as_own(commits: Iterable[str] | None) -> OwnCommits | None:
    if commits is None:
        return None
    plain = [commit.strip().lower() for commit in commits]
    if not all(re.fullmatch("[0-9a-f]+", commit) and len(commit) in (64, COMMIT_DIGITS) for commit in plain):
        raise ValueError("commits is a list, and each is 64 hex digits.")
    return OwnCommits(plain)


@contextmanager
def _values(source: Source, progress: Progress) -> Iterator[Iterator[Any]]:
    with ExitStack() as stack:
        if isinstance(source, Mapping):
            yield stack.enter_context(evidence_of(source))
            return
        if isinstance(source, PathLike):
            source = stack.enter_context(Path(source).open("rb"))
        elif isinstance(source, str | bytes):
            source = io.BytesIO(source.encode(errors="surrogatepass") if isinstance(source, str) else source)
        if isinstance(source.read(0), bytes):
            text = io.TextIOWrapper(cast("IO[bytes]", source), ENCODING)
            stack.callback(text.detach)  # The caller's file stays open.
            source = text
        yield stack.enter_context(evidence_in(cast("IO[str]", source), progress))
