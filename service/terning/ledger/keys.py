"""The key file, and the hashes that stand for names and refs in indexes.

The file is kept outside the database, so that a copy of that can neither sign nor be searched for a name.
"""

import hashlib
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

import orjson

from terning.db.files import rename_file, replace_file
from terning.errors import SetupError
from terning.records.entries import ref_hash
from terning.records.texts import plain_name
from terning.tlog.notes import SigningKey

KEY_BYTES = 16


@dataclass(frozen=True, repr=False)
class Secrets:
    """Hashes that every node of this log can compute, and a reader of its database cannot."""

    lasting: bytes
    """For what must be found again under any later key: names, idempotency keys and cursors."""
    credential: bytes
    """For tokens and webhook secrets. A leak replaces it."""

    def derive(self, purpose: str, *parts: str) -> bytes:
        """The purposes are `player`, `claim`, `request`, `token`, `cursor` and `webhook`."""
        message = "\0".join(("terning/v1", purpose, *parts)).encode()
        secret = self.credential if purpose in ("token", "webhook") else self.lasting
        return hashlib.blake2s(message, key=secret).digest()

    def player_key(self, room_id: str, name: str | None) -> bytes | None:
        """What stands for a name in a room's index. Spellings that look the same get the same key."""
        return None if name is None else self.derive("player", room_id, plain_name(name))[:KEY_BYTES]


@dataclass(frozen=True)
class Keys:
    """What the key file holds: a log's first key on one line, which is both secrets too, or else JSON."""

    signing: SigningKey
    secrets: Secrets
    former: Mapping[str, str | None] = field(default_factory=dict)
    """The earlier verifier keys, newest first. A leaked one has the text of the last trusted checkpoint."""

    @classmethod
    def first(cls, key: SigningKey) -> Self:
        return cls(key, Secrets(key.secret, key.secret))

    @classmethod
    def decode(cls, text: str) -> Self:
        if not text.startswith("{"):
            return cls.first(SigningKey.decode(text))
        saved = orjson.loads(text)
        return cls(
            SigningKey.decode(saved["key"], [SigningKey.decode(key) for key in saved["cosigners"]]),
            Secrets(bytes.fromhex(saved["lasting_secret"]), bytes.fromhex(saved["credential_secret"])),
            dict(saved["former_keys"]),
        )

    def encode(self) -> str:
        if not self.former:
            return self.signing.encode()
        saved = {
            "key": self.signing.encode(),
            "cosigners": [key.encode() for key in self.signing.cosigners],
            "lasting_secret": self.secrets.lasting.hex(),
            "credential_secret": self.secrets.credential.hex(),
            "former_keys": list(self.former.items()),  # Pairs, since a tool may sort an object's fields.
        }
        return orjson.dumps(saved, option=orjson.OPT_INDENT_2).decode()

    @cached_property
    def verifier_keys(self) -> list[str]:
        """Those that sign, newest first."""
        return [key.verifier.encode() for key in (self.signing, *self.signing.cosigners)]

    @property
    def known_keys(self) -> list[str]:
        """All that the log has had, newest first."""
        return [self.verifier_keys[0], *self.former]


def read_keys(path: Path) -> Keys:
    try:
        return Keys.decode(path.read_text("utf-8-sig", errors="replace").strip())
    except FileNotFoundError:
        raise SetupError(
            f"The signing key {path} is missing. Put the log's key there, from another node or from its "
            "backup, or set TERNING_SIGNING_KEY_FILE to where it is. Only if every copy is lost, run "
            "`terning rekey --leaked`, or `terning restore BACKUP --lost-key` if the database is lost too."
        ) from None
    except OSError as error:
        raise SetupError(
            f"The signing key {path} cannot be read: {error.strerror}. Check its path and permissions."
        ) from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise SetupError(f"{path} does not hold a signing key. Put the log's key there.") from None


def generate_keys() -> Keys:
    """A key with a random name. That is the log's origin, so it must outlast a change of address."""
    return Keys.first(SigningKey.generate(f"terning/{secrets.token_hex(8)}"))


def save_pending_key(path: Path, keys: Keys) -> None:
    """Save a new key file beside `path`. It gets that name only once the log is committed with its keys.

    So a key at `path` always has a log somewhere, and no command that is killed leaves a log with no key.
    """
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replace_file(_pending(path)) as file:
            file.write(f"{keys.encode()}\n".encode())
    except OSError as error:
        raise SetupError(f"The signing key {path} cannot be made: {error.strerror}.") from None


def adopt_pending_key(path: Path, verifier_keys: list[str]) -> bool:
    """Put a pending key file in place, if the committed log has its keys. Another node may be doing the same.

    It replaces only a file that it follows from. Returns whether it did so.
    """
    with suppress(SetupError, FileNotFoundError):
        pending = read_keys(_pending(path))
        follows = not path.exists() or read_keys(path).verifier_keys[0] in pending.known_keys
        if follows and pending.verifier_keys == verifier_keys:
            rename_file(_pending(path), path.resolve().name)
            return True
    return False


def _pending(path: Path) -> Path:
    return Path(f"{path.resolve()}.pending")


def ref_key(scope: str, ref: str) -> bytes:
    """What stands for a ref in an index. `scope` is the id of a roll's room, or of a room's site key."""
    return bytes.fromhex(ref_hash(scope, ref))[:KEY_BYTES]
