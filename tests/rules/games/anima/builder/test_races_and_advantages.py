"""Nephilim, advantages that change experience or weapons, and final numbers copied from paper."""

import pytest

from support.anima import buy_traits, create_character, create_typed_warrior, format_pick, get_final_value
from support.anima_ki import get_card_stats
from support.play import CampaignDriver
from tableside.rules.errors import RuleError


def test_worked_example_14_jayan():
    driver = create_character("Warrior", "Strength 8", "Constitution 9", "Power 7", "Jayan 1")
    assert driver.campaign.get_profile(driver.get_character("Ann")).scores["STR"] == 9
    assert [get_final_value(driver, name) for name in ("Size", "Fatigue", "PhR", "MR")] == [20, 10, 55, 25]
    assert driver.get_spent_points("Ann")["CP"] == 0
    with pytest.raises(RuleError, match="one race"):
        buy_traits(driver, "Sylvain 1")


@pytest.mark.parametrize(
    ("lines", "expected_xp"),
    [
        (["buy Ann Sylvain 1", "award 10 Ann"], 6),
        (["buy Ann Sylvain 1", "award 3 Ann"], 0),
        (["buy Ann Sylvain 1", "rule set adjusts_awards no", "award 10 Ann"], 10),
        (["buy Ann Learning 2", "award 10 Ann", "award -5 Ann"], 11),
        (['buy Ann "Slow Learner" 2', "award 10 Ann"], 2),
        (['buy Ann "Been Around" 1'], 50),
    ],
)
def test_experience_follows_race_and_advantages(lines, expected_xp):
    driver = create_character()
    driver.run(*lines)
    assert driver.get_derived_stats("Ann")["XP"] == f"{expected_xp}/100"


def test_dukzarist_passes_survival_check_unrolled():
    driver = create_character("Warrior", '"Duk\'zarist man" 1')
    driver.run("set Ann lp -5", "survive Ann", dice="")
    assert driver.get_meters("Ann")["lp"] == 0


def test_learner_of_a_field_raises_each_of_its_secondaries():
    driver = create_typed_warrior("Level 2", '"Learner of a Field" 2', format_pick("Learner of a Field", "Perceptive"))
    assert [get_final_value(driver, name) for name in ("Notice", "Track", "Climb")] == [-10, -10, -30]


def test_exclusive_weapon_penalizes_other_weapons():
    driver = create_character("Warrior", '"Main weapon" Dagger', '"Unarmed module" 1', '"Exclusive Weapon" 1')
    assert get_card_stats(driver)["Attack"] == "5"
    driver.run("draw Unarmed by=Ann")
    assert get_card_stats(driver)["Attack"] == "-25"


def test_paper_sheet_takes_every_derived_number():
    finals = {"Martial Knowledge": 135, "Presence": 45, "Fatigue": 13, "Regeneration": 4, "Size": 19, "Actions": 4}
    finals |= {"Movement": 12, "Heat AT": 5, "Damage": 95}
    driver = CampaignDriver("anima", "create Ann from=paper")
    buy_traits(driver, "Class Tao", '"Accumulation DEX" 7', *(f'"{name}" {value}' for name, value in finals.items()))
    buy_traits(driver, '"Use of Ki" 1', '"Ki Control" 1', "Attack 90", "Kempo 1")
    stats = driver.get_derived_stats("Ann")
    assert {name: int(stats[name].split()[0]) for name in finals} == finals
    driver.run("lock Ann", "award 100 Ann")
    assert (get_final_value(driver, "Martial Knowledge"), get_final_value(driver, "Accumulation DEX")) == (165, 7)
    buy_traits(driver, "Shotokan 1")
    assert get_final_value(driver, "Martial Knowledge") == 175
