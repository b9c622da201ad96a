"""From text to a `Notation`. The whole input is read, or it is refused.

- `scanner` has the cursor and each dialect's spelling.
- `reader` reads an input: its command, its expression with `grammar`, and the words that follow.
- `terms` reads and judges dice, `values` a die's own values, and `modifiers` what follows dice or a group.
- `simplifier` works out constants, and gives a dialect's tree a form that Terning can spell.
- `diagnosis` names mistakes and spells what may have been meant, and `advice` picks what to offer.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import product

from terning.dice.limits import MAX_LENGTH
from terning.dice.notation import Notation, NotationError, Notice
from terning.dice.parser.advice import affordable_tries, by_cause, find_readings, refusal, rewrite, sharpen
from terning.dice.parser.diagnosis import as_modifiers
from terning.dice.parser.reader import read
from terning.dice.parser.scanner import (
    COMMAND,
    DIE_LETTER,
    FUNCTION,
    INLINE,
    LETTER,
    NAMES,
    TERNING,
    Choice,
    Dialect,
    Edit,
    Finding,
    dialect_named,
    fold,
)

# Each doubtful gap doubles the readings to try. Nobody writes many, so past this we just ask for %2B.
_MAX_CHARACTERS_TRIED = 4 * MAX_LENGTH

_OPENING = re.compile(rf" *(?:\[\[)? *(?:{COMMAND.pattern})? *(?:\[\[)?")
_WORD = rf"\(?(?!(?:{NAMES}|c[sf])(?!{LETTER})|x?(?:{FUNCTION}|{DIE_LETTER}(?:f|(?!{LETTER})))){LETTER}{{2}}"
# A plus can only matter between the end of one operand and the start of the next, outside any label.
# Before a minus it matters only to a division, since -1d6/2 and -(1d6/2) round differently.
_GAP = re.compile(
    rf"#.*|(?<= )(?P<words>{_WORD}[^#;\[]*)|{INLINE}|\[[^\]]*"
    rf"|(?<=[0-9%)\]}}!a-z])(?<!floor)(?<!ceil)(?P<gap> +)(?!{_WORD})"
    rf"(?=[0-9({{]|{INLINE}|{DIE_LETTER} *(?!1(?![0-9]))[0-9%f({{]|{FUNCTION}|-[^ ].*/)"
)
# The letters that can end an operand. In a dialect any can.
_LAST_LETTERS = "frolhpu"
# In these places a space is good notation too: 2 d6, 4d6kh 3, 4d6 k3, 1d20 -1d6/2, and words such as dfr.
_COUNT = re.compile(r"(?:^|[-+*x/({\[, ]|roll|[/!]r)0*[1-9][0-9]*$")
_SELECTION = re.compile("[kd][hl]?$|min$|max$")
_CONTINUATION = re.compile(f"k *[0-9]|-|{DIE_LETTER} *f(?={LETTER})")
_SPACED_NUMBER = re.compile(rf" +([0-9]++)(?!{LETTER})")


def parse(text: str, *, strict: bool = True, dialect: str | None = None) -> Notation:
    """Read dice notation such as `4d6kh3+2`, or raise `NotationError`.

    Text by which people mean different rolls is refused, with its `readings`. Without `strict` it gets the
    documented reading, and `notices`. The `dialect` `roll20` or `foundry` reads that roller's spelling, with
    the exceptions in docs/dialects.md. The canonical form is always in Terning's own spelling.
    """
    return _parse(text, strict, dialect_named(dialect))


@lru_cache(maxsize=512)  # A game asks for the same few rolls again and again.
def _parse(text: str, strict: bool, dialect: Dialect) -> Notation:
    return _judge(text, strict, dialect)


def _judge(text: str, strict: bool, dialect: Dialect, *doubts: Finding) -> Notation:
    """Parse the text, with any further causes for a notice that the caller knows of."""
    try:
        notation, findings = read(text, dialect)
    except Finding as finding:
        raise refusal(sharpen(finding, text, dialect), text, dialect) from None
    if not (findings or doubts):
        return notation
    notices = _notices(text, [*doubts, *findings], dialect)
    if strict:
        first = next(notices)
        raise NotationError(first.code, first.position, first.rewrite, first.params, first.readings)
    return replace(notation, notices=tuple(notices))


def _notices(text: str, findings: list[Finding], dialect: Dialect) -> Iterator[Notice]:
    """One notice for each cause, where it first occurs. They share the readings, which settle every cause."""
    meant, causes = cache(partial(find_readings, text, findings, dialect)), by_cause(findings)
    affordable = affordable_tries(text) > len(causes)
    for first, *others in causes:
        edits = [edit for finding in (first, *others) for edit in finding.edits]
        # Notices are stored for good, so their rewrite must not repeat text that may have to be erased.
        offer = rewrite(text, edits, dialect, keep_labels=False) if affordable else None
        yield Notice(first.code, first.position, offer, tuple(first.params.items()), meant)


def parse_query(text: str, *, strict: bool = True, dialect: str | None = None) -> Notation:
    """Like `parse`, for text from a URL query or a form, where each + has become a space.

    A space is a plus where only that makes sense: `3d6 2` is `3d6+2`. Where both make sense and differ, as in
    `4d6kh 3`, raise `NotationError`. A number after words, as in `1d20 str 2`, may have lost its plus too,
    and has a notice.
    """
    if " " not in text or len(text) > MAX_LENGTH:
        return parse(text, strict=strict, dialect=dialect)
    spelling = dialect_named(dialect)
    restored = restore_pluses(text, spelling)
    words, numbers = _numbers_in_words(restored)
    # "1d20 attack +2" arrives with two spaces. Where a plus did arrive, a single space is only a space.
    surely_lost = any(number[0].startswith("  ") for number in numbers)
    if not (surely_lost or (numbers and "+" not in text)):
        return parse(restored, strict=strict, dialect=dialect)
    as_label = Choice(Edit(words, words, "# "))
    doubt = Finding("plus_or_space", words - 1).offer(as_modifiers(restored, words, numbers), as_label)
    if surely_lost:
        raise refusal(doubt, restored, spelling)
    return _judge(restored, strict, spelling, doubt)


def _numbers_in_words(text: str) -> tuple[int, list[re.Match[str]]]:
    """Where the bare words after the dice begin, and the numbers among them that follow a space."""
    folded = fold(text)
    for match in _GAP.finditer(folded, _opening_end(folded)):
        if match["words"] and (numbers := list(_SPACED_NUMBER.finditer(folded, *match.span()))):
            return match.start(), numbers
    return 0, []


def _opening_end(folded: str) -> int:
    opening = _OPENING.match(folded)
    assert opening
    return opening.end()


def restore_pluses(text: str, dialect: Dialect) -> str:
    """The text with a plus for each space that can only have been one."""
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
        doubt = Finding("plus_or_space", next(at for at in range(len(text)) if one[at] != other[at]))
        closed = (Edit(0, len(text), _without_spaces(meaning, doubtful)) for meaning in reversed(meanings))
        raise refusal(doubt.offer(*map(Choice, closed)), text, dialect)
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
        by_version.setdefault(notation._syntax_version, {}).setdefault(notation.canonical, reading)
    # Only the readings in the oldest syntax count, so that new notation makes no stored link ambiguous.
    return list(by_version[min(by_version)].values()) if by_version else []


def _gaps(text: str, dialect: Dialect) -> tuple[list[int], list[int]]:
    """The spaces that must stand for a plus if the text is to parse, and those that may."""
    folded = fold(text)
    certain: list[int] = []
    doubtful: list[int] = []
    for match in _GAP.finditer(folded, _opening_end(folded)):
        start, end = match.span("gap")
        if not match["gap"] or " " not in text[start:end]:
            continue
        if dialect is TERNING and folded[start - 1].isalpha() and folded[start - 1] not in _LAST_LETTERS:
            continue
        before = _SELECTION if folded[end].isdigit() else _COUNT
        in_doubt = _CONTINUATION.match(folded, end) or before.search(folded, 0, start)
        (doubtful if in_doubt else certain).append(text.index(" ", start))
    return certain, doubtful


def _without_spaces(text: str, positions: list[int]) -> str:
    return "".join(each for at, each in enumerate(text) if each != " " or at not in positions)


def _with_plus(text: str, positions: list[int]) -> str:
    characters = list(text)
    for position in positions:
        characters[position] = "+"
    return "".join(characters)
