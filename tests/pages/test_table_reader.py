"""Tables as people paste them. The reader needs no page, so Node runs it."""

import json
from pathlib import Path

import pytest

from terning import pages
from tests.clients.js.running import run

READER = Path(pages.__file__).parent / "static/scripts/dice/table.js"
LIMITS = {"bands": 100, "bandLength": 80}

HUNDRED = ("1d100", "1..33:Goblins", "34..66:Grey wolves", "67..100:Ogre")
MOVE = ("..6:Miss", "7..9:Partial", "10..:Hit")
THREE = ("1d3", "1..1:Ant", "2..2:Bee", "3..3:Cat")
READ = [
    ("01-33 Goblins\n34–66 Grey wolves\n67—00 Ogre", HUNDRED),
    ("\ufeffd100\tEncounter\r\n01-33\tGoblins\r\n\t\r\n34-66\tGrey\u00a0wolves\r\n67-100\tOgre\t\r\n",
     HUNDRED),
    ("Forest;\nT100;Møde\n1 - 33;Goblins\n;\n34 til 66;Grey wolves\n67\u201100;Ogre", HUNDRED),
    ('"Roll","Result"\n"1-33","Goblins"\n34-66,"Grey\nwolves"\n67-00, "Ogre"', HUNDRED),
    ("| d% | Who |\n|:--|---|\n| **01–33** | Goblins |\n|34–66|Grey wolves|\n| 67–00 | Ogre |", HUNDRED),
    ("01-33% Goblins\n\n34-66% Grey\n   wolves\n\n67-00% Ogre", HUNDRED),
    ("01-33\nGoblins\n34-66\n\nGrey wolves\n67-00\nOgre", HUNDRED),
    ("From,To,Who\n1,33,Goblins\n34,66,Grey wolves\n67,100,Ogre", HUNDRED),
    ("Who\td100\nGoblins\t01-33\nGrey wolves\t34-66\nOgre\t67-00", HUNDRED),
    ("6- Miss\n7-9 Partial\n10+ Hit", (None, *MOVE)),
    ("Roll 2d6 + 1\n• 6 or less: Miss\n• 7 to 9: Partial\n• 10 or more: Hit", ("2d6+1", *MOVE)),
    ("2T6\n≤6 – Miss\n7–9 – Partial\n>9 – Hit", ("2d6", *MOVE)),
    ("..6:Miss\n7..9:Partial\n10..:Hit", (None, *MOVE)),
    ("10+ Hit\n7-9 Partial\n6- Miss", (None, *MOVE[::-1])),
    ("1. Ant\n2) Bee\n3: Cat", THREE),
    ("1- Ant\n2- Bee\n3- Cat", THREE),
    ("1.Ant\n(2) Bee\n3.\tCat", THREE),
    ("1\tAnt\t3\tCat\n2\tBee\t\t", ("1d3", "1..1:Ant", "3..3:Cat", "2..2:Bee")),
    ("1 Ant 3 Cat\n2 Bee 4-6 Dog", ("1d6", "1..1:Ant", "3..3:Cat", "2..2:Bee", "4..6:Dog")),
    ("1: Ant 3: Cat\n2: Bee 4: Dog", ("1d4", "1..1:Ant", "3..3:Cat", "2..2:Bee", "4..4:Dog")),
    ("1 Find 3 coins\n2 Find 4 coins", ("1d2", "1..1:Find 3 coins", "2..2:Find 4 coins")),
    ("1-2 A purse with\n20 coins\n3-4 Sword", ("1d4", "1..2:A purse with 20 coins", "3..4:Sword")),
    ("1,2 Rain\n3, 4, 5 Sun\n6 or 7: Fog", ("1d7", "1..2:Rain", "3..5:Sun", "6..7:Fog")),
    ("1 - Orc\n2 - 3 wolves", ("1d2", "1..1:Orc", "2..2:3 wolves")),
    ("1 -1 to hit\n2 +1 sword\n3 2d4 rats and\n1d6 bats",
     ("1d3", "1..1:-1 to hit", "2..2:+1 sword", "3..3:2d4 rats and 1d6 bats")),
    ('1,"Say ""no"", twice",3\n2,Go,9', ("1d2", '1..1:Say "no", twice, 3', "2..2:Go, 9")),
    ("2-6 Low\n7-12 High", ("2d6", "2..6:Low", "7..12:High")),
    ("3-9 Low\n10-18 High", ("3d6", "3..9:Low", "10..18:High")),
    ("d8+d12\n2-9 Low\n10-20 High", ("1d8+d12", "2..9:Low", "10..20:High")),
    ("d6\n1-6 Low\n7-8 High", ("1d6", "1..6:Low", "7..8:High")),
    ("1-5 Low\n6-0 High", ("1d10", "1..5:Low", "6..10:High")),
    ("1-99 Low\n00 High", ("1d100", "1..99:Low", "100..100:High")),
    ("d100\n00-49 Low\n50-99 High", ("1d{0..99}", "0..49:Low", "50..99:High")),
    ("D66\n11-36 Low\n41-66 High", ("10*1d6+1d6", "11..36:Low", "41..66:High")),
    ("4dF\n−4 to −1 Bad\n0 Even\n+1..+4 Good", ("4dF", "-4..-1:Bad", "0..0:Even", "1..4:Good")),
    ("5-6 Low\n7-9 High", (None, "5..6:Low", "7..9:High")),
    (" \n", (None,)),
]  # fmt: skip
REFUSED = [
    ("1-33 Goblins\n33-66 Wolves", "overlap",
     {"total": 33, "one": "1–33: Goblins", "other": "33–66: Wolves"}),
    ("≤3 A\n≤5 B", "overlap", {"total": 3, "one": "≤3: A", "other": "≤5: B"}),
    ("1-3 A\n6-4 B", "backwards", {"row": "6–4"}),
    ("1-3\n4-6 B", "name", {"row": "1–3"}),
    (f"1 {'x' * 81}\n2 B", "name", {"row": "1"}),
    ("1 A\n2 B\n\nSee page 12", "stray", {"line": "See page 12"}),
    ("1;A\n2;B\nTotal;2", "stray", {"line": "Total;2"}),
    ("Ant\nBee", "count", None),
    ("\n".join(f"{total} A" for total in range(101)), "count", None),
    ("1 A\n2 B" + " " * 50_000, "count", None),
]  # fmt: skip
ODD_NAMES = ["2 wolves", "or less", "- 3", 'a,"b', 'c"', "x | y; z", "2d6", "+1", "5-7", "*", "🎲" * 80]


