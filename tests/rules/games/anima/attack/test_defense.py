"""Defence totals and the defender's choices."""

import pytest

from support.anima import start_duel, start_hero_duel
from tableside.rules.views.log_formatter import format_entry


def test_fumbled_third_defense_takes_both_penalties():
    driver = start_duel("add Cat init 95", "add Dan init 94")
    driver.run("attack Bob", "next", dice="40 50")
    driver.run("attack Bob", "next", dice="10 50")
    assert "by 150: 110% of 60 against AT 4" in driver.run("attack Bob", dice="50 2 70")
    assert driver.get_meters("Bob")["lp"] == 153 - 66


def test_repeated_defense_penalty_grows_until_fifth():
    driver = start_duel("buy Ann Attack 500", 'buy Bob "Life Points" 9999')
    driver.run("attack Bob attacks=6", dice="50 50")
    for penalty in (30, 50, 70, 90, 90):
        assert f"repeated defence {penalty})" in driver.run("attack Bob", dice="50 50")


def test_shield_bonus_applies_only_to_shield_block():
    driver = start_duel("buy Bob Block 100", 'buy Bob "Off hand" Shield')
    assert "(Block 100 + Shield 20) = 170" in driver.run("attack Bob attacks=2", dice="89 50 50 60")
    assert "defence 30) = 120" in driver.run("attack Bob defence=Block", dice="45 50")


def test_master_dodge_adds_shield_bonus_without_missile_penalty():
    driver = start_duel('buy Ann "Main weapon" Crossbow', 'buy Bob "Off hand" Shield', "buy Bob Dodge 200")
    assert "(Dodge 200 + Shield 10) =" in driver.run("attack Bob")


@pytest.mark.parametrize(("has_acted", "is_counter_expected"), [(False, False), (True, True)])
def test_hero_by_default_counters_only_with_spare_attack(has_acted, is_counter_expected):
    driver = start_hero_duel("Warrior")
    driver.run("next" if has_acted else "delay")
    assert (
        "counterattacks" in driver.run("attack Ann", dice="10 80" + " 50 60" * is_counter_expected)
    ) == is_counter_expected


def test_defense_form_saves_standing_orders():
    driver = start_hero_duel("Warrior", "effect Bob Clumsy modifier=-999")
    driver.run("delay")
    entry = driver.answer_prompt(driver.start_action("attack Ann attacks=2"), always=True, counter="never")
    assert "Bob attacks Ann" in format_entry(entry, driver.session.seat)
    assert driver.get_character("Ann").standing_orders["defence"] == "auto"


def test_counter_policy_ask_prompts_with_bonus():
    driver = start_hero_duel("Warrior", "effect Bob Clumsy modifier=-999")
    driver.run("delay")
    suspended = driver.answer_prompt(driver.start_action("attack Ann"), counter="ask")
    assert "Ann has an opening at +" in suspended.prompt.title
    assert "Ann counterattacks" in format_entry(driver.answer_prompt(suspended), driver.session.seat)
