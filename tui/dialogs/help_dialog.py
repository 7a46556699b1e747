"""The help: keys by group and a legend of the marks, narrowed as the user types."""

from collections.abc import Iterable, Sequence

from tableside.rules.search import normalize_for_search
from tableside.tui.dialogs.base import CLOSE_BINDING, SCROLL_BINDING, Dialog
from tableside.tui.dialogs.search_list import SearchDialog
from tableside.tui.key_bindings import KeyBinding, LegendEntry
from tableside.tui.widgets.styled_text import (
    StyledRow,
    arrange_columns,
    compute_column_width,
    fit_row,
    highlight_matches,
    measure_row,
    pad_rows,
    render_divider,
    wrap_row,
)

_LEGEND_TITLE = "Marks"
_LAST_GROUPS = ("Everywhere", "Text fields")
_MIN_COLUMN_WIDTH = 58
_SYMBOL_WIDTH = 9


def _list_reachable_bindings(bindings: Iterable[KeyBinding]) -> list[KeyBinding]:
    """Return the documented `bindings`, without the keys that an earlier one takes."""
    taken_keys: set[str] = set()
    reachable = []
    for binding in bindings:
        keys = [key for key in binding.keys.split() if key not in taken_keys or not binding.handler]
        taken_keys.update(keys)
        if keys and binding.help:
            reachable.append(binding._replace(keys=" ".join(keys)))
    return reachable


class HelpDialog(SearchDialog):
    title = "Help"
    placeholder = "type a word or a key to search; “marks” shows the legend"
    has_help = False
    key_bindings = (SCROLL_BINDING, KeyBinding("a-z", "Search", footer_label="search"), CLOSE_BINDING)

    def __init__(
        self, subject: str, bindings: Iterable[KeyBinding], legend: Sequence[LegendEntry], parent: Dialog | None = None
    ) -> None:
        """`subject` heads the bindings that have no group. `parent` is the dialog that the help covers."""
        super().__init__()
        self.active_prompt = parent.active_prompt if parent else None
        groups: dict[str, list[LegendEntry]] = {}
        for binding in _list_reachable_bindings(bindings):
            entry = LegendEntry(((binding.key_label, "accent bold"),), binding.help)
            groups.setdefault(binding.group or subject, []).append(entry)
        self._groups = dict(sorted(groups.items(), key=lambda group: group[0] in _LAST_GROUPS))
        self._groups[_LEGEND_TITLE] = list(legend)
        self._scroll_offset = 0

    def apply_query(self) -> None:
        self._scroll_offset = 0

    def move_cursor(self, offset: int) -> None:
        self._scroll_offset += offset

    def handle_key(self, key: str) -> None:
        if key in ("f1", "enter") or (key == "?" and not self.editor.text):
            self.close()
        else:
            super().handle_key(key)

    def _render_group(self, title: str, width: int) -> list[StyledRow]:
        query, rows = normalize_for_search(self.editor.text), []
        for symbol, text in self._groups[title]:
            symbol_text = "".join(part for part, _ in symbol)
            is_symbol = self.editor.text in symbol_text.split()
            if is_symbol or (len(query) != 1 and query in normalize_for_search(f"{symbol_text} {text} {title}")):
                label = fit_row(symbol, max(_SYMBOL_WIDTH, measure_row(symbol) + 1))
                description = highlight_matches(((text, ""),), "" if is_symbol else self.editor.text.strip())
                rows += wrap_row((*label, *description), width, _SYMBOL_WIDTH)
        return [render_divider(((f"{title} ", "bold"),), width), *rows, ()] if rows else []

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        column_count = max(1, width // _MIN_COLUMN_WIDTH)
        column_width = compute_column_width(width, column_count)
        columns: list[list[StyledRow]] = [[] for _ in range(column_count)]
        titles = list(self._groups)
        if column_count > 1:  # the legend then starts beside the keys
            titles.insert(1, titles.pop())
        for title in titles:
            min(columns, key=len).extend(self._render_group(title, column_width))
        height = max(map(len, columns))
        cells = [row for column in columns for row in pad_rows(column, height)]
        rows = arrange_columns(cells, width, column_count, height)[:-1] if height else [(("Nothing matches.", "dim"),)]
        self.page_height = max(1, max_height - 1)
        self._scroll_offset = max(0, min(self._scroll_offset, len(rows) - self.page_height))
        hidden_count = len(rows) - self._scroll_offset - self.page_height
        search_row = self.render_search_row(f"↓ {hidden_count} more" if hidden_count > 0 else "", width)
        return [search_row, *rows[self._scroll_offset :][: self.page_height]]
