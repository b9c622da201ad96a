"""Each dialect's spelling, a cursor over notation as people type it, and what the parser finds there."""

import operator
import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from string import ascii_uppercase
from typing import NamedTuple, Self

from terning.dice.limits import MAX_NUMBER
from terning.dice.notation import Param
from terning.dice.tree import Comparison, DiceTerm

# Any letter or accent that notation itself has no use for folds to ä, so that this class is every letter.
LETTER = "[a-zдкä]"

# After a space these are words, or dice that lack their plus.
_NEVER_DETACHED = {"d", "u", "mi", "ma", "x", "xo", "m", "s", "sa", "sd"}


@dataclass(frozen=True, eq=False)
class Dialect:
    """Whose spelling a text is in. Every dialect is read by the same parser into the same tree."""

    title: str
    modifiers: Mapping[str, str]
    """From how a modifier is written to Terning's name for it."""

    @cached_property
    def attached(self) -> re.Pattern[str]:
        """A modifier straight after dice or another modifier. A letter after it must begin the next."""
        symbols, words = self._either(letters=False), self._either(letters=True)
        return re.compile(f"{symbols}|(?:{words})(?={words}|x|(?!{LETTER}))")

    @cached_property
    def detached(self) -> re.Pattern[str]:
        """A modifier after a space, where the whole run of letters must be its name."""
        symbols, words = self._either(letters=False), self._either(letters=True, but=_NEVER_DETACHED)
        return re.compile(rf"{symbols}|(?:{words})(?!{LETTER}| *\()")

    def _either(self, *, letters: bool, but: set[str] | tuple[()] = ()) -> str:
        names = [name for name in self.modifiers if name.isalpha() == letters and name not in but]
        return "|".join(sorted(names, key=len, reverse=True)) or "(?!)"


def _as_in_terning(names: str) -> dict[str, str]:
    return {name: name for name in names.split()}


_SELECTIONS = _as_in_terning("kh kl dh dl") | {"k": "kh", "d": "dl"}

TERNING = Dialect(
    "Terning",
    _SELECTIONS | _as_in_terning("r ro rr ! !! !p !!p !o min max u") | {"mi": "min", "ma": "max", "xo": "!o"},
)
# A mark colours criticals, a match outlines equal dice, and a sort orders them. None changes a total.
ROLL20 = Dialect(
    "Roll20",
    _SELECTIONS
    | _as_in_terning("ro ! !! !p")
    | {"r": "rr", "cs": "mark", "cf": "mark", "m": "match", "s": "sort", "sa": "sort", "sd": "sort"},
)
FOUNDRY = Dialect(
    "Foundry",
    _SELECTIONS
    | _as_in_terning("rr min max")
    | {"r": "ro", "x": "!", "xo": "!o", "cs": "count", "cf": "count", "df": "deduct"},
)
# What Foundry's game systems scale a roll by level with: each name's number of arguments, and its value.
FOUNDRY_FUNCTIONS: dict[str, tuple[int, Callable[..., Fraction | bool]]] = {
    "eq": (2, operator.eq),
    "ne": (2, operator.ne),
    "gt": (2, operator.gt),
    "gte": (2, operator.ge),
    "lt": (2, operator.lt),
    "lte": (2, operator.le),
    "btwn": (3, lambda value, low, high: low <= value <= high),
    "clamp": (3, lambda value, low, high: min(max(value, low), high)),
    "ternary": (3, lambda condition, then, otherwise: then if condition else otherwise),
}

_BY_NAME = {None: TERNING, "roll20": ROLL20, "foundry": FOUNDRY}
DIALECTS = tuple(name for name in _BY_NAME if name)


def dialect_named(name: str | None) -> Dialect:
    if name not in _BY_NAME:
        raise ValueError(f"The dialect must be {' or '.join(DIALECTS)}, or None for Terning's own spelling.")
    return _BY_NAME[name]


_SPACES = "\t\n\v\f\r\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_PADDING = " \ufeff\u200b"

# One character always maps to one, so positions hold. NFKC would not do: it turns 1d6² into 1d62.
_FOLDS = str.maketrans(
    {chr(code): chr(code - 0xFEE0).lower() for code in range(0xFF01, 0xFF5F)}  # full-width ASCII
    | {capital: capital.lower() for capital in ascii_uppercase + "ДК"}
    | dict.fromkeys(_SPACES, " ")
    | dict.fromkeys("\u2212\u2013\u2011", "-")  # minus sign, en dash, non-breaking hyphen
    | {"×": "*", "÷": "/", "’": "'"}
)

