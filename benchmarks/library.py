"""The dice library against its peers, with no server."""

import os
import subprocess
from pathlib import Path

import d20
import icepool

from benchmarks.measuring import median_seconds, report_times
from terning import dice

ROUNDS = 10_000


def run():
    million()
    for ours, theirs in (("4d6kh3", "4d6kh3"), ("10d6!", "10d6e6")):
        peer, own = median_seconds(5, with_d20(theirs), with_terning(ours))
        report_times(f"{ours} x 10,000: d20 / Terning", peer, own, at_least=30)
    for notation, plain in (
        ("3d{0,0,1,1,2}", "3d5"),
        ("2d{0..9}", "2d10"),
        ("alike(5d6)", "5d6"),
        ("(1d4+1)d6", "5d6"),  # 4.5 dice on average
        ("(1d6)d6>=4", "5d6"),
        # Ten times the dice
        ("30d{0,0,1,1,2}", "30d5"),
        ("alike(50d6)", "50d6"),
        ("(10d4+10)d6", "45d6"),
    ):
        own, peer = median_seconds(41, with_terning(notation), with_terning(plain))
        report_times(f"{notation} x 10,000 / {plain} x 10,000", own, peer, at_most=3)
    for notation, count, target in (
        ("100d6", lambda: 100 @ fresh_die(6), 100),
        ("20d20kh10", lambda: fresh_die(20).pool(20).highest(10).sum(), 15),
    ):
        peer, own = median_seconds(7, forgetting(count), lambda notation=notation: dice.odds(notation))
        report_times(f"odds of {notation}: icepool / Terning", peer, own, at_least=target)


def million():
    ours = with_terning("100d1000")
    own, noise = median_seconds(41, ours, lambda: os.urandom(4_000_000))
    report_times("a million dice: Terning / os.urandom(4 MB)", own, noise, at_most=1.2)
    script, pipe = Path(__file__).with_name("peer.cjs"), subprocess.PIPE
    with subprocess.Popen(["node", script], stdin=pipe, stdout=pipe, bufsize=0) as node:

        def with_rpg_dice_roller():
            node.stdin.write(b"\n")
            assert int(node.stdout.readline()) == ROUNDS

        with_rpg_dice_roller()  # Lets Node start and compile.
        peer, own = median_seconds(7, with_rpg_dice_roller, ours)
    report_times("a million dice: rpg-dice-roller / Terning", peer, own, at_least=20)
    peer, own = median_seconds(3, with_d20("100d1000"), ours)
    report_times("a million dice: d20 / Terning", peer, own, at_least=200)


def with_terning(notation):
    """A roll has its totals and digest once it is made."""
    parsed = dice.parse(notation)
    return lambda: dice.roll(parsed, ROUNDS)


def with_d20(notation):
    parsed = d20.parse(notation)
    return lambda: [d20.roll(parsed).total for _ in range(ROUNDS)]


def fresh_die(sides):
    """`icepool.d6` would remember its sums."""
    return icepool.Die(range(1, sides + 1))


def forgetting(count):
    def uncached():
        vars(icepool.evaluator.sum_evaluator).pop("_cache", None)
        return count()

    return uncached
