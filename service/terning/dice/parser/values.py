"""Reads a die's own values, as in `d{0,0,1,1,2}` and `d{0..9}`."""

import re
from collections.abc import Sequence
from itertools import chain

from terning.dice.limits import MAX_LISTED_VALUES, MAX_NUMBER, MAX_SIDES, MIN_SIDES
from terning.dice.parser.scanner import Edit, Finding, Scanner

_BRACKETED = re.compile(r"[{\[](?P<items>[^}\]]*)[}\]]?")
_NUMBER = " *([-+]?[0-9]+) *"
_ITEM = re.compile(rf"{_NUMBER}(?:\.\.{_NUMBER})?")
_THOUSANDS_MARK = re.compile("[0-9],0[0-9]{2}")
_RUN_MARK = re.compile(r"(?<=[0-9])(?:-| - | *(?:[‐‒—…]|\.{3}|to|til) *)(?=-?[0-9])")
_SEPARATOR = re.compile(r" *[;,] *|(?<=[0-9]) +(?=[-+]?[0-9])")


def read_values(scanner: Scanner) -> Sequence[int] | None:
    """The values in the braces at the cursor, if there are any braces. A run is always a `range`."""
    written = None if scanner.text.startswith("[[", scanner.next) else scanner.take(_BRACKETED)
    if written is None:
        return None
    if not scanner.native:
        raise scanner.not_in_dialect(*written.span())
    runs = _runs(written)
    sides = sum(map(len, runs))
    if not MIN_SIDES <= sides <= (MAX_SIDES if len(runs) == 1 else MAX_LISTED_VALUES):
        raise Finding("values_range", written.start(), min=MIN_SIDES, listed=MAX_LISTED_VALUES, max=MAX_SIDES)
    if len(runs) == 1:
        return runs[0]
    values, run = tuple(chain(*runs)), range(runs[0].start, runs[0].start + sides)
    return run if values == tuple(run) else values


def _runs(written: re.Match[str]) -> list[range]:
    """What stands between the commas. One value is a run of one."""
    if written[0] != f"{{{written['items']}}}" or _THOUSANDS_MARK.search(written[0]):
        raise _misspelt(written)
    runs = []
    for text in written["items"].split(","):
        item = _ITEM.fullmatch(text)
        if item is None:
            raise _misspelt(written)
        first, last = int(item[1]), int(item[2] or item[1])
        if first > last:
            raise _misspelt(written)
        if max(-first, last) > MAX_NUMBER:
            raise Finding("number_range", written.start(), max=MAX_NUMBER)
        runs.append(range(first, last + 1))
    return runs


def _misspelt(written: re.Match[str]) -> Finding:
    """The refusal of other ways to write a list or a run, such as `[1;2]` and `{0-9}`."""
    items = _SEPARATOR.sub(",", _RUN_MARK.sub("..", written["items"])).strip(", ")
    mended = Edit(*written.span(), f"{{{items}}}")
    return Finding("die_values", written.start(), mended, list="d{0,0,1,2}", run="d{0..9}")
