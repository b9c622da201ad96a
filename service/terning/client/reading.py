"""Reading rolls: one, a room's history, its live events, a site's changes, and the whole signed trail."""

import logging
import time
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Any, Unpack, cast

import httpx2
import orjson

from terning.client.checking import Checker, blaming, expect
from terning.client.exceptions import ApiError, CheckError
from terning.client.memory import contradiction
from terning.client.models import ChangePage, Event, HistoryQuery, Roll
from terning.client.transport import Transport, backoff, roll_path, room_path, segment
from terning.records.strict_json import read_values
from terning.tlog.notes import note_text
from terning.verify import Report, Verdict, verify

_FILTERS = ("player", "ref", "status", "since", "until")
# A listed roll has at most 1,000 dice, but shows all that was thrown for them.
_MAX_EVENT_BYTES = 64 << 20

_log = logging.getLogger("terning.client")


class ReadingCalls:
    """Every roll that these return has been verified, unless `checked` is false."""

    _transport: Transport
    _checker: Checker

    def check(self, roll: object) -> Roll:
        """Verify a roll that came some other way, such as by webhook, and hold it against the memory."""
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
        gapless = checked and all(query.get(name) is None for name in _FILTERS)
        for answer in self._transport.pages(room_path(room, "/rolls"), query):
            roll = self._as_roll(answer, checked, room=segment(room))
            if gapless and previous is not None:
                with blaming(roll):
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
        failures = 0
        while True:
            try:
                query = {"last_event_id": after, "all": all or None}
                with self._transport.stream(room_path(room, "/events"), query) as response:
                    for sent in httpx2.EventSource(response, _MAX_EVENT_BYTES):
                        if sent.data:  # The first has only an id, to resume from.
                            yield self._event(sent, room, checked)
                        after, failures = _event_id(sent), 0
                        if sent.event == "deleted":
                            return
            except ApiError as error:
                if not error.passing:
                    raise
                _log.warning("Events broke off, and will resume. %s", error)
                time.sleep(error.retry_after)
            failures += 1
            time.sleep(backoff(failures))

    def changes(
        self, *, after: str | None = None, limit: int | None = None, checked: bool = True
    ) -> ChangePage:
        """One page of all that happened in a site key's rooms. Store its `cursor` for the next `after`."""
        page: ChangePage = self._transport.get("/v1/changes", {"after": after, "limit": limit})
        for change in page["data"]:
            if change["type"].startswith("roll."):
                self._as_roll(change["data"], checked, room=str(change["room"]))
        return page

    def export_room(self, room: str) -> bytes:
        """The room's whole signed trail, unchecked, to save or to give to `verify`."""
        with self._transport.stream(room_path(room, "/export")) as response:
            return response.read()

    def verify_room(self, room: str) -> Report:
        """Verify the room's export. Raises `ContradictionError` if it lacks the remembered receipt."""
        room = segment(room)
        remembered = self._checker.newest_receipt(room)
        with TemporaryFile("w+", encoding="utf-8") as file:
            with self._transport.stream(room_path(room, "/export")) as response:
                file.writelines(response.iter_text())
            file.seek(0)
            report = verify(file, key=self._checker.key)
            if report.verdict is not Verdict.VERIFIED:
                self._checker.check_key()
                return report
            expect("the room", report.room, room)
            file.seek(0)
            entries = (note_text(line.get("receipt", "")) for line in read_values(file))
            if remembered and note_text(remembered) not in entries:
                raise contradiction(room, remembered)
        return report

    def _as_roll(self, answer: Any, checked: bool, **asked: str) -> Roll:
        if checked:
            self._checker.check(answer, **asked)
        return cast(Roll, answer)

    def _event(self, sent: httpx2.ServerSentEvent, room: str, checked: bool) -> Event:
        try:
            data = orjson.loads(sent.data)
        except orjson.JSONDecodeError:
            raise CheckError("An event's data is not JSON.") from None
        if sent.event == "message":
            return {
                "id": _event_id(sent),
                "type": "roll",
                "data": self._as_roll(data, checked, room=segment(room)),
            }
        return cast(Event, {"id": _event_id(sent), "type": sent.event, "data": data})


def _event_id(sent: httpx2.ServerSentEvent) -> int:
    try:
        return int(sent.id)
    except ValueError:
        raise CheckError("An event has no id to resume from.") from None
