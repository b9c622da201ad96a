"""All that happens in a site's rooms, in one list, by which the site keeps in step."""

from typing import Any

import orjson
from flask import Blueprint, Response

from terning.api import inputs, outputs
from terning.api.context import public_url, service
from terning.api.operations import get
from terning.api.present import roll_json, room_event_json
from terning.api.responses import json_response
from terning.core.callers import Caller
from terning.core.service import Service
from terning.feeds import changes
from terning.feeds.delivery import Message, MessagePage
from terning.records.entries import Kind
from terning.records.kinds.body import Body

blueprint = Blueprint("changes", __name__, url_prefix="/v1")

_TYPES = {
    Kind.ERASE: "rolls.erased",
    Kind.CLOSE: "room.closed",
    Kind.DELETE: "room.deleted",
    Kind.RESTORE: "log.restored",
}

# The size that Standard Webhooks advises a body to stay under.
_WEBHOOK_BYTES = 20_000
# Leaving out so little would only cost the site a request.
_RESULTS_ALWAYS_SENT_BYTES = 1_000
_NO_EXTRAS: dict[str, Any] = {"share_url": None, "notices": []}
_NO_RESULTS = {"results": None, "omitted": "size"}


@get(
    blueprint,
    "/changes",
    schema=inputs.ChangesQuery,
    response=outputs.ChangePage,
    needs_token=True,
    refusals=(409,),
)
def list_changes(caller: Caller, limit: int, after: str | None = None) -> Response:
    """List what has happened in a site key's rooms

    Oldest first. Store the `cursor` together with what you make of the page, and send it as `after` next
    time. A 409 means that a restore has lost changes that you were given: discard your copy, and start again.
    """
    page, cursor = changes.read_feed(service(), caller, after, limit)
    base_url = public_url()
    data = [_change_json(change, base_url) for change in page.changes]
    return json_response({"data": data, "has_more": page.has_more, "cursor": cursor})


def read_messages(running: Service, base_url: str, site_key: str, after: int) -> MessagePage:
    """A site's next few changes as its webhook posts them."""
    page = changes.read_for_webhook(running, site_key, after)
    return MessagePage([_message(change, base_url) for change in page.changes], page.reached, page.has_more)


def _message(change: changes.SiteChange, base_url: str) -> Message:
    index, whole = change.entry.log_index, _change_json(change, base_url)
    if isinstance(change.about, Body):
        return Message(index, whole["id"], orjson.dumps(whole))
    fallback = whole | {"type": "change.too_large", "data": {"roll": change.about.id}}
    return Message(index, whole["id"], _encode_to_fit(whole), orjson.dumps(fallback))


def _encode_to_fit(change: dict[str, Any]) -> bytes:
    """A roll's change with as little left out as makes it fit, or else the most. Each form passes a check."""
    roll = change["data"]
    shortened = roll
    if len(orjson.dumps([roll["results"], roll.get("landed")])) > _RESULTS_ALWAYS_SENT_BYTES:
        shortened = {name: value for name, value in roll.items() if name != "landed"} | _NO_RESULTS
    for data in (roll, roll | _NO_EXTRAS, shortened, shortened | _NO_EXTRAS):
        body = orjson.dumps(change | {"data": data})
        if len(body) <= _WEBHOOK_BYTES:
            break
    return body


def _change_json(change: changes.SiteChange, base_url: str) -> dict[str, Any]:
    entry, time, about = change
    if isinstance(about, Body):
        kind, data = _TYPES[about.kind], room_event_json(about)
    else:
        kind = "roll.created" if entry.log_index == entry.roll_index else "roll.updated"
        data = roll_json(about, base_url)
    room = None if kind == _TYPES[Kind.RESTORE] else entry.room_id
    return {"id": entry.leaf.hex(), "type": kind, "timestamp": time, "room": room, "data": data}
