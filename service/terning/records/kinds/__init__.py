"""One class for each kind of entry: what its body holds, how it is written and read, and its rules.

A new kind takes a name in `entries.Kind`, a class in `rolls` or `rooms`, and a place in these lists.
"""

from collections.abc import Mapping

from terning.records.entries import Kind
from terning.records.fields import Pairs
from terning.records.kinds.body import Body
from terning.records.kinds.rolls import (
    ANYONE,
    OWNER,
    FinishBody,
    FirstBody,
    LaterBody,
    OpenBody,
    RevealBody,
    RollBody,
    RollProgress,
    RollSettings,
    SeedBody,
    Status,
    VoidBody,
    replay,
)
from terning.records.kinds.rooms import (
    CloseBody,
    DeleteBody,
    EraseBody,
    RestoreBody,
    RoomBody,
    RoomProgress,
)

__all__ = [
    "ANYONE",
    "BODY_OF",
    "OWNER",
    "Body",
    "CloseBody",
    "DeleteBody",
    "EraseBody",
    "FinishBody",
    "FirstBody",
    "LaterBody",
    "OpenBody",
    "Pairs",
    "RestoreBody",
    "RevealBody",
    "RollBody",
    "RollProgress",
    "RollSettings",
    "RoomBody",
    "RoomProgress",
    "SeedBody",
    "Status",
    "VoidBody",
    "replay",
]

BODY_OF: Mapping[Kind, type[Body]] = {
    body.kind: body
    for body in (
        *(RollBody, OpenBody, SeedBody, FinishBody, VoidBody, RevealBody),
        *(EraseBody, CloseBody, DeleteBody, RestoreBody),
    )
}
