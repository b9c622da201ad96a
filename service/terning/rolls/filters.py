"""Choosing some of a room's rolls. The queries give numbers and sizes first, so that a read can be priced."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol, TypeVar

from sqlalchemy import CTE, ColumnElement, Connection, Select, bindparam, exists, func, select

from terning.core.access import RoomState, may_see_hidden
from terning.core.callers import Caller
from terning.core.service import Service
from terning.db.tables import rolls, texts
from terning.ledger.chains import Room
from terning.rolls.stored import StoredRoll, read_rolls

NO_END = 2**62
CHUNK_SIZE = 1_000_000


class _Sized(Protocol):
    @property
    def size(self) -> int: ...


S = TypeVar("S", bound=_Sized)


class RollFilter(NamedTuple):
    """A room's rolls with `after < seq < before` that meet each further condition that is set."""

    room: Room
    after: int = 0
    before: int = NO_END
    ascending: bool = True
    player_key: bytes | None = None
    ref_key: bytes | None = None
    status: str | None = None
    since: int | None = None
    until: int | None = None
    with_text: bool = False
    erased: bool = False
    turn: int | None = None
    """The index in the log of the turn's first throw."""
    parent: int | None = None
    outsider: str | None = None
    """Leaves out the rolls whose names are secret to the grant with this id, or with "" to anyone."""
    inherited_before: int | None = None
    """Only rerolls whose parents still had their text, in turns that began before this `seq`."""
    hidden_up_to: int | None = None
    """The index of a hidden roll. It and the earlier throws of its turn match until they are revealed."""

    def past(self, seq: int) -> "RollFilter":
        """What is left once the roll with this number has been dealt with."""
        return self._replace(after=seq) if self.ascending else self._replace(before=seq)


class Match(NamedTuple):
    seq: int
    size: int


_SIZE = func.coalesce(rolls.c.size, 0)
_HAS_STATUS = {
    "open": rolls.c.secret_seed.is_not(None),
    "done": rolls.c.secret_seed.is_(None) & (rolls.c.voided_by == 0),
    "void": rolls.c.voided_by != 0,
}
_TIME_BY_SEQ = select(rolls.c.created_at).where(
    rolls.c.room == bindparam("room"), rolls.c.seq == bindparam("seq")
)


def match_rolls(connection: Connection, criteria: RollFilter, limit: int) -> list[Match]:
    query = select(rolls.c.seq, _SIZE).where(*_conditions(criteria)).limit(limit)
    ordered = query.order_by(rolls.c.seq if criteria.ascending else rolls.c.seq.desc())
    return [Match(*row) for row in connection.execute(ordered)]


def count_rolls(connection: Connection, criteria: RollFilter) -> int:
    return connection.execute(
        select(func.count()).select_from(rolls).where(*_conditions(criteria))
    ).scalar_one()


def read_first(service: Service, criteria: RollFilter, most: int) -> list[StoredRoll]:
    """The first rolls that match, with nothing withheld: no more than can be held in memory unasked."""
    with service.database.read() as connection:
        matches = take_up_to_size(match_rolls(connection, criteria, most), CHUNK_SIZE)
        return read_rolls(connection, criteria.room, [match.seq for match in matches])


def take_up_to_size(items: Sequence[S], size: int) -> Sequence[S]:
    """The first items, up to and with the one that passes the size."""
    totals = accumulate(item.size for item in items)
    return items[: next((count for count, total in enumerate(totals, 1) if total > size), None)]


def narrow_by_time(connection: Connection, criteria: RollFilter, state: RoomState) -> RollFilter:
    """Turn `since` and `until` into bounds on `seq`, for the rolls whose times are in order.

    Numbers have no gaps, so a binary search serves in place of an index of times.
    """

    def time_of(seq: int) -> int:
        return int(connection.execute(_TIME_BY_SEQ, {"room": criteria.room.number, "seq": seq}).scalar_one())

    def last_before(time: int) -> int:
        ordered = range(state.ordered_after + 1, state.last_seq + 1)
        return state.ordered_after + bisect_left(ordered, time, key=time_of)

    if criteria.until is not None:
        criteria = criteria._replace(before=min(criteria.before, last_before(criteria.until + 1) + 1))
    if criteria.since is not None and criteria.after >= state.ordered_after:
        criteria = criteria._replace(after=max(criteria.after, last_before(criteria.since)))
    return criteria


