import json
from functools import partial

import pytest

from tests.support.app import overtake
from tests.support.client import expect
from tests.support.evidence import export, kinds, storing_nothing, verify
from tests.support.outlets import all_answers, all_refusals
from tests.support.two_step import commits, finish, new_seeds, send_seed

NOTATION, LABEL = "12d97", "ambush in the cellar"
FACES = [f"Zqxjkv{number}" for number in range(97)]
STUB = {
    "id",
    "room",
    "seq",
    "created_at",
    "hidden",
    "status",
    "erased",
    "omitted",
    "url",
    "records",
    "ref",
}


def secrets_of(roll):
    bodies = [json.loads(record["body"]) for record in roll["records"]]
    dice = roll["results"][0]["dice"]
    return [
        NOTATION,
        LABEL,
        "Zqxjkv",
        bodies[-1]["server_seed"],
        bodies[-1]["digest"],
        ",".join(map(str, dice)),
    ]


@pytest.mark.parametrize("way", ["owner", "player", "private", "two-step", "batch"])
def test_a_hidden_roll_leaves_by_no_outlet_until_it_is_revealed(app, twin, api, owner, way):
    red, seeds = owner.new_player("Red", may_set_ref=True), new_seeds(2)
    request = {"notation": NOTATION, "label": LABEL, "faces": FACES, "player": "Red", "ref": "turn-1"}
    outsiders, answers = [twin.client, owner.new_player("Red"), app.new_site()], []
    if way == "private":
        red.roll(**request, private=True)
    elif way == "owner":
        owner.roll(**request, hidden=True)
    elif way == "two-step":
        opened = owner.roll(**request, hidden=True, client_commits=commits(seeds))
        answers = [json.dumps(send_seed(api, opened, seed)) for seed in seeds]
        answers.append(json.dumps(finish(api, opened, seeds)))
    else:
        request["hidden"] = True
        path, body = ("batches", {"rolls": [request]}) if way == "batch" else ("rolls", request)
        answers = [red.post(f"{red.path}/{path}", key="k", **body).text for _ in range(2)]
        outsiders[1] = red
    (roll,) = owner.history()
    secrets = secrets_of(roll)

    for reader in outsiders:
        seen = "\n".join([*answers, all_answers(reader, owner.room), all_refusals(reader, roll)])
        assert [secret for secret in secrets + seeds if secret in seen] == []
        stub = reader.read(f"/v1/rolls/{roll['id']}")
        assert {field for field, value in stub.items() if value is not None} - {"seeds", "player"} == STUB
        assert (stub["hidden"], stub["omitted"], stub["seq"]) == (True, "hidden", 1)
        assert stub["player"] == (None if roll["by"] == "owner" else "Red")
        for query in ({}, {"player": "Red"}):
            assert reader.read(f"{owner.path}/stats", **query)["dice"] == []
    assert owner.read(f"{owner.path}/stats", player="Red")["dice"][0]["count"] == 12

    revealed = owner.reveal(roll)
    assert (revealed["hidden"], revealed["results"]) == (False, roll["results"])
    seen = all_answers(api, owner.room)
    assert [secret for secret in secrets if secret not in seen] == []
    assert api.read(f"{owner.path}/stats") == owner.read(f"{owner.path}/stats")
    assert api.read(f"{owner.path}/stats", player="Red")["dice"][0]["count"] == 12


def test_a_refused_reveal_stores_nothing(app, api, owner):
    first = owner.roll("5d6", hidden=True)
    second = expect(owner.post(f"/v1/rolls/{first['id']}/reroll", key="k"), 201)
    with storing_nothing(app):
        expect(owner.post(f"/v1/rolls/{second['id']}/reveal", key="k"), 422)
    assert [roll["omitted"] for roll in api.read(f"{owner.path}/rolls")["data"]] == ["hidden"] * 2


def test_a_reveal_whose_key_is_taken_on_its_way_stores_nothing(app, twin, owner):
    second = owner.reroll(owner.roll("5d6", hidden=True))
    reveal = partial(owner.post, f"/v1/rolls/{second['id']}/reveal", key="k")
    expect(overtake(app, reveal, partial(owner.on(twin).roll, key="k")), 422)
    assert kinds(owner) == ["roll"] * 3


