"""HTTP requests to one server, retried through transient failures. Nothing here knows of dice."""

import io
import logging
import re
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import IO, Any, Self, TypeVar

import httpx2
import orjson

from terning.client.exceptions import ApiError, CheckError, ContradictionError
from terning.verify.remote import LONGEST_PAUSE_SECONDS, retry_after

_FIRST_WAIT_SECONDS = 0.1
_LONGEST_WAIT_SECONDS = 5.0
# A quiet event stream sends a comment every 15 seconds.
_EVENT_SILENCE_SECONDS = 40

# Sizes are counted after decompression. The largest roll has two million changed dice, and about 80 MB.
_MAX_JSON_BYTES = 128 << 20
# Commas and opening brackets, since each takes far more memory when parsed. That roll has 12 million.
_MAX_JSON_MARKS = 16_000_000
_MAX_PROBLEM_BYTES = 1 << 20
# An event or a line of an export. A listed roll has at most 1,000 dice, but shows up to two million throws.
_MAX_LINE_BYTES = 32 << 20
_TOO_LARGE = "The response is larger than any that a Terning server sends."

_T = TypeVar("_T")
_log = logging.getLogger("terning.client")


def new_idempotency_key() -> str:
    return secrets.token_urlsafe(24)


def room_path(room: str, rest: str = "") -> str:
    return f"/v1/rooms/{segment(room)}{rest}"


def roll_path(roll_id: str, rest: str = "") -> str:
    return f"/v1/rolls/{segment(roll_id)}{rest}"


def segment(id: str) -> str:
    """An id as part of a path. Ids come from players too, and must not lead a token to another route."""
    if not (isinstance(id, str) and re.fullmatch(r"[A-Za-z0-9_-]+", id.strip())):
        raise ValueError("An id is a string of letters, digits, - and _, such as a room's or a roll's 'id'.")
    return id.strip()


def resumable(work: Callable[[], _T]) -> _T:
    """Do work that is safe to repeat, and give a transient error or a contradiction a `resume`."""
    try:
        return work()
    except ApiError as error:
        error.resume = partial(resumable, work) if error.passing else None
        raise
    except ContradictionError as error:
        error.resume = partial(resumable, work)
        raise


@dataclass(frozen=True)
class Transport:
    """Sends requests with one token, and gives each response's JSON or raises `ApiError`."""

    http: httpx2.Client
    server: str
    token: str | None = field(repr=False)
    patience: float
    language: str | None
    quota_patience: float = 0
    """Seconds that are added to `patience` for a 429."""

    def waiting_for_quota(self) -> Self:
        """A transport that outwaits the rate limit's minute, unless it has no patience at all."""
        return replace(self, quota_patience=LONGEST_PAUSE_SECONDS if self.patience else 0)

    def get(self, path: str, query: Mapping[str, Any] | None = None) -> Any:
        return self._call(self._request("GET", path, query))

    def post(
        self, path: str, body: Mapping[str, Any] | None = None, idempotency_key: str | None = None
    ) -> Any:
        """Post the fields that are not None. Without a key, the route itself must make a retry harmless."""
        return self._call(self._request("POST", path, None, _without_none(body or {}), idempotency_key))

    def post_once(self, path: str, body: Mapping[str, Any], idempotency_key: str | None = None) -> Any:
        """Post with an idempotency key, so that it takes effect once however often it is sent."""
        return resumable(partial(self.post, path, body, idempotency_key or new_idempotency_key()))

    def patch(self, path: str, changes: Mapping[str, Any]) -> Any:
        """Send all the fields, since None unsets one."""
        return self._call(self._request("PATCH", path, None, changes))

    def delete(self, path: str) -> None:
        self._call(self._request("DELETE", path))

    def pages(self, path: str, query: Mapping[str, Any]) -> Iterator[Any]:
        """Each item of a list. Only the query of `next` is used, so the token goes to no other address."""
        while True:
            match self.get(path, query):
                case {"data": [*items], "next": str(next_url)}:
                    query = dict(httpx2.URL(next_url).params)
                    yield from items
                case {"data": [*items], "next": None}:
                    yield from items
                    return
                case _:
                    raise ApiError(f"{self.server}{path} did not respond with a page of a list.")

    @contextmanager
    def download(self, path: str) -> Iterator[IO[bytes]]:
        """A body of any number of lines, as a file that is read as it comes."""
        with self.waiting_for_quota()._stream(path, {}, LONGEST_PAUSE_SECONDS) as response:
            yield io.BufferedReader(_LinesBody(response))

    def events(
        self, path: str, query: Mapping[str, Any], after: int | None, read: Callable[[int, str, Any], _T]
    ) -> Iterator[_T]:
        """What `read` makes of each event's id, type and data, up to `deleted`. It reconnects for ever.

        An event counts as seen only once it is read, so an outage that `read` meets loses nothing.
        """
        failures = 0
        while True:
            try:
                with self._stream(
                    path, {"last_event_id": after, **query}, _EVENT_SILENCE_SECONDS
                ) as response:
                    for event in _events_in(response):
                        if event.data:  # The first has only an id, to resume from.
                            yield read(_event_id(event), event.event, _event_data(event))
                        after, failures = _event_id(event), 0
                        if event.event == "deleted":
                            return
            except ApiError as error:
                if not error.passing:
                    raise
                _log.warning("Events broke off, and will resume. %s", error)
                time.sleep(error.retry_after)
            failures += 1
            time.sleep(_backoff(failures))

    @contextmanager
    def _stream(self, path: str, query: Mapping[str, Any], silence: float) -> Iterator[httpx2.Response]:
        """A response whose body may pause for `silence` seconds. Only the wait for its start is retried."""
        request = self._request("GET", path, query)
        request.extensions["timeout"] = self.http.timeout.as_dict() | {"read": silence}
        response = self._retry(partial(self._send, request))
        with closing(response), self._network_errors():
            yield response

    def _request(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: Mapping[str, Any] | None = None,
        idempotency_key: str | None = None,
    ) -> httpx2.Request:
        if idempotency_key and not re.fullmatch("[!-~]([ -~]*[!-~])?", idempotency_key):
            raise ValueError("An idempotency key is one line of ASCII, with no space at its ends.")
        content = None if body is None else orjson.dumps(body, default=list)  # Such as a range of positions.
        headers = {
            "Accept-Language": self.language,
            "Authorization": self.token and f"Bearer {self.token}",
            "Content-Type": content and "application/json",
            "Idempotency-Key": idempotency_key,
        }
        return self.http.build_request(
            method,
            self.server + path,
            params=_without_none(query or {}),
            content=content,
            headers=_without_none(headers),
        )

    def _call(self, request: httpx2.Request) -> Any:
        return self._retry(lambda: self._read_json(self._send(request)))

    def _retry(self, attempt: Callable[[], _T]) -> _T:
        deadline, failures = time.monotonic() + self.patience, count()
        while True:
            try:
                return attempt()
            except ApiError as error:
                wait = _backoff(next(failures)) + error.retry_after
                extra = self.quota_patience if error.status == httpx2.codes.TOO_MANY_REQUESTS else 0
                if not error.passing or time.monotonic() + wait > deadline + extra:
                    raise
            time.sleep(wait)

    def _send(self, request: httpx2.Request) -> httpx2.Response:
        """A successful response, with its body unread."""
        with self._network_errors():
            response = self.http.send(request, stream=True, follow_redirects=False)
            if not response.is_success:
                with closing(response):
                    raise _api_error(response)
        return response

    def _read_json(self, response: httpx2.Response) -> Any:
        with closing(response), self._network_errors():
            body = _json_object(response, _MAX_JSON_BYTES)
        if body is None and response.status_code != httpx2.codes.NO_CONTENT:
            raise ApiError(f"The response from {self.server} is cut off, or is not from a Terning server.")
        return body

    @contextmanager
    def _network_errors(self) -> Iterator[None]:
        try:
            yield
        except httpx2.PoolTimeout as error:
            raise ApiError(
                "All of the `http` client's connections are in use, and each events() holds one. "
                "Make it with limits=httpx2.Limits(max_connections=None)."
            ) from error
        except httpx2.RequestError as error:
            raise ApiError(f"No response came from {self.server}: {error!r}") from error


