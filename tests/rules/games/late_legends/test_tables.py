"""The shipped tables: the figures from the sources, and the consistency of the other rows."""

from collections import Counter

import pytest

from tableside.rules.content.rulebook import load_rulebook
from tableside.rules.games.late_legends.schema import Rules

RULEBOOK = load_rulebook(Rules, {})
ELEMENTS = ("Fire", "Water", "Air", "Earth", "Light", "Dark")


def test_level_table_matches_source():
    skills = [3, 4, 5, 6, 8, 9, 10, 11, 12, 14]
    assert [(row.name, row.core, row.cap, row.abilities, row.skills) for row in RULEBOOK.levels.values()] == [
        (str(level), 3 + 3 * level, 2 + level, 5 + level, points) for level, points in enumerate(skills, 1)
    ]


def test_difficulties_are_in_ascending_order():
    totals = [row.total for row in RULEBOOK.difficulties.values()]
    assert totals and totals == sorted(set(totals))


@pytest.mark.parametrize("gear", RULEBOOK.gear.values(), ids=RULEBOOK.gear)
def test_equipped_gear_adds_its_power_and_modifiers(battle, gear):
    slot = "armor" if gear.kind == "armor" else "main_hand"
    play = battle("create Ann", f'buy Ann {slot} "{gear.name}"')
    profile = play.campaign.get_profile(play.get_character("Ann"))
    parts = [*profile.grips[0].power_modifiers, *(part for total in profile.stats.values() for part in total.parts)]
    assert {part.amount for part in parts if part.reason == gear.name} == {gear.power, *gear.modifiers.values()} - {0}


def test_each_class_has_two_skills_per_rarity_and_one_ultimate():
    for class_name in RULEBOOK.classes:
        rarities = Counter(row.rarity for row in RULEBOOK.skills.values() if row.klass == class_name)
        assert rarities == {"Common": 2, "Rare": 2, "Epic": 2, "Ultimate": 1}


def test_artifact_table_matches_source():
    pendants = {f"{element} pendant": (2, f"{element} affinity", f"{element} resistance") for element in ELEMENTS}
    assert {name: (row.uses, *row.steps, *row.or_steps) for name, row in RULEBOOK.artifacts.items()} == {
        "Cape of casting": (2, "save height +5"),
        "Bracelet of blessings": (1, "Advantage"),
        **pendants,
    }


def test_condition_modifiers_match_condition_names():
    for name, row in RULEBOOK.conditions.items():
        if name.startswith(ELEMENTS):
            assert row.modifiers == {name: 1}
        else:
            stat = name.lower().replace("disadvantage", "advantage").replace(" ", "_")
            assert row.modifiers == {stat: -1 if "disadvantage" in name.lower() else 1}
