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
from terning.records.kinds import Body

blueprint = Blueprint("changes", __name__, url_prefix="/v1")

_TYPES = {
    Kind.ERASE: "rolls.erased",
    Kind.CLOSE: "room.closed",
    Kind.DELETE: "room.deleted",
    Kind.RESTORE: "log.restored",
}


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
    bodies = ((change.entry.log_index, _change_json(change, base_url)) for change in page.changes)
    messages = [Message(index, body["id"], orjson.dumps(body)) for index, body in bodies]
    return MessagePage(messages, page.reached, page.has_more)


def _change_json(change: changes.SiteChange, base_url: str) -> dict[str, Any]:
    entry, time, about = change
    if isinstance(about, Body):
        kind, data = _TYPES[about.kind], room_event_json(about)
    else:
        kind = "roll.created" if entry.log_index == entry.roll_index else "roll.updated"
        data = roll_json(about, base_url)
    room = None if kind == _TYPES[Kind.RESTORE] else entry.room_id
    return {"id": entry.leaf.hex(), "type": kind, "timestamp": time, "room": room, "data": data}
