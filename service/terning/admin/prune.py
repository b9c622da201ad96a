"""Deleting the rooms that nobody uses, and erasing the lobby's older text."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from terning.actions import ending, erasing
from terning.actions.callers import the_operator
from terning.records.entries import LOBBY
from terning.refusals import GoneError
from terning.runtime.service import Service
from terning.store import spans
from terning.store.rooms import LOBBY_ROOM, RoomState, read_prunable
from terning.store.transaction import now

_DAY_MILLISECONDS = 86_400_000
_CHUNK = 250


class Pruned(NamedTuple):
    rooms: int
    lobby_texts: int


def prune(service: Service, idle_days: int, *, dry_run: bool) -> Pruned:
    """Spares the rooms of site keys, but completes any deletion that was cut short, theirs too."""
    operator, idle_since, rooms = the_operator(service), now() - idle_days * _DAY_MILLISECONDS, 0
    for state in _prunable(service, idle_since):
        if dry_run:
            rooms += not state.deleted
        elif state.deleted:
            ending.free_room(service, operator, state.room)
        else:
            with suppress(GoneError):
                rooms += ending.delete_room(service, operator, state.room.id, idle_since)
    if dry_run:
        with service.database.snapshot() as connection:
            texts = spans.measure(connection, spans.Span(LOBBY_ROOM, until=idle_since, with_text=True)).rolls
    else:
        texts = erasing.erase(service, operator, None, LOBBY, erasing.Selection(until=idle_since)).rolls
    return Pruned(rooms, texts)


def _prunable(service: Service, idle_since: int) -> Iterator[RoomState]:
    after = 0
    while True:
        with service.database.read() as connection:
            states = read_prunable(connection, idle_since, after, _CHUNK)
        if not states:
            return
        yield from states
        after = states[-1].room.number
