"""Declaring an operation once: its route, what it takes, which refusal wins, and what openapi.yaml says."""

import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import orjson
from flask import Blueprint, Response, request
from marshmallow import Schema, ValidationError
from werkzeug.exceptions import HTTPException

from terning.api.context import identify_caller, service
from terning.api.fields import Input, Nothing
from terning.api.request_values import body_values, idempotency_key, query_values
from terning.core.access import find_room
from terning.core.callers import Caller, IdempotencyKey, confirm_token
from terning.db.concurrency import keep_in_step
from terning.dice import NotationError
from terning.errors import GoneError, NotFoundError, OverQuotaError, RefusalError
from terning.rolls.stored import find_roll

View = Callable[..., Response]


@dataclass(frozen=True)
class Operation:
    """`schema` reads its fields, `response` is the JSON of a success, and `media` its other forms."""

    method: str
    name: str | None = None
    """For one with a body. Stored idempotency keys hold it and the names of its path's parts, for good."""
    schema: type[Input] = Nothing
    response: type[Schema] | None = None
    status: int = 200
    media: Iterable[str] = ()
    refusals: tuple[int, ...] = ()
    example: Mapping[str, Any] | None = None
    needs_token: bool = False
    needs_random_key: bool = False
    """Whether an idempotency key must be long even with a token, since it guards a secret."""
    outlives_room: bool = False
    """Whether it serves a deleted room, which is the same for everyone, whatever their token."""
    probe: bool = False

    @property
    def has_body(self) -> bool:
        return self.method in ("POST", "PATCH")


# By endpoint, for openapi.yaml.
DECLARED: dict[str, Operation] = {}


def get(blueprint: Blueprint, path: str, **details: Any) -> Callable[[View], View]:
    return _route(blueprint, path, Operation("GET", **details))


def post(blueprint: Blueprint, path: str, name: str, **details: Any) -> Callable[[View], View]:
    return _route(blueprint, path, Operation("POST", name, **details))


def patch(blueprint: Blueprint, path: str, name: str, **details: Any) -> Callable[[View], View]:
    return _route(blueprint, path, Operation("PATCH", name, **details))


def delete(blueprint: Blueprint, path: str, **details: Any) -> Callable[[View], View]:
    return _route(blueprint, path, Operation("DELETE", **details))


def _route(blueprint: Blueprint, path: str, operation: Operation) -> Callable[[View], View]:
    """Register a view. Unless it is a probe, it gets the caller, and the path's parts and fields by name."""
    schema = operation.schema()

    def register(view: View) -> View:
        @functools.wraps(view)
        def handle(**path_parts: str) -> Response:
            keep_in_step()
            caller = identify_caller(cached=operation.has_body)
            if operation.outlives_room and _is_deleted(path_parts):
                caller.token_hash = caller.grant = None
            try:
                given = _read_fields(operation, schema, caller, path_parts)
                keep_in_step()
                response = view(caller, **path_parts, **given)
            except (RefusalError, ValidationError, NotationError, HTTPException) as refusal:
                _raise_weightier(refusal, operation, caller, path_parts)
                raise
            keep_in_step()
            if caller.is_replay:
                response.headers["Idempotent-Replayed"] = "true"
            return response

        name = operation.name or view.__name__
        blueprint.add_url_rule(path, name, view if operation.probe else handle, methods=[operation.method])
        DECLARED[f"{blueprint.name}.{name}"] = operation
        return view

    return register


def _read_fields(
    operation: Operation, schema: Input, caller: Caller, path_parts: dict[str, str]
) -> dict[str, Any]:
    """The request's fields. With a body, the quota is left for later, since a replay needs no points."""
    if not operation.has_body:
        caller.meter.charge()
        caller.require_good_token()
        return schema.read(query_values(schema, caller.meter))
    if request.query_string:
        _refuse_query(schema, caller)
    key = idempotency_key(must_be_random=caller.token_hash is None or operation.needs_random_key)
    given = schema.read(body_values(schema, caller.meter))
    if key is not None:
        caller.idempotency_key = IdempotencyKey(key, _fingerprint(operation, path_parts, given))
    return given


def _raise_weightier(
    refusal: Exception, operation: Operation, caller: Caller, path_parts: dict[str, str]
) -> None:
    """Raise what is reported in place of a refusal: a spent quota, then a deleted room, then a bad token.

    A replay has been let past all three.
    """
    if caller.is_replay or isinstance(refusal, OverQuotaError):
        return
    caller.meter.charge()
    if not operation.outlives_room and _is_deleted(path_parts):
        raise GoneError
    confirm_token(service(), caller)


def _is_deleted(path_parts: dict[str, str]) -> bool:
    """Whether the path leads into a deleted room."""
    try:
        if "room" in path_parts:
            find_room(service(), path_parts["room"])
        elif "id" in path_parts:
            find_roll(service(), path_parts["id"])
    except (NotFoundError, GoneError) as refusal:
        return isinstance(refusal, GoneError)
    return False


def _refuse_query(schema: Input, caller: Caller) -> None:
    if names := list(query_values(schema, caller.meter))[:20]:
        raise ValidationError(
            {
                name[:80]: [f"A {request.method} takes its fields in the body, not in the query."]
                for name in names
            }
        )


def _fingerprint(operation: Operation, path_parts: dict[str, str], given: dict[str, Any]) -> str:
    """A text that is the same for JSON and a form, in any order and spelling, and in later releases."""
    return orjson.dumps(
        [operation.name, path_parts, _meant(given)],
        default=lambda notation: [notation.canonical, notation.label],
        option=orjson.OPT_SORT_KEYS | orjson.OPT_PASSTHROUGH_DATACLASS,
    ).decode()


def _meant(value: Any) -> Any:
    """The value without the fields that are null, false or an empty list, at any depth."""
    if isinstance(value, dict):
        given = {name: inner for name, inner in value.items() if not (inner is None or inner is False)}
        return {name: _meant(inner) for name, inner in given.items() if inner != []}
    return [_meant(item) for item in value] if isinstance(value, list) else value
