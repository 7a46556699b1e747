"""Edits the text of a journal page. The draft is kept in the seat's position, so it survives a lost connection."""

from typing import TYPE_CHECKING

from tableside.rules.commands.journal import MAX_PAGE_LENGTH
from tableside.rules.errors import RuleError
from tableside.rules.text import sanitize_lines
from tableside.saves.session.screen_position import PageDraft
from tableside.saves.session.seat_controller import ActionCompleted
from tableside.tui.dialogs.base import Dialog
from tableside.tui.dialogs.text_editor import TextEditor
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.widgets.styled_text import StyledRow, justify_row

if TYPE_CHECKING:
    from tableside.tui.campaign_presenter import CampaignPresenter

_MAX_DRAFT_LENGTH = 2 * MAX_PAGE_LENGTH
"""A draft may exceed the limit of a page, to be shortened in the editor."""


def save_page(presenter: CampaignPresenter, draft: PageDraft) -> None:
    arguments = {"id": draft.page_id, "title": draft.title, "kind": draft.kind, "body": "\n".join(draft.lines)}
    presenter.run_command("journal", arguments, skip_form=True)


class PageEditor(Dialog):
    accepts_line_breaks = True
    key_bindings = (
        KeyBinding("escape ctrl+s", "Save and close", footer_label="save"),
        KeyBinding("ctrl+x", "Discard the changes; press it twice", footer_label="discard"),
    )

    def __init__(self, presenter: CampaignPresenter, draft: PageDraft) -> None:
        self._presenter, self._draft, self._editor = presenter, draft, TextEditor(draft.lines)
        self.title, self._previous_key = draft.title, ""
        draft.lines, presenter.position.draft = self._editor.lines, draft

    @property
    def focused_editor(self) -> TextEditor:
        return self._editor

    @property
    def _text(self) -> str:
        return "\n".join(self._draft.lines)

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        length, error_rows = len(self._text), self.render_error(width)
        count = (f"{length:,} / {MAX_PAGE_LENGTH:,}", "bad bold" if length > MAX_PAGE_LENGTH else "dim")
        status_row = justify_row((("# heading  **bold**  *italic*  - list  > quote", "dim"),), (count,), width)
        return [*self._editor.draw_rows(width, max(1, max_height - 1 - len(error_rows))), *error_rows, status_row]

    def _require_capacity(self, added_length: int) -> None:
        if len(self._text) + added_length > _MAX_DRAFT_LENGTH:
            cause = f"That was not inserted: a page takes at most {MAX_PAGE_LENGTH:,} characters."
            raise RuleError(cause, "Put it on another page.", code="page_too_long")

    def handle_paste(self, text: str) -> None:
        self._require_capacity(len(text))
        self._editor.insert_text("\n".join(sanitize_lines(text)))

    def handle_key(self, key: str) -> None:
        is_changed = self._text != "\n".join(self._draft.original_lines)
        previous_key, self._previous_key = self._previous_key, key
        if key in ("escape", "ctrl+s") and (is_changed or not self._draft.page_id):
            self._save_draft()
        elif key == "ctrl+x" and is_changed and previous_key != key:
            self.error_message = "Press ctrl+x again to discard your changes."
        elif key in ("escape", "ctrl+s", "ctrl+x"):
            self._presenter.position.draft = None
            self.close()
        else:
            if len(key) == 1 or key in ("space", "enter", "tab", "ctrl+j"):
                self._require_capacity(1)
            self._editor.handle_key(key)

    def _save_draft(self) -> None:
        draft = self._draft
        if page := self._presenter.view.table.find_page(draft.page_id):
            draft.title, draft.kind = page.title, page.kind
            if page.lines != draft.original_lines:
                draft.original_lines = page.lines
                cause = "Another seat changed this page meanwhile."
                raise RuleError(cause, "Save again to replace their text with yours.", code="page_changed")
        save_page(self._presenter, draft)

    def handle_result(self, result: ActionCompleted) -> bool:
        presenter, draft = self._presenter, self._draft
        newest_id = max((page.id for page in presenter.view.table.pages), key=int)
        presenter.position.draft = None
        self.close()
        presenter.main_screen.open_item("journal", draft.page_id or newest_id)
        return True
