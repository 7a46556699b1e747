"""The bundled tables: figures from the published rules, and that every row works in play."""

import pytest

from support.play import CampaignDriver
from support.randomanime import equip_weapon, grant_traits, start_duel

RULEBOOK = CampaignDriver("randomanime").campaign.rulebook


@pytest.mark.parametrize(
    ("name", "gp", "mp", "action_type"),
    [
        ("Signature Weapon", 5, 0, "P"),
        ("Advanced Parry", 4, 3, "R"),
        ("Heavy Strike", 5, 1, "F"),
        ("Hand Of Fate", 5, 3, "I"),
        ("Roll With The Punch", 3, 0, "P"),
        ("Thief Senses", 6, 0, "F"),
        ("View Auras", 6, 0, "F"),
    ],
)
def test_published_gimmick_has_printed_figures(name, gp, mp, action_type):
    gimmick = RULEBOOK.gimmicks[name]
    assert (gimmick.gp, gimmick.mp, gimmick.action, gimmick.origin != "house") == (gp, mp, action_type, True)


def test_published_gimmick_notes_that_its_tier_is_house_default():
    published = [gimmick for gimmick in RULEBOOK.gimmicks.values() if gimmick.klass and gimmick.origin != "house"]
    assert len(published) == 5
    assert all("Its tier" in gimmick.note and "house default" in gimmick.note for gimmick in published)


@pytest.mark.parametrize("name", [name for name, row in RULEBOOK.gimmicks.items() if row.action != "P"])
def test_active_gimmick_resolves_and_costs_its_mp(name):
    gimmick = RULEBOOK.gimmicks[name]
    changes = [*grant_traits("Ann", name, "Mage focus", "Mystic focus"), "force buy Ann Magic 40", "effect Ann Bound"]
    play = start_duel("Rogue", "Warrior", *changes)
    if gimmick.action == "R":
        play.run("next", f'attack Ann defence="{name}"')
    else:
        play.run(f'use "{name}"' + (" Bo" if gimmick.attack else ""))
    assert play.get_meters("Ann")["mp"] == 40 - gimmick.mp


@pytest.mark.parametrize("name", RULEBOOK.weapons)
def test_weapon_hit_adds_its_damage(name):
    play = start_duel("Warrior" if name == "Short sword" else "Rogue", "Warrior", *equip_weapon("Ann", name))
    assert f"{name} {RULEBOOK.weapons[name].damage} + " in play.run("attack Bo modifier=20")


@pytest.mark.parametrize("name", ["Heavy sword", "Heavy axe", "Heavy hammer"])
def test_heavy_weapon_has_printed_figures(name):
    weapon = RULEBOOK.weapons[name]
    assert (weapon.size, weapon.hands, weapon.damage) == (6, 2, 6)


@pytest.mark.parametrize("grade", RULEBOOK.npcs)
def test_quick_npc_attacks_with_its_rating(grade):
    play = start_duel("Warrior", "Warrior", f"add Rat grade={grade} init 15")
    assert f"(Attack {RULEBOOK.npcs[grade].ratings['attack']})" in play.run("next", "attack Ann")


@pytest.mark.parametrize("name", RULEBOOK.difficulties)
def test_named_difficulty_sets_check_target(name):
    assert f"vs {RULEBOOK.difficulties[name].total}:" in start_duel().run(f'check Ann Luck difficulty="{name}"')


@pytest.mark.parametrize("cost_text", ["3 mp, 1 hp", "mp = 3, hp = 1", "mp 3; 1 hp"])
def test_gimmick_cost_accepts_amount_before_or_after_the_meter(cost_text):
    play = CampaignDriver("randomanime", f'rule add gimmicks Flare gp=1 cost="{cost_text}"')
    assert play.campaign.rulebook.gimmicks["Flare"].cost == {"mp": 3, "hp": 1}
