"""`terning restore`."""

import sys
from contextlib import closing
from typing import IO

import click

from terning.admin import backup as backups
from terning.admin import restore as restoring
from terning.cli.operator import describe_audited, progress
from terning.settings import Settings
from terning.store.database import open_database
from terning.tlog.errors import AuditError


@click.command()
@click.argument("file", type=click.File("rb"), required=False)
@click.option("--in-place", is_flag=True, help="Go on with a database that was put back by other means.")
def restore(file: IO[bytes] | None, in_place: bool) -> None:
    """Load the backup in FILE, or with - on standard input, into an empty database.

    It needs the log's signing key, and audits all that it loads. It adds a public `restore` entry to the
    log, unless the checkpoint in the data folder shows that FILE lacks nothing.
    """
    if (file is None) != in_place:
        raise click.UsageError("Give a backup FILE, or --in-place, but not both.")
    settings, backup = Settings.from_environment(), backups.BackupReader(file) if file else None
    with closing(open_database(settings.database_url)) as database:
        if in_place:
            database.check_exists()
            if sys.stdin.isatty():
                click.confirm(f"Go on from {database.name}, and give up any newer copy for good?", abort=True)
        try:
            restored = restoring.restore(database, settings, backup, progress)
        except AuditError as fault:
            raise click.ClickException(f"Nothing was restored, since the audit failed: {fault}.") from None
    click.echo(f"Restored and audited {database.name}. {describe_audited(restored.audited)}")
    if not restored.admitted:
        click.echo("It has every entry that this node has seen, so no restore entry was logged.")
    elif restored.seen > restored.audited.entries:
        click.echo(f"A restore entry in the log admits the loss. Entries seen before: {restored.seen:,}.")
    else:
        click.echo("A restore entry in the log admits that entries may have been lost.")
    click.echo("Repeat any erasures and revocations made since the backup: they are not in it.")
