"""Dice whose faces have names."""

import csv
import io
import json
from functools import partial
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.app import overtake
from tests.support.client import expect
from tests.support.evidence import export, storing_nothing, verify
from tests.support.outlets import TABLE_FORMATS

FACES = ["Skull", "Shield, round", "Skull", "Blå"]


def names(roll):
    return [roll["faces"][face - 1] for face in roll["results"][0]["dice"]]


@pytest.mark.parametrize(
    ("sent", "notation"),
    [
        ({"json": {"notation": "3d4", "faces": FACES}}, "3d4"),
        ({"json": {"notation": "3d4u", "faces": FACES}}, "3d4u"),
        ({"json": {"count": 3, "faces": FACES}}, "3d4"),
        ({"json": {"count": 3, "sides": 4, "faces": FACES}}, "3d4"),
        ({"data": {"count": 3, "faces": FACES}}, "3d4"),
        ({"data": {"count": 3} | {f"faces[{at}]": name for at, name in enumerate(FACES)}}, "3d4"),
        ({"files": [("count", (None, "3")), *(("faces", (None, name)) for name in FACES)]}, "3d4"),
    ],
)
def test_results_keep_the_numbers_and_the_names_stand_beside_them(app, owner, sent, notation):
    roll = expect(owner.request("POST", f"{owner.path}/rolls", **sent), 201)
    assert (roll["notation"], roll["faces"], len(names(roll))) == (notation, FACES, 3)
    assert json.loads(roll["records"][0]["text"])["faces"] == FACES
    assert owner.history() == [roll]
    assert "faces" not in owner.roll("3d4")
    assert verify(app, export(owner, owner.room))


def test_a_hundred_names_of_twenty_four_code_points_fit_though_not_in_a_link(owner):
    faces = [f"{number:02}" + "🎲" * 22 for number in range(100)]
    roll = owner.roll("100d100u", faces=faces)
    assert sorted(names(roll)) == faces
    assert roll["share_url"] is None


@pytest.mark.parametrize(
    ("request_body", "cause"),
    [
        ({"count": 1, "faces": ["one"]}, "2 to 100"),
        ({"count": 1, "faces": ["a"] * 101}, "2 to 100"),
        ({"count": 1, "faces": ["a", "b" * 25]}, "24"),
        ({"count": 1, "faces": ["a", " "]}, "blank"),
        ({"count": 1, "faces": ["a", None]}, "faces/1"),
        ({"count": 1, "faces": ["a", ["b"]]}, "text"),
        ({"count": 1, "faces": ["a", "b\0"]}, "NUL"),
        ({"count": 1, "faces": ["a", "\ud800"]}, "surrogate"),
        ({"count": 1, "faces": "a,b"}, "list"),
        ({"sides": 6, "faces": FACES}, "4"),
        ({"count": 1, "modifier": 1, "faces": FACES}, "faces"),
        ({"notation": "1dF", "faces": FACES[:3]}, "faces"),
        *(
            ({"notation": text, "faces": FACES}, "faces")
            for text in ("2d6", "2d4+1", "1d4+1d4", "2d4kh1", "2d4!")
        ),
    ],
)
def test_names_that_do_not_fit_are_refused(sqlite_app, request_body, cause):
    with storing_nothing(sqlite_app):
        assert cause in expect(sqlite_app.client.post("/v1/rolls", **request_body), 422)["detail"]


def test_a_form_never_splits_names_on_commas(sqlite_app):
    answer = sqlite_app.client.request("POST", "/v1/rolls", data={"count": 1, "faces": "a,b"})
    assert "2 to 100" in expect(answer, 422)["detail"]


def test_links_pages_tables_and_forum_text_carry_the_names(api, owner):
    roll = owner.roll("4d4u", faces=FACES)
    query = urlsplit(roll["share_url"]).query
    assert parse_qs(query) == {"notation": ["4d4u"], "faces": FACES}
    assert api.read(f"/v1/setup?{query}")["share_url"] == roll["share_url"]
    tables = [f"/v1/rolls/{roll['id']}/table?format={format}" for format in TABLE_FORMATS]
    for address in (roll["url"], roll["share_url"], f"{owner.path}/rolls?format=csv", *tables):
        answer = api.get(address)
        assert (answer.status_code, "Shield, round" in answer.text) == (200, True), address


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.text, newline="")))


