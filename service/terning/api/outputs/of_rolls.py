"""Rolls, and the pages and changes that hold them."""

from typing import Any

from marshmallow import Schema, fields, validate

from terning.api.outputs import examples
from terning.api.outputs.shorthand import (
    flag,
    list_of,
    maybe_real,
    maybe_text,
    maybe_whole,
    one_of,
    real,
    text,
    whole,
)
from terning.api.schemas import about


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
        "`open` until a two-step roll is finished.", "done", validate=validate.OneOf(["open", "done"])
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
    omitted = maybe_text("Why `results` is null.", None, validate=validate.OneOf(["open", "hidden", "size"]))
    summary = one_of(Summary, "The dice that count, over all rounds.", nullable=True)
    parent = maybe_text("The id of the roll that this one rerolls.", None)
    held = list_of(fields.Integer, "The positions that were kept from it.", [], nullable=True)
    throw = maybe_whole("Which throw of its turn this is, from 1.", 1)
    max_throws = maybe_whole("How many throws the turn may have.", None)
    url = text("The roll's page, which leads to its room.", f"https://dice.example/r/{examples.ROLL_ID}")
    share_url = maybe_text("The settings alone.", "https://dice.example/?notation=4d6kh3%2B2")
    records = list_of(Record, "The roll's entries in the log, oldest first, apart from its seeds.")
    ref = text("The caller's own id for the turn.", "turn-7", required=False)
    private = flag("True while only one player and the owner can see it.", True, required=False)
    faces = list_of(fields.String, "The name of each face, from face 1.", ["Heads", "Tails"], required=False)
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
