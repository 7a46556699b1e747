"""Gimmicks that a GM writes as steps.

A Warrior attacks at 6 for 9 + Result, and has 29 HP, 12 MP, Melee 5, Dodge 4, Melee DT 13, RF 3 and armor 1.
"""

import pytest

from support.errors import expect_error
from support.play import CampaignDriver
from support.randomanime import get_lost_hp, start_duel_with_gimmick
from tableside.rules.games.randomanime.powers import get_definition


def test_burning_foe_takes_damage_each_turn_until_expiry():
    play = start_duel_with_gimmick("cost 3 mp; at turn start for 2 rounds: damage 2")
    play.run("use Test Bo")
    assert play.get_meters("Ann")["mp"] == 9
    play.run(*["next"] * 7)
    assert (get_lost_hp(play), play.list_effects("Bo")) == (4, [])


def test_shield_spell_uses_formula_of_traits():
    play = start_duel_with_gimmick("shield 2*RF + Armor Grade")
    play.run("use Test", "damage Ann 10")
    assert get_lost_hp(play, "Ann") == 10 - 7


def test_counterattack_follows_attack_and_costs_no_action():
    play = start_duel_with_gimmick("when attacked: counterattack")
    play.run("use Test", "next")
    play.run("attack Ann", dice="1,1, 3,4")
    assert (get_lost_hp(play, "Ann"), get_lost_hp(play)) == (0, 5)


def test_upkeep_ends_effect_when_mp_run_out():
    play = start_duel_with_gimmick("upkeep 8 mp a turn; rf +2")
    play.run("use Test", "next", "next")
    assert (play.get_meters("Ann")["mp"], play.list_effects("Ann")) == (4, ["Test"])
    play.run("next", "next")
    assert (play.get_meters("Ann")["mp"], play.list_effects("Ann")) == (5, [])


@pytest.mark.parametrize(
    ("steps", "dice", "expected_damage"),
    [
        ("damage 10 less armor", "", 6),
        ("damage 10 energy less armor", "", 7),
        ("save Dodge vs 12 for half: damage 10", "4,4", 5),
        ("save Dodge vs 12 for half: damage 10", "3,4", 10),
        ("check Melee vs 10; damage 2 + Result", "4,4", 5),
        ("check Melee vs 10; damage 2 + Result", "2,2", 0),
        ("ignore armor; attack", "3,4", 6),
        ("lose 4 hp", "", 4),
    ],
)
def test_harmful_step_deals_expected_damage(steps, dice, expected_damage):
    play = start_duel_with_gimmick(steps)
    play.run("use Test Bo", dice=dice)
    assert get_lost_hp(play) == expected_damage


def test_save_without_difficulty_is_against_base_plus_class_skill():
    play = start_duel_with_gimmick("save Dodge: Prone", "class=Warrior")
    assert "vs 12" in play.run("use Test Bo", dice="3,4")
    assert play.list_effects("Bo") == ["Prone"]


def test_check_is_rolled_once_for_all_targets():
    play = start_duel_with_gimmick("targets 2 allies; check Melee vs 10; heal Result", "", "damage Ann,Bo 9")
    play.run("use Test Ann,Bo", dice="4,4")
    assert (get_lost_hp(play, "Ann"), get_lost_hp(play)) == (6, 6)


def test_hide_step_makes_beaten_foes_unaware():
    play = start_duel_with_gimmick("hide with Melee; lasts 2 rounds")
    play.run("use Test", dice="6,5, 1,1")
    assert play.list_effects("Bo") == ["Unaware of Ann"]


def test_extra_action_has_no_penalty_and_ends_with_turn():
    play = start_duel_with_gimmick("2 extra actions", "action=I")
    play.run("use Test", "attack Bo actions=2", "attack Bo", dice="1,1,1,1")
    assert "(Melee 5 + Signature Weapon 1) =" in play.run("attack Bo", dice="1,1")
    play.run("next", "next", "attack Bo", dice="1,1")
    with expect_error("no_actions_left", "Ann"):
        play.run("attack Bo")


def test_gathering_gimmick_takes_no_action_until_ready():
    play = start_duel_with_gimmick("cost 8 mp; gather 4; damage 3")
    play.run("use Test Bo")
    assert (get_lost_hp(play), play.get_state("Ann").remaining_actions) == (0, 1)
    play.run("next", "next", "use Test Bo")
    assert (get_lost_hp(play), play.get_meters("Ann")["mp"]) == (3, 4)


@pytest.mark.parametrize(("dice", "expected_damage", "expected_effects"), [("2,3", 5 + 3, ["Prone"]), ("2,2", 0, [])])
def test_attack_gimmick_prepares_before_roll_and_harms_on_hit(dice, expected_damage, expected_effects):
    play = start_duel_with_gimmick("cost 1 mp per unit; strike +2; damage units; Prone", "attack=weapon")
    play.run("use Test Bo units=3", dice=dice)
    assert (get_lost_hp(play), play.list_effects("Bo")) == (expected_damage, expected_effects)
    assert (play.get_meters("Ann")["mp"], play.list_effects("Ann")) == (9, [])


def test_odds_of_attack_gimmick_include_its_steps():
    odds = start_duel_with_gimmick("damage 1d6", "attack=weapon").preview_line("use Test Bo").attack
    assert odds.mean_damage == pytest.approx(5297 / 1296 + 3.5 * 7 / 12)


