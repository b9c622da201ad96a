"""What a dishonest server might sign. It holds the key, so each lie is correctly signed, hashed and chained.

A lie is the reason that a verifier must give, and a function that tells it to a `Forger`.
"""

from terning.records.entries import NO_ENTRY, text_hash
from tests.audit.forger import MOVE, ROOM, compact, ref_line

SEED, OTHER_SEED = bytes(32), bytes(range(32))
COIN = ["heads", "tails"]
PRIVATE = {"hidden": True, "private": True, "by": "player-1"}


def two_step(log, **settings):
    return log.roll(seeds=[SEED, OTHER_SEED], **settings)


def finish_with(log, **seeds):
    made = two_step(log)
    vars(made).update(seeds)
    log.finish(made)


def finish_against_a_logged_seed(log):
    made = log.seed(two_step(log))
    made.client_seeds = [bytes([1] * 32), OTHER_SEED]
    log.finish(made)


def with_band(log, **band):
    log.roll(bands=[*MOVE[:2], band])


def signed_text(log, text):
    log.roll(body={"text": text_hash(text)})
    log.records[-1]["text"] = text


# The last roll that each of these makes is false in itself.
LIES_IN_ONE_ROLL = [
    ("do not follow from the seeds", lambda log: log.roll(body={"digest": "0" * 64})),
    ("do not follow from the seeds", lambda log: log.roll(body={"server_seed": "0" * 64})),
    ("do not follow from the seeds", lambda log: log.roll(body={"draws": [[4, 6]]})),
    ("do not follow from the seeds", lambda log: log.roll(body={"notation": "3d6+1"})),
    ("do not follow from the seeds", lambda log: log.finish(two_step(log), body={"digest": "0" * 64})),
    ("server's seed is not the one", lambda log: finish_with(log, server_seed=SEED)),
    ("players' seeds are not the ones", lambda log: finish_with(log, client_seeds=[SEED])),
    ("players' seeds are not the ones", lambda log: finish_with(log, client_seeds=[OTHER_SEED, SEED])),
    ("players' seeds are not the ones", lambda log: finish_with(log, client_seeds=[SEED, OTHER_SEED, SEED])),
    ("'client_seeds' is not a list of 1 to 8", lambda log: finish_with(log, client_seeds=[])),
    ("not open", lambda log: log.finish(log.finish(two_step(log)))),
    ("not open", lambda log: log.finish(log.roll(), body={"client_seeds": [SEED.hex()]})),
    ("names another roll", lambda log: log.finish(two_step(log), body={"id": "other"})),
    ("names another roll", lambda log: log.reveal(log.roll(hidden=True), body={"id": "other"})),
    ("reveals a roll that is not hidden", lambda log: log.reveal(log.roll())),
    ("reveals a roll that is not hidden", lambda log: log.reveal(log.reveal(log.roll(hidden=True)))),
    ("cannot be hidden", lambda log: log.reveal(log.roll(hidden=True), entry={"hidden": True})),
    ("whether it is hidden", lambda log: log.roll(entry={"hidden": True})),
    ("whether that is hidden", lambda log: log.finish(two_step(log), entry={"hidden": True})),
    ("both hidden and two-step", lambda log: two_step(log, hidden=True, by="player-1")),
    ("not in canonical form", lambda log: log.roll(body={"notation": "3T6"})),
    ("cannot be rolled", lambda log: log.roll(body={"notation": "3d"})),
    ("cannot be rolled", lambda log: log.roll(body={"rounds": 10**9})),
    ("first throw, and no other", lambda log: log.roll(throw=2)),
    ("in a turn's first throw", lambda log: log.roll(held=[[0, 6]])),
    ("cannot be held so", lambda log: log.reroll(log.roll("3d6!"), body={"held": [[0, 6]]})),
    ("cannot be held so", lambda log: log.reroll(log.roll(rounds=2), body={"held": [[0, 6]]})),
    ("throw 2 of a turn that allows 1", lambda log: log.reroll(log.roll(max_throws=1))),
    ("out of order", lambda log: log.reroll(log.roll(), [1, 0])),
    ("cannot be held so", lambda log: log.reroll(log.roll("1d6"), body={"held": [[0, 1]]})),
    ("cannot be held so", lambda log: log.reroll(log.roll(), body={"held": [[3, 1]]})),
    ("cannot be held so", lambda log: log.reroll(log.roll(), body={"held": [[0, 7]]})),
    ("cannot be held so", lambda log: log.reroll(log.roll(), held=[[3, 1]], seeds=[SEED])),
    ("another log", lambda log: log.roll(entry={"log": "other.example"})),
    ("cannot have the number 0", lambda log: log.roll(entry={"seq": 0})),
    ("unknown field, 'bonus'", lambda log: log.roll(body={"bonus": 2})),
    ("'rounds' is not a whole number", lambda log: log.roll(body={"rounds": True})),
    ("'rounds' is not a whole number", lambda log: log.roll(body={"rounds": 1.0})),
    ("its body: it is not JSON", lambda log: log.roll(body="{")),
    ("its body: it is not a JSON object", lambda log: log.roll(body="null")),
    ("'id' appears twice", lambda log: log.roll(body='{"id":"a","id":"b"}')),
    ("'salt' is missing", lambda log: signed_text(log, compact({"player": "Bo", "label": None}))),
    ("not a log entry", lambda log: log.roll(entry={"version": 2, "ref": None})),
    ("not a log entry", lambda log: log.roll(ref="a", entry={"version": 1})),
    ("not a log entry", lambda log: log.roll(entry={"version": 0})),
    ("not a log entry", lambda log: log.roll(ref="a", entry={"kind": "bribe"})),
    ("on its ref", lambda log: log.roll(ref="a", entry={"ref": None})),
    ("on its ref", lambda log: log.roll(ref="a", entry={"ref": NO_ENTRY})),
    ("on its ref", lambda log: log.roll(entry={"ref": ref_line(ROOM, "a")})),
    ("on its ref", lambda log: log.roll(ref="a", entry={"ref": ref_line(ROOM, "b")})),
    ("on its ref", lambda log: log.roll(ref="a", entry={"ref": ref_line("elsewhere", "a")})),
    (
        "its body and its receipt disagree on its ref|shows ref as 'a'",
        lambda log: log.roll(ref="a", body={"ref": "b"}),
    ),
    ("cannot have a ref", lambda log: log.finish(two_step(log), entry={"ref": ref_line(ROOM, "a")})),
    ("'ref' is not a ref", lambda log: log.roll(ref="turn 1")),
    ("'ref' is not a ref", lambda log: log.roll(ref="x" * 81)),
    ("'ref' is not a ref", lambda log: log.roll(body={"ref": None})),
    ("'private' is not true", lambda log: log.roll(body={"private": False})),
    ("private, but not hidden", lambda log: log.roll(private=True, by="player-1")),
    ("cannot be rolled", lambda log: log.roll(body={"notation": "7d6u"})),
    ("cannot be rolled", lambda log: log.roll(body={"notation": "1d10000u", "rounds": 101})),
    ("do not follow from the seeds", lambda log: log.roll("6d6", body={"notation": "6d6u"})),
    ("cannot be held so", lambda log: log.reroll(log.roll("3d6u"), body={"held": [[0, 6]]})),
    ("named faces do not fit", lambda log: log.roll("1d3", faces=COIN)),
    ("named faces do not fit", lambda log: log.roll("1d2+1", faces=COIN)),
    ("named faces do not fit", lambda log: log.roll("2d2kh1", faces=COIN)),
    ("named faces do not fit", lambda log: log.roll("1d2+1d2", faces=COIN)),
    ("named faces do not fit", lambda log: log.roll("1dF", faces=[*COIN, "edge"])),
    ("'faces' is not a list of 2 to 100", lambda log: log.roll("1d101", faces=["x"] * 101)),
    ("'faces' is not a list of 2 to 100", lambda log: log.roll("1d2", faces=["x" * 25, "y"])),
    ("two of its bands hold the total 6", lambda log: with_band(log, min=6, max=9, name="x")),
    ("two of its bands hold the total 10", lambda log: with_band(log, min=7, name="x")),
    ("two of its bands hold the total -1", lambda log: with_band(log, max=-1, name="x")),
    ("'bands' is not a list of 2 to 100", lambda log: log.roll(bands=[{"name": "All"}])),
    (
        "'bands' is not a list of 2 to 100",
        lambda log: log.roll(bands=[{"min": total, "max": total, "name": "x"} for total in range(101)]),
    ),
    *(
        ("'bands' is not a list", lambda log, change=change: with_band(log, **MOVE[2] | change))
        for change in (
            *({"min": 9, "max": 7}, {"min": 7.0}, {"min": True}, {"max": 2**53}),
            *({"name": ""}, {"name": "x" * 81}, {"name": None}, {"bonus": 2}),
        )
    ),
    ("do not follow from the seeds", lambda log: log.roll("3d{0,1,5}", body={"notation": "3d{5,1,0}"})),
    ("do not follow from the seeds", lambda log: log.roll("5d6", body={"notation": "alike(5d6)"})),
    ("do not follow from the seeds", lambda log: log.roll("1d4+4d6", body={"notation": "(1d4)d6"})),
    ("not in canonical form", lambda log: log.roll("1d6", body={"notation": "1d{1..6}"})),
    ("not in canonical form", lambda log: log.roll("1d{0..2}", body={"notation": "1d{0,1,2}"})),
    ("cannot be rolled", lambda log: log.roll(body={"notation": "(1d4-2)d6"})),
    ("cannot be rolled", lambda log: log.roll(body={"notation": "(1d4!)d6"})),
    ("cannot be held so", lambda log: log.reroll(log.roll("(1d4)d6"), body={"held": [[0, 1]]})),
    ("named faces do not fit", lambda log: log.roll("1d{0,5}", faces=COIN)),
    (
        "matches none of the roll's commits",
        lambda log: log.seed(two_step(log), body={"client_seed": "1" * 64}),
    ),
    ("had been logged already", lambda log: log.seed(log.seed(two_step(log)))),
    ("seed to a roll that is not open", lambda log: log.seed(log.finish(two_step(log)))),
    ("names another roll", lambda log: log.seed(two_step(log), body={"id": "other"})),
    ("whether that is hidden", lambda log: log.seed(two_step(log), entry={"hidden": True})),
    ("whether that is hidden", lambda log: log.seed(two_step(log, hidden=True), entry={"hidden": False})),
    ("players' seeds are not the ones", finish_against_a_logged_seed),
    ("finishes a roll that is not open", lambda log: log.finish(log.void(two_step(log)))),
    ("seed to a roll that is not open", lambda log: log.seed(log.void(two_step(log)))),
    ("voids a roll that is not open", lambda log: log.void(log.finish(two_step(log)))),
    ("voids a roll that is not open", lambda log: log.void(log.void(two_step(log)))),
    ("voids a roll that is not open", lambda log: log.void(log.roll())),
    ("server's seed is not the one", lambda log: log.void(two_step(log), body={"server_seed": "0" * 64})),
    ("names another roll", lambda log: log.void(two_step(log), body={"id": "other"})),
    ("unknown field, 'digest'", lambda log: log.void(two_step(log), body={"digest": "0" * 64})),
    ("whether that is hidden", lambda log: log.void(two_step(log), entry={"hidden": True})),
    ("whether that is hidden", lambda log: log.void(two_step(log, hidden=True), entry={"hidden": False})),
    ("cannot have a ref", lambda log: log.void(two_step(log), entry={"ref": ref_line(ROOM, "a")})),
]


