"""The OpenAPI 3.1 description, made from the routes and their schemas, and a page for trying it.

Client generators give an operation one type of body and one of response. So where there is JSON, only the
JSON is described, and forms and tables are told in words.
"""

import inspect
import json
from functools import cache
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path
from typing import Any

import flask_swagger_ui
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin
from flask import Blueprint, Flask, Response, render_template, send_from_directory
from marshmallow import ValidationError
from werkzeug.routing import Rule

from terning.api import (
    changes,
    examples,
    history,
    inputs,
    outputs,
    probes,
    problems,
    public_log,
    rolls,
    rooms,
    setups,
)
from terning.api.context import public_url
from terning.api.fields import Input, Nothing
from terning.api.operations import DECLARED, Operation
from terning.api.responses import JSON, json_response
from terning.records.entries import LOBBY

RESOURCES = (rolls, history, rooms, changes, setups, public_log, probes)

blueprint = Blueprint(
    "docs", __name__, template_folder="templates", static_folder="static", static_url_path="/docs/own"
)

_SWAGGER_FILES = Path(flask_swagger_ui.__file__).parent / "dist"
_POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"

_ABOUT = """\
Dice that nobody has to take on trust. Every roll is stored, numbered and signed before it is answered.

A form will do in place of a JSON body, except for a batch. Unknown fields and parameters are refused.
Errors are RFC 9457 problems. Later releases may add fields to any response.
"""
_PATH_PARTS = {
    "id": ("A roll's id.", examples.ROLL_ID),
    "room": ("A room's id, or `lobby`.", LOBBY),
    "player": ("A player's id.", examples.PLAYER_ID),
}
_HEADERS = {
    "Location": "The address of what was made.",
    "Idempotent-Replayed": "`true` when this repeats the response to an earlier request.",
    "RateLimit": 'The points left and the seconds until they are renewed: `"points";r=11999;t=60`.',
    "RateLimit-Policy": 'The points in each window: `"points";q=12000;w=60`.',
    "Retry-After": "How many seconds to wait.",
}
_AS_A_TABLE = (
    "Add `format=csv` or `format=tsv` to the query for a table in place of the JSON, "
    "and `locale=da` or `locale=nb` for Nordic headings and decimal commas."
)
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Makes a retry safe: the same key and request write once. Without a token, use a UUID.",
    "schema": {"type": "string", "minLength": 1, "maxLength": 255},
}


@blueprint.get("/openapi.json")
def description() -> Response:
    return json_response(describe_api() | {"servers": [{"url": public_url()}]})


@blueprint.get("/docs", strict_slashes=False)
def page() -> Response:
    return Response(
        render_template("docs.html", examples=examples), headers={"Content-Security-Policy": _POLICY}
    )


@blueprint.get('/docs/<any("swagger-ui.css", "swagger-ui-bundle.js"):name>')
def swagger_file(name: str) -> Response:
    return send_from_directory(_SWAGGER_FILES, name)


@cache
def describe_api() -> dict[str, Any]:
    spec = APISpec(
        "Terning",
        version("terning"),
        "3.1.0",
        [MarshmallowPlugin()],
        info={"description": _ABOUT},
        tags=[{"name": module.blueprint.name, "description": module.__doc__} for module in RESOURCES],
    )
    spec.components.security_scheme(
        "token",
        {"type": "http", "scheme": "bearer", "description": "An owner's token, a player's, or a site key."},
    )
    for name, description in _HEADERS.items():
        spec.components.header(name, {"description": description, "schema": {"type": "string"}})
    for refusal in examples.REFUSALS:
        spec.components.response(problems.KINDS[refusal.status][0], _problem(refusal))
    app = Flask(__name__, static_folder=None)
    for module in RESOURCES:
        app.register_blueprint(module.blueprint)
    for rule in app.url_map.iter_rules():
        operation = DECLARED[rule.endpoint]
        described = _operation(rule, operation, inspect.getdoc(app.view_functions[rule.endpoint]) or "")
        spec.path(
            rule.rule.replace("<", "{").replace(">", "}"), operations={operation.method.lower(): described}
        )
    document = spec.to_dict()
    schemas = document["components"]["schemas"]
    for described in (each for methods in document["paths"].values() for each in methods.values()):
        # A viewer fills in a parameter's own example, and not its schema's. These cannot be left empty.
        for parameter in described.get("parameters", ()):
            if parameter["name"] in ("notation", "from"):
                parameter["example"] = parameter["schema"]["examples"][0]
    requests = {
        each.__name__ for each in vars(inputs).values() if isinstance(each, type) and issubclass(each, Input)
    }
    for name, schema in schemas.items():
        _adjust(schema, is_request=name in requests)
        # A viewer would make up a response with all its optional fields, which never come together.
        if name not in requests and len(schema["required"]) < len(schema["properties"]):
            schema["examples"] = [_example_of(schema, schemas)]
    return document


