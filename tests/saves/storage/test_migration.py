"""Format 1 files and exports, as release 0.1.0 wrote them, in the current version."""

import json
import os
import signal
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path
from shutil import copy

import pytest

from support.cli import read_database_rows, run_cli, run_failing_cli
from support.processes import start_process, wait_for_exit
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.engine import executor
from tableside.rules.views.log_formatter import format_entry
from tableside.saves.session.campaign_session import Session
from tableside.saves.storage import backups, campaign_directory, migration
from tableside.saves.storage.database import CampaignFile

FIXTURE_PATH = Path(__file__).parents[1] / "fixtures" / "randomanime-1.tableside"
EXPORT_PATH = FIXTURE_PATH.with_suffix(".json")
PATH = "old.tableside"


@pytest.fixture(autouse=True)
def old_campaign():
    copy(FIXTURE_PATH, PATH)


def get_version(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def list_backups():
    return sorted(campaign_directory.get_data_directory().glob("backups/*/*.tableside"))


def test_open_format_1_backs_up_once_then_migrates():
    expected = read_database_rows(PATH)
    run_cli("show", PATH)
    run_cli("show", PATH)
    (backup,) = list_backups()
    assert (get_version(PATH), get_version(backup)) == (2, 1)
    assert read_database_rows(backup) == expected


def test_open_format_1_gives_the_schema_of_a_new_file():
    def get_schema(path):
        with closing(CampaignFile.open(path, 0)) as file:
            names = file.execute("SELECT name FROM sqlite_schema")
            return {name: file.get_column_types(name) for (name,) in names}

    run_cli("show", PATH)
    run_cli("new", "new.tableside", "--game", "randomanime")
    assert get_schema(PATH) == get_schema("new.tableside")


def test_migration_backup_after_many_routine_backups_is_kept():
    with Session.open(PATH) as session:
        (backup,) = list_backups()
        for index in range(backups.RECENT_BACKUP_COUNT + 2):
            session.run_line(f"note {index}")
            backups.back_up_campaign(PATH)
    assert backup.exists()


def test_migration_without_a_backup_reads_but_does_not_write():
    campaign_directory.get_data_directory().write_text("a file, so no directory can be created here")
    assert "Ghoul 1" in run_cli("show", PATH).out
    assert "TABLESIDE_HOME" in run_failing_cli("do", PATH, "note lost")
    assert Path(PATH).read_bytes() == FIXTURE_PATH.read_bytes()


def test_restore_format_1_backup_migrates_only_the_new_file():
    expected = run_cli("log", PATH)
    (backup,) = backups.list_backups()
    restored = backups.restore_backup(backup)
    assert (get_version(restored), get_version(backup.summary.path)) == (2, 1)
    assert run_cli("log", restored) == expected


def test_import_format_1_export_equals_the_migrated_file():
    run_cli("import", "new.tableside", EXPORT_PATH)
    with Session.open(PATH) as migrated, Session.open("new.tableside") as imported:
        assert imported.list_pending_actions() == migrated.list_pending_actions() != []
        for line in ("redo", "undo", "undo", "undo", "undo"):
            assert imported.run_line(line).parts == migrated.run_line(line).parts
            assert imported.campaign.stores == migrated.campaign.stores


def test_format_1_action_with_answer_flags_migrates_and_can_be_answered():
    command = {"verb": "attack", "given": {"by": "Ghoul 1", "target": "Kaede"}, "brisk": True, "force": True}
    answers = {"stale.defence": "Kaede defends", "always.defence": "yes", "defence.defence": "Melee"}
    action = {"command": command, "seat": "gm", "answers": answers, "confirmed": [], "ticket": "8bea4ef02e8ea581"}
    with closing(sqlite3.connect(PATH, isolation_level=None)) as connection:
        connection.execute("UPDATE actions SET body = ?", [json.dumps({"action": action, "asked": {"defence": "gm"}})])

    with Session.open(PATH, dice_source=create_random_source(1)) as session:
        session.run_line("dice Kaede app")
        (pending,) = session.list_pending_actions()
        assert pending.action.answers == {"defence.defence": "Melee"}
        assert pending.action.stale_forms == {"defence": "Kaede defends"}
        assert pending.action.standing_order_forms == ("defence",)

        suspended = session.submit_action(pending.action)
        entry = session.submit_action(executor.confirm_form(suspended.action, suspended.prompt))
        assert "was asked again: Kaede defends." in format_entry(entry, session.seat)
        standing_orders = session.campaign.get_character("10001").standing_orders
        assert standing_orders == {"defence": "auto", "defence.defence": "Melee"}
        assert session.list_pending_actions() == []


def add_test_step(steps):
    def convert_object(game, type_name, body):
        return body | {"label": "blinded"} if type_name == "effect" else body

    steps.append(
        migration.MigrationStep(
            version=2,
            convert_object=convert_object,
            convert_entry=lambda game, body: body | {"time": 7},
            convert_action=lambda game, body: body | {"asked": {"test": game}},
        )
    )
    return steps


@pytest.mark.parametrize("path", [PATH, "imported.tableside"])
def test_step_converts_objects_entries_actions_and_undo_values(path, monkeypatch):
    monkeypatch.setattr(migration, "MIGRATION_STEPS", add_test_step([*migration.MIGRATION_STEPS]))
    run_cli("import", "imported.tableside", EXPORT_PATH)
    with Session.open(path) as session:
        assert {entry.time for entry in session.create_log_reader().read_after()} == {7}
        assert session.list_pending_actions()[0].respondents == {"test": "randomanime"}
        effects = session.campaign.stores["effect"]
        assert {effect.label for effect in effects.values()} == {"blinded"}
        for line in ("undo", "undo", "undo"):
            session.run_line(line)
        assert len(session.campaign.stores["effect"]) == len(effects) - 1
        session.run_line("redo")
        assert session.campaign.stores["effect"] == effects


def migrate_until_killed(path, statement_limit):
    add_test_step(migration.MIGRATION_STEPS)
    execute, statement_count = CampaignFile.execute, count(1)

    def execute_or_kill(file, sql, *values):
        if sql.startswith("ALTER"):  # a tiny cache spills uncommitted pages to the file
            execute(file, "PRAGMA cache_size = 1")
        if next(statement_count) == statement_limit:
            os.kill(os.getpid(), signal.SIGKILL)
        return execute(file, sql, *values)

    CampaignFile.execute = execute_or_kill
    Session.open(path).file.close()


def test_migration_killed_at_any_statement_leaves_one_whole_version():
    old_rows = read_database_rows(PATH)
    assert wait_for_exit(start_process(migrate_until_killed, PATH, 0)) == 0
    expected = {1: old_rows, 2: read_database_rows(PATH)}
    partial_write_count = 0
    for statement_limit in count(1, 41):
        path = copy(FIXTURE_PATH, f"{statement_limit}.tableside")
        exit_code = wait_for_exit(start_process(migrate_until_killed, path, statement_limit))
        is_modified = Path(path).read_bytes() != FIXTURE_PATH.read_bytes()
        version = get_version(path)
        assert read_database_rows(path) == expected[version]
        partial_write_count += is_modified and version == 1
        if exit_code == 0:
            break
        assert exit_code == -signal.SIGKILL
    assert partial_write_count
    assert all(read_database_rows(backup) == old_rows for backup in list_backups())
