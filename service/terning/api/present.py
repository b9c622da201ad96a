"""Rolls, rooms and records as the JSON that callers get. An optional field is left out while it is unset."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

import orjson

from terning.api.outputs import Roll
from terning.core.access import RoomState, owns
from terning.core.callers import Caller
from terning.core.grants import Grant
from terning.dice.bands import Band, landed, spell_band
from terning.ledger.log import StoredRecord
from terning.records.fields import format_time
from terning.records.kinds.body import Body
from terning.rolls.show import ShownRoll, Stub
from terning.rolls.stored import StoredRoll
from terning.rolls.two_step import waiting_for

# The length that RFC 9110 asks every server and proxy to take. This server takes little more.
_LONGEST_URL = 8_000
_UNTOLD = {name: None for name, field in Roll().fields.items() if field.required}


def roll_json(roll: ShownRoll, base_url: str) -> dict[str, Any]:
    shown = {
        **_UNTOLD,
        "id": roll.id,
        "room": roll.room.id,
        "seq": roll.seq,
        "status": roll.status,
        "player": roll.player,
        "erased": roll.erased,
        "url": f"{base_url}/r/{roll.id}",
        "records": [record_json(record) for record in roll.records],
    }
    if roll.seeds:
        shown["seeds"] = [record_json(record) for record in roll.seeds]
    if isinstance(roll, Stub):
        shown.update(hidden=True, created_at=roll.created_at, omitted="hidden")
        return shown | if_set(ref=roll.ref)
    return shown | _settings_json(roll, base_url) | _dice_json(roll)


def _settings_json(roll: StoredRoll, base_url: str) -> dict[str, Any]:
    settings = roll.settings
    link = share_url(
        base_url, settings.notation, settings.rounds, settings.max_throws, roll.faces, roll.bands
    )
    return {
        "hidden": roll.hidden,
        "created_at": roll.body.time,
        "by": settings.by,
        "label": roll.label,
        "notation": settings.notation,
        "rounds": settings.rounds,
        "notices": orjson.Fragment(roll.notices) if roll.notices else [],
        "terms": [term.as_json() for term in settings.parsed.terms],
        "parent": settings.parent,
        "held": [position for position, _face in settings.held],
        "throw": settings.throw,
        "max_throws": settings.max_throws,
        "share_url": if_it_opens(link),
        **if_set(ref=settings.ref, private=roll.private, faces=roll.faces, bands=roll.bands),
    }


def _dice_json(roll: StoredRoll) -> dict[str, Any]:
    """The fields that tell of the dice. `results` is stored as JSON, and passes through unparsed."""
    if roll.outcome is None:
        return {
            "omitted": roll.status,
            **if_set(waiting_for=roll.is_open and roll.seeds and waiting_for(roll)),
        }
    if roll.outcome.results is None:
        return {"summary": roll.outcome.summary, "omitted": "size"}
    names = {"landed": landed(roll.bands, roll.outcome.read_totals())} if roll.bands else {}
    return {"summary": roll.outcome.summary, "results": orjson.Fragment(roll.outcome.results), **names}


def if_set(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}


def room_event_json(body: Body) -> dict[str, Any]:
    """What an entry that is about no one roll tells a listener or a site."""
    return {name: value for name, value in body.as_fields().items() if name != "time"}


def record_json(record: StoredRecord) -> dict[str, Any]:
    return {"receipt": record.receipt, "body": record.body, "text": record.text}


def share_url(
    base_url: str,
    notation: str,
    rounds: int,
    max_throws: int | None,
    faces: Sequence[str] | None = None,
    bands: Sequence[Band] | None = None,
) -> str:
    """A link to the settings and nothing else: no result, id, player or seed."""
    link = f"{base_url}/?{_setup_query(notation, rounds, max_throws)}"
    if faces or bands:
        link += "&" + urlencode({"faces": faces or (), "bands": [*map(spell_band, bands or ())]}, doseq=True)
    return link


def if_it_opens(url: str) -> str | None:
    """The address, unless it is too long for a server to take."""
    return url if len(url) <= _LONGEST_URL else None


@lru_cache(maxsize=1024)
def _setup_query(notation: str, rounds: int, max_throws: int | None) -> str:
    return urlencode(if_set(notation=notation, rounds=rounds > 1 and rounds, max_throws=max_throws))


def room_json(caller: Caller, state: RoomState, base_url: str) -> dict[str, Any]:
    return {
        "id": state.room.id,
        "name": state.name,
        "url": room_url(state.room.id, base_url),
        "created_at": format_time(state.created_at),
        "last_seq": state.last_seq,
        **if_set(
            ref=owns(caller, state.room) and state.ref, closed=state.closed, members_only=state.members_only
        ),
    }


def room_url(room_id: str, base_url: str) -> str:
    return f"{base_url}/rooms/{room_id}"


def player_json(player: Grant) -> dict[str, Any]:
    return {
        "id": player.id,
        "name": player.name,
        "revoked": player.revoked,
        "created_at": format_time(player.created_at),
        **if_set(may_set_ref=player.may_set_ref),
    }
