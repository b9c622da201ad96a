"""Requests to one server, repeated until it answers. Nothing here knows of dice."""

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

from terning.client.exceptions import ApiError, ContradictionError

_FIRST_WAIT_SECONDS = 0.1
_LONGEST_WAIT_SECONDS = 5.0

_T = TypeVar("_T")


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
    """Do work that is safe to repeat, and let a failure that can pass offer that as `resume`."""
    try:
        return work()
    except ApiError as error:
        error.resume = partial(resumable, work) if error.passing else None
        raise
    except ContradictionError as error:
        error.resume = partial(resumable, work)
        raise


def backoff(failures: int) -> float:
    """Seconds to wait. They vary, so that the clients of a server that comes back do not arrive together."""
    longest = min(_FIRST_WAIT_SECONDS * 2.0 ** min(failures, 16), _LONGEST_WAIT_SECONDS)
    return secrets.SystemRandom().uniform(longest / 2, longest)


@dataclass(frozen=True)
class Transport:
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
        """Without a key, the route itself must make a repeat harmless."""
        return self._call(self._request("POST", path, None, _given(body or {}), idempotency_key))

    def post_once(self, path: str, body: Mapping[str, Any], idempotency_key: str | None = None) -> Any:
        """A request that takes effect once, however often it is retried or resumed."""
        return resumable(partial(self.post, path, body, idempotency_key or new_idempotency_key()))

    def patch(self, path: str, changes: Mapping[str, Any]) -> Any:
        """A field that is None is sent, to unset it."""
        return self._call(self._request("PATCH", path, None, changes))

    def delete(self, path: str) -> None:
        self._call(self._request("DELETE", path))

    def pages(self, path: str, query: Mapping[str, Any]) -> Iterator[Any]:
        """Each item of a list. Only the query of `next` is used, so the token goes to no other address."""
        while True:
            match self.get(path, query):
                case {"data": [*items], "next": str(onward)}:
                    query = dict(httpx2.URL(onward).params)
                    yield from items
                case {"data": [*items], "next": None}:
                    yield from items
                    return
                case _:
                    raise ApiError(f"{self.server}{path} did not answer with a page of a list.")

    @contextmanager
    def stream(self, path: str, query: Mapping[str, Any] | None = None) -> Iterator[httpx2.Response]:
        """An answer that is read as it comes. Only the wait for its start is retried."""
        response = self._persist(partial(self._send, self._request("GET", path, query), stream=True))
        with closing(response), self._reaching():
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
            method, self.server + path, params=_given(query or {}), content=content, headers=_given(headers)
        )

    def _call(self, request: httpx2.Request) -> Any:
        return self._persist(lambda: self._read_json(self._send(request)))

    def _persist(self, attempt: Callable[[], _T]) -> _T:
        deadline, failures = time.monotonic() + self.patience, count()
        while True:
            try:
                return attempt()
            except ApiError as error:
                wait = backoff(next(failures)) + error.retry_after
                if not error.passing or time.monotonic() + wait > deadline:
                    raise
            time.sleep(wait)

    def _send(self, request: httpx2.Request, *, stream: bool = False) -> httpx2.Response:
        with self._reaching():
            response = self.http.send(request, stream=stream, follow_redirects=False)
            if not response.is_success:
                response.read()
                raise _refusal(response)
        return response

    def _read_json(self, response: httpx2.Response) -> Any:
        if response.status_code == httpx2.codes.NO_CONTENT:
            return None
        if (answer := _json_object(response)) is None:
            raise ApiError(f"The answer from {self.server} is cut off, or is not from a Terning server.")
        return answer

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx2.RequestError as error:
            raise ApiError(f"No answer came from {self.server}: {error!r}") from error


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _json_object(response: httpx2.Response) -> dict[str, Any] | None:
    try:
        value = orjson.loads(response.content)
    except orjson.JSONDecodeError:
        return None
    return value if isinstance(value, dict) else None


def _refusal(response: httpx2.Response) -> ApiError:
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
