"""The base of the dialogs that display a suspended action."""

from typing import TYPE_CHECKING

from tableside.rules.text import format_list
from tableside.saves.session.campaign_session import SuspendedAction
from tableside.tui.dialogs.base import Dialog
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.widgets.log_panel import render_log_line
from tableside.tui.widgets.styled_text import StyledRow, wrap_row

if TYPE_CHECKING:
    from tableside.tui.campaign_presenter import CampaignPresenter


class PromptDialog(Dialog):
    active_prompt: SuspendedAction

    def __init__(self, presenter: CampaignPresenter, suspended: SuspendedAction) -> None:
        self._presenter, self.active_prompt = presenter, suspended

    def _list_dismiss_bindings(self) -> list[KeyBinding]:
        seat = self._presenter.view.seat
        if self.active_prompt.action.seat_id == seat.id:
            return [KeyBinding("escape", "Cancel", footer_label="cancel")]
        cancel_binding = KeyBinding("ctrl+x", "Cancel the other seat's action", footer_label="cancel")
        defer_binding = KeyBinding("escape", "Put it aside", footer_label="later")
        return [cancel_binding, defer_binding] if seat.is_gm else [defer_binding]

    def _render_partial_log(self, width: int, max_height: int) -> list[StyledRow]:
        """Render the last `max_height` rows that the action has logged so far."""
        lines = self.active_prompt.log_lines[-max_height:]
        return [row for line in lines for row in wrap_row(render_log_line(line), width, 2)][-max_height:]

    def handle_key(self, key: str) -> None:
        if key == "escape":
            self._presenter.show_outcome(self._presenter.controller.dismiss_prompt(self.active_prompt.action))
        elif key == "ctrl+x":
            self._presenter.show_outcome(self._presenter.controller.cancel_action(self.active_prompt.action))


class PendingActionDialog(PromptDialog):
    """Shown while this seat's action awaits another seat's answer."""

    def __init__(self, presenter: CampaignPresenter, suspended: SuspendedAction) -> None:
        super().__init__(presenter, suspended)
        self.title = f"Waiting for {format_list(map(presenter.view.get_seat_name, suspended.awaited_seat_ids), 'and')}"
        self.key_bindings = [KeyBinding(";", "Chat", footer_label="chat"), *self._list_dismiss_bindings()]

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        return self._render_partial_log(width, 4) or [(("…", "dim"),)]

    def handle_key(self, key: str) -> None:
        if key == ";":
            self._presenter.open_chat()
        elif key == "escape":
            super().handle_key(key)
