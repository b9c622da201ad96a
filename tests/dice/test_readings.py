"""Text by which people mean different rolls is refused with its readings, and secrecy is never lost."""

import pickle
import random
from itertools import product

import pytest

from terning.dice import DIALECTS, NotationError, Reading, explain, odds, parse, parse_query, parser, roll
from terning.dice.parser import advice
from terning.words import LANGUAGES
from tests.dice.examples import TYPED, case_id
from tests.dice.invariants import check_text

# The text, then its readings as they are offered. A pair has the rounds.
READINGS = {
    "2T6 ≥ 5 # flugt": ["(2T6) ≥ 5 # flugt", "count(2T6 ≥ 5) # flugt"],
    "2d6>5": ["(2d6)>5", "count(2d6>=5)", "count(2d6>=6)"],
    "4dF>=1": ["(4dF)>=1", "count(4dF>=1)"],
    "/gmr 2d20<=12 snig": ["/gmr (2d20)<=12 # snig", "/gmr count(2d20<=12) # snig"],
    "1d100<45": ["1d100<=45", "1d100<=44"],
    "2d6r2+1d8r1": ["2d6ro2+1d8ro1", "2d6ro<=2+1d8ro1", "2d6rr2+1d8rr1"],
    "4d6kh3r1": ["4d6ro1kh3", "4d6rr1kh3"],
    "T66+1": ["(10*T6+T6)+1", "T{1..66}+1"],
    "2d66kh1": ["2d{1..66}kh1"],
    "1d666": ["100*d6+10*d6+d6", "1d{1..666}"],
    "(1d4)d66": ["(1d4)d{1..66}"],
    "3d{0,0,1}>=1": ["(3d{0,0,1})>=1", "count(3d{0,0,1}>=1)"],
    "d20 x2": [("d20", 2), "d20*2"],
    "4d6kh3x6": [("4d6kh3", 6), "4d6kh3*6"],
    "1d20+5 x 3 angreb": [("1d20+5 # angreb", 3), "(1d20+5)*3 # angreb"],
    "1d6+2x3+1": ["(1d6+2)*3+1", "1d6+2*3+1"],
    "5d10>=8 x3": [("5d10>=8", 3), "(5d10>=8)*3"],
    "1000d6+1 x2000": ["(1000d6+1)*2000"],
    "6x4d6k3": [("4d6k3", 6), "6*4d6k3"],
    "2T6+1d4": ["2d6+1d4"],
    "1d20+5 t6": ["1d20+5>=6", "1d20+5d6"],
    "2d20+5k1": ["2d20kh1+5"],
    "6k3": ["6d10!!kh3", "6d3"],
    "4d6-1d1": ["4d6dl1-1"],
    "1d8!+1d6!kh1": ["{1d8!,1d6!}kh1"],
    "2d6+1d8k1": ["{1d6,1d6,1d8}k1", "{2d6,1d8}k1"],
    "1d6+1d8+1d10 k2": ["{1d6,1d8,1d10}k2"],
    "d20+5 > d20+2 # duel": ["d20+5-(d20+2)>0 # duel"],
    "8T6>=3d4": ["8d6-(3d4)>=0", "8T6>=3dl4"],
    "1d20>=15 adv": ["2d20kh1>=15", "1d20>=15 # adv"],
    "1T20+5 med ulempe": ["2d20kl1+5 # med ulempe", "1T20+5 # med ulempe"],
    "4T6 behold de 3 højeste": ["4T6kh3", "4T6 # behold de 3 højeste"],
    "4T6, stryk laveste # styrke": ["4T6dl1 # styrke", "4T6 # stryk laveste, styrke"],
    "1d20 plus 5": ["1d20 # plus 5"],
    "1d20 attack +2": ["1d20+2 # attack", "1d20 # attack +2"],
    "1d20+5 - attack": ["1d20+5 # attack"],
}


def refusal_of(text, reader=parse, **options):
    with pytest.raises(NotationError) as refusal:
        reader(text, **options)
    return refusal.value


def readings_of(text, dialect):
    try:
        parse(text, dialect=dialect)
    except NotationError as error:
        return error.readings
    return ()


@pytest.mark.parametrize("case", TYPED, ids=case_id)
def test_a_typed_case(case):
    text, options = case["notation"], {key: case[key] for key in ("strict", "dialect") if key in case}
    if "canonical" in case:
        assert parse(text, **options).canonical == case["canonical"]
    elif "readings" in case:
        offered = [parse(reading.notation) for reading in refusal_of(text).readings]
        meant = map(parse, case["readings"])
        assert [(each.canonical, each.label) for each in offered] == [
            (each.canonical, each.label) for each in meant
        ]
    elif text.startswith("/"):
        assert parse(text, **options).secret  # The service refuses it, unless the roll is hidden.
    else:
        refusal_of(text, **options)
    check_text(text, dialect=case.get("dialect"))


@pytest.mark.parametrize("text", READINGS, ids=ascii)
def test_the_readings_of_a_text(text):
    expected = [Reading(each) if isinstance(each, str) else Reading(*each) for each in READINGS[text]]
    assert list(refusal_of(text).readings) == expected


@pytest.mark.parametrize(
    ("text", "dialect", "expected"),
    [
        ("5d10+1>8", "roll20", ["{5d10+1}>8", "(5d10+1)>8"]),
        ("3d6>10", "roll20", ["(3d6)>10"]),
        ("4d6rkh3", "foundry", ["4d6r1kh3"]),
        ("5d10xcs>=8", "foundry", ["5d10x10cs>=8"]),
        ("[[/br 1d20 attack]]", "foundry", ["[[/br 1d20 # attack]]"]),
    ],
)
def test_readings_stay_in_the_dialect(text, dialect, expected):
    assert [reading.notation for reading in refusal_of(text, dialect=dialect).readings] == expected


