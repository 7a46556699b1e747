"""The app at a table with seats: the welcome, chat, alerts, the journal and hosting."""

import sqlite3
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual import events

from support.app import matches_snapshot, run_app, split_keys
from support.play import CampaignDriver
from support.seats import open_seat
from tableside.tui.dialogs.text_editor import TextEditor
from tableside.tui.widgets import attention_bar
from tableside.tui.widgets.markdown_text import render_markdown
from tableside.tui.widgets.styled_text import measure_row

LETTER = (
    "# To the Captain\n\nThe duke has **fled**; see [the map](https://a.example).\n\n- gold\n- *jade*\n\n> Burn this."
)


@pytest.fixture
def gm(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "localtime", lambda _=None: time.gmtime(20 * 3600))
    lines = ("seat Mia", "seat Sam", "seat Tom", "assign Kaede Mia", "assign Jiro Sam")
    return CampaignDriver("randomanime", *lines, demo=True, path=tmp_path / "ford.tableside")


def open_player(gm, name):
    """Return a seat with its own connection to the file, so that it polls for the GM's changes."""
    player = open_seat(gm, name)
    player.session = type(gm.session).open(str(gm.path), player.session.seat)
    return player


async def poll_changes(driver):
    driver.app.main_screen._poll_changes()
    await driver.press()


def test_welcome_matches_snapshot(snap_compare, gm):
    assert matches_snapshot(snap_compare, open_seat(gm, "Tom"), (80, 24))


def test_chat_matches_snapshot(snap_compare, gm):
    gm.run("say The bridge is [b]out[/b].", "whisper to=Mia You hear a twig snap.", "ask Kaede Dodge")
    open_seat(gm, "Sam").run("say I cut the rope. " + "Then I run. " * 6)
    assert matches_snapshot(snap_compare, open_seat(gm, "Mia"), (80, 24), ";", "tab", "tab", *split_keys("Cover me"))


def test_journal_matches_snapshot(snap_compare, gm):
    gm.run("journal kind=place Ford Shallow", "journal kind=npc Duke A coward", "share Duke Mia", "share Ford")
    keys = ["enter" if key == "\n" else key for key in split_keys(LETTER)]
    assert matches_snapshot(snap_compare, gm, (80, 24), "6", "c", *"Letter", "enter", "5", *keys, "escape")


def test_hosting_matches_snapshot(snap_compare, gm):
    open_seat(gm, "Sam").run("money Jiro 50")
    gm.reopen()
    assert matches_snapshot(snap_compare, gm, (80, 24), "J", "a", *"a.example:40", "enter")


async def test_alert_rings_once_and_sets_the_title_unless_turned_off(gm, monkeypatch):
    signals = []
    monkeypatch.setattr(attention_bar, "set_window_title", lambda app, title, previous: signals.append(title))
    async with run_app(open_player(gm, "Sam")) as sam:
        sam.app.bell = lambda: signals.append("bell")
        await sam.press("5")
        for line in ("say hello", "next", "note nothing new"):
            gm.run(line)
            await poll_changes(sam)
        assert signals == ["bell", "* Your turn - tableside"]
        assert "Your turn: Jiro" in sam.text and "1 unread" in sam.text
        await sam.press("J", "4", "1", "2", "escape")
        gm.run("whisper to=Sam psst")
        await poll_changes(sam)
        assert signals[2:] == [""]
        assert "GM whispers to Sam: psst" in sam.text


@pytest.mark.parametrize(("retry_count", "is_sent"), [(0, True), (10, False)])
async def test_escape_abandons_a_locked_message_only_once_the_wait_is_displayed(gm, retry_count, is_sent):
    other = sqlite3.connect(gm.path, isolation_level=None)
    async with run_app(open_player(gm, "Mia")) as mia:
        main_screen = mia.app.main_screen
        await mia.press(";", *"hi")
        other.execute("BEGIN IMMEDIATE")
        main_screen.key_dispatcher.submit_key("enter")  # nothing is awaited, so no timer retries
        for _ in range(retry_count):
            main_screen._poll_changes()
        main_screen.key_dispatcher.submit_key("escape")
        other.close()
        await poll_changes(mia)
    assert (next(gm.session.create_log_reader().read_before()).text == "Mia says: hi") == is_sent


async def test_shared_page_raises_an_alert_until_the_journal_opens_at_it(gm):
    async with run_app(open_player(gm, "Mia")) as mia:
        await mia.press("5", ":", *split_keys("journal Aims Mine"), "enter")
        gm.run("journal Letter Flee", "share Letter Mia")
        await poll_changes(mia)
        assert "Shared with you: Letter" in mia.text
        await mia.press("6")
        assert ("Flee" in mia.text, "Shared with you" in mia.text) == (True, False)


async def test_welcome_marks_a_hero_that_another_player_took_and_keeps_its_numbers(gm):
    async with run_app(open_player(gm, "Tom")) as tom:
        gm.run("assign Sora Sam")
        await poll_changes(tom)
        await tom.press("1")
        assert all(text in tom.text for text in ("Sora is taken", "2 Play Yuna")) and "Play Sora" not in tom.text


