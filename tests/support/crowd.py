"""Players who roll without pause, and retry as a careful site would, while a test breaks things."""

import itertools
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import requests

from terning.tlog.notes import note_text
from tests.support.client import Client
from tests.support.commands import invoke
from tests.support.mirror import Mirror
from tests.support.programs import eventually
from tests.support.two_step import commits, new_seeds


class Crowd:
    """Each roll has its idempotency key as its label. A retry goes to the next node."""

    def __init__(self, *nodes, players=6, site=None):
        self.owner = (site or nodes[0].client).new_room()
        self.acknowledged = {}
        self.failures = Counter()
        self._nodes = nodes
        self._keys = map(str, itertools.count())
        self._done = threading.Event()
        self._abandoned = threading.Event()
        self._pool = ThreadPoolExecutor(players)
        self._players = [self._pool.submit(self._play) for _ in range(players)]

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        """Each player first sees its last roll through."""
        self._done.set()
        try:
            if not failure:
                for player in self._players:
                    player.result(120)
        finally:
            self._abandoned.set()
            self._pool.shutdown(wait=False)

    def wait_for(self, rolls):
        goal = len(self.acknowledged) + rolls
        eventually(lambda: self._raise_any_failure() or len(self.acknowledged) >= goal, f"{rolls} more rolls")

    def assert_nothing_lost(self):
        node = self._nodes[0]
        history = self.owner.on(node).history()
        assert [roll["seq"] for roll in history] == list(range(1, len(self.acknowledged) + 1))
        assert {roll["label"]: _lasting(roll) for roll in history} == {
            key: _lasting(roll) for key, roll in self.acknowledged.items()
        }
        invoke(node, "audit")
        for each in self._nodes:
            assert "does not extend" not in each.log

    def _raise_any_failure(self):
        for player in self._players:
            if player.done():
                player.result()

    def _play(self):
        nodes = itertools.cycle(self._nodes)
        with suppress(_AbandonedError):
            while not self._done.is_set():
                self._move(next(self._keys), partial(self._post, nodes))

    def _move(self, key, post):
        self.acknowledged[key] = post(self.owner, f"{self.owner.path}/rolls", key, notation="3d6", label=key)

    def _post(self, nodes, client, path, key, **body):
        """The answer, after as many tries as it takes."""
        while not self._abandoned.is_set():
            try:
                response = Client(next(nodes).url, client.token).post(path, key=key, **body)
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                self.failures["cut off"] += 1
            else:
                if response.status_code != 503:
                    assert response.ok, response.text
                    self.failures["replayed"] += "Idempotent-Replayed" in response.headers
                    return response.json()
                assert response.headers["Retry-After"]
                self.failures[503] += 1
            time.sleep(0.05)
        raise _AbandonedError


class SiteCrowd(Crowd):
    """A site's players, who also roll batches, give seeds one at a time, void rolls and close rooms."""

    def __init__(self, site, *nodes):
        self.site, self.closed_rooms = site, set()
        super().__init__(*nodes, site=site)

    def assert_all_was_delivered(self, receiver):
        """`receiver` has had the site's webhook from the start."""
        changes = Mirror(self.site).catch_up(self._nodes[0], limit=1000).changes
        assert [change["id"] for change in receiver.wait_for(len(changes))] == [
            change["id"] for change in changes
        ]
        closings = [change["room"] for change in changes if change["type"] == "room.closed"]
        assert sorted(closings) == sorted(self.closed_rooms)
        two_step = sum("seeds" in roll for roll in self.acknowledged.values())
        voids = sum(roll["status"] == "void" for roll in self.acknowledged.values())
        assert voids > 0
        assert len(changes) == len(self.acknowledged) + 2 * two_step + voids + len(closings)
        return len(changes)

    def _move(self, key, post):
        (super()._move, self._batch, self._seeds, self._void, self._close)[int(key) % 5](key, post)

    def _batch(self, key, post):
        rolls = [{"notation": "3d6", "label": f"{key}.{part}", "ref": f"{key}.{part}"} for part in range(3)]
        made = post(self.site, f"{self.owner.path}/batches", key, rolls=rolls)["data"]
        assert [roll["seq"] - made[0]["seq"] for roll in made] == [0, 1, 2]
        self.acknowledged.update((roll["label"], roll) for roll in made)

    def _seeds(self, key, post):
        seeds = new_seeds(2)
        roll = post(
            self.site,
            f"{self.owner.path}/rolls",
            key,
            notation="3d6",
            label=key,
            client_commits=commits(seeds),
        )
        for seed in seeds:
            roll = post(self.site, f"/v1/rolls/{roll['id']}/seeds", None, client_seed=seed)
        self.acknowledged[key] = roll

    def _void(self, key, post):
        request = {"notation": "3d6", "label": key, "ref": key, "client_commits": commits(new_seeds())}
        roll = post(self.site, f"{self.owner.path}/rolls", key, **request)
        self.acknowledged[key] = post(self.site, f"/v1/rolls/{roll['id']}/void", None)

    def _close(self, key, post):
        room = post(self.site, "/v1/rooms", key, ref=key)["id"]
        assert post(self.site, f"/v1/rooms/{room}/close", None)["closed"]
        self.closed_rooms.add(room)


class _AbandonedError(Exception):
    pass


def _lasting(roll):
    """Links differ from node to node, and signatures from key to key."""
    kept = {field: value for field, value in roll.items() if not field.endswith("url")}
    for field in kept.keys() & {"records", "seeds"}:
        kept[field] = [record | {"receipt": note_text(record["receipt"])} for record in kept[field]]
    return kept
