from itertools import permutations
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.play import CampaignDriver
from tableside.rules.errors import RuleViolation
from tableside.rules.sheet.validation import validate_sheet

BUILDER = CampaignDriver("late-legends").campaign.builder
STAT_LABELS = (
    "Max health",
    "Crit chance",
    "Crit bonus",
    "Phys. block",
    "Magic block",
    "Block bonus",
    "Phys. armor",
    "Magic armor",
    "Dodge",
    "Movement",
    "Save height",
    "Bonus true",
    "Bonus shield",
)


def get_battle_stats(play, name):
    derived = play.get_derived_stats(name)
    return derived["Power"], [int(derived[label]) for label in STAT_LABELS]


def buy_traits(play, *purchases):
    play.run(*(f"buy Ann {purchase}" for purchase in purchases))


@pytest.fixture
def ann(battle):
    return battle("create Ann")


def test_level_1_worked_example_has_expected_stats_and_limits(ann):
    buy_traits(ann, "STR 3", "END 2", "LUC 1", "Lunge 1", "Brace 1", "Dent 1")
    buy_traits(ann, "main_hand Sword", "off_hand Shield", "armor Heavy")
    assert get_battle_stats(ann, "Ann") == ("15 physical, 1 m", [74, 12, 10, 59, 35, 12, 7, 4, 0, 3, 11, 0, 0])
    buy_traits(ann, "Athletics 5", "Fortitude 2", "Awareness 4", "Fortune 1")
    assert (ann.get_spent_points("Ann")["Free points"], ann.validate_sheet("Ann").problems) == (6, [])
    buy_traits(ann, "Dent 0")
    for purchase, expected_message in (
        ("Physics 1", "1 needed, but none of 6"),
        ("STR 4", "Strength is capped at 3"),
        ("Pierce 1", "needs 3 points in Vanguard first, not 2"),
    ):
        with pytest.raises(RuleViolation, match=expected_message):
            buy_traits(ann, purchase)


def test_level_5_worked_example_has_expected_stats(ann):
    buy_traits(ann, "level 5", "STR 2", "INT 2", "AGI 6", "SEN 3", "LUC 5", "main_hand Bow", "armor Light")
    assert get_battle_stats(ann, "Ann") == ("22 physical, 8 m", [90, 30, 13, 6, 6, 5, 3, 3, 43, 5, 17, 3, 1])
    assert {problem.severity for problem in ann.validate_sheet("Ann").problems} == {"warning"}


@pytest.mark.parametrize(
    ("level", "core", "cap", "free", "skills"),
    [(1, 6, 3, 6, 3), (4, 15, 6, 9, 6), (5, 18, 7, 10, 8), (9, 30, 11, 14, 12), (10, 33, 12, 15, 14)],
)
def test_level_determines_budgets_and_cap(level, core, cap, free, skills):
    validation = validate_sheet(BUILDER, BUILDER.create_blank_sheet().with_rating("level", level))
    assert [budget.total for budget in validation.budgets] == [core, 0, free, skills]
    assert validation.traits["AGI"].maximum == cap


def test_level_award_raises_current_and_max_health(ann):
    ann.run("lock Ann", "damage Ann 10", "award 1")
    assert ann.get_health_and_shield("Ann") == (56, 0)
    ann.run("award 99")
    assert ann.validate_sheet("Ann").sheet["level"] == 10


@pytest.mark.parametrize(
    ("main", "off", "powers"),
    [
        (None, None, ["1 physical, 1 m"]),
        (None, "Shield", ["5 physical, 1 m"]),
        ("Greatsword", None, ["21 physical, 1 m"]),
        ("Sword", "Sword", ["21 physical, 1 m"]),
        ("Wand", "Wand", ["17 magical, 4 m"]),
        ("Javelin", "Sword", ["19 physical, 1 m", "9 physical, 4 m"]),
        ("Wand", "Sword", ["11 physical, 1 m", "9 magical, 4 m"]),
        ("Javelin", "Wand", ["9 physical, 4 m", "9 magical, 4 m"]),
    ],
)
def test_held_items_determine_grips(ann, main, off, powers):
    buy_traits(ann, *(f"{slot} {item}" for slot, item in (("main_hand", main), ("off_hand", off)) if item))
    assert [text for label, text in ann.get_derived_stats("Ann").items() if "Power" in label] == powers


def test_mixed_weapon_types_add_bonuses_and_either_can_attack(ann):
    buy_traits(ann, "main_hand Sword", "off_hand Wand")
    assert [ann.get_derived_stats("Ann")[f"{kind} block"] for kind in ("Phys.", "Magic")] == ["5", "5"]
    ann.run("add Rat grade=Minion", "buy Rat magical_armor 0", "start")
    ann.run("attack Rat with=Wand", dice=[1])
    assert ann.get_health_and_shield("Rat") == (21, 0)


