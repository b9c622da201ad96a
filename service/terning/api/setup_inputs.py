"""The schemas that read dice: a notation, and the setup that a share link holds."""

from typing import Any

from marshmallow import ValidationError, post_load

from terning.api.fields import Choice, Flag, Items, LanguageTag, NotationText, Text, Whole, read_notation
from terning.api.schemas import Input, about
from terning.dice import DIALECTS
from terning.dice.limits import MAX_DICE, MAX_NUMBER, MAX_ROUNDS, MAX_SIDES, MIN_SIDES
from terning.records.fields import MAX_FACE_NAME, MAX_FACES, MIN_FACES
from terning.records.texts import faces_fit
from terning.words import LANGUAGES

_MAX_THROWS_PER_TURN = 1_000_000


class NotationQuery(Input):
    notation = NotationText(**about("The dice, such as `2d6+3`, `2T6` or `4d6kh3`.", "2d6+3"))
    sides = Whole(MIN_SIDES, MAX_SIDES, **about("With `count` and `modifier`, instead of `notation`."))
    count = Whole(1, MAX_DICE, **about("How many dice with that many `sides`. The default is 1."))
    modifier = Whole(-MAX_NUMBER, MAX_NUMBER, **about("Added to their sum. The default is 0."))
    dialect = Choice(*DIALECTS, **about("Read `notation` as that program does."))
    strict = Flag(
        load_default=True,
        **about("Refuse notation that people read in different ways. False takes the documented reading."),
    )

    @post_load
    def _complete(self, given: dict[str, Any], **_: Any) -> dict[str, Any]:
        return self.complete(given)

    def complete(self, given: dict[str, Any]) -> dict[str, Any]:
        """Put a parsed `notation` in place of the fields that spell it, and check the others against it."""
        parts: dict[str, int] = {
            name: given.pop(name) for name in ("count", "sides", "modifier") if name in given
        }
        if "notation" in given and parts:
            raise ValidationError(
                "Give `notation`, or `sides` with `count` and `modifier`, but not both.", "notation"
            )
        faces = given.get("faces")
        if faces:
            parts.setdefault("sides", len(faces))
        typed = given["notation"] if "notation" in given else _spell(parts)
        strict = given.pop("strict") and "notation" in given  # Numbers in fields can mean only one thing.
        notation = read_notation(typed, strict=strict, dialect=given.pop("dialect", None))
        if faces and not faces_fit(notation, faces):
            fitting = f"{notation.dice}d{len(faces)}"
            if notation.dice <= len(faces):
                fitting += f" or {fitting}u"
            raise ValidationError(
                f"With {len(faces)} names, the notation must be one term, such as {fitting}.", "faces"
            )
        notation.check_rounds(given.get("rounds", 1))
        return given | {"notation": notation}


class SetupQuery(NotationQuery):
    rounds = Whole(1, MAX_ROUNDS, load_default=1, **about("How many times the dice are thrown, in one roll."))
    max_throws = Whole(
        1, _MAX_THROWS_PER_TURN, **about("How many throws the turn may have in all: 3 for Yatzy.")
    )
    faces = Items(
        Text(MAX_FACE_NAME, required=True),
        MIN_FACES,
        MAX_FACES,
        **about("A name for each face, from face 1. `count` alone will then do for a notation."),
    )


class ExplainedSetupQuery(SetupQuery):
    strict = Flag(load_default=False, **about("Refuse notation that would get a notice."))
    explain = LanguageTag(*LANGUAGES, **about("Also say in this language what the notation means."))


def _spell(parts: dict[str, int]) -> str:
    if "sides" not in parts:
        raise ValidationError("Give `notation`, such as 2d6+3, or `sides`.", "sides" if parts else "notation")
    modifier = f"{parts['modifier']:+}" if parts.get("modifier") else ""
    return f"{parts.get('count', 1)}d{parts['sides']}{modifier}"