@pytest.mark.parametrize(("count", "rounds"), [(1, 3), (2, 3), (1, 1_001), (2, 501)])
def test_named_faces_have_names_and_no_total_however_many_they_are(sqlite_app, count, rounds):
    owner = sqlite_app.client.new_room()
    roll = owner.roll(f"{count}d2", faces=["Heads", "Tails"], rounds=rounds)
    path, first = f"/v1/rolls/{roll['id']}", ", ".join(names(roll))
    assert first in owner.get(roll["url"]).text
    assert f"**{first}; " in owner.get(f"{path}/table", format="markdown").text
    assert not rows_of(owner.get(f"{path}/table", format="csv"))[0].keys() & {"sum", "total"}
    history = rows_of(owner.get(f"{owner.path}/rolls", format="csv"))
    assert {row["sum"] + row["total"] for row in history} == {""}
    assert history[0]["dice"] == ("" if rounds == 501 else f"[{first}]")
    thrown = [face for result in roll["results"] for face in result["dice"]]
    counted = {
        row["die"]: int(row["observed"]) for row in rows_of(owner.get(f"{path}/frequencies", format="csv"))
    }
    assert counted == {"Heads": thrown.count(1), "Tails": thrown.count(2)}


@pytest.mark.parametrize(
    ("faces", "rewrite"),
    [(["0", "1", "5"], "3d{0,1,5}"), ([" −1", "+1", "00"], "3d{-1,1,0}"), (["1", "2", "3"], "3d3")],
)
def test_several_dice_with_numbers_for_names_are_refused_and_their_link_opens_as_values(
    sqlite_app, faces, rewrite
):
    api = sqlite_app.client
    with storing_nothing(sqlite_app):
        [error] = expect(api.post("/v1/rolls", count=3, faces=faces), 422)["errors"]
    assert (error["pointer"], error["rewrite"], error["readings"]) == (
        "#/faces",
        rewrite,
        [{"notation": rewrite}],
    )
    setup = api.read("/v1/setup", notation="3d3", faces=faces)
    assert (setup["notation"], "faces" in setup, "faces" in setup["share_url"]) == (rewrite, False, False)
    assert f'"notation":"{rewrite}"' in api.get("/", notation="3d3", faces=faces).text.replace(": ", ":")
    for notation, accepted in (("1d3", faces), ("3d3u", faces), ("3d3", [*faces[:2], "1.5"])):
        assert api.roll(notation, faces=accepted)["faces"] == accepted


def test_the_rewrite_of_numbered_faces_keeps_the_secrecy_and_the_label(owner):
    answer = owner.post(f"{owner.path}/rolls", notation="/gr 2d2 # trap", faces=["0", "5"])
    assert expect(answer, 422)["errors"][0]["rewrite"] == "/gmroll 2d{0,5} # trap"


def test_numbers_too_large_for_a_die_have_no_rewrite_and_their_link_stays_as_it_was(sqlite_app):
    request = {"notation": "2d2", "faces": ["1", "9" * 24]}
    assert expect(sqlite_app.client.post("/v1/rolls", **request), 422)["errors"][0]["rewrite"] is None
    assert sqlite_app.client.read("/v1/setup", **request)["faces"] == request["faces"]


def test_a_name_stays_text_in_a_spreadsheet_a_page_and_a_forum(sqlite_app):
    api, faces = sqlite_app.client, ["=1+1", "<script>x", "[url=x]y[/url]", "[y](x) | **z**", "a\n\n# b"]
    roll = api.roll("5d5u", faces=faces, label="[img]x[/img] ![y](x)")
    table = partial(api.get, f"/v1/rolls/{roll['id']}/table")
    _, row = csv.reader(io.StringIO(table(format="csv").text, newline=""))
    assert "'=1+1" in row
    assert "<script>x" not in api.get(roll["url"]).text + api.get(roll["share_url"]).text
    assert not any(
        markup in table(format="markdown").text for markup in ("<script>", "[y](x)", "**z**", "\n# b")
    )
    assert not any(markup in table(format="bbcode").text for markup in ("[url=x]", "[img]"))


def test_a_reroll_inherits_the_names_until_an_erasure_takes_them(app, owner):
    first = owner.roll("5d4", faces=FACES, player="Red")
    second = owner.reroll(first, 0, label="another label")
    assert (second["faces"], names(second)[0]) == (FACES, names(first)[0])
    owner.erase(player="Red")
    assert [("faces" in roll, "faces" in roll["share_url"]) for roll in owner.history()] == [
        (False, False)
    ] * 2
    with storing_nothing(app):
        assert "erased" in expect(owner.post(f"/v1/rolls/{second['id']}/reroll"), 409)["detail"]
    assert verify(app, export(owner, owner.room))


def test_a_reroll_that_an_erasure_overtakes_does_not_bring_the_names_back(app, twin, owner):
    roll = owner.roll("5d4", faces=FACES)
    reroll = partial(owner.post, f"/v1/rolls/{roll['id']}/reroll")
    expect(overtake(app, reroll, partial(owner.on(twin).erase, roll=roll["id"])), 409)
    assert b"Skull" not in export(owner, owner.room)
