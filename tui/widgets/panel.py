"""The Line API base widget of every screen. It repaints only the rows that changed."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Protocol, cast

from textual import events
from textual.geometry import Region
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from tableside.tui.textual_internals import clear_dirty_regions
from tableside.tui.widgets.palette import Palette
from tableside.tui.widgets.styled_text import StyledRow, fit_row, measure_row, measure_text

type DrawFunction = Callable[[int, int], Sequence[StyledRow]]
"""Takes a width and a height, and returns the rows."""


class HasPalette(Protocol):
    palette: Palette


TRUNCATION_HINT = (("y shows all", "dim"),)
"""The footer of a panel whose rows do not fit."""


def _measure_common_suffix(row: StyledRow, other_row: StyledRow) -> int:
    """Return the width of the identical suffix of two rows, which need not be repainted."""
    common_width = 0
    for span, other_span in zip(reversed(row), reversed(other_row), strict=False):
        if span != other_span:
            is_blank = span[1] == other_span[1] and not (span[0] + other_span[0]).strip()
            return common_width + (min(len(span[0]), len(other_span[0])) if is_blank else 0)
        common_width += measure_text(span[0])
    return common_width


def _find_changed_region(row: StyledRow, other_row: StyledRow, y: int, width: int) -> Region:
    common_spans = takewhile(lambda pair: pair[0] == pair[1], zip(row, other_row, strict=False))
    x = measure_row(span for span, _ in common_spans)
    return Region(x, y, max(1, width - x - _measure_common_suffix(row, other_row)), 1)


def render_border(corners: str, left: StyledRow, right: StyledRow, width: int, style: str) -> StyledRow:
    left, right = (((" ", ""), *label, (" ", "")) if label else () for label in (left, right))
    if measure_row(left) + measure_row(right) > width - 4:
        right = right if measure_row(right) < width // 2 else ()
        left = fit_row(left, min(measure_row(left), max(0, width - 4 - measure_row(right))))
    line = "─" * (width - 4 - measure_row(left) - measure_row(right))
    return ((f"{corners[0]}─", style), *left, (line, style), *right, (f"─{corners[1]}", style))


class PanelGroup(Widget, inherit_css=False):
    """Lays out panels, like `textual.containers.Container`, whose import takes 3 ms."""


class Panel(Widget, inherit_css=False):
    """The border is drawn as part of the rows, because setting `border_title` repaints the whole widget."""

    has_cursor = False

    def __init__(self, draw: DrawFunction | None = None, id: str | None = None, framed: bool = True) -> None:
        super().__init__(id=id)
        if draw:
            self.draw_rows = draw  # type: ignore[method-assign, assignment]
        self.is_framed = framed
        self.heading: StyledRow = ()
        self.right_heading: StyledRow = ()
        """Shown at the right end of the top border."""
        self.footer_text: StyledRow = ()
        self.legend: StyledRow = ()
        """Shown at the left end of the bottom border."""
        self.border_style = "faint"
        self.is_dimmed = False
        """Whether a modal dialog receives the keys instead of this panel."""
        self.click_handler: Callable[[int, int], None] | None = None
        self.wheel_handler: Callable[[int], None] | None = None
        self._rows: list[StyledRow] = []
        self._drawn_size = (0, 0)

    def draw_rows(self, width: int, height: int) -> Sequence[StyledRow]:
        """Return the content rows. May also set `heading`, `right_heading` and `footer_text`."""
        return ()

    @property
    def inner_height(self) -> int:
        return max(1, self._drawn_size[1] - 2 * self.is_framed)

    def redraw(self) -> None:
        width, height = self._drawn_size
        if not self._rows:
            return
        previous_rows, self._rows = self._rows, self._compose_rows(width, height)
        regions = [
            _find_changed_region(row, previous, y, width)
            for y, (row, previous) in enumerate(zip(self._rows, previous_rows, strict=True))
            if row != previous
        ]
        if regions:
            self.refresh(*regions)

    def adjust_for_dialog(self, dialog_height: int, has_modal_dialog: bool) -> bool:
        """Adapt to a dialog of `dialog_height` rows, and return whether a redraw is needed."""
        previous, self.is_dimmed = self.is_dimmed, has_modal_dialog and self.has_cursor
        return self.is_dimmed != previous

    def repaint(self) -> None:
        """Discard the cached rows and repaint everything, as after a theme change or on becoming visible."""
        self._rows = []
        self.refresh()

    def _compose_rows(self, width: int, height: int) -> list[StyledRow]:
        inner_width, inner_height = (max(1, width - 4), max(0, height - 2)) if self.is_framed else (width, height)
        rows = [fit_row(row, inner_width) for row in self.draw_rows(inner_width, inner_height)[:inner_height]]
        rows += [((" " * inner_width, ""),)] * (inner_height - len(rows))
        if not self.is_framed:
            return rows
        style = "faint" if self.is_dimmed else self.border_style
        edge, padding = ("│", style), (" ", "")
        top = render_border("╭╮", self.heading, self.right_heading, width, style)
        bottom = render_border("╰╯", self.legend, self.footer_text, width, style)
        framed_rows = [top, *[(edge, padding, *row, padding, edge) for row in rows], bottom]
        return framed_rows[:height] if width > 4 else [fit_row((), width)] * height

    def render_lines(self, crop: Region) -> list[Strip]:
        # Rows fill the widget and carry their own colors, so Textual's pass that adds
        # padding, borders and backgrounds to each line would only cost time.
        width, height = self.size
        if not self._rows or self._drawn_size != (width, height):
            self._drawn_size = width, height
            self._rows = self._compose_rows(width, height)
        clear_dirty_regions(self)
        selection = self.text_selection
        return [self._render_strip(y, selection).crop(crop.x, crop.right) for y in crop.line_range]

    def _render_strip(self, y: int, selection: Selection | None = None) -> Strip:
        width = self._drawn_size[0]
        row = self._rows[y] if 0 <= y < len(self._rows) else fit_row((), width)
        if selection:
            before, selected, after = self._split_row(y, selection)
            row = (*before, ("".join([text for text, _ in selected]), "reverse"), *after) if selected else row
        return cast(HasPalette, self.app).palette.render_strip(row, width)

    def render_line(self, y: int) -> Strip:
        """Textual calls this only to find the character under the mouse, so painting does not pay for the offsets."""
        return self._render_strip(y).apply_offsets(0, y)

    def _split_row(self, y: int, selection: Selection) -> tuple[StyledRow, StyledRow, StyledRow]:
        """Return the characters of row `y` before, in and after `selection`, which never includes the border."""
        span, margin = selection.get_span(y), 2 * self.is_framed
        if span is None or not self.is_framed <= y < len(self._rows) - self.is_framed:
            return (), (), ()
        characters = tuple((character, style) for text, style in self._rows[y] for character in text)
        start, end = max(margin, span[0]), min(len(characters) - margin, span[1] if span[1] >= 0 else len(characters))
        return characters[:start], characters[start:end], characters[end:]

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        rows = filter(None, (self._split_row(y, selection)[1] for y in range(len(self._rows))))
        return "\n".join("".join(text for text, _ in row).lstrip("▌").rstrip() for row in rows).rstrip(), "\n"

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()  # a double click would select the whole panel
        if self.click_handler and not self.text_selection:  # a drag also ends in a click
            self.click_handler(event.x - 2 * self.is_framed, event.y - self.is_framed)

    def on_mouse_scroll_down(self) -> None:
        if self.wheel_handler:
            self.wheel_handler(1)

    def on_mouse_scroll_up(self) -> None:
        if self.wheel_handler:
            self.wheel_handler(-1)
