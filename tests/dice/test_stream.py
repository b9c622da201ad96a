"""From seeds to faces: the published vectors, rejection sampling, and fairness."""

from collections import Counter
from functools import partial
from io import BytesIO
from itertools import islice, permutations

import numpy as np
import pytest
from scipy import stats

from terning.dice import NotationError, parse, roll
from terning.dice.pool import throw
from terning.dice.roller import roll_each
from terning.dice.stream import client_commit, draw_faces, draw_from_each, server_commit, stream_key
from tests.dice.examples import VECTORS, case_id
from tests.dice.literal import LiteralRoll, words

TOP = 2**32
SEED = bytes(range(32))


def stream_of(chosen):
    return BytesIO(np.array(chosen, ">u4").tobytes())


def test_the_commit_vectors():
    commits = VECTORS["commits"]
    assert server_commit(bytes.fromhex(commits["server_seed"])) == commits["server_commit"]
    assert client_commit(bytes.fromhex(commits["client_seed"])) == commits["client_commit"]


@pytest.mark.parametrize("vector", VECTORS["rolls"], ids=case_id)
def test_a_roll_vector(vector):
    notation, rounds, held = parse(vector["notation"]), vector["rounds"], vector.get("held", ())
    seed, client_seeds = (
        bytes.fromhex(vector["server_seed"]),
        list(map(bytes.fromhex, vector["client_seeds"])),
    )

    rolled = roll(notation, rounds, server_seed=seed, client_seeds=client_seeds, held=held)

    assert stream_key(seed, client_seeds).hex() == vector["key"]
    assert (rolled.draws, rolled.digest) == (vector["draws"], vector["digest"])
    assert rolled.totals[:12].tolist() == vector["first_totals"]
    assert np.concatenate([pool.faces for pool in rolled._pools])[:24].tolist() == vector["first_faces"]
    if rolled.dice_count < 1000:
        literal = LiteralRoll(notation, rounds, seed, client_seeds, held)
        assert (literal.rejected_words, literal.results) == (vector["rejected_words"], rolled.results())


@pytest.mark.parametrize(
    ("sides", "rejected", "words_a_face"),
    [(6, 4, 715_827_882), (10, 6, 429_496_729), (100, 96, 42_949_672), (8, 0, 536_870_912)],
)
def test_exactly_the_top_words_are_rejected(sides, rejected, words_a_face):
    def is_rejected(word):
        stream = stream_of([word, 0])
        draw_faces(stream.read, 1, sides)
        return stream.tell() == 8

    assert list(filter(is_rejected, range(TOP - 300, TOP))) == list(range(TOP - rejected, TOP))
    # The first and the last accepted words each show every face in turn, so each face has as many.
    ends = [*range(sides), *range(sides * (words_a_face - 1), sides * words_a_face)]
    assert ends[-1] == TOP - rejected - 1
    assert draw_faces(stream_of(ends).read, len(ends), sides).tolist() == [*range(1, sides + 1)] * 2


def test_rejections_anywhere_in_a_long_draw_skip_no_word_and_read_none_ahead():
    chosen = list(islice(words(SEED), 70_010))
    for at in (0, 1, 32_767, 32_770, 32_771, 70_004, 70_005):
        chosen[at] = TOP - 1
    stream = stream_of(chosen)

    faces = draw_faces(stream.read, 70_000, 6)

    assert faces.tolist() == [word % 6 + 1 for word in chosen if word < TOP - 4][:70_000]
    assert stream.tell() == 4 * 70_007


@pytest.mark.parametrize("sides", [4, 6, 8, 10, 12, 20, 100])
def test_a_million_dice_are_even_and_do_not_depend_on_their_neighbours(sides):
    rolled = roll(f"100d{sides}", 10_000, server_seed=SEED)
    faces = np.array([result["dice"] for result in rolled.results()]).ravel() - 1

    assert stats.chisquare(rolled.face_counts()[sides]).pvalue > 0.001
    assert stats.chisquare(np.bincount(faces[::2] * sides + faces[1::2], minlength=sides**2)).pvalue > 0.001


@pytest.mark.parametrize(
    ("notation", "dice", "digest"),
    [
        ("3d6u", [[2, 4, 5], [4, 2, 6]], "10b2dc9e09d7d356d0823b420590219e7e62a63911f9bee6f61288391d5abd80"),
        ("5d5u", [[2, 5, 3, 4, 1]], "34e8e4a77fd784ed70a74c7039bebdc4df224e90cd065ba4455a5f750e1cfb3c"),
    ],
)
def test_a_vector_of_dice_that_all_differ(notation, dice, digest):
    rolled = roll(notation, len(dice), server_seed=SEED)
    assert ([result["dice"] for result in rolled.results()], rolled.digest) == (dice, digest)
    assert rolled.face_counts() == {}


