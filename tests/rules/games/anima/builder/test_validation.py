"""The limits on a sheet."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.anima import (
    BUILDER,
    LOWERED,
    RAISED,
    RULEBOOK,
    buy_traits,
    create_character,
    create_typed_warrior,
    format_errors,
    format_pick,
)
from support.play import CampaignDriver
from tableside.rules.errors import RuleViolation
from tableside.rules.games.anima.builder.random_sheet import generate_random_sheet
from tableside.rules.sheet.validation import validate_sheet


@pytest.mark.parametrize(
    ("class_name", "legal", "refused", "expected_text"),
    [
        ("Warrior", ["Block 70", "Attack 80"], "Attack 81", "2 needed, but none of 300"),
        ("Warrior", ["Block 49", "Attack 99"], "Attack 101", "differ by at most 50"),
        ("Warrior", ["Attack 75"], "Attack 76", "Attack alone: 2 needed, but none of 150"),
        ("Warrior", ["Block 40", "Dodge 35"], "Dodge 36", "Defence alone"),
        ("Warrior", ["Wear Armor 180"], "Ki STR 1", "Combat: 2 needed, but none of 360"),
        ("Wizard", ["Magic Projection 90"], "Magic Projection 91", "2 needed, but none of 180"),
        ("Wizard", ["Zeon 1800"], "Zeon 1801", "Supernatural: 1 needed, but none of 360"),
        ("Mentalist", ["Psychic Projection 90"], "Psychic Projection 91", "2 needed, but none of 180"),
        ("Warrior", ["Notice 300"], "Search 1", "DP: 2 needed, but none of 600"),
        ("Warrior", ["Strength 10"], "Strength 11", "capped at 10"),
        ("Warrior", ["Mute 1", "Sickly 1", "Deafness 1"], "Blind 1", "at most 3 disadvantages"),
        ("Warrior", ["Untiring 3"], "Good Luck 1", "CP: 1 needed, but none of 3"),
        (
            "Warrior",
            ["Strength 10", "Raised Characteristic 2", format_pick(RAISED, "STR")],
            format_pick(RAISED, "STR", 2),
            "past 11",
        ),
        ("Warrior", ["Strength 4", f"{LOWERED} 1"], format_pick(LOWERED, "STR"), "past 3"),
        ("Warrior", ["Armor Breastplate"], '"Layer 2" "Full plate"', "one hard"),
        ("Warrior", ["Armor Padded", '"Layer 2" Padded'], '"Layer 3" Chainmail', "two soft"),
        ("Wizard", [], "Ember Dart 1", "needs The Gift"),
        ("Wizard", [], "Iron Breath 1", "MK: 15"),
        ("Warrior", ["Any Psychic Discipline 1"], "Unseen Fist 1", "Psychic Points: 2"),
        (
            "Mentalist",
            ["One Psychic Discipline 1", "Psychic Points 5", "Unseen Fist 1"],
            "Creeping Dread 1",
            "only one discipline",
        ),
    ],
)
def test_purchase_past_limit_is_refused(class_name, legal, refused, expected_text):
    driver = create_character(class_name, *legal)
    with pytest.raises(RuleViolation, match=expected_text):
        buy_traits(driver, refused)


def test_raising_mental_characteristic_past_13_is_refused():
    driver = create_typed_warrior("Power 12", '"Raised Characteristic" 2', '"Raised Characteristic 1" POW')
    with pytest.raises(RuleViolation, match="past 13"):
        driver.run('buy Ann "Raised Characteristic 2" POW')


@pytest.mark.parametrize(("first", "second"), [("Attack", "Block"), ("Dodge", "Attack")])
def test_attack_gap_allows_raising_lower_ability(first, second):
    driver = create_character("Warrior", f"{first} 75", f"{second} +1")
    assert f"{second} needs 24 more" in format_errors(driver)
    for line in ("lock Ann", f"buy Ann {first} +1"):
        with pytest.raises(RuleViolation, match="differ by at most 50"):
            driver.run(line)
    assert format_errors(buy_traits(driver, *[f"{second} +1"] * 24)) == ""


def test_attack_gap_reversed_past_limit_is_refused():
    driver = create_character("Warrior", "Level 10", "Attack 150", "Block 1")
    with pytest.raises(RuleViolation, match="Attack needs 1 more"):
        buy_traits(driver, "Block 201")


def test_buy_max_finds_narrow_legal_range():
    """280 DP remain for Block, and fewer than 137 points exceed the attack gap."""
    driver = create_character("Warrior", "Level 10", "Attack 187", "Notice 423", "Block max")
    assert (driver.validate_sheet("Ann").sheet["ability:Block"], format_errors(driver)) == (140, "")


def test_buy_max_reaches_highest_legal_rating():
    driver = create_character("Warrior", "Attack max", "Block max", "Wear Armor max")
    assert driver.validate_sheet("Ann").sheet.get_ratings_by_prefix("ability:") == {
        "Attack": 75,
        "Block": 75,
        "Wear Armor": 30,
    }


def test_paper_sheet_attack_gap_uses_implied_points():
    """DEX 10 and five levels give 40 of each: 100 and 50 were bought."""
    driver = CampaignDriver("anima", "create Ann from=paper")
    buy_traits(driver, "Class Warrior", "Level 5", "Dexterity 10", "Attack 140", "Block 89")
    assert "Block needs 1 more" in format_errors(driver)
    assert format_errors(buy_traits(driver, "Block 90")) == ""
    driver.run("lock Ann", "award 200")
    with pytest.raises(RuleViolation, match="differ by at most 50"):
        buy_traits(driver, "Attack 1")
    assert format_errors(buy_traits(driver, "Block 10", "Attack 10")) == ""


def test_trait_with_removed_prerequisite_is_reported_and_retained():
    driver = create_character("Wizard", "The Gift 1", "Ember Dart 1", "Level 2", '"Characteristic 2" POW')
    buy_traits(driver, "The Gift 0", "Level 1")
    assert "Ember Dart needs The Gift" in format_errors(driver)
    assert "Level 2 gives no characteristic point" in format_errors(driver)


@pytest.mark.parametrize("level", [1, 10, 20])
def test_random_sheet_of_each_class_is_valid(level):
    assert len(RULEBOOK.classes) == 20
    for class_name in RULEBOOK.classes:
        validation = validate_sheet(
            BUILDER,
            generate_random_sheet(RULEBOOK, BUILDER.create_blank_sheet(), Random(class_name), class_name, level),
        )
        assert validation.errors == [], class_name
        (points,) = (budget for budget in validation.budgets if budget.name == "DP")
        assert 500 + 100 * level == points.total < points.spent + 5


@settings(max_examples=40)
@given(st.data(), st.sampled_from(["Warrior", "Wizard", "Shadow"]))
def test_arbitrary_sheet_validates_with_consistent_breakdowns(data, name):
    sheet = BUILDER.copy_template(name)
    for _ in range(6):
        trait = data.draw(st.sampled_from(list(validate_sheet(BUILDER, sheet).traits.values())))
        if trait.kind == "rating":
            edited = sheet.with_rating(trait.key, data.draw(st.integers(-9, 9999)))
        else:
            edited = sheet.with_choice(trait.key, data.draw(st.sampled_from([*trait.options, "?"])))
        sheet = BUILDER.reconcile_edit(sheet, edited)
    for value in BUILDER.list_derived_stats(sheet):
        assert not value.breakdown.parts or not value.text.isdigit() or int(value.text) == value.breakdown.total
