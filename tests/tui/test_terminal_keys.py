"""Key sequences as terminals send them, and the config's key bindings."""

import sys

import pytest

from support.play import CampaignDriver
from support.terminal import TABLESIDE, Terminal
from tableside.tui import preferences

needs_pty = pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")


def write_bindings(*lines):
    preferences.get_config_path().parent.mkdir(parents=True, exist_ok=True)
    preferences.get_config_path().write_text("\n".join(["[keys]", *lines]), "utf-8")


def run_keys(play, data):
    """Send `data` to the app in one write, quit, and return the log's text."""
    with Terminal(TABLESIDE, play.path) as terminal:
        terminal.wait_for("Kaede's turn")
        terminal.send(f"{data}:note finished\r")
        terminal.wait_for("• finished")
    play.reopen()
    return "\n".join(entry.text for entry in play.session.create_log_reader().read_after())


@pytest.fixture
def play(tmp_path):
    return CampaignDriver("randomanime", demo=True, path=tmp_path / "c.tableside")


@needs_pty
def test_escape_and_next_key_in_one_read_cancel_the_dialog(play):
    log = run_keys(play, ":note oops\x1b\r\x1bNoops\x1bn:note oops\x1b3")
    assert "oops" not in log
    assert play.turn == "Jiro"


@needs_pty
def test_alt_word_keys_in_a_text_field_edit_the_text(play):
    assert "one two three" in run_keys(play, "None three four\x1b\x7f\x1bbtwo \r")


@needs_pty
def test_kitty_shift_before_force_keeps_the_refusal(play):
    log = run_keys(play, ":buy Kaede Reflexes 9\r\x1b[57441;2u\x1b[49;2;33u3Na\x1b[32;2;32ubc\x1b[127;2u\r")
    assert "Reflexes" in log and "a b\n" in log


@needs_pty
def test_configured_chords_fire_from_legacy_and_kitty_sequences(play):
    write_bindings(
        '"alt+n" = ":note alt"',
        '"shift+z" = ":note shift"',
        '"shift+ctrl+up" = ":note chord"',
        '"ctrl+space" = ":note space"',
    )
    log = run_keys(play, "\x1bn\x1b[110;3uZ\x1b[122;2;90u\x1b[1;6A\x00")
    assert log.splitlines()[-7:-1] == ["alt", "alt", "shift", "shift", "chord", "space"]
    assert play.turn == "Kaede"


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("Shift+Z", "Z"),
        ("shift+alt+n", "alt+N"),
        ("ctrl+alt+n", "alt+ctrl+n"),
        ("shift+tab", "shift+tab"),
        ("Esc", "escape"),
        (" ", "space"),
        ("+", "+"),
        ("alt++", "alt++"),
    ],
)
def test_config_key_spelling_is_normalized(spelling, expected):
    write_bindings(f'"{spelling}" = "n"')
    loaded, warning = preferences.load_preferences()
    assert (loaded.keys, warning) == ({expected: "n"}, "")


@pytest.mark.parametrize(
    "spelling",
    [
        *("ctrl+i", "ctrl+m", "ctrl+h", "ctrl+q", "ctrl+1", "ctrl+é", "ctrl+shift+n", "ctrl+tab"),
        *("shift+1", "shift+space", "shift+enter", "ctrl+enter", "alt+[", "f0", "f99", "shift+f3"),
    ],
)
def test_config_key_that_cannot_fire_is_named(spelling):
    write_bindings(f'"{spelling}" = "n"', 'j = "down"')
    loaded, warning = preferences.load_preferences()
    assert loaded.keys == {"j": "down"}
    assert f"“{spelling}”" in warning


@pytest.mark.parametrize(("line", "cause"), [('"shift+z" = "a"', "a second time"), ('n = "f2"', "has no action")])
def test_config_binding_without_effect_is_named(line, cause):
    write_bindings('Z = "n"', line)
    loaded, warning = preferences.load_preferences()
    assert loaded.keys == {"Z": "n"}
    assert cause in warning
