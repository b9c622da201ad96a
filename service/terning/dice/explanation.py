"""Saying in plain words what a notation means, so that people can see that it is the roll they meant."""

from terning.dice import tree
from terning.dice.bounds import bounds
from terning.dice.notation import Notation
from terning.dice.parser import parse
from terning.dice.tree import Comparison, DiceTerm, Node, dice_terms
from terning.words import LANGUAGES, Language, language_code

_COMPARISONS = {">=": "at_least", "<=": "at_most", ">": "above", "<": "below", "=": "equal", "<>": "unequal"}


def explain(notation: str | Notation, language: str = "en") -> str:
    """A few sentences in English (`en`), Danish (`da`) or Norwegian Bokmål (`nb`).

    Raises `NotationError` for text that is refused even without `strict`, and `ValueError` for another
    language.
    """
    if language_code(language) not in LANGUAGES:
        raise ValueError(f"The language must be one of {', '.join(LANGUAGES)}.")
    root = (parse(notation, strict=False) if isinstance(notation, str) else notation)._tree
    return _Explanation(LANGUAGES[language_code(language)]).of(root)


class _Explanation:
    """Steps that work on a running total. An operand that takes steps of its own becomes a numbered part."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._parts: list[str] = []

    def of(self, root: Node) -> str:
        steps = self._sentences(root)
        return " ".join([*self._parts, self._say("result", steps=steps)]) if self._parts else steps

    def _say(self, key: str, **params: object) -> str:
        return self._language.text(f"explain.{key}", **params)

    def _listed(self, items: list[str], joint: str) -> str:
        *others, last = items
        return self._say(joint, others=", ".join(others), last=last) if others else last

    def _number_word(self, number: int) -> str | None:
        words = self._say("number_words").split()
        return words[number - 1] if number <= len(words) else None

    def _counted(self, key: str, count: int, **params: object) -> str:
        return self._say(key, count=count, number=self._number_word(count) or count, **params)

    def _sentences(self, node: Node) -> str:
        return " ".join(f"{step[0].upper()}{step[1:]}." for step in self._steps(node))

    def _steps(self, node: Node) -> list[str]:
        match node:
            case DiceTerm():
                several = node.kept > 1 or (node.grows and not isinstance(node.selection, tree.Keep))
                adding = [self._say("sum")] * (several and node.success is None)
                return [self._listed(self._clauses(node) + adding, "then")]
            case tree.Alike():
                return [self._listed([*self._clauses(node.operand), self._say("alike")], "then")]
            case _ if not dice_terms(node):
                return [self._say("start", value=self._operand(node))]
            case tree.Sum():
                return self._steps(node.operands[0]) + [self._addition(each) for each in node.operands[1:]]
            case tree.Product():
                return self._steps(node.first) + [
                    self._say("multiply" if symbol == "*" else "floor", value=self._operand(operand))
                    for symbol, operand in node.steps
                ]
            case tree.Quotient():
                return [
                    *self._steps(node.dividend),
                    self._say(node.rounding, value=self._operand(node.divisor)),
                ]
            case tree.Negation() | tree.Absolute():
                return [
                    *self._steps(node.operand),
                    self._say("negate" if isinstance(node, tree.Negation) else "abs"),
                ]
            case tree.Check():
                return [*self._steps(node.operand), self._say("check", shows=self._shows(node.comparison))]
            case tree.Extreme():
                return [self._say(node.function, values=self._operands(node.operands))]
        assert isinstance(node, tree.Group)
        clauses = [self._say("take", values=self._operands(node.members)), *self._selection(node.selection)]
        return [self._listed(clauses + [self._say("sum")] * (node.kept > 1), "then")]

    def _addition(self, operand: Node) -> str:
        if isinstance(operand, tree.Negation):
            return self._say("subtract", value=self._operand(operand.operand))
        return self._say("add", value=self._operand(operand))

    def _operands(self, nodes: tuple[Node, ...]) -> str:
        return self._listed([self._operand(node) for node in nodes], "and")

    def _operand(self, node: Node) -> str:
        if not dice_terms(node):
            return self._language.number(bounds(node).low)
        if isinstance(node, DiceTerm) and node.is_plain and not node.rolled:
            return self._say("total_of", count=node.count, dice=self._dice(node))
        steps = self._sentences(node)
        self._parts.append(self._say("part", number=len(self._parts) + 1, steps=steps))
        return self._say("part_name", number=len(self._parts))

    def _dice(self, dice: DiceTerm) -> str:
        key, params = self._kind(dice)
        if dice.rolled is None:
            return self._counted(key, dice.count, **params)
        as_many = self._say(key, number=self._say("as_many"), **params)
        return self._say("rolled_count", dice=as_many, value=self._operand(dice.rolled))

    def _kind(self, dice: DiceTerm) -> tuple[str, dict[str, object]]:
        """The text that names such dice, and its params."""
        if dice.fate:
            return "fate_dice", {}
        if isinstance(dice.values, range) and dice.sides > 2:
            return "numbered_dice", {"first": dice.values[0], "last": dice.values[-1]}
        if dice.values:
            return "listed_dice", {"values": self._listed(list(map(str, dice.values)), "and")}
        word = self._number_word(dice.sides)
        return "dice", {
            "sides": self._say("sides", word=word) if word else f"{self._language.number(dice.sides)}-"
        }

    def _shows(self, *comparisons: Comparison) -> str:
        return self._listed(
            [self._say(_COMPARISONS[each.symbol], target=each.target) for each in comparisons], "or"
        )

    def _clauses(self, dice: DiceTerm) -> list[str]:
        """One for each modifier, in the order that they apply."""
        clauses = [
            self._say("throw_unique" if dice.unique and dice.count > 1 else "throw", dice=self._dice(dice))
        ]
        if dice.reroll:
            key = "reroll_once" if dice.reroll.once else "reroll"
            clauses.append(self._say(key, shows=self._shows(*dice.reroll.triggers)))
        if dice.explosion:
            clauses += self._explosion(dice.explosion)
        clamps = (("raise", dice.minimum), ("lower", dice.maximum))
        clauses += [self._say(key, value=value) for key, value in clamps if value is not None]
        clauses += self._selection(dice.selection)
        tests = (("count", dice.success), ("double", dice.double), ("failure", dice.failure))
        return clauses + [self._say(key, shows=self._shows(test)) for key, test in tests if test]

    def _explosion(self, explosion: tree.Explosion) -> list[str]:
        key = "compound" if explosion.compound else "explode_once" if explosion.once else "explode"
        clause = self._say(key, shows=self._shows(explosion.trigger))
        return [clause, self._say("penetrate")] if explosion.penetrate else [clause]

    def _selection(self, selection: tree.Selection | None) -> list[str]:
        if selection is None:
            return []
        if isinstance(selection, tree.Keep):
            return [self._counted("keep_highest" if selection.highest else "keep_lowest", selection.count)]
        drops = (("drop_highest", selection.highest), ("drop_lowest", selection.lowest))
        return [self._counted(key, count) for key, count in drops if count]
