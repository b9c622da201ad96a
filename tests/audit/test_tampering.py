"""Whoever holds a file but not the key can change nothing in it that matters."""

import json
import re
from copy import deepcopy
from itertools import combinations

import pytest

from terning.tlog.errors import AuditError
from tests.audit.forger import Forger, busy_evening, checked, compact, findings, gaps, league_match, said

LOG, ROLLS = busy_evening()
MATCH, MATCH_ROLLS = league_match()
UNSIGNED = {"url", "share_url", "notices"}
UNSIGNED_IN_A_STUB = UNSIGNED | {"id", "created_at", "player", "erased"}


def fails(evidence):
    try:
        checked(evidence)
    except AuditError:
        return True
    return False


def other_character(text, position):
    return text[:position] + ("1" if text[position] == "0" else "0") + text[position + 1 :]


def near_misses(value):
    """Values that differ from this one a little, or in type."""
    if isinstance(value, bool):
        return [not value, int(value), None]
    if isinstance(value, int | float):
        return [value + 1, value + 0.5, str(value), bool(value), None]
    if isinstance(value, str):
        fields = [match.end() - 1 for match in re.finditer(r'[^\s,":{}\[\]]+', value)]
        return [*(other_character(value, end) for end in fields), value + " ", "", None, [value]]
    if isinstance(value, list):
        return [[*value, value[-1] if value else 0], None, {}]
    return [None, [], "x"] if isinstance(value, dict) else [0, False, "", [], {}]


def edits(value, place=()):
    """Every copy of a JSON value with one part of it changed or removed, and where that part was."""
    for other in near_misses(value):
        yield place, other
    names = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for name in names:
        shorter = value.copy()
        del shorter[name]
        yield (*place, name), shorter
        for inner_place, inner in edits(value[name], (*place, name)):
            changed = value.copy()
            changed[name] = inner
            yield inner_place, changed


@pytest.mark.parametrize("owner", [False, True])
@pytest.mark.parametrize("name", ROLLS)
def test_honest_rolls_and_proofs_verify(name, owner):
    made = ROLLS[name]
    has_dice = made.thrown is not None and (owner or not made.hidden)
    for evidence in (LOG.shown(made, owner), LOG.proof(made, owner)):
        found = findings(evidence)
        assert sum(found.seeds.values()) == has_dice
        assert found.seeds["none"] == (has_dice and not made.client_seeds)


def test_an_honest_export_verifies_and_lists_what_it_cannot_show():
    found = findings(LOG.export())
    assert (found.seeds["none"], sum(found.seeds.values()), found.rerolls) == (5, 8, 2)
    assert gaps(LOG.export()) == {"open": [5], "hidden": [7], "erased": [10]}
    assert gaps(LOG.export(owner=True)) == {"open": [5], "unrevealed": [7], "erased": [10]}
    assert findings(LOG.export("never-used")).subject.endswith("0 rolls")


@pytest.mark.parametrize("name", ROLLS)
@pytest.mark.slow
def test_no_signed_field_or_shown_die_of_a_proof_can_change(name):
    unsigned = UNSIGNED_IN_A_STUB if name == "hidden" else UNSIGNED
    survivors = {place[0] for place, edited in edits(LOG.proof(ROLLS[name])) if not fails(edited)}
    assert survivors == unsigned


@pytest.mark.parametrize("name", ["ref", "hidden ref", "faces", "waiting", "private reroll"])
@pytest.mark.slow
def test_no_field_of_version_2_can_change(name):
    owner = name != "hidden ref"
    proof = MATCH.proof(MATCH_ROLLS[name], owner)
    survivors = {place[0] for place, edited in edits(proof) if not fails(edited)}
    assert survivors == (UNSIGNED if owner else UNSIGNED_IN_A_STUB)


def test_no_signed_field_or_shown_die_of_a_bare_roll_can_change():
    assert {place[0] for place, edited in edits(LOG.shown(ROLLS["plain"])) if not fails(edited)} == UNSIGNED


def test_unsigned_and_unknown_fields_are_listed_as_such():
    assert "signs: 'notices', 'share_url', 'total', 'url'." in said(LOG.shown(ROLLS["plain"]) | {"total": 18})
    assert "signs: 'created_at', 'erased', 'id', 'player', 'url'." in said(LOG.shown(ROLLS["hidden"]))


