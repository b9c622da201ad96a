"""A client for a Terning server, which returns no dice that it has not checked.

    from terning.client import Terning
    roll = Terning(server, key=key, token=token).roll(room, notation="4d6kh3", ref="turn-7")

The names in `__all__` are the whole public client.
"""

from terning.client.client import Terning
from terning.client.exceptions import (
    ApiError,
    CheckError,
    ContradictionError,
    LaterFormatError,
    TerningError,
    VoidError,
)
from terning.client.models import (
    Change,
    ChangePage,
    CreatedPlayer,
    CreatedRoom,
    Event,
    Player,
    Pledge,
    Result,
    Roll,
    RollRequest,
    Room,
    ThrownRoll,
    Ticket,
)
from terning.client.two_step import commit_to, new_seed
from terning.dice import NotationError, Reading
from terning.dice.bands import Band
from terning.dice.line import escape, line
from terning.dice.marks import marks
from terning.verify import Report, verify

__all__ = [
    "ApiError",
    "Band",
    "Change",
    "ChangePage",
    "CheckError",
    "ContradictionError",
    "CreatedPlayer",
    "CreatedRoom",
    "Event",
    "LaterFormatError",
    "NotationError",
    "Player",
    "Pledge",
    "Reading",
    "Report",
    "Result",
    "Roll",
    "RollRequest",
    "Room",
    "Terning",
    "TerningError",
    "ThrownRoll",
    "Ticket",
    "VoidError",
    "commit_to",
    "escape",
    "line",
    "marks",
    "new_seed",
    "verify",
]
