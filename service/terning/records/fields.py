"""What a field of the signed formats may hold. A dataclass states its rules by the types of its fields."""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Annotated, Any, NamedTuple, TypeVar, cast, get_args, get_origin, get_type_hints

from terning.dice.bands import MAX_BAND_NAME, MAX_BANDS, MIN_BANDS, Band
from terning.dice.limits import VALUE_LIMIT
from terning.records.entries import BASE_VERSION
from terning.tlog.errors import AuditError, quote

# The API enforces these limits, and a verifier relies on them.
MAX_CLIENT_SEEDS = 8
# Past this many dice a roll's results are neither stored nor listed. They come back from the seeds.
MAX_LISTED_DICE = 1_000
MAX_REF = 80
REF_PATTERN = f"[A-Za-z0-9._:-]{{1,{MAX_REF}}}"
MIN_FACES, MAX_FACES = 2, 100
MAX_FACE_NAME = 24

_Class = TypeVar("_Class")

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


class FieldRule(NamedTuple):
    description: str
    holds: Callable[[Any], object]
    required: bool = True
    version: int = BASE_VERSION
    """The least version of an entry whose body or text has this field. A new field declares its own."""


def _matching(description: str, pattern: str) -> FieldRule:
    fullmatch = re.compile(pattern).fullmatch
    return FieldRule(description, lambda value: type(value) is str and fullmatch(value))


def _number(description: str, least: int) -> FieldRule:
    return FieldRule(description, lambda value: type(value) is int and least <= value < 2**63)


def list_of(description: str, item: FieldRule, least: int = 0, most: int = 2**63) -> FieldRule:
    return FieldRule(
        description,
        lambda value: type(value) is list and least <= len(value) <= most and all(map(item.holds, value)),
    )


def _is_text(value: object) -> bool:
    """Whether it is a string with UTF-8 bytes to hash. Half a surrogate pair, as JSON allows, has none."""
    if type(value) is not str:
        return False
    try:
        value.encode()
    except UnicodeEncodeError:
        return False
    return True


def _is_band(value: object) -> bool:
    if not (isinstance(value, dict) and value.keys() <= {"min", "max", "name"}):
        return False
    ends = [value[end] for end in ("min", "max") if end in value]
    in_order = all(type(end) is int and abs(end) < VALUE_LIMIT for end in ends) and ends == sorted(ends)
    return in_order and _is_text(value.get("name")) and 0 < len(value["name"]) <= MAX_BAND_NAME


_HEX = _matching("64 hex digits", "[0-9a-f]{64}")
_NATURAL = _number("a whole number", 0)
_STRING = FieldRule("text", _is_text)
_FACE_NAME = FieldRule("a name", lambda value: _is_text(value) and len(value) <= MAX_FACE_NAME)
OBJECT = FieldRule("an object", lambda value: isinstance(value, dict))

String = Annotated[str, _STRING]
Strings = Annotated[Sequence[str], list_of("a list of texts", _STRING)]
Id = Annotated[str, _matching("an id", "[A-Za-z0-9_-]{1,64}")]
Ref = Annotated[str, _matching("a ref", REF_PATTERN)]
Hex = Annotated[str, _HEX]
Time = Annotated[str, _matching("a time", r"(?a)\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")]
Flag = Annotated[bool, FieldRule("true or false", lambda value: type(value) is bool)]
TrueIfPresent = Annotated[bool, FieldRule("true", lambda value: value is True)]
Natural = Annotated[int, _NATURAL]
Positive = Annotated[int, _number("a whole number above 0", 1)]
Pairs = Annotated[
    Sequence[Sequence[int]], list_of("a list of pairs of whole numbers", list_of("a pair", _NATURAL, 2, 2))
]
HexPerParty = Annotated[
    Sequence[str],
    list_of(f"a list of 1 to {MAX_CLIENT_SEEDS} times 64 hex digits", _HEX, 1, MAX_CLIENT_SEEDS),
]
FaceNames = Annotated[
    Sequence[str],
    list_of(
        f"a list of {MIN_FACES} to {MAX_FACES} names of up to {MAX_FACE_NAME} characters",
        _FACE_NAME,
        MIN_FACES,
        MAX_FACES,
    ),
]
Bands = Annotated[
    Sequence[Band],
    list_of(
        f"a list of {MIN_BANDS} to {MAX_BANDS} bands", FieldRule("a band", _is_band), MIN_BANDS, MAX_BANDS
    )._replace(version=3),
]
Hashes = Annotated[Sequence[str], list_of("a list of hashes", _matching("a hash", "[A-Za-z0-9+/]{43}="))]


@cache
def rules_of(cls: type) -> Mapping[str, FieldRule]:
    """The rule for each field in a dataclass's JSON.

    A field with a default is left out while unset, and so is never null. The fields of a nested dataclass
    lie flat among the others.
    """
    hints, rules = get_type_hints(cls, include_extras=True), dict[str, FieldRule]()
    for field in fields(cls):
        hint = hints[field.name]
        if isinstance(hint, type) and is_dataclass(hint):
            rules |= rules_of(hint)
            continue
        nullable = get_origin(hint) is not Annotated
        _, rule = get_args(get_args(hint)[0] if nullable else hint)
        if field.default is not MISSING:
            rule = rule._replace(required=False)
        elif nullable:
            rule = _or_null(rule)
        rules[field.name] = rule
    return rules


def _or_null(rule: FieldRule) -> FieldRule:
    return rule._replace(
        description=f"{rule.description} or null", holds=lambda value: value is None or rule.holds(value)
    )


def fields_version(cls: type, as_fields: Callable[[], Container[str]]) -> int:
    """The highest version that a dataclass's fields declare, of those that `as_fields` gives."""
    for version, name in _later_fields(cls):
        if name in as_fields():
            return version
    return BASE_VERSION


@cache
def _later_fields(cls: type) -> list[tuple[int, str]]:
    later = [(rule.version, name) for name, rule in rules_of(cls).items() if rule.version > BASE_VERSION]
    return sorted(later, reverse=True)


def check_fields(cls: type, value: object, *, allow_others: bool = False) -> Mapping[str, Any]:
    """Return `value` if it is a JSON object whose fields keep the dataclass's rules."""
    if not isinstance(value, dict):
        raise AuditError("it is not a JSON object")
    rules = rules_of(cls)
    for name, (description, holds, required, _) in rules.items():
        if name in value:
            if not holds(value[name]):
                raise AuditError(f"its field '{name}' is not {description}")
        elif required:
            raise AuditError(f"its field '{name}' is missing")
    if not (allow_others or value.keys() <= rules.keys()):
        unknown = next(name for name in value if name not in rules)
        raise AuditError(f"it has an unknown field, {quote(unknown)}")
    return value


def read_as(cls: type[_Class], value: object) -> _Class:
    """The dataclass, from a JSON object that has its fields and no others."""
    return cls(**check_fields(cls, value))


def read_part(cls: type[_Class], value: object) -> _Class:
    """The dataclass, from a JSON object that has its fields among others."""
    given, untyped = check_fields(cls, value, allow_others=True), cast("type", cls)
    return cls(**{name: given[name] for name in rules_of(untyped) if name in given})


def format_time(milliseconds: int) -> str:
    """A time as bodies spell it: UTC, to the millisecond."""
    return (_EPOCH + milliseconds * _MILLISECOND).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def to_milliseconds(time: datetime) -> int:
    return (time - _EPOCH) // _MILLISECOND
