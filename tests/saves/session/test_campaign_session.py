import sqlite3
import subprocess

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from support.terminal import TABLESIDE
from tableside.rules.engine.command import Action
from tableside.saves.storage.database import DatabaseBusyError


@pytest.fixture
def path(tmp_path):
    return tmp_path / "ford.tableside"


def test_reopened_fight_keeps_state_and_undo_history(path):
    driver = CampaignDriver(
        "randomanime", "add A init 9", "add B init 5", "start", *["next"] * 5, "declare 2", "attack A", path=path
    )
    before = driver.campaign.stores
    driver.reopen()
    assert (driver.campaign.stores, driver.view.round, driver.turn, driver.get_state("B").used_actions) == (
        before,
        3,
        "B",
        1,
    )
    driver.run("undo")
    assert (driver.get_state("B").used_actions, driver.get_meters("A")["hp"]) == (0, 25)
    driver.reopen()
    driver.run("redo")
    assert driver.campaign.stores == before


def test_hero_damage_persists_between_fights():
    driver = CampaignDriver("randomanime", "create Ann", "add Rat", "start", "damage Ann 13", "end", "start")
    assert (driver.get_meters("Ann")["hp"], driver.order, len(driver.campaign.list_characters())) == (12, ["Ann"], 1)


def test_undo_damage_restores_hp_wounds_and_status():
    driver = CampaignDriver("randomanime", "add A", "set A hp 4", "damage A 8")
    assert (driver.get_meters("A"), driver.get_status("A")) == ({"hp": 0, "wounds": 3, "mp": 10}, "down")
    driver.run("undo")
    assert (driver.get_meters("A"), driver.get_status("A")) == ({"hp": 4, "wounds": 5, "mp": 10}, "up")


def test_undo_and_redo_step_through_history_until_new_action_clears_redo():
    driver = CampaignDriver("randomanime", "add A", "damage A 1", "damage A 2", "damage A 4")
    hp_values = [
        (driver.run(line), driver.get_meters("A")["hp"])[1]
        for line in ("undo", "undo", "redo", "undo", "redo", "redo", "undo")
    ]
    assert hp_values == [22, 24, 22, 24, 22, 18, 22]
    driver.run("damage A 8")
    with expect_error("nothing_to_redo"):
        driver.run("redo")
    driver.run("undo", "undo")
    assert driver.get_meters("A")["hp"] == 24
    assert len(list(driver.session.create_log_reader().read_after())) == 14


@pytest.mark.parametrize("game", ALL_GAMES)
def test_partial_roll_can_be_completed_after_reopening(game, path):
    driver = CampaignDriver(game, "create Ann", "dice Ann table", path=path)
    driver.answer_prompt(driver.start_action("roll by=Ann 2d6"), "3")
    driver.reopen()
    (pending,) = driver.session.list_pending_actions()
    entry = driver.answer_prompt(driver.session.submit_action(pending.action), "4")
    assert (entry.parts[0].total, driver.session.list_pending_actions()) == ("7", [])


def test_concurrent_processes_keep_both_changes(path):
    driver = CampaignDriver("randomanime", "add A", path=path)
    workers = [subprocess.Popen([TABLESIDE, "do", path, *["damage A 1"] * 12]) for _ in range(2)]
    assert [worker.wait() for worker in workers] == [0, 0]
    assert driver.session.poll_changes()
    assert driver.get_meters("A")["hp"] == 1


def test_pending_prompt_holds_no_lock(path):
    driver = CampaignDriver("randomanime", "add A", path=path)
    driver.press_command("damage")
    other_connection = sqlite3.connect(path, timeout=0, isolation_level=None)
    other_connection.execute("BEGIN EXCLUSIVE")
    driver.session.file.set_timeout(0)
    with pytest.raises(DatabaseBusyError):
        driver.session.submit_action(Action(driver.session.parse_command("damage A 3")))
    other_connection.close()
    assert driver.get_meters("A")["hp"] == 25


def test_log_reader_filters_by_text_and_topic():
    driver = CampaignDriver("randomanime", "add Zoë", "note 100% _sure_", "damage Zoë 3", "roll 1d4")

    def list_commands(**filters):
        return [entry.command_name for entry in driver.session.create_log_reader(**filters).read_before(page_size=1)]

    assert list_commands() == ["roll", "damage", "note", "add"]
    assert list_commands(search_text="ZOË") == ["damage", "add"]
    assert list_commands(search_text="%") == list_commands(topics=("note",)) == ["note"]


def test_open_campaign_with_missing_sheet_reports_damage(path):
    driver = CampaignDriver("randomanime", "add A", path=path)
    driver.session.file.execute("UPDATE objects SET id = '7' WHERE kind = 'sheet'")
    with expect_error("damaged_campaign"):
        driver.reopen()
