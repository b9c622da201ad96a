"""Giving the log a new key under the same name.

A leaf holds no signature, so the tree stays as it is. Every stored receipt is signed again, in the
transaction that has just audited it. Signing on reading would vouch for whatever the database held by then.
"""

import secrets
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from enum import Enum, auto

from sqlalchemy import Connection, bindparam, update

from terning.admin.audit import Audited, audit
from terning.db.database import Database
from terning.db.schema import changing_entries, check_current, require_revision, upgrade
from terning.db.tables import entries, log
from terning.errors import SetupError
from terning.ledger.guard import Guard, SeenHead
from terning.ledger.keys import Keys, Secrets, adopt_pending_key, read_keys, save_pending_key
from terning.ledger.log import Head, lock_head, read_head, read_receipts
from terning.settings import Settings
from terning.tlog.notes import SigningKey, VerifierKey, note_text

# Given a label and a length, yields a function to call with each step done.
ProgressBar = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]

_CHUNK = 1_000
# Each makes every receipt longer and every write slower.
_MAX_COSIGNERS = 4
# A node that is running saves its checkpoint about once a second.
_CATCH_UP_SECONDS = 2
_SET_RECEIPT = update(entries).where(entries.c.log_index == bindparam("index"))


class Change(Enum):
    PLANNED = auto()
    DROP_OLD = auto()
    LEAKED = auto()


def rekey(
    database: Database,
    settings: Settings,
    change: Change,
    progress: ProgressBar,
    *,
    trust_unseen: bool = False,
) -> Keys:
    """Change the log's keys and the key file, all or nothing. After a leak the file may be missing."""
    key_file = settings.signing_key_file
    settings.make_data_dir()
    with database.exclusive() as connection:
        if change is Change.LEAKED and not key_file.exists():
            require_revision(connection)
            upgrade(connection)  # `terning migrate` would need the key.
        check_current(connection)
        head = lock_head(connection)
        was_cut_short = adopt_pending_key(key_file, head.verifier_keys)
        held = None if change is Change.LEAKED and not key_file.exists() else read_keys(key_file)
        guard = Guard(settings.data_dir, held or head)
        guard.check_at_start(connection)
        if held is None or change is Change.LEAKED:
            keys = keys_after_leak(head, held)
            if not trust_unseen:
                check_vouched(head, _caught_up(guard, head))
        elif change is Change.DROP_OLD:
            keys = replace(held, signing=SigningKey.decode(held.signing.encode()))
        else:
            keys = held if was_cut_short and held.signing.cosigners else _planned_keys(held)
        if keys.verifier_keys != head.verifier_keys:
            audit_and_sign(connection, keys, progress, reindex=held is None)
            save_pending_key(key_file, keys)
    adopt_pending_key(key_file, keys.verifier_keys)
    guard = Guard(settings.data_dir, keys)
    guard.inspect(database)
    guard.save()
    return keys


def _planned_keys(held: Keys) -> Keys:
    cosigners = [held.signing, *held.signing.cosigners]
    if len(cosigners) > _MAX_COSIGNERS:
        raise SetupError(f"{len(cosigners)} keys sign already. Run `terning rekey --drop-old` first.")
    key = SigningKey(held.signing.verifier.name, secrets.token_bytes(32), cosigners)
    return Keys(key, held.secrets, {held.verifier_keys[0]: None, **held.former})


def keys_after_leak(head: Head, held: Keys | None) -> Keys:
    """A key that signs alone. Every earlier one counts as leaked, as older files may have too."""
    trusted = held.former if held else {}
    return Keys(
        SigningKey.generate(VerifierKey.decode(head.verifier_key).name),
        Secrets(held.secrets.lasting if held else secrets.token_bytes(32), secrets.token_bytes(32)),
        {key: trusted.get(key) or note_text(head.checkpoint) for key in (held or head).known_keys},
    )


def _caught_up(guard: Guard, head: Head) -> SeenHead:
    if guard.recall().size < head.size:
        time.sleep(_CATCH_UP_SECONDS)
    return guard.recall()


def check_vouched(head: Head, seen: SeenHead, trusted: str | None = None) -> None:
    """Raise unless a log with a leaked key ends at the checkpoint that was seen, or at the `trusted` text."""
    if head.size and note_text(head.checkpoint) not in (note_text(seen.checkpoint), trusted):
        raise SetupError(
            f"Only a leaked or lost key vouches for this log of {head.size:,} entries, since it is not "
            f"what this node last saw ({seen.size:,}). A new key would sign whatever a thief has put there. "
            "Try the node that stopped last or, if no thief can have written to it, add --trust-unseen."
        )


def audit_and_sign(
    connection: Connection, keys: Keys, progress: ProgressBar, *, repair: bool = False, reindex: bool = False
) -> Audited:
    """Audit the locked log under the keys that it has, and sign it with these if they are others."""
    head = read_head(connection)
    is_change = head.verifier_keys != keys.verifier_keys
    # The audit is inside, so that no entry can change between its check and its signature.
    with changing_entries(connection) if is_change else nullcontext():
        with progress("Checking", head.size) as advance:
            audited = audit(connection, keys, advance, repair=repair, reindex=reindex)
        if is_change:
            with progress("Signing", head.size) as advance:
                _sign_again(connection, head, keys, advance)
    return audited


def _sign_again(connection: Connection, head: Head, keys: Keys, advance: Callable[[int], None]) -> None:
    for start in range(0, head.size, _CHUNK):
        receipts = [keys.signing.sign(note_text(note)) for note in read_receipts(connection, start, _CHUNK)]
        rows = [{"index": index, "receipt": receipt} for index, receipt in enumerate(receipts, start)]
        connection.execute(_SET_RECEIPT, rows)
        advance(len(rows))
    connection.execute(
        update(log).values(
            verifier_key=keys.verifier_keys[0],
            former_keys=" ".join(keys.former),
            checkpoint=keys.signing.sign(note_text(head.checkpoint)),
        )
    )
