"""Bands, which name a roll's totals before it is thrown."""

import csv
import io
import json
from urllib.parse import parse_qs, urlsplit

import orjson
import pytest

from terning.client import Terning
from tests.support.client import expect
from tests.support.commands import invoke
from tests.support.evidence import export, storing_nothing, verify
from tests.support.outlets import TABLE_FORMATS
from tests.support.receiver import Receiver
from tests.support.two_step import commits, finish, new_seeds

MOVE = [
    {"min": 10, "name": "Hit: yes, and"},
    {"max": 6, "name": "Miss"},
    {"min": 7, "max": 9, "name": "Så-så"},
]
WRITTEN = ["10..:Hit: yes, and", "..6:Miss", "7..9:Så-så"]
D66 = [f"{tens}1..{tens}6:Row {tens}" for tens in range(1, 7)]


def name_of(total):
    return "Miss" if total < 7 else "Så-så" if total < 10 else "Hit: yes, and"


def names(roll):
    return [name_of(result["total"]) for result in roll["results"]]


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.text, newline="")))


@pytest.mark.parametrize(
    ("encoding", "bands"),
    [
        ("json", MOVE),
        ("json", WRITTEN),
        (
            "json",
            [{"min": "10", "max": None, "name": " Hit: yes, and "}, {"max": 6.0, "name": "Miss"}, MOVE[2]],
        ),
        ("data", WRITTEN),
        ("data", ["+10.. : Hit: yes, and", " ..06:Miss", "7 .. 9:Så-så"]),
    ],
)
def test_every_spelling_is_the_same_request(sqlite_app, encoding, bands):
    owner, request = sqlite_app.client.new_room(), {"notation": "2d6+1", "rounds": 50}
    path = f"{owner.path}/rolls"
    roll = expect(owner.request("POST", path, key="k", **{encoding: request | {"bands": bands}}), 201)
    assert (roll["bands"], roll["landed"]) == (MOVE, names(roll))
    assert expect(owner.post(path, key="k", **request, bands=MOVE), 201) == roll
    assert "reused" in expect(owner.post(path, key="k", **request, bands=["..6:a", "7..:b"]), 422)["type"]


def test_they_are_signed_as_text_in_version_3(app, owner):
    roll, plain = owner.roll(bands=MOVE), owner.roll()
    assert json.loads(roll["records"][0]["text"])["bands"] == MOVE
    assert [each["records"][0]["receipt"][:16] for each in (roll, plain)] == [
        "terning-entry/v3",
        "terning-entry/v2",
    ]
    assert not plain.keys() & {"bands", "landed"}
    assert owner.history() == [roll, plain]
    assert verify(app, export(owner, owner.room))


@pytest.mark.parametrize(
    ("notation", "bands"),
    [
        ("10*d6+d6", D66),
        ("4dF", ["−4..-1:Bad", "0:Even", "1..4:Good"]),
        ("1d6!", ["1..5:Plain", "7..:Burst"]),
        ("2d{0,5}", ["0:a", "5:b", "10:c"]),
        ("1d6", ["-5..3:a", "4..6:b", "50:Never"]),
        ("1000d10000", ["1000..5000000:a", "5000001..10000000:b"]),
    ],
)
def test_only_possible_totals_need_a_band(sqlite_app, notation, bands):
    assert len(sqlite_app.client.roll(notation, bands=bands)["landed"]) == 1


@pytest.mark.parametrize(
    ("notation", "bands", "code", "total"),
    [
        ("2d6", ["3..6:a", "8..:b"], "bands_gap", 2),
        ("2d6", ["9..:b", "..6:a"], "bands_gap", 7),
        ("2d6", ["..6:a", "7..11:b"], "bands_gap", 12),
        ("10*d6+d6", D66[:2] + D66[3:], "bands_gap", 31),
        ("1d6!", ["1..5:a", "7..11:b"], "bands_gap", 13),
        ("1d6!", ["1..5:a", "7..1000000:b"], "bands_gap", 1_000_001),
        ("-1d6!", ["-9..-3:a", "-2..:b"], "bands_gap", -10),
        ("2*1000d10000", ["..5000:a", "5002..:b"], "bands_gap", 5001),
        ("2d6", ["9..:c", "..7:a", "7..9:b"], "bands_overlap", 7),
        ("2d6", ["..3:a", "..7:b", "8..:c"], "bands_overlap", 3),
        ("2d6", ["..:a", "..:b"], "bands_overlap", 0),
        ("2d6", ["..50:a", "50..:b"], "bands_overlap", 50),
    ],
)
def test_a_gap_or_an_overlap_is_refused_with_the_first_total(sqlite_app, notation, bands, code, total):
    api, request = sqlite_app.client, {"notation": notation, "bands": bands}
    with storing_nothing(sqlite_app):
        answers = [api.post("/v1/rolls", **request), api.get("/v1/setup", **request)]
    for answer in answers if "10000" in notation else [*answers, api.get("/v1/odds", **request)]:
        [error] = expect(answer, 422)["errors"]
        assert (error["pointer"], error["code"], error["params"]) == ("#/bands", code, {"total": total})
    page = api.get("/", lang="da", **request)
    assert (page.status_code, f"Resultatet {total} er" in page.text) == (400, True)


