"""What the schemas of requests are made of.

A field reads a value as people type it, and refuses one that could mean two things.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property, lru_cache
from typing import Any

from marshmallow import EXCLUDE, Schema, ValidationError, fields, missing, validate

from terning.dice import NotationError, bands
from terning.dice.limits import VALUE_LIMIT
from terning.records.fields import MAX_REF, REF_PATTERN, to_milliseconds
from terning.words import language_code


def about(description: str, *examples: object) -> dict[str, Any]:
    return {"metadata": {"description": description, **({"examples": list(examples)} if examples else {})}}


class Input(Schema):
    """A request's fields. It refuses unknown ones, so that no misspelling passes. Null means not given."""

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
    if isinstance(error, bands.BandError):
        return "bands"
    if error.code == "numbered_faces":
        return "faces"
    fewer_rounds_fit = error.code in ("too_many_dice", "too_many_throws", "too_many_faces")
    return "rounds" if fewer_rounds_fit else "notation"


def _unknown(name: str, known: list[str]) -> str:
    if close := get_close_matches(name.lower(), known, n=1, cutoff=0.7):
        return f"Unknown field. Did you mean `{close[0]}`?"
    if not known:
        return "Unknown field. There are none here."
    return f"Unknown field. The fields here are {', '.join(known)}."


class UrlText(str):
    """Text from a query or a form, where a space may have been a plus."""

    __slots__ = ()


class Whole(fields.Integer):
    """A whole number in a range. Marshmallow's own would read 2.7 as 2 and 1_0 as 10."""

    _NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")

    def __init__(self, low: int, high: int, **options: Any) -> None:
        super().__init__(validate=validate.Range(low, high), **options)
        self._low, self._high = low, high

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> int:
        if isinstance(value, str) and self._NUMBER.fullmatch(typed := value.strip().replace("−", "-")):
            if re.search(r"\.000$", typed):
                raise ValidationError("A full stop before three zeros may mark thousands. Write digits only.")
            value = Decimal(typed)
        if (
            isinstance(value, Decimal)
            and self._low <= value <= self._high
            and value == value.to_integral_value()
        ):
            return int(value)
        raise ValidationError(f"Must be a whole number from {self._low} to {self._high}.")


class Flag(fields.Boolean):
    default_error_messages = {"invalid": "Must be true or false."}  # noqa: RUF012


class Text(fields.String):
    """Free text, kept as it was typed. Blank text is no text."""

    def __init__(self, longest: int, **options: Any) -> None:
        super().__init__(**options)
        self._longest = longest
        self.metadata = {**self.metadata, "maxLength": longest}

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if not isinstance(value, str):
            raise ValidationError("Must be text, in quotes.")
        if len(value) > self._longest:
            raise ValidationError(f"Must be at most {self._longest} characters long; this has {len(value)}.")
        if unfit := re.search("[\0\ud800-\udfff]", value):
            what = "a NUL character" if unfit[0] == "\0" else "a lone surrogate"
            raise ValidationError(f"Must not hold {what} (U+{ord(unfit[0]):04X}).")
        if not value.strip() and self.required:
            raise ValidationError("Must not be blank.")
        return str(value) if value.strip() else None


class Choice(fields.String):
    def __init__(self, *choices: str, **options: Any) -> None:
        super().__init__(validate=validate.OneOf(choices), **options)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        return str(value).strip().lower()


class LanguageTag(Choice):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        return language_code(str(value))


class Hex32(fields.String):
    _PATTERN = "[0-9a-fA-F]{64}"

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.metadata = {**self.metadata, "pattern": f"^{self._PATTERN}$"}

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        if not (isinstance(value, str) and re.fullmatch(self._PATTERN, value.strip())):
            raise ValidationError("Must be 32 bytes, written as 64 hex digits.")
        return value.strip().lower()


class Ref(fields.String):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.metadata = {**self.metadata, "pattern": f"^{REF_PATTERN}$"}

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        if not (isinstance(value, str) and re.fullmatch(REF_PATTERN, value)):
            raise ValidationError(
                f"Must be text of 1 to {MAX_REF} characters, each of A-Z a-z 0-9 . _ : or -."
            )
        return str(value)


class Band(fields.Field[bands.Band]):
    """An object or, as in a form or a link, text such as `7..9:Partial`."""

    _END = Whole(1 - VALUE_LIMIT, VALUE_LIMIT - 1, allow_none=True)
    _NAME = Text(bands.MAX_BAND_NAME, required=True)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> bands.Band:
        try:
            if isinstance(value, str):
                value = {part: str(given) for part, given in bands.read_band(value).items()}
            if not (isinstance(value, dict) and {"name"} <= value.keys() <= {"min", "max", "name"}):
                raise ValidationError('Must be an object such as {"min": 7, "max": 9, "name": "Partial"}.')
            low, high = (self._END.deserialize(value.get(end)) for end in ("min", "max"))
            return bands.make_band(low, high, str(self._NAME.deserialize(value["name"])))
        except bands.BandError as error:
            raise ValidationError([error]) from None


class Items(fields.List[Any]):
    """A JSON list. A form repeats the field or, unless the items are text, separates them with commas."""

    def __init__(self, item: fields.Field[Any], fewest: int, most: int, **options: Any) -> None:
        self._length = validate.Length(fewest, most, error="Must have from {min} to {max} items.")
        super().__init__(
            item, validate=self._length, error_messages={"invalid": "Must be a list."}, **options
        )

    def split(self, value: str) -> list[str]:
        """The items in one of a form's values."""
        return [value] if isinstance(self.inner, Text | Band) else value.replace(",", " ").split()

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> list[Any]:
        if isinstance(value, list):  # First, so that a list that is far too long is refused unread.
            self._length(value)
            if len(value) > 1 and len(set(map(repr, value))) == 1:  # As in a batch of twenty saving throws.
                with suppress(ValidationError):
                    return super()._deserialize(value[:1], *args, **kwargs) * len(value)
        return super()._deserialize(value, *args, **kwargs)


class Moment(fields.String):
    """A time with its offset, or a day in UTC, as milliseconds since 1970."""

    def __init__(self, time_of_day: time, **options: Any) -> None:
        super().__init__(**options)
        self._time_of_day = time_of_day

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        # An offset's plus arrives as a space.
        typed = re.sub(r"(:\d\d(?:[.,]\d+)?) (?=\d\d(?::?\d\d)?$)", r"\1+", str(value).strip().upper())
        with suppress(ValueError):
            return to_milliseconds(datetime.combine(date.fromisoformat(typed), self._time_of_day, UTC))
        try:
            moment = datetime.fromisoformat(typed)
        except ValueError:
            raise ValidationError(
                "Must be a time such as 2026-01-05T18:30:00Z, or a day such as 2026-01-05."
            ) from None
        if moment.tzinfo is None:
            raise ValidationError(
                "The time has no zone. End it with Z for UTC, or with an offset such as +01:00."
            )
        return to_milliseconds(moment)


class NotationText(fields.String):
    """Notation, left as it came, since parsing it needs the fields `strict` and `dialect` too."""

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        if not isinstance(value, str):
            raise ValidationError('Must be text, such as "2d6+3".')
        return value
