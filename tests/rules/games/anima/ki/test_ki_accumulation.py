"""Accumulating Ki, and using techniques with it."""

from pathlib import Path

import pytest

from support.anima import start_duel, start_hero_duel
from support.anima_ki import advance_turn, create_technician, get_accumulated, get_card_stats, start_fight
from support.cli import run_cli
from support.errors import expect_error
from support.play import CampaignDriver
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.simulation.encounter_setup import EncounterSetup
from tableside.rules.simulation.simulator import Simulator
from tableside.rules.simulation.statistics import SimulationStatistics
from tableside.saves.session.campaign_session import Session

FANG = "design Ann Fang effect=Attack value=50 effect2=Damage value2=25"
"""It costs DEX 5 and STR 4."""
FAST_RATES = ('"Accumulation DEX" 3', '"Accumulation STR" 3')


def list_statuses(driver):
    statuses = driver.campaign.game.list_power_statuses(driver.campaign, driver.get_character("Ann"))
    return [status.text for status in statuses]


def test_worked_example_8_dodging_halves_that_turns_gain():
    driver = start_fight(create_technician('"Accumulation DEX" 1', '"Accumulation AGI" 2'))
    driver.run("accumulate ki")
    advance_turn(driver)
    assert get_accumulated(driver, "str", "dex", "agi") == (2, 6, 8)
    advance_turn(driver)
    driver.run("next")
    driver.run("attack Ann defence=Dodge counter=never", dice="10 50")
    assert get_accumulated(driver, "str", "dex", "agi") == (3, 8, 10)
    assert driver.get_meters("Ann")["ki_dex"] == 10


def test_technique_above_rate_waits_and_returns_the_rest():
    driver = start_fight(create_technician(), FANG)
    with expect_error("not_accumulated", "STR 4, DEX 5", "3 more turns", "accumulate ki"):
        driver.run("use Fang Bob")
    driver.run("accumulate ki")
    assert list_statuses(driver) == ["Fang in 3 turns: STR 1/4, DEX 2/5"]
    for _ in range(3):
        advance_turn(driver)
    assert list_statuses(driver) == ["Fang ready: STR 4/4, DEX 8/5"]
    assert "by 60: 20% of 85" in driver.run("use Fang Bob", dice="50 50")
    assert get_accumulated(driver, "str", "dex") == (0, 0)
    assert (driver.get_meters("Ann")["ki_str"], driver.get_meters("Ann")["ki_dex"]) == (4, 5)


def test_technique_within_rate_needs_no_command_but_uses_the_turns_ki():
    driver = start_hero_duel("Technician")
    driver.run("use Falling Bob attacks=2", dice="50 50")
    with expect_error("not_accumulated"):
        driver.run("use Falling Bob")
    driver.run("accumulate ki")
    assert get_accumulated(driver, "dex") == (0,)


@pytest.mark.parametrize(("setting", "expected_rate"), [("yes", 3), ("no", 5)])
def test_all_action_penalty_lowers_rate_by_setting(setting, expected_rate):
    driver = start_fight(create_technician(*FAST_RATES), f"rule set penalties_slow_ki {setting}")
    driver.run("damage Ann 45 injury", "accumulate ki")
    assert get_accumulated(driver, "dex") == (expected_rate,)


@pytest.mark.parametrize("line", ["accumulate stop", "end"])
def test_stopping_loses_no_ki(line):
    driver = start_fight(create_technician())
    driver.run("accumulate ki", line)
    assert (*get_accumulated(driver, "dex"), driver.get_meters("Ann")["ki_dex"]) == (0, 10)


def test_accumulation_stops_at_reserve():
    driver = start_fight(create_technician(*FAST_RATES), "set Ann ki_dex 3")
    driver.run("accumulate ki")
    assert get_accumulated(driver, "dex") == (3,)


def test_accumulate_without_ki_control_is_refused():
    with expect_error("cannot_accumulate", "Ki Control"):
        start_duel('set Ann "Use of Ki" 1').run("accumulate")


def test_technique_declared_in_advance_must_be_named_and_is_held_for_its_level():
    driver = start_fight(create_technician(*FAST_RATES), f'{FANG} disadvantages="Declared in advance"')
    with expect_error("not_declared"):
        driver.run("use Fang Bob")
    driver.run("accumulate ki technique=Fang")
    assert "holding Fang (1 Ki AGI" in advance_turn(driver)
    assert "Fang 50" in driver.run("use Fang Bob", dice="50 50")


def test_maintained_technique_aids_one_attack_a_turn_for_its_upkeep():
    driver = create_technician('"Accumulation DEX" 3')
    start_fight(driver, "design Ann Edge effect=Attack value=10 maintained=yes")
    driver.run("use Edge Bob", dice="50 60")
    advance_turn(driver)
    assert list_statuses(driver) == ["Edge: 1 Ki DEX a turn"]
    assert "Edge 10" in driver.run("attack Bob attacks=2", dice="60 50")
    assert driver.get_meters("Ann")["ki_dex"] == 10 - 3 - 1
    with expect_error("already_used"):
        driver.run("use Edge Bob")
    driver.run("clear Ann Edge")
    assert list_statuses(driver) == []


