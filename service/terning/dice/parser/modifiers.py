"""Reads the modifiers after a dice term or a group, and applies a group's. `terms` applies those of dice.

In Terning and Foundry a group's modifiers apply to its members' totals. So they do in Roll20, unless there is
only one member: then they apply to its dice. A `Group` of one member is a total that is closed to that.
"""

import re
from dataclasses import dataclass, replace

from terning.dice.parser.scanner import (
    COMPARATOR,
    FOUNDRY,
    INLINE,
    LETTER,
    ROLL20,
    SIGN,
    Edit,
    Finding,
    Scanner,
)
from terning.dice.parser.simplifier import constant_value
from terning.dice.tree import (
    Check,
    Comparison,
    DiceTerm,
    Drop,
    Group,
    Keep,
    Node,
    Selection,
    Sum,
    children,
    dice_terms,
)

REROLLS = ("ro", "rr", "r")
EXPLOSIONS = ("!!p", "!!", "!p", "!o", "!")
SELECTIONS = ("kh", "kl", "dh", "dl")
CLAMPS = ("min", "max")

_MINUS_DROP = re.compile(rf"- *([lh])(?:(?!{LETTER})|(?=min|max))")
_TRIGGER = re.compile(f"[0-9]|{COMPARATOR}|{INLINE}")
_DOUBLE = re.compile(f"ds(?!{LETTER})")
_FAILURE = re.compile(f"f(?!{LETTER})")
_OPPOSITES = {">=": "<", "<=": ">", ">": "<=", "<": ">=", "=": "<>", "<>": "="}


@dataclass(frozen=True, slots=True)
class Condition:
    """A comparison and the stretch of text that it was read from."""

    comparison: Comparison
    start: int
    end: int

    def replaced(self, symbol: str, target: int) -> Edit:
        return Edit(self.start, self.end, f"{symbol}{target}")


@dataclass(frozen=True, slots=True)
class Modifier:
    name: str
    """One of `REROLLS`, `EXPLOSIONS`, `SELECTIONS` or `CLAMPS`, or u or count."""
    start: int
    end: int
    number: int = 1
    condition: Condition | None = None
    """A trigger, where one was written, or what a count takes for a success."""
    double: Condition | None = None
    failure: Condition | None = None


def read_modifiers(scanner: Scanner, dice: DiceTerm | None) -> list[Modifier]:
    """The modifiers of these dice, or of a group, less those that change no total."""
    modifiers: list[Modifier] = []
    # In Terning's own spelling a comparison after a group, or after dice that all differ, tests a total.
    counts = dice is not None or not scanner.native
    while modifier := (_read_count(scanner, dice, modifiers) if counts else None) or _read_named(
        scanner, dice
    ):
        if modifier.name == "deduct":
            modifiers.append(_with_deduction(scanner, modifiers.pop() if modifiers else None, modifier))
        elif modifier.name not in ("mark", "match", "sort"):
            modifiers.append(modifier)
        counts = counts and modifier.name != "u"
    return modifiers


def select(
    scanner: Scanner, modifiers: list[Modifier], pool: int, *, varies: bool = False
) -> Selection | None:
    """The one selection that the keeps and drops among these make from a pool of this size.

    A pool that `varies` may also be larger.
    """
    numbers: dict[str, int] = {}
    for modifier in (each for each in modifiers if each.name in SELECTIONS):
        if numbers and (len(numbers) > 1 or {*numbers, modifier.name} != {"dh", "dl"}):
            raise Finding("two_selections", modifier.start)
        keeps = modifier.name in ("kh", "kl")
        # Other rollers keep all the dice when there are too few.
        lenient = keeps and not (scanner.native or varies)
        numbers[modifier.name] = number = min(modifier.number, pool) if lenient else modifier.number
        if not 1 <= (number if keeps else pool - sum(numbers.values())) <= pool:
            raise Finding("selection_range", modifier.start, count=pool)
    for name in ("kh", "kl"):
        if name in numbers:
            return Keep(numbers[name], highest=name == "kh")
    return Drop(numbers.get("dl", 0), numbers.get("dh", 0)) if any(numbers.values()) else None


