"""The start page, which lists the campaigns."""

import time
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult

from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.games import GAME_TITLES
from tableside.rules.text import parse_name, sanitize_text
from tableside.saves.session import campaign_management
from tableside.saves.session.campaign_session import Session
from tableside.saves.storage import campaign_directory
from tableside.saves.storage.backups import Backup, list_backups, restore_backup
from tableside.saves.storage.campaign_directory import CampaignSummary
from tableside.tui.dialogs.base import Menu, TextInputDialog
from tableside.tui.dialogs.path_input import PathInputDialog
from tableside.tui.file_tasks import FileTask
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.screens.base_page import Page, build_navigation_binding
from tableside.tui.widgets.list_panel import ListPanel
from tableside.tui.widgets.styled_text import StyledRow, fit_row, measure_text, pad_text
lazy from tableside.saves.formats.campaign_json import import_campaign, require_campaign_json

if TYPE_CHECKING:
    from tableside.tui.screens.main_screen import MainScreen

_EMPTY_TEXT = (
    "No campaigns yet.\n\n|n| makes one.\n|t| tries a game out, with a party and a fight under way."
    "\n|i| imports one that was exported."
)
_GAME_OPTIONS = [Option(key, name) for key, name in GAME_TITLES.items()]


def _format_timestamp(timestamp: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(timestamp))


def _format_age(timestamp: float) -> str:
    day_count = (date.today() - date.fromtimestamp(timestamp)).days
    return "today" if day_count < 1 else "yesterday" if day_count == 1 else f"{day_count} days ago"


