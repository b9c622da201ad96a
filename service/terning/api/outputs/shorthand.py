"""Short ways to declare a documented field. Each is required unless it says otherwise."""

from typing import Any

from marshmallow import Schema, fields

from terning.api.schemas import about


def _required(kind: type[fields.Field[Any]], nullable: bool = False) -> Any:
    def make(description: str, *examples: object, **options: Any) -> fields.Field[Any]:
        return kind(**{"required": True, "allow_none": nullable, **about(description, *examples), **options})

    return make


text, maybe_text = _required(fields.String), _required(fields.String, nullable=True)
whole, maybe_whole = _required(fields.Integer), _required(fields.Integer, nullable=True)
real, maybe_real = _required(fields.Float), _required(fields.Float, nullable=True)
flag = _required(fields.Boolean)


def one_of(
    schema: type[Schema], description: str, *examples: object, nullable: bool = False
) -> fields.Nested:
    return fields.Nested(schema, required=True, allow_none=nullable, **about(description, *examples))


def list_of(
    item: Any, description: str, *examples: object, nullable: bool = False, required: bool = True
) -> fields.List[Any]:
    inner = fields.Nested(item) if issubclass(item, Schema) else item()
    return fields.List(inner, required=required, allow_none=nullable, **about(description, *examples))
