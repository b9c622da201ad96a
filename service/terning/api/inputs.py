"""What each operation takes. The same schemas validate requests and write openapi.yaml."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import time
from typing import Any

from marshmallow import ValidationError, post_load

from terning.api.fields import (
    Band,
    Choice,
    Flag,
    Hex32,
    Inner,
    Input,
    Items,
    LanguageTag,
    Moment,
    NotationText,
    Ref,
    Text,
    UrlText,
    Whole,
    about,
)
from terning.dice import DIALECTS, Notation, NotationError, Reading, parse, parse_query
from terning.dice.bands import MAX_BANDS, MIN_BANDS, check_overlap, seconds_for_coverage, size_of_landed
from terning.dice.limits import (
    MAX_DICE,
    MAX_DICE_PER_ROLL,
    MAX_NUMBER,
    MAX_ROUNDS,
    MAX_SIDES,
    MAX_THROWS_PER_ROLL,
    MIN_SIDES,
)
from terning.dice.probability.plans import MAX_SECONDS
from terning.records.fields import MAX_CLIENT_SEEDS, MAX_FACE_NAME, MAX_FACES, MIN_FACES
from terning.records.texts import faces_fit
from terning.rolls.create import MAX_LABEL, MAX_NAME
from terning.stats.counting import MAX_FACES_LISTED
from terning.words import LANGUAGES

MAX_INDEX = 2**53 - 1
MAX_PAGE = 1_000
MAX_BATCH = 100
_LONGEST_ID = 80
_MAX_BATCH_LANDED_BYTES = 10_000_000

_MAX_THROWS_PER_TURN = 1_000_000
_WHOLE_NUMBER = re.compile(r"\s*[-+−]?[0-9]+\s*")


def _bands(item_schema: dict[str, Any], description: str) -> Items:
    rule = "Names for ranges of totals, which must not overlap and must cover every possible total."
    return Items(Band(metadata=item_schema), MIN_BANDS, MAX_BANDS, **about(f"{rule} {description}"))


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
    bands = _bands({"type": "string"}, "Repeat it, as `..6:Miss`, `7..9:Partial` and `10..:Hit`.")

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
        read = parse_query if isinstance(typed, UrlText) else parse
        notation = read(str(typed), strict=strict, dialect=given.pop("dialect", None))
        if faces and not faces_fit(notation, faces):
            fitting = f"{notation.dice}d{len(faces)}"
            if notation.dice <= len(faces):
                fitting += f" or {fitting}u"
            raise ValidationError(
                f"With {len(faces)} names, the notation must be one term, such as {fitting}.", "faces"
            )
        notation.check_rounds(given.get("rounds", 1))
        check_overlap(given.get("bands", ()))
        given["notation"] = notation
        return self.with_numbered_faces(given) if faces and _are_values(notation, faces) else given

    def with_numbered_faces(self, given: dict[str, Any]) -> dict[str, Any]:
        """A link's numbered faces are read as the dice that have those values, where there are such dice."""
        valued = _with_values(given["notation"], given["faces"])
        return given | {"notation": valued, "faces": None} if valued else given


def _are_values(notation: Notation, faces: Sequence[str]) -> bool:
    """Whether people would add the names up, while the total adds the faces' positions."""
    several = notation.dice > 1 and not notation.canonical.endswith("u")
    return several and all(map(_WHOLE_NUMBER.fullmatch, faces))


def _with_values(notation: Notation, faces: Sequence[str]) -> Notation | None:
    values = ",".join(str(int(face.strip().replace("−", "-"))) for face in faces)
    try:
        return replace(parse(f"{notation.dice}d{{{values}}}"), label=notation.label, secret=notation.secret)
    except NotationError:
        return None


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


def _client_commits() -> Items:
    return Items(
        Hex32(),
        1,
        MAX_CLIENT_SEEDS,
        **about("Commits to the players' seeds. They make this a two-step roll."),
    )


def _roll_ref() -> Ref:
    return Ref(
        **about(
            "Your own id for the turn, which a room takes once. It is signed, and cannot be erased.", "turn-7"
        )
    )


