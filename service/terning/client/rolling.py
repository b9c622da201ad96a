"""Rolling in one call: both steps, with a seed that is used once and never leaves it unchecked."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Literal, Unpack, cast, overload

from terning.client.agreement import Expected
from terning.client.checking import blaming, expect
from terning.client.exceptions import CheckError
from terning.client.models import Pledge, RerollRequest, Roll, RollRequest, ThrownRoll, Ticket
from terning.client.seeds import commit_to, new_seed
from terning.client.steps import StepCalls, id_of, with_commits
from terning.client.transport import new_idempotency_key, resumable, roll_path, room_path, segment


class RollingCalls(StepCalls):
    """With `checked` false, a roll takes one request, the server picks its seed, and nothing is verified."""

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
        path = room_path(room, "/rolls")
        if not checked:
            return cast(Roll, self._transport.post_once(path, request, idempotency_key))
        return self._in_two_steps(path, request, self._expected_roll(room, request), idempotency_key)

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
        path = roll_path(id_of(parent), "/reroll")
        if not checked:
            return cast(Roll, self._transport.post_once(path, request, idempotency_key))
        return self._in_two_steps(path, request, self._expected_reroll(parent, request), idempotency_key)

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
        path, key = room_path(room, "/batches"), idempotency_key or new_idempotency_key()
        if not checked:
            return resumable(lambda: list(self._transport.post(path, {"rolls": requests}, key)["data"]))
        expected = [self._expected_roll(room, request) for request in requests]
        seeds = [new_seed() for _ in requests]
        bodies = [with_commits(one, [commit_to(seed)]) for one, seed in zip(requests, seeds, strict=True)]
        known = self._known_before(segment(room), idempotency_key)

        @cache
        def pledges() -> list[Pledge]:
            rolls = self._transport.post(path, {"rolls": bodies}, key).get("data")
            if not isinstance(rolls, list) or len(rolls) != len(requests):
                raise CheckError(f"The answer does not hold the {len(requests)} rolls that were asked for.")
            before = known()
            for place, roll in enumerate(rolls):
                self._check_open(roll, expected[place], bodies[place]["client_commits"], before)
                with blaming(roll):
                    expect("the number", roll["seq"], rolls[0]["seq"] + place)
            return [{"roll": roll, "seed": seed} for roll, seed in zip(rolls, seeds, strict=True)]

        return resumable(lambda: self._finish_all(pledges()))

    def ticket(
        self, room: str, *, idempotency_key: str | None = None, **request: Unpack[RollRequest]
    ) -> Ticket:
        """Open a roll that anyone with the ticket's `url` can throw, once and with no token."""
        seed, expected = new_seed(), self._expected_roll(room, request)
        opening = self._opening(
            room_path(room, "/rolls"), request, expected, [commit_to(seed)], idempotency_key
        )

        def issue() -> Ticket:
            roll = opening()
            return {"url": f"{roll['url']}#seed={seed}", "roll": roll, "seed": seed}

        return resumable(issue)

    def _in_two_steps(
        self, path: str, request: Mapping[str, Any], expected: Expected, idempotency_key: str | None
    ) -> ThrownRoll:
        seed = new_seed()
        # Once the seed may be out, a resumed roll must not ask for another opening: the server could pick it.
        opening = cache(self._opening(path, request, expected, [commit_to(seed)], idempotency_key))
        return resumable(lambda: self.finish({"roll": opening(), "seed": seed}))
