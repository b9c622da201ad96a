"""Adding up the faces of a room's or a site's rolls.

A count is of the log at one size. It is kept with the log's last leaf, which shows whether the log still
extends it, and is brought up to date from the entries that follow. So no node need be told of a change.
"""

import threading
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from sqlalchemy import ColumnElement, case, exists, func, select

from terning.core import pricing
from terning.core.access import NOT_DELETED, RoomState, owns, walk_rooms
from terning.core.callers import Caller
from terning.core.service import Service
from terning.db.concurrency import let_others_run
from terning.db.tables import chains, entries, face_counts, rolls, rooms, site_entries, texts
from terning.ledger.chains import Room
from terning.ledger.log import read_head, read_leaf
from terning.rolls.face_counts import SHORT_PACKED, Slots, add_up, read_packed
from terning.rolls.filters import NO_END, RollFilter, match_rolls, narrow_by_time

# A room can hold 10,000 sizes of die, with 50 million faces between them.
MAX_FACES_LISTED = 100_000
_ROLLS_PER_STEP, _ROOMS_PER_STEP, _POINTS_PER_STEP = 2_000, 64, 10
_SECONDS_TO_ADD_A_DIE, _SECONDS_TO_NARROW, _WAIT_SECONDS = 7e-5, 0.005, 10
_FIRST_COUNTS = WeakValueDictionary[object, threading.Semaphore]()
# The entries from which a roll counts: for those who may see it hidden, and for all.
_THROWN = func.coalesce(rolls.c.finished_by, rolls.c.log_index)
_SHOWN = case((~face_counts.c.hidden | (rolls.c.revealed_by < _THROWN), _THROWN), else_=rolls.c.revealed_by)


class Selection(NamedTuple):
    player: str | None = None
    unnamed: bool = False
    since: int = -NO_END
    until: int = NO_END
    sides: int | None = None


@dataclass
class Counts:
    """By each die's code: its pairs, doubles, throws and sum, and below `cutoff` its faces."""

    log_size: int = 0
    leaf: bytes = b""
    scanned: int = 0
    cutoff: int = NO_END
    sums: dict[int, Slots] = field(default_factory=dict)
    faces: dict[int, Slots] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return 2_000 + 400 * len(self.sums) + sum(faces.nbytes for faces in self.faces.values())

    def add(self, die: int, slots: Slots) -> None:
        """It replaces arrays and changes none, since other requests may share them."""
        faces, is_new = slots[2:], die not in self.sums
        sums = np.array([*slots[:2], faces.sum(), faces @ np.arange(1, faces.size + 1)])
        self.sums[die] = self.sums.get(die, 0) + sums
        if die < self.cutoff:
            self.faces[die] = self.faces.get(die, 0) + faces
            while is_new and sum(map(len, self.faces.values())) > MAX_FACES_LISTED:
                self.cutoff = max(self.faces)
                del self.faces[self.cutoff]


