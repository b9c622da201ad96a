"""Reads one dice term, and applies the rules that accept it, remark on it or refuse it."""

import re
from dataclasses import replace
from itertools import pairwise

from terning.dice.bounds import die_bounds, expected_throws, fewest, has_constant_count, telling_values
from terning.dice.canonical import spell, spell_comparison
from terning.dice.limits import MAX_DICE, MAX_SIDES, MAX_THROWS_PER_DIE, MIN_SIDES
from terning.dice.parser.diagnosis import as_difference, as_group, as_rule, as_total, total_is_in_play
from terning.dice.parser.modifiers import (
    CLAMPS,
    EXPLOSIONS,
    REROLLS,
    SELECTIONS,
    Condition,
    Modifier,
    read_modifiers,
    select,
)
from terning.dice.parser.scanner import (
    COMPARATOR,
    DIE_LETTER,
    FOUNDRY,
    INLINE,
    LETTER,
    NAMES,
    Choice,
    Edit,
    Finding,
    Scanner,
    enclose,
)
from terning.dice.parser.values import read_values
from terning.dice.tree import Comparison, DiceTerm, Explosion, Keep, Node, RerollRule, Selection

# An F makes a Fate die when only modifiers follow it, or when a count touches the d, as in 4dF.
_FATE = rf"f(?=(?:{NAMES}|[dx])*+(?!{LETTER})|x)|(?<=[0-9)\]]d)f"
DIE = re.compile(
    rf"(?P<letter>{DIE_LETTER})(?: *(?P<sides>[0-9]+|%|{_FATE})|(?=\(|{INLINE}| *\{{|\[ *[-+]?[0-9]))"
)
_DICE = re.compile(rf"(?:(?P<count>[0-9]+)(?P<gap> *))?{DIE.pattern}")
_DIGIT_DICE = {66: "10*{0}+{0}", 666: "100*{0}+10*{0}+{0}"}

_COMPARATOR = re.compile(f"{COMPARATOR} *")


def read_dice(
    scanner: Scanner, start: int, count: int | None = None, rolled: Node | None = None
) -> DiceTerm | None:
    """The dice at the cursor, if any. `count` and `rolled` are given where the grammar has read brackets.

    The term may have no dice, or fewer than two sides. It is then a constant, which the grammar folds.
    """
    head = scanner.take(_DICE)
    if head is None:
        return None
    _check_letter(scanner, head)
    bare = _bare_dice(scanner, head, start, int(head["count"] or 1) if count is None else count)
    if rolled:
        bare = replace(bare, rolled=rolled)
        if bare.sides < MIN_SIDES:
            raise range_refusal(bare, head.end("letter"))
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
    return _apply_modifiers(scanner, start, bare, modifiers) if modifiers else bare


def _check_letter(scanner: Scanner, head: re.Match[str]) -> None:
    """Remark on a die letter that is not that of the dice before it, since `+2k3` may be a 2 and a rule."""
    at, letter, earlier = head.start("letter"), head["letter"], set(scanner.die_letters.values())
    scanner.die_letters[at] = letter
    if earlier <= {letter}:
        return
    gap = [Edit(*head.span("gap"), "")] if head["gap"] else []
    unmended = [at] if letter in earlier else scanner.die_letters  # An earlier finding has the others.
    as_dice = Choice(*(Edit(each, each + 1, "d") for each in unmended), *gap)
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
    edits = [] if bare.rolled else [Edit(start, head.end(), by_digit if alone else f"({by_digit})")]
    notice = scanner.notice("flat_die", start, *edits, sides=bare.sides)
    notice.offer(*notice.choices, Choice(Edit(head.end("letter"), head.end(), f"{{1..{bare.sides}}}")))


def range_refusal(dice: DiceTerm, position: int) -> Finding:
    if 1 <= dice.count <= MAX_DICE:
        return Finding("sides_range", position, min=MIN_SIDES, max=MAX_SIDES)
    return Finding("dice_range", position, max=MAX_DICE)


def _bare_dice(scanner: Scanner, head: re.Match[str], start: int, count: int) -> DiceTerm:
    written = head["sides"]
    if not 0 <= count <= MAX_DICE:
        raise Finding("dice_range", start, max=MAX_DICE)
    if written == "f":
        return DiceTerm(count, 3, range(-1, 2), fate=True)
    if not written and (values := read_values(scanner)):
        return DiceTerm(count, len(values), None if values == range(1, len(values) + 1) else values)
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


