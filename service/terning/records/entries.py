"""Entries and seals. Signed history cannot be migrated, so their bytes are fixed."""

import hashlib
import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Self

from terning.tlog.errors import AuditError
from terning.tlog.notes import NUMBER, match_text

LOBBY = "lobby"
NO_ENTRY = "0" * 64
# An entry is written in the highest version that its kind, its fields or its notation declare, and this is
# the least. The version tells a verifier what it must know, so that an older one accuses nobody.
BASE_VERSION = 2
NEWEST_VERSION = 3

_HASH = "([0-9a-f]{64})"


class Kind(StrEnum):
    ROLL = "roll"
    OPEN = "open"
    SEED = "seed"
    FINISH = "finish"
    VOID = "void"
    REVEAL = "reveal"
    ERASE = "erase"
    CLOSE = "close"
    DELETE = "delete"
    RESTORE = "restore"


class LaterVersionError(AuditError):
    """The log signed something in a version that came after this code. That is no evidence against it."""


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@lru_cache(maxsize=1024)
def room_hash(room_id: str) -> str:
    return text_hash(f"terning/v1 room{room_id}")


def ref_hash(room_id: str, ref: str) -> str:
    return text_hash(f"terning/v2 ref{room_id}\n{ref}")


LOBBY_HASH = room_hash(LOBBY)

_FIRST_LINE = re.compile(f"terning-([a-z]+)/v{NUMBER}\n")
_ENTRY = re.compile(
    f"terning-entry/v(?:1|([2-9]))\nlog (.+)\nindex {NUMBER}\nroom {_HASH}\nkind ({'|'.join(Kind)})\n"
    f"hidden ([01])\nseq {NUMBER}\nprev {_HASH}\nbody {_HASH}\n(?(1)ref {_HASH}\n)"
)
_SEAL = re.compile(
    f"terning-seal/v1\nlog (.+)\nsize {NUMBER}\nrestores {NUMBER}\nroom {_HASH}\nhead {_HASH}\n"
)


def _refuse_later_version(what: str, newest: int, text: str) -> None:
    match = _FIRST_LINE.match(text)
    if match and match[1] == what and int(match[2]) > newest:
        raise LaterVersionError(
            f"it is properly signed, but in version {match[2]} of the format, which this verifier does not "
            "know; upgrade Terning and check again"
        )


@dataclass(slots=True)  # Freezing it would triple the time to make one.
class Entry:
    """One leaf of the log. `room`, `prev`, `body` and `ref` are hex hashes. A `ref` of `NO_ENTRY` is none."""

    origin: str
    index: int
    room: str
    kind: Kind
    hidden: bool
    seq: int
    prev: str
    body: str
    ref: str
    version: int

    @property
    def has_ref(self) -> bool:
        return self.ref != NO_ENTRY

    def encode(self) -> str:
        """The text to sign for a new entry."""
        assert self.version >= BASE_VERSION
        return (
            f"terning-entry/v{self.version}\nlog {self.origin}\nindex {self.index}\nroom {self.room}\n"
            f"kind {self.kind}\nhidden {self.hidden:d}\nseq {self.seq}\nprev {self.prev}\nbody {self.body}\n"
            f"ref {self.ref}\n"
        )

    @classmethod
    def decode(cls, text: str) -> Self:
        """Read an entry of any version up to the newest. Version 1 has no `ref` line."""
        _refuse_later_version("entry", NEWEST_VERSION, text)
        lines = match_text("a log entry", _ENTRY, text)
        version, origin, index, room, kind, hidden, seq, prev, body, ref = lines
        ref, version = ref or NO_ENTRY, version or "1"
        return cls(
            origin, int(index), room, Kind(kind), hidden == "1", int(seq), prev, body, ref, int(version)
        )


@dataclass(frozen=True, slots=True)
class Seal:
    """Where a room's chain ends at one checkpoint, so that an export cannot be cut short."""

    origin: str
    size: int
    restores: int
    room: str
    head: str

    def encode(self) -> str:
        return (
            f"terning-seal/v1\nlog {self.origin}\nsize {self.size}\nrestores {self.restores}\n"
            f"room {self.room}\nhead {self.head}\n"
        )

    @classmethod
    def decode(cls, text: str) -> Self:
        _refuse_later_version("seal", 1, text)
        origin, size, restores, room, head = match_text("a seal", _SEAL, text)
        return cls(origin, int(size), int(restores), room, head)
