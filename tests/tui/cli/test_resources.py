"""Commands close their databases."""

import shlex
import sqlite3
import subprocess
import sys

import pytest

from support.cli import run_cli
from support.terminal import TABLESIDE
from tableside.saves.storage.database import CampaignFile

COMMANDS = [
    "new d --game anima",
    "show c",
    "log c",
    "do c next",
    "do c 'roll 1d6' --dice 3",
    "forecast c --runs 1 --cores 1",
    "export c -o c.csv",
    "import d c.json",
    "import c ash.toml --name Twin",
    "check ash.toml",
    "invite c Ana",
    "seats c",
]


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_cli("new", "c", "--game", "randomanime", "--demo")
    run_cli("do", "c", "create Ash from=random", "--seed", "1")
    run_cli("export", "c", "-o", "c.json")
    run_cli("export", "c", "Ash", "-o", "ash.toml")


@pytest.mark.parametrize("command", COMMANDS)
def test_command_with_warnings_as_errors_prints_no_warning(command):
    argv = [sys.executable, "-W", "error", TABLESIDE, *shlex.split(command)]
    result = subprocess.run(argv, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("command", COMMANDS)
def test_command_closes_connections_without_garbage_collection(command, monkeypatch):
    files, initialize = [], CampaignFile.__init__

    def record_file(file, *arguments):
        files.append(file)
        initialize(file, *arguments)

    monkeypatch.setattr(CampaignFile, "__init__", record_file)
    run_cli(*shlex.split(command))
    assert files
    for file in files:
        with pytest.raises(sqlite3.ProgrammingError, match="closed database"):
            file._connection.execute("SELECT 1")
