"""A site's copy of its rooms, kept from changes alone, as docs/syncing.md describes."""

from collections import defaultdict

from tests.support.client import expect


class Mirror:
    def __init__(self, site):
        self.token = site.token
        self.restarts = 0
        self._discard()

    def _discard(self):
        self.cursor, self.changes = None, []
        self._rolls, self._closed = defaultdict(dict), set()

    def apply(self, change):
        self.changes.append(change)
        room, data = change["room"], change["data"]
        match change["type"]:
            case "roll.created" | "roll.updated":
                self._rolls[room][data["seq"]] = _unlinked(data)
            case "rolls.erased":
                for first, last in data["seqs"]:
                    for seq in range(first, last + 1):
                        _erase(self._rolls[room][seq])
            case "room.closed":
                self._closed.add(room)
            case "room.deleted":
                self._rolls.pop(room, None)
                self._closed.discard(room)

    def read_page(self, node, limit):
        """Returns whether there is more."""
        response = node.client.with_token(self.token).get("/v1/changes", after=self.cursor, limit=limit)
        if response.status_code == 409:
            assert "start again" in response.json()["detail"]
            self.restarts += 1
            self._discard()
            return True
        page = expect(response, 200)
        for change in page["data"]:
            self.apply(change)
        self.cursor = page["cursor"]
        return page["has_more"]

    def catch_up(self, node, limit=3):
        while self.read_page(node, limit):
            pass
        return self

    @property
    def types(self):
        return [change["type"] for change in self.changes]

    def check(self, node):
        """The copy must be all that the server has for the site, and no more."""
        site, rolls, closed = node.client.with_token(self.token), {}, set()
        for room in site.read("/v1/rooms")["data"]:
            if history := site.read(f"/v1/rooms/{room['id']}/rolls", limit=1000)["data"]:
                rolls[room["id"]] = {roll["seq"]: _unlinked(roll) for roll in history}
            if room.get("closed"):
                closed.add(room["id"])
        assert (self._rolls, self._closed) == (rolls, closed)


def _unlinked(roll):
    """Links name the node that answered."""
    return {name: value for name, value in roll.items() if name not in ("url", "share_url")}


def _erase(roll):
    first, *later = roll["records"]
    roll.update(erased=True, player=None, label=None, records=[first | {"text": None}, *later])
    for field in ("faces", "bands", "landed"):
        roll.pop(field, None)
