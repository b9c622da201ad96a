"""The `terning` command."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import click

from terning.errors import SetupError, UnavailableError, explain

# By module, each of which is imported only when it is needed: `verify` must load no web framework or
# database, and `serve` must patch the process for gevent before anything opens a socket.
_COMMANDS = {
    "serve": ("serve",),
    "roll": ("roll", "odds"),
    "verify": ("verify",),
    "backup": ("audit", "backup", "restore", "rekey"),
    "keys": ("keys",),
    "operator": ("migrate", "erase", "prune", "openapi"),
}
_MODULES = {
    command: f"terning.cli.{module}" for module, commands in _COMMANDS.items() for command in commands
}


@contextmanager
def loading_modules() -> Iterator[None]:
    """Import quickly. What is imported lives for good, so the collector need never scan it."""
    # NumPy would start a spinning thread for each core, for linear algebra that nothing here uses.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        # The package `terning-client` has only those that need no server.
        return [name for name, module in _MODULES.items() if find_spec(module)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        with loading_modules():
            command: click.Command = getattr(import_module(_MODULES[cmd_name]), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one.
        except (SetupError, UnavailableError, OSError) as error:
            raise click.ClickException(explain(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="terning")
def main() -> None:
    """Dice that nobody has to take on trust. Settings come from TERNING_* environment variables."""
