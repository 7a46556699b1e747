"""The effects of individual gimmicks."""

import pytest

from support.errors import expect_error
from support.play import CampaignDriver
from support.randomanime import equip_weapon, get_lost_hp, grant_traits, start_duel
from tableside.rules.errors import RuleError, RuleViolation


def test_example_25_healing_touch_wakes_target():
    play = start_duel("Mystic", "Warrior", "set Bo hp 4", "damage Bo 9")
    assert "Bo wakes" in play.run("use Healing Bo", dice="3,3")
    state = play.get_state("Bo")
    assert (play.get_meters("Bo")["hp"], state.real_wounds, state.carried_damage) == (6, 2, 0)
    assert play.view.get_character(play.get_character("Bo").id).tags == ["-1 Wounds"]


@pytest.mark.parametrize(
    ("template", "gimmicks", "line", "dice", "hp", "wounds"),
    [
        # Against the Warrior: Melee DT 13, Dodge DT 11, RF 3, armor 1.
        ("Rogue", [], 'attack Bo instants="Vital Strike"', "4,4", 6 + 4 - 4, 5),
        ("Rogue", [], 'attack Bo instants="Vital Strike" caught=flanked', "4,4", 6 + 6 - 4, 5),
        ("Rogue", ["Venom"], "attack Bo instants=Venom", "4,4", 2, 4),
        ("Rogue", ["Deathblow"], "use Deathblow Bo", "4,4", 2, 3),
        ("Rogue", ["Deathblow"], "use Deathblow Bo caught=unaware", "1,1", 2, 2),
        ("Warrior", ["Final Blow"], "use Final Bo", "2,2", 9 + 10 - 4, 4),
        ("Warrior", ["Battle Rhythm"], "attack Bo actions=2 instants=Battle", "3,4", 5, 5),
        ("Warrior", ["Hand Of Fate"], "attack Bo instants=Hand", "4,5", 5, 5),
        ("Mystic", [], "use Smite Bo", "3,3", 9 - 3, 5),
        ("Mystic", ["Pain Touch"], "use Pain Bo", "4,6", 0, 4),
        ("Mystic", ["Pain Touch"], "use Pain Bo", "5,6", 0, 3),
        ("Mage", [], "attack Bo", "3,3", 7 - 3, 5),
        ("Mage", ["Thunderbolt"], "use Thunder Bo", "3,3", 17 - 3, 5),
    ],
)
def test_offensive_gimmick_inflicts_expected_injury(template, gimmicks, line, dice, hp, wounds):
    play = start_duel(template, "Warrior", *grant_traits("Ann", *gimmicks))
    play.run(line, dice=dice)
    assert (get_lost_hp(play), play.get_meters("Bo")["wounds"]) == (hp, wounds)


def test_permanent_gimmick_switches_off_outside_own_turn():
    play = start_duel("Warrior", "Warrior", 'set Bo "Roll With The Punch" 4')
    assert "- Roll With The Punch 4" in play.run("attack Bo actions=2", dice="6,5")
    assert "armor 1" in play.run("switch Roll by=Bo", "attack Bo", dice="6,5")


def test_slip_free_removes_frost_bind_and_blessing_adds_bonus():
    play = start_duel(
        "Mage",
        "Rogue",
        *grant_traits("Ann", "Frost Bind"),
        *grant_traits("Bo", "Slip Free", "Blessing", "Mystic focus"),
    )
    assert "vs Dodge DT 10" in play.run("use Frost Bo actions=2", "attack Bo", dice="6,5,1,1")
    play.run("next", "use Slip", "use Blessing Bo actions=2")
    assert play.list_effects("Bo") == ["Blessing"]
    assert "Blessing 1" in play.run("attack Ann")


def test_vanish_hides_from_beaten_watchers_until_attack():
    play = start_duel("Rogue", "Warrior", *grant_traits("Ann", "Vanish"), "add Rat grade=Weak")
    play.run("use Vanish Bo,Rat actions=2", dice="3,3, 3,3, 2,2")  # 9 against 9 and 6
    assert (play.list_effects("Bo"), play.list_effects("Rat")) == ([], ["Unaware of Ann"])
    assert "flat DT 7" in play.run("attack Rat")
    assert play.list_effects("Rat") == []


