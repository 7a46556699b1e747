"""Magic Level, paths, free access and permanent PP in the builder, and casters copied from paper."""

import pytest

from support.anima import buy_traits, create_character, get_final_value
from support.play import CampaignDriver
from tableside.rules.errors import RuleError
from tableside.rules.games.anima.schema import Power
from tableside.rules.games.anima.supernatural_sheet import Slot, fill_slots


def create_wizard(*purchases):
    return create_character("Wizard", "Intelligence 10", '"The Gift" 1', *purchases)


def create_mentalist(*purchases):
    return create_character("Mentalist", '"Any Psychic Discipline" 1', '"Psychic Points" 20', *purchases)


def get_profile(driver):
    return driver.campaign.get_profile(driver.get_character("Ann"))


def test_opposed_path_costs_double_up_to_the_magic_level():
    driver = create_wizard("Fire 30", "Water 10")
    assert driver.get_spent_points("Ann")["Magic Level"] == 50
    assert driver.validate_sheet("Ann").traits["path:Fire"].annotation == ("9 spells, 6 slots")
    with pytest.raises(RuleError, match="Magic Level"):
        driver.run("buy Ann Water 12")


@pytest.mark.parametrize(
    ("purchases", "expected"),
    [
        (["Water 10", "Fire 20"], 10 + 40),
        (["Water 10", "Fire 20", "Water 0"], 20),
        (["Light 10", "Necromancy 10"], 10 + 20),
        (['"Furnace Lance" 1'], 6),
        (['"Furnace Lance" 1', "Fire 30"], 30),
        (['"Patient Sigil" 1', "Fire 12"], 12 + 4),
        (['"Patient Sigil" 1', "Fire 14"], 14),
        (['"Patient Sigil" 1', "Destruction 14"], 14 + 4),
    ],
)
def test_spent_magic_level_counts_order_single_spells_and_slots(purchases, expected):
    assert create_wizard(*purchases).get_spent_points("Ann")["Magic Level"] == expected


def test_path_gives_its_spells_up_to_its_level():
    assert [row.name for row in get_profile(create_wizard("Fire 20")).spells] == ["Hearth Wall", "Cinder Storm"]


def test_slots_are_rearranged_for_a_spell_with_a_closed_path():
    spells = [Power(name="A", level=20), Power(name="B", level=10, closed_paths=("Air",))]
    assert len(fill_slots([Slot("Fire", 2), Slot("Air", 2)], spells)) == 2


def test_optional_purchases_need_their_settings_and_have_their_prices():
    driver = create_wizard()
    with pytest.raises(RuleError):
        driver.run('buy Ann "Recovery multiples" 1')
    driver.run("rule set buys_magic_level yes", "rule set buys_zeon_recovery yes")
    buy_traits(driver, "Power 10", '"Magic Level" 60', '"Recovery multiples" 2')
    assert driver.get_spent_points("Ann")["DP"] == 60 + 2 * 25
    assert [get_final_value(driver, name) for name in ("Magic Level", "Zeon recovery")] == [110, 30]
    with pytest.raises(RuleError, match="Magic Level DP"):
        driver.run('buy Ann "Magic Level" 65')


def test_imbalance_moves_projection_by_ten_a_level():
    driver = create_wizard('"Magic Projection" 50', '"Ember Dart" 1', "Imbalance 10")
    stats = driver.get_derived_stats("Ann")
    assert (stats["Magic Proj."], stats["Shield Proj."]) == ("60", "40")
    with pytest.raises(RuleError, match="each level"):
        driver.run("buy Ann Imbalance 20")


def test_permanent_pp_add_up():
    purchases = ('"Kinetic Spike" 1', '"Bonus: Kinetic Spike" 3', '"Innate slots" 2', '"Discipline: Body" 1')
    assert get_final_value(create_mentalist(*purchases, '"Potential steps" 3'), "Free PP") == 21 - (2 + 3 + 4 + 1 + 6)


def test_level_two_power_needs_one_of_level_one():
    with pytest.raises(RuleError, match="level 1 power of Force"):
        create_mentalist('"Breaking Wave" 1')


def test_magic_advantage_needs_the_gift():
    with pytest.raises(RuleError, match="The Gift"):
        create_character("Wizard", '"Improved Innate Magic" 1')


def test_paper_sheet_takes_every_final_number():
    finals = {"Zeon": 900, "MA": 65, "Magic Projection": 150, "Defensive Projection": 110, "Magic Level": 120}
    finals |= {"Zeon recovery": 130, "Innate magic": 30, "Summon": 90, "Control": 80, "Bind": 70, "Banish": 60}
    finals |= {"Psychic Points": 12, "Free PP": 3, "Psychic potential": 90, "Psychic Projection": 95, "Innate slots": 2}
    driver = CampaignDriver("anima", "create Ann from=paper")
    buy_traits(driver, *(f'"{name}" {value}' for name, value in finals.items()))
    assert {name: get_final_value(driver, name) for name in finals} == finals
    assert (driver.get_meters("Ann")["zeon"], driver.get_meters("Ann")["pp"]) == (900, 3)
