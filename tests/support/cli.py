"""Runs the command line in the test's process."""

import io
import sqlite3
from contextlib import closing, redirect_stderr, redirect_stdout
from typing import NamedTuple

from tableside.tui.cli import main


class CliOutput(NamedTuple):
    out: str
    err: str


def run_cli(*argv, status=0):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        exit_code = main([str(argument) for argument in argv])
    assert exit_code == status, err.getvalue()
    return CliOutput(out.getvalue(), err.getvalue())


def run_failing_cli(*argv):
    return run_cli(*argv, status=1).err


def read_database_rows(path):
    """Return every table's rows by table name, read directly with sqlite3.

    The log's last column is omitted in format 2, where it is a random token.
    """
    with closing(sqlite3.connect(path)) as connection:
        tables = connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        rows = {name: connection.execute(f"SELECT * FROM {name}").fetchall() for (name,) in tables}
    return rows | {"log": [row[:7] for row in rows["log"]]}
