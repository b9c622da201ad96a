"""`terning verify`. A player runs it with no database, so it loads neither Flask nor SQLAlchemy."""

import itertools
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

import click
from click.core import ParameterSource

from terning.records.strict_json import ENCODING
from terning.tlog.notes import VerifierKey
from terning.verify import sources
from terning.verify.remote import Address
from terning.verify.report import COMMIT_DIGITS, Report, Verdict

_STDIN = "-"
_LONGEST_KEY = 4096
_LONG_HEX = re.compile("[0-9a-fA-F]{20,}")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def _read_key(_context: click.Context, _parameter: click.Parameter, value: str | None) -> VerifierKey | None:
    if value is None:
        return None
    try:
        if os.path.exists(value):  # noqa: PTH110 (Path.exists raises on a key longer than a file name)
            with Path(value).open(encoding=ENCODING) as file:
                value = file.read(_LONGEST_KEY)
        return VerifierKey.from_pasted(value)
    except (OSError, ValueError) as error:
        raise click.BadParameter(f"it is neither a public key nor a file with one: {error}") from None


def _read_commits(
    _context: click.Context, _parameter: click.Parameter, file: IO[str] | None
) -> list[str] | None:
    """Every run of 64 hex digits, so that a list, a column or JSON all serve. Another long run is a slip."""
    if file is None:
        return None
    commits = []
    try:
        for number, line in enumerate(file, 1):
            for run in _LONG_HEX.findall(line):
                if len(run) not in (64, COMMIT_DIGITS):
                    raise click.BadParameter(f"line {number} has {len(run)} hex digits, and a commit has 64")
                commits.append(run)
    except UnicodeDecodeError:
        raise click.BadParameter("it is not text in UTF-8; save it so") from None
    if not commits:
        raise click.BadParameter("it holds no commit, which is 64 hex digits, as text in UTF-8")
    return commits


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
    help="The log's public key, or a file that holds it. The server lists it at /v1/log.",
)
@click.option(
    "--since",
    metavar="OLD",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A roll, proof or export that you saved earlier. History must not have changed since.",
)
@click.option(
    "--since-key",
    callback=_read_key,
    metavar="KEY",
    help="The key that the log had when OLD was saved, if it has changed since.",
)
@click.option(
    "--commits",
    type=click.File(encoding=ENCODING),
    callback=_read_commits,
    metavar="FILE",
    help="Your own commits, one to a line. The report lists the finished rolls that hold none of them.",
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
def verify(source: str, token: str | None, as_json: bool, **options: Any) -> None:
    """Check a roll, a proof or a room's export, trusting only the key.

    Give a saved file, - for standard input, or the address of a roll or a room.
    Exits with 0 when all holds, 1 when anything fails or could not be checked, and 2 on misuse.
    """
    if options["since_key"] and not options["since"]:
        raise click.UsageError("--since-key is the key of the file that --since names.")
    try:
        report = _check_url(source, token, **options) if "://" in source else _check_file(source, **options)
    except OSError as error:
        hint = " An address starts with https:// or http://." if re.search("/(r|rooms|v1)/", source) else ""
        name = click.format_filename(error.filename or source)
        raise click.UsageError(f"Cannot read {name}: {error.strerror}.{hint}") from None
    except sources.NotComparableError as error:
        raise click.UsageError(f"--{error}") from None  # The message begins with the option's name.
    _print(json.dumps(report.as_json()) if as_json else report.render())
    if re.fullmatch("the earlier file: .* not signed with this key", report.reason or ""):
        click.echo("If the log's key has changed since, give the one that it had with --since-key.", err=True)
    if report.verdict is not Verdict.VERIFIED:
        sys.exit(1)


def _check_url(url: str, token: str | None, **options: Any) -> Report:
    try:
        address = Address.parse(url)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="URL") from None
    if token and click.get_current_context().get_parameter_source("token") is ParameterSource.ENVIRONMENT:
        token = address.token or _if_own_server(address, token)
    with _progress_bar(None) as progress:
        return sources.verify_url(address, token=token, progress=progress, **options)


def _if_own_server(address: Address, token: str) -> str | None:
    """The environment's token, unless the address may be a stranger's, whose link must not be handed it."""
    own = os.environ.get("TERNING_SERVER", "").strip().rstrip("/")
    if address.base.lower() == own.lower() if own else urlsplit(address.base).hostname in _LOOPBACK:
        return token
    click.echo("TERNING_TOKEN was not sent, since TERNING_SERVER does not name this server.", err=True)
    return None


def _check_file(name: str, **options: Any) -> Report:
    size = None if name == _STDIN else Path(name).stat().st_size
    with click.open_file(name, "rb") as file, _progress_bar(size) as progress:
        return sources.verify(file, progress=progress, **options)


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
