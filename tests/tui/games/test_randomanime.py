import pytest

from support.app import SIZES, matches_snapshot, run_app, split_keys
from support.play import CampaignDriver


def list_search_keys(trait):
    return ["/", *split_keys(trait), "enter"]


async def test_keyboard_alone_builds_character_and_wins_fight():
    play = CampaignDriver("randomanime")
    async with run_app(play) as app:
        await app.press("c", *split_keys("Mei"), "enter")
        await app.press(*list_search_keys("Strength"), "m", "down", "right", "right", "down", "right")
        await app.press(*list_search_keys("Melee"), "enter", "7", "enter", *list_search_keys("Dodge"), "m")
        await app.press(
            *list_search_keys("Sword"),
            "right",
            *list_search_keys("Shield"),
            "space",
            *list_search_keys("Armor"),
            "right",
        )
        await app.press(*list_search_keys("Signature"), "right", *list_search_keys("Health"), "m")
        assert play.get_spent_points("Mei") == {
            "Attribute points": 9 + 3 + 2 + 5,
            "Skill points": 9 + 9,
            "Bonus points": 6,
            "Gimmick Points": 5,
        }
        await app.press("right")
        assert "Bonus points: 1 needed, but none of 6 left" in app.text
        await app.press("l", "enter")
        assert play.validate_sheet("Mei").sheet.is_locked

        await app.press("escape", "escape", "3", "+", *split_keys("Bandit"), "enter", "s")
        for _ in range(12):
            if play.get_status("Bandit") == "up":
                await app.press("a", "enter", "n")
        assert (play.get_status("Mei"), play.get_status("Bandit") != "up") == ("up", True)
        await app.press("S", "4", "/", *split_keys("unconscious"), "enter")
        assert "Bandit falls unconscious." in app.text


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize(
    "keys",
    [
        pytest.param(["1"], id="party"),
        pytest.param(["c", *"Mei", "tab", "3", "enter", "tab", "tab", "down"], id="builder"),
        pytest.param(["a", "2", "enter", "n"], id="combat"),
        pytest.param(["a", "3", "tab"], id="attack"),
        pytest.param(["n", "n", "a", "1", "enter"], id="defence"),
        pytest.param(["a", "enter", "4"], id="log"),
    ],
)
def test_screen_matches_snapshot(snap_compare, size, keys):
    assert matches_snapshot(snap_compare, CampaignDriver("randomanime", demo=True), size, *keys)
