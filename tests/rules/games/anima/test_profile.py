"""The values derived from a sheet."""

import pytest

from support.anima import (
    NINE,
    RAISED,
    buy_traits,
    create_character,
    create_typed_warrior,
    format_errors,
    format_pick,
    get_final_value,
)
from support.play import CampaignDriver
from tableside.rules.errors import RuleViolation


def create_example_warrior(*purchases):
    scores = "Strength 8,Dexterity 10,Agility 8,Constitution 9,Intelligence 6,Power 7,Willpower 8"
    points = ["Block 70", "Attack 80", "Wear Armor 30", "Life multiples 2"]
    return create_character("Warrior", *scores.split(","), "Perception 8", *points, *purchases)


def test_example_warrior_has_expected_stats():
    driver = create_example_warrior()
    spent = driver.get_spent_points("Ann")
    assert (spent["Score points"], spent["Combat"], spent["DP"]) == (65, 360, 600 - 210)
    assert driver.get_derived_stats("Ann")["Initiative"] == "70"
    buy_traits(driver, 'Main weapon "Long sword"', "Armor Chainmail")
    expected = {"Attack": "100", "Block": "90", "Dodge": "10", "Wear Armor": "45", "Ki": "50"}
    expected |= {"Life Points": "153", "PhR": "40", "MR": "35", "Actions": "3"}
    expected |= {"Initiative": "50", "Damage": "60 Cut", "Movement": "7", "Feet a turn": "80", "Size": "17"}
    assert driver.get_derived_stats("Ann").items() >= expected.items()
    (attack,) = (
        stat for stat in driver.view.list_derived_stats(driver.validate_sheet("Ann")) if stat.label == "Attack"
    )
    assert attack.breakdown.format_breakdown() == "bought 80 + DEX 15 + class 5"


@pytest.mark.parametrize(
    ("class_name", "purchases", "name", "expected"),
    [
        ("Warrior", [], "Notice", -30),
        ("Warrior", ["Notice 4"], "Notice", -26),
        ("Warrior", ["Notice 5", "Acute Senses 1"], "Notice", 35),
        ("Warrior", ["Jack of All Trades 1"], "Notice", 10),
        ("Warrior", ["Perception 9", "Notice 5", '"Natural bonus 1" Notice'], "Notice", 25),
        (
            "Warrior",
            ["Level 3", "Acrobatics 5", "Natural Learner 2", format_pick("Natural Learner", "Acrobatics")],
            "Acrobatics",
            65,
        ),
        ("Warrior", ["Level 12"], "Attack", 50),
        ("Warrior", ["Level 12"], "Wear Armor", 60),
        ("Warrior", ["Level 2", "Martial Mastery 2"], "Martial Knowledge", 130),
        ("Warrior", ["Quick Reflexes 2", "Slow Reactions 1"], "Initiative", 40),
        ("Warrior", ["Exceptional PhR, DR and VR 1", "Sickly 1"], "DR", 27),
        ("Warrior", ["The Gift 1"], "MR", 40),
        ("Warrior", ["Untiring 2", "Exhausted 1"], "Fatigue", 10),
        ("Warrior", ["Fast Regeneration 3"], "Regeneration", 7),
        ("Warrior", ["Uncommon Size 1", '"Uncommon Size: which" -4'], "Size", 6),
        ("Warrior", [f"{NINE} 1", f"{RAISED} 1", format_pick(NINE, "STR"), format_pick(RAISED, "STR")], "Ki STR", 10),
        ("Warrior", ["Method typed", "Strength 13", "Ki STR 2"], "Ki STR", 18),
        ("Warrior", ["Dexterity 10", "Accumulation DEX 1"], "Accumulation DEX", 3),
        ("Warrior", ["Level 2", '"Characteristic 2" CON'], "Life Points", 115),
        ("Warrior", ["Level 7"], "Psychic Points", 3),
        ("Mentalist", ["Level 7", "Psychic Points 2"], "Psychic Points", 9),
        ("Wizard", ["Power 10", "Level 2", "Zeon 50"], "Zeon", 385),
        ("Wizard", ["Power 10", "MA multiples 2"], "MA", 30),
        ("Paladin", ["Level 2"], "Banish", 20),
        ("Paladin", ["Level 2", "No supernatural bonuses 1"], "Banish", 0),
        ("Paladin", ["Composure 5", "No supernatural bonuses 1"], "Composure", 15),
        ("Freelancer", ["Level 2", "Art 5", '"Talent: Art" 2'], "Art", 25),
        ("Warrior", ["Stoneborn 1"], "Fatigue", 6),
    ],
)
def test_purchases_give_expected_final_value(class_name, purchases, name, expected):
    assert get_final_value(create_character(class_name, *purchases), name) == expected


