"""The pragmas and syncs that make a write survive a power cut."""

import os
from pathlib import Path

import pytest

from support.cli import run_cli
from tableside.saves.session import campaign_management
from tableside.saves.session.campaign_session import Session
from tableside.saves.storage import campaign_directory
from tableside.saves.storage.atomic_write import write_text

SYNCHRONOUS_EXTRA = 3


@pytest.fixture
def synced_inodes(monkeypatch):
    """The inode of each fsync, and "rename" for each rename, in order."""
    calls, fsync, replace = [], os.fsync, os.replace
    monkeypatch.setattr(os, "fsync", lambda descriptor: (calls.append(os.fstat(descriptor).st_ino), fsync(descriptor)))
    monkeypatch.setattr(os, "replace", lambda *paths: (calls.append("rename"), replace(*paths)))
    return calls


def test_connection_opened_or_reopened_syncs_journal_removal():
    run_cli("new", "c", "--game", "anima")
    with Session.open("c") as session:
        for _ in range(2):
            assert session.file.fetch_value("PRAGMA synchronous") == SYNCHRONOUS_EXTRA
            assert session.file.fetch_value("PRAGMA fullfsync") == 1
            run_cli("do", "c", "note causes a reopen")


@pytest.mark.parametrize(
    "write_file", [lambda: write_text("out", ["text"]), lambda: run_cli("new", "out", "--game", "anima")]
)
def test_atomic_write_syncs_file_then_renames_then_syncs_directory(write_file, synced_inodes):
    write_file()
    assert synced_inodes == [os.stat("out").st_ino, "rename", os.stat(".").st_ino]


def test_new_directories_are_synced_in_their_parents(synced_inodes):
    campaign_directory.create_private_directory(Path("a/b"))
    assert synced_inodes == [os.stat(".").st_ino, os.stat("a").st_ino]


def test_delete_syncs_both_directories(synced_inodes):
    path = campaign_management.create_campaign("Ford", "anima")
    deleted_path = campaign_directory.delete_campaign(campaign_directory.read_campaign_summary(path))
    assert synced_inodes[-2:] == [deleted_path.parent.stat().st_ino, path.parent.stat().st_ino]
