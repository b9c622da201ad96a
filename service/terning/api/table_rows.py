"""The rows and columns of the three tables: a roll's rounds, its frequencies, and a room's history."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson

from terning import dice
from terning.actions.access import Seen, Stub
from terning.api.spreadsheets import as_text, column_name, decimal
from terning.api.sum_lines import sum_lines

Table = tuple[list[str], Iterable[list[Any]]]

_FREQUENCIES = ("total", "observed", "expected", "probability", "stdev", "normal_low", "normal_high")
_HISTORY = (
    *("seq", "created_at", "player", "label", "notation", "round", "dice", "dropped", "sum", "total"),
    *("throw", "status", "by", "id"),
)


def rounds_text(roll: dice.Roll, faces: Sequence[str] | None, locale: str) -> Iterator[str]:
    if faces is None:
        return (f"{line}\n" for line in sum_lines(roll, column_name("dropped", locale)))
    names = [" ".join(name.split()) for name in faces]  # A name's own line break must make no line.
    return (f"{as_text(', '.join(_named(result['dice'], names)))}\n" for result in roll._each_result())


def rounds_table(roll: dice.Roll, faces: Sequence[str] | None, locale: str) -> Table:
    """Each term has as many columns as its longest round needs, so explosions shift no other term's dice."""
    widths, has_drops = [0] * len(roll.notation.terms), False
    for result in roll._each_result():
        widths, has_drops = list(map(max, widths, result["per_term"])), has_drops or bool(result["dropped"])
    names = faces and [as_text(name) or "" for name in faces]
    dice_headings = [f"{column_name('die', locale)} {number}" for number in range(1, sum(widths) + 1)]
    last_headings = [column_name(heading, locale) for heading in ["dropped"] * has_drops + ["sum", "total"]]

    def rows() -> Iterator[list[Any]]:
        for number, result in enumerate(roll._each_result(), 1):
            cells, start, shown = [number], 0, _named(result["dice"], names)
            for size, width in zip(result["per_term"], widths, strict=True):
                cells += shown[start : start + size] + [None] * (width - size)
                start += size
            yield [*cells, *[_dropped(result)] * has_drops, result["sum"], result["total"]]

    return [column_name("round", locale), *dice_headings, *last_headings], rows()


def frequencies_table(frequencies: bytes, locale: str) -> Table:
    rows = (
        [decimal(row[name], locale) if isinstance(row[name], float) else row[name] for name in _FREQUENCIES]
        for row in orjson.loads(frequencies)["rows"]
    )
    return [column_name(heading, locale) for heading in _FREQUENCIES], rows


def history_table(rolls: Iterable[Seen], locale: str) -> Table:
    rows = ([cells.get(name) for name in _HISTORY] for roll in rolls for cells in _history_rows(roll))
    return [column_name(heading, locale) for heading in _HISTORY], rows


def _history_rows(roll: Seen) -> Iterator[dict[str, Any]]:
    """One row for each round, or one alone for a roll with no dice to show."""
    cells: dict[str, Any] = {"seq": roll.seq, "player": as_text(roll.player), "id": roll.id}
    if isinstance(roll, Stub):
        yield cells | {"created_at": roll.created_at, "status": "hidden"}
        return
    settings, outcome = roll.settings, roll.outcome
    cells.update(
        created_at=roll.body.time,
        label=as_text(roll.label),
        notation=as_text(settings.notation),
        throw=settings.throw,
        status="open" if roll.is_open else "done",
        by=settings.by,
    )
    if outcome is None:
        yield cells
    elif outcome.results is None:
        yield from (
            cells | {"round": number, "total": total} for number, total in enumerate(outcome.read_totals(), 1)
        )
    else:
        for number, result in enumerate(orjson.loads(outcome.results), 1):
            shown = _listed(_named(result["dice"], roll.faces), ", " if roll.faces else " ")
            yield cells | result | {"round": number, "dice": shown, "dropped": _dropped(result)}


def _named(values: list[int], faces: Sequence[str] | None) -> list[Any]:
    return [faces[value - 1] for value in values] if faces else values


def _dropped(result: dict[str, Any]) -> str | None:
    return _listed([result["dice"][position] for position in result["dropped"]])


def _listed(values: list[Any], separator: str = " ") -> str | None:
    """In brackets, or a spreadsheet would take `5 100` for a number and `3 4 5` for a date."""
    return f"[{separator.join(map(str, values))}]" if values else None
