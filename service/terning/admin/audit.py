"""The operator's check of a whole database: the log against its checkpoint, and all else against the log."""

import itertools
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Table, func, select, update

from terning.admin.backup import MAX_ROW_BYTES
from terning.core.access import RoomState, walk_rooms
from terning.db.tables import chains, entries, face_counts, rolls, site_entries
from terning.dice import Roll
from terning.dice.stream import server_commit
from terning.feeds.changes import EVERY_SITE
from terning.ledger.chains import Room
from terning.ledger.guard import other_key
from terning.ledger.keys import Keys, Secrets, ref_key
from terning.ledger.log import Head, read_head
from terning.records.entries import Entry, Kind
from terning.records.fields import format_time
from terning.records.kinds.rolls import FirstBody, OpenBody
from terning.records.signed_records import SignedRecord
from terning.records.texts import RollText
from terning.rolls.face_counts import SHORT_PACKED, pack_faces, read_packed
from terning.rolls.stored import (
    MEANS,
    NO_OUTCOME,
    OUTCOME_COLUMNS,
    VOIDED_COMMITS,
    Outcome,
    hides_name,
    seed_indexes,
)
from terning.rooms.export import TrailRecord, read_trail
from terning.tlog import merkle
from terning.tlog.errors import AuditError, naming
from terning.tlog.notes import VerifierKey, note_text, open_checkpoint
from terning.verify.chain import RoomChain
from terning_migrations.release_1 import is_rounded

_CHUNK = 250

RawRow = Row[*tuple[Any, ...]]


class Audited(NamedTuple):
    entries: int
    rooms: int
    rolls: int
    restores: int


def audit(
    connection: Connection,
    keys: Keys,
    advance: Callable[[int], None],
    *,
    repair: bool = False,
    reindex: bool = False,
) -> Audited:
    """Check everything, or raise `AuditError` at the first fault. The connection must be a snapshot.

    With `repair`, a roll's stored averages are corrected where a backup has rounded them. With `reindex`,
    so is all that is filed by name, which a lost secret may have hashed. The log may have a former key.
    """
    head = read_head(connection)
    if head.verifier_key not in keys.known_keys:
        raise other_key("log", head.verifier_keys)
    key, *cosigners = map(VerifierKey.decode, head.verifier_keys)
    _check_tree(connection, key, cosigners, head)
    entry_count = room_count = roll_count = restores = 0
    for state in itertools.chain.from_iterable(walk_rooms(lambda: nullcontext(connection), size=_CHUNK)):
        with naming(f"room {state.room.id}"):
            room_audit = _RoomAudit(connection, key, keys.secrets, state, repair=repair, reindex=reindex)
            chain = room_audit.run(head.size, advance)
        room_count += 1
        entry_count += chain.length
        roll_count += chain.last_seq
        restores += chain.restores
    _require(entry_count == head.size, "the log has entries that belong to no stored room")
    _require(roll_count == count_rows(connection, rolls), "rolls are stored that the log does not have")
    _require(restores == head.restores, "the stored count of restores is not the log's")
    return Audited(entry_count, room_count, roll_count, restores)


def _check_tree(connection: Connection, key: VerifierKey, cosigners: list[VerifierKey], head: Head) -> None:
    checkpoint, edge = open_checkpoint(key, head.checkpoint), merkle.Edge()
    for cosigner in cosigners:
        open_checkpoint(cosigner, head.checkpoint)
    while rows := _read_entries(connection, edge.size - 1 if edge.size else None, _CHUNK):
        for row in rows:
            with naming(f"entry {edge.size}"):
                text = note_text(row.receipt)
                entry = Entry.decode(text)
                _require(row.log_index == entry.index == edge.size, "it is missing or out of place")
                _require(row.seq == entry.seq, "it is filed under another roll")
                _require(row.nodes == edge.append(merkle.leaf_hash(text)), "its hashes in the tree are wrong")
                for cosigner in cosigners:
                    cosigner.open(row.receipt)
    _require(
        edge.size == checkpoint.size,
        f"the checkpoint covers {checkpoint.size:,} entries, but {edge.size:,} are stored",
    )
    _require(edge.root() == checkpoint.root, "the entries do not hash to the checkpoint's root")
    _require((head.size, head.edge) == (edge.size, bytes(edge)), "the tree's stored edge is wrong")


