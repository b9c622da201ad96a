"""A room as the log knows it: a chain of entries, each of which names the one before."""

from enum import StrEnum
from typing import NamedTuple

from terning.db.statements import Lookup
from terning.db.tables import chains, rooms
from terning.records.entries import LOBBY, NO_ENTRY


class Room(NamedTuple):
    """What never changes about a room."""

    number: int
    id: str
    site_key: str | None

    @property
    def is_lobby(self) -> bool:
        return self == LOBBY_ROOM


LOBBY_ROOM = Room(0, LOBBY, None)


class Stage(StrEnum):
    """How far a room has come in its life, which goes one way."""

    OPEN = "open"
    CLOSED = "closed"
    DELETED = "deleted"
    FREED = "freed"  # Deleted, and its results are gone too.


DELETED_STAGES = (Stage.DELETED, Stage.FREED)


class Chain(NamedTuple):
    """Where a room's chain of entries ends."""

    last_seq: int = 0
    head: str = NO_ENTRY
    stage: str = Stage.OPEN
    written_at: int = 0
    ordered_after: int = 0
    members_only: bool = False


CHAINS = Lookup.by(chains.c.room, rooms.c.id, *chains.c[Chain._fields], source=chains.join(rooms))
