"""Notation that came through a URL query or a form, where each + has become a space."""

import re
from itertools import product

from terning.dice.limits import MAX_LENGTH
from terning.dice.notation import Notation
from terning.dice.parser import parse
from terning.dice.parser.dialects import LETTER, TERNING, Dialect, dialect_named
from terning.dice.parser.scanner import COMMAND, DIE_LETTER, FUNCTION, INLINE, NAMES, Finding, fold
from terning.dice.parser.whole_text import read
from terning.dice.remarks import NotationError

# Each doubtful gap doubles the readings to try. Nobody writes many, so past this we just ask for %2B.
_MAX_CHARACTERS_TRIED = 4 * MAX_LENGTH

_OPENING = re.compile(rf" *(?:\[\[)? *(?:{COMMAND.pattern})? *(?:\[\[)?")
_WORD = rf"\(?(?!(?:{NAMES}|c[sf])(?!{LETTER})|x?(?:{FUNCTION}|{DIE_LETTER}(?:f|(?!{LETTER})))){LETTER}{{2}}"
# A plus can only matter between the end of one operand and the start of the next, outside any label.
# Before a minus it matters only to a division, since -1d6/2 and -(1d6/2) round differently.
_GAP = re.compile(
    rf"#.*|(?<= )(?P<words>{_WORD}[^#;\[]*)|{INLINE}|\[[^\]]*"
    rf"|(?<=[0-9%)\]}}!a-z])(?<!floor)(?<!ceil)(?P<gap> +)(?!{_WORD})"
    rf"(?=[0-9({{]|{INLINE}|{DIE_LETTER} *(?!1(?![0-9]))[0-9%f(]|{FUNCTION}|-[^ ].*/)"
)
# The letters that can end an operand. In a dialect any can.
_LAST_LETTERS = "frolhpu"
# In these places a space is good notation too: 2 d6, 4d6kh 3, 4d6 k3, 1d20 -1d6/2, and words such as dfr.
_COUNT = re.compile(r"(?:^|[-+*x/({\[, ]|roll|[/!]r)0*[1-9][0-9]*$")
_SELECTION = re.compile("[kd][hl]?$|min$|max$")
_CONTINUATION = re.compile(f"k *[0-9]|-|{DIE_LETTER} *f(?={LETTER})")
_LOST_PLUS = re.compile("  +[0-9]")


def parse_query(text: str, *, strict: bool = True, dialect: str | None = None) -> Notation:
    """Like `parse`, but read a space as a plus where only that makes sense: `3d6 2` is `3d6+2`.

    Where both make sense and differ, as in `4d6kh 3`, raise `NotationError`.
    """
    if " " in text and len(text) <= MAX_LENGTH:
        text = _restore_pluses(text, dialect_named(dialect))
    return parse(text, strict=strict, dialect=dialect)


def _restore_pluses(text: str, dialect: Dialect) -> str:
    certain, doubtful = _gaps(text, dialect)
    if len(text) * 2 ** len(doubtful) > _MAX_CHARACTERS_TRIED:
        raise NotationError("plus_or_space", doubtful[0])
    choices = product(*([[gap], []] for gap in doubtful))
    readings = [_with_plus(text, sum(choice, certain)) for choice in choices]
    if readings == [text]:
        return text
    meanings = _meanings(readings, dialect) or _meanings([text], dialect)
    if len(meanings) > 1:
        one, other, *_ = meanings
        raise NotationError("plus_or_space", next(at for at in range(len(text)) if one[at] != other[at]))
    return (meanings or readings)[0]


def _meanings(readings: list[str], dialect: Dialect) -> list[str]:
    """One reading for each different roll among those that parse."""
    by_version: dict[int, dict[str, str]] = {}
    for reading in readings:
        try:
            notation, _ = read(reading, dialect)
        except Finding as finding:
            if finding.code == "other_die_letter":
                return [reading]  # A plus would only hide the rule that this refusal is about.
            continue
        by_version.setdefault(notation._version, {}).setdefault(notation.canonical, reading)
    # Only the readings of the oldest format count, so that new notation makes no old link ambiguous.
    return list(by_version[min(by_version)].values()) if by_version else []


def _gaps(text: str, dialect: Dialect) -> tuple[list[int], list[int]]:
    """The spaces that must stand for a plus if the text is to parse, and those that may."""
    folded = fold(text)
    opening = _OPENING.match(folded)
    assert opening
    certain: list[int] = []
    doubtful: list[int] = []
    for match in _GAP.finditer(folded, opening.end()):
        # The words of "1d20 attack +2" arrive with two spaces, and would pass for a label.
        if match["words"] and (lost := _LOST_PLUS.search(folded, *match.span())):
            raise NotationError("plus_or_space", lost.end() - 2)
        start, end = match.span("gap")
        if not match["gap"] or " " not in text[start:end]:
            continue
        if dialect is TERNING and folded[start - 1].isalpha() and folded[start - 1] not in _LAST_LETTERS:
            continue
        before = _SELECTION if folded[end].isdigit() else _COUNT
        in_doubt = _CONTINUATION.match(folded, end) or before.search(folded, 0, start)
        (doubtful if in_doubt else certain).append(text.index(" ", start))
    return certain, doubtful


def _with_plus(text: str, positions: list[int]) -> str:
    characters = list(text)
    for position in positions:
        characters[position] = "+"
    return "".join(characters)
