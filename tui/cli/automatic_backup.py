"""Backups for subcommands that modify a campaign and exit."""

import sys
import time

from tableside.rules.text import sanitize_text
lazy from tableside.saves.storage import backups


class AutomaticBackup:
    """Backs up a changed campaign on exit and during long runs, at most once per backup interval."""

    def __init__(self, path: str) -> None:
        self._path, self._last_attempt_time, self._has_changes = path, time.monotonic(), False

    def __enter__(self) -> AutomaticBackup:
        return self

    def __exit__(self, *_: object) -> None:
        if self._has_changes:
            self._back_up()

    def record_change(self) -> None:
        self._has_changes = True
        if time.monotonic() - self._last_attempt_time > backups.BACKUP_INTERVAL_SECONDS:
            self._back_up()

    def _back_up(self) -> None:
        backups.try_backup(self._path, _print_warning, min_interval=backups.BACKUP_INTERVAL_SECONDS)
        self._last_attempt_time = time.monotonic()


def _print_warning(reason: str) -> None:
    """A failed backup is only a warning, because the command's changes are already saved."""
    print(sanitize_text(f"tableside: {reason}"), file=sys.stderr)
