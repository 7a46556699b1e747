"""The `auto` command, and each game's tactics as its log shows them."""

import subprocess
import sys

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.engine.prompts import DicePrompt
from tableside.rules.errors import RuleViolation
from tableside.saves.session.campaign_session import SuspendedAction


def advance_to_foe_turn(game):
    play = CampaignDriver(game, demo=True)
    while play.get_character(play.turn).is_hero:
        play.run("next")
    return play


@pytest.mark.parametrize("game", ALL_GAMES)
def test_auto_plays_and_passes_turn_in_one_undo_step(game):
    play = advance_to_foe_turn(game)
    foe, before = play.turn, play.campaign
    assert f"{foe} attacks" in play.run("auto")
    assert (play.campaign.version, play.turn != foe) == (before.version + 1, True)
    play.run("undo")
    assert play.campaign.stores == before.stores


def test_auto_prompts_for_hero_defense_and_physical_dice():
    play = CampaignDriver("randomanime", "create Ann from=Warrior", "add Orc init 9", "init Ann 1", "start")
    play.run("dice Orc table")
    pending = play.start_action("auto")
    assert pending.prompt.title == "Ann defends against Weapon"
    pending = play.answer_prompt(pending, defence="Advanced Parry")
    assert isinstance(pending.prompt, DicePrompt)
    assert not isinstance(play.answer_prompt(pending, "1 2"), SuspendedAction)
    assert (play.get_meters("Ann"), play.turn) == ({"hp": 29, "wounds": 5, "mp": 12 - 3 + 1}, "Ann")


def test_auto_without_fight_npc_or_enemy_is_refused():
    play = CampaignDriver("randomanime", "create Ann from=Warrior", "add Orc init 1", "init Ann 9")
    with expect_error("no_fight"):
        play.run("auto")
    with expect_error("hero_turn", "Ann", error_type=RuleViolation):
        play.run("start", "auto")
    with expect_error("no_enemy", "Orc"):
        play.run("damage Ann 99", "next", "auto")


def run_hero_turn(game, hero, *lines, foe="add Orc init 1"):
    play = CampaignDriver(game, f'create Ann from="{hero}"', foe, "init Ann 99", *lines)
    return play, play.run("start", "force auto")


@pytest.mark.parametrize(
    ("game", "hero", "lines", "expected"),
    [
        ("randomanime", "Mystic", ["create Bo from=Rogue", "damage Bo 28"], "uses Healing Touch"),
        ("randomanime", "Warrior", ["effect Ann Prone"], "Prone ends"),
        ("randomanime", "Rogue", [], "uses Vital Strike"),
        ("anomaly", "Medic", ["create Bo from=Blade", "set Bo blood -1"], "uses first aid"),
        ("anomaly", "Blade", ["effect Ann 'Knocked down'"], "Knocked down ends"),
        ("late-legends", "Veteran Mender", ["set Ann health 1"], "uses Renew"),
    ],
)
def test_tactics_choose_action_for_situation(game, hero, lines, expected):
    assert expected in run_hero_turn(game, hero, *lines)[1]


def test_tactics_target_most_damaged_enemy():
    assert "attacks Orc 3" in run_hero_turn("randomanime", "Warrior", "set o3 hp 5", foe="add Orc x3 init 1")[1]


def test_tactics_split_standard_actions_only_for_more_damage():
    assert "actions" in run_hero_turn("randomanime", "Rogue", "effect Orc Open modifier=-9 to=dt")[1]
    assert "actions" not in run_hero_turn("randomanime", "Rogue", "effect Orc Shut modifier=3 to=dt")[1]


def test_tactics_split_large_pool_and_reserve_one_action():
    template = next(iter(CampaignDriver("exalted").campaign.builder.get_templates()))
    play, log_text = run_hero_turn("exalted", template, foe="add Orc x6 init 1")
    assert "splits the pool" in log_text
    assert play.get_state("Ann").turn.remaining_actions > 0
    assert "splits" not in play.run("auto")


def test_other_commands_do_not_import_simulator_or_game_tactics():
    code = (
        "import sys, tableside.tui.screens.combat;"
        "from tableside.saves.session.campaign_session import Session;"
        "Session.create_in_memory('randomanime', '', True).run_line('next');"
        "print(*[name for name in sys.modules if '.simulation' in name or ('.games.' in name and 'tactics' in name)])"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert result.stdout.split() == []
