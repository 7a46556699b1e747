"""Turn order, and what a turn allows."""

import pytest

from support.errors import expect_error
from support.play import CampaignDriver
from support.randomanime import equip_weapon, get_lost_hp, grant_traits, start_duel
from tableside.rules.errors import RuleViolation


def test_example_8_two_round_effect_ends_with_third_turn():
    play = start_duel()
    play.run("effect Bo Glow 2 rounds", *["next"] * 4)
    assert (play.view.round, play.turn, play.list_effects("Bo")) == (3, "Ann", ["Glow"])
    assert "Glow ends on Bo" in play.run("next")


@pytest.mark.parametrize(
    ("changes", "lines", "code"),
    [
        ([], ["declare 2", 'attack Bo with="Heavy Strike"'], "actions_declared"),
        ([], ["use Heavy Bo", "run"], "no_actions_left"),
        (["set Ann mp 1"], ["use Heavy Bo mp=5"], "insufficient_resource"),
        ([], ["attack Ann by=Bo"], "wrong_turn"),
        ([], ["brace"], "cannot_brace"),
        (equip_weapon("Ann", "Pole weapon"), ["brace"], "needs_both_hands"),
        (equip_weapon("Ann", "Heavy axe"), ["run"], "heavy_weapon"),
        (equip_weapon("Ann", "Heavy axe"), ["use Heavy Bo"], "heavy_weapon"),
        (equip_weapon("Ann", "Heavy axe"), ["attack Bo", "attack Bo"], "no_actions_left"),
        (equip_weapon("Ann", "Crossbow"), ["attack Bo actions=2", "attack Bo"], "weapon_unloaded"),
        (equip_weapon("Ann", "Bow"), ["use Heavy Bo"], "wrong_weapon"),
        ([], ["effect Ann Prone", "attack Bo manner=charge"], "cannot_move"),
        ([], ["attack Bo manner=charge actions=2", "attack Bo manner=charge"], "already_charged"),
        (["set Ann hp 0"], ["attack Bo"], "cannot_act"),
        (grant_traits("Ann", "Arcane Bolt"), ["use Arcane Bo"], "missing_focus"),
        ([], ["drop Sword", "use Heavy Bo"], "wrong_weapon"),
        ([], ['effect Ann "Frost Bind"', "run"], "cannot_move"),
        ([], ["act", "declare 2"], "already_acted"),
        (equip_weapon("Ann", "Heavy axe"), ["declare 2"], "heavy_weapon"),
    ],
)
def test_illegal_action_is_refused_unless_forced(changes, lines, code):
    play = start_duel("Warrior", "Warrior", *changes)
    play.run(*lines[:-1])
    before = play.campaign
    with expect_error(code, error_type=RuleViolation):
        play.run(lines[-1])
    assert play.campaign is before
    assert "Forced by the GM" in play.run(f"force {lines[-1]}")


def test_initiative_tie_is_broken_by_reflexes_then_creation_order():
    play = CampaignDriver("randomanime", "add Early grade=Weak", "add Late grade=Weak", "add Quick grade=Strong")
    play.run("start", dice="4,4, 4,4, 3,3")
    assert play.order == ["Quick", "Early", "Late"]


def test_initiative_ignores_wound_penalty():
    play = CampaignDriver("randomanime", "add Rat", "damage Rat 4 wounds")
    assert "(Reflexes 3) = 10" in play.run("start", dice="3,4")


def test_charge_and_instant_reset_each_turn():
    play = start_duel("Rogue")
    for _ in range(2):
        play.run("attack Bo manner=charge instants=Vital", "next", "next", dice="4,4")
    assert get_lost_hp(play) == 2 * (6 + 4 + 2 - 4)
