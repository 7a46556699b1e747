"""The shipped tables, compared with the values that the books print."""

from support.play import CampaignDriver

RULEBOOK = CampaignDriver("exalted").campaign.rulebook

MELEE = {
    "Fist": "0 0 0B 0 1 0",
    "Kick": "-3 -1 2B -1 1 0",
    "Knife": "3 0 1L -2 1 1",
    "Short Sword": "0 1 2L 1 1 1",
    "Slashing Sword": "3 1 2L 1 1 2",
    "Straight Sword": "0 1 3L 1 2 2",
    "Great Sword": "0 2 6L -1 3 3 long",
    "Axe": "0 0 5L 0 2 1",
    "Mace": "-3 1 5L 0 2 1",
    "Poleaxe": "-3 -1 8L 0 2 2 long",
    "Spear": "3 1 3L 0 2 1 long",
    "Lance": "10 0 2L -3 2 1 long",
    "Daiklave": "3 2 5L 2 2 A2/5",
    "Grand Daiklave": "-3 2 11L 0 3 A3/8",
    "Dire Lance": "6 2 5L 0 1 A2/5 long",
}
RANGED = {
    "Self Bow": "0 bow3 2 150 1",
    "Long Bow": "1 bow4 3 200 2",
    "Composite Bow": "0 bow5 3 250 3",
    "Throwing Knife": "0 2L 3 15 1",
    "Javelin": "1 3L 2 30 1",
}
ARMOR = {
    "Buff Jacket": "3 4 -1 2 1",
    "Chain Shirt": "3 1 0 1 2",
    "Breastplate": "4 2 -1 1 2",
    "Reinforced Buff Jacket": "5 6 -2 2 2",
    "Lamellar": "6 8 -2 1 3",
    "Articulated Plate": "9 9 -3 2 5",
    "Breastplate (Artifact)": "6 4 0 0 A1/2",
    "Articulated Plate (Artifact)": "12 14 -2 1 A4/6",
}


def format_row(item, *figures):
    cost = f"A{item.artifact}/{item.attune}" if item.artifact else item.resources
    return " ".join(map(str, [*figures, cost]))


def format_damage(weapon):
    return f"bow{weapon.bow}" if weapon.bow else f"{weapon.damage}{weapon.harm[0].upper()}"


def test_weapons_match_book_values():
    assert {
        name: format_row(row, row.accuracy, format_damage(row), row.rate, row.range)
        if row.range
        else format_row(row, row.speed, row.accuracy, format_damage(row), row.defence, row.strength)
        + (" long" if row.long else "")
        for name, row in RULEBOOK.weapons.items()
        if name in MELEE | RANGED
    } == MELEE | RANGED


def test_armor_matches_book_values():
    armor_rows = RULEBOOK.armor.values()
    assert {
        row.name: format_row(row, row.lethal, row.bashing, row.mobility, row.fatigue)
        for row in armor_rows
        if row.name in ARMOR
    } == ARMOR


def test_cover_shields_and_materials_match_book_values():
    cover = [(row.melee, row.ranged) for row in RULEBOOK.cover.values()]
    assert cover == [(1, 1), (2, 2), (0, 1), (1, 2), (1, 3), (2, 4)]
    shields = [(row.melee, row.ranged, row.mobility) for row in RULEBOOK.shields.values()]
    assert shields == [(1, 0, 0), (1, 1, -1), (1, 2, -2)]
    materials = [(row.speed, row.accuracy, row.defence, row.soak, row.tireless) for row in RULEBOOK.materials.values()]
    assert materials[:2] == [(1, 1, 1, 2, False), (3, 0, 0, 0, True)]
    assert [(row.accuracy, row.damage) for row in RULEBOOK.materials.values()][2:] == [(1, 0), (2, 0), (0, 2)]


def test_essence_and_charm_prices_match_book_values():
    character_types = RULEBOOK.types["Solar"], RULEBOOK.types["Dynast"]
    prices = [(row.essence_bonus, row.essence_xp, *row.charm_bonus, *row.charm_xp) for row in character_types]
    assert prices == [(7, 8, 5, 4, 10, 8), (10, 10, 7, 5, 12, 10)]
