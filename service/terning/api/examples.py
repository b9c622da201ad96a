"""The sources of example responses: a log of one roll, which verifies, and a refusal of each kind."""

from terning.api.problems import Problem
from terning.dice import parse
from terning.feeds.changes import Cursor
from terning.ledger.keys import Secrets
from terning.records.entries import NO_ENTRY
from terning.records.kinds.rolls import OWNER, RollBody, RollSettings
from terning.records.signed_records import make_entry
from terning.tlog.merkle import leaf_hash
from terning.tlog.notes import Checkpoint, SigningKey

ROLL_ID, ROOM_ID, PLAYER_ID = "9tQ2xk7VbN4mR8cW1pLs5A", "Zk3vQ8mTn1bXc7RrW0yLpA", "b5Hn0sVxQe2Jd9TgK4uMcw"
OWNER_TOKEN = "owner_H7EF6PbW4TGYK4XM0fby8RbkdWtR83qPx-T4_zWm7Ik"
PLAYER_TOKEN = "player_fSes1-8wZ5vyekSBrFWZINv7Sauw8Cdq76INs6vLCc0"
ROOM_URL = f"https://dice.example/rooms/{ROOM_ID}"
ORIGIN, TIME = "terning/3f9a1c0b7d2e4a58", "2026-01-05T18:30:12.345Z"

_key, _seed = SigningKey(ORIGIN, bytes(32)), bytes(range(32))
_settings = RollSettings(
    OWNER, "4d6kh3+2", rounds=1, hidden=False, max_throws=None, parent=None, throw=1, held=[], text=None
)
_thrown = _settings.roll(_seed)
_body = RollBody(ROLL_ID, TIME, _settings, _seed.hex(), _thrown.draws, _thrown.digest)
_entry, BODY = make_entry(ORIGIN, 0, ROOM_ID, NO_ENTRY, _body, seq=1)

KEY = _key.verifier.encode()
RECEIPT, LEAF = _key.sign(_entry.encode()), leaf_hash(_entry.encode())
CHECKPOINT = _key.sign(Checkpoint(ORIGIN, 1, LEAF).encode())
CURSOR = Cursor(0, 0, LEAF).encode(Secrets(bytes(32), bytes(32)), "site")
[NOTICE] = parse("5d10>7", strict=False).notices

_BAD_ROUNDS = "Must be a whole number from 1 to 10000."
REFUSALS = (
    Problem(400, 'The JSON must be an object, such as {"notation": "2d6"}.'),
    Problem(401, "The Authorization header must read `Bearer TOKEN`."),
    Problem(403, "A player's token rolls as that player only. Leave `player` out."),
    Problem(404, "There is no roll with this id."),
    Problem(408, "The body took too long to arrive."),
    Problem(409, "This is not a two-step roll, so there is nothing to finish."),
    Problem(410, "The room has been deleted, with its rolls. Only its export can still be fetched."),
    Problem(413, "The body must be at most 64 KiB."),
    Problem(
        415, "Send the body with a Content-Type of application/json or application/x-www-form-urlencoded."
    ),
    Problem(422, f"rounds: {_BAD_ROUNDS}", [{"pointer": "#/rounds", "detail": _BAD_ROUNDS}]),
    Problem(429, "This would pass the limit of 12,000 points a minute. Try again in 42 s."),
    Problem(503, "The database cannot be used just now."),
)
