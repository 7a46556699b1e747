"""The advantages and disadvantages of casters, in the builder and in play."""

import pytest

from support.anima import buy_traits, create_character, format_errors, format_pick
from support.anima_casting import get_meter, list_statuses, pass_rounds, start_psychic, start_wizard
from support.errors import expect_error
from support.play import CampaignDriver
from tableside.rules.engine.entities import SHEETS, EntityChange
from tableside.rules.errors import RuleError

RESULTS = [{"potential": 40, "fatigue": 7}, {"potential": 80, "heals": 10}, {"potential": 120, "heals": 20}]


def grant_advantage(driver, name, pick=""):
    """A quick sheet has no trait for an advantage, so it is stored directly."""
    ann = driver.get_character("Ann")
    sheet = driver.campaign.get_sheet(ann)
    changed = sheet.with_rating(f"advantage:{name}", 1).with_choice(f"pick:{name} 1", pick)
    change = EntityChange(SHEETS.name, ann.id, sheet, changed)
    driver.session.campaign = driver.campaign.with_changes([change], driver.campaign.version)
    return driver


def create_wizard(*purchases):
    """Ann has INT 10, so Magic Level 50, and POW 10 with two multiples, so MA 30."""
    return create_character(
        "Wizard", "Method typed", "Intelligence 10", "Power 10", '"The Gift" 1', '"MA multiples" 2', *purchases
    )


def start_built_wizard(*purchases):
    driver = create_wizard(*purchases)
    driver.run("add Bob", "init Ann 100", "init Bob 90", "start")
    return driver


@pytest.mark.parametrize(("path", "expected"), [("Fire", 50), ("Water", 10), ("Necromancy", 10), ("Air", 30)])
def test_elemental_compatibility_changes_ma_for_a_fire_spell(path, expected):
    name = "Elemental Compatibility"
    driver = start_built_wizard(f'"{name}" 1', format_pick(name, path), "Fire 20")
    driver.run('accumulate zeon "Cinder Storm"')
    assert get_meter(driver, "accumulated_zeon") == expected


def test_elemental_compatibility_pays_within_one_turn_without_accumulating():
    name = "Elemental Compatibility"
    assert "(40 Zeon" in start_built_wizard(f'"{name}" 1', format_pick(name, "Fire"), "Fire 10").run("use Hearth")


@pytest.mark.parametrize(
    ("advantage", "pick", "expected"),
    [
        ("Elemental Compatibility", "Fire", "+ affinity to Fire 20"),
        ("Elemental Compatibility", "Water", "- affinity to Fire 20"),
        ("Vulnerable to Heat or Cold", "Heat", "- affinity to Heat 80"),
    ],
)
def test_affinity_changes_the_resistance_to_a_power(advantage, pick, expected):
    driver = start_built_wizard(f'"{advantage}" 1', format_pick(advantage, pick))
    driver.run("rule add powers Zap path=Fire type=Heat resistance=MR condition=Blind", "set Bob Zap 1", "next")
    assert expected in driver.run("use Zap Ann")


def test_half_attuned_has_five_picks_for_one_price():
    name = "Half-Attuned to the Tree"
    driver = create_wizard('"Bad Luck" 1', f'"{name}" 1', format_pick(name, "Light"), format_pick(name, "Air", 5))
    assert driver.campaign.get_profile(driver.get_character("Ann")).affinities == {
        "Light": 20,
        "Darkness": -20,
        "Air": 20,
        "Earth": -20,
    }
    assert "already has Air" in format_errors(buy_traits(driver, format_pick(name, "Air", 2)))


def test_natural_knowledge_makes_forty_levels_free():
    name = "Natural Knowledge of a Path"
    driver = create_wizard(f'"{name}" 1', format_pick(name, "Fire"), "Fire 90")
    with pytest.raises(RuleError, match="Magic Level"):
        buy_traits(driver, "Fire 92")


def test_magical_ties_bar_a_free_access_spell():
    with pytest.raises(RuleError, match="Magical Ties"):
        create_wizard('"Magical Ties" 1', "Fire 10", "Glimmer 1")