@pytest.mark.parametrize(
    ("band", "cause"),
    [
        *(
            (text, "7..9:Partial")
            for text in ("7-9:x", "7 9:x", "7..9", "7..9: ", ":x", "7...9:x", "9" * 17 + ":x")
        ),
        ("9..7:x", "from 9 down to 7"),
        ({"min": 9, "max": 7, "name": "x"}, "from 9 down to 7"),
        ({"min": 7.5, "name": "x"}, "whole number"),
        ({"min": True, "name": "x"}, "whole number"),
        ({"min": 2**53, "name": "x"}, "whole number"),
        ({"min": 7, "name": "x" * 81}, "80"),
        ({"min": 7, "name": " "}, "blank"),
        ({"min": 7, "name": "\ud800"}, "surrogate"),
        ("7..:\0", "NUL"),
        *(
            (other, "bands/1")
            for other in ({"min": 7}, {"from": 7, "name": "x"}, {"name": None}, None, 7, [7])
        ),
    ],
)
def test_a_malformed_band_is_refused(sqlite_app, band, cause):
    assert cause in expect(sqlite_app.client.post("/v1/rolls", sides=8, bands=["..6:a", band]), 422)["detail"]


@pytest.mark.parametrize("count", [0, 1, 101])
def test_there_are_two_to_a_hundred(sqlite_app, count):
    answer = sqlite_app.client.post("/v1/rolls", sides=2, bands=[f"{total}:x" for total in range(count)])
    assert "2 to 100" in expect(answer, 422)["detail"]


def test_a_batch_names_the_roll_at_fault_and_has_limits(sqlite_app):
    owner, good = sqlite_app.client.new_room(), {"notation": "10*d6+d6", "bands": D66}
    slow = {"notation": "2*300d300", "bands": ["..1000:a", "1002..:b"]}
    long = {"sides": 2, "rounds": 10_000, "bands": ["1:a", "2:" + "🎲" * 80]}
    with storing_nothing(sqlite_app):
        for rolls, cause in (
            ([good, good | {"bands": D66[1:]}], "rolls/1/bands: The total 11"),
            ([slow] * 100, "milliseconds of odds"),
            ([long] * 4, "bytes of names"),
        ):
            assert cause in expect(owner.post(f"{owner.path}/batches", rolls=rolls), 422)["detail"]
    assert len(owner.batch(*[good] * 100)) == 100


def test_they_land_only_where_there_are_results(owner):
    seeds = new_seeds()
    opened = owner.roll(bands=MOVE, client_commits=commits(seeds), rounds=600)
    assert (opened["bands"], "landed" in opened) == (MOVE, False)
    done = finish(owner, opened, seeds)
    assert done["landed"] == names(done) == owner.read(f"/v1/rolls/{done['id']}")["landed"]
    [listed] = owner.history()
    assert (listed["omitted"], listed["bands"], "landed" in listed) == ("size", MOVE, False)


def test_they_are_hidden_inherited_and_erased_with_the_text(app, api, owner):
    first = owner.roll("3d6", bands=MOVE, hidden=True, player="Red")
    second = owner.reroll(first, 0)
    assert (second["bands"], second["landed"]) == (MOVE, names(second))
    outlets = [f"{owner.path}/{part}" for part in ("rolls", "rolls?format=csv", "export")] + [first["url"]]
    assert not any(name in api.get(outlet).text for outlet in outlets for name in ("yes, and", "Så-så"))
    assert owner.erase(player="miss")["mentions"] == [first["id"], second["id"]]
    frequencies = f"/v1/rolls/{second['id']}/frequencies"
    assert "bands" in owner.read(frequencies)
    owner.erase(player="Red")
    for shown in (*owner.history(), owner.read(frequencies)):
        assert not shown.keys() & {"bands", "landed"}
        assert "Miss" not in json.dumps(shown)
    assert "erased" in expect(owner.post(f"/v1/rolls/{second['id']}/reroll"), 409)["detail"]
    assert verify(app, export(owner, owner.room))


def test_a_link_carries_them_unless_it_would_not_open(sqlite_server):
    api = sqlite_server.client
    link = api.roll(bands=MOVE)["share_url"]
    assert parse_qs(urlsplit(link).query) == {"notation": ["2d6"], "bands": WRITTEN}
    setup = api.read(f"/v1/setup?{urlsplit(link).query}")
    assert (setup["bands"], setup["share_url"]) == (MOVE, link)
    assert "yes, and" in api.get(link).text
    fits, too_long = (
        api.roll("1d100", bands=[f"{total}:{'x' * length}" for total in range(1, 101)]) for length in (67, 68)
    )
    assert (api.get(fits["share_url"]).status_code, too_long["share_url"]) == (200, None)


