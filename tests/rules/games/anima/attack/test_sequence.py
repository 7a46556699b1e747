"""Counterattacks, fumbles, missiles and attacks on several targets."""

from support.anima import override_rule, start_duel
from support.errors import expect_error
from tableside.rules.errors import RuleViolation


def test_counterattack_spends_defenders_attack():
    driver = start_duel("buy Ann Attack 80", "buy Bob Dodge 90")
    log = driver.run("attack Bob defence=Dodge", dice="20 60 30 70")
    assert "(Attack 100 + counterattack 20) = 150" in log
    driver.run("next")
    with expect_error("no_attacks_left", "1 attack", error_type=RuleViolation):
        driver.run("attack Ann")


def test_counterattack_is_countered_with_remaining_attack():
    assert start_duel().run("attack Bob attacks=2", dice="20 60 20 60 50 35").count("counterattacks") == 2


def test_counter_counters_off_prevents_second_counterattack():
    driver = override_rule(start_duel(), "settings.counter_counters", False)
    assert driver.run("attack Bob attacks=2", dice="20 60 20 60").count("counterattacks") == 1


def test_fumbled_attack_skips_defense_and_grants_level_as_bonus():
    driver = start_duel()
    assert "counterattack 55" in driver.run("attack Bob attacks=2", dice="1 40 5 70")
    assert driver.get_state("Bob").turn.defense_count == 0
    with expect_error("halted", "off balance", error_type=RuleViolation):
        driver.run("attack Bob")


def test_multiple_targets_cost_one_attack_each():
    driver = start_duel("add Bobby init 5", "add Bobo init 4")
    with expect_error("too_many_targets", "2 attacks", "3 targets", error_type=RuleViolation):
        driver.run("attack bob*")
    assert driver.run("attack Bobby,Bobo", dice="50 35 50 35").count("extra attacks 25") == 2


def test_counterattack_hit_cancels_remaining_targets():
    driver = start_duel("add Bobby init 5")
    assert "no more attacks" in driver.run("attack bob*", dice="10 80 50 50")


def test_missile_allows_no_counterattack_and_requires_reload():
    driver = start_duel('buy Ann "Main weapon" "Short bow"', "buy Bob Block 199")
    assert "counterattacks" not in driver.run("attack Bob", dice="10 80")
    driver.run("next", "next", dice="80 10")
    with expect_error("reloading", "turn 3", error_type=RuleViolation):
        driver.run("attack Bob")
