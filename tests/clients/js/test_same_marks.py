"""The server and both clients mark a roll's dice, and write its line, alike."""

import random

from terning import dice
from terning.client import line, marks
from tests.clients.js.running import answers
from tests.clients.js.test_same_dice import accepted, any_rolls
from tests.support.two_step import commits, new_seeds

STYLES = {"text": "line", "markdown": "markdown", "bbcode": "bbcode"}
PIECES = [
    *"*_`~|<>[]()\\#-+!/&$@:{} \n\t\x1c\x85\xa0\u2028\u202e\ufeff🎲٣å",
    "1. ",
    "٣) ",
    "://",
    "<!",
    "$&",
    "{url}",
]


def hostile(chance):
    return "".join(chance.choices(PIECES, k=chance.randint(0, 6))) + "x" + chance.choice(PIECES)


def any_requests(chance):
    for roll in any_rolls(120, seed=2):
        yield {"notation": roll["notation"], "rounds": roll["rounds"], "strict": False}
    for notation, rounds in [("1d3", 1), ("3d3", 1), ("2d3", 3), ("2d3", 501)] * 4:
        yield {"notation": notation, "rounds": rounds, "faces": [hostile(chance) for _ in range(3)]}
    for notation, rounds in [
        ("2d6", 1),
        ("1d20+5>=15", 3),
        ("4d6>=5", 2),
        ("1d6-9", 1001),
        ("1000d2!>=2", 1),
    ] * 4:
        bands = [{"max": 0, "name": hostile(chance)}, {"min": 1, "name": hostile(chance)}]
        yield {"notation": notation, "rounds": rounds, "bands": chance.choice([bands, None])}


def test_the_server_and_both_clients_agree(sqlite_app):
    chance, questions, served = random.Random(3), [], []
    owners = [sqlite_app.client.new_room(), sqlite_app.client.new_room()]
    owners[1].new_player("Red")
    for request in any_requests(chance):
        owner, language = chance.choice(owners), chance.choice(["en", "da", "nb", "no-NO"])
        roll = owner.roll(
            **request, **{name: hostile(chance) for name in ("player", "label") if chance.random() < 0.7}
        )
        notation = accepted(roll["notation"])
        if notation.holdable and roll["rounds"] == 1 and chance.random() < 0.6:
            roll = owner.reroll(roll, *chance.sample(range(notation.dice), chance.randrange(notation.dice)))
        if chance.random() < 0.1:
            owner.erase(roll=roll["id"])
        path = f"/v1/rolls/{roll['id']}"
        lines = [
            owner.get(f"{path}/table", format=format, locale=language).text[:-1] for format in STYLES.values()
        ]
        [listed], roll = owner.read(f"{owner.path}/rolls", limit=1)["data"], owner.read(path)
        assert listed["omitted"] or owner.read(f"{path}/marks") == marks(roll)
        for seen in (roll, listed):
            questions.append({"roll": seen, "language": language, "hasPlayers": owner is owners[1]})
            # Named dice that a list has left out cannot be named.
            served.append(None if seen["omitted"] and "faces" in seen else lines)

    owner = owners[0]
    owner.roll(hidden=True)
    owner.roll(client_commits=commits(new_seeds()))
    owner.post(f"/v1/rolls/{owner.roll(client_commits=commits(new_seeds()))['id']}/void")
    for roll in owner.with_token(None).read(f"{owner.path}/rolls", limit=3)["data"]:
        questions += [{"roll": roll, "language": code, "hasPlayers": False} for code in ("en", "da", "nb")]
        served += [None] * 3

    for question, in_javascript, lines in zip(questions, answers("lines", questions), served, strict=True):
        roll, language, has_players = question.values()
        in_python = [line(roll, style, language=language, has_players=has_players) for style in STYLES]
        assert in_javascript == in_python == (lines or in_python)
        assert [len(each.splitlines()) for each in in_python] == [1, 1, 1]


def test_both_clients_mark_generated_notations_alike():
    rolls = []
    for roll in any_rolls(1500, seed=4):
        thrown = dice.roll(
            accepted(roll["notation"]), roll["rounds"], server_seed=bytes.fromhex(roll["server_seed"])
        )
        held = [position for position, _ in roll["held"]]
        rolls.append({"notation": roll["notation"], "results": thrown.results(), "held": held})
    for roll, answer in zip(rolls, answers("marks", rolls), strict=True):
        assert answer == marks(roll), roll["notation"]
