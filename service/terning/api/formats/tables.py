"""The tables of a roll's rounds, its frequencies and a room's history.

A spreadsheet must read them as they are meant: numbers as numbers, and users' text as text.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, count, repeat
from operator import not_
from typing import Any

import orjson
from flask import Response

from terning import dice
from terning.api.formats.text import sum_lines
from terning.api.responses import stream
from terning.dice.bands import Band, landed
from terning.dice.line import one_line
from terning.dice.marks import signed_terms
from terning.rolls.show import ShownRoll, Stub
from terning.rolls.stored import Outcome, StoredRoll
from terning.words import LANGUAGES

MEDIA = {"tsv": "text/tab-separated-values", "csv": "text/csv", "text": "text/plain"}
TABLE_MEDIA = (MEDIA["tsv"], MEDIA["csv"])

Table = tuple[list[str], Iterable[list[Any]]]

_FREQUENCIES = ("observed", "expected", "probability", "stdev", "normal_low", "normal_high")
_HISTORY = (
    *("seq", "created_at", "player", "label", "notation", "round", "dice", "dropped", "sum", "total"),
    *("throw", "status", "by", "id", "landed"),
)

_CHUNK_CHARACTERS = 32_000
_FORMULA = re.compile(r"[\t\r\n]|\s*[-+=@－＋＝＠]")


def table_response(
    headings: Sequence[str], rows: Iterable[Sequence[Any]], format: str, locale: str, name: str
) -> Response:
    nordic_csv = format == "csv" and locale != "en"
    delimiter = "\t" if format == "tsv" else ";" if nordic_csv else ","

    def lines() -> Iterator[str]:
        if nordic_csv:
            yield "\ufeff"  # Without it Excel reads æ, ø and å in a legacy code page.
        line = io.StringIO()
        writer = csv.writer(line, delimiter=delimiter)
        for row in chain([headings], rows):
            line.seek(0)
            line.truncate()
            writer.writerow(row)
            yield line.getvalue()

    return text_response(lines(), format, f"{name}.csv" if format == "csv" else None)


def text_response(lines: Iterable[str], format: str, filename: str | None = None) -> Response:
    return stream(_chunks(lines), f"{MEDIA[format]}; charset=utf-8", filename)


def _chunks(lines: Iterable[str]) -> Iterator[bytes]:
    chunk = io.StringIO()
    for line in lines:
        chunk.write(line)
        if chunk.tell() >= _CHUNK_CHARACTERS:
            yield chunk.getvalue().encode()
            chunk = io.StringIO()
    yield chunk.getvalue().encode()


def rounds_text(
    roll: dice.Roll, faces: Sequence[str] | None, bands: Sequence[Band] | None, locale: str
) -> Iterator[str]:
    lines: Iterable[str | None] = sum_lines(roll, LANGUAGES[locale])
    if faces:
        names = list(map(one_line, faces))  # A name's own line break must make no line.
        lines = (_as_text(", ".join(_named(result["dice"], names))) for result in roll._each_result())
    for line, band in zip(lines, _landed(bands, roll.totals.tolist()), strict=False):
        yield f"{line} → {one_line(band)}\n" if band else f"{line}\n"


def rounds_table(
    roll: dice.Roll, faces: Sequence[str] | None, bands: Sequence[Band] | None, locale: str
) -> Table:
    """A row for each round. Each term has the columns of its longest, so explosions shift no other dice."""
    widths, has_drops = [0] * len(roll.notation.terms), False
    for result in roll._each_result():
        widths, has_drops = list(map(max, widths, result["per_term"])), has_drops or bool(result["dropped"])
    names = faces and [_as_text(name) or "" for name in faces]
    counting, numbers = _counting(roll.notation), {"die": count(1), "count_die": count(1)}
    kinds = ("count_die" if is_count else "die" for is_count in _for_each_die(counting, widths))
    dice_headings = [f"{_column_name(kind, locale)} {next(numbers[kind])}" for kind in kinds]
    last = ["dropped"] * has_drops + ["sum", "total"] * (not faces) + ["landed"] * bool(bands)

    def rows() -> Iterator[list[Any]]:
        rounds = zip(roll._each_result(), _landed(bands, roll.totals.tolist()), strict=False)
        for number, (result, band) in enumerate(rounds, 1):
            cells, start, shown = [number], 0, _named(result["dice"], names)
            for size, width in zip(result["per_term"], widths, strict=True):
                cells += shown[start : start + size] + [None] * (width - size)
                start += size
            result.update(_without_count(result, counting), dropped=_dropped(result), landed=_as_text(band))
            yield cells + [result[column] for column in last]

    return [
        _column_name("round", locale),
        *dice_headings,
        *(_column_name(column, locale) for column in last),
    ], rows()


def frequencies_table(roll: StoredRoll, frequencies: list[dict[str, Any]], locale: str) -> Table:
    """A row for each total or, where faces have names, for each face."""
    faces, bands = roll.faces, None if roll.faces else roll.bands
    columns = ["die" if faces else "total", *_FREQUENCIES] + ["landed"] * bool(bands)

    def rows() -> Iterator[list[Any]]:
        for row, band in zip(
            frequencies, _landed(bands, (row["total"] for row in frequencies)), strict=False
        ):
            row.update(die=faces and _as_text(faces[row["total"] - 1]), landed=_as_text(band))
            yield [
                _decimal(row[name], locale) if isinstance(row[name], float) else row[name] for name in columns
            ]

    return [_column_name(column, locale) for column in columns], rows()


def history_table(rolls: Iterable[ShownRoll], locale: str) -> Table:
    rows = ([cells.get(name) for name in _HISTORY] for roll in rolls for cells in _history_rows(roll))
    return [_column_name(heading, locale) for heading in _HISTORY], rows


def _history_rows(roll: ShownRoll) -> Iterator[dict[str, Any]]:
    """One row for each round, or one alone for a roll with no dice to show."""
    cells: dict[str, Any] = {"seq": roll.seq, "player": _as_text(roll.player), "id": roll.id}
    if isinstance(roll, Stub):
        yield cells | {"created_at": roll.created_at, "status": "void" if roll.status == "void" else "hidden"}
        return
    settings, outcome = roll.settings, roll.outcome
    cells.update(
        created_at=roll.body.time,
        label=_as_text(roll.label),
        notation=_as_text(settings.notation),
        throw=settings.throw,
        status=roll.status,
        by=settings.by,
    )
    if outcome is None:
        yield cells
        return
    results = _stored_results(roll, outcome)
    names = _landed(roll.bands, (result["total"] for result in results))
    counting = _counting(settings.parsed) if outcome.results else []
    for number, (result, band) in enumerate(zip(results, names, strict=False), 1):
        shown = _listed(_named(result["dice"], roll.faces), ", " if roll.faces else " ")
        own = {"round": number, "dice": shown, "dropped": _dropped(result), "landed": _as_text(band)}
        yield cells | own if roll.faces else cells | result | own | _without_count(result, counting)


def _stored_results(roll: StoredRoll, outcome: Outcome) -> list[dict[str, Any]]:
    """Each round as far as it is stored. Of many dice that is the total, which is a lone die's face."""
    if outcome.results:
        results: list[dict[str, Any]] = orjson.loads(outcome.results)
        return results
    lone = roll.faces and roll.settings.parsed.dice == 1
    return [
        {"total": total, "dice": [total] if lone else [], "dropped": []} for total in outcome.read_totals()
    ]


