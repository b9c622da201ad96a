"""What all kinds of entry have in common."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import orjson

from terning.records.entries import BASE_VERSION, LOBBY_HASH, Entry, Kind
from terning.records.fields import check_fields, fields_version
from terning.records.strict_json import parse_json
from terning.tlog.errors import AuditError


@dataclass(frozen=True)
class Body:
    """The JSON that an entry commits to. Its fields are written in the order in which they are declared."""

    kind: ClassVar[Kind]
    kind_version: ClassVar[int] = BASE_VERSION
    """The least version of an entry of this kind. A new kind declares its own."""
    # Whether an entry of this kind has a roll's `seq`, may be hidden, and may have a ref.
    numbered: ClassVar[bool] = False
    can_hide: ClassVar[bool] = False
    takes_ref: ClassVar[bool] = False

    @property
    def version(self) -> int:
        """The highest version that its kind and its fields declare."""
        return max(self.kind_version, fields_version(type(self), self.as_fields))

    def encode(self) -> str:
        # A body is ASCII. The dash in a restore's signed checkpoint is all that ever needs escaping.
        return orjson.dumps(self.as_fields()).decode().replace("—", r"\u2014")

    @classmethod
    def decode(cls, text: str) -> Self:
        """Read one of the log's own bodies. Nothing is checked."""
        return cls.from_fields(orjson.loads(text))

    @classmethod
    def read(cls, text: str) -> Self:
        """Read a stranger's body. Raises `AuditError` unless it has just this kind's fields, all valid."""
        return cls.from_fields(check_fields(cls, parse_json(text)))

    def as_fields(self) -> dict[str, Any]:
        return vars(self)

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        return cls(**fields)

    @classmethod
    def check_entry(cls, entry: Entry) -> None:
        """Raise `AuditError` unless an entry of this kind can have these lines."""
        if (entry.seq > 0) != cls.numbered:
            raise AuditError(f"an entry of kind '{cls.kind}' cannot have the number {entry.seq}")
        if entry.hidden and not cls.can_hide:
            raise AuditError(f"an entry of kind '{cls.kind}' cannot be hidden")
        if entry.hidden and entry.room == LOBBY_HASH:
            raise AuditError("nothing in the lobby can be hidden")
        if entry.has_ref and not cls.takes_ref:
            raise AuditError(f"an entry of kind '{cls.kind}' cannot have a ref")
