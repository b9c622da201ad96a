"""`terning erase`."""

import click

from terning.actions import erasing
from terning.actions.callers import the_operator
from terning.actions.finding import find_roll, find_room
from terning.actions.searching import Traces, search_room
from terning.cli.operator import read_name, running_service
from terning.verify.report import counted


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
        selection = erasing.Selection(player, turn, roll)
        operator = the_operator(service)
        erasure = erasing.erase(service, operator, None, room_id, selection)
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