def _counting(notation: dice.Notation) -> list[bool]:
    """For each term, whether it is part of a rolled count."""
    return [sign == 0 for _, sign in signed_terms(notation._tree)]


def _for_each_die(counting: list[bool], sizes: list[int]) -> Iterator[bool]:
    return chain.from_iterable(map(repeat, counting, sizes))


def _without_count(result: dict[str, Any], counting: list[bool]) -> dict[str, Any]:
    """The cells that a rolled count changes: its dice are in no sum, and stand first, as in `[2 → 6 4]`."""
    if not any(counting):
        return {}
    values, is_count = result["dice"], list(_for_each_die(counting, result["per_term"]))
    first = list(compress(values, is_count))
    kept = sum(first) - sum(values[position] for position in result["dropped"] if is_count[position])
    others = compress(values, map(not_, is_count))
    return {"dice": _listed([*first, "→", *others]), "sum": result["sum"] - kept}


def _landed(bands: Sequence[Band] | None, totals: Iterable[int]) -> Iterable[str | None]:
    return landed(bands, totals) if bands else repeat(None)


def _named(values: list[int], faces: Sequence[str] | None) -> list[Any]:
    return [faces[value - 1] for value in values] if faces else values


def _dropped(result: dict[str, Any]) -> str | None:
    return _listed([result["dice"][position] for position in result["dropped"]])


def _listed(values: list[Any], separator: str = " ") -> str | None:
    """The values in brackets, or a spreadsheet would take `5 100` for a number and `3 4 5` for a date."""
    return f"[{separator.join(map(str, values))}]" if values else None


def _column_name(column: str, locale: str) -> str:
    return LANGUAGES[locale].text(f"column.{column}")


def _as_text(text: str | None) -> str | None:
    """A user's text as a cell. One that starts like a formula gets the spreadsheets' mark for text."""
    return f"'{text}" if text and _FORMULA.match(text) else text


def _decimal(number: float, locale: str) -> str:
    """A number as a cell. Only the decimal sign is local: no spreadsheet reads a Unicode minus."""
    return f"{number:.12g}".replace(".", LANGUAGES[locale].decimal_sign)
