"""Checks and contests from the sheet."""

import pytest

from support.anima import buy_traits, create_character, format_errors, start_duel, start_hero_duel
from support.errors import expect_error
from support.play import CampaignDriver
from tableside.rules.errors import RuleViolation


def test_sheet_checks_apply_expected_modifiers():
    driver = CampaignDriver("anima", "create Ann from=Warrior", "buy Ann Nearsighted 1", "damage Ann 30 injury")
    assert driver.run("check Ann PhR vs 80", dice="40").endswith("80 vs 80: success by 0")
    assert driver.run("check Ann STR", dice="8").endswith("success by 0")
    assert "Notice 35 - injury 30 - Nearsighted 50" in driver.run("check Ann Notice")
    assert "Nearsighted" not in driver.run("check Ann Notice sight=no")
    assert "supernatural" in driver.run("check Ann Jump vs Zen")
    assert "fumble" not in driver.run("check Ann Jump", dice="3")


@pytest.mark.parametrize(
    ("line", "dice", "expected"),
    [
        ("check Ann PhR vs 200", "100", "140 (a natural 100 always passes) vs 200: success"),
        ("check Ann PhR vs 120", "100", "= 140 vs 120: success by 20"),
        ("check Ann PhR vs 40 modifier=60", None, "(passes without a roll) vs 40: success by 60"),
        ("check Ann Attack vs 40", "2,10", "90 (fumble level 10, plain) vs 40: fumble"),
        ("check Ann STR modifier=-20", "10", "13 (natural 10): failure by"),
    ],
)
def test_automatic_result_logs_cause_without_contradicting_margin(line, dice, expected):
    text = start_duel().run(line, dice=dice)
    assert expected in text
    assert f"{expected} by" not in text


def test_characteristic_contest_adds_gap_bonus():
    driver = start_duel("buy Ann Intelligence 5", "buy Bob Intelligence 10")
    log = driver.run("contest Ann INT Bob", dice="2 6")
    assert "11 = INT 10 + gap 1" in log and "Bob beats Ann by 2" in log


def test_ability_contest_with_equal_totals_is_draw():
    assert "Ann draws with Bob" in start_duel().run("contest Ann Hide Bob Notice", dice="50 50")


def test_untrained_knowledge_is_refused_alone_and_skipped_in_group():
    driver = CampaignDriver("anima", "create Ann from=Warrior", "create Wu from=Wizard")
    with expect_error("untrained", "Occult", error_type=RuleViolation):
        driver.run("check Ann Occult")
    assert "= 105 vs 80: success" in driver.run("check party Occult vs Moderate", dice="50")


def test_sight_modifier_applies_to_either_side_of_contest():
    driver = start_hero_duel("Warrior", "buy Ann Nearsighted 1")
    assert "Nearsighted 50" in driver.run("contest Ann Notice Bob Hide")
    assert "Nearsighted 50" in driver.run("contest Bob Hide Ann Notice")
    assert "Nearsighted" not in driver.run("contest Ann Notice Bob Hide sight=no")


def test_untrained_opponent_has_total_of_zero():
    assert "Bob beats Ann by 70" in start_hero_duel("Warrior").run("contest Bob Occult Ann", dice="50")


def test_rolled_scores_are_assignable_in_any_order():
    driver = create_character()
    driver.run("generate Ann", dice="3 1 9 10 4 5 6 7 8 8")
    assert "Score points" not in driver.get_spent_points("Ann")
    buy_traits(driver, "Strength 10")
    assert "each once: 10 9 8 8 7 6 5 4" in format_errors(driver)
    assert format_errors(buy_traits(driver, "Dexterity 9")) == ""
