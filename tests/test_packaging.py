"""Installed outside the checkout, the app runs and has all its files."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import msgspec
import pytest

from support.terminal import Terminal

ROOT = Path(__file__).parents[1]


def run_process(*argv, cwd=None):
    return subprocess.run([*map(str, argv)], cwd=cwd, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A git repository of the current sources, without a stale build directory."""
    directory = tmp_path_factory.mktemp("checkout")
    for name in ("tui", "saves", "rules"):
        shutil.copytree(ROOT / name, directory / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, directory)
    run_process("git", "init", "-q", cwd=directory)
    run_process("git", "add", ".", cwd=directory)
    run_process(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "All", cwd=directory
    )
    return directory


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_package_runs_the_demo(checkout, source, tmp_path):
    pip = (sys.executable, "-m", "pip")
    offline_flags = ("-q", "--no-index", "--no-deps", "--no-build-isolation")
    requirement = f"git+{checkout.as_uri()}"
    if source == "wheel":
        run_process(*pip, "wheel", *offline_flags, "-w", tmp_path, checkout)
        (requirement,) = tmp_path.glob("*.whl")
        sources = run_process("git", "ls-files", "tui", "saves", "rules", cwd=checkout).split()
        assert {f"tableside/{name}" for name in sources} <= set(zipfile.ZipFile(requirement).namelist())
    target = tmp_path / "installed"
    run_process(*pip, "install", *offline_flags, "--no-compile", "--target", target, requirement)
    # Without `site`, the editable install of the checkout is not importable.
    environment = {"PYTHONPATH": f"{target}:{Path(msgspec.__file__).parents[1]}"}
    with Terminal(sys.executable, "-S", target / "bin/tableside", "demo", env=environment, cwd=tmp_path) as terminal:
        terminal.wait_for("Kaede's turn")
        terminal.send("a")
        terminal.wait_for("hit 97%")
