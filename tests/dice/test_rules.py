"""The notation's rules one by one, with input as people type it."""

import pytest

from terning.dice import NotationError, parse, parse_query
from tests.dice.examples import CODES, NOTICES
from tests.dice.invariants import check_text

# Each canonical form, with other ways to type it that give no notice.
SPELLINGS = {
    "1d20+5": [
        "/R 1D20+5",
        "Roll d20 + 5",
        "rolling 1d20+5",
        "Slå T20+5",
        "kaster 1d20+5",
        "/roll [[ t20+5 ]]",
        "\u200b 1d20\u2009+\u30005 \ufeff",
        "К20--5",
    ],
    "2d6-3": ["2d6–3", "2d6+-3", "2ｄ６－３", "002w6 - 03"],
    "4d6kh3": ["4k6k3", "4d6 k3", "4d6 KH 3"],
    "4d6dl1": ["4d6d1", "4d6 dl", "4d6 - L", "4d6-l"],
    "4d6dh1dl1": ["4d6-L-H", "4d6dldh"],
    "4d6ro1kh3": ["4d6rokh3", "4d6 ro=1 kh3", "4d6ro1ro1k3"],
    "2d20min10kh1": ["2d20kh min 10"],
    "1d6!+2": ["1d6 ! + 2", "1d6!6+2"],
    "3d6!6>=5": ["3d6! >=5", "3d6>=5!"],
    "3d6!>=5": ["3d6!≥5"],
    "6d10>=6f1": ["6d10 >= 6 f1"],
    "4dFrr-1": ["4dfrr-1", "4 T F rr - 1"],
    "4dF>=1rr": ["4dFrr >=1"],
    "4dF=-1": ["count(4df = −1)"],
    "2d6>=6": ["COUNT (2T6 ≥ 6)"],
    "2d6<=6": ["count(2d6<=6)"],
    "(5d6>=5)+1": ["count(5d6>=5)+1"],
    "1d66": ["d(66)", "d{1..66}"],
    "3d{0,0,1,1,2}": [
        "3T{0, 0, 1, 1, 2}",
        "3 d { 0,0,+1,01,2 }",
        "３ｄ｛０，０，１，１，２｝",
        "3d{0,0..1,1..2}",
    ],
    "2d{-2..1}": ["2d{−2 .. 1}", "2d{–2,-1,0,1}"],
    "1d{0,1}": ["d{0..1}"],
    "1d3u": ["d{1,2,3}u"],
    "4d{-1..1}rr=-1>=1f<=-1": ["4d{-1,0,1}rr >=1f≤-1"],
    "1000d{990001..1000000}!!": ["1000D{990001..1000000}!!"],
    "alike(2d6)=2": ["ALIKE (2T6) = 2"],
    "(1d4+1)d6": ["(d4 + 1)d6", "[[1d4+1]]d6", "((1T4+1))T6"],
    "(1d6)d6>=4": ["(d6)d6 >= 4", "count((1d6)d6>=4)"],
    "(max(1d4-2,0))d6*10": ["max(1d4-2,0)d6x10"],
    "(2d6>=6)d6": ["(2d6 ≥ 6)d6"],
    "3d6u>=10": ["3T6U >= 10", "(3d6u)>=10"],
    "5d10!10>=7ds10f1": ["5d10>=7DS=10 f1!"],
    "2d8": [
        "(4/2)d8",
        "[[2]]d[[2*4]]",
        "floor(3/2+1)d(8)",
        "max(1,ceil(3/2))T8",
        "{2d8}",
        "0d6+2d8-0d0",
        "floor(2d8)",
    ],
    "3d6>=4": ["0d6>=4+3d6>=4", "count(3d6>=4)", "3d6>=[[2+2]]", "3d6>=(2*2)"],
    "1d6+1d4": ["[[1d6]] + [[1d4]]", "[[/r 1d6+1d4]]"],
    "2d6min2max5": ["2d6mi2ma5"],
    "11d11": ["11k11"],
    "2d6*10": ["2d6 X 10", "2d6 × 10"],
    "3d6*5": ["(3d6)x5", "3d6×5", "3d6x5", "3d6 x 5", "[[3d6]]x5"],
    "1d6/2": ["1d6 ÷ 2"],
    "1d6!5": ["T6!5"],
    "4d6rr1!kh3": ["4d6rr!k3"],
    "floor(1d6/2)": ["FLOOR (1d6 ÷ 2)", "floor(1d6//2)"],
    "2d6+3>=10": ["(2d6+3)>=10"],
    "1d6>=5+2d6>=5": ["d6>=5 + 2d6>=5"],
    "(5d10>=8)>=3": ["(5d10≥8) ≥ 3"],
    "{1d6,1d8}kh1>=4": ["{d6, d8}kh >= 4"],
    "1d100!>=2": ["d%!>=2"],
    "1000d10000+1000000": ["1000T10000 + 1000000"],
    "1d6": ["(" * 20 + "d6" + ")" * 20, "d6".ljust(500)],
}

