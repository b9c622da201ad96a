"""`terning migrate`, `erase`, `prune` and `openapi`, and what all the operator's commands share."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager

import click
import yaml
from marshmallow import ValidationError

from terning.admin.setup import prepare
from terning.api.fields import Text
from terning.api.openapi import describe_api
from terning.core.access import find_room
from terning.core.callers import identify_operator
from terning.core.service import Service
from terning.db import open_database
from terning.db.database import Database
from terning.db.schema import check_current
from terning.errors import RefusalError
from terning.rolls.create import MAX_NAME
from terning.rolls.stored import find_roll
from terning.rooms import delete
from terning.rooms import erase as erasures
from terning.rooms.mentions import Traces, search_room
from terning.settings import Settings
from terning.verify.report import counted


@contextmanager
def existing_database(settings: Settings) -> Iterator[Database]:
    """The database as it is. Nothing is made or migrated, so a command run in the wrong folder says so."""
    with closing(open_database(settings.database_url)) as database:
        database.check_exists()
        with database.read() as connection:
            check_current(connection)
        yield database


@contextmanager
def running_service(*, set_up: bool = False) -> Iterator[Service]:
    """The service, for one command. With `set_up`, this may make the database, as `serve` would."""
    settings = Settings.from_environment()
    with closing(open_database(settings.database_url)) if set_up else existing_database(settings) as database:
        if news := prepare(database, settings).news:
            click.echo(news, err=True)
    with closing(Service(settings)) as service:
        try:
            yield service
        except RefusalError as refusal:
            raise click.ClickException(str(refusal)) from None


def read_name(_context: click.Context, _parameter: click.Parameter, value: str | None) -> str | None:
    try:
        return None if value is None else Text(MAX_NAME, required=True).deserialize(value)
    except ValidationError as error:
        raise click.BadParameter(" ".join(map(str, error.messages))) from None


@click.command()
@click.option(
    "--new-log",
    is_flag=True,
    help="Where there is no log, start one with the signing key that exists. No roll may ever have used it.",
)
def migrate(new_log: bool) -> None:
    """Bring the database up to date. `serve` does this too."""
    settings = Settings.from_environment()
    with closing(open_database(settings.database_url)) as database:
        head, news = prepare(database, settings, reuse_key=new_log)
    if news:
        click.echo(news, err=True)
    click.echo(f"The database is up to date. Entries in its log: {head.size:,}. Its key: {head.verifier_key}")


@click.command()
@click.option("--room", metavar="ID", help="The room to erase in, or `lobby`.")
@click.option(
    "--player",
    metavar="NAME",
    callback=read_name,
    help="Erase this name in the room, with its rolls' labels.",
)
@click.option(
    "--all-text", is_flag=True, help="Erase every name and label in the room, and the room's own name."
)
@click.option("--roll", metavar="ID", help="Erase one roll's name, label and named faces.")
@click.option("--turn", metavar="ID", help="The same for every throw of that roll's turn.")
def erase(room: str | None, player: str | None, all_text: bool, roll: str | None, turn: str | None) -> None:
    """Erase a name, a roll's or a turn's text, or a room's text, for good.

    The dice stay and still verify. Players whose name is erased are revoked.
    """
    if sum(map(bool, (player, all_text, roll, turn))) != 1 or bool(room) == bool(roll or turn):
        raise click.UsageError(
            "Give --room with --player, --room with --all-text, or --roll or --turn alone."
        )
    with running_service() as service:
        room_id = room or find_roll(service, roll or turn or "").room.id
        selection = erasures.Selection(player, turn, roll)
        operator = identify_operator(service)
        erasure = erasures.erase(service, operator, room_id, selection)
        left = search_room(service, operator, find_room(service, room_id), player) if player else Traces()
    if player and not (erasure.rolls or erasure.players):
        click.echo("Nothing was erased: no roll or player in that room has this name. Case matters.")
    else:
        rolls, players = counted(erasure.rolls, "roll"), counted(erasure.players, "player")
        click.echo(f"Erased the text of {rolls}, and revoked {players}.")
    if left.mentions:
        click.echo(f"It is still in the text of these rolls, which --roll erases: {' '.join(left.mentions)}")
    if left.namesakes:
        click.echo(f"It is still the name of {counted(len(left.namesakes), 'player')}, in another case.")
    if left.in_room_name:
        click.echo("It is still in the room's name, which its owner can change and --all-text erases.")


@click.command()
@click.option(
    "--idle-days", type=click.IntRange(0, 36_500), required=True, metavar="N", help="How long unused."
)
@click.option("--dry-run", is_flag=True, help="Only count what would go.")
def prune(idle_days: int, dry_run: bool) -> None:
    """Delete idle rooms, and erase the lobby's older names and labels.

    A room is idle when it has had no entry or new token for N days. Rooms that a site key made are left
    alone. A deleted room's export can still be fetched.
    """
    with running_service() as service:
        pruned = delete.prune(service, idle_days, dry_run=dry_run)
    deleted, erased = ("Would delete", "erase") if dry_run else ("Deleted", "erased")
    rooms, rolls = counted(pruned.rooms, "room"), counted(pruned.lobby_texts, "roll")
    click.echo(f"{deleted} {rooms}, and {erased} the text of {rolls} in the lobby.")


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        """Text of several lines, such as a receipt, is written as those lines."""
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


@click.command()
def openapi() -> None:
    """Print the API's OpenAPI 3.1 description as YAML."""
    # By way of JSON, so that parts used twice are written out, not turned into YAML anchors.
    plain = json.loads(json.dumps(describe_api()))
    click.echo(yaml.dump(plain, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110), nl=False)
