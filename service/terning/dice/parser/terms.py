"""Reading one dice term: how many dice, how many sides, and then its modifiers."""

import re
from dataclasses import replace

from terning.dice.limits import MAX_DICE, MAX_SIDES, MIN_SIDES
from terning.dice.parser.dialects import LETTER
from terning.dice.parser.doubts import as_rule
from terning.dice.parser.modifiers import read_modifiers
from terning.dice.parser.rules import apply_modifiers
from terning.dice.parser.scanner import DIE_LETTER, INLINE, NAMES, Choice, Edit, Finding, Scanner
from terning.dice.syntax.tree import DiceTerm

# An F makes a Fate die when only modifiers follow it, or when a count touches the d, as in 4dF.
_FATE = rf"f(?=(?:{NAMES}|[dx])*+(?!{LETTER})|x)|(?<=[0-9)\]]d)f"
DIE = re.compile(rf"(?P<letter>{DIE_LETTER})(?: *(?P<sides>[0-9]+|%|{_FATE})|(?=\(|{INLINE}))")
_DICE = re.compile(rf"(?:(?P<count>[0-9]+)(?P<gap> *))?{DIE.pattern}")
_DIGIT_DICE = {66: "10*{0}+{0}", 666: "100*{0}+10*{0}+{0}"}


def read_dice(scanner: Scanner, start: int, count: int | None = None) -> DiceTerm | None:
    """The dice at the cursor, if any. `count` is given where the grammar has read it from brackets.

    The term may have no dice, or fewer than two sides. It is then a constant, which the grammar folds.
    """
    head = scanner.take(_DICE)
    if head is None:
        return None
    _check_letter(scanner, head)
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
            raise range_refusal(bare, head.end("letter")).offer(*as_rule(scanner, head))
        drop = as_rule(scanner, head) if head[0].endswith("d1") else []
        if drop and (pool := scanner.terms[-1].dice).count > 1 and not pool.selection:
            scanner.notice("die_or_drop", head.start("letter")).offer(*drop)
        return bare
    if bare.sides in _DIGIT_DICE and head["sides"]:
        _notice_digit_dice(scanner, head, start, bare)
    return apply_modifiers(scanner, start, bare, modifiers) if modifiers else bare


def _check_letter(scanner: Scanner, head: re.Match[str]) -> None:
    """Remark on a die letter that is not that of the dice before it, since `+2k3` may be a 2 and a rule."""
    at, letter, earlier = head.start("letter"), head["letter"], set(scanner.die_letters.values())
    scanner.die_letters[at] = letter
    if earlier <= {letter}:
        return
    gap = [Edit(*head.span("gap"), "")] if head["gap"] else []
    as_dice = Choice(*(Edit(each, each + 1, "d") for each in scanner.die_letters), *gap)
    finding = Finding("other_die_letter", at, found=scanner.typed[at : head.end()])
    finding.offer(*as_rule(scanner, head), as_dice)
    # In 1d20+5 t6 the t6 is surely some other roller's rule. A dialect needs no space for that.
    if letter not in earlier and (head["gap"] or not scanner.native):
        raise finding
    scanner.notices += [finding] * scanner.native


def _notice_digit_dice(scanner: Scanner, head: re.Match[str], start: int, bare: DiceTerm) -> None:
    """Remark on a d66, which to most is a d6 for each digit. Sides in brackets are surely a number."""
    dice = f"{bare.count if bare.count > 1 else ''}{scanner.typed[head.start('letter')]}6"
    by_digit = _DIGIT_DICE[bare.sides].format(dice)
    alone = not (scanner.text[:start] + scanner.text[head.end() :]).strip()
    edit = Edit(start, head.end(), by_digit if alone else f"({by_digit})")
    notice = scanner.notice("flat_die", start, edit, sides=bare.sides)
    if bare.count > 1 or scanner.end > head.end():
        notice.offer(Choice(edit), Choice(Edit(head.end("letter"), head.end(), f"({bare.sides})")))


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
        at = head.start("letter")
        meanings = as_rule(scanner, head) or [Choice(Edit(at, at + 1, "d10!!kh"))]
        meanings += [Choice(Edit(at, at + 1, "d"))] * (sides >= MIN_SIDES)
        raise Finding("roll_and_keep", at, count=count, sides=sides).offer(*meanings)
    if sides > MAX_SIDES:
        raise Finding("sides_range", head.end("letter"), min=MIN_SIDES, max=MAX_SIDES)
    return DiceTerm(count, sides)
