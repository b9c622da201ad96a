"""How often each face has come up in a room, and who has rolled there."""

from itertools import accumulate
from typing import Any

import numpy as np

from terning.core import pricing
from terning.core.access import RoomState, owns
from terning.core.callers import Caller
from terning.core.service import Service
from terning.dice import fit
from terning.ledger import tallies
from terning.ledger.chains import Room
from terning.ledger.tallies import DieType
from terning.records.texts import RollText
from terning.rolls.filters import RollFilter, as_outsider, read_a_text_of_each_player

# A room can hold 10,000 sizes of die, with 50 million faces between them.
MAX_FACES_LISTED = 100_000
MAX_NAMES = 1_000
_SECONDS_PER_FACE, _SECONDS_PER_DIE = 1e-7, 3e-5


def face_statistics(
    service: Service, caller: Caller, room: Room, player: str | None, only_sides: int | None
) -> list[dict[str, Any]]:
    """One item for each die, smallest first. Past `MAX_FACES_LISTED` in all, an item has only its count."""
    whose = service.secrets.player_key(room.id, player) or tallies.WHOLE_ROOM
    with_hidden = owns(caller, room)
    with service.database.snapshot() as connection:
        totals, rows = tallies.read_totals(connection, room, whose, with_hidden=with_hidden)
        caller.meter.debit(pricing.of_scanning(rows))
        dice = [die for die in totals if only_sides in (None, die.sides)]
        so_far = accumulate(die.sides for die in dice)
        detailed = [die for die, faces in zip(dice, so_far, strict=True) if faces <= MAX_FACES_LISTED]
        seconds = sum(die.sides * _SECONDS_PER_FACE + _SECONDS_PER_DIE for die in detailed)
        caller.meter.charge(pricing.of_computing(seconds))
        faces = tallies.read_faces(connection, room, whose, detailed, with_hidden=with_hidden)
    return [_describe(die, totals[die], faces.get(die)) for die in dice]


def names_that_rolled(service: Service, caller: Caller, state: RoomState) -> list[str | None]:
    caller.meter.charge(pricing.of_scanning(state.last_seq))
    with service.database.read() as connection:
        criteria = RollFilter(state.room, outsider=as_outsider(caller, state.room))
        texts = read_a_text_of_each_player(connection, criteria, MAX_NAMES)
    return [RollText.decode(text).player for text in texts if text]


def _describe(die: DieType, count: int, faces: tallies.Counts | None) -> dict[str, Any]:
    described = {"sides": die.sides, **({"fate": True} if die.fate else {}), "count": count}
    if faces is None:
        return described | {"faces": None, "chi_square": None, "verdict": None}
    expected = np.full(die.sides, count / die.sides)
    test = fit.chi_square(faces, expected)
    return described | {"faces": faces.tolist(), "chi_square": test, "verdict": fit.verdict(test, expected)}
