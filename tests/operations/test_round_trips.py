"""What a distant Postgres costs, counted on the wire."""

import secrets
from contextlib import closing
from functools import partial

import pytest
from prometheus_client import REGISTRY
from sqlalchemy import text

from terning.db import open_database
from tests.support.app import race
from tests.support.client import expect
from tests.support.relay import Relay
from tests.support.two_step import commits, finish, new_seeds


@pytest.fixture
def relay(reached):
    with Relay(reached) as opened:
        yield opened


def test_a_lone_read_is_one_round_trip(relay):
    with closing(open_database(relay.url)) as database:

        def read():
            with database.read() as connection:
                assert connection.scalar(text("SELECT 1")) == 1
            return sum(link.round_trips for link in relay.links)

        counts = [read() for _ in range(5)]
    assert counts == list(range(counts[0], counts[0] + 5))


def writers_link(relay):
    """The newest connection that has locked the log. An older one was the migration's."""
    return [link for link in relay.links if b"FOR UPDATE" in link.first_bytes][-1]


def transactions():
    return REGISTRY.get_sample_value("terning_batch_size_count")


def test_a_transaction_is_two_round_trips_whatever_it_holds(relay, make_app):
    app = make_app(relay.url).start()
    owners = [app.client.new_room() for _ in range(3)]
    players = [owner.new_player(name) for owner in owners for name in ("Åse", "Bo", "Cleo")]
    owner, player, seeds = owners[0], players[0], new_seeds(2)
    first, hidden = player.roll("5d6", max_throws=3), owner.roll(hidden=True)
    opened, doomed = player.roll(client_commits=commits(seeds)), owner.roll(label="doomed")
    batch = [{"notation": f"2d{sides}", "ref": f"turn-{sides}"} for sides in range(2, 52)]
    requests = [
        lambda: player.reroll(first, 0),
        lambda: finish(player, opened, seeds),
        lambda: expect(owner.post(f"/v1/rolls/{hidden['id']}/reveal", key="reveal"), 200),
        lambda: expect(owner.post(f"{owner.path}/erase", roll=doomed["id"]), 200),
        lambda: expect(owner.post(f"{owner.path}/batches", key="batch", rolls=batch), 201),
        lambda: owners[1].new_player("Dag"),
        app.client.new_room,
        *(partial(each.roll, "1d20+1d4", label="to hit") for each in players),
    ]
    writer = writers_link(relay)

    before = writer.round_trips
    player.roll()
    assert writer.round_trips - before == 2

    before, committed = writer.round_trips, transactions()
    race([app], requests)
    made = transactions() - committed
    assert made < len(requests)
    assert writer.round_trips - before == 2 * made


def test_a_known_players_roll_reads_nothing_outside_its_transaction(relay, make_app):
    player = make_app(relay.url).start().client.new_room().new_player("Åse")
    player.roll()

    def round_trips_of_a_roll():
        before = sum(link.round_trips for link in relay.links)
        expect(player.post(f"{player.path}/rolls", key=secrets.token_hex(), notation="2d6"), 201)
        return sum(link.round_trips for link in relay.links) - before

    # The least of several, since the node also looks at the log once a second.
    assert min(round_trips_of_a_roll() for _ in range(10)) == 2
