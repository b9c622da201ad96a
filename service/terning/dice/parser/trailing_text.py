"""What follows the expression: a comment, or bare words, which may be meant as a label or as a rule."""

import re
import unicodedata

from terning.dice.parser.dialects import LETTER, ROLL20
from terning.dice.parser.doubts import as_modifiers
from terning.dice.parser.mistakes import DICE, OPERAND, WORD, diagnose
from terning.dice.parser.scanner import (
    COMMAND,
    COMPARATOR,
    DIE_LETTER,
    FUNCTION,
    NAMES,
    Choice,
    Edit,
    Finding,
    Scanner,
    unify,
)

_PLAIN_WORDS = re.compile(rf"{LETTER}(?:{LETTER}|[ '.,]|(?<={LETTER})-(?={LETTER}))*$")
_X_WORD = re.compile(f"x['-]?(?={LETTER})")
_OPENING = re.compile(rf"""[("'„“«»]?(?:{LETTER}|(?P<symbol>[^\0-\x7f]))""")
_COMMENT = re.compile("#")
_ROLL20_COMMENT = re.compile(r"[#\\]")

_DICE_IN_WORDS = rf"(?<!{LETTER})(?:{DICE.pattern}|{DIE_LETTER}\()"
_NEXT_ROLL = re.compile(rf"[;,] *+(?:{COMMAND.pattern})? *+[0-9]*+ *+{_DICE_IN_WORDS}")
_PAUSE = re.compile(rf"(?!{_NEXT_ROLL.pattern})[,:;](?= *{LETTER}{{2}})")
_MODIFIERS = f"ra|(?:{NAMES})++|ds|cs|cf|mi|ma|xo?|i?e|ir|p[hl]?|f"  # of this and other rollers
_NOTATION_IN_WORDS = re.compile(rf"{_DICE_IN_WORDS}|(?<!{LETTER})(?:{FUNCTION}|(?:{_MODIFIERS}) *[0-9])")
_LETTER_AND_NUMBER = re.compile(f"{LETTER} *[0-9]")  # such as a Cyrillic х for times
_OPERATOR = re.compile(
    rf"[+*/<>=^≥≤≠±·➕➖➗✖\ufffd]|[-\u2010\u2012\u2014](?! *{LETTER})|(?<!{LETTER})(?<!!)!"
)
_SIGNED_NUMBER = re.compile(rf" *[-+] *([0-9]++)(?!{LETTER})")

# The known rules. They only add a first reading: words that name none are no surer to be a label.
_ADVANTAGE = re.compile(
    r"\b(?:(?P<kh1>adv|advantage|f[oö]rdel|vorteil)|(?P<kl1>dis|disadv|disadvantage|ulempe|nackdel|nachteil))\b"
)
_NEGATION = re.compile(r"\b(?:no|not|without|ingen|ikke|inte|u[dt]en|utan|kein|ohne)\b")
_SELECTION = re.compile(
    r"(?:(?:keep|take|behold|tag?|v[æe]lg|(?P<drop>dropp?|fjern|stry[gk])) )?(?:(?:the|den?) )?"
    r"(?:(?P<before>[0-9]+) )?"
    r"(?:high(?:est|er)|best|hø[jy]este?|bed?ste|(?P<low>low(?:est|er)|worst|laveste?))"
    r"(?: (?P<after>[0-9]+))?"
)
_EXPLOSION = re.compile("explod(?:e|es|ing)|eksploder(?:er|ende)?")


def at_x_word(scanner: Scanner) -> bool:
    """Whether an x at the cursor begins a word, as in `2d6 x-ray`, and does not multiply."""
    x = scanner.peek(_X_WORD) if scanner.spaced else None
    if x is None:
        return False
    multiplies = DICE.match(scanner.text, x.end()) or OPERAND.match(scanner.text, x.end())
    return not multiplies or scanner.peek(_PLAIN_WORDS) is not None


def read_ending(scanner: Scanner) -> None:
    """Take what follows the expression as its label, or refuse it."""
    marks = _ROLL20_COMMENT if scanner.dialect is ROLL20 else _COMMENT
    comment = marks.search(scanner.text, scanner.next)
    end = comment.start() if comment else len(scanner.text)
    if scanner.next < end:
        _read_words(scanner, end)
    if comment:
        scanner.label(comment.end(), len(scanner.text))


