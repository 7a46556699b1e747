"""The combat page's order, card and log, and the dialogs over it."""

import re

import pytest

from support.app import matches_snapshot, run_app
from support.play import CampaignDriver
from tableside.rules.games import GAME_TITLES
from tableside.tui.games import get_game_style
from tableside.tui.preferences import get_config_path
from tableside.tui.widgets.card_stats import render_stats

SIZES = pytest.mark.parametrize("size", [(80, 24), (140, 42)], ids=["80x24", "140x42"])


def start_fight_with_attack(game):
    play = CampaignDriver(game, demo=True)
    target = play.view.get_name(next(filter(play.view.is_foe, play.view.order)))
    play.run(f'attack "{target}"')
    return play


@SIZES
@pytest.mark.parametrize("game", GAME_TITLES)
def test_combat_page_matches_snapshot(snap_compare, game, size):
    assert matches_snapshot(snap_compare, start_fight_with_attack(game), size)


@SIZES
@pytest.mark.parametrize("keys", [("x", "s", "t"), ("?",), ("a", "ctrl+t", "4")], ids=["palette", "help", "dice"])
def test_dialog_matches_snapshot(snap_compare, keys, size):
    assert matches_snapshot(snap_compare, CampaignDriver("randomanime", demo=True), size, *keys)


@pytest.mark.parametrize("game", GAME_TITLES)
def test_card_stats_have_no_unexplained_abbreviation(game):
    view = CampaignDriver(game, demo=True).view
    for character_id in view.order:
        rows = render_stats(view.list_card_stats(character_id), get_game_style(game), 200)
        text = "\n".join("".join(text for text, _ in row) for row in rows)
        assert "amage" in text
        assert re.findall(r"\b(?:[A-Z]+|PhR|PsR|Proj)\b|\d[A-Z]", text) == []


async def test_ascii_mode_marks_sides_and_draws_only_ascii():
    get_config_path().parent.mkdir(parents=True, exist_ok=True)
    get_config_path().write_text("ascii = true")
    async with run_app(start_fight_with_attack("late-legends"), (140, 42)) as driver:
        assert "+ Wren" in driver.text and "! Raider 1" in driver.text
        for keys in (["enter"], ["x"], ["escape", "?"], ["end"], ["escape", "a"]):
            await driver.press(*keys)
            assert {character for character in driver.text if not character.isascii()} == set()


async def test_attack_expands_to_its_dice_on_combat_and_log_pages():
    async with run_app(start_fight_with_attack("randomanime")) as driver:
        for page_key, toggle_key in (("3", "enter"), ("4", "space")):
            await driver.press(page_key)
            assert "Kaede Sword: 2d6" not in driver.text
            await driver.press(toggle_key)
            assert "Kaede Sword: 2d6" in driver.text


async def test_log_page_folds_run_of_purchases_and_keeps_neighbours():
    lines = ["create Ann", *["buy Ann Strength +1"] * 3, "note done"]
    async with run_app(CampaignDriver("randomanime", *lines)) as driver:
        await driver.press("4")
        assert (driver.text.count("Strength"), "3 changes" in driver.text, "done" in driver.text) == (1, True, True)
        await driver.press("up", "space")
        assert (driver.text.count("Strength"), "done" in driver.text) == (3, True)
        await driver.press("space")
        assert driver.text.count("Strength") == 1
