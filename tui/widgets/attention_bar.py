"""The row under the header at a table with seats. It also rings the bell and sets the window title."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.text import format_count
from tableside.saves.session.attention import Alert
from tableside.tui.textual_internals import set_window_title
from tableside.tui.widgets.panel import Panel
from tableside.tui.widgets.styled_text import StyledRow, fit_row, highlight_keys, justify_row, measure_row

if TYPE_CHECKING:
    from tableside.tui.screens.main_screen import MainScreen

_TITLES = {
    "question": "A question",
    "request": "A request",
    "whisper": "A whisper",
    "page": "A shared page",
    "turn": "Your turn",
}
"""A window title may be on a shared screen, so it has no message text."""
_OPENING_KEYS = {"question": "@", "page": "6"}


def _render_key_hints(alert: Alert) -> StyledRow:
    if not alert.request:
        return highlight_keys(f"  |{key}| opens it", "dim") if (key := _OPENING_KEYS.get(alert.kind)) else ()
    verb = {"roll": "roll", "character": "review"}.get(alert.request.kind, "approve")
    return highlight_keys(f"  |ctrl+y| {verb}" + ("" if verb == "roll" else " |ctrl+n| deny"), "dim")


class AttentionBar(Panel):
    def __init__(self, main_screen: MainScreen) -> None:
        super().__init__(id="attention", framed=False)
        self._main_screen, self._title, self.is_shown = main_screen, "", False
        self._alert_keys: set[Hashable] = set()
        self.click_handler = self._handle_click

    def _handle_click(self, x: int, y: int) -> None:
        if self._main_screen.presenter and not self._main_screen.has_modal_dialog:
            self._main_screen.presenter.open_chat()
            self._main_screen.redraw_frame()

    def update_alerts(self, may_ring: bool = False) -> None:
        """`may_ring` is false after the seat's own input, whose results need no bell."""
        presenter = self._main_screen.presenter
        is_shown = bool(presenter and presenter.view.seat.id != AUDIENCE.id and presenter.view.table.seats)
        if is_shown != self.is_shown:
            self.is_shown = self.display = is_shown
        alerts = presenter.controller.attention.list_alerts() if presenter and is_shown else []
        previous_keys, self._alert_keys = self._alert_keys, {alert.key for alert in alerts}
        if may_ring and self._alert_keys - previous_keys and presenter and presenter.position.rings_bell:
            self._main_screen.app.bell()
        has_title = alerts and presenter and presenter.position.sets_title
        title = f"* {_TITLES[alerts[0].kind]} - tableside" if has_title else ""
        if title != self._title:
            set_window_title(self._main_screen.app, title, self._title)
            self._title = title
        if is_shown:
            self.redraw()

    def draw_rows(self, width: int, height: int) -> Sequence[StyledRow]:
        if not (presenter := self._main_screen.presenter):
            return ()
        attention = presenter.controller.attention
        alerts, unread = attention.list_alerts(), attention.list_unread()
        whisper_count = sum(message.is_addressed for message in unread)
        count_text = format_count(whisper_count, "whisper") if len(unread) == whisper_count else f"{len(unread)} unread"
        right: StyledRow = (("  ; ", "accent bold"), (f"{count_text} ", "warn bold") if unread else ("chat ", "dim"))
        turn = next((alert for alert in alerts if alert.kind == "turn"), None)
        left: StyledRow = ((f" {turn.text} ", "good bold reverse"),) if turn else ()
        if awaited_text := attention.describe_awaited_seats():
            left += ((f" Waiting for {awaited_text} ", "accent"),)
        if not (others := [alert for alert in alerts if alert is not turn]):
            latest = ((f" {unread[-1].text}", "dim"),) if unread else ()
            return [justify_row((*left, *latest), right, width)]
        hints = () if self._main_screen.has_modal_dialog else _render_key_hints(others[0])
        right = (*hints, (f" +{len(others) - 1}" if others[1:] else "", "warn"), *right)
        message: StyledRow = ((f" {others[0].text}", "warn bold"),)
        spare_width = width - measure_row(right) - measure_row(message)
        if spare_width < measure_row(left):  # the alert must be readable before its key is pressed
            left = ((" ▶ ", "good bold reverse"),) if turn else fit_row(left, spare_width if spare_width > 18 else 0)
        return [justify_row((*left, *message), right, width)]
