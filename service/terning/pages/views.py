"""The pages' routes. A page reads as a stranger would, so it is the same for everyone."""

from io import BytesIO

import orjson
import segno
from flask import Blueprint, Response, request, url_for
from werkzeug.exceptions import NotFound

from terning.api import problems
from terning.api.context import bearer_token, identify_caller, identify_stranger, public_url, service
from terning.api.present import room_url, share_url
from terning.api.request_values import pay_for_parsing
from terning.core import pricing
from terning.core.access import find_room, playing_as
from terning.core.callers import Caller
from terning.dice.line import setup_title
from terning.pages import assets, links, roll_page
from terning.pages.render import chosen_language, page_language, render

blueprint = Blueprint(
    "pages", __name__, template_folder="templates", static_folder="static", static_url_path="/assets"
)

_SECONDS_PER_QR_CHARACTER = 0.0002


@blueprint.get("/")
def roller() -> Response:
    return _with_setup("roller")


@blueprint.get("/offline")
def offline() -> Response:
    """The roller as the service worker keeps it. Its scripts read the link that it is opened for."""
    language = page_language()
    facts = {"start": links.default_start(language), "offline": True}
    return render("roller", language.text("roller.title"), facts=facts)


@blueprint.get("/service-worker.js")
def service_worker() -> Response:
    return Response(assets.service_worker(), mimetype="text/javascript")


@blueprint.get("/manifest.webmanifest")
def manifest() -> Response:
    chosen = chosen_language()
    described = assets.manifest(page_language(), url_for(".roller", lang=chosen and chosen.code))
    return Response(orjson.dumps(described), mimetype="application/manifest+json")


@blueprint.get("/embed", strict_slashes=False)
def embed() -> Response:
    return _with_setup("embed")


@blueprint.get("/rooms", strict_slashes=False)
def rooms() -> Response:
    return render("rooms", page_language().text("nav.rooms"))


@blueprint.get("/rooms/<room_id>", strict_slashes=False)
def room(room_id: str) -> Response:
    caller, state = identify_stranger(), find_room(service(), room_id)
    return render(
        "room",
        roll_page.room_name(caller, state, page_language()),
        room_url=room_url(state.room.id, public_url()),
        facts={
            "room": state.room.id,
            "members_only": state.members_only,
            "start": links.default_start(page_language()),
        },
    )


@blueprint.get("/r/<roll_id>", strict_slashes=False)
def roll(roll_id: str) -> Response:
    return render("roll", **roll_page.describe(identify_stranger(), roll_id, page_language()))


@blueprint.get("/verify", strict_slashes=False)
def verify() -> Response:
    identify_stranger()
    verifier_key = service().read_head().verifier_key
    return render("verify", page_language().text("verify.title"), verifier_key=verifier_key)


@blueprint.get("/assets/qr.svg")
def qr_code() -> Response:
    """The QR code of a share link, and of nothing else, so that this server vouches for no other address."""
    caller = identify_stranger()
    try:
        setup = links.linked_start(page_language())["setup"]
    except links.BadLinkError:
        raise NotFound from None
    link = share_url(
        public_url(),
        setup["notation"],
        setup["rounds"],
        setup["max_throws"],
        setup.get("faces"),
        setup.get("bands"),
    )
    return _qr_code(caller, link)


@blueprint.get("/rooms/<room_id>/qr.svg")
def room_qr_code(room_id: str) -> Response:
    """The QR code of the room's address or, with a player's bearer token, of that player's link."""
    caller, found = identify_caller(), find_room(service(), room_id).room
    secret = f"#token={bearer_token()}" if playing_as(caller, found) else ""
    return _qr_code(caller, room_url(found.id, public_url()) + secret)


def _qr_code(caller: Caller, link: str) -> Response:
    caller.meter.charge(pricing.of_computing(len(link) * _SECONDS_PER_QR_CHARACTER))
    image = BytesIO()
    try:
        segno.make_qr(link).save(image, kind="svg", light="white", omitsize=True)
    except segno.DataOverflowError:
        raise NotFound from None
    return Response(image.getvalue(), mimetype="image/svg+xml")


@blueprint.errorhandler(Exception)
def error_page(error: Exception) -> Response:
    problem, text = problems.describe(error), page_language().text
    kind = problem.status if problem.status in (404, 410, 429) else 503
    response = render(
        "error",
        text(f"error.{kind}"),
        problem.status,
        description=text(f"error.{kind}.text"),
        facts={"room": kind == 410 and (request.view_args or {}).get("room_id")},
    )
    response.headers.update(problem.headers)
    return response


@blueprint.before_app_request
def unknown_path() -> Response | None:
    """Give a browser a page for an unknown path. Programs, and all paths of the API, get a problem."""
    error = request.routing_exception
    if not isinstance(error, NotFound) or request.path.startswith("/v1/"):
        return None
    wanted = request.accept_mimetypes.best_match((problems.MEDIA_TYPE, "text/html"))
    return error_page(error) if wanted == "text/html" else None


def _with_setup(template: str) -> Response:
    pay_for_parsing(identify_stranger().meter, links.linked_values(), len(request.query_string))
    language = page_language()
    title = language.text("roller.title")
    try:
        start = links.linked_start(language)
    except links.BadLinkError as error:
        start = links.default_start(language) | error.start
        return render(template, title, 400, bad_link=str(error), facts={"start": start})
    if links.linked_values():
        setup = start["setup"]
        named = setup_title(language, setup["notation"], setup["rounds"], setup.get("faces"))
        title = language.text("roller.shared", setup=named)
    return render(template, title, facts={"start": start})
