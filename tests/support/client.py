"""Calling the API, over HTTP or in this process."""

import requests

from tests.support import wsgi

TIMEOUT = 120


class Client:
    """Its methods return `requests` responses. It keeps no connection, so threads may share it."""

    def __init__(self, url, token=None):
        self.url = url
        self.token = token

    def with_token(self, token):
        return Client(self.url, token)

    def request(self, method, path, *, key=None, headers=None, **options):
        """`path` may be a whole address. `key` is an Idempotency-Key."""
        sent = {
            "Authorization": self.token and f"Bearer {self.token}",
            "Idempotency-Key": key,
            **(headers or {}),
        }
        with requests.Session() as session:
            session.trust_env = False  # No proxy: the traffic stays on loopback.
            session.mount(wsgi.PREFIX, wsgi.Adapter())
            address = self.url + path if path.startswith("/") else path
            return session.request(method, address, headers=sent, timeout=TIMEOUT, **options)

    def get(self, path, **params):
        return self.request("GET", path, params=params)

    def post(self, path, *, key=None, **body):
        return self.request("POST", path, key=key, json=body)

    def patch(self, path, *, key=None, **body):
        return self.request("PATCH", path, key=key, json=body)

    def delete(self, path):
        return self.request("DELETE", path)

    def read(self, path, **params):
        """The JSON of a GET that must succeed."""
        return expect(self.get(path, **params), 200)

    def roll(self, notation="2d6", **body):
        """Roll in the lobby."""
        return expect(self.post("/v1/rolls", notation=notation, **body), 201)

    def new_room(self, **body):
        made = expect(self.post("/v1/rooms", **body), 201)
        return Member(self.url, made["owner_token"], made["id"])


class Member(Client):
    """A client with a token for one room: its owner, or a player."""

    def __init__(self, url, token, room, id=None):
        super().__init__(url, token)
        self.room = room
        self.id = id
        self.path = f"/v1/rooms/{room}"

    def roll(self, notation="2d6", **body):
        return expect(self.post(f"{self.path}/rolls", notation=notation, **body), 201)

    def reroll(self, roll, *hold, **body):
        return expect(self.post(f"/v1/rolls/{roll['id']}/reroll", hold=hold, **body), 201)

    def batch(self, *rolls):
        return expect(self.post(f"{self.path}/batches", rolls=rolls), 201)["data"]

    def reveal(self, roll):
        return expect(self.post(f"/v1/rolls/{roll['id']}/reveal"), 200)

    def erase(self, **what):
        return expect(self.post(f"{self.path}/erase", **what), 200)

    def update(self, **changes):
        return expect(self.patch(self.path, **changes), 200)

    def close(self):
        return expect(self.post(f"{self.path}/close"), 200)

    def new_player(self, name, **body):
        made = expect(self.post(f"{self.path}/players", name=name, **body), 201)
        return Member(self.url, made["token"], self.room, made["id"])

    def history(self, **params):
        """Every roll, oldest first."""
        page = self.read(f"{self.path}/rolls", order="asc", limit=1000, **params)
        rolls = page["data"]
        while page["next"]:
            page = self.read(page["next"])
            rolls += page["data"]
        return rolls

    def on(self, node):
        """The same member, by way of another server."""
        return Member(node.url, self.token, self.room, self.id)


def expect(response, status):
    assert response.status_code == status, f"{response.status_code}: {response.text[:500]}"
    return response.json()
