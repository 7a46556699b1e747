import pytest

from support.app import SIZES, matches_snapshot, run_app, split_keys
from support.play import CampaignDriver


def list_purchase_keys(trait, step_count=1):
    return ["/", *split_keys(trait), "enter", *["right"] * step_count]


async def test_keyboard_alone_builds_character_and_wins_fight():
    play = CampaignDriver("anomaly")
    async with run_app(play) as keys:
        await keys.press(
            "c", *split_keys("Mei"), "enter", *list_purchase_keys("Size"), *list_purchase_keys("Attributes as")
        )
        await keys.press(
            *list_purchase_keys("Body", 6), *list_purchase_keys("Agility", 3), *list_purchase_keys("Spirit", 3)
        )
        await keys.press("right")
        assert "Pair pts: 1 needed, but none of 12" in keys.text
        await keys.press(*list_purchase_keys("Melee", 3), "f", "f", *["down", "f"] * 4)
        await keys.press(*list_purchase_keys("Life", 0), "f", "f", *["down", "f"] * 4)
        await keys.press(
            *list_purchase_keys("Body boost", 3), *list_purchase_keys("Blades", 2), *list_purchase_keys("Parry")
        )
        await keys.press(
            *list_purchase_keys("Xeno", 3), *list_purchase_keys("Sword"), *list_purchase_keys("Heavy armor"), "l"
        )
        sheet = play.validate_sheet("Mei").sheet
        assert (sheet.is_locked, sheet.waived_problems, play.get_derived_stats("Mei")["Fight"]) == (True, {}, "+5 ▲4")

        await keys.press("escape", "escape", "3", "+", *split_keys("Bandit"), "enter", "s")
        for _ in range(20):
            if play.get_status("Bandit") == "up":
                await keys.press("a", "enter")
                await keys.press(*["enter"] * keys.is_prompt_open, "n")
        assert (play.get_status("Mei"), play.get_status("Bandit") != "up") == ("up", True)


@pytest.mark.parametrize(
    ("setup_keys", "command_keys", "expected_text"),
    [
        pytest.param([], ["n"], "Foreman's turn", id="next turn in 1"),
        pytest.param(["enter"], ["a", "3", "enter"], "attacks Raider 2", id="attack in 3"),
        pytest.param(["enter", "n"], ["a", "1", "enter", "enter"], "Ash Parry", id="attack a hero in 4"),
        pytest.param(["enter", "a", "2", "enter"], ["."], "another attack", id="again in 1"),
        pytest.param([], ["d", "2", "7", "enter"], "takes 7 damage", id="damage in 4"),
        pytest.param(["n"], ["u"], "Undone", id="undo in 1"),
        pytest.param([], ["r", *"ste", "enter"], "Ash Stealth", id="a skill in 5"),
        pytest.param([], ["B", *"rope", "tab", "tab", "2", "enter"], "rope (28 kg left)", id="bulk"),
    ],
)
async def test_key_sequence_runs_command_without_further_prompt(setup_keys, command_keys, expected_text):
    async with run_app(CampaignDriver("anomaly", demo=True), (120, 40)) as keys:
        await keys.press(*setup_keys)
        assert expected_text not in keys.text
        await keys.press(*command_keys)
        assert (expected_text in keys.text, keys.is_prompt_open) == (True, False)


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize(
    "keys",
    [
        pytest.param(["2", "tab", "down", "down"], id="builder"),
        pytest.param(["a", "3", "enter", "."], id="combat"),
        pytest.param(["a", "1", "tab", "tab"], id="gamble"),
    ],
)
def test_screen_matches_snapshot(snap_compare, size, keys):
    assert matches_snapshot(snap_compare, CampaignDriver("anomaly", demo=True), size, *keys)


@pytest.mark.parametrize("page", ["1", "3"])
async def test_game_key_bindings_are_unique(page):
    async with run_app(CampaignDriver("anomaly", demo=True)) as keys:
        await keys.press(page)
        names = [name for key in keys.app.main_screen.key_dispatcher.list_bindings() for name in key.keys.split()]
        assert "B" in names
        assert [name for name in names if names.count(name) > 1] == []
