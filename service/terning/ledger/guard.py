"""The restore guard. A database that has lost entries would sign a second entry with the same index.

One that has lost other commits would take a revoked token again. Each node therefore remembers the newest
head that it has seen, in memory and in its data folder, and writes only to a database that extends it.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import orjson
from sqlalchemy import Connection

from terning.db.concurrency import run_in_thread
from terning.db.database import Database, name_of
from terning.db.files import FileLock, replace_file
from terning.errors import SetupError
from terning.ledger.keys import Keys
from terning.ledger.log import Head, node_reader, read_head
from terning.tlog import merkle
from terning.tlog.errors import AuditError
from terning.tlog.notes import Checkpoint, VerifierKey, note_text


class SeenHead(NamedTuple):
    """A head that this node has seen.

    The later of two is the greater. The time of the last restore comes first, since a restore may shrink
    the log.
    """

    restored_at: int
    size: int
    unlogged: int
    checkpoint: str

    @classmethod
    def of(cls, head: Head) -> Self:
        return cls(head.restored_at, head.size, head.unlogged, head.checkpoint)


NOTHING_SEEN = SeenHead(0, 0, 0, "")


class Guard:
    """`keys` are the key file's or, for a command that runs without that, the log's own."""

    def __init__(self, data_dir: Path, keys: Keys | Head) -> None:
        self._path = data_dir / "checkpoint.json"
        self._keys = keys
        self.newest = NOTHING_SEEN

    def saved(self) -> SeenHead:
        try:
            saved = orjson.loads(self._path.read_bytes())
            checkpoint = self._open(saved["checkpoint"])
            unlogged = int(saved.get("unlogged", 0))  # Releases 1 and 2 saved none.
            return SeenHead(int(saved["restored_at"]), checkpoint.size, unlogged, saved["checkpoint"])
        except FileNotFoundError:
            return NOTHING_SEEN
        except (ValueError, LookupError, TypeError, AttributeError):
            raise SetupError(
                f"{self._path} is damaged, or belongs to a log with another signing key. After `terning "
                "rekey`, restart with the new key file. Otherwise use the key that goes with this data "
                "folder, or remove that file if the folder is to serve this log."
            ) from None

    def _open(self, note: str) -> Checkpoint:
        """A saved checkpoint, which may be from before a change of key."""
        for key in self._keys.known_keys:
            with suppress(AuditError):
                return Checkpoint.decode(VerifierKey.decode(key).open(note))
        raise AuditError("none of the log's keys signed it")

    def recall(self) -> SeenHead:
        """The newest checkpoint that any of this node's processes has seen.

        Call this before reading the head, or a commit in between would look like a loss.
        """
        self.newest = max(self.newest, self.saved())
        return self.newest

    def check(
        self, connection: Connection, head: Head, seen: SeenHead, read: merkle.ReadNodes | None = None
    ) -> None:
        """Raise unless the log has this node's key, and either extends `seen` or was restored since.

        `read` gives the tree's nodes, where they have been read already.
        """
        check_key(head, self._keys)
        if head.restored_at <= seen.restored_at and not extends(read or node_reader(connection), head, seen):
            lack = f"{seen.size:,} entries; the database has {head.size:,}"
            if head.unlogged < seen.unlogged:
                lack += ", and lacks changes to rooms, tokens or webhooks"
            raise SetupError(
                f"The database {name_of(connection)} does not extend the log that this node has "
                f"seen ({lack}). Check TERNING_DATABASE_URL. "
                "Only if the newer database is lost for good, admit that in the log: `terning restore "
                "BACKUP` into an empty database, or `terning restore --in-place` to go on with this one."
            )

    def check_at_start(self, connection: Connection) -> None:
        # The key first: with a wrong key the saved checkpoint would be blamed instead.
        check_key(read_head(connection), self._keys)
        seen = self.recall()
        self.check(connection, read_head(connection), seen)

    def note(self, head: Head) -> None:
        """Remember a head, which must be committed and checked."""
        self.newest = max(self.newest, SeenHead.of(head))

    def inspect(self, database: Database) -> Head:
        """Check the database against all that this node's processes have seen."""
        seen = self.recall()
        with database.read() as connection:
            head = read_head(connection)
            self.check(connection, head, seen)
        self.note(head)
        return head

    def save(self) -> None:
        if self.newest > self.saved():
            run_in_thread(self._save_if_newer)

    def _save_if_newer(self) -> None:
        lock = FileLock(self._path.with_suffix(".lock"))
        lock.acquire()
        try:
            newest = self.newest
            if newest > self.saved():
                with replace_file(self._path) as file:
                    saved = {name: value for name, value in newest._asdict().items() if name != "size"}
                    file.write(orjson.dumps(saved))
        finally:
            lock.release()


def check_key(head: Head, keys: Keys | Head) -> None:
    """Raise unless the log is signed with just these keys."""
    if head.verifier_keys == keys.verifier_keys:
        return
    if head.verifier_key in keys.known_keys and head.verifier_keys[-1] in keys.known_keys[1:]:
        raise SetupError(
            "The database is from before the `terning rekey` that made this node's key file. Check "
            "TERNING_DATABASE_URL. Only if the newer database is lost, run `terning restore --in-place`."
        )
    raise other_key("log", head.verifier_keys)


def other_key(holder: str, expected: list[str]) -> SetupError:
    return SetupError(
        f"This node's signing key is not the {holder}'s, which expects {' and '.join(expected)}. Put a copy "
        "of the log's key file at TERNING_SIGNING_KEY_FILE, and restart. After `terning rekey` that is the "
        "new file, from the node where it ran. If it was cut short there, run it again."
    )


def extends(read: merkle.ReadNodes, head: Head, seen: SeenHead) -> bool:
    """Whether the database has all the entries that were seen, and as many commits that added none."""
    if head.unlogged < seen.unlogged:
        return False
    if seen.size == 0 or note_text(head.checkpoint) == note_text(seen.checkpoint):
        return True
    if head.size <= seen.size:
        return False
    try:
        root = merkle.root_at(seen.size, read)
    except KeyError:  # An entry is gone from the middle.
        return False
    return root == Checkpoint.decode(note_text(seen.checkpoint)).root
