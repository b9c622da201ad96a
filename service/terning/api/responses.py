"""Making responses: JSON through orjson, and streams that share the worker."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any
from urllib.parse import urlencode
from wsgiref.types import WSGIEnvironment

import orjson
from flask import Response, request
from werkzeug.datastructures import Headers

from terning.api.context import public_url
from terning.rolls.show import ShownRoll
from terning.rolls.stored import StoredRoll

JSON = "application/json"
_LARGE_RESULTS = 1_000_000


class _Json(Response):
    default_mimetype = JSON

    def get_wsgi_headers(self, environ: WSGIEnvironment) -> Headers:
        """Werkzeug would copy them and parse `Location` again, which takes as long as throwing the dice."""
        return self.headers


def json_response(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """The value as JSON. Bytes are taken to be JSON already."""
    body = value if isinstance(value, bytes) else orjson.dumps(value)
    return _Json(body, status, headers)


def roll_response(
    shown: dict[str, Any], roll: ShownRoll, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return _around_results(itemgetter(0), [shown], [roll], status, headers)


def batch_response(shown: list[dict[str, Any]], rolls: Sequence[ShownRoll], location: str) -> Response:
    return _around_results(lambda data: {"data": data}, shown, rolls, 201, {"Location": location})


def _around_results(
    wrap: Callable[[list[dict[str, Any]]], Any],
    shown: list[dict[str, Any]],
    rolls: Sequence[ShownRoll],
    status: int,
    headers: Mapping[str, str] | None,
) -> Response:
    """The rolls' JSON, in which results of megabytes are sent as they are, and not copied."""
    results = {
        roll.id: roll.outcome.results
        for roll in rolls
        if isinstance(roll, StoredRoll) and roll.outcome and roll.outcome.results
    }
    if sum(map(len, results.values())) < _LARGE_RESULTS:
        return json_response(wrap(shown), status, headers)
    gap = b"\0"  # No JSON has a NUL.
    with_gaps = [
        each | {"results": orjson.Fragment(gap)} if each["id"] in results else each for each in shown
    ]
    *befores, end = orjson.dumps(wrap(with_gaps)).split(gap)
    pieces = [*chain.from_iterable(zip(befores, results.values(), strict=True)), end]
    return _Json(pieces, status, {**(headers or {}), "Content-Length": str(sum(map(len, pieces)))})


def created(value: Mapping[str, Any], location: str) -> Response:
    return json_response(value, 201, {"Location": location})


def page_response(items: list[Any], onward: Mapping[str, Any] | None) -> Response:
    """A page of a list. `onward` holds the parameters that lead to the next, if there is one."""
    next_url = onward and f"{public_url()}{request.path}?{urlencode({**request.args.to_dict(), **onward})}"
    link = {"Link": f'<{next_url}>; rel="next"'} if next_url else None
    return json_response({"data": items, "has_more": next_url is not None, "next": next_url}, headers=link)


def stream(chunks: Iterable[bytes], content_type: str, filename: str | None = None) -> Response:
    # The last header keeps nginx from holding chunks back.
    headers = {"X-Accel-Buffering": "no"}
    if filename:
        headers["Content-Disposition"] = f'attachment; filename="{filename}"'
    return Response(_taking_turns(chunks), headers=headers, content_type=content_type)


def _taking_turns(chunks: Iterable[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        yield chunk
        # Sending to a fast reader never waits, so nothing else would let other requests in.
        time.sleep(0.0001)
