"""Tables that a spreadsheet reads as they are meant: numbers as numbers, and users' text as text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from flask import Response

from terning.api.answers import stream
from terning.words import LANGUAGES

MEDIA = {"tsv": "text/tab-separated-values", "csv": "text/csv", "text": "text/plain"}
TABLE_MEDIA = (MEDIA["tsv"], MEDIA["csv"])

_CHUNK_CHARACTERS = 32_000
_FORMULA = re.compile(r"[\t\r\n]|\s*[-+=@－＋＝＠]")


def column_name(column: str, locale: str) -> str:
    return LANGUAGES[locale].text(f"column.{column}")


def as_text(text: str | None) -> str | None:
    """The apostrophe is the spreadsheets' own mark for text. Use this on all text that a user chose."""
    return f"'{text}" if text and _FORMULA.match(text) else text


def decimal(number: float, locale: str) -> str:
    """Only the decimal sign is local: no spreadsheet reads a Unicode minus, or spaces between thousands."""
    return f"{number:.12g}".replace(".", LANGUAGES[locale].decimal_sign)


def table_answer(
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

    return text_answer(lines(), format, f"{name}.csv" if format == "csv" else None)


def text_answer(lines: Iterable[str], format: str, filename: str | None = None) -> Response:
    return stream(_chunks(lines), f"{MEDIA[format]}; charset=utf-8", filename)


def _chunks(lines: Iterable[str]) -> Iterator[bytes]:
    chunk = io.StringIO()
    for line in lines:
        chunk.write(line)
        if chunk.tell() >= _CHUNK_CHARACTERS:
            yield chunk.getvalue().encode()
            chunk = io.StringIO()
    yield chunk.getvalue().encode()
