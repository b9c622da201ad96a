"""Declaring an operation once: its route, what it takes, and what openapi.yaml says of it."""

import functools
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import orjson
from flask import Blueprint, Response, request
from marshmallow import Schema, ValidationError
from werkzeug.exceptions import HTTPException

from terning.actions.callers import Caller, confirm_token
from terning.actions.finding import find_roll, find_room
from terning.actions.idempotency import Retry
from terning.api import context, parsing
from terning.api.schemas import Input, Nothing
from terning.dice import NotationError
from terning.refusals import GoneError, NotFoundError, OverQuotaError, RefusalError
from terning.store.blocking import let_others_run

View = Callable[..., Response]


@dataclass(frozen=True)
class Operation:
    """`answer` is the JSON that success gives, and `media` the types of its other forms."""

    method: str
    takes: type[Input] = Nothing
    answer: type[Schema] | None = None
    status: int = 200
    media: Iterable[str] = ()
    refusals: tuple[int, ...] = ()
    example: Mapping[str, Any] | None = None
    needs_token: bool = False
    needs_random_key: bool = False
    """Whether an idempotency key must be long even with a token, since it guards a secret."""
    outlives_room: bool = False
    """Whether it answers for a deleted room. Its action then decides what a bad token gets."""
    probe: bool = False

    @property
    def has_body(self) -> bool:
        return self.method in ("POST", "PATCH")


# By endpoint, for openapi.yaml.
DECLARED: dict[str, Operation] = {}


def get(blueprint: Blueprint, path: str, **details: Any) -> Callable[[View], View]:
    return _route(blueprint, path, Operation("GET", **details))


def post(blueprint: Blueprint, path: str, **details: Any) -> Callable[[View], View]:
    """Stored idempotency keys hold the view's name and those of its path's parts, so never rename them."""
    return _route(blueprint, path, Operation("POST", **details))


def patch(blueprint: Blueprint, path: str, **details: Any) -> Callable[[View], View]:
    return _route(blueprint, path, Operation("PATCH", **details))


def delete(blueprint: Blueprint, path: str, **details: Any) -> Callable[[View], View]:
    return _route(blueprint, path, Operation("DELETE", **details))


def _route(blueprint: Blueprint, path: str, operation: Operation) -> Callable[[View], View]:
    """A view gets the caller, with a body the retry, and then the path's parts and the fields by name.

    A probe gets nothing.
    """
    schema = operation.takes()
    run = _with_body if operation.has_body else _with_query

    def register(view: View) -> View:
        @functools.wraps(view)
        def handle(**path_parts: str) -> Response:
            return run(view, operation, schema, path_parts)

        blueprint.add_url_rule(
            path, view_func=view if operation.probe else handle, methods=[operation.method]
        )
        DECLARED[f"{blueprint.name}.{view.__name__}"] = operation
        return view

    return register


def _with_query(view: View, operation: Operation, schema: Input, path_parts: dict[str, str]) -> Response:
    caller = context.caller()
    caller.meter.check()
    if not operation.outlives_room and caller.token_hash and not caller.grant:
        _check_not_deleted(path_parts)
        caller.require_good_token()
    return view(caller, **path_parts, **schema.read(parsing.query_values(schema, caller.meter)))


def _with_body(view: View, operation: Operation, schema: Input, path_parts: dict[str, str]) -> Response:
    """The token and the quota are left to the action, since a replay needs no points."""
    let_others_run()
    caller, retry = context.caller(from_memory=True), None
    try:
        if request.query_string:
            _refuse_query(schema, caller)
        key = parsing.idempotency_key(must_be_random=caller.token_hash is None or operation.needs_random_key)
        given = schema.read(parsing.body_values(schema, caller.meter))
        retry = None if key is None else Retry(key, _fingerprint(view, path_parts, given))
        let_others_run()
        response = view(caller, retry, **path_parts, **given)
    except (OverQuotaError, GoneError):
        raise
    except (RefusalError, ValidationError, NotationError, HTTPException):
        # A spent quota, a deleted room or a token that was taken back is reported in place of this refusal.
        if not (retry and retry.replayed):
            caller.meter.check()
            _check_not_deleted(path_parts)
            confirm_token(context.service(), caller)
        raise
    let_others_run()
    if retry and retry.replayed:
        response.headers["Idempotent-Replayed"] = "true"
    return response


def _check_not_deleted(path_parts: dict[str, str]) -> None:
    with suppress(NotFoundError):
        if "room" in path_parts:
            find_room(context.service(), path_parts["room"])
        elif "id" in path_parts:
            find_roll(context.service(), path_parts["id"])


def _refuse_query(schema: Input, caller: Caller) -> None:
    if names := list(parsing.query_values(schema, caller.meter))[:20]:
        raise ValidationError(
            {
                name[:80]: [f"A {request.method} takes its fields in the body, not in the query."]
                for name in names
            }
        )


def _fingerprint(view: View, path_parts: dict[str, str], given: dict[str, Any]) -> str:
    """The same for JSON and a form, in any order and spelling, and whatever fields later releases add."""
    return orjson.dumps(
        [view.__name__, path_parts, _meant(given)],
        default=lambda notation: [notation.canonical, notation.label],
        option=orjson.OPT_SORT_KEYS | orjson.OPT_PASSTHROUGH_DATACLASS,
    ).decode()


def _meant(value: Any) -> Any:
    """Without the fields that are unset or false, at any depth."""
    if isinstance(value, dict):
        return {name: _meant(inner) for name, inner in value.items() if inner not in (None, False, [])}
    return [_meant(item) for item in value] if isinstance(value, list) else value
