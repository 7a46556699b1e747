import re

import pytest

from support.app import run_app
from support.play import ALL_GAMES, CampaignDriver
from support.terminal import TABLESIDE, Terminal
from tableside.tui import preferences
from tableside.tui.games import get_game_style


def write_config(text):
    preferences.get_config_path().parent.mkdir(parents=True)
    preferences.get_config_path().write_bytes(text.encode())


async def test_custom_keys_work_and_appear_in_footer():
    write_config('\ufeff[Keys]\r\nj = "Down"\r\nf2 = "n"\r\nn = ":note hello"\r\n')
    play = CampaignDriver("randomanime", demo=True)
    async with run_app(play) as driver:
        await driver.press("f2", "n", "j", "d", "tab", "5", "enter")
        assert (play.turn, play.get_state(play.order[2]).lost_hp) == ("Jiro", 5)
        assert ("f2 next" in driver.text, "• hello" in driver.text) == (True, True)


@pytest.mark.parametrize(
    ("original_text", "expected_text"),
    [
        ("# mine\nTheme = 'nord'  # dark\n", '# mine\nTheme = "textual-light"  # dark\n'),
        ('\ufeff"theme" = "nord"\r\n', '\ufeff"theme" = "textual-light"\r\n'),
        ("ascii = true\n\n# vi\n[keys]\n", 'ascii = true\ntheme = "textual-light"\n\n# vi\n[keys]\n'),
        ("", 'theme = "textual-light"\n'),
    ],
)
async def test_theme_change_is_saved_and_preserves_other_config_text(original_text, expected_text):
    write_config(original_text)
    async with run_app(CampaignDriver("randomanime")) as driver:
        await driver.press("~", *"textual-l", "enter")
    assert preferences.get_config_path().read_bytes().decode() == expected_text


def test_save_theme_preserves_symlink(tmp_path):
    preferences.save_theme("nord")
    target_path = preferences.get_config_path().rename(tmp_path / "dotfile.toml")
    preferences.get_config_path().symlink_to(target_path)
    preferences.save_theme("dracula")
    assert (preferences.get_config_path().is_symlink(), target_path.read_text()) == (True, 'theme = "dracula"\n')


def test_invalid_setting_is_skipped_and_others_load():
    write_config("theme = 'nrod'\nascii = true\n[keys]\nj = 'dwn'\nk = 'up'\n")
    loaded, warning = preferences.load_preferences()
    assert loaded == preferences.Preferences("textual-dark", True, {"k": "up"})
    assert "nrod" in warning and "dwn" in warning


@pytest.mark.parametrize(
    ("text", "expected_warning"),
    [
        ('theme = "nrod"', "Did you mean nord"),
        ("acsii = true", "ascii"),
        ("[keys]\nj = 'dwn'", "not a key"),
        ("theme = ", "line 1"),
    ],
)
async def test_invalid_config_is_reported_and_not_modified(text, expected_warning):
    write_config(text)
    async with run_app(CampaignDriver("randomanime"), size=(200, 24)) as driver:
        assert expected_warning in driver.text
        await driver.press("~", *"textual-l", "enter")
        assert "only until you quit" in driver.text and driver.app.main_screen.theme == "textual-light"
        await driver.press("c")
        assert "New character" in driver.text
    assert preferences.get_config_path().read_text() == text


@pytest.mark.parametrize("game", ALL_GAMES)
async def test_ascii_mode_draws_only_ascii(game):
    write_config("ascii = true")
    async with run_app(CampaignDriver(game, demo=True), size=(120, 40)) as driver:
        for key in ("a", "escape", "?", "escape", "1", "2", "tab", "4", "5", "down"):
            await driver.press(key)
            assert re.findall(r"[^\x00-\x7f]", driver.text) == []


def test_game_accents_are_distinct():
    assert len({get_game_style(game).accent for game in ALL_GAMES}) == len(ALL_GAMES)


@pytest.mark.parametrize(
    ("env", "colour_pattern"),
    [({"NO_COLOR": "1"}, rb"[\[;](?:38|48|3[0-7]|4[0-7])[;m]"), ({"TERM": "xterm", "COLORTERM": ""}, rb"[\[;][34]8;")],
    ids=["NO_COLOR", "16 colours"],
)
def test_limited_terminal_receives_no_unsupported_colours(env, colour_pattern):
    with Terminal(TABLESIDE, "demo", env=env) as terminal:
        terminal.wait_for("▌▶17 ♥ Kaede")
        output = terminal.raw[terminal.raw.index(b"Ambush") :]
        assert re.findall(colour_pattern, output) == []
