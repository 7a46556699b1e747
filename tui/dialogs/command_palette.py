"""The command palette: fuzzy search over its entries, recently used ones first."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tableside.rules.search import normalize_for_search
from tableside.tui.dialogs.base import CLOSE_BINDING, compute_page_range
from tableside.tui.dialogs.search_list import SearchDialog
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.widgets.list_panel import clamp_index, render_cursor_row
from tableside.tui.widgets.styled_text import StyledRow, fit_row, justify_row, pad_rows, pad_text, wrap_text

_MAX_RECENT_ENTRIES = 20
_MAX_VISIBLE_ENTRIES = 16
_MAX_QUERY_LENGTH = 80
_KIND_WIDTH = 10


class PaletteEntry(NamedTuple):
    kind: str
    """One word, such as "command" or "rule"."""
    name: str
    hint: str
    run: Callable[[], object]
    """Called after the palette has closed."""
    key: str = ""
    """The label of the key that does the same on the current page."""
    item_id: str = ""
    """Distinguishes the entries of one kind, if their names do not."""

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.item_id or self.name}"


def compile_subsequence(query: str) -> re.Pattern[str]:
    """Return a pattern with a group for each letter of `query`. It is possessive, so matching takes linear time."""
    letters = map(re.escape, query.replace(" ", ""))
    return re.compile("".join(f"[^{letter}]*+({letter})" for letter in letters), re.IGNORECASE)


def rank_match(query: str, subsequence: re.Pattern[str], name: str, hint: str) -> int | None:
    """Return the quality of the match, where 0 is best, or None. The texts must be normalized for search."""
    if query in name:
        return 0 if name == query else 1 if name.startswith(query) else 2 if f" {query}" in name else 4
    match = subsequence.match(name)
    if match and (match.start(1) == 0 or name[match.start(1) - 1] == " "):
        initials = "".join([word[0] for word in name.split()])
        return 3 if query in initials else 6
    if all(f" {word}" in f" {name} {hint}" for word in query.split()):
        return 5
    return 7 if match else None


def _highlight_letters(name: str, query: str, style: str) -> StyledRow:
    if found := re.search(re.escape(query), name, re.IGNORECASE):
        spans = [found.span()]
    else:
        match = compile_subsequence(query).match(name)
        spans = [match.span(index + 1) for index in range(len(match.groups()))] if match else []
    row: StyledRow = ()
    offset = 0
    for start, end in spans:
        row += ((name[offset:start], style), (name[start:end], "accent bold underline"))
        offset = end
    return (*row, (name[offset:], style))


class CommandPalette(SearchDialog):
    title = "Find anything"
    placeholder = "a command, a character, a power or a rule"
    key_bindings = (
        KeyBinding("enter", "Run or open the entry under the cursor", footer_label="go"),
        KeyBinding("up down", "Move the cursor", footer_label="move"),
        KeyBinding("a-z", "Search: some letters of the name, in order, are enough", footer_label="search"),
        CLOSE_BINDING,
    )

    def __init__(self, entries: Sequence[PaletteEntry], recent_ids: list[str]) -> None:
        """`recent_ids` is oldest first, and is updated in place."""
        super().__init__()
        self._recent_ids = recent_ids
        recency = {entry_id: -index for index, entry_id in enumerate(self._recent_ids, 1)}
        entries = sorted(entries, key=lambda entry: recency.get(entry.id, 0))
        self._index = [(normalize_for_search(entry.name), normalize_for_search(entry.hint), entry) for entry in entries]
        self._query, self._cursor_index, self._visible_range = "", 0, range(0)
        self.matches: Sequence[PaletteEntry] = entries

    def apply_query(self) -> None:
        self._query = query = normalize_for_search(self.editor.text[:_MAX_QUERY_LENGTH])
        subsequence = compile_subsequence(query)
        ranked = [
            (rank, entry)
            for name, hint, entry in self._index
            if (rank := rank_match(query, subsequence, name, hint)) is not None
        ]
        self.matches, self._cursor_index = [entry for _, entry in sorted(ranked, key=lambda pair: pair[0])], 0

    def move_cursor(self, offset: int) -> None:
        self._cursor_index = clamp_index(self._cursor_index + offset, self.matches)

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        error_rows = self.render_error(width)
        self.page_height = max(1, min(_MAX_VISIBLE_ENTRIES, max_height - 4 - len(error_rows)))
        self._visible_range = compute_page_range(len(self.matches), self._cursor_index, self.page_height)
        status = f"{self._cursor_index + 1} of {len(self.matches):,}" if self.matches else ""
        rows = [self._render_entry(index, width) for index in self._visible_range]
        rows = rows or wrap_text("Nothing matches. Try fewer letters.", width, "dim")
        hint = self.matches[self._cursor_index].hint if self.matches else ""
        detail_rows = error_rows or wrap_text(hint, width)[:2]
        search_row, divider = self.render_search_row(status, width), (("─" * width, "faint"),)
        return [search_row, *pad_rows(rows, self.page_height), divider, *pad_rows(detail_rows, 2)]

    def _render_entry(self, index: int, width: int) -> StyledRow:
        entry, has_cursor = self.matches[index], index == self._cursor_index
        name = _highlight_letters(entry.name, self._query, "bold" if has_cursor else "")
        kind = "recent" if not self._query and entry.id in self._recent_ids else entry.kind
        left = (*fit_row(name, min(32, width // 3)), (f" {entry.hint}", "dim"))
        right = ((f" {entry.key}", "accent bold"), (pad_text(kind, _KIND_WIDTH + 1, align_right=True), "dim"))
        return render_cursor_row(justify_row(left, right, width - 1), width, has_cursor)

    def handle_key(self, key: str) -> None:
        if key == "enter":
            self._run_entry(self._cursor_index)
        elif key in ("tab", "shift+tab", "ctrl+n", "ctrl+p"):
            self.move_cursor(1 if key in ("tab", "ctrl+n") else -1)
        else:
            super().handle_key(key)

    def handle_click(self, x: int, y: int) -> None:
        if 0 < y <= len(self._visible_range):
            self._run_entry(self._visible_range[y - 1])

    def _run_entry(self, index: int) -> None:
        if index < len(self.matches):
            entry = self.matches[index]
            other_ids = [entry_id for entry_id in self._recent_ids if entry_id != entry.id]
            self._recent_ids[:] = [*other_ids, entry.id][-_MAX_RECENT_ENTRIES:]
            self.close()
            entry.run()
