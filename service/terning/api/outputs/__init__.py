"""What each operation answers, for openapi.yaml.

Nothing is dumped through these: a million dice take Marshmallow a second, and orjson a hundredth.
The tests hold every answer against them instead.
"""

from terning.api.outputs.of_odds import Frequencies, Odds, Setup, Stats
from terning.api.outputs.of_rolls import Batch, ChangePage, Proof, Roll, RollPage
from terning.api.outputs.of_rooms import (
    CreatedPlayer,
    CreatedRoom,
    Erasure,
    OwnerToken,
    Player,
    PlayerPage,
    Room,
    RoomPage,
    SiteErasure,
    VisitedRoom,
)
from terning.api.outputs.of_the_server import Consistency, Entries, Health, Log, Problem

__all__ = [
    "Batch",
    "ChangePage",
    "Consistency",
    "CreatedPlayer",
    "CreatedRoom",
    "Entries",
    "Erasure",
    "Frequencies",
    "Health",
    "Log",
    "Odds",
    "OwnerToken",
    "Player",
    "PlayerPage",
    "Problem",
    "Proof",
    "Roll",
    "RollPage",
    "Room",
    "RoomPage",
    "Setup",
    "SiteErasure",
    "Stats",
    "VisitedRoom",
]
