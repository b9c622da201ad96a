"""Reading a stranger's JSON: the same values however it arrives, and bounded memory whatever it holds."""

import io
import json
import tracemalloc
from itertools import count, repeat

import pytest

from terning.records import strict_json
from terning.records.entries import Kind
from terning.records.strict_json import read_values
from terning.tlog.errors import AuditError
from terning.verify import verify
from terning.verify.files import check_evidence
from tests.audit.forger import KEY, ROOM, SIGNER, Forger, as_file

BUDGET = 4_000_000


class Trickle(io.StringIO):
    def __init__(self, text, step):
        super().__init__(text)
        self.step = step

    def read(self, size):
        return super().read(min(size, self.step))


class Endless:
    def __init__(self, start, parts):
        self.held, self.parts = start, parts

    def read(self, size):
        text = self.held
        while len(text) < size:
            text += "".join(next(self.parts) for _ in range(100))
        self.held = text[size:]
        return text[:size]


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(strict_json, "MAX_WEIGHT", BUDGET)


@pytest.mark.parametrize("step", range(1, 8))
def test_it_makes_no_difference_where_a_read_ends(step):
    first = (
        '{ "a": 12.5e+10 ,\n  "results": [ -Infinity, 1234, {"b  c":\n [true]} ], "": "  \\u00e5", "n": 7}'
    )
    read, *rest = read_values(Trickle(f"\n {first} 567\n[] null", step))
    assert read | {"results": list(read["results"])} == json.loads(first)
    assert rest == [567, [], None]


@pytest.mark.parametrize(
    "text", ['{"a" 1}', '{"a":1,}', '{"a":1 "b":2}', "{1:2}", '{"results":[1,]}', '{"results":[1 2]}', "{,}"]
)
def test_the_first_object_is_held_to_the_grammar(text):
    with pytest.raises(AuditError, match="line 2 is not valid JSON"):
        list(read_values(io.StringIO("\n" + text)))


@pytest.mark.usefixtures("small_budget")
@pytest.mark.parametrize(
    ("start", "part"),
    [
        ("[", "{{}},"),
        ("[", "[[[[]]]],\n"),
        ('["🎲",', '"ab",'),
        ('{"a":"🎲', "aaaaaaaa"),
        ('{"a":{', '"{}":0,'),
        ("{", '"{}":[{{}}],'),
        ('{"results":[[', "{{}},"),
        ('{"results":[', '"' + "a" * 1000 + '",'),
        ('{"results":[', "{{}},"),
    ],
    ids=lambda text: text[:14],
)
@pytest.mark.slow
def test_no_endless_file_takes_more_than_the_budget(start, part):
    file = Endless(start, map(part.format, count()))
    tracemalloc.start()
    try:
        with pytest.raises(AuditError, match=r"more JSON in one value|more than 10,000 rounds"):
            check_evidence(KEY, read_values(file))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 2 * BUDGET


@pytest.mark.slow
def test_the_real_budget_refuses_an_endless_list_too():
    file = Endless('{"receipt":"","body":null,"text":[', repeat("{}," * 100))
    assert "more JSON in one value" in verify(file, key=KEY).reason


@pytest.mark.usefixtures("small_budget")
def test_a_signed_body_is_weighed_too():
    log = Forger()
    log.log(ROOM, Kind.ERASE, {}, body="[" + "{}," * 30_000 + "{}]")
    with pytest.raises(AuditError, match="its body: it holds more JSON"):
        check_evidence(KEY, log.export())


@pytest.mark.usefixtures("small_budget")
def test_a_roll_far_heavier_than_the_budget_is_read_round_by_round():
    log = Forger()
    shown = log.shown(log.roll("200d100min99", rounds=100))
    assert strict_json._weight(as_file(shown)) > 4 * BUDGET
    assert verify(json.dumps(shown, indent=4), key=KEY).verdict == "verified"
    shown["results"][99]["changed"][0]["drawn"][0] += 1
    assert "results[99].changed[0].drawn[0]" in verify(as_file(shown), key=KEY).reason


def test_a_note_has_at_most_a_hundred_signatures():
    note = SIGNER.sign("text\n")
    assert KEY.open(note + "— witness AAAAAAAA\n" * 99) == "text\n"
    with pytest.raises(AuditError, match="not a signed note"):
        KEY.open(note + "— witness AAAAAAAA\n" * 100)