def _apply_modifiers(scanner: Scanner, start: int, bare: DiceTerm, modifiers: list[Modifier]) -> DiceTerm:
    term = _ModifiedTerm(scanner, start, bare, modifiers)
    if scanner.dialect is FOUNDRY:
        term.check_foundry_order()
        term.check_foundry_numbers()
    dice = term.build()
    if scanner.native:
        term.check_for_doubts(dice)
    return dice


class _ModifiedTerm:
    """A dice term with its modifiers in the order that they were written."""

    def __init__(self, scanner: Scanner, start: int, bare: DiceTerm, modifiers: list[Modifier]) -> None:
        self.scanner = scanner
        self.start = start
        self.bare = bare
        self.modifiers = modifiers

    def build(self) -> DiceTerm:
        """Refuse only what no `DiceTerm` can hold."""
        if unique := self._all("u"):
            return self._unique(unique[0])
        minimum, maximum, count = self._only("min"), self._only("max"), self._only("count")
        if minimum and maximum and minimum.number > maximum.number:
            raise Finding("min_above_max", minimum.start, min=minimum.number, max=maximum.number)
        dice = replace(self.bare, reroll=self._reroll(), explosion=self._explosion())
        throws = expected_throws(dice)
        if throws is None or throws > MAX_THROWS_PER_DIE:
            raise Finding("never_ends", self._all(*REROLLS, *EXPLOSIONS)[-1].start, max=MAX_THROWS_PER_DIE)
        return replace(
            dice,
            minimum=minimum.number if minimum else None,
            maximum=maximum.number if maximum else None,
            selection=self._selection(dice),
            success=count.condition.comparison if count and count.condition else None,
            double=count.double.comparison if count and count.double else None,
            failure=count.failure.comparison if count and count.failure else None,
        )

    def check_foundry_order(self) -> None:
        """Foundry applies each modifier once, as written. Refuse the orders in which that matters.

        It does not go back to reroll, clamp or count the dice that a later modifier throws, and it
        counts a clamped die by its natural face. A second count there replaces the first.
        """
        counts = self._all("count")
        late = [each for each in self.modifiers[1:] if each.name in (*REROLLS, *EXPLOSIONS)]
        if clashing := late or counts[0 if self._all(*CLAMPS) else 1 :]:
            raise self.scanner.unsupported(
                self.modifiers[0].start, max(clashing[0].end, self.modifiers[-1].end)
            )

    def check_foundry_numbers(self) -> None:
        """Foundry reads the `rkh` of `4d6rkh3` as one name, and loses the 3 when it splits that."""
        text = self.scanner.text
        for first, second in pairwise(self.modifiers):
            joined = first.end == second.start and text[first.start : first.end].isalpha()
            if joined and not text[second.start : second.end].isalpha():
                default = self.bare.sides if first.name in EXPLOSIONS else 1
                number = first.condition.comparison.target if first.condition else default
                edit, found = Edit(first.end, first.end, str(number)), text[first.start : second.end]
                self.scanner.notices.append(Finding("modifiers_run_together", first.start, edit, found=found))

    def check_for_doubts(self, dice: DiceTerm) -> None:
        """With no dialect to go by, refuse or remark on what may have been meant otherwise."""
        for reroll in self._all(*REROLLS):
            self._check_reroll(reroll)
        if explosion := self._only(*EXPLOSIONS):
            self._check_explosion(dice, explosion)
        if selections := self._all(*SELECTIONS):
            self._check_selection(dice, selections[0])
        if count := self._only("count"):
            self._check_count(dice, count)

    def _all(self, *names: str) -> list[Modifier]:
        return [modifier for modifier in self.modifiers if modifier.name in names]

    def _only(self, *names: str) -> Modifier | None:
        found = self._all(*names)
        if len(found) > 1:
            second = found[1]
            # A second comparison was probably meant to test the number of successes.
            edits = enclose("(", self.start, second.start) if second.name == "count" else ()
            written = self.scanner.text[second.start : second.end]
            raise Finding("repeated_modifier", second.start, *edits, found=written)
        return found[0] if found else None

    def _respelt(self, spelling: str) -> Edit:
        return Edit(self.start, self.scanner.end, spelling)

    def _unique(self, modifier: Modifier) -> DiceTerm:
        if len(self.modifiers) > 1 or self.bare.values or self.bare.rolled:
            raise Finding("unique_stands_alone", modifier.start)
        if self.bare.count > self.bare.sides:
            raise Finding("unique_too_many", modifier.start, count=self.bare.count, sides=self.bare.sides)
        return replace(self.bare, unique=True)

    def _reroll(self) -> RerollRule | None:
        rerolls = self._all(*REROLLS)
        if not rerolls:
            return None
        once = rerolls[0].name == "ro"
        for reroll in rerolls:
            if (reroll.name == "ro") != once:
                raise Finding("mixed_rerolls", reroll.start)
        triggers = (_trigger(reroll, default=self.bare.faces[0]) for reroll in rerolls)
        return RerollRule(tuple(dict.fromkeys(triggers)), once)

    def _explosion(self) -> Explosion | None:
        modifier = self._only(*EXPLOSIONS)
        if modifier is None:
            return None
        name, trigger = modifier.name, _trigger(modifier, default=self.bare.faces[-1])
        return Explosion(trigger, compound="!!" in name, penetrate="p" in name, once="o" in name)

    def _selection(self, dice: DiceTerm) -> Selection | None:
        try:
            return select(self.scanner, self.modifiers, fewest(dice), varies=dice.grows or bool(dice.rolled))
        except Finding as refusal:
            if dice.rolled and refusal.code == "selection_range":
                raise Finding("too_few_rolled", refusal.position, count=fewest(dice)) from None
            count = self.scanner.text[self.start : refusal.position]
            if refusal.code == "selection_range" and re.match(
                "d[0-9]", self.scanner.text[refusal.position :]
            ):
                as_count = Edit(self.start, refusal.position, f"({count})")
                raise Finding(refusal.code, refusal.position, as_count, **refusal.params) from None
            raise refusal.offer(*as_group(self.scanner, self.start, refusal.position)) from None

    def _check_selection(self, dice: DiceTerm, selection: Modifier) -> None:
        scanner, start, end = self.scanner, selection.start, selection.end
        repeats = self._all(*REROLLS, *EXPLOSIONS)
        if repeats and start < repeats[-1].start:
            moved = Edit(start, end, ""), Edit(repeats[-1].end, repeats[-1].end, scanner.text[start:end])
            raise Finding("selection_order", start, self._respelt(spell(dice))).offer(Choice(*moved))
        keeps_all = isinstance(dice.selection, Keep) and dice.kept == dice.count
        if keeps_all and (groups := as_group(scanner, self.start, start)):
            scanner.notice("keeps_all", start).offer(*groups)
        # In 8d6>=3d6 the target and the drop spell dice. Nobody means a d1.
        count, letter = self._only("count"), scanner.text[start:end].rstrip("0123456789")
        spells_die = letter in ("d", *scanner.die_letters.values()) and selection.number > 1
        if count and count.end == start and spells_die:
            comparator = _COMPARATOR.match(scanner.text, count.start)
            assert comparator
            as_written = [Choice(Edit(start, start + 1, selection.name))] * (selection.number != dice.sides)
            scanner.notice("dice_as_target", count.start).offer(as_difference(comparator, end), *as_written)

    def _check_reroll(self, reroll: Modifier) -> None:
        faces = self.bare.faces
        self._check_trigger(reroll.condition, default=faces[0])
        if reroll.name != "r":
            return
        once, until = (Edit(reroll.start, reroll.start + 1, name) for name in ("ro", "rr"))
        up_to, trigger = once, _trigger(reroll, default=faces[0])
        if trigger.symbol == "=" and trigger.target in faces[1:-1] and len(self._all(*REROLLS)) == 1:
            up_to = Edit(reroll.start, reroll.end, f"ro<={trigger.target}")
        self.scanner.notice("bare_reroll", reroll.start, until).offer(*map(Choice, (once, up_to, until)))

    def _check_explosion(self, dice: DiceTerm, explosion: Modifier) -> None:
        condition, highest = explosion.condition, dice.faces[-1]
        if condition:
            symbol, target = condition.comparison.symbol, condition.comparison.target
            if dice.compounds and symbol in (">=", ">") and target > highest:
                # No face is so high, but a compounded die can be: this was meant as a count.
                raise self._matches_nothing(condition, Edit(condition.start, condition.start, str(highest)))
            self._check_trigger(condition, default=highest)

    def _check_trigger(self, condition: Condition | None, default: int) -> None:
        if condition is None:
            return
        trigger = condition.comparison
        if self._matched_faces(condition) == [default] and trigger.symbol in ("<", ">"):
            raise Finding(
                "trigger_restates_default",
                condition.start,
                *_inclusive(condition),
                trigger=spell_comparison(trigger),
                face=default,
                target=trigger.target,
            )
        self._remark_if_strict(condition)

    def _matched_faces(self, condition: Condition) -> list[int]:
        """The lowest and the highest value that the condition matches. It must match one."""
        if matched := self.bare.faces_matching(condition.comparison):
            return matched
        raise self._matches_nothing(condition, *_inclusive(condition))

    def _matches_nothing(self, condition: Condition, *edits: Edit) -> Finding:
        trigger, faces = spell_comparison(condition.comparison), self.bare.faces
        return Finding(
            "trigger_matches_nothing", condition.start, *edits, trigger=trigger, min=faces[0], max=faces[-1]
        )

    def _remark_if_strict(self, condition: Condition) -> None:
        symbol, target = condition.comparison.symbol, condition.comparison.target
        if symbol in ("<", ">"):
            same_meaning = condition.replaced(symbol + "=", target + (1 if symbol == ">" else -1))
            self.scanner.notice(
                "strict_comparison", condition.start, same_meaning, symbol=symbol, target=target
            ).offer(Choice(*_inclusive(condition)), Choice(same_meaning))

    def _check_count(self, dice: DiceTerm, count: Modifier) -> None:
        assert dice.success
        assert count.condition
        self._check_count_or_total(dice, dice.success, count)
        self._remark_if_strict(count.condition)
        if count.double:
            if all(dice.score(value) < 2 for value in telling_values(die_bounds(dice), dice.turns)):
                raise Finding("double_without_success", count.double.start, *_inclusive(count.double))
            self._remark_if_strict(count.double)
        if count.failure:
            if not dice.compounds:
                self._matched_faces(count.failure)
            self._check_overlap(dice, dice.success, count.failure)
            self._remark_if_strict(count.failure)

    def _check_count_or_total(self, dice: DiceTerm, test: Comparison, count: Modifier) -> None:
        scanner, uncounted, comparison = self.scanner, replace(dice, success=None), spell_comparison(test)
        as_count = Choice(*enclose("count(", self.start, scanner.end))
        if has_constant_count(dice):
            total = self._respelt(f"({spell(uncounted)}){comparison}")
            edits = [] if count.double or count.failure else [total]
            # A character sheet may fill in the lowest or highest face. Any other was meant for a total.
            if test.target not in (dice.faces[0], dice.faces[-1]):
                raise Finding("count_is_constant", count.start, *edits, comparison=comparison)
            if not scanner.in_count:
                notice = scanner.notice("count_at_edge", count.start, *edits, comparison=comparison)
                notice.offer(*notice.choices, as_count)
        elif uncounted.is_plain and not scanner.in_count and total_is_in_play(dice, test):
            notice = scanner.notice(
                "count_or_total", count.start, dice=spell(uncounted), comparison=comparison
            )
            notice.offer(as_total(scanner, self.start, scanner.end), as_count)

    def _check_overlap(self, dice: DiceTerm, success: Comparison, failure: Condition) -> None:
        for values in (die_bounds(self.bare), die_bounds(dice)):
            for value in telling_values(values, dice.turns):
                if success.matches(value) and failure.comparison.matches(value):
                    raise Finding("failure_overlaps", failure.start, face=int(value))


def _trigger(modifier: Modifier, default: int) -> Comparison:
    return modifier.condition.comparison if modifier.condition else Comparison("=", default)


def _inclusive(condition: Condition) -> list[Edit]:
    """The edit that reads < or > as Roll20 does."""
    symbol, target = condition.comparison.symbol, condition.comparison.target
    return [condition.replaced(symbol + "=", target)] if symbol in ("<", ">") else []
