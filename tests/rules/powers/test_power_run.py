"""Running steps: shared rolls, conditions, modifiers and physical dice."""

import pytest

from support.powers import start_with_power
from support.randomanime import get_lost_hp

THIRD_WARRIOR = ("create Cy from=Warrior role=ally", "side Cy foes", "init Cy 1")


def test_area_power_rolls_damage_once_and_save_for_each_target():
    play = start_with_power("area 5 m; save Dodge vs 12 for half: damage 2d6", *THIRD_WARRIOR)
    play.run("use Zap Bo,Cy", dice="1,2, 6,5, 5,4")  # Bo's save, the damage, Cy's save
    assert (get_lost_hp(play), get_lost_hp(play, "Cy")) == (11, 5)


def test_steps_with_same_save_share_one_roll():
    play = start_with_power("save Dodge vs 12: damage 3; save Dodge vs 12: Prone")
    play.run("use Zap Bo", dice="1,2")
    assert (get_lost_hp(play), play.list_effects("Bo")) == (3, ["Prone"])


@pytest.mark.parametrize(("dice", "expected"), [("1,2", (0, ["Prone"])), ("5,4", (2, []))])
def test_else_step_runs_only_after_passed_save(dice, expected):
    play = start_with_power("save Dodge vs 12: Prone else damage 2")
    play.run("use Zap Bo", dice=dice)
    assert (get_lost_hp(play), play.list_effects("Bo")) == expected


@pytest.mark.parametrize(("amount", "expected"), [(4, []), (5, ["Prone"])])
def test_if_damaged_needs_damage_past_armor(amount, expected):
    play = start_with_power(f"damage {amount} less armor; if damaged Prone")
    play.run("use Zap Bo")
    assert play.list_effects("Bo") == expected


@pytest.mark.parametrize(("dice", "expected"), [("1,2", 1 + 2), ("3,4", 1 + 5 + 2 + 10)])
def test_if_hit_follows_attack_despite_other_damage(dice, expected):
    play = start_with_power("damage 1; attack; damage 2; if hit damage 10")
    play.run("use Zap Bo", dice=dice)
    assert get_lost_hp(play) == expected


@pytest.mark.parametrize(
    ("changes", "dice", "expected_bonus"),
    [("+1 +2", "", 3), ("+1d4 +2", "3", 5), ("+2 -1d4", "1", 1), ("+1d4 +1d6", "2,5", 7)],
)
def test_modifiers_of_one_stat_add_up(changes, dice, expected_bonus):
    play = start_with_power("; ".join(f"self attack rolls {change}" for change in changes.split()))
    play.run("use Zap", "attack Bo", dice=f"{dice} 3,4")
    assert get_lost_hp(play) == 5 + expected_bonus


def test_physical_dice_are_requested_from_target_for_save_and_user_for_damage():
    play = start_with_power("save Dodge vs 12 for half: damage 1d8+1", "dice Ann table", "dice Bo table")
    pending = play.start_action("use Zap Bo")
    for name, dice, faces in [("Bo", "2d6", "5 4"), ("Ann", "1d8", "7")]:
        (request,) = pending.prompt.requests
        assert (request.roll.character.name, request.next_dice, get_lost_hp(play)) == (name, dice, 0)
        pending = play.answer_prompt(pending, faces)
    assert get_lost_hp(play) == 4


def test_physical_dice_of_trigger_are_requested_from_its_source():
    play = start_with_power("at turn start: damage 1d8", "dice Ann table")
    play.run("use Zap Bo")
    pending = play.start_action("next")
    assert [request.roll.character.name for request in pending.prompt.requests] == ["Ann"]
    play.answer_prompt(pending, "6")
    assert (get_lost_hp(play), play.turn) == (6, "Bo")
