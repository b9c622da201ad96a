"""All that has happened in a site's rooms, oldest first, for the feed and for webhooks."""

import hmac
import struct
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import orjson
from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    Subquery,
    bindparam,
    case,
    func,
    select,
    true,
    union_all,
)

from terning.core import pricing
from terning.core.access import require_site_key
from terning.core.callers import Caller, identify_operator
from terning.core.service import Service
from terning.db.tables import chains, entries, rolls, rooms, site_entries
from terning.errors import ConflictError, InvalidError
from terning.ledger.chains import DELETED_STAGES
from terning.ledger.keys import Secrets
from terning.ledger.log import StoredRecord, read_leaf, read_records
from terning.records.kinds.body import Body
from terning.rolls.filters import take_up_to_size
from terning.rolls.history import MAX_PAGE_SIZE
from terning.rolls.show import ShownRoll, redact
from terning.rolls.stored import StoredRoll, read_rolls_at
from terning.tlog.merkle import HASH_SIZE

# In `site_entries`, the site of the entries that every site is told of.
EVERY_SITE = ""
# Stands for an index before the log's first.
START = -1

# A webhook's page is held for as long as its receiver takes, and is read anew after each failure.
_WEBHOOK_CHANGES, _WEBHOOK_SIZE = 32, 20_000

_LAYOUT = struct.Struct(">qq32s")
_TAG_BYTES = 12


class Cursor(NamedTuple):
    """A site's place in its changes, which holds for as long as the log has `leaf`.

    `after` is the last entry listed. A page shows rolls as they now stand, so `newest` is the last entry that
    shaped any page so far, and `leaf` is its hash.
    """

    after: int = START
    newest: int = START
    leaf: bytes = b""

    def encode(self, secrets: Secrets, site_key: str) -> str:
        packed = _LAYOUT.pack(*self)
        return urlsafe_b64encode(_tag(secrets, site_key, packed) + packed).decode()

    @classmethod
    def decode(cls, secrets: Secrets, site_key: str, text: str) -> Self:
        try:
            given = urlsafe_b64decode(text)
            tag, packed = given[:_TAG_BYTES], given[_TAG_BYTES:]
            cursor = cls(*_LAYOUT.unpack(packed))
        except (ValueError, struct.error):
            raise InvalidError(
                "after", "This is not a cursor. Give an earlier page's whole `cursor`, or none to start."
            ) from None
        if not hmac.compare_digest(tag, _tag(secrets, site_key, packed)):
            raise InvalidError("after", "This cursor is another site key's or server's, or has been altered.")
        return cursor


def _tag(secrets: Secrets, site_key: str, packed: bytes) -> bytes:
    return secrets.derive("cursor", site_key, packed.hex())[:_TAG_BYTES]


class SiteEntry(NamedTuple):
    """An entry, before anything large about it is read. `roll_index` is that of its roll's first entry."""

    log_index: int
    leaf: bytes
    room_id: str
    roll_index: int | None
    size: int
    is_deleted: bool
    """Whether its room has been deleted, by a later entry."""


class SiteChange(NamedTuple):
    """An entry, with its roll as it now stands, or with its body if it is about no one roll."""

    entry: SiteEntry
    time: str
    about: ShownRoll | Body


class ChangePage(NamedTuple):
    """The changes up to the index `reached`. A deleted room's are left out, so it may be empty."""

    changes: list[SiteChange]
    reached: int
    has_more: bool


def read_feed(service: Service, caller: Caller, after: str | None, limit: int) -> tuple[ChangePage, str]:
    """A page of the caller's changes, and the cursor that leads on from it."""
    site_key = require_site_key(caller, "Listing changes")
    cursor = Cursor.decode(service.secrets, site_key, after) if after else Cursor()
    _check_still_true(service, cursor)
    page = _read_page(service, caller, site_key, cursor.after, limit, MAX_PAGE_SIZE)
    if page.reached > cursor.after:
        with service.database.read() as connection:
            # Read after the page, so that it covers whatever was erased from the page or left out of it.
            retraction = connection.execute(_NEWEST_RETRACTION, {"site_key": site_key}).scalar_one()
            newest = max(cursor.newest, page.reached, retraction, *_indexes_shown(page.changes))
            cursor = Cursor(page.reached, newest, read_leaf(connection, newest))
    return page, cursor.encode(service.secrets, site_key)


def read_for_webhook(service: Service, site_key: str, after: int) -> ChangePage:
    """A short page of a site's changes. It costs the site no points, since the operator asked for it."""
    operator = identify_operator(service)
    try:
        return _read_page(service, operator, site_key, after, _WEBHOOK_CHANGES, _WEBHOOK_SIZE)
    finally:
        operator.memory.release()


