"""Selecting, copying and pasting text, in fields and with the mouse."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.app import run_app, split_keys
from support.play import CampaignDriver
from tableside.tui.dialogs.line_editor import LineEditor


@pytest.mark.parametrize(
    ("keys", "text", "selected_text"),
    [
        ("shift+left shift+left", "one two", "wo"),
        ("ctrl+shift+left", "one two", "two"),
        ("home shift+end", "one two", "one two"),
        ("ctrl+shift+left X", "one X", ""),
        ("ctrl+shift+left backspace", "one ", ""),
        ("ctrl+shift+left left X", "one Xtwo", ""),
        ("home ctrl+delete", " two", ""),
        ("home ctrl+d", "ne two", ""),
        ("shift+left shift+right backspace", "one tw", ""),
    ],
)
def test_line_editor_keys_select_and_replace(keys, text, selected_text):
    editor = LineEditor("one two")
    assert all(map(editor.handle_key, keys.split()))
    assert (editor.text, editor.selected_text) == (text, selected_text)


@given(
    st.lists(
        st.sampled_from(
            ["a", "space", "left", "right", "shift+left", "ctrl+shift+right", "home", "end", "backspace", "ctrl+w"]
        )
    )
)
def test_line_editor_any_keys_render_whole_text(keys):
    editor = LineEditor("ab cd")
    for key in keys:
        editor.handle_key(key)
    row = editor.render_row(500)
    assert "".join(text for text, _ in row).rstrip() == editor.text.rstrip()
    expected = editor.selected_text or f"{editor.text} "[editor.caret]
    assert [text for text, style in row if style == "reverse"] == [expected]


async def test_form_field_cut_and_paste_moves_text():
    play = CampaignDriver("randomanime", demo=True)
    async with run_app(play) as driver:
        await driver.press("N", *split_keys("ab cd"), "ctrl+shift+left", "ctrl+x", "home", "ctrl+v", "enter")
        assert driver.app.clipboard == "cd"
        assert next(play.session.create_log_reader().read_before()).text == "cdab"


async def test_mouse_drag_then_ctrl_c_copies_text_without_border():
    play = CampaignDriver("randomanime", "note first line", "note second line")
    async with run_app(play) as driver:
        await driver.press("4")
        lines = driver.text.splitlines()
        y = next(index for index, line in enumerate(lines) if "first line" in line)
        x = lines[y].index("first")
        await driver.pilot.mouse_down(offset=(x, y))
        await driver.pilot.hover(offset=(x + 5, y + 1))
        await driver.pilot.mouse_up(offset=(x + 5, y + 1))
        await driver.press()
        assert "ctrl+c copies" in driver.text
        await driver.press("ctrl+c")
        assert driver.app.clipboard == "first line\n• second"
        assert "ctrl+c copies" not in driver.text
