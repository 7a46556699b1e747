"""Initiative, turn order and surprise."""

import pytest

from support.anima import start_duel, start_hero_duel


@pytest.mark.parametrize(("amount", "total"), [(40, 120), (-40, 100), (-15, 113)])
def test_initiative_takes_half_of_penalties_and_no_bonus(amount, total):
    driver = start_duel("buy Ann Initiative 70", f"effect Ann Spell modifier={amount}")
    assert driver.run("check Ann Initiative", dice="50").endswith(f"= {total}")


def test_turn_order_initiative_matches_sheet_check():
    driver = start_duel("buy Ann Initiative 70", "buy Bob Initiative 60")
    log = driver.run("next", "next", dice="92 30 2")
    assert list(driver.view.initiatives.values()) == [192, -40]
    assert "Ann surprises Bob" in log
    assert driver.run("check Ann Initiative", dice="92 30") in log
    assert driver.run("check Bob Initiative", dice="2") in log
    assert "Surprised 90" in driver.run("attack Bob attacks=2", dice="10 80")
    assert "Surprised" not in driver.run("attack Bob", dice="10 80")


def test_initiative_fumble_acts_last():
    driver = start_duel("buy Ann Initiative 300")
    driver.run("next", "next", dice="3 10")
    assert driver.order == ["Bob", "Ann"]


def test_initiative_tie_goes_to_higher_base():
    driver = start_duel("buy Bob Initiative 60")
    driver.run("next", "next", dice="50 40")
    assert driver.order == ["Bob", "Ann"]


def test_danger_sense_is_surprised_only_by_initiative():
    driver = start_hero_duel("Shadow", "effect Ann Surprised")
    assert "Surprised" not in driver.run("next", "attack Ann situation=surprise")
    driver.run("undo", "init Bob 250")
    assert driver.run("attack Ann").count("Surprised 90") == 1
