"""Files for browsers and `npm install`: the JavaScript client, and what makes the roller an installed app."""

import gzip
import hashlib
import io
import tarfile
from functools import cache
from pathlib import Path
from typing import Any

import orjson
from flask import Blueprint, Response, abort, request, send_file, url_for

from terning.api.context import public_url, service
from terning.words import LANGUAGES, Language

blueprint = Blueprint("client", __name__, url_prefix="/client")

# A wheel holds the package here. In a checkout it lies beside the service.
_IN_WHEEL = Path(__file__).with_name("client")
_CLIENT = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3] / "clients/js"

_PAGES = Path(__file__).parent
_STATIC = _PAGES / "static"


def _names(pattern: str) -> list[str]:
    return sorted(path.relative_to(_CLIENT).as_posix() for path in _CLIENT.rglob(pattern))


_MODULES = _names("*.js")


@blueprint.get("/<path:name>")
def module(name: str) -> Response:
    if name not in _MODULES:
        abort(404)
    return send_file(_CLIENT / name, mimetype="text/javascript")


@blueprint.get("/terning-client.tgz")
def package() -> Response:
    response = Response(_tarball(), mimetype="application/gzip", headers={"Cache-Control": "no-cache"})
    response.add_etag()
    response.make_conditional(request)
    return response


@cache
def _tarball() -> bytes:
    """The client's package, with no times in it: npm keeps its hash, so all nodes must give the same."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name in ("package.json", *_MODULES, *_names("*.d.ts")):
            content = (_CLIENT / name).read_bytes()
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return gzip.compress(archive.getvalue(), mtime=0)


def manifest(language: Language, start_url: str) -> dict[str, Any]:
    icons = {"icon.svg": "any", "icon-192.png": "192x192", "icon-512.png": "512x512"}
    return {
        "id": f"{request.script_root}/",
        "name": "Terning",
        "description": language.text("site.description"),
        "lang": language.code,
        "start_url": start_url,
        "display": "standalone",
        "theme_color": "#0e4132",
        "background_color": "#f5f1e8",
        "icons": [{"src": url_for("pages.static", filename=name), "sizes": icons[name]} for name in icons],
    }


def service_worker() -> bytes:
    """The worker's script. It changes with anything that it keeps, so that a browser installs it afresh."""
    root = request.script_root
    pages = [url_for("pages.offline", lang=code) for code in (None, *LANGUAGES)]
    kept = {
        "root": root,
        "version": f"{_digest()} {public_url()} {service().settings.keys_required}",
        "addresses": [*pages, *(root + path for path in _files())],
    }
    return b"const KEPT = %b;\n%b" % (orjson.dumps(kept), (_STATIC / "service-worker.js").read_bytes())


@cache
def _files() -> dict[str, Path]:
    """The files that the roller may load, by their address."""
    wanted = [
        ("/assets", _STATIC, ("scripts/**/*.js", "styles/*.css", "icon*")),
        ("/client", _CLIENT, ("**/*.js",)),
    ]
    return {
        f"{prefix}/{path.relative_to(folder).as_posix()}": path
        for prefix, folder, patterns in wanted
        for pattern in patterns
        for path in sorted(folder.glob(pattern))
    }


@cache
def _digest() -> str:
    digest = hashlib.sha256(orjson.dumps([language.texts for language in LANGUAGES.values()]))
    for path in (
        *_files().values(),
        *sorted(_PAGES.glob("templates/**/*.html")),
        *sorted(_PAGES.glob("*.py")),
    ):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
