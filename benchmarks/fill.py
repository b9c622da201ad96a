"""Fill a database by the service's own actions, without HTTP, and print what a benchmark needs as JSON.

Usage: python -m benchmarks.fill singly|lobby|sites|rooms COUNT
"""

from gevent import monkey

monkey.patch_all()

import json
import sys
from dataclasses import replace

import gevent
from gevent.pool import Pool
from prometheus_client import REGISTRY

from terning import dice
from terning.cli.operator import running_service
from terning.core.callers import IdempotencyKey, identify, identify_operator
from terning.rolls.create import RollRequest, create_rolls
from terning.rooms.manage import create_room
from terning.rooms.tokens import create_site_key

NOTATION = dice.parse("3d6+2")
FULL_TRANSACTION, FULL_BATCH, RARE = 128, 100, 100


def singly(service, rolls):
    """In the lobby, each with an idempotency key. Gives the seconds for which the log was locked."""

    def roll(number):
        caller = replace(identify_operator(service), idempotency_key=IdempotencyKey(str(number), ""))
        create_rolls(service, caller, "lobby", [RollRequest(NOTATION)])

    # A transaction's worth at a time, so that no other roll's work is done, and counted, under the lock.
    for start in range(0, rolls, FULL_TRANSACTION):
        wave = range(start, min(start + FULL_TRANSACTION, rolls))
        gevent.joinall([gevent.spawn(roll, number) for number in wave], raise_error=True)
    return REGISTRY.get_sample_value("terning_commit_seconds_sum")


def lobby(service, rolls):
    for _ in range(0, rolls, FULL_BATCH):
        create_rolls(service, identify_operator(service), "lobby", [RollRequest(NOTATION)] * FULL_BATCH)


def sites(service, rolls):
    """A busy site's room, whose rolls have their numbers as refs, and a few rolls of a quiet site among them.

    As many are rare at every size, so a query that scanned for them would slow with the size.
    """
    keys = [create_site_key(service, name)[1] for name in ("busy", "quiet")]
    busy, quiet = (identify(service, key, "") for key in keys)
    busy_room, quiet_room = (create_room(service, site).state.room.id for site in (busy, quiet))
    for start in range(0, rolls, FULL_BATCH):
        is_rare = start % (rolls // RARE) == 0
        requests = [
            RollRequest(NOTATION, ref=str(start + place + 1), player="Red" if is_rare and not place else None)
            for place in range(FULL_BATCH)
        ]
        create_rolls(service, busy, busy_room, requests)
        if is_rare:
            create_rolls(service, quiet, quiet_room, [RollRequest(NOTATION)])
    return {"room": busy_room, "busy": keys[0], "quiet": keys[1]}


def rooms(service, count):
    """A site's rooms, each with one player's roll. Ten are Red's at every size. Gives the site key."""
    key = create_site_key(service, "many")[1]

    def play(number):
        site, name = identify(service, key, ""), "Blue" if number % (count // 10) else "Red"
        room = create_room(service, site).state.room.id
        create_rolls(service, site, room, [RollRequest(NOTATION, player=name)])

    Pool(FULL_TRANSACTION).map(play, range(count))
    return key


with running_service(set_up=True) as running:
    ways = {way.__name__: way for way in (singly, lobby, sites, rooms)}
    print(json.dumps(ways[sys.argv[1]](running, int(sys.argv[2]))))
