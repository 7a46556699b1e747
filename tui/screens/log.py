"""The log page: scrolling, search, topic filters and modifier breakdowns."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from textual.app import ComposeResult

from tableside.rules.engine.command import TOPICS
from tableside.rules.serialization import ORIGIN_LABELS
from tableside.saves.session.seat_controller import ActionCompleted
from tableside.saves.storage.database import DatabaseBusyError
from tableside.saves.storage.log_reader import FormattedEntry
from tableside.tui.campaign_presenter import CampaignPresenter
from tableside.tui.dialogs.base import TextInputDialog, TextViewer
from tableside.tui.key_bindings import KeyBinding, LegendEntry
from tableside.tui.screens.base_page import LOG_LEGEND, CampaignPage, build_import_export_bindings
from tableside.tui.widgets.list_panel import NAVIGATION_KEYS
from tableside.tui.widgets.log_panel import LogPanel, render_log_line
from tableside.tui.widgets.panel import TRUNCATION_HINT, Panel
from tableside.tui.widgets.styled_text import StyledRow, render_placeholder, wrap_row

_TOPIC_FILTERS = ("", *TOPICS)


def _render_entry_breakdown(entry: FormattedEntry, width: int) -> list[StyledRow]:
    rows: list[StyledRow] = []
    for line in entry.lines:
        notes = [ORIGIN_LABELS[line.origin]] if line.origin else []
        notes += ["kept from the players"] if line.is_secret else []
        rows += wrap_row((*render_log_line(line), (f" ({', '.join(notes)})" if notes else "", "accent")), width, 2)
        for modifier in line.modifiers:
            origin = f"  {ORIGIN_LABELS[modifier.origin]}" if modifier.origin else ""
            rows.append(((f"  {modifier.amount:+5} ", "bold"), (modifier.reason, ""), (origin, "accent")))
    return rows


class LogPage(CampaignPage):
    def __init__(self, presenter: CampaignPresenter) -> None:
        super().__init__(presenter)
        self._log_panel = LogPanel("log", cursor=True)
        self._entry_panel = Panel(self._draw_entry, "entry")
        self._log_panel.on_cursor_move = self.redraw
        self.panels = (self._log_panel, self._entry_panel)
        self._topic = self._search_text = ""

    def compose(self) -> ComposeResult:
        yield from self.panels

    def load_data(self) -> None:
        self.arrange_panels()
        panel = self._log_panel
        filter_labels = (self._topic and f"{self._topic} only", self._search_text and f"“{self._search_text}”")
        panel.heading = (("Log", "bold"), *((f" · {label}", "accent") for label in filter_labels if label))
        panel.set_log(self.controller.create_log_reader((self._topic,) if self._topic else (), self._search_text))

    def arrange_panels(self) -> None:
        self.set_class(self.is_wide, "-wide")

    def _format_title(self, entry: FormattedEntry) -> str:
        time_text = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.time))
        round_text = f" · {self.view.game.round_label} {entry.round}" if entry.round else ""
        number_text = f"Entry {entry.number} · " if self.view.seat.is_gm else ""
        return f"{number_text}{time_text}{round_text}{' · undone' if entry.is_undone else ''}"

    def _draw_entry(self, width: int, height: int) -> Sequence[StyledRow]:
        """Draw the breakdown of the entry under the cursor, on wide terminals."""
        self._entry_panel.heading = self._entry_panel.footer_text = ()
        with suppress(DatabaseBusyError):
            if self.is_wide and (log_row := self._log_panel.current_row):
                rows = _render_entry_breakdown(log_row.entry, width)
                self._entry_panel.heading = ((self._format_title(log_row.entry), "bold"),)
                self._entry_panel.footer_text = TRUNCATION_HINT if len(rows) > height else ()
                return rows
        return render_placeholder("How the entry under the cursor adds up is shown here.", width)

    def displays_result(self, result: ActionCompleted) -> bool:
        return not (self._topic or self._search_text)

    def _apply_filter(self, topic: str, search_text: str) -> None:
        self._topic, self._search_text = topic, search_text.strip()
        self.main_screen.close_dialog()
        self.reload_page()

    def _ask_search(self, _: str) -> None:
        self.open_dialog(TextInputDialog("Search the log", partial(self._apply_filter, self._topic), self._search_text))

    def _cycle_topic(self, _: str) -> None:
        self._apply_filter(
            _TOPIC_FILTERS[(_TOPIC_FILTERS.index(self._topic) + 1) % len(_TOPIC_FILTERS)], self._search_text
        )

    def _show_breakdown(self, _: str) -> None:
        if log_row := self._log_panel.current_row:
            self.open_dialog(
                TextViewer(self._format_title(log_row.entry), partial(_render_entry_breakdown, log_row.entry))
            )

    def _undo_entry(self, _: str) -> None:
        log_row = self._log_panel.current_row
        if log_row and log_row.first_number != log_row.entry.number:
            self._log_panel.toggle_entry()  # so that one purchase of the run can be chosen
        elif log_row:
            self.presenter.run_command("undo", {"entry": str(log_row.entry.number)})

    def _amend_note(self, _: str) -> None:
        if log_row := self._log_panel.current_row:
            self.presenter.run_command("amend", {"entry": str(log_row.entry.number)})

    def list_legend(self) -> Sequence[LegendEntry]:
        return LOG_LEGEND

    def list_bindings(self) -> Sequence[KeyBinding]:
        panel = self._log_panel
        undo_binding = KeyBinding("ctrl+u", "Undo this entry, whoever made it", self._undo_entry)
        return [
            KeyBinding(
                " ".join(NAVIGATION_KEYS), "Scroll; home and end jump", self._log_panel.handle_navigation_key, "scroll"
            ),
            KeyBinding("/", "Search", self._ask_search, "search"),
            KeyBinding("f", f"Filter: {', '.join(TOPICS)}, or all", self._cycle_topic, "filter"),
            KeyBinding("y enter", "Why? Each modifier, and whose rule it is", self._show_breakdown, "why"),
            KeyBinding("space", "Show or fold this entry's dice", lambda _: panel.toggle_entry(), "dice"),
            KeyBinding("*", "Show or fold the dice of every entry", lambda _: panel.toggle_all_entries()),
            KeyBinding("e", "Correct this note", self._amend_note, "", "amend"),
            *([undo_binding] if self.view.seat.is_gm else []),
            *build_import_export_bindings(self.presenter),
            KeyBinding("escape", "Show everything", lambda _: self._apply_filter("", "")),
        ]
