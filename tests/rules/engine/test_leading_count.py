"""A bare number before the name of an item or an NPC is refused, with the corrected line."""

import pytest

from support.errors import expect_error
from support.play import CampaignDriver


@pytest.fixture
def driver():
    return CampaignDriver("randomanime", "create Kaede", 'create "Old Tom"', "give Kaede Rope x5")


def get_items(driver):
    return driver.view.get_belongings(driver.get_character("Kaede").id).items


@pytest.mark.parametrize(
    ("line", "expected_line"),
    [
        ("give Kaede 3 Rope", "give Kaede Rope x3"),
        ("give Kaede 3 x Rope", "give Kaede Rope x3"),
        ('give Kaede 12 "Silk rope"', 'give Kaede "Silk rope" x12'),
        ("force give Old Tom 3 Rope from=Kaede", "force give Old Tom Rope x3 from=Kaede"),
        ("take Kaede 3 Rope", "take Kaede Rope x3"),
        ("add 3 bandits", "add bandits x3"),
        ("add 3 cave trolls init 12 hidden=yes", "add cave trolls x3 init 12 hidden=yes"),
        ("give Kaede 10 foot pole x2", 'give Kaede "10 foot pole" x2'),
    ],
)
def test_leading_number_is_refused_with_a_line_that_runs(driver, line, expected_line):
    version = driver.campaign.version
    with expect_error("leading_count", expected_line):
        driver.run(line)
    assert driver.campaign.version == version
    driver.run(expected_line)
    assert driver.campaign.version == version + 1


def test_quoted_or_existing_item_keeps_its_leading_number(driver):
    driver.run('give Kaede "10 foot pole"', "give Kaede 10 Foot Pole x3", "take Kaede 10 foot")
    assert get_items(driver) == {"Rope": 5, "10 foot pole": 3}


def test_existing_npc_or_bestiary_row_keeps_its_leading_number(driver):
    driver.run('add "7 Sins" x2', "add 7 Sins", 'keep Kaede name="9 Tails"', "add 9 Tails")
    names = [character.name for character in driver.campaign.list_participants()]
    assert sorted(names) == ["7 Sins 1", "7 Sins 2", "7 Sins 3", "9 Tails"]


@pytest.mark.parametrize("name", ["Room key 3", "9mm rounds", "42"])
def test_other_numbers_are_part_of_the_name(driver, name):
    driver.run(f"give Kaede {name}")
    assert get_items(driver) == {"Rope": 5, name: 1}