def test_no_part_of_an_export_can_change():
    log = Forger()
    log.roll(player="Åse")
    log.roll(room="lobby")
    log.erase(log.reveal(log.finish(log.roll(hidden=True, label="Trap", seeds=[log.random()]))))
    export = log.export()
    assert not fails(export)
    assert [place for place, edited in edits(export) if not fails(edited)] == []


def test_no_record_of_an_export_can_be_dropped_doubled_swapped_or_cut_off():
    export = LOG.export()
    for position, line in enumerate(export):
        assert fails(export[:position] + export[position + 1 :])
        assert fails([*export[:position], line, *export[position:]])
        assert fails(export[:position])
        assert fails(export[position + 1 :])
    for position in range(len(export) - 1):
        assert fails(export[:position] + export[-1:])
    for first, second in combinations(range(len(export)), 2):
        swapped = export.copy()
        swapped[first], swapped[second] = export[second], export[first]
        assert fails(swapped)


@pytest.mark.parametrize("fields", [["body"], ["text"], ["body", "text"]])
def test_nothing_can_be_blanked_in_an_export(fields):
    export = LOG.export()
    filled = [position for position, record in enumerate(export[:-1]) if record[fields[0]] is not None]
    assert len(filled) >= 5
    for position in filled:
        blanked = deepcopy(export)
        blanked[position] |= dict.fromkeys(fields)
        assert fails(blanked)


def test_a_revealed_roll_cannot_be_hidden_again():
    export = LOG.export()
    for record in export[:-1]:
        if "\nhidden 1\n" in record["receipt"]:
            record |= {"body": None, "text": None}
    with pytest.raises(AuditError, match=r"\(roll 8\): it reveals the roll, yet the roll's body is missing"):
        checked(export)


def test_an_older_seal_cannot_be_paired_with_a_newer_checkpoint():
    log = Forger()
    log.roll()
    older = log.export()
    log.roll()
    older[-1] |= {"checkpoint": log.checkpoint(), "path": log.path(0)}
    with pytest.raises(AuditError, match="seal was made for another checkpoint"):
        checked(older)


def test_records_cannot_be_borrowed_from_another_roll_or_room():
    borrowed = LOG.shown(ROLLS["open"]) | {"status": "done"}
    borrowed["records"].append(LOG.shown(ROLLS["two-step"])["records"][1])
    with pytest.raises(AuditError, match="record 2: it belongs to another roll"):
        checked(borrowed)
    with pytest.raises(AuditError, match="belongs to another room"):
        checked([LOG.export()[0], *LOG.export("lobby")])
    with pytest.raises(AuditError, match="names another room"):
        checked(LOG.export()[:-1] + LOG.export("lobby")[-1:])


def test_a_rolls_records_keep_their_order():
    shown = LOG.shown(ROLLS["revealed"])
    begun, finished, revealed = shown["records"]
    with pytest.raises(AuditError):
        checked(shown | {"records": [begun, revealed, finished]})


@pytest.mark.parametrize("rounds", [1, 101])
def test_a_roll_may_leave_its_dice_out_but_not_falsify_their_summary(rounds):
    log = Forger()
    omitted = log.shown(log.roll("10d6", rounds=rounds)) | {"results": None, "omitted": "size"}
    assert gaps(omitted) == {"results_omitted": [1]}
    assert fails(omitted | {"summary": omitted["summary"] | {"highest": 7}})


def test_a_failure_names_the_record_the_die_and_its_true_value():
    shown = LOG.shown(ROLLS["plain"])
    face = shown["results"][0]["dice"][2]
    shown["results"][0]["dice"][2] = 7
    with pytest.raises(AuditError) as failure:
        checked(shown)
    assert (
        str(failure.value) == f"roll 1: it shows results[0].dice[2] as 7, but the signed records give {face}"
    )

    export = LOG.export()
    export[2]["body"] = compact(json.loads(export[2]["body"]) | {"max_throws": 9})
    with pytest.raises(AuditError) as failure:
        checked(export)
    assert str(failure.value) == "record 3 (after roll 2): its body: it is not what was signed"
