import os
import sqlite3
import time
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from support.cli import read_database_rows, run_cli, run_failing_cli
from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from tableside.saves.formats.campaign_json import EXPORTED_TABLES
from tableside.saves.session import campaign_management
from tableside.saves.storage import backups, campaign_directory
from tableside.saves.storage.schema import HOST_ONLY_TABLES

PATH = Path("f.tableside")


@pytest.fixture
def driver():
    return CampaignDriver(ALL_GAMES[0], "note first", demo=True, path=PATH)


def list_backup_paths():
    return [backup.summary.path for backup in backups.list_backups()]


def test_backup_is_private_and_created_only_after_change(driver):
    backup_path = backups.back_up_campaign(str(PATH))
    assert read_database_rows(backup_path) == read_database_rows(PATH)
    assert [path.stat().st_mode & 0o077 for path in (backup_path, *backup_path.parents[:2])] == [0, 0, 0]
    assert backups.back_up_campaign(str(PATH)) is None
    driver.run("undo")
    assert [backups.back_up_campaign(str(PATH)), backup_path] == list_backup_paths()


def test_pruning_keeps_recent_daily_and_weekly_backups(driver):
    """Three a day from Monday 1 January to Thursday 15 February 2024, then one now."""
    directory = backups.back_up_campaign(str(PATH)).parent
    next(directory.iterdir()).unlink()
    for day in range(46):
        for hour in (19, 20, 21):
            timestamp = datetime(2024, 1, 1, hour) + timedelta(day)
            (old_path := directory / f"{timestamp:%m-%d %H}.tableside").touch()
            os.utime(old_path, (timestamp.timestamp(),) * 2)
    newest = backups.back_up_campaign(str(PATH))
    recent = ["02-15 21", "02-15 20", "02-15 19", "02-14 21"]
    days = ["02-13 21", "02-12 21", "02-11 21", "02-10 21"]
    weeks = ["02-04 21", "01-28 21"]
    assert {path.stem for path in directory.iterdir()} == {newest.stem, *recent, *days, *weeks}


def corrupt_page(path):
    data = bytearray(path.read_bytes())
    page = data.index(b"joins the campaign") // 4096 * 4096
    data[page + 8 : page + 16] = b"\xff" * 8  # the page's cell pointers
    path.write_bytes(data)


def test_backup_of_corrupt_campaign_fails_and_prunes_nothing(driver):
    driver.run(*[f"create Extra{index}" for index in range(9)])
    valid_backup = backups.back_up_campaign(str(PATH))
    driver.run("note later")
    corrupt_page(PATH)
    error_messages = []
    backups.start_background_backup(str(PATH), error_messages.append).join()
    assert error_messages[0].startswith(f"No backup was made. {PATH.absolute()}: It is damaged")
    assert list(valid_backup.parent.iterdir()) == [valid_backup]


@pytest.mark.parametrize("aggregate", ["min", "max"])
def test_backup_with_null_entry_reports_corruption(driver, aggregate):
    def build_schema_edit(old, new):
        return (
            "PRAGMA writable_schema = ON; "
            f"UPDATE sqlite_master SET sql = replace(sql, '{old}', '{new}') WHERE name = 'log'"
        )

    not_null, nullable = "body TEXT NOT NULL", "body BLOB"
    clear_body = f"UPDATE log SET body = NULL WHERE number = (SELECT {aggregate}(number) FROM log)"
    for script in (build_schema_edit(not_null, nullable), clear_body, build_schema_edit(nullable, not_null)):
        with closing(sqlite3.connect(PATH)) as connection:
            connection.executescript(script)
    with expect_error("sqlite_corrupt"):
        backups.back_up_campaign(str(PATH))


def test_restore_corrupt_backup_is_refused(driver):
    backup_path = backups.back_up_campaign(str(PATH))
    (backup,) = backups.list_backups()  # some versions of SQLite would not even list it afterwards
    corrupt_page(backup_path)
    with expect_error("sqlite_corrupt"):
        backups.restore_backup(backup)


def test_restore_creates_new_file_and_modifies_no_other(driver):
    backup_path, backup_rows = backups.back_up_campaign(str(PATH)), read_database_rows(PATH)
    driver.run("note later")
    current_rows = read_database_rows(PATH)
    first, second = (backups.restore_backup(backups.list_backups()[0]) for _ in range(2))
    assert (first.name, second.name) == ("test-restored.tableside", "test-restored-2.tableside")
    assert [read_database_rows(path) for path in (first, second, backup_path, PATH)] == [
        backup_rows,
        backup_rows,
        backup_rows,
        current_rows,
    ]


