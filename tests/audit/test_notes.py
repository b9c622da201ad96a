"""Signed notes and their keys."""

import pytest

from terning.records.kinds.rooms import RestoreBody
from terning.tlog.errors import AuditError
from terning.tlog.notes import SigningKey, VerifierKey
from tests.audit.forger import KEY, SIGNER

NOTE = SIGNER.sign("first line\nsecond line\n")


def test_keys_survive_their_text_form():
    assert VerifierKey.decode(KEY.encode()).open(SigningKey.decode(SIGNER.encode()).sign("a\n")) == "a\n"


def test_no_character_of_a_key_or_a_note_can_change():
    for text, read in ((KEY.encode(), VerifierKey.decode), (NOTE, KEY.open)):
        for position, character in enumerate(text):
            with pytest.raises(AuditError):
                read(text[:position] + ("b" if character == "a" else "a") + text[position + 1 :])


def test_a_witness_may_add_its_signature_but_nobody_may_add_other_lines():
    witness = SigningKey.generate("witness.example").sign(KEY.open(NOTE)).splitlines(keepends=True)[-1]
    assert KEY.open(NOTE + witness) == "first line\nsecond line\n"
    with pytest.raises(AuditError, match="not a signed note"):
        KEY.open(NOTE + "third line\n")


def test_another_key_of_the_same_name_is_not_accepted():
    with pytest.raises(AuditError, match="not signed with this key"):
        SigningKey.generate(KEY.name).verifier.open(NOTE)


def test_a_body_that_holds_a_note_is_still_ascii():
    assert RestoreBody("now", "— log").encode() == '{"time":"now","lost_checkpoint":"\\u2014 log"}'