LABELS = [
    ("1d20 + 5 to hit", "1d20+5", "to hit"),
    ("2d6 x-ray", "2d6", "x-ray"),
    ("5d10>=8 fire", "5d10>=8", "fire"),
    ("2d20kl Stealth", "2d20kl1", "Stealth"),
    ("1d6! poison", "1d6!", "poison"),
    ("1d20 Åsa’s two-handed axe, please.", "1d20", "Åsa’s two-handed axe, please."),
    ("1d20 adventure", "1d20", "adventure"),
    ("1к20 атака", "1d20", "атака"),
    ("1d6 [Fire] + 2 [#1] # adv +2 🎲", "1d6+2", "Fire, #1, adv +2 🎲"),
    ("2d6 fire 2 🔥", "2d6", "fire 2 🔥"),
    ("2d6 x-ray (level 3)", "2d6", "x-ray (level 3)"),
    ("1d20 attack # +2", "1d20", "attack, +2"),
    ("3d6 u", "3d6", "u"),
    ("[[1d20[a]]]", "1d20", "a"),
]

# The text, then the code, the position and the rewrite.
NOTICED = [
    ("6d10>7", "strict_comparison", 4, "6d10>=8"),
    ("6d10>=6f<2", "strict_comparison", 8, "6d10>=6f<=1"),
    ("4d6 r2 kh3", "bare_reroll", 4, "4d6rr2kh3"),
    ("2d6>=6", "count_or_total", 3, None),
    ("1d20+5 x3", "rounds_or_multiply", 7, None),
    ("4d6+2k3", "other_die_letter", 5, None),
    ("2d20+5d1", "die_or_drop", 6, None),
    ("1d6+1d8 k1", "keeps_all", 8, None),
    ("8d6>=3d6", "dice_as_target", 3, None),
    ("T666", "flat_die", 0, "100*1d6+10*1d6+1d6"),
    ("2d6<=6", "count_at_edge", 3, "(2d6)<=6"),
    ("1d20 no advantage", "words_as_label", 5, None),
    ("1d8+1d20 adv", "trailing_rule", 9, "1d8+2d20kh1"),
    ("1T20+2 med NACKDEL", "trailing_rule", 7, "2d20kl1+2"),
    ("1d20 fo\u0308rdel", "trailing_rule", 5, "2d20kh1"),
    ("/gr 4d6 drop lowest 2", "trailing_rule", 8, "/gmroll 4d6dl2"),
    ("1d20 sneak", "words_as_label", 5, None),
]
REFUSED = [
    ("/roll ", "empty", 6, None),
    ("d6".ljust(501), "too_long", 500, None),
    ("+".join(["d6"] * 150), "too_long", 0, None),
    ("(" * 21 + "d6" + ")" * 21, "too_deep", 20, None),
    ("2d6\u2014 1", "unexpected", 3, "2d6-1"),
    ("2d6\u200b+3", "unexpected", 3, "2d6+3"),
    ("1d20+2=>15", "unexpected", 6, "1d20+2>=15"),
    ("٢d٦", "unexpected", 0, None),
    ("1d2\u200b0", "unexpected", 3, None),
    ("2d6;", "unexpected", 3, "2d6"),
    ("2d6 \ufffd 3", "unexpected", 4, None),
    ("1d20 # \0", "unexpected", 7, None),
    ("{1d6,1d8}!", "unexpected", 9, None),
    ("[[1d6", "unclosed", 5, "1d6"),
    ("abs(1d6,2)", "argument_count", 0, None),
    ("ceil(1d6//2)", "ambiguous_spelling", 8, "ceil(1d6/2)"),
    ("2d6x", "incomplete", 4, None),
    ("4d6k", "expected_number", 4, None),
    ("max(1d6,2", "unclosed", 9, "max(1d6,2)"),
    ("3*(1d4+1", "unclosed", 8, "3*(1d4+1)"),
    ("(1d4+1*3", "unclosed", 8, None),
    ("(3d6>=5", "unclosed", 7, None),
    ("{1d4,2d8kh1", "unclosed", 11, None),
    ("3d6 4 times", "missing_operator", 4, None),
    ("2d6 2 d4", "missing_operator", 4, "2d6+2d4"),
    ("1d6+gte(2,1)", "unknown_function", 4, None),
    ("2(1d6)", "missing_operator", 1, "2*1d6"),
    ("4d6-L2", "missing_operator", 5, None),
    ("1d20 1d6", "missing_operator", 5, "1d20+1d6"),
    ("1d20+5 2d6+3", "missing_operator", 7, None),
    ("1d20(+5)", "missing_operator", 4, None),
    ("5 (3d6)", "missing_operator", 2, None),
    ("4d6 d1", "missing_operator", 4, "4d6dl1"),
    ("6d6 d4", "missing_operator", 4, None),
    ("4d10 t8 f1", "missing_operator", 5, "4d10>=8f1"),
    ("1T20+2 d6", "other_die_letter", 7, None),
    ("3 2d6", "rounds_in_notation", 0, None),
    ("13 (2d8 + 4) slashing", "stated_average", 0, "(2d8 + 4) # slashing"),
    ("5d10cf<2", "needs_dialect", 4, None),
    ("(5/2)d6", "fraction", 0, None),
    ("(5/2*2)d6", "fraction", 0, None),
    ("2d1+0d6+3", "no_dice_left", 0, None),
    ("hej", "no_dice", 0, None),
    ("0d6", "dice_range", 0, None),
    ("(1-2)d6+1d4", "dice_range", 0, None),
    ("4d6+2 d1", "sides_range", 7, None),
    ("1d20+0d6>=10", "count_in_arithmetic", 5, None),
    ("1d20>=15+2", "count_in_arithmetic", 0, None),
    ("{1d6!}>=4", "ambiguous_comparison", 6, "(1d6!)>=4"),
    ("5d10e8", "ambiguous_spelling", 4, None),
    ("1d20!=5", "explode_or_unequal", 4, None),
    ("5d10>=7 ds10", "misplaced_modifier", 8, "5d10>=7ds10"),
    ("2d6*0,5", "decimal", 5, "2d6*1/2"),
    ("1d6*1,000", "decimal", 5, None),
    ("1d20,1d6", "several_rolls", 4, None),
    ("1d6!!o", "unknown_modifier", 5, None),
    ("4d6[str]kh3", "misplaced_modifier", 8, None),
    ("sum(1d6,2)", "unknown_function", 0, None),
    ("{3d6}kh1", "argument_count", 0, None),
    ("1d(1d6)", "computed_dice", 2, None),
    ("d{0-9}", "die_values", 1, "1d{0..9}"),
    ("d{0–9}", "die_values", 1, "1d{0..9}"),
    ("d{0…9}", "die_values", 1, "1d{0..9}"),
    ("2d[0,2]", "die_values", 2, "2d{0,2}"),
    ("2d{0; 2}", "die_values", 2, "2d{0,2}"),
    ("d{-1 0 2}", "die_values", 1, "1d{-1,0,2}"),
    ("d{0,2", "die_values", 1, "1d{0,2}"),
    ("d{9..0}", "die_values", 1, None),
    ("d{1.5,2}", "die_values", 1, None),
    ("d{1,000, 2,000}", "die_values", 1, None),
    ("d{hit,miss}", "die_values", 1, None),
    ("d{6}", "values_range", 1, None),
    ("d{0..10000}", "values_range", 1, None),
    ("d{0,1..100}", "values_range", 1, None),
    ("d{0,-1000001}", "number_range", 1, None),
    ("d{0,1000000}!*1000000", "value_range", 0, None),
    ("d{0,5}!3", "trigger_matches_nothing", 7, None),
    ("d{5,5}!", "never_ends", 6, None),
    ("2d{0..9}u", "unique_stands_alone", 8, None),
    ("(1d2)d6u", "unique_stands_alone", 7, None),
    ("1d6 d{0,2}", "missing_operator", 4, "1d6+1d{0,2}"),
    *(
        (f"alike({inner})", "alike_takes_dice", 0, None)
        for inner in ("5d6kh3", "5d6!", "d6+d8", "d6,d8", "3d6u", "(1d4)d6", "5d6>=5", "0d6", "3")
    ),
    *((f"({count})d6", "rolled_count_range", 0, None) for count in ("1d4-2", "1d6!", "1d4*0", "2d1000")),
    ("(1d1000)d6", "dice_range", 0, None),
    ("(1d4)d1", "sides_range", 6, None),
    ("(1d4)d6kh2", "too_few_rolled", 7, None),
    ("(1d4)d6>=10", "count_is_constant", 7, "((1d4)d6)>=10"),
    ("(1d4+1)d6kh2rr1", "selection_order", 9, "(1d4+1)d6rr1kh2"),
    ("1d20 hit/miss", "trailing_text", 5, "1d20 # hit/miss"),
    ("1d20 attack -2", "trailing_text", 5, None),
    ("1d20 attack and 2d6 damage", "trailing_text", 5, None),
    ("2d6 fire x2", "rounds_or_multiply", 9, None),
    ("2d6 х 3", "trailing_text", 4, None),
    ("count(2d6)", "nothing_to_count", 0, None),
    ("count(2d6+1>=6)", "nothing_to_count", 0, None),
    ("1d20+str", "variable", 5, None),
    ("(@{level})d6", "variable", 1, None),
    ("1d20>=1d20", "dice_as_target", 4, None),
    ("1d6 !poison", "detached_explosion", 4, None),
    ("2+3", "no_dice", 0, None),
    ("1d10001", "sides_range", 2, None),
    ("1000d6+1d6", "dice_range", 7, None),
    ("1d6+1000001", "number_range", 4, None),
    ("1d6!*1000000*1000000", "value_range", 0, None),
    ("1d101!>=2", "never_ends", 5, None),
    ("1d100rr<=90!>=91", "never_ends", 11, None),
    ("1d6/1dF", "division_by_zero", 4, None),
    ("ceil(1d6/2*3)", "rounding_needs_division", 0, None),
    ("4d6dh2dl2", "selection_range", 6, None),
    ("4d6dl1dl1", "two_selections", 6, None),
    ("4d6kh3r1", "selection_order", 3, "4d6rr1kh3"),
    ("1d6r1ro2", "mixed_rerolls", 5, None),
    ("5d10>=8>=3", "repeated_modifier", 7, "(5d10>=8)>=3"),
    ("1d6max2min3", "min_above_max", 7, None),
    ("1d6ro<1", "trigger_matches_nothing", 5, "1d6ro<=1"),
    ("1d10!>9", "trigger_restates_default", 5, "1d10!>=9"),
    ("6d10f<=2", "failure_without_success", 4, None),
    ("6d10>=6f>=9", "failure_overlaps", 8, None),
    ("3+2d6>=10", "count_is_constant", 5, "(3+2d6)>=10"),
    ("5d10>=8*2", "count_in_arithmetic", 0, "(5d10>=8)*2"),
    ("{1d6,1d8}>=4", "ambiguous_comparison", 9, "({1d6,1d8})>=4"),
    ("4d6ukh3", "unique_stands_alone", 3, None),
    ("4d6>=4u", "unique_stands_alone", 6, None),
    ("7d6u", "unique_too_many", 3, None),
    ("5d10>=7ds5", "double_without_success", 9, None),
    ("2d00", "ambiguous_spelling", 1, "2d100"),
    ("1d10!=10", "explode_or_unequal", 4, "1d10!"),
    ("4dFro=-1", "signed_trigger", 6, None),
    ("10K10", "roll_and_keep", 2, None),
    ("6 x 4d6kh3", "repeat_or_multiply", 2, None),
]


