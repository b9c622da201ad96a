"""What has been rolled in a room: by the page, live, in sum, and as a whole signed trail."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import orjson
from flask import Blueprint, Response, request
from marshmallow import ValidationError
from werkzeug.exceptions import BadRequest

from terning.api import inputs, outputs
from terning.api.context import listeners, public_url, service
from terning.api.formats.tables import TABLE_MEDIA, history_table, table_response
from terning.api.operations import get
from terning.api.present import record_json, roll_json, room_event_json
from terning.api.responses import json_response, page_response, stream
from terning.core.access import require_site_key, room_to_read
from terning.core.callers import Caller
from terning.feeds import events
from terning.records.entries import LOBBY, Kind
from terning.records.kinds.body import Body
from terning.rolls import history
from terning.rolls.show import ShownRoll
from terning.rooms import export
from terning.stats.counting import Selection
from terning.stats.faces import face_statistics, names_that_rolled
from terning.tlog.notes import encode_base64

blueprint = Blueprint("history", __name__, url_prefix="/v1")

_EVENTS = "text/event-stream"
_EVENT_NAMES = {Kind.ERASE: b"erased", Kind.CLOSE: b"closed", Kind.DELETE: b"deleted"}
# Generated clients read no type that they do not know, so an export can be had as plain text too.
_EXPORT_MEDIA = ("application/x-ndjson", "text/plain")
_HISTORY = {"schema": inputs.HistoryQuery, "response": outputs.RollPage, "media": TABLE_MEDIA}


@get(blueprint, "/rolls", **_HISTORY)
def list_lobby_rolls(caller: Caller, **query: Any) -> Response:
    """List the lobby's rolls"""
    return list_rolls(caller, LOBBY, **query)


@get(blueprint, "/rooms/<room>/rolls", **_HISTORY)
def list_rolls(
    caller: Caller,
    room: str,
    format: str,
    locale: str,
    limit: int,
    order: str,
    stubs: bool = False,
    **filters: Any,
) -> Response:
    """List a room's rolls

    As CSV or TSV the response is every match, whatever the `limit`, with a row for each round.
    """
    caller.wants_stubs = stubs
    state = room_to_read(service(), caller, room)
    # Of the rolls with one ref, only the newest can be live, and it comes first.
    ascending = order == "asc" and not filters.get("ref")
    wanted = history.make_filter(service(), caller, state, ascending=ascending, **filters)
    if format != "json":
        table = history_table(history.read_for_table(service(), caller, wanted), locale)
        return table_response(*table, format, locale, "history")
    page, base_url = history.read_page(service(), caller, state, wanted, limit), public_url()
    onward = {"after" if ascending else "before": page.rolls[-1].seq} if page.has_more else None
    return page_response([roll_json(roll, base_url) for roll in page.rolls], onward)


@get(blueprint, "/rooms/<room>/events", schema=inputs.EventsQuery, media=[_EVENTS])
def follow_rolls(caller: Caller, room: str, last_event_id: int | None = None, all: bool = False) -> Response:
    """Follow a room live

    Server-Sent Events. An event's data is a roll as it now stands, sent when it is made, given a seed,
    finished, voided or revealed. Its id is the index in the log, so a `Last-Event-ID` header resumes on any
    node with nothing missed or doubled. An id of -1 starts from the beginning. With `all=true` there are
    also the named events `erased`, with `seqs`, and `closed` and `deleted`, with `last_seq`.
    """
    if header := request.headers.get("Last-Event-ID"):
        try:
            last_event_id = inputs.EventsQuery().read({"last_event_id": header})["last_event_id"]
        except ValidationError:
            raise BadRequest("Last-Event-ID must be the id of an event, or -1 for the beginning.") from None
    state = room_to_read(service(), caller, room)
    with ExitStack() as stack:
        followed = stack.enter_context(
            events.listen(service(), listeners(), caller, state.room, last_event_id)
        )
        response = stream(_event_stream(followed, public_url(), all), _EVENTS)
        # The listener's place goes back with the response, also if that is never read.
        response.call_on_close(stack.pop_all().close)
    return response


def _event_stream(followed: events.Stream, base_url: str, with_all: bool) -> Iterator[bytes]:
    # An id with no data is no event, but lets a listener that has had none yet resume from here.
    yield b": connected\nretry: 1000\nid: %d\n\n" % followed.start
    for page in followed.events:
        yield b"".join(_event(*event, base_url, with_all) for event in page) or b": still here\n\n"


def _event(index: int, about: ShownRoll | Body, base_url: str, with_all: bool) -> bytes:
    if not isinstance(about, Body):
        data = roll_json(about, base_url)
        return b"id: %d\ndata: %s\n\n" % (index, orjson.dumps(data))
    if not with_all or about.kind not in _EVENT_NAMES:
        return b""
    data = room_event_json(about)
    return b"event: %s\nid: %d\ndata: %s\n\n" % (_EVENT_NAMES[about.kind], index, orjson.dumps(data))


@get(blueprint, "/rooms/<room>/stats", schema=inputs.StatsQuery, response=outputs.Stats)
def get_stats(caller: Caller, room: str, players: bool = False, **wanted: Any) -> Response:
    """Count how often each face has come up, and how lucky that was

    Every face counts once, when it was thrown, also if it was then dropped or rerolled.
    Hidden rolls count only for the owner, and never with `since`, `until` or `unnamed`.
    """
    state = room_to_read(service(), caller, room)
    names = {"players": names_that_rolled(service(), caller, state)} if players else {}
    return json_response(face_statistics(service(), caller, state, Selection(**wanted)) | names)


@get(blueprint, "/stats", schema=inputs.SiteStatsQuery, response=outputs.Stats, needs_token=True)
def get_site_stats(caller: Caller, **wanted: Any) -> Response:
    """Count the same over all of a site's rooms, without their hidden rolls"""
    require_site_key(caller, "Reading a site's statistics")
    return json_response(face_statistics(service(), caller, None, Selection(**wanted)))


@get(blueprint, "/rooms/<room>/export", schema=inputs.ExportQuery, media=_EXPORT_MEDIA, outlives_room=True)
def export_room(caller: Caller, room: str, stubs: bool = False) -> Response:
    """Export a room's whole signed trail

    JSON Lines: each record in the log's order, then a line with `room`, `seal`, `checkpoint` and `path`.
    `terning verify` checks it. A deleted room has one too, with its hidden rolls withheld from all.
    """
    caller.wants_stubs = stubs
    parts = export.export_room(service(), caller, room)
    media_type = request.accept_mimetypes.best_match(_EXPORT_MEDIA, _EXPORT_MEDIA[0])
    return stream((_export_lines(room, part) for part in parts), media_type, "room.jsonl")


def _export_lines(room: str, part: export.Part) -> bytes:
    if isinstance(part, export.Ending):
        path = [encode_base64(node) for node in part.path]
        lines = [{"room": room, "seal": part.seal, "checkpoint": part.checkpoint, "path": path}]
    else:
        lines = [record_json(record) for record in part]
    return b"".join(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in lines)
