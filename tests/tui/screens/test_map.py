"""The map on the combat page: drawing, keys, the mouse, and what a player's screen holds."""

import pytest
from textual import events

from support.app import build_command_keys, matches_snapshot, run_app
from support.maps import create_map_fight, get_position
from support.play import CampaignDriver
from support.seats import open_seat
from support.terminal import TABLESIDE, Terminal
from tableside.tui.preferences import Preferences

FIREBOMB_LINES = ('rule add consumables Bomb steps="range 20 yards, area 1 yard, damage 3"', "give Kaede Bomb")


def create_fight(*lines, grid="square"):
    """Kaede has the turn, and a free move of 9 tiles."""
    positions = {"Kaede": "5,5", "b1": "10,5", "b2": "11,5"}
    return create_map_fight("randomanime", positions, *lines, options=f"grid={grid} scale=1")


def get_map_text(driver):
    region = driver.app.main_screen.page.query_one("#map").region
    return "\n".join(row[region.x : region.right] for row in driver.text.splitlines()[region.y : region.bottom])


def find_offset(driver, text, column_offset=0, row_offset=0):
    """Return the screen position of the middle of `text`, plus the offsets in cells."""
    y, row = next((y, row) for y, row in enumerate(driver.text.splitlines()) if text in row)
    return row.index(text) + 1 + column_offset, y + row_offset


async def click_at(driver, offset):
    await driver.pilot.click(offset=offset)
    await driver.press()


async def drag_between(driver, start, end):
    for event_type, (x, y) in ((events.MouseDown, start), (events.MouseMove, end), (events.MouseUp, end)):
        driver.app.post_message(event_type(None, x, y, 0, 0, 1, False, False, False, x, y))
    await driver.press()


@pytest.mark.parametrize("keys", [["a", "enter"], ["m", "tab", "enter", "enter"]])
async def test_target_within_one_move_is_approached_and_attacked_in_at_most_four_keys(keys):
    play = create_fight("orders foes auto")
    async with run_app(play) as driver:
        await driver.press(*keys[:-1])
        assert get_map_text(driver).count("◆") == 4 and "×b1" in driver.text
        await driver.press(keys[-1])
        assert get_position(play, "Kaede") == (9, 5) and not driver.is_prompt_open
        assert "Bandit 1" in list(play.session.create_log_reader().read_after())[-1].text
        await driver.press("u")
        assert get_position(play, "Kaede") == (5, 5)


async def test_cursor_shows_path_range_and_hit_chance_before_enter():
    play = create_fight("place b3 40,5")
    hit_chance = play.preview_line("attack b1 approach=yes").attack.hit_chance
    async with run_app(play) as driver:
        await driver.press("m", "tab")
        assert f"10,5 · Bandit 1 · 5 yards · hit {hit_chance:.0%} · enter moves and attacks" in driver.text
        await driver.press("shift+up", "shift+left", "down", "down")
        assert "5,3 · 2 yards · free" in driver.text and get_map_text(driver).count("◆") == 1
        await driver.press("enter")
        assert get_position(play, "Kaede") == (5, 3) and "•" not in get_map_text(driver)
        await driver.press("m", "tab", "tab", "tab")
        assert "Bandit 3 · 35 yards · out of range" in driver.text and "⚔b3" in driver.text
        await driver.press("enter")
        assert get_position(play, "Kaede")[0] == 5 + 7
        await driver.press("m", *["shift+right"] * 3, "up", "enter")
        assert "Refused" in driver.text and get_position(play, "Kaede")[0] == 12


@pytest.mark.parametrize(("grid", "tile_width", "shift"), [("square", 3, 0), ("hex", 4, 2)])
async def test_mouse_click_previews_then_moves_and_drag_moves(grid, tile_width, shift):
    play = create_fight(grid=grid)
    async with run_app(play) as driver:
        offset = find_offset(driver, "▶Ka", 2 * tile_width + shift, 1)
        await click_at(driver, offset)
        assert "7,6 · " in driver.text and get_position(play, "Kaede") == (5, 5)
        await click_at(driver, offset)
        assert get_position(play, "Kaede") == (7, 6)
        await drag_between(driver, find_offset(driver, "▶Ka"), find_offset(driver, "▶Ka", -tile_width))
        assert get_position(play, "Kaede") == (6, 6)


async def test_area_form_marks_victims_and_is_aimed_by_arrows_and_clicks():
    play = create_fight(*FIREBOMB_LINES)
    full_health = play.get_meters("b1")
    async with run_app(play, (120, 40)) as driver:
        await driver.press("%")
        assert "×b1×b2" in driver.text and get_map_text(driver).count("×") == 9
        await driver.press("tab", "left")
        assert "×b1⚔b2" in driver.text
        for _ in range(2):
            await click_at(driver, find_offset(driver, "b2", 3))
        assert play.get_meters("b1") == full_health != play.get_meters("b2")


async def test_click_in_attack_form_picks_target_and_second_click_sends_it():
    play = create_fight("orders foes auto")
    async with run_app(play) as driver:
        await driver.press("a")
        await click_at(driver, find_offset(driver, "⚔b2"))
        assert "Target Bandit 2" in driver.text and get_position(play, "Kaede") == (5, 5)
        await click_at(driver, find_offset(driver, "×b2"))
        assert get_position(play, "Kaede")[0] == 10


async def test_defence_form_shows_attacker_after_the_unsaved_approach():
    play = create_fight("go b1")
    async with run_app(play, (120, 40)) as driver:
        await driver.press("a", "enter")
        assert driver.is_prompt_open and "♥Ka▶b1" in driver.text
        await driver.press("escape")
        assert "▶b1⚔b2" in driver.text


