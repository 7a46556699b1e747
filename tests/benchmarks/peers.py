"""Installs the programs that the benchmarks compare with, each in its own virtual environment."""

import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.measurement import ROOT

RELEASE_COMMIT = "08d543f"
"""Release 0.1.0."""

# d20 would install an old lark over any other; the two apps pin their own Textual.
VERSIONS = {"d20": "1.1.2", "posting": "2.11.1", "harlequin": "2.18.0"}

# d20's lark imports sre_parse, which Python 3.15 removed.
D20_INTERPRETERS = ("python3.14", "python3.13", "python3.12", "python3.11")


def find_interpreter(peer: str) -> str:
    """Return the newest Python on which `peer` runs."""
    if peer != "d20":
        return sys.executable
    for path in filter(None, map(shutil.which, D20_INTERPRETERS)):
        # A pyenv shim is on PATH even when its version is not selected.
        if subprocess.run([path, "--version"], capture_output=True).returncode == 0:
            return path
    sys.exit(f"d20 does not run on Python 3.15. Put one of {', '.join(D20_INTERPRETERS)} on PATH.")


def create_environment(interpreter: str, directory: Path, requirement: str) -> None:
    subprocess.run([interpreter, "-m", "venv", "--clear", directory], check=True)
    subprocess.run([directory / "bin/python", "-m", "pip", "install", "-q", requirement], check=True)


def install_peer(peer: str, executable: str = "python") -> str:
    """Install `peer` in the user's cache directory unless it is there, and return the path of `executable`."""
    requirement, interpreter = f"{peer}=={VERSIONS[peer]}", find_interpreter(peer)
    directory = user_cache_path("tableside-benchmarks") / f"{requirement}-{Path(interpreter).name}"
    if not (directory / "ready").exists():
        create_environment(interpreter, directory, requirement)
        (directory / "ready").touch()
    return str(directory / "bin" / executable)


def install_release(directory: Path) -> str:
    """Install release 0.1.0 from this repository into `directory`, and return the path of its executable."""
    create_environment(sys.executable, directory, f"git+{ROOT.as_uri()}@{RELEASE_COMMIT}")
    return str(directory / "bin/tableside")
