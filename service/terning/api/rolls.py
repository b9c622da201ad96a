"""Making a roll, and all that can be done with one."""

from collections.abc import Sequence
from typing import Any

from flask import Blueprint, Response
from marshmallow import ValidationError

from terning.api import inputs, outputs
from terning.api.context import odds_counter, public_url, service
from terning.api.formats import tables
from terning.api.formats.text import roll_to_mark, roll_to_tell
from terning.api.operations import get, post
from terning.api.present import roll_json
from terning.api.responses import batch_response, json_response, roll_response
from terning.core import pricing
from terning.core.callers import Caller
from terning.dice.bands import BandError
from terning.dice.line import line
from terning.dice.marks import marks
from terning.errors import ConflictError, RefusalError
from terning.records.entries import LOBBY
from terning.rolls import create, show
from terning.rolls.create import RerollRequest, RollRequest
from terning.rolls.reveal import reveal_roll
from terning.rolls.show import redact
from terning.rolls.stored import StoredRoll
from terning.rolls.two_step import add_seed, finish_roll, void_roll
from terning.rooms.players import has_players
from terning.stats import odds
from terning.tlog.notes import encode_base64

blueprint = Blueprint("rolls", __name__, url_prefix="/v1")

_NEW_ROLL = {"schema": inputs.NewRoll, "response": outputs.Roll, "status": 201}
_EXAMPLE_SEED = bytes(range(32, 64)).hex()


@post(blueprint, "/rolls", "roll_in_lobby", example={"notation": "4d6kh3+2"}, refusals=(403,), **_NEW_ROLL)
def roll_in_lobby(caller: Caller, **request: Any) -> Response:
    """Roll in the lobby

    The lobby takes no token, and everything in it is public, labels too. The response comes only once the
    roll is on the disk and in the signed log.
    """
    return roll_in_room(caller, LOBBY, **request)


@post(
    blueprint,
    "/rooms/<room>/rolls",
    "roll_in_room",
    example={"notation": "5d6", "max_throws": 3},
    needs_token=True,
    refusals=(409,),
    **_NEW_ROLL,
)
def roll_in_room(caller: Caller, room: str, **request: Any) -> Response:
    """Roll in a room

    This takes the owner's token, a player's, or the site key that made the room.
    """
    [roll] = _create(caller, room, [RollRequest(**request)], in_batch=False)
    return _created(caller, roll)


@post(
    blueprint,
    "/rooms/<room>/batches",
    "roll_batch",
    schema=inputs.NewBatch,
    response=outputs.Batch,
    status=201,
    refusals=(409,),
    example={"rolls": [{"notation": "1d20+5", "label": "attack"}, {"notation": "2d6+3", "label": "damage"}]},
    needs_token=True,
)
def roll_batch(caller: Caller, room: str, rolls: list[dict[str, Any]]) -> Response:
    """Make several rolls together

    All are made, with consecutive numbers, or none is. Each is an ordinary roll.
    """
    try:
        made = _create(caller, room, [RollRequest(**request) for request in rolls], in_batch=True)
    except RefusalError as refusal:
        if refusal.item is not None:
            refusal.field = "/".join(filter(None, ("rolls", str(refusal.item), refusal.field)))
        raise
    base_url = public_url()
    location = f"{base_url}/v1/rooms/{room}/rolls?order=asc&after={made[0].seq - 1}&before={made[-1].seq + 1}"
    seen = [redact(caller, roll) for roll in made]
    return batch_response([roll_json(roll, base_url) for roll in seen], seen, location)


@get(blueprint, "/rolls/<id>", response=outputs.Roll)
def get_roll(caller: Caller, id: str) -> Response:
    """Get a roll"""
    roll = show.get_roll(service(), caller, id)
    return roll_response(roll_json(roll, public_url()), roll)


@post(
    blueprint,
    "/rolls/<id>/reroll",
    "reroll",
    schema=inputs.Reroll,
    response=outputs.Roll,
    status=201,
    refusals=(403, 409),
    example={"hold": [0, 2]},
)
def reroll(caller: Caller, id: str, **request: Any) -> Response:
    """Hold some dice and throw the rest

    This makes a new roll. In a room a roll can be rerolled once, by whoever made it or by the owner.
    In the lobby anyone can, any number of times.
    """
    [roll] = create.reroll(service(), caller, id, RerollRequest(**request))
    return _created(caller, roll)


@post(
    blueprint,
    "/rolls/<id>/finish",
    "finish",
    schema=inputs.Finish,
    response=outputs.Roll,
    refusals=(409,),
    example={"client_seeds": [_EXAMPLE_SEED]},
)
def finish(caller: Caller, id: str, client_seeds: Sequence[str]) -> Response:
    """Finish a two-step roll

    The seeds are all that it takes. Doing it again gives the same response.
    """
    return _shown(caller, finish_roll(service(), caller, id, client_seeds))


