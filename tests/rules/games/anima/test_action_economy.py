"""Actions, declared attacks, fatigue and stances."""

import pytest

from support.anima import start_duel, start_hero_duel
from support.errors import expect_error
from support.play import CampaignDriver
from tableside.rules.errors import RuleViolation


def test_declared_attacks_and_second_weapon_take_expected_penalties():
    driver = CampaignDriver("anima", "create Ann from=paper", "add Bob", 'buy Bob "Life Points" 999')
    for purchase in ("Attack 210", "Main weapon Dagger", '"Weapon 2" Dagger'):
        driver.run(f"buy Ann {purchase}")
    driver.run('buy Ann "Off hand" "Dagger 2"', "init Ann 100", "init Bob 90", "start")
    for line, total in [("attacks=3", 160), ("", 160), ("", 160), ("", 120)]:
        assert f"= {total + 10}\n" in driver.run(f"attack Bob {line}", dice="10 10")
    with expect_error("no_attacks_left", "3 attacks", error_type=RuleViolation):
        driver.run("attack Bob")


def test_further_actions_are_penalized_and_limited():
    driver = start_duel()
    driver.run("move")
    assert "further action 25" in driver.run("attack Bob", dice="75 60")
    assert "further action 50" in driver.run("check Ann Jump")
    with expect_error("no_actions_left", "3 actions", error_type=RuleViolation):
        driver.run("act")


def test_fatigue_penalty_starts_after_boosted_roll():
    driver = start_duel("set Ann fatigue 5")
    assert "+ fatigue 30) = 155" in driver.run("attack Bob attacks=2 fatigue=2", dice="50 65")
    with expect_error("unknown_name", "Fatigue"):
        driver.run("attack Bob fatigue=1")
    assert "tired 20" in driver.run("attack Bob")


def test_full_small_fatigue_pool_has_no_penalty():
    assert "tired" not in start_duel("buy Ann Constitution 3").run("attack Bob")


@pytest.mark.parametrize(("remaining", "attack"), list(enumerate([-20, 20, 60, 80, 90, 100])))
def test_fatigue_penalty_follows_remaining_points(remaining, attack):
    assert start_duel(f"set Ann fatigue {remaining}").run("check Ann Attack", dice="50").endswith(f"= {attack + 50}")


def test_fatigue_point_adds_fifteen():
    driver = start_duel()
    assert "+ fatigue 15) = 165" in driver.run("check Ann Attack fatigue=1", dice="50")
    assert driver.get_meters("Ann")["fatigue"] == 8


def test_ambidexterity_reduces_second_weapon_penalty():
    driver = start_hero_duel("Shadow")
    assert "second weapon 10" in driver.run("attack Bob with=Dagger")


def test_attack_in_total_defense_is_refused():
    driver = start_duel()
    with expect_error("total_defense", error_type=RuleViolation):
        driver.run("stance total", "attack Bob")


def test_unlearned_drawn_weapon_takes_both_penalties():
    driver = start_hero_duel("Warrior", 'buy Ann "Weapon 2" Mace', 'buy Ann "Weapon 2 is" mixed')
    assert "- unlearned weapon 40 - Drawing a weapon 25" in driver.run("attack Bob with=Mace")
