"""Reading JSON from a stranger, one value or a file of them, in bounded memory.

Parsed JSON can take thirty times the memory of its text. So text is weighed before it is parsed, and a roll's
`results`, the only honest value that is too heavy, is parsed one round at a time.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from typing import IO, Any

from terning.dice.limits import MAX_ROUNDS
from terning.tlog.errors import AuditError, NotEvidenceError, quote

# Editors may add a byte-order mark, which this codec drops.
ENCODING = "utf-8-sig"
# In bytes, as `_weight` reckons them. That is just enough for a roll of two million changed dice.
MAX_WEIGHT = 256_000_000

_LEAST_READ, _MOST_READ = 1 << 16, 1 << 20
_SPACE = re.compile(r"[ \t\r\n]*")
_INDENT = re.compile(r"\n[ \t]+")
_TOO_HEAVY = "it holds more JSON in one value than any roll or record does"


class PackedList:
    """A JSON list whose items are kept as text, and parsed one at a time."""

    def __init__(self, items: list[str]) -> None:
        self._items = items

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        return (_parse_at(item, 0)[0] for item in self._items)

    def __repr__(self) -> str:
        return f"a list of {len(self):,}"


def parse_json(text: str) -> Any:
    if len(text) > _LEAST_READ and _weight(text) > MAX_WEIGHT:
        raise AuditError(_TOO_HEAVY)
    try:
        value, end = _parse_at(text, _after_space(text, 0))
    except json.JSONDecodeError:
        raise AuditError("it is not JSON") from None
    if _after_space(text, end) < len(text):
        raise AuditError("it is not JSON")
    return value


def read_values(file: IO[str], progress: Callable[[int], object] = lambda characters: None) -> Iterator[Any]:
    """Each JSON value in a file, however it is spread over lines. The first's `results` is a `PackedList`."""
    reader = _JsonReader(file, progress)
    if reader.peek() == "{":
        yield reader.first_object()
    while reader.peek():
        yield reader.value()


def _weight(text: str) -> int:
    """About the most memory that parsing can take: three wide copies, and an object for each mark."""
    return 12 * len(text) + 64 * sum(map(text.count, ",:[{"))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a repeated field, or a person could read one value while the other is checked."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise AuditError(f"the field {quote(name)} appears twice")
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def _parse_at(text: str, start: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except (AuditError, json.JSONDecodeError):
        raise
    except (RecursionError, ValueError):
        raise AuditError("it holds JSON nested too deeply, or a number with too many digits") from None


def _after_space(text: str, start: int) -> int:
    return _SPACE.match(text, start).end()  # type: ignore[union-attr]  # It matches "" too.


class _JsonReader:
    """Holds only as much of a file as the value at hand needs."""

    def __init__(self, file: IO[str], progress: Callable[[int], object]) -> None:
        self._file = file
        self._progress = progress
        self._buffer = ""
        self._at = 0
        self._value_start = 0
        self._lines_dropped = 0
        self._weight_left = MAX_WEIGHT

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end of the file."""
        while True:
            self._at = _after_space(self._buffer, self._at)
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _parse_at(self._buffer, self._at)
            except json.JSONDecodeError as error:
                # No token spans lines, so only an error on the last line can mean that the value goes on.
                if self._buffer.find("\n", error.pos) >= 0 or not self._read_more():
                    raise self._not_json(error.pos) from None
                continue
            # A number at the buffer's end may go on too, even after its "e+".
            if type(value) in (int, float) and end + 2 >= len(self._buffer) and self._read_more():
                continue
            self._value_start, self._at = self._at, end
            return value

    def first_object(self) -> dict[str, Any]:
        """An object, field by field. What it weighs is spent for the rest of the file."""
        pairs: list[tuple[str, Any]] = []
        for _ in self._items("}"):
            if self.peek() != '"':
                raise self._not_json(self._at)
            name = self._kept_value()
            self._expect(":")
            packed = name == "results" and self.peek() == "["
            pairs.append((name, self._rounds() if packed else self._kept_value()))
        return _without_repeats(pairs)

    def _kept_value(self) -> Any:
        value = self.value()
        self._spend(_weight(self._last_text() + ",:"))
        return value

    def _last_text(self) -> str:
        return self._buffer[self._value_start : self._at]

    def _rounds(self) -> PackedList:
        rounds: list[str] = []
        for _ in self._items("]"):
            if len(rounds) == MAX_ROUNDS:
                raise AuditError(f"its results have more than {MAX_ROUNDS:,} rounds")
            self.value()
            rounds.append(self._last_text().replace("\n", ""))
            self._spend(sys.getsizeof(rounds[-1]))
        return PackedList(rounds)

    def _items(self, closing: str) -> Iterator[None]:
        """Step through the list or object that begins here, stopping before each item."""
        self._at += 1
        if self.peek() != closing:
            yield
            while self.peek() != closing:
                self._expect(",")
                yield
        self._at += 1

    def _expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._not_json(self._at)
        self._at += 1

    def _spend(self, weight: int) -> None:
        self._weight_left -= weight
        if self._weight_left < 0:
            raise AuditError(_TOO_HEAVY)

    def _read_more(self) -> bool:
        """Drop what has been read, and add to the rest. At the end of the file, change nothing."""
        held = self._buffer[self._at :]
        if _weight(held) > self._weight_left:
            raise AuditError(_TOO_HEAVY)
        try:
            # As much again as is held, so that a long value is parsed only a few times over.
            more = self._file.read(min(max(_LEAST_READ, len(held)), _MOST_READ))
        except UnicodeDecodeError:
            raise NotEvidenceError(
                "the file is not UTF-8 text. Give a roll's proof or a room's export: unpack it if it is "
                "packed, and download it again if it was saved in another encoding"
            ) from None
        if not more:
            return False
        self._progress(len(more))
        self._lines_dropped += self._buffer.count("\n", 0, self._at)
        self._buffer, self._at = held + _INDENT.sub("\n", more), 0
        return True

    def _not_json(self, at: int) -> AuditError:
        if at == len(self._buffer):
            return AuditError("the file is cut off in the middle of its JSON")
        line = self._lines_dropped + self._buffer.count("\n", 0, at) + 1
        return AuditError(
            f"line {line} is not valid JSON; the file is damaged, cut off, or in another encoding than UTF-8"
        )
