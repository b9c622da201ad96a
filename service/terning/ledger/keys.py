"""The key file, and the hashes that stand for names and refs in indexes.

The file is kept outside the database, so that a copy of that can neither sign nor be searched for a name.
"""

import hashlib
import secrets
import unicodedata
from pathlib import Path
from typing import NamedTuple

from terning.db.files import replace_file
from terning.errors import SetupError
from terning.records.entries import ref_hash
from terning.tlog.errors import AuditError
from terning.tlog.notes import SigningKey

KEY_BYTES = 16


class Secrets:
    """Hashes that every node of this log can compute, and a reader of its database cannot."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret

    def derive(self, purpose: str, *parts: str) -> bytes:
        """The purposes are `player`, `claim`, `request`, `token`, `cursor` and `webhook`."""
        message = "\0".join(("terning/v1", purpose, *parts)).encode()
        return hashlib.blake2s(message, key=self._secret).digest()

    def player_key(self, room_id: str, name: str | None) -> bytes | None:
        """What stands for a name in a room's index. Spellings that look the same get the same key."""
        return None if name is None else self.derive("player", room_id, plain_name(name))[:KEY_BYTES]


class Keys(NamedTuple):
    """What the key file holds."""

    signing: SigningKey
    secrets: Secrets


def read_keys(path: Path) -> Keys:
    try:
        key = SigningKey.decode(path.read_text("utf-8-sig", errors="replace").strip())
    except FileNotFoundError:
        raise SetupError(
            f"The signing key {path} is missing. Put the log's key there, from another node or from its "
            "backup, or set TERNING_SIGNING_KEY_FILE to where it is."
        ) from None
    except OSError as error:
        raise SetupError(
            f"The signing key {path} cannot be read: {error.strerror}. Check its path and permissions."
        ) from None
    except AuditError:
        raise SetupError(f"{path} does not hold a signing key. Put the log's key there.") from None
    return Keys(key, Secrets(key.secret))


def create_key(path: Path) -> None:
    """Make a key with a random name. That is the log's origin, so it must outlast a change of address."""
    key = SigningKey.generate(f"terning/{secrets.token_hex(8)}")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replace_file(path) as file:
            file.write(f"{key.encode()}\n".encode())
    except OSError as error:
        raise SetupError(f"The signing key {path} cannot be made: {error.strerror}.") from None


def ref_key(scope: str, ref: str) -> bytes:
    """What stands for a ref in an index. `scope` is the id of a roll's room, or of a room's site key."""
    return bytes.fromhex(ref_hash(scope, ref))[:KEY_BYTES]


def same_name(one: str | None, other: str) -> bool:
    return one is not None and plain_name(one) == plain_name(other)


def folded(text: str) -> str:
    """The same for all spellings that differ only in case."""
    return plain_name(text).casefold()


def plain_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip()