@pytest.mark.parametrize("canonical", SPELLINGS)
def test_spellings_of_one_roll(canonical):
    assert parse(canonical, strict=False).canonical == canonical
    for text in SPELLINGS[canonical]:
        notation = parse(text, strict=True)
        assert (notation.canonical, notation.label) == (canonical, None)


@pytest.mark.parametrize(("text", "canonical", "label"), LABELS)
def test_labels_are_kept_as_typed_and_change_nothing(text, canonical, label):
    notation = parse(text, strict=False)
    assert (notation.canonical, notation.label) == (canonical, label)


@pytest.mark.parametrize(("text", "code", "position", "rewrite"), NOTICED)
def test_a_notice(text, code, position, rewrite):
    [notice] = parse(text, strict=False).notices
    assert (notice.code, notice.position, notice.rewrite) == (code, position, rewrite)


@pytest.mark.parametrize(
    ("text", "code", "position", "rewrite"), REFUSED, ids=lambda value: ascii(value)[:24]
)
def test_a_refusal(text, code, position, rewrite):
    with pytest.raises(NotationError) as refusal:
        parse(text, strict=False)
    assert (refusal.value.code, refusal.value.position, refusal.value.rewrite) == (code, position, rewrite)
    check_text(text)


@pytest.mark.parametrize(
    ("text", "found"), [("1d20+5 t\n6", "tU+000A6"), ("1d20+5 t\t6", "tU+00096"), ("1d6+\0", "U+0000")]
)
def test_a_refusal_names_what_cannot_be_printed(text, found):
    with pytest.raises(NotationError) as refusal:
        parse(text)
    assert refusal.value.params["found"] == found
    assert found in refusal.value.detail


