"""Rolls as text: a line for a forum or a link's preview, and a pupil's sums. Names and labels stay text."""

import re
import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import orjson

from terning import dice
from terning.api.formats.marks import MarkedDie, addends, marked_dice, modifier_of
from terning.api.present import roll_json
from terning.dice import Roll
from terning.dice.bands import landed
from terning.dice.canonical import spell
from terning.dice.tree import Node, Number
from terning.records.kinds import OWNER
from terning.rolls.show import ShownRoll, Stub
from terning.words import Language

_MOST_LISTED = 12
# BBCode has no way to escape a bracket.
_BRACKETS = str.maketrans("[]", "()")
_MARKUP = r"[\\`*_\[\]<>&~|$]"
# Other punctuation is markup only at the start of a line, as in a list or a heading.
_MARKUP_IN_A_LINE = rf"^\d+[.)](?= )|^[{re.escape(string.punctuation)}]|{_MARKUP}"


@dataclass(frozen=True)
class RollLine:
    """A roll as one line, such as `Red, Attack: 2d6+3 → 3, 4 → 10`."""

    roll: Mapping[str, Any]
    """The API's JSON, as its reader may see it."""
    totals: Sequence[int]
    language: Language
    thrown: Roll | None
    """For the names on several dice, where they are too many to be stored."""

    @classmethod
    def of(cls, seen: ShownRoll, base_url: str, language: Language, thrown: Roll | None = None) -> Self:
        # Parts of the JSON are stored text, which only a round trip turns into values.
        roll = orjson.loads(orjson.dumps(roll_json(seen, base_url)))
        outcome = None if isinstance(seen, Stub) else seen.outcome
        return cls(roll, outcome.read_totals() if outcome else [], language, thrown)

    @property
    def named_by_owner(self) -> bool:
        """Whether the owner typed the name, which must not pass for that player's own roll."""
        return bool(self.roll["player"] and self.roll["by"] == OWNER)

    @property
    def who(self) -> str | None:
        player: str | None = self.roll["player"]
        if self.named_by_owner:
            return f"{player} ({self.language.text('who.by_owner')})"
        return self.language.text("who.erased") if self.roll["erased"] else player

    @property
    def setup(self) -> str | None:
        """The notation and, for a reroll, which throw it is and how many dice were held."""
        roll, text = self.roll, self.language.text
        if not roll["notation"]:
            return None
        title = setup_title(self.language, roll["notation"], roll["rounds"])
        if not roll["parent"]:
            return title
        held = f", {text('turn.held', count=len(roll['held']))}" if roll["held"] else ""
        return f"{title} ({text('turn.throw', count=roll['throw']).lower()}{held})"

    @property
    def landed(self) -> list[str | None]:
        return landed(self.roll["bands"], self.totals) if "bands" in self.roll else []

    @property
    def results(self) -> Iterable[str]:
        """What each round came to: its total or the names of its faces, after the name of any band."""
        if names := self.landed:
            return (f"{name} ({shown})" for name, shown in zip(names, self._shown, strict=False))
        return self._shown

    @property
    def _shown(self) -> Iterable[str]:
        faces, rounds = self.roll.get("faces"), self.roll["results"]
        if not faces:
            return map(str, self.totals)
        if rounds := rounds or (self.thrown and self.thrown._each_result()):
            return (_listed(faces[value - 1] for value in result["dice"]) for result in rounds)
        if self.roll["notation"].startswith("1d"):
            return (faces[total - 1] for total in self.totals)
        return ["…"] if self.totals else []

    @property
    def outcome(self) -> str:
        separator = "; " if self.roll.keys() & {"faces", "bands"} else ", "
        return _listed(self.results, separator) or self.language.text(f"roll.{self.roll['omitted']}")

    @property
    def headline(self) -> str:
        return f"{self.setup} → {self.outcome}" if self.setup else self.outcome

    @property
    def story(self) -> str:
        """Who rolled, for what, the setup and the dice: all that stands before the outcome."""
        about = ", ".join(filter(None, (self.who, self.roll["label"])))
        steps = "".join(f"{step} → " for step in (self.setup, self._dice) if step)
        return f"{about}: {steps}" if about else steps

    @property
    def _dice(self) -> str | None:
        """The dice of a single round, where they say more than its outcome."""
        if self.roll["rounds"] != 1 or not self.roll["results"]:
            return None
        listed = _listed(map(_die_text, marked_dice(self.roll, self.roll["results"][0])))
        return None if [listed] == list(self._shown) else listed

    def markdown(self) -> str:
        story, outcome = _escaped(_MARKUP_IN_A_LINE, self.story), _escaped(_MARKUP, self.outcome)
        return f"{story} **{outcome}** ([{self._number}]({self.roll['url']}))".lstrip()

    def bbcode(self) -> str:
        story, outcome = (one_line(text).translate(_BRACKETS) for text in (self.story, self.outcome))
        return f"{story} [b]{outcome}[/b] ([url={self.roll['url']}]{self._number}[/url])".lstrip()

    @property
    def _number(self) -> str:
        return self.language.text("roll.number", seq=self.roll["seq"])


def _die_text(die: MarkedDie) -> str:
    text = die.name or str(die.signed_value)
    return f"({text})" if "dropped" in die.marks else text


def _listed(items: Iterable[str], separator: str = ", ") -> str:
    first = list(islice(items, _MOST_LISTED + 1))
    return separator.join(first[:_MOST_LISTED]) + (" …" if len(first) > _MOST_LISTED else "")


def _escaped(markup: str, text: str) -> str:
    return re.sub(markup, lambda found: f"{found[0][:-1]}\\{found[0][-1]}", one_line(text))


def one_line(text: str) -> str:
    return " ".join(text.split())


def written(language: Language, notation: str) -> str:
    """A canonical notation with the language's letter for a die. Any other valid one stays as it is."""
    read = dice.parse(notation, strict=False)
    return spell(read._tree, letter=language.text("die.letter")) if read.canonical == notation else notation


def setup_title(language: Language, notation: str, rounds: int) -> str:
    title = written(language, notation)
    return f"{language.number(rounds)} × {title}" if rounds > 1 else title


def sum_lines(roll: Roll, dropped_word: str) -> Iterator[str]:
    """Each round as a sum, `3 + 4 = 7`, or where it is no plain sum as `2d6*10: [3, 4] = 70`."""
    tree = roll.notation._tree
    parts = None if modifier_of(tree) is None else list(addends(tree))
    for result in roll._each_result():
        dropped = set(result["dropped"])
        table = enumerate(result["dice"])
        kept = [
            [die for position, die in islice(table, size) if position not in dropped]
            for size in result["per_term"]
        ]
        shown = _sum(parts, kept) if parts else f"{roll.notation}: {' '.join(map(str, kept))}"
        aside = ", ".join(str(result["dice"][position]) for position in result["dropped"])
        yield f"{shown} = {result['total']}" + (f" ({dropped_word}: {aside})" if aside else "")


def _sum(parts: list[tuple[Node, int]], kept: list[list[int]]) -> str:
    terms = iter(kept)
    values = (
        sign * value
        for node, sign in parts
        for value in ([node.value] if isinstance(node, Number) else next(terms))
    )
    return " + ".join(map(str, values)).replace("+ -", "- ")
