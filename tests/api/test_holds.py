from functools import partial

import pytest

from tests.support.app import race
from tests.support.client import expect
from tests.support.evidence import export, verify
from tests.support.two_step import commits, finish, new_seeds


def faces(roll):
    return roll["results"][0]["dice"]


def try_reroll(client, roll, **body):
    return client.post(f"/v1/rolls/{roll['id']}/reroll", **body)


def test_a_turn_keeps_held_dice_releases_the_rest_and_ends_at_max_throws(app, owner):
    red = owner.new_player("Red")
    first = red.roll("8d10000", max_throws=3, label="turn 1")
    second = red.reroll(first, 2, 0, 1, 3)
    third = red.reroll(second, 0, 7)
    assert faces(second)[:4] == faces(first)[:4]
    assert faces(second)[4:] != faces(first)[4:]
    assert (faces(third)[0], faces(third)[7]) == (faces(first)[0], faces(second)[7])
    assert faces(third)[1:4] != faces(second)[1:4]
    assert (second["parent"], second["held"], second["throw"]) == (first["id"], [0, 1, 2, 3], 2)
    assert (third["player"], third["label"], third["max_throws"], third["seq"]) == ("Red", "turn 1", 3, 3)
    assert "max_throws" in expect(try_reroll(red, third), 409)["detail"]
    assert "2 rerolls" in verify(app, export(red, red.room))


def test_twenty_rerolls_at_once_make_one_successor_and_held_dice_count_once(app, twin, owner):
    roll = owner.roll("5d6")
    tries = [partial(try_reroll, owner.on(node), roll, hold=[0, 1]) for node in [app, twin] * 10]
    assert sorted(answer.status_code for answer in race([app, twin], tries)) == [201] + [409] * 19
    _, successor = owner.history()
    thrown = faces(roll) + faces(successor)[2:]
    (d6,) = owner.read(f"{owner.path}/stats")["dice"]
    assert (d6["count"], d6["faces"]) == (8, [thrown.count(face) for face in range(1, 7)])


def test_a_reroll_may_be_two_step(app, owner):
    seeds, roll = new_seeds(2), owner.roll("5d6")
    opened = owner.reroll(roll, 1, 4, client_commits=commits(seeds))
    assert opened["id"] in expect(try_reroll(owner, roll), 409)["detail"]
    assert "open" in expect(try_reroll(owner, opened), 409)["detail"]
    assert faces(finish(owner, opened, seeds))[1::3] == faces(roll)[1::3]
    assert "1 reroll" in verify(app, export(owner, owner.room))


def test_held_dice_are_clamped_and_dropped_as_before(app, owner):
    roll = owner.roll("4d6min3kh3+4dF")
    again = owner.reroll(roll, 0, 1, 2, 3, 4)
    assert faces(again)[:5] == faces(roll)[:5]
    assert again["results"][0]["dropped"] == roll["results"][0]["dropped"]
    assert verify(app, export(owner, owner.room))


@pytest.mark.parametrize(
    ("setup", "hold", "cause"),
    [
        ({"notation": "3d6"}, [0, 0], "twice"),
        ({"notation": "3d6"}, [3], "0 to 2"),
        ({"notation": "3d6"}, [-1], "whole number"),
        ({"notation": "3d6"}, [0, 1, 2], "every die"),
        ({"notation": "3d6"}, 1, "list"),
        ({"notation": "3d6!"}, [0], "explosion"),
        ({"notation": "3d6ro1"}, [0], "no reroll"),
        ({"notation": "3d6", "rounds": 2}, [0], "one round"),
    ],
)
@pytest.mark.only_on("sqlite")
def test_a_hold_that_does_not_fit_is_refused(owner, setup, hold, cause):
    assert cause in expect(try_reroll(owner, owner.roll(**setup), hold=hold), 422)["detail"]
    assert len(owner.history()) == 1


@pytest.mark.parametrize(
    "form", ["hold=0&hold=2", "hold=0,2", "hold=2,+0", "hold[]=0&hold[]=2", "hold%5B0%5D=0&hold%5B1%5D=2"]
)
@pytest.mark.only_on("sqlite")
def test_a_form_can_hold_dice(owner, form):
    path = f"/v1/rolls/{owner.roll('3d6')['id']}/reroll"
    response = owner.request(
        "POST", path, data=form, headers={"Content-Type": "application/x-www-form-urlencoded"}
    )
    assert expect(response, 201)["held"] == [0, 2]


def test_only_the_roller_or_the_owner_may_reroll(owner):
    red, blue = owner.new_player("Red"), owner.new_player("Blue")
    roll = red.roll("5d6")
    expect(try_reroll(blue, roll), 403)
    expect(try_reroll(red, owner.roll(player="Red")), 403)
    again = owner.reroll(roll)
    assert (again["by"], again["player"]) == ("owner", "Red")


def test_anyone_may_reroll_in_the_lobby_within_max_throws(api):
    roll = api.roll("5d6", max_throws=2)
    one, other = (expect(try_reroll(api, roll, hold=[0]), 201) for _ in range(2))
    assert one["id"] != other["id"]
    expect(try_reroll(api, one), 409)
