"""Timed conditions, recovery and Medicine."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.anima import create_soldier
from support.play import CampaignDriver
from tableside.rules.errors import RuleViolation


def test_pain_decreases_per_turn_and_bleeding_per_minute():
    driver = create_soldier("start")
    driver.run("damage Bob 80", dice="50 40")
    driver.run(*["next"] * 3)
    assert driver.get_state("Bob").pain == 35
    driver.run(*["next"] * 17)
    assert (driver.get_state("Bob").pain, driver.get_meters("Bob")["lp"]) == (0, 72)


@pytest.mark.parametrize(
    ("die", "life", "injury", "status"), [(80, 0, 60, "up"), (20, -11, 0, "down"), (19, -10, 0, "dead")]
)
@pytest.mark.parametrize("line", ["survive Bob", "force rest 1 hour"])
def test_survival_check_stabilizes_wounds_or_kills(line, die, life, injury, status):
    driver = CampaignDriver("anima", "create Bob from=quick", "buy Bob Constitution 8", "set Bob lp -10")
    driver.run(line, dice=str(die))
    assert (driver.get_meters("Bob")["lp"], driver.get_state("Bob").injury) == (life, injury)
    assert driver.get_status("Bob") == status


def test_rest_stops_before_death_unless_forced():
    driver = create_soldier("effect Bob Dying until=forever")
    assert "Stopped after 8 minutes 59 seconds" in driver.run("rest 1 day")
    with pytest.raises(RuleViolation, match="may die"):
        driver.run("rest 1 minute")
    assert "Bob dies" in driver.run("force rest 1 minute")


def test_bleeding_continues_below_zero_life_points():
    driver = create_soldier("set Bob lp 10", "effect Bob Bleeding until=forever")
    assert "Stopped after 54 minutes 59 seconds" in driver.run("rest night")
    assert driver.get_meters("Bob")["lp"] == -44


@pytest.mark.parametrize(
    ("total", "life", "effects"), [(40, -7, ["Bleeding"]), (41, -7, []), (81, 0, []), (121, 16, []), (281, 80, [])]
)
def test_medicine_stops_bleeding_and_stabilizes_by_total(total, life, effects):
    driver = create_soldier("add Doc", "set Bob lp -7", "effect Bob Bleeding")
    driver.run(f"treat Bob by=Doc modifier={total - 70}", dice="50")
    assert (driver.get_meters("Bob")["lp"], driver.list_effects("Bob")) == (life, effects)


@pytest.mark.parametrize(("total", "healed"), [(120, 0), (140, 10), (141, 20), (181, 30), (241, 40)])
def test_medicine_heals_expected_percentage(total, healed):
    driver = CampaignDriver("anima", "add Bob", "set Bob lp 53")
    driver.run(f"treat Bob modifier={total - 70}", dice="50")
    assert driver.get_meters("Bob")["lp"] == 53 + healed


def test_medicine_heals_once_per_fight():
    driver = create_soldier("set Bob lp 53")
    driver.run("treat Bob modifier=60", "treat Bob modifier=60", dice="50 50")
    assert driver.get_meters("Bob")["lp"] == 63


@pytest.mark.parametrize(("activity", "life", "fatigue"), [("resting", 93, 9), ("active", 73, 1)])
def test_rest_restores_points_by_activity(activity, life, fatigue):
    driver = create_soldier("set Bob lp 53", "damage Bob 30 injury", "set Bob fatigue 1")
    driver.run(f"rest 2 days ease={activity}")
    assert driver.get_meters("Bob") == {"lp": life, "fatigue": fatigue}
    assert driver.get_state("Bob").injury == 20


@pytest.mark.parametrize(("constitution", "healed"), [(2, 0), (15, 250), (16, 500), (20, 500)])
def test_regeneration_is_capped_at_level_nine(constitution, healed):
    driver = CampaignDriver("anima", "add Bob", 'buy Bob "Life Points" 999', "set Bob lp 1")
    driver.run(f"buy Bob Constitution {constitution}", "rest day")
    assert driver.get_meters("Bob")["lp"] == 1 + healed


def test_slow_healer_recovers_half_life_points_and_full_zeon():
    driver = CampaignDriver("anima", "create Ann from=Wizard", 'buy Ann "Slow Healer" 1')
    driver.run("set Ann lp 10", "set Ann zeon 0", "rest 2 days")
    assert (driver.get_meters("Ann")["lp"], driver.get_meters("Ann")["zeon"]) == (20, 80)


def test_unconscious_character_wakes_after_one_hour():
    driver = create_soldier("effect Bob Unconscious until=forever", "rest 59 minutes")
    assert driver.get_status("Bob") == "down"
    driver.run("rest 1 minute")
    assert driver.get_status("Bob") == "up"


@settings(max_examples=15)
@given(st.lists(st.integers(1, 2000), min_size=2, max_size=4))
def test_split_rest_heals_same_as_continuous_rest(minutes):
    split, continuous = (create_soldier("set Bob lp 1", "set Bob fatigue 0") for _ in range(2))
    split.run(*(f"rest {count} minutes" for count in minutes))
    continuous.run(f"rest {sum(minutes)} minutes")
    assert split.get_meters("Bob") == continuous.get_meters("Bob")
