"""A roll as one line, in which names and labels stay text. `clients/js/line.js` writes the same."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from terning.dice.bands import landed
from terning.dice.canonical import spell
from terning.dice.limits import MAX_DICE
from terning.dice.marks import Die, Round, counts_successes, marked_rounds
from terning.dice.parser import parse
from terning.dice.tree import Check, Node
from terning.words import ENGLISH, LANGUAGES, Language, language_code

_STYLES = {
    "text": "{story} {outcome} ({number}: {url})",
    "markdown": "{story} **{outcome}** ([{number}]({url}))",
    "bbcode": "{story} [b]{outcome}[/b] ([url={url}]{number}[/url])",
}
_MOST_IN_BRIEF = 12
_MOST_NAMES_IN_TITLE = 6
_SIGNS = {"rerolled": "↻", "exploded": "!", "success": "✓", "failure": "✗", "held": "•"}
# The controls that reverse text are among these, since they would turn a 12 after them into a 21.
_SPACES = re.compile("[\\s\ufeff\u202a-\u202e\u2066-\u2069]+")
# No escape stops a mention or a bare link, but a space with no width does.
_MENTION_OR_LINK = re.compile("(?<=@)|(?<=<)(?=!)|(?<=:)(?=//)")
# BBCode has no way to escape a bracket.
_BRACKETS = str.maketrans("[]", "()")
_BACKSLASHES = str.maketrans({mark: f"\\{mark}" for mark in "\\`*_[]<>&~|$"})
# These are markup only at the start of a line: a list, a heading or a chat command.
_BLOCK_MARKUP = re.compile("^(?:[0-9]+(?=[.)] )|(?=[#/!]|[-+][^0-9]))")


def line(
    roll: Mapping[str, Any], style: str = "text", *, language: str = "en", has_players: bool = False
) -> str:
    """The roll as one line of `text`, `markdown` or `bbcode`, with a link to its page.

    Give its room's `has_players`, so that a name that the owner typed cannot pass for a player's own roll.
    """
    return Line(roll, LANGUAGES.get(language_code(language), ENGLISH), has_players).styled(style)


@dataclass(frozen=True)
class Line:
    """The parts of a line such as `Red, Attack: 2d6+3 → 3, 4 → 10`, from the API's JSON."""

    roll: Mapping[str, Any]
    language: Language
    has_players: bool

    @property
    def named_by_owner(self) -> bool:
        return bool(self.has_players and self.roll["player"] and self.roll["by"] == "owner")

    @property
    def who(self) -> str | None:
        player: str | None = self.roll["player"]
        if self.named_by_owner:
            return f"{player} ({self.language.text('who.by_owner')})"
        return self.language.text("who.erased") if self.roll["erased"] else player

    def setup(self, faces: Sequence[str] | None = None) -> str | None:
        """The title and, for a reroll, which throw it is and how many dice were held."""
        roll, text = self.roll, self.language.text
        if not roll["notation"]:
            return None
        title = setup_title(self.language, roll["notation"], roll["rounds"], faces)
        if not roll["parent"]:
            return title
        held = f", {text('turn.held', count=len(roll['held']))}" if roll["held"] else ""
        return f"{title} ({text('turn.throw', count=roll['throw']).lower()}{held})"

    @cached_property
    def tree(self) -> Node:
        return parse(self.roll["notation"], strict=False)._tree

    @cached_property
    def rounds(self) -> list[Round]:
        """Empty past 1,000 dice, which are too many to list even where they came with the roll."""
        roll = self.roll
        if not roll["results"] or sum(len(result["dice"]) for result in roll["results"]) > MAX_DICE:
            return []
        return list(marked_rounds(self.tree, roll["results"], roll.get("faces"), roll["held"]))

    def outcomes(self) -> Iterator[str]:
        """What each round came to, after its band's name. Of too many dice, the first names or the mean."""
        roll, text = self.roll, self.language.text
        if not roll["summary"]:
            yield text(f"roll.omitted.{roll['omitted']}")
        elif self.rounds or roll["rounds"] == 1:
            for each in self.rounds or [Round([], [], int(roll["summary"]["mean_total"]), None)]:
                shown = outcome_of(self.tree, each, self.language)
                yield f"{landed(roll['bands'], [each.total])[0]} ({shown})" if "bands" in roll else shown
        elif "faces" in roll and roll["results"]:
            first = roll["results"][: min(_MOST_IN_BRIEF, MAX_DICE // len(roll["results"][0]["dice"]))]
            yield from map(_names, marked_rounds(self.tree, first, roll["faces"]))
            yield "…"
        elif roll.keys() & {"faces", "bands"}:
            yield text("line.too_many")
        else:
            yield text("line.mean", mean=roll["summary"]["mean_total"])

    @property
    def separator(self) -> str:
        """What stands between outcomes, which may have commas of their own."""
        is_test = self.rounds and isinstance(self.tree, Check)
        return "; " if is_test or self.roll.keys() & {"faces", "bands"} else ", "

    @property
    def outcome(self) -> str:
        return self.separator.join(self.outcomes())

    @property
    def headline(self) -> str:
        setup = self.setup(self.roll.get("faces"))
        return " → ".join(filter(None, (setup, in_brief(self.outcomes(), self.separator))))

    @property
    def story(self) -> str:
        """Who rolled, for what, the setup, and the dice where they say more than the outcome after them."""
        about = ", ".join(filter(None, (self.who, self.roll["label"])))
        dice = [dice_text(each, self.language) for each in self.rounds]
        bare = [
            _names(each) or str(each.total if each.tested is None else each.tested) for each in self.rounds
        ]
        steps = "".join(f"{step} → " for step in (self.setup(), dice != bare and "; ".join(dice)) if step)
        return f"{about}: {steps}" if about else steps

    def styled(self, style: str) -> str:
        story, outcome = escape(self.story, style), escape(self.outcome, style)
        number = self.language.text("roll.number", seq=self.roll["seq"])
        return (
            _STYLES[style].format(story=story, outcome=outcome, number=number, url=self.roll["url"]).lstrip()
        )


def escape(text: str, style: str = "text") -> str:
    """The text on one line that formats nothing in this style, links to nothing and mentions nobody."""
    if style not in _STYLES:
        raise ValueError(f"A style is text, markdown or bbcode, not {style!r}.")
    text = _MENTION_OR_LINK.sub("\u200b", one_line(text))
    if style == "markdown":
        return _BLOCK_MARKUP.sub(r"\g<0>\\", text.translate(_BACKSLASHES))
    return text.translate(_BRACKETS) if style == "bbcode" else text


def die_text(die: Die) -> str:
    """The die with a sign for each mark. A dropped one is in parentheses; a double success has two ticks."""
    text = (die.name or str(die.signed_value)) + "".join([_SIGNS.get(mark, "") for mark in die.marks])
    if die.term.double and "success" in die.marks and die.term.double.matches(die.value):
        text = text.replace("✓", "✓✓")
    return f"({text})" if "dropped" in die.marks else text


def dice_text(marked: Round, language: Language) -> str:
    listed = ", ".join([die_text(die) for term in marked.terms for die in term])
    return count_text(marked, language) + (listed or language.text("line.no_dice"))


def count_text(marked: Round, language: Language) -> str:
    """The dice of a rolled count, which stand before the others so that nobody adds them."""
    dice = [die_text(die) for die in marked.dice if "counting" in die.marks]
    return f"{language.text('line.count')}: {', '.join(dice)} → " if dice else ""


def outcome_of(tree: Node, marked: Round, language: Language) -> str:
    """The names of the faces, the number of successes, a test's number and verdict, or else the total."""
    if isinstance(tree, Check):
        verdict = language.text("line.success" if marked.total else "line.failure")
        return verdict if marked.tested is None else f"{marked.tested}, {verdict}"
    if counts_successes(tree):
        return language.text("line.successes", count=marked.total)
    return _names(marked) or str(marked.total)


def _names(marked: Round) -> str:
    return ", ".join([die.name for die in marked.dice if die.name])


def in_brief(items: Iterable[str], separator: str = ", ") -> str:
    first = list(islice(items, _MOST_IN_BRIEF + 1))
    return separator.join(first[:_MOST_IN_BRIEF]) + (" …" if len(first) > _MOST_IN_BRIEF else "")


def one_line(text: str) -> str:
    return _SPACES.sub(" ", text).strip()


def written(language: Language, notation: str) -> str:
    """A canonical notation with the language's letter for a die. Any other valid one stays as it is."""
    read = parse(notation, strict=False)
    return spell(read._tree, letter=language.text("die.letter")) if read.canonical == notation else notation


def setup_title(language: Language, notation: str, rounds: int, faces: Sequence[str] | None = None) -> str:
    """One die with named faces goes by its names. The pages' `titleOf` gives the same."""
    title = written(language, notation)
    if faces:
        names = " / ".join([*faces[:_MOST_NAMES_IN_TITLE], "…"][: len(faces)])
        title = names if notation.startswith("1d") else f"{title}: {names}"
    return f"{language.number(rounds)} × {title}" if rounds > 1 else title
