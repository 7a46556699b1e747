"""Pasted and long text is saved whole, or refused and left in its field."""

import pytest
from textual import events

from support.app import run_app
from support.play import CampaignDriver

LONG_TEXT = "word " * 1199 + "final"


async def paste_text(driver, text):
    driver.app.post_message(events.Paste(text))
    await driver.press()


def get_last_entry_text(play):
    return next(play.session.create_log_reader().read_before()).text


@pytest.mark.parametrize(
    "opening_keys",
    [["N"], [":", *"note", "space"], ["x", *"memo", "enter", "tab"], ["c"]],
    ids=["note", "command bar", "memo", "name"],
)
async def test_paste_over_the_limit_is_refused_and_stays_in_the_field(opening_keys):
    play = CampaignDriver("randomanime", demo=True)
    previous_text = get_last_entry_text(play)
    async with run_app(play) as driver:
        await driver.press(*opening_keys)
        await paste_text(driver, LONG_TEXT)
        await driver.press("enter")
        assert "at most" in driver.text and "word final" in driver.text
        assert get_last_entry_text(play) == previous_text


async def test_refused_paste_after_shortening_is_saved_whole():
    play = CampaignDriver("randomanime", demo=True)
    async with run_app(play) as driver:
        await driver.press("N")
        await paste_text(driver, "x" * 3000 + " " + "y" * 2994 + " final")
        await driver.press("enter", "ctrl+left", "ctrl+w", "enter")
        assert get_last_entry_text(play) == "x" * 3000 + " final"


async def test_paste_with_line_breaks_keeps_words_and_outer_spaces():
    play = CampaignDriver("randomanime", demo=True)
    async with run_app(play) as driver:
        await driver.press("N", "a")
        await paste_text(driver, " b\r\n\r\nc\rd\x85e\tf\x07 ")
        await driver.press("g", "enter")
        assert get_last_entry_text(play) == "a b c d e f g"


async def test_huge_paste_is_refused_and_the_field_is_unchanged():
    play = CampaignDriver("randomanime", demo=True)
    async with run_app(play) as driver:
        await driver.press("N", *"kept")
        await paste_text(driver, "x" * 200_000)
        assert "Nothing was pasted" in driver.text
        await driver.press("enter")
        assert get_last_entry_text(play) == "kept"


async def test_paste_into_a_menu_filters_it():
    async with run_app(CampaignDriver("randomanime")) as driver:
        await driver.press("~")
        await paste_text(driver, "nord")
        await driver.press("enter")
        assert driver.app.main_screen.theme == "nord"
