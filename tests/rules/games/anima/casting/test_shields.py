"""Supernatural shields. Bob attacks at 90 for 60 damage, and Ann has AT 0."""

from collections import Counter

import pytest

from support.anima_casting import get_meter, list_statuses, pass_rounds, start_wizard
from tableside.rules.games.anima.dice_terms.limited_attack import LimitedAttack
from tableside.rules.games.anima.dice_terms.open_rolls import AbilityResult
from tableside.rules.games.anima.dice_terms.opposed_rolls import CombatCheck

SETUP = ("set Bob Attack 90", 'set Ann "Cut AT" -1')


def start_shielded(points, fields="", lines=()):
    driver = start_wizard(f'cost="zeon 30" action=passive upkeep=3 shield={points} {fields}', *SETUP, *lines)
    driver.run("use Zap", "next")
    return driver


def test_stopped_attack_takes_its_damage_from_the_shield_and_allows_no_counter():
    driver = start_shielded(300)
    driver.run("attack Ann", dice="50 60")
    assert (list_statuses(driver)[0][1], get_meter(driver, "lp")) == ("Zap: 240 points, 3 Zeon a turn", 153)


def test_excess_breaks_the_shield_and_strikes_against_no_defence():
    driver = start_shielded(40)
    assert "by 140: 140% of 20" in driver.run("attack Ann", dice="50 60")
    assert (driver.list_effects("Ann"), get_meter(driver, "lp")) == ([], 153 - 28)


def test_failed_defence_costs_no_points():
    driver = start_shielded(300)
    driver.run("attack Ann", dice="70 10")
    assert (list_statuses(driver)[0][1][:8], get_meter(driver, "lp")) == ("Zap: 300", 153 - 30)


def test_barrier_ignores_lesser_damage():
    driver = start_shielded(40, "barrier=61")
    driver.run("attack Ann", dice="50 60")
    assert list_statuses(driver)[0][1].startswith("Zap: 40 points")


def test_shield_has_no_repeat_penalty_and_does_not_halve_ma():
    driver = start_shielded(300, lines=["set Bob Attack 100"])
    pass_rounds(driver)
    driver.run("accumulate", "next")
    log = driver.run("attack Ann attacks=2", "attack Ann", dice="10 60 10 60")
    assert (log.count("(Defensive Projection 100) = 160"), get_meter(driver, "accumulated_zeon")) == (2, 30)


def test_shield_raised_in_defence_pays_no_upkeep_in_that_turn():
    driver = start_wizard('cost="zeon 30" action=passive upkeep=3 shield=300', *SETUP)
    driver.run("next", "next", dice="10 80")
    driver.run('attack Ann defence="Raise Zap"', "next", dice="50 60")
    assert (driver.turn, get_meter(driver, "zeon"), list_statuses(driver)[0][1][:8]) == ("Ann", 305, "Zap: 240")


def test_shield_covers_an_ally_at_minus_forty():
    driver = start_shielded(300, lines=["add Cat side=party init 1"])
    assert "covering 40) = 140" in driver.run('attack Cat defence="Ann\'s Zap"', dice="50 80")
    assert list_statuses(driver)[0][1][:8] == "Zap: 240"


def test_odds_count_the_damage_through_a_broken_shield():
    strong, weak = (start_shielded(points).preview_line("attack Ann").attack for points in (300, 40))
    assert strong.hit_chance < 0.5
    assert weak.hit_chance == pytest.approx(0.97)  # all but a fumble
    assert weak.mean_damage > strong.mean_damage


@pytest.mark.parametrize(("range_difficulty", "breaks_shield"), [(120, False), (0, True), (120, True)])
def test_limited_attack_odds_equal_enumeration(range_difficulty, breaks_shield):
    term = LimitedAttack(CombatCheck(90), CombatCheck(100), range_difficulty, breaks_shield)
    attacks = {AbilityResult(total): 0.2 for total in (-5, 120, 121, 190)} | {AbilityResult(20, 70): 0.2}
    expected = Counter()
    for attack, attack_chance in attacks.items():
        for defense, chance in term.second.compute_chances().items():
            expected[term.find_early_result(attack) or term.combine_values(attack, defense)] += attack_chance * chance
    assert term.compute_chances_given(attacks) == pytest.approx(dict(expected))