def test_delete_same_name_twice_keeps_both_campaigns():
    for note in ("one", "two"):
        CampaignDriver(ALL_GAMES[0], f"note {note}", path=PATH).session.file.close()
        campaign_directory.delete_campaign(campaign_directory.list_campaigns()[0])
    assert campaign_directory.list_campaigns() == []
    logs = {run_cli("log", backups.restore_backup(backup)).out.split()[-1] for backup in backups.list_backups()}
    assert logs == {"one", "two"}


def test_new_campaign_at_same_path_keeps_old_backups(driver):
    old_path = backups.back_up_campaign(str(PATH))
    PATH.unlink()
    other = CampaignDriver(ALL_GAMES[0], path=PATH)
    for number in range(8):
        other.run(f"note {number}")
        os.utime(backups.back_up_campaign(str(PATH)), (time.time() + number,) * 2)
    assert old_path in list_backup_paths()


def test_import_backs_up_first(driver):
    before = read_database_rows(PATH)
    run_cli("export", PATH, driver.view.get_name(driver.view.character_ids[0]), "-o", "hero.toml")
    run_failing_cli("import", PATH, "hero.toml")
    run_cli("import", PATH, "hero.toml", "--replace")
    assert [read_database_rows(path) for path in list_backup_paths()] == [before]


@pytest.mark.parametrize("name", ["../../up", "a/b\\c", "龍の巣", "..."])
def test_campaign_title_cannot_select_directory(name):
    path = campaign_management.create_campaign(name, ALL_GAMES[0], demo=True)
    backups.back_up_campaign(str(path))
    assert (
        path.parent
        == backups.restore_backup(backups.list_backups()[0]).parent
        == campaign_directory.get_data_directory()
    )


def test_export_and_restore_omit_access_credentials(driver):
    for table_name in HOST_ONLY_TABLES:
        values = [
            "'hush'" if sql_type == "TEXT" else "1"
            for sql_type in driver.session.file.get_column_types(table_name).values()
        ]
        driver.session.file.execute(f"INSERT INTO {table_name} VALUES ({', '.join(values)})")
    assert read_database_rows(PATH).keys() == {"campaign", *EXPORTED_TABLES, *HOST_ONLY_TABLES}
    run_cli("export", PATH, "-o", "out.json")
    assert b"hush" not in Path("out.json").read_bytes()
    backups.back_up_campaign(str(PATH))
    restored = read_database_rows(backups.restore_backup(backups.list_backups()[0]))
    assert restored == read_database_rows(PATH) | {table_name: [] for table_name in HOST_ONLY_TABLES}


def set_backup_age(minutes):
    for path in (campaign_directory.get_data_directory() / "backups").rglob("*"):
        os.utime(path, (time.time() - 60 * minutes,) * 2)


def list_last_notes():
    return [run_cli("log", path).out.split()[-1] for path in list_backup_paths()]


def test_cli_backs_up_at_most_once_per_interval(driver):
    run_cli("do", PATH, "note one", "note two")
    set_backup_age(minutes=9)
    run_cli("do", PATH, "note three")
    assert list_last_notes() == ["two"]
    set_backup_age(minutes=11)
    run_failing_cli("do", PATH, "note four", "nonsense")
    assert list_last_notes() == ["four", "two"]
    set_backup_age(minutes=11)
    run_cli("invite", PATH, "Ana")
    assert "Ana" in run_cli("log", list_backup_paths()[0]).out


def test_cli_without_changes_creates_no_backup(driver):
    run_cli("show", PATH)
    run_failing_cli("do", PATH, "nonsense")
    assert list_backup_paths() == []


def test_cli_with_many_lines_backs_up_at_each_interval(driver, monkeypatch):
    monkeypatch.setattr(backups, "BACKUP_INTERVAL_SECONDS", 0)
    run_cli("do", PATH, "note one", "note two")
    assert sorted(list_last_notes()) == ["one", "two"]


def test_cli_with_failed_backup_warns_and_saves_command(driver):
    campaign_directory.get_data_directory().write_text("a file, so no directory can be created here")
    output = run_cli("do", PATH, "note kept")
    assert "No backup was made" in output.err and "kept" in run_cli("log", PATH).out
