"""The builder page: guided creation, typing numbers, pickers, trees and their snapshots."""

from random import Random

import pytest
from msgspec.structs import replace

from support.app import matches_snapshot, run_app
from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.errors import RuleError


def parse_keys(text):
    """Return the keys of `text`, in which a word after an apostrophe is typed letter by letter."""
    return [key for word in text.split() for key in (word[1:] if word[0] == "'" else [word])]


GUIDED_KEYS = {
    "exalted": """down enter 1
        n 4 down 5 down 2 tab 3 down 3 down 3 tab 3 down 2 down 2 enter
        n 3 down 1 down down 5 tab f 3 down down down f 3 tab tab f 3 down f 3 down f 3 tab 3 enter
        n 3 down 2 down 2 down 2 enter
        n enter enter 3 down down enter enter 3 down down enter enter
        n space down space down space down space down space down down space down space down space down space down space
        n enter 'Straight enter
        n 5 enter / 'Essence enter right / 'Willp enter right""",
    "anima": """8 down '10 down 8 down 9 down 6 down 7 down 8 down 8 enter
        n enter 'Warrior enter n enter 'Athleticism enter
        n enter 'Untiring enter right right
        n '70 down '70 down down '40 tab . m
        n enter 'Long enter""",
    "anomaly": """n 6 down 3 down 3 down 3 down 3 down 3 down down 3
        n 3 n 3
        n f f down f down f down f down f n f f down f down f down f down f
        n enter enter enter enter enter enter
        tab enter 'Univ enter enter 'Blind enter enter 'Draw enter
        tab enter enter enter enter enter enter n enter enter
        n enter 'Sword enter""",
    "late-legends": """3 down down 3 enter
        n m down m tab tab m
        n space down space down space
        n enter 2""",
    "randomanime": """n m down m down m down m
        n m down m down m down m down m down m
        n m
        n enter 'Sword enter
        n space / 'Heavy space 'Str enter space / 'Hand enter space""",
}


@pytest.mark.parametrize("game", ALL_GAMES)
async def test_following_the_steps_from_blank_spends_every_point_legally(game):
    play = CampaignDriver(game)
    async with run_app(play) as app:
        await app.press(*parse_keys(f"c 'Ann enter {GUIDED_KEYS[game]}"))
        assert "Every step is done" in app.text, play.validate_sheet("Ann").problems
        await app.press("l")
        validation = play.validate_sheet("Ann")
        assert (validation.sheet.is_locked, validation.errors, validation.sheet.waived_problems) == (True, [], {})
        assert app.key_count <= 250
    if game == "exalted":
        charms = validation.sheet.list_owned_rows("charm:", play.view.rulebook.charms)
        assert [bool(charm.page) for charm in charms] == [True] * 10


async def test_digits_on_number_cell_set_it_and_change_page_only_after_escape():
    play = CampaignDriver("anima", "create Orc from=quick")
    async with run_app(play) as app:
        await app.press(*parse_keys("2 down '105 enter"))
        assert play.get_meters("Orc")["lp"] == 105
        await app.press(*parse_keys("4 escape 4"))
        assert "─ Log" in app.text


async def test_enter_on_unknown_ranked_power_learns_it_and_digits_still_change_page():
    play = CampaignDriver("randomanime")
    async with run_app(play) as app:
        await app.press(*parse_keys("c 'Ann enter . enter"))
        assert play.validate_sheet("Ann").sheet["gimmick:Signature Weapon"] == 1
        await app.press("3")
        assert "starts the fight" in app.text


async def test_digit_after_opening_sheet_in_play_changes_page():
    async with run_app(CampaignDriver("anima", demo=True)) as app:
        await app.press("2", "3")
        assert "─ Order" in app.text


async def test_enter_in_play_rolls_trait_and_digits_set_meter():
    play = CampaignDriver("exalted", demo=True)
    async with run_app(play) as app:
        await app.press(*parse_keys("2 / 'Lore enter enter enter"))
        assert "Lore: " in app.text
        await app.press(*parse_keys("tab tab tab tab down 7 enter"))
        assert play.get_meters("Mirel")["personal"] == 7


