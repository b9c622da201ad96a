"""Text that people read in different ways is asked about, and never rolled on a guess."""

import pytest

from tests.support.client import expect
from tests.support.evidence import stored, storing_nothing, verify

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture
def api(sqlite_app):
    return sqlite_app.client


@pytest.mark.parametrize(
    "text", ["2d6>=6", "5d10>7", "2d6r2", "d66", "1d20+5 x3", "4d6+2k3", "1d20 dex save"]
)
def test_a_refusal_has_readings_that_are_each_accepted(sqlite_app, api, text):
    with storing_nothing(sqlite_app):
        [error] = expect(api.post("/v1/rolls", notation=text), 422)["errors"]
        assert expect(api.get("/v1/odds", notation=text), 422)["errors"] == [error]
        assert api.read("/v1/setup", notation=text)["notices"][0]["readings"] == error["readings"] != []
    assert [api.roll(**reading)["notices"] for reading in error["readings"]] == [[]] * len(error["readings"])


@pytest.mark.parametrize("text", ["count(2d6>=6)", "count(3dF>=1)"])
def test_a_signed_notation_works_everywhere_and_can_be_sent_again(sqlite_app, api, owner, text):
    roll = owner.roll(text)
    again = owner.roll(roll["notation"], strict=False)
    assert again["notation"] == owner.reroll(roll, 0)["notation"] == roll["notation"] != text
    for address in (
        roll["url"],
        roll["share_url"],
        *(f"/v1/rolls/{roll['id']}/{p}" for p in ("table", "frequencies")),
    ):
        assert api.get(address).ok
    assert api.read("/v1/odds", notation=text)["notation"] == roll["notation"]
    assert verify(sqlite_app, roll)


def test_numbers_in_fields_are_no_text(api):
    assert api.roll(None, sides=66)["notation"] == api.read("/v1/odds", sides=66)["notation"] == "1d66"


def test_a_form_never_loses_a_modifier_to_a_label(api):
    expect(api.request("POST", "/v1/rolls", data="notation=1d20+str+2", headers=FORM), 422)


def test_strict_is_no_part_of_what_a_key_remembers(owner):
    assert owner.roll("2d6", key="k") == owner.roll("2d6", key="k", strict=False)


def test_a_stored_notice_holds_no_label(sqlite_app, owner):
    owner.erase(roll=owner.roll("2d6>=6 Zqxjkv", strict=False)["id"])
    assert b"Zqxjkv" not in stored(sqlite_app)


def test_a_refused_notation_is_worded_in_the_language_asked_for(api):
    def refusal(path, language, body):
        headers = {"Accept-Language": language}
        return expect(api.request("POST", path, headers=headers, json=body), 422)

    room = api.new_room()
    for text in ("5d10>7", "2d6+"):
        problems = [
            refusal("/v1/rolls", tag, {"notation": text})
            for tag in ("de", "da-DK,en;q=0.5", "no", "en,da;q=0.5")
        ]
        english, danish, norwegian, also_english = (problem["errors"][0] for problem in problems)
        assert english == also_english
        assert len({english["detail"], danish["detail"], norwegian["detail"]}) == 3
        assert danish | {"detail": ""} == english | {"detail": ""}
        assert danish["detail"] in problems[1]["detail"]
        assert (
            danish["detail"]
            in refusal(f"{room.path}/batches", "da", {"rolls": [{"notation": text}]})["detail"]
        )
