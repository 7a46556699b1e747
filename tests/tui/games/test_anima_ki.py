"""The technique designer and a Ki user's card."""

import pytest

from support.anima_ki import create_technician, start_fight
from support.app import SIZES, matches_snapshot, run_app, split_keys
from support.play import CampaignDriver

DESIGNER_KEYS = [
    *(":", *"design", "enter", "tab", *split_keys("Sky Fang")),
    *("tab", "tab", "tab", "4"),  # Attack +50
    *("tab", "4", "2"),  # Damage +25
]


async def test_technique_designed_by_keys_is_usable_at_once():
    driver = start_fight(create_technician('"Accumulation DEX" 3', '"Accumulation STR" 3'))
    async with run_app(driver) as keys:
        await keys.press("3", *DESIGNER_KEYS)
        assert "20 MK · Ki STR 4, DEX 5 · 1 turn" in keys.text
        await keys.press("enter", "p", "enter")
    assert (driver.get_meters("Ann")["ki_str"], driver.get_meters("Ann")["ki_dex"]) == (4, 5)


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_designer_over_accumulating_card_matches_snapshot(snap_compare, size):
    driver = start_fight(create_technician(), "design Ann Rend effect=Damage value=50")
    driver.run("accumulate ki")
    assert matches_snapshot(snap_compare, driver, size, "3", *DESIGNER_KEYS)


def build_purchase_keys(trait, value=None):
    """Return the keys that find `trait`, and then enter `value` or else buy one step."""
    return [
        "/",
        *split_keys(trait),
        "enter",
        *(["right"] if value is None else ["enter", *split_keys(str(value)), "enter"]),
    ]


@pytest.mark.parametrize(
    ("class_name", "powers", "lines", "expected_text"),
    [
        (
            "Technician",
            ["Martial Mastery", "Use of Ki", "Ki Control", "Willow Step"],
            ["set Ann accumulated_ki_agi 5", "next", "attack Ann technique=Willow"],
            "Willow Step 50",
        ),
        ("Tao", ["Shotokan", "Taekwondo"], ["attack Bob with=Kick"], "Shotokan 10 - kick 20"),
    ],
)
async def test_character_built_by_keys_fights_with_its_powers(class_name, powers, lines, expected_text):
    driver = CampaignDriver("anima")
    async with run_app(driver) as keys:
        await keys.press("c", *"Ann", "enter")
        for trait, value in {"Dexterity": 10, "Agility": 10, "Class": class_name, "Dodge": 70, "Attack": 70}.items():
            await keys.press(*build_purchase_keys(trait, value))
        await keys.press(*(key for name in powers for key in build_purchase_keys(name)), "l")
        validation = driver.validate_sheet("Ann")
        assert (validation.sheet.is_locked, validation.errors) == (True, [])
        assert expected_text in start_fight(driver).run(*lines)
