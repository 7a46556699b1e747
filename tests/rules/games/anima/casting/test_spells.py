"""Added effects, grades, maintenance, and a spell's Projection."""

import pytest

from support.anima_casting import get_meter, list_statuses, pass_rounds, set_row_fields, start_wizard
from support.errors import expect_error
from tableside.rules.errors import RuleError

STRONG = ("set Ann MA 200", "set Ann Intelligence 8", "rule set innate_magic no")
BLAST = 'cost="zeon 50" damage=60 added="damage 5" max_factor=10'
CURSE = 'cost="zeon 30" resistance=MR difficulty=100 modifiers="all -20" upkeep=1 upkeep_per=10'
GRADES = [
    {"name": "Base", "zeon": 50, "intelligence": 6, "damage": 10},
    {"name": "Intermediate", "zeon": 90, "intelligence": 8, "damage": 20, "note": "Leaves frost."},
    {"name": "Advanced", "zeon": 120, "intelligence": 12, "damage": 30},
]


def test_added_effects_raise_damage_up_to_the_int_limit():
    driver = start_wizard(BLAST, *STRONG)
    with pytest.raises(RuleError, match="80"):
        driver.run("use Zap Bob zeon=90")
    with pytest.raises(RuleError, match="60 or 70"):
        driver.run("use Zap Bob zeon=65")
    driver.run("use Zap Bob zeon=80")
    assert (get_meter(driver, "zeon"), get_meter(driver, "lp", "Bob")) == (335 - 80, 153 - 75)


@pytest.mark.parametrize("grade", ["90", "intermediate"])
def test_grade_is_selected_by_zeon_or_name(grade):
    driver = set_row_fields(start_wizard("", *STRONG), "Zap", grades=GRADES)
    assert "Leaves frost." in driver.run(f"use Zap Bob zeon={grade}")
    assert (get_meter(driver, "zeon"), get_meter(driver, "lp", "Bob")) == (335 - 90, 153 - 20)


def test_grade_above_int_is_refused():
    with expect_error("unmet_prerequisite", "INT 12"):
        set_row_fields(start_wizard("", *STRONG), "Zap", grades=GRADES).run("use Zap Bob zeon=120")


def test_path_spell_of_level_82_needs_gnosis():
    with expect_error("unmet_prerequisite", "Gnosis 25"):
        start_wizard(f"{BLAST} path=Fire level=82", *STRONG).run("use Zap Bob")


@pytest.mark.parametrize(("divisor", "zeon", "points", "upkeep"), [(10, 70, 500, 7), (20, 50, 300, 3)])
def test_upkeep_is_rounded_up_on_all_zeon_cast(divisor, zeon, points, upkeep):
    fields = f'cost="zeon 50" shield=300 added="shield 100" max_factor=10 upkeep=1 upkeep_per={divisor}'
    driver = start_wizard(fields, *STRONG)
    driver.run(f"use Zap zeon={zeon}")
    assert list_statuses(driver) == [("Shield", f"Zap: {points} points, {upkeep} Zeon a turn", None, 0)]
    assert f"upkeep of Zap ({upkeep} Zeon" in pass_rounds(driver)
    driver.run("clear Ann Zap")
    pass_rounds(driver)
    assert get_meter(driver, "zeon") == 335 - zeon - upkeep


def test_daily_spell_outlasts_the_fight_and_is_paid_each_day():
    driver = start_wizard('cost="zeon 30" modifiers="resistance 10" upkeep=50 daily=yes', "set Ann MA 30")
    driver.run("use Zap")
    pass_rounds(driver)
    driver.run("end", "rest day")
    assert (get_meter(driver, "zeon"), driver.list_effects("Ann")) == (335 - 30 + 30 - 50, ["Zap"])


def test_spell_cleared_from_its_victim_costs_no_further_upkeep():
    driver = start_wizard(CURSE)
    driver.run("use Zap Bob", "clear Bob Zap", dice="10")
    pass_rounds(driver)
    assert (driver.list_effects("Ann"), get_meter(driver, "zeon")) == ([], 335 - 30)


