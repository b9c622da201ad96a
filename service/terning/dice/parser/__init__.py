"""From text to a `Notation`. The whole input is read, or it is refused.

- `scanner` is the cursor, and `dialects` has each dialect's spelling.
- `whole_text` reads an input: its expression with `grammar`, and what follows with `trailing_text`.
- `terms`, `modifiers`, `rules` and `groups` read and judge dice and groups; `constants` works out numbers.
- `translation` gives a dialect's tree a form that Terning can spell.
- `mistakes` names what is wrong, `doubts` spells what may have been meant, and `advice` finds what to offer.
- `query` reads text in which a space may have been a plus.
"""

from dataclasses import replace
from functools import lru_cache

from terning.dice.notation import Notation
from terning.dice.parser.advice import by_cause, readings, refusal, rewrite, sharpen
from terning.dice.parser.dialects import Dialect, dialect_named
from terning.dice.parser.scanner import Finding
from terning.dice.parser.whole_text import read
from terning.dice.remarks import NotationError, Notice


def parse(text: str, *, strict: bool = True, dialect: str | None = None) -> Notation:
    """Read dice notation such as `4d6kh3+2`, or raise `NotationError`.

    Text by which people mean different rolls is refused, with its `readings`. Without `strict` it gets the
    documented reading, and `notices`. With the `dialect` `roll20` or `foundry`, the text means what it means
    there. The canonical form is always in Terning's own spelling.
    """
    return _parse(text, strict, dialect_named(dialect))


@lru_cache(maxsize=512)  # A game asks for the same few rolls again and again.
def _parse(text: str, strict: bool, dialect: Dialect) -> Notation:
    return judge(text, strict, dialect)


def judge(text: str, strict: bool, dialect: Dialect, *doubts: Finding) -> Notation:
    """Parse the text, with any further causes for a notice that the caller knows of."""
    try:
        notation, findings = read(text, dialect)
    except Finding as finding:
        raise refusal(sharpen(finding, text, dialect), text, dialect) from None
    if not (findings or doubts):
        return notation
    first, *_ = notices = _notices(text, [*doubts, *findings], dialect)
    if strict:
        raise NotationError(first.code, first.position, first.rewrite, first.params, first.readings)
    return replace(notation, notices=notices)


def _notices(text: str, findings: list[Finding], dialect: Dialect) -> tuple[Notice, ...]:
    """One notice for each cause, where it first occurs. They share the readings, which settle every cause."""
    meant, notices = readings(text, findings, dialect), []
    for first, *others in by_cause(findings):
        edits = [edit for finding in (first, *others) for edit in finding.edits]
        # Notices are stored for good, so their rewrite must not repeat text that may have to be erased.
        offer = rewrite(text, edits, dialect, keep_labels=False)
        notices.append(Notice(first.code, first.position, offer, tuple(first.params.items()), meant))
    return tuple(notices)
