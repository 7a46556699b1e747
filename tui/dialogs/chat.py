"""The chat: the latest messages, and a line that sends one to everyone or to one seat."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.entities import Seat
from tableside.rules.errors import RuleError
from tableside.rules.text import MAX_LINE_LENGTH
from tableside.saves.session.attention import ChatMessage
from tableside.saves.session.seat_controller import ActionCompleted
from tableside.tui.dialogs.base import CLOSE_BINDING, SCROLL_BINDING, Dialog
from tableside.tui.dialogs.line_editor import LineEditor
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.widgets.list_panel import VERTICAL_KEYS, get_key_offset
from tableside.tui.widgets.styled_text import StyledRow, measure_row, render_divider, wrap_row

if TYPE_CHECKING:
    from tableside.tui.campaign_presenter import CampaignPresenter


def _render_message(message: ChatMessage, width: int) -> list[StyledRow]:
    heading, _, text = message.text.partition(": ")
    style = "warn" if message.is_whisper else "dim" if message.is_own else "accent"
    time_text = time.strftime("%H:%M ", time.localtime(message.time))
    return wrap_row(
        ((time_text, "faint"), (heading.removesuffix(" says"), f"{style} bold"), (f" {text}", "")), width, 6
    )


class ChatDialog(Dialog):
    """The presenter keeps one instance, so that an unsent line and its recipient survive closing."""

    title = "Chat"
    key_bindings = (
        KeyBinding("enter", "Send", footer_label="send"),
        KeyBinding("tab shift+tab", "Write to everyone, or whisper to a seat", footer_label="to whom"),
        SCROLL_BINDING,
        CLOSE_BINDING,
    )

    def __init__(self, presenter: CampaignPresenter) -> None:
        self._presenter, self._attention, self._editor = presenter, presenter.controller.attention, LineEditor()
        self._recipient: Seat | None = None
        self._scroll_offset = 0
        """The number of rows below the displayed ones."""

    @property
    def focused_editor(self) -> LineEditor:
        return self._editor

    def _list_recipients(self) -> list[Seat | None]:
        view = self._presenter.view
        return [None, *(seat for seat in (GM, *view.table.seats) if seat.id != view.seat.id)]

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        with suppress(RuleError):  # keep the previous messages while the file is locked
            self._attention.mark_chat_read()
        error_rows, recipient = self.render_error(width), self._recipient
        height = max(1, min(max_height - 2, max(6, max_height // 2)) - len(error_rows))
        rows: list[StyledRow] = []
        for message in reversed(self._attention.messages):
            rows[:0] = _render_message(message, width)
            if len(rows) >= height + self._scroll_offset:
                break
        self._scroll_offset = max(0, min(self._scroll_offset, len(rows) - height))
        rows = rows[: len(rows) - self._scroll_offset][-height:] or [(("Nobody has written yet.", "dim"),)]
        is_copied_to_gm = recipient and not (recipient.is_gm or self._presenter.view.seat.is_gm)
        caption: StyledRow = (
            (f"Whisper to {recipient.name} ", "warn bold") if recipient else ("To everyone ", "accent bold"),
            ("(the GM reads it too) " if is_copied_to_gm else "", "dim"),
            (f"↓ {self._scroll_offset} more " if self._scroll_offset else "", "dim"),
        )
        prompt: StyledRow = (("› ", "warn" if recipient else "accent"),)
        line = (*prompt, *self._editor.render_row(width - measure_row(prompt)))
        return [*[()] * (min(3, height) - len(rows)), *rows, *error_rows, render_divider(caption, width), line]

    def handle_paste(self, text: str) -> None:
        self._editor.insert_text(text)

    def handle_key(self, key: str) -> None:
        if key == "enter" and self._editor.text.strip():
            self._send_message(self._editor.text)
        elif key in ("tab", "shift+tab"):
            recipients = self._list_recipients()
            index = recipients.index(self._recipient) if self._recipient in recipients else 0
            self._recipient = recipients[(index + (1 if key == "tab" else -1)) % len(recipients)]
        elif key in VERTICAL_KEYS:
            self._scroll_offset = max(0, self._scroll_offset - get_key_offset(key, 5))
        elif key in ("enter", "escape"):
            self.close()
        else:
            self._editor.handle_key(key)

    def _send_message(self, text: str) -> None:
        if len(text) > MAX_LINE_LENGTH:
            cause = f"The message has {len(text):,} characters, and takes at most {MAX_LINE_LENGTH:,}."
            raise RuleError(cause, "Shorten it.", code="text_too_long")
        if (recipient := self._recipient) is None:
            self._presenter.run_command("say", {"text": text}, skip_form=True)
        elif any(seat and seat.id == recipient.id for seat in self._list_recipients()):
            self._presenter.run_command("whisper", {"text": text}, {"seat": recipient.id}, skip_form=True)
        else:
            raise RuleError(f"{recipient.name} has no seat any more.", "Press tab to choose another.", code="no_seat")

    def handle_result(self, result: ActionCompleted) -> bool:
        self._editor.set_text("")
        self._scroll_offset = 0
        return True
