"""Choosing the language of a page."""

from flask import request

from terning.api.context import accepted_language
from terning.words import LANGUAGES, Language, language_code


def chosen_language() -> Language | None:
    """The language that the address asks for."""
    return LANGUAGES.get(language_code(request.args.get("lang", "")))


def page_language() -> Language:
    return chosen_language() or accepted_language()
