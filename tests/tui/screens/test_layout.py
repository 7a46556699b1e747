"""Truncation, panel layout and highlighting at each terminal size."""

import pytest
from textual.theme import BUILTIN_THEMES

from support.app import build_command_keys, matches_snapshot, run_app, split_keys
from support.play import ALL_GAMES, CampaignDriver
from tableside.tui.games import get_game_style
from tableside.tui.widgets.palette import Palette

SIZES = [(80, 24), (120, 40), (200, 60)]
CONDITION_LINES = ["effect b1 Prone", "effect b1 Marked", "effect b1 Frightened"]


def get_panel_rows(driver, panel_id):
    region = driver.app.main_screen.page.query_one(f"#{panel_id}").region
    return [row[region.x : region.right] for row in driver.text.splitlines()[region.y : region.bottom]]


def get_style(palette, name):
    return next(iter(palette.render_strip((("x", name),), 1))).style


def list_highlighted_rows(driver):
    """Return the rows that have the cursor's background colour."""
    cursor_colour = get_style(driver.app.palette, "cursor").bgcolor
    strips = driver.app.screen._compositor.render_strips()
    return [
        strip.text
        for strip in strips
        if any(segment.style and segment.style.bgcolor == cursor_colour for segment in strip)
    ]


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize("game", ALL_GAMES)
async def test_demo_pages_truncate_no_text(game, size):
    async with run_app(CampaignDriver(game, demo=True), size) as driver:
        for key in ("a", "escape", "1", "2", "end", "3", "4", "5"):
            await driver.press(key)
            assert "…" not in driver.text.replace("… 2 opens the sheet", "")


async def test_roster_with_spare_rows_puts_conditions_below_health_bar():
    play = CampaignDriver("randomanime", *CONDITION_LINES, demo=True)
    async with run_app(play) as driver:
        rows = get_panel_rows(driver, "roster")
        row_index = next(y for y, row in enumerate(rows) if "Bandit 1" in row)
        assert "━━━━━━━" in rows[row_index]
        assert "Prone, Marked, Frightened" in rows[row_index + 1]
        for y, name in ((row_index + 1, "Bandit 1"), (row_index + 2, play.order[play.order.index("Bandit 1") + 1])):
            await driver.pilot.click("#roster", offset=(8, y))
            assert name in get_panel_rows(driver, "card")[0]


async def test_full_roster_omits_whole_conditions():
    async with run_app(CampaignDriver("randomanime", *CONDITION_LINES, "add Rat x9 init 1", demo=True)) as driver:
        assert "25/25 Prone, …" in next(row for row in get_panel_rows(driver, "roster") if "Bandit 1" in row)


async def test_large_terminal_puts_log_beside_turn_order():
    async with run_app(CampaignDriver("anima", demo=True)) as driver:
        for size, is_beside in (((120, 40), True), ((200, 24), False), ((80, 24), False)):
            await driver.pilot.resize_terminal(*size)
            await driver.press()
            assert ("─ Log ─" in driver.text.splitlines()[1]) == is_beside


async def test_wide_log_page_shows_breakdown_of_current_entry():
    async with run_app(CampaignDriver("anima", "note First", "note Second", demo=True), (160, 48)) as driver:
        await driver.press("4")
        assert "Second" in get_panel_rows(driver, "entry")[1]
        await driver.press("up")
        assert "First" in get_panel_rows(driver, "entry")[1]


async def test_cursor_highlight_is_hidden_behind_modal_dialog():
    async with run_app(CampaignDriver("randomanime", demo=True)) as driver:
        await driver.press("a")
        assert not any("▶" in row for row in list_highlighted_rows(driver))
        await driver.press("escape")
        assert ["▶" in row for row in list_highlighted_rows(driver)] == [True]


async def test_truncated_option_hint_appears_in_divider():
    async with run_app(CampaignDriver("late-legends", demo=True)) as driver:
        await driver.press("p")
        assert "─ attacks (+2 power); if damaged, gives -1 to movement (a save negates) ─" in driver.text


async def test_breakdown_shows_end_of_truncated_note():
    async with run_app(CampaignDriver("exalted", "create Ann from=Zenith")) as driver:
        await driver.press("2", "/", *split_keys("Caste"), "enter")
        assert "y shows all" in get_panel_rows(driver, "detail")[-1]
        await driver.press("y")
        assert "yards." in driver.text


async def test_card_appears_after_first_character_is_created():
    async with run_app(CampaignDriver("anima")) as driver:
        assert driver.text.count("╭") == 1
        await driver.press(*build_command_keys("create Mei from=Warrior"), "escape", "1")
        assert "Mei · Warrior" in driver.text


def test_game_accents_in_sixteen_colours_are_distinct():
    theme = BUILTIN_THEMES["textual-dark"]
    palettes = [Palette(theme, get_game_style(game).accent, "sixteen") for game in ALL_GAMES]
    assert len({get_style(palette, "accent") for palette in palettes}) == len(ALL_GAMES)


def test_combat_page_on_wide_terminal_matches_snapshot(snap_compare):
    play = CampaignDriver("anima", *CONDITION_LINES, "attack b1", demo=True)
    assert matches_snapshot(snap_compare, play, (160, 48))
