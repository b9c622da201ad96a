"""The schemas of responses, which describe them in openapi.yaml.

`Roll` also shapes its response: `present.py` gives every required field, as null where it has no value.
Nothing is dumped through these: a million dice take Marshmallow a second, and orjson a hundredth.
The tests hold every response against them instead.
"""

from typing import Any, get_args

from marshmallow import Schema, fields, validate

from terning.api import examples
from terning.api.fields import about
from terning.dice.fit import Verdict
from terning.dice.marks import MARKS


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


class Reading(Schema):
    notation = text("One thing that the text may mean. It is accepted as it stands.", "(2d6)>=6")
    rounds = whole("The rounds to send with it, where the text may ask for several.", 3, required=False)


class Notice(Schema):
    code = text("The cause, as a stable name.", examples.NOTICE.code)
    detail = text("The same in words. Outside a roll, they follow Accept-Language.", examples.NOTICE.detail)
    position = maybe_whole("An index, from 0, into the notation as it was sent.", examples.NOTICE.position)
    rewrite = maybe_text("A notation that says what was probably meant.", examples.NOTICE.rewrite)
    params = fields.Dict(
        required=True, **about("The values in the message, for translating it.", examples.NOTICE.params)
    )
    readings = list_of(Reading, "Outside a roll: what the text may mean.", required=False)


class Term(Schema):
    notation = text("One dice term.", "4d6kh3")
    sides = whole("A Fate die has 3.", 6)


class Band(Schema):
    min = whole("Its lowest total. Left out where it has none.", 7, required=False)
    max = whole("Its highest total. Left out where it has none.", 9, required=False)
    name = text("What those totals are called, in up to 80 characters.", "Partial")


class BandOdds(Band):
    probability = real("That a round lands in it.", 0.4167)


class BandFrequency(BandOdds):
    observed = whole("In how many rounds it came up.", 4150)
    expected = real("In how many it would, on average.", 4166.7)


class Change(Schema):
    position = whole("Which die.", 0)
    drawn = list_of(fields.Integer, "All that was thrown for it.", [1, 5])


class Result(Schema):
    dice = list_of(fields.Integer, "Every die on the table, term by term, in the order thrown.", [2, 4, 1, 3])
    per_term = list_of(fields.Integer, "How many of them belong to each of `terms`.", [4])
    dropped = list_of(fields.Integer, "Positions, from 0, of the dice that do not count.", [2])
    changed = list_of(Change, "Dice that were rerolled, compounded, penetrated or clamped.", [])
    sum = whole("The dice that count, added up.", 9)
    total = whole("The value of the whole notation.", 11)


class MarkedDie(Schema):
    value = whole("What it shows.", 6)
    sides = whole("A Fate die has 3.", 6)
    marks = list_of(fields.String, f"Any of `{'`, `'.join(MARKS)}`.", ["exploded"])
    name = maybe_text("Of the face that it shows, where faces have names.", None)
    counting = flag("True for a die of a rolled count, which is not added.", True, required=False)


class MarkedRound(Schema):
    dice = list_of(MarkedDie, "In the order of the round's `dice`.")
    total = whole("The value of the whole notation. A test is 1 if it passed, and else 0.", 1)
    tested = whole("What a test held against its target.", 17, required=False)


class Marks(Schema):
    rounds = list_of(MarkedRound, "One for each of the roll's `results`.")


class Summary(Schema):
    highest = maybe_whole("The highest die that counts. Null when none does.", 4)
    lowest = maybe_whole("The lowest.", 2)
    mean_die = maybe_real("Their mean.", 3.0)
    mean_total = real("The mean of the rounds' totals.", 11.0)


class Record(Schema):
    receipt = text("The log entry, as a signed note.", examples.RECEIPT)
    body = maybe_text(
        "The JSON that the entry commits to. Null while the roll is hidden from you.", examples.BODY
    )
    text = maybe_text(
        "The JSON with the name and label that the body commits to, unless erased or hidden.", None
    )


