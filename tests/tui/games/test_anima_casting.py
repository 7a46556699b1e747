"""Casters built by keys, the keys of a casting, and the caster's card."""

import pytest

from support.anima import start_hero_duel
from support.anima_casting import pass_rounds
from support.app import SIZES, matches_snapshot, run_app, split_keys
from support.play import CampaignDriver


def build_purchase_keys(trait, value):
    """Return the keys that find `trait` and enter `value`, or tick it if `value` is None."""
    entry = ["right"] if value is None else ["enter", *split_keys(str(value)), "enter"]
    return ["/", *split_keys(trait), "enter", *entry]


@pytest.mark.parametrize(
    ("purchases", "lines", "dice", "expected_text"),
    [
        (
            {"Class": "Wizard", "Intelligence": 10, "Power": 10, "The Gift": None, "MA multiples": 3, "Fire": 30},
            ["accumulate", "next", "next", "use Furnace Bob"],
            "80 10 60 10",
            "Ann uses Furnace Lance (80 Zeon",
        ),
        (
            {"Class": "Mentalist", "Willpower": 10, "Any Psychic": None, "Psychic Points": 5, "Kinetic Spike": None},
            ["concentrate Kinetic Bob", "next", "next", "use Kinetic Bob"],
            "80 10 55 60 10",
            "Ann reaches difficulty 120",
        ),
        (
            {"Class": "Summoner", "Power": 10, "Summon": 150},
            ["concentrate ritual", "next", "next", "summon Soot"],
            "80 10 50 10",
            "Soot Imp joins the fight",
        ),
    ],
    ids=["wizard", "mentalist", "summoner"],
)
async def test_caster_built_by_keys_fights_with_its_powers(purchases, lines, dice, expected_text):
    driver = CampaignDriver("anima")
    async with run_app(driver) as keys:
        await keys.press("c", *"Ann", "enter")
        for trait, value in purchases.items():
            await keys.press(*build_purchase_keys(trait, value))
        await keys.press("l")
        validation = driver.validate_sheet("Ann")
        assert (validation.sheet.is_locked, list(validation.errors)) == (True, [])
        driver.run("add Bob", "init Ann 100", "init Bob 90", "start")
        assert expected_text in driver.run(*lines, dice=dice)


async def test_known_spell_is_cast_on_a_chosen_target_within_six_keys():
    driver = start_hero_duel("Wizard", "add Cid init 1")
    async with run_app(driver) as keys:
        await keys.press("3")
        keys.key_count = 0
        await keys.press("p", "3", "2", "enter")
        assert (keys.is_prompt_open, keys.key_count) == (False, 4)
        assert "Cid MR" in keys.text
    assert driver.get_meters("Ann")["zeon"] == 385 - 40


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_caster_card_matches_snapshot(snap_compare, size):
    driver = start_hero_duel("Wizard")
    for line in ("use Hearth", "use Tailwind", "accumulate zeon Furnace zeon=120"):
        driver.run(line)
        pass_rounds(driver)
    assert matches_snapshot(snap_compare, driver, size, "3")
