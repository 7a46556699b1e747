"""A key that acts on the selected character never acts on a different one."""

import pytest

from support.app import run_app
from support.play import CampaignDriver
from support.seats import open_seat


@pytest.mark.parametrize(
    ("page", "key"),
    [
        *(("2", key) for key in ("right", "space", "enter", "m", "l", "r")),
        *(("1", key) for key in ("m", "r", "p", "G", "T", "$", "t", "o")),
    ],
)
async def test_key_on_another_players_character_is_refused(page, key):
    gm = CampaignDriver("randomanime", "create Bo", "create Ann", "seat Mia", "assign Ann Mia")
    mia = open_seat(gm, "Mia")
    async with run_app(mia) as driver:
        await driver.press(page, key)
        assert "Bo is not yours to play" in driver.text
        assert not driver.is_prompt_open
    assert mia.campaign.version == gm.campaign.version


async def test_right_on_own_sheet_buys():
    gm = CampaignDriver("randomanime", "create Bo", "create Ann", "seat Mia", "assign Ann Mia")
    mia = open_seat(gm, "Mia")
    async with run_app(mia) as driver:
        await driver.press("2", "]", "right")
    assert mia.campaign.get_sheet(gm.get_character("Ann")) != gm.campaign.get_sheet(gm.get_character("Ann"))
