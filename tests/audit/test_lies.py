"""The verifier against a dishonest server, which holds the key."""

from copy import deepcopy

import pytest

from terning.records.entries import Kind
from terning.tlog.errors import AuditError
from terning.tlog.notes import Checkpoint, SigningKey
from terning.verify import verify
from terning.verify.chain import RoomChain
from tests.audit.cases import all_cases, later_files
from tests.audit.forger import (
    KEY,
    ROOM,
    TIME,
    Forger,
    busy_evening,
    checked,
    findings,
    gaps,
    said,
)
from tests.audit.lies import LIES_IN_A_ROOM, LIES_IN_ONE_ROLL, OTHER_SEED, SEED, reroll_twice, two_step


@pytest.mark.parametrize(("reason", "lie"), LIES_IN_ONE_ROLL + LIES_IN_A_ROOM)
def test_an_export_catches_a_signed_lie(reason, lie):
    log = Forger()
    lie(log)
    with pytest.raises(AuditError, match=reason):
        checked(log.export(owner=True))


@pytest.mark.parametrize(("reason", "lie"), LIES_IN_ONE_ROLL)
def test_a_single_roll_catches_a_signed_lie(reason, lie):
    log = Forger()
    lie(log)
    with pytest.raises(AuditError, match=reason):
        checked(log.shown(log.rolls_by_index[-1], owner=True))


def test_the_lobby_allows_many_successors_but_nothing_hidden():
    log = Forger()
    reroll_twice(log, "lobby")
    assert findings(log.export("lobby")).rerolls == 2
    log.roll(room="lobby", hidden=True)
    with pytest.raises(AuditError, match="nothing in the lobby can be hidden"):
        checked(log.export("lobby"))


def test_a_reroll_may_outlive_its_parents_name():
    log = Forger()
    log.reroll(log.erase(log.roll(player="Bo")), [1])
    assert gaps(log.export()) == {"erased": [1], "unlimited_throws": [2]}


def test_a_hidden_turn_is_checked_once_revealed():
    log = Forger()
    first = log.roll(hidden=True)
    second = log.reroll(first, [2])
    assert gaps(log.export()) == {"hidden": [1, 2]}
    log.reveal(second)
    with pytest.raises(AuditError, match="not shown before it"):
        checked(log.export())
    log.reveal(first)
    found = findings(log.export())
    assert (gaps(log.export()), found.seeds["none"], found.rerolls) == ({"unlimited_throws": [2]}, 2, 1)


def test_a_seed_used_twice_is_reported():
    log = Forger()
    log.finish(log.roll(seeds=[SEED]))
    log.finish(log.roll(seeds=[OTHER_SEED]))
    assert gaps(log.export()) == {}
    again = log.finish(log.roll(seeds=[SEED, SEED]))
    assert "seed was used again: roll 3." in said(log.export())
    assert gaps(log.shown(again)) == {"reused_commit": [3]}


def test_restores_are_reported_in_every_room_and_counted_in_the_lobby():
    log = Forger()
    log.roll()
    log.restore()
    assert "admits to 1 restore" in said(log.export())
    assert "admits to 1 restore" in said(log.export("lobby"))
    with pytest.raises(AuditError, match="seal counts 0 restores, but the lobby has 1"):
        checked(log.export("lobby", seal={"restores": 0}))


def test_a_restore_cannot_cite_another_logs_checkpoint():
    log = Forger()
    foreign = SigningKey.generate("other.example").sign(Checkpoint("other.example", 0, bytes(32)).encode())
    log.log("lobby", Kind.RESTORE, {"time": TIME, "lost_checkpoint": foreign})
    with pytest.raises(AuditError, match="another log's"):
        checked(log.export("lobby"))


def test_a_chain_given_its_room_takes_no_other_and_knows_where_it_ends():
    log, rolls = busy_evening()
    chain = RoomChain(KEY, ROOM)
    with pytest.raises(AuditError, match="another room"):
        chain.add(log.export("lobby")[0])
    for record in log.export()[:-1]:
        chain.add(record)
    chain.finish()
    assert (chain.head, chain.last_seq) == (log.heads[ROOM], rolls["erased"].seq)


def forked():
    """Two histories that share their first roll, and the kinds of file that a player saved of the first."""
    honest = Forger()
    honest.roll()
    fork = deepcopy(honest)
    unlucky = honest.roll("1d20")
    saved = [honest.shown(unlucky), honest.proof(unlucky), honest.export()]
    fork.random()
    fork.roll("1d20")
    for log in (honest, fork):
        log.roll()
    return honest, fork, saved


def test_a_forked_history_verifies_alone_but_not_since_an_earlier_file():
    honest, fork, saved = forked()
    assert findings(fork.export()).seeds["none"] == 3
    for old in saved:
        assert "is still here, unchanged" in said(honest.export(), since=old)
        with pytest.raises(AuditError, match="does not continue the earlier file"):
            checked(fork.export(), since=old)


def test_a_finished_roll_is_held_to_the_first_step_that_the_player_kept():
    honest, fork = Forger(), Forger()
    opened = two_step(honest, id="mine")
    kept = honest.shown(opened)
    assert "is still here" in said(honest.shown(honest.finish(opened)), since=kept)

    # Having seen the players' seeds, the server signs a new first step with a seed that suits it.
    fork.random()
    chosen = fork.proof(fork.finish(two_step(fork, id="mine")))
    assert findings(chosen).seeds["several"] == 1
    with pytest.raises(AuditError, match="does not continue the earlier file"):
        checked(chosen, since=kept)


def test_an_older_export_does_not_continue_a_newer_one():
    log = Forger()
    log.roll()
    older = log.export()
    log.roll(room="lobby")
    with pytest.raises(AuditError, match="shrunk"):
        checked(older, since=log.export())
    log.roll()
    with pytest.raises(AuditError, match="does not continue"):
        checked(older, since=log.export())


@pytest.mark.parametrize("rolls_before", [0, 1])
def test_a_roll_cannot_be_slipped_in_before_an_earlier_seal(rolls_before):
    honest = Forger()
    for _ in range(rolls_before):
        honest.roll()
    fork = deepcopy(honest)
    honest.roll(room="lobby")
    fork.roll()
    fork.roll()
    with pytest.raises(AuditError, match="does not continue"):
        checked(fork.export(), since=honest.export())


def test_each_of_the_forgers_files_gets_its_verdict():
    reports = {case: verify(case.data, key=case.key) for case in all_cases()}
    assert {
        case.name: report.reason for case, report in reports.items() if report.verdict != case.verdict
    } == {}
    later = dict(later_files())
    assert all("upgrade" in report.reason for case, report in reports.items() if case.name in later)
