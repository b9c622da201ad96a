"""`terning audit`, `backup`, `restore` and `rekey`: the commands that go through the whole database."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import IO

import click

from terning.admin import audit as audits
from terning.admin import rekey as rekeys
from terning.admin import restore as restores
from terning.admin.audit import Audited
from terning.admin.backup import BackupReader, describe_backup, write_backup
from terning.cli.operator import existing_database
from terning.db import open_database
from terning.db.database import Database
from terning.db.files import replace_file
from terning.db.schema import require_revision
from terning.errors import SetupError
from terning.ledger.guard import Guard, check_key
from terning.ledger.keys import adopt_pending_key, read_keys
from terning.ledger.log import read_head, read_unmigrated_head
from terning.settings import Settings
from terning.tlog.errors import AuditError
from terning.verify.report import counted

_trust_unseen = click.option(
    "--trust-unseen", is_flag=True, help="Vouch for entries that only a leaked or lost key has signed."
)
_AFTER_A_LEAK = (
    "The old key signs nothing more, so hand out the new one yourself. Webhooks have new secrets, which "
    "`terning keys webhook KEY --new-secret` makes and prints. Replace the tokens as docs/operations.md says."
)
_AFTER_A_LOSS = "The name indexes were rebuilt. Earlier idempotency keys and cursors are void."
_SPREAD_THE_FILE = "Back up {}, copy it to every other node, and restart all nodes."


@click.command()
def audit() -> None:
    """Check the whole database against its signed checkpoint.

    Every signature, hash and chain is checked, and every roll is thrown again and compared with its
    stored results. It changes nothing, can run while the service does, and exits 1 at the first fault.
    """
    settings = Settings.from_environment()
    with existing_database(settings) as database:
        with database.read() as connection:
            head = read_head(connection)
        adopt_pending_key(settings.signing_key_file, head.verifier_keys)
        keys = read_keys(settings.signing_key_file)
        check_key(head, keys)
        guard = Guard(settings.data_dir, keys)
        seen = guard.recall()
        with database.snapshot() as connection:
            head = read_head(connection)
            try:
                with _progress("Checking", head.size) as advance:
                    audited = audits.audit(connection, keys, advance)
            except AuditError as fault:
                raise click.ClickException(f"The audit failed: {fault}.") from None
            guard.check(connection, head, seen)
    click.echo(f"The audit passed. {_describe_audited(audited)}")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
def backup(file: Path) -> None:
    """Write the whole database to FILE, or with - to standard output.

    It can run while the service does. A backup is secret: it holds hidden rolls, open rolls' seeds and
    every room's id. It does not hold the signing key, which needs a backup of its own.
    """
    settings = Settings.from_environment()
    with closing(open_database(settings.database_url)) as database:
        database.check_exists()
        _warn_if_stale(database, settings, file)
        with database.snapshot() as connection, _destination(file) as destination:
            header = describe_backup(connection)
            with _progress("Backing up", header.rows) as advance:
                write_backup(connection, header, destination, advance)
    click.echo(
        f"Backed up {database.name}. Entries: {header.entries:,}. Keep the backup secret, "
        f"and keep a copy of {settings.signing_key_file} apart from it.",
        err=True,
    )


def _warn_if_stale(database: Database, settings: Settings, file: Path) -> None:
    """Warn of a database that is behind this node's checkpoint, and overwrite no backup with it.

    That happens after a move to Postgres, in a shell that lacks the setting and finds the old SQLite file.
    """
    with database.read() as connection:
        require_revision(connection)
        guard = Guard(settings.data_dir, read_unmigrated_head(connection))
        try:
            seen = guard.recall()
            guard.check(connection, read_unmigrated_head(connection), seen)
        except SetupError as stale:
            if file.exists():
                raise SetupError(f"{file} is left as it was. {stale}") from None
            click.echo(f"Warning: {stale}", err=True)


def _destination(file: Path) -> AbstractContextManager[IO[bytes]]:
    if str(file) == "-":
        return nullcontext(sys.stdout.buffer)
    if not file.parent.is_dir():
        raise SetupError(f"There is no folder {file.parent} to write the backup in.")
    if file.exists() and not _is_replaceable(file):
        raise SetupError(f"{file} exists and is not a backup, so it is left alone. Choose another name.")
    return replace_file(file)


def _is_replaceable(file: Path) -> bool:
    """Whether it is a backup or empty. A slip of the hand must not overwrite the database or the key."""
    if not file.is_file():
        return False
    with file.open("rb") as existing:
        try:
            BackupReader(existing)
        except SetupError:
            return file.stat().st_size == 0
    return True


@click.command()
@click.argument("file", type=click.File("rb"), required=False)
@click.option("--in-place", is_flag=True, help="Go on with a database that was put back by other means.")
@click.option("--lost-key", is_flag=True, help="Give the log a new key, since every copy of its own is lost.")
@_trust_unseen
def restore(file: IO[bytes] | None, in_place: bool, lost_key: bool, trust_unseen: bool) -> None:
    """Load the backup in FILE, or with - on standard input, into an empty database.

    It needs the log's newest key file, and audits all that it loads. It adds a public `restore` entry to the
    log, unless the checkpoint in the data folder shows that FILE lacks nothing. It pauses all webhooks.
    """
    if (file is None) != in_place:
        raise click.UsageError("Give a backup FILE, or --in-place, but not both.")
    settings, backup = Settings.from_environment(), BackupReader(file) if file else None
    with closing(open_database(settings.database_url)) as database:
        if in_place:
            database.check_exists()
            if sys.stdin.isatty():
                click.confirm(f"Go on from {database.name}, and give up any newer copy for good?", abort=True)
        try:
            restored = restores.restore(
                database, settings, backup, _progress, lost_key=lost_key, trust_unseen=trust_unseen
            )
        except AuditError as fault:
            raise click.ClickException(f"Nothing was restored, since the audit failed: {fault}.") from None
    click.echo(f"Restored and audited {database.name}. {_describe_audited(restored.audited)}")
    if not restored.admitted:
        click.echo("It has every change that this node has seen, so no restore entry was logged.")
    elif restored.seen > restored.audited.entries:
        click.echo(f"A new restore entry in the log admits the loss. Entries seen before: {restored.seen:,}.")
    else:
        click.echo("A new restore entry in the log admits that changes may have been lost.")
    if restored.admitted:
        click.echo("Repeat any erasures and revocations made since the backup, and any voids: it lacks them.")
    if restored.paused_webhooks:
        click.echo(
            f"Paused {counted(restored.paused_webhooks, 'webhook')}, so that a trial copy posts to no real "
            "site. If this is the real service, run `terning keys webhook --resume`."
        )
    if lost_key:
        spread = _SPREAD_THE_FILE.format(settings.signing_key_file)
        click.echo(f"The new key is {restored.verifier_key}\n{spread}\n{_AFTER_A_LEAK}\n{_AFTER_A_LOSS}")


@click.command()
@click.option("--leaked", is_flag=True, help="The key file has leaked or is lost: its keys sign no more.")
@click.option("--drop-old", is_flag=True, help="Make no key, but stop signing with the older ones.")
@_trust_unseen
def rekey(leaked: bool, drop_old: bool, trust_unseen: bool) -> None:
    """Audit the log, sign all of it with a new key, and print the public key.

    The old key signs too, until --drop-old, unless it has leaked. Nothing else can write meanwhile, and
    afterwards every node needs the new key file and a restart. If it is cut short, run it again.
    """
    if (leaked and drop_old) or (trust_unseen and not leaked):
        raise click.UsageError("--drop-old goes alone, and --trust-unseen only with --leaked.")
    settings = Settings.from_environment()
    change = rekeys.Change.LEAKED if leaked else rekeys.Change.DROP_OLD if drop_old else rekeys.Change.PLANNED
    with closing(open_database(settings.database_url)) as database:
        database.check_exists()
        is_lost = leaked and not settings.signing_key_file.exists()
        if is_lost and sys.stdin.isatty():
            click.confirm(f"There is no {settings.signing_key_file}. Is every copy of it lost?", abort=True)
        try:
            keys = rekeys.rekey(database, settings, change, _progress, trust_unseen=trust_unseen)
        except AuditError as fault:
            raise click.ClickException(f"The key is unchanged, since the audit failed: {fault}.") from None
    click.echo(keys.verifier_keys[0])
    click.echo(_SPREAD_THE_FILE.format(settings.signing_key_file), err=True)
    if keys.signing.cosigners:
        click.echo("The old key signs too, until `terning rekey --drop-old`.", err=True)
    else:
        click.echo(_AFTER_A_LEAK if leaked else "Only this key signs.", err=True)
    if is_lost:
        click.echo(_AFTER_A_LOSS, err=True)


@contextmanager
def _progress(label: str, length: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and one line where output goes to a file."""
    with click.progressbar(
        length=length, label=label, file=sys.stderr, update_min_steps=max(1, length // 500)
    ) as bar:
        yield bar.update


def _describe_audited(audited: Audited) -> str:
    return " ".join(f"{name.capitalize()}: {count:,}." for name, count in audited._asdict().items())
