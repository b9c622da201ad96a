"""What every page has: its language, the facts that its scripts need, and its security headers."""

from functools import partial
from importlib.resources import files
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from flask import Response, render_template, request, url_for

from terning.api.context import accepted_language, public_url, service
from terning.dice.bands import MAX_BAND_NAME, MAX_BANDS
from terning.dice.limits import MAX_DICE_PER_ROLL
from terning.dice.line import written
from terning.pages.links import RANGES
from terning.pages.roll_page import face_of, look_of, sides_of
from terning.records.fields import MAX_FACE_NAME, MAX_FACES
from terning.words import LANGUAGES, Language, language_code

_POLICY = (
    "default-src 'none'; script-src {us}; style-src {us}; img-src {us} data:; connect-src {us}; "
    "frame-src {us}; manifest-src {us}; worker-src {us}; base-uri 'none'; form-action 'none'"
)
# The areas of the translations that the scripts use.
_AREAS = ("pages", "notation", "checking")
# Browsers fetch a linked icon again when the address changes, and rolling on the device must send nothing.
_ICON = "data:image/svg+xml," + quote((files("terning.pages") / "static/icon.svg").read_bytes())
# A frame around any other page could trick a game master into a click.
_FRAMABLE = ("pages.embed", "pages.roll")


def chosen_language() -> Language | None:
    """The language that the address asks for."""
    return LANGUAGES.get(language_code(request.args.get("lang", "")))


def page_language() -> Language:
    return chosen_language() or accepted_language()


def render(template: str, title: str, status: int = 200, **values: Any) -> Response:
    """Render a page in the visitor's language. `facts` among the values goes to its scripts."""
    language, compact = page_language(), _is_compact()
    page = {
        "root": request.script_root,
        "publicUrl": public_url(),
        "language": language.code,
        "languageChosen": chosen_language() is not None,
        "compact": compact,
        "keysRequired": service().settings.keys_required,
        "texts": {key: text for area in _AREAS for key, text in language.catalogues[area].items()},
        "ranges": RANGES,
        "limits": {
            "dice": MAX_DICE_PER_ROLL,
            "faces": MAX_FACES,
            "faceLength": MAX_FACE_NAME,
            "bands": MAX_BANDS,
            "bandLength": MAX_BAND_NAME,
        },
        **values.pop("facts", {}),
    }
    html = render_template(
        f"pages/{template}.html",
        title=title,
        status=status,
        page=page,
        compact=compact,
        language=language.code,
        languages=[(each.code, each.name, _address_in(each.code)) for each in LANGUAGES.values()],
        t=language.text,
        number=language.number,
        written=partial(written, language),
        asset=lambda name: url_for("pages.static", filename=name),
        look_of=partial(look_of, language),
        face_of=face_of,
        sides_of=sides_of,
        tab_icon=_ICON,
        link=_link,
        **values,
    )
    headers = {
        "Content-Security-Policy": _policy(),
        "Content-Language": language.code,
        # A room's address is all that it takes to read the room.
        "Referrer-Policy": "no-referrer",
    }
    return Response(html, status, headers)


def _policy() -> str:
    # In a sandboxed frame, WebKit matches 'self' with nothing, so the origin is named beside it.
    address = urlsplit(public_url())
    origin = quote(f"{address.scheme}://{address.netloc}", safe=":/[]")
    framing = "" if request.endpoint in _FRAMABLE else "; frame-ancestors 'none'"
    return _POLICY.format(us=f"'self' {origin}") + framing


def _is_compact() -> bool:
    """Whether the page is framed, and so leaves out its links to those that refuse to be."""
    # Browsers say that a request is for a frame only over HTTPS, so the embed's own links say it too.
    in_frame = request.headers.get("Sec-Fetch-Dest") == "iframe" or "compact" in request.args
    return request.endpoint == "pages.embed" or (request.endpoint in _FRAMABLE and in_frame)


def _link(endpoint: str, **values: Any) -> str:
    """The address of a page. With no cookies, it is the links that carry a choice of language."""
    chosen = chosen_language()
    compact = (request.args.get("compact") or 1) if endpoint == "roll" and _is_compact() else None
    return url_for(f"pages.{endpoint}", **values, lang=chosen and chosen.code, compact=compact)


def _address_in(code: str) -> str:
    return f"?{urlencode(request.args.to_dict(flat=False) | {'lang': [code]}, doseq=True)}"
