from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from unittest import mock

import pytest

from terning.rooms import erase as erasures
from tests.support.app import overtake
from tests.support.client import expect
from tests.support.evidence import export, kind, records, sql, stored, storing_nothing, verify
from tests.support.outlets import all_answers
from tests.support.two_step import commits, finish, new_seeds

NAME, LABEL = "Zqxjkv Ærø", "wvutsr-label"


def test_an_erased_name_is_in_no_answer_and_the_dice_still_verify(app, api, owner):
    player, seeds = owner.new_player(NAME), new_seeds()
    player.reroll(player.roll(f"5d6 # {LABEL}"), 0)
    kept = owner.roll(player="Blue", label="stays")
    owner.roll(f"1d20 [{LABEL}]", player=NAME, hidden=True)
    opened = player.roll(label=LABEL, client_commits=commits(seeds))
    before = owner.history()
    assert NAME in all_answers(owner, owner.room)

    erased = expect(owner.post(f"{owner.path}/erase", player=NAME), 200)
    assert (erased["rolls"], erased["players"]) == (4, 1)
    assert [roll["results"] for roll in owner.history()] == [roll["results"] for roll in before]
    finish(api, opened, seeds)
    answers = all_answers(owner, owner.room)
    assert NAME not in answers
    assert LABEL not in answers
    assert owner.history(player="Blue") == [kept]
    assert owner.history(player=NAME) == owner.read(f"{owner.path}/stats", player=NAME)["dice"] == []
    expect(player.post(f"{owner.path}/rolls", notation="2d6"), 401)
    assert "erased: rolls 1, 2, 4, 5" in verify(app, export(owner, owner.room))
    assert verify(app, export(api, owner.room))
    assert expect(owner.post(f"{owner.path}/erase", player=NAME), 200) == {
        "rolls": 0,
        "players": 0,
        "record": None,
    }


@pytest.mark.parametrize("scope", ["player", "roll", "all_text"])
@pytest.mark.slow
def test_erased_text_comes_back_by_no_outlet_and_no_replay(new_app, make_app, scope):
    site = new_app.start().new_site()
    owner, seeds = site.new_room(), new_seeds()
    other_node = owner.on(make_app(**new_app.shared).start())
    request = {
        "count": 3,
        "faces": ["Zqxjkv-1", "Zqxjkv-2"],
        "player": "Zqxjkv-name",
        "label": "Zqxjkv-label",
    }
    make = partial(owner.post, f"{owner.path}/batches", key="1", rolls=[request])
    (first,) = expect(make(), 201)["data"]
    reroll = partial(owner.post, f"/v1/rolls/{first['id']}/reroll", key="2", client_commits=commits(seeds))
    second = expect(reroll(), 201)
    assert "Zqxjkv-1" in all_answers(other_node, owner.room)

    assert (
        owner.erase(**{scope: {"player": "Zqxjkv-name", "roll": first["id"], "all_text": True}[scope]})[
            "rolls"
        ]
        == 2
    )
    told = [expect(make(), 201), expect(reroll(), 201), finish(owner, second, seeds), site.read("/v1/rooms")]
    assert "Zqxjkv" not in str(told) + all_answers(other_node, owner.room)
    assert b"Zqxjkv" not in stored(new_app)
    new_app.run("audit")


@pytest.mark.parametrize("throw", range(3))
def test_erasing_a_roll_takes_its_whole_turn_and_no_more(app, owner, throw):
    red = owner.new_player("Red")
    turn = [red.roll("5d6", label=LABEL)]
    kept = red.roll("1d6", label="stays")
    turn += [second := red.reroll(turn[0], 0, 1, 2, 3), red.reroll(second, 0, 1, 2, 3)]
    erased = owner.erase(roll=turn[throw]["id"])
    assert (erased["rolls"], erased["players"]) == (3, 0)
    assert red.history(player="Red") == [kept]
    counts = [red.read(f"{red.path}/stats", **query)["dice"][0]["count"] for query in ({}, {"player": "Red"})]
    assert counts == [8, 1]
    assert "erased: rolls 1, 3, 4" in verify(app, export(owner, owner.room))


