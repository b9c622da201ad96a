"""The client's public methods. Each hands off to the transport, the checker or the two-step protocol."""

import io
import re
import shutil
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from copy import copy
from dataclasses import replace
from typing import IO, Any, Literal, Self, Unpack, cast, overload
from urllib.parse import parse_qs, urlsplit

import httpx2

from terning.client.checker import Checker, Memory, expect, with_evidence
from terning.client.exceptions import ApiError, CheckError
from terning.client.models import (
    Agreed,
    ChangePage,
    CreatedPlayer,
    CreatedRoom,
    DiceQuery,
    Erasure,
    Event,
    HistoryQuery,
    Player,
    Pledge,
    RerollRequest,
    Roll,
    RollRequest,
    Room,
    RoomChanges,
    SetupQuery,
    SiteErasure,
    StatsQuery,
    ThrownRoll,
    Ticket,
)
from terning.client.transport import Transport, new_idempotency_key, resumable, roll_path, room_path, segment
from terning.client.two_step import TwoStep, bands_in
from terning.dice.bands import spell_band
from terning.tlog.notes import VerifierKey
from terning.verify import Report

_TIMEOUT = httpx2.Timeout(25, connect=5)
# Each event stream holds a connection, so any limit would leave none for a roll.
_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=20)
_MAX_EXPORT_MB = 500
_HISTORY_FILTERS = ("player", "ref", "status", "since", "until")


