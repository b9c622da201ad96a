"""What is stored of a roll's dice, so that showing them throws nothing."""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import orjson

from terning.dice import Roll
from terning.records.fields import MAX_LISTED_DICE
from terning.store.tables import rolls

MEANS = ("mean_die", "mean_total")
_SUMMARY = ("highest", "lowest", *MEANS)
# The results of many rounds are mostly the same few words, and shrink about twentyfold.
_LONGEST_UNPACKED = 1_000


OUTCOME_COLUMNS = tuple(rolls.c[(*_SUMMARY, "results", "packed_results", "totals")])
NO_OUTCOME = dict.fromkeys(column.name for column in OUTCOME_COLUMNS)


class Outcome(NamedTuple):
    """The summary and, as JSON, the results. A roll with too many dice to list has only its totals."""

    summary: dict[str, Any]
    results: bytes | None
    totals: str | None

    @classmethod
    def of(cls, roll: Roll) -> Self:
        if roll.dice_count <= MAX_LISTED_DICE:
            return cls(dict(roll.summary), roll.results_json(), None)
        return cls(dict(roll.summary), None, orjson.dumps(roll.totals.tolist()).decode())

    @classmethod
    def from_columns(cls, values: Sequence[Any]) -> Self | None:
        """From the values of `OUTCOME_COLUMNS`. None where all are null, as for an open roll."""
        if all(value is None for value in values):
            return None
        *figures, results, packed, totals = values
        listed = zlib.decompress(packed) if packed else results and results.encode()
        return cls(dict(zip(_SUMMARY, figures, strict=True)), listed, totals)

    def as_columns(self) -> dict[str, Any]:
        columns = NO_OUTCOME | self.summary | {"totals": self.totals}
        if self.results and len(self.results) > _LONGEST_UNPACKED:
            return columns | {"packed_results": zlib.compress(self.results, 1)}
        return columns | {"results": self.results and self.results.decode()}

    def read_totals(self) -> list[int]:
        if self.totals is None:
            return [result["total"] for result in orjson.loads(self.results or b"")]
        totals: list[int] = orjson.loads(self.totals)
        return totals
