from datetime import datetime, timedelta, timezone

import pytest

from tests.support.client import expect


def seqs(page):
    return [roll["seq"] for roll in page["data"]]


def test_pages_lead_on_in_both_directions_while_rolls_keep_coming(owner):
    for _ in range(5):
        owner.roll()
    response = owner.get(f"{owner.path}/rolls", limit=2)
    first = expect(response, 200)
    assert (seqs(first), first["has_more"]) == ([5, 4], True)
    assert response.links["next"]["url"] == first["next"]
    owner.roll()
    second = owner.read(first["next"])
    last = owner.get(second["next"])
    assert (seqs(second), seqs(last.json())) == ([3, 2], [1])
    assert (last.json()["has_more"], last.json()["next"], last.links) == (False, None, {})

    rising = owner.read(f"{owner.path}/rolls", limit=3, order="asc")
    rest = owner.read(rising["next"])
    assert (seqs(rising), seqs(rest), rest["has_more"]) == ([1, 2, 3], [4, 5, 6], False)


def test_filters_combine_and_carry_over_to_the_next_page(owner):
    for name in ("Rød & grøn", "Blue") * 4:
        owner.roll(player=name)
    page = owner.read(f"{owner.path}/rolls", player="Rød & grøn", after=1, before=8, limit=2)
    assert (seqs(page), seqs(owner.read(page["next"]))) == ([7, 5], [3])
    assert owner.history(player="Nobody") == []


def test_a_name_is_found_however_its_letters_are_composed(owner):
    roll = owner.roll(player="A\u030ase")
    assert owner.history(player="Åse ") == [roll]
    assert roll["player"] == "A\u030ase"


def test_times_take_their_own_roll_in_and_may_have_any_offset(owner):
    rolls = [owner.roll() for _ in range(4)]
    second, third = (roll["created_at"] for roll in rolls[1:3])
    between = [roll for roll in rolls if second <= roll["created_at"] <= third]
    assert owner.history(since=second, until=third) == between
    danish = datetime.fromisoformat(second).astimezone(timezone(timedelta(hours=1))).isoformat()
    # The plus of the offset is sent bare, as people type it.
    assert owner.read(f"{owner.path}/rolls?order=asc&since={danish}&until={third}")["data"] == between
    assert owner.history(since=rolls[0]["created_at"][:10], until=rolls[-1]["created_at"][:10]) == rolls
    assert owner.history(until="2020-01-01") == owner.history(since="2999-01-01") == []


def test_anyone_with_a_rooms_id_reads_it_and_the_lobby_does_not_list_it(api, owner):
    roll = owner.roll()
    assert api.read(f"{owner.path}/rolls")["data"] == [roll]
    assert api.read(owner.path)["last_seq"] == 1
    assert roll["id"] not in api.get("/v1/rolls").text


def test_the_log_lists_every_receipt_and_names_no_room(api, owner):
    start = api.read("/v1/log")["size"]
    rolls = [owner.roll(player="Red the Bold") for _ in range(3)]
    response = api.get("/v1/log/entries", start=start, limit=2)
    assert expect(response, 200)["entries"] == [roll["records"][0]["receipt"] for roll in rolls[:2]]
    assert not any(secret in response.text for secret in (owner.room, rolls[0]["id"], "Red the Bold"))
    log = api.read("/v1/log")
    assert api.get("/v1/log/checkpoint").text == log["checkpoint"]
    assert log["checkpoint"].startswith(f"{log['origin']}\n{start + 3}\n")
    assert api.read("/v1/log/entries", start=start + 3) == {"entries": []}


@pytest.mark.slow
@pytest.mark.only_on("sqlite")
def test_a_page_of_rolls_with_long_text_stays_near_8_megabytes(app):
    owner = app.client.new_room()
    faces = [f"{number:02}" + "é" * 8 for number in range(100)]
    for _ in range(125):
        owner.batch(*[{"notation": "1d100", "faces": faces, "label": "é" * 200}] * 8)
    page = owner.get(f"{owner.path}/rolls?limit=1000")
    assert page.json()["has_more"]
    assert len(page.content) < 10_000_000