def test_an_erasure_takes_a_throw_that_overtakes_it(app, twin, owner):
    roll = owner.roll("5d6", player="Red", label=LABEL)
    overtake(app, partial(owner.erase, roll=roll["id"]), partial(owner.on(twin).reroll, roll))
    assert [(throw["erased"], throw["label"]) for throw in owner.history()] == [(True, None)] * 2
    assert owner.read(f"{owner.path}/stats", player="Red")["dice"] == []


def test_a_roll_that_an_erasure_overtakes_does_not_bring_the_name_back(app, twin, owner):
    player, erase = owner.new_player(NAME), partial(owner.on(twin).erase, player=NAME)
    expect(overtake(app, partial(player.post, f"{owner.path}/rolls", notation="2d6"), erase), 401)
    roll = owner.roll("5d6", player=NAME, label=LABEL)
    again = overtake(app, partial(owner.reroll, roll), erase)
    assert (again["player"], again["label"]) == (None, None)


def test_erasing_all_text_takes_the_rooms_name_and_its_players(api):
    owner = api.new_room(name=NAME)
    players = [owner.new_player(name) for name in (NAME, "Blue")]
    owner.roll(label=LABEL)
    erased = owner.erase(all_text=True)
    assert (erased["rolls"], erased["players"], owner.read(owner.path)["name"]) == (1, 2, None)
    assert [player.get(owner.path).status_code for player in players] == [401, 401]
    assert NAME not in all_answers(owner, owner.room)


def test_erasing_a_name_lists_the_rolls_that_still_mention_it(owner):
    owner.roll(player="Åse", label="Åse attacks")
    owner.roll(player="Blue", label="Blue attacks")
    in_label = owner.roll(player="Blue", label="Blue hits A\u030ase")
    in_faces = owner.roll("1d2", faces=["Blue", "ÅSE"], hidden=True)
    assert owner.erase(player="Åse")["mentions"] == [in_label["id"], in_faces["id"]]
    owner.erase(roll=in_label["id"])
    assert owner.erase(player="Åse")["mentions"] == [in_faces["id"]]
    assert "mentions" not in owner.erase(player="%")


def test_erasing_a_name_says_where_else_it_stands(app, api):
    owner = api.new_room(name="CARL's table")
    owner.roll(player="Carl")
    other_case, namesake = owner.roll(player="carl"), owner.new_player("CARL")
    owner.roll(player="Carla")
    erased = owner.erase(player="Carl")
    assert (erased["rolls"], erased["mentions"], erased["namesakes"]) == (
        1,
        [other_case["id"]],
        [namesake.id],
    )
    assert erased["in_room_name"] is True
    told = app.run("erase", "--room", owner.room, "--player", "Carl").stdout
    assert (other_case["id"] in told, "another case" in told, "room's name" in told) == (True, True, True)
    owner.update(name="The table")
    assert "in_room_name" not in owner.erase(player="Carl")


@pytest.mark.parametrize("what", [{"player": NAME}, {"all_text": True}], ids=["player", "all_text"])
def test_a_reroll_during_a_long_erasure_loses_the_text_too(app, twin, owner, what):
    first = owner.roll("5d6", player=NAME, label=LABEL)
    owner.batch(*[{"notation": "2d6", "player": NAME}] * 2)
    writes, made = count(), []

    def reroll_after_the_first_step():
        if next(writes) == 1:
            made.append(owner.on(twin).reroll(owner.on(twin).reroll(first)))

    with mock.patch.object(erasures, "_ROWS_PER_STEP", 1), app.before_each_write(reroll_after_the_first_step):
        owner.erase(key="k", **what)
    assert made[0]["label"] == LABEL
    assert LABEL not in all_answers(owner, owner.room)
    later = owner.reroll(made[0], label="A new label")
    owner.erase(key="k", **what)
    assert owner.history()[-1] == later


def test_an_erasure_takes_one_thing_in_its_own_room(app, api, owner):
    roll, elsewhere = owner.roll(player="Red"), api.new_room().roll(player="Red")
    with storing_nothing(app):
        for what, status, cause in (
            ({}, 422, "all_text"),
            ({"all_text": False}, 422, "all_text"),
            ({"player": " "}, 422, "player"),
            ({"player": "Red", "all_text": True}, 422, "one of"),
            ({"player": "Red", "roll": roll["id"]}, 422, "one of"),
            ({"roll": elsewhere["id"]}, 422, "no roll"),
            ({"roll": "unknown"}, 422, "no roll"),
        ):
            assert cause in expect(owner.post(f"{owner.path}/erase", **what), status)["detail"]


