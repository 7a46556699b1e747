"""The effects that a harmful or disastrous fumble offers the GM."""

import pytest

from support.anima import RULEBOOK, start_duel
from support.anima_ki import get_card_stats
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.engine.entities import Seat
from tableside.rules.views.log_formatter import format_entry


@pytest.mark.parametrize(
    ("line", "dice", "expected_hint"),
    [
        ("check Ann Jump", "2 50", ""),
        ("check Ann Jump", "2 51", "A harmful fumble: “fumble Ann”"),
        ("attack Bob counter=never", "1 90", "A disastrous fumble: “fumble Ann”"),
        ("attack Bob", "10 2 60", "A harmful fumble: “fumble Bob”"),
    ],
)
def test_fumble_above_50_tells_only_the_gm(line, dice, expected_hint):
    driver = start_duel()
    driver.session.dice_source = create_random_source(faces=dice)
    entry = driver.session.run_line(line)
    log = format_entry(entry, driver.session.seat)
    assert expected_hint in log
    assert ("offers" in log) == bool(expected_hint)
    assert "offers" not in format_entry(entry, Seat("9", "Pat", "player"))


@pytest.mark.parametrize("name", RULEBOOK.fumbles)
def test_each_effect_changes_the_card(name):
    driver = start_duel()
    initial_card = get_card_stats(driver), driver.get_meters("Ann")
    driver.run(f"fumble Ann {name}")
    assert (get_card_stats(driver), driver.get_meters("Ann")) != initial_card


def test_fumble_defaults_to_the_latest_fumbler_once():
    driver = start_duel()
    driver.run("check Ann Jump", dice="2 51")
    driver.run("check Bob Jump", dice="1 90")
    assert "Bob fumbles: Stumbles" in driver.run("fumble effect=Stumbles")
    assert not driver.campaign.get_state(driver.get_character("Bob")).fumble_severity


@pytest.mark.parametrize(("dice", "expected"), [("2 51", "Stumbles"), ("1 90", "Is left exposed")])
def test_key_offers_the_effects_of_that_severity_first(dice, expected):
    driver = start_duel()
    driver.run("check Bob Jump", dice=dice)
    assert driver.press_command("fumble", "Ann").prompt.fields[0].value == expected