def _read_named(scanner: Scanner, dice: DiceTerm | None) -> Modifier | None:
    dialect, spaced, start = scanner.dialect, scanner.spaced, scanner.next
    if scanner.native and (drop := scanner.take(_MINUS_DROP)):
        return Modifier(f"d{drop[1]}", *drop.span())
    match = scanner.take(dialect.detached if spaced else dialect.attached)
    if match is None:
        return None
    written, name = match[0], dialect.modifiers[match[0]]
    if dialect is ROLL20 and scanner.text.startswith("rr", start):
        # It would be two rerolls, the first of the lowest face.
        raise scanner.not_in_dialect(start, start + 2)
    if name in SELECTIONS or name in CLAMPS:
        number = _read_amount(scanner, written, name)
        return Modifier(name, start, scanner.end, number)
    if name in ("u", "sort"):
        return Modifier(name, start, scanner.end)
    if name == "match" and not scanner.spaced:
        scanner.number()  # how many equal dice make a match
    if name in EXPLOSIONS and spaced:
        scanner.detached_explosion = start
    if written == "!" and scanner.native and scanner.text.startswith("=", scanner.end):
        _refuse_unequal(scanner, dice)
    trigger = _read_trigger(scanner, signed=name == "mark" or bool(dice and dice.custom))
    if dialect is FOUNDRY:
        trigger = _foundry_trigger(scanner, written, trigger, dice)
    return Modifier(name, start, scanner.end, condition=trigger)


def _read_amount(scanner: Scanner, written: str, name: str) -> int:
    """The number of a keep, a drop or a clamp."""
    if name in CLAMPS or (scanner.native and written in ("k", "d")):
        return scanner.required_number(after=written)
    number = scanner.number() if scanner.spaced else scanner.number_or_constant()
    return 1 if number is None or (number == 0 and scanner.dialect is FOUNDRY) else number


def _read_trigger(scanner: Scanner, *, signed: bool = False) -> Condition | None:
    if scanner.spaced or not scanner.peek(_TRIGGER):
        return None
    start = scanner.next
    symbol = scanner.comparator() or "="
    if scanner.peek(SIGN) and not signed:
        raise Finding("signed_trigger", scanner.next)
    target = scanner.signed_number(after=symbol) if signed else scanner.required_number(after=symbol)
    return Condition(Comparison(symbol, target), start, scanner.end)


def _read_count(scanner: Scanner, dice: DiceTerm | None, earlier: list[Modifier]) -> Modifier | None:
    start = scanner.next
    comparison = scanner.comparison()
    if comparison is None:
        return None
    if scanner.dialect is FOUNDRY:
        as_count = [] if earlier else [Edit(start, start, "cs")]
        raise scanner.not_in_dialect(start, scanner.end, *as_count)
    success, signed = Condition(comparison, start, scanner.end), bool(dice and dice.custom)
    double = _read_marked_trigger(scanner, _DOUBLE, signed) if scanner.native and not scanner.spaced else None
    failure = _read_marked_trigger(scanner, _FAILURE, signed)
    return Modifier("count", start, scanner.end, condition=success, double=double, failure=failure)


def _read_marked_trigger(scanner: Scanner, mark: re.Pattern[str], signed: bool) -> Condition | None:
    written = scanner.take(mark)
    if written is None:
        return None
    if trigger := _read_trigger(scanner, signed=signed):
        return trigger
    raise Finding("expected_number", scanner.end, after=written[0])


def _refuse_unequal(scanner: Scanner, dice: DiceTerm | None) -> None:
    """Refuse `!=`, unless it begins a misspelt `!>=`, which has a refusal of its own."""
    equals = scanner.end
    scanner.comparator()
    on_highest = dice is not None and scanner.number() == dice.faces[-1]
    raise Finding("explode_or_unequal", equals - 1, *[Edit(equals, equals + 1, "")] * on_highest)


def _foundry_trigger(
    scanner: Scanner, written: str, trigger: Condition | None, dice: DiceTerm | None
) -> Condition | None:
    """Fill in Foundry's default target, or read on where the number was a limit, as in `r1=1`."""
    if trigger and scanner.text[trigger.start].isdigit() and (limited := _read_trigger(scanner)):
        # A limit of one reroll for each die, or more, limits nothing.
        if written == "r" and dice and trigger.comparison.target >= dice.count:
            return limited
        raise scanner.unsupported(trigger.start - len(written), scanner.end)
    if trigger or written in ("x", "xo", "df"):
        return trigger
    if dice is None:
        raise Finding("expected_number", scanner.end, after=written)
    return Condition(Comparison("=", dice.faces[-1] if written == "cs" else 1), scanner.end, scanner.end)


def _with_deduction(scanner: Scanner, count: Modifier | None, deduction: Modifier) -> Modifier:
    """Join Foundry's `df` to the `cs` before it. With no trigger, every die that is no success fails."""
    if not (count and count.condition and scanner.text.startswith("cs", count.start)) or count.failure:
        raise scanner.unsupported(deduction.start, deduction.end)
    success = count.condition.comparison
    others = Condition(Comparison(_OPPOSITES[success.symbol], success.target), deduction.start, deduction.end)
    return replace(count, end=deduction.end, failure=deduction.condition or others)