def test_mend_wounds_works_once_per_day_per_target():
    play = start_duel(
        "Mystic", "Warrior", *grant_traits("Ann", "Mend Wounds"), "damage Bo 2 wounds", "damage Bo 2 temp"
    )
    play.run("use Mend Bo", "end")
    assert play.get_meters("Bo")["wounds"] == 4
    with expect_error("daily_limit", "Mend Wounds", "Bo", error_type=RuleViolation):
        play.run("use Mend Bo by=Ann")
    play.run("rest", "use Mend Bo by=Ann")
    assert play.get_meters("Bo")["wounds"] == 5


def test_signature_weapon_applies_to_chosen_weapon_only():
    play = start_duel("Warrior", "Warrior", *equip_weapon("Ann", "Axe"))
    assert "(Melee 5 - 2 actions 2) =" in play.run("attack Bo actions=2")
    play.run('force buy Ann "Chosen weapon" Axe')
    assert "Signature Weapon 1" in play.run("attack Bo")


def test_vital_strike_needs_small_weapon_and_works_once_per_turn():
    play = start_duel("Rogue", "Warrior", *equip_weapon("Ann", "Sword"))
    play.run("use Vital", "attack Bo", dice="4,4")
    assert get_lost_hp(play) == 4 + 3 - 4
    with expect_error("instant_used", "Vital Strike", error_type=RuleViolation):
        play.run("use Vital")


def test_venom_without_net_damage_inflicts_no_wound():
    play = start_duel("Rogue", "Warrior", *grant_traits("Ann", "Venom"), "buy Bo Armor Plate")
    play.run("attack Bo instants=Venom", dice="3,3")  # 11 against 11, for 6 - RF 3 - armor 3
    assert play.get_meters("Bo") == {"hp": 29, "wounds": 5, "mp": 12}


def test_battle_rhythm_with_one_action_gives_no_bonus():
    play = start_duel("Warrior", "Warrior", *grant_traits("Ann", "Battle Rhythm"))
    assert "(Melee 5 + Signature Weapon 1) =" in play.run("attack Bo instants=Battle")


def test_renewal_heals_party_once_per_day():
    damage_lines = ["damage Bo 20", "damage Bo 3 wounds", "damage Bo 1 temp", "damage Ann 4"]
    sheet_lines = [*grant_traits("Ann", "Renewal"), "force buy Ann Magic 40"]
    play = start_duel("Mystic", "Warrior", "side Bo party", *damage_lines, *sheet_lines)
    play.run("use Renewal")
    assert (get_lost_hp(play, "Ann"), play.get_meters("Bo")) == (0, {"hp": 29, "wounds": 4, "mp": 12})
    with expect_error("daily_limit", "Renewal", "Ann", error_type=RuleViolation):
        play.run("next", "next", "use Renewal")


def test_blessing_with_focus_flag_grants_focus():
    play = start_duel("Mystic", "Warrior", *grant_traits("Ann", "Blessing"))
    play.run("use Blessing Bo focus=yes")
    assert (play.validate_sheet("Bo").sheet["gear:Mystic focus"], play.list_effects("Bo")) == (1, [])


@pytest.mark.parametrize("fields", ["gp=-1", "gp=1 ranks=0", "gp=1 targets=-1"])
def test_gimmick_with_out_of_range_field_is_refused(fields):
    with pytest.raises(RuleError, match="goes from"):
        CampaignDriver("randomanime", f"rule add gimmicks Odd {fields}")


def test_permanent_mage_gimmick_without_focus_has_no_effect():
    play = start_duel("Warrior", "Warrior", *grant_traits("Ann", "Deep Well"), "set Ann mp 3")
    assert play.get_meters("Ann")["mp"] == 4


def test_failed_healing_touch_spends_mp_and_heals_nothing():
    play = start_duel("Mystic", "Warrior", "damage Bo 9")
    play.run("use Healing Bo", dice="2,2")
    assert (get_lost_hp(play), play.get_meters("Ann")["mp"]) == (9, 10)


def test_blessing_lasts_three_rounds():
    play = start_duel("Mystic", "Warrior", *grant_traits("Ann", "Blessing"))
    assert "end of Ann's turn (round 4)" in play.run("use Blessing Bo")
