"""The JavaScript roller was written from the specification, and must give the Python roller's dice."""

import hashlib
import json
import random
from functools import cache

import pytest

from terning import dice
from tests.clients.js.running import ROOT, answers

DATA = ROOT / "tests/data"
COMPARATORS = [">=", "<=", ">", "<", "=", "<>"]
COUNTS = [1, 1, 1, 1, 2, 2, 3, 3, 5, 5, 40, "(1d4)", "(1d3-1)", "(1d2+2)", "(2d6>=4)"]
SIDES = [2, 3, 4, 6, 10, 9999, "F", "{0,0,1,1,2}", "{0..9}", "{3,-1,3}", "{-3..-1}", "{-1000000,1000000}"]
SHAPES = (
    "@+@ @-@ @-@+@ -@ @*@ @/@ @*@/@ @+-@*@ (@) (@) abs(@) min(@,@) max(@,@,@) floor(@/@) ceil(@/@) "
    "round(@/@) {@,@} {@,@,@}kh2 {@,@}kl1 {@,@,@}dh1dl1 (@)>=5 (@<-1) @>3 (3d6>4)-(2d6>4)+@ (3d6>4+2d6>4)+@ "
    "@-(-@) (@)d4 (abs(@))d3!o (min(abs(@),3))d{0,2}>=1"
)


@cache
def accepted(text):
    try:
        return dice.parse(text, strict=False)
    except dice.NotationError:
        return None


def any_term(chance):
    """Hypothesis would take minutes for as many examples."""
    count, sides = chance.choice(COUNTS), chance.choice(SIDES)

    def trigger(*bare):
        return chance.choice([*bare, *COMPARATORS]) + str(chance.randint(-1, 4))

    modifiers = [
        chance.choice(["ro", "rr"]) + chance.choice(["", trigger("")]),
        "rr" + trigger(""),
        chance.choice(["!", "!!", "!p", "!!p", "!o"]) + chance.choice(["", trigger("")]),
        f"min{chance.randint(0, 3)}",
        f"max{chance.randint(0, 7)}",
        chance.choice(["kh1", "kh2", "kl2", "dl1", "dh1", "dh1dl1"]),
        f" {trigger()}" + chance.choice(["", "", f"f{trigger('')}", f"ds{trigger('')}", "ds3f1"]),
        "u",
    ]
    text = f"{count}d{sides}"
    for modifier in modifiers:
        if chance.random() < 0.3 and accepted(text + modifier):
            text += modifier
    return f"alike({text})" if chance.random() < 0.2 and accepted(f"alike({text})") else text


def any_expression(chance, depth):
    if depth == 0 or chance.random() < 0.2:
        return any_term(chance) if chance.random() < 0.75 else str(chance.randint(0, 9))
    shape = chance.choice(SHAPES.split())
    return "".join(any_expression(chance, depth - 1) if mark == "@" else mark for mark in shape)


def any_rolls(count, seed):
    chance = random.Random(seed)
    while count:
        if not (notation := accepted(any_expression(chance, chance.randint(0, 3)))):
            continue
        count -= 1
        rounds, held = chance.choice([1, 1, 4]), []
        if notation.holdable and rounds == 1:
            faces = dice.roll(notation, server_seed=chance.randbytes(32)).first_faces()
            held = sorted(chance.sample(list(enumerate(faces)), chance.randrange(len(faces))))
        yield {
            "notation": notation.canonical,
            "rounds": rounds,
            "held": held,
            "server_seed": chance.randbytes(32).hex(),
            "client_seeds": [chance.randbytes(32).hex() for _ in range(chance.randint(0, 2))],
        }


def in_python(notation, rounds, server_seed, client_seeds, held=(), **_):
    seeds = {"server_seed": bytes.fromhex(server_seed), "client_seeds": [*map(bytes.fromhex, client_seeds)]}
    rolled = dice.roll(accepted(notation), rounds, held=held, **seeds)
    return {
        "canonical": notation,
        "terms": [{"notation": term.notation, "sides": term.sides} for term in rolled.notation.terms],
        "results": rolled.results(),
        "summary": rolled.summary | {"mean_total": pytest.approx(rolled.summary["mean_total"], rel=1e-15)},
        "draws": [list(pair) for pair in rolled.draws],
        "digest": rolled.digest,
    }


def test_generated_notations_and_the_vectors_give_the_same_dice():
    rolls = [*any_rolls(3000, seed=1), *json.loads((DATA / "dice-vectors.json").read_text())["rolls"]]
    for roll, answer in zip(rolls, answers("roll", rolls), strict=True):
        assert answer == in_python(**roll), roll


def test_what_release_1_signed_gives_its_frozen_dice():
    frozen = [line.split("\t") for line in (DATA / "release-1-notations.tsv").read_text().splitlines()]
    rolls = [{"notation": line[0], "rounds": 3, "server_seed": bytes(range(32)).hex()} for line in frozen]
    for line, answer in zip(frozen, answers("roll", rolls), strict=True):
        results = json.dumps(answer["results"], separators=(",", ":")).encode()
        assert [answer["canonical"], answer["digest"][:16], hashlib.sha256(results).hexdigest()[:8]] == line
