"""An entry is written in version 2, or in the highest that its kind, fields or notation declare."""

from dataclasses import dataclass, replace
from typing import Annotated

import pytest

from terning import dice
from terning.records.entries import NO_ENTRY, Entry
from terning.records.fields import FieldRule
from terning.records.kinds.rolls import RevealBody, RollBody, RollSettings
from terning.records.signed_records import make_entry
from terning.records.texts import RollText
from tests.audit.forger import KEY, ROOM, TIME

ROLL = RollBody("id", TIME, RollSettings("owner", "3d6", 1, False, None, None, 1, [], None), "", [], "")
NewField = Annotated[str, FieldRule("text", bool, version=3)]


class NewKind(RevealBody):
    kind_version = 3


@dataclass(frozen=True)
class WithNewField(RevealBody):
    colour: NewField


def entry_for(body, text=None):
    return make_entry(KEY.name, 0, ROOM, NO_ENTRY, body, seq=1, text=text)[0]


@pytest.mark.parametrize("body", [ROLL, RevealBody("id", TIME)])
def test_what_version_1_could_hold_is_written_in_version_2(body):
    entry = entry_for(body, RollText.salted("Bo", None, None, None))
    assert entry.encode().startswith("terning-entry/v2\n")
    assert entry.encode().endswith(f"\nref {NO_ENTRY}\n")
    assert Entry.decode(entry.encode()) == entry


@pytest.mark.parametrize("body", [NewKind("id", TIME), WithNewField("id", TIME, "red")])
def test_a_kind_or_a_field_raises_the_version(body):
    assert entry_for(body).encode().startswith("terning-entry/v3\n")


def test_bands_raise_the_version():
    bands = [{"max": 9, "name": "Low"}, {"min": 10, "name": "High"}]
    assert entry_for(ROLL, RollText.salted(None, None, None, bands)).version == 3


def test_notation_raises_the_version(monkeypatch):
    later = replace(dice.parse("3d6"), _syntax_version=3)
    monkeypatch.setattr(RollSettings, "parsed", later)
    assert entry_for(ROLL).version == 3
