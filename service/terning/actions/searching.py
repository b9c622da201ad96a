"""Finding where a name stands in rooms: what an erasure of it takes, and what that leaves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from terning.actions.callers import Caller
from terning.records.texts import RollText
from terning.runtime import pricing
from terning.runtime.service import Service
from terning.store import grants, rooms, spans
from terning.store.blocking import let_others_run
from terning.store.index_keys import folded, same_name
from terning.store.rooms import Room, RoomState

_ROOMS_PER_STEP, _ROLLS_PER_STEP = 200, 1_000


@dataclass(slots=True)
class Traces:
    """Where a name stands in one room. Erasing it takes `rolls` and `players`, and leaves the rest."""

    rolls: int = 0
    players: int = 0
    mentions: list[str] = field(default_factory=list)
    """The ids of other rolls whose label or faces hold it, or whose name it is in another case."""
    namesakes: list[str] = field(default_factory=list)
    """The ids of the players whose name it is in another case."""
    in_room_name: bool = False


def search_room(service: Service, caller: Caller, state: RoomState, name: str) -> Traces:
    return _search(service, caller, [state], name)[state.room]


def search_site(service: Service, caller: Caller, site_key: str, name: str) -> dict[str, Traces]:
    """The site's rooms in which the name stands, by their ids, oldest first."""
    found: dict[Room, Traces] = {}
    before = None
    while True:
        with service.database.read() as connection:
            states = rooms.read_site_rooms(connection, site_key, None, before, _ROOMS_PER_STEP)
        if not states:
            return {room.id: found[room] for room in sorted(found)}
        found |= _search(service, caller, states, name)
        before = states[-1].room.number


def _search(
    service: Service, caller: Caller, states: Sequence[RoomState], name: str
) -> defaultdict[Room, Traces]:
    found, wanted = defaultdict[Room, Traces](Traces), folded(name)
    by_number = {state.room.number: state.room for state in states}
    for state in states:
        if wanted in folded(state.name or ""):
            found[state.room].in_room_name = True
    with service.database.read() as connection:
        players = grants.read_players(connection, *by_number.values())
    caller.meter.draw(pricing.of_searching(len(states) + len(players)))
    for player in players:
        if player.room is None or folded(player.name or "") != wanted:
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


def _mentions(text: RollText, wanted: str) -> bool:
    parts = (text.label or "", *(text.faces or ()))
    return folded(text.player or "") == wanted or any(wanted in folded(part) for part in parts)


def _texts(service: Service, caller: Caller, states: Sequence[RoomState]) -> Iterator[tuple[int, str, str]]:
    """The rooms are read side by side, so that many small ones take as few queries as one large."""
    after = 0
    while states := [state for state in states if state.last_seq > after]:
        last = after + _ROLLS_PER_STEP // len(states)
        caller.meter.draw(pricing.of_searching(sum(min(state.last_seq, last) - after for state in states)))
        with service.database.read() as connection:
            texts = spans.read_texts(connection, [state.room for state in states], after, last)
        yield from texts
        let_others_run()
        after = last