async def test_builder_says_that_a_free_rating_waits_for_the_gm():
    gm = CampaignDriver("late-legends", "seat Mia", "assign Bran Mia", demo=True)
    async with run_app(open_seat(gm, "Mia")) as mia:
        await mia.press("x", *"Bran", "enter", "2", "/", *"level", "enter", "right")
        assert "Mia asks the GM: Level 6 for Bran." in mia.text


async def test_one_key_approves_or_denies_the_displayed_request(gm):
    open_seat(gm, "Mia").run("give Kaede Crown", "money Kaede 5")
    gm.reopen()
    async with run_app(gm) as app:
        await app.press(";", "h", "i", "enter", "escape", "ctrl+n")
        assert "Mia asks: 5 in money for Kaede" in app.text
        await app.press("ctrl+y")
    belongings = gm.view.get_belongings(gm.get_character("Kaede").id)
    assert (belongings.items.get("Crown"), belongings.money) == (None, 5)


async def test_character_copied_to_the_clipboard_can_be_pasted_and_reviewed(gm):
    gm.run("money Kaede 9000")
    async with run_app(open_seat(gm, "Mia")) as mia:
        await mia.press("1", ">", "3")
        text = mia.app.clipboard
        await mia.press("<")
        mia.app.post_message(events.Paste(text.replace('"Kaede"', '"Zed"').replace("\n", "\r")))
        await mia.press()
        assert "Mia asks the GM" in mia.text
    gm.reopen()
    async with run_app(gm) as app:
        await app.press("ctrl+y")
        assert "nothing is changed yet" in app.text and "Money: 9000" in app.text
        await app.press("enter")
    assert gm.get_character("Zed").owner_id == gm.get_character("Kaede").owner_id


async def test_draft_survives_leaving_and_a_conflicting_edit_is_reported(gm):
    open_seat(gm, "Mia").run("journal Plan First")
    async with run_app(open_player(gm, "Mia")) as mia:
        await mia.press("x", *"first", "enter", "e", *"!draft")
    open_seat(gm, "Mia").run("journal Plan Second")
    player = open_player(gm, "Mia")
    async with run_app(player) as mia:
        await mia.press("escape")
        assert "changed this page" in mia.text
        await mia.press("escape")
    assert [page.text for page in player.view.table.pages] == ["First!draft"]


@given(st.lists(st.sampled_from([*"a龍", "space", "enter", "backspace", "delete", "left", "right"]), max_size=60))
def test_text_editor_equals_a_flat_string_and_draws_every_character(keys):
    editor, before, after = TextEditor([]), "", ""
    for key in keys:
        editor.handle_key(key)
        before, after = {
            "backspace": (before[:-1], after),
            "delete": (before, after[1:]),
            "left": (before[:-1], before[-1:] + after),
            "right": (before + after[:1], after[1:]),
        }.get(key, (before + {"space": " ", "enter": "\n"}.get(key, key), after))
    rows = editor.draw_rows(6, 70)
    assert "\n".join(editor.lines) == before + after
    assert "".join(text for row in rows for text, _ in row).replace(" ", "") == "".join((before + after).split())
    assert max(map(measure_row, rows)) <= 6


def test_text_editor_moves_by_wrapped_rows():
    editor = TextEditor(["one two three", "x"])
    editor.draw_rows(9, 5)
    for key in ("up", "!", "up", "?"):
        editor.handle_key(key)
    assert editor.lines == ["on?e two t!hree", "x"]


@pytest.mark.parametrize(
    ("text", "expected_text"),
    [
        ("<b>x</b> [@click=app.quit]y[/]", "<b>x</b> [@click=app.quit]y[/]"),
        ("[map](https://a.example) ![pic](a.png)", "map (https://a.example) pic (a.png)"),
        ("a&#x202e;b", "ab"),
        ("3. a\n4. b", "3. a\n4. b"),
    ],
)
def test_markdown_renders_markup_and_links_as_text(text, expected_text):
    assert "\n".join("".join(span[0] for span in row) for row in render_markdown(text, 60)) == expected_text


@pytest.mark.parametrize(
    "text", ["*" * 3000 + "x" + "*" * 3000, ">" * 15 + "x", "- " * 8 + "x", "|a|\n|-|\n||x|\n|x|"], ids=range(4)
)
def test_markdown_with_deep_nesting_keeps_its_text(text):
    assert "x" in str(render_markdown(text, 10))


@pytest.mark.parametrize(
    "text", ["[a]: " + "x" * 999 + "\n\n" + "[a] " * 200, "|a" * 99 + "\n" + "|-" * 99 + "\nx" * 700], ids=range(2)
)
def test_markdown_output_is_proportional_to_its_text(text):
    assert sum(map(measure_row, render_markdown(text, 60))) < 2 * len(text)