class NewRoll(SetupQuery):
    label = Text(
        MAX_LABEL,
        **about("What the roll is for. It takes the place of the notation's own labels and comment."),
    )
    player = Text(MAX_NAME, **about("Who it is for. A player's token sets this itself."))
    hidden = Flag(load_default=False, **about("Only the room's owner sees the roll, until it is revealed."))
    private = Flag(
        load_default=False, **about("With a player's token: only that player and the owner see it.")
    )
    ref = _roll_ref()
    client_commits = _client_commits()
    bands = _bands(
        {"allOf": [{"$ref": "#/components/schemas/Band"}]}, "The roll then tells where it `landed`."
    )

    def with_numbered_faces(self, given: dict[str, Any]) -> dict[str, Any]:
        valued = _with_values(given["notation"], given["faces"])
        if valued is None:
            raise NotationError("numbered_faces")
        rewrite = (
            "/gmroll " * valued.secret + valued.canonical + (f" # {valued.label}" if valued.label else "")
        )
        raise NotationError("numbered_faces", rewrite=rewrite, readings=(Reading(rewrite),))

    def complete(self, given: dict[str, Any]) -> dict[str, Any]:
        given = super().complete(given)
        if given["notation"].secret and not (given["hidden"] or given["private"]):
            raise NotationError("secret_command", 0)
        return given


class NewBatch(Input):
    rolls = Items(
        Inner(NewRoll), 1, MAX_BATCH, required=True, **about("The rolls, in the order of their numbers.")
    )

    @post_load
    def _check_together(self, given: dict[str, Any], **_: Any) -> dict[str, Any]:
        met: set[tuple[str, str]] = set()
        dice = throws = counting = names = 0
        for item, roll in enumerate(given["rolls"]):
            unique = [("ref", roll["ref"])] if "ref" in roll else []
            unique += [("client_commits", commit) for commit in roll.get("client_commits", ())]
            for field, value in unique:
                if (field, value) in met:
                    raise ValidationError({"rolls": {item: {field: [f"{value} comes twice in this batch."]}}})
                met.add((field, value))
            dice += roll["notation"].dice * roll["rounds"]
            throws += math.ceil(roll["notation"]._expected_throws * roll["rounds"])
            if "bands" in roll:
                counting += math.ceil(1_000 * seconds_for_coverage(roll["notation"], roll["bands"]))
                names += size_of_landed(roll["bands"], roll["rounds"])
            for what, count, most in (
                ("dice", dice, MAX_DICE_PER_ROLL),
                ("expected throws", throws, MAX_THROWS_PER_ROLL),
                ("milliseconds of odds to count for its bands", counting, math.ceil(1_000 * MAX_SECONDS)),
                ("bytes of names that it may land on", names, _MAX_BATCH_LANDED_BYTES),
            ):
                if count > most:
                    cause = (
                        f"With this roll the batch has {count:,} {what}, and it may have {most:,}. Split it."
                    )
                    raise ValidationError({"rolls": {item: [cause]}})
        return given


class Reroll(Input):
    hold = Items(
        Whole(0, MAX_DICE - 1), 0, MAX_DICE, **about("Positions, from 0, of the dice to keep.", [0, 2])
    )
    label = Text(MAX_LABEL, **about("The default is the label of the roll before."))
    ref = _roll_ref()
    client_commits = _client_commits()

    @post_load
    def _each_once(self, given: dict[str, Any], **_: Any) -> dict[str, Any]:
        hold = given.get("hold", ())
        if len(set(hold)) < len(hold):
            raise ValidationError("A position is held twice. Holds name positions, not values.", "hold")
        return given


class Finish(Input):
    client_seeds = Items(
        Hex32(), 1, MAX_CLIENT_SEEDS, required=True, **about("The seeds, in the order of their commits.")
    )


class NewSeed(Input):
    client_seed = Hex32(required=True, **about("One party's seed."))


class NewRoom(Input):
    ref = Ref(**about("With a site key: your own id for the game, which that key can use once.", "game-1042"))
    name = Text(MAX_NAME, **about("Anyone who can read the room sees it.", "Friday Yatzy"))
    members_only = Flag(**about("Only the room's tokens and its site key can read it. Otherwise anyone can."))


class RoomUpdate(Input):
    """Give one or both."""

    name = Text(MAX_NAME, **about("Takes the place of the old name. Blank or null leaves none.", "Yatzy"))
    members_only = Flag(**about("It cannot be turned on once the room has had a player or a site key."))

    def read(self, given: Mapping[str, Any]) -> dict[str, Any]:
        clears_name = given.get("name", "") is None
        changes = super().read({**given, "name": ""} if clears_name else given)
        if not changes:
            raise ValidationError("Give `name`, `members_only` or both.", "name")
        # As pairs, since an idempotency key takes a field that is false or null for one that is left out.
        return {"changes": sorted(changes.items())}


