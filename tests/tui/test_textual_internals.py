"""The input parser, the driver and the repaint shortcut, which rely on Textual's private API."""

import re
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual import events
from textual.geometry import Region

from support.app import run_app
from support.play import CampaignDriver
from support.terminal import TABLESIDE, Terminal
from tableside.tui import textual_internals
from tableside.tui.key_names import EscapePrefixedKey, get_key_name
from tableside.tui.textual_internals import InputParser

needs_pty = pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")


def parse_keys(data):
    return [
        f"esc {get_key_name(event)}" if isinstance(event, EscapePrefixedKey) else get_key_name(event)
        for event in InputParser().feed(data)
    ]


# The sequences are from https://sw.kovidgoyal.net/kitty/keyboard-protocol/
@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("\x1b[57441;2u\x1b[49;2;33u", ["!"]),
        ("\x1b[57443;3u\x1b[57442;5u\x1b[57453u", []),  # alt, ctrl, AltGr
        ("\x1b[57358;65u\x1b[57360;129u\x1b[57439u", []),  # caps lock, num lock, volume
        ("\x1b[32;2;32u\x1b[32;2u", ["space", "space"]),
        ("\x1b[127;2u\x1b[13;2u\x1b[27;65u", ["backspace", "enter", "escape"]),
        ("\x1b[9;2u\x1b[9;129u", ["shift+tab", "tab"]),
        ("\x1b[57400;129;49u\x1b[57400;129u\x1b[57414;129u", ["1", "1", "enter"]),
        ("\x1b[57413;129u\x1b[57412u\x1b[57411u\x1b[57410u\x1b[57409;129u", [*"+-*/."]),
        ("\x1b[57419u\x1b[57426u\x1b[1;129A", ["up", "delete", "up"]),
        ("\x1b[110;65;78u\x1b[110;65u\x1b[110;2u\x1b[110;66u", ["N", "N", "N", "n"]),
        ("\x1b[116;69u\x1b[116;133u", ["ctrl+t", "ctrl+t"]),
        ("\x1b[104;5u\x1b[109;5u\x1b[91;5u", ["backspace", "enter", "escape"]),
        ("\x1b[32;5u\x00", ["ctrl+space", "ctrl+space"]),
        ("\x1b[110;3u\x1b[110;4u", ["alt+n", "alt+N"]),
        ("\x1b[49:33;2u\x1b[97;1:3u", ["!"]),  # a shifted key code, then a release
        ("\x1b[0;;23665:30000u\u3000", ["山", "田", "\u3000"]),
        ("\x1b[99999999u\x1b[?62;4c\x1b[1:2Ax", ["x"]),
    ],
)
def test_parser_kitty_report_gives_canonical_keys(data, expected):
    assert parse_keys(data) == expected


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("\x1b\r", ["esc enter"]),
        ("\x1b\t", ["esc tab"]),
        ("\x1b1", ["esc 1"]),
        ("\x1bf", ["esc f"]),
        ("\x1bé", ["esc é"]),
        ("\x1bN:q\r", ["esc N", ":", "q", "enter"]),
        ("\x1b\x1b[A", ["escape", "up"]),
        ("\x1b[\r", ["escape", "[", "enter"]),
        ("\x1bO\r", ["escape", "O", "enter"]),
        ("\x1bOP\x1b[Z", ["f1", "shift+tab"]),
    ],
)
def test_parser_key_after_escape_is_reported_without_a_timeout(data, expected):
    assert parse_keys(data) == expected


@given(st.lists(st.sampled_from(["a", "\r", "\x1b", "\x1b[31m", "\x1b[201", "\x1b[200~", "山"])), st.integers(1, 20))
def test_parser_paste_in_any_chunk_size_is_one_event(parts, chunk_size):
    text, parser = "".join(parts), InputParser()
    data = f"x\x1b[200~{text}\x1b[201~y"
    chunks = [data[start : start + chunk_size] for start in range(0, len(data), chunk_size)]
    before, paste, after = [event for chunk in chunks for event in parser.feed(chunk)]
    assert (before.key, paste.text, after.key) == ("x", text, "y")


def test_parser_mouse_and_mode_reports_are_still_parsed():
    click, mode = InputParser().feed("\x1b[<0;5;3M\x1b[?2026;1$y")
    assert (type(click), click.x, click.y) == (events.MouseDown, 4, 2)
    assert type(mode).__name__ == "TerminalSupportsSynchronizedOutput"


async def test_panel_after_painting_has_no_dirty_regions():
    async with run_app(CampaignDriver("randomanime", demo=True)) as driver:
        panel = driver.app.main_screen.page.panels[0]
        panel.refresh(Region(0, 1, 5, 1))
        assert panel._dirty_regions
        panel.render_lines(panel.size.region)
        assert not panel._dirty_regions


def test_private_textual_modules_are_imported_in_one_file():
    source = Path(textual_internals.__file__)
    pattern = re.compile(r"textual\.(_|drivers)|\._dirty_regions")
    importing_paths = [path for path in source.parent.rglob("*.py") if pattern.search(path.read_text("utf-8"))]
    assert importing_paths == [source]


@needs_pty
def test_driver_requests_neither_modifier_keys_nor_mouse_motion():
    with Terminal(TABLESIDE, "demo") as terminal:
        terminal.wait_for("Kaede's turn")
        assert re.findall(rb"\x1b\[>(\d+)u", terminal.raw) == [b"1"]
        assert b"\x1b[?1000h" in terminal.raw and b"\x1b[?1003h" not in terminal.raw


@needs_pty
def test_app_with_redirected_stderr_draws_on_the_terminal(tmp_path):
    log = tmp_path / "err.log"
    with Terminal("sh", "-c", 'exec "$0" demo 2>"$1"', TABLESIDE, log) as terminal:
        terminal.wait_for("Kaede's turn")
        terminal.send("q")
        assert terminal.wait_for_exit() == 0
    assert log.read_text() == ""
