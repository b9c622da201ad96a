"""The writes that take something away: erasing text, closing and deleting a room, and admitting a restore."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import BindParameter, bindparam, delete, update

from terning.records.kinds import CloseBody, DeleteBody, EraseBody, RestoreBody
from terning.store.changes import EVERY_SITE
from terning.store.grants import Grant
from terning.store.log import StoredRecord
from terning.store.lookups import Need
from terning.store.outcomes import NO_OUTCOME
from terning.store.roll_writes import mark_changed, needs_for, needs_of
from terning.store.rolls import StoredRoll
from terning.store.room_writes import NEXT_NUMBERS, next_number, revoke, set_room_name
from terning.store.rooms import LOBBY_ROOM, Room, Stage
from terning.store.tables import rolls, room_names, rooms, site_entries, texts, tokens
from terning.store.tallies import DELETE_TALLIES, TallyChanges
from terning.store.transaction import CHAINS, Transaction, Write

_INDEXES: BindParameter[int] = bindparam("indexes", expanding=True)
_UPDATE_TEXTS = update(texts).where(texts.c.log_index.in_(_INDEXES))
_UPDATE_ROLLS = update(rolls).where(rolls.c.log_index.in_(_INDEXES))
_UPDATE_ROOM = update(rooms).where(rooms.c.number == bindparam("room"))
_REVOKE_ALL = update(tokens).where(
    tokens.c.room == bindparam("of_room"), ~tokens.c.revoked | tokens.c.name.is_not(None)
)
_UNLIST = delete(site_entries).where(
    site_entries.c.site_key == bindparam("site"), site_entries.c.log_index.in_(_INDEXES)
)


class Erased(NamedTuple):
    """The `erase` entry, if any roll lost its text, and the numbers that the next roll and grant get."""

    record: StoredRecord | None
    next_seq: int
    next_grant: int


@dataclass(frozen=True)
class EraseText(Write[Erased]):
    """`tallies` takes the rolls' faces out of their players' counts. The room's own counts stay."""

    room: Room
    rolls: Sequence[StoredRoll]
    tallies: TallyChanges
    players: Sequence[Grant]
    room_name: bool

    def needs(self) -> Iterator[Need]:
        yield from ((CHAINS, self.room.number), (NEXT_NUMBERS, tokens.name))
        for roll in self.rolls:
            yield from needs_of(roll)
        yield from needs_for(self.tallies)

    def apply(self, transaction: Transaction) -> Erased:
        last_seq, record = transaction.chain(self.room).last_seq, None
        for roll in self.rolls:
            mark_changed(transaction, roll)
        if self.rolls:
            body = EraseBody.of(transaction.time, sorted(roll.seq for roll in self.rolls))
            record, indexes = transaction.append(self.room, body), [roll.log_index for roll in self.rolls]
            transaction.run(_UPDATE_TEXTS, indexes=indexes, text=None, erased_by=record.log_index)
            transaction.run(_UPDATE_ROLLS, indexes=indexes, player_key=None)
            transaction.tally(self.tallies)
        revoke(transaction, self.players, name=None)
        if self.room_name:
            set_room_name(transaction, self.room, None)
        return Erased(record, last_seq + 1, next_number(transaction, tokens))


@dataclass(frozen=True)
class CloseRoom(Write[bool]):
    """With `idle_since`, only a room unused since then. The result is whether it is closed."""

    room: Room
    idle_since: int | None = None

    def needs(self) -> Iterator[Need]:
        yield CHAINS, self.room.number

    def apply(self, transaction: Transaction) -> bool:
        chain = transaction.chain(self.room)
        if self.idle_since is not None and chain.written_at >= self.idle_since:
            return False
        if chain.stage == Stage.OPEN:
            transaction.append(self.room, CloseBody(transaction.time, chain.last_seq))
            transaction.update_chain(self.room, stage=Stage.CLOSED)
        return True


@dataclass(frozen=True)
class DeleteRoom(Write[StoredRecord]):
    """For a room that is closed and has lost its text."""

    room: Room

    def needs(self) -> Iterator[Need]:
        yield from ((CHAINS, self.room.number), (NEXT_NUMBERS, room_names.name))

    def apply(self, transaction: Transaction) -> StoredRecord:
        record = transaction.append(
            self.room, DeleteBody(transaction.time, transaction.chain(self.room).last_seq)
        )
        transaction.update_chain(self.room, stage=Stage.DELETED)
        transaction.run(_REVOKE_ALL, of_room=self.room.number, revoked=True, name=None)
        transaction.run(_UPDATE_ROOM, room=self.room.number, ref=None, ref_key=None)
        set_room_name(transaction, self.room, None)
        return record


@dataclass(frozen=True)
class FreeRows(Write[None]):
    """Drops what a deleted room's export does not need, for these entries and these tallies."""

    room: Room
    indexes: Sequence[int]
    tally_keys: Sequence[bytes]
    is_last: bool

    def needs(self) -> Iterator[Need]:
        yield CHAINS, self.room.number

    def apply(self, transaction: Transaction) -> None:
        transaction.chain(self.room, even_deleted=True)  # Raises if a restore has lost the room.
        if self.indexes:
            transaction.run(
                _UPDATE_ROLLS, indexes=self.indexes, secret_seed=None, notices=None, size=None, **NO_OUTCOME
            )
        if self.indexes and self.room.site_key:
            transaction.run(_UNLIST, site=self.room.site_key, indexes=self.indexes)
        if self.tally_keys:
            transaction.run(DELETE_TALLIES, keys=self.tally_keys)
        if self.is_last:
            transaction.update_chain(self.room, even_deleted=True, stage=Stage.FREED)


@dataclass(frozen=True)
class AdmitRestore(Write[None]):
    """`last_restored_at` is the time of the newest restore that this node knew of."""

    lost_checkpoint: str | None
    last_restored_at: int

    def needs(self) -> Iterator[Need]:
        yield CHAINS, LOBBY_ROOM.number

    def apply(self, transaction: Transaction) -> None:
        record = transaction.append(LOBBY_ROOM, RestoreBody(transaction.time, self.lost_checkpoint))
        transaction.tell_site(EVERY_SITE, record.log_index)
        transaction.note_restore(
            max(transaction.now, self.last_restored_at + 1, transaction.head.restored_at + 1)
        )
