"""What a request knows of its surroundings: the service, its public address, and who is calling."""

from typing import cast
from wsgiref.types import WSGIEnvironment

from flask import current_app, request

from terning.actions.callers import Caller, identify
from terning.api.addresses import payer, root_url
from terning.refusals import UnauthenticatedError
from terning.runtime.service import Service
from terning.words import ENGLISH, LANGUAGES, Language, language_code

_CALLER = "terning.caller"


def service() -> Service:
    return cast(Service, current_app.extensions["terning"])


def public_url() -> str:
    """The address that links start with. It has no slash at the end."""
    return service().settings.public_url or root_url(request.environ)


def caller(*, from_memory: bool = False) -> Caller:
    """The caller that the request's token names. The request costs a point, whatever follows."""
    try:
        token = bearer_token()
    except UnauthenticatedError:
        stranger()
        raise
    return _count(identify(service(), token, payer(request.remote_addr), from_memory=from_memory))


def stranger() -> Caller:
    """A caller with no rights, whatever the request carries, who has paid for the request."""
    anyone = _count(identify(service(), None, payer(request.remote_addr)))
    anyone.meter.check()
    return anyone


def known_caller(environ: WSGIEnvironment) -> Caller | None:
    return environ.get(_CALLER)


def accepted_language() -> Language:
    """The language that `Accept-Language` asks for, or English."""
    # Werkzeug's own best match would pick English for `da-DK,en;q=0.5`.
    wishes = sorted(request.accept_languages, key=lambda wish: -wish[1])
    accepted = (LANGUAGES.get(language_code(tag)) for tag, quality in wishes if quality > 0)
    return next(filter(None, accepted), ENGLISH)


def bearer_token() -> str | None:
    header = request.environ.get("HTTP_AUTHORIZATION")
    if header is None:
        return None
    scheme, _, token = header.strip().partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise UnauthenticatedError("The Authorization header must read `Bearer TOKEN`.")
    return str(token.strip())


def _count(identified: Caller) -> Caller:
    request.environ[_CALLER] = identified
    identified.meter.count_request()
    return identified
