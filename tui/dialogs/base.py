"""Dialogs, drawn over the bottom of the page. A modal Textual screen would cost a full repaint."""

from collections.abc import Callable, Sequence

from tableside.rules.engine.prompts import Option
from tableside.rules.search import normalize_for_search
from tableside.rules.text import normalize_name
from tableside.saves.session.campaign_session import SuspendedAction
from tableside.saves.session.seat_controller import ActionCompleted
from tableside.tui.dialogs.line_editor import LineEditor
from tableside.tui.key_bindings import VI_KEYS, KeyBinding
from tableside.tui.widgets.list_panel import NAVIGATION_KEYS, clamp_index, get_key_offset, render_cursor_row
from tableside.tui.widgets.styled_text import (
    StyledRow,
    arrange_columns,
    compute_column_width,
    fit_row,
    measure_row,
    measure_text,
    pad_text,
    wrap_row,
    wrap_text,
)

_NO_MATCH_RANK = 3
OPTION_NUMBER_KEYS = tuple("123456789")
SCROLL_BINDING = KeyBinding("up down", "Scroll", footer_label="scroll")
CLOSE_BINDING = KeyBinding("escape", "Close", footer_label="close")


class Dialog:
    title = ""
    border_style = "accent"
    is_modal = True
    """If False, the next key closes the dialog and is passed to the page."""
    has_help = True
    """Whether F1 lists `key_bindings`."""
    key_bindings: Sequence[KeyBinding] = (CLOSE_BINDING,)
    active_prompt: SuspendedAction | None = None
    """The suspended action whose prompt this dialog displays, if any."""
    accepts_line_breaks = False
    """Whether `handle_paste` gets the text as it is, and must sanitize it."""
    error_message = ""
    """The error from the last input submitted in this dialog."""
    close: Callable[[], None]
    """Set by `MainScreen.open_dialog`."""

    @property
    def focused_editor(self) -> LineEditor | None:
        """The text field that has the caret."""
        return None

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        """Return at most `max_height` rows. The dialog host grows to fit them."""
        raise NotImplementedError

    def handle_key(self, key: str) -> None:
        if key == "escape":
            self.close()

    def handle_click(self, x: int, y: int) -> None:
        pass

    def handle_paste(self, text: str) -> None:
        """Insert `text` into the focused text field, if there is one."""

    def handle_result(self, result: ActionCompleted) -> bool:
        """Return True to handle the result of this dialog's command, instead of being closed."""
        return False

    def render_error(self, width: int) -> list[StyledRow]:
        return wrap_text(f"✗ {self.error_message}", width, "bad bold", 2) if self.error_message else []


class Notice(Dialog):
    is_modal = False

    def __init__(self, rows: Sequence[StyledRow], title: str = "", border_style: str = "accent") -> None:
        self._rows, self.title, self.border_style = rows, title, border_style

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        rows = [part for row in self._rows for part in wrap_row(row, width, 2)]
        return rows if len(rows) <= max_height else [*rows[: max_height - 1], (("… the rest is in the Log", "dim"),)]


class TextViewer(Dialog):
    """Read-only text, which scrolls if it is too long."""

    def __init__(self, title: str, render_rows: Callable[[int], Sequence[StyledRow]]) -> None:
        self.title, self._render_rows = title, render_rows
        self._scroll_offset, self._page_height = 0, 1

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        rows = self._render_rows(width)
        is_scrollable = len(rows) > max_height
        self.key_bindings = (SCROLL_BINDING, CLOSE_BINDING) if is_scrollable else (CLOSE_BINDING,)
        self._page_height = max_height - 1 if is_scrollable else max_height
        self._scroll_offset = max(0, min(self._scroll_offset, len(rows) - self._page_height))
        hidden_row_count = len(rows) - self._scroll_offset - self._page_height
        scroll_hint: StyledRow = ((f"↓ {hidden_row_count} more" if hidden_row_count else "", "dim"),)
        return [*rows[self._scroll_offset :][: self._page_height], *([scroll_hint] if is_scrollable else [])]

    def handle_key(self, key: str) -> None:
        if (key := VI_KEYS.get(key, key)) in NAVIGATION_KEYS:
            self._scroll_offset += get_key_offset(key, self._page_height)
        else:
            self.close()


class TextInputDialog(Dialog):
    """Asks for one line of text."""

    key_bindings = (KeyBinding("enter", "Done", footer_label="done"), CLOSE_BINDING)

    def __init__(self, title: str, on_submit: Callable[[str], None], text: str = "", note: str = "") -> None:
        self.title, self._on_submit, self._note = title, on_submit, note
        self.editor = LineEditor(text, is_selected=True)

    @property
    def focused_editor(self) -> LineEditor:
        return self.editor

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        note = wrap_text(self._note, width, "dim") if self._note else []
        return [*note, (("› ", "accent"), *self.editor.render_row(width - 2)), *self.render_error(width)]

    def handle_paste(self, text: str) -> None:
        self.editor.insert_text(text)

    def handle_key(self, key: str) -> None:
        if key == "enter":
            self._on_submit(self.editor.text)
        elif not self.editor.handle_key(key):
            super().handle_key(key)


def filter_options(options: Sequence[Option], input_text: str) -> Sequence[Option]:
    """Return the `options` that match `input_text`: exact matches, then prefixes, then substrings."""
    if not (query := normalize_for_search(input_text)):
        return options
    exact_name = normalize_name(input_text)

    def rank_option(option: Option) -> int:
        label = normalize_for_search(option.label)
        if exact_name in (normalize_name(option.label), option.short_name):
            return 0
        if label.startswith(query) or normalize_for_search(option.short_name).startswith(query):
            return 1
        return 2 if query in label else _NO_MATCH_RANK

    return sorted([option for option in options if rank_option(option) != _NO_MATCH_RANK], key=rank_option)


