"""Effects in RandomAnime's rolls and damage.

A Warrior attacks at 6 for 9 + Result, and has 29 HP, Melee DT 13, Dodge DT 11, RF 3 and armor 1.
"""

import pytest

from support.randomanime import get_lost_hp, start_duel, start_duel_with_gimmick


def start_duel_with_effect(steps, *setup_lines):
    """Ann has used a Non-action gimmick with `steps` on herself."""
    play = start_duel_with_gimmick(f"targets self; {steps}", "action=N", *setup_lines)
    play.run("use Test")
    return play


def test_temporary_health_absorbs_net_damage_first():
    play = start_duel_with_effect("shield 3")
    play.run("next", "attack Ann", dice="3,4")
    assert (get_lost_hp(play, "Ann"), play.list_effects("Ann")) == (5 - 3, [])


def test_temporary_health_lowers_drop_chance():
    play = start_duel_with_effect("shield 3", "set Ann hp 5")
    play.run("next")
    # 8 damage needs a Result of 3, so 10 on the dice.
    assert play.preview_line("attack Ann").attack.drop_chance == pytest.approx(6 / 36)


def test_venom_inflicts_no_wound_if_shield_absorbs_all_damage():
    play = start_duel_with_effect("shield 9", "set Bo Venom 1")
    play.run("next", "attack Ann instants=Venom", dice="3,4")
    assert play.get_meters("Ann")["wounds"] == 5


def test_health_modifier_raises_maximum_until_cleared():
    play = start_duel_with_effect("health +10")
    assert play.get_meters("Ann")["hp"] == 39
    play.run("set Ann hp 35", "heal Ann 2")
    assert play.get_meters("Ann")["hp"] == 37
    play.run("clear Ann Test")
    assert play.get_meters("Ann")["hp"] == 27


@pytest.mark.parametrize(
    ("steps", "expected_damage", "expected_hit_chance"),
    [
        ("deny defence", 9 + 7 - 4, 1),
        ("ignore armor", 9 + 1 - 3, 21 / 36),
        ("multiply damage by 2", (9 + 1) * 2 - 4, 21 / 36),
    ],
)
def test_attack_flag_changes_one_attack(steps, expected_damage, expected_hit_chance):
    play = start_duel_with_effect(steps)
    assert play.preview_line("attack Bo").attack.hit_chance == pytest.approx(expected_hit_chance)
    play.run("attack Bo", dice="4,4")
    assert (get_lost_hp(play), play.list_effects("Ann")) == (expected_damage, [])


def test_odds_of_two_attacks_apply_flag_to_first_only():
    play = start_duel_with_effect("multiply damage by 2", "force set Bo Health 60")
    plain = start_duel("Warrior", "Warrior", "force set Bo Health 60")
    plain.run("declare 2")
    play.run("declare 2")
    # Each hit deals 5 + Result, and doubling adds 9 + Result. An attack at 4 hits Melee DT 13 on 9 or more.
    plain_mean = plain.preview_line("attack Bo").attack.mean_damage / 2
    assert play.preview_line("attack Bo").attack.mean_damage == pytest.approx(3 * plain_mean + 4 * 10 / 36)


def test_dice_modifier_is_rolled_only_with_rolls_that_read_it():
    play = start_duel_with_effect("melee_dt +1d4")
    play.run("attack Bo", dice="1,1")
    assert "Melee DT 16" in play.run("next", "attack Ann", dice="3, 1,1")


def test_dice_modifier_is_rolled_for_contest_defender():
    play = start_duel_with_effect("at +1d4")
    assert "Bo beats Ann" in play.run("contest Bo Luck Ann Luck", dice="1, 3,3, 2,2")
    assert "Ann beats Bo" in play.run("contest Bo Luck Ann Luck", dice="2, 3,3, 2,2")


def test_trigger_that_fells_attacker_before_roll_cancels_attack():
    play = start_duel_with_effect("before a roll: damage 29")
    play.run("attack Bo", dice="")
    assert (play.get_status("Ann"), get_lost_hp(play)) == ("down", 0)


def test_trigger_that_kills_attacker_cancels_second_attack():
    play = start_duel_with_effect("when attacked: attacker damage 5 wounds", "add Rat")
    play.run("init Rat 1", "next", "attack Ann,Rat", dice="")
    assert (play.get_status("Bo"), get_lost_hp(play, "Rat")) == ("dead", 0)