def _adjust(schema: dict[str, Any], *, is_request: bool) -> None:
    """Close requests to new fields, and put defaults in words, or openapi-typescript requires them."""
    schema.pop("additionalProperties", None)
    if is_request:
        schema["additionalProperties"] = False
    for field in schema["properties"].values():
        if "default" in field:
            field["description"] += f" The default is {json.dumps(field.pop('default'))}."


def _example_of(schema: dict[str, Any], schemas: dict[str, Any]) -> Any:
    """Its own example, or one made of those of its required parts."""
    match schema:
        case {"examples": [example, *_]}:
            return example
        case {"$ref": address} | {"anyOf": [{"$ref": address}, *_]}:
            return _example_of(schemas[address.rpartition("/")[2]], schemas)
        case {"items": item}:
            return [_example_of(item, schemas)]
    fields = schema["properties"]
    return {name: _example_of(fields[name], schemas) for name in fields if name in schema["required"]}


def _operation(rule: Rule, operation: Operation, docstring: str) -> dict[str, Any]:
    tag, name = rule.endpoint.split(".")
    summary, _, description = docstring.partition("\n\n")
    described: dict[str, Any] = {"operationId": name, "tags": [tag], "summary": summary}
    has_tables = bool(operation.response and operation.media)
    if words := [*description.split(), *([_AS_A_TABLE] if has_tables else [])]:
        described["description"] = " ".join(words)
    described["security"] = [{"token": []}] if operation.needs_token else [{}, {"token": []}]
    parts = (
        _PATH_PARTS | {"room": ("A room's id.", examples.ROOM_ID)} if operation.needs_token else _PATH_PARTS
    )
    described["parameters"] = [
        {"name": part, "in": "path", "description": about, "schema": {"type": "string"}, "example": example}
        for part, (about, example) in parts.items()
        if part in rule.arguments
    ]
    if operation.has_body:
        described["parameters"].append(dict(_IDEMPOTENCY_KEY))
    if operation.schema is not Nothing and operation.has_body:
        body = {"schema": operation.schema, "example": operation.example}
        needs_body = _needs_body(operation)
        described["requestBody"] = {"required": needs_body, "content": {JSON: body}}
    elif operation.schema is not Nothing:
        query = operation.schema(exclude=("format", "locale") if has_tables else ())
        described["parameters"].append({"in": "query", "schema": query})
    refusals = {str(status): problems.KINDS[status][0] for status in sorted(_refusals(rule, operation))}
    described["responses"] = {str(operation.status): _success(operation), **refusals}
    return described


def _needs_body(operation: Operation) -> bool:
    try:
        operation.schema().read({})
    except ValidationError:
        return True
    return False


def _success(operation: Operation) -> dict[str, Any]:
    texts = {media_type: {"schema": {"type": "string"}} for media_type in operation.media}
    content = {JSON: {"schema": operation.response}} if operation.response else texts
    applies = {
        "Location": operation.status == 201,
        "Idempotent-Replayed": operation.has_body,
        "RateLimit": not operation.probe,
        "RateLimit-Policy": not operation.probe,
    }
    headers = {name: name for name, sent in applies.items() if sent}
    parts = {"description": HTTPStatus(operation.status).phrase, "headers": headers, "content": content}
    return {name: part for name, part in parts.items() if part}


def _refusals(rule: Rule, operation: Operation) -> set[int]:
    statuses = set(operation.refusals)
    if not operation.probe:
        statuses |= {400, 401, 422, 429, 503}
    if operation.has_body:
        statuses |= {408, 413, 415}
    if operation.needs_token or "room" in rule.arguments:
        statuses.add(403)
    if rule.arguments:
        statuses |= {404} if operation.outlives_room else {404, 410}
    return statuses


def _problem(example: problems.Problem) -> dict[str, Any]:
    slug, title = problems.KINDS[example.status]
    body = {"schema": outputs.Problem, "example": json.loads(example.encode())}
    described = {
        "description": f"{title}: `{problems.TYPE_PREFIX}{slug}`",
        "content": {problems.MEDIA_TYPE: body},
    }
    asks_to_wait = example.status in (429, 503)
    return described | {"headers": {"Retry-After": "Retry-After"}} if asks_to_wait else described
