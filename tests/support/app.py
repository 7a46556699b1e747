"""Runs the app under test and drives it with keys."""

from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from tableside.tui.app import TablesideApp

SIZES = [(80, 24), (120, 40)]


def split_keys(text):
    """Return the keys that type `text`."""
    return ["space" if character == " " else character for character in text]


def build_command_keys(text):
    """Return the keys that run `text` in the command bar."""
    return [":", *split_keys(text), "enter"]


class AppDriver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.key_count = 0

    async def press(self, *keys, wait_for_tasks=True):
        """Send `keys` in one burst, then wait for the odds, the file tasks and the paint."""
        self.key_count += len(keys)
        for key in keys:
            character = key if len(key) == 1 else " " if key == "space" else None
            self.app.post_message(events.Key(_character_to_key(key) if len(key) == 1 else key, character))
        await self.pilot.pause()
        main_screen = self.app.main_screen
        while main_screen.odds_worker.is_busy or (
            wait_for_tasks and main_screen.file_tasks.list_reportable_tasks(main_screen.dialog)
        ):
            await self.pilot.pause(0.005)
        await self.pilot.pause()

    @property
    def text(self):
        """The text on the screen."""
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def is_prompt_open(self):
        return self.app.main_screen.has_modal_dialog


@asynccontextmanager
async def run_app(play=None, size=(80, 24)):
    """Run the app on the campaign of the `CampaignDriver` `play`, or on the campaign list."""
    app = TablesideApp(play.session if play else None)
    async with app.run_test(size=size) as pilot:
        yield AppDriver(pilot)


def matches_snapshot(snap_compare, play, size, *keys):
    async def press_keys(pilot):
        await AppDriver(pilot).press(*keys)

    return snap_compare(TablesideApp(play.session if play else None), terminal_size=size, run_before=press_keys)
