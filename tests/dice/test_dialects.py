"""Roll20's and Foundry's spellings, each beside Terning's for the same roll."""

import pytest

from terning.dice import DIALECTS, NotationError, parse, parse_query
from terning.dice.parser.scanner import dialect_named
from tests.dice.invariants import check_text

ROLL20 = {
    "1d100<45": "1d100<=45",
    "10d6<4f>5": "10d6<=4f>=5",
    "5d10!>10>8": "5d10!>=10>=8",
    "8d6r2r4": "8d6rr2rr4",
    "4d6k3r": "4d6rr1kh3",
    "1d6!=5": "1d6!5",
    "5d10!!k7": "5d10!!kh5",
    "5d6>5+1": "(5d6>=5)+1",
    "1d20+13>21": "1d20+13>=21",
    "1d20cs1cf20<15": "1d20<=15",
    "5d6m3>4sd>5": "5d6>=5",
    "[body] [[2]]d6 + [skill] [[3]]": "2d6+3",
    "4d6sak3": "4d6kh3",
    "1d20cs>[[20-1]] + 3[STR] &{tracker}": "1d20+3",
    "1d20+5 \\ +5 initiative": "1d20+5",
    # Rules that a sheet has switched off, and dice that throw nothing
    "1d20ro<0!>21": "1d20",
    "5d6>5f0": "5d6>=5",
    "1d1cs0+1d6+1d0": "1+1d6",
    "[[(1+2)d1>1]]d6+[[4d1>2]]": "3d6+0",
    # A group of one works on its dice, and any other on its totals
    "{4d6+2}k3": "4d6kh3+2",
    "{2d6+1d8}k2": "{1d6,1d6,1d8}kh2",
    "{5d6!!}>8": "5d6!!6>=8",
    "{3d20+5}>21f<10": "3d20>=16f<=5",
    "{3d6-1}<3": "3d6<=4",
    "{2d20kh1+5}>15": "2d20kh1+5>=15",
    "{[[2d6]]}>7": "(2d6)>=7",
    "{1d6, 5+0d0}kh1": "{1d6,5}kh1",
    "{1d6, {5}kh1}kh1>4": "{1d6,5}kh1>=4",
    "{2d6,1d20+3}>9": "((2d6)>=9)+(1d20+3>=9)",
    "{1d6,1d8+1}>4f<2": "1d6>=4f<=2+1d8>=3f<=1",
    # Division keeps its fraction until something rounds it
    "floor(1d6/2+1d6/2)": "floor((1d6+1d6)/2)",
    "ceil(1d6*1.5-1/4)": "ceil(((1d6*3)*2-1)/4)",
    "round(1d6/0.5)": "1d6*2",
    "1d20+(14-10)/2": "1d20+2",
    "(5/2)d6": "3d6",
    "[[{0,3}kh1]]d6>[[7-2]]": "3d6>=5",
}
FOUNDRY = {
    "0d0cs+2d6cs": "2d6=6",
    "4d6r<3kh3": "4d6ro<3kh3",
    "4d6rr<2": "4d6rr1",
    "1d20r1=1": "1d20ro1",
    "4dFr": "4dFro1",
    "1d10x>9": "1d10!",
    "1d6xo5": "1d6!o5",
    "5d10x>=8cs>=8": "5d10!>=8>=8",
    "6d6cs": "6d6=6",
    "6d6cf<=2": "6d6<=2",
    "6d10cs>=6df=1": "6d10>=6f1",
    "6d6cs>3df": "6d6>3f<=3",
    "1d20+5d6cs>=5": "1d20+(5d6>=5)",
    "2d20k": "2d20kh1",
    "4d6dl0": "4d6dl1",
    "1d20r1min10": "1d20ro1min10",
    "{1d6x,1d8x}kh": "{1d6!,1d8!}kh1",
    "{4d6}kh3": "4d6",
    "{2d6}cs>7": "(2d6)>7",
    "2d6[fire],5[persistent,bleed]": "2d6+5",
    "(max(2,floor(13/2)-4))d6[sonic]": "2d6",
    "[[/r 1d4 #rounds]]": "1d4",
    "[[/r {2d12}[fire]]]{2d12 fire damage}": "2d12",
    "[[1d8+1 #days]]{a while}": "1d8+1",
    "[[1d8]]+[[2]]": "1d8+2",
    "[[/damage 3d8 type=cold]]": "3d8",
    "/publicroll 1d12": "1d12",
    "(ternary(gte(5,5),3,2))d8+ternary(lt(5,5),10,20)": "3d8+20",
    "(clamp(9/2,1,4))d6+btwn(3,1,3)": "4d6+1",
}
REFUSED = [
    ("roll20", "1d6/2", "fraction", "floor(1d6/2)"),
    ("roll20", "{1d6/2,1}kh1", "fraction", None),
    ("roll20", "1d6/(1/2-0.5)", "division_by_zero", None),
    ("roll20", "ceil(17/0d6)", "division_by_zero", None),
    ("roll20", "3d6x5", "not_in_dialect", None),
    ("roll20", "4d6mt", "not_in_dialect", None),
    ("roll20", "4d6rr2", "not_in_dialect", None),
    ("roll20", "1d20+1d4>15", "count_in_arithmetic", None),
    ("roll20", "2d6!k3", "selection_range", None),
    ("roll20", "{1d20+1d4}>15", "unsupported_rule", None),
    ("roll20", "{3d6*2}>5", "unsupported_rule", None),
    ("roll20", "{2d6,2d8}>9f<4", "unsupported_rule", None),
    ("roll20", "{1d6,1d8,1d10}kh2>4", "unsupported_rule", None),
    ("roll20", "1d20 attack; 2d6 damage", "several_rolls", None),
    ("roll20", "1d20+1d1>15", "count_in_arithmetic", None),
    ("roll20", "1d20+2+0.02", "fraction", None),
    ("roll20", "4d6+2k3", "other_die_letter", None),
    ("foundry", "1d20+5t6", "other_die_letter", None),
    ("foundry", "ternary(gte(1d20,11),2,1)", "unsupported_rule", None),
    ("foundry", "1d6+ternary(1,2)", "unsupported_rule", None),
    ("foundry", "5d10>=8", "not_in_dialect", "5d10cs>=8"),
    ("foundry", "1d20+5>=15", "not_in_dialect", None),
    ("foundry", "3d6!", "not_in_dialect", None),
    ("foundry", "4d6r1x", "unsupported_rule", None),
    ("foundry", "1d20r1r2", "unsupported_rule", None),
    ("foundry", "5d10cs>=8x10", "unsupported_rule", None),
    ("foundry", "4d6min2cs>1", "unsupported_rule", None),
    ("foundry", "6d6cs>=5cf=1", "unsupported_rule", None),
    ("foundry", "6d6df", "unsupported_rule", None),
    ("foundry", "1d6x2=6", "unsupported_rule", None),
    ("foundry", "2d20r1=1kh", "unsupported_rule", None),
    ("foundry", "1d0cs", "sides_range", None),
]


