"""From seeds to faces. Signed history depends on every byte of this, so none of it may change."""

import hashlib
import hmac
from collections.abc import Callable, Sequence
from io import BytesIO

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from numpy.typing import NDArray

SEED_BYTES = 32
_WORDS = 2**32
_WORD = np.dtype(">u4")
# Working through a large draw in pieces that fit the processor's cache halves its time.
_PIECE = 32_768
# For fewer words than this, the number of NumPy's calls matters more than their speed.
_FEW = 256
_COUNTER_FROM_ZERO = modes.CTR(bytes(16))


def server_commit(seed: bytes) -> str:
    return hashlib.sha256(b"terning/v1 server" + seed).hexdigest()


def client_commit(seed: bytes) -> str:
    return hashlib.sha256(b"terning/v1 client" + seed).hexdigest()


def stream_key(server_seed: bytes, client_seeds: Sequence[bytes]) -> bytes:
    if {len(server_seed), *map(len, client_seeds)} != {SEED_BYTES}:
        raise ValueError(f"A seed must be {SEED_BYTES} bytes.")
    return hmac.digest(server_seed, b"terning/v1 key" + b"".join(client_seeds), "sha256")


def keystream(key: bytes) -> Callable[[int], bytes]:
    """A function that gives the next so many bytes of the AES-256-CTR keystream."""
    encrypt = Cipher(algorithms.AES(key), _COUNTER_FROM_ZERO).encryptor().update
    return lambda size: encrypt(bytes(size))


def draw_faces(read: Callable[[int], bytes], count: int, sides: int) -> NDArray[np.int32]:
    """The next `count` faces, each from 1 to `sides`. No word of the stream is skipped or read twice.

    The top 2^32 mod `sides` words are rejected, which leaves equally many words for each face.
    """
    if count > _PIECE:
        faces = np.empty(count, np.int32)
        for start in range(0, count, _PIECE):
            faces[start : start + _PIECE] = draw_faces(read, min(count - start, _PIECE), sides)
        return faces
    accepted = _WORDS - _WORDS % sides
    words = _read_words(read, count)
    while count and words.item(words.argmax()) >= accepted:
        words = words[words < accepted]
        words = np.concatenate((words, _read_words(read, count - words.size)))
    return _as_faces(words, sides)


def draw_from_each(reads: Sequence[Callable[[int], bytes]], count: int, sides: int) -> NDArray[np.int32]:
    """`count` faces in all, as `draw_faces` would take an equal part from each stream in turn."""
    each = count // len(reads)
    first = [read(4 * each) for read in reads]
    words = np.frombuffer(b"".join(first), _WORD).astype(np.uint32)
    if words.max() < _WORDS - _WORDS % sides:
        return _as_faces(words, sides)
    return np.concatenate([draw_faces(read, each, sides) for read in map(_unread, first, reads)])


def _unread(taken: bytes, read: Callable[[int], bytes]) -> Callable[[int], bytes]:
    """The stream with these bytes put back."""
    before = BytesIO(taken)
    return lambda size: (some := before.read(size)) + read(size - len(some))


def _as_faces(words: NDArray[np.uint32], sides: int) -> NDArray[np.int32]:
    if words.size < _FEW:
        words %= sides
    else:
        words -= words // sides * sides  # NumPy vectorises division by a constant, but not %.
    words += 1
    return words.view(np.int32)


def _read_words(read: Callable[[int], bytes], count: int) -> NDArray[np.uint32]:
    return np.frombuffer(read(4 * count), _WORD).astype(np.uint32)