def test_an_erased_name_is_nowhere_in_the_sqlite_files_while_the_server_runs(make_node):
    node = make_node().start()
    owner = node.client.new_room()
    members = [owner.new_player(name) for name in (NAME, "Blue", "Green")]

    def play(number):
        member, seeds = members[number % 3], new_seeds()
        label = (LABEL if member is members[0] else "other") * (1 + number % 16)
        finish(member, member.roll(label=label, hidden=False, client_commits=commits(seeds)), seeds)
        owner.new_player(NAME if number % 7 == 0 else f"Guest {number}")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(play, range(300)))
    assert NAME.encode() in stored(node)
    expect(owner.post(f"{owner.path}/erase", player=NAME), 200)
    files = stored(node)
    assert (files.count(NAME.encode()), files.count(LABEL.encode())) == (0, 0)
    assert b"Green" in files
    assert NAME not in node.log


@pytest.mark.slow
def test_an_erasure_that_cannot_clear_the_files_says_so_and_can_be_repeated(make_app):
    app = make_app().start()
    owner = app.client.new_room()
    owner.roll(player=NAME)
    with sql(app) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM texts").fetchall()
        assert (
            "Repeat the erasure"
            in expect(owner.post(f"{owner.path}/erase", key="k", player=NAME), 503)["detail"]
        )
    assert expect(owner.post(f"{owner.path}/erase", key="k", player=NAME), 200)["rolls"] == 1
    assert NAME.encode() not in stored(app)


def test_the_operator_erases_a_roll_a_name_or_a_rooms_text(new_app):
    api = new_app.start().client
    owner = api.new_room(name="Zqxjkv room")
    one, other = api.roll(player="Red", label=LABEL), api.roll(player="Red")
    api.roll(player=NAME)
    owner.new_player(NAME).roll()
    owner.roll(label=LABEL)

    assert all(text.encode() in stored(new_app) for text in (NAME, LABEL, "Zqxjkv room"))
    assert "1 roll" in new_app.run("erase", "--roll", one["id"]).stdout
    assert api.read("/v1/rolls", player="Red")["data"] == [other]
    assert api.read("/v1/rooms/lobby/stats", player="Red")["dice"][0]["count"] == 2
    assert "Nothing was erased" in new_app.run("erase", "--room", "lobby", "--player", NAME.lower()).stdout
    assert "1 roll" in new_app.run("erase", "--room", "lobby", "--player", NAME).stdout
    assert "2 rolls, and revoked 1 player" in new_app.run("erase", "--room", owner.room, "--all-text").stdout
    remains = all_answers(owner, owner.room) + api.get("/v1/rolls").text + stored(new_app).decode("latin-1")
    assert "Zqxjkv" not in remains
    assert LABEL not in remains
    assert "erased: rolls 1, 3" in verify(new_app, export(api, "lobby"))
    new_app.run("audit")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([], 2, "Give --room"),
        (["--room", "lobby"], 2, "Give --room"),
        (["--room", "lobby", "--player", " "], 2, "blank"),
        (["--room", "unknown", "--all-text"], 1, "no room"),
        (["--roll", "unknown"], 1, "no roll"),
    ],
)
def test_an_unclear_erasure_is_refused(sqlite_app, arguments, status, cause):
    done = sqlite_app.run("erase", *arguments, check=False)
    assert (done.returncode, cause in done.stderr) == (status, True), done.stderr


def test_an_export_that_an_erasure_overtakes_takes_the_erasure_in(app, owner):
    for _ in range(3):
        owner.batch(*[{"notation": "2d6", "player": NAME}] * 100)
    with owner.request("GET", f"{owner.path}/export", stream=True) as response:
        chunks = response.iter_content(None)
        before = next(chunks)
        assert expect(owner.post(f"{owner.path}/erase", player=NAME), 200)["rolls"] == 300
        exported = before + b"".join(chunks)
    first, *_, last, erasure = records(exported)
    assert (NAME in first["text"], last["text"], kind(erasure)) == (True, None, "erase")
    assert "300 rolls" in verify(app, exported)
