"""What all the schemas of requests have in common."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cached_property, lru_cache
from typing import Any

from marshmallow import EXCLUDE, Schema, ValidationError, fields, missing

from terning.dice import NotationError
from terning.dice.notation import Remark
from terning.words import Language


def about(description: str, *examples: object) -> dict[str, Any]:
    return {"metadata": {"description": description, **({"examples": list(examples)} if examples else {})}}


class Input(Schema):
    """Takes no field that it does not know, so that a misspelling never passes. Null means not given."""

    class Meta:
        unknown = EXCLUDE  # `read` has refused them by then, with a better message.

    def read(self, given: Mapping[str, Any]) -> dict[str, Any]:
        known = self.names
        if unknown := [name for name in given if name not in known]:
            raise ValidationError({name[:80]: [_unknown(name[:80], list(known))] for name in unknown[:20]})
        values = {name: value for name, value in given.items() if value is not None}
        loaded: dict[str, Any] = _narrowed(type(self), frozenset(map(known.get, values))).load(values)
        return loaded

    @cached_property
    def names(self) -> dict[str, str]:
        """The name of each field, by its name in a request."""
        return {field.data_key or name: name for name, field in self.load_fields.items()}


@lru_cache(maxsize=512)
def _narrowed(schema: type[Input], given: frozenset[str]) -> Input:
    """The schema without its absent, optional fields, which take Marshmallow nearly as long as the others."""
    fields_of = schema().load_fields.items()
    return schema(
        only=[
            name
            for name, field in fields_of
            if name in given or field.required or field.load_default is not missing
        ]
    )


class Nothing(Input):
    pass


class Inner(fields.Nested):
    """An object that is read just as a whole request of its schema would be."""

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> dict[str, Any]:
        assert isinstance(self.schema, Input)
        if not isinstance(value, dict):
            raise ValidationError('Must be a JSON object, such as {"notation": "2d6"}.')
        try:
            return self.schema.read(value)
        except NotationError as error:
            raise ValidationError({field_at_fault(error): [error]}) from None


def field_at_fault(error: NotationError) -> str:
    fewer_rounds_fit = error.code in ("too_many_dice", "too_many_throws", "too_many_faces")
    return "rounds" if fewer_rounds_fit else "notation"


def remark_json(remark: Remark, language: Language) -> dict[str, Any]:
    """A refusal or a notice for its caller alone. Its readings hold the label, so it is never stored."""
    readings = {"readings": [reading.as_json() for reading in remark.readings]} if remark.readings else {}
    return remark.as_json() | {"detail": remark.describe(language)} | readings


def _unknown(name: str, known: list[str]) -> str:
    if close := get_close_matches(name.lower(), known, n=1, cutoff=0.7):
        return f"Unknown field. Did you mean `{close[0]}`?"
    if not known:
        return "Unknown field. There are none here."
    return f"Unknown field. The fields here are {', '.join(known)}."
