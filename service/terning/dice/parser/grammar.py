"""The grammar of expressions, read by recursive descent.

expr    = sum [ cmp [ sign ] number ]
sum     = product { ("+" | "-") product }
product = signed { ("*" | "x" | "/" | "//") signed }
signed  = [ sign [ sign ] ] ( dice | atom ) { "[" label "]" }
atom    = int | "(" expr ")" | "[[" expr "]]" | function "(" list ")" | "{" list "}" { modifier }
list    = expr { "," expr }

A bracketed atom may stand for a number in a dice term, as in (2+3)d6. Only the count may hold dice.
"""

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal

from terning.dice.bounds import bounds, stays_exact
from terning.dice.canonical import is_count
from terning.dice.limits import MAX_DEPTH, MAX_DICE
from terning.dice.parser.diagnosis import as_multiple, at_x_word, diagnose
from terning.dice.parser.modifiers import has_one_die, open_dice, read_group
from terning.dice.parser.scanner import (
    FOUNDRY,
    FOUNDRY_FUNCTIONS,
    FUNCTION,
    INLINE,
    ROLL20,
    SIGN,
    Choice,
    Edit,
    Finding,
    Scanner,
    WrittenTerm,
    enclose,
)
from terning.dice.parser.simplifier import (
    as_node,
    call_on_constants,
    require_constant,
    require_count,
    require_whole,
)
from terning.dice.parser.terms import DIE, read_dice
from terning.dice.tree import (
    Absolute,
    Alike,
    Check,
    Comparison,
    DiceTerm,
    Extreme,
    Group,
    Negation,
    Node,
    Number,
    Product,
    Quotient,
    Rounding,
    Sum,
    dice_terms,
    divides,
    walk,
)

_FUNCTION = re.compile(FUNCTION)
_ROUNDINGS: dict[str, Rounding] = {"floor": "floor", "ceil": "ceil", "round": "round"}
_TIMES = re.compile("//|[*x/]")
_DIALECT_TIMES = re.compile("[*/]")
_FACTOR = re.compile("[0-9]+")
_DECIMAL = re.compile(r"[0-9]*\.[0-9]+")
_BRACKET = re.compile(rf"\(|{INLINE}")
_NO_DICE = Number(0)  # what a term such as 0d6 becomes; told from a written 0 by identity


@dataclass
class _Level:
    """What is known so far about the expression inside one pair of brackets."""

    start: int
    counts_before: int
    bare_counts: list[WrittenTerm] = field(default_factory=list)
    """The dice terms that count successes and have no parentheses of their own."""
    check: Comparison | None = None
    """A comparison that was read with a last, plain die, and tests the total."""


