"""Displays the log, loading only the entries near the visible rows."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import batched, groupby
from typing import NamedTuple

from tableside.rules.serialization import replace
from tableside.rules.views.log_formatter import FormattedLine
from tableside.saves.storage.database import DatabaseBusyError
from tableside.saves.storage.log_reader import FormattedEntry, LogReader
from tableside.tui.widgets.list_panel import get_key_offset, render_cursor_row
from tableside.tui.widgets.panel import Panel
from tableside.tui.widgets.styled_text import StyledRow, apply_style, highlight_matches, render_placeholder, wrap_row

_OUTCOME_STYLES = {"failure": "bad", "fumble": "bad bold", "botch": "bad bold", "lose": "bad", "tie": "warn"}
_EMPTY_TEXT, _GM_EMPTY_HINT = "Nothing has happened yet.", " |R| rolls dice, and |N| writes a note."
_MAX_GROUP_SIZE = 500
_GROUP_SUBJECTS = {"buy": "sheets"} | dict.fromkeys(("map", "terrain", "label", "place"), "the map")
"""By the first word of a command. Consecutive entries with the same subject collapse into one row."""
_MARKERS = {"plain": "•", "collapsed": "▸", "expanded": "▾", "undone": "↶"}

# Every command reloads the visible entries, most of which are unchanged.
_wrap_row_cached = lru_cache(maxsize=2000)(wrap_row)


class LogRow(NamedTuple):
    entry: FormattedEntry
    """For a collapsed group, its last entry, with the lines of all."""
    first_number: int
    """The number of the first entry that the row stands for."""
    row: StyledRow


def render_log_line(line: FormattedLine) -> StyledRow:
    if line.outcome and line.outcome in line.text:
        before, outcome, after = line.text.rpartition(line.outcome)
        return ((before, "dim"), (outcome + after, _OUTCOME_STYLES.get(outcome, "good")))
    return ((line.text, "dim" if line.kind in ("rolled", "summed") else ""),)


def _render_entry(entry: FormattedEntry, first_number: int, is_expanded: bool, width: int) -> list[LogRow]:
    state = "plain" if not entry.summary_lines else "expanded" if is_expanded else "collapsed"
    marker = _MARKERS["undone" if entry.is_undone else state]
    rows: list[LogRow] = []
    for line in entry.summary_lines if state == "collapsed" else entry.lines:
        row = render_log_line(line)
        if entry.command_name in ("start", "next") or (line.kind == "said" and state == "collapsed"):
            row = apply_style(row, "dim")  # so that attacks contrast with turn changes
        for part in _wrap_row_cached(apply_style(row, "dim strike") if entry.is_undone else row, width - 2, 2):
            rows.append(LogRow(entry, first_number, (("  ", "") if rows else (f"{marker} ", "accent"), *part)))
    return rows


def _get_group_subject(entry: FormattedEntry) -> str:
    return "" if entry.is_undone else _GROUP_SUBJECTS.get(entry.command_name.partition(" ")[0], "")


def _merge_entries(entries: Sequence[FormattedEntry], subject: str) -> FormattedEntry:
    """Return one entry for `entries`, which are in ascending order."""
    last = entries[-1]
    summary = FormattedLine(f"{len(entries)} changes to {subject}, ending with: {last.lines[0].text}", "summary")
    return replace(last, lines=[line for each in entries for line in each.lines], summary_lines=[summary])


class LogPanel(Panel):
    """With a cursor the panel is scrollable; without one it shows the newest entries."""

    def __init__(self, id: str, cursor: bool) -> None:
        super().__init__(id=id)
        self.has_cursor = cursor
        self.on_cursor_move: Callable[[], None] = self.redraw
        self._log: LogReader | None = None
        self._loaded_rows: list[LogRow] = []
        self._width = 75
        self._has_loaded_start = self._has_loaded_end = False
        self._anchor: int | None = None
        self._scroll_offset = self._cursor = self._covered_height = 0
        self._expands_all = False
        self._toggled_numbers: set[int] = set()
        """The entries whose state is the opposite of `_expands_all`."""
        self.click_handler = self._handle_click
        if cursor:
            self.wheel_handler = lambda direction: self.move_cursor(3 * direction)

    @property
    def current_row(self) -> LogRow | None:
        if self._log and not self._loaded_rows:  # a key may come before the first paint
            self._load_around_cursor(0, 0)
        return self._loaded_rows[self._cursor] if self._loaded_rows else None

    def set_log(self, log: LogReader) -> None:
        """Reload from `log`. If the user has scrolled back in the same log, the position is kept."""
        is_at_end = self._has_loaded_end and self._cursor >= len(self._loaded_rows) - 1
        is_scrolled_back = log == self._log and self._loaded_rows and not is_at_end
        anchor = self._loaded_rows[self._cursor].entry.number + 1 if is_scrolled_back else None
        self._log = log
        self._reset_rows(anchor, from_start=False)

    def _handle_click(self, x: int, y: int) -> None:
        if 0 <= y < len(self._loaded_rows) - self._scroll_offset:
            if not self.has_cursor or self._scroll_offset + y == self._cursor or x < 3:
                self.toggle_entry(self._loaded_rows[self._scroll_offset + y])
            else:
                self.move_cursor(self._scroll_offset + y - self._cursor)

    def _is_expanded(self, entry: FormattedEntry) -> bool:
        is_searching = bool(self._log and self._log.search_text)
        return is_searching or self._expands_all != (entry.number in self._toggled_numbers)

    def toggle_entry(self, log_row: LogRow | None = None) -> None:
        """Expand or collapse the entry of `log_row`, by default the one under the cursor."""
        log_row = log_row or self.current_row
        if log_row and (log_row.entry.summary_lines or log_row.entry.number in self._toggled_numbers):
            self._toggled_numbers ^= {log_row.entry.number}
            self._reset_rows(log_row.entry.number + 1 if self.has_cursor else None, from_start=False)
            self.on_cursor_move()

    def toggle_all_entries(self) -> None:
        self._expands_all, self._toggled_numbers = not self._expands_all, set()
        if self._log:
            self.set_log(self._log)
        self.on_cursor_move()

    @property
    def toggle_label(self) -> str:
        return "hide dice" if self._expands_all else "show dice"

    def adjust_for_dialog(self, dialog_height: int, has_modal_dialog: bool) -> bool:
        """Without a cursor, keep the newest rows above the dialog."""
        previous, self._covered_height = self._covered_height, 0 if self.has_cursor else max(0, dialog_height - 1)
        return super().adjust_for_dialog(dialog_height, has_modal_dialog) or self._covered_height != previous

    def _reset_rows(self, anchor: int | None, from_start: bool) -> None:
        self._loaded_rows, self._anchor = [], anchor
        self._has_loaded_start, self._has_loaded_end = from_start, not from_start and anchor is None

    def _read_entries(self, entries: Iterator[FormattedEntry], row_count: int) -> tuple[list[list[LogRow]], bool]:
        """Return wrapped entries that fill `row_count` rows, and whether `entries` was exhausted first."""
        loaded: list[list[LogRow]] = []
        for rows in self._render_entries(entries):
            loaded.append(rows)
            if (row_count := row_count - len(rows)) <= 0:
                return loaded, False
        return loaded, True

    def _render_entries(self, entries: Iterator[FormattedEntry]) -> Iterator[list[LogRow]]:
        """Yield the rows of each entry, or of each collapsed group."""
        for subject, run in groupby(entries, _get_group_subject):
            for batch in batched(run, _MAX_GROUP_SIZE if subject else 1, strict=False):
                ascending = sorted(batch, key=lambda entry: entry.number)
                if len(batch) > 1 and not self._is_expanded(ascending[-1]):
                    yield _render_entry(_merge_entries(ascending, subject), ascending[0].number, False, self._width)
                else:
                    for entry in batch:
                        yield _render_entry(entry, entry.number, self._is_expanded(entry), self._width)

    def _load_around_cursor(self, above: int, below: int) -> None:
        """Load up to `above` rows before the cursor and `below` rows after it."""
        assert self._log
        page_size = max(4, (above + below) // 2)
        missing_count = above - self._cursor if self._loaded_rows else above + 1
        if missing_count > 0 and not self._has_loaded_start:
            first_number = self._loaded_rows[0].first_number if self._loaded_rows else self._anchor
            loaded, self._has_loaded_start = self._read_entries(
                self._log.read_before(first_number, page_size), missing_count
            )
            rows = [row for entry_rows in reversed(loaded) for row in entry_rows]
            self._cursor = self._cursor + len(rows) if self._loaded_rows else len(rows) - 1
            self._scroll_offset = self._scroll_offset + len(rows) if self._loaded_rows else 0
            self._loaded_rows[:0] = rows
        if (missing_count := self._cursor + below + 1 - len(self._loaded_rows)) > 0 and not self._has_loaded_end:
            last_number = self._loaded_rows[-1].entry.number if self._loaded_rows else 0
            loaded, self._has_loaded_end = self._read_entries(
                self._log.read_after(last_number, page_size), missing_count
            )
            self._loaded_rows += [row for entry_rows in loaded for row in entry_rows]
        self._cursor = max(0, self._cursor)

    def handle_navigation_key(self, key: str) -> None:
        if key in ("home", "end"):
            self._reset_rows(None, from_start=key == "home")
            self._scroll_offset = self._cursor = 0
            self.on_cursor_move()
        else:
            self.move_cursor(get_key_offset(key, self.inner_height))

    def move_cursor(self, offset: int) -> None:
        if self.current_row:
            try:
                self._load_around_cursor(max(0, -offset), max(0, offset))
            except DatabaseBusyError:
                return
            self._cursor = min(max(self._cursor + offset, 0), len(self._loaded_rows) - 1)
            self.on_cursor_move()

    def draw_rows(self, width: int, height: int) -> Sequence[StyledRow]:
        if self._log is None:
            return ()
        height -= self._covered_height if 0 < self._covered_height < height else 0
        if width - self.has_cursor != self._width:
            self._width = width - self.has_cursor
            if self._loaded_rows:
                self.set_log(self._log)
        try:
            self._load_around_cursor(height - 1, height - 1)
        except DatabaseBusyError:
            return [(("Waiting for the file…", "dim"),)]
        if not self._loaded_rows:
            if self._log.search_text or self._log.topics:
                return render_placeholder("Nothing matches. |esc| shows everything.", width)
            return render_placeholder(_EMPTY_TEXT + (_GM_EMPTY_HINT if self._log.seat.is_gm else ""), width)
        max_offset = min(self._scroll_offset, self._cursor, len(self._loaded_rows) - height)
        self._scroll_offset = max(0, max_offset, self._cursor - height + 1)
        rows = [log_row.row for log_row in self._loaded_rows[self._scroll_offset : self._scroll_offset + height]]
        if not self.has_cursor:
            return rows
        rows = [highlight_matches(row, self._log.search_text) for row in rows]
        cursor_y = self._cursor - self._scroll_offset
        return [render_cursor_row(row, width, y == cursor_y, not self.is_dimmed) for y, row in enumerate(rows)]
