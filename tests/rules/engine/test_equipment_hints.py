"""Errors and advice for an item that is not on the sheet."""

import pytest

from support.errors import expect_error
from support.play import CampaignDriver

WEAPONS = [
    ("anima", "Dagger"),
    ("anomaly", "Rifle"),
    ("exalted", "Spear"),
    ("late-legends", "Staff"),
    ("randomanime", "Crossbow"),
]


def start_hero_turn(game):
    """Return the demo's driver, the active hero's name, and a command line that attacks a foe."""
    play = CampaignDriver(game, demo=True)
    view = play.view
    hero = view.get_name(next(character_id for character_id in view.order if view.is_hero(character_id)))
    foe = view.get_name(next(character_id for character_id in view.order if not view.is_hero(character_id)))
    if play.turn != hero:
        play.run(f'go "{hero}"')
    return play, hero, f'attack "{foe}"'


@pytest.mark.parametrize(("game", "weapon"), WEAPONS)
def test_give_of_catalogue_weapon_suggests_valid_buy_line(game, weapon):
    play, hero, attack_line = start_hero_turn(game)
    text = play.run(f'give "{hero}" {weapon}')
    play.run(text[text.index("buy ") :])
    assert weapon in play.run(f"{attack_line} with={weapon}")


def test_give_of_other_item_gives_no_advice():
    assert "buy" not in CampaignDriver("anomaly", demo=True).run("give Ash Rope")


@pytest.mark.parametrize(("game", "weapon"), WEAPONS)
@pytest.mark.parametrize(("is_carried", "location"), [(True, "inventory"), (False, "sheet")])
def test_attack_with_weapon_not_on_sheet_names_cause_and_remedy(game, weapon, is_carried, location):
    play, hero, attack_line = start_hero_turn(game)
    if is_carried:
        play.run(f'give "{hero}" {weapon}')
    with expect_error("item_not_equipped", weapon, f"{hero}'s {location}") as raised:
        play.run(f"{attack_line} with={weapon}")
    text = str(raised.value)
    play.run(text[text.index("buy ") :])
    assert weapon in play.run(f"{attack_line} with={weapon}")


@pytest.mark.parametrize(
    ("lines", "code", "values"),
    [
        (["give Ash Rifle", "draw rif"], "item_not_equipped", ["Ash's inventory", "buy Ash Rifle 1"]),
        (["give Ash Rope", "attack r1 with=Rope"], "item_not_equipped", ["Rope", "Ash's inventory", "Rules"]),
        (["give r1 Rifle", "go r1", "attack Ash with=Rifle"], "item_not_equipped", ["inventory", "quick NPC"]),
        (["attack r1 with=Knive"], "unknown_name", ["Knive", "Knife"]),
    ],
)
def test_unmatched_item_error_gives_specific_remedy(lines, code, values):
    with expect_error(code, *values):
        CampaignDriver("anomaly", *lines, demo=True)
