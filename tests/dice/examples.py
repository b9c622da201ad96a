"""The published examples in tests/data, and the settings that make property tests repeatable."""

import json
from pathlib import Path

from hypothesis import HealthCheck, settings

from terning.words import ENGLISH

_DATA = Path(__file__).parents[1] / "data"
_CASES = json.loads((_DATA / "notation-cases.json").read_bytes())

ACCEPTED = [case for case in _CASES if "refuse" not in case]
REFUSED = [case for case in _CASES if "refuse" in case]
TYPED = json.loads((_DATA / "typed-cases.json").read_bytes())
VECTORS = json.loads((_DATA / "dice-vectors.json").read_bytes())

# `check_text` fails on a notice that is not here.
NOTICES = {
    *(
        "count_or_total",
        "count_at_edge",
        "strict_comparison",
        "bare_reroll",
        "flat_die",
        "rounds_or_multiply",
    ),
    *("other_die_letter", "die_or_drop", "keeps_all", "dice_as_target", "words_as_label", "trailing_rule"),
    *("each_die_or_total", "modifiers_run_together", "plus_or_space"),
}
CODES = {
    key.removeprefix("notation.") for key in ENGLISH.catalogues["notation"] if key.startswith("notation.")
}


def case_id(case):
    return ascii(case["notation"][:30])


def examples(count):
    return settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
