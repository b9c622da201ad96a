"""Finding the outside programs that some tests need, and waiting for them."""

import shutil
import socket
import subprocess
import time

import pytest

is_quick_run = False


def skip_if_quick(program):
    if is_quick_run:
        pytest.skip(f"--quick does not start {program}")


def require(program, debian_package, search_path=None):
    """The program's path. Without it the test is skipped, which CI counts as a failure."""
    skip_if_quick(program)
    found = shutil.which(program, path=search_path)
    if not found:
        pytest.skip(f"{program} is missing: apt-get install {debian_package}")
    return found


def children(pid):
    listed = subprocess.run([require("pgrep", "procps"), "-P", str(pid)], capture_output=True)
    return [int(child) for child in listed.stdout.split()]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def eventually(condition, what, seconds=60):
    """Wait until `condition()` is true, and return its value. The limit only ends a hopeless wait."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return value
