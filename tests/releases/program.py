"""A program that calls every POST route with an idempotency key, with and without the optional fields."""

import json
import time
import uuid

from tests.support.two_step import commits, new_seeds

_LOBBY_ROLLS = (
    {"notation": "2d6"},
    {"sides": 20},
    {"count": 3, "sides": 6, "modifier": -2, "strict": True},
    {"notation": "4T6k3 + 2 [fire] # a comment", "rounds": 3, "strict": False},
    {"notation": "1d20+5 dex save", "player": "Åse", "hidden": False, "label": None, "strict": False},
    {"notation": "5d10>7", "label": "a notice", "max_throws": 2, "strict": False},
    {"notation": "3d6 u", "strict": False},
    {"notation": "{4dF, d%}kh1 * 2", "rounds": 400},
    {"notation": "2d6>=6", "strict": False},
    {"notation": "3dF>=1", "strict": False},
    # Their means have more digits than a hosted Postgres may print.
    *[{"notation": "3d7", "rounds": 7}] * 8,
)


class Program:
    """It keeps each request, so that `save` can write down what a retry and some reads answer."""

    def __init__(self, node):
        self._node, self._posts, self._reads = node, [], []
        self.site = node.new_site().token

    def play_in_the_lobby(self):
        for request in _LOBBY_ROLLS:
            self._post(None, "/v1/rolls", **request)
        self._post(None, "/v1/rolls", form=True, notation="3d6+2", label="", rounds="2")
        roll = self._post(self.site, "/v1/rolls", notation="5d6")
        self._post(None, f"/v1/rolls/{roll['id']}/reroll")
        self._post(None, "/v1/rooms")
        self._reads += [(None, "/v1/rolls"), (None, "/v1/rolls?player=Åse")]

    def play_in_a_room(self):
        made = self._post(self.site, "/v1/rooms", name="Fredag på loftet")
        room, owner, seeds = f"/v1/rooms/{made['id']}", made["owner_token"], new_seeds(2)
        red = self._post(owner, f"{room}/players", name="Rød", may_set_ref=True)["token"]
        first = self._post(red, f"{room}/rolls", notation="5d6", max_throws=3, label="turn 1")
        second = self._post(
            red, f"/v1/rolls/{first['id']}/reroll", hold=[2, 0], label="again", client_commits=commits(seeds)
        )
        self._post(None, f"/v1/rolls/{second['id']}/finish", client_seeds=seeds)
        self._post(owner, f"/v1/rolls/{second['id']}/reroll", form=True, hold="1,3")
        secret = self._post(owner, f"{room}/rolls", notation="4d6kh3", hidden=True, player="Troll")
        secret = self._post(self.site, f"/v1/rolls/{secret['id']}/reroll", hold=[])
        self._post(owner, f"/v1/rolls/{secret['id']}/reveal")
        self._post(red, f"{room}/rolls", notation="1d20", hidden=True)
        self._post(owner, f"{room}/rolls", notation="1d20", hidden=True, player="Troll")
        self._post(self.site, f"{room}/rolls", sides=6, client_commits=commits(new_seeds()))
        self._post(owner, f"{room}/rolls", notation="2d6 # a label", player="Gone")
        self._post(owner, f"{room}/erase", player="Gone")
        self._post(owner, f"{room}/erase", player="Nobody")
        self._reads += [(owner, room + part) for part in ("", "/rolls", "/rolls?player=Troll", "/players")]
        self.room, self.tokens = made["id"], {"site": self.site, "owner": owner, "red": red}

    def play_a_match(self):
        made = self._post(self.site, "/v1/rooms", name="Match", ref="match-1")
        room, owner, seeds = f"/v1/rooms/{made['id']}", made["owner_token"], new_seeds(2)
        blue = self._post(owner, f"{room}/players", name="Blå")["token"]
        batch = [
            {"notation": "5d6", "ref": "turn-1", "max_throws": 3, "player": "Blå"},
            {"count": 3, "faces": ["Skull", "Shield"], "label": "to be erased"},
            {"notation": "4d6k3", "dialect": "roll20", "client_commits": commits(seeds)},
        ]
        turn, named, waiting = self._post(self.site, f"{room}/batches", rolls=batch)["data"]
        self._post(self.site, f"/v1/rolls/{turn['id']}/reroll", hold=[0], ref="turn-1b")
        for seed in seeds:
            self._post(None, f"/v1/rolls/{waiting['id']}/seeds", client_seed=seed)
        private = self._post(blue, f"{room}/rolls", notation="2d6", private=True)
        self._post(blue, f"/v1/rolls/{private['id']}/reveal")
        self._post(owner, f"{room}/erase", roll=named["id"])
        self._post(self.site, f"{room}/close")
        emptied = self._node.client.with_token(self.site).new_room(name="Emptied").path
        self._post(self.site, f"{emptied}/rolls", notation="1d6", player="Anyone")
        self._post(self.site, f"{emptied}/erase", all_text=True)
        self._post(self.site, f"{emptied}/owner-token")
        cursor = self._node.client.with_token(self.site).read("/v1/changes", limit=3)["cursor"]
        self._reads += [(self.site, f"/v1/changes?limit=3&after={cursor}"), (self.site, "/v1/rooms")]

    def play_at_a_table(self):
        made = self._post(self.site, "/v1/rooms", name="Table", members_only=True)
        room, owner = f"/v1/rooms/{made['id']}", made["owner_token"]
        bands = [{"max": 6, "name": "Miss"}, {"min": 7, "name": "Hit"}]
        self._post(owner, f"{room}/rolls", notation="2d6", bands=bands, player="Leaving")
        self._post(owner, f"{room}/rolls", form=True, notation="2d6", bands=["..6:Miss", "7..:Hit"])
        batch = [{"notation": text} for text in ("3d{0,0,1}", "alike(5d6)", "(1d4)d6", "count(2d6>=6)")]
        self._post(owner, f"{room}/batches", rolls=batch)
        stalled = self._post(owner, f"{room}/rolls", sides=6, ref="t5", client_commits=commits(new_seeds()))
        self._post(owner, f"/v1/rolls/{stalled['id']}/void")
        self._post(self.site, "/v1/erase", player="Leaving")
        self._reads += [(owner, f"{room}/rolls"), (owner, f"{room}/stats")]

    def save(self, path, **more):
        reads = [(token, "GET", address, {}) for token, address in self._reads]
        requests = []
        for token, method, address, options in self._posts + reads:
            answer = self._node.client.with_token(token).request(method, address, **options)
            assert answer.ok and ("Idempotent-Replayed" in answer.headers) == (method != "GET"), answer.text  # noqa: PT018
            requests.append([token, method, address, options, answer.status_code, answer.json()])
        facts = {"time": time.time(), "room": self.room, "tokens": self.tokens, "requests": requests}
        path.write_text(json.dumps(facts | more, ensure_ascii=False))

    def _post(self, token, path, form=False, **fields):
        options = {"key": str(uuid.uuid4()), "data" if form else "json": fields}
        answer = self._node.client.with_token(token).request("POST", path, **options)
        assert answer.ok, answer.text
        self._posts.append((token, "POST", path, options))
        return answer.json()