class FaceCounter:
    """One request's counting, in a room or else in all of the caller's site. It pays as it goes."""

    def __init__(self, service: Service, caller: Caller, state: RoomState | None, wanted: Selection) -> None:
        self._service, self._caller, self._state, self._wanted = service, caller, state, wanted
        self._is_timed = (wanted.since, wanted.until) != (-NO_END, NO_END)
        is_passed_on = self._is_timed or wanted.unnamed
        self._with_hidden = state is not None and owns(caller, state.room) and not is_passed_on
        self._counts_from = _THROWN if self._with_hidden else _SHOWN
        self._points = 0.0

    def count(self) -> Counts:
        state, wanted, kept, first_seq = self._state, self._wanted, self._service.face_counts, None
        if wanted.player:
            if state is None:
                return self._count_anew()
            if not (first_seq := self._first_seq(state)):
                return Counts()
        # A player's first roll stands for the name, which may be erased and so is never kept.
        key = (state.room if state else self._caller.site_key, first_seq, self._with_hidden, *wanted[1:])
        with ExitStack() as stack:
            # A class that asks at once waits for one count.
            lock = _FIRST_COUNTS.setdefault(key, threading.Semaphore())
            if key not in kept and lock.acquire(timeout=_WAIT_SECONDS):
                stack.callback(lock.release)
            old = kept.get(key)
            counts = kept[key] = (old and self._catch_up(old)) or self._count_anew()
        return counts

    def pay(self, points: float) -> None:
        self._caller.meter.debit(points)
        self._points += points
        if self._points > _POINTS_PER_STEP:
            self._points = 0
            let_others_run()

    def _first_seq(self, state: RoomState) -> int | None:
        whose = self._service.secrets.player_key(state.room.id, self._wanted.player)
        outsider = None if self._with_hidden or state.room.is_lobby else ""
        with self._service.database.read() as connection:
            found = match_rolls(connection, RollFilter(state.room, player_key=whose, outsider=outsider), 1)
        self.pay(0 if outsider is None else pricing.of_scanning(found[0].seq if found else state.last_seq))
        return found[0].seq if found else None

    def _moved_to_head(self, old: Counts) -> Counts | None:
        """A copy to which the newer entries are still to be added. None if the log has lost its own."""
        with self._service.database.read() as connection:
            size = read_head(connection).size
            moved = replace(old, log_size=size, leaf=read_leaf(connection, size - 1))
            is_extended = read_leaf(connection, old.log_size - 1) == old.leaf
        return replace(moved, sums=dict(old.sums), faces=dict(old.faces)) if is_extended else None

    def _catch_up(self, old: Counts) -> Counts | None:
        """None where rolls may have stopped counting, or where counting anew is quicker."""
        state, after, site_key = self._state, old.log_size - 1, self._caller.site_key
        if not (counts := self._moved_to_head(old)):
            return None
        index = entries.c.log_index if state else site_entries.c.log_index
        of_site = (site_entries.c.site_key == site_key) & (index == entries.c.log_index)
        newer = select(index, entries.c.seq).where(entries.c.room == state.room.number if state else of_site)
        for _ in range(0, old.scanned + 1, _ROLLS_PER_STEP):
            step = newer.where(index > after, index < counts.log_size).order_by(index).limit(_ROLLS_PER_STEP)
            with self._service.database.read() as connection:
                seqs = dict(map(tuple, connection.execute(step)))
            # An entry about no roll may erase a name, or delete one of a site's rooms.
            if 0 in seqs.values() and (state is None or self._wanted.player or self._wanted.unnamed):
                return None
            if seqs:
                of_roll = (entries.c.room == rolls.c.room) & (entries.c.seq == rolls.c.seq)
                counted = entries.c.log_index.in_(seqs) & (entries.c.log_index == self._counts_from)
                self._add(counts, [state.room] if state else [], 3 * len(seqs), of_roll & counted)
            if len(seqs) < _ROLLS_PER_STEP:
                return counts
            after = max(seqs)
        return None

    def _count_anew(self) -> Counts:
        state, wanted, counts = self._state, self._wanted, self._moved_to_head(Counts())
        assert counts
        scope = rooms.c.number == state.room.number if state else rooms.c.site_key == self._caller.site_key
        with self._service.database.read() as connection:
            room_count = connection.execute(select(func.count()).where(scope)).scalar_one()
        self.pay(pricing.of_scanning(room_count))
        in_use = scope & NOT_DELETED & ((chains.c.written_at >= wanted.since) | (chains.c.ordered_after > 0))
        for states in walk_rooms(self._service.database.read, in_use, size=_ROOMS_PER_STEP):
            self.pay(pricing.of_reading(len(states)).points)
            # Small rooms share queries.
            small = [each for each in states if each.last_seq <= _ROLLS_PER_STEP]
            so_far = zip(accumulate(each.last_seq for each in small), small, strict=True)
            for _, group in groupby(so_far, lambda pair: pair[0] // _ROLLS_PER_STEP):
                sizes = {each.room: each.last_seq for _, each in group}
                self._add_range(counts, list(sizes), sum(sizes.values()), 1, _ROLLS_PER_STEP)
            for large in (each for each in states if each.last_seq > _ROLLS_PER_STEP):
                span = RollFilter(large.room, 0, large.last_seq + 1, since=wanted.since, until=wanted.until)
                if self._is_timed:
                    self.pay(pricing.of_computing(_SECONDS_TO_NARROW))
                    with self._service.database.read() as connection:
                        span = narrow_by_time(connection, span, large)
                for first in range(span.after + 1, span.before, _ROLLS_PER_STEP):
                    end = min(first + _ROLLS_PER_STEP, span.before)
                    self._add_range(counts, [large.room], end - first, first, end - 1)
        return counts

    def _add_range(self, counts: Counts, among: list[Room], scanned: int, first: int, last: int) -> None:
        in_range = rolls.c.room.in_([room.number for room in among]) & rolls.c.seq.between(first, last)
        self._add(counts, among, scanned, in_range & (self._counts_from < counts.log_size))

    def _add(self, counts: Counts, among: list[Room], scanned: int, which: ColumnElement[bool]) -> None:
        """Add these rolls, if wanted. `scanned` is the same for all readers, so no price tells a secret."""
        wanted = self._wanted
        query = select(rolls.c.log_index, SHORT_PACKED).join_from(rolls, face_counts).where(which)
        query = query.where(rolls.c.created_at.between(wanted.since, wanted.until))
        if wanted.player:
            keys = [self._service.secrets.player_key(room.id, wanted.player) for room in among]
            query = query.where(rolls.c.player_key.in_(keys))
        if wanted.unnamed:
            erased = exists().where(texts.c.log_index == rolls.c.log_index, texts.c.erased_by.is_not(None))
            query = query.where(rolls.c.player_key.is_(None), ~erased)
        with self._service.database.read() as connection:
            rows = connection.execute(query).all()
        counts.scanned += scanned
        self.pay(pricing.of_scanning(scanned + 2 * len(rows)))
        self._add_packed(counts, b"".join([packed for _, packed in rows if packed]))
        for index in [index for index, packed in rows if packed is None]:
            with self._service.database.read() as connection:
                long = read_packed(connection, index)
            self._add_packed(counts, long)

    def _add_packed(self, counts: Counts, packed: bytes) -> None:
        price = pricing.of_adding_up(len(packed))
        self._caller.memory.reserve(price.memory + counts.size, wait=True)
        self.pay(price.points)
        for die, slots in add_up(packed):
            self.pay(pricing.of_computing(_SECONDS_TO_ADD_A_DIE))
            if self._wanted.sides in (None, die // 2):
                counts.add(die, slots)