def compute_page_range(item_count: int, cursor_index: int, capacity: int) -> range:
    """Return the indexes on the page of `cursor_index`. Whole pages keep the options in fixed positions."""
    start = max(0, cursor_index) // max(1, capacity) * max(1, capacity)
    return range(start, min(item_count, start + capacity))


class OptionGrid:
    """Numbered options, in as many columns as fit."""

    def __init__(self) -> None:
        self._visible_range, self._height, self._column_stride = range(0), 1, 1
        self.truncated_hint = ""
        """The hint of the option under the cursor, if its row truncated it."""

    def draw_rows(
        self,
        options: Sequence[Option],
        cursor_index: int,
        width: int,
        height: int,
        get_marker: Callable[[Option], str] = lambda option: "",
        render_suffix: Callable[[Option], StyledRow] | None = None,
        is_numbered: bool = True,
    ) -> list[StyledRow]:
        self.truncated_hint = ""
        if not options or height < 1:
            return []
        label_width = min(width // 2, max(measure_text(option.label) for option in options))
        max_width = label_width + 7 + max(measure_text(option.hint) for option in options)
        column_count = 1 if render_suffix else max(1, min(width // (max_width + 2), -(-len(options) // height)))
        column_width = compute_column_width(width, column_count)
        capacity = height * column_count - (len(options) > height * column_count > 1)
        self._visible_range = visible_range = compute_page_range(len(options), cursor_index, capacity)
        self._height, self._column_stride = height, column_width + 2
        if column_count == 1:  # long labels on other pages do not widen this one
            label_width = min(label_width, max(measure_text(options[index].label) for index in visible_range))
        option_parts: list[StyledRow] = []
        for index in visible_range:
            option = options[index]
            number = (f"{index + 1} " if index < 9 else "  ") if is_numbered else ""
            number = "  " if option.label == number.strip() else number
            label = (pad_text(option.label, label_width), "bold" if index == cursor_index else "")
            hint = (f"  {option.hint}" if option.hint else "", "dim")
            option_parts.append(((number, "accent"), (get_marker(option), "good"), label, hint))
        suffixes = [render_suffix(options[index]) if render_suffix else () for index in visible_range]
        if render_suffix and any(
            measure_row(part + suffix) >= column_width for part, suffix in zip(option_parts, suffixes, strict=True)
        ):
            # Drop the label padding: complete hints matter more than aligned ones.
            option_parts = [(*marks, (text.rstrip(), style), hint) for *marks, (text, style), hint in option_parts]
        max_row_width = max(map(measure_row, option_parts))
        rows = []
        for index, row, suffix in zip(visible_range, option_parts, suffixes, strict=True):
            capacity = min(column_width - 1 - measure_row(suffix), max_row_width + 1)
            if index == cursor_index and measure_row(row) > capacity:
                self.truncated_hint = options[index].hint
            rows.append(render_cursor_row(fit_row(row, capacity) + suffix, column_width, index == cursor_index))
        if len(options) > len(visible_range):
            rows.append(((f"   {visible_range.start + 1}-{visible_range.stop} of {len(options)}", "dim"),))
        return arrange_columns(rows, width, column_count, height)

    def find_index_at(self, x: int, y: int) -> int | None:
        index = self._visible_range.start + y + max(0, x) // self._column_stride * self._height
        return index if 0 <= y < self._height and index in self._visible_range else None


class Menu(Dialog):
    """Selects one option by number, by search text or with the arrow keys."""

    key_bindings = (
        KeyBinding("enter", "Choose", footer_label="choose"),
        KeyBinding("a-z", "Narrow the list", footer_label="find"),
        CLOSE_BINDING,
    )

    def __init__(self, title: str, options: Sequence[Option], on_select: Callable[[str], None], note: str = "") -> None:
        self.title, self._options, self._on_select, self._note = title, options, on_select, note
        self._search_editor, self._cursor_index, self._grid, self._header_height = LineEditor(), 0, OptionGrid(), 0

    @property
    def focused_editor(self) -> LineEditor:
        return self._search_editor

    @property
    def _visible_options(self) -> Sequence[Option]:
        return filter_options(self._options, self._search_editor.text)

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        rows = wrap_text(self._note, width) if self._note else []
        rows += [(("› ", "accent"), *self._search_editor.render_row(width - 2))] if len(self._options) > 3 else []
        self._header_height = len(rows)
        error_rows = self.render_error(width)
        height = min(max_height - len(rows) - len(error_rows), len(self._options), 14)
        option_rows = self._grid.draw_rows(self._visible_options, self._cursor_index, width, height)
        rows += option_rows or wrap_text("Nothing matches.", width, "dim")
        if self._grid.truncated_hint:
            rows += wrap_text(self._grid.truncated_hint, width, "dim")[: max_height - len(rows) - len(error_rows)]
        return rows + error_rows

    def handle_key(self, key: str) -> None:
        if key in NAVIGATION_KEYS:
            self._cursor_index = clamp_index(self._cursor_index + get_key_offset(key, 9), self._visible_options)
        elif key == "enter" or key in OPTION_NUMBER_KEYS:
            self._select_option(self._cursor_index if key == "enter" else int(key) - 1)
        elif self._search_editor.handle_key(key):
            self._cursor_index = 0
        else:
            super().handle_key(key)

    def handle_paste(self, text: str) -> None:
        self._search_editor.insert_text(text)
        self._cursor_index = 0

    def handle_click(self, x: int, y: int) -> None:
        if (index := self._grid.find_index_at(x, y - self._header_height)) is not None:
            self._select_option(index)

    def _select_option(self, index: int) -> None:
        if index < len(self._visible_options):
            self._on_select(self._visible_options[index].id)
