"""A quick NPC takes every final number of a printed stat block."""

import pytest

from support.anima import get_final_value, start_duel
from support.errors import expect_error


@pytest.mark.parametrize("name", ["DR", "VR", "Withstand Pain", "Actions", "Regeneration", "MA", "Accumulation DEX"])
def test_entered_value_replaces_derived_value(name):
    assert get_final_value(start_duel(f'set Ann "{name}" 7'), name) == 7


def test_entered_pools_become_meters():
    driver = start_duel('set Ann "Rated Fatigue" 14', "set Ann Zeon 90", 'set Ann "Psychic Points" 3')
    driver.run('set Ann "Ki STR" 25')
    assert driver.get_meters("Ann") == {"lp": 153, "fatigue": 14, "zeon": 90, "pp": 3, "ki_str": 25}


@pytest.mark.parametrize(("entered", "expected"), [(1, 1), (12, 12), (-1, 0)])
def test_entered_armor_type_applies_to_entered_damage_type(entered, expected):
    driver = start_duel(f'set Bob "Cold AT" {entered}', 'buy Ann "Type of damage" Cold')
    assert f"against AT {expected}." in driver.run("attack Bob", dice="60 20")


def test_base_attacks_are_made_at_no_penalty():
    driver = start_duel('set Ann "Base attacks" 2')
    assert driver.run("attack Bob", "attack Bob", dice="50 50 50 50").count("(Attack 100) = 150") == 2
    with expect_error("no_attacks_left"):
        driver.run("attack Bob")