@pytest.mark.parametrize(
    ("advantage", "condition", "expected"),
    [
        ("Unspoken Casting", "No speech", 30),
        ("Unspoken Casting", "No gestures", 15),
        ("Gestureless Casting", "No gestures", 30),
        ("Oral Requirement", "No speech", 0),
        ("Require Gestures", "No speech", 15),
    ],
)
def test_gestures_and_speech_change_ma_by_advantage(advantage, condition, expected):
    driver = start_built_wizard(f'"{advantage}" 1')
    driver.run(f"effect Ann {condition}", "accumulate")
    assert get_meter(driver, "accumulated_zeon") == expected


@pytest.mark.parametrize(("zeon", "expected_fatigue"), [(100, 9), (110, 8), (210, 7)])
def test_magical_exhaustion_takes_fatigue_for_each_hundred(zeon, expected_fatigue):
    driver = grant_advantage(start_wizard(f'cost="zeon {zeon}" heals=1', "set Ann MA 300"), "Magical Exhaustion")
    driver.run("use Zap Ann")
    assert get_meter(driver, "fatigue") == expected_fatigue


def test_psychic_inclination_raises_the_result_by_one():
    name = "Psychic Inclination"
    driver = grant_advantage(start_psychic("discipline=Mind", RESULTS), name, "Mind")
    assert "difficulty 120" in driver.run("use Zap Ann", dice="21")


def test_psychic_consumption_takes_the_margin_of_failure():
    driver = grant_advantage(start_psychic("", RESULTS), "Psychic Consumption")
    driver.run("use Zap Ann", dice="5")
    assert get_meter(driver, "lp") == 153 - 15


@pytest.mark.parametrize(("level", "expected_fatigue"), [(1, 9), (3, 7)])
def test_fatigue_resistance_loses_pp_but_no_fatigue_below_level_three(level, expected_fatigue):
    driver = grant_advantage(start_psychic(f"level={level}", RESULTS), "Psychic Fatigue Resistance")
    driver.run("use Zap Ann", dice="5")
    assert (get_meter(driver, "pp"), get_meter(driver, "fatigue")) == (0, expected_fatigue)


def test_one_power_at_a_time_refuses_a_second():
    driver = grant_advantage(start_psychic("", RESULTS), "One Power at a Time")
    driver.run("use Zap Ann share=30", dice="60")
    with expect_error("no_potential_left"):
        driver.run("use Zap Ann")


def test_serious_illness_worsens_every_thirty_days():
    driver = create_character("Warrior", '"Serious Illness" 1')
    driver.run("rest 29 days")
    assert driver.list_effects("Ann") == []
    driver.run("rest 31 days")
    assert "Illness 20" in driver.run("check Ann Notice")


def test_free_pp_from_paper_fall_with_each_later_power():
    driver = CampaignDriver("anima", "create Ann from=paper")
    buy_traits(
        driver,
        "Class Mentalist",
        '"Any Psychic Discipline" 1',
        '"Psychic Points" 9',
        '"Kinetic Spike" 1',
        '"Free PP" 3',
    )
    driver.run("lock Ann", 'buy Ann "Still Air" 1')
    assert get_meter(driver, "pp") == 2
    buy_traits(driver, '"Clouded Mind" 1')
    assert get_meter(driver, "pp") == 0


def test_path_affinity_changes_no_resistance_but_mr():
    driver = grant_advantage(
        start_wizard("path=Fire resistance=PhR condition=Blind"), "Elemental Compatibility", "Fire"
    )
    driver.run("set Bob Zap 1", "next")
    assert "affinity" not in driver.run("use Zap Ann")


def test_psychic_inclination_raises_the_innate_result():
    """Potential 80 alone keeps the power at 80, so with the inclination at 120."""
    results = [{"potential": 80, "shield": 100}, {"potential": 120, "shield": 200}, {"potential": 140, "shield": 300}]
    lines = ('set Ann "Psychic potential" 80', 'set Ann "Innate slots" 1')
    driver = grant_advantage(
        start_psychic("discipline=Mind maintained=yes", results, *lines), "Psychic Inclination", "Mind"
    )
    driver.run("use Zap", dice="80")
    pass_rounds(driver)
    assert list_statuses(driver)[0][1] == "Zap: 200 points, innate"