def read_a_text_of_each_player(connection: Connection, criteria: RollFilter, limit: int) -> Sequence[str]:
    """Their first texts, oldest first. It hops from name to name in the index, past their other rolls."""

    def first_after(player_key: ColumnElement[bytes] | bytes) -> ColumnElement[int]:
        later = select(rolls.c.log_index).where(*_conditions(criteria), rolls.c.player_key > player_key)
        return (
            later.order_by(rolls.c.player_key, rolls.c.seq).limit(1).correlate_except(rolls).scalar_subquery()
        )

    first = rolls.alias()
    wanted = select(first.c.log_index, first.c.player_key)
    hops = wanted.where(first.c.log_index == first_after(b"")).cte("hops", recursive=True)
    hops = hops.union_all(wanted.join(hops, first.c.log_index == first_after(hops.c.player_key)))
    query = select(texts.c.text).where(texts.c.log_index.in_(select(hops.c.log_index).limit(limit)))
    return connection.scalars(query.order_by(texts.c.log_index)).all()


def _conditions(criteria: RollFilter) -> Iterator[ColumnElement[bool]]:
    few = list(_few_seqs(criteria))
    yield from (rolls.c.seq.in_(seqs) for seqs in few)
    # No index serves a sum. Given bounds that one does serve, SQLite would walk the room between them.
    seq = rolls.c.seq + 0 if few else rolls.c.seq
    yield from (rolls.c.room == criteria.room.number, seq > criteria.after, seq < criteria.before)
    if criteria.player_key is not None:
        yield rolls.c.player_key == criteria.player_key
    if criteria.status is not None:
        yield _HAS_STATUS[criteria.status]
    if criteria.since is not None:
        yield rolls.c.created_at >= criteria.since
    if criteria.until is not None:
        yield rolls.c.created_at <= criteria.until
    if criteria.with_text or criteria.erased:
        wanted = texts.c.text if criteria.with_text else texts.c.erased_by
        yield exists().where(texts.c.log_index == rolls.c.log_index, wanted.is_not(None))
    if criteria.outsider is not None:
        yield (
            rolls.c.hides_name.is_(None)
            | rolls.c.revealed_by.is_not(None)
            | (rolls.c.private_to == criteria.outsider)
        )
    if criteria.inherited_before is not None:
        first, parents = rolls.alias(), texts.alias()
        yield exists().where(first.c.log_index == rolls.c.turn, first.c.seq < criteria.inherited_before)
        had_text = parents.c.erased_by.is_(None) | (parents.c.erased_by > rolls.c.log_index)
        yield exists().where(parents.c.log_index == rolls.c.parent, had_text)


def _few_seqs(criteria: RollFilter) -> Iterator[Select[int]]:
    """A query for each condition that only a few rolls meet, and that an index of its own finds."""
    few = rolls.alias()
    if criteria.ref_key is not None:
        yield select(few.c.seq).where(few.c.ref_key == criteria.ref_key)
    if criteria.parent is not None:
        yield select(few.c.seq).where(few.c.parent == criteria.parent)
    if criteria.turn is not None:
        yield select(_whole_turn(criteria.turn).c.seq)
    if criteria.hidden_up_to is not None:
        yield select(_hidden_lineage(criteria.hidden_up_to).c.seq)


def _hidden_lineage(log_index: int) -> CTE:
    """A roll, its parent, and so on for as long as they are not revealed."""
    throws = rolls.alias()
    wanted = select(*throws.c["log_index", "seq", "parent"]).where(throws.c.revealed_by.is_(None))
    lineage = wanted.where(throws.c.log_index == log_index).cte("lineage", recursive=True)
    return lineage.union_all(wanted.where(throws.c.log_index == lineage.c.parent))


def _whole_turn(first: int) -> CTE:
    throws = rolls.alias()
    wanted = select(throws.c.log_index, throws.c.seq)
    turn = wanted.where(throws.c.log_index == first).cte("whole_turn", recursive=True)
    return turn.union_all(wanted.where(throws.c.parent == turn.c.log_index))


def as_outsider(caller: Caller, room: Room) -> str | None:
    """The `outsider` of a filter that must tell the caller no more names than `redact` does."""
    if room.is_lobby or may_see_hidden(caller, room, None):
        return None
    return caller.grant.id if caller.grant and not caller.wants_stubs else ""
