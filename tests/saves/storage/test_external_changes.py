"""Other programs overwrite, replace or delete a campaign file while it is open."""

import os
import signal
import sqlite3
from contextlib import closing
from pathlib import Path
from shutil import copyfile

import pytest

from support.cli import read_database_rows, run_cli
from support.errors import expect_error
from support.processes import start_process, wait_for_exit
from tableside.rules.engine.command import Action
from tableside.rules.engine.entities import SEATS
from tableside.saves.session.campaign_session import Session
from tableside.saves.storage import backups, campaign_directory, database
from tableside.saves.storage.database import DatabaseBusyError

PATH, OTHER_PATH = "c.tableside", "other.tableside"
FORMAT_1_PATH = Path(__file__).parents[1] / "fixtures" / "anima-1.tableside"
parametrize_replacements = pytest.mark.parametrize("replace_file", [copyfile, os.replace], ids=["cp", "mv"])


@pytest.fixture
def session():
    run_cli("new", PATH, "--game", "randomanime", "--demo")
    copyfile(PATH, OTHER_PATH)
    with Session.open(PATH) as session:
        yield session


def get_notes(session):
    return [entry.text for entry in session.create_log_reader(("note",)).read_after() if entry.command_name == "note"]


def read_notes(path):
    with Session.open(str(path)) as session:
        return get_notes(session)


def assert_matches_file(session):
    with Session.open(PATH) as reopened:
        reopened.file.check_integrity()
        assert reopened.campaign.stores == session.campaign.stores
        assert reopened.campaign.version == session.campaign.version


@parametrize_replacements
def test_write_after_older_copy_replaces_file_continues_that_copy(session, replace_file):
    session.run_line("add Troll")
    replace_file(OTHER_PATH, PATH)
    session.run_line("next")
    assert "Troll" not in run_cli("show", PATH).out
    assert_matches_file(session)


@parametrize_replacements
def test_poll_after_diverged_copy_of_equal_length_reloads(session, replace_file, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1_800_000_000)
    for line in ("add Troll", "note same"):
        session.run_line(line)
    run_cli("do", OTHER_PATH, "add Ghoul", "note same")
    assert os.path.getsize(OTHER_PATH) == os.path.getsize(PATH)
    replace_file(OTHER_PATH, PATH)
    assert session.poll_changes() and session.reload_count == 1
    assert_matches_file(session)


def test_action_prepared_before_overwrite_is_refused_despite_equal_timestamps(session, monkeypatch):
    session.run_line("add Troll")
    run_cli("do", OTHER_PATH, "add Ghoul")
    action, status, expected = (
        Action(session.parse_command("next")),
        database._get_file_status(PATH),
        read_database_rows(OTHER_PATH),
    )
    copyfile(OTHER_PATH, PATH)
    monkeypatch.setattr(database, "_get_file_status", lambda _: status)
    with expect_error("reloaded"):
        session.submit_action(action)
    assert read_database_rows(PATH) == expected
    assert_matches_file(session)


@parametrize_replacements
def test_poll_after_newer_copy_catches_up_without_reload(session, replace_file):
    run_cli("do", OTHER_PATH, "add Troll", "next", "note synced")
    replace_file(OTHER_PATH, PATH)
    assert session.poll_changes() and session.reload_count == 0
    assert_matches_file(session)


def test_poll_after_format_1_file_of_another_game_migrates_and_reloads(session):
    copyfile(FORMAT_1_PATH, PATH)
    session.poll_changes()
    assert session.campaign.game.key == "anima"
    assert_matches_file(session)


def test_poll_with_empty_log_loads_the_replacement(session):
    run_cli("new", "empty.tableside", "--game", "anima")
    with Session.open("empty.tableside") as empty:
        copyfile(PATH, "empty.tableside")
        empty.poll_changes()
        assert empty.campaign.stores == session.campaign.stores


def test_incomplete_overwrite_refuses_writes_until_complete(session):
    data = Path(OTHER_PATH).read_bytes()
    Path(PATH).write_bytes(data[:8192])
    with pytest.raises(DatabaseBusyError):
        session.poll_changes()
    with expect_error("sqlite_corrupt"):
        session.submit_action(Action(session.parse_command("next")))
    assert Path(PATH).read_bytes() == data[:8192]
    Path(PATH).write_bytes(data)
    session.run_line("next")
    assert_matches_file(session)


def test_seat_whose_id_is_another_players_in_the_replacement_is_revoked(session):
    session.run_line("seat Ana")
    run_cli("do", OTHER_PATH, "seat Bob gm")
    (seat,) = session.campaign.get_entities(SEATS).values()
    with Session.open(PATH, seat) as player:
        copyfile(OTHER_PATH, PATH)
        player.poll_changes()
        assert player.is_revoked and player.seat.role == "spectator"


@pytest.mark.parametrize("unlink", [os.remove, lambda path: os.replace(OTHER_PATH, path)])
def test_unlinked_file_is_backed_up(session, unlink):
    session.run_line("note precious")
    unlink(PATH)
    session.poll_changes()
    assert "precious" in read_notes(backups.list_backups()[0].summary.path)


@pytest.mark.parametrize("new_path", ["new.tableside", PATH])
def test_deleted_file_can_be_saved_and_exported(session, new_path):
    session.run_line("note precious")
    os.remove(PATH)
    with Session(session.file.create_opener(0)()) as reader:
        assert "precious" in get_notes(reader)
    session.file.save_as(new_path)
    assert "precious" in read_notes(new_path)


def remove_sheets(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("DELETE FROM objects WHERE kind = 'sheet'")


def test_backup_of_valid_database_that_is_no_valid_campaign_is_discarded(session):
    remove_sheets(PATH)
    with expect_error("damaged_campaign"):
        backups.back_up_campaign(PATH)
    assert not list(campaign_directory.get_data_directory().glob("backups/*/*"))


def test_existing_backup_that_does_not_load_is_neither_listed_nor_restored(session):
    backups.back_up_campaign(PATH)
    (backup,) = backups.list_backups()
    remove_sheets(backup.summary.path)
    assert not backups.list_backups()
    with expect_error("damaged_campaign"):
        backups.restore_backup(backup)


def kill_during_write(path):
    connection = sqlite3.connect(path, isolation_level=None)
    connection.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE log SET words = zeroblob(9000);")
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize(
    "argv", [("new", PATH, "--game", "anima"), ("import", PATH, "anima.json")], ids=lambda argv: argv[0]
)
def test_new_file_beside_stale_journal_is_not_rolled_back(session, argv):
    run_cli("new", "anima.tableside", "--game", "anima", "--name", "c")
    run_cli("export", "anima.tableside", "-o", "anima.json")
    assert wait_for_exit(start_process(kill_during_write, PATH)) == -signal.SIGKILL
    journal = Path(f"{PATH}-journal").read_bytes()
    os.remove(PATH)
    run_cli(*argv)
    assert read_database_rows(PATH) == read_database_rows("anima.tableside")
    assert Path(f"{PATH}-journal.orphaned").read_bytes() == journal


def test_restore_and_delete_beside_stale_journal_use_another_name(session):
    backups.back_up_campaign(PATH)
    (backup,) = backups.list_backups()
    restored = backups.restore_backup(backup)
    deleted = campaign_directory.delete_campaign(campaign_directory.read_campaign_summary(restored))
    deleted.unlink()
    for path in (restored, deleted):
        Path(f"{path}-journal").touch()
    assert backups.restore_backup(backup) != restored
    assert campaign_directory.find_unused_path(deleted.parent, deleted.stem) != deleted
