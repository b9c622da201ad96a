"""Telling evidence that fails its check from a file that never was evidence."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any, cast

from terning.records.strict_json import read_values
from terning.tlog.faults import AuditError, NotEvidenceError

_HEAD_CHARACTERS = 1 << 16
_TOKEN = re.compile(r'"((?:[^"\\\n]|\\.)*)(?:"(\s*:)?)?|([{\[])|([}\]])')
# Of a record, an export's last line and a roll. Other JSON may have one or two of a set, but not three.
_TELLING_FIELDS = (
    {"receipt", "body", "text"},
    {"room", "seal", "checkpoint", "path"},
    {"room", "seq", "erased", "omitted", "records"},
)
_INSTEAD = (
    "Give a roll's proof or a room's export as the server sent it: download the proof or the signed trail "
    "from its page, or fetch /v1/rolls/ID/proof or /v1/rooms/ID/export"
)


@contextmanager
def evidence_in(
    file: IO[str], progress: Callable[[int], object] = lambda characters: None
) -> Iterator[Iterator[Any]]:
    """The file's JSON values. If it is no evidence, a failure in the block becomes `NotEvidenceError`."""
    kept = _KeepingHead(file)
    with _unless_foreign(lambda: kept.head):
        yield read_values(cast("IO[str]", kept), progress)


@contextmanager
def evidence_of(roll: Mapping[str, Any]) -> Iterator[Iterator[Any]]:
    """Like `evidence_in`, for JSON that is parsed already."""
    with _unless_foreign(lambda: json.dumps(dict.fromkeys(map(str, roll)))):
        yield iter([dict(roll)])


@contextmanager
def _unless_foreign(head: Callable[[], str]) -> Iterator[None]:
    try:
        yield
    except NotEvidenceError:
        raise
    except AuditError:
        if what := _what_else(head().lstrip("\ufeff \t\r\n")):
            raise NotEvidenceError(f"{what}. {_INSTEAD}") from None
        raise


class _KeepingHead:
    """A file that remembers how it began, since a stream cannot be read twice."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self.head = ""

    def read(self, size: int) -> str:
        text = self._file.read(size)
        self.head += text[: _HEAD_CHARACTERS - len(self.head)]
        return text


def _what_else(head: str) -> str | None:
    """What a file that begins so is, unless it is evidence."""
    if not head:
        return "the file is empty"
    if re.match(r"\[\s*{", head):
        return "it is a JSON list, but an export has its records one after another, with no brackets"
    if not head.startswith("{"):
        return "it is not evidence, which is JSON that begins with { and has nothing around it"
    names = _outer_names(head)
    if any(len(names & fields) >= 3 for fields in _TELLING_FIELDS):
        return None
    if "data" in names:
        return (
            "it is not one roll; if it is a page of history, a batch or a change, save a roll from its `data`"
        )
    return "it is not a roll, a proof or a room's export"


def _outer_names(head: str) -> set[str]:
    """The outermost objects' field names. The text is not parsed, because it may be damaged or cut off."""
    names, depth = set(), 0
    for name, colon, opening, closing in _TOKEN.findall(head):
        depth += len(opening) - len(closing)
        if colon and depth == 1:
            names.add(name)
    return names