def test_resisted_spell_costs_no_upkeep():
    driver = start_wizard(CURSE)
    driver.run("use Zap Bob", dice="65")
    assert driver.list_effects("Ann") == []


@pytest.mark.parametrize(("die", "expected"), [(64, ["Zap"]), (65, [])])
def test_victim_resists_again_after_five_turns(die, expected):
    driver = start_wizard(CURSE)
    driver.run("use Zap Bob", dice="10")
    pass_rounds(driver, 5, str(die))
    assert driver.list_effects("Bob") == driver.list_effects("Ann") == expected


@pytest.mark.parametrize(("damage_type", "expected"), [("Impact", 10), ("Heat", 90 - 80 - 120), ("Energy", -80)])
def test_block_needs_a_way_to_stop_energy(damage_type, expected):
    driver = start_wizard(f'cost="zeon 30" attack=projection damage=10 type={damage_type}')
    assert f") = {expected + 50}" in driver.run("use Zap Bob defence=Block", dice="10 50")


@pytest.mark.parametrize(("dice", "expected"), [("30 50 10", ["Zap"]), ("29 50", [])])
def test_spiritual_spell_needs_ten_percent_against_a_blind_defender(dice, expected):
    # Dodge is 160 - 30 for a shot - 80 for Blind, and a margin of 30 is the first to reach 10%.
    driver = start_wizard(f"{CURSE} attack=projection", "set Bob Dodge 160")
    driver.run("use Zap Bob", dice=dice)
    assert driver.list_effects("Bob") == expected


def test_caster_sees_a_spiritual_spell():
    driver = start_wizard(f"{CURSE} attack=projection", 'set Bob "Ember Dart" 1', "set Bob Dodge 160")
    assert "(Dodge 160 - shot 30) = 180" in driver.run("use Zap Bob", dice="10 50")


@pytest.mark.parametrize(
    ("lines", "arguments", "expected"), [([], "range=touch", 140), (["effect Ann Blind"], "", 0), (["act"], "", 75)]
)
def test_projection_takes_touch_blindness_and_further_action(lines, arguments, expected):
    driver = start_wizard('cost="zeon 15" attack=projection damage=10')
    driver.run(*lines)
    assert driver.preview_line(f"use Zap Bob {arguments}").roll.modifiers.total == expected


def test_projection_must_beat_its_range():
    driver = start_wizard('cost="zeon 15" attack=projection damage=50', "set Bob Dodge -99")
    assert "does not reach" in driver.run("use Zap Bob range=800ft", dice="40")
    # The defence is at most 0 unless it opens, so nearly every total over 140 hits.
    assert driver.preview_line("use Zap Bob range=800ft").attack.hit_chance == pytest.approx(0.6, abs=0.01)


def test_map_distance_sets_the_range_difficulty():
    lines = ("map new 40 5", "place Ann 1,1", "place Bob 30,1")
    driver = start_wizard('cost="zeon 15" attack=projection damage=50', *lines)
    assert "does not reach" in driver.run("use Zap Bob", dice="20")  # 29 m needs over 120


def test_fumble_wastes_the_spell_on_every_target():
    driver = start_wizard('cost="zeon 30" attack=projection damage=50 targets=2', "add Cid init 1")
    driver.run("use Zap Bob,Cid", dice="1 10")
    assert (get_meter(driver, "zeon"), get_meter(driver, "lp", "Cid")) == (305, 153)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [('added="damage 5"', "max_factor"), ("kind=psychic upkeep=1", "upkeep"), ("maintained=yes", "maintained")],
)
def test_casting_field_without_effect_is_refused(fields, expected):
    with pytest.raises(RuleError, match=expected):
        start_wizard(fields)


def test_odds_of_a_spiritual_spell_include_its_resistance():
    """With MR 35 against 80, the faces up to 44 fail."""
    driver = start_wizard(
        'cost="zeon 30" attack=projection resistance=MR difficulty=80 condition=Blind', "set Bob MR 35"
    )
    odds = driver.preview_line("use Zap Bob").attack
    assert odds.side_effect_chances["takes effect"] == pytest.approx(0.44 * odds.hit_chance)
    assert 0.5 < odds.hit_chance < 1