async def test_editor_keys_generate_draw_label_place_and_reveal():
    play = CampaignDriver("randomanime", demo=True)
    async with run_app(play) as driver:
        await driver.press("#", "9", "tab", "6", "tab", "2", "enter")
        assert "editing" in driver.text
        play.run("place party 9,6", "place foes 9,3", "place Kaede 1,1")
        await driver.press("ctrl+a", "h", "enter", "down", "enter", "up", "l", *"Inn", "enter")
        await driver.press("right", "right", "space", "shift+down", "#", "up", "+", "left", "~", "left", "%", "r")
        battle_map = play.campaign.battle_map
        assert [row[:4] for row in battle_map.rows] == ["..#."] * 4 + ["%~+.", "..#."]
        assert battle_map.labels == {"1,1": "Inn"} and get_position(play, "Kaede") == (1, 2)
        assert set(battle_map.fog) == {"...??????"}
        await driver.press("right", "right", "enter", "d", "right", "right", "enter")
        assert play.campaign.battle_map.rows[4][2] == "/" and "3,5 to 5,5: 2 yards" in driver.text
        await driver.press("D")
        assert play.view.map is None and "Order" in driver.text and "a tile" not in driver.text


async def test_editor_exports_and_imports_map_file(tmp_path):
    play = CampaignDriver("randomanime", "map new 9 6", demo=True, path=tmp_path / "c.tableside")
    async with run_app(play) as driver:
        await driver.press("#", ">", *str(path := tmp_path / "a.map"), "enter")
        path.write_text(path.read_text().replace("\n. . .", "\n# + ~", 1))
        await driver.press("<", *str(path), "enter", "enter")
        assert play.view.map.rows[0] == "#+~......" and "████+++ ≈≈≈" in driver.text


async def test_viewport_follows_turn_and_tab_shows_card_instead():
    play = create_fight()
    async with run_app(play) as driver:
        assert "▶Ka" in driver.text and "→2" in driver.text
        await driver.press(*build_command_keys("go Captain"))
        assert "▶ca" in driver.text and "Ka" not in get_map_text(driver) and "Defence" not in driver.text
        await driver.press("tab")
        assert "▶ca" not in driver.text and "Defence" in driver.text


async def test_map_in_ascii_has_distinct_marks(monkeypatch):
    monkeypatch.setattr("tableside.tui.preferences.load_preferences", lambda: (Preferences(ascii=True), ""))
    lines = [f"terrain {kind} {x},5" for x, kind in enumerate(["wall", "door", "rough", "cover"], 13)]
    async with run_app(create_fight("place Jiro 4,5", *lines)) as driver:
        assert "+Ji*Ka .  .  .  . !b1!b2 . ###+++~~~%%%" in driver.text
        await driver.press("m", "right", "right")
        assert "*Ka * [.] o " in driver.text and driver.text.isascii()


SECRET_SETUP = ("seat Mia", "assign Kaede Mia", "hide b3", "map hide", "map reveal 1,1 8,20", *FIREBOMB_LINES)
SECRET_LINES = ("place b3 6,5", "place b1 9,4", "terrain wall 9,5 9,9", "terrain door 10,2", "label 12,3 Vault")


async def test_player_screen_is_the_same_whatever_is_hidden_or_unrevealed():
    async def collect_screens(*lines):
        async with run_app(open_seat(create_fight(*SECRET_SETUP, *lines), "Mia")) as driver:
            screens = []
            for keys in (["escape"], ["m", "right"], ["right"] * 3, ["enter"], ["tab"], ["escape", "%", "tab", "up"]):
                await driver.press(*keys)
                screens.append(driver.app.export_screenshot())
            return screens

    assert await collect_screens() == await collect_screens(*SECRET_LINES)


async def test_player_moves_only_own_token_and_has_no_editor():
    gm = create_fight(*SECRET_SETUP, "place Jiro 3,5", "end")
    mia = open_seat(gm, "Mia")
    async with run_app(mia) as driver:
        await driver.press("escape", "3", "#")
        assert "editing" not in driver.text
        await drag_between(driver, find_offset(driver, "♥Ji"), find_offset(driver, "♥Ji", 0, 1))
        await driver.press("escape", "m", "left", "left", "enter", "up", "enter")
        assert "not yours" in driver.text and get_position(mia, "Jiro") == (3, 5)
        await driver.press("escape", "escape", "m", "up", "enter")
        assert get_position(mia, "Kaede") == (5, 4)


def test_players_terminal_receives_no_byte_of_secret_tokens_or_tiles(tmp_path):
    gm = create_fight(*SECRET_SETUP, *SECRET_LINES)
    gm.session.file.save_as(str(path := tmp_path / "c.tableside"))
    with Terminal(TABLESIDE, path, "--players") as terminal:
        terminal.wait_for("▶Ka")
        terminal.send("m" + "\x1b[C" * 7 + "\x1b[A" * 2)
        terminal.wait_for("12,3 · unrevealed")
        assert not any(secret.encode() in terminal.raw for secret in ("b1", "b3", "Vault", "█", "░", "+++"))


@pytest.mark.parametrize("size", [(80, 24), (140, 42)], ids=["80x24", "140x42"])
@pytest.mark.parametrize("grid", ["hex", "square"])
def test_map_with_cursor_matches_snapshot(snap_compare, grid, size):
    lines = [f"map new 18 10 rooms grid={grid} seed=3 title=Keep", "terrain rough 3,7 4,8", "terrain cover 6,3"]
    lines += ["label 2,2 Hall", "map hide 14,1 18,10", "place party 3,4", "place foes 12,7", "place b1 7,7", "hide b3"]
    play = CampaignDriver("randomanime", *lines, "damage b1 10", demo=True)
    assert matches_snapshot(snap_compare, play, size, "m", "tab")
