"""The command bar: completion, history, and a preview of the current line."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tableside.rules.errors import ParseError, RuleError
from tableside.rules.views.action_preview import ActionPreview
from tableside.tui.dialogs.base import CLOSE_BINDING, Dialog, OptionGrid
from tableside.tui.dialogs.line_editor import LineEditor
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.widgets.odds_chart import render_preview
from tableside.tui.widgets.styled_text import StyledRow, pad_rows

if TYPE_CHECKING:
    from tableside.tui.campaign_presenter import CampaignPresenter

_CANDIDATE_ROW_COUNT = 4


class CommandBar(Dialog):
    title = "Command"
    key_bindings = (
        KeyBinding("enter", "Run the line", footer_label="run"),
        KeyBinding("tab", "Complete; again for the next offer", footer_label="complete"),
        KeyBinding("up down", "Earlier lines", footer_label="history"),
        CLOSE_BINDING,
    )

    def __init__(self, presenter: CampaignPresenter) -> None:
        self._presenter, self._editor, self._grid = presenter, LineEditor(), OptionGrid()
        self._history, self._history_offset = [*presenter.position.history, ""], 0
        self._odds: dict[None, ActionPreview] = {}
        self._error_offset: int | None = None
        self._update_completion()

    @property
    def focused_editor(self) -> LineEditor:
        return self._editor

    def _update_completion(self) -> None:
        self._completion, self._candidate_index = self._presenter.view.complete_line(self._editor.text), -1
        self._compute_odds()

    def _compute_odds(self) -> None:
        presenter, view, line = self._presenter, self._presenter.view, self._editor.text
        focus_ids = presenter.controller.get_focus_ids()

        def produce_preview() -> Iterator[tuple[None, ActionPreview]]:
            try:
                preview = view.preview_action(presenter.controller.build_action(view.parse_command(line), focus_ids))
            except RuleError:
                preview = ActionPreview()
            # An incomplete line is not an error yet, so only rule violations are shown.
            yield None, preview if preview.is_forceable or not preview.refusal else ActionPreview()

        self._error_offset = None
        presenter.compute_in_background(produce_preview, self._odds)

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        completion = self._completion
        rows: list[StyledRow] = [((": ", "accent bold"), *self._editor.render_row(width - 2, self._error_offset))]
        status_rows = self.render_error(width) or render_preview(self._odds.get(None, ActionPreview()), width)
        if not status_rows and (definition := completion.definition):
            status_rows = [((f"{definition.name} {definition.usage}", ""), (f"  {definition.help}", "dim"))]
        height = _CANDIDATE_ROW_COUNT - len(status_rows)
        rows += status_rows
        rows += self._grid.draw_rows(completion.candidates, self._candidate_index, width, height, is_numbered=False)
        return pad_rows(rows, 1 + _CANDIDATE_ROW_COUNT)

    def handle_key(self, key: str) -> None:
        editor, candidates = self._editor, self._completion.candidates
        if key == "enter":
            self._run_line(editor.text)
        elif key in ("tab", "shift+tab") and candidates:
            self._candidate_index = (self._candidate_index + (1 if key == "tab" else -1)) % len(candidates)
            editor.set_text(editor.text[: self._completion.start] + candidates[self._candidate_index].id)
            if len(candidates) == 1:
                self._update_completion()
            else:
                self._compute_odds()
        elif key in ("up", "down"):
            self._history[-1 - self._history_offset] = editor.text
            self._history_offset = min(
                max(0, self._history_offset + (1 if key == "up" else -1)), len(self._history) - 1
            )
            editor.set_text(self._history[-1 - self._history_offset])
            self._update_completion()
        elif editor.handle_key(key):
            self._update_completion()
        else:
            super().handle_key(key)

    def handle_paste(self, text: str) -> None:
        self._editor.insert_text(text)
        self._update_completion()

    def _run_line(self, line: str) -> None:
        if not line.strip():
            self.close()
            return
        self._presenter.run_line(line)
        error = self._presenter.controller.last_error
        if isinstance(error, ParseError) and self._presenter.main_screen.dialog is self:
            dice_text = self._presenter.view.parse_command(line).arguments.get("line", "") if len(line) < 1000 else ""
            self._error_offset = line.rfind(dice_text) + error.offset if dice_text else None