class _LinesBody(io.RawIOBase):
    """A response's body as a file. It refuses a line that is longer than any record."""

    def __init__(self, response: httpx2.Response) -> None:
        self._chunks = response.iter_bytes()
        self._chunk = io.BytesIO()
        self._line_bytes = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (size := self._chunk.readinto(buffer)) and (chunk := next(self._chunks, None)) is not None:
            _, newline, rest = chunk.rpartition(b"\n")
            self._line_bytes = len(rest) + (0 if newline else self._line_bytes)
            if self._line_bytes > _MAX_LINE_BYTES:
                raise CheckError(_TOO_LARGE)
            self._chunk = io.BytesIO(chunk)
        return size


def _backoff(failures: int) -> float:
    """Seconds to wait. They vary, so that the clients of a server that comes back do not arrive together."""
    longest = min(_FIRST_WAIT_SECONDS * 2.0 ** min(failures, 16), _LONGEST_WAIT_SECONDS)
    return secrets.SystemRandom().uniform(longest / 2, longest)


def _without_none(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _json_object(response: httpx2.Response, max_bytes: int) -> dict[str, Any] | None:
    """The body, or None if it is no JSON object. Raises `CheckError` as soon as it proves too large."""
    content, marks = bytearray(), 0
    for chunk in response.iter_bytes():
        content += chunk
        marks += sum(map(chunk.count, b",[{"))
        if len(content) > max_bytes or marks > _MAX_JSON_MARKS:
            raise CheckError(_TOO_LARGE)
    try:
        value = orjson.loads(content)
    except orjson.JSONDecodeError:
        return None
    return value if isinstance(value, dict) else None


def _api_error(response: httpx2.Response) -> ApiError:
    problem: dict[str, Any] = {}
    with suppress(CheckError):
        problem = _json_object(response, _MAX_PROBLEM_BYTES) or {}
    detail = problem.get("detail", response.reason_phrase)
    if response.has_redirect_location:
        detail = f"The server has moved to {response.headers['Location']}. Give the client its new address."
    wait = retry_after(response.headers.get("Retry-After"))
    return ApiError(f"{response.status_code}: {detail}", response.status_code, problem, wait)


def _events_in(response: httpx2.Response) -> Iterator[httpx2.ServerSentEvent]:
    """A page in the stream's place, such as a proxy's, is an outage. An oversized event would come again."""
    if response.headers.get("Content-Type", "").partition(";")[0].strip().lower() != "text/event-stream":
        raise ApiError("The response is not an event stream.")
    try:
        yield from httpx2.EventSource(response, _MAX_LINE_BYTES)
    except httpx2.SSEError:
        raise CheckError(_TOO_LARGE) from None


def _event_id(event: httpx2.ServerSentEvent) -> int:
    try:
        return int(event.id)
    except ValueError:
        raise CheckError("An event has no id to resume from.") from None


def _event_data(event: httpx2.ServerSentEvent) -> Any:
    try:
        return orjson.loads(event.data)
    except orjson.JSONDecodeError:
        raise CheckError("An event's data is not JSON.") from None