class Terning:
    """A server, as one token sees it. Threads may share a client.

    Every roll that it returns has been verified, unless `checked` is false. Then a new roll takes one
    request, and the server picks its seed.

    `key` is the log's public key. Without it, the first that the server shows is trusted from then on.
    `memory` keeps that key and each room's newest receipt: give a mapping on disk to keep them between runs.
    `patience` is for how many seconds a request is retried. `http` is for proxies, certificates and such.
    `language` is for the message of a refused notation: "da", "nb" or "en".
    """

    def __init__(
        self,
        server: str,
        *,
        key: str | None = None,
        token: str | None = None,
        memory: MutableMapping[str, str] | None = None,
        patience: float = 30,
        http: httpx2.Client | None = None,
        language: str | None = None,
    ) -> None:
        server = _read_address(server)
        self._owns_http = http is None
        http = http or httpx2.Client(timeout=_TIMEOUT, limits=_LIMITS)
        self._transport = Transport(http, server, _read_token(token), patience, language)
        given_key = None if key is None else VerifierKey.from_pasted(key)
        self._checker = Checker(self._transport, given_key, Memory(server, {} if memory is None else memory))
        self._two_step = TwoStep(self._transport, self._checker)

    def with_token(self, token: str | None) -> Self:
        """A client for another caller, with the same key, memory and connections."""
        other = copy(self)
        other._transport, other._owns_http = replace(self._transport, token=_read_token(token)), False
        other._checker = replace(self._checker, transport=other._transport)
        other._two_step = TwoStep(other._transport, other._checker)
        return other

    def close(self) -> None:
        """Close the connections, if this client made them."""
        if self._owns_http:
            self._transport.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Rolls

    @overload
    def roll(
        self,
        room: str,
        *,
        checked: Literal[True] = True,
        idempotency_key: str | None = None,
        **request: Unpack[RollRequest],
    ) -> ThrownRoll: ...

    @overload
    def roll(
        self, room: str, *, checked: bool, idempotency_key: str | None = None, **request: Unpack[RollRequest]
    ) -> Roll: ...

    def roll(
        self,
        room: str,
        *,
        checked: bool = True,
        idempotency_key: str | None = None,
        **request: Unpack[RollRequest],
    ) -> Roll:
        """Roll dice that the server could not choose, or raise. The lobby's id is "lobby"."""
        if not checked:
            return cast(Roll, self._transport.post_once(room_path(room, "/rolls"), request, idempotency_key))
        return self._two_step.roll(self._two_step.expected_roll(room, request), request, idempotency_key)

    @overload
    def reroll(
        self,
        parent: Roll | str,
        *,
        checked: Literal[True] = True,
        idempotency_key: str | None = None,
        **request: Unpack[RerollRequest],
    ) -> ThrownRoll: ...

    @overload
    def reroll(
        self,
        parent: Roll | str,
        *,
        checked: bool,
        idempotency_key: str | None = None,
        **request: Unpack[RerollRequest],
    ) -> Roll: ...

    def reroll(
        self,
        parent: Roll | str,
        *,
        checked: bool = True,
        idempotency_key: str | None = None,
        **request: Unpack[RerollRequest],
    ) -> Roll:
        """Keep the dice at the positions in `hold`, from 0, and throw the rest."""
        if not checked:
            path = roll_path(parent if isinstance(parent, str) else parent["id"], "/reroll")
            return cast(Roll, self._transport.post_once(path, request, idempotency_key))
        return self._two_step.roll(self._two_step.expected_reroll(parent, request), request, idempotency_key)

    @overload
    def batch(
        self,
        room: str,
        requests: Sequence[RollRequest],
        *,
        checked: Literal[True] = True,
        idempotency_key: str | None = None,
    ) -> Sequence[ThrownRoll]: ...

    @overload
    def batch(
        self, room: str, requests: Sequence[RollRequest], *, checked: bool, idempotency_key: str | None = None
    ) -> Sequence[Roll]: ...

    def batch(
        self,
        room: str,
        requests: Sequence[RollRequest],
        *,
        checked: bool = True,
        idempotency_key: str | None = None,
    ) -> Sequence[Roll]:
        """Make all these rolls, with consecutive numbers, or none. No seed is sent until all are checked."""
        if checked:
            return self._two_step.batch(room, requests, idempotency_key)
        path, key = room_path(room, "/batches"), idempotency_key or new_idempotency_key()
        return resumable(lambda: list(self._transport.post(path, {"rolls": requests}, key)["data"]))

    def ticket(
        self, room: str, *, idempotency_key: str | None = None, **request: Unpack[RollRequest]
    ) -> Ticket:
        """Open a roll that anyone with the ticket's `url` can throw, once and with no token."""
        return self._two_step.ticket(room, request, idempotency_key)

    def throw_ticket(self, ticket: str | Mapping[str, Any]) -> ThrownRoll:
        """Throw the roll behind a ticket, or its link. Whoever made the ticket chose the settings."""
        link = urlsplit((ticket if isinstance(ticket, str) else ticket["url"]).strip())
        seeds = parse_qs(link.fragment).get("seed")
        if not seeds:
            raise ValueError("A ticket's link ends in /r/ID#seed=HEX, and this one has no seed.")
        saved = None if isinstance(ticket, str) else ticket.get("roll")
        return self._two_step.throw_ticket(saved or link.path.rstrip("/").rpartition("/")[2], seeds[0])

    # The two steps apart, for parties who each keep a seed of their own

    def open(
        self,
        room: str,
        *,
        client_commits: Sequence[str],
        idempotency_key: str | None = None,
        **request: Unpack[RollRequest],
    ) -> Roll:
        """Fix a roll's number and settings. Its dice wait for a seed for each commit."""
        expected = self._two_step.expected_roll(room, request)
        return resumable(self._two_step.opener(expected, request, client_commits, idempotency_key))

    def open_reroll(
        self,
        parent: Roll | str,
        *,
        client_commits: Sequence[str],
        idempotency_key: str | None = None,
        **request: Unpack[RerollRequest],
    ) -> Roll:
        """As `open`, for a reroll."""
        expected = self._two_step.expected_reroll(parent, request)
        return resumable(self._two_step.opener(expected, request, client_commits, idempotency_key))

    def pledge(self, roll: Roll | str, *, seed: str, room: str, **agreed: Unpack[Agreed]) -> Pledge:
        """Check that an open roll is in this room, is as agreed, and holds our commit. No seed is sent.

        Save the pledge before you send its seed, and from then on use only the pledge.
        """
        return self._two_step.pledge(roll, seed, room, agreed)

    def send_seed(self, pledge: Pledge) -> Roll:
        """Give up our seed. The roll is done if it was the last, and otherwise still open."""
        return self._two_step.advance(self._two_step.own(pledge), "/seeds", {"client_seed": pledge["seed"]})

    def finish(self, pledge: Pledge, seeds: Sequence[str] | None = None) -> ThrownRoll:
        """Give up all the seeds at once, in the order of their commits. The default is ours alone."""
        return self._two_step.finish(self._two_step.own(pledge), seeds or [pledge["seed"]])

    def result(self, pledge: Pledge) -> Roll:
        """The pledged roll as it now stands. Unlike `get_roll`, it takes no other roll for that id."""
        return self._two_step.advance(pledge)

    def void(self, roll: Roll | str, *, checked: bool = True, idempotency_key: str | None = None) -> Roll:
        """End an open roll for good, so that its `ref` and its parent are free for a roll with new seeds."""
        roll_id = roll if isinstance(roll, str) else roll["id"]
        voided = self._transport.post_once(roll_path(roll_id, "/void"), {}, idempotency_key)
        return self._as_roll(voided, checked, id=segment(roll_id), status="void")

    # Reads

    def check(self, roll: object) -> Roll:
        """Verify a roll that came some other way, such as by webhook, and hold it against the memory.

        Where its `omitted` is "size", `get_roll` has the dice.
        """
        self._checker.check(roll)
        return cast(Roll, roll)

    def get_roll(self, roll_id: str, *, checked: bool = True) -> Roll:
        return self._as_roll(self._transport.get(roll_path(roll_id)), checked, id=segment(roll_id))

    def reveal(self, roll_id: str, *, checked: bool = True) -> Roll:
        """Show a hidden roll, and the earlier throws of its turn, to all and for good."""
        return self._as_roll(
            self._transport.post(roll_path(roll_id, "/reveal")), checked, id=segment(roll_id)
        )

    def proof(self, roll_id: str) -> dict[str, Any]:
        """The roll, with the `checkpoint` and the paths that place it in the log, for `verify`."""
        proof: dict[str, Any] = self._transport.get(roll_path(roll_id, "/proof"))
        self._checker.check_proof(proof, id=segment(roll_id))
        return proof

    def history(self, room: str, *, checked: bool = True, **query: Unpack[HistoryQuery]) -> Iterator[Roll]:
        """All matching rolls, newest first unless `order` is "asc". `limit` is the size of a page."""
        step, previous = (1, query.get("after") or 0) if query.get("order") == "asc" else (-1, None)
        gapless = checked and all(query.get(name) is None for name in _HISTORY_FILTERS)
        for item in self._transport.pages(room_path(room, "/rolls"), query):
            roll = self._as_roll(item, checked, room=segment(room))
            if gapless and previous is not None:
                with with_evidence(roll):
                    expect("the number", roll["seq"], previous + step)
            previous = roll["seq"]
            yield roll

    def events(
        self, room: str, *, after: int | None = None, all: bool = False, checked: bool = True
    ) -> Iterator[Event]:
        """Follow a room through any outage, with nothing missed or doubled, until it is deleted.

        `after` is an event's id, or -1 for the beginning. Without it, events start when the loop does.
        With `all`, there are `erased`, `closed` and `deleted` events too.
        A refusal raises, as when the room becomes members-only or the token is revoked.
        """

        def read(id: int, type: str, data: Any) -> Event:
            if type == "message":
                type, data = "roll", self._as_roll(data, checked, room=segment(room))
            return cast(Event, {"id": id, "type": type, "data": data})

        yield from self._transport.events(room_path(room, "/events"), {"all": all or None}, after, read)

    def changes(
        self, *, after: str | None = None, limit: int | None = None, checked: bool = True
    ) -> ChangePage:
        """One page of all that happened in a site key's rooms. Store its `cursor` for the next `after`."""
        page: ChangePage = self._transport.get("/v1/changes", {"after": after, "limit": limit})
        for change in page["data"]:
            if change["type"].startswith("roll."):
                self._as_roll(change["data"], checked, room=str(change["room"]))
        return page

    @overload
    def export_room(self, room: str) -> bytes: ...

    @overload
    def export_room(self, room: str, *, file: IO[bytes]) -> None: ...

    def export_room(self, room: str, *, file: IO[bytes] | None = None) -> bytes | None:
        """The room's whole signed trail, unchecked, for `verify`. Past 500 MB it needs a `file` to go to."""
        with self._transport.download(room_path(room, "/export")) as export:
            if file is None:
                return _read_export(export)
            shutil.copyfileobj(export, file)
        return None

    def verify_room(self, room: str) -> Report:
        """Verify the room's export, and say which rolls hold none of this client's seeds.

        Raises `ContradictionError` if it lacks the remembered receipt.
        """
        return replace(self._checker, transport=self._transport.waiting_for_quota()).verify_room(
            segment(room)
        )

    def sent_commits(self, room: str) -> dict[str, Any]:
        """For `verify`, the starts of this client's own `commits` in a room, and if some are `forgotten`."""
        return self._checker.memory.commits(segment(room))._asdict()

    # Rooms and players. Nothing here is signed, so these responses are the server's word.

    def create_room(
        self,
        *,
        name: str | None = None,
        ref: str | None = None,
        members_only: bool = False,
        idempotency_key: str | None = None,
    ) -> CreatedRoom:
        """Make a room, and get its owner's token. `ref` is your own id for the game, and takes a site key."""
        body = {"name": name, "ref": ref, "members_only": members_only or None}
        return cast(CreatedRoom, self._transport.post_once("/v1/rooms", body, idempotency_key))

    def get_room(self, room: str) -> Room:
        return cast(Room, self._transport.get(room_path(room)))

    def rooms(self, *, ref: str | None = None) -> Iterator[Room]:
        """A site key's rooms, newest first."""
        return self._transport.pages("/v1/rooms", {"ref": ref})

    def update_room(self, room: str, **changes: Unpack[RoomChanges]) -> Room:
        """Change the fields that are given. A `name` of None takes the name away."""
        return cast(Room, self._transport.patch(room_path(room), changes))

    def close_room(self, room: str) -> Room:
        """Allow no new roll, for good."""
        return cast(Room, self._transport.post(room_path(room, "/close")))

    def delete_room(self, room: str) -> None:
        """Leave nothing of the room but its export. A room that is gone already is no error."""
        try:
            self._transport.delete(room_path(room))
        except ApiError as error:
            if error.status != httpx2.codes.GONE:
                raise

    def erase(
        self, room: str, *, player: str | None = None, roll: str | None = None, all_text: bool = False
    ) -> Erasure:
        """Erase the names, labels, faces and bands of one player, one roll's turn, or the whole room."""
        body = {"player": player, "roll": roll, "all_text": all_text or None}
        return cast(Erasure, self._transport.post_once(room_path(room, "/erase"), body))

    def erase_everywhere(self, *, player: str, dry_run: bool = False) -> SiteErasure:
        """Erase a name in all of a site key's rooms. Two people may share one, so look with `dry_run`."""
        return cast(
            SiteErasure, self._transport.post_once("/v1/erase", {"player": player, "dry_run": dry_run})
        )

    def replace_owner_token(self, room: str, *, idempotency_key: str | None = None) -> dict[str, str]:
        """Stop the owner's token at once. The response has the new `owner_token`, for `with_token`."""
        return cast(
            dict[str, str], self._transport.post_once(room_path(room, "/owner-token"), {}, idempotency_key)
        )

    def add_player(
        self, room: str, *, name: str, may_set_ref: bool = False, idempotency_key: str | None = None
    ) -> CreatedPlayer:
        """Add a player, with a token. With `may_set_ref` they can take any `ref`, an opponent's turn too."""
        body = {"name": name, "may_set_ref": may_set_ref or None}
        return cast(
            CreatedPlayer, self._transport.post_once(room_path(room, "/players"), body, idempotency_key)
        )

    def players(self, room: str) -> list[Player]:
        return list(self._transport.pages(room_path(room, "/players"), {}))

    def get_player(self, room: str, player_id: str) -> Player:
        return cast(Player, self._transport.get(room_path(room, f"/players/{segment(player_id)}")))

    def revoke_player(self, room: str, player_id: str) -> None:
        self._transport.delete(room_path(room, f"/players/{segment(player_id)}"))

    # Odds, statistics, the log and the memory

    def setup(self, *, explain: str | None = None, **query: Unpack[SetupQuery]) -> dict[str, Any]:
        """What a notation means, with a link that shares it. `explain` is a language to say it in."""
        return cast(
            dict[str, Any], self._transport.get("/v1/setup", {**_as_query(query), "explain": explain})
        )

    def odds(self, **query: Unpack[DiceQuery]) -> dict[str, Any]:
        return cast(dict[str, Any], self._transport.get("/v1/odds", _as_query(query)))

    def stats(self, room: str, *, players: bool = False, **query: Unpack[StatsQuery]) -> dict[str, Any]:
        """How often each face has come up and how lucky that was. `players` adds who has rolled."""
        wanted = {**query, "players": players or None}
        return cast(dict[str, Any], self._transport.get(room_path(room, "/stats"), wanted))

    def site_stats(self, **query: Unpack[StatsQuery]) -> dict[str, Any]:
        """The same over all of the site key's rooms."""
        return cast(dict[str, Any], self._transport.get("/v1/stats", query))

    def log(self) -> dict[str, Any]:
        """The log's name, size, keys and checkpoint, as the server tells them."""
        return cast(dict[str, Any], self._transport.get("/v1/log"))

    def log_key(self) -> str:
        """The key that this client checks with."""
        return self._checker.key.encode()

    def forget(self, room: str) -> None:
        """Take the room's history as it now stands, after a `ContradictionError`."""
        self._checker.memory.forget_room(self._checker.key, segment(room))

    def forget_key(self) -> None:
        """Trust the next key that the server shows. A given key stays, and so do the receipts."""
        self._checker.memory.forget_key()

    def _as_roll(self, roll: Any, checked: bool, **asked: str) -> Roll:
        if checked:
            self._checker.check(roll, **asked)
        return cast(Roll, roll)


def _read_export(export: IO[bytes]) -> bytes:
    kept = io.BytesIO()
    while chunk := export.read(1 << 20):
        kept.write(chunk)
        if kept.tell() > _MAX_EXPORT_MB * 10**6:
            raise CheckError(f"The export is larger than {_MAX_EXPORT_MB} MB. Give export_room() a `file`.")
    return kept.getvalue()


def _read_address(server: str) -> str:
    address = server.strip().rstrip("/")
    if not re.fullmatch(r"(?i)https?://[^\s?#]+", address):
        raise ValueError("The server's address starts with https:// or http://, and has no ? or #.")
    return address


def _read_token(token: str | None) -> str | None:
    """Trim and check a token, since the HTTP library's complaint about a bad one would quote it."""
    if token and not re.fullmatch(r"\s*[!-~]+\s*", token):
        raise ValueError("A token is one word of ASCII, with no 'Bearer' before it.")
    return token.strip() if token else None


def _as_query(query: DiceQuery) -> dict[str, Any]:
    return {**query, "bands": list(map(spell_band, bands_in(query)))}
