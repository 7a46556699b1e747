"""The command palette and the help."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.app import run_app, split_keys
from support.play import CampaignDriver
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.saves.session.campaign_session import Session
from tableside.tui.dialogs.command_palette import compile_subsequence, rank_match


def rank_name(query, name, hint=""):
    return rank_match(query, compile_subsequence(query), name, hint)


def list_match_names(driver):
    return [entry.name for entry in driver.app.main_screen.dialog.matches]


def test_rank_match_orders_exact_prefix_word_initials_substring_hint_and_letters():
    names_and_hints = [
        ("es",),
        ("essence",),
        ("an essay",),
        ("excellent strike",),
        ("rest",),
        ("x", "escape"),
        ("elsa",),
    ]
    ranks = [rank_name("es", *each) for each in names_and_hints]
    assert ranks == sorted(set(ranks))


@given(st.text("ab]^\\-", min_size=1, max_size=4), st.text("ab]^\\- ", max_size=8))
def test_rank_match_accepts_exactly_the_subsequences(query, name):
    letters = iter(name)
    assert (rank_name(query, name) is not None) == all(letter in letters for letter in query)


async def test_palette_typed_ahead_runs_command_and_lists_it_first_next_time():
    play = CampaignDriver("randomanime", demo=True)
    async with run_app(play) as driver:
        await driver.press("ctrl+p", *"titl", "enter", *"Dusk", "enter")
        assert "Dusk" in driver.text
        await driver.press("x")
        assert list_match_names(driver)[:2] == ["title", "attack"]


async def test_palette_opens_character_power_and_rule():
    async with run_app(CampaignDriver("exalted", demo=True)) as driver:
        await driver.press("x", *"oshan", "enter")
        assert "Oshan · Zenith" in driver.text
        await driver.press("x", *split_keys("bronze hide"), "enter")
        assert "Power Bronze Hide" in driver.text
        await driver.press("escape", "x", *"frogcr", "enter")
        assert "▌Frog Crotch" in driver.text


async def test_palette_for_spectator_omits_hidden_characters_and_bestiary(tmp_path):
    play = CampaignDriver("randomanime", "add Wraith hidden=yes", demo=True, path=tmp_path / "c.tableside")
    play.session = Session.open(str(play.path), AUDIENCE)
    async with run_app(play) as driver:
        await driver.press("x")
        names = set(list_match_names(driver))
    assert "Kaede" in names
    assert not names & {"Wraith", "Hill Ogre", "attack"}


async def test_help_search_finds_keys_and_marks_and_returns_to_form():
    async with run_app(CampaignDriver("late-legends", demo=True)) as driver:
        await driver.press("f1", *"reaction")
        assert "Reactions left and spent" in driver.text
        assert "Pass the turn" not in driver.text
        await driver.press("escape", "N", *"half", "f1")
        assert "Text fields" in driver.text
        await driver.press("escape", *"way", "enter")
        assert "• halfway" in driver.text


async def test_j_and_k_move_cursor_unless_page_binds_them():
    async with run_app(CampaignDriver("randomanime", demo=True)) as driver:
        await driver.press("j", "j", "k")
        assert "♥ Jiro ·" in driver.text
        await driver.press("1", "j")
        assert "♥ Jiro ·" in driver.text


@pytest.mark.parametrize("is_remote", [False, True])
async def test_ctrl_z_suspends_only_local_seat(is_remote, monkeypatch):
    play, calls = CampaignDriver("randomanime"), []
    play.session.is_remote = is_remote
    async with run_app(play) as driver:
        monkeypatch.setattr(driver.app, "action_suspend_process", lambda: calls.append(None))
        await driver.press("ctrl+z", "N", "ctrl+z")
    assert len(calls) == (0 if is_remote else 2)
