"""The rules page: the quick reference, settings and tables, each item labelled with its origin."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from textual.app import ComposeResult

from tableside.rules.content.reference import REMOVED_LABEL, ReferenceItem, ReferenceTopic
from tableside.rules.content.rulebook import Rulebook
from tableside.rules.search import normalize_for_search
from tableside.rules.serialization import ORIGIN_LABELS
from tableside.saves.session.seat_controller import ActionCompleted
from tableside.tui.campaign_presenter import CampaignPresenter
from tableside.tui.dialogs.base import TextInputDialog
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.screens.base_page import CampaignPage, build_navigation_binding
from tableside.tui.widgets.list_panel import ListPanel
from tableside.tui.widgets.styled_text import (
    StyledRow,
    compute_column_width,
    justify_row,
    measure_row,
    measure_text,
    pad_text,
    wrap_text,
)

_ORIGIN_STYLES = {"house": "warn", "table": "accent bold"}
_COLUMN_WIDTH = 80
"""Longer lines are hard to read, and separate an item from its origin label."""
_MAX_ALIGNED_NAME_WIDTH = 24


class ItemRow(NamedTuple):
    item: ReferenceItem
    row: StyledRow
    is_first: bool


def _render_item(item: ReferenceItem, width: int, name_width: int) -> list[ItemRow]:
    """Render `item` as rows. Its value is aligned after `name_width` columns if the line allows."""
    origin: StyledRow = ((f" {ORIGIN_LABELS[item.origin]}", _ORIGIN_STYLES.get(item.origin, "good")),)
    free_width = width - measure_text(item.name) - measure_text(item.value_text) - measure_row(origin) - 2
    is_inline, gap = free_width > 0, " " * min(free_width, max(0, name_width - measure_text(item.name)))
    value = f"{gap}  {item.value_text}" if is_inline and item.value_text else ""
    rows = [justify_row(((item.name, "bold"), (value, "accent")), origin, width)]
    for text, style in (
        ("" if is_inline else item.value_text, "accent"),
        (item.default_text and f"Default: {item.default_text}", ""),
        (item.description, "dim" if item.key else ""),
    ):
        rows += [(("  ", ""), *row) for row in wrap_text(text, width - 2, style)] if text else []
    return [ItemRow(item, row, not index) for index, row in enumerate(rows)]


def _filter_topic(topic: ReferenceTopic, query: str) -> ReferenceTopic:
    texts = ((item, f"{item.name} {item.value_text} {item.description}") for item in topic.items)
    return ReferenceTopic(topic.key, topic.name, [item for item, text in texts if query in normalize_for_search(text)])


class _ItemPanel(ListPanel[ItemRow]):
    """A list of multi-row items, rewrapped when the width changes."""

    entries: Sequence[ReferenceItem] = ()
    target_key = ""
    """The key of the item that the cursor moves to on the next wrap."""
    _wrap_cache_key: tuple[Sequence[ReferenceItem], int] = ((), 0)

    def draw_rows(self, width: int, height: int) -> Sequence[StyledRow]:
        self._wrap_entries(compute_column_width(width, max(1, width // _COLUMN_WIDTH)))
        return super().draw_rows(width, height)

    def _wrap_entries(self, width: int) -> None:
        if self._wrap_cache_key != (self.entries, width):
            self._wrap_cache_key = self.entries, width
            previous = self.current_item.item if self.current_item else None
            target_key = self.target_key or (previous and (previous.key or previous.name))
            name_widths = (measure_text(item.name) for item in self.entries)
            name_width = max((length for length in name_widths if length <= _MAX_ALIGNED_NAME_WIDTH), default=0)
            rows = [row for item in self.entries for row in _render_item(item, width - 1, name_width)]
            self.cursor = self.cursor if self.is_focused_list else 0
            self.set_items(rows, is_preferred=lambda item_row: (item_row.item.key or item_row.item.name) == target_key)

    def invalidate_rows(self) -> None:
        self._wrap_cache_key = (), self._wrap_cache_key[1]

    def set_entries(self, entries: Sequence[ReferenceItem]) -> None:
        """Wrap `entries` immediately, since a key may arrive before the next paint."""
        self.entries = entries
        self._wrap_entries(self._wrap_cache_key[1] or 50)
        self.target_key = ""

    def get_cursor_end_index(self) -> int:
        later_indexes = range(self.cursor + 1, len(self.items))
        return next((index for index in later_indexes if self.items[index].is_first), len(self.items)) - 1


class RulesPage(CampaignPage):
    def __init__(self, presenter: CampaignPresenter) -> None:
        super().__init__(presenter)
        self._topic_panel: ListPanel[ReferenceTopic] = ListPanel(
            self._render_topic, self._handle_topic_move, "topics", "Nothing matches.\n|esc| shows all."
        )
        self._item_panel = _ItemPanel(
            lambda item_row, *_: item_row.row,
            self._handle_item_move,
            "items",
            is_selectable=lambda item_row: item_row.is_first,
            column_width=_COLUMN_WIDTH,
        )
        self.panels = (self._topic_panel, self._item_panel)
        self._search_text, self._is_on_changed_item = "", False
        self._rulebook: Rulebook | None = None
        self._activate_panel(self._topic_panel)

    def compose(self) -> ComposeResult:
        yield from self.panels

    def load_data(self) -> None:
        rulebook, changed_keys = self.view.rulebook, frozenset[str]()
        if rulebook is not self._rulebook:
            changed_keys = rulebook.ruled - (self._rulebook or rulebook).ruled
            self._item_panel.target_key = min(changed_keys, default="")
            self._rulebook = rulebook
        query, all_topics = normalize_for_search(self._search_text), self.presenter.list_rule_topics()
        matching_topics = [_filter_topic(topic, query) for topic in all_topics] if query else all_topics
        previous = self._topic_panel.current_item
        self._topic_panel.set_items(
            [topic for topic in matching_topics if topic.items or not query],
            lambda topic: bool(previous and topic.name == previous.name),
        )
        self._topic_panel.heading = ((f"“{self._search_text}”", "accent"),) if query else (("Rules", "bold"),)
        self._show_topic()
        self._is_on_changed_item = bool(
            self._item_panel.current_item and self._item_panel.current_item.item.key in changed_keys
        )
        if self._is_on_changed_item:
            self._activate_panel(self._item_panel)

    def select_item(self, item_id: str) -> None:
        """`item_id` is a rule's key, or a paragraph's name."""
        self._search_text, self._item_panel.target_key = "", item_id
        self._topic_panel.set_items(
            self.presenter.list_rule_topics(),
            lambda topic: any((item.key or item.name) == item_id for item in topic.items),
        )
        self._activate_panel(self._item_panel)
        self._item_panel.invalidate_rows()
        self._show_topic()

    def _render_topic(self, topic: ReferenceTopic, width: int, _: bool) -> StyledRow:
        return ((pad_text(topic.name, width - 3), ""), (f"{len(topic.items):>3}", "dim"))

    def _show_topic(self) -> None:
        topic = self._topic_panel.current_item
        self._item_panel.heading = ((topic.name, "bold"),) if topic else ()
        can_add = topic and topic.key and self.view.seat.is_gm
        self._item_panel.empty_text = "Nothing here yet. |a| adds a row." if can_add else ""
        self._item_panel.set_entries(topic.items if topic else ())

    def _activate_panel(self, panel: ListPanel[ReferenceTopic] | _ItemPanel) -> None:
        for other_panel in (self._topic_panel, self._item_panel):
            other_panel.is_focused_list = other_panel is panel
            other_panel.border_style = "accent" if other_panel is panel else "faint"

    def _handle_topic_move(self) -> None:
        self._activate_panel(self._topic_panel)
        self._show_topic()
        self.redraw()

    def _handle_item_move(self) -> None:
        self._activate_panel(self._item_panel)
        self.redraw()

    def _switch_panel(self, key: str) -> None:
        is_moving_to_items = key == "right" or (key == "tab" and self._topic_panel.is_focused_list)
        self._activate_panel(self._item_panel if is_moving_to_items else self._topic_panel)
        self.redraw()

    def _ask_search(self, _: str) -> None:
        self.open_dialog(TextInputDialog("Search the rules", self._apply_search, self._search_text))

    def _apply_search(self, text: str) -> None:
        self._search_text = text.strip()
        self.main_screen.close_dialog()
        self.reload_page()

    def displays_result(self, result: ActionCompleted) -> bool:
        """A rule change with no further messages is already visible in the item under the cursor."""
        return result.command_name.startswith("rule ") and len(result.lines) == 1 and self._is_on_changed_item

    def _run_item_command(self, operation: str) -> None:
        """Run `rule OPERATION` on the current item. From the topic panel, only focus the item first."""
        if not self._item_panel.is_focused_list:
            self._switch_panel("right")
        elif item_row := self._item_panel.current_item:
            key = item_row.item.key
            if operation == "edit" and key.startswith("settings."):
                self.presenter.run_command("rule set", {"setting": key})
            elif operation == "edit" and item_row.item.value_text == REMOVED_LABEL:
                self.presenter.run_command("rule reset", {"row": key})
            else:
                self.presenter.run_command(f"rule {operation}", {"row": key})

    def _list_editing_bindings(self) -> Iterator[KeyBinding]:
        """Yield the bindings that apply to the current topic and item."""
        topic, item_row = self._topic_panel.current_item, self._item_panel.current_item
        item = item_row.item if item_row and item_row.item.key else None
        if item:
            yield KeyBinding("e enter", "Edit it", lambda _: self._run_item_command("edit"), "edit")
        if topic and topic.key not in ("", "settings"):
            arguments = {"table": topic.key}
            yield KeyBinding("a", "Add a row", lambda _: self.presenter.run_command("rule add", arguments), "add")
        if item and not item.key.startswith("settings.") and item.value_text != REMOVED_LABEL:
            yield KeyBinding("c", "Add a copy of it", lambda _: self._run_item_command("copy"), "copy")
            yield KeyBinding("m", "Rename it", lambda _: self._run_item_command("rename"))
            yield KeyBinding("- delete", "Strike it out", lambda _: self._run_item_command("strike"), "strike")
        if item and item.default_text:
            yield KeyBinding("d", "Back to its default", lambda _: self._run_item_command("reset"), "default")

    def list_bindings(self) -> Sequence[KeyBinding]:
        active_panel = self._topic_panel if self._topic_panel.is_focused_list else self._item_panel
        editing_bindings = list(self._list_editing_bindings()) if self.view.seat.is_gm else []
        return [
            *editing_bindings,
            build_navigation_binding(active_panel.handle_navigation_key, "" if editing_bindings else "move"),
            KeyBinding("left right tab", "Between the topics and their text", self._switch_panel, "side"),
            KeyBinding("/", "Search every rule and table", self._ask_search, "search"),
            KeyBinding("escape", "Show everything", lambda _: self._apply_search("")),
        ]
