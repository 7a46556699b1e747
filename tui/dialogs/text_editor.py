"""A text editor of several lines, with word wrapping."""

from functools import lru_cache

from rich.cells import chop_cells

from tableside.tui.dialogs.line_editor import LineEditor
from tableside.tui.widgets.list_panel import VERTICAL_KEYS, clamp_index, get_key_offset
from tableside.tui.widgets.styled_text import StyledRow, measure_text, pad_rows


@lru_cache(1024)
def _find_row_spans(line: str, width: int) -> list[tuple[int, int]]:
    """Return the start and end offsets of the wrapped rows of `line`. The rows omit no character."""
    spans, start = [], 0
    while measure_text(window := line[start : start + 2 * width + 2]) > width:
        fitting_text = chop_cells(window, width)[0]
        spans.append((start, start := start + (fitting_text.rfind(" ") + 1 or len(fitting_text) or 1)))
    return [*spans, (start, len(line))]


class TextEditor(LineEditor):
    """`text` is the line with the caret. A selection stays within that line."""

    def __init__(self, lines: list[str]) -> None:
        super().__init__()
        self.lines = lines or [""]
        self._width, self._height, self._scroll_offset = 80, 1, 0
        self._move_caret(len(self.lines) - 1)

    def _move_caret(self, line_index: int, caret: int | None = None) -> None:
        self._line_index = line_index
        self.set_text(self.lines[line_index], caret)

    def insert_text(self, text: str) -> None:
        """`text` may have line feeds."""
        index, (start, end) = self._line_index, self._selection
        *new_lines, last_line = (self.text[:start] + text).split("\n")
        self.lines[index : index + 1] = [*new_lines, last_line + self.text[end:]]
        self._move_caret(index + len(new_lines), len(last_line))

    def _join_lines(self, index: int) -> None:
        first, second = self.lines[index : index + 2]
        self.lines[index : index + 2] = [first + second]
        self._move_caret(index, len(first))

    def handle_key(self, key: str) -> bool:
        index = self._line_index
        has_previous = index > 0 and self._selection == (0, 0)
        has_next = index + 1 < len(self.lines) and self._selection[0] == len(self.text)
        if key in ("enter", "ctrl+j", "tab"):
            self.insert_text("  " if key == "tab" else "\n")
        elif key in VERTICAL_KEYS:
            rows, row_index = self._lay_out_rows()
            line_index, start, end = rows[clamp_index(row_index + get_key_offset(key, self._height), rows)]
            last_offset = end - (end < len(self.lines[line_index]))
            self._move_caret(line_index, min(start + self.caret - rows[row_index][1], last_offset))
        elif (key == "backspace" and has_previous) or (key == "delete" and has_next):
            self._join_lines(index - (key == "backspace"))
        elif key == "left" and has_previous:
            self._move_caret(index - 1)
        elif key == "right" and has_next:
            self._move_caret(index + 1, 0)
        else:
            return super().handle_key(key)
        return True

    def _lay_out_rows(self) -> tuple[list[tuple[int, int, int]], int]:
        """Return the line index, start and end of each row, and the index of the caret's row."""
        rows = [(index, *span) for index, line in enumerate(self.lines) for span in _find_row_spans(line, self._width)]
        return rows, sum(row[:2] <= (self._line_index, self.caret) for row in rows) - 1

    def draw_rows(self, width: int, height: int) -> list[StyledRow]:
        self._width, self._height = max(2, width - 1), height
        rows, caret_index = self._lay_out_rows()
        self._scroll_offset = max(min(self._scroll_offset, caret_index), caret_index - height + 1)
        first, last = self._selection if self.selected_text else (self.caret, self.caret + 1)
        rendered: list[StyledRow] = []
        for line_index, start, end in rows[self._scroll_offset :][:height]:
            line = self.lines[line_index]
            text = f"{line[start:]} " if end == len(line) else line[start:end]  # the space can take the caret
            left, right = (max(0, first - start), max(0, last - start)) if line_index == self._line_index else (0, 0)
            rendered.append(((text[:left], ""), (text[left:right], "reverse"), (text[right:], "")))
        return pad_rows(rendered, height)