async def test_problem_menu_moves_cursor_to_cell_that_fixes_it():
    play = CampaignDriver("anomaly", "create Ann")
    async with run_app(play) as app:
        await app.press(*parse_keys("2 p 'vital enter right"))
        assert play.validate_sheet("Ann").sheet["attribute:Willpower"] == 1


async def test_weapon_picker_shows_numbers_and_change():
    play = CampaignDriver("anima", demo=True)
    async with run_app(play) as app:
        await app.press(*parse_keys("2 / 'Main enter enter 'Dagger"))
        assert "damage  30 Thrust" in app.text
        assert "Initiative 50 → 70" in app.text  # from speed 0 to speed 20


async def test_power_added_from_tree_joins_its_group_and_gets_the_cursor():
    play = CampaignDriver("exalted", "create Ann", "buy Ann ability:Archery 1")
    async with run_app(play, (120, 40)) as app:
        await app.press(*parse_keys("2 . +"))
        assert "More fields no" in app.text and "Combo bars" not in app.text
        await app.press(*parse_keys("'Zap enter space"))
        assert play.view.rulebook.charms["Zap"].ability == "Archery"
        assert play.validate_sheet("Ann").sheet["charm:Zap"] == 1


async def test_new_character_named_with_digits_is_refused():
    play = CampaignDriver("anima")
    async with run_app(play) as app:
        await app.press(*parse_keys("c 3 right 3 enter"))
        assert ("is a number" in app.text, play.view.character_ids) == (True, [])


async def test_foe_created_on_combat_page_joins_fight():
    play = CampaignDriver("anima", demo=True)
    async with run_app(play) as app:
        await app.press(*parse_keys("c 'Orc tab 'quick enter"))
        assert "Orc" in play.order


async def test_party_page_folds_crowd_of_foes():
    async with run_app(CampaignDriver("anima", "create Ann", "add Thug x12"), (120, 40)) as app:
        await app.press("1", "home")
        assert "Thug 7" not in app.text
        await app.press("f")
        assert "Thug 7" in app.text


def test_meter_above_maximum_names_trait_that_raises_it():
    with pytest.raises(RuleError, match="raise “Levels 0”"):
        CampaignDriver("exalted", "create God from=quick", "set God health 12")


@pytest.mark.parametrize("size", [(80, 24), (140, 42)], ids=str)
@pytest.mark.parametrize("view", ["sheet", "tree"])
@pytest.mark.parametrize("game", ALL_GAMES)
def test_sheet_matches_snapshot(snap_compare, game, view, size):
    keys = {"sheet": "2 down", "tree": f"2 {',' if game == 'anima' else '.'} down"}[view]
    assert matches_snapshot(snap_compare, CampaignDriver(game, demo=True), size, *parse_keys(keys))


@pytest.mark.parametrize("game", ALL_GAMES)
async def test_random_keys_in_ascii_never_crash_and_keep_a_visible_cursor(game, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    rng, play = (
        Random(game),
        CampaignDriver(game, "create Ann", "create Bo from=paper", "create Cy from=quick", demo=True),
    )
    keys = parse_keys(
        "up down down tab tab shift+tab shift+right shift+left , . right left space enter f n p ] u 7 end"
    )
    async with run_app(play) as app:
        main_screen = app.app.main_screen
        main_screen.preferences = replace(main_screen.preferences, ascii=True)
        main_screen.apply_theme(main_screen.theme)
        await app.press("2")
        for size in ((80, 24), (200, 60)):
            await app.pilot.resize_terminal(*size)
            await app.press(*rng.choices(keys, k=30), "escape", "escape", "escape", "2", "up")
            assert app.text.isascii()
            assert ">" in "".join(app.text.splitlines()[3:-1])