def test_every_message_has_an_example():
    assert {code for _, code, *_ in NOTICED} <= NOTICES
    tested_elsewhere = {
        "each_die_or_total",
        "modifiers_run_together",
        "secret_command",
        "not_in_dialect",
        "unsupported_rule",
        "plus_or_space",
        "rounds_range",
        "too_many_dice",
        "too_many_throws",
        "too_many_faces",
        "odds_too_costly",
    }
    assert {code for _, code, *_ in REFUSED + NOTICED} == CODES - tested_elsewhere


@pytest.mark.parametrize(
    ("text", "canonical", "label"),
    [
        ("3d6 2", "3d6+2", None),
        ("2d6 + 3", "2d6+3", None),
        ("2d6   3", "2d6+3", None),
        ("1d8 2d6 d4 4", "1d8+2d6+1d4+4", None),
        ("roll 1d6! 2", "1d6!+2", None),
        ("2d6 -1", "2d6-1", None),
        ("1d20 5 to hit", "1d20+5", "to hit"),
        ("1d20 5 vs AC 15", "1d20+5", "vs AC 15"),
        ("d20 3 (Wisdom check) for 2", "1d20+3", "(Wisdom check) for 2"),
        ("3d6u [[2 1]]", "3d6u+(2+1)", None),
        ("(2 3)d6", "5d6", None),
        ("1d20 0 d4", "1d20+0+1d4", None),
        ("2 d6<=6", "2+1d6<=6", None),
        ("1d8[level 2] 3 # turn 4", "1d8+3", "level 2, turn 4"),
    ],
)
def test_in_a_link_a_space_is_a_plus_where_only_that_makes_sense(text, canonical, label):
    notation = parse_query(text, strict=False)
    assert (notation.canonical, notation.label) == (canonical, label)


