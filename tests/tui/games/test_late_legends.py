import pytest

from support.app import SIZES, matches_snapshot, run_app, split_keys
from support.play import CampaignDriver


def build_search_keys(trait):
    return ["/", *split_keys(trait), "enter"]


async def test_keyboard_alone_builds_legend_and_wins_battle():
    play = CampaignDriver("late-legends")
    async with run_app(play) as keys:
        await keys.press("c", *split_keys("Bran"), "enter")
        await keys.press(*build_search_keys("Strength"), "m", *build_search_keys("Endurance"), "m")
        await keys.press(*build_search_keys("Athletics"), "m", *build_search_keys("Fortitude"), "m")
        await keys.press(*build_search_keys("Lunge"), "space", "down", "space", *build_search_keys("Pierce"), "space")
        assert "needs 3 points in Vanguard first" in keys.text
        await keys.press(*build_search_keys("Dent"), "space", *build_search_keys("Main hand"), "right")
        await keys.press(*build_search_keys("Armor"), "right", "right", "right", "l")
        assert (play.validate_sheet("Bran").sheet.is_locked, play.validate_sheet("Bran").problems) == (True, [])
        assert play.get_derived_stats("Bran")["Power"] == "21 physical, 1 m"

        await keys.press("3", "+", *split_keys("Thug"), "enter", "s")
        await keys.press("p", *split_keys("Brace"), "enter")
        assert "Common 1" in keys.text
        for _ in range(4):
            await keys.press("a", "enter", "a", "enter")
            if play.get_status("Thug") != "up":
                break
            await keys.press("n", "a", "enter")
            assert "Bran defends" in keys.text
            await keys.press("enter", "n")
        assert (play.get_status("Bran"), play.get_status("Thug")) == ("up", "down")


async def test_common_actions_complete_in_expected_keystrokes():
    play = CampaignDriver("late-legends", demo=True)
    async with run_app(play) as keys:

        async def assert_keys_complete_action(*pressed_keys):
            """Assert that `pressed_keys` add one log entry and leave no prompt open."""
            before = play.campaign.version
            await keys.press(*pressed_keys)
            assert (play.campaign.version, keys.is_prompt_open) == (before + 1, False)

        await assert_keys_complete_action("a", "2", "enter")
        await assert_keys_complete_action(".")
        assert play.get_meters("Wren")["actions"] == 0
        await assert_keys_complete_action("u")
        await assert_keys_complete_action("r", *"ath", "enter")
        for _ in range(4):
            await assert_keys_complete_action("n")
        await assert_keys_complete_action("a", "3", "enter", "enter")
        await assert_keys_complete_action(".", "enter")
        assert play.get_meters("Bran")["reactions"] == 0
        await assert_keys_complete_action("d", "5", "7", "enter")
        assert play.get_state("Raider 1").lost_health >= 7


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize(
    "keys",
    [
        pytest.param(["c", *"Mei", "tab", "2", "enter", "tab", "down"], id="builder"),
        pytest.param(["p", *"dent", "enter", "a", "enter"], id="combat"),
        pytest.param(["n", "p"], id="skills"),
        pytest.param([*"nnnn", "a", "3", "enter"], id="defence"),
    ],
)
def test_screen_matches_snapshot(snap_compare, size, keys):
    assert matches_snapshot(snap_compare, CampaignDriver("late-legends", demo=True), size, *keys)
