"""The log of all rooms, which anyone may watch. It names no room, roll or person."""

from flask import Blueprint, Response

from terning.api import inputs, outputs
from terning.api.context import service
from terning.api.operations import get
from terning.api.responses import json_response
from terning.core import pricing
from terning.core.callers import Caller
from terning.errors import InvalidError
from terning.ledger.log import node_reader, read_receipts
from terning.tlog.merkle import prove_consistency
from terning.tlog.notes import encode_base64

blueprint = Blueprint("log", __name__, url_prefix="/v1/log")


@get(blueprint, "", response=outputs.Log)
def get_log(_caller: Caller) -> Response:
    """Get the log's key and newest checkpoint"""
    head, origin = service().read_head(), service().keys.signing.verifier.name
    return json_response(
        {"origin": origin, "size": head.size, "keys": head.verifier_keys, "checkpoint": head.checkpoint}
    )


@get(blueprint, "/checkpoint", media=["text/plain"])
def get_checkpoint(_caller: Caller) -> Response:
    """Get the newest checkpoint as a signed note"""
    return Response(service().read_head().checkpoint, mimetype="text/plain")


@get(blueprint, "/entries", schema=inputs.EntriesQuery, response=outputs.Entries)
def list_entries(caller: Caller, start: int, limit: int) -> Response:
    """List the log's receipts"""
    with service().database.read() as connection:
        receipts = read_receipts(connection, start, limit)
    caller.pay(pricing.of_reading(len(receipts)))
    return json_response({"entries": receipts})


@get(blueprint, "/consistency", schema=inputs.ConsistencyQuery, response=outputs.Consistency)
def get_consistency(_caller: Caller, old_size: int, new_size: int | None = None) -> Response:
    """Prove that the log at one size extends itself at a smaller one"""
    size = service().read_head().size
    new_size = size if new_size is None else new_size
    if new_size > size:
        raise InvalidError("to", f"The log has {size} entries, so `to` runs from `from` to {size}.")
    if old_size > new_size:
        raise InvalidError("from", f"`from` runs from 0 to `to`, which is {new_size}.")
    with service().database.read() as connection:
        path = prove_consistency(old_size, new_size, node_reader(connection))
    return json_response({"to": new_size, "path": [encode_base64(node) for node in path]})