def test_layered_armor_combines_armor_types_and_penalties():
    driver = create_example_warrior("Armor Chainmail", '"Layer 2" Padded')
    derived = driver.get_derived_stats("Ann")
    assert [derived[key] for key in ("Natural penalty", "Cut AT", "Cold AT")] == ["-25", "4", "2"]


def test_armor_penalty_depends_on_skill():
    driver = create_example_warrior("Armor Chainmail")
    for skill, part in (("Swim", "armor 15"), ("Stealth", "armor 7")):
        assert part in driver.run(f"check Ann {skill}")
    assert "armor" not in driver.run("check Ann Climb")
    buy_traits(driver, 'Armor "Half plate"')
    assert "- armor 20 - heavy armor 25" in driver.run("check Ann Climb")
    assert "armor" not in driver.run("check Ann Notice")


@pytest.mark.parametrize(
    ("purchases", "attack", "damage", "initiative"),
    [
        (["Main weapon Katana"], "100", "70 Cut", "50"),
        (["Main weapon Katana", '"Off hand" Shield'], "100", "60 Cut", "25"),
        (["Main weapon Katana", '"Main weapon quality" 10'], "110", "90 Cut", "60"),
        (['Main weapon "Two-handed axe"'], "90", "120 Cut", "-20"),
        (['Main weapon "Heavy crossbow"'], "100", "75 Thrust", "30"),
        (['Main weapon "Long bow"'], "100", "40 Thrust", "20"),
        (["Main weapon Dagger", '"Weapon 2" Saber', '"Off hand" Saber'], "100", "40 Thrust", "60"),
    ],
)
def test_weapon_gives_expected_attack_damage_and_initiative(purchases, attack, damage, initiative):
    derived = create_example_warrior(*purchases).get_derived_stats("Ann")
    assert [derived[key] for key in ("Attack", "Damage", "Initiative")] == [attack, damage, initiative]


def test_actions_and_movement_follow_agility():
    driver, action_counts = create_typed_warrior("Dexterity 10"), []
    for agility in (1, 4, 9, 10, 12, 13, 15, 16, 18, 19):
        driver.run(f"buy Ann Agility {agility}")
        action_counts.append(int(driver.get_derived_stats("Ann")["Actions"]))
    assert action_counts == [2, 2, 3, 4, 4, 5, 5, 6, 6, 8]
    assert driver.get_derived_stats("Ann")["Movement"] == "10"
    assert create_typed_warrior("Dexterity 10").get_derived_stats("Ann")["Actions"] == "3"


@pytest.mark.parametrize(("bought", "movement"), [(74, "4"), (75, "5")])
def test_fifty_surplus_wear_armor_restores_one_movement(bought, movement):
    assert (
        create_typed_warrior("Armor Chainmail", f"Wear Armor {bought}").get_derived_stats("Ann")["Movement"] == movement
    )


def test_paper_sheet_prices_only_later_gains():
    driver = CampaignDriver("anima", "create Ann from=paper")
    buy_traits(driver, "Class Warrior", "Level 5", "Attack 190", "Life Points 240", "Notice 60")
    buy_traits(driver, "Main weapon Halberd", "Initiative 65", "Strength 12", "Projectile module 1")
    driver.run("lock Ann")
    derived = driver.get_derived_stats("Ann")
    assert [derived[key] for key in ("Attack", "Life Points", "Initiative")] == ["190", "240", "65"]
    with pytest.raises(RuleViolation, match="DP"):
        buy_traits(driver, "Notice 1")
    driver.run("award 200")
    buy_traits(driver, "Attack 20", "Notice 30")
    assert [get_final_value(driver, name) for name in ("Attack", "Life Points", "Notice")] == [215, 255, 90]
    assert format_errors(driver) == ""


def test_quick_npc_stats_scale_with_level():
    driver = CampaignDriver("anima", "add Ann level=3")
    expected = {"Attack": "150", "Block": "140", "Life Points": "183", "Initiative": "60"}
    assert driver.get_derived_stats("Ann").items() >= (expected | {"VR": "50", "Damage": "60 Cut"}).items()
    assert buy_traits(driver, "Level 1").get_derived_stats("Ann")["Attack"] == "100"