@pytest.mark.parametrize("lines", [["attack Bo instants=Test units=2"], ["use Test units=2", "attack Bo"]])
def test_instant_modifies_next_attack_and_waits_for_hit(lines):
    play = start_duel_with_gimmick("cost 1 mp per unit; damage +1; if hit damage 3*units", "action=I")
    play.run(*lines, dice="3,4")
    assert (get_lost_hp(play), play.get_meters("Ann")["mp"]) == (5 + 1 + 6, 10)


def test_instant_in_check_form_rolls_its_dice():
    play = start_duel_with_gimmick("at +1d4", "action=I")
    assert "= 12" in play.run("check Ann Melee instants=Test", dice="3, 2,2")
    assert play.list_effects("Ann") == []


def test_response_raises_named_defense_for_one_attack():
    play = start_duel_with_gimmick("cost 2 mp; dodge_dt +1d4; rf +1", "action=R", owner="Bo")
    assert "Dodge DT 14" in play.run("attack Bo defence=Test", dice="3, 3,4")
    assert (get_lost_hp(play), play.get_meters("Bo")["mp"], play.list_effects("Bo")) == (0, 10, [])


@pytest.mark.parametrize(
    ("steps", "dice", "expected_damage"),
    [
        ("attack", "1,1, 3,4", 5),
        ("when attacked: counterattack", "1,1, 3,4", 5),
        ("if hit damage 2", "3,4", 2),
        ("if hit damage 2", "1,1", 0),
    ],
)
def test_response_harms_attacker_after_attack(steps, dice, expected_damage):
    play = start_duel_with_gimmick(steps, "action=R", owner="Bo")
    play.run("attack Bo defence=Test", dice=dice)
    assert (get_lost_hp(play, "Ann"), play.list_effects("Bo")) == (expected_damage, [])


def test_unaffordable_response_is_not_offered():
    play = start_duel_with_gimmick("cost 13 mp; dt +9", "action=R", owner="Bo")
    with expect_error("unknown_name", "Test"):
        play.run("attack Bo defence=Test")


def test_permanent_gimmick_runs_from_fight_start_until_switched_off():
    play = start_duel_with_gimmick("at turn start: heal 2", "action=P", "damage Ann 9")
    assert get_lost_hp(play, "Ann") == 7
    play.run("switch Test", "next", "next")
    assert get_lost_hp(play, "Ann") == 7
    play.run("switch Test", "next", "next")
    assert get_lost_hp(play, "Ann") == 5


def test_note_shows_in_form_and_log():
    play = start_duel_with_gimmick("damage 1; note Smells of smoke")
    assert "Smells of smoke" in play.press_command("use").prompt.fields[0].options[0].hint
    assert "Smells of smoke" in play.run("use Test Bo")


def test_every_shipped_gimmick_describes_itself():
    campaign = CampaignDriver("randomanime").campaign
    descriptions = {
        name: get_definition(campaign, row).format_description() for name, row in campaign.rulebook.gimmicks.items()
    }
    assert all(descriptions.values())
    assert descriptions["Healing Touch"] == (
        "Costs 4 mp; targets one ally; needs a check of Faith against 10 (self); heals Resolve+Result HP."
    )


@pytest.mark.parametrize(
    ("steps", "fields"),
    [
        ("cost 3 mp; damage 20", ""),
        ("cost 3 mp; damage 10", "attack=weapon"),
        ("cost 3 mp; if hit damage 10", "action=I"),
        ("cost 3 mp; extra action", "action=I"),
        ("cost 3 mp; shield 5", ""),
    ],
)
def test_tactics_use_gimmick_with_steps(steps, fields):
    assert "Ann uses Test" in start_duel_with_gimmick(steps, fields).run("force auto")


def test_tactics_prefer_weapon_to_weaker_gimmick():
    assert "Test" not in start_duel_with_gimmick("damage 1").run("force auto")


@pytest.mark.parametrize(
    ("name", "key"), [("Dodge", "dodge_dt"), ("Melee", "melee_dt"), ("Attack", "attack"), ("Armor", "armor")]
)
def test_short_name_of_quick_npc_number_is_unambiguous(name, key):
    assert CampaignDriver("randomanime", "add Imp", f"set Imp {name} 17").validate_sheet("Imp").sheet[key] == 17


def test_quick_npc_takes_printed_numbers_and_gimmicks():
    lines = [
        "add Imp",
        "init Imp 30",
        "set Imp Unparryable 1",
        "set Imp Energy 1",
        "set Imp Extra 1",
        "set Imp Sorcery 8",
    ]
    play = start_duel_with_gimmick("note None", "", *lines, "set Imp Intellect 6", 'set Imp "Arcane Bolt" 1')
    # An Ordinary NPC attacks at 5 for 7. A spell is dodged (DT 11), and meets only RF 3.
    play.run("attack Ann", dice="3,3")
    assert get_lost_hp(play, "Ann") == 7 - 3
    play.run("use Arcane Ann", dice="1,2")
    assert get_lost_hp(play, "Ann") == 4 + 6 + 2 - 3


def test_variable_cost_gimmick_describes_its_cost_per_unit():
    campaign = start_duel_with_gimmick("damage 1").campaign
    description = campaign.game.power_rules.describe_row(campaign.rulebook, campaign.rulebook.gimmicks["Heavy Strike"])
    assert "Costs 1 mp per unit; allows up to 5 units." in description