def test_defensive_technique_is_chosen_with_the_defence_and_lasts_one_roll():
    driver = create_technician('"Accumulation AGI" 1', '"Accumulation CON" 3')
    start_fight(driver, "design Ann Mist effect=Dodge value=25 effect2=Armor value2=2")
    driver.run("next")
    log = driver.run("attack Ann technique=Mist", dice="70 10")
    assert "by 50: 30% of 60 against AT 2" in log
    assert (get_card_stats(driver)["Dodge"], driver.get_meters("Ann")["ki_agi"]) == (str(85 - 30), 7)
    driver.run("next", dice="60 10")
    assert driver.list_effects("Ann") == []


def test_ki_shield_is_raised_with_the_defence_and_rolls_dodge():
    driver = start_fight(create_technician('"Accumulation POW" 1'), "design Ann Wall effect=Shield value=100")
    driver.run("next")
    assert "stops 60 damage: 40 points left" in driver.run("attack Ann technique=Wall counter=never", dice="10 26")
    driver.run("next", dice="60 10")
    assert driver.list_effects("Ann") == []


def test_attack_bonus_of_defensive_technique_goes_to_the_counterattack():
    driver = create_technician('"Accumulation STR" 3')
    start_fight(driver, "design Ann Riposte effect=Dodge value=10 effect2=Damage value2=25")
    driver.run("next")
    assert "of 85 against" in driver.run("attack Ann technique=Riposte counter=always", dice="10 20 60 10")


def test_penetration_changes_play_and_odds():
    driver = start_fight(create_technician(*FAST_RATES), "design Ann Awl effect=Penetration value=3")
    baseline = start_fight(create_technician(), "effect Bob Rust modifier=-3 to=armor")
    expected = baseline.preview_line("attack Bob").attack.mean_damage
    assert driver.preview_line("use Awl Bob").attack.mean_damage == pytest.approx(expected)
    assert "against AT 1" in driver.run("use Awl Bob", dice="80 20")


def test_extra_attack_has_no_penalty():
    driver = start_fight(create_technician('"Accumulation DEX" 4'), 'design Ann Twin effect="Extra attacks" value=1')
    driver.run("use Twin Bob", dice="50 60")
    assert "= 150" in driver.run("attack Bob", dice="50 89")


def test_initiative_technique_adds_to_next_turns_roll_only():
    driver = start_fight(create_technician(), "design Ann Flash effect=Initiative value=50")
    driver.run("use Flash")
    assert "Flash 50" in advance_turn(driver)
    assert "Flash" not in advance_turn(driver)


@pytest.mark.parametrize(
    "design",
    [
        FANG,
        f'{FANG} disadvantages="Declared in advance"',
        "design Ann Fang effect=Dodge value=50",
        "design Ann Fang effect=Initiative value=100 maintained=yes",
        "design Ann Fang effect=Shield value=200",
    ],
)
def test_forecast_accumulates_and_uses_technique(design):
    driver = start_fight(create_technician('"Accumulation STR" 1'), design)
    simulator, statistics = Simulator(driver.campaign, EncounterSetup()), SimulationStatistics()
    for seed in range(10):
        simulator.run_fight(create_random_source(seed), statistics)
    assert ("Ann", "Fang") in statistics.used_powers
    assert not statistics.refusals


def test_technician_built_from_blank_wins_fight_with_technique():
    driver = create_technician(*FAST_RATES)
    driver.run(FANG, "lock Ann")
    assert not driver.validate_sheet("Ann").errors
    start_fight(driver, "set Bob lp 20")
    driver.run("use Fang Bob", dice="89 5")
    assert driver.get_status("Bob") == "dead"


def test_format_1_technique_and_martial_art_keep_their_meaning(tmp_path):
    """Ann has her own Kempo (Attack +5) and Ki Control (a technique of 7 Ki DEX), and has used Iron Breath."""
    run_cli("import", tmp_path / "old.tableside", Path(__file__).parents[4] / "saves/fixtures/anima-ki-1.json")
    driver = CampaignDriver("anima")
    with Session.open(str(tmp_path / "old.tableside"), dice_source=create_random_source(0)) as driver.session:
        assert not driver.validate_sheet("Ann").errors
        assert (get_card_stats(driver)["Attack"], driver.list_effects("Ann")) == ("105", ["Iron Breath"])
        driver.run("accumulate ki")
        advance_turn(driver)
        advance_turn(driver)
        assert "Ki Control 30" in driver.run('use "Ki Control" Bob', dice="50 89")
        assert "Kempo 1 → 0" in driver.run("buy Ann Kempo 0")
