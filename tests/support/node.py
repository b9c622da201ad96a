"""A Terning installation: a data folder, its settings, and the real `terning` command run on them."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.client import Client
from tests.support.programs import children, eventually, skip_if_quick

TERNING = (sys.executable, "-m", "terning")


class Installation:
    """Settings come without their prefix: `Node(folder, access="keys")`. The rate limit is off unless set."""

    def __init__(self, folder, database_url=None, **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data_dir = settings.get("data_dir", self.folder / "data")
        self.settings = {
            "data_dir": self.data_dir,
            "database_url": database_url,
            "rate_limit": "off",
            **settings,
        }
        self.url = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def variables(self):
        ours = {
            f"TERNING_{name.upper()}": str(value)
            for name, value in self.settings.items()
            if value is not None
        }
        others = {name: value for name, value in os.environ.items() if not name.startswith("TERNING_")}
        return others | ours | {"no_proxy": "*"}

    @property
    def database_url(self):
        return self.settings["database_url"] or f"sqlite:///{self.data_dir / 'terning.db'}"

    @property
    def shared(self):
        """What another node needs in order to serve the same log: `make_node(**node.shared)`."""
        key_file = self.settings.get("signing_key_file") or self.data_dir / "signing.key"
        return {"database_url": self.database_url, "signing_key_file": key_file}

    @property
    def client(self):
        return Client(self.url)

    @property
    def key(self):
        """The verifier key."""
        return self.client.read("/v1/log")["keys"][0]

    def new_site(self, name="site"):
        """A client with a new site key."""
        return self.client.with_token(self.run("keys", "create", name).stdout.strip())

    def refusal(self, *arguments):
        """The one line with which a command must fail. Progress may come before it."""
        done = self.run(*arguments, check=False)
        *progress, line = done.stderr.splitlines() or [""]
        assert (done.returncode, line[:7]) == (1, "Error: "), done.stderr
        assert set(progress) <= {"Loading", "Checking", "Signing"}, done.stderr
        return line


class Node(Installation):
    """An installation whose server and commands are processes of their own."""

    def __init__(self, folder, database_url=None, *, command=TERNING, **settings):
        super().__init__(folder, database_url, **settings)
        self.command = command
        self.process = None
        self._log = self.folder / "server.log"

    @property
    def environment(self):
        # Cached bytecode saves each process a third of a second.
        return self.variables | {"TMPDIR": str(self.folder), "PYTHONDONTWRITEBYTECODE": ""}

    @property
    def port(self):
        return urlsplit(self.url).port

    @property
    def log(self):
        return self._log.read_text()

    def run(self, *arguments, check=True, **options):
        done = subprocess.run(
            [*self.command, *map(str, arguments)],
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=300,
            **options,
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def start(self, workers=2, port=0, **options):
        self.launch(workers, port, **options)
        return self.wait_until_ready()

    def launch(self, workers=2, port=0, **options):
        skip_if_quick("a server")
        self._log.touch()
        self._log_start = len(self.log)
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", "--port", str(port), "--workers", str(workers)],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )

    def wait_until_ready(self):
        def address():
            assert self.process.poll() is None, self.log
            return re.search(r"listening at (http://[\d.:]+)", self.log[self._log_start :])

        self.url = eventually(address, "the server to listen")[1]
        assert self.client.get("/healthz").ok
        return self

    def workers(self):
        return children(self.process.pid)

    def signal_all(self, number):
        """Signal the master and its workers, which are a process group of their own."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self):
        self.signal_all(signal.SIGKILL)
        self.process.wait()
        self.process = None

    def stop(self):
        if self.process:
            self.signal_all(signal.SIGCONT)
            self.process.terminate()
            try:
                self.process.wait(60)
            finally:
                self.kill()
