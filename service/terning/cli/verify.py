"""`terning verify`. A player runs it with no database, so it loads neither Flask nor SQLAlchemy."""

import itertools
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import click
from click.core import ParameterSource

from terning.records.strict_json import ENCODING
from terning.tlog.notes import VerifierKey
from terning.verify import sources
from terning.verify.remote import Address
from terning.verify.report import Report, Verdict

_STDIN = "-"
_LONGEST_KEY = 4096
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def _read_key(_context: click.Context, _parameter: click.Parameter, value: str) -> VerifierKey:
    try:
        if os.path.exists(value):  # noqa: PTH110 (Path.exists raises on a key longer than a file name)
            with Path(value).open(encoding=ENCODING) as file:
                value = file.read(_LONGEST_KEY)
        return VerifierKey.from_pasted(value)
    except (OSError, ValueError) as error:
        raise click.BadParameter(f"it is neither a verifier key nor a file with one: {error}") from None


def _read_token(_context: click.Context, _parameter: click.Parameter, value: str | None) -> str | None:
    if value and not re.fullmatch(r"\s*[!-~]+\s*", value):
        raise click.BadParameter("a token is one word of ASCII")
    return value and value.strip()


@click.command()
@click.argument("source", metavar="FILE|URL")
@click.option(
    "--key",
    required=True,
    callback=_read_key,
    metavar="KEY",
    help="The log's verifier key, or a file that holds it. The server lists it at /v1/log.",
)
@click.option(
    "--since",
    metavar="OLD",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A roll, proof or export that you saved earlier. History must not have changed since.",
)
@click.option(
    "--token",
    envvar="TERNING_TOKEN",
    show_envvar=True,
    callback=_read_token,
    help="A token of the room, or its site key, for a members-only room and for hidden rolls. A link's "
    "#token= serves too. One from the environment is sent only to the server that TERNING_SERVER names.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON, for a program to read.")
def verify(source: str, key: VerifierKey, since: Path | None, token: str | None, as_json: bool) -> None:
    """Check a roll, a proof or a room's export, trusting only the key.

    Give a saved file, - for standard input, or the address of a roll or a room.
    Exits with 0 when all holds, 1 when anything fails or could not be checked, and 2 on misuse.
    """
    try:
        report = _check_url(source, key, since, token) if "://" in source else _check_file(source, key, since)
    except OSError as error:
        hint = " An address starts with https:// or http://." if re.search("/(r|rooms|v1)/", source) else ""
        name = click.format_filename(error.filename or source)
        raise click.UsageError(f"Cannot read {name}: {error.strerror}.{hint}") from None
    except sources.NotComparableError as error:
        raise click.UsageError(f"--{error}") from None  # The message begins with the option's name.
    _print(json.dumps(report.as_json()) if as_json else report.render())
    if report.verdict is not Verdict.VERIFIED:
        sys.exit(1)


def _check_url(url: str, key: VerifierKey, since: Path | None, token: str | None) -> Report:
    try:
        address = Address.parse(url)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="URL") from None
    if token and click.get_current_context().get_parameter_source("token") is ParameterSource.ENVIRONMENT:
        token = address.token or _if_own_server(address, token)
    with _progress_bar(None) as progress:
        return sources.verify_url(address, key=key, since=since, token=token, progress=progress)


def _if_own_server(address: Address, token: str) -> str | None:
    """The environment's token, unless the address may be a stranger's, whose link must not be handed it."""
    own = os.environ.get("TERNING_SERVER", "").strip().rstrip("/")
    if address.base.lower() == own.lower() if own else urlsplit(address.base).hostname in _LOOPBACK:
        return token
    click.echo("TERNING_TOKEN was not sent, since TERNING_SERVER does not name this server.", err=True)
    return None


def _check_file(name: str, key: VerifierKey, since: Path | None) -> Report:
    size = None if name == _STDIN else Path(name).stat().st_size
    with click.open_file(name, "rb") as file, _progress_bar(size) as progress:
        return sources.verify(file, key=key, since=since, progress=progress)


@contextmanager
def _progress_bar(size: int | None) -> Iterator[sources.Progress]:
    """On standard error, if that is a terminal."""
    with click.progressbar(
        itertools.count(),  # Never read. click needs an iterable when the length is unknown.
        length=size or None,
        label="Checking",
        show_pos=not size,
        file=sys.stderr,
        hidden=not sys.stderr.isatty(),
    ) as bar:
        yield bar.update


def _print(text: str) -> None:
    """A player's name must not break the report on a terminal that cannot show it."""
    encoding = sys.stdout.encoding
    click.echo(text.encode(encoding, "backslashreplace").decode(encoding))