@post(
    blueprint,
    "/rolls/<id>/seeds",
    "add_seed",
    schema=inputs.NewSeed,
    response=outputs.Roll,
    refusals=(409,),
    example={"client_seed": _EXAMPLE_SEED},
)
def give_seed(caller: Caller, id: str, client_seed: str) -> Response:
    """Give one seed of a two-step roll

    This takes no token. The seed fills every commit that it matches and is logged once. The last one
    finishes the roll.
    """
    return _shown(caller, add_seed(service(), caller, id, client_seed))


@post(blueprint, "/rolls/<id>/void", "void", response=outputs.Roll, needs_token=True, refusals=(409,))
def void_open_roll(caller: Caller, id: str) -> Response:
    """Void a two-step roll

    The owner, or whoever made the roll, ends it for good while it is open. Its `ref` and its parent are free
    again, and its commits are refused from then on. The log shows the void, with the server's seed.
    """
    return _shown(caller, void_roll(service(), caller, id))


@post(blueprint, "/rolls/<id>/reveal", "reveal", response=outputs.Roll, needs_token=True)
def reveal(caller: Caller, id: str) -> Response:
    """Reveal a hidden roll

    The owner, or the player whose private roll it is, makes the roll and the earlier throws of its turn
    visible to all, for good.
    """
    return _shown(caller, reveal_roll(service(), caller, id))


@get(blueprint, "/rolls/<id>/proof", response=outputs.Proof)
def get_proof(caller: Caller, id: str) -> Response:
    """Get a roll with the proof that it is in the log"""
    proof = show.get_proof(service(), caller, id)
    shown = roll_json(proof.roll, public_url())
    for record, path in zip(shown["records"] + shown.get("seeds", []), proof.paths, strict=True):
        record["path"] = [encode_base64(node) for node in path]
    return roll_response(shown | {"checkpoint": proof.checkpoint}, proof.roll)


@get(blueprint, "/rolls/<id>/marks", response=outputs.Marks, refusals=(403, 409))
def get_marks(caller: Caller, id: str) -> Response:
    """Get what happened to each die

    This is for a roll of up to 1,000 dice. `exploded` earned a die, and `added` is one that was earned.
    """
    roll, outcome = show.find_finished(service(), caller, id)
    if outcome.results is None:
        raise ConflictError("Marks are for a roll of up to 1,000 dice. This roll's `table` has every die.")
    return json_response(marks(roll_to_mark(caller, roll)))


@get(
    blueprint,
    "/rolls/<id>/table",
    schema=inputs.TableQuery,
    media=tables.MEDIA.values(),
    refusals=(403, 409),
)
def get_table(caller: Caller, id: str, format: str, locale: str) -> Response:
    """Get a roll as a table

    A row for each round and a column for each die, or with `format=text` lines such as `3 + 4 = 7`.
    `markdown`, `bbcode` and the unformatted `line` give one line for a forum or a chat, with a link to the
    roll's page.
    """
    if format not in tables.MEDIA:
        roll, _ = show.find_finished(service(), caller, id)
        style, players = "text" if format == "line" else format, has_players(service(), roll.room)
        return tables.text_response(
            [line(roll_to_tell(caller, roll), style, language=locale, has_players=players), "\n"], "text"
        )
    roll, thrown = show.get_dice(service(), caller, id)
    if format == "text":
        caller.meter.charge(pricing.of_marking(roll.settings.notation, thrown.rounds, thrown.dice_count))
        return tables.text_response(tables.rounds_text(thrown, roll.faces, roll.bands, locale), format)
    table = tables.rounds_table(thrown, roll.faces, roll.bands, locale)
    return tables.table_response(*table, format, locale, f"roll-{roll.seq}")


@get(
    blueprint,
    "/rolls/<id>/frequencies",
    schema=inputs.FrequenciesQuery,
    response=outputs.Frequencies,
    media=tables.TABLE_MEDIA,
    refusals=(403, 409),
)
def get_frequencies(caller: Caller, id: str, format: str, locale: str) -> Response:
    """Compare a roll's totals with the exact odds"""
    if format == "json":
        return json_response(odds.get_frequencies(service(), odds_counter(), caller, id))
    table = tables.frequencies_table(*odds.get_frequency_rows(service(), odds_counter(), caller, id), locale)
    return tables.table_response(*table, format, locale, "frequencies")


def _create(caller: Caller, room: str, requests: list[RollRequest], *, in_batch: bool) -> list[StoredRoll]:
    def check_coverage() -> None:
        for item, request in enumerate(requests):
            try:
                if request.bands:
                    odds.check_coverage(odds_counter(), caller, request.notation, request.bands)
            except BandError as error:
                at_fault = {"bands": [error]}
                raise ValidationError({"rolls": {item: at_fault}} if in_batch else at_fault) from None

    return create.create_rolls(service(), caller, room, requests, check_coverage)


def _shown(caller: Caller, roll: StoredRoll) -> Response:
    seen = redact(caller, roll)
    return roll_response(roll_json(seen, public_url()), seen)


def _created(caller: Caller, roll: StoredRoll) -> Response:
    seen, base_url = redact(caller, roll), public_url()
    return roll_response(roll_json(seen, base_url), seen, 201, {"Location": f"{base_url}/v1/rolls/{roll.id}"})