class _UnsupportedError(Exception):
    """The tree has no way to say what the group means."""


def read_group(scanner: Scanner, members: tuple[Node, ...], start: int) -> Group:
    """Read the modifiers after the closing brace, and apply them."""
    modifiers = read_modifiers(scanner, None)
    for modifier in modifiers:
        if modifier.name not in (*SELECTIONS, "count"):
            raise Finding("unexpected", modifier.start, found=scanner.text[modifier.start : modifier.end])
    if scanner.native and len(members) == 1 and modifiers:
        raise Finding("argument_count", start)
    counts = [modifier for modifier in modifiers if modifier.name == "count"]
    count = counts[0] if counts else None
    try:
        if len(counts) > 1:
            raise _UnsupportedError
        if scanner.dialect is ROLL20 and len(members) == 1:
            return Group((_apply_to_dice(scanner, members[0], modifiers, count),))
        group = Group(members, select(scanner, modifiers, len(members)))
        return Group((_count_totals(group, count),)) if count else group
    except _UnsupportedError:
        raise scanner.unsupported(modifiers[0].start, scanner.end) from None


def open_dice(node: Node) -> list[DiceTerm]:
    """The dice terms that no group has made into a total."""
    if isinstance(node, DiceTerm):
        return [node]
    return [] if isinstance(node, Group) else [dice for child in children(node) for dice in open_dice(child)]


def has_one_die(node: Node) -> bool:
    """Whether at most one die counts, so that testing each die and testing the total are the same."""
    terms = open_dice(node)
    fixed = all(isinstance(dice.selection, Keep) or not (dice.grows or dice.rolled) for dice in terms)
    return fixed and sum(dice.kept for dice in terms) <= 1


def _count_totals(group: Group, count: Modifier) -> Node:
    if group.kept == 1:
        return _count_total(group.members[0] if len(group.members) == 1 else group, count)
    if group.kept < len(group.members):
        raise _UnsupportedError
    return Sum(tuple(_count_total(member, count) for member in group.members))


def _count_total(total: Node, count: Modifier) -> Node:
    assert count.condition
    if count.failure is None:
        return Check(total, count.condition.comparison)
    if not has_one_die(total):
        raise _UnsupportedError
    return _count_dice(total, count)


def _apply_to_dice(scanner: Scanner, member: Node, modifiers: list[Modifier], count: Modifier | None) -> Node:
    if open_dice(member) and any(modifier.name in SELECTIONS for modifier in modifiers):
        terms, constants = _dice_and_constants(member)
        pool = _select_dice(scanner, terms, modifiers)
        if count and isinstance(pool, Group) and pool.kept > 1:
            raise _UnsupportedError
        member = Sum((pool, *constants)) if constants else pool
    if count is None:
        return member
    return _count_total(member, count) if has_one_die(member) else _count_dice(member, count)


def _select_dice(scanner: Scanner, terms: list[DiceTerm], modifiers: list[Modifier]) -> Node:
    """Keep or drop among the dice of all the terms. Unlike dice become a group with one die to a member."""
    grows = any(dice.grows for dice in terms)
    if any(dice.selection or dice.rolled for dice in terms) or (grows and len(terms) > 1):
        raise _UnsupportedError
    selection = select(scanner, modifiers, sum(dice.count for dice in terms), varies=grows)
    if len(terms) == 1:
        return replace(terms[0], selection=selection)
    return Group(tuple(replace(dice, count=1) for dice in terms for _ in range(dice.count)), selection)


def _count_dice(member: Node, count: Modifier) -> DiceTerm:
    """Count each die with the constants added to it, by moving the targets the other way."""
    assert count.condition
    terms, constants = _dice_and_constants(member)
    bonus = constant_value(Sum(tuple(constants))) if constants else 0
    if len(terms) != 1 or bonus is None or bonus.denominator > 1:
        raise _UnsupportedError

    def moved(test: Comparison) -> Comparison:
        return replace(test, target=test.target - int(bonus))

    failure = moved(count.failure.comparison) if count.failure else None
    return replace(terms[0], success=moved(count.condition.comparison), failure=failure)


def _dice_and_constants(node: Node) -> tuple[list[DiceTerm], list[Node]]:
    """The parts of a sum that holds nothing else."""
    if isinstance(node, DiceTerm) and node.success is None:
        return [node], []
    if not dice_terms(node):
        return [], [node]
    if not isinstance(node, Sum):
        raise _UnsupportedError
    parts = [_dice_and_constants(operand) for operand in node.operands]
    return [dice for terms, _ in parts for dice in terms], [each for _, rest in parts for each in rest]
