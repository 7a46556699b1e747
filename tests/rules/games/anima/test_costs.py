"""Prices, experience and class changes."""

import pytest

from support.anima import (
    FIELD,
    RULEBOOK,
    SUBJECT,
    buy_traits,
    create_character,
    create_typed_warrior,
    format_errors,
    format_pick,
    get_final_value,
)
from tableside.rules.games.anima.costs import compute_class_change_cost, get_xp_threshold


@pytest.mark.parametrize(
    ("class_name", "purchases", "cost"),
    [
        ("Warrior", ["Occult 10"], 30),
        ("Assassin", ["Stealth 10", "Hide 10"], 30),
        ("Warrior", [f"{FIELD} 1", format_pick(FIELD, "Intellectual"), "Occult 9"], 18),
        ("Warrior", [f"{SUBJECT} 2", format_pick(SUBJECT, "Art"), "Art 9"], 9),
        ("Warrior", ["Zeon 10"], 6),
        ("Warrior", ["Projectile module 1", "Unarmed module 1"], 70),
        ("Weaponsmaster", ["Projectile module 1"], 25),
        ("Tao", ["Main weapon Mace", '"Weapon 2" Club', '"Weapon 2 module" 1'], 20),
        ("Tao", ["Reed Step 1"], 30),
    ],
)
def test_purchase_has_expected_dp_cost(class_name, purchases, cost):
    assert create_character(class_name, *purchases).get_spent_points("Ann")["DP"] == cost


@pytest.mark.parametrize(("likeness", "cost"), [("similar", 10), ("mixed", 15)])
def test_weapon_module_cost_follows_likeness(likeness, cost):
    driver = create_typed_warrior("Main weapon Mace", '"Weapon 2" Club', '"Weapon 2 module" 1')
    driver.run(f'buy Ann "Weapon 2 is" {likeness}')
    assert driver.get_spent_points("Ann")["DP"] == cost


def test_xp_step_grows_by_25_until_level_15():
    steps = [get_xp_threshold(level + 1) - get_xp_threshold(level) for level in range(1, 17)]
    assert steps == [*range(100, 426, 25), 450, 450]


def test_experience_raises_level_and_budgets():
    assert [get_xp_threshold(level) for level in (1, 2, 15, 17)] == [0, 100, 3675, 4575]
    driver = create_character("Warrior", "Level 2")
    assert "level" not in driver.run("lock Ann", "award 124")
    assert "Ann is now level 3" in driver.run("award 1")
    assert {budget.name: budget.total for budget in driver.validate_sheet("Ann").budgets}["DP"] == 800


@pytest.mark.parametrize(
    ("old", "new", "cost"),
    [
        ("Warrior", "Wizard", 60),
        ("Warrior", "Shadow", 40),
        ("Ranger", "Shadow", 40),
        ("Warrior", "Paladin", 20),
        ("Freelancer", "Wizard", 20),
    ],
)
def test_class_change_cost_follows_archetypes(old, new, cost):
    assert compute_class_change_cost(RULEBOOK.classes[old], RULEBOOK.classes[new]) == cost


def test_class_change_retains_earlier_prices():
    driver = create_character("Warrior", "Block 50", "Attack 50", "Occult 10")
    driver.run("lock Ann", "award 100")
    assert "class:2" not in driver.validate_sheet("Ann").traits
    driver.run("award 125")
    before = driver.validate_sheet("Ann").sheet
    buy_traits(driver, '"Class 2" Wizard', "Attack 60", "Occult 20")
    budgets = {budget.name: budget for budget in driver.validate_sheet("Ann").budgets}
    assert budgets["DP"].spent == 230 + 60 + 10 * 3 + 10 * 2
    assert (budgets["Combat"].total, budgets["Supernatural"].total) == (420 + 50, 350 + 60)
    assert (get_final_value(driver, "Attack"), get_final_value(driver, "Zeon")) == (60 + 10, 70 + 100)
    buy_traits(driver, "Attack 50", "Occult 10", '"Class 2" none')
    assert driver.validate_sheet("Ann").sheet == before


def test_earlier_class_cannot_spend_later_level_points():
    driver = create_character("Warrior", "Level 3", "Notice 400", '"Class 2" Wizard')
    assert "800 spent as Warrior, whose levels allow 700" in format_errors(driver)


def test_removing_creation_purchase_refunds_no_experience():
    driver = create_character("Warrior", "Notice 20")
    driver.run("lock Ann")
    assert buy_traits(driver, "Notice 0").validate_sheet("Ann").sheet.earned_experience == 0
