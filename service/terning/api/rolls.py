"""Making a roll, and all that can be done with one."""

from collections.abc import Sequence
from typing import Any

from flask import Blueprint, Response

from terning.actions import finishing, odds, revealing, rolling, showing
from terning.actions.access import see
from terning.actions.callers import Caller
from terning.actions.idempotency import Retry
from terning.actions.rolling import RerollRequest, RollRequest
from terning.api import inputs, outputs, spreadsheets, table_rows
from terning.api.answers import batch_answer, json_answer, roll_answer
from terning.api.context import public_url, service
from terning.api.forum_text import RollLine
from terning.api.operations import get, post
from terning.api.present import roll_json
from terning.records.entries import LOBBY
from terning.refusals import RefusalError
from terning.store.rolls import StoredRoll
from terning.tlog.notes import encode_base64
from terning.words import LANGUAGES

blueprint = Blueprint("rolls", __name__, url_prefix="/v1")

_NEW_ROLL = {"takes": inputs.NewRoll, "answer": outputs.Roll, "status": 201}
_EXAMPLE_SEED = bytes(range(32, 64)).hex()


@post(blueprint, "/rolls", example={"notation": "4d6kh3+2"}, refusals=(403,), **_NEW_ROLL)
def roll_in_lobby(caller: Caller, retry: Retry | None, **request: Any) -> Response:
    """Roll in the lobby

    The lobby takes no token, and everything in it is public, labels too. The answer comes only once the
    roll is on the disk and in the signed log.
    """
    return roll_in_room(caller, retry, LOBBY, **request)


@post(
    blueprint,
    "/rooms/<room>/rolls",
    example={"notation": "5d6", "max_throws": 3, "ref": "turn-7"},
    needs_token=True,
    refusals=(409,),
    **_NEW_ROLL,
)
def roll_in_room(caller: Caller, retry: Retry | None, room: str, **request: Any) -> Response:
    """Roll in a room

    This takes the owner's token, a player's, or the site key that made the room.
    """
    [roll] = rolling.roll(service(), caller, retry, room, [RollRequest(**request)])
    return _created(caller, roll)


@post(
    blueprint,
    "/rooms/<room>/batches",
    takes=inputs.NewBatch,
    answer=outputs.Batch,
    status=201,
    refusals=(409,),
    example={"rolls": [{"notation": "1d20+5", "label": "attack"}, {"notation": "2d6+3", "label": "damage"}]},
    needs_token=True,
)
def roll_batch(caller: Caller, retry: Retry | None, room: str, rolls: list[dict[str, Any]]) -> Response:
    """Make several rolls together

    All are made, with consecutive numbers, or none is. Each is an ordinary roll.
    """
    try:
        made = rolling.roll(service(), caller, retry, room, [RollRequest(**request) for request in rolls])
    except RefusalError as refusal:
        if refusal.item is not None:
            refusal.field = "/".join(filter(None, ("rolls", str(refusal.item), refusal.field)))
        raise
    base_url = public_url()
    location = f"{base_url}/v1/rooms/{room}/rolls?order=asc&after={made[0].seq - 1}&before={made[-1].seq + 1}"
    seen = [see(caller, roll) for roll in made]
    return batch_answer([roll_json(roll, base_url) for roll in seen], seen, location)


@get(blueprint, "/rolls/<id>", answer=outputs.Roll)
def get_roll(caller: Caller, id: str) -> Response:
    """Get a roll"""
    roll = showing.get_roll(service(), caller, id)
    return roll_answer(roll_json(roll, public_url()), roll)


@post(
    blueprint,
    "/rolls/<id>/reroll",
    takes=inputs.Reroll,
    answer=outputs.Roll,
    status=201,
    refusals=(403, 409),
    example={"hold": [0, 2]},
)
def reroll(caller: Caller, retry: Retry | None, id: str, **request: Any) -> Response:
    """Hold some dice and throw the rest

    This makes a new roll. In a room a roll can be rerolled once, by whoever made it or by the owner.
    In the lobby anyone can, any number of times.
    """
    [roll] = rolling.reroll(service(), caller, retry, id, RerollRequest(**request))
    return _created(caller, roll)


