"""The panels of the builder page, and the cursor that they share."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from tableside.rules.engine.game_interface import Meter
from tableside.rules.sheet.model import Budget, DerivedStat, Trait
from tableside.rules.views.sheet_layout import Companion, Group
from tableside.rules.views.sheet_view import SheetValue, SheetView, StepView
from tableside.saves.session.screen_position import ScreenPosition
from tableside.tui.games import GameStyle
from tableside.tui.widgets.character_card import render_breakdowns
from tableside.tui.widgets.list_panel import clamp_index, get_key_offset
from tableside.tui.widgets.panel import TRUNCATION_HINT, Panel
from tableside.tui.widgets.power_tree import ADD_KEY, PowerTree
from tableside.tui.widgets.sheet_grid import SheetGrid
from tableside.tui.widgets.sheet_status import (
    render_condition,
    render_hint,
    render_status_row,
    render_tab_row,
    render_todo,
)
from tableside.tui.widgets.styled_text import (
    StyledRow,
    highlight_keys,
    justify_row,
    render_placeholder,
    wrap_row,
    wrap_text,
)
from tableside.tui.widgets.trait_card import render_next_step, render_origin, render_power_card

_INACTIVE_HINT = (("Digits change the page; an arrow returns to the cell", "dim"),)


class SheetPanels:
    def __init__(
        self, game_style: GameStyle, position: ScreenPosition, set_tree_mode: Callable[[bool], object]
    ) -> None:
        self._position, self._set_tree_mode = position, set_tree_mode
        self.bar = Panel(self._draw_bar, "bar", framed=False)
        self.grid = SheetGrid(game_style, self._move_to_cell)
        self.index = Panel(self._draw_index, "index")
        self.tree = PowerTree(game_style, self._follow_tree_cursor)
        self.card, self.detail = Panel(self._draw_card, "power"), Panel(self._draw_detail, "detail")
        self.todo = Panel(self._draw_todo, "todo")
        self.panels = (self.bar, self.grid, self.index, self.tree, self.card, self.detail, self.todo)
        self.bar.click_handler, self.index.click_handler = self._handle_bar_click, self._handle_index_click
        self.grid.wheel_handler = lambda offset: self.move_cursor("down" if offset > 0 else "up")
        self.sheet_view: SheetView | None = None
        self.is_tree = self.has_todo = self.selects_new_power = self._can_add_rows = self._shows_hint = False
        self.is_cursor_active = True
        """Whether a digit enters a number, instead of changing the page."""
        self.tab_index, self._placeholder, self._chosen_step_title = 0, "", ""
        self._tab_indexes: list[int] = []
        self._tab_ends: list[tuple[int, int]] = []
        self._index_groups: list[str] = []
        self._drawn_key: tuple[object, ...] = ()

    # Loading

    def show_placeholder(self, text: str) -> None:
        self.sheet_view, self._placeholder = None, text
        self._show_tree(False)

    def show_sheet(self, sheet_view: SheetView, can_add_rows: bool) -> None:
        previous, self.sheet_view, self._can_add_rows = self.sheet_view, sheet_view, can_add_rows
        key, is_same_character = self.cursor_key, previous and previous.character_id == sheet_view.character_id
        self._describe_cell = lru_cache(64)(self._build_description)
        if previous and previous.placement is not sheet_view.placement and is_same_character:
            # The cursor follows a trait that was just named or a power that was just written.
            source = previous.traits.get(key)
            if self.selects_new_power or (source and source.kind == "new"):
                key = next((other for other in sheet_view.traits if other not in previous.traits), key)
            self.selects_new_power = False
        self._tab_indexes = sheet_view.list_tab_indexes()
        if is_same_character and self.tab_index < len(sheet_view.tabs) and key == self.cursor_key and key:
            self._load_tab(self.tab_index, key)
        else:
            self._shows_hint = not is_same_character and not key
            self._load_tab(sheet_view.placement.tab_indexes.get(key, 0), key)

    def _show_tree(self, is_tree: bool) -> None:
        if is_tree != self.is_tree:
            self.is_tree = is_tree
            self._set_tree_mode(is_tree)
            for panel in self.panels:
                panel.repaint()

    def _load_tab(self, tab_index: int, key: str) -> None:
        """Show a tab with the cursor on `key`. If that cell is gone, the cursor keeps its index."""
        sheet_view, grid = self._require_view(), self.grid
        previous_keys = list(grid.cells) if tab_index == self.tab_index else []
        self.tab_index = tab_index
        self._show_tree(sheet_view.tabs[tab_index].tree is not None)
        if self.is_tree:
            self.tree.set_tree(sheet_view, tab_index, key, self._can_add_rows)
            self._set_cursor(self.tree.current_node.key if self.tree.current_node else "")
            return
        grid.set_boxes(sheet_view, sheet_view.list_boxes(tab_index, key))
        keys = list(grid.cells) or [""]
        if self._get_cell_key(key) not in grid.cells:
            key = keys[min(previous_keys.index(key), len(keys) - 1) if key in previous_keys else 0]
        self._set_cursor(key)

    def _require_view(self) -> SheetView:
        assert self.sheet_view
        return self.sheet_view

    # The cursor

    @property
    def cursor_key(self) -> str:
        return self._position.trait_key

    def _get_cell_key(self, key: str) -> str:
        """Return `key`, or for a companion trait the key of the cell that it shares."""
        if key in self.grid.cells:
            return key
        companion_keys = self._require_view().placement.companion_keys
        return next((cell_key for cell_key, companion_key in companion_keys.items() if companion_key == key), key)

    def _set_cursor(self, key: str) -> None:
        self._position.trait_key, self.grid.cursor_key = key, self._get_cell_key(key)

    def set_cursor_active(self, is_active: bool) -> None:
        if is_active != self.is_cursor_active:
            self.is_cursor_active = is_active
            self.redraw()

    @property
    def current_source(self) -> Trait | SheetValue | Group | None:
        cell = None if self.is_tree else self.grid.cells.get(self.cursor_key)
        return self._require_view().traits.get(self.cursor_key) or (cell.source if cell else None)

    @property
    def current_label(self) -> str:
        if trait := self._require_view().traits.get(self.cursor_key):
            return trait.label
        return cell.label if (cell := self.grid.cells.get(self.cursor_key)) else ""

    @property
    def current_companion(self) -> tuple[Companion, Trait] | None:
        sheet_view = self._require_view()
        if self.is_tree or not (key := sheet_view.placement.companion_keys.get(self.grid.cursor_key)):
            return None
        companions = (view.box.companion for view in self.grid.boxes if view.box.companion)
        return next(((each, sheet_view.traits[key]) for each in companions if key.startswith(each.category)), None)

    @property
    def nearest_power_key(self) -> str:
        nodes = (item for item in reversed(self.tree.items[: self.tree.cursor + 1]) if not isinstance(item, str))
        return next(
            (node.power_key for node in nodes if node.power_key), next(iter(self.tree.groups.values()))[0].power_key
        )

    @property
    def current_step(self) -> StepView | None:
        """The step of the cell under the cursor: the one that "n" chose, else the first unfinished one."""
        sheet_view, key = self._require_view(), self.grid.cursor_key
        titles = {sheet_view.tabs[self.tab_index].title, *(() if self.is_tree else (self.grid.box_titles.get(key),))}
        steps = [view for view in sheet_view.steps if not titles.isdisjoint(view.step.locations)]
        return min(steps, key=lambda view: (view.step.title != self._chosen_step_title, view.is_done), default=None)

    def select_location(self, location: tuple[int, str] | None) -> None:
        if location:
            self._shows_hint = False
            self._load_tab(*location)
            self.redraw()

    def select_cell(self, key: str) -> None:
        self.select_location((self._require_view().placement.tab_indexes[key], key))

    def select_step(self, view: StepView) -> None:
        self._chosen_step_title = view.step.title
        self.select_location(self._require_view().locate_step(view))
        self._shows_hint = True
        self.redraw()

    def _move_to_cell(self, key: str) -> None:
        self.is_cursor_active = self.grid.is_cursor_active = True
        self._shows_hint = False
        self._set_cursor(key)
        if self._get_redraw_key() != self._drawn_key:
            self.redraw()
            return
        for panel in (self.tree, self.card) if self.is_tree else (self.grid, self.detail):
            panel.redraw()

    def _get_redraw_key(self) -> tuple[object, ...]:
        """Return what the panels without a cursor depend on, apart from the sheet."""
        node = self.tree.current_node if self.is_tree else None
        return node.group if node else "", self.current_step if self.sheet_view else None

    def _follow_tree_cursor(self) -> None:
        self._move_to_cell(self.tree.current_node.key if self.tree.current_node else "")

    def move_cursor(self, key: str) -> None:
        if key.startswith("shift+"):
            if self.is_tree:
                self.jump_to_group("tab" if key == "shift+right" else "shift+tab")
            elif self.grid.cells:
                self._move_to_cell(self.grid.find_neighbor(1 if key == "shift+right" else -1))
        elif self.is_tree:
            self.tree.handle_navigation_key(key)
        elif keys := list(self.grid.cells):
            index = keys.index(self.grid.cursor_key) + get_key_offset(key, self.grid.inner_height)
            self._move_to_cell(keys[clamp_index(index, keys)])

    def _list_group_starts(self) -> tuple[list[tuple[int, str]], int]:
        """Return the index and the key of each group's first cell, and the cursor's index."""
        if self.is_tree:
            pairs = enumerate(zip(self.tree.items, self.tree.items[1:], strict=False), 1)
            starts = [
                (index, node.key)
                for index, (item, node) in pairs
                if isinstance(item, str) and not isinstance(node, str)
            ]
            return starts, self.tree.cursor
        keys = list(self.grid.cells)
        first_keys = [group.cells[0].key for view in self.grid.boxes for group in view.groups]
        return [(keys.index(key), key) for key in first_keys], keys.index(self.grid.cursor_key) if keys else 0

    def jump_to_group(self, key: str) -> None:
        """Go to the next group for "tab", or else the previous one, continuing on the neighboring tab."""
        direction, (starts, cursor) = 1 if key == "tab" else -1, self._list_group_starts()
        candidates = [cell_key for index, cell_key in starts[::direction] if (index - cursor) * direction > 0]
        if not candidates:
            self.switch_tab("." if direction > 0 else ",")
            candidates = [cell_key for _, cell_key in self._list_group_starts()[0][::direction]]
        if candidates and self.is_tree:
            self.select_location((self.tab_index, candidates[0]))
        elif candidates:
            self._move_to_cell(candidates[0])

    def _list_visible_tabs(self) -> list[int]:
        return sorted({*self._tab_indexes, self.tab_index})

    def switch_tab(self, key: str) -> None:
        indexes = self._list_visible_tabs()
        self.select_location((indexes[(indexes.index(self.tab_index) + (1 if key == "." else -1)) % len(indexes)], ""))

    def toggle_filter(self, _: str) -> None:
        self.tree.shows_known_only ^= True
        is_kept = not self.tree.shows_known_only or self.cursor_key in self._require_view().owned_keys
        self.select_location((self.tab_index, self.cursor_key if is_kept else ""))

    def _handle_bar_click(self, x: int, y: int) -> None:
        if self.sheet_view and not y and (index := next((index for end, index in self._tab_ends if x < end), -1)) >= 0:
            self.select_location((index, ""))

    def _handle_index_click(self, _: int, y: int) -> None:
        if 0 <= y < len(self._index_groups):
            self.select_cell(self.tree.groups[self._index_groups[y]][0].key)

    # Drawing

    def redraw(self) -> None:
        self.grid.is_cursor_active, self._drawn_key = self.is_cursor_active, self._get_redraw_key()
        panels = (self.index, self.tree, self.card) if self.is_tree else (self.grid, self.detail, self.todo)
        for panel in (self.bar, *panels) if self.sheet_view else (self.detail,):
            panel.redraw()

    def _draw_bar(self, width: int, _: int) -> Sequence[StyledRow]:
        if not (sheet_view := self.sheet_view):
            return ()
        row, self._tab_ends = render_tab_row(sheet_view, self._list_visible_tabs(), self.tab_index, width)
        return [row, render_status_row(sheet_view, self.current_step, width)]

    def _draw_index(self, width: int, height: int) -> Sequence[StyledRow]:
        names, node = list(self.tree.groups), self.tree.current_node
        start = names.index(node.group) // max(1, height) * height if node and node.group in self.tree.groups else 0
        self._index_groups, self.index.heading = names[start : start + height], (("Groups", "bold"),)
        self.index.footer_text = highlight_keys("|tab| next", "dim")
        return [self._render_index_row(name, bool(node and node.group == name), width) for name in self._index_groups]

    def _render_index_row(self, name: str, is_current: bool, width: int) -> StyledRow:
        known_count = self.tree.known_counts[name]
        label = (("▶ ", "accent"), (name, "bold")) if is_current else (("  ", ""), (name, ""))
        count = (f" {known_count}/{self.tree.power_counts[name]}", "accent" if known_count else "dim")
        return justify_row(label, (count,), width)

    def render_description(self, width: int) -> list[StyledRow]:
        return self._describe_cell(self.cursor_key, width, 1 << 16)

    def _build_description(self, key: str, width: int, height: int) -> list[StyledRow]:
        """Describe the cell under the cursor, as one paragraph if it exceeds `height`."""
        sheet_view, source = self._require_view(), self.current_source
        match source:
            case Trait() if key in sheet_view.placement.power_rows and height > 8:
                return render_power_card(sheet_view, source, width)
            case Trait():
                step = render_next_step(sheet_view, source)
                note = source.note or sheet_view.view.describe_power(sheet_view.sheet, key)
                rows = wrap_row(step, width) + (wrap_text(note, width, "dim") if note else [])
                return rows if len(rows) <= height else wrap_row((*step, (note, "dim")), width)
            case DerivedStat():
                return render_breakdowns([source], width)
            case Meter():
                return wrap_text(f"{source.current_value} of {source.maximum} now. Typing a number sets it.", width)
            case Budget():
                spent, total = source.format_amount(source.spent), source.format_amount(source.total)
                return wrap_text(f"{spent} spent of {'at most ' if source.is_limit else ''}{total}.", width)
        text = (
            "|enter| writes a power of your own, for this campaign."
            if key == ADD_KEY
            else "|enter| lists what there is."
        )
        return wrap_row(highlight_keys(text), width) if key else []

    def _draw_description(self, panel: Panel, width: int, height: int) -> list[StyledRow]:
        source, step = self.current_source, self.current_step if self._shows_hint else None
        panel.heading = ((self.current_label, "bold"),) if self.current_label else ()
        if choice_text := self._require_view().sheet.choices.get(self.cursor_key):
            panel.heading += ((f" · {choice_text}", ""),)
        panel.right_heading = render_origin(source) if isinstance(source, Trait) else ()
        rows = self._describe_cell(self.cursor_key, width, height)
        if step and self.is_tree:
            rows = [*render_hint(step, width), (), *rows]
        elif step and not self.has_todo:
            rows = render_hint(step, width)
        panel.footer_text = TRUNCATION_HINT if len(rows) > height else ()
        return rows

    def _draw_card(self, width: int, height: int) -> Sequence[StyledRow]:
        return self._draw_description(self.card, width, height) if self.sheet_view else ()

    def _draw_detail(self, width: int, height: int) -> Sequence[StyledRow]:
        if not self.sheet_view:
            self.detail.heading = self.detail.right_heading = self.detail.footer_text = ()
            return render_placeholder(self._placeholder, width)
        rows = self._draw_description(self.detail, width, height)
        self.detail.legend = () if self.is_cursor_active else _INACTIVE_HINT
        return rows

    def _draw_todo(self, width: int, height: int) -> Sequence[StyledRow]:
        if not self.sheet_view:
            return ()
        rows = render_todo(self.sheet_view, self.current_step, width)
        has_problems = bool(self.sheet_view.validation.problems)
        self.todo.heading = (("To do" if rows else "Carried, and in effect", "bold"),)
        self.todo.footer_text = highlight_keys("|p| goes to a problem", "dim") if has_problems else ()
        return rows or render_condition(self.sheet_view, width)
