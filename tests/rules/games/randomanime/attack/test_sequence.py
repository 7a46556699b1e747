"""Attacks: totals, targets, maneuvers and damage."""

import pytest

from support.errors import expect_error
from support.randomanime import equip_weapon, get_lost_hp, grant_traits, start_duel
from tableside.rules.errors import RuleViolation


def test_example_9_plain_attack_deals_net_damage():
    play = start_duel()
    text = play.run("attack Bo", dice="4,5")
    assert "[4 5 typed] (Melee 5 + Signature Weapon 1) = 15 vs Melee DT 13: success with Result 2" in text
    assert "Damage 7 = Strength 5 + Sword 3 + Signature Weapon 1 + Result 2 - RF 3 - armor 1" in text
    assert get_lost_hp(play) == 7


def test_example_11_attack_beyond_declared_actions_is_refused():
    play = start_duel()
    assert "= 13 vs" in play.run("attack Bo actions=2", dice="6,3")
    assert "= 12 vs Melee DT 13: failure" in play.run("attack Bo", dice="4,4")
    assert get_lost_hp(play) == 5
    with expect_error("no_actions_left", "Ann", error_type=RuleViolation):
        play.run("attack Bo")


def test_example_12_heavy_strike_with_critical_caps_result():
    play = start_duel()
    assert "= 26 vs Melee DT 13: success with Result 10" in play.run(
        'attack Bo with="Heavy Strike" mp=5', dice="6,6,6,2"
    )
    assert (get_lost_hp(play), play.get_meters("Ann")["mp"]) == (20, 7)


def test_example_13_heavy_weapon_below_strength_6_takes_penalty():
    play = start_duel("Rogue", "Warrior", *equip_weapon("Ann", "Heavy sword"))
    assert "(Melee 5 - too heavy 2) = 14" in play.run("attack Bo", dice="6,5")
    assert get_lost_hp(play) == 7


def test_example_14_spell_targets_dodge_and_ignores_armor():
    play = start_duel("Mage")
    assert "= 12 vs Dodge DT 11" in play.run("use Flame Bo", dice="3,4")
    assert get_lost_hp(play) == 10


def test_example_15_set_pole_attacks_charger_first():
    play = start_duel("Rogue", "Warrior", *equip_weapon("Ann", "Pole weapon"))
    play.run("brace", "next")
    text = play.run("attack Ann manner=charge", dice="4,4, 3,3")
    assert "= 13 vs Melee DT 11" in text
    # The charge then lands: 12 against 12, for 9 + 2 - RF 3 - armor 1.
    assert (get_lost_hp(play, "Bo"), get_lost_hp(play, "Ann"), play.list_effects("Ann")) == (10, 7, [])
    play.run("next", "next")
    assert play.list_effects("Bo") == []


def test_charge_is_cancelled_when_charger_drops():
    play = start_duel("Rogue", "Warrior", *equip_weapon("Ann", "Pole weapon"), "set Bo hp 3")
    play.run("brace", "next")
    assert "charge is broken" in play.run("attack Ann manner=charge", dice="4,4")


def test_knockdown_applies_prone_and_bludgeon_halves_penalty():
    play = start_duel()
    play.run("attack Bo manner=knockdown", dice="6,5")
    assert (play.list_effects("Bo"), get_lost_hp(play)) == (["Prone"], 0)
    play.run("next", "stand")
    assert play.list_effects("Bo") == []
    play = start_duel("Mystic", "Warrior", *grant_traits("Ann", "Weapon Specialization"))
    assert "(Melee 4 - knockdown 4 + Weapon Specialization 2)" in play.run("attack Bo manner=knockdown")