@post(
    blueprint,
    "/rolls/<id>/finish",
    takes=inputs.Finish,
    answer=outputs.Roll,
    refusals=(409,),
    example={"client_seeds": [_EXAMPLE_SEED]},
)
def finish(caller: Caller, retry: Retry | None, id: str, client_seeds: Sequence[str]) -> Response:
    """Finish a two-step roll

    The seeds are all that it takes. Doing it again gives the same answer.
    """
    return _shown(caller, finishing.finish(service(), caller, retry, id, client_seeds))


@post(
    blueprint,
    "/rolls/<id>/seeds",
    takes=inputs.NewSeed,
    answer=outputs.Roll,
    refusals=(409,),
    example={"client_seed": _EXAMPLE_SEED},
)
def add_seed(caller: Caller, retry: Retry | None, id: str, client_seed: str) -> Response:
    """Give one seed of a two-step roll

    This takes no token. The seed fills every commit that it matches and is logged once. The last one
    finishes the roll.
    """
    return _shown(caller, finishing.add_seed(service(), caller, retry, id, client_seed))


@post(blueprint, "/rolls/<id>/reveal", answer=outputs.Roll, needs_token=True)
def reveal(caller: Caller, retry: Retry | None, id: str) -> Response:
    """Reveal a hidden roll

    The owner, or the player whose private roll it is, makes the roll and the earlier throws of its turn
    visible to all, for good.
    """
    return _shown(caller, revealing.reveal(service(), caller, retry, id))


@get(blueprint, "/rolls/<id>/proof", answer=outputs.Proof)
def get_proof(caller: Caller, id: str) -> Response:
    """Get a roll with the proof that it is in the log"""
    proof = showing.get_proof(service(), caller, id)
    shown = roll_json(proof.roll, public_url())
    for record, path in zip(shown["records"] + shown.get("seeds", []), proof.paths, strict=True):
        record["path"] = [encode_base64(node) for node in path]
    return roll_answer(shown | {"checkpoint": proof.checkpoint}, proof.roll)


@get(
    blueprint,
    "/rolls/<id>/table",
    takes=inputs.TableQuery,
    media=spreadsheets.MEDIA.values(),
    refusals=(403, 409),
)
def get_table(caller: Caller, id: str, format: str, locale: str) -> Response:
    """Get a roll as a table

    A row for each round and a column for each die, or with `format=text` lines such as `3 + 4 = 7`.
    `markdown` and `bbcode` give one line of plain text to paste in a forum, with a link to the roll's page.
    """
    roll, thrown = showing.get_dice(service(), caller, id)
    if format in ("markdown", "bbcode"):
        line = RollLine.of(roll, public_url(), LANGUAGES[locale])
        text = line.markdown() if format == "markdown" else line.bbcode()
        return spreadsheets.text_answer([text, "\n"], "text")
    if format == "text":
        return spreadsheets.text_answer(table_rows.rounds_text(thrown, roll.faces, locale), format)
    table = table_rows.rounds_table(thrown, roll.faces, locale)
    return spreadsheets.table_answer(*table, format, locale, f"roll-{roll.seq}")


@get(
    blueprint,
    "/rolls/<id>/frequencies",
    takes=inputs.FrequenciesQuery,
    answer=outputs.Frequencies,
    media=spreadsheets.TABLE_MEDIA,
    refusals=(403, 409),
)
def get_frequencies(caller: Caller, id: str, format: str, locale: str) -> Response:
    """Compare a roll's totals with the exact odds"""
    frequencies = odds.get_frequencies(service(), caller, id, for_table=format != "json")
    if format == "json":
        return json_answer(frequencies)
    table = table_rows.frequencies_table(frequencies, locale)
    return spreadsheets.table_answer(*table, format, locale, "frequencies")


def _shown(caller: Caller, roll: StoredRoll) -> Response:
    seen = see(caller, roll)
    return roll_answer(roll_json(seen, public_url()), seen)


def _created(caller: Caller, roll: StoredRoll) -> Response:
    seen, base_url = see(caller, roll), public_url()
    return roll_answer(roll_json(seen, base_url), seen, 201, {"Location": f"{base_url}/v1/rolls/{roll.id}"})