@pytest.mark.parametrize(
    ("dialect", "text", "canonical"),
    [("roll20", *pair) for pair in ROLL20.items()] + [("foundry", *pair) for pair in FOUNDRY.items()],
)
def test_a_dialect_is_read_with_no_notice(dialect, text, canonical):
    assert parse(text, strict=True, dialect=dialect).canonical == canonical
    check_text(text, dialect=dialect)


@pytest.mark.parametrize(("dialect", "text", "code", "rewrite"), REFUSED)
def test_what_cannot_be_rolled_as_it_is_there_is_refused(dialect, text, code, rewrite):
    with pytest.raises(NotationError) as refusal:
        parse(text, dialect=dialect)
    assert (refusal.value.code, refusal.value.rewrite) == (code, rewrite)


@pytest.mark.parametrize("dialect", [None, *DIALECTS])
@pytest.mark.parametrize("constant", ["2d0", "2d1", "0d0", "0d6"])
def test_any_modifier_of_dice_that_are_a_constant_is_read_or_refused(constant, dialect):
    for modifier in dialect_named(dialect).modifiers:
        for trigger in ("", "0", ">1"):
            check_text(f"{constant}{modifier}{trigger}+1d6", dialect=dialect)


@pytest.mark.parametrize(
    ("text", "canonical", "code"),
    [
        ("1d20 attack +2", "1d20", "words_as_label"),
        ("1d20 adv", "1d20", "trailing_rule"),
        ("5d10+1>8", "5d10+1>=8", "each_die_or_total"),
        ("3d6>10", "3d6>6", "count_at_edge"),
        ("{3d6+9}>4", "3d6>=1", "count_at_edge"),
    ],
)
def test_what_roll20_accepts_but_few_can_mean_has_a_notice(text, canonical, code):
    notation = parse(text, strict=False, dialect="roll20")
    assert (notation.canonical, [notice.code for notice in notation.notices]) == (canonical, [code])


def test_a_link_in_a_dialect_gets_its_pluses_back():
    assert parse_query("3d6sd 2 for Unit 3", strict=False, dialect="roll20").canonical == "3d6+2"
    assert parse_query("3d6x 2", dialect="foundry").canonical == "3d6!+2"


def test_with_no_dialect_cs_names_both():
    with pytest.raises(NotationError, match=r"Foundry.*Roll20"):
        parse("6d6cs6")


def test_an_unknown_dialect_is_the_callers_mistake():
    with pytest.raises(ValueError, match="roll20 or foundry"):
        parse("1d6", dialect="avrae")
