"""The app, on a pty, while another program overwrites or deletes its campaign file."""

import os
from shutil import copyfile

import pytest

from support.cli import run_cli
from support.terminal import TABLESIDE, Terminal
from tableside.saves.storage import backups

PATH, OTHER = "c.tableside", "other.tableside"


@pytest.fixture
def terminal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_cli("new", PATH, "--game", "randomanime", "--demo")
    copyfile(PATH, OTHER)
    with Terminal(TABLESIDE, PATH, size=(120, 40)) as terminal:
        terminal.wait_for("1 Party")
        terminal.send(":note precious\r")
        terminal.wait_for("• precious")
        yield terminal


def test_overwrite_with_older_copy_leaves_file_and_backup_valid(terminal):
    terminal.send(":add Troll\r")
    terminal.wait_for("• Troll")
    copyfile(OTHER, PATH)
    terminal.wait_for("reloaded")
    terminal.send("nq")
    assert terminal.wait_for_exit() == 0
    run_cli("do", OTHER, "next")
    for path in (PATH, backups.restore_backup(backups.list_backups()[0])):
        assert run_cli("show", path) == run_cli("show", OTHER)


def test_overwrite_with_diverged_copy_shows_its_log_and_keeps_typed_text(terminal):
    run_cli("do", OTHER, "note diverged")
    terminal.send(":note half typed")
    terminal.wait_for("half typed")
    copyfile(OTHER, PATH)
    terminal.wait_for("reloaded")
    terminal.send("\r")
    terminal.wait_for("• half typed")
    assert "• diverged" in terminal.text and "precious" not in terminal.text


def test_replacement_by_another_game_shows_that_game(terminal):
    run_cli("new", "anima.tableside", "--game", "anima", "--demo", "--name", "Gaia")
    os.replace("anima.tableside", PATH)
    terminal.wait_for("Gaia")
    terminal.send(":note after\rq")
    assert terminal.wait_for_exit() == 0
    assert "after" in run_cli("log", PATH).out


@pytest.mark.parametrize("quit_key", ["q", "\x11"], ids=["q", "ctrl+q"])
def test_quit_after_deletion_saves_under_a_new_name(terminal, quit_key):
    os.remove(PATH)
    terminal.wait_for("Press q to save")
    terminal.send(quit_key)
    terminal.wait_for("Leave without saving")
    terminal.send("\r")
    terminal.wait_for("Save as")
    terminal.send("\x15new.tableside\r")
    assert terminal.wait_for_exit() == 0
    assert "precious" in run_cli("log", "new.tableside").out


def test_save_as_after_deletion_continues_in_the_new_file(terminal):
    os.remove(PATH)
    terminal.send("q2")
    terminal.wait_for("Save as")
    terminal.send("\r:note later\rq")
    assert terminal.wait_for_exit() == 0
    log = run_cli("log", PATH).out
    assert "precious" in log and "later" in log
