"""Preparation takes one row of the log, and an attack one line, until they are expanded."""

import pytest

from support.app import run_app
from support.play import CampaignDriver


@pytest.mark.parametrize(
    ("lines", "summary", "detail"),
    [
        (["buy Ann Reflexes 2", "buy Ann Reflexes 3", "buy Ann Dodge 1"], "3 changes to sheets", "Reflexes"),
        (["map new 9 9", "terrain wall 2,2", "terrain door 3,3"], "3 changes to the map", "2,2"),
    ],
)
async def test_consecutive_preparation_collapses_and_expands(lines, summary, detail):
    async with run_app(CampaignDriver("randomanime", "create Ann", *lines)) as driver:
        await driver.press("4")
        assert summary in driver.text and detail not in driver.text
        await driver.press("space")
        assert summary not in driver.text and detail in driver.text


async def test_attack_is_one_line_that_expands_to_its_dice():
    play = CampaignDriver("randomanime", demo=True)
    play.run("attack b1", dice="4 5")
    async with run_app(play) as driver:
        await driver.press("4")
        assert "Kaede hits Bandit 1" in driver.text and "[4 5" not in driver.text
        await driver.press("space")
        assert "[4 5" in driver.text