DIE_LETTER = "[dtwkдк]"
COMPARATOR = "(?:>=|<=|<>|[<>=≥≤])"
FUNCTION = rf"(floor|ceil|round|abs|min|max|count|alike|{'|'.join(FOUNDRY_FUNCTIONS)}) *\("
INLINE = r"\[\[(?=.*\]\])"
NAMES = "ro|rr|r|min|max|kh|kl|dh|dl|k"  # the modifiers that may also follow a space
SECRET_COMMAND = re.compile("/ *(?:gm?|b(?:lind)?|s(?:elf|ecret)?|private) *r(?:oll)?")
COMMAND = re.compile(
    "[/!]?roll(?:ing|s)?|[/!]r|(?:kast|rull?|trill)(?:er)?|slär?"  # slå, as `fold` gives it
    f"|/p(?:ublic)?r(?:oll)?|/damage|/heal(?:ing)?|{SECRET_COMMAND.pattern}"
)
SIGN = re.compile("[+-]")
_SYMBOLS = {"≥": ">=", "≤": "<="}
_INCLUSIVE_SYMBOLS = _SYMBOLS | {">": ">=", "<": "<="}
_ROLL20_OPTION = re.compile(r"&\{(?:tracker(?::[-+])?|noerror)\}")
_DAMAGE_TYPE = re.compile("(?<= )type=([a-z]+)")

_DIGITS = re.compile("[0-9]+")
_COMPARATOR = re.compile(COMPARATOR)
_MISSPELT_COMPARATORS = {"==": "=", "=>": ">=", "=<": "<=", "> =": ">=", "< =": "<="}
_MISSPELT = re.compile("|".join(_MISSPELT_COMPARATORS))


def unify(text: str) -> str:
    """Give each character that has several forms its plain, lower-case one."""
    return text.translate(_FOLDS)


def fold(text: str) -> str:
    """The text as the grammar sees it: as long as the original, with only spaces for padding."""
    folded = unify(text)
    if folded.isascii():
        return folded
    folded = folded.lstrip(_PADDING).rjust(len(text)).rstrip(_PADDING).ljust(len(text))
    return "".join("ä" if _is_foreign_letter(character) else character for character in folded)


def _is_foreign_letter(character: str) -> bool:
    return not character.isascii() and character not in "дк" and unicodedata.category(character)[0] in "LM"


def _printable(text: str) -> str:
    """The text with anything invisible or unencodable named by its code point."""
    return "".join(each if each.isprintable() else f"U+{ord(each):04X}" for each in text)


class Edit(NamedTuple):
    """Replace `text[start:end]`. Edits are proposals: one is offered only if the result parses."""

    start: int
    end: int
    replacement: str


def enclose(opening: str, start: int, end: int) -> tuple[Edit, Edit]:
    return Edit(start, start, opening), Edit(end, end, ")")


class Choice:
    """The edits that spell one thing that a text may have meant, and its rounds if it asked for any."""

    def __init__(self, *edits: Edit, rounds: int | None = None) -> None:
        self.edits = edits
        self.rounds = rounds


class WrittenTerm(NamedTuple):
    dice: DiceTerm
    start: int
    end: int


class Finding(Exception):
    """A cause for refusal when raised, or for a notice when recorded, with the edits that would repair it."""

    def __init__(self, code: str, position: int, *edits: Edit, **params: Param) -> None:
        self.code = code
        self.position = position
        self.edits = edits
        self.choices: tuple[Choice, ...] = (Choice(*edits),) if edits else ()
        self.params = {
            name: _printable(param) if isinstance(param, str) else param for name, param in params.items()
        }

    def offer(self, *choices: Choice) -> Self:
        """Name all that the text may have meant, where that is more than the edits that repair it."""
        self.choices = choices
        return self


