"""The worked powers of docs/house-rules.md run as printed."""

import re
from pathlib import Path

import pytest

from support.play import CampaignDriver
from support.powers import start_fight
from tableside.tui.cli import main

PAGE_TEXT = (Path(__file__).parents[1] / "docs/house-rules.md").read_text()


def read_block(heading, language="text"):
    section = PAGE_TEXT.split(f"### {heading}")[1]
    return re.search(rf"```{language}\n(.*?)```", section, re.DOTALL)[1]


def run_example(heading, game, dice):
    """Run the example's commands with the faces in `dice`, and check that the log has its other lines in order."""
    lines = read_block(heading).splitlines()
    play = start_fight(game)
    log = play.run(*(line.removeprefix("> ") for line in lines if line.startswith("> ")), dice=dice)
    expected = [line for line in lines if not line.startswith("> ")]
    assert [line for line in log.splitlines() if line in expected] == expected, log
    return play


def compute_meter_loss(play, name, key):
    meter = next(each for each in play.view.get_character(play.get_character(name).id).meters if each.key == key)
    return meter.maximum - meter.current_value


def test_burning_foe_takes_damage_on_three_turns():
    play = run_example("A burning foe", "randomanime", "4")
    play.run(*["next"] * 8)
    assert compute_meter_loss(play, "Bo", "hp") == 4 + 3 * 2
    assert play.list_effects("Bo") == []


@pytest.mark.parametrize("extension", ["toml", "csv"])
def test_burning_foe_imported_from_file_equals_typed_row(extension, tmp_path):
    play = CampaignDriver("randomanime", path=tmp_path / "campaign.tableside")
    source_path = tmp_path / f"gimmicks.{extension}"
    source_path.write_text(read_block("A burning foe", extension))
    assert main(["import", str(play.path), str(source_path)]) == 0
    play.reopen()
    expected = run_example("A burning foe", "randomanime", "4").campaign.rulebook.gimmicks["Ignite"]
    assert play.campaign.rulebook.gimmicks["Ignite"] == expected


def test_shield_absorbs_damage_and_charges_upkeep():
    play = run_example("A shield with upkeep", "anima", "")
    assert compute_meter_loss(play, "Ann", "lp") == 0
    play.run("next")
    while play.turn != "Ann":
        play.run("next")
    assert compute_meter_loss(play, "Ann", "fatigue") == 2 + 1
    play.run("damage Ann 30")
    assert compute_meter_loss(play, "Ann", "lp") == 40 + 30 - 60
    assert play.list_effects("Ann") == []


def test_counterattack_fires_once():
    play = run_example("A counterattack", "randomanime", "3 2 6 5")
    # 6 + 11 against DT 13 is Result 4. The sword deals 9 + Result, less a soak of 4.
    assert compute_meter_loss(play, "Bo", "hp") == 9 + 4 - 4
    assert play.list_effects("Ann") == []


def test_area_blast_with_passed_save_deals_half():
    play = run_example("An area blast", "exalted", "9 8 5")
    assert compute_meter_loss(play, "Bo", "health") == (2 + 2 * 2) // 2


def test_potion_heals_its_roll():
    play = run_example("A potion", "anomaly", "3 2")
    assert compute_meter_loss(play, "Ann", "endurance") == 8 - (3 + 2 + 2)
