"""A scrollable list with a cursor, which renders only the visible items."""

from collections.abc import Callable, Sequence, Sized
from itertools import chain
from math import ceil

from tableside.tui.widgets.panel import Panel
from tableside.tui.widgets.styled_text import (
    StyledRow,
    apply_style,
    arrange_columns,
    compute_column_width,
    fit_row,
    render_placeholder,
)

VERTICAL_KEYS = ("up", "down", "pageup", "pagedown")
NAVIGATION_KEYS = (*VERTICAL_KEYS, "home", "end")
_UNBOUNDED_OFFSET = 1 << 40


def get_key_offset(key: str, page_height: int) -> int:
    return (-1, 1, -page_height, page_height, -_UNBOUNDED_OFFSET, _UNBOUNDED_OFFSET)[NAVIGATION_KEYS.index(key)]


def clamp_index(index: int, items: Sized) -> int:
    """Return the index of `items` that is nearest to `index`, or 0 if there are none."""
    return max(0, min(index, len(items) - 1))


def render_cursor_row(row: StyledRow, width: int, has_cursor: bool, is_active: bool = True) -> StyledRow:
    """Prefix `row` with the cursor column. The cursor has a glyph, so it is visible without color."""
    if not has_cursor:
        return ((" ", ""), *row)
    return apply_style(fit_row((("▌", "accent"), *row), width), "cursor") if is_active else (("▌", "dim"), *row)


class ListPanel[T](Panel):
    has_cursor = True

    def __init__(
        self,
        render_item: Callable[[T, int, bool], StyledRow],
        on_cursor_move: Callable[[], None],
        id: str,
        empty_text: str = "",
        is_selectable: Callable[[T], bool] = lambda item: True,
        column_width: int = 0,
    ) -> None:
        """`render_item` takes an item, a width and whether the cursor is on that item."""
        super().__init__(id=id)
        self._render_item_row, self._on_cursor_move = render_item, on_cursor_move
        self._is_selectable, self._column_width = is_selectable, column_width
        self.empty_text = empty_text
        self.items: Sequence[T] = ()
        self.cursor = self._scroll_offset = 0
        self.is_focused_list = True
        self._column_layout = (1, 1)
        self.click_handler, self.wheel_handler = self._handle_click, self.move_cursor

    @property
    def current_item(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    @property
    def is_highlighted(self) -> bool:
        return self.is_focused_list and not self.is_dimmed

    def set_items(self, items: Sequence[T], is_preferred: Callable[[T], bool] | None = None) -> None:
        """Replace the items. The cursor moves to the first that `is_preferred`, or else stays near its index."""
        self.items = items
        preferred_indexes = (index for index, item in enumerate(items) if is_preferred and is_preferred(item))
        self._set_cursor(next(preferred_indexes, self.cursor), 1)

    def _set_cursor(self, index: int, direction: int) -> None:
        """Move to the first selectable item from `index` in `direction`, or else in the opposite direction."""
        index = clamp_index(index, self.items)
        forward, backward = range(index, len(self.items)), range(index, -1, -1) if self.items else ()
        candidates = chain(forward, backward) if direction > 0 else chain(backward, forward)
        self.cursor = next((candidate for candidate in candidates if self._is_selectable(self.items[candidate])), index)

    def move_cursor(self, offset: int) -> None:
        self._set_cursor(self.cursor + offset, offset)
        self._on_cursor_move()

    def handle_navigation_key(self, key: str) -> None:
        self.move_cursor(get_key_offset(key, self.inner_height))

    def find_index_at(self, x: int, y: int) -> int | None:
        column_count, column_width = self._column_layout
        index = self._scroll_offset + y + min(column_count - 1, max(0, x) // column_width) * self.inner_height
        return index if 0 <= y < self.inner_height and index < len(self.items) else None

    def _handle_click(self, x: int, y: int) -> None:
        if (index := self.find_index_at(x, y)) is not None:
            self.move_cursor(index - self.cursor)

    def draw_rows(self, width: int, height: int) -> Sequence[StyledRow]:
        items = self.items
        if not items or not height:
            self.footer_text = ()
            return render_placeholder(self.empty_text, width)
        column_count = max(1, min(width // self._column_width, ceil(len(items) / height))) if self._column_width else 1
        column_width, capacity = compute_column_width(width, column_count), height * column_count
        self._column_layout = column_count, column_width + 2
        self._scroll_to_cursor(capacity, height if column_count > 1 else 1)
        visible_indexes = range(self._scroll_offset, min(len(items), self._scroll_offset + capacity))
        above, below = self._scroll_offset, len(items) - visible_indexes.stop
        scroll_hint = " ".join(f"{arrow} {count}" for arrow, count in (("↑", above), ("↓", below)) if count)
        self.footer_text = ((scroll_hint, "dim"),) if scroll_hint else ()
        rows = []
        for index in visible_indexes:
            row = self._render_item_row(items[index], column_width - 1, index == self.cursor)
            rows.append(render_cursor_row(row, column_width, index == self.cursor, self.is_highlighted))
        return arrange_columns(rows, width, column_count, height)

    def get_cursor_end_index(self) -> int:
        """Return the index of the last item that must be visible together with the cursor's item."""
        return self.cursor

    def _scroll_to_cursor(self, capacity: int, stride: int) -> None:
        """Also keep the item above the cursor visible, since it may be a heading."""
        first = max(0, self.cursor - (capacity > 2))
        last = min(self.get_cursor_end_index(), self.cursor + capacity - 1)
        has_jumped = self.cursor > self._scroll_offset + capacity  # after a jump, show the items that follow
        top = min(first if has_jumped else self._scroll_offset, first, max(0, len(self.items) - capacity + stride - 1))
        top -= top % stride
        self._scroll_offset = max(top, ceil((last - capacity + 1) / stride) * stride)
