"""Drawing, dropping, throwing and reloading."""

from support.errors import expect_error
from support.randomanime import equip_weapon, get_lost_hp, start_duel
from tableside.rules.errors import RuleViolation


def test_heavy_weapon_is_free_to_drop_and_takes_full_action_to_draw():
    play = start_duel("Warrior", "Warrior", *equip_weapon("Ann", "Heavy axe"))
    play.run("drop Heavy", "run actions=2", "run", "next", "next", "draw Heavy")
    assert play.get_state("Ann").has_used_full_action


def test_pole_weapon_in_one_hand_deals_less_damage():
    play = start_duel("Warrior", "Warrior", *equip_weapon("Ann", "Pole weapon"))
    assert "Pole weapon 2" in play.run("attack Bo actions=2", dice="6,5")
    assert "Pole weapon 4" in play.run("drop Shield", "attack Bo", dice="6,5")


def test_thrown_dagger_is_ranged_attack_and_leaves_hand():
    play = start_duel("Rogue", "Warrior", *equip_weapon("Ann", "Dagger"), "add Rat init 1")
    with expect_error("too_many_targets", "1 target", error_type=RuleViolation):
        play.run('attack Bo,Rat with="Dagger, thrown"')
    text = play.run('attack Bo with="Dagger, thrown" actions=2', dice="6,4")
    assert "(Ranged 3 - 2 actions 2) = 11 vs Dodge DT 11" in text
    assert get_lost_hp(play) == 4 + 1 - 4
    assert "with Unarmed" in play.run("attack Bo")


def test_equipping_shield_ends_brace():
    play = start_duel("Warrior", "Warrior", *equip_weapon("Ann", "Pole weapon"))
    play.run("drop Shield", "brace actions=2", "shield")
    assert play.list_effects("Ann") == []


def test_attack_with_stowed_weapon_takes_two_actions_and_resets_after_scene():
    play = start_duel("Warrior", "Warrior", "buy Ann Axe 1")
    assert "(Melee 5 - 2 actions 2)" in play.run("attack Bo with=Axe", dice="1,1")
    assert "with Sword" in play.run("end", "init Ann 20", "init Bo 1", "start", "attack Bo")


def test_crossbow_after_reload_attacks_again():
    play = start_duel("Rogue", "Warrior", *equip_weapon("Ann", "Crossbow"))
    play.run("attack Bo actions=2", "reload", "next", "next", "attack Bo", dice="1,1, 4,4")
    assert get_lost_hp(play) == 9 - 4
