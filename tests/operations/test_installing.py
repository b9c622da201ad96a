"""Installed outside the checkout, from the files that the Dockerfile copies, with no package index."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.programs import require

ROOT = Path(__file__).parents[2]
OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index", "--quiet", "--disable-pip-version-check")


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", *arguments, *OFFLINE], check=True)


@pytest.fixture
def source(tmp_path):
    copy = tmp_path / "source"
    copy.mkdir()
    for sources in re.findall(r"^COPY (.+) \S+$", (ROOT / "Dockerfile").read_text(), re.M):
        for name in [*sources.split(), ".gitignore"]:
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, copy / name)
    return copy


def wheel(source):
    pip("wheel", source, "--wheel-dir", source.parent)
    return next(source.parent.glob("terning-*.whl"))


def git_url(source):
    git = [require("git", "git"), "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_package_migrates_and_rolls(package, source, tmp_path, make_node, monkeypatch):
    site = tmp_path / "site"
    pip("install", package(source), "--target", site)
    shutil.rmtree(source)
    monkeypatch.setenv("PYTHONPATH", str(site))
    where = "import terning as a, terning_migrations as b; print(a.__file__, b.__file__)"
    files = subprocess.run([sys.executable, "-c", where], capture_output=True, text=True).stdout.split()
    assert [Path(file).parents[1] for file in files] == [site, site]

    api = make_node(command=[site / "bin/terning"]).start(workers=1).client
    roll = api.roll()
    assert all(api.get(page).ok for page in (roll["url"], roll["share_url"], "/docs", "/assets/icon.svg"))
    assert all(api.get(f"/client/{name}").ok for name in ("terning.js", "dice/roller.js"))


@pytest.mark.slow
def test_the_python_client_hides_no_command_of_a_checkout(tmp_path):
    pip("install", ROOT / "clients/python", "--target", tmp_path)
    # Ahead of the service on the path, as site-packages is of an editable install.
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([tmp_path / "bin/terning", "serve", "--help"], env=environment, check=True)


@pytest.mark.parametrize(("has_venv", "advice"), [(False, "PYTHON=python3.11"), (True, "Remove .venv")])
def test_make_says_at_once_that_python_is_too_old_and_leaves_nothing(tmp_path, has_venv, advice):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 9, 2)")
    if has_venv:
        (tmp_path / ".venv/bin").mkdir(parents=True)
        (tmp_path / ".venv/bin/pip").touch()
        (tmp_path / ".venv/bin/python").symlink_to(sys.executable)
    before = set(tmp_path.rglob("*"))
    done = subprocess.run(
        [require("make", "make"), "-C", tmp_path, "serve", f"PYTHON={sys.executable}"],
        env={"PYTHONPATH": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode
    assert "needs Python 3.11" in done.stderr
    assert advice in done.stderr
    assert set(tmp_path.rglob("*")) == before
