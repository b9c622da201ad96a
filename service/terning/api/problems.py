"""Errors as RFC 9457 problems. Every failure becomes a response here, and nowhere else."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import orjson
from flask import Response
from marshmallow import ValidationError
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from terning.api.context import accepted_language
from terning.api.fields import field_at_fault
from terning.dice import NotationError
from terning.dice.notation import Remark
from terning.errors import (
    ConflictError,
    ForbiddenError,
    GoneError,
    InvalidError,
    KeyReusedError,
    NotFoundError,
    OverQuotaError,
    RefusalError,
    SetupError,
    UnauthenticatedError,
    UnavailableError,
)
from terning.words import ENGLISH, Language

MEDIA_TYPE = "application/problem+json"
TYPE_PREFIX = "urn:terning:problem:"

# Status: the end of the problem's `type`, and its title.
KINDS = {
    400: ("malformed", "The request is malformed"),
    401: ("unauthenticated", "A valid token is needed"),
    403: ("forbidden", "This token may not do that"),
    404: ("not-found", "Not found"),
    405: ("method-not-allowed", "The method is not allowed"),
    408: ("timeout", "The request was too slow"),
    409: ("conflict", "That is not possible now"),
    410: ("gone", "The room has been deleted"),
    413: ("too-large", "The request is too large"),
    414: ("address-too-long", "The address is too long"),
    415: ("unsupported-media-type", "The body's type is not supported"),
    417: ("expectation-failed", "The expectation cannot be met"),
    422: ("invalid", "The request is not valid"),
    429: ("rate-limited", "The rate limit is reached"),
    431: ("headers-too-large", "The headers are too large"),
    500: ("internal", "The server failed"),
    503: ("unavailable", "The service is unavailable"),
}
_KEY_REUSED = ("idempotency-key-reused", "The Idempotency-Key belongs to another request")

_STATUSES = {
    UnauthenticatedError: 401,
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    GoneError: 410,
}
_RETRY_SOON = {"Retry-After": "2"}

_log = logging.getLogger(__name__)


class Problem(NamedTuple):
    status: int
    detail: str
    errors: Sequence[Mapping[str, Any]] = ()
    headers: Mapping[str, str] = {}
    kind: tuple[str, str] | None = None
    related: Mapping[str, str] = {}

    def encode(self) -> bytes:
        slug, title = self.kind or KINDS.get(self.status, KINDS[400])
        fields = {
            "type": TYPE_PREFIX + slug,
            "title": title,
            "status": self.status,
            "detail": self.detail,
            **self.related,
        }
        return orjson.dumps(fields | {"errors": self.errors} if self.errors else fields)


def problem_response(error: Exception) -> Response:
    problem = describe(error, accepted_language())
    headers = {"WWW-Authenticate": "Bearer"} if problem.status == 401 else dict(problem.headers)
    return Response(problem.encode(), problem.status, headers, content_type=MEDIA_TYPE)


def describe(error: Exception, language: Language = ENGLISH) -> Problem:
    """The problem for any failure. A refused notation is worded in `language`, and all else in English."""
    match error:
        case ValidationError():
            by_field = (
                error.messages if isinstance(error.messages, dict) else {error.field_name: error.messages}
            )
            return _invalid(list(_field_errors(by_field, "#", language)))
        case NotationError():
            return _invalid(list(_field_errors({field_at_fault(error): [error]}, "#", language)))
        case RefusalError():
            return _refused(error)
        case HTTPException():
            return _from_framework(error)
        case UnavailableError():
            _log.warning("A request could not be served.", exc_info=error)
            return Problem(503, str(error), headers=_RETRY_SOON)
        case SetupError():
            _log.error("This node refuses to write.", exc_info=error)
            return Problem(
                503, "This node is not fit to write. Its log tells the operator why.", headers=_RETRY_SOON
            )
    _log.error("A request failed.", exc_info=error)
    return Problem(500, "The fault is the server's. Its operator can find it by the X-Request-Id header.")


def _refused(error: RefusalError) -> Problem:
    errors = [{"pointer": f"#/{error.field}", "detail": str(error)}] if error.field else []
    match error:
        case InvalidError():
            return _invalid(errors)
        case KeyReusedError():
            return Problem(422, str(error), kind=_KEY_REUSED)
        case OverQuotaError():
            return Problem(429, str(error), headers={"Retry-After": str(error.retry_after)})
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return Problem(status, str(error), errors, related=error.related)


def _from_framework(error: HTTPException) -> Problem:
    match error:
        case MethodNotAllowed():
            allowed = ", ".join(sorted(error.valid_methods or ()))
            return Problem(405, f"This path takes {allowed}.", headers={"Allow": allowed})
        case NotFound():
            return Problem(404, "There is nothing at this path. /docs lists the routes.")
    return Problem(error.code or 500, _printable(error.description or error.name))


def _invalid(errors: list[dict[str, Any]]) -> Problem:
    details = (f"{unquote(error['pointer']).removeprefix('#/')}: {error['detail']}" for error in errors[:5])
    return Problem(422, " ".join(details), errors[:50])


def _field_errors(messages: Any, pointer: str, language: Language) -> Iterator[dict[str, Any]]:
    if isinstance(messages, Mapping):
        for name, inner in messages.items():
            step = _printable(str(name)).replace("~", "~0").replace("/", "~1")
            yield from _field_errors(inner, f"{pointer}/{quote(step)}", language)
    else:
        for message in messages:
            yield {"pointer": pointer} | (
                remark_json(message, language) if isinstance(message, NotationError) else {"detail": message}
            )


def _printable(text: str) -> str:
    """The text with any lone surrogate escaped, as one in a misspelt field's name must be."""
    return text.encode(errors="backslashreplace").decode()


def remark_json(remark: Remark, language: Language) -> dict[str, Any]:
    """A refusal or a notice for its caller alone. Its readings hold the label, so it is never stored."""
    readings = {"readings": [reading.as_json() for reading in remark.readings]} if remark.readings else {}
    return remark.as_json() | {"detail": remark.describe(language)} | readings