def skip_a_number(log):
    log.roll()
    log.last_seq[ROOM] += 1
    log.roll()


def reroll_twice(log, room=ROOM):
    parent = log.roll(room=room)
    log.reroll(parent)
    log.reroll(parent)


def improve_a_held_die(log):
    parent = log.roll()
    log.reroll(parent, held=[[0, parent.thrown.first_faces()[0] % 6 + 1]])


def lose_a_name(log):
    log.roll(player="Bo").erased = True
    log.erase(log.roll(player="Cy"))


def finish_after_deleting(log):
    made = two_step(log)
    log.close()
    log.delete()
    log.finish(made)


def free_a_ref_too_late(log):
    stalled = two_step(log, ref="a")
    log.roll(ref="a")
    log.void(stalled)


def reroll_twice_after_a_void(log):
    parent = log.roll()
    log.void(log.reroll(parent, seeds=[SEED]))
    log.reroll(parent)
    log.reroll(parent)


def free_a_parent_by_another_void(log):
    parent = log.roll()
    log.reroll(parent, seeds=[SEED])
    log.void(two_step(log))
    log.reroll(parent)


LIES_IN_A_ROOM = [
    ("this should be roll 2", skip_a_number),
    ("this should be roll 2", lambda log: (log.roll(), log.roll(entry={"seq": 1}))),
    ("missing or out of place", lambda log: (log.roll(), log.roll(entry={"prev": "0" * 64}))),
    ("repeated or out of order", lambda log: (log.roll(), log.roll(entry={"index": 0}))),
    ("entry 5 is not one", lambda log: log.roll(entry={"index": 5})),
    ("same id as roll 1", lambda log: (log.roll(id="twin"), log.roll(id="twin"))),
    ("no such roll", lambda log: log.finish(two_step(log), entry={"seq": 2})),
    ("had been rerolled already", reroll_twice),
    ("where roll 1 had a", improve_a_held_die),
    ("not shown before it", lambda log: log.reroll(log.roll(room="lobby"), room=ROOM)),
    ("not shown before it", lambda log: log.roll(id="me", parent="me", throw=2)),
    ("was not finished", lambda log: log.reroll(two_step(log))),
    ("'notation' does not follow", lambda log: log.reroll(log.roll(), notation="4d6")),
    ("'rounds' does not follow", lambda log: log.reroll(log.roll(), rounds=2)),
    ("'max_throws' does not follow", lambda log: log.reroll(log.roll(max_throws=1), max_throws=2)),
    ("'throw' does not follow", lambda log: log.reroll(log.reroll(log.roll()), throw=2)),
    ("'by' does not follow", lambda log: log.reroll(log.roll(by="player-1"), by="player-2")),
    ("'player' does not follow", lambda log: log.reroll(log.roll(player="Bo"), player="Cy")),
    ("'player' does not follow", lambda log: log.reroll(log.roll(player="Bo"), player=None)),
    ("hidden just when", lambda log: log.reroll(log.roll(), hidden=True)),
    ("hidden just when", lambda log: log.reroll(log.roll(hidden=True), hidden=False)),
    ("roll 1: its name and label are missing", lose_a_name),
    ("not yet made", lambda log: log.erase(log.roll(), body={"seqs": [[1, 2]]})),
    ("out of order", lambda log: log.erase(log.roll(), body={"seqs": [[1, 1], [1, 1]]})),
    ("belongs in the lobby", lambda log: log.restore(ROOM)),
    ("same ref as roll 1", lambda log: (log.roll(ref="a"), log.roll(ref="a"))),
    ("same ref as roll 1", lambda log: (log.roll(ref="a", hidden=True), log.roll(ref="a", hidden=True))),
    ("'faces' does not follow", lambda log: log.reroll(log.roll("2d2", faces=COIN), faces=COIN[::-1])),
    ("'faces' does not follow", lambda log: log.reroll(log.roll("2d2", faces=COIN), faces=None)),
    ("'faces' does not follow", lambda log: log.reroll(log.roll("2d2"), faces=COIN)),
    ("'bands' does not follow", lambda log: log.reroll(log.roll(bands=MOVE), bands=MOVE[:2])),
    ("'bands' does not follow", lambda log: log.reroll(log.roll(bands=MOVE), bands=None)),
    ("'bands' does not follow", lambda log: log.reroll(log.roll(), bands=MOVE)),
    ("private just when", lambda log: log.reroll(log.roll(**PRIVATE), private=False)),
    ("private just when", lambda log: log.reroll(log.roll(hidden=True), private=True)),
    (
        "'by' does not follow",
        lambda log: log.reroll(log.reroll(log.roll(**PRIVATE), by="owner"), by="player-2"),
    ),
    ("'by' does not follow", lambda log: log.reroll(log.reroll(log.roll(by="p"), by="owner"), by="p")),
    ("after the room was closed", lambda log: (log.close(), log.roll())),
    ("after the room was closed", lambda log: (log.close(), two_step(log, hidden=True))),
    ("closed already", lambda log: (log.close(), log.close())),
    ("last roll as 0, but that is 1", lambda log: (log.roll(), log.close(body={"last_seq": 0}))),
    ("last roll as 1, but that is 0", lambda log: (log.close(), log.delete(body={"last_seq": 1}))),
    ("cannot have the number 1", lambda log: (log.roll(), log.close(entry={"seq": 1}))),
    ("cannot be hidden", lambda log: log.close(entry={"hidden": True})),
    ("was not closed", lambda log: log.delete()),
    ("nothing can follow", lambda log: (log.close(), log.delete(), log.delete())),
    ("nothing can follow", finish_after_deleting),
    ("same ref as roll 1, which was not voided", free_a_ref_too_late),
    (
        "same ref as roll 2",
        lambda log: (log.void(two_step(log, ref="a")), log.roll(ref="a"), log.roll(ref="a")),
    ),
    ("on its ref", lambda log: (log.void(two_step(log, ref="a", body={"ref": "b"})), log.roll(ref="a"))),
    ("was not finished", lambda log: log.reroll(log.void(two_step(log)))),
    ("had been rerolled already", reroll_twice_after_a_void),
    ("had been rerolled already", free_a_parent_by_another_void),
]
