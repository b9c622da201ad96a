"""The Flask application: the API and the pages, put together around one service."""

from collections.abc import Iterable
from urllib.parse import unquote, urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask
from werkzeug.middleware.proxy_fix import ProxyFix

from terning.api import middleware, openapi, problems
from terning.core.service import Service
from terning.feeds.listeners import Listeners
from terning.pages import assets, views
from terning.stats.odds_process import OddsCounter


def create_app(service: Service) -> Flask:
    app = Flask("terning", static_folder=None)
    listeners = Listeners(service.database)
    service.dependents.callback(listeners.close)
    app.extensions.update(terning=service, listeners=listeners, odds=OddsCounter())
    app.url_map.merge_slashes = False  # A redirect would turn some clients' POST into a GET.
    for module in (*openapi.RESOURCES, openapi, views, assets):
        app.register_blueprint(module.blueprint)
    app.register_error_handler(Exception, problems.problem_response)

    settings = service.settings
    wsgi_app = middleware.wrap(app.wsgi_app)
    if settings.trusted_proxies:
        wsgi_app = ProxyFix(wsgi_app, x_for=settings.trusted_proxies, x_proto=1, x_host=1)
    if prefix := unquote(urlsplit(settings.public_url or "").path, "latin-1"):
        wsgi_app = _under_prefix(wsgi_app, prefix)
    app.wsgi_app = wsgi_app  # type: ignore[method-assign,assignment]
    return app


def _under_prefix(wsgi_app: WSGIApplication, prefix: str) -> WSGIApplication:
    """Serve under a path prefix, whether the proxy takes it off or leaves it on."""

    def mounted(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if f"{path}/".startswith(f"{prefix}/"):
            environ["PATH_INFO"] = path.removeprefix(prefix) or "/"
        environ["SCRIPT_NAME"] = prefix
        return wsgi_app(environ, start_response)

    return mounted
