"""The log, the probes and problems."""

from marshmallow import Schema, fields

from terning.api.outputs import examples
from terning.api.outputs.of_rolls import Reading
from terning.api.outputs.shorthand import list_of, maybe_text, maybe_whole, text, whole
from terning.api.schemas import about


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
