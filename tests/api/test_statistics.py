import json
from collections import Counter

import pytest
from scipy.stats import chisquare

from tests.support.two_step import commits, finish, new_seeds


def stats(member, **query):
    return {die["sides"]: die for die in member.read(f"{member.path}/stats", **query)["dice"]}


def test_faces_are_counted_for_the_room_and_for_each_player(owner):
    red = owner.roll("4d6kh1+1d20", rounds=2000, player="Red")
    blue = owner.roll("1d6", player="Blue")
    seen = Counter(face for result in red["results"] for face in result["dice"][:4])
    faces = [seen[face] for face in range(1, 7)]
    d6 = stats(owner, player="Red")[6]
    assert (d6["count"], d6["faces"], d6["chi_square"]["degrees_of_freedom"]) == (8000, faces, 5)
    assert d6["chi_square"]["p_value"] == pytest.approx(chisquare(faces).pvalue)
    faces[blue["results"][0]["total"] - 1] += 1
    assert (stats(owner)[6]["faces"], stats(owner)[20]["count"]) == (faces, 2000)
    assert stats(owner, player="Blue")[6]["chi_square"] is None
    assert stats(owner, player="Nobody") == {}


def test_rerolled_and_exploded_faces_count(owner):
    roll = owner.roll("20d6rr1!!", rounds=20)
    ((drawn, _),) = json.loads(roll["records"][0]["body"])["draws"]
    assert stats(owner)[6]["count"] == drawn > 400
    assert stats(owner)[6]["faces"][0] > 0


def test_a_two_step_roll_counts_once_it_is_finished_and_only_once(owner):
    seeds = new_seeds()
    opened = owner.roll("3d6", client_commits=commits(seeds))
    assert stats(owner) == {}
    for _ in range(2):
        finish(owner, opened, seeds)
    assert stats(owner)[6]["count"] == 3


def test_too_many_faces_to_list_can_be_asked_for_by_the_die(owner):
    owner.roll("+".join(f"1d{sides}" for sides in range(9990, 10_001)))
    assert (stats(owner)[10_000]["count"], stats(owner)[10_000]["faces"]) == (1, None)
    assert sum(stats(owner, sides=10_000)[10_000]["faces"]) == 1
