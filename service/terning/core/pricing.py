"""What work costs in points and in memory. Every price is an estimate, made before the work.

A point buys at most about five times the processor time and the disk of a small roll.
"""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from terning import dice
from terning.dice.effort import estimate
from terning.dice.tree import dice_terms
from terning.records.fields import MAX_LISTED_DICE

_DICE_PER_POINT = 1_000
_THROWS_IN_TABLE_PER_POINT = 4_000
_STORED_BYTES_PER_POINT = 6_000
_ROLLER_SECONDS_PER_POINT = 0.0066  # The roller's estimates are high.
_SECONDS_PER_POINT = 0.001
_NOTATION_CHARACTERS_PER_POINT = FREE_REQUEST_BYTES = 100
_BYTES_PARSED_PER_POINT = 4_000
_LIST_ITEMS_PER_POINT = 200
_ROLLS_READ_PER_POINT = 20
_BYTES_READ_PER_POINT = 50_000
_BYTES_SENT_PER_POINT = 4_000_000
_ROWS_SCANNED_PER_POINT = 1_000
_TABLE_CHARACTERS_PER_POINT = 14_000
_THINGS_RENDERED_PER_POINT = 40
_DICE_MARKED_PER_POINT = 300

# Searching a text for a name, or reading a player, costs as much as scanning this many rows.
_ROWS_PER_TEXT = 5
_RECORD_BYTES = 1_200
# Below this, a roll's size is not worth keeping: it is read for the price of any roll.
_SMALL_SIZE = 2_000
# A notation is parsed to be shown, which for each character costs as much as reading this many bytes.
_SIZE_PER_NOTATION_CHARACTER = 100
# A row of a table costs as much as this many bytes of JSON, and comes from so much of results or totals.
_TABLE_ROW_SIZE, _RESULT_BYTES, _TOTAL_BYTES = 400, 80, 3


class Price(NamedTuple):
    """Points beyond the request's own, the bytes that the work holds, and the bytes that it adds for good."""

    points: float = 0
    memory: int = 0
    disk: int = 0


class RollCosts(NamedTuple):
    """What a notation and its rounds alone decide."""

    throw: Price
    """To throw the dice and show them all."""
    throws: int
    stored_bytes: int
    size: int


def of_new_roll(notation: str, rounds: int, *, records: int, more_bytes: int) -> Price:
    """To make a roll, its own point included. `more_bytes` is its text and holds."""
    costs = _costs(notation, rounds)
    added = records * _RECORD_BYTES + more_bytes + costs.stored_bytes
    return Price(1 + int(max(costs.throw.points, added / _STORED_BYTES_PER_POINT)), costs.throw.memory, added)


def of_throwing_again(notation: str, rounds: int) -> Price:
    return _costs(notation, rounds).throw


def of_roll_table(notation: str, rounds: int) -> Price:
    """To write a roll as a table or as text, where a round's line can be as long as the notation."""
    costs, characters = _costs(notation, rounds), rounds * (20 + len(notation))
    writing = max(costs.throws / _THROWS_IN_TABLE_PER_POINT, characters / _TABLE_CHARACTERS_PER_POINT)
    return costs.throw._replace(points=max(costs.throw.points, writing))


def of_adding_up(size: int) -> Price:
    """For so many bytes of packed faces."""
    return Price(0.3 + size / _BYTES_READ_PER_POINT, 4 * size)


def size_of_roll(notation: str, rounds: int, more_bytes: int) -> int | None:
    """The size that `of_reading` is later given. It does not depend on the dice, which may be hidden."""
    size = _costs(notation, rounds).size + more_bytes
    return size if size >= _SMALL_SIZE else None


def of_reading(rolls: int, size: int = 0) -> Price:
    points = rolls / _ROLLS_READ_PER_POINT + size / _BYTES_READ_PER_POINT
    return Price(points, 4 * (rolls * _SMALL_SIZE + size))


def of_holding(rolls: int, size: int, *, paid_rolls: int = 0) -> Price:
    """The memory to read rolls that may be hidden. Their size costs points only once they prove visible."""
    return Price(of_reading(paid_rolls).points, of_reading(rolls, size).memory)


def of_history_table(rolls: int, results_size: int, totals_size: int) -> float:
    rows = results_size / _RESULT_BYTES + totals_size / _TOTAL_BYTES
    return of_reading(rolls, int(rows * _TABLE_ROW_SIZE)).points


def of_rendering(notation: str, rounds: list[Any]) -> float:
    """For a page to spell the notation and render these results, die by die."""
    things = len(notation) + sum(1 + len(result["dice"]) for result in rounds)
    return things / _THINGS_RENDERED_PER_POINT


def of_marking(notation: str, rounds: int, dice: int) -> float:
    """A round costs as much as a die for each character of the notation."""
    return (dice + rounds * len(notation)) / _DICE_MARKED_PER_POINT


def of_erasing(rolls: int) -> float:
    """To search a room of so many rolls, and afterwards to clear the database's files."""
    return 1 + of_searching(rolls)


def of_searching(texts: int) -> float:
    return of_scanning(texts * _ROWS_PER_TEXT)


def of_scanning(rows: int) -> float:
    """For rows that the database looks at and mostly passes over."""
    return rows / _ROWS_SCANNED_PER_POINT


def of_parsing(size: int, notation_characters: int = 0, list_items: int = 0) -> int:
    return (
        size // _BYTES_PARSED_PER_POINT
        + notation_characters // _NOTATION_CHARACTERS_PER_POINT
        + list_items // _LIST_ITEMS_PER_POINT
    )


def of_computing(seconds: float) -> float:
    return seconds / _SECONDS_PER_POINT


def of_sending(size: int) -> Price:
    """For a response that is ready."""
    return Price(size / _BYTES_SENT_PER_POINT, 2 * size)


def total(prices: list[Price]) -> Price:
    return Price(*map(sum, zip(*prices, strict=True)))


@lru_cache(maxsize=1024)
def _costs(canonical: str, rounds: int) -> RollCosts:
    notation = dice.parse(canonical, strict=False)
    effort, count, terms = estimate(notation, rounds), notation.dice * rounds, dice_terms(notation._tree)
    sizes = [term.sides for term in terms]
    widest = max(max(-term.faces[0], term.faces[-1]) for term in terms)
    face_digits = len(str(widest)) + any(term.custom and term.faces[0] < 0 for term in terms)
    total_digits = max(
        len(str(end if end is not None else 10 * count // rounds * widest))
        for end in (notation.min, notation.max)
    )
    # A die that a rule changes is listed once more, with its position and all that was thrown for it.
    changed = count if re.search(r"r[ro]|!!|!p|m(in|ax)\d", canonical) else 0
    shown = rounds * (70 + 2 * (len(sizes) + total_digits)) + effort.throws * (face_digits + 3) + changed * 35
    if count <= MAX_LISTED_DICE:
        size, stored = shown, effort.throws * (face_digits + 1) + changed * 4 + rounds * 2 * total_digits
    else:
        size = stored = rounds * (total_digits + 1)
    points = max(count // _DICE_PER_POINT, effort.seconds / _ROLLER_SECONDS_PER_POINT)
    stored += 3 * len(canonical) + 8 * min(effort.throws, sum(set(sizes)))  # The last is its packed faces.
    memory = 3 * shown + 24 * effort.throws + 24 * sum(set(sizes)) + 500 * rounds
    parsing = _SIZE_PER_NOTATION_CHARACTER * max(len(canonical) - 30, 0)
    return RollCosts(Price(points, memory), effort.throws, stored, size + parsing)
