"""A roll's free text. Only its hash is signed, so it can be erased without breaking a proof."""

import secrets
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import orjson

from terning.dice import Notation
from terning.dice.bands import Band, BandError, check_overlap
from terning.records.fields import Bands, FaceNames, Hex, String, fields_version, read_as
from terning.records.strict_json import parse_json
from terning.tlog.errors import AuditError


@dataclass(frozen=True, slots=True)
class RollText:
    """A player's name, a label, named faces and bands. The salt keeps them from being guessed once erased."""

    player: String | None
    label: String | None
    salt: Hex
    faces: FaceNames | None = None
    bands: Bands | None = None

    @classmethod
    def salted(
        cls, player: str | None, label: str | None, faces: Sequence[str] | None, bands: Sequence[Band] | None
    ) -> Self | None:
        """A new text, or None for a roll that has nothing to say."""
        if player is None and label is None and faces is None and bands is None:
            return None
        return cls(player, label, secrets.token_hex(32), faces, bands)

    @property
    def version(self) -> int:
        """The highest version that its fields declare."""
        return fields_version(type(self), self._as_fields)

    def encode(self) -> str:
        return orjson.dumps(self._as_fields()).decode()

    def _as_fields(self) -> dict[str, object]:
        names = {field: value for field, value in (("faces", self.faces), ("bands", self.bands)) if value}
        return {"player": self.player, "label": self.label, **names, "salt": self.salt}

    @classmethod
    def decode(cls, text: str) -> Self:
        """Read one of the log's own texts. Nothing is checked."""
        return cls(**orjson.loads(text))

    @classmethod
    def read(cls, text: str) -> Self:
        """Read a stranger's text, or raise `AuditError`."""
        return read_as(cls, parse_json(text))

    def check(self, notation: Notation) -> None:
        """Raise `AuditError` unless its faces fit these dice, and its bands do not overlap."""
        if self.faces and not faces_fit(notation, self.faces):
            raise AuditError(f"its {len(self.faces)} named faces do not fit {notation}")
        try:
            check_overlap(self.bands or ())
        except BandError as error:
            raise AuditError(f"two of its bands hold the total {error.params['total']}") from None


def faces_fit(notation: Notation, faces: Sequence[str]) -> bool:
    """Named faces take one term, `NdS` or `NdSu`, with a side for each name."""
    return notation.canonical.removesuffix("u") == f"{notation.dice}d{len(faces)}"


def plain_name(name: str) -> str:
    """The same for all spellings that look the same."""
    return unicodedata.normalize("NFC", name).strip()


def same_name(one: str | None, other: str) -> bool:
    return one is not None and plain_name(one) == plain_name(other)
