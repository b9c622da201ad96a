"""From a request's bytes to plain values, ready for a schema."""

import json
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from io import BytesIO
from operator import itemgetter
from typing import Any, NoReturn
from urllib.parse import parse_qsl

from flask import request
from marshmallow import ValidationError
from werkzeug.exceptions import (
    BadRequest,
    HTTPException,
    RequestEntityTooLarge,
    RequestTimeout,
    UnsupportedMediaType,
)
from werkzeug.formparser import FormDataParser

from terning.api.fields import Input, Items, UrlText
from terning.core import pricing
from terning.core.rate_limit import Meter
from terning.dice.limits import MAX_LENGTH

MAX_BODY_BYTES = 64 * 1024
_MAX_KEY_LENGTH = 255
_MIN_RANDOM_KEY_LENGTH = 22
_NUMBERED = re.compile(r"(\w+)\[([0-9]{0,9})\]")
_FORM = "application/x-www-form-urlencoded"


def query_values(schema: Input, meter: Meter) -> dict[str, Any]:
    values = _gather(schema, _url_pairs(request.query_string, "query")) if request.query_string else {}
    pay_for_parsing(meter, values, len(request.query_string))
    return values


def body_values(schema: Input, meter: Meter) -> dict[str, Any]:
    body = _read_body()
    try:
        values = _decode_body(schema, body)
    except (HTTPException, ValidationError):
        meter.debit(pricing.of_parsing(len(body)))
        raise
    pay_for_parsing(meter, values, len(body))
    return values


def pay_for_parsing(meter: Meter, values: Mapping[str, Any], size: int) -> None:
    """Pay for a long request, or long notation or lists in it, before the schema reads that."""
    if size < pricing.FREE_REQUEST_BYTES:
        return
    rolls = values.get("rolls")
    requests = [values, *(rolls if isinstance(rolls, list) else ())]
    notations = (each.get("notation") for each in requests if isinstance(each, Mapping))
    characters = sum(min(len(text), MAX_LENGTH) for text in notations if isinstance(text, str))
    fields = (value for each in requests if isinstance(each, Mapping) for value in each.values())
    items = sum(len(value) for value in fields if isinstance(value, list) and value is not rolls)
    points = pricing.of_parsing(size, characters, items)
    if points:  # A free body skips the meter, so that its replay works with no points left.
        meter.charge(points)


def _decode_body(schema: Input, body: bytes) -> dict[str, Any]:
    media_type = request.mimetype
    if not body.strip():
        return {}
    # `curl -d` calls whatever it sends a form, and no form starts with a bracket.
    unlabelled_json = media_type in (_FORM, "") and re.match(rb"(\xef\xbb\xbf)?\s*[{\[]", body)
    if request.is_json or unlabelled_json:
        return _json_object(body)
    if media_type == _FORM:
        return _gather(schema, _url_pairs(body.strip(), "form"))
    if media_type == "multipart/form-data":
        return _gather(schema, _multipart_pairs(body))
    raise UnsupportedMediaType(f"Send the body with a Content-Type of application/json or {_FORM}.")


def idempotency_key(*, must_be_random: bool) -> str | None:
    header: str | None = request.environ.get("HTTP_IDEMPOTENCY_KEY")
    if header is None:
        return None
    key = header.strip()
    if quoted := re.fullmatch('"(.*)"', key):
        key = re.sub(r'\\(["\\])', r"\1", quoted[1])
    if not (0 < len(key) <= _MAX_KEY_LENGTH and key.isascii() and key.isprintable()):
        raise BadRequest(f"An Idempotency-Key is 1 to {_MAX_KEY_LENGTH} printable ASCII characters.")
    if must_be_random and len(key) < _MIN_RANDOM_KEY_LENGTH:
        raise BadRequest(
            f"This Idempotency-Key must be random and at least {_MIN_RANDOM_KEY_LENGTH} characters long, "
            "since whoever guesses it could get the answer. A UUID will do."
        )
    return key


def _read_body() -> bytes:
    # Flask's MAX_CONTENT_LENGTH would cut a chunked body short and say nothing.
    environ = request.environ
    declared = int(environ.get("CONTENT_LENGTH") or 0)  # gunicorn has checked it, and ends the input there.
    try:
        body: bytes = b"" if declared > MAX_BODY_BYTES else environ["wsgi.input"].read(MAX_BODY_BYTES + 1)
    except TimeoutError:
        raise RequestTimeout("The body took too long to arrive.") from None
    except Exception:  # Servers have their own errors for a broken chunk or trailer.
        raise BadRequest("The body's framing is broken.") from None
    if max(declared, len(body)) > MAX_BODY_BYTES:
        raise RequestEntityTooLarge(f"The body must be at most {MAX_BODY_BYTES // 1024} KiB.")
    if len(body) < declared:
        raise BadRequest("The body is shorter than its Content-Length.")
    return body


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        # As decimals, numbers of any size or precision reach their field unchanged.
        parsed = json.loads(
            body,
            parse_int=Decimal,
            parse_float=Decimal,
            parse_constant=_no_constant,
            object_pairs_hook=_each_once,
        )
    except RecursionError:
        raise BadRequest("The JSON is nested too deeply.") from None
    except ArithmeticError:
        raise BadRequest("The JSON holds a number that is far too large.") from None
    except ValueError as error:
        raise BadRequest(f"The body is not valid JSON in UTF-8: {error}.") from None
    if not isinstance(parsed, dict):
        raise BadRequest('The JSON must be an object, such as {"notation": "2d6"}.')
    return parsed


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")


def _each_once(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in pairs:
        if values.setdefault(name, value) != value:
            raise ValidationError("Given twice, with different values.", name[:80])
    return values


def _url_pairs(encoded: bytes, what: str) -> list[tuple[str, str]]:
    try:
        pairs = parse_qsl(encoded.decode("utf-8-sig"), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise BadRequest(f"The {what} is not in UTF-8. A percent sign of its own is written %25.") from None
    return [(name, UrlText(value)) for name, value in pairs]


def _multipart_pairs(body: bytes) -> Iterable[tuple[str, str]]:
    try:
        _, form, files = FormDataParser(silent=False).parse(
            BytesIO(body), request.mimetype, len(body), request.mimetype_params
        )
    except ValueError:
        raise BadRequest("The multipart form is broken.") from None
    for name in files:
        raise ValidationError("Must be a value, not a file.", name[:80])
    return form.items(multi=True)


def _gather(schema: Input, pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """A form's values by name. A blank field is none, and PHP numbers a list's items, as in `hold[0]`."""
    lists: dict[str, list[tuple[int, str]]] = {}
    single: list[tuple[str, str | None]] = []
    for name, value in pairs:
        numbered = _NUMBERED.fullmatch(name)
        field = schema.fields.get(numbered[1] if numbered else name)
        if isinstance(field, Items) and field.name:
            place = int(numbered[2] or 0) if numbered else 0
            lists.setdefault(field.name, []).extend((place, item) for item in field.split(value))
        else:
            # `Input.read` refuses an unknown field by its name, so its values cannot clash.
            single.append((name, value if value and name in schema.names else None))
    in_order = {name: [item for _, item in sorted(items, key=itemgetter(0))] for name, items in lists.items()}
    return _each_once(single) | {name: items if any(items) else None for name, items in in_order.items()}
