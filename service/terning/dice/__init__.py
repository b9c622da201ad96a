"""Dice notation, a verifiable roller and exact odds.

>>> from terning.dice import parse, roll
>>> parse("4T6 k3 + 2").canonical
'4d6kh3+2'
>>> roll("5d6", server_seed=bytes(range(32))).totals.tolist()
[11]

The names in `__all__` are the whole public library. Their attributes that begin with an underscore, such
as `Notation._tree`, are for the rest of Terning, and may change.
"""

from terning.dice.explanation import explain
from terning.dice.notation import Notation, NotationError, Notice, Reading, Term
from terning.dice.parser import parse, parse_query
from terning.dice.parser.scanner import DIALECTS
from terning.dice.probability import Odds, odds
from terning.dice.roller import Roll, roll

__all__ = [
    "DIALECTS",
    "Notation",
    "NotationError",
    "Notice",
    "Odds",
    "Reading",
    "Roll",
    "Term",
    "explain",
    "odds",
    "parse",
    "parse_query",
    "roll",
]
