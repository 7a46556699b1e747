import pytest

from support.app import SIZES, matches_snapshot, run_app, split_keys
from support.play import CampaignDriver


def build_search_keys(trait):
    return ["/", *split_keys(trait), "enter"]


def build_entry_keys(value):
    return ["enter", *split_keys(str(value)), "enter"]


async def test_keyboard_builds_warrior_and_wins_fight():
    driver = CampaignDriver("anima")
    async with run_app(driver) as keys:
        await keys.press("c", *"Mei", "enter")
        await keys.press(*(key for score in (8, 10, 8, 9, 6, 7, 8, 8) for key in (*build_entry_keys(score), "down")))
        await keys.press(
            *build_search_keys("Class"),
            *build_entry_keys("Warrior"),
            *build_search_keys("Block"),
            *build_entry_keys(70),
            "up",
            "m",
        )
        await keys.press("right")
        assert "2 needed, but none of 300" in keys.text
        await keys.press(*build_search_keys("Wear Armor"), "m", "down", "right", "right")
        await keys.press(*build_search_keys("Main weapon"), *build_entry_keys("Long sword"))
        await keys.press(*build_search_keys("Armor"), *build_entry_keys("Chainmail"), "l")
        assert driver.validate_sheet("Mei").sheet.is_locked
        expected = {"Attack": "100", "Block": "90", "Life Points": "153", "Initiative": "50"}
        assert driver.get_derived_stats("Mei").items() >= expected.items()

        driver.run("add Bandit grade=Thug")
        await keys.press("escape", "escape", "3", "s")
        for _ in range(40):
            if driver.get_status("Bandit") != "up":
                break
            if driver.view.get_character(driver.view.active_id).pips.startswith("◆"):
                await keys.press("a", "enter")
            while keys.is_prompt_open:
                await keys.press("escape" if "has made" in keys.text else "enter")
            await keys.press("n")
        assert (driver.get_status("Mei"), driver.get_status("Bandit") != "up") == ("up", True)


async def test_turn_of_fifteen_combatants_takes_under_six_keys_each():
    """Each able combatant attacks. Heroes are asked for every defence and type their initiative rolls."""
    heroes = ["Warrior", "Technician", "Shadow", "Wizard"]
    driver = CampaignDriver("anima", *(f"create {name} from={name}" for name in heroes))
    driver.run("add Bandit x11 grade=Thug", "start")
    async with run_app(driver) as keys:
        await keys.press("3")
        keys.key_count = attack_count = 0
        for index, name in enumerate(driver.order):
            assert driver.turn == name
            if not driver.get_state(name).turn.halt_reason and not driver.get_state(name).turn.declared_attack_count:
                attack_count += 1
                await keys.press("a", str(1 + index % 4), "enter")
                while keys.is_prompt_open:
                    await keys.press("enter")
            if index == 14:
                driver.run(*(f"dice {hero} table" for hero in heroes))
            await keys.press("n")
        assert all(f"{hero} initiative" in keys.text for hero in heroes)
        await keys.press(*["5", "0", "enter"] * 4)
        assert (driver.view.round, keys.is_prompt_open) == (2, False)
        assert attack_count >= 8
        assert keys.key_count < 6 * 15


async def test_attack_and_undo_take_expected_keys():
    driver = CampaignDriver("anima", demo=True)
    driver.run("effect Nyx Inspired modifier=60")
    async with run_app(driver) as keys:
        await keys.press("n", "a", "2", "enter")
        assert (driver.turn, driver.get_state("Nyx").turn.attack_count) == ("Nyx", 1)
        await keys.press("a", "enter")
        assert driver.get_state("Nyx").turn.has_used_second_weapon
        await keys.press("u")
        assert not driver.get_state("Nyx").turn.has_used_second_weapon
        await keys.press("n", "a", "1", "enter", "enter")
        assert (driver.get_state("b1").turn.attack_count, keys.is_prompt_open) == (1, False)


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize(
    "keys",
    [
        pytest.param(["2", "tab", "tab", "down"], id="builder"),
        pytest.param(["a", "enter", "n", "a", "enter"], id="combat"),
        pytest.param(["a", "tab", "tab"], id="attack"),
    ],
)
def test_screen_matches_snapshot(snap_compare, size, keys):
    assert matches_snapshot(snap_compare, CampaignDriver("anima", demo=True), size, *keys)
