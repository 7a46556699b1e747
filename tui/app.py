"""The Textual app: it forwards input to its only screen, and owns the palette."""

import gc
import sys

from textual import events
from textual.app import App
from textual.geometry import Size

from tableside.saves.session.campaign_session import Session
from tableside.tui.key_names import EscapePrefixedKey, get_key_name
from tableside.tui.screens.main_screen import MainScreen
from tableside.tui.textual_internals import disable_overlays, hold_frames
from tableside.tui.widgets.palette import Palette
lazy from tableside.tui.hosting.rate_limits import MAX_TERMINAL_HEIGHT, MAX_TERMINAL_WIDTH


class TablesideApp(App[None], inherit_css=False):
    TITLE = "tableside"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    palette: Palette
    """Set by `MainScreen.apply_theme`."""

    def __init__(self, session: Session | None = None, is_demo: bool = False) -> None:
        super().__init__()
        self.theme = "textual-dark"
        disable_overlays(self)
        hold_frames(self)  # until `MainScreen` has its size
        self.main_screen = MainScreen(session, is_demo)

    def get_default_screen(self) -> MainScreen:
        return self.main_screen

    def refresh_css(self, animate: bool = True) -> None:
        """Do nothing: the stylesheet and Textual's theme never change, yet start-up would parse and paint again."""

    async def on_event(self, event: events.Event) -> None:
        # Bindings would send each key through several queues, where a later one can overtake it.
        if isinstance(event, events.Key):
            for key in self._resolve_keys(event):
                if key == "ctrl+q":
                    self.main_screen.confirm_leave(self.exit)
                else:
                    self.main_screen.key_dispatcher.submit_key(key)
        elif isinstance(event, events.Paste):
            self.main_screen.key_dispatcher.submit_paste(event.text)
        elif not (isinstance(event, events.Resize) and self._is_too_large(event.size)):
            await super().on_event(event)

    def _resolve_keys(self, event: events.Key) -> list[str]:
        """Return the keys for `event`. ESC plus a key is alt+key only where that is bound, else two keys."""
        key = get_key_name(event)
        if not isinstance(event, EscapePrefixedKey):
            return [key]
        return [f"alt+{key}"] if self.main_screen.key_dispatcher.is_alt_key_bound(f"alt+{key}") else ["escape", key]

    def _is_too_large(self, size: Size) -> bool:
        """A remote terminal can also report its size in-band, which the SSH server does not check."""
        return self.main_screen.is_remote and (size.width > MAX_TERMINAL_WIDTH or size.height > MAX_TERMINAL_HEIGHT)

    def on_ready(self) -> None:
        """End lazy imports. Enable garbage collection, exempting the start-up objects, which live until exit."""
        sys.set_lazy_imports("normal")
        if not gc.isenabled():
            gc.freeze()
            gc.enable()

    def on_unmount(self) -> None:
        self.main_screen.close_session()