def test_fate_dice_are_counted_apart_from_the_d3_and_with_it():
    rolled = roll("4dF+2d3+1dF", server_seed=SEED)
    assert {die: counts.sum() for die, counts in rolled._counts_by_die().items()} == {
        (3, True): 5,
        (3, False): 2,
    }
    assert rolled.face_counts()[3].sum() == 7


def test_every_order_of_a_shuffle_is_as_likely():
    orders = Counter(tuple(result["dice"]) for result in roll("4d4u", 10_000, server_seed=SEED).results())
    assert set(orders) == set(permutations(range(1, 5)))
    assert stats.chisquare(list(orders.values())).pvalue > 0.001


def test_each_roll_gets_a_fresh_seed_that_repeats_it():
    first, second = roll("100d6"), roll("100d6")
    assert first.digest != second.digest
    assert roll("100d6", server_seed=first.server_seed).results() == first.results()


@pytest.mark.parametrize(
    ("notation", "options", "cause"),
    [
        ("2d6", {"server_seed": b"short"}, "32 bytes"),
        ("2d6", {"client_seeds": [bytes(31)]}, "32 bytes"),
        ("2d6", {"held": [(2, 1)]}, "from 0 to 1"),
        ("2d6", {"held": [(0, 7)]}, "from 1 to 6"),
        ("3d6", {"held": [(0, 1), (0, 1)]}, "twice"),
        ("2d6", {"held": [(0, 1), (1, 1)]}, "every die"),
        ("2d6!", {"held": [(0, 1)]}, "no reroll, explosion"),
        ("(1d2)d6", {"held": [(0, 1)]}, "rolled count or u"),
        ("2d6u", {"held": [(0, 1)]}, "rolled count or u"),
        ("2d6", {"held": [(0, 1)], "rounds": 2}, "one round"),
    ],
)
def test_bad_seeds_and_holds_are_refused(notation, options, cause):
    with pytest.raises(ValueError, match=cause):
        roll(notation, **options)


def test_a_held_die_has_the_first_face_that_shows_its_value():
    rolled = roll("alike(4d{7,0,7,0})", server_seed=bytes(32), held=[(0, 3), (1, 4)])
    assert (rolled.results()[0]["dice"][:2], rolled.first_faces()[:2]) == ([7, 0], [1, 2])


def test_a_compounded_die_may_pass_32_bits():
    stream = BytesIO((1).to_bytes(4) * 3000 + bytes(4))
    term = parse("1d{0,1000000}!!")._tree
    thrown = throw(term, np.array([0, 1]), partial(draw_faces, stream.read), {})
    assert thrown.totals().tolist() == [3_000_000_000]


def test_statistics_count_the_ordinary_dice_that_were_thrown():
    rolled = roll("(1d4-1)d6+alike(2d8)+3d{0..5}+(1d9999/9999)d10", 50, server_seed=bytes(32))
    asked_for = sum(result["dice"][0] - 1 for result in rolled.results())
    assert {sides: counts.sum() for sides, counts in rolled.face_counts().items()} == {
        4: 50,
        6: asked_for,
        8: 100,
        9999: 50,
    }


@pytest.mark.parametrize(
    ("notation", "most", "code"),
    [
        ("1d6", 10_000, "rounds_range"),
        ("1000d6", 1000, "too_many_dice"),
        ("1d400u+1d600u", 1000, "too_many_faces"),
        ("10d100!>=2", 2000, "too_many_throws"),
    ],
)
def test_one_round_past_a_limit_is_refused(notation, most, code):
    assert roll(notation, most, server_seed=SEED).rounds == most
    with pytest.raises(NotationError) as refusal:
        roll(notation, most + 1)
    assert refusal.value.code == code
    assert str(most) in refusal.value.detail


@pytest.mark.parametrize(
    "text",
    ["3d6+2", "4d6kh3-1d4", "{2d6,1d12}kh1", "alike(5d6)", "3d{0,0,5}", "4dF", "2d6min3", "2d6!", "3d6u"],
)
@pytest.mark.parametrize("rounds", [1, 3])
def test_rolls_thrown_together_are_those_that_each_seed_gives_alone(text, rounds):
    def all_of(one):
        return one.server_seed, one.digest, one.draws, one.summary, one.results()

    notation, seeds = parse(text), [bytes([number]) * 32 for number in range(7)]
    alone = [roll(notation, rounds, server_seed=seed) for seed in seeds]
    assert list(map(all_of, roll_each(notation, rounds, seeds))) == list(map(all_of, alone))


def test_a_rejected_word_in_one_stream_takes_the_next_word_of_that_stream():
    def stream(*words):
        return BytesIO(b"".join(word.to_bytes(4) for word in words)).read

    reads = [stream(0, 1, 2), stream(3, 2**32 - 1, 4, 5)]
    assert draw_from_each(reads, 4, 6).tolist() == [1, 2, 4, 5]
    assert draw_from_each(reads, 2, 6).tolist() == [3, 6]
