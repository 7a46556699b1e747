"""Psychic potential, concentration, failure and innate slots."""

import pytest

from support.anima import create_character, get_final_value
from support.anima_casting import get_meter, list_statuses, pass_rounds, set_row_fields, start_psychic
from support.errors import expect_error
from support.play import CampaignDriver

DAMAGE = [{"potential": 40, "fatigue": 6}, {"potential": 80, "fatigue": 4}]
DAMAGE += [{"potential": potential, "damage": potential // 10} for potential in (120, 140, 180)]
SHIELD = [{"potential": 40, "fatigue": 1}, *({"potential": each, "shield": each} for each in (80, 120, 140, 180))]
POTENTIAL_80 = 'set Ann "Psychic potential" 80'
KEPT = (POTENTIAL_80, 'set Ann "Innate slots" 1')


def test_three_pp_raise_potential_by_twenty():
    driver = create_character("Mentalist", "Willpower 10", '"Any Psychic Discipline" 1', '"Psychic Points" 3')
    driver.run('buy Ann "Potential steps" 2')
    assert [get_final_value(driver, name) for name in ("Psychic potential", "Free PP")] == [80, 4 - 3]


def test_concentration_and_free_pp_add_to_the_roll():
    driver = start_psychic("", DAMAGE, POTENTIAL_80)
    driver.run("concentrate Zap Bob")
    pass_rounds(driver, 3)
    assert list_statuses(driver) == [("Concentrating", "Zap +20, +30 in 2 turns", None, 0)]
    assert "= 145" in driver.run("use Zap Bob boost=1", dice="25")
    assert (get_meter(driver, "lp", "Bob"), get_meter(driver, "pp"), list_statuses(driver)) == (153 - 14, 4, [])


@pytest.mark.parametrize(
    ("lines", "dice"), [(["act"], None), (["damage Ann 1"], None), (["next", "attack Ann counter=never"], "10 89")]
)
def test_action_damage_or_defence_ends_concentration(lines, dice):
    driver = start_psychic("", DAMAGE)
    driver.run("concentrate Zap Bob")
    driver.run(*lines, dice=dice)
    pass_rounds(driver)
    assert driver.preview_line("use Zap Bob").roll.modifiers.total == 60


def test_concentration_on_another_target_gives_no_bonus():
    driver = start_psychic("damage=1", DAMAGE)
    driver.run("concentrate Zap Bob")
    pass_rounds(driver)
    driver.run("add Cid init 1")
    totals = [driver.preview_line(f"use Zap {name}").roll.modifiers.total for name in ("Bob", "Cid")]
    assert totals == [70, 60]


@pytest.mark.parametrize(("arguments", "expected"), [("", 80), ("innate=2", 120)])
def test_innate_slot_keeps_the_result_that_the_potential_equals(arguments, expected):
    driver = start_psychic("maintained=yes", SHIELD, *KEPT)
    driver.run(f"use Zap {arguments}", dice="65")
    assert list_statuses(driver)[0][1] == "Zap: 140 points, innate"
    pass_rounds(driver)
    driver.run("end", "rest day")
    assert list_statuses(driver)[0][1] == f"Zap: {expected} points, innate"
    assert get_meter(driver, "pp") == (3 if arguments else 5)


def test_maintainable_power_without_a_slot_lasts_for_the_turn():
    driver = start_psychic("maintained=yes", SHIELD)
    driver.run("use Zap", "next", dice="65")
    assert driver.list_effects("Ann") == ["Zap"]
    pass_rounds(driver)
    assert driver.list_effects("Ann") == []


@pytest.mark.parametrize(("die", "status", "effects"), [(60, "up", []), (59, "down", ["Coma"])])
def test_failure_takes_pp_then_fatigue_then_rolls_psr(die, status, effects):
    driver = start_psychic("", DAMAGE, POTENTIAL_80, "set Ann pp 3", "set Ann fatigue 1")
    assert "vs 100" in driver.run("use Zap Bob", dice=f"15 {die}")
    assert (get_meter(driver, "pp"), get_meter(driver, "fatigue")) == (0, 0)
    assert (driver.get_status("Ann"), driver.list_effects("Ann")) == (status, effects)


def test_collapse_by_over_eighty_kills():
    driver = start_psychic("", DAMAGE, "set Ann pp 0", "set Ann fatigue 1")
    driver.run("use Zap Bob", dice="10 29")  # Fatigue 6 is 5 below zero: PsR 40 + 29 against 150
    assert driver.get_status("Ann") == "dead"


def test_one_free_pp_prevents_the_fatigue():
    driver = start_psychic("", DAMAGE)
    driver.run("use Zap Bob safe=yes", dice="10")
    assert (get_meter(driver, "pp"), get_meter(driver, "fatigue")) == (4, 9)


def test_powers_of_one_turn_share_the_potential_and_other_actions_lower_it():
    driver = start_psychic("", [{"potential": 20, "damage": 1}])
    driver.run("act")
    assert "= 65" in driver.run("use Zap Bob share=40", dice="50")
    assert "= 45" in driver.run("use Zap Bob", dice="50")
    assert driver.get_state("Ann").turn.action_count == 2
    with expect_error("no_potential_left"):
        driver.run("use Zap Bob")


def test_odds_mix_the_results_of_the_potential_roll():
    driver = start_psychic("", DAMAGE)
    driver.run("set Ann pp 0")
    odds = driver.preview_line("use Zap Bob").attack
    # 61-80 reach 120, 81-89 reach 140, and an open roll reaches 140 or 180.
    assert (odds.damage_chances[0], odds.damage_chances[12]) == pytest.approx((0.6, 0.2))


def test_projection_takes_free_pp_and_blinds_a_defender_who_cannot_see_it():
    driver = start_psychic("attack=projection", DAMAGE)
    log = driver.run("use Zap Bob focus=2", dice="70 10 50")
    assert "(Psychic Projection 100 + free PP 20)" in log and "Blind 80" in log


def test_unlearned_power_of_a_known_discipline_costs_one_pp():
    other = "rule add powers Jolt kind=psychic discipline=Storm"
    driver = set_row_fields(start_psychic("discipline=Storm", DAMAGE, other), "Jolt", results=DAMAGE)
    driver.run("use Jolt Bob", dice="70")
    assert (get_meter(driver, "pp"), get_meter(driver, "lp", "Bob")) == (4, 153 - 12)


def test_free_pp_return_hourly_without_rest():
    driver = CampaignDriver("anima", "create Ann from=Mentalist", "set Ann pp 0", "rest 2 hours ease=active")
    assert get_meter(driver, "pp") == 2
