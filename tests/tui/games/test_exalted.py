import pytest

from support.app import SIZES, build_command_keys, matches_snapshot, run_app, split_keys
from support.exalted_charms import create_solars
from support.play import CampaignDriver


def build_search_keys(trait):
    return ["/", *split_keys(trait), "enter"]


async def test_keyboard_builds_solar_and_wins_fight():
    play = CampaignDriver("exalted")
    async with run_app(play) as keys:
        await keys.press("c", *split_keys("Ket"), "enter", *build_search_keys("Caste"), "right")
        await keys.press(*build_search_keys("Strength"), "m", "down", "m", "down", "right", "right")
        await keys.press(*build_search_keys("Melee"), "m", *build_search_keys("Excellent"), "space")
        await keys.press(*build_search_keys("Daiklave"), "space", *build_search_keys("Armour"), "right")
        spent = play.get_spent_points("Ket")
        assert (spent["Physical"], spent["Charms"], spent["Bonus points"]) == (8, 1, 2 * 4 + 2)
        await keys.press("l", "enter")
        assert play.validate_sheet("Ket").sheet.is_locked

        await keys.press("3", "+", *split_keys("Thug"), "enter", "s")
        for _ in range(8):
            if play.get_status("Thug") == "up":
                await keys.press(*(["a", "enter", "n"] if play.turn == "Ket" else ["n"]))
        assert (play.get_status("Ket"), play.get_status("Thug") != "up") == ("up", True)


async def test_turn_of_fifteen_combatants_takes_under_six_keys_each():
    castes = ("Dawn", "Zenith", "Twilight", "Night")
    heroes = [f"create {caste} from={caste}" for caste in castes]
    play = CampaignDriver("exalted", *heroes, "add Thug x11 grade=Weak", "init Thug* 30", "start")
    async with run_app(play) as keys:
        turns = 0
        while play.campaign.fight.round == 1:
            before, version = keys.key_count, play.campaign.version
            await keys.press("a", str(1 + turns % 4), "enter")
            if keys.is_prompt_open:
                await keys.press("enter")
            assert (keys.is_prompt_open, play.campaign.version) == (False, version + 1)
            assert keys.key_count - before <= 4
            await keys.press("n")
            turns += 1
        assert (turns, keys.key_count) == (15, 11 * 5 + 4 * 4)


async def test_hotkeys_split_attack_damage_and_check():
    play = CampaignDriver("exalted", demo=True)
    async with run_app(play) as keys:
        await keys.press("l", "3", "enter")
        assert "3 of 3 left, next at -3" in keys.text
        await keys.press("a", "1", "enter", "u", "a", "enter")
        assert play.get_state("Mirel").turn.used_actions == 1
        await keys.press("a", "enter")
        assert play.get_state("Mirel").turn.used_actions == 2
        await keys.press("d", "1", "7", "enter")
        assert "takes 7 lethal" in keys.text
        await keys.press("r", *"dod", "enter")
        assert " Dodge: " in keys.text


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize(
    "keys",
    [
        pytest.param(["c", *"Ket", "tab", "2", "enter", "tab", "down"], id="builder"),
        pytest.param(build_command_keys("attack Captain actions=3 charms=Biting motes=peripheral"), id="combat"),
        pytest.param(["a", "1", "tab", "tab", "tab"], id="attack"),
        pytest.param([*build_command_keys("go Soldier 1"), "a", "1", "enter"], id="defence"),
    ],
)
def test_screen_matches_snapshot(snap_compare, size, keys):
    assert matches_snapshot(snap_compare, CampaignDriver("exalted", demo=True), size, *keys)


async def test_hotkeys_stand_up_and_declare_full_dodge():
    play = CampaignDriver("exalted", "effect Mirel Prone", demo=True)
    async with run_app(play) as keys:
        await keys.press("^", "enter", "n", "O", "enter")
        assert "Prone" not in play.list_effects("Mirel")
        assert "full dodge: next at -0" in keys.text


async def test_known_charm_is_used_on_a_target_within_six_keys():
    play = CampaignDriver("exalted", 'set Mirel "Hungry Tiger Technique" 1', demo=True)
    async with run_app(play) as keys:
        await keys.press("p", *"hu", "tab", "2", "enter")
        assert (keys.key_count, play.get_state("Mirel").turn.charms) == (6, ("Hungry Tiger Technique",))


@pytest.mark.parametrize("last_keys", [["enter"], ["right", "enter"]])
async def test_searched_charm_is_used_without_space(last_keys):
    play = create_solars("Hungry Tiger Technique", "Excellent Strike")
    play.run("side Bob foes", "orders Bob auto", "start")
    async with run_app(play) as keys:
        await keys.press("3", "a", "right", "right", *split_keys("hun"), *last_keys)
    assert play.get_state("Ann").turn.charms == ("Hungry Tiger Technique",)
