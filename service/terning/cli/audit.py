"""`terning audit`."""

import click

from terning.admin import audit as auditing
from terning.cli.operator import describe_audited, existing_database, progress
from terning.settings import Settings
from terning.store.guard import Guard, check_key
from terning.store.keyfile import read_key
from terning.store.log import read_head
from terning.tlog.errors import AuditError


@click.command()
def audit() -> None:
    """Check the whole database against its signed checkpoint.

    Every signature, hash and chain is checked, and every roll is thrown again and compared with its
    stored results. It changes nothing, can run while the service does, and exits 1 at the first fault.
    """
    settings = Settings.from_environment()
    with existing_database(settings) as database:
        key = read_key(settings.signing_key_file)
        with database.read() as connection:
            check_key(read_head(connection).verifier_key, key.verifier)
        guard = Guard(settings.data_dir, key.verifier)
        seen = guard.recall()
        with database.snapshot() as connection:
            head = read_head(connection)
            try:
                with progress("Checking", head.size) as advance:
                    audited = auditing.audit(connection, key, advance)
            except AuditError as fault:
                raise click.ClickException(f"The audit failed: {fault}.") from None
            guard.check(connection, head, seen)
    click.echo(f"The audit passed. {describe_audited(audited)}")
