"""The tree of Ki abilities, and their numbers."""

import pytest

from support.anima import create_character, get_final_value
from support.anima_ki import advance_turn, create_technician, get_card_stats, start_fight, start_quick_fight
from support.errors import expect_error
from tableside.rules.errors import RuleError


def sum_ki(driver, name="Ann"):
    return sum(value for key, value in driver.get_meters(name).items() if key.startswith("ki_"))


def test_ability_without_its_prerequisite_is_refused():
    with pytest.raises(RuleError, match="Use of Ki"):
        create_character("Warrior", '"Ki Control" 1')
    with pytest.raises(RuleError, match="Weight Elimination"):
        create_technician("Levitation 1")


def test_extrusion_branch_adds_energy_armor_and_weapon_damage():
    driver = create_technician('"Presence Extrusion" 1', '"Energy Armor" 1', '"Aura Extension" 1')
    stats = driver.get_derived_stats("Ann")
    assert (stats["Energy AT"], stats["Damage"], stats["Natural penalty"]) == ("2", "70 Cut", "0")


def test_concealment_loses_10_for_each_accumulated_ki():
    driver = create_technician('"Ki Detection" 1', '"Use of Necessary Energy" 1', '"Ki Concealment" 1', "Hide 15")
    assert get_final_value(driver, "Ki Detection") == (170 - 25) // 2
    start_fight(driver).run("accumulate ki")
    assert f"= {(170 + 20) // 2 - 80 + 50}" in driver.run('check Ann "Ki Concealment"', dice="50")


def test_necessary_energy_allows_five_fatigue():
    assert "fatigue 75" in start_quick_fight('"Use of Necessary Energy" 1').run("attack Bob fatigue=5", dice="5 89")


def test_penalty_reduction_halves_fatigue_and_critical_penalties():
    driver = start_quick_fight('"Penalty Reduction" 1', "fatigue 2")
    driver.run("damage Ann 20 pain", "damage Ann 10 injury")
    assert get_card_stats(driver)["Attack"] == str(100 - 20 - 10 - 5)


def test_recovery_takes_generic_ki_once_a_turn():
    driver = start_quick_fight("Recovery 1", "fatigue 5")
    initial_ki = sum_ki(driver)
    driver.run("use Recovery")
    assert (initial_ki - sum_ki(driver), driver.get_meters("Ann")["fatigue"]) == (5, 6)
    with expect_error("already_used"):
        driver.run("use Recovery")


def test_generic_cost_above_all_pools_is_refused():
    driver = start_quick_fight("Recovery 1")
    driver.run("damage Ann 99 ki", "set Ann ki_dex 4")
    with expect_error("insufficient_resource", "has 4"):
        driver.run("use Recovery")


def test_healing_restores_at_most_half_of_the_damage():
    driver = start_quick_fight('"Ki Healing" 1', "lp 113")
    driver.run('use "Ki Healing" Ann units=6')
    assert driver.get_meters("Ann")["lp"] == 125
    advance_turn(driver)
    driver.run('use "Ki Healing" Ann units=10')
    assert driver.get_meters("Ann")["lp"] == 133
    driver.run("heal Ann 99", "damage Ann 20")
    advance_turn(driver)
    driver.run('use "Ki Healing" Ann units=5')
    assert driver.get_meters("Ann")["lp"] == 143


def test_destruction_deals_the_margin_of_failure():
    """Presence 30 and 6 further Ki make 60, against PhR 40 + 5."""
    driver = start_quick_fight('"Destruction by Ki" 1')
    driver.run("use Destruction Bob units=7", dice="5")
    assert driver.get_meters("Bob")["lp"] == 153 - 15


def test_transmission_moves_ki():
    driver = start_quick_fight('"Ki Transmission" 1')
    driver.run('set Bob "Use of Ki" 1', "damage Bob 2 ki")
    initial_ki = sum_ki(driver), sum_ki(driver, "Bob")
    driver.run('use "Ki Transmission" Bob units=4')
    assert (sum_ki(driver), sum_ki(driver, "Bob")) == (initial_ki[0] - 4, initial_ki[1] + 4)


def test_augmentation_costs_the_new_score_and_raises_what_follows_from_it():
    """STR 8 (+10) becomes 11 (+20)."""
    driver = start_fight(
        create_technician('"Use of Necessary Energy" 1', '"Characteristic Augmentation" 1', '"Ki STR" 9')
    )
    driver.run("use Characteristic score=STR points=3")
    advance_turn(driver)
    assert (driver.get_meters("Ann")["ki_str"], get_card_stats(driver)["Damage"]) == (17 - 11 - 1, "70 Cut")
    assert "by 6" in driver.run("check Ann Strength", dice="5")


def test_weight_elimination_is_free_for_one_turn():
    driver = start_quick_fight('"Weight Elimination" 1')
    initial_ki = sum_ki(driver)
    driver.run("use Weight")
    assert sum_ki(driver) == initial_ki
    advance_turn(driver)
    assert sum_ki(driver) == initial_ki - 1


@pytest.mark.parametrize(("name", "max_units"), [("Levitation", 2), ("Flight", 8)])
def test_flight_value_is_limited_by_movement(name, max_units):
    driver = start_quick_fight(f"{name} 1")
    with pytest.raises(RuleError):
        driver.run(f"use {name} units={max_units + 1}")
    initial_ki = sum_ki(driver)
    driver.run(f"use {name} units={max_units}")
    assert initial_ki - sum_ki(driver) == max_units


@pytest.mark.parametrize(("difficulty", "has_warning"), [(320, False), (440, True)])
def test_inhumanity_allows_320_only(difficulty, has_warning):
    log = start_quick_fight("Inhumanity 1").run(f"check Ann Jump difficulty={difficulty}", dice="50")
    assert ("supernatural" in log) == has_warning


@pytest.mark.parametrize(
    ("line", "expected_ki"),
    [("note -", 1), ("effect Ann Meditating until=forever", 2), ('force buy Ann "Ki Recovery" 1', 6)],
)
def test_hourly_recovery_needs_no_rest(line, expected_ki):
    driver = create_technician()
    driver.run("set Ann ki_dex 0", line, "rest 1 hour ease=active")
    assert driver.get_meters("Ann")["ki_dex"] == expected_ki


def test_flight_pays_one_ki_a_minute_until_the_scene_ends():
    driver = start_quick_fight("Flight 1", "Levitation 1", '"Weight Elimination" 1', '"Use of Ki" 1')
    driver.run("rule set turn_seconds 30", "use Flight units=2")
    assert ["upkeep of Flight" in advance_turn(driver) for _ in range(4)] == [False, True, False, True]
    assert "Flying" in driver.list_effects("Ann")
    assert "upkeep" not in driver.run("end", "rest 1 hour")
