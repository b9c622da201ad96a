"""What a notation means and what its odds are. Nothing here rolls."""

from typing import Any

from flask import Blueprint, Response

from terning import dice
from terning.api import inputs, outputs
from terning.api.context import accepted_language, odds_counter, public_url
from terning.api.operations import get
from terning.api.present import if_it_opens, if_set, share_url
from terning.api.problems import remark_json
from terning.api.responses import json_response
from terning.core.callers import Caller
from terning.dice import Notation
from terning.dice.bands import Band
from terning.stats import odds

blueprint = Blueprint("setups", __name__, url_prefix="/v1")


@get(blueprint, "/setup", schema=inputs.ExplainedSetupQuery, response=outputs.Setup)
def get_setup(
    caller: Caller,
    notation: Notation,
    rounds: int,
    max_throws: int | None = None,
    faces: list[str] | None = None,
    bands: list[Band] | None = None,
    explain: str | None = None,
) -> Response:
    """Read a share link's query"""
    if bands:
        odds.check_coverage(odds_counter(), caller, notation, bands)
    return json_response(
        {
            "notation": notation.canonical,
            "rounds": rounds,
            "max_throws": max_throws,
            "min": notation.min,
            "max": notation.max,
            "terms": [term.as_json() for term in notation.terms],
            "notices": _notices_json(notation),
            "share_url": if_it_opens(
                share_url(public_url(), notation.canonical, rounds, max_throws, faces, bands)
            ),
            **if_set(
                secret=notation.secret,
                faces=faces,
                bands=bands,
                explanation=explain and dice.explain(notation, explain),
            ),
        }
    )


@get(blueprint, "/odds", schema=inputs.NotationQuery, response=outputs.Odds)
def get_odds(caller: Caller, notation: Notation, bands: list[Band] | None = None) -> Response:
    """Get the exact odds

    They are counted, never simulated. Odds that would take too long to count are refused at once,
    and those dice can still be rolled.
    """
    return json_response(
        odds.get_odds(odds_counter(), caller, notation, bands, notices=_notices_json(notation))
    )


def _notices_json(notation: Notation) -> list[dict[str, Any]]:
    return [remark_json(notice, accepted_language()) for notice in notation.notices]