def test_a_webhook_leaves_landed_out_with_the_results(sqlite_server):
    site, wide = sqlite_server.new_site("bands"), "\x01"  # JSON has no longer character.
    owner = site.new_room()
    with Receiver() as receiver:
        receiver.subscribe(sqlite_server, site).start()
        rolls = [
            owner.roll(bands=MOVE),
            owner.roll("1d2", rounds=60, bands=[f"{total}:{'🎲' * 80}" for total in (1, 2)]),
            owner.roll("1d100", bands=[f"{total}:{'x' * 40}" for total in range(1, 101)]),
            owner.roll(
                "1d100", bands=[f"{total}:{wide * 80}" for total in range(1, 101)], faces=[wide * 24] * 100
            ),
        ]
        sent = [change["data"] for change in receiver.wait_for(4)]
    invoke(sqlite_server, "keys", "webhook", "bands", "--remove")
    assert [roll.get("landed") for roll in sent] == [
        rolls[0]["landed"],
        None,
        rolls[2]["landed"],
        rolls[3]["landed"],
    ]
    *usual, largest = (len(orjson.dumps(roll)) for roll in sent)
    assert max(usual) < 20_000 < largest < 170_000
    with Terning(sqlite_server.url, key=sqlite_server.key) as dice:
        for roll in sent:
            dice.check(roll)


def test_the_commands_take_bands(sqlite_app):
    options = [word for band in WRITTEN for word in ("--band", band)]
    roll = json.loads(sqlite_app.run("roll", "2d6+1", "--rounds", "30", "--json", *options).stdout)
    assert (roll["bands"], roll["landed"]) == (MOVE, names(roll))
    assert sqlite_app.run("roll", "-d2", "--band", "-2..-1:Low", "--band", "0..:High").stdout.endswith(
        ": Low\n"
    )
    assert "44.444%  7..9:Så-så\n" in sqlite_app.run("odds", "2d6+1", *options).stdout
    odds = json.loads(
        sqlite_app.run("odds", "10*d6+d6", "--json", *(f"--band={band}" for band in D66)).stdout
    )
    assert odds["bands"] == sqlite_app.client.read("/v1/odds", notation="10*d6+d6", bands=D66)["bands"]
    assert "total 7 is in no band" in sqlite_app.refusal("roll", "2d6", *options[:4])


def test_odds_and_frequencies_give_each_bands_chance(sqlite_app):
    api = sqlite_app.client
    chances = [band | {"probability": ways / 36} for band, ways in zip(MOVE, (10, 10, 16), strict=True)]
    assert api.read("/v1/odds", notation="2d6+1", bands=WRITTEN)["bands"] == chances
    assert "bands" not in api.read("/v1/odds", notation="2d6+1")
    bursts = api.read("/v1/odds", notation="1d6!", bands=["..5:a", "7..:b"])["bands"]
    assert [band["probability"] for band in bursts] == pytest.approx([5 / 6, 1 / 6], abs=1e-12)
    roll = api.roll("2d6+1", bands=MOVE, rounds=720)
    assert api.read(f"/v1/rolls/{roll['id']}/frequencies")["bands"] == [
        band | {"observed": roll["landed"].count(band["name"]), "expected": 720 * band["probability"]}
        for band in chances
    ]


@pytest.mark.parametrize("rounds", [1, 501])
def test_tables_and_forum_text_give_the_names(sqlite_app, rounds):
    owner = sqlite_app.client.new_room()
    roll = owner.roll(bands=MOVE, rounds=rounds)
    path, total = f"/v1/rolls/{roll['id']}", roll["results"][0]["total"]
    for table in (f"{path}/table", f"{owner.path}/rolls"):
        assert [row["landed"] for row in rows_of(owner.get(table, format="csv"))] == roll["landed"]
    frequencies = rows_of(owner.get(f"{path}/frequencies", format="csv"))
    assert [row["landed"] for row in frequencies] == list(map(name_of, range(2, 13)))
    assert f"= {total} → {name_of(total)}\n" in owner.get(f"{path}/table", format="text").text
    outcome = "too many to list" if rounds > 500 else f"{name_of(total)} ({total})"
    assert f"[b]{outcome}" in owner.get(f"{path}/table", format="bbcode").text


def test_a_name_stays_text_in_a_spreadsheet_a_page_and_a_forum(sqlite_app):
    owner, name = sqlite_app.client.new_room(), "=1 <script>x [url=x] **z**\n\n# b"
    roll = owner.roll("1d2", bands=[f"1:{name}", f"2:{name}"])
    path = f"/v1/rolls/{roll['id']}"
    for table in (f"{path}/table", f"{path}/frequencies", f"{owner.path}/rolls"):
        assert rows_of(owner.get(table, format="csv"))[0]["landed"] == f"'{name}"
    texts = {format: owner.get(f"{path}/table", format=format).text for format in TABLE_FORMATS}
    assert [texts[format].count("\n") for format in ("text", "markdown", "bbcode")] == [1, 1, 1]
    assert "**z**" not in texts["markdown"]
    assert "[url=x]" not in texts["bbcode"]
    assert "<script>x" not in owner.get(roll["url"]).text + owner.get(roll["share_url"]).text
