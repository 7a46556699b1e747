"""The dialog for entering physical dice, with one line per pending roll."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tableside.rules.dice.manual_input import describe_dice_input
from tableside.rules.engine import executor
from tableside.rules.engine.log_entry import format_faces
from tableside.rules.engine.prompts import DicePrompt, DiceRequest
from tableside.rules.errors import RuleError
from tableside.rules.views.action_preview import ActionPreview, preview_roll
from tableside.saves.session.campaign_session import SuspendedAction
from tableside.tui.dialogs.base import compute_page_range
from tableside.tui.dialogs.line_editor import LineEditor
from tableside.tui.dialogs.pending_action import PromptDialog
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.widgets.list_panel import render_cursor_row
from tableside.tui.widgets.odds_chart import render_preview
from tableside.tui.widgets.styled_text import StyledRow, measure_row, measure_text, pad_rows, pad_text, render_divider

if TYPE_CHECKING:
    from tableside.tui.campaign_presenter import CampaignPresenter


class DiceDialog(PromptDialog):
    title = "Your dice: type the faces, or a result such as =15"
    key_bindings: Sequence[KeyBinding] = (
        KeyBinding("enter", "Send this line; an empty one is rolled for you", footer_label="send (empty: roll for me)"),
        KeyBinding("*", "Roll all that is not typed", footer_label="roll the rest"),
    )

    def __init__(self, presenter: CampaignPresenter, suspended: SuspendedAction, previous: DiceDialog | None) -> None:
        assert isinstance(suspended.prompt, DicePrompt)
        super().__init__(presenter, suspended)
        self._requests: Sequence[DiceRequest] = suspended.prompt.requests
        # Keep the typed text of each roll when another seat answers a different one.
        previous_fields = zip(previous._requests, previous._editors, strict=True) if previous else ()
        kept_editors = {(request.key, request.entered_dice): editor for request, editor in previous_fields}
        self._editors: list[LineEditor] = [
            kept_editors.get((request.key, request.entered_dice)) or LineEditor() for request in self._requests
        ]
        focused_editor = previous._editors[previous._cursor_index] if previous else None
        self._cursor_index: int = self._editors.index(focused_editor) if focused_editor in self._editors else 0
        self.key_bindings = (*self.key_bindings, *self._list_dismiss_bindings())
        self._odds: dict[int, ActionPreview] = {}
        view, requests = presenter.view, self._requests

        def produce_previews() -> Iterator[tuple[int, ActionPreview]]:
            preview = view.preview_action(suspended.action)
            for index, request in enumerate(requests):
                if not request.entered_dice.faces:  # the odds would ignore the faces already entered
                    is_attack_roll = preview.attack and preview.roll and preview.roll.term == request.roll.term
                    yield index, preview if is_attack_roll else preview_roll(request.roll, view.seat)

        presenter.compute_in_background(produce_previews, self._odds)

    @property
    def focused_editor(self) -> LineEditor:
        return self._editors[self._cursor_index]

    def _format_label(self, request: DiceRequest) -> str:
        character = request.roll.character
        return (
            f"{self._presenter.view.seat.get_display_name(character) if character else ''} {request.roll.label}".strip()
        )

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        rows = self._render_partial_log(width, 2)
        footer_rows = self.render_error(width) or render_preview(
            self._odds.get(self._cursor_index, ActionPreview()), width
        )
        footer_rows = pad_rows(footer_rows, 2)
        label_width = min(width // 2, max(measure_text(self._format_label(request)) for request in self._requests))
        capacity = max(1, max_height - len(rows) - len(footer_rows) - 1)
        for index in compute_page_range(len(self._requests), self._cursor_index, capacity):
            request, editor, is_focused = self._requests[index], self._editors[index], index == self._cursor_index
            entered_text = f"[{format_faces(request.entered_dice.faces)}] then " if request.entered_dice.faces else ""
            prefix_row: StyledRow = (
                (pad_text(self._format_label(request), label_width + 1), ""),
                (entered_text, "dim"),
                (request.next_dice, "bold"),
                (" › ", "accent"),
            )
            input_row = editor.render_row(width - 1 - measure_row(prefix_row)) if is_focused else ((editor.text, ""),)
            rows.append(render_cursor_row(prefix_row + input_row, width, is_focused))
        return [*rows, self._render_divider(width), *footer_rows]

    def _render_divider(self, width: int) -> StyledRow:
        """Show how the input is interpreted in the divider; an extra row would change the dialog's height."""
        request = self._requests[self._cursor_index]
        interpretation = describe_dice_input(
            request.roll.term, request.entered_dice, self._editors[self._cursor_index].text
        )
        return render_divider((("─ ", "faint"), (f"{interpretation} ", "accent")) if interpretation else (), width)

    def handle_key(self, key: str) -> None:
        if key in ("escape", "ctrl+x"):
            super().handle_key(key)
        elif key in ("up", "down", "tab", "shift+tab"):
            self._cursor_index = (self._cursor_index + (1 if key in ("down", "tab") else -1)) % len(self._requests)
        elif key in ("enter", "*"):
            self._submit_dice(roll_remaining=key == "*")
        else:
            self._editors[self._cursor_index].handle_key(key)

    def handle_paste(self, text: str) -> None:
        self._editors[self._cursor_index].insert_text(text)

    def _submit_dice(self, roll_remaining: bool) -> None:
        action = self.active_prompt.action
        for index, (request, editor) in enumerate(zip(self._requests, self._editors, strict=True)):
            try:
                action = executor.add_typed_dice(action, request, editor.text, roll_remaining)
            except RuleError as error:
                self._cursor_index, self.error_message = index, str(error)
                editor.is_selected = True
                return
        if roll_remaining or self._cursor_index == len(self._requests) - 1:
            self._presenter.submit_action(action)
        else:
            self._cursor_index += 1
