"""A seat's interactive logic, without a user interface."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from support.errors import expect_error
from support.play import CampaignDriver
from tableside.rules.engine import entities, executor
from tableside.saves.session.campaign_session import Session, SuspendedAction
from tableside.saves.session.seat_controller import ActionCompleted, PromptClosed, SeatController


@pytest.fixture
def play(tmp_path):
    lines = ("create Ann from=Warrior", "add Orc x2", "init Ann 99", "seat Mia", "assign Ann Mia", "start")
    return CampaignDriver("randomanime", *lines, path=tmp_path / "c.tableside")


@pytest.fixture
def gm(play):
    return SeatController(play.session)


@pytest.fixture
def player(play):
    (seat,) = play.campaign.get_entities(entities.SEATS).values()
    with Session.open(str(play.path), seat) as session:
        yield SeatController(session)


def confirm_forms(controller, outcome):
    while isinstance(outcome, SuspendedAction):
        outcome = controller.submit_action(executor.confirm_form(outcome.action, outcome.prompt))
    return outcome


def sync_controller(controller, active_prompt=None):
    assert controller.poll_changes()
    return controller.sync_prompt(active_prompt, has_view_changed=False)


def test_controller_import_loads_no_interface_module():
    script = "import sys, tableside.saves.session.seat_controller; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not [name for name in modules if name.startswith(("textual", "rich", "tableside.tui"))]


def test_command_with_marked_characters_targets_each_and_clears_marks(play, gm):
    gm.marked_ids = [play.get_character(name).id for name in ("Orc 1", "Orc 2")]
    assert confirm_forms(gm, gm.run_command("damage", {"amount": "3"})).command_name == "damage"
    assert [play.get_state(name).lost_hp for name in ("Ann", "Orc 1", "Orc 2")] == [0, 3, 3]
    assert gm.marked_ids == []


def test_create_command_selects_new_character(play, gm):
    assert confirm_forms(gm, gm.run_line("create Bo")).has_created_character
    assert gm.position.character_id == play.get_character("Bo").id


def test_rule_violation_is_forceable_by_gm_only(play, gm, player):
    assert not player.run_line("buy Ann Reflexes 9").is_forceable
    assert player.force_rejected_action() is None
    assert gm.run_line("buy Ann Reflexes 9").is_forceable
    assert gm.force_rejected_action().lines[0].text.startswith("Forced by the GM")
    assert not gm.can_force_action


def test_unknown_command_is_rejected_and_kept_in_history(gm):
    assert not gm.run_line("frobnicate").is_forceable
    assert gm.position.history == ["frobnicate"]


def test_command_during_file_lock_runs_once_after_unlock(play, gm):
    with closing(sqlite3.connect(play.path, isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        assert (gm.run_line("damage Ann 2"), gm.retry_operation()) == (None, None)
    assert isinstance(gm.retry_operation(), ActionCompleted)
    assert (gm.retry_operation(), play.get_state("Ann").lost_hp) == (None, 2)


def test_repeat_attack_reuses_target_until_it_is_removed(play, gm):
    play.run("orders Orc* auto")
    confirm_forms(gm, gm.run_command("attack", answers={"target": play.get_character("Orc 2").id}))
    gm.run_line("undo")
    assert "Orc 2" in gm.repeat_attack().lines[0].text
    gm.run_line("undo")
    play.run('delete "Orc 2"')
    assert gm.repeat_attack().prompt.key == "attack"


def test_reopened_campaign_resumes_pending_action_and_position(play, gm):
    gm.position.page = "log"
    suspended = gm.run_command("attack")
    play.reopen()
    controller = SeatController(play.session)
    assert (controller.resume_actions().prompt, controller.position.page) == (suspended.prompt, "log")


def test_dismissed_own_prompt_cancels_action(play, gm):
    assert gm.dismiss_prompt(gm.run_command("attack").action) == PromptClosed()
    assert play.session.list_pending_actions() == []


def test_incoming_prompt_is_deferred_reopened_and_closed_on_cancel(play, gm, player):
    play.run("dice Ann table")
    suspended = gm.run_line("check Ann Reflexes")
    sync_controller(player)
    incoming = player.open_incoming_prompt()
    assert incoming.action.ticket == suspended.action.ticket
    assert (player.dismiss_prompt(incoming.action), player.open_incoming_prompt()) == (PromptClosed(), None)
    assert player.open_waiting_prompt().prompt == incoming.prompt
    gm.cancel_action(suspended.action)
    assert sync_controller(player, incoming) == PromptClosed()
    with expect_error("no_waiting_prompt"):
        player.open_waiting_prompt()


def test_unfiltered_session_requires_gm_and_files_require_host(play, gm, player):
    assert gm.require_gm_session() is gm.require_file_session() is play.session
    for require_session in (player.require_gm_session, player.require_file_session):
        with expect_error("gm_only"):
            require_session()
    play.session.is_remote = True
    with expect_error("host_only"):
        SeatController(play.session).require_file_session()


def test_stored_position_of_format_1_is_decoded(play):
    play.session.screen_state = '{"character":"c1","trait":"Dodge","attacks":{"c1":{"given":{"with":"axe"}}}}'
    position = SeatController(play.session).position
    assert (position.character_id, position.trait_key) == ("c1", "Dodge")
    assert position.attacks["c1"].arguments == {"with": "axe"}