class _RoomAudit:
    """Verifies one room's trail, and holds its rows against that: if deleted, only those that are left."""

    def __init__(
        self,
        connection: Connection,
        key: VerifierKey,
        secrets: Secrets,
        state: RoomState,
        *,
        repair: bool,
        reindex: bool,
    ) -> None:
        self._connection = connection
        self._secrets = secrets
        self._state = state
        self._room = state.room
        self._repair = repair
        self._reindex = reindex
        self._chain = RoomChain(key, state.room.id)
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
        end = _read_chain_end(self._connection, self._room)
        _require(end == (chain.last_seq, chain.head), "the stored end of its chain is wrong")
        _require(
            (state.closed, state.deleted) == (chain.closed, chain.deleted),
            "it is stored as open, closed or deleted where the log says otherwise",
        )
        return chain

    def _check_chunk(self, trail: list[TrailRecord]) -> None:
        if self._reindex:
            self._index_names(trail)
        rows = _read_roll_rows(self._connection, self._room, {stored.seq for stored in trail})
        site = EVERY_SITE if self._room.is_lobby else self._room.site_key
        indexes = [stored.record.log_index for stored in trail]
        listed = {} if site is None else _read_listed(self._connection, site, indexes)
        for stored in trail:
            index, receipt, body, text = stored.record
            record = self._chain.add({"receipt": receipt, "body": body, "text": text})
            with naming(f"roll {stored.seq}" if stored.seq else f"entry {index}"):
                self._check_listing(record.entry.kind, listed.get(index))
                if self._state.deleted:
                    self._check_withholding(stored, record)
                else:
                    self._check_rows(stored, record, rows.get(stored.seq))

    def _index_names(self, trail: list[TrailRecord]) -> None:
        """File each roll under the name in its text, which is checked afterwards."""
        for stored in trail:
            if stored.record.text and (player := RollText.read(stored.record.text).player):
                player_key = self._secrets.player_key(self._room.id, player)
                _repair_roll(self._connection, stored.record.log_index, {"player_key": player_key})

    def _check_listing(self, kind: Kind, retracts: bool | None) -> None:
        """Check how an entry is listed among its site's changes. `retracts` is None if it is not listed."""
        if retracts is None and self._state.deleted and kind is not Kind.DELETE:
            return  # A deleted room's earlier changes are dropped, a part at a time.
        is_change = bool(self._room.site_key) or kind is Kind.RESTORE
        expected = kind in (Kind.ERASE, Kind.DELETE) if is_change else None
        _require(retracts == expected, "it is listed wrongly among its site's changes")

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
            self._check_dice(self._chain.thrown, row)

    def _meet(self, record: SignedRecord) -> None:
        later = (record.entry.index, record.entry.kind, record.entry.seq)
        _require(later in self._awaited, f"its row does not point to its '{record.entry.kind}' entry")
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
            "player": row.player_key == self._secrets.player_key(room_id, text.player if text else None),
            "erasure": (stored.erased_by is not None) == record.lacks_text,
            "ref": row.ref_key == (ref_key(room_id, settings.ref) if settings.ref else None),
            "secrecy in statistics": row.hidden in (None, settings.hidden),
            "privacy": row.private_to == private_to,
            "mark for named faces": record.lacks_text or bool(row.named_faces) == bool(text and text.faces),
            "mark for bands": record.lacks_text or bool(row.banded) == bool(text and text.bands),
        }
        agrees["seed"] = row.secret_seed is None
        if isinstance(body, OpenBody) and row.finished_by is None:
            agrees["result"] = _outcome(row) is None and row.hidden is None
            if row.voided_by:
                agrees["refusal of its commits"] = _are_refused(self._connection, body.client_commits)
            else:
                agrees["seed"] = server_commit(row.secret_seed or b"") == body.server_commit
        for field, holds in agrees.items():
            _require(holds, f"its stored {field} is not what the log says")
        if row.seq > self._state.ordered_after:
            self._newest_time = row.created_at
        pointers = (
            *((index, Kind.SEED, row.seq) for index in seed_indexes(row.seeded_by)),
            (row.finished_by, Kind.FINISH, row.seq),
            (row.voided_by or None, Kind.VOID, row.seq),
            (row.revealed_by, Kind.REVEAL, row.seq),
            (stored.erased_by, Kind.ERASE, 0),
        )
        self._awaited.update((index, kind, seq) for index, kind, seq in pointers if index is not None)

    def _check_dice(self, thrown: Roll, row: RawRow) -> None:
        stored, true = _outcome(row), Outcome.of(thrown)
        if stored and stored != true and self._repair:
            rounded = {
                mean: true.summary[mean]
                for mean in MEANS
                if is_rounded(stored.summary[mean], true.summary[mean])
            }
            stored = stored._replace(summary=stored.summary | rounded)
            if rounded:
                _repair_roll(self._connection, row.log_index, rounded)
        _require(stored == true, "its stored results do not follow from its seeds")
        packed = read_packed(self._connection, row.log_index) if row.packed is None else row.packed
        _require(row.hidden is not None and packed == pack_faces(thrown), "its statistics are not its dice's")


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise AuditError(fault)


