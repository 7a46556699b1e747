"""Export, import and backup restoration, driven by keys."""

import asyncio
import json
import os
import threading
import tomllib
from pathlib import Path

import pytest

from support.app import build_command_keys, run_app, split_keys
from support.cli import read_database_rows, run_cli
from support.play import ALL_GAMES, CampaignDriver
from support.terminal import TABLESIDE, TIMEOUT_SECONDS, Terminal
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.saves.session import character_file_session
from tableside.saves.session.campaign_session import Session
from tableside.saves.storage import backups, campaign_directory
from tableside.tui.dialogs.path_input import PathInputDialog

CAMPAIGN_PATH = Path("f.tableside")


@pytest.fixture
def play(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return CampaignDriver("randomanime", "end", demo=True, path=CAMPAIGN_PATH)


async def test_character_reimport_shows_differences_before_applying(play):
    async with run_app(play) as driver:
        await driver.press("1", ">", "3", "enter")
        sheet_path = Path("kaede.toml")
        sheet_path.write_text(sheet_path.read_text().replace("hp = 29", "hp = 28"))
        await driver.press(">", "3", "enter")
        assert "kaede.toml exists. Overwrite it?" in driver.text
        await driver.press("enter", "escape", "<", "k", "tab", "enter")
        assert "Health Points: 29 → 28" in driver.text
        assert play.get_meters("Kaede")["hp"] == 29
        await driver.press("enter")
        assert play.get_meters("Kaede")["hp"] == 28
        await driver.press("u", "<", "k", "tab", "enter", "b", "enter")
        assert (play.get_meters("Kaede")["hp"], play.get_meters("Kaede 2")["hp"]) == (29, 28)


async def test_import_of_invalid_file_shows_error_in_path_dialog(play):
    Path("bad.toml").write_text('game = "randomanime"\nstray"\n')
    async with run_app(play) as driver:
        await driver.press("1", "<", *split_keys("bad.toml"), "enter")
        assert driver.is_prompt_open and "bad.toml, line 2" in driver.text


async def test_player_recap_omits_secrets_of_gm_recap(play):
    play.run("secret note poison")
    async with run_app(play) as driver:
        await driver.press("4", ">", *split_keys("recap, for"), "enter", "enter")
        await driver.press(">", *split_keys("recap, with"), "enter", "enter")
    (player_recap,), (gm_recap,) = Path().glob("test-recap-*.md"), Path().glob("test-gm-recap-*.md")
    assert "poison" in gm_recap.read_text("utf-8") and "poison" not in player_recap.read_text("utf-8")


@pytest.mark.parametrize("is_remote", [True, False], ids=["a GM over SSH", "the players' view"])
async def test_import_export_keys_require_local_gm(play, is_remote):
    if is_remote:
        play.session.is_remote = True
    else:
        play.session = Session.open(str(CAMPAIGN_PATH), AUDIENCE)
    async with run_app(play) as driver:
        for key in "<>":
            await driver.press("1", key)
            # A remote seat transfers a character through its own terminal instead.
            assert (
                not isinstance(driver.app.main_screen.dialog, PathInputDialog) and "whole campaign" not in driver.text
            )
            assert driver.is_prompt_open == is_remote
            await driver.press("escape")


async def test_campaign_list_restores_deleted_campaign_and_imports_export(play):
    run_cli("export", CAMPAIGN_PATH, "-o", "out.json")
    expected_rows = read_database_rows(CAMPAIGN_PATH)
    async with run_app() as driver:
        await driver.press("d", "2")
        assert campaign_directory.list_campaigns() == []
        await driver.press("b", "enter")
        await driver.press("i", "o", "tab", "enter")
        assert "Test restored" in driver.text and "Test out" in driver.text
    assert [read_database_rows(summary.path) for summary in campaign_directory.list_campaigns()] == [
        expected_rows,
        expected_rows,
    ]


def test_quit_creates_backup(play):
    with Terminal(TABLESIDE, CAMPAIGN_PATH) as terminal:
        terminal.wait_for("Kaede")
        terminal.send(":note last words\rq")
        assert terminal.wait_for_exit() == 0
    assert "last words" in run_cli("log", backups.list_backups()[0].summary.path).out


def test_new_character_file_opens_in_builder_and_survives_kill(tmp_path):
    path = tmp_path / "Zoë.toml"
    with Terminal(TABLESIDE, "sheet", path, "--game", ALL_GAMES[0]) as terminal:
        terminal.wait_for("creation")
        terminal.send(":money Zoë 4321\r")
        terminal.wait_for("Zoë gains")
    document = tomllib.loads(path.read_text("utf-8"))
    assert (document["name"], document["belongings"]["money"]) == ("Zoë", 4321)


@pytest.fixture
def fsync_event(monkeypatch):
    """An event that blocks every `os.fsync` call until it is set."""
    fsync_event, fsync = threading.Event(), os.fsync
    monkeypatch.setattr(os, "fsync", lambda file: (fsync_event.wait(TIMEOUT_SECONDS), fsync(file)))
    yield fsync_event
    fsync_event.set()


async def test_running_export_accepts_commands_and_defers_its_notice(play, fsync_event):
    async with run_app(play) as driver:
        await driver.press("1", ">", *split_keys("the whole"), "enter", "enter", wait_for_tasks=False)
        assert "Writing test.json… You can carry on" in driver.text
        await driver.press(*build_command_keys("money Kaede 5"), ":", *"half", wait_for_tasks=False)
        assert play.view.get_belongings(play.get_character("Kaede").id).money == 5
        assert "Writing test.json…" in driver.text.splitlines()[0]
        fsync_event.set()
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while "Writing test.json…" in driver.text:
                await driver.pilot.pause(0.02)
        assert ": half" in driver.text
        await driver.press("escape")
        assert "Wrote" in driver.text
    assert json.loads(Path("test.json").read_bytes())["kind"] == "campaign"


async def test_running_import_accepts_keys_and_finishes_after_quit(play, fsync_event, capsys):
    fsync_event.set()
    run_cli("export", CAMPAIGN_PATH, "-o", "out.json")
    fsync_event.clear()
    async with run_app() as driver:
        await driver.press("i", "o", "tab", "enter", "n", wait_for_tasks=False)
        assert "Importing out.json…" in driver.text and "Name the new campaign" in driver.text
    fsync_event.set()
    driver.app.main_screen.file_tasks.wait_and_report()
    assert "Imported as" in capsys.readouterr().out
    assert (
        read_database_rows(campaign_directory.get_data_directory() / "out.tableside")["log"]
        == read_database_rows(CAMPAIGN_PATH)["log"]
    )


async def test_failed_export_reopens_path_dialog_with_error(play):
    async with run_app(play) as driver:
        await driver.press("1", ">", *split_keys("the whole"), "enter", *"no/x.json", "enter")
        assert driver.is_prompt_open and "› no/x.json" in driver.text and "cannot be written" in driver.text


async def test_keys_during_import_backup_are_applied_after_import(play, fsync_event):
    fsync_event.set()
    run_cli("export", CAMPAIGN_PATH, "Kaede", "-o", "k.toml")
    fsync_event.clear()
    async with run_app(play) as driver:
        await driver.press("1", "<", "k", "tab", "enter", "b", "enter", wait_for_tasks=False)
        await driver.press(*build_command_keys('money "Kaede 2" 5'), wait_for_tasks=False)
        assert "Making a backup…" in driver.text
        fsync_event.set()
        await driver.press()
        assert play.view.get_belongings(play.get_character("Kaede 2").id).money == 5


async def test_in_memory_campaign_exports_to_json(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with run_app(CampaignDriver("anima", demo=True)) as driver:
        await driver.press("1", ">", *split_keys("the whole"), "enter", "enter")
    assert json.loads(Path("test.json").read_bytes())["game"] == "anima"


@pytest.mark.parametrize("game", ALL_GAMES)
async def test_character_file_session_omits_campaign_keys(play, game):
    character_file_session.create_character_file("zoe.toml", game, template="random")
    play.session = character_file_session.CharacterFileSession("zoe.toml")
    async with run_app(play) as driver:
        for page, expected_keys in (("1", "r$GTm><"), ("2", "rlXm><")):
            await driver.press("escape", page, "escape")
            bound_keys = {
                key for binding in driver.app.main_screen.key_dispatcher.list_bindings() for key in binding.keys.split()
            }
            assert set(expected_keys) <= bound_keys and not bound_keys & set("3cdhesjzDHKMNJ@+=[")
        assert "3 Combat" not in driver.text
        await driver.press(">", "3", "enter")
        assert "zoe.toml is the sheet itself" in driver.text
