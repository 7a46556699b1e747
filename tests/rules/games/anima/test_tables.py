"""The shipped tables, against the figures in the books."""

import pytest

from support.anima import RULEBOOK, override_rule, start_hero_duel

SCORES = """
modifier: -30 -20 -10 -5 0 5 5 10 10 15 20 20 25 25 30 35 35 40 40 45
base: 5 20 40 55 70 85 95 110 120 135 150 160 175 185 200 215 225 240 250 265
regeneration: 0 0 1 1 1 1 1 2 2 3 4 5 6 7 8 9 10 11 12 12
ma: 0 0 0 0 5 5 5 10 10 10 10 15 15 15 20 25 25 30 30 35
potential: 0 0 0 0 10 20 30 40 50 60 70 80 90 100 120 140 160 180 200 220
"""


CLASSES = """
Acrobatic Warrior: 20 10/10/25 3 60/50/50 2/3/2/2 2/20 3/70/3 3/3/3/3 20/3 2223222
Assassin: 20 5/10/20 3 50/50/50 2/3/2/3 2/25 3/70/3 3/3/3/3 20/3 2213322
Dark Paladin: 15 15/5/20 3 60/50/50 2/2/2/2 2/20 2/60/3 3/1/3/3 20/3 2122222
Freelancer: 20 5/5/20 2 60/60/60 2/2/2/2 2/20 2/60/2 2/2/2/2 20/2 2222222
Illusionist: 20 5/5/20 3 50/60/50 3/3/2/3 2/25 1/60/2 3/3/3/3 20/3 2222322
Mentalist: 20 5/5/10 1 50/50/60 3/3/2/3 3/30 3/70/3 3/3/3/3 10/2 2222322
Paladin: 15 15/5/20 3 60/50/50 2/2/2/2 2/20 2/60/3 3/3/3/1 20/3 2122232
Ranger: 20 10/5/20 3 60/50/50 2/2/2/2 2/25 3/70/3 3/3/3/3 20/3 2213322
Shadow: 20 5/10/25 3 60/50/50 2/3/2/2 2/20 3/70/3 3/3/3/3 20/3 2223222
Summoner: 20 5/5/10 3 50/60/50 3/3/2/3 3/30 1/60/3 1/1/1/1 20/3 2222322
Tao: 20 10/5/30 3 60/50/50 2/2/2/2 2/15 3/70/3 3/3/3/3 20/3 2223222
Technician: 20 5/5/50 3 60/50/50 2/2/2/2 1/10 3/70/3 3/3/3/3 20/3 2223222
Thief: 20 5/10/20 3 50/50/50 2/3/2/3 2/25 3/70/3 3/3/3/3 20/3 1223312
Warlock: 20 10/5/20 3 50/50/50 2/2/2/2 2/25 1/50/2 2/2/2/2 20/3 2222222
Warrior: 15 15/5/25 3 60/50/50 2/2/2/2 2/20 3/70/3 3/3/3/3 20/3 2223222
Warrior Mentalist: 20 10/5/20 1 50/50/50 2/2/2/2 2/25 3/70/3 3/3/3/3 15/2 2223222
Warrior Summoner: 20 10/5/20 3 50/50/50 2/2/2/2 2/20 1/60/3 1/1/1/1 20/3 2222222
Weaponsmaster: 10 20/5/10 3 60/50/50 2/2/2/1 3/30 3/70/3 3/3/3/3 20/3 2223132
Wizard: 20 5/5/10 3 50/60/50 3/3/2/3 3/30 1/50/2 2/2/2/2 20/3 2222322
Wizard Mentalist: 20 5/5/10 1 50/50/50 3/3/2/3 3/30 1/50/2 2/2/2/2 10/2 2222322
"""


SITUATIONS = """
Flanked: -10 -30 -30 0
Enemy behind: -30 -80 -80 0
Surprised: 0 -90 -90 0
Partly blind: -30 -30 -15 0
Blind: -100 -80 -80 0
High ground: 20 0 0 0
On the ground: -30 -30 -30 -10
Partly immobilised: -20 -20 -40 -20
Mostly immobilised: -80 -80 -80 -30
Fully immobilised: -200 -200 -200 -100
At weapon point: -20 -120 -120 -50
Charging: 10 -10 -20 0
Drawing a weapon: -25 -25 0 0
"""


