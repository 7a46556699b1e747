import pytest

from support.exalted import MISS, build_ann, build_bob, parse_pool_sizes, start_duel
from support.play import CampaignDriver


def test_abort_to_dodge_becomes_full_dodge():
    play = start_duel(build_ann("weapon:Axe", Melee=4), build_bob(Dodge=5), "add Thug init 1")
    dice = f"7,2,2,2, 10,{MISS * 6} 7,2,2, 10,{MISS * 5} 7,2, 10,{MISS * 4}"
    first = 'attack Bob actions=3 defence="abort to dodge"'
    assert parse_pool_sizes(play.run(first, "attack Bob", "attack Bob", dice=dice), "dodge") == [7, 6, 5]
    play.run("next")
    assert play.turn == "Thug"


def test_reserved_action_is_spent_only_on_needed_defense():
    play = start_duel(build_ann("weapon:Short Sword", Melee=4), build_bob(Brawl=2), "add Thug init 1")
    play.run("attack Bob actions=2", "next", dice=MISS * 6)
    play.run("attack Ann", dice=MISS * 4)
    assert play.view.get_character(play.get_character("Ann").id).economy == "1 of 2 left, next at -3 dice"
    assert parse_pool_sizes(play.run("next", "attack Ann", dice="7,2,2,2,2,2, 7,2,2,2,2"), "parry") == [5]
    assert play.get_state("Ann").turn.remaining_actions == 0


def test_default_hero_defense_spends_no_turn_or_motes():
    play = start_duel(build_ann(), build_bob("charm:Shadow Over Water"))
    assert "Bob dodge" not in play.run("attack Bob modifier=20")
    assert (play.get_state("Bob").turn.declared_actions, play.get_meters("Bob")["personal"]) == (0, 8)


@pytest.mark.parametrize(
    ("attack", "defence", "dice"),
    [
        pytest.param("", "abort to dodge", 2 + 2 - 1, id="armour hampers a dodge"),
        pytest.param("modifier=0", "abort to parry", 0, id="bare hands against a weapon"),
        pytest.param("with=Fist", "abort to parry", 2 + 3, id="bare hands against a fist"),
        pytest.param("situation=unseen", "abort to dodge", 0, id="from behind"),
    ],
)
def test_defense_pool_reflects_situation(attack, defence, dice):
    play = start_duel(build_ann("weapon:Axe", Melee=5, Brawl=5), build_bob(Brawl=3, armor="Buff Jacket"))
    text = play.run(f'attack Bob {attack} willpower=success defence="{defence}"')
    assert sum(parse_pool_sizes(text, "Bob (?:dodge|parry)")) == dice
    assert "gives up the turn" in text


def test_abort_to_parry_allows_one_roll():
    play = start_duel(build_ann("weapon:Axe", Melee=5), build_bob("weapon:Short Sword", Melee=2))
    play.run('attack Bob actions=2 defence="abort to parry"', dice=f"7,{MISS * 5} 7,{MISS * 4}")
    assert "parry" not in play.run("attack Bob willpower=success")


def test_power_combat_omits_essence_1_from_dodge():
    play = CampaignDriver("exalted", *build_bob(type="Mortal"), "rule set power_combat yes")
    assert play.get_derived_stats("Bob")["Dodge"] == "4"
