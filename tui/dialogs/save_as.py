"""Offers to save an open campaign whose file was deleted or moved."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tableside.rules.engine.prompts import Option
from tableside.saves.storage.campaign_directory import CAMPAIGN_SUFFIX
from tableside.tui.dialogs.base import Menu
from tableside.tui.dialogs.path_input import PathInputDialog

if TYPE_CHECKING:
    from tableside.tui.campaign_presenter import CampaignPresenter


class SaveAsMenu(Menu):
    def __init__(self, presenter: CampaignPresenter, on_leave: Callable[[], None]) -> None:
        options = [
            Option("leave", "Save under a new name and leave"),
            Option("continue", "Save under a new name and keep playing"),
            Option("discard", "Leave without saving"),
        ]
        super().__init__("The campaign file was deleted or moved", options, self._handle_choice)
        self._presenter, self._on_leave = presenter, on_leave

    def _handle_choice(self, choice: str) -> None:
        if choice == "discard":
            self._on_leave()
            return

        def save_campaign(path: str) -> None:
            self._presenter.main_screen.open_session(self._presenter.controller.save_as(path))
            if choice == "leave":
                self._on_leave()

        old_path = self._presenter.controller.require_file_session().file.path
        self._presenter.main_screen.open_dialog(PathInputDialog("Save as", save_campaign, (CAMPAIGN_SUFFIX,), old_path))
