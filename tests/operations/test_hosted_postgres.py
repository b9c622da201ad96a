"""Postgres as people rent it: with a pooler, standbys, timeouts and other tenants."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from sqlalchemy import text

from terning.db import open_database, postgres_session
from terning.db.statements import Statement, run_together
from terning.errors import UnavailableError
from tests.support.client import expect
from tests.support.evidence import export, sql, verify
from tests.support.game import play
from tests.support.postgres import alter, pgbouncer
from tests.support.programs import eventually, free_port
from tests.support.relay import Relay

OUR_SESSIONS = "FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'terning'"


def try_to_roll(app):
    return app.client.post("/v1/rolls", notation="2d6")


def test_a_hosts_defaults_change_no_roll_and_no_backup(address, reached, make_app):
    alter(address, extra_float_digits=0, bytea_output="escape", default_transaction_isolation="serializable")
    app = make_app(reached).start()
    game = play(app)
    roll = game.owner.roll("3d7", rounds=7)
    assert game.owner.read(roll["url"].replace("/r/", "/v1/rolls/")) == roll
    assert verify(app, roll) and verify(app, export(game.owner, game.owner.room))  # noqa: PT018
    app.run("audit")
    app.run("backup", "backup.gz")
    copy = make_app(signing_key_file=app.shared["signing_key_file"], public_url=app.url)
    copy.run("restore", app.folder / "backup.gz")
    assert game.owner.on(copy.start()).read(f"/v1/rolls/{roll['id']}") == roll


def test_an_at_sign_in_a_password_must_be_escaped_and_no_part_of_it_is_shown(address, make_app):
    def with_login(login):
        return make_app(address.replace("terning@", f"{login}@"))

    for password in ("p@secret", "p@secret/more", "@secret:1"):
        line = with_login(f"terning:{password}").refusal("migrate")
        assert "%40" in line
        assert "secret" not in line
    with_login("terning:p%40secret").run("migrate")
    make_app(f"{address.replace('terning@', 'terning:p/#@')}?application_name=a@b").run("backup", "backup.gz")


def test_many_requests_share_a_pooler_and_leave_nothing_on_its_servers(address, make_app, tmp_path):
    with pgbouncer(address, tmp_path) as pooled:
        owner = make_app(pooled).start().client.new_room()
        player = owner.new_player("Åse")

        def roll_and_read(_):
            roll = player.roll()
            assert player.read(f"/v1/rolls/{roll['id']}") == roll
            assert player.get("/readyz").ok
            return roll["seq"]

        with ThreadPoolExecutor(6) as pool:
            assert sorted(pool.map(roll_and_read, range(40))) == list(range(1, 41))
        with psycopg.connect(pooled, autocommit=True) as neighbour:
            left = "SELECT current_setting('lock_timeout'), (SELECT count(*) FROM pg_prepared_statements)"
            assert neighbour.execute(left).fetchone() == ("0", 0)


def test_an_idle_connection_holds_none_of_a_poolers_servers(address, tmp_path):
    with (
        pgbouncer(address, tmp_path, servers=1) as pooled,
        Relay(pooled, delay=0.02) as relay,
        closing(open_database(relay.url)) as database,
    ):
        # The readers' connection and the writer's take turns on the one server.
        for way in [database.read, database.write] * 2:
            with way() as connection:
                assert run_together(connection, [Statement(text("SELECT 1"))]) == [[(1,)]]


def test_a_standby_is_not_ready_and_is_left_as_soon_as_the_address_moves_on(own_postgres, make_app):
    address = own_postgres.new_database()
    with Relay(address) as relay:
        app = make_app(relay.url).start()
        app.client.roll()
        with own_postgres.standby() as standby:
            relay.point_at(standby.port)
            expect(try_to_roll(app), 503)
            expect(app.client.get("/readyz"), 503)
            assert len(app.client.read("/v1/rolls")["data"]) == 1

            relay.point_at(own_postgres.port, cut=False)
            standby.pause_replay()
            assert app.client.roll()["seq"] == 2
            assert len(app.client.read("/v1/rolls")["data"]) == 2
            assert app.client.get("/readyz").ok

            # Of several hosts, the one that takes writes is found.
            hosts = ",".join(f"127.0.0.1:{port}" for port in (free_port(), standby.port, own_postgres.port))
            several = address.replace(f"127.0.0.1:{own_postgres.port}", hosts)
            assert make_app(**app.shared | {"database_url": several}).start().client.roll()["seq"] == 3


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("postgres://ann:p/a#ss%zz@db.example:6432/dice?sslmode=require", "ann@db.example:6432/dice"),
        ("postgresql+psycopg://ann:pass@one:1,two:2/dice", "ann@one:1,two:2/dice"),
        ("postgresql://ann@/dice?host=one:1&host=two:2&password=pass", "ann@one:1,two:2/dice"),
        ("postgresql:///dice", "/dice"),
    ],
)
def test_an_address_is_read_in_each_usual_form_and_named_without_its_password(address, name):
    assert open_database(address).name == f"postgresql://{name}"


def test_connections_that_the_server_ended_for_idling_cost_no_request(address, make_node):
    node = make_node(address)
    alter(address, idle_session_timeout="2s")
    assert node.start(workers=1).client.roll()["seq"] == 1
    assert node.client.get("/readyz").ok
    # Only the reader with which the node looks at the log each second is never idle for so long.
    wrote = f"SELECT 1 {OUR_SESSIONS} AND query LIKE '%COMMIT'"
    with sql(node) as observer:
        assert observer.execute(wrote).fetchall()
        eventually(lambda: not observer.execute(wrote).fetchall(), "the timeout")
    assert node.client.roll()["seq"] == 2
    assert node.client.get("/readyz").ok


def test_a_locked_table_gives_refusals_and_leaves_nobody_waiting(address, make_app, tmp_path):
    direct = make_app(address).start()
    with pgbouncer(address, tmp_path, servers=10) as pooled, sql(direct) as blocker:
        apps = direct, make_app(**direct.shared | {"database_url": pooled}).start()
        paths = f"/v1/rolls/{direct.client.roll()['id']}", "/v1/rolls", "/readyz"
        with blocker.transaction(), ThreadPoolExecutor(6) as pool:
            blocker.execute("LOCK TABLE rolls")
            for answer in [pool.submit(app.client.get, path) for app in apps for path in paths]:
                expect(answer.result(), 503)
            assert not blocker.execute(f"SELECT 1 {OUR_SESSIONS} AND wait_event_type = 'Lock'").fetchall()
        assert all(app.client.get(path).ok for app in apps for path in paths)


def test_a_lock_timeout_that_comes_before_the_round_trip_ends_is_reported_as_one(address, make_app):
    """The writer ends a frozen holder only on this error. psycopg 3.3.6 puts another in its place."""
    app = make_app(address)
    app.run("migrate")

    def lock_slowly(session):
        with session.round_trip():
            session.execute("SELECT * FROM log FOR UPDATE")
            time.sleep(0.3)

    with sql(app) as blocker, blocker.transaction():
        blocker.execute("SELECT * FROM log FOR UPDATE")
        with postgres_session.Session.open({"conninfo": address}) as session:
            session.execute("SET lock_timeout = '50ms'")
            with pytest.raises(psycopg.errors.LockNotAvailable):
                lock_slowly(session)


def test_a_frozen_server_is_given_up_on_but_a_long_snapshot_is_not(reached, monkeypatch):
    with Relay(reached) as relay, closing(open_database(relay.url)) as database:
        for way in (database.read, database.snapshot, database.write):
            with way() as connection:
                assert connection.scalar(text("SELECT 1")) == 1
            with monkeypatch.context() as patch:
                patch.setattr(postgres_session, "SILENCE_SECONDS", 0.1)
                relay.flowing.clear()
                with pytest.raises(UnavailableError) as raised, way() as connection:
                    connection.scalar(text("SELECT 1"))
                assert "no answer" in str(raised.value.__cause__)
                relay.flowing.set()
        monkeypatch.setattr(postgres_session, "SILENCE_SECONDS", 0.5)
        with database.snapshot() as connection:
            connection.execute(text("SELECT pg_sleep(0.7)"))


def test_a_node_that_may_only_read_is_not_ready(address, make_app):
    owner = make_app(address).start()
    with sql(owner) as admin:
        role = f"reader_{time.time_ns()}"
        admin.execute(f"CREATE ROLE {role} LOGIN; GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}")
        app = make_app(**owner.shared | {"database_url": address.replace("terning@", f"{role}@")}).start()
        assert app.client.get("/readyz").ok
        admin.execute(f"REVOKE INSERT ON entries FROM {role}")
    expect(app.client.get("/readyz"), 503)
    expect(try_to_roll(app), 503)
