"""Reading one dice term: how many dice, how many sides, and then its modifiers."""

import re
from dataclasses import replace

from terning.dice.limits import MAX_DICE, MAX_SIDES, MIN_SIDES
from terning.dice.parser.dialects import LETTER
from terning.dice.parser.modifiers import read_modifiers
from terning.dice.parser.rules import apply_modifiers
from terning.dice.parser.scanner import DIE_LETTER, INLINE, NAMES, Edit, Finding, Scanner
from terning.dice.syntax.tree import DiceTerm

# An F makes a Fate die when only modifiers follow it, or when a count touches the d, as in 4dF.
_FATE = rf"f(?=(?:{NAMES}|[dx])*+(?!{LETTER})|x)|(?<=[0-9)\]]d)f"
DIE = re.compile(rf"(?P<letter>{DIE_LETTER})(?: *(?P<sides>[0-9]+|%|{_FATE})|(?=\(|{INLINE}))")
_DICE = re.compile(rf"(?:(?P<count>[0-9]+)(?P<gap> *))?{DIE.pattern}")
_DIGIT_DICE = {66: "(10*d6+d6)", 666: "(100*d6+10*d6+d6)"}


def read_dice(scanner: Scanner, start: int, count: int | None = None) -> DiceTerm | None:
    """The dice at the cursor, if any. `count` is given where the grammar has read it from brackets.

    The term may have no dice, or fewer than two sides. It is then a constant, which the grammar folds.
    """
    head = scanner.take(_DICE)
    if head is None:
        return None
    letter = head["letter"]
    # In 1d20+5 t6 the 5 is a modifier, and t6 is some other roller's rule. A dialect needs no space for that.
    if (head["gap"] or not scanner.native) and scanner.die_letters and letter not in scanner.die_letters:
        raise Finding(
            "other_die_letter", head.start("letter"), found=scanner.typed[head.start("letter") : head.end()]
        )
    scanner.die_letters.add(letter)
    bare = _bare_dice(scanner, head, start, int(head["count"] or 1) if count is None else count)
    modifiers = read_modifiers(scanner, bare)
    success = next(
        (each.condition.comparison for each in modifiers if each.name == "count" and each.condition), None
    )
    if bare.count == 0:
        return replace(bare, success=success)
    # Character sheets count one-sided dice to do arithmetic, as in (n)d1>1.
    if bare.sides == 1 and success and not (scanner.native or modifiers[1:] or modifiers[0].failure):
        return replace(bare, count=bare.count if success.matches(1) else 0, success=success)
    if bare.sides < MIN_SIDES:
        # In 4d6+2 d1 the d1 drops a die. Only other rollers have a d0, which shows 0.
        if modifiers or head["gap"] or (bare.sides == 0 and scanner.native):
            raise range_refusal(bare, head.end("letter"))
        return bare
    if bare.sides in _DIGIT_DICE:
        by_digit = (
            [Edit(start, scanner.end, _DIGIT_DICE[bare.sides])] if bare.count == 1 and not modifiers else []
        )
        scanner.notice("flat_die", start, *by_digit, sides=bare.sides)
    return apply_modifiers(scanner, start, bare, modifiers) if modifiers else bare


def range_refusal(dice: DiceTerm, position: int) -> Finding:
    if 1 <= dice.count <= MAX_DICE:
        return Finding("sides_range", position, min=MIN_SIDES, max=MAX_SIDES)
    return Finding("dice_range", position, max=MAX_DICE)


def _bare_dice(scanner: Scanner, head: re.Match[str], start: int, count: int) -> DiceTerm:
    written = head["sides"]
    if not 0 <= count <= MAX_DICE:
        raise Finding("dice_range", start, max=MAX_DICE)
    if written == "f":
        return DiceTerm(count, 3, fate=True)
    if written == "00":
        as_percent = Edit(*head.span("sides"), "100")
        raise Finding("ambiguous_spelling", head.start("letter"), as_percent, found="d00")
    sides = (
        100 if written == "%" else int(written) if written else scanner.required_number(after=head["letter"])
    )
    if head["letter"] == "k" and 1 <= sides <= min(count, 10):
        raise Finding("roll_and_keep", head.start("letter"), count=count, sides=sides)
    if sides > MAX_SIDES:
        raise Finding("sides_range", head.end("letter"), min=MIN_SIDES, max=MAX_SIDES)
    return DiceTerm(count, sides)
