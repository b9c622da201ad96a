import csv
import io

import pytest

from tests.support.client import expect
from tests.support.two_step import commits, new_seeds


def rows_of(response, delimiter):
    assert response.status_code == 200, response.text
    return list(
        csv.reader(io.StringIO(response.content.decode("utf-8-sig"), newline=""), delimiter=delimiter)
    )


@pytest.mark.only_on("sqlite")
def test_ten_thousand_rounds_paste_as_a_row_each_with_a_column_for_each_die(owner):
    roll = owner.roll("2T6", rounds=10_000)
    heading, *rows = rows_of(owner.get(f"/v1/rolls/{roll['id']}/table"), "\t")
    assert heading == ["round", "die 1", "die 2", "sum", "total"]
    assert [list(map(int, row)) for row in rows] == [
        [number, *result["dice"], result["sum"], result["total"]]
        for number, result in enumerate(roll["results"], 1)
    ]


@pytest.mark.only_on("sqlite")
def test_exploded_dice_shift_no_other_terms_column(owner):
    roll = owner.roll("1d2!+1d1000", rounds=100)
    heading, *rows = rows_of(owner.get(f"/v1/rolls/{roll['id']}/table", format="csv"), ",")
    assert {len(row) for row in rows} == {len(heading)}
    assert [int(row[-3]) for row in rows] == [result["dice"][-1] for result in roll["results"]]


@pytest.mark.parametrize(
    ("notation", "line"),
    [
        ("2d6", "{0} + {1} = {total}"),
        ("1d6-1d4-5", "{0} - {1} - 5 = {total}"),
        ("1d{12,12}+5>=15", "12 + 5 = 17, success"),
        ("2d6*10", "2d6*10: [{0}, {1}] = {total}"),
        ("2d20kh1+2", "{high} + 2 = {total} (dropped: {low})"),
    ],
)
def test_text_lines_read_as_arithmetic(sqlite_app, notation, line):
    roll = sqlite_app.client.roll(notation, rounds=3)
    assert sqlite_app.client.get(f"/v1/rolls/{roll['id']}/table", format="text").text.splitlines() == [
        line.format(*result["dice"], total=result["total"], high=max(result["dice"]), low=min(result["dice"]))
        for result in roll["results"]
    ]


@pytest.mark.parametrize(("format", "link"), [("markdown", "]({url})"), ("bbcode", "[url={url}]")])
def test_forum_text_tells_who_rolled_what_and_links_to_the_roll(sqlite_app, format, link):
    roll = sqlite_app.client.roll("2d10000", player="Åse", label="attack")
    (result,) = roll["results"]
    text = sqlite_app.client.get(f"/v1/rolls/{roll['id']}/table", format=format).text
    parts = ("Åse", "attack", "2d10000", *result["dice"], result["total"], link.format(**roll))
    assert [part for part in parts if str(part) not in text] == []


def test_frequencies_set_observed_beside_exactly_expected(owner):
    roll = owner.roll("2T6", rounds=10_000)
    totals = [result["total"] for result in roll["results"]]
    answer = owner.read(f"/v1/rolls/{roll['id']}/frequencies")
    rows = {row["total"]: row for row in answer["rows"]}
    assert {total: row["observed"] for total, row in rows.items()} == {
        n: totals.count(n) for n in range(2, 13)
    }
    assert [round(figure, 1) for figure in (rows[7]["expected"], rows[7]["stdev"], rows[2]["expected"])] == [
        1666.7,
        37.3,
        277.8,
    ]
    assert (answer["mean_observed"], answer["mean_expected"]) == (pytest.approx(sum(totals) / 10_000), 7)
    assert answer["chi_square"]["degrees_of_freedom"] == 10


def test_frequencies_of_one_round_list_totals_never_seen_and_give_no_verdict(owner):
    answer = owner.read(f"/v1/rolls/{owner.roll('3d6')['id']}/frequencies")
    assert sorted(row["observed"] for row in answer["rows"]) == [0] * 15 + [1]
    assert (answer["chi_square"], answer["verdict"]) == (None, "too_few")


@pytest.mark.parametrize(
    ("locale", "observed"), [("da", "observeret"), ("nb", "observert"), ("no-NO", "observert")]
)
def test_a_nordic_csv_has_semicolons_decimal_commas_and_a_byte_order_mark(sqlite_app, locale, observed):
    api = sqlite_app.client
    response = api.get(
        f"/v1/rolls/{api.roll('1T6-5', rounds=10_000)['id']}/frequencies", format="csv", locale=locale
    )
    assert response.content.startswith(b"\xef\xbb\xbf")
    heading, first, *_ = rows_of(response, ";")
    assert (heading[1], first[0], first[2]) == (observed, "-4", "1666,66666667")
    assert response.text.count("\r\n") == 7


def test_history_as_a_table_has_every_match_and_keeps_formulas_as_text(owner):
    labels = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", " =1", 'a "b", c;\td\r\ne', "æøå"]
    for label in labels:
        owner.roll("1d2-6", label=label, player=label)
    owner.roll("-1d6", rounds=1001)
    owner.roll(client_commits=commits(new_seeds()))
    for format, delimiter in (("csv", ","), ("tsv", "\t")):
        heading, *rows = rows_of(
            owner.get(f"{owner.path}/rolls", format=format, order="asc", limit=1), delimiter
        )
        rows = [dict(zip(heading, row, strict=True)) for row in rows]
        expected = [f"'{label}" for label in labels[:6]] + labels[6:]
        assert [row["label"] for row in rows[:8]] == [row["player"] for row in rows[:8]] == expected
        assert {row["total"] for row in rows[:8]} <= {"-4", "-5"}
        assert (len(rows), rows[8]["notation"], rows[-1]["status"]) == (8 + 1001 + 1, "'-1d6", "open")


def test_an_open_roll_has_no_table(owner):
    opened = owner.roll(client_commits=commits(new_seeds()))
    for outlet in ("table", "frequencies"):
        assert "still open" in expect(owner.get(f"/v1/rolls/{opened['id']}/{outlet}"), 409)["detail"]