@pytest.mark.parametrize("dialect", [None, *DIALECTS])
def test_a_form_never_loses_a_modifier_among_words(dialect):
    refusal = refusal_of("1d20 str 2", parse_query, dialect=dialect)
    assert [parse(each.notation, dialect=dialect).canonical for each in refusal.readings] == [
        "1d20+2",
        "1d20",
    ]
    assert parse_query("1d20 str 2", strict=False, dialect=dialect).notices[0].code == "plus_or_space"


def test_a_count_is_in_doubt_where_a_test_of_the_total_could_go_either_way():
    dice = [f"{count}d{sides}" for count, sides in product((2, 3, 4), (4, 6, 10, "F", "{0,0,1,5}"))]
    for pool, symbol, target in product(dice, (">=", "<=", "=", "<>"), range(10)):
        if target in (range(2, int(pool[2:])) if pool[2:].isdigit() else (0,) if "F" in pool else (1,)):
            chance = odds(f"({pool}){symbol}{target}").mean_exact
            assert bool(parse(f"{pool}{symbol}{target}", strict=False).notices) == (1 <= 20 * chance <= 19)


@pytest.mark.slow
def test_every_reading_is_accepted_as_it_stands_and_keeps_the_label():
    parts = [
        ["", "", "/gmr ", "roll "],
        ["2d6", "1d20", "4T6", "d66", "5d10", "1d8!", "4dF"],
        ["", "", "r2", "r<3", "kh1", "x", "!"],
        ["", "", "+5", "+2k3", " + 1d8 k1", "+5d1", "+3t12", "+1W6r1"],
        ["", "", ">=6", ">3", " >= 2d6", "<=6"],
        ["", "", " x3", "x2"],
        ["", "", " fordel", ", stryk laveste", " dex save", " angreb +2"],
        [" # Åse"],
    ]
    choose, with_readings = random.Random(21).choice, 0
    for _ in range(600):
        text, dialect = "".join(map(choose, parts)), choose([None, None, None, *DIALECTS])
        check_text(text, dialect=dialect)
        readings = readings_of(text, dialect)
        with_readings += bool(readings)
        assert all("Åse" in parse(each.notation, dialect=dialect).label for each in readings)
    assert with_readings > 150


@pytest.mark.parametrize("filler", ["+1", "+1d9999!", "+(1d2)d6"])
def test_a_long_text_gets_a_reading_for_the_price_of_one_try(filler, monkeypatch):
    tried, read = [], advice.read
    monkeypatch.setattr(advice, "read", lambda *given: tried.append(given) or read(*given))
    text = "d66+2d6r2+(5d10>7)+(2d6<=6)" + filler * (420 // len(filler)) + " adv"
    [reading] = refusal_of(text).readings
    assert parse(reading.notation).canonical.startswith("(10*1d6+1d6)+2d6ro2+(5d10>=7)+((2d6)<=6)+")
    assert len(parse(text, strict=False).notices) == 5
    assert len(tried) == 1


def test_a_long_label_costs_no_readings():
    assert len(refusal_of("2d6r2 # " + "the long way home " * 27).readings) == 3


def test_a_notice_as_json_has_no_word_of_the_label():
    for notice in parse("1d20r1[Åse] med fordel # Åse", strict=False).notices:
        assert "Åse" in notice.readings[0].notation
        assert not any(word in str(notice.as_json()) for word in ("Åse", "fordel"))


def test_a_refusal_is_pickled_with_its_readings_and_described_in_each_language():
    refusal = pickle.loads(pickle.dumps(refusal_of("1d20+5 x3")))
    assert [reading.as_json() for reading in refusal.readings] == [
        {"notation": "1d20+5", "rounds": 3},
        {"notation": "(1d20+5)*3"},
    ]
    assert refusal_of("2d6 3").describe(LANGUAGES["nb"]).endswith("sammen (ved tegn 5). Prøv 2d6+3")


def test_what_rolls_or_counts_is_strict_unless_told_otherwise():
    for function in (roll, odds):
        assert refusal_of("2d6>=6", function).code == "count_or_total"
        assert function("2d6>=6", strict=False).notation.canonical == "2d6>=6"
    assert "count" in explain("2d6>=6")


@pytest.mark.parametrize("dialect", [None, *DIALECTS])
def test_a_command_that_asks_for_secrecy_is_known_in_any_spelling(dialect):
    for command in [
        "/gmroll",
        "/GMR",
        "/gr",
        "/blindroll",
        "/br",
        "/selfroll",
        "/sr",
        "\ufeff / GM Roll",
        "／ｂｒ",
    ]:
        for text in (f"{command} 2d8", f"{command}2d8", f"{command}\n[[2d8]]"):
            assert parse(text, dialect=dialect).secret
            assert parse_query(text, dialect=dialect).secret
    assert parse("[[ /br 2d8 #days]]", dialect=dialect).secret
    assert not any(parse(f"{command} 2d8", dialect=dialect).secret for command in ("", "/r", "/publicroll"))


def test_readings_are_found_once_when_first_read_and_survive_pickling(monkeypatch):
    searches, find = [], parser.find_readings
    monkeypatch.setattr(parser, "find_readings", lambda *given: searches.append(given) or find(*given))
    notation = parse("2d6r2+1d66 # read by no other test", strict=False)
    first, second = notation.notices
    assert not searches
    assert first.readings == second.readings != ()
    assert len(searches) == 1
    assert pickle.loads(pickle.dumps(notation)).notices[0].readings == first.readings


def test_dice_straight_before_dice_are_offered_as_their_count():
    with pytest.raises(NotationError) as refused:
        parse("1d4d6+1")
    assert refused.value.rewrite == "(1d4)d6+1"
