"""A share link's query: the setup that it means, or what is wrong with it."""

import re
from typing import Any

from flask import request
from marshmallow import ValidationError, validate

from terning import dice
from terning.api.context import known_caller, odds_counter
from terning.api.fields import UrlText
from terning.api.inputs import SetupQuery
from terning.api.present import if_set
from terning.dice.bands import BandError
from terning.dice.line import written
from terning.dice.parser import restore_pluses
from terning.dice.parser.scanner import dialect_named
from terning.records.fields import MAX_FACE_NAME, MAX_FACES
from terning.stats.odds import check_coverage
from terning.words import Language

_SCHEMA = SetupQuery()
_DICE_FIELDS = {"notation", "sides", "count", "modifier", "faces"}
_LISTS = ("faces", "bands")
_DEFAULT_DICE = {"notation": "2d6"}
_LONGEST_QUOTE = 60
# As the Rounds field takes it. Three decimals may be thousands, so those are left to be refused.
_FRACTION = re.compile(r"\s*([1-9][0-9]*)[.,](?![0-9]{3}\s*$)0*[1-9][0-9]*\s*")

# The lowest and highest value of each number in a setup.
RANGES: dict[str, dict[str, Any]] = {
    name: {"min": field.validate.min, "max": field.validate.max}
    for name, field in _SCHEMA.fields.items()
    if isinstance(field.validate, validate.Range)
}


class BadLinkError(Exception):
    """A link that sets up no dice. The message is for the visitor, and `start` adds to the default start."""

    def __init__(self, message: str, **start: Any) -> None:
        super().__init__(message)
        self.start = start


def linked_values() -> dict[str, Any]:
    """What the query says of a setup. Anything else is ignored, since shared links collect tracking tags."""
    query = request.args
    given: dict[str, Any] = {
        name: UrlText(query[name]) for name in ("notation", "dialect", *RANGES) if query.get(name)
    }
    return given | {name: query.getlist(name) for name in _LISTS if any(query.getlist(name))}


def linked_start(language: Language) -> dict[str, Any]:
    """What the roller starts from: the scripts' type `Start`."""
    given = linked_values()
    if any(len(set(request.args.getlist(name))) > 1 for name in given.keys() - _LISTS):
        raise BadLinkError(language.text("link.dice"))
    if _needs_answer(given):
        refusal = _refusal("notation", given["notation"], language)
        raise BadLinkError(f"{refusal} {language.text('link.undecided')}", typed=_as_typed(given))
    fraction = _FRACTION.fullmatch(given.get("rounds", ""))
    try:
        if fraction:
            return _read(given | {"rounds": fraction[1]}, language) | {"roundedFrom": fraction[0].strip()}
        return _read(given, language)
    except BandError as error:
        raise BadLinkError(error.describe(language)) from None
    except dice.NotationError as error:
        raise BadLinkError(_explain_notation(error, given, language)) from None
    except ValidationError as error:
        raise BadLinkError(_explain_field(error, given, language)) from None


def default_start(language: Language) -> dict[str, Any]:
    return _read({}, language)


def _as_typed(given: dict[str, Any]) -> dict[str, Any]:
    """The link's own text, for the roller's fields."""
    typed = {name: str(given[name]) for name in ("dialect", "rounds", "max_throws") if name in given}
    notation = restore_pluses(str(given["notation"]), dialect_named(given.get("dialect")))
    faces = "\n".join(given.get("faces", ()))
    return typed | {"notation": notation, "strict": True, "faces": faces} | if_set(bands=given.get("bands"))


def _needs_answer(given: dict[str, Any]) -> bool:
    """Whether the notation may mean several things, or asks for secrecy.

    A canonical form is what share links hold, and it keeps its documented meaning.
    """
    text, dialect = given.get("notation"), given.get("dialect")
    if not text or dialect not in (None, *dice.DIALECTS):
        return False
    try:
        notation = dice.parse_query(str(text), strict=False, dialect=dialect)
    except dice.NotationError as error:
        return bool(error.readings) and error.code != "plus_or_space"
    return notation.secret or (bool(notation.notices) and text.replace(" ", "+") != notation.canonical)


def _read(given: dict[str, Any], language: Language) -> dict[str, Any]:
    read = _SCHEMA.read((given if _DICE_FIELDS & given.keys() else _DEFAULT_DICE | given) | {"strict": False})
    notation = read["notation"]
    setup = {"notation": notation.canonical, "rounds": read["rounds"], "max_throws": read.get("max_throws")}
    if "bands" in read:
        caller = known_caller(request.environ)
        assert caller is not None
        check_coverage(odds_counter(), caller, notation, read["bands"])
        setup["bands"] = read["bands"]
    if read.get("faces"):
        # The page's field has a line for each name.
        return {"setup": setup | {"faces": [" ".join(name.strip().splitlines()) for name in read["faces"]]}}
    meaning = {"min": notation.min, "max": notation.max, "explanation": dice.explain(notation, language.code)}
    return {"setup": setup, "meaning": meaning}


def _explain_notation(error: dice.NotationError, given: dict[str, Any], language: Language) -> str:
    sentences = [language.text(f"notation.{error.code}", **error.params)]
    if "notation" in given:
        sentences.insert(0, _refusal("notation", given["notation"], language))
    if error.rewrite:
        # A rewrite stays in its dialect.
        rewrite = error.rewrite if "dialect" in given else written(language, error.rewrite)
        sentences.append(language.text("remark.rewrite", rewrite=rewrite))
    return " ".join(sentences)


def _explain_field(error: ValidationError, given: dict[str, Any], language: Language) -> str:
    for name in error.messages_dict:
        if name in RANGES and name in given:
            return f"{_refusal(name, given[name], language)} {language.text('field.range', **RANGES[name])}"
        if name == "dialect":
            return f"{_refusal(name, given[name], language)} {language.text('link.dialect')}"
        if name == "faces":
            return language.text("link.faces", max=MAX_FACES, length=MAX_FACE_NAME)
        if name == "bands":
            return language.text("notation.band_form")
    return language.text("link.dice")


def _refusal(name: str, value: str, language: Language) -> str:
    quoted = value if len(value) <= _LONGEST_QUOTE else f"{value[:_LONGEST_QUOTE]}…"
    return language.text("link.field", name=name, value=quoted)
