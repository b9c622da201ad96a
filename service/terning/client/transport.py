"""HTTP requests to one server, retried through transient failures. Nothing here knows of dice."""

import logging
import re
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, TypeVar

import httpx2
import orjson

from terning.client.exceptions import ApiError, CheckError, ContradictionError

_FIRST_WAIT_SECONDS = 0.1
_LONGEST_WAIT_SECONDS = 5.0
# A listed roll has at most 1,000 dice, but shows all that was thrown for them.
_MAX_EVENT_BYTES = 64 << 20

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
    def stream(self, path: str, query: Mapping[str, Any] | None = None) -> Iterator[httpx2.Response]:
        """A response whose body is read as it comes. Only the wait for its start is retried."""
        response = self._retry(partial(self._send, self._request("GET", path, query), stream=True))
        with closing(response), self._network_errors():
            yield response

    def events(
        self, path: str, query: Mapping[str, Any], after: int | None, read: Callable[[int, str, Any], _T]
    ) -> Iterator[_T]:
        """What `read` makes of each event's id, type and data, up to `deleted`. It reconnects for ever.

        An event counts as seen only once it is read, so an outage that `read` meets loses nothing.
        """
        failures = 0
        while True:
            try:
                with self.stream(path, {"last_event_id": after, **query}) as response:
                    for event in httpx2.EventSource(response, _MAX_EVENT_BYTES):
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
                if not error.passing or time.monotonic() + wait > deadline:
                    raise
            time.sleep(wait)

    def _send(self, request: httpx2.Request, *, stream: bool = False) -> httpx2.Response:
        with self._network_errors():
            response = self.http.send(request, stream=stream, follow_redirects=False)
            if not response.is_success:
                response.read()
                raise _api_error(response)
        return response

    def _read_json(self, response: httpx2.Response) -> Any:
        if response.status_code == httpx2.codes.NO_CONTENT:
            return None
        if (body := _json_object(response)) is None:
            raise ApiError(f"The response from {self.server} is cut off, or is not from a Terning server.")
        return body

    @contextmanager
    def _network_errors(self) -> Iterator[None]:
        try:
            yield
        except httpx2.RequestError as error:
            raise ApiError(f"No response came from {self.server}: {error!r}") from error


def _backoff(failures: int) -> float:
    """Seconds to wait. They vary, so that the clients of a server that comes back do not arrive together."""
    longest = min(_FIRST_WAIT_SECONDS * 2.0 ** min(failures, 16), _LONGEST_WAIT_SECONDS)
    return secrets.SystemRandom().uniform(longest / 2, longest)


def _without_none(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _json_object(response: httpx2.Response) -> dict[str, Any] | None:
    try:
        value = orjson.loads(response.content)
    except orjson.JSONDecodeError:
        return None
    return value if isinstance(value, dict) else None


def _api_error(response: httpx2.Response) -> ApiError:
    problem = _json_object(response) or {}
    detail = problem.get("detail", response.reason_phrase)
    if response.has_redirect_location:
        detail = f"The server has moved to {response.headers['Location']}. Give the client its new address."
    return ApiError(
        f"{response.status_code}: {detail}", response.status_code, problem, _retry_after(response)
    )


def _retry_after(response: httpx2.Response) -> int:
    seconds = response.headers.get("Retry-After", "")
    return int(seconds) if re.fullmatch("[0-9]{1,9}", seconds) else 0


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
