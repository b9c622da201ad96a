import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.client import expect
from tests.support.events import Listener
from tests.support.game import play
from tests.support.programs import eventually


def test_metrics_add_up_across_workers(make_node):
    node = make_node(metrics_token="secret").start(workers=3)
    api = node.client

    def measured(name, **labels):
        families = text_string_to_metric_families(api.with_token("secret").get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return sum(
            s.value for s in samples if s.name == f"terning_{name}" and labels.items() <= s.labels.items()
        )

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda _: api.roll("3d6"), range(200)))
    api.post("/v1/rolls", notation="3d")
    assert (
        len({line["pid"] for line in map(json.loads, node.log.splitlines()) if line.get("status") == 201}) > 1
    )
    assert measured("requests_total", route="/v1/rolls", status="201") == 200
    assert measured("requests_total", route="/v1/rolls", status="422") == 1
    assert measured("request_seconds_count", route="/v1/rolls") == 201
    assert (measured("dice_total"), measured("batch_size_sum")) == (600, 200)
    assert measured("commit_seconds_count") == measured("batch_size_count") > 0
    eventually(lambda: measured("log_size") == 200, "the log's size")
    with Listener(api, "lobby"), Listener(api, "lobby"):
        eventually(lambda: measured("listeners") == 2, "the listeners")
    for token in (None, "wrong", "bl\xe5"):
        expect(api.with_token(token).get("/metrics"), 401)


def test_metrics_are_counted_in_memory_where_a_full_disk_cannot_kill_a_worker(make_node):
    node = make_node(metrics_token="secret").start(workers=1)
    node.client.roll()
    mapped = re.findall(r" (/\S*terning-metrics-\S+)", Path(f"/proc/{node.workers()[0]}/maps").read_text())
    (folder,) = {Path(file).parent for file in mapped}
    assert folder.parent == Path("/dev/shm")
    node.stop()
    assert not folder.exists()


@pytest.mark.only_on("sqlite")
def test_the_log_is_a_json_line_for_each_request_and_names_nobody(node):
    game = play(node.start())
    rolls = game.owner.history()
    for address in (
        rolls[0]["url"],
        f"/rooms/{game.owner.room}",
        f"{game.owner.path}/typo?player=Rød%0Aforged",
    ):
        game.red.get(address)
    request_id = game.red.get(f"/v1/rolls/{rolls[0]['id']}/proof").headers["X-Request-Id"]
    node.stop()

    lines = [json.loads(line) for line in node.log.splitlines()]
    (line,) = (line for line in lines if line.get("request_id") == request_id)
    assert (line["method"], line["route"], line["status"]) == ("GET", "/v1/rolls/<id>/proof", 200)
    secrets = [game.owner.room, "Rød", "Gone", "turn 1", "forged", game.red.id]
    secrets += [member.token for member in (game.site, game.owner, game.red)]
    secrets += [roll["id"] for roll in rolls] + [json.loads(rolls[0]["records"][0]["body"])["server_seed"]]
    assert [secret for secret in secrets if secret in node.log] == []