class Roll(Schema):
    """Of a roll that is hidden from you, all that tells of the dice or the label is null."""

    id = text("Unguessable. Whoever has it can read the roll.", examples.ROLL_ID)
    room = text("The room's id, or `lobby`.", examples.ROOM_ID)
    seq = whole("The roll's number in its room: 1, 2, 3 and on, with no gaps.", 1)
    status = text(
        "`open` until a two-step roll is finished or voided.",
        "done",
        validate=validate.OneOf(["open", "done", "void"]),
    )
    hidden = flag("Whether only the owner can see it.", False)
    created_at = text("By the server's clock, in UTC.", examples.TIME)
    by = maybe_text("Whose token made it: `anyone`, `owner` or a player's id.", "owner")
    player = maybe_text("A name. While the roll is hidden from you, only that of a player who made it.", None)
    label = maybe_text("What the roll was for.", None)
    erased = flag("Whether its name and label have been erased.", False)
    notation = maybe_text("The canonical form.", "4d6kh3+2")
    rounds = maybe_whole("How many times it was thrown.", 1)
    notices = list_of(Notice, "Where other rollers read the notation differently.", [], nullable=True)
    terms = list_of(Term, "The dice terms, from left to right.", nullable=True)
    results = list_of(Result, "One item for each round.", nullable=True)
    omitted = maybe_text(
        "Why `results` is null.", None, validate=validate.OneOf(["open", "void", "hidden", "size"])
    )
    summary = one_of(Summary, "The dice that count, over all rounds.", nullable=True)
    parent = maybe_text("The id of the roll that this one rerolls.", None)
    held = list_of(fields.Integer, "The positions that were kept from it.", [], nullable=True)
    throw = maybe_whole("Which throw of its turn this is, from 1.", 1)
    max_throws = maybe_whole("How many throws the turn may have.", None)
    url = text("The roll's page, which leads to its room.", f"https://dice.example/r/{examples.ROLL_ID}")
    share_url = maybe_text(
        "The settings alone. Null when too long to open.", "https://dice.example/?notation=4d6kh3%2B2"
    )
    records = list_of(Record, "The roll's entries in the log, oldest first, apart from its seeds.")
    ref = text("The caller's own id for the turn.", "turn-7", required=False)
    private = flag("True while only one player and the owner can see it.", True, required=False)
    faces = list_of(fields.String, "The name of each face, from face 1.", ["Heads", "Tails"], required=False)
    bands = list_of(Band, "Names for ranges of totals, fixed before the throw.", required=False)
    landed = list_of(fields.String, "With `bands` and `results`: each round's band.", ["Hit"], required=False)
    seeds = list_of(Record, "The entries of the seeds that were given one at a time.", required=False)
    waiting_for = list_of(
        fields.Integer,
        "Once a seed is logged: the positions of the commits that lack one.",
        [1],
        required=False,
    )


class Batch(Schema):
    data = list_of(Roll, "The rolls, in the order of their numbers.")


class ProvedRecord(Record):
    path = list_of(fields.String, "The RFC 6962 audit path from the entry to the checkpoint, in base64.", [])


class Proof(Roll):
    """A roll, placed in the log. `terning verify` checks it."""

    records = list_of(ProvedRecord, "The roll's entries in the log, oldest first, apart from its seeds.")
    seeds = list_of(ProvedRecord, "The entries of the seeds that were given one at a time.", required=False)
    checkpoint = text("The log's size and root, as a signed note.", examples.CHECKPOINT)


class Paged(Schema):
    has_more = flag("Whether there is another page.", False)
    next = maybe_text("Its address, which is in the Link header too.", None)


class RollPage(Paged):
    data = list_of(Roll, "A roll of more than 1,000 dice has no `results` here.")


def _object_with(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "required": [name], "properties": {name: schema}}


_PAIRS = {"type": "array", "items": {"type": "array", "items": {"type": "integer"}}}


class SiteChange(Schema):
    id = text("The leaf hash of its entry in the log, in hex.", examples.LEAF.hex())
    type = text(
        "`roll.created`, `roll.updated`, `rolls.erased`, `room.closed`, `room.deleted` or `log.restored`. "
        "More may be added.",
        "roll.created",
    )
    timestamp = text("When it happened, in UTC.", examples.TIME)
    room = maybe_text("The room's id. Null for `log.restored`.", examples.ROOM_ID)
    data = fields.Raw(
        required=True,
        metadata={
            "description": "By `type`: the roll as it now stands, as its owner sees it; `seqs`, the erased "
            "rolls as `[first, last]` ranges; the room's `last_seq`; or `lost_checkpoint`.",
            "anyOf": [
                {"$ref": "#/components/schemas/Roll"},
                _object_with("seqs", _PAIRS),
                _object_with("last_seq", {"type": "integer"}),
                _object_with("lost_checkpoint", {"type": ["string", "null"]}),
            ],
        },
    )


class ChangePage(Schema):
    data = list_of(SiteChange, "Oldest first. A page may be short, or empty, and yet not be the last.")
    has_more = flag("Whether to ask again at once.", False)
    cursor = text("Opaque. Send it as `after` to get what follows this page.", examples.CURSOR)


class Room(Schema):
    id = text(
        "Unguessable. Whoever has it can read the room, unless that is `members_only`.", examples.ROOM_ID
    )
    name = maybe_text("Its name.", "Friday Yatzy")
    url = text("The room's page.", examples.ROOM_URL)
    created_at = text("In UTC.", examples.TIME)
    last_seq = whole("The number of its newest roll, or 0.", 0)
    ref = text("Its site's own id for it. Only its owner and its site see this.", "game-1042", required=False)
    closed = flag("True once it takes no more rolls.", True, required=False)
    members_only = flag("True if only its tokens and its site key can read it.", True, required=False)


