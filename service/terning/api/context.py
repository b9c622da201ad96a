"""What a request knows of its surroundings: the service, both ends' addresses, and who is calling."""

import ipaddress
import re
from functools import lru_cache
from typing import cast
from urllib.parse import quote
from wsgiref.types import WSGIEnvironment

from flask import current_app, request

from terning.core.callers import Caller, identify
from terning.core.service import Service
from terning.errors import UnauthenticatedError
from terning.feeds.listeners import Listeners
from terning.stats.odds_process import OddsCounter
from terning.words import ENGLISH, LANGUAGES, Language, language_code

_CALLER = "terning.caller"

# Wider than Werkzeug's rule, which refuses the underscore in a container's name.
_HOST = re.compile(r"([\w.-]+|\[[0-9a-f:.]+\])(:[0-9]{1,5})?", re.ASCII | re.IGNORECASE)
_WITH_PORT = re.compile(r"\[(.+)\](?::[0-9]+)?|([0-9.]+):[0-9]+")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def service() -> Service:
    return cast(Service, current_app.extensions["terning"])


def listeners() -> Listeners:
    return cast(Listeners, current_app.extensions["listeners"])


def odds_counter() -> OddsCounter:
    return cast(OddsCounter, current_app.extensions["odds"])


def public_url() -> str:
    """The address that links start with. It has no slash at the end."""
    return service().settings.public_url or root_url(request.environ)


def identify_caller(*, cached: bool = False) -> Caller:
    """The caller that the request's token names. The request costs a point, whatever follows."""
    try:
        token = bearer_token()
    except UnauthenticatedError:
        identify_stranger()
        raise
    caller = request.environ[_CALLER] = identify(service(), token, payer(request.remote_addr), cached=cached)
    return caller


def identify_stranger() -> Caller:
    """A caller with no rights, whatever the request carries, who has paid for the request."""
    caller = request.environ[_CALLER] = identify(service(), None, payer(request.remote_addr))
    caller.meter.charge()
    return caller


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


def root_url(environ: WSGIEnvironment) -> str:
    """The address of the service as this request names it, with no slash at the end."""
    host = environ.get("HTTP_HOST", "")
    if not _HOST.fullmatch(host):
        name = environ["SERVER_NAME"]
        host = f"{f'[{name}]' if ':' in name else name}:{environ['SERVER_PORT']}"
        host = host if _HOST.fullmatch(host) else "localhost"  # A proxy's header can set those two as well.
    scheme = "https" if environ["wsgi.url_scheme"].lower() in ("https", "wss") else "http"
    prefix = quote(environ.get("SCRIPT_NAME", ""), encoding="latin-1").rstrip("/")
    return f"{scheme}://{host.lower().removesuffix(_DEFAULT_PORTS[scheme])}{prefix}"


@lru_cache(maxsize=4096)
def payer(address: str | None) -> str:
    """Whose quota a client's address counts against. Some proxies forward it with a port."""
    with_port = _WITH_PORT.fullmatch(address or "")
    try:
        parsed = ipaddress.ip_address(with_port[1] or with_port[2] if with_port else address or "")
    except ValueError:
        return "unknown"
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    # One subscriber has a whole IPv6 /64 to pick addresses from.
    return str(parsed.ipv4_mapped or ipaddress.IPv6Address(int(parsed) >> 64 << 64))