def _outcome(row: RawRow) -> Outcome | None:
    try:
        # A backup may come from anywhere, and packed results can expand a thousandfold.
        unpacked = zlib.decompressobj().decompress(row.packed_results or b"", MAX_ROW_BYTES)
        _require(len(unpacked) < MAX_ROW_BYTES, "its stored results are too large to be a roll's")
        return Outcome.from_columns(row[-len(OUTCOME_COLUMNS) :])
    except zlib.error:
        raise AuditError("its stored results are damaged") from None


_parents = rolls.alias("parents")


def _read_entries(connection: Connection, after: int | None, limit: int) -> Sequence[RawRow]:
    query = (
        select(*entries.c["log_index", "seq", "receipt", "nodes"]).order_by(entries.c.log_index).limit(limit)
    )
    return connection.execute(query if after is None else query.where(entries.c.log_index > after)).all()


def _read_roll_rows(connection: Connection, room: Room, seqs: Collection[int]) -> dict[int, RawRow]:
    """The rolls' rows by `seq`, each of which ends with the outcome's columns."""
    others = (column for column in rolls.c if column.name not in NO_OUTCOME)
    query = (
        select(
            *others,
            face_counts.c.hidden,
            SHORT_PACKED.label("packed"),
            _parents.c.id.label("parent_id"),
            _parents.c.private_to.label("parent_private_to"),
            func.coalesce(_parents.c.turn, _parents.c.log_index).label("parent_turn"),
            *OUTCOME_COLUMNS,
        )
        .outerjoin_from(rolls, _parents, _parents.c.log_index == rolls.c.parent)
        .outerjoin(face_counts, face_counts.c.log_index == rolls.c.log_index)
        .where(rolls.c.room == room.number, rolls.c.seq.in_(seqs))
    )
    return {row.seq: row for row in connection.execute(query)}


def _are_refused(connection: Connection, commits: Sequence[str]) -> bool:
    hashes = set(map(bytes.fromhex, commits))
    return set(connection.scalars(VOIDED_COMMITS.query, {"keys": list(hashes)})) == hashes


def _read_chain_end(connection: Connection, room: Room) -> tuple[Any, ...]:
    query = select(chains.c.last_seq, chains.c.head).where(chains.c.room == room.number)
    return tuple(connection.execute(query).first() or ())


def _read_listed(connection: Connection, site_key: str, indexes: Collection[int]) -> dict[int, bool]:
    """Those of the entries that are among the site's changes, and whether each is marked as a retraction."""
    query = select(site_entries.c.log_index, site_entries.c.retracts.is_not(None)).where(
        site_entries.c.site_key == site_key, site_entries.c.log_index.in_(indexes)
    )
    return {index: bool(retracts) for index, retracts in connection.execute(query)}


def count_rows(connection: Connection, table: Table) -> int:
    return connection.execute(select(func.count()).select_from(table)).scalar_one()


def _repair_roll(connection: Connection, log_index: int, values: Mapping[str, Any]) -> None:
    connection.execute(update(rolls).where(rolls.c.log_index == log_index), values)