@pytest.mark.parametrize(
    "text", ["2 d6", "4d6kh 3", "4d6 k3", "1d20 -1d6/2", "2 d6 " * 100, "1d20 attack  2"]
)
def test_in_a_link_a_space_that_could_be_either_is_refused(text):
    with pytest.raises(NotationError, match="%2B"):
        parse_query(text)


@pytest.mark.parametrize("text", ["1d20 5 t6", "1d20+5 t6", "4d6 2 k3", "4d6 d1"])
def test_in_a_link_no_plus_turns_a_rule_into_dice(text):
    with pytest.raises(NotationError):
        parse_query(text)


@pytest.mark.parametrize(
    ("text", "params"),
    [
        ("!r 1d20+5 attack; 2d6+3 damage", {"rolls": ["1d20+5 attack", "2d6+3 damage"]}),
        ("max(d4,d6), 3d8 fire, cold;", {"rolls": ["max(d4,d6)", "3d8 fire, cold"]}),
        ("/r 1d20 attack\r\n/r 2d6[a;1d4]\r\n", {"rolls": ["1d20 attack", "2d6[a;1d4]"]}),
        ("[[1d20]] [[2d6]]", {"rolls": ["[[1d20]]", "[[2d6]]"]}),
        ("1d20; 2d", {"rolls": []}),
        ("/gr 1d20; 2d6", {"rolls": ["/gmroll 1d20", "/gmroll 2d6"]}),
        ("/br 6#4d6", {"rounds": 6, "notation": "/gmroll 4d6"}),
        ("6#4d6d1", {"rounds": 6, "notation": "4d6dl1"}),
        ("6x4d6k3", {"times": 6, "rounds": 6, "notation": "4d6kh3"}),
        ("0d10+5", {"value": "5"}),
    ],
)
def test_a_refusal_gives_a_program_what_it_needs_to_go_on(text, params):
    with pytest.raises(NotationError) as refusal:
        parse(text)
    assert (refusal.value.params, refusal.value.rewrite) == (params, None)
