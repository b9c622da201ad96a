"""`terning keys`."""

import json

import click

from terning.cli.operator import read_name, running_service
from terning.core.callers import identify_operator
from terning.feeds import webhooks
from terning.feeds.webhooks import Webhook
from terning.records.fields import format_time
from terning.rooms import tokens
from terning.verify.report import counted

_SAVE_IT = "Only its hash is kept, so save it now."


@click.group()
def keys() -> None:
    """Manage site keys, which own the rooms that are made with them, and owners' tokens."""


@keys.command()
@click.argument("name", callback=read_name)
def create(name: str) -> None:
    """Make a site key. It is printed this once, alone, on standard output."""
    with running_service(set_up=True) as service:
        grant, token = tokens.create_site_key(service, name)
    click.echo(f"Made the site key with id {grant.id} in {service.database.name}. {_SAVE_IT}", err=True)
    click.echo(token)


@keys.command("list")
def list_keys() -> None:
    """List the site keys: id, time made, state, name, and how far behind any webhook is."""
    with running_service() as service:
        with service.database.read() as connection:
            backlogs = webhooks.read_backlogs(connection)
        for key in tokens.list_site_keys(service):
            # Quoted, so that a line break in it makes no row.
            name = json.dumps(key.name, ensure_ascii=False)
            columns = [key.id, format_time(key.created_at), "revoked" if key.revoked else "active ", name]
            if key.id in backlogs:
                columns.append(_describe_backlog(*backlogs[key.id], is_resting=key.revoked))
            click.echo("  ".join(columns))


def _describe_backlog(webhook: Webhook, behind: int, *, is_resting: bool) -> str:
    described = f"webhook {behind} behind"
    if webhook.paused:
        described += ", paused since a restore"
    if is_resting:
        return f"{described}, resting"
    if webhook.failures and not webhook.paused:
        return f"{described}, failed {counted(webhook.failures, 'time')}: {webhook.failure}"
    return described


@keys.command()
@click.argument("key", metavar="ID_NAME_OR_KEY")
def revoke(key: str) -> None:
    """Revoke a site key. Its rooms stay, and their own tokens go on working."""
    with running_service() as service:
        grant = tokens.find_site_key(service, key)
        tokens.revoke_site_key(service, grant)
    click.echo(f"Revoked the site key with id {grant.id}.")


@keys.command()
@click.argument("key", metavar="ID_NAME_OR_KEY")
@click.option("--revoke-owners", is_flag=True, help="Also revoke the owner's token of each of its rooms.")
def rotate(key: str, revoke_owners: bool) -> None:
    """Replace a site key, also a revoked one. The new key has the same id and rooms.

    It is printed this once, alone, on standard output. The old key stops at once.
    """
    with running_service() as service:
        grant = tokens.find_site_key(service, key)
        click.echo(tokens.rotate_site_key(service, grant))
        click.echo(f"Replaced the site key with id {grant.id}. {_SAVE_IT}", err=True)
        if revoke_owners:
            rooms = counted(tokens.revoke_owners(service, grant), "room")
            click.echo(f"Revoked the owner's token of {rooms}.", err=True)


@keys.command("webhook")
@click.argument("key", metavar="[ID_NAME_OR_KEY]", required=False)
@click.argument("url", required=False)
@click.option("--new-secret", is_flag=True, help="Make a new secret, and keep the address.")
@click.option("--remove", is_flag=True, help="End the webhook, and drop what it has not delivered.")
@click.option("--resume", is_flag=True, help="Go on after a restore has paused it. With no key, resume all.")
def set_webhook(key: str | None, url: str | None, new_secret: bool, remove: bool, resume: bool) -> None:
    """Have `terning serve` post a site key's changes to URL from now on, as Standard Webhooks.

    The signing secret is printed this once, alone, on standard output. To change the address or the secret,
    run this again: nothing that is still undelivered is lost, and a paused webhook resumes.
    """
    if (url is not None) + new_secret + remove + resume != 1:
        raise click.UsageError("Give just one of a URL, --new-secret, --remove and --resume.")
    if resume:
        _resume_webhooks(key)
        return
    if key is None:
        raise click.UsageError("Give the site key whose webhook this is.")
    with running_service() as service:
        grant = tokens.find_site_key(service, key)
        whose = f"the site key with id {grant.id}"
        if remove:
            was_there = webhooks.remove_webhook(service, grant)
            click.echo(
                f"Removed the webhook of {whose}." if was_there else f"There is no webhook for {whose}."
            )
            return
        secret, replaced = webhooks.set_webhook(service, grant, url)
    if replaced:
        told = f"Replaced the webhook of {whose}. It goes on where it was, with a new secret."
    else:
        told = f"Set a webhook for {whose}."
    click.echo(f"{told} The secret is not shown again, so save it now.", err=True)
    if grant.revoked:
        click.echo("The key is revoked, so the webhook rests until `terning keys rotate`.", err=True)
    click.echo(secret)


def _resume_webhooks(key: str | None) -> None:
    with running_service() as service:
        grant = None if key is None else tokens.find_site_key(service, key)
        resumed = webhooks.resume_webhooks(service, grant)
    for site_key in resumed:
        click.echo(f"Resumed the webhook of the site key with id {site_key}.")
    if not resumed:
        click.echo(
            f"The site key with id {grant.id} has no paused webhook." if grant else "No webhook is paused."
        )


@keys.command("owner-token")
@click.argument("room")
def owner_token(room: str) -> None:
    """Replace the owner's token of a room that was lost or stolen.

    The new one is printed this once, alone, on standard output. The old one stops at once.
    """
    with running_service() as service:
        token = tokens.replace_owner_token(service, identify_operator(service), room)
    click.echo(f"Replaced the room's owner's token. {_SAVE_IT}", err=True)
    click.echo(token)
