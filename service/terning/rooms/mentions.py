"""Finding where a name stands in rooms: what an erasure of it takes, and what that leaves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sqlalchemy import bindparam, select

from terning.core import pricing
from terning.core.access import NOT_DELETED, RoomState, walk_rooms
from terning.core.callers import Caller
from terning.core.service import Service
from terning.db.concurrency import let_others_run
from terning.db.tables import rolls, rooms, texts
from terning.ledger.chains import Room
from terning.records.texts import RollText, plain_name, same_name
from terning.rooms.players import read_players

_ROOMS_PER_STEP, _ROLLS_PER_STEP = 200, 1_000
_TEXTS = (
    select(rolls.c.room, rolls.c.id, texts.c.text)
    .join(texts, (texts.c.log_index == rolls.c.log_index) & texts.c.text.is_not(None))
    .where(rolls.c.room.in_(bindparam("rooms", expanding=True)))
    .where(rolls.c.seq > bindparam("after"), rolls.c.seq <= bindparam("last"))
    .order_by(rolls.c.room, rolls.c.seq)
)


@dataclass(slots=True)
class Traces:
    """Where a name stands in one room. Erasing it takes `rolls` and `players`, and leaves the rest."""

    rolls: int = 0
    players: int = 0
    mentions: list[str] = field(default_factory=list)
    """The ids of other rolls whose label, faces or bands hold it, or whose name it is in another case."""
    namesakes: list[str] = field(default_factory=list)
    """The ids of the players whose name it is in another case."""
    in_room_name: bool = False


def search_room(service: Service, caller: Caller, state: RoomState, name: str) -> Traces:
    return _search(service, caller, [state], name)[state.room]


def search_site(service: Service, caller: Caller, site_key: str, name: str) -> dict[str, Traces]:
    """The site's rooms in which the name stands, by their ids, oldest first."""
    found: dict[Room, Traces] = {}
    of_site = rooms.c.site_key == site_key
    for states in walk_rooms(service.database.read, of_site, NOT_DELETED, size=_ROOMS_PER_STEP):
        found |= _search(service, caller, states, name)
    return {room.id: found[room] for room in sorted(found)}


def _search(
    service: Service, caller: Caller, states: Sequence[RoomState], name: str
) -> defaultdict[Room, Traces]:
    found, wanted = defaultdict[Room, Traces](Traces), _folded(name)
    by_number = {state.room.number: state.room for state in states}
    for state in states:
        if wanted in _folded(state.name or ""):
            found[state.room].in_room_name = True
    caller.meter.debit(pricing.of_searching(len(states)))
    for player in read_players(service, caller, *by_number.values()):
        if player.room is None or _folded(player.name or "") != wanted:
            continue
        if same_name(player.name, name):
            found[by_number[player.room]].players += 1
        else:
            found[by_number[player.room]].namesakes.append(player.id)
    for number, roll_id, encoded in _texts(service, caller, states):
        text = RollText.decode(encoded)
        if same_name(text.player, name):
            found[by_number[number]].rolls += 1
        elif _mentions(text, wanted):
            found[by_number[number]].mentions.append(roll_id)
    return found


def _folded(text: str) -> str:
    return plain_name(text).casefold()


def _mentions(text: RollText, wanted: str) -> bool:
    parts = (text.label or "", *(text.faces or ()), *(band["name"] for band in text.bands or ()))
    return _folded(text.player or "") == wanted or any(wanted in _folded(part) for part in parts)


def _texts(service: Service, caller: Caller, states: Sequence[RoomState]) -> Iterator[tuple[int, str, str]]:
    """Each roll's room, id and text. Rooms are read side by side, so that small ones share queries."""
    after = 0
    while states := [state for state in states if state.last_seq > after]:
        last = after + _ROLLS_PER_STEP // len(states)
        caller.meter.debit(pricing.of_searching(sum(min(state.last_seq, last) - after for state in states)))
        wanted = {"rooms": [state.room.number for state in states], "after": after, "last": last}
        with service.database.read() as connection:
            rows = connection.execute(_TEXTS, wanted).all()
        yield from rows
        let_others_run()
        after = last
