"""Short hashes that stand for names and refs in indexes."""

import unicodedata

from terning.records.entries import ref_hash
from terning.tlog.notes import SigningKey

KEY_BYTES = 16


def player_key(key: SigningKey, room_id: str, name: str | None) -> bytes | None:
    """Spellings that look the same get the same key. Without the signing key, no name can be tried on it."""
    if name is None:
        return None
    return key.keyed_hash("player", room_id, plain_name(name))[:KEY_BYTES]


def ref_key(scope: str, ref: str) -> bytes:
    """`scope` is the id of the room that a roll's ref is unique in, or of a room's site key."""
    return bytes.fromhex(ref_hash(scope, ref))[:KEY_BYTES]


def same_name(one: str | None, other: str) -> bool:
    return one is not None and plain_name(one) == plain_name(other)


def folded(text: str) -> str:
    """The same for all spellings that differ only in case."""
    return plain_name(text).casefold()


def plain_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip()