class NewPlayer(Input):
    name = Text(MAX_NAME, required=True, **about("Every roll by this player's token carries it.", "Red"))
    may_set_ref = Flag(**about("Lets this player's token give a roll any `ref`, another player's turn too."))


class Erase(Input):
    """Give one of the three."""

    player = Text(MAX_NAME, **about("The name to erase. Case matters.", "Red"))
    roll = Text(_LONGEST_ID, **about("A roll's id. The text of its whole turn is erased."))
    all_text = Flag(**about("Erase every name, label, named face and band, and the room's name."))

    @post_load
    def _just_one(self, given: dict[str, Any], **_: Any) -> dict[str, Any]:
        if sum(map(bool, given.values())) != 1:
            raise ValidationError(
                "Give one of `player`, `roll` and `all_text: true`. It must not be blank.", "player"
            )
        return given


class EraseEverywhere(Input):
    player = Text(MAX_NAME, required=True, **about("The name to erase. Case matters.", "Red"))
    dry_run = Flag(**about("Erase nothing, and answer with what would go. Two people may share a name."))


def _limit() -> Whole:
    return Whole(1, MAX_PAGE, load_default=100, **about("The most items on one page."))


def _format(*formats: str) -> Choice:
    return Choice(*formats, load_default=formats[0], **about("The form of the response."))


class Localised(Input):
    locale = LanguageTag(
        *LANGUAGES, load_default="en", **about("A table's headings, separator and decimal mark.")
    )


class ExportQuery(Input):
    stubs = Flag(
        **about("Give only stubs of hidden rolls, whatever your token, so that you can pass this on.")
    )


class RollsQuery(Input):
    player = Text(MAX_NAME, **about("Only rolls with this name."))
    since = Moment(
        time.min, **about("Only rolls at this time or later. A bare day is one in UTC.", "2026-01-05")
    )
    until = Moment(time.max, **about("Only rolls at this time or earlier.", "2036-01-05T18:30:00Z"))


class HistoryQuery(Localised, ExportQuery, RollsQuery):
    format = _format("json", "csv", "tsv")
    limit = _limit()
    order = Choice("desc", "asc", load_default="desc", **about("Newest first, or oldest first."))
    after = Whole(0, MAX_INDEX, **about("Only rolls with a higher `seq`."))
    before = Whole(0, MAX_INDEX, **about("Only rolls with a lower `seq`."))
    ref = Ref(**about("Only the roll with this `ref`, and then any void ones, whatever the `order`."))
    status = Choice(
        "open", "done", "void", **about("Only rolls that wait for seeds, have their dice, or were voided.")
    )


class TableQuery(Localised):
    format = _format("tsv", "csv", "text", "markdown", "bbcode", "line")


class FrequenciesQuery(Localised):
    format = _format("json", "tsv", "csv")


class RoomsQuery(Input):
    limit = _limit()
    before = Text(_LONGEST_ID, **about("Only rooms older than the one with this id."))
    ref = Ref(**about("Only the room with this `ref`."))


class SiteStatsQuery(RollsQuery):
    unnamed = Flag(**about("Only rolls with no name and no erased text: the game master's own dice."))
    sides = Whole(
        MIN_SIDES, MAX_SIDES, **about(f"Only this die. At most {MAX_FACES_LISTED:,} faces are listed.")
    )

    @post_load
    def _named_or_not(self, given: dict[str, Any], **_: Any) -> dict[str, Any]:
        if given.get("player") and given.get("unnamed"):
            raise ValidationError("Give `player` or `unnamed`, not both.", "unnamed")
        return given


class StatsQuery(SiteStatsQuery):
    players = Flag(**about("Also list the names that have rolled in the room."))


class EventsQuery(Input):
    all = Flag(**about("Also send the named events `erased`, `closed` and `deleted`."))
    last_event_id = Whole(
        -1, MAX_INDEX, **about("For clients that cannot set the Last-Event-ID header, which wins.")
    )


class ChangesQuery(Input):
    after = Text(200, **about("The `cursor` of the page before. Without it, the list starts over."))
    limit = _limit()


class EntriesQuery(Input):
    start = Whole(0, MAX_INDEX, load_default=0, **about("The index of the first entry."))
    limit = _limit()


class ConsistencyQuery(Input):
    old_size = Whole(0, MAX_INDEX, data_key="from", required=True, **about("The older checkpoint's size.", 0))
    new_size = Whole(
        0, MAX_INDEX, data_key="to", **about("The newer checkpoint's size. The default is the log's.")
    )