class Visitor(Schema):
    role = text("What your token is here.", "owner", validate=validate.OneOf(["anyone", "owner", "player"]))
    id = maybe_text("A player's id.", None)
    name = maybe_text("A player's name.", None)


class VisitedRoom(Room):
    you = one_of(Visitor, "Who is asking.")
    has_players = flag("True once it has had a player.", True, required=False)


class CreatedRoom(Room):
    owner_token = text("Shown only here. Only its hash is kept.", examples.OWNER_TOKEN)


class OwnerToken(Schema):
    owner_token = text("Shown only here. Only its hash is kept.", examples.OWNER_TOKEN)


class RoomPage(Paged):
    data = list_of(Room, "Newest first.")


class Player(Schema):
    id = text("The `by` of this player's rolls.", examples.PLAYER_ID)
    name = maybe_text("Null once erased.", "Red")
    revoked = flag("Whether the token has been taken back.", False)
    created_at = text("In UTC.", examples.TIME)
    may_set_ref = flag("True if the token can give a roll a `ref`.", True, required=False)


class CreatedPlayer(Player):
    token = text("Shown only here. Only its hash is kept.", examples.PLAYER_TOKEN)
    url = text(
        "The room's page, with the token in its fragment, which browsers do not send.",
        f"{examples.ROOM_URL}#token={examples.PLAYER_TOKEN}",
    )
    name_taken = flag("True if an earlier player of the room has this name too.", True, required=False)


class PlayerPage(Paged):
    data = list_of(Player, "All of them, oldest first.")


class Erasure(Schema):
    rolls = whole("How many rolls lost their text.", 0)
    players = whole("How many players were revoked. With `rolls` 0 too, the room had no such name.", 1)
    record = one_of(
        Record,
        "The log's entry on it, or the first of several. Null when there was no text to erase.",
        None,
        nullable=True,
    )
    mentions = list_of(
        fields.String,
        "For a name: the ids of the rolls that still hold it in a label, face or band, or in another case.",
        required=False,
    )
    namesakes = list_of(fields.String, "The ids of the players who have it in another case.", required=False)
    in_room_name = flag("True if the room's name still holds it.", True, required=False)


class RoomErasure(Erasure):
    room = text("The room's id.", examples.ROOM_ID)


class SiteErasure(Schema):
    rooms = list_of(RoomErasure, "Each room in which the name stood or stands.")


class Setup(Schema):
    notation = text("The canonical form.", "2d6+3")
    rounds = whole("How many times it is thrown.", 1)
    max_throws = maybe_whole("How many throws a turn may have.", None)
    min = maybe_whole("No total is lower. Null when unbounded.", 5)
    max = maybe_whole("No total is higher. Null when unbounded.", 15)
    terms = list_of(Term, "The dice terms, from left to right.", [{"notation": "2d6", "sides": 6}])
    notices = list_of(Notice, "Where other rollers read the notation differently.", [])
    share_url = maybe_text(
        "A link to these settings. Null when too long to open.", "https://dice.example/?notation=2d6%2B3"
    )
    secret = flag("True if the text asks for a secret roll, as `/gmroll` does.", True, required=False)
    explanation = text("With `explain`: what the notation means, in plain words.", required=False)
    faces = list_of(fields.String, "The name of each face, from face 1.", ["Heads", "Tails"], required=False)
    bands = list_of(Band, "Names for ranges of totals.", required=False)


class Chance(Schema):
    total = whole("A total that can come up.", 7)
    ways = maybe_text(
        "In how many of the outcomes, in decimal. Null when those would be too long to send.", "6"
    )
    probability = real("Rounded from the exact count.", 0.1667)
    at_least = real("The probability of this total or a higher one.", 0.5833)


class Odds(Schema):
    notation = text("The canonical form.", "2d6")
    min = maybe_whole("The lowest total. Null when unbounded.", 2)
    max = maybe_whole("The highest total. Null when unbounded.", 12)
    mean = real("The mean total.", 7.0)
    mean_exact = maybe_text("The same as a fraction, such as `21/2`. May be null when `truncated`.", "7")
    stdev = real("The standard deviation.", 2.415)
    outcomes = maybe_text("How many equally likely outcomes there are, in decimal.", "36")
    truncated = flag(
        "Whether explosions were cut off, where less than 1e-12 of the probability remained.", False
    )
    distribution = list_of(Chance, "Lowest total first.")
    notices = list_of(Notice, "Where other rollers read the notation differently.", [])
    bands = list_of(BandOdds, "Those that were given, in their order.", required=False)


