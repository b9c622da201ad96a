"""Marks, and the line for a forum or a chat."""

import csv
import io

import pytest

from terning import dice
from terning.client import escape, line, marks
from tests.support.client import expect
from tests.support.two_step import commits, new_seeds


@pytest.fixture
def owner(sqlite_app):
    return sqlite_app.client.new_room()


def table(reader, roll, format, **query):
    return reader.get(f"/v1/rolls/{roll['id']}/table", format=format, **query).text.rstrip("\n")


def rolled(notation, rounds=1, **fields):
    """A roll's JSON with the dice of the published vectors, whose d6 begin 2 4 1 3 1 4 3 5."""
    thrown = dice.roll(notation, rounds, server_seed=bytes(range(32)), strict=False)
    unset = dict.fromkeys(("player", "label", "erased", "parent", "omitted"))
    return unset | {
        **{"notation": thrown.notation.canonical, "rounds": rounds, "held": [], "seq": 1, "url": "URL"},
        **{"results": thrown.results(), "summary": thrown.summary, **fields},
    }


@pytest.mark.parametrize(
    ("notation", "expected"),
    [
        ("4d6kh3-1d6", [[], [], ["dropped"], [], ["subtracted"]]),
        ("3d4!", [[], ["exploded"], [], ["added"]]),
        ("3d6ro1", [[], [], ["rerolled"]]),
        ("4d6>=3f1", [[], ["success"], ["failure"], ["success"]]),
        ("3d6kl2>=2", [["success"], ["dropped"], []]),
        ("2d6min3", [[], []]),
    ],
)
def test_each_die_is_marked_with_what_happened_to_it(notation, expected):
    assert [die["marks"] for die in marks(rolled(notation))["rounds"][0]["dice"]] == expected


@pytest.mark.parametrize(
    ("notation", "told"),
    [
        ("1d6", "2"),
        ("1d6+15>=15", "2 → 17, success"),
        ("max(1d6,1d6)*2>=9", "2, 4 → 8, failure"),
        ("{1d6+9,1d6+9}kl1>=12", "2, (4) → 11, failure"),
        ("alike(5d6)=2", "2, 4, 1, 3, 1 → 2, success"),
        ("4d6>=3", "2, 4✓, 1, 3✓ → 2 successes"),
        ("3d6>=4ds4f1", "2, 4✓✓, 1✗ → 1 success"),
        ("3d4!", "2, 4!, 1, 1 → 8"),
        ("3d6ro1", "2, 4, 3↻ → 9"),
        ("9-(1d6)d6", "for the count: 2 → -4, -1 → 4"),
        ("(1d6/3)d6", "for the count: 2 → no dice → 0"),
        ("1000d{7,7}", ", ".join(["7"] * 1000) + " → 7000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_line_tells_the_dice_and_what_they_came_to(notation, told):
    assert line(rolled(notation)) == f"{notation} → {told} (Roll 1: URL)"


def test_the_route_gives_values_sides_names_and_holds(owner):
    roll = owner.reroll(owner.roll("2d2", faces=["Heads", "Tails"]), 1)
    [result] = roll["results"]
    shown = [
        {"value": value, "sides": 2, "marks": held, "name": roll["faces"][value - 1]}
        for value, held in zip(result["dice"], ([], ["held"]), strict=True)
    ]
    assert owner.read(f"/v1/rolls/{roll['id']}/marks") == {
        "rounds": [{"dice": shown, "total": result["total"]}]
    }
    owner.erase(roll=roll["id"])
    assert {die["name"] for die in owner.read(f"/v1/rolls/{roll['id']}/marks")["rounds"][0]["dice"]} == {None}
    assert table(owner, roll, "line").startswith("Name erased: 2d2 (throw 2, 1 held) → ")


def test_a_roll_with_no_dice_to_show_says_why(sqlite_app, owner):
    opened, void = (owner.roll(client_commits=commits(new_seeds())) for _ in range(2))
    expect(owner.post(f"/v1/rolls/{void['id']}/void"), 200)
    for roll, status, cause, words in [
        (owner.roll("1d7", label="Ambush", hidden=True), 401, "hidden", "Only the game master sees"),
        (opened, 409, "still open", "2d6 → The dice are waiting"),
        (void, 409, "void", "2d6 → This roll was cancelled"),
        (owner.roll("1d{7,7}", rounds=1001), 409, "1,000 dice", "1,001 × 1d{7,7} → 7 on average"),
    ]:
        assert cause in expect(sqlite_app.client.get(f"/v1/rolls/{roll['id']}/marks"), status)["detail"]
        listed = sqlite_app.client.read(f"{owner.path}/rolls")["data"][-roll["seq"]]
        assert line(listed).startswith(words)
        with pytest.raises(ValueError, match=listed["omitted"]):
            marks(listed)


def test_a_typed_name_is_marked_only_once_the_room_has_had_a_player(owner):
    roll = owner.roll(player="Red")
    for has_players, who in [(False, "Red: "), (True, "Red (name typed by the room's owner): ")]:
        assert owner.read(owner.path).get("has_players", False) == has_players
        assert table(owner, roll, "line") == line(roll, has_players=has_players)
        assert table(owner, roll, "line").startswith(who)
        assert (
            "name typed by" in owner.get(roll["url"]).text.partition("<main")[2].partition("</main")[0]
        ) == has_players
        owner.new_player("Blue")


def test_the_dice_of_a_rolled_count_are_in_no_sum(owner):
    roll = owner.roll("1d8+(1d4)d6", rounds=20)
    rows, history = (
        list(csv.DictReader(io.StringIO(text)))
        for text in (table(owner, roll, "csv"), owner.get(f"{owner.path}/rolls", format="csv").text)
    )
    assert list(rows[0])[:4] == ["round", "die 1", "count die 1", "die 2"]
    texts = table(owner, roll, "text").splitlines()
    for result, row, past, text in zip(roll["results"], rows, history, texts, strict=True):
        first, count, *others = map(str, result["dice"])
        assert row["sum"] == row["total"] == past["sum"] == str(result["total"])
        assert past["dice"] == f"[{count} → {first} {' '.join(others)}]"
        assert text == f"for the count: {count} → {' + '.join([first, *others])} = {result['total']}"


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("@everyone <@1> <!here>", "@|everyone \\<@|1\\> \\<|!here\\>"),
        ("https://x.example", "https:|//x.example"),
        ("-# a\n\x85\u202e> b", "\\-# a \\> b"),
    ],
)
def test_text_mentions_nobody_and_links_to_nothing(text, escaped):
    assert escape(text, "markdown") == escaped.replace("|", "\u200b")
