import asyncio

import pytest

from support.app import SIZES, AppDriver, run_app, split_keys
from support.play import CampaignDriver
from support.terminal import TIMEOUT_SECONDS
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.simulation import process_pool
from tableside.saves.session.campaign_session import Session
from tableside.tui.app import TablesideApp
from tableside.tui.dialogs import forecast_dialog


@pytest.fixture(autouse=True)
def limit_run_count(monkeypatch):
    monkeypatch.setattr(forecast_dialog, "INITIAL_RUN_LIMIT", 10)
    monkeypatch.setattr(process_pool, "count_cores", lambda: 1)


def create_duel(*lines, **options):
    return CampaignDriver("randomanime", "create Ann from=Warrior", "add Orc", *lines, **options)


@pytest.mark.parametrize("size", SIZES)
def test_forecast_with_changed_count_matches_snapshot(snap_compare, size):
    async def press_keys(pilot):
        # One key at a time, because the dialog keeps the greatest height that it has had.
        for key in ("f", "right", "+", "+"):
            await AppDriver(pilot).press(key)

    app = TablesideApp(CampaignDriver("randomanime", demo=True).session)
    assert snap_compare(app, terminal_size=size, run_before=press_keys)


async def test_count_search_and_added_foe_leave_campaign_unchanged():
    play = create_duel()
    campaign, random_state = play.campaign, play.session.dice_source.random.getstate()
    async with run_app(play) as driver:
        await driver.press("f", "h", "x", "enter")
        assert "The chance needs a whole number" in driver.text
        await driver.press("backspace", *"70%", "enter")
        assert "is the most that leaves 70%" in driver.text
        await driver.press("a", *split_keys("strong"), "enter")
        assert "Strong +1" in driver.text
        await driver.press("enter")
        assert "40 runs" in driver.text
        await driver.press("escape")
        assert not driver.is_prompt_open
    assert (play.campaign, play.session.dice_source.random.getstate()) == (campaign, random_state)


async def test_forecast_stops_at_target_margin_and_sharpens_on_request(monkeypatch):
    """With every run won, the Wilson margin is 3.84 / (runs + 3.84): under 3 points from 125 runs, 1.5 from 253."""
    monkeypatch.setattr(forecast_dialog, "INITIAL_RUN_LIMIT", 1100)
    async with run_app(create_duel("effect Orc Blind modifier=-99 to='attack rolls' until=forever")) as driver:
        await driver.press("f")
        assert " 128 runs" in driver.text
        await driver.press("enter")
        assert " 256 runs" in driver.text


async def test_forecast_without_foes_offers_prepared_encounter():
    async with run_app(create_duel("prepare Cellar")) as driver:
        await driver.press("3", "f", "enter")
        assert "Forecast · Cellar" in driver.text
        assert "Party wins" in driver.text


async def test_escape_stops_workers_and_keeps_results(monkeypatch):
    monkeypatch.setattr(forecast_dialog, "INITIAL_RUN_LIMIT", 10**6)
    monkeypatch.setattr(forecast_dialog, "INITIAL_MARGIN", 0)
    monkeypatch.setattr(process_pool, "count_cores", lambda: 2)
    async with run_app(create_duel()) as driver:
        driver.app.main_screen.key_dispatcher.submit_key("f")
        # Wait past the first batch, which runs without worker processes.
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while "Party wins" not in driver.text or " 32 runs" in driver.text:
                await driver.pilot.pause(0.02)
        await driver.press("escape")
        assert "stopped" in driver.text
        assert "Party wins" in driver.text


async def test_forecast_key_is_unavailable_to_players(tmp_path):
    play = create_duel("start", path=tmp_path / "a.tableside")
    play.session = Session.open(str(play.path), AUDIENCE)
    async with run_app(play) as driver:
        await driver.press("f", "?")
        assert "orecast" not in driver.text
