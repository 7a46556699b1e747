"""Regenerates the manual's screenshots: python docs/screenshots.py"""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from tableside.rules.dice.random_source import create_random_source
from tableside.saves.session.campaign_session import Session
from tableside.tui.app import TablesideApp

TUTORIAL_HEROES = ["create Kaede from=Warrior", "create Yuna from=Mage", "buy Yuna Lore 4", "buy Yuna Stealth 1"]
TUTORIAL_FIGHT = [
    *TUTORIAL_HEROES,
    *("lock Kaede", "lock Yuna", "add Bandit x3 grade=Weak", "map new 20 12", "terrain cover 10,6"),
    *("init Yuna 30", "init Kaede 29", "start", "use Flame b1", "next"),
]
SCREENSHOTS = {
    "sheet": ("exalted", (100, 32), [], ["2"]),
    "map": ("randomanime", (100, 32), [], ["a", "down", "down", "down"]),
    "tree": ("exalted", (100, 24), [], ["2", ".", "down"]),
    "tutorial-sheet": ("randomanime", (100, 32), TUTORIAL_HEROES, ["1", "down", "2", "/", *"stealth", "enter"]),
    "tutorial-attack": ("randomanime", (100, 32), TUTORIAL_FIGHT, ["3", "a"]),
}
"""By name: the game, the terminal size, the setup lines (none for the demo) and the keys."""


async def save_screenshot(name, game, size, lines, keys):
    session = Session.create_in_memory(
        game, "Ford" if lines else "", not lines, create_random_source(1), has_map=not lines
    )
    for line in lines:
        session.run_line(line)
    app = TablesideApp(session)
    async with app.run_test(size=size) as pilot:
        await pilot.press(*keys)
        while app.main_screen.odds_worker.is_busy:
            await pilot.pause(0.05)
        await pilot.pause()
        # Remove the web fonts, so that viewing the image makes no network request.
        svg = re.sub(r"\s*@font-face \{.*?\}", "", app.export_screenshot(), flags=re.DOTALL)
    (Path(__file__).parent / "screenshots" / f"{name}.svg").write_text(svg, "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"TABLESIDE_HOME": home, "COLORTERM": "truecolor"}
        os.environ.pop("NO_COLOR", None)
        for name, arguments in SCREENSHOTS.items():
            asyncio.run(save_screenshot(name, *arguments))
