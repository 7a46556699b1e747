"""Temporary health, a raised maximum and dice modifiers. Ann and Bob are the Soldiers of `start_duel`."""

import pytest

from support.anima import define_power, start_duel


def start_with_effect(step, target, *lines):
    driver = start_duel(*define_power("passive", "targets 1 ally", step), *lines)
    driver.run(f"use Zap {target}")
    return driver


@pytest.mark.parametrize("kind", ["lp", "plain", "heat"])
def test_temporary_health_is_lost_first_and_prevents_critical(kind):
    driver = start_with_effect("shield 30", "Bob")
    driver.run(f"damage Bob 100 {kind}", dice="")
    assert driver.get_meters("Bob")["lp"] == 153 - 70


def test_odds_of_critical_count_only_damage_beyond_temporary_health():
    odds = start_with_effect("shield 30", "Bob").preview_line("attack Bob").attack
    # A critical takes half of 153 LP, and Bob dies without one at -45.
    expected = sum(chance for damage, chance in odds.damage_chances.items() if 77 <= damage - 30 < 153 + 45)
    assert odds.side_effect_chances["critical"] == pytest.approx(expected)


def test_odds_of_several_attacks_have_no_drop_behind_large_shield():
    odds = start_with_effect("shield 900", "Bob").preview_line("attack Bob attacks=2").attack
    assert (odds.attack_count, odds.drop_chance) == (2, 0)


def test_health_modifier_raises_maximum_while_it_lasts():
    driver = start_with_effect("health +20", "Bob")
    driver.run("damage Bob 5")
    assert driver.get_meters("Bob")["lp"] == 153 + 20 - 5
    driver.run("clear Bob Zap")
    assert driver.get_meters("Bob")["lp"] == 153 - 5


@pytest.mark.parametrize(
    ("step", "line", "dice"),
    [
        ("attack +1d6", "attack Bob", "4 50 50"),
        ("secondary +1d6", "contest Ann Notice Bob", "4 50 50"),
        ("secondary +1d6", "treat Bob by=Ann", "4 10"),
    ],
)
def test_dice_modifier_is_rolled_with_roll_that_it_changes(step, line, dice):
    assert "+ Zap 4)" in start_with_effect(step, "Ann").run(line, dice=dice)


def test_dice_modifier_to_defence_is_not_rolled_with_attack():
    assert "Zap" not in start_with_effect("defence +1d6", "Ann").run("attack Bob", dice="50 50")
