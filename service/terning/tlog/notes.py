"""Signed notes (c2sp.org/signed-note) with Ed25519, their keys in Go's text encoding, and checkpoints.

Ed25519 comes from libsodium, which signs and checks in about half of OpenSSL's time.
"""

import hashlib
import re
import secrets
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

import nacl.signing
from nacl.exceptions import CryptoError

from terning.tlog.errors import OTHER_ENCODING, AuditError, naming

# A number in a signed text, which has one spelling and fits 63 bits.
NUMBER = "(0|[1-9][0-9]{0,17})"

_ED25519 = b"\x01"
_PRIVATE_PREFIX = "PRIVATE+KEY+"
_KEY = re.compile(r"([!-*,-~]+)\+[0-9a-f]{8}\+([A-Za-z0-9+/]{44})")
_SIGNATURE = re.compile(r"(\S*) ([^\s+]+) ([A-Za-z0-9+/=]{8,})")
_CHECKPOINT = re.compile(f"(.+)\n{NUMBER}\n([^=]{{43}}=)\n")
_MAX_SIGNATURES = 100
_PRIME = 2**255 - 19
_ORDER_8_Y = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
_SMALL_ORDER_YS = (0, 1, _PRIME - 1, _ORDER_8_Y, _PRIME - _ORDER_8_Y)


class SignedText(Protocol):
    """What a note says, such as a checkpoint. It names its log."""

    @property
    def origin(self) -> str: ...

    @classmethod
    def decode(cls, text: str) -> Self: ...


_SignedText = TypeVar("_SignedText", bound=SignedText)


def encode_base64(data: bytes) -> str:
    return b64encode(data).decode()


def decode_base64(text: str) -> bytes:
    """Decode base64 in its one standard spelling, so that no changed character goes unnoticed."""
    try:
        data = b64decode(text, validate=True)
    except ValueError:
        raise AuditError("a hash or signature is not base64") from None
    if encode_base64(data) != text:
        raise AuditError("a hash or signature is not standard base64")
    return data


def note_text(note: str) -> str:
    """The signed part of a note, unchecked. Use `VerifierKey.open` on a note from elsewhere."""
    return note[: note.rfind("\n\n") + 1]


def match_text(what: str, pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    """The groups of `pattern` in a note's text, which must match it whole."""
    match = pattern.fullmatch(text)
    if not match:
        raise AuditError(f"the signed text is not {what}")
    return match.groups()


class VerifierKey:
    """The public half of a log's key. Its name is the log's origin."""

    def __init__(self, name: str, public: bytes) -> None:
        self.name = name
        self._public = nacl.signing.VerifyKey(public)
        self._material = _ED25519 + public
        self.key_id = hashlib.sha256(f"{name}\n".encode() + self._material).digest()[:4]

    @classmethod
    def decode(cls, text: str) -> Self:
        if text.startswith(_PRIVATE_PREFIX):
            raise AuditError("this is the secret signing key; use the public one, which /v1/log lists")
        name, material = _split_key(text)
        key = cls(name, material)
        if key.encode() != text:
            raise AuditError("the key does not match its own checksum; it may have been copied wrongly")
        if _is_weak(material):
            raise AuditError("the key is a weak one, whose signatures would prove nothing")
        return key

    @classmethod
    def from_pasted(cls, text: str) -> Self:
        """Like `decode`, but without the spaces and quotes that come along when a key is copied."""
        return cls.decode(text.strip().strip('"'))

    def encode(self) -> str:
        return f"{self.name}+{self.key_id.hex()}+{encode_base64(self._material)}"

    def open(self, note: str) -> str:
        """Return the note's text if this key signed it. Signatures by other keys are ignored."""
        text = note_text(note)
        signatures = note[len(text) + 1 : -1].split("\n", _MAX_SIGNATURES - 1)
        lines = [_SIGNATURE.fullmatch(line) for line in signatures]
        if not (text and text.isascii() and note.endswith("\n") and all(lines)):
            raise AuditError("it is not a signed note")
        signed = [line.groups() for line in lines if line]
        if any(dash != "—" for dash, _, _ in signed):
            raise AuditError(f"the dash before its signature has changed; {OTHER_ENCODING}")
        for _, name, encoded in signed:
            signature = decode_base64(encoded)
            if name != self.name or signature[:4] != self.key_id:
                continue
            try:
                self._public.verify(text.encode(), signature[4:])
            except CryptoError:
                raise AuditError("its signature does not match its text") from None
            return text
        raise AuditError("it is not signed with this key")

    def open_as(self, statement: type[_SignedText], note: str) -> _SignedText:
        """Read a statement, such as a checkpoint, out of a note that this log signed."""
        return self.open_all_as(statement, [note])[0]

    def open_all_as(self, statement: type[_SignedText], notes: Iterable[str]) -> list[_SignedText]:
        texts = [self.open(note) for note in notes]
        opened = [statement.decode(text) for text in texts]
        if any(each.origin != self.name for each in opened):
            raise AuditError("it belongs to another log than the key does")
        return opened


class SigningKey:
    """The secret half of a log's key. Its `cosigners` are older keys, which sign each note after it."""

    def __init__(self, name: str, secret: bytes, cosigners: Sequence["SigningKey"] = ()) -> None:
        self.cosigners = cosigners
        self._private = nacl.signing.SigningKey(secret)
        self.secret = secret
        self.verifier = VerifierKey(name, bytes(self._private.verify_key))

    @classmethod
    def generate(cls, name: str) -> Self:
        return cls(name, secrets.token_bytes(32))

    @classmethod
    def decode(cls, text: str, cosigners: Sequence["SigningKey"] = ()) -> Self:
        name, material = _split_key(text.removeprefix(_PRIVATE_PREFIX))
        key = cls(name, material, cosigners)
        if key.encode() != text:
            raise AuditError("it is not a signing key")
        return key

    def encode(self) -> str:
        material = encode_base64(_ED25519 + self.secret)
        return f"{_PRIVATE_PREFIX}{self.verifier.name}+{self.verifier.key_id.hex()}+{material}"

    def sign(self, text: str) -> str:
        """Make a note of `text`, which ends in a line feed."""
        note = f"{text}\n"
        for key in (self, *self.cosigners):
            signature = key.verifier.key_id + key._private.sign(text.encode()).signature
            note += f"— {key.verifier.name} {encode_base64(signature)}\n"
        return note


def _is_weak(point: bytes) -> bool:
    """Whether a point has small order or is not canonical. libsodium refuses such an R by itself."""
    y = int.from_bytes(point, "little") % 2**255
    return y >= _PRIME or y in _SMALL_ORDER_YS


def _split_key(text: str) -> tuple[str, bytes]:
    match = _KEY.fullmatch(text)
    if not match:
        raise AuditError("a key has three parts, name+checksum+base64, and this has not")
    return match[1], decode_base64(match[2])[1:]


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """The whole log at one size (c2sp.org/tlog-checkpoint)."""

    origin: str
    size: int
    root: bytes

    def encode(self) -> str:
        return f"{self.origin}\n{self.size}\n{encode_base64(self.root)}\n"

    @classmethod
    def decode(cls, text: str) -> Self:
        origin, size, root = match_text("a checkpoint", _CHECKPOINT, text)
        return cls(origin, int(size), decode_base64(root))


def open_checkpoint(key: VerifierKey, note: str) -> Checkpoint:
    """The checkpoint in a note. Raises `AuditError` unless this log signed it."""
    with naming("the checkpoint"):
        return key.open_as(Checkpoint, note)
