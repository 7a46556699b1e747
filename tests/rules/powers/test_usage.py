"""Costs, upkeep, commitment and gathering."""

import pytest

from support.errors import expect_error
from support.play import CampaignDriver
from support.powers import start_with_power
from support.randomanime import get_lost_hp

NEXT_ROUND = ("next", "next")


def get_mp(play):
    return play.get_meters("Ann")["mp"]


def test_units_scale_cost_and_amount():
    play = start_with_power("cost 2 mp per unit; units up to Dodge; damage 3*units")
    play.run("use Zap Bo units=4")
    assert (get_mp(play), get_lost_hp(play)) == (4, 12)
    with expect_error("insufficient_resource", 6, 4):
        play.run("use Zap Bo units=3")


def test_unpaid_upkeep_ends_effects_on_others():
    play = start_with_power("upkeep 8 mp a turn; Prone")
    play.run("use Zap Bo", *NEXT_ROUND)
    assert (get_mp(play), play.list_effects("Bo")) == (4, ["Prone"])
    play.run(*NEXT_ROUND)
    assert play.list_effects("Ann") == play.list_effects("Bo") == []


def test_unpaid_upkeep_stops_trigger_of_same_turn():
    play = start_with_power("upkeep 20 mp a turn; self at turn start for 5 rounds: damage 2")
    play.run("use Zap", *NEXT_ROUND)
    assert (get_lost_hp(play, "Ann"), play.list_effects("Ann")) == (0, [])


@pytest.mark.parametrize(
    ("targets", "expected_count"), [(["Bo", "Cy"], 2), (["Ann", "Bo"], 2), (["Bo", "Bo"], 1), (["Ann", "Ann"], 1)]
)
def test_upkeep_is_paid_for_each_use_on_distinct_target(targets, expected_count):
    play = start_with_power("upkeep 3 mp a turn; rf +1", "add Cy init 1")
    play.run(*(f"use Zap {name}" for name in targets), "next", *NEXT_ROUND)
    assert get_mp(play) == 12 - 3 * expected_count
    assert all("Zap" in play.list_effects(name) for name in targets)


def test_upkeep_survives_same_power_from_another_user():
    play = start_with_power("upkeep 3 mp a turn; rf +1")
    play.run("use Zap Bo", "next", "use Zap Ann", "next")
    assert get_mp(play) == 12 - 3


def test_sustained_power_ends_when_user_dies():
    play = start_with_power("upkeep 1 mp a turn; Prone")
    play.run("use Zap Bo", "damage Ann 999")
    assert (play.get_status("Ann"), play.list_effects("Bo")) == ("dead", [])


def start_daily_upkeep(steps):
    """Ann has 100 Zeon, and regains 10 a day."""
    lines = ["add Ann side=party", "set Ann Zeon 100", "set Ann MA 10", f"rule add powers Zap steps='{steps}'"]
    return CampaignDriver("anima", *lines, "set Ann Zap 1", "use Zap by=Ann Ann")


def test_daily_upkeep_is_paid_once_each_day():
    play = start_daily_upkeep("upkeep 30 zeon a day; attack +5")
    play.run("rest 23 hours")
    assert play.get_meters("Ann")["zeon"] == 100
    play.run("rest 1 hour")
    assert play.get_meters("Ann")["zeon"] == 70


def test_daily_upkeep_over_long_rest_is_paid_from_daily_recovery():
    play = start_daily_upkeep("upkeep 10 zeon a day; attack +5")
    play.run("rest 30 days")
    assert (play.get_meters("Ann")["zeon"], play.list_effects("Ann")) == (90, ["Zap"])


def test_daily_upkeep_is_paid_until_effect_expires():
    play = start_daily_upkeep("upkeep 30 zeon a day; attack +5; lasts 50 hours")
    play.run("rest 1 hour")
    assert play.run("rest 4 days").count("upkeep of Zap") == 2
    assert play.list_effects("Ann") == []


def test_committed_resource_is_not_regained_until_effect_ends():
    play = start_with_power("commit 5 mp; rf +1")
    play.run("use Zap Ann", "heal Ann 9 mp")
    assert get_mp(play) == 7
    play.run("clear Ann Zap")
    assert get_mp(play) == 7
    play.run("heal Ann 9 mp")
    assert get_mp(play) == 12


def test_gathering_delays_payment_and_steps():
    play = start_with_power("cost 9 mp; gather 4 a turn; damage 7")
    play.run("use Zap Bo", *NEXT_ROUND)
    with expect_error("gathering", "1 more turn"):
        play.run("use Zap Bo")
    assert (get_mp(play), get_lost_hp(play)) == (12, 0)
    play.run(*NEXT_ROUND, "use Zap Bo")
    assert (get_mp(play), get_lost_hp(play), play.list_effects("Ann")) == (3, 7, [])


def test_gathering_outside_fight_takes_no_time():
    play = start_with_power("cost 9 mp; gather 1 a turn; damage 7", is_started=False)
    play.run("use Zap by=Ann Bo")
    assert get_lost_hp(play) == 7


@pytest.mark.parametrize(
    ("condition", "dice", "is_kept"),
    [("", "", False), ("unless Dodge vs 2*damage", "3,3", True), ("unless Dodge vs 2*damage", "3,2", False)],
)
def test_damage_interrupts_gathering_unless_saved(condition, dice, is_kept):
    play = start_with_power(f"cost 9 mp; gather 4 a turn; interrupted by damage {condition}; damage 7")
    play.run("use Zap Bo", "damage Ann 5", dice=dice)
    assert play.list_effects("Ann") == (["Gathering Zap"] if is_kept else [])