class ChiSquare(Schema):
    statistic = real("With cells that expect fewer than 5 pooled.", 9.3)
    degrees_of_freedom = whole("One less than the cells.", 10)
    p_value = real("How often fair dice stray this far or further.", 0.5)


_VERDICTS = validate.OneOf(get_args(Verdict))


class Frequency(Schema):
    total = whole("A total that can come up.", 7)
    observed = whole("In how many rounds it did.", 1650)
    expected = real("In how many it would, on average.", 1666.7)
    probability = real("Its probability in one round.", 0.1667)
    stdev = real("The standard deviation of `observed`.", 37.3)
    normal_low = whole("The low end of the range that holds `observed` about 19 times in 20.", 1594)
    normal_high = whole("The high end.", 1740)


class Frequencies(Schema):
    notation = text("The canonical form.", "2d6")
    rounds = whole("How many times it was thrown.", 10_000)
    rows = list_of(Frequency, "Every possible total, seen or not.")
    mean_observed = real("The mean of the rounds' totals.", 7.01)
    mean_expected = real("The exact mean.", 7.0)
    chi_square = one_of(ChiSquare, "Null when the rounds are too few.", nullable=True)
    verdict = text("`unusual` is p < 0.01, and `very_unusual` p < 0.0001.", "consistent", validate=_VERDICTS)
    bands = list_of(BandFrequency, "The roll's, in their order.", required=False)


class DieSize(Schema):
    sides = whole("The size of die.", 6)
    fate = flag("True for Fate dice, whose faces are minus, blank and plus.", True, required=False)


class Doubles(DieSize):
    throws = whole("The rounds in which just two such dice were thrown afresh.", 30)
    count = whole("In how many their first faces were alike.", 5)
    expected = real("In how many they would be, on average.", 5.0)
    percentile = real("The percentage of fair players who get fewer, with half of the ties.", 52.04)


class DieStats(DieSize):
    count = whole("How many faces were thrown. A held die is not thrown again.", 60)
    mean = real("Their mean. A Fate die's faces are -1, 0 and 1.", 3.517)
    percentile = real("The percentage of fair players who throw a lower sum, with half of the ties.", 53.0)
    faces = list_of(fields.Integer, "How often each came, from 1 up.", [9, 12, 8, 11, 10, 10], nullable=True)
    chi_square = one_of(
        ChiSquare,
        "Null when the throws are too few.",
        {"statistic": 1.0, "degrees_of_freedom": 5, "p_value": 0.963},
        nullable=True,
    )
    verdict = maybe_text(
        "Null, like `faces`, when there are too many faces to list.", "consistent", validate=_VERDICTS
    )


class Stats(Schema):
    dice = list_of(DieStats, "Smallest die first.")
    doubles = list_of(Doubles, "For each die that has been thrown in pairs.")
    players = list_of(
        fields.String, "When asked for: the names that have rolled here, up to 1,000.", required=False
    )


class Log(Schema):
    origin = text("The log's name.", examples.ORIGIN)
    size = whole("How many entries it holds.", 1)
    keys = list_of(fields.String, "The keys that verify its signatures.", [examples.KEY])
    checkpoint = text("Its size and root, as a signed note.", examples.CHECKPOINT)


class Entries(Schema):
    entries = list_of(fields.String, "Receipts, in the log's order.", [examples.RECEIPT])


class Consistency(Schema):
    to = whole("The size that the proof leads to.", 1)
    path = list_of(fields.String, "The RFC 6962 consistency proof, in base64.", [])


class Health(Schema):
    status = text("Always `ok`.", "ok")


class FieldError(Schema):
    """An error in a notation also has `code`, `position`, `rewrite` and `params`, as a notice does."""

    pointer = text("The field or parameter.", "#/rounds")
    detail = text("What is wrong with it.", "Must be a whole number from 1 to 10000.")
    code = text("The cause, as a stable name.", required=False)
    position = maybe_whole("An index, from 0, into the notation as it was sent.", required=False)
    rewrite = maybe_text("A notation that says what was probably meant.", required=False)
    params = fields.Dict(**about("The values in the message, for translating it."))
    readings = list_of(
        Reading, "Where people differ: what the text may mean. Send one of them.", required=False
    )


class Problem(Schema):
    type = text("A stable name for the kind of problem.", "urn:terning:problem:not-found")
    title = text("The same for people.", "Not found")
    status = whole("The HTTP status.", 404)
    detail = text("The cause.", "There is no roll with this id.")
    errors = fields.List(fields.Nested(FieldError), **about("One item for each field at fault."))
    roll = text("For a `ref` that is taken: the id of the roll that has it.", required=False)
    room = text("For a room's `ref` that is taken: the id of that room.", required=False)