def _read_page(
    service: Service, caller: Caller, site_key: str, after: int, limit: int, size: int
) -> ChangePage:
    """The changes that follow the index `after`: `limit` of them, or fewer once they pass `size` bytes."""
    with service.database.read() as connection:
        following = _read_site_entries(connection, site_key, after, limit + 1)
    listed = take_up_to_size(following[:limit], size)
    caller.pay(pricing.of_reading(len(listed), sum(entry.size for entry in listed)))
    wanted = [entry for entry in listed if not entry.is_deleted]
    with service.database.read() as connection:
        rolls = read_rolls_at(connection, {each.roll_index for each in wanted if each.roll_index is not None})
        records = read_records(connection, [each.log_index for each in wanted if each.roll_index is None])
    changes = list(_as_changes(caller, wanted, rolls, records))
    return ChangePage(changes, listed[-1].log_index if listed else after, len(following) > len(listed))


def _as_changes(
    caller: Caller,
    entries: Sequence[SiteEntry],
    rolls: Mapping[int, StoredRoll],
    records: Mapping[int, StoredRecord],
) -> Iterator[SiteChange]:
    for entry in entries:
        if entry.roll_index is None:
            record = records[entry.log_index]
            about: ShownRoll | Body = record.read_body()
        else:
            roll = rolls[entry.roll_index]
            if roll.in_deleted_room:  # Since the entries were listed.
                continue
            [record] = (each for each in (*roll.records, *roll.seeds) if each.log_index == entry.log_index)
            about = redact(caller, roll)
        yield SiteChange(entry, orjson.loads(record.body or "")["time"], about)


def _indexes_shown(changes: Sequence[SiteChange]) -> Iterator[int]:
    for _entry, _time, about in changes:
        if not isinstance(about, Body):
            yield from (record.log_index for record in (*about.records, *about.seeds))


def _check_still_true(service: Service, cursor: Cursor) -> None:
    with service.database.read() as connection:
        if cursor.newest != START and read_leaf(connection, cursor.newest) != cursor.leaf:
            raise ConflictError(
                "The server was restored from a backup, and has lost changes that this cursor had seen. "
                "Discard what the feed has told you, and start again with no `after`."
            )


def newest_retraction(site_key: ColumnElement[str]) -> ColumnElement[int]:
    """The index of the site's last `erase` or `delete`. What was read before that entry may be gone now."""
    newest = select(func.max(site_entries.c.log_index)).where(
        site_entries.c.site_key == site_key, site_entries.c.retracts == true()
    )
    return func.coalesce(newest.scalar_subquery(), START)


def _next_indexes() -> Subquery:
    """The indexes of a page. Each limit comes before the merge, so that no planner reads on past it."""
    limit, index = bindparam("limit", type_=Integer), site_entries.c.log_index
    parts = (
        select(index)
        .where(site_entries.c.site_key == site_key, index > bindparam("after"))
        .order_by(index)
        .limit(limit)
        .subquery()
        .select()
        for site_key in (bindparam("site_key", type_=site_entries.c.site_key.type), EVERY_SITE)
    )
    return union_all(*parts).order_by(index.name).limit(limit).subquery()


_page = _next_indexes()
_SITE_ENTRIES = (
    select(entries.c.log_index, entries.c.nodes, rooms.c.id, rolls.c.log_index)
    .add_columns(case((entries.c.seq == 0, func.length(entries.c.body)), else_=rolls.c.size))
    .add_columns(chains.c.stage, chains.c.head)
    .join_from(_page, entries, entries.c.log_index == _page.c.log_index)
    .join(rooms, rooms.c.number == entries.c.room)
    .join(chains, chains.c.room == entries.c.room)
    .outerjoin(rolls, (rolls.c.room == entries.c.room) & (rolls.c.seq == entries.c.seq))
    .order_by(_page.c.log_index)
)
_NEWEST_RETRACTION = select(newest_retraction(bindparam("site_key")))


def _read_site_entries(connection: Connection, site_key: str, after: int, limit: int) -> list[SiteEntry]:
    rows = connection.execute(_SITE_ENTRIES, {"site_key": site_key, "after": after, "limit": limit})
    found = []
    for index, nodes, room_id, roll_index, size, stage, chain_head in rows:
        leaf = nodes[:HASH_SIZE]
        is_deleted = stage in DELETED_STAGES and leaf.hex() != chain_head
        found.append(SiteEntry(index, leaf, room_id, roll_index, 0 if is_deleted else size or 0, is_deleted))
    return found