class Grammar:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        scanner.read_constant = self._bracketed_constant
        # A [[ around the whole roll is not a level of its own.
        self._wrapped = scanner.text.startswith("[[", scanner.next)
        self._levels: list[_Level] = []
        self._counts = 0
        # Whether a comparison after the latest atom could also be taken to count its dice or members.
        self._countable = False
        self._last_division = 0
        self._last_parenthesized: Node | None = None

    def roll(self) -> Node:
        """One expression or, in Foundry, a list of kinds of damage, which add up."""
        parts = [self._expression()]
        while self.scanner.dialect is FOUNDRY and self.scanner.skip(","):
            parts.append(self._expression())
        if not isinstance(parts[0], DiceTerm) or parts[0].rolled:
            # Among other terms, or in arithmetic, a count is surely meant as one.
            self.scanner.notices = [each for each in self.scanner.notices if each.code != "count_or_total"]
        return Sum(tuple(parts)) if len(parts) > 1 else parts[0]

    def _expression(self) -> Node:
        scanner, start = self.scanner, self.scanner.next
        if len(self._levels) - self._wrapped > MAX_DEPTH:
            raise Finding("too_deep", scanner.end - 1, max=MAX_DEPTH)
        self._levels.append(level := _Level(start, self._counts))
        node = self._sum()
        if level.bare_counts:
            self._check_bare_counts(node, level)
        if level.check is None and self._countable and scanner.at_comparator():
            raise Finding("ambiguous_comparison", scanner.next, *enclose("(", start, scanner.end))
        end, comparison_start = scanner.end, scanner.next
        comparison = level.check or scanner.comparison()
        if comparison and scanner.dialect is FOUNDRY:
            raise scanner.not_in_dialect(comparison_start, scanner.end)
        if comparison and scanner.dialect is ROLL20:
            self._check_roll20_total(node, start, end)
        self._levels.pop()
        return Check(node, comparison) if comparison else node

    def _check_roll20_total(self, node: Node, start: int, end: int) -> None:
        """Remark on `5d10+1>8`, which in Roll20 can add the 1 to each die and count them."""
        if isinstance(node, Sum | Product) and node is not self._last_parenthesized and not has_one_die(node):
            each_die = Choice(Edit(start, start, "{"), Edit(end, end, "}"))
            finding = Finding("each_die_or_total", end).offer(each_die, Choice(*enclose("(", start, end)))
            self.scanner.notices.append(finding)

    def _check_bare_counts(self, node: Node, level: _Level) -> None:
        """Refuse a count in arithmetic, as in `5d6>=5+1`: the 1 could belong to the target."""
        scanner, first = self.scanner, level.bare_counts[0]
        if scanner.native:
            mixed = not (is_count(node) or node is _NO_DICE) or scanner.at_comparator()
        else:
            mixed = scanner.dialect is ROLL20 and any(dice.success is None for dice in open_dice(node))
        if mixed:
            # Only a pool that comes first was surely meant as a count.
            sure = level.bare_counts if first.start == level.start and first.dice.count > 1 else []
            edits = (edit for term in sure for edit in enclose("(", term.start, term.end))
            raise Finding("count_in_arithmetic", first.start, *edits)

    def _sum(self) -> Node:
        start = self.scanner.next
        operands = [self._product()]
        while sign := self.scanner.take(SIGN):
            operand = self._product()
            operands.append(_negate(operand) if sign[0] == "-" else operand)
        operands = [operand for operand in operands if operand is not _NO_DICE] or [_NO_DICE]
        return self._in_range(Sum(tuple(operands)), start) if len(operands) > 1 else operands[0]

    def _product(self) -> Node:
        scanner, start = self.scanner, self.scanner.next
        first = self._signed()
        steps: list[tuple[Literal["*", "/"], Node]] = []
        while operator := self._times():
            end, previous = scanner.end, steps[-1][1] if steps else first
            scanner.move(operator.end())
            operand_start, operand = scanner.next, self._signed()
            if operator[0] == "x":
                leads = self._outermost and start == self._levels[-1].start and not steps
                if leads and isinstance(first, Number) and dice_terms(operand):
                    raise Finding("repeat_or_multiply", operator.start(), times=first.value)
                if _may_repeat(scanner.text, previous, end, operator):
                    self._notice_x(start, end, operand_start, operand)
            elif operator[0] != "*" and scanner.native:
                low, high = bounds(operand)
                if low <= 0 <= high:
                    raise Finding("division_by_zero", operand_start)
                self._last_division = operator.start()
            steps.append(("*" if operator[0] in ("*", "x") else "/", operand))
        return self._in_range(Product(first, tuple(steps)), start) if steps else first

    @property
    def _outermost(self) -> bool:
        return len(self._levels) - self._wrapped == 1

    def _notice_x(self, product: int, end: int, factor: int, operand: Node) -> None:
        """Remark on an x that stands between `end` and `factor`, in the product that begins at `product`."""
        scanner, start = self.scanner, self._levels[-1].start
        if not any(start <= term.start < end for term in scanner.terms):
            return
        in_place = Choice(Edit(end, factor, "*"))
        whole = as_multiple(start, end, factor) if start < product else in_place
        choices = [whole, in_place]
        last = self._outermost and not (scanner.peek(SIGN) or self._times() or scanner.at_comparator())
        if last and isinstance(operand, Number):
            number = _FACTOR.match(scanner.text, factor)
            choices = [
                Choice(Edit(end, number.end() if number else scanner.end, ""), rounds=operand.value),
                whole,
            ]
        scanner.notice("rounds_or_multiply", scanner.text.index("x", end)).offer(*choices)

    def _times(self) -> re.Match[str] | None:
        if not self.scanner.native:
            return self.scanner.peek(_DIALECT_TIMES)
        return None if at_x_word(self.scanner) else self.scanner.peek(_TIMES)

    def _signed(self) -> Node:
        scanner = self.scanner
        signs = [sign[0] for sign in (scanner.take(SIGN), scanner.take(SIGN)) if sign]
        if scanner.dialect is ROLL20:
            scanner.read_labels()
        start = scanner.next
        dice = read_dice(scanner, start)
        if dice is None:
            node = self._atom()
            if scanner.text[scanner.end - 1] in ")]" and not scanner.spaced and scanner.peek(DIE):
                dice = read_dice(scanner, start, *self._dice_count(node, start))
        if dice is None:
            scanner.read_labels()
        else:
            node = self._dice_term(WrittenTerm(dice, start, scanner.end))
        return _negate(node) if signs.count("-") == 1 else node

    def _dice_term(self, term: WrittenTerm) -> Node:
        scanner, level, dice = self.scanner, self._levels[-1], term.dice
        scanner.read_labels()
        self._countable = not dice.unique
        if dice.success:
            uncounted = replace(dice, success=None)
            final = scanner.native and not (scanner.peek(SIGN) or self._times())
            if final and uncounted.is_one_plain_die and self._counts == level.counts_before:
                dice, level.check = uncounted, dice.success
            else:
                self._counts += 1
                level.bare_counts.append(term)
        if dice.count == 0 or dice.sides < 2:
            scanner.constant_terms.append(term)
            return Number(dice.count) if dice.count and dice.sides else _NO_DICE
        scanner.terms.append(term._replace(dice=dice))
        if sum(each.dice.count for each in scanner.terms) > MAX_DICE:
            raise Finding("dice_range", term.start, max=MAX_DICE)
        return dice

    def _atom(self) -> Node:
        scanner, start = self.scanner, self.scanner.next
        if scanner.skip("{"):
            return self._group(start)
        if not scanner.native and (decimal := scanner.take(_DECIMAL)):
            node = as_node(Fraction(decimal[0]))
        elif (number := scanner.number()) is not None:
            node = Number(number)
        elif scanner.skip("("):
            node = self._last_parenthesized = self._closed(")")
        elif scanner.skip("[["):
            node = self._closed("]]") if scanner.native else Group((self._closed("]]"),))
        elif function := scanner.take(_FUNCTION):
            node = self._call(function[1], start)
        else:
            raise diagnose(scanner, operand_expected=True)
        self._countable = False
        return node

    def _group(self, start: int) -> Node:
        group = read_group(self.scanner, self._list("}"), start)
        if self.scanner.native and len(group.members) == 1:
            # Roll20 would test each die, and only those in the braces.
            self._countable = not (has_one_die(group.members[0]) and start == self._levels[-1].start)
            return group.members[0]
        self._countable = group.kept > 1
        return self._in_range(group, start)

    def _call(self, name: str, start: int) -> Node:
        if name in ("count", "alike"):
            if not self.scanner.native:
                raise self.scanner.not_in_dialect(start, start + len(name))
            return self._count(start) if name == "count" else self._alike(start)
        arguments = self._list(")")
        if name in FOUNDRY_FUNCTIONS:
            return call_on_constants(self.scanner, name, arguments, start)
        if name in ("min", "max"):
            return Extreme("min" if name == "min" else "max", arguments)
        if len(arguments) > 1:
            raise Finding("argument_count", start)
        if name == "abs":
            return Absolute(arguments[0])
        return self._rounded(_ROUNDINGS[name], arguments[0], start)

    def _count(self, start: int) -> Node:
        """Read the rest of `count(2d6>=6)`, which says that the comparison counts dice and adds nothing."""
        scanner = self.scanner
        outer, scanner.in_count = scanner.in_count, True
        node = self._closed(")")
        scanner.in_count = outer
        one_die = isinstance(node, Check) and isinstance(node.operand, DiceTerm) and node.operand.count == 1
        if not (is_count(node) or one_die or node is _NO_DICE):
            raise Finding("nothing_to_count", start)
        return node

    def _alike(self, start: int) -> Alike:
        dice, *others = self._list(")")
        if others or not isinstance(dice, DiceTerm):
            raise Finding("alike_takes_dice", start)
        if dice.rolled or not replace(dice, reroll=None, minimum=None, maximum=None).is_plain:
            raise Finding("alike_takes_dice", start)
        return Alike(dice)

    def _rounded(self, rounding: Rounding, inner: Node, start: int) -> Node:
        scanner = self.scanner
        symbols = [symbol for symbol, _ in inner.steps] if isinstance(inner, Product) else []
        if isinstance(inner, Product) and symbols[-1] == "/" and symbols.count("/") == 1:
            at = self._last_division
            if scanner.native and rounding != "floor" and scanner.text.startswith("//", at):
                raise Finding("ambiguous_spelling", at, Edit(at, at + 1, ""), found=f"{rounding}(a//b)")
            *steps, (_, divisor) = inner.steps
            return Quotient(rounding, Product(inner.first, tuple(steps)) if steps else inner.first, divisor)
        rounded = Quotient(rounding, inner, Number(1))
        if not scanner.native:
            return rounded
        if not any(map(divides, walk(inner))):
            return inner
        if dice_terms(inner) or "//" in scanner.text[start : scanner.end]:
            raise Finding("rounding_needs_division", start, function=rounding)
        return as_node(require_constant(rounded, start))

    def _dice_count(self, node: Node, start: int) -> tuple[int, Node | None]:
        rounds_it = self.scanner.dialect is ROLL20 and self.scanner.text[start] == "("
        return require_count(self.scanner, Quotient("round", node, Number(1)) if rounds_it else node, start)

    def _bracketed_constant(self) -> int | None:
        start = self.scanner.next
        return require_whole(self.scanner, self._atom(), start) if self.scanner.peek(_BRACKET) else None

    def _in_range(self, node: Node, start: int) -> Node:
        """Refuse a part that can be too large. A dialect's tree is checked once it is translated."""
        if self.scanner.native and not stays_exact(node):
            raise Finding("value_range", start)
        return node

    def _list(self, closing: str) -> tuple[Node, ...]:
        items = [self._expression()]
        while self.scanner.skip(","):
            items.append(self._expression())
        self._close(closing)
        return tuple(items)

    def _closed(self, bracket: str) -> Node:
        inner = self._expression()
        self._close(bracket)
        return inner

    def _close(self, bracket: str) -> None:
        if not self.scanner.skip(bracket):
            raise diagnose(self.scanner, unclosed=bracket)


def _may_repeat(text: str, previous: Node, end: int, x: re.Match[str]) -> bool:
    """Whether an x may ask for rounds: after a constant or a modifier, or with a space only before it."""
    if end < x.start() and not text.startswith(" ", x.end()):
        return True
    previous = previous.operand if isinstance(previous, Negation) else previous
    plain_dice = isinstance(previous, DiceTerm) and previous.is_plain
    return not (plain_dice or text.endswith((")", "}", "]]"), 0, end))


def _negate(node: Node) -> Node:
    if node is _NO_DICE:
        return node
    return node.operand if isinstance(node, Negation) else Negation(node)
