"""One class for each kind of entry: what its body holds, how it is written and read, and its rules.

A new kind takes a name in `entries.Kind`, a class in `rolls` or `rooms`, and a place in `BODY_OF`.
"""

from collections.abc import Mapping

from terning.records.entries import Kind
from terning.records.kinds.body import Body
from terning.records.kinds.rolls import FinishBody, OpenBody, RevealBody, RollBody, SeedBody, VoidBody
from terning.records.kinds.rooms import CloseBody, DeleteBody, EraseBody, RestoreBody

BODY_OF: Mapping[Kind, type[Body]] = {
    body.kind: body
    for body in (
        *(RollBody, OpenBody, SeedBody, FinishBody, VoidBody, RevealBody),
        *(EraseBody, CloseBody, DeleteBody, RestoreBody),
    )
}
