"""The client itself, which puts the groups of calls together."""

import re
from collections.abc import MutableMapping
from copy import copy
from dataclasses import replace
from typing import Any, Self, Unpack, cast

import httpx2

from terning.client.checking import Checker
from terning.client.memory import Memory
from terning.client.models import DiceQuery, SetupQuery
from terning.client.rolling import RollingCalls
from terning.client.rooms import RoomCalls
from terning.client.transport import Transport, room_path, segment
from terning.tlog.notes import VerifierKey

# A quiet event stream sends a comment every 15 seconds.
_TIMEOUT = httpx2.Timeout(25, connect=5)


class Terning(RollingCalls, RoomCalls):
    """A server, as one token sees it. Threads may share a client.

    `key` is the log's verifier key. Without it, the first that the server shows is trusted from then on.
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
        http = http or httpx2.Client(timeout=_TIMEOUT)
        self._transport = Transport(http, server, _read_token(token), patience, language)
        given_key = None if key is None else VerifierKey.from_pasted(key)
        self._checker = Checker(self._transport, given_key, Memory(server, {} if memory is None else memory))

    def with_token(self, token: str | None) -> Self:
        """A client for another caller, with the same key, memory and connections."""
        other = copy(self)
        other._transport, other._owns_http = replace(self._transport, token=_read_token(token)), False
        other._checker = replace(self._checker, transport=other._transport)
        return other

    def close(self) -> None:
        """Close the connections, if this client made them."""
        if self._owns_http:
            self._transport.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def setup(self, *, explain: str | None = None, **query: Unpack[SetupQuery]) -> dict[str, Any]:
        """What a notation means, with a link that shares it. `explain` is a language to say it in."""
        return cast(dict[str, Any], self._transport.get("/v1/setup", {**query, "explain": explain}))

    def odds(self, **query: Unpack[DiceQuery]) -> dict[str, Any]:
        return cast(dict[str, Any], self._transport.get("/v1/odds", query))

    def stats(
        self, room: str, *, player: str | None = None, sides: int | None = None, players: bool = False
    ) -> dict[str, Any]:
        """How often each face has come up, and with `players` the names that have rolled."""
        query = {"player": player, "sides": sides, "players": players or None}
        return cast(dict[str, Any], self._transport.get(room_path(room, "/stats"), query))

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
        """Trust the next key that the server shows. A key that the client was given stays."""
        self._checker.memory.forget_key()


def _read_address(server: str) -> str:
    address = server.strip().rstrip("/")
    if not re.fullmatch(r"(?i)https?://[^\s?#]+", address):
        raise ValueError("The server's address starts with https:// or http://, and has no ? or #.")
    return address


def _read_token(token: str | None) -> str | None:
    """Checked here, since the HTTP library's complaint would quote the token."""
    if token and not re.fullmatch(r"\s*[!-~]+\s*", token):
        raise ValueError("A token is one word of ASCII, with no 'Bearer' before it.")
    return token.strip() if token else None
