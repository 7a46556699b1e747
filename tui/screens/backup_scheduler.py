"""Backs up the open campaign at intervals."""

from functools import partial
from typing import TYPE_CHECKING

from tableside.saves.storage import backups

if TYPE_CHECKING:
    from tableside.tui.campaign_presenter import CampaignPresenter
    from tableside.tui.screens.main_screen import MainScreen

_FIRST_BACKUP_DELAY_SECONDS = 5


class BackupScheduler:
    def __init__(self, main_screen: MainScreen) -> None:
        self._screen = main_screen

    def schedule_periodic_backups(self) -> None:
        self._screen.set_interval(backups.BACKUP_INTERVAL_SECONDS, self._start_backup)

    def schedule_first_backup(self) -> None:
        self._screen.set_timer(_FIRST_BACKUP_DELAY_SECONDS, self._start_backup)

    def _start_backup(self) -> None:
        if presenter := self._screen.presenter:
            presenter.controller.start_backup(partial(self._screen.call_later, self._show_failure, presenter))

    def _show_failure(self, presenter: CampaignPresenter, reason: str) -> None:
        if self._screen.presenter is presenter:
            self._screen.show_error(reason)
            self._screen.redraw_frame()
