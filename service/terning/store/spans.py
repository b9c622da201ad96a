"""Choosing some of a room's rolls. These queries give numbers and sizes, so a read can be priced first."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import CTE, ColumnElement, Connection, bindparam, case, exists, func, select

from terning.store.rooms import Room, RoomState
from terning.store.tables import rolls, texts

NO_END = 2**62
NO_GRANT = ""


class Span(NamedTuple):
    """A room's rolls with `after < seq < before` that meet each further condition that is set."""

    room: Room
    after: int = 0
    before: int = NO_END
    ascending: bool = True
    player_key: bytes | None = None
    ref_key: bytes | None = None
    is_open: bool | None = None
    since: int | None = None
    until: int | None = None
    with_text: bool = False
    erased: bool = False
    turn: int | None = None
    """The index in the log of the turn's first throw."""
    parent: int | None = None
    outsider: str | None = None
    """Leaves out the rolls whose names are secret to the grant with this id, or with `NO_GRANT` to anyone."""
    inherited_before: int | None = None
    """Only rerolls whose parents still had their text, in turns that began before this `seq`."""
    hidden_up_to: int | None = None
    """The index of a hidden roll. It and the earlier throws of its turn match until they are revealed."""

    def past(self, seq: int) -> "Span":
        """What is left once the roll with this number has been dealt with."""
        return self._replace(after=seq) if self.ascending else self._replace(before=seq)


class Match(NamedTuple):
    seq: int
    size: int


class Extent(NamedTuple):
    """How many rolls match, and the sizes of their listed results and of their bare totals."""

    rolls: int
    results_size: int
    totals_size: int


_SIZE = func.coalesce(rolls.c.size, 0)
_TIME_BY_SEQ = select(rolls.c.created_at).where(
    rolls.c.room == bindparam("room"), rolls.c.seq == bindparam("seq")
)
_TEXTS = (
    select(rolls.c.room, rolls.c.id, texts.c.text)
    .join(texts, (texts.c.log_index == rolls.c.log_index) & texts.c.text.is_not(None))
    .where(rolls.c.room.in_(bindparam("rooms", expanding=True)))
    .where(rolls.c.seq > bindparam("after"), rolls.c.seq <= bindparam("last"))
    .order_by(rolls.c.room, rolls.c.seq)
)


def find_matches(connection: Connection, span: Span, limit: int) -> list[Match]:
    query = select(rolls.c.seq, _SIZE).where(*_conditions(span)).limit(limit)
    ordered = query.order_by(rolls.c.seq if span.ascending else rolls.c.seq.desc())
    return [Match(*row) for row in connection.execute(ordered)]


def measure(connection: Connection, span: Span) -> Extent:
    totals_size = func.sum(case((rolls.c.totals.is_not(None), _SIZE), else_=0))
    query = select(func.count(), func.sum(_SIZE), totals_size).select_from(rolls).where(*_conditions(span))
    count, size, of_totals = (int(value or 0) for value in connection.execute(query).one())
    return Extent(count, size - of_totals, of_totals)


def narrow_by_time(connection: Connection, span: Span, state: RoomState) -> Span:
    """Turn `since` and `until` into bounds on `seq`, for the rolls whose times are in order.

    Numbers have no gaps, so a binary search serves in place of an index of times.
    """

    def time_of(seq: int) -> int:
        return int(connection.execute(_TIME_BY_SEQ, {"room": span.room.number, "seq": seq}).scalar_one())

    def last_before(time: int) -> int:
        ordered = range(state.ordered_after + 1, state.last_seq + 1)
        return state.ordered_after + bisect_left(ordered, time, key=time_of)

    if span.until is not None:
        span = span._replace(before=min(span.before, last_before(span.until + 1) + 1))
    if span.since is not None and span.after >= state.ordered_after:
        span = span._replace(after=max(span.after, last_before(span.since)))
    return span


def read_texts(
    connection: Connection, rooms: Sequence[Room], after: int, last: int
) -> Sequence[tuple[int, str, str]]:
    """The room's number, the id and the text of these rooms' rolls with `after < seq <= last`, in order."""
    values = {"rooms": [room.number for room in rooms], "after": after, "last": last}
    return connection.execute(_TEXTS, values).all()


def read_a_text_of_each_player(connection: Connection, span: Span, limit: int) -> Sequence[str]:
    room = span.room
    firsts = (
        select(func.min(rolls.c.seq).label("seq"))
        .where(*_conditions(span), rolls.c.player_key.is_not(None))
        .group_by(rolls.c.player_key)
        .limit(limit)
        .subquery()
    )
    query = (
        select(texts.c.text)
        .join_from(firsts, rolls, (rolls.c.room == room.number) & (rolls.c.seq == firsts.c.seq))
        .join(texts, texts.c.log_index == rolls.c.log_index)
    )
    return connection.scalars(query.order_by(rolls.c.seq)).all()


def _conditions(span: Span) -> Iterator[ColumnElement[bool]]:
    yield from (rolls.c.room == span.room.number, rolls.c.seq > span.after, rolls.c.seq < span.before)
    if span.player_key is not None:
        yield rolls.c.player_key == span.player_key
    if span.ref_key is not None:
        yield rolls.c.ref_key == span.ref_key
    if span.is_open is not None:
        yield rolls.c.secret_seed.is_not(None) if span.is_open else rolls.c.secret_seed.is_(None)
    if span.since is not None:
        yield rolls.c.created_at >= span.since
    if span.until is not None:
        yield rolls.c.created_at <= span.until
    if span.with_text or span.erased:
        wanted = texts.c.text if span.with_text else texts.c.erased_by
        yield exists().where(texts.c.log_index == rolls.c.log_index, wanted.is_not(None))
    if span.outsider is not None:
        yield (
            rolls.c.hides_name.is_(None)
            | rolls.c.revealed_by.is_not(None)
            | (rolls.c.private_to == span.outsider)
        )
    yield from _conditions_on_turn(span)


def _conditions_on_turn(span: Span) -> Iterator[ColumnElement[bool]]:
    if span.parent is not None:
        children = rolls.alias()  # Asked apart, or the planner would walk the room in order.
        yield rolls.c.seq.in_(select(children.c.seq).where(children.c.parent == span.parent))
    if span.turn is not None:
        yield rolls.c.seq.in_(select(_whole_turn(span.turn).c.seq))
    if span.hidden_up_to is not None:
        yield rolls.c.seq.in_(select(_hidden_lineage(span.hidden_up_to).c.seq))
    if span.inherited_before is not None:
        first, parents = rolls.alias(), texts.alias()
        yield exists().where(first.c.log_index == rolls.c.turn, first.c.seq < span.inherited_before)
        had_text = parents.c.erased_by.is_(None) | (parents.c.erased_by > rolls.c.log_index)
        yield exists().where(parents.c.log_index == rolls.c.parent, had_text)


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
