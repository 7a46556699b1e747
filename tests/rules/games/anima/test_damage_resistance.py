"""Creatures with Damage Resistance."""

import pytest

from support.anima import buy_traits, create_typed_warrior, get_final_value, start_duel
from tableside.rules.errors import RuleError

CREATURE = ('set Bob "Damage Resistance" 1', "set Bob Size 26", 'set Bob "Life Points" 1175', "buy Bob Armor none")


def test_worked_example_15_life_points_and_armor_follow_size():
    driver = create_typed_warrior("Strength 13", "Constitution 13", '"Damage Resistance" 1', '"Resistant life" 100')
    assert get_final_value(driver, "Life Points") == 1175 + 15
    assert (driver.get_spent_points("Ann")["DP"], driver.get_spent_points("Ann")["Combat"]) == (100, 0)
    assert driver.get_derived_stats("Ann")["Cut AT"] == "6"
    with pytest.raises(RuleError, match="no defence"):
        buy_traits(driver, "Dodge 5")


@pytest.mark.parametrize(("fields", "expected_loss"), [("", 54), ("situation=area", 108), ("situation=surprise", 72)])
def test_worked_example_15_attack_meets_no_defence(fields, expected_loss):
    driver = start_duel(*CREATURE)
    assert driver.preview_line(f"attack Bob {fields}").attack.damage_chances[expected_loss] == pytest.approx(
        0.1, abs=0.03
    )
    driver.run(f"attack Bob {fields}", dice="50")
    assert (driver.get_meters("Bob")["lp"], driver.get_state("Bob").turn.halt_reason) == (1175 - expected_loss, "")


def test_fumbled_attack_is_not_countered():
    assert "counterattacks" not in start_duel(*CREATURE).run("attack Bob", dice="2 40")


@pytest.mark.parametrize(("resistance_face", "is_halted"), [(25, False), (24, True)])
def test_critical_level_is_halved_and_halts_above_50(resistance_face, is_halted):
    """200 LP + 60 is 230 after the first halving, and 115 after the second, against PhR 40."""
    driver = start_duel(*CREATURE, "set Bob lp 400")
    driver.run("damage Bob 200", dice=f"60 {resistance_face}{' 5' * is_halted}")
    assert bool(driver.get_state("Bob").turn.halt_reason) == is_halted


def test_quick_weapon_quality_lowers_armor_type_only():
    assert "by 70: 50% of 60 against AT 2" in start_duel('set Ann "Weapon quality" 10').run("attack Bob", dice="70 10")