class CampaignListPage(Page):
    def __init__(self, main_screen: MainScreen) -> None:
        super().__init__()
        self._main_screen = main_screen
        self._list_panel = ListPanel[CampaignSummary](self._render_campaign, self.redraw, "campaigns", _EMPTY_TEXT)
        self._list_panel.heading = (("Campaigns", "bold"),)
        self.panels = (self._list_panel,)

    def compose(self) -> ComposeResult:
        yield self._list_panel

    def load_data(self) -> None:
        previous = self._list_panel.current_item
        self._load_campaigns([previous.path] if previous else [])

    def _load_campaigns(self, preferred_paths: list[Path]) -> None:
        self._list_panel.set_items(campaign_directory.list_campaigns(), lambda summary: summary.path in preferred_paths)

    def _render_campaign(self, summary: CampaignSummary, width: int, _: bool) -> StyledRow:
        has_duplicate_name = sum(other.name == summary.name for other in self._list_panel.items) > 1
        stem = sanitize_text(summary.path.stem).removeprefix(f"{campaign_directory.build_file_stem(summary.name)}-")
        suffix = f" {stem}" if has_duplicate_name else ""
        name_width = min(56, width - 42 if width <= 110 else width // 4)
        title = pad_text(
            summary.name, min(measure_text(summary.name), max(name_width // 3, name_width - measure_text(suffix)))
        )
        name = (*fit_row(((title, "bold"), (suffix, "dim")), name_width), (" ", ""))
        if summary.error_message:
            return (*name, ("✗ cannot be opened; enter says why", "bad"))
        time_text = _format_timestamp(summary.modified_time)
        path_text = f"  {sanitize_text(str(summary.path))}" if width > 110 else ""
        return (*name, (pad_text(GAME_TITLES.get(summary.game, "?"), 25), ""), (time_text + path_text, "dim"))

    def _open_campaign(self, _: str) -> None:
        if summary := self._list_panel.current_item:
            self._main_screen.open_session(Session.open(str(summary.path)))

    def _create_campaign(self, _: str) -> None:
        def ask_game(name: str) -> None:
            def open_new_campaign(game: str) -> None:
                self._main_screen.open_session(Session.open(str(campaign_management.create_campaign(name, game))))

            self._main_screen.open_dialog(Menu(f"{parse_name(name)}: which game?", _GAME_OPTIONS, open_new_campaign))

        self._main_screen.open_dialog(TextInputDialog("Name the new campaign", ask_game))

    def _open_demo(self, _: str) -> None:
        def open_demo(game: str) -> None:
            self._main_screen.open_session(Session.create_in_memory(game, "", demo=True, has_map=True))

        self._main_screen.open_dialog(Menu("Try which game? Nothing is kept", _GAME_OPTIONS, open_demo))

    def _rename_campaign(self, _: str) -> None:
        if summary := self._list_panel.current_item:

            def apply_name(name: str) -> None:
                campaign_management.rename_campaign(summary, name)
                self._main_screen.close_dialog()
                self.reload_page()

            self._main_screen.open_dialog(TextInputDialog("Rename the campaign", apply_name, summary.name))

    def _delete_campaign(self, _: str) -> None:
        if summary := self._list_panel.current_item:

            def handle_answer(answer: str) -> None:
                self._main_screen.close_dialog()
                if answer == "delete":
                    backup_path = campaign_directory.delete_campaign(summary)
                    self.reload_page()
                    self._main_screen.show_notice(f"Deleted. b brings it back; the file is kept as {backup_path}")

            options = [Option("keep", "No, keep it"), Option("delete", "Yes, delete it")]
            self._main_screen.open_dialog(Menu(f"Delete {summary.name}?", options, handle_answer))

    def _start_creation_task(self, description: str, result_verb: str, create_campaign: Callable[[], Path]) -> None:
        """Run `create_campaign` on the file thread, then move the cursor to the new campaign."""
        created_paths: list[Path] = []

        def run_task() -> str:
            path = create_campaign()
            created_paths.append(path.resolve())
            return f"{result_verb} as {path}"

        def select_created() -> None:
            self._load_campaigns(created_paths)
            self.redraw()

        self._main_screen.start_file_task(FileTask(description, run_task, select_created))

    def _restore_backup(self, _: str) -> None:
        summary = self._list_panel.current_item
        available_backups = list_backups(summary.path if summary else None)
        if not available_backups:
            raise RuleError("There are no backups yet.", "They are made as you play.", code="no_backups")

        def select_backup(index: str) -> None:
            backup = available_backups[int(index)]
            self._start_creation_task(f"Restoring {backup.summary.name}", "Restored", partial(restore_backup, backup))

        def build_option(index: int, backup: Backup) -> Option:
            summary, kind = backup.summary, "deleted" if backup.is_deleted else "backup"
            time_text = f"{_format_timestamp(summary.modified_time)}, {_format_age(summary.modified_time)}"
            return Option(str(index), summary.name, f"{kind:7} {time_text}, to entry {summary.entry_count:,}")

        options = [build_option(index, backup) for index, backup in enumerate(available_backups)]
        self._main_screen.open_dialog(Menu("Restore which? It becomes a new campaign", options, select_backup))

    def _import_campaign(self, _: str) -> None:
        def start_import(source_path: str) -> None:

            def create_campaign() -> Path:
                path = campaign_directory.find_unused_path(
                    campaign_directory.get_data_directory(), Path(source_path).stem
                )
                import_campaign(source_path, str(path))
                return path

            require_campaign_json(source_path)
            self._start_creation_task(f"Importing {Path(source_path).name}", "Imported", create_campaign)

        self._main_screen.open_dialog(PathInputDialog("Import a campaign from its export", start_import, (".json",)))

    def list_bindings(self) -> Sequence[KeyBinding]:
        has_campaigns = bool(self._list_panel.items)
        return [
            KeyBinding("enter", "Open the campaign", self._open_campaign, "open" if has_campaigns else ""),
            KeyBinding("n", "A new campaign", self._create_campaign, "new"),
            KeyBinding("t", "Try a game's demo", self._open_demo, "demo"),
            KeyBinding("b", "Restore a backup or a deleted campaign", self._restore_backup, "backups"),
            KeyBinding("r", "Rename", self._rename_campaign, "rename" if has_campaigns else ""),
            KeyBinding("d delete", "Delete, after asking", self._delete_campaign, "delete" if has_campaigns else ""),
            KeyBinding("i", "Import a campaign's export", self._import_campaign, "" if has_campaigns else "import"),
            build_navigation_binding(self._list_panel.handle_navigation_key),
        ]
