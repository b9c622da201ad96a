"""Every way by which a room's rolls leave the server, to search for what must not."""

import json
from itertools import islice

from terning.api.inputs import TableQuery
from tests.support.events import Listener
from tests.support.evidence import kind, records
from tests.support.two_step import new_seeds

TABLE_FORMATS = TableQuery().fields["format"].validate.choices
_OF_A_ROLL = ("", "/proof", "/marks", "/frequencies", "/frequencies?format=csv")
_OF_A_ROOM = (
    "",
    "/rolls",
    "/rolls?format=tsv",
    "/rolls?format=csv",
    "/rolls?status=open",
    "/rolls?status=void",
    "/players",
    "/stats",
)


def all_answers(reader, room):
    """All that this reader can get of the room, as one text."""
    path = f"/v1/rooms/{room}"
    addresses = [f"/rooms/{room}", *(path + part for part in _OF_A_ROOM)]
    for roll in reader.read(f"{path}/rolls")["data"]:
        addresses += [f"/v1/rolls/{roll['id']}{part}" for part in _OF_A_ROLL]
        addresses += [f"/v1/rolls/{roll['id']}/table?format={format}" for format in TABLE_FORMATS]
        addresses += filter(None, [f"/r/{roll['id']}", roll["share_url"]])
    answers = [reader.get(address) for address in [*addresses, f"{path}/export"]]
    assert [answer.url for answer in answers if answer.status_code not in (200, 401, 403, 409)] == []
    trail = records(answers[-1].content)
    with Listener(reader, room, -1, all=True) as listener:
        events = list(islice(listener.events, sum(kind(record) != "restore" for record in trail)))
    return "\n".join([*(answer.text for answer in answers), json.dumps(events, ensure_ascii=False)])


def all_refusals(reader, roll):
    """What the reader is told when it asks wrongly about the roll."""
    path, dice = f"/v1/rolls/{roll['id']}", len(roll["results"][0]["dice"])
    answers = [
        reader.post(f"{path}/reroll", hold=[999]),
        reader.post(f"{path}/reroll", hold=list(range(dice))),
        reader.post(f"{path}/finish", client_seeds=new_seeds()),
        reader.post(f"{path}/seeds", client_seed=new_seeds()[0]),
        reader.post(f"/v1/rooms/{roll['room']}/rolls", notation="2d6", ref=roll["ref"]),
    ]
    assert [answer.text for answer in answers if not 400 < answer.status_code < 500] == []
    return "\n".join(answer.text for answer in answers)
