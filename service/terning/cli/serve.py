"""`terning serve`."""

import os
import shutil
import tempfile

import click

from terning.cli import loading_modules

# Workers keep their metrics in mapped files. On a full disk, a write to one would kill the process.
_IN_MEMORY = "/dev/shm"


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port."
)
@click.option(
    "--workers", type=click.IntRange(1, 64), help="Processes to serve with.  [default: one a core, up to 4]"
)
def serve(host: str, port: int, workers: int | None) -> None:
    """Migrate the database, then serve the API and the pages.

    With no settings, this makes an SQLite database and a signing key in ./terning-data.
    """
    # The imports come late: gevent's patch and the metrics folder only affect what is imported after them.
    from gevent import monkey

    monkey.patch_all()
    from terning.settings import Settings

    settings, master_pid = Settings.from_environment(), os.getpid()
    counters = _make_metrics_folder() if settings.metrics_token else None
    if counters:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = counters
    try:
        with loading_modules():
            from terning.server import master

        master.serve(settings, host, port, workers or min(4, os.cpu_count() or 1))
    finally:
        if counters and os.getpid() == master_pid:  # Workers leave through here too.
            shutil.rmtree(counters, ignore_errors=True)


def _make_metrics_folder() -> str:
    has_room = os.access(_IN_MEMORY, os.W_OK) and shutil.disk_usage(_IN_MEMORY).free > 10_000_000
    return tempfile.mkdtemp(prefix="terning-metrics-", dir=_IN_MEMORY if has_room else None)
