"""Damage, criticals and their penalties."""

import pytest

from support.anima import create_soldier, create_typed_warrior, start_duel


@pytest.mark.parametrize(
    ("loss", "dice", "pain", "injury", "effects", "status"),
    [
        pytest.param(76, "", 0, 0, [], "up", id="under half is no critical"),
        pytest.param(77, "13 50", 0, 0, [], "up", id="a tie resists"),
        pytest.param(130, "90 100", 0, 0, [], "up", id="a natural 100 resists"),
        pytest.param(80, "50 40", 50, 0, ["Bleeding"], "up", id="pain alone"),
        pytest.param(80, "51 40 50", 26, 25, ["Bleeding"], "up", id="the heart survives 51"),
        pytest.param(80, "51 40 91", 26, 25, ["Unconscious", "Bleeding"], "down", id="head"),
        pytest.param(130, "90 45 55", 63, 62, ["Right arm destroyed", "Bleeding"], "up", id="worked example"),
        pytest.param(130, "90 45 49", 63, 62, [], "dead", id="heart"),
        pytest.param(130, "90 19 1", 76, 75, ["Unconscious", "Dying", "Bleeding"], "down", id="151"),
        pytest.param(198, "", 0, 0, [], "dead", id="five times CON below zero"),
    ],
)
def test_critical_applies_expected_penalties_and_conditions(loss, dice, pain, injury, effects, status):
    driver = create_soldier()
    driver.run(f"damage Bob {loss}", dice=dice)
    state = driver.get_state("Bob")
    assert (state.pain, state.injury) == (pain, injury)
    assert (driver.list_effects("Bob"), driver.get_status("Bob")) == (effects, status)


def test_aimed_critical_skips_location_roll():
    driver = create_soldier("add Ann init 99", "init Bob 5", "start")
    driver.run("attack Bob aim=neck modifier=250", dice="50 50 90 33")  # 84 lost, failed by 101
    assert driver.get_status("Bob") == "dead"


def test_loss_of_exactly_half_life_points_causes_critical():
    assert "suffers a critical" in start_duel("set Bob lp 100").run("damage Bob 50", dice="1 50")


@pytest.mark.parametrize(("resistance_face", "status"), [(40, "up"), (39, "dead")])
def test_heart_critical_kills_from_failure_margin_101(resistance_face, status):
    driver = start_duel()
    driver.run("damage Bob 90", dice=f"90 {resistance_face} 50")
    assert driver.get_status("Bob") == status


@pytest.mark.parametrize("kind", ["cut", "Impact", "ENERGY"])
def test_typed_damage_ignores_armor_and_can_cause_critical(kind):
    driver = start_duel()
    assert "Bob suffers a critical" in driver.run(f"damage Bob 77 {kind}", dice="13 50")
    assert driver.get_meters("Bob")["lp"] == 76


@pytest.mark.parametrize(("advantage", "penalty"), [("Vulnerable to Pain", 50), ("Immunity to Pain and Fatigue", 12)])
def test_pain_scaled_by_advantage_rounds_toward_zero(advantage, penalty):
    driver = create_typed_warrior(f'"{advantage}" 1')
    assert f"pain {penalty})" in driver.run("damage Ann 25 pain", "check Ann Jump")
