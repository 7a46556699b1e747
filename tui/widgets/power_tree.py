"""The list of a tree tab: powers under their prerequisites, marked as known, available or locked."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter

from tableside.rules.views.power_tree import TreeNode, build_tree
from tableside.rules.views.sheet_view import SheetView
from tableside.rules.views.trait_preview import is_power_locked
from tableside.tui.games import GameStyle
from tableside.tui.widgets.list_panel import ListPanel
from tableside.tui.widgets.sheet_cells import get_annotation, render_budget_labels, render_trait_value
from tableside.tui.widgets.styled_text import StyledRow, justify_row, measure_row, measure_text, render_divider

ADD_KEY = "add:power"
STATUS_MARKERS = {"known": ("●", "accent bold"), "available": ("○", "good"), "locked": ("·", "dim")}
_LEGEND = tuple(
    span for name, (glyph, style) in STATUS_MARKERS.items() for span in ((glyph, style), (f" {name} ", "dim"))
)


class PowerTree(ListPanel[TreeNode | str]):
    """A string item is a group's heading."""

    def __init__(self, game_style: GameStyle, on_cursor_move: Callable[[], None]) -> None:
        super().__init__(
            self._render_item, on_cursor_move, "tree", is_selectable=lambda item: not isinstance(item, str)
        )
        self._game_style, self.shows_known_only = game_style, False
        self.groups: dict[str, list[TreeNode]] = {}
        self.known_counts: Counter[str] = Counter()
        self.power_counts: Counter[str] = Counter()

    def set_tree(self, sheet_view: SheetView, tab_index: int, cursor_key: str, can_add: bool) -> None:
        tab, sheet, owned_keys = sheet_view.tabs[tab_index], sheet_view.sheet, sheet_view.owned_keys
        assert tab.tree
        self._sheet_view = sheet_view
        # Both caches last for one sheet.
        self.get_status, self._render_node = lru_cache(None)(self._compute_status), lru_cache(None)(self._build_row)
        groups = build_tree(sheet_view.view.rulebook, sheet_view.placement, tab_index)
        powers = [node for nodes in groups.values() for node in nodes if node.key == node.power_key]
        self.power_counts = Counter(map(attrgetter("group"), powers))
        self.known_counts = Counter([node.group for node in powers if node.key in owned_keys])
        get_priority = tab.tree.get_group_priority or (lambda _, name: sheet.is_locked and self.known_counts[name] > 0)
        groups = self.groups = dict(sorted(groups.items(), key=lambda entry: -get_priority(sheet, entry[0])))
        self._tier_width = max(map(measure_text, tab.tree.tiers), default=-1) + 1
        items: list[TreeNode | str] = []
        for name, nodes in groups.items():
            if self.shows_known_only:
                nodes = [
                    node._replace(guide="") for node in nodes if node.power_key in owned_keys or node.key == cursor_key
                ]
            items += [name, *nodes] if nodes else []
        items += [TreeNode(ADD_KEY, "", "", "", "")] if can_add else []
        self.cursor = self.cursor if cursor_key else 0
        self.set_items(items, lambda item: not isinstance(item, str) and item.key == cursor_key)
        self._tier_starts = {
            item.key
            for previous, item in (pairwise(items) if self._tier_width else ())
            if not isinstance(item, str) and (isinstance(previous, str) or previous.tier != item.tier)
        }
        self.empty_text = "None is known yet. |f| shows them all."
        self.heading = ((f"Known {tab.title}" if self.shows_known_only else tab.title, "accent bold"),)
        self.right_heading = render_budget_labels(sheet_view.list_budgets(tab.tree.budgets), tab.title)
        self.legend = _LEGEND

    @property
    def current_node(self) -> TreeNode | None:
        return None if isinstance(item := self.current_item, str) else item

    def _compute_status(self, key: str) -> str:
        if key in self._sheet_view.owned_keys:
            return "known"
        return "locked" if is_power_locked(self._sheet_view, key) else "available"

    def _render_item(self, item: TreeNode | str, width: int, _: bool) -> StyledRow:
        if not isinstance(item, str):
            return self._render_node(item, width)
        count = f"{self.known_counts[item]} known " if self.known_counts[item] else ""
        return render_divider(((f"{item} ", "bold"), (count, "dim")), width)

    def _build_row(self, node: TreeNode, width: int) -> StyledRow:
        if node.key == ADD_KEY:
            return (("+ ", "accent"), ("Add your own", ""))
        sheet_view = self._sheet_view
        trait, sheet = sheet_view.traits[node.key], sheet_view.sheet
        tier = (node.tier if node.key in self._tier_starts else "").ljust(self._tier_width)
        row: StyledRow = ((tier, "dim"), (node.guide, "faint"))
        value = render_trait_value(trait, sheet, self._game_style)
        if node.key != node.power_key:
            return justify_row((*row, (f" {trait.label}", "")), ((" ", ""), *value), width)
        status = self.get_status(node.key)
        has_problem = any(problem.trait_key == node.key for problem in sheet_view.validation.errors)
        label = (f" {trait.label}", {"known": "bold", "available": "", "locked": "dim"}[status])
        row += (("✗", "bad bold") if has_problem else STATUS_MARKERS[status], label)
        row += ((f" ×{sheet[node.key]}", "accent"),) if sheet[node.key] > 1 else ()
        annotation = get_annotation(sheet_view, trait)
        annotation_fits = measure_row(row) + measure_text(annotation) < width
        return justify_row(row, ((annotation if annotation_fits else "", "dim"),), width)
