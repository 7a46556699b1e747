"""The prices and limits of the technique designer."""

import pytest

from support.anima import RULEBOOK, create_character
from support.anima_ki import create_technician
from support.seats import open_seat
from tableside.rules.engine.entities import Seat
from tableside.rules.errors import RuleError
from tableside.rules.games.anima.ki.design import ChosenEffect, TechniqueDesign, list_grades
from tableside.rules.games.anima.schema import Power
from tableside.rules.powers.power_rules import get_power_rules
from tableside.rules.views.log_formatter import format_entry
from tableside.rules.views.secret_rows import get_seat_builder

EXAMPLE_9 = "effect=Attack value=50 effect2=Damage value2=25"


@pytest.mark.parametrize(
    ("fields", "expected_mk", "expected_cost"),
    [
        (EXAMPLE_9, 20, {"ki_dex": 5, "ki_str": 4}),
        (f"{EXAMPLE_9} pools=AGI agi=2", 20, {"ki_dex": 3, "ki_agi": 4, "ki_str": 4}),
        (f"{EXAMPLE_9} maintained=yes", 30, {"ki_dex": 9, "ki_str": 5}),
        ("effect=Attack value=10", 20, {"ki_dex": 2}),
        ("effect=Attack value=50 pools=AGI,WP agi=4 wp=1", 20, {"ki_agi": 6, "ki_wp": 4}),
        ("effect=Attack value=100 disadvantages=Condition condition=5", 25, {"ki_dex": 14}),
    ],
)
def test_design_prices_worked_example_9_and_variants(fields, expected_mk, expected_cost):
    driver = create_technician()
    driver.run(f"design Ann Fang {fields}")
    row = driver.campaign.rulebook.powers["Fang"]
    assert (row.mk, row.cost, driver.get_spent_points("Ann")["MK"]) == (expected_mk, expected_cost, 70 + expected_mk)


def test_form_title_follows_each_choice():
    driver = create_technician()
    pending = driver.start_action("design Ann")
    assert "20 MK · Ki DEX 2 · 1 turn" in pending.prompt.title
    pending = driver.start_action(f"design Ann {EXAMPLE_9} maintained=yes")
    assert "30 MK · Ki STR 5, DEX 9 · 5 turns · upkeep STR 1, DEX 4" in pending.prompt.title


@pytest.mark.parametrize(
    ("line", "expected_text"),
    [
        ("Fang effect=Attack value=100 effect2=Damage value2=100", "at most 50 MK, not 60"),
        ('Fang effect=Attack disadvantages="One element,Condition"', "one disadvantage"),
        ("Fang effect=Attack value=125", "125"),
        ("Fang effect=Attack level=2", "two techniques of level 1"),
        ("Fang effect=Attack value=10 pools=AGI agi=3", "AGI"),
        ('"iron breath" effect=Armor', "already"),
        ("Kempo effect=Armor", "already"),
    ],
)
def test_illegal_design_is_refused_and_stores_nothing(line, expected_text):
    driver = create_technician()
    with pytest.raises(RuleError, match=expected_text):
        driver.run(f"design Ann {line}")
    assert not driver.campaign.rulebook.ruled


def test_design_needs_ki_control_and_mk():
    with pytest.raises(RuleError, match="Ki Control"):
        create_character("Technician").run("design Ann Fang effect=Attack")
    driver = create_technician()
    driver.run(
        "design Ann A effect=Attack value=100", "design Ann B effect=Attack", "design Ann C effect=Armor level=2"
    )
    with pytest.raises(RuleError, match="only 10 of 170"):
        driver.run("design Ann D effect=Attack")


def test_player_designs_only_for_own_character():
    driver = create_technician()
    driver.run("add Bob", "seat Mia", "assign Ann Mia")
    player = open_seat(driver, "Mia")
    player.run("design Ann Fang effect=Attack")
    with pytest.raises(RuleError, match="Bob"):
        player.run("design Bob Claw effect=Attack")


def test_players_design_changes_the_rules_only_on_approval():
    driver = create_technician()
    line = "design Ann Fang effect=Attack value=50 note=Swift"
    expected_text, expected_row = driver.run(line), driver.campaign.rulebook.powers["Fang"]
    driver.run("undo", "seat Mia", "assign Ann Mia")
    player, initial_sheet = open_seat(driver, "Mia"), driver.validate_sheet("Ann").sheet
    assert "Swift" in player.run(line)
    assert "Fang" not in player.campaign.rulebook.powers and player.validate_sheet("Ann").sheet == initial_sheet
    with pytest.raises(RuleError, match="already a power"):
        player.run('design Ann "Iron Breath" effect=Attack')
    assert (driver.run("approve"), driver.campaign.rulebook.powers["Fang"]) == (expected_text, expected_row)


def test_technique_of_hidden_character_is_secret():
    driver = create_technician()
    driver.run("add Bob", "hide Bob")
    entry = driver.session.run_line("design Bob Fang effect=Attack")
    player = Seat("9", "Pat", "player")
    assert "Fang" not in format_entry(entry, player)
    assert "Fang" not in get_seat_builder(driver.campaign, player).rulebook.powers


@pytest.mark.parametrize("row", RULEBOOK.technique_effects.values(), ids=lambda row: row.name)
def test_every_grade_compiles_and_costs_no_less_than_the_previous(row):
    rules, grades = get_power_rules(create_character().campaign.game), list_grades(row, 3)
    assert not row.find_conflict(RULEBOOK)
    assert all(list(column) == sorted(column) for column in zip(*grades, strict=True))
    for grade in grades:
        steps = TechniqueDesign(3, [ChosenEffect(row, grade)], is_maintained=True).build_row("")["steps"]
        definition = rules.compile_row(RULEBOOK, Power(name="Fang", kind="technique", steps=tuple(steps)))
        assert len(row.values) == 1 or str(grade.value) in definition.format_description()
        assert definition.is_harmful == row.attacks
