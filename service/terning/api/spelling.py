"""Notation as each language writes it. The pages' `shape.js` writes the same."""

from terning import dice
from terning.dice.canonical import spell
from terning.words import Language


def written(language: Language, notation: str) -> str:
    """A canonical notation with the language's letter for a die. Any other valid one stays as it is."""
    read = dice.parse(notation, strict=False)
    return spell(read._tree, letter=language.text("die.letter")) if read.canonical == notation else notation


def setup_title(language: Language, notation: str, rounds: int) -> str:
    title = written(language, notation)
    return f"{language.number(rounds)} × {title}" if rounds > 1 else title