def in_node(expression, argument):
    script = f"""import {{readTable, tableText}} from {json.dumps(READER.as_uri())};
        import {{readFileSync}} from "node:fs";
        const read = text => readTable(text, {json.dumps(LIMITS)});
        console.log(JSON.stringify(JSON.parse(readFileSync(0)).map({expression})));"""
    return json.loads(run("node", "--input-type=module", "--eval", script, input=json.dumps(argument)))


@pytest.fixture(scope="module")
def tables():
    texts = [text for text, *_ in READ + REFUSED]
    return dict(zip(texts, in_node("read", texts), strict=True))


@pytest.mark.parametrize(("text", "expected"), READ, ids=range(len(READ)))
def test_a_table_gives_its_rows_and_its_dice(tables, text, expected):
    table = tables[text]
    rows = [f"{band.get('min', '')}..{band.get('max', '')}:{band['name']}" for band in table["bands"]]
    assert (table.get("fault"), table.get("dice"), *rows) == (None, *expected)


@pytest.mark.parametrize(("text", "code", "params"), REFUSED, ids=range(len(REFUSED)))
def test_a_fault_is_named(tables, text, code, params):
    fault = tables[text]["fault"]
    assert (fault["code"], fault.get("params")) == (code, params)


def test_a_links_bands_come_back_whole_from_their_text():
    ends = [{"max": -5}, {"min": -4, "max": -1}, {"min": 0, "max": 0}, {"min": 1, "max": 9}, {"min": 10}]
    tables = [
        [end | {"name": name} for end, name in zip(ends, (ODD_NAMES * 2)[start:], strict=False)]
        for start in range(len(ODD_NAMES))
    ]
    tables += [
        [{"min": total, "max": total, "name": name} for total, name in rows]
        for rows in ([(1, "A 3 Orcs"), (2, "B 4 Orcs"), (5, "x")], [(1, "a"), (20, "gold pieces"), (2, "b")])
    ]
    assert in_node("bands => read(tableText(bands)).bands", tables) == tables