@pytest.mark.parametrize("order", [1, -1])
def test_a_reveal_and_a_finish_that_cross_count_the_dice_once_for_all(app, api, owner, order):
    seeds = new_seeds()
    opened = owner.roll("5d6", player="Red", hidden=True, client_commits=commits(seeds))
    overtake(app, *[partial(owner.reveal, opened), partial(finish, api, opened, seeds)][::order])
    for reader in (api, owner):
        assert reader.read(f"{owner.path}/stats", player="Red")["dice"][0]["count"] == 5
    assert verify(app, export(api, owner.room))


def test_a_reveal_takes_the_earlier_throws_along_and_leaves_the_later(app, api, owner):
    first = owner.roll("5d6", hidden=True)
    second = owner.reroll(first, 0)
    third = owner.reroll(second, 0)
    assert "Hidden from you: rolls 1, 2, 3" in verify(app, export(api, owner.room))
    revealed = expect(owner.post(f"/v1/rolls/{second['id']}/reveal"), 200)
    assert expect(owner.post(f"/v1/rolls/{second['id']}/reveal"), 200) == revealed
    assert [roll["hidden"] for roll in owner.with_token(None).read(f"{owner.path}/rolls")["data"]] == [
        True,
        False,
        False,
    ]
    assert "Hidden from you: roll 3" in verify(app, export(api, owner.room))
    assert "Not yet revealed: roll 3" in verify(app, export(owner, owner.room))
    owner.post(f"/v1/rolls/{third['id']}/reveal")
    assert owner.reroll(third)["hidden"] is False


def test_the_lobby_has_no_hidden_rolls(api):
    assert "lobby" in expect(api.post("/v1/rolls", notation="2d6", hidden=True), 422)["detail"]


def test_a_player_cannot_roll_both_hidden_and_two_step(owner):
    red, two_step = owner.new_player("Red"), {"client_commits": commits(new_seeds())}
    expect(red.post(f"{red.path}/rolls", notation="2d6", hidden=True, **two_step), 422)
    expect(red.post(f"/v1/rolls/{red.roll(hidden=True)['id']}/reroll", **two_step), 422)
    assert len(owner.history()) == 1


def test_a_name_that_the_owner_typed_is_as_hidden_as_its_roll(api, owner):
    red, blue = owner.new_player("Red"), owner.new_player("Blue")
    typed = owner.roll(player="Zqxjkv", hidden=True)
    red.roll(hidden=True)
    owner.reroll(blue.roll(private=True))

    def found(reader):
        by_name = {
            name: reader.read(f"{owner.path}/rolls", player=name) for name in ("Zqxjkv", "Red", "Blue")
        }
        tables = [reader.get(f"{owner.path}/rolls", player=name, format="csv").text for name in by_name]
        seqs = [[roll["seq"] for roll in page["data"]] for page in by_name.values()]
        assert [table.count("\n") - 1 for table in tables] == list(map(len, seqs))
        return seqs, reader.read(f"{owner.path}/stats", players=True)["players"]

    assert found(api) == found(red) == ([[], [2], [3]], ["Red", "Blue"])
    assert found(blue) == ([[], [2], [4, 3]], ["Red", "Blue"])
    assert found(owner) == ([[1], [2], [4, 3]], ["Zqxjkv", "Red", "Blue"])
    assert "Zqxjkv" not in all_answers(red, owner.room)
    owner.reveal(typed)
    assert found(api) == ([[1], [2], [3]], ["Zqxjkv", "Red", "Blue"])


@pytest.mark.parametrize("setup", [{}, {"strict": False}, {"dialect": "foundry"}])
@pytest.mark.only_on("sqlite")
def test_a_command_that_asks_for_secrecy_is_never_rolled_in_public(app, api, owner, setup):
    red, request = owner.new_player("Red"), {"notation": "/gmroll 1d20 # ambush", **setup}
    with storing_nothing(app):
        for refusal in (api.post("/v1/rolls", **request), red.post(f"{red.path}/rolls", **request)):
            assert expect(refusal, 422)["errors"][0]["code"] == "secret_command"
    assert [owner.roll(**request, hidden=True)["label"], red.roll(**request, private=True)["label"]] == [
        "ambush"
    ] * 2
    assert (api.read("/v1/odds", **request)["max"], api.read("/v1/setup", **request)["secret"]) == (20, True)
