"""The audit of one room: the verifier's checks on its trail, and the room's other rows held against that."""

import math
import zlib
from collections.abc import Callable

import numpy as np
from sqlalchemy import Connection

from terning.dice import Roll
from terning.dice.stream import server_commit
from terning.records.entries import Kind
from terning.records.fields import format_time
from terning.records.kinds import FirstBody, OpenBody
from terning.records.signed_records import SignedRecord
from terning.store import raw, tallies
from terning.store.changes import EVERY_SITE
from terning.store.index_keys import player_key, ref_key
from terning.store.log import TrailRecord, read_trail
from terning.store.outcomes import MEANS, OUTCOME_COLUMNS, Outcome
from terning.store.raw import RawRow
from terning.store.rolls import hides_name, seed_indexes
from terning.store.rooms import RoomState
from terning.tlog.errors import AuditError, naming
from terning.tlog.notes import SigningKey
from terning.verify.chain import RoomChain

_CHUNK = 250
# Release 1's backups of a hosted Postgres have the means to 15 digits.
_ROUNDING = 1e-14


def require(holds: bool, fault: str) -> None:
    if not holds:
        raise AuditError(fault)


class RoomAudit:
    """Of a deleted room it checks the trail, its listed changes and its reveals. `mend` is as in `audit`."""

    def __init__(self, connection: Connection, key: SigningKey, state: RoomState, *, mend: bool) -> None:
        self._connection = connection
        self._key = key
        self._state = state
        self._room = state.room
        self._mend = mend
        self._chain = RoomChain(key.verifier, state.room.id)
        self._tallies: tallies.TallyChanges = {}
        self._newest_time = 0
        # The index, kind and `seq` of each later entry that a row points to, until it is met.
        self._awaited: set[tuple[int, Kind, int]] = set()

    def run(self, size: int, advance: Callable[[int], None]) -> RoomChain:
        start, chain, state = 0, self._chain, self._state
        while trail := read_trail(self._connection, self._room.number, start, size, _CHUNK):
            self._check_chunk(trail)
            start = trail[-1].record.log_index + 1
            advance(len(trail))
        chain.finish()
        if self._awaited:
            index, kind, _seq = self._awaited.pop()
            raise AuditError(f"a row points to a '{kind}' at entry {index}, which the log does not have")
        end = raw.read_chain_end(self._connection, self._room)
        require(end == (chain.last_seq, chain.head), "the stored end of its chain is wrong")
        require(
            (state.closed, state.deleted) == (chain.closed, chain.deleted),
            "it is stored as open, closed or deleted where the log says otherwise",
        )
        if not state.deleted:
            self._check_tallies()
        return chain

    def _check_chunk(self, trail: list[TrailRecord]) -> None:
        rows = raw.read_roll_rows(self._connection, self._room, {stored.seq for stored in trail})
        site = EVERY_SITE if self._room.is_lobby else self._room.site_key
        indexes = [stored.record.log_index for stored in trail]
        listed = {} if site is None else raw.read_listed(self._connection, site, indexes)
        for stored in trail:
            index, receipt, body, text = stored.record
            record = self._chain.add({"receipt": receipt, "body": body, "text": text})
            with naming(f"roll {stored.seq}" if stored.seq else f"entry {index}"):
                self._check_listing(record.entry.kind, listed.get(index))
                if self._state.deleted:
                    self._check_withholding(stored, record)
                else:
                    self._check_rows(stored, record, rows.get(stored.seq))

    def _check_listing(self, kind: Kind, retracts: bool | None) -> None:
        """`retracts` is None for an entry that is not among its site's changes."""
        if retracts is None and self._state.deleted and kind is not Kind.DELETE:
            return  # A deleted room's earlier changes are dropped, a part at a time.
        is_change = bool(self._room.site_key) or kind is Kind.RESTORE
        expected = kind in (Kind.ERASE, Kind.DELETE) if is_change else None
        require(retracts == expected, "it is listed wrongly among its site's changes")

    def _check_withholding(self, stored: TrailRecord, record: SignedRecord) -> None:
        """In a deleted room, check only the pointers to reveals, which decide what its export withholds."""
        entry = record.entry
        if record.begins_roll and stored.revealed_by is not None:
            self._awaited.add((stored.revealed_by, Kind.REVEAL, entry.seq))
        elif entry.kind is Kind.REVEAL:
            self._meet(record)

    def _check_rows(self, stored: TrailRecord, record: SignedRecord, row: RawRow | None) -> None:
        entry = record.entry
        if not stored.seq:
            self._awaited.discard((entry.index, entry.kind, 0))
            return
        if row is None:
            raise AuditError("its row is missing")
        if isinstance(record.body, FirstBody):
            self._check_first(stored, record, record.body, row)
        else:
            self._meet(record)
        if self._chain.thrown:
            self._check_dice(self._chain.thrown, row, entry.hidden and row.revealed_by is None)

    def _meet(self, record: SignedRecord) -> None:
        later = (record.entry.index, record.entry.kind, record.entry.seq)
        require(later in self._awaited, f"its row does not point to its '{record.entry.kind}' entry")
        self._awaited.remove(later)

    def _check_first(self, stored: TrailRecord, record: SignedRecord, body: FirstBody, row: RawRow) -> None:
        settings, text, room_id = body.settings, record.text, self._room.id
        private_to = (row.parent_private_to or settings.by) if settings.private else None
        agrees = {
            "place in the log": row.log_index == stored.record.log_index,
            "id": row.id == body.id,
            "time": format_time(row.created_at) == body.time,
            "order of times": row.created_at >= self._newest_time,
            "parent": (row.parent_id, row.parent is None) == (settings.parent, settings.parent is None),
            "turn": row.turn == row.parent_turn,
            "secrecy of its name": bool(row.hides_name) == hides_name(settings),
            "player": row.player_key == player_key(self._key, room_id, text.player if text else None),
            "erasure": (stored.erased_by is not None) == record.lacks_text,
            "ref": row.ref_key == (ref_key(room_id, settings.ref) if settings.ref else None),
            "privacy": row.private_to == private_to,
            "mark for named faces": record.lacks_text or bool(row.named_faces) == bool(text and text.faces),
        }
        if isinstance(body, OpenBody) and row.finished_by is None:
            agrees["seed"] = server_commit(row.secret_seed or b"") == body.server_commit
            agrees["result"] = _outcome(row) is None
        else:
            agrees["seed"] = row.secret_seed is None
        for field, holds in agrees.items():
            require(holds, f"its stored {field} is not what the log says")
        if row.seq > self._state.ordered_after:
            self._newest_time = row.created_at
        pointers = (
            *((index, Kind.SEED, row.seq) for index in seed_indexes(row.seeded_by)),
            (row.finished_by, Kind.FINISH, row.seq),
            (row.revealed_by, Kind.REVEAL, row.seq),
            (stored.erased_by, Kind.ERASE, 0),
        )
        self._awaited.update((index, kind, seq) for index, kind, seq in pointers if index is not None)

    def _check_dice(self, thrown: Roll, row: RawRow, hidden: bool) -> None:
        stored, true = _outcome(row), Outcome.of(thrown)
        if stored and stored != true and self._mend:
            rounded = {
                mean: true.summary[mean]
                for mean in MEANS
                if _is_rounded(stored.summary[mean], true.summary[mean])
            }
            stored = stored._replace(summary=stored.summary | rounded)
            if rounded:
                raw.correct_roll(self._connection, row.log_index, rounded)
        require(stored == true, "its stored results do not follow from its seeds")
        changes = tallies.changes_for_roll(self._room, row.player_key, hidden, thrown._counts_by_die())
        tallies.add_changes(self._tallies, changes)

    def _check_tallies(self) -> None:
        stored = tallies.read_all(self._connection, self._room)
        counted = {key: counts for key, counts in self._tallies.items() if counts.any()}
        require(
            stored.keys() == counted.keys()
            and all(
                count == counted[key].sum() and np.array_equal(faces, counted[key])
                for key, (count, faces) in stored.items()
            ),
            "its statistics are not those of its rolls",
        )


def _outcome(row: RawRow) -> Outcome | None:
    try:
        return Outcome.from_columns(row[-len(OUTCOME_COLUMNS) :])
    except zlib.error:
        raise AuditError("its stored results are damaged") from None


def _is_rounded(stored: float | None, true: float | None) -> bool:
    return stored is not None and true is not None and math.isclose(stored, true, rel_tol=_ROUNDING)
