"""The base of the dialogs that narrow a long list as the user types."""

from tableside.tui.dialogs.base import Dialog
from tableside.tui.dialogs.line_editor import LineEditor
from tableside.tui.widgets.list_panel import VERTICAL_KEYS, get_key_offset
from tableside.tui.widgets.styled_text import StyledRow, justify_row, measure_text


class SearchDialog(Dialog):
    placeholder = ""

    def __init__(self) -> None:
        self.editor = LineEditor()
        self.page_height = 1

    @property
    def focused_editor(self) -> LineEditor:
        return self.editor

    def apply_query(self) -> None:
        """Called when the text of `editor` has changed."""

    def move_cursor(self, offset: int) -> None:
        raise NotImplementedError

    def render_search_row(self, status: str, width: int) -> StyledRow:
        row = (("› ", "accent"), *self.editor.render_row(width - 3 - measure_text(status)))
        return justify_row(row if self.editor.text else (*row, (self.placeholder, "faint")), ((status, "dim"),), width)

    def handle_key(self, key: str) -> None:
        previous_text = self.editor.text
        if key in VERTICAL_KEYS or (key in ("home", "end") and not previous_text):
            self.move_cursor(get_key_offset(key, self.page_height))
        elif not self.editor.handle_key(key):
            super().handle_key(key)
        elif self.editor.text != previous_text:
            self.apply_query()

    def handle_paste(self, text: str) -> None:
        self.editor.insert_text(text)
        self.apply_query()
