"""The header, with the page tabs, and the footer, with the keys. Both can be clicked."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tableside.rules.engine.clock import format_clock
from tableside.rules.engine.default_seats import GM
from tableside.rules.games import GAME_TITLES
from tableside.rules.text import sanitize_text
from tableside.tui.key_bindings import render_footer
from tableside.tui.screens.page_router import get_pages_by_key
from tableside.tui.widgets.panel import Panel
from tableside.tui.widgets.styled_text import StyledRow, fit_row, highlight_keys, measure_row

if TYPE_CHECKING:
    from tableside.tui.screens.main_screen import MainScreen

_MIN_PADDED_WIDTH = 100
"""A narrower header has one space between tabs, to leave room for the title."""


class _KeyBar(Panel):
    """One row of segments, each of which submits a key when it is clicked."""

    ALLOW_SELECT = False

    def __init__(self, main_screen: MainScreen, id: str) -> None:
        super().__init__(id=id, framed=False)
        self._main_screen = main_screen
        self._click_targets: list[tuple[int, str]] = []
        self.click_handler = self._handle_click

    def _render_segments(self, segments: Sequence[tuple[str, StyledRow]]) -> list[StyledRow]:
        row: StyledRow = ()
        self._click_targets = []
        for key, segment in segments:
            row += segment
            self._click_targets.append((measure_row(row), key))
        return [row]

    def _handle_click(self, x: int, y: int) -> None:
        if key := next((key for end, key in self._click_targets if x < end), ""):
            self._main_screen.key_dispatcher.submit_key(key)


def _render_tab(label: str, is_current: bool, screen_width: int) -> StyledRow:
    style = "accent bold reverse" if is_current else "dim"
    return ((f" {label} ", style),) if screen_width >= _MIN_PADDED_WIDTH else ((" ", ""), (label, style))


class HeaderBar(_KeyBar):
    def __init__(self, main_screen: MainScreen) -> None:
        super().__init__(main_screen, "header")
        self.task_description = ""
        """The description of the file task that is displayed."""

    def _handle_click(self, x: int, y: int) -> None:
        if not self._main_screen.has_modal_dialog:  # which would take a tab's digit as text
            super()._handle_click(x, y)

    def draw_rows(self, width: int, height: int) -> Sequence[StyledRow]:
        presenter = self._main_screen.presenter
        self.task_description = description = self._main_screen.file_tasks.active_description
        task_span = (f" {description}…", "warn bold") if description else None
        if not presenter:
            tagline = ("  a play assistant for tabletop games", "dim")
            return self._render_segments([("", ((" tableside", "accent bold"), task_span or tagline))])
        view, page = presenter.view, presenter.position.page
        is_asked = presenter.controller.pending_actions.list_waiting_actions(presenter.active_prompt)
        alert_span = (" @ a question waits", "warn bold") if is_asked else task_span
        has_short_tabs = alert_span and width < _MIN_PADDED_WIDTH
        tabs: list[tuple[str, StyledRow]] = []
        for key, name in get_pages_by_key(presenter).items():
            label = key if has_short_tabs and name != page else f"{key} {name.capitalize()}"
            tabs.append((key, _render_tab(label, name == page, width)))
        time_text = f"{view.game.round_label} {view.round}" if view.round else format_clock(view.clock)
        sheet_name = sanitize_text(Path(presenter.controller.character_path).name)
        time_text = "" if sheet_name else time_text
        title_width = width - sum(measure_row(row) for _, row in tabs) - len(time_text) - 3
        title: StyledRow = (alert_span or (f" {sheet_name or view.name}", "bold"),)
        if view.seat.id != GM.id and not alert_span:
            title += ((f" · {view.seat.name}", "accent"),)
        if measure_row(title) + len(GAME_TITLES[view.game.key]) + 4 < title_width:
            title += ((f" · {GAME_TITLES[view.game.key]}", "dim"),)
        return self._render_segments(
            [("", fit_row(title, max(0, title_width))), *tabs, ("", ((f"  {time_text}", "bold"),))]
        )


class FooterBar(_KeyBar):
    def __init__(self, main_screen: MainScreen) -> None:
        super().__init__(main_screen, "footer")

    def draw_rows(self, width: int, height: int) -> Sequence[StyledRow]:
        dispatcher, dialog = self._main_screen.key_dispatcher, self._main_screen.dialog
        if (presenter := self._main_screen.presenter) and presenter.controller.is_stalled:
            message = " Waiting for another program to let go of the file… esc gives up"
            return self._render_segments([("", ((message, "warn"),))])
        if self._main_screen.selections:
            return self._render_segments([("ctrl+c", highlight_keys(" |ctrl+c| copies the selected text"))])
        bindings = dialog.key_bindings if dialog and dialog.is_modal else dispatcher.list_bindings()
        return self._render_segments([(each.keys.split()[0], row) for each, row in render_footer(bindings, width)])