WEAPONS = """
Unarmed: 10 20 0/- I
Battle axe: 70 -30 7/- CI
Dagger: 30 20 3/- TC
Two-handed axe: 100 -70 11/9 CI
Short sword: 40 15 4/- TC
Club: 30 0 5/- I
Rapier: 40 15 4/- TC
Mace: 40 0 6/- I
Saber: 45 10 6/- CT
Warhammer: 50 -5 6/- I
Long sword: 50 0 6/- C
Flail: 40 0 6/- I
Broadsword: 55 -5 5/- C
Quarterstaff: 30 10 -/4 I
Katana: 50 0 6/5 C
Spear: 40 5 6/4 T
Bastard sword: 70 -30 9/7 CI
Halberd: 60 -15 11/6 CI
Two-handed sword: 90 -60 10/8 CI
Cavalry lance: 80 -30 8/- T
Hand axe: 45 0 5/- C
Whip: 35 -20 4/- CI
"""


ARMOR = """
Padded: 0 -5 0 1111220 soft
Leather coat: 0 0 0 1021210 soft
Hardened leather: 20 -10 0 2222220 hard
Studded leather: 25 -10 -1 3122120 hard
Chainmail: 30 -15 -1 4212010 soft
Breastplate: 40 -15 -1 4541010 hard
Partial plate: 50 -20 -2 4323220 hard
Half plate: 70 -20 -3 4442011 hard
Scale mail: 80 -25 -3 4443031 hard
Light plate: 90 -35 -4 5453031 hard
Full plate: 100 -50 -4 5554042 hard
Full heavy plate: 120 -60 -5 6664042 hard
Full field plate: 150 -70 -6 7774042 hard
"""


def assert_figures(printed, list_cells):
    rows = dict(line.split(": ") for line in printed.strip().splitlines())
    assert {name: join_figures(list_cells(name), " ") for name in rows} == rows


def join_figures(figures, separator="/"):
    return separator.join("-" if figure is None else str(figure) for figure in figures)


def test_score_table_matches_book():
    assert_figures(SCORES, lambda name: [getattr(RULEBOOK.get_score_row(score), name) for score in range(1, 21)])


def test_class_table_matches_book():
    groups = (
        "Attack,Block,Dodge,Wear Armor",
        "Ki,Accumulation",
        "Zeon,MA multiples,Magic Projection",
        "Summon,Control,Bind,Banish",
        "Psychic Points,Psychic Projection",
    )
    fields = dict.fromkeys(row.field for row in RULEBOOK.secondaries.values())

    def list_cells(name):
        row = RULEBOOK.classes[name]
        return [
            row.costs["Life multiples"],
            join_figures(row.bonuses[key] for key in ("Life Points", "Initiative", "Martial Knowledge")),
            row.levels_per_pp,
            join_figures(row.limits),
            *(join_figures(row.costs[key] for key in group.split(",")) for group in groups),
            join_figures((row.costs[field] for field in fields), ""),
        ]

    assert_figures(CLASSES, list_cells)


def test_condition_table_matches_book():
    stats = "attack", "block", "dodge", "initiative"
    assert_figures(SITUATIONS, lambda name: [RULEBOOK.conditions[name].modifiers.get(stat, 0) for stat in stats])


def test_weapon_table_matches_book():
    def list_cells(name):
        row = RULEBOOK.weapons[name]
        types = row.type[0] + (row.second_type or "")[:1]
        return row.damage, row.speed, join_figures([row.one_hand, row.two_hands]), types

    assert_figures(WEAPONS, list_cells)


def test_armor_table_matches_book():
    def list_cells(name):
        row = RULEBOOK.armor[name]
        kind = "hard" if row.hard else "soft"
        return row.requirement, row.penalty, row.movement, join_figures(row.at, ""), kind

    assert_figures(ARMOR, list_cells)


@pytest.mark.parametrize("table", ["scores", "classes", "secondaries", "weapons", "conditions", "locations", "powers"])
def test_campaign_with_emptied_table_is_playable(table):
    driver = start_hero_duel("Technician")
    for name in getattr(driver.campaign.rulebook, table):
        override_rule(driver, f"{table}.{name}", None)
    driver.run("attack Bob modifier=-999 counter=never", dice="50 50")
    driver.run("set Bob lp 150")
    assert "struck in the" in driver.run("damage Bob 80", dice="51 40 1")
    driver.run("end", "create Cat from=random", "rest night")
    assert driver.get_derived_stats("Ann")["Presence"] == driver.get_derived_stats("Cat")["Presence"] == "30"
