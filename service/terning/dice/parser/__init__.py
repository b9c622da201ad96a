"""From text to a `Notation`. The whole input is read, or it is refused.

- `scanner` is the cursor, and `dialects` has each dialect's spelling.
- `whole_text` reads an input: its expression with `grammar`, and what follows with `trailing_text`.
- `terms`, `modifiers`, `rules` and `groups` read and judge dice and groups; `constants` works out numbers.
- `translation` gives a dialect's tree a form that Terning can spell.
- `mistakes` names what is wrong, and `advice` finds what to offer instead.
- `query` reads text in which a space may have been a plus.
"""

from dataclasses import replace
from functools import lru_cache

from terning.dice.notation import Notation
from terning.dice.parser.advice import rewrite, sharpen
from terning.dice.parser.dialects import Dialect, dialect_named
from terning.dice.parser.scanner import Finding
from terning.dice.parser.whole_text import read
from terning.dice.remarks import NotationError, Notice


def parse(text: str, *, strict: bool = True, dialect: str | None = None) -> Notation:
    """Read dice notation such as `4d6kh3+2`, or raise `NotationError`.

    With `strict`, what would have been a notice is an error too. With the `dialect` `roll20` or `foundry`,
    the text means what it means there. The canonical form is always in Terning's own spelling.
    """
    return _parse(text, strict, dialect_named(dialect))


@lru_cache(maxsize=512)  # A game asks for the same few rolls again and again.
def _parse(text: str, strict: bool, dialect: Dialect) -> Notation:
    try:
        notation, findings = read(text, dialect)
    except Finding as first:
        finding = sharpen(first, text, dialect)
        offer = rewrite(text, finding.edits, dialect, keep_labels=True)
        raise NotationError(finding.code, finding.position, offer, finding.params) from None
    if not findings:
        return notation
    notices = _notices(text, findings, dialect)
    if strict:
        raise NotationError(notices[0].code, notices[0].position, notices[0].rewrite, notices[0].params)
    return replace(notation, notices=notices)


def _notices(text: str, findings: list[Finding], dialect: Dialect) -> tuple[Notice, ...]:
    """One notice for each cause, where it first occurs, with a rewrite that mends every occurrence."""
    by_code: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: finding.position):
        by_code.setdefault(finding.code, []).append(finding)
    notices = []
    for code, (first, *others) in by_code.items():
        edits = [edit for finding in (first, *others) for edit in finding.edits]
        # Notices are stored for good, so they must not repeat text that may have to be erased.
        offer = rewrite(text, edits, dialect, keep_labels=False)
        notices.append(Notice(code, first.position, offer, tuple(first.params.items())))
    return tuple(notices)
