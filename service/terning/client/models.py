"""The types of requests and responses. They are plain JSON, so a saved roll is still evidence.

openapi.yaml describes each field. A server may add fields.
"""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict

from terning.dice.bands import Band
from terning.dice.roller import Summary


class DiceQuery(TypedDict, total=False):
    notation: str
    count: int
    sides: int
    modifier: int
    dialect: str | None
    strict: bool
    """True, the default, refuses text that people mean in different ways. A roll's `notation` needs False."""
    bands: Sequence[Band | str] | None
    """Each is an object, or text such as `7..9:Partial`."""


class SetupQuery(DiceQuery, total=False):
    rounds: int
    max_throws: int | None
    faces: Sequence[str] | None


class RollRequest(SetupQuery, total=False):
    label: str | None
    player: str | None
    ref: str | None
    hidden: bool
    private: bool


class RerollRequest(TypedDict, total=False):
    hold: Sequence[int]
    label: str | None
    ref: str | None


class Agreed(RollRequest, total=False):
    """The request for a roll, or with `parent` for a reroll, as the parties agreed on it."""

    parent: "Roll | str"
    hold: Sequence[int]
    client_commits: Sequence[str]


class RollsQuery(TypedDict, total=False):
    player: str | None
    since: str | None
    until: str | None


class StatsQuery(RollsQuery, total=False):
    unnamed: bool
    sides: int | None


class HistoryQuery(RollsQuery, total=False):
    order: Literal["asc", "desc"]
    after: int | None
    before: int | None
    ref: str | None
    status: Literal["open", "done", "void"] | None
    stubs: bool
    limit: int


class RoomChanges(TypedDict, total=False):
    name: str | None
    members_only: bool


class Term(TypedDict):
    notation: str
    sides: int


class ChangedDie(TypedDict):
    position: int
    drawn: list[int]


class Result(TypedDict):
    dice: list[int]
    per_term: list[int]
    dropped: list[int]
    changed: list[ChangedDie]
    sum: int
    total: int


class LogRecord(TypedDict):
    receipt: str
    body: str | None
    text: str | None


class _AnyRoll(TypedDict):
    id: str
    room: str
    seq: int
    status: Literal["open", "done", "void"]
    hidden: bool
    created_at: str
    player: str | None
    label: str | None
    erased: bool
    parent: str | None
    max_throws: int | None
    url: str
    records: list[LogRecord]
    ref: NotRequired[str]
    private: NotRequired[bool]
    faces: NotRequired[list[str]]
    bands: NotRequired[list[Band]]
    landed: NotRequired[list[str]]
    seeds: NotRequired[list[LogRecord]]
    waiting_for: NotRequired[list[int]]


class ThrownRoll(_AnyRoll):
    """A roll with its dice."""

    omitted: None
    by: str
    notation: str
    rounds: int
    notices: list[dict[str, Any]]
    terms: list[Term]
    results: list[Result]
    summary: Summary
    held: list[int]
    throw: int
    share_url: str | None


class OmittedRoll(_AnyRoll):
    """A roll without its dice: open, void, hidden from this reader, or too large for a list or a webhook."""

    omitted: Literal["open", "void", "hidden", "size"]
    by: str | None
    notation: str | None
    rounds: int | None
    notices: list[dict[str, Any]] | None
    terms: list[Term] | None
    results: None
    summary: Summary | None
    held: list[int] | None
    throw: int | None
    share_url: str | None


Roll = ThrownRoll | OmittedRoll


class Pledge(TypedDict):
    """An open roll that has been checked, and the seed that may now be given up for it and no other."""

    roll: Roll
    seed: str


class Ticket(Pledge):
    url: str


class Room(TypedDict):
    id: str
    name: str | None
    url: str
    created_at: str
    last_seq: int
    members_only: NotRequired[bool]
    ref: NotRequired[str]
    """Shown only to the owner and the site."""
    closed: NotRequired[bool]
    has_players: NotRequired[bool]
    you: NotRequired[dict[str, str | None]]


class CreatedRoom(Room):
    owner_token: str


class Player(TypedDict):
    id: str
    name: str | None
    revoked: bool
    may_set_ref: NotRequired[bool]
    created_at: str


class CreatedPlayer(Player):
    token: str
    url: str
    name_taken: NotRequired[bool]


class Erasure(TypedDict):
    rolls: int
    players: int
    record: LogRecord | None
    mentions: NotRequired[list[str]]
    namesakes: NotRequired[list[str]]
    in_room_name: NotRequired[bool]


class RoomErasure(Erasure):
    room: str


class SiteErasure(TypedDict):
    rooms: list[RoomErasure]


class Event(TypedDict):
    id: int
    type: Literal["roll", "erased", "closed", "deleted"]
    data: Any


class Change(TypedDict):
    id: str
    type: str
    timestamp: str
    room: str | None
    data: Any


class ChangePage(TypedDict):
    data: list[Change]
    has_more: bool
    cursor: str
