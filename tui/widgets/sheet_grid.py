"""Packs the boxes of a sheet's tab into the available width, and draws them with a cursor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from math import ceil
from typing import NamedTuple

from tableside.rules.views.sheet_view import BoxView, Cell, SheetView
from tableside.tui.games import GameStyle
from tableside.tui.widgets.panel import Panel, render_border
from tableside.tui.widgets.sheet_cells import CellRenderer, render_budget_labels
from tableside.tui.widgets.styled_text import StyledRow, apply_style, fit_row, justify_row, measure_row, measure_text

_FRAME_WIDTH = 4
"""The two borders, the cursor column and the right padding."""
_MAX_GAP, _MAX_STRETCH = 3, 18
_EDGE = ("│", "faint")


class CellRegion(NamedTuple):
    key: str
    x: int
    y: int
    width: int
    height: int


@dataclass
class Canvas:
    rows: list[StyledRow] = field(default_factory=list)
    regions: dict[str, CellRegion] = field(default_factory=dict)


class _Block(NamedTuple):
    """Rows that stay in one column: a cell, a titled group, or a gap."""

    rows: list[StyledRow]
    cells: list[tuple[str, int, int]]
    """The key, the first row and the row count of each cell."""


class _Stack(NamedTuple):
    """Boxes of one shelf that are drawn one above the other."""

    span: int
    """The width in grid columns."""
    views: list[BoxView]


def _split_columns(blocks: Sequence[_Block], column_count: int) -> list[list[_Block]]:
    """Divide `blocks`, in order, among at most `column_count` columns of the least height."""
    heights = [len(block.rows) for block in blocks]
    limit = max(max(heights), -(-sum(heights) // column_count))
    while True:
        columns: list[list[_Block]] = [[]]
        used_height = 0
        for block, height in zip(blocks, heights, strict=True):
            if used_height + height > limit:
                columns.append([])
                used_height = 0
            columns[-1].append(block)
            used_height += height
        if len(columns) <= column_count:
            return columns
        limit += 1


class BoxPacker:
    """Fills shelves from left to right on a grid of equal columns. Short boxes stack, and spare columns widen."""

    def __init__(self, sheet_view: SheetView, game_style: GameStyle, width: int) -> None:
        self._sheet_view, self._game_style, self._width = sheet_view, game_style, width
        self._grid_count = max(1, width // (sheet_view.layout.cell_width + _FRAME_WIDTH))
        self._problem_keys = {problem.trait_key for problem in sheet_view.validation.errors}

    def _get_cell_width(self, view: BoxView) -> int:
        return (view.box.cell_width or self._sheet_view.layout.cell_width) + 2

    def _count_columns(self, view: BoxView, width: int) -> int:
        """Return the columns that fit, except those that would stay empty or split a short list too finely."""
        max_count = max(1, (width - 2) // self._get_cell_width(view))
        if view.groups[0].group.title:
            return ceil(len(view.groups) / ceil(len(view.groups) / max_count))
        cell_count = sum(len(group.cells) for group in view.groups)
        return min(max_count, cell_count, max(2, ceil(cell_count / 2)))

    def _estimate_height(self, view: BoxView, span: int) -> int:
        heights = [max(len(cells), view.box.slot_count) + bool(group.title) for group, cells in view.groups]
        if not view.groups[0].group.title:
            heights = [1] * sum(heights)
        blocks = [_Block([()] * height, []) for height in heights]
        columns = _split_columns(blocks, self._count_columns(view, span * self._width // self._grid_count))
        return 2 + max(sum(len(block.rows) for block in column) for column in columns)

    def _arrange_shelves(self, views: Sequence[BoxView]) -> list[list[_Stack]]:
        shelves: list[list[_Stack]] = [[]]

        def measure_stack(stack: _Stack) -> int:
            return sum(self._estimate_height(view, stack.span) for view in stack.views)

        def fits_last_stack(shelf: Sequence[_Stack], view: BoxView) -> bool:
            """Return whether adding `view` makes `shelf` at most one row taller."""
            extended = _Stack(shelf[-1].span, [*shelf[-1].views, view])
            return measure_stack(extended) <= 1 + max(map(measure_stack, shelf))

        for view in views:
            width = view.box.column_count * self._get_cell_width(view) + 2
            span, shelf = min(self._grid_count, -(-width * self._grid_count // self._width)), shelves[-1]
            if sum(stack.span for stack in shelf) + span <= self._grid_count:
                shelf.append(_Stack(span, [view]))
            elif shelf[-1].span >= span and fits_last_stack(shelf, view):
                shelf[-1].views.append(view)
            else:
                shelves.append([_Stack(span, [view])])
        for shelf in filter(None, shelves):
            for _ in range(self._grid_count - sum(stack.span for stack in shelf)):
                index = max(range(len(shelf)), key=lambda index: measure_stack(shelf[index]) / shelf[index].span)
                shelf[index] = shelf[index]._replace(span=shelf[index].span + 1)
        return shelves

    def _render_blocks(self, view: BoxView, width: int, has_neighbors: bool) -> list[_Block]:
        blocks, companion_keys = [], self._sheet_view.placement.companion_keys
        # Spare width goes first to the gap between columns, so that a value stays nearest to its own label.
        min_width = self._get_cell_width(view) - 2
        gap = max(0, min(_MAX_GAP, width - 2 - min_width)) if has_neighbors else 0
        text_width = min(width - 2 - gap, min_width + _MAX_STRETCH)
        padding = (" " * (width - 1 - text_width), "")
        for group, cells in view.groups:
            renderer, block = (CellRenderer(self._sheet_view, view.box, cells, self._game_style), _Block([], []))
            if group.title:
                budgets = self._sheet_view.list_budgets(group.budgets)
                amounts = render_budget_labels(budgets, budgets[0].name) if budgets else ()
                title = justify_row(((group.title, "bold underline"),), amounts, text_width)
                block.rows.append(((" ", ""), *title, padding))
            for cell in cells:
                has_problem = cell.key in self._problem_keys or companion_keys.get(cell.key) in self._problem_keys
                rows = renderer.render_cell(cell, text_width)
                block.cells.append((cell.key, len(block.rows), len(rows)))
                marker = ("✗", "bad bold") if has_problem else (" ", "")
                block.rows.extend([(marker, *fit_row(row, text_width), padding) for row in rows])
                if not group.title:
                    blocks.append(block)
                    block = _Block([], [])
            if group.title:
                block.rows.extend([fit_row(((" ·", "faint"),), width)] * (view.box.slot_count - len(cells)))
                blocks.append(block)
        return blocks

    def _render_content(self, view: BoxView, width: int, x: int, y: int, canvas: Canvas) -> list[StyledRow]:
        """Return the rows inside the frame of a box at `x` and `y`, and record the regions of its cells."""
        column_count = self._count_columns(view, width)
        column_width = (width - 2) // column_count
        columns: list[list[StyledRow]] = []
        for blocks in _split_columns(self._render_blocks(view, column_width, column_count > 1), column_count):
            left, rows = x + 1 + len(columns) * column_width, list[StyledRow]()
            for block in blocks:
                for key, offset, height in block.cells:
                    canvas.regions[key] = CellRegion(key, left, y + 1 + len(rows) + offset, column_width, height)
                rows += block.rows
            columns.append(rows)
        blank, padding = ((" " * column_width, ""),), (" " * (width - 2 - column_width * len(columns)), "")
        return [(_EDGE, *sum(parts, ()), padding, _EDGE) for parts in zip_longest(*columns, fillvalue=blank)]

    def _render_borders(self, view: BoxView, width: int) -> tuple[StyledRow, StyledRow]:
        box, budgets = view.box, self._sheet_view.list_budgets(view.box.budgets)
        title: StyledRow = ((box.title, "accent bold"),)
        amounts = render_budget_labels(budgets, box.title)
        if len(budgets) == 1 and measure_row(title + amounts) + 10 > width:
            amounts = render_budget_labels(budgets, budgets[0].name)
        separator = (" " if amounts and not amounts[0][0] else " · ", "dim")
        heading = (*title, separator, *amounts) if amounts else title
        legend = ((box.legend, "dim"),) if 0 < measure_text(box.legend) <= width - 6 else ()
        return render_border("╭╮", heading, (), width, "faint"), render_border("╰╯", legend, (), width, "faint")

    def render_boxes(self, views: Sequence[BoxView]) -> Canvas:
        canvas = Canvas()
        for shelf in self._arrange_shelves(views):
            stacks: list[list[StyledRow]] = []
            used_count = 0
            for span, stack_views in shelf:
                x, right = (count * self._width // self._grid_count for count in (used_count, used_count + span))
                rows: list[StyledRow] = []
                for view in stack_views:
                    top, bottom = self._render_borders(view, right - x)
                    rows += [
                        top,
                        *self._render_content(view, right - x, x, len(canvas.rows) + len(rows), canvas),
                        bottom,
                    ]
                stacks.append(rows)
                used_count += span
            height = max(map(len, stacks), default=0)
            for rows in stacks:
                rows[-1:-1] = [(_EDGE, (" " * (measure_row(rows[0]) - 2), ""), _EDGE)] * (height - len(rows))
            canvas.rows += [sum(parts, ()) for parts in zip(*stacks, strict=True)]
        return canvas


def _draw_cursor(row: StyledRow, region: CellRegion, is_active: bool) -> StyledRow:
    start = end = x = 0
    while x < region.x + region.width:
        x, end = x + measure_text(row[end][0]), end + 1
        start = end if x <= region.x else start
    cell = row[start + 1 : end]
    cell = apply_style((("▌", "accent"), *cell), "cursor") if is_active else (("▌", "dim"), *cell)
    return (*row[:start], *cell, *row[end:])


class SheetGrid(Panel):
    """The boxes are rendered once for each sheet and width; moving the cursor restyles only its rows."""

    has_cursor = True

    def __init__(self, game_style: GameStyle, on_select: Callable[[str], None]) -> None:
        super().__init__(id="grid", framed=False)
        self._game_style, self._on_select = game_style, on_select
        self._sheet_view: SheetView | None = None
        self._canvas, self._canvas_width, self._scroll_offset = Canvas(), 0, 0
        self.boxes: Sequence[BoxView] = ()
        self.cells: dict[str, Cell] = {}
        self.box_titles: dict[str, str] = {}
        """By cell key."""
        self.cursor_key, self.is_cursor_active = "", True
        self.click_handler = self._handle_click

    def set_boxes(self, sheet_view: SheetView, boxes: Sequence[BoxView]) -> None:
        self._sheet_view, self.boxes, self._canvas_width = sheet_view, boxes, 0
        self.cells = {cell.key: cell for view in boxes for group in view.groups for cell in group.cells}
        self.box_titles = {cell.key: view.box.title for view in boxes for group in view.groups for cell in group.cells}

    def _get_canvas(self, width: int) -> Canvas:
        if self._canvas_width != width and self._sheet_view:
            self._canvas_width = width
            self._canvas = BoxPacker(self._sheet_view, self._game_style, width).render_boxes(self.boxes)
        return self._canvas

    def draw_rows(self, width: int, height: int) -> Sequence[StyledRow]:
        canvas = self._get_canvas(width)
        region = canvas.regions.get(self.cursor_key)
        if len(canvas.rows) > height:
            height -= 1
        if region and region.y - 2 < self._scroll_offset:
            self._scroll_offset = region.y - max(2, height // 3)
        elif region and region.y + region.height >= self._scroll_offset + height:
            self._scroll_offset = region.y - height // 3
        top = self._scroll_offset = max(0, min(self._scroll_offset, len(canvas.rows) - height))
        rows = canvas.rows[top : top + height]
        if region:
            for y in range(region.y - top, min(len(rows), region.y - top + region.height)):
                rows[y] = _draw_cursor(rows[y], region, self.is_cursor_active and not self.is_dimmed)
        return [*rows, self._render_scroll_hint(canvas, top, top + height)] if len(canvas.rows) > height else rows

    def _render_scroll_hint(self, canvas: Canvas, top: int, bottom: int) -> StyledRow:
        """Name the boxes that continue below or above the visible rows."""
        below = [view.box.title for view in self.boxes if canvas.regions[view.groups[-1].cells[-1].key].y >= bottom]
        above = [view.box.title for view in self.boxes if canvas.regions[view.groups[0].cells[0].key].y < top]
        text = f" ↓ {' · '.join(below)}" if below else f" ↑ {' · '.join(above)}" if above else ""
        return ((text if measure_text(text) <= self._canvas_width else f"{text[:3]}{len(below or above)} more", "dim"),)

    def find_neighbor(self, direction: int) -> str:
        """Return the key of the nearest cell to the right (1) or left (-1) of the cursor, or else the cursor's."""
        regions = self._get_canvas(self._drawn_size[0] or self.app.size.width).regions
        current = regions[self.cursor_key]
        candidates = [region for region in regions.values() if (region.x - current.x) * direction > 0]
        return min(candidates or [current], key=lambda other: (abs(other.y - current.y), abs(other.x - current.x))).key

    def _handle_click(self, x: int, y: int) -> None:
        for region in self._canvas.regions.values():
            if 0 <= x - region.x < region.width and 0 <= y + self._scroll_offset - region.y < region.height:
                self._on_select(region.key)
                return