@dataclass
class Scanner:
    typed: str
    dialect: Dialect
    text: str = field(init=False)
    end: int = 0
    """Where the last token ended."""
    next: int = 0
    """Where the next token starts, past any spaces."""
    notices: list[Finding] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    terms: list[WrittenTerm] = field(default_factory=list)
    constant_terms: list[WrittenTerm] = field(default_factory=list)
    """The terms such as 0d6 and 3d1, which throw nothing."""
    die_letters: dict[int, str] = field(default_factory=dict)
    """The letter of each dice term so far, by its position."""
    in_count: bool = False
    """Whether the cursor is inside `count(…)`."""
    detached_explosion: int | None = None
    read_constant: Callable[[], int | None] = field(init=False)
    """Reads a number that is written as an expression in brackets, if one is next. The grammar sets it."""

    def __post_init__(self) -> None:
        self.text = fold(self.typed)
        self.move(0)

    def move(self, end: int) -> None:
        self.end = self.next = end
        while self.text.startswith(" ", self.next):
            self.next += 1

    @property
    def native(self) -> bool:
        """Whether the text is in Terning's own spelling."""
        return self.dialect is TERNING

    @property
    def after_dice(self) -> DiceTerm | None:
        """The dice term that was the last token, if one was."""
        return self.terms[-1].dice if self.terms and self.terms[-1].end == self.end else None

    @property
    def spaced(self) -> bool:
        return self.next > self.end

    @property
    def finished(self) -> bool:
        return self.next >= len(self.text)

    def peek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, self.next)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := self.peek(pattern):
            self.move(match.end())
        return match

    def skip(self, token: str) -> bool:
        if found := self.text.startswith(token, self.next):
            self.move(self.next + len(token))
        return found

    def number(self) -> int | None:
        digits = self.take(_DIGITS)
        if digits is None:
            return None
        if int(digits[0]) > MAX_NUMBER:
            raise Finding("number_range", digits.start(), max=MAX_NUMBER)
        return int(digits[0])

    def number_or_constant(self, lowest: int = 0) -> int | None:
        start, number = self.next, self.number()
        if number is None:
            number = self.read_constant()
        if number is not None and not lowest <= number <= MAX_NUMBER:
            raise Finding("number_range", start, max=MAX_NUMBER)
        return number

    def required_number(self, after: str, lowest: int = 0) -> int:
        number = self.number_or_constant(lowest)
        if number is None:
            raise Finding("expected_number", self.next, after=after)
        return number

    def signed_number(self, after: str) -> int:
        sign = self.take(SIGN)
        number = self.required_number(after, lowest=-MAX_NUMBER)
        return -number if sign and sign[0] == "-" else number

    def comparator(self) -> str | None:
        if match := self.peek(_MISSPELT):
            edit = Edit(*match.span(), _MISSPELT_COMPARATORS[match[0]])
            raise Finding("unexpected", match.start(), edit, found=match[0])
        match = self.take(_COMPARATOR)
        symbols = _INCLUSIVE_SYMBOLS if self.dialect is ROLL20 else _SYMBOLS
        return symbols.get(match[0], match[0]) if match else None

    def at_comparator(self) -> bool:
        return self.peek(_COMPARATOR) is not None

    def comparison(self) -> Comparison | None:
        """Read a comparator and its target, which may be signed."""
        symbol = self.comparator()
        return None if symbol is None else Comparison(symbol, self.signed_number(after=symbol))

    def read_labels(self) -> None:
        """Read any labels and Foundry's `type=fire`, and skip Roll20's options, which change no roll."""
        while (self.dialect is ROLL20 and self.take(_ROLL20_OPTION)) or self._read_label():
            pass
        if self.dialect is FOUNDRY and (damage := self.take(_DAMAGE_TYPE)):
            self.label(*damage.span(1))

    def _read_label(self) -> bool:
        inline = self.dialect is ROLL20 and self.text.startswith("[[", self.next)
        if inline or not self.skip("["):
            return False
        close = self.text.find("]", self.end)
        if close < 0:
            raise Finding("unclosed", len(self.text), bracket="]")
        self.label(self.end, close)
        self.move(close + 1)
        return True

    def label(self, start: int, end: int) -> None:
        """Keep this stretch, as typed, for the roll's label."""
        for position in range(start, end):
            # Neither can be stored or shown, so they are refused here and not lost later.
            if unicodedata.category(self.text[position]) in ("Cc", "Cs"):
                raise Finding("unexpected", position, found=self.typed[position])
        end = min(end, len(self.text.rstrip()))
        if label := self.typed[start:end].strip():
            self.labels.append(label)

    def notice(self, code: str, position: int, *edits: Edit, **params: Param) -> Finding:
        """Say that people differ on what this means, unless a dialect has settled it."""
        finding = Finding(code, position, *edits, **params)
        if self.native:
            self.notices.append(finding)
        return finding

    def not_in_dialect(self, start: int, end: int, *edits: Edit) -> Finding:
        """The refusal of a spelling that the dialect's own roller does not have."""
        return Finding(
            "not_in_dialect", start, *edits, found=self.typed[start:end], roller=self.dialect.title
        )

    def unsupported(self, start: int, end: int) -> Finding:
        """The refusal of a rule that the dialect's own roller has, and the tree cannot hold."""
        return Finding("unsupported_rule", start, found=self.typed[start:end], roller=self.dialect.title)
