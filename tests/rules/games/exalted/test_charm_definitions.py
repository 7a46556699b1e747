"""Every Charm that `rule add` accepts can be used."""

from itertools import product
from typing import get_args

import pytest

from support.errors import expect_error
from support.exalted import build_ann, build_bob, start_duel
from tableside.rules.errors import RuleError
from tableside.rules.games.exalted.schema import CharmEffect, CharmType

ATTEMPTS = (
    ["use Zap"],
    ["attack Bob charms=Zap"],
    ["check Ann Occult charms=Zap"],
    ["check Ann Dodge charms=Zap"],
    ["split 2", "next", "attack Ann defence=Zap"],
    ["split 2", "next", "attack Ann defence=dodge charms=Zap"],
    ["split 2", "next", "attack Ann defence=parry charms=Zap"],
)
ACTIVE_EFFECTS = [effect for effect in get_args(CharmEffect) if effect != "health levels"]


def start_duel_with_charm(fields):
    play = start_duel(build_ann("weapon:Axe", Dodge=2), build_bob())
    play.run(f"rule add charms Zap motes=1 {fields}", "set Ann Zap 1")
    return play


def is_usable(play):
    for lines in ATTEMPTS:
        done_count = 0
        try:
            for line in lines:
                play.run(line)
                done_count += 1
        except RuleError:
            for _ in range(done_count):
                play.run("undo")
        else:
            return True
    return False


@pytest.mark.parametrize("type", get_args(CharmType))
@pytest.mark.parametrize("effect", ACTIVE_EFFECTS)
def test_instant_charm_of_any_type_and_effect_is_usable(type, effect):
    sides = ("any", "attack", "defence") if effect == "dice" else ("any",)
    for ability, on in product(("Melee", "Dodge", "Occult"), sides):
        fields = f'type="{type}" effect={effect} ability={ability} on={on}'
        assert is_usable(start_duel_with_charm(fields)), fields


def test_simple_damage_charm_of_noncombat_ability_adds_to_attack():
    play = start_duel_with_charm("type=simple effect=damage amount=3 ability=Occult")
    assert "Zap 3" in play.run("attack Bob charms=Zap modifier=40")


def test_use_of_attack_charm_attacks():
    play = start_duel_with_charm("type=simple effect=damage amount=3")
    assert "Zap 3" in play.run("use Zap Bob modifier=40")


def test_use_of_attack_charm_with_wrong_weapon_names_ability():
    with expect_error("charm_needs_roll", "Archery", 'attack TARGET charms="Zap"'):
        start_duel_with_charm("effect=damage ability=Archery").run("use Zap Bob")


def test_simple_soak_charm_lasts_for_the_turn():
    play = start_duel_with_charm("type=simple effect=soak amount=4")
    play.run("use Zap")
    card = {value.label: value.text for value in play.view.list_card_stats(play.get_character("Ann").id)}
    assert card["Soak"] == f"{3 + 4}B/{1 + 4}L"
    play.run("next", "next")
    assert play.list_effects("Ann") == []


@pytest.mark.parametrize(
    ("fields", "expected"),
    [('effect="health levels" duration=scene', "duration=permanent"), ("effect=damage on=defence", "deals no damage")],
)
def test_charm_with_conflicting_fields_is_refused_with_the_cause(fields, expected):
    with pytest.raises(RuleError, match=expected):
        start_duel_with_charm(fields)
