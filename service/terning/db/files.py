"""Locks between processes, and files that are written whole or not at all."""

import fcntl
import glob
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


class FileLock:
    """A lock between processes, which the kernel releases when its holder dies. Each serves one thread."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._descriptor = -1

    def acquire(self, timeout: float | None = None) -> None:
        """Wait for the lock. Raises BlockingIOError if that takes more than `timeout` seconds."""
        descriptor = os.open(self._path, os.O_RDONLY | os.O_CREAT, 0o600)
        try:
            if timeout is None:
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            else:
                _poll_for_lock(descriptor, time.monotonic() + timeout)
        except OSError:
            os.close(descriptor)
            raise
        self._descriptor = descriptor

    def release(self) -> None:
        # A child forked meanwhile shares the descriptor, so closing alone might not unlock.
        fcntl.flock(self._descriptor, fcntl.LOCK_UN)
        os.close(self._descriptor)


def _poll_for_lock(descriptor: int, deadline: float) -> None:
    while True:
        try:
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.002)


@contextmanager
def replace_file(path: Path) -> Iterator[IO[bytes]]:
    """Write a file that only its owner can read, and put it in place once it is on the disk.

    Until then it has no name, so a killed process leaves no copy of a secret. Where the file system cannot do
    that, as on NFS, the draft is in plain sight, and the next write to the same path removes it.
    """
    for left in path.parent.glob(f"{glob.escape(path.name)}.{'[0-9a-f]' * 8}.partial"):
        left.unlink(missing_ok=True)
    draft = path.with_name(f"{path.name}.{secrets.token_hex(4)}.partial")
    with _synced_folder(path.parent) as folder:
        unnamed = _open_unnamed(path.parent)
        descriptor = (
            os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600) if unnamed is None else unnamed
        )
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
                if unnamed is not None:  # A link cannot replace a file, so this too goes by way of the draft.
                    os.link(f"/proc/self/fd/{unnamed}", draft.name, dst_dir_fd=folder)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def rename_file(path: Path, name: str) -> None:
    """Give a file another name in its folder, durably."""
    with _synced_folder(path.parent):
        path.rename(path.with_name(name))


def _open_unnamed(folder: Path) -> int | None:
    try:
        return os.open(folder, os.O_WRONLY | os.O_TMPFILE, 0o600)
    except (OSError, AttributeError):
        return None


@contextmanager
def _synced_folder(path: Path) -> Iterator[int]:
    """The folder's descriptor. Its names are on the disk once the block ends."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