def test_area_attack_uses_each_defense_and_undoes_as_one_command():
    play = start_duel(
        "Mage", "Warrior", *grant_traits("Ann", "Fireball"), "add Rat grade=Weak", "add Ogre grade=Strong"
    )
    play.run("use Fireball Bo,Rat,Ogre", dice="3,4")
    assert [get_lost_hp(play, name) for name in ("Bo", "Rat", "Ogre")] == [9 + 1 - 3, 9 + 3 - 1, 9 + 1 - 3]
    play.run("undo")
    assert [get_lost_hp(play, name) for name in ("Bo", "Rat", "Ogre")] == [0, 0, 0]


def test_attack_on_more_targets_than_actions_is_refused():
    with expect_error("too_many_targets", "4 targets", error_type=RuleViolation):
        start_duel("Warrior", "Warrior", "add Rat x5").run("attack rat*")


def test_charge_on_several_targets_applies_to_first_attack_only():
    play = start_duel("Warrior", "Warrior", "add Rat x2 grade=Weak")
    play.run("attack r1,r2 manner=charge", dice="2,3, 2,3")  # 9 against 9, twice
    assert (get_lost_hp(play, "r1"), get_lost_hp(play, "r2")) == (9 + 2 - 1, 9 - 1)


def test_sweep_hits_at_most_three_targets():
    play = start_duel("Warrior", "Warrior", *grant_traits("Ann", "Sweep"), "add Rat x3 grade=Weak")
    with expect_error("too_many_targets", "Sweep", 3, error_type=RuleViolation):
        play.run("use Sweep Bo,r1,r2,r3")
    play.run("use Sweep rat*", dice="1,2")
    assert [get_lost_hp(play, f"r{number}") for number in (1, 2, 3)] == [8, 8, 8]


def test_set_weapon_attacks_with_penalty_of_bracing_turn():
    play = start_duel("Rogue", "Warrior", *equip_weapon("Ann", "Pole weapon"))
    play.run("brace actions=2", "next")
    assert "(Melee 5 - several actions 2)" in play.run("attack Ann manner=charge")


def test_bludgeon_halves_overridden_trip_penalty():
    play = start_duel("Mystic", "Warrior", *grant_traits("Ann", "Weapon Specialization"), "rule set trip_penalty 6")
    assert "- shove 6 + Weapon Specialization 3)" in play.run("attack Bo manner=shove")


@pytest.mark.parametrize(
    ("template", "changes", "line", "hp"),
    [
        # A roll of 10 against the Warrior: Melee DT 13, Dodge DT 11, RF 3, armor 1.
        ("Rogue", equip_weapon("Ann", "Crossbow"), "attack Bo", 9 + 2 - 4),
        ("Rogue", equip_weapon("Ann", "Bow"), "attack Bo instants=Vital", 6 + 4 + 2 - 4),
        ("Rogue", [], "attack Bo instants=Vital caught=unaware", 6 + 6 + 8 - 4),
        ("Rogue", [*equip_weapon("Ann", "Heavy axe"), "set Ann Strength 7"], "attack Bo", 13 + 2 - 4),
        ("Rogue", ["buy Bo Armor Chain", *grant_traits("Bo", "Roll With")], "attack Bo", 6 + 3 - 5),
        ("Mage", [*grant_traits("Ann", "Meteor"), "force buy Ann Magic 20"], "use Meteor Bo", 20 + 4 - 3),
    ],
)
def test_hit_deals_expected_damage(template, changes, line, hp):
    play = start_duel(template, "Warrior", *changes)
    play.run(line, dice="6,4")
    assert get_lost_hp(play) == hp


def test_set_weapon_of_unconscious_target_does_not_attack():
    play = start_duel("Rogue", "Warrior", *equip_weapon("Ann", "Pole weapon"))
    play.run("brace", "next", "set Ann hp 0")
    assert "set weapon" not in play.run("attack Ann manner=charge", dice="1,1")


def test_default_attack_of_mage_without_mp_is_unarmed():
    play = start_duel("Mage")
    assert "with Unarmed" in play.run("set Ann mp 0", "attack Bo")