def test_big_weapon_excludes_off_hand_item(ann):
    buy_traits(ann, "off_hand Shield", "main_hand Bow")
    assert "off_hand" not in ann.validate_sheet("Ann").sheet.choices
    with pytest.raises(RuleViolation, match="takes both hands"):
        buy_traits(ann, "off_hand Shield")


def test_fourth_artifact_or_class_is_refused(ann):
    ann.override_rule("skills.Hum", {"class": "Bard"})
    buy_traits(ann, "level 2", "Cape 1", "Bracelet 1", "Dark 1", "Lunge 1", "Spark 1", "Patch 1")
    for purchase, expected_message in (("Light 1", "at most 3 artifacts"), ("Hum 1", "at most 3 classes")):
        with pytest.raises(RuleViolation, match=expected_message):
            buy_traits(ann, purchase)


def test_perk_needs_four_skills_and_removal_flags_dependents(ann):
    buy_traits(ann, "level 2", "Patch 1", "Ward 1", "Guide 1")
    assert "perk:Mender" not in ann.validate_sheet("Ann").traits
    buy_traits(ann, "Mend 1", "perk:Mender Herbs", "Ward 0")
    assert [problem.trait_key for problem in ann.validate_sheet("Ann").errors] == ["skill:Mend", "perk:Mender"]


def test_innate_element_requires_forced_purchase(ann):
    with pytest.raises(RuleViolation, match="narrator's to grant"):
        buy_traits(ann, "element:Fire immunity")
    ann.run("force buy Ann element:Fire immunity")
    assert ann.get_derived_stats("Ann")["Elements"] == "Fire immunity"


def test_custom_gear_and_artifacts_modify_battle_stats(ann):
    ann.override_rule("gear.Spikes", {"kind": "armor", "power": 2, "modifiers": {"Air resistance": 1}})
    ann.override_rule("artifacts.Heartstone", {"modifiers": {"health": 10}})
    buy_traits(ann, "armor Spikes", "Heartstone 1")
    stat_texts = [ann.get_derived_stats("Ann")[label] for label in ("Power", "Max health", "Elements")]
    assert stat_texts == ["3 physical, 1 m", "68", "Air resistance"]


def test_ability_cap_setting_limits_purchase(ann):
    ann.override_rule("settings.ability_cap", 2)
    with pytest.raises(RuleViolation, match="capped at 2"):
        buy_traits(ann, "Comfort 3")


REQUIRED_POINTS = {"Patch": 0, "Ward": 0, "Guide": 1, "Hinder": 1, "Mend": 3, "Aegis": 3, "Renew": 5}


@given(st.sets(st.sampled_from(sorted(REQUIRED_POINTS))))
def test_skill_set_is_valid_if_any_purchase_order_is(skills):
    sheet = BUILDER.create_blank_sheet().with_rating("level", 10)
    for name in skills:
        sheet = sheet.with_rating(f"skill:{name}", 1)
    has_legal_order = any(
        all(REQUIRED_POINTS[name] <= spent for spent, name in enumerate(order)) for order in permutations(skills)
    )
    assert (not validate_sheet(BUILDER, sheet).errors) == has_legal_order


def test_template_and_random_sheets_have_no_problems():
    sheets = [BUILDER.copy_template(name) for name in BUILDER.get_templates()]
    for sheet in (*sheets, *(BUILDER.generate_random_sheet(Random(seed)) for seed in range(10))):
        assert validate_sheet(BUILDER, sheet).problems == []


@pytest.mark.parametrize(
    ("grade", "health", "actions", "reactions"), [("Ordinary", 100, 2, 2), ("Minion", 50, 2, 0), ("Boss", 300, 3, 2)]
)
def test_quick_npc_grade_determines_stats(battle, grade, health, actions, reactions):
    play = battle(f"add Ogre level=5 grade={grade}", "start")
    assert get_battle_stats(play, "Ogre") == ("24 physical, 1 m", [health, 20, 10, 25, 25, 5, 4, 4, 10, 3, 12, 0, 0])
    assert [play.get_meters("Ogre")[key] for key in ("actions", "reactions")] == [actions, reactions]
    assert "= 12" in play.run("check Ogre Sorcery", dice=[10])


def test_deleted_rows_are_reported_and_play_continues(bran):
    for key in ("gear.Sword", "classes.Vanguard", "skills.Brace", "levels.1"):
        bran.override_rule(key, None)
    messages = " ".join(problem.message for problem in bran.validate_sheet("Bran").errors)
    assert "Sword" in messages and "Brace" in messages
    assert "Lunge" in bran.run("use Lunge Thug")


def test_two_ranged_weapons_form_one_grip(bran):
    bran.override_rule("gear.Sling", {"range": 6, "power": 3})
    bran.run("buy Bran main_hand Javelin", "buy Bran off_hand Sling")
    powers = [text for label, text in bran.get_derived_stats("Bran").items() if label.startswith("Power")]
    assert powers == ["12 physical, 4 m"]


def test_award_without_amount_grants_one_level(ann):
    ann.run("lock Ann", "award")
    assert ann.validate_sheet("Ann").sheet["level"] == 2
