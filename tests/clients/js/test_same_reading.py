"""JavaScript gives typed text the server's reading, or refuses it."""

import json
import random
import re

import pytest

from terning import dice
from tests.clients.js.running import answers
from tests.clients.js.test_same_dice import DATA, any_expression

EVERYDAY = [
    *(
        "d20",
        "2T6 + 3",
        "2 d6",
        "3k6",
        "D%",
        "4df",
        "4d6k3",
        "4d6 kh3",
        "4d6d1",
        "4d6-L",
        "2d20kh",
        "1d20+-1",
    ),
    *(
        "3d6 × 5",
        "3d6x5",
        "(2d6+6) x 5",
        "1d6/2",
        "1d20ro",
        "3d6!",
        "5d10!>=8",
        "{d8!, d6!}kh",
        "max(1, d4-2)",
    ),
    *("5d10 >= 8", "d20+5 ≥ 15", "(1d20+5)>=15", "(2d6)>=6", "count(2d6>=6)", "count(2d6>=6) + 1", "[[2d6]]"),
    *(
        "3T{0, 0, 1, +1, 2}",
        "2d{0 .. 9}",
        "d{1..66}",
        "d{1,2,3}",
        "d{00,10,20}",
        "count(3d{−1,0,0,1}>=1f=-1)",
    ),
    *("alike( 5T6 ) = 5", "(d4 + 1)d6", "(d6)d6 >= 4", "count((1d6)d6>=4)+1", "max(d4-2, 0)d{0..9}"),
    *("/r 1d8[cold] − 1 # ray", "!roll count(2T6 >= 6) # Håndværk", "\ufeff２ｄ６\r\n"),
]
NEAR_MISSES = ["4d6min2r1>=5", "2d20[attack] kh", "1d6+2d8!kh2", "2d8!kh2", "02d6=6", "3d6! >=5", "4d6r r1"]
NEAR_MISSES += [
    "(d{1,2,3}>=2)+(3d6>=5)",
    "d{1,000}",
    "(1d4) d6",
    "(2)d6",
    "4dFrr=-1",
    "2d{-3..3}!=-1",
    "d{0,1..100}",
]
REPEATS = "r r1 r<2 r<=2 ro ro2 rr rr1 rr>5 ! !! !p !o !6 !=5 !>=5 !>5 !7 rr=-1 !<=-1"
SHAPING = "min2 max4 mi2 k k1 k3 kh kl kh2 kh9 d1 dl dh1 -L"
COUNTS = ">=5 >=6 >4 <=10 <=6 >=1 =6 <>1 >=-1 f1 f5 f=-1 ds6"
MODIFIERS = f"{REPEATS} {SHAPING} {COUNTS} u x2 x cs>4 e6 t12 [a] [#] [[2]]".split()
PIECES = [
    *MODIFIERS,
    *" \t\xa0\u200b\0()[]{},+-*/#×≥=<>!0123456dtkfхT%",
    *("count(", "alike(", "..", "d{0,1}", ")d6"),
    "d6",
    "d66",
    " adv",
    " to hit",
]
SHAPES = "@ @ @ @ @+@ @-2 2*@ {@,@}kh {@,3}>=4 1d20/@ 1/(@-3) -@ -(-@) 1-(-@) floor(@/2) ceil(@/2/3) (@)>3"
OPENINGS = ["", "", "", "", "/r ", "roll ", "!roll", "/gmroll ", "/br ", "/w ", "[["]
ENDINGS = ["", "", "", "", " # 2d6 + 1", "#", " x3", " x 3", "x3", " attack", ">=7", " > 3", "]]", "; 1d4"]


