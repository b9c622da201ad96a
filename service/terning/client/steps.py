"""The steps of a two-step roll, for parties who each keep a seed of their own."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Unpack, cast
from urllib.parse import parse_qs, urlsplit

from terning.client.agreement import Expected, open_body
from terning.client.checking import blaming, expect
from terning.client.exceptions import CheckError, TranslatedNotationError
from terning.client.memory import contradiction, entry_of
from terning.client.models import Agreed, Pledge, RerollRequest, Roll, RollRequest, ThrownRoll
from terning.client.reading import ReadingCalls
from terning.client.seeds import commit_to
from terning.client.transport import new_idempotency_key, resumable, roll_path, room_path, segment
from terning.dice import NotationError
from terning.verify import CheckedRoll

_FINISHED_AT_ONCE = 6


class StepCalls(ReadingCalls):
    def open(
        self,
        room: str,
        *,
        client_commits: Sequence[str],
        idempotency_key: str | None = None,
        **request: Unpack[RollRequest],
    ) -> Roll:
        """Fix a roll's number and settings. Its dice wait for a seed for each commit."""
        expected = self._expected_roll(room, request)
        path = room_path(room, "/rolls")
        return resumable(self._opening(path, request, expected, client_commits, idempotency_key))

    def open_reroll(
        self,
        parent: Roll | str,
        *,
        client_commits: Sequence[str],
        idempotency_key: str | None = None,
        **request: Unpack[RerollRequest],
    ) -> Roll:
        expected = self._expected_reroll(parent, request)
        path = roll_path(id_of(parent), "/reroll")
        return resumable(self._opening(path, request, expected, client_commits, idempotency_key))

    def pledge(self, roll: Roll | str, *, seed: str, room: str, **agreed: Unpack[Agreed]) -> Pledge:
        """Check that an open roll is in this room, is as agreed, and holds our commit. No seed is sent.

        Save the pledge before you send its seed, and from then on use only the pledge.
        """
        reroll = "parent" in agreed
        known = {"parent", "client_commits", *(RerollRequest if reroll else RollRequest).__optional_keys__}
        if unknown := agreed.keys() - known:  # It would pass for agreed, and never be checked.
            raise TypeError(f"A {'reroll' if reroll else 'roll'} has no {', '.join(sorted(unknown))}.")
        if reroll:
            expected = self._expected_reroll(agreed["parent"], cast(RerollRequest, agreed))
        else:
            expected = self._expected_roll(room, agreed)
        roll, _ = self._at_hand(roll)
        with blaming(roll):
            expect("room", roll["room"], segment(room))
            opened = self._check_open(roll, expected, agreed.get("client_commits"))
            return self._bind(roll, opened, seed)

    def send_seed(self, pledge: Pledge) -> Roll:
        """Give up our seed. The roll is done if it was the last, and otherwise still open."""
        return self._follow(pledge, "/seeds", {"client_seed": pledge["seed"]})

    def finish(self, pledge: Pledge, seeds: Sequence[str] | None = None) -> ThrownRoll:
        """Give up all the seeds at once, in the order of their commits. The default is ours alone."""
        body = {"client_seeds": list(seeds or [pledge["seed"]])}
        return resumable(lambda: _thrown(self._follow(pledge, "/finish", body)))

    def result(self, pledge: Pledge) -> Roll:
        """The pledged roll as it now stands. Unlike `get_roll`, it takes no other roll for that id."""
        return self._follow(pledge, "", None)

    def throw_ticket(self, ticket: str | Mapping[str, Any]) -> ThrownRoll:
        """Throw the roll behind a ticket, or its link. Whoever made the ticket chose the settings."""
        link = urlsplit((ticket if isinstance(ticket, str) else ticket["url"]).strip())
        seeds = parse_qs(link.fragment).get("seed")
        if not seeds:
            raise ValueError("A ticket's link ends in /r/ID#seed=HEX, and this one has no seed.")
        roll, checked = self._at_hand(link.path.rstrip("/").rpartition("/")[2])
        with blaming(roll):
            pledge = self._bind(roll, checked, seeds[0])
        return self.finish(pledge)

    def _opening(
        self,
        path: str,
        request: Mapping[str, Any],
        expected: Expected,
        commits: Sequence[str],
        idempotency_key: str | None,
    ) -> Callable[[], Roll]:
        """The first step, as a function that opens one roll however often it is called."""
        body, key = with_commits(request, commits), idempotency_key or new_idempotency_key()
        known = self._known_before(expected.room, idempotency_key)

        def attempt() -> Roll:
            roll: Roll = self._transport.post(path, body, key)
            self._check_open(roll, expected, commits, known())
            return roll

        return attempt

    def _known_before(self, room: str, idempotency_key: str | None) -> Callable[[], str | None]:
        """A receipt that a roll asked for now must come after, unless the room is forgotten in between.

        A caller's own key may replay an old roll.
        """
        receipt = None if idempotency_key else self._checker.newest_receipt(room)
        return lambda: receipt if receipt and self._checker.newest_receipt(room) else None

    def _check_open(
        self, roll: object, expected: Expected, commits: Sequence[str] | None, known: str | None = None
    ) -> CheckedRoll:
        opened = self._checker.check(roll, room=expected.room)
        with blaming(roll):
            expected.check(opened)
            if commits is not None:
                asked = [commit.strip().lower() for commit in commits]
                expect("commits", list(open_body(opened).client_commits), asked)
            if known and opened.records[0].entry.index <= entry_of(known).index:
                raise contradiction(expected.room, known)
        return opened

    def _bind(self, roll: Roll, opened: CheckedRoll, seed: str) -> Pledge:
        commit = commit_to(seed)
        if commit not in open_body(opened).client_commits:
            raise CheckError("The roll does not hold the commit to this seed.")
        self._checker.memory.bind_commit(commit, opened.records[0].leaf)
        return {"roll": roll, "seed": seed}

    def _follow(self, pledge: Pledge, action: str, body: Mapping[str, Any] | None) -> Roll:
        path = roll_path(pledge["roll"]["id"], action)

        def attempt() -> Roll:
            roll: Roll = self._transport.get(path) if body is None else self._transport.post(path, body)
            self._hold_to_pledges([roll], [pledge])
            return roll

        return resumable(attempt)

    def _finish_all(self, pledges: Sequence[Pledge]) -> list[ThrownRoll]:
        """Only the requests leave the caller's thread, since a memory such as a shelf may be tied to it."""

        def send(pledge: Pledge) -> Any:
            path = roll_path(pledge["roll"]["id"], "/finish")
            return self._transport.post(path, {"client_seeds": [pledge["seed"]]})

        with ThreadPoolExecutor(_FINISHED_AT_ONCE) as pool:
            rolls = list(pool.map(send, pledges))
        self._hold_to_pledges(rolls, pledges)
        return [_thrown(roll) for roll in rolls]

    def _hold_to_pledges(self, rolls: Sequence[Roll], pledges: Sequence[Pledge]) -> None:
        """The pledges are of one room."""
        room = pledges[0]["roll"]["room"]
        checked = self._checker.check_all(rolls, room=room)
        for roll, answered, pledge in zip(rolls, checked, pledges, strict=True):
            pledged = pledge["roll"]["records"][0]["receipt"]
            with blaming(roll):
                if answered.records[0].entry != entry_of(pledged):
                    raise contradiction(room, pledged)

    def _at_hand(self, roll: Roll | str) -> tuple[Roll, CheckedRoll]:
        """A roll that the caller has is not fetched again, or the server could show another."""
        if not isinstance(roll, str):
            return roll, self._checker.check(roll)
        fetched = self._transport.get(roll_path(roll))
        return fetched, self._checker.check(fetched, id=segment(roll))

    def _expected_roll(self, room: str, request: RollRequest) -> Expected:
        try:
            return Expected.of_roll(segment(room), request)
        except NotationError as error:
            if language := self._transport.language:
                raise TranslatedNotationError.of(error, language) from None
            raise

    def _expected_reroll(self, parent: Roll | str, request: RerollRequest) -> Expected:
        roll, checked = self._at_hand(parent)
        with blaming(roll):
            return Expected.of_reroll(roll["room"], checked, roll["hidden"], request)


def id_of(roll: Roll | str) -> str:
    return roll if isinstance(roll, str) else roll["id"]


def with_commits(request: Mapping[str, Any], commits: Sequence[str]) -> dict[str, Any]:
    if "client_commits" in request:
        raise TypeError("This call makes its own commit. To give `client_commits`, call open().")
    return {**request, "client_commits": list(commits)}


def _thrown(roll: Roll) -> ThrownRoll:
    if roll["omitted"] is not None:
        with blaming(roll):
            raise CheckError("The server has the seeds, and yet does not show the dice.")
    return roll