def _read_words(scanner: Scanner, end: int) -> None:
    text, last = scanner.text, scanner.end
    at_words = bool(scanner.take(_PAUSE)) or _at_words(scanner)
    if scanner.detached_explosion is not None and (at_words or scanner.peek(WORD)):
        raise Finding("detached_explosion", scanner.detached_explosion)
    if not at_words:
        raise diagnose(scanner)
    start, stop = scanner.next, len(text[:end].rstrip())
    following = _NEXT_ROLL.search(text, start, end)
    if following and not scanner.peek(_PLAIN_WORDS):
        raise Finding("several_rolls", following.start(), rolls=[])
    # A comment that follows joins the words.
    as_label = Choice(Edit(last, start, " # "), *[Edit(stop, end + 1, ",")] * (end < len(text)))
    notation = _notation_in_words(scanner, start, end, as_label)
    # Roll20 takes any text after a roll for a label, so there even notation gives only the notice.
    if notation and scanner.dialect is not ROLL20:
        raise notation
    scanner.label(start, end)
    if not notation and (rule := _known_rule(scanner, Edit(last, stop, ""), start, as_label)):
        scanner.notices.append(Finding("trailing_rule", start, *rule).offer(Choice(*rule), as_label))
    elif notation or scanner.dialect is not ROLL20:
        choices = notation.choices if notation else ()
        scanner.notices.append(Finding("words_as_label", start).offer(*choices, as_label))


def _at_words(scanner: Scanner) -> bool:
    """Whether a word or an emoji stands at the cursor, perhaps in brackets or quotes, and no dice."""
    opening = scanner.peek(_OPENING)
    if opening is None:
        return False
    if symbol := opening["symbol"]:
        return unicodedata.category(symbol) == "So" and not _OPERATOR.match(symbol)
    first = opening.end() - 1
    return scanner.spaced and not (DICE.match(scanner.text, first) or OPERAND.match(scanner.text, first))


def _notation_in_words(scanner: Scanner, start: int, end: int, as_label: Choice) -> Finding | None:
    text = scanner.text
    if _PLAIN_WORDS.match(text, start, end):
        return None
    if notation := scanner.peek(_LETTER_AND_NUMBER) or _NOTATION_IN_WORDS.search(text, start, end):
        modifier = diagnose(scanner) if notation.start() == start and scanner.after_dice else None
        return (
            modifier if modifier and modifier.code != "unknown_modifier" else Finding("trailing_text", start)
        )
    if not _OPERATOR.search(text, start, end):
        return None
    if numbers := list(_SIGNED_NUMBER.finditer(text, start, end)):
        return Finding("trailing_text", start).offer(as_modifiers(text, start, numbers), as_label)
    # With no number to work on, the operator is only punctuation.
    harmless = not any(character.isnumeric() for character in text[start:end])
    return Finding("trailing_text", start, *as_label.edits * harmless)


def _known_rule(scanner: Scanner, no_words: Edit, start: int, as_label: Choice) -> list[Edit]:
    """The edits that put a rule that the words name into the dice, where it is sure which dice."""
    words = unicodedata.normalize("NFC", unify(scanner.typed[start : no_words.end])).lower()
    words = " ".join(words.split()).strip("().")
    terms = [term for term in scanner.terms if term.dice.sides == 20] or scanner.terms
    if len(terms) != 1 or _NEGATION.search(words):
        return []
    dice, first, last = terms[0]
    # A comparison that was read with the dice is part of their span, and must stay last.
    comparator = re.compile(f" *{COMPARATOR}").search(scanner.text, first, last)
    last = comparator.start() if comparator and dice.is_plain else last
    if _EXPLOSION.fullmatch(words):
        return [Edit(last, last, f"!{dice.sides}" if comparator else "!"), no_words]
    if rule := _SELECTION.fullmatch(words):
        name = ("d" if rule["drop"] else "k") + ("l" if rule["low"] else "h")
        return [Edit(last, last, name + (rule["before"] or rule["after"] or "1")), no_words]
    rule = _ADVANTAGE.search(words)
    if rule and dice.is_plain and dice.count <= 2 and not dice.fate:
        twice = Edit(first, last, f"2d{dice.sides}{rule.lastgroup}")
        return [twice, no_words] if rule[0] == words else [twice, *as_label.edits]
    return []
