"""The key file, and the hashes that stand for names and refs in indexes.

The file is kept outside the database, so that a copy of that can neither sign nor be searched for a name.
"""

import hashlib
import secrets
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from terning.db.files import rename_file, replace_file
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


def generate_key() -> SigningKey:
    """A key with a random name. That is the log's origin, so it must outlast a change of address."""
    return SigningKey.generate(f"terning/{secrets.token_hex(8)}")


def save_pending_key(path: Path, key: SigningKey) -> None:
    """Save a new log's key beside `path`. It gets that name only once the log is committed.

    So a key at `path` always has a log somewhere, and no first start that is killed leaves a log with no key.
    """
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replace_file(_pending(path)) as file:
            file.write(f"{key.encode()}\n".encode())
    except OSError as error:
        raise SetupError(f"The signing key {path} cannot be made: {error.strerror}.") from None


def adopt_pending_key(path: Path, verifier_key: str) -> None:
    """Put a pending key in place, if it is this committed log's. Another node may be doing the same."""
    with suppress(SetupError, FileNotFoundError):
        if not path.exists() and read_keys(_pending(path)).signing.verifier.encode() == verifier_key:
            rename_file(_pending(path), path.name)


def _pending(path: Path) -> Path:
    return path.with_name(f"{path.name}.pending")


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
