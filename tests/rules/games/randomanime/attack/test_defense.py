"""Defense Totals and responses."""

import pytest

from support.randomanime import equip_weapon, get_lost_hp, grant_traits, start_duel
from tableside.saves.session.campaign_session import SuspendedAction


def test_example_10_advanced_parry_raises_dt_and_costs_mp():
    play = start_duel()
    assert "= 14 vs Melee DT 15: failure" in play.run('attack Bo defence="Advanced Parry"', dice="4,4")
    assert play.get_meters("Bo") == {"hp": 29, "wounds": 5, "mp": 9}


def test_defense_is_chosen_before_any_roll():
    play = start_duel()
    suspended = play.start_action("orders Bo ask") and play.start_action("attack Bo")
    assert [option.id for option in suspended.prompt.fields[0].options] == ["Melee", "Dodge", "Advanced Parry"]
    assert suspended.action.dice == {}


def test_standing_order_applies_until_mp_run_out():
    play = start_duel("Warrior", "Warrior", "orders Bo ask", "set Bo mp 7")
    play.answer_prompt(play.start_action("attack Bo actions=3"), always=True, defence="Advanced Parry")
    assert not isinstance(play.start_action("attack Bo"), SuspendedAction)
    assert play.get_meters("Bo")["mp"] == 1
    assert "vs Melee DT 13" in play.run("attack Bo")


def test_response_is_not_offered_during_own_full_action():
    play = start_duel("Rogue", "Warrior", *equip_weapon("Ann", "Pole weapon"), "orders Bo ask")
    play.run("brace", "next")
    suspended = play.start_action('attack Ann with="Heavy Strike" manner=charge')
    assert [option.id for option in suspended.prompt.fields[0].options] == ["Melee", "Dodge"]


@pytest.mark.parametrize(
    "lines", [["attack Bo caught=unaware"], ["effect Bo unaware", "attack Bo"], ["set Bo hp 0", "attack Bo"]]
)
def test_unaware_or_unconscious_target_has_flat_dt(lines):
    assert "vs flat DT 7" in start_duel().run(*lines, dice="1,1")


@pytest.mark.parametrize(
    ("gimmick", "line", "hp"), [("Ward", "attack Bo defence=Ward", 7 - 5), ("Iron Skin", "attack Bo", 7 - 1)]
)
def test_protective_gimmick_reduces_damage(gimmick, line, hp):
    play = start_duel("Warrior", "Warrior", *grant_traits("Bo", gimmick, "Mystic focus"))
    play.run(line, dice="4,5")
    assert get_lost_hp(play) == hp


@pytest.mark.parametrize(
    ("changes", "line", "expected"),
    [
        (equip_weapon("Bo", "Bow"), "attack Bo", "Dodge DT 11"),
        (equip_weapon("Bo", "Two-handed axe"), "attack Bo", "Melee DT 12"),
        (["buy Bo Armor Chain"], "attack Bo", "Melee DT 12"),
        (["buy Bo Armor Plate"], "attack Bo", "Melee DT 11"),
        (["effect Bo Prone"], "attack Bo", "Melee DT 11"),
        (["effect Bo Unawareness"], "attack Bo", "Melee DT 13"),
        (equip_weapon("Ann", "Bow"), "attack Bo", "Dodge DT 11"),
        (grant_traits("Bo", "Evasion"), "attack Bo defence=Dodge", "Dodge DT 12"),
        (grant_traits("Bo", "Advanced Dodge"), 'attack Bo defence="Advanced Dodge"', "Dodge DT 13"),
        (grant_traits("Bo", "Arcane Shield", "Mage focus"), "attack Bo defence=Arcane", "Melee DT 15"),
    ],
)
def test_defense_total_reflects_gear_effects_and_gimmicks(changes, line, expected):
    assert f"vs {expected}:" in start_duel("Warrior", "Warrior", *changes).run(line)


def test_response_costing_all_remaining_mp_is_offered():
    play = start_duel("Warrior", "Warrior", "set Bo mp 3")
    play.run('attack Bo defence="Advanced Parry"')
    assert play.get_meters("Bo")["mp"] == 0


def test_shield_without_weapon_allows_parry():
    play = start_duel()
    assert "vs Melee DT 15" in play.run("drop Sword by=Bo", "attack Bo defence=Advanced")