def any_loose_term(chance):
    """Its modifiers come in any order."""
    head = chance.choice(["", "1", "2", "2 ", "02", "3", "4", "6", "(d4)", "(1d3-1)"]) + chance.choice(
        "ddddddDTwk"
    )
    modifiers = (
        chance.choice(["", "", " "]) + each for each in chance.sample(MODIFIERS, chance.randint(0, 3))
    )
    term = (
        head
        + chance.choice(["3", "6", "6", "6", "10", "20", "66", "%", "F", "{0,0,1,6}", "{-1..6}", "{1, 2,3}"])
        + "".join(modifiers)
    )
    return chance.choice(["@", "@", "@", "(@)", "count(@)", "alike(@)", "(@)d6"]).replace("@", term)


def mutated(chance, text):
    at = chance.randint(0, len(text))
    return chance.choice(
        [
            text,
            text[:at] + text[at + 1 :],
            text[:at] + " " + text[at:],
            text[:at] + chance.choice(PIECES) + text[at:],
            re.sub(
                "[-+*/,(){}]|[<>=]+",
                lambda sign: chance.choice(["@", " @", "@ ", " @ "]).replace("@", sign[0]),
                text,
            ),
            chance.choice(OPENINGS) + text + chance.choice(ENDINGS),
        ]
    )


def any_texts(count, seed):
    chance = random.Random(seed)
    files = ("notation-cases.json", "typed-cases.json")
    cases = (
        EVERYDAY
        + NEAR_MISSES
        + [case["notation"] for name in files for case in json.loads((DATA / name).read_text())]
    )
    yield from cases
    for _ in range(count):
        loose = re.sub("@", lambda _: any_loose_term(chance), chance.choice(SHAPES.split()))
        for text in (loose, chance.choice(cases), any_expression(chance, chance.randint(0, 2))):
            yield mutated(chance, text)


def on_the_server(notation, strict):
    """The canonical form of a roll that is not hidden, or None if it is refused."""
    try:
        read = dice.parse(notation, strict=strict)
    except dice.NotationError:
        return None
    return None if read.secret else read.canonical


def in_javascript(texts, **options):
    return answers("parse", [{"notation": text, **options} for text in texts])


@pytest.fixture(scope="module")
def texts():
    return sorted(set(any_texts(1500, seed=1)))


@pytest.mark.parametrize("strict", [True, False])
def test_what_is_read_has_the_servers_reading(texts, strict):
    read = {text: ours for text, ours in zip(texts, in_javascript(texts, strict=strict), strict=True) if ours}
    assert len(read) > len(texts) / 5
    assert {text: ours for text, ours in read.items() if ours != on_the_server(text, strict)} == {}


def test_every_canonical_form_is_read_without_strict(texts):
    frozen = [line.split("\t")[0] for line in (DATA / "release-1-notations.tsv").read_text().splitlines()]
    forms = sorted({on_the_server(text, strict=False) for text in texts[::3]} - {None}) + frozen
    assert in_javascript(forms, strict=False) == forms


def test_everyday_spellings_are_read():
    assert in_javascript(EVERYDAY) == [dice.parse(text).canonical for text in EVERYDAY]


def test_strict_is_the_default_and_a_secret_command_takes_a_hidden_roll():
    assert in_javascript(["2d6>=6", "/gmroll d20"]) == [None, None]
    assert in_javascript(["2d6>=6", "/gmroll d20"], strict=False, hidden=True) == ["2d6>=6", "1d20"]


def test_what_is_pointless_endless_or_too_large_is_refused():
    refused = [
        *("3d6<=10", "1d6!7", "2d6ro<2", "1d6min5max2", "6d10>=6f7", "2d6kh3", "7d6u", "5", "1d6/(1d2-1)"),
        *("1d6rr<=6", "1d2!>=1", "1d1000!>1", "1001d6", "1d10001", "1d6*1000000*1000000*1000000"),
        *("d{6}", "d{9..0}", "d{0..10000}", "(1d6!)d6", "(1d4-2)d6", "(1d4)d6kh2", "alike(5d6!)", "(d2)d6u"),
        *("(" * 21 + "1d6" + ")" * 21, "(" * 3000, "1d6" + "r" * 490 + "?", "1d6" + " " * 490 + "?"),
    ]
    assert in_javascript(refused, strict=False) == [None] * len(refused)
