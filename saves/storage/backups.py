"""Campaign backups in the user's data directory, pruned by age."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from zlib import crc32

import msgspec

from tableside.rules.errors import RuleError
from tableside.saves.storage.atomic_write import TEMPORARY_SUFFIX, DestinationExistsError, write_campaign_atomically
from tableside.saves.storage.campaign_directory import (
    CAMPAIGN_SUFFIX,
    DELETED_DIRECTORY_NAME,
    CampaignSummary,
    build_file_stem,
    create_private_directory,
    find_unused_path,
    get_data_directory,
    read_campaign_summary,
)
from tableside.saves.storage.database import IN_MEMORY, LOCK_TIMEOUT_SECONDS, CampaignFile, DatabaseBusyError
from tableside.saves.storage.repository import CampaignRepository
from tableside.saves.storage.schema import HOST_ONLY_TABLES
lazy from tableside.saves.storage.migration import migrate_tables

SECONDS_PER_DAY = 86_400
BACKUP_INTERVAL_SECONDS = 600
RECENT_BACKUP_COUNT = 5
RETENTION_COUNTS = {"%Y-%m-%d": 7, "%G week %V": 5}
"""For each `strftime` period, how many periods keep their last backup. Periods without one do not count."""

_backup_lock = threading.Lock()


class Backup(msgspec.Struct, frozen=True):
    summary: CampaignSummary
    is_deleted: bool


def _get_backup_directory() -> Path:
    return get_data_directory() / "backups"


def _compute_checksum(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"


def _build_name_prefix(path: Path) -> str:
    return f"{build_file_stem(path.stem)}-{_compute_checksum(str(path.resolve()))}"


def back_up_campaign(
    path: str, is_incremental: bool = False, backup_directory: Path | None = None, min_interval: float = 0
) -> Path | None:
    """Back up `path` if it changed since its last backup, and that is at least `min_interval` seconds old.

    A corrupt campaign raises `SaveError` before any backup is pruned.
    """
    if path == IN_MEMORY:
        return None
    with _backup_lock, closing(CampaignFile.open(path, LOCK_TIMEOUT_SECONDS)) as file:
        return _back_up_file(file, is_incremental, backup_directory, min_interval)


def back_up_unlinked(file: CampaignFile) -> None:
    """Back up an open `file` that was deleted, moved or replaced."""
    with suppress(RuleError, OSError), _backup_lock:
        _back_up_file(file)


def _back_up_file(
    file: CampaignFile, is_incremental: bool = False, backup_directory: Path | None = None, min_interval: float = 0
) -> Path | None:
    first_entry, last_entry = (
        file.fetch_value(f"SELECT body FROM log ORDER BY number {order} LIMIT 1") for order in ("ASC", "DESC")
    )
    if not (isinstance(first_entry, str) and isinstance(last_entry, str)):
        file.check_integrity()  # the log is empty, or a corrupt page was read as NULL
        return None
    # The first entry identifies the campaign, so a new one at the same path does not prune the old one's backups.
    name = f"{_build_name_prefix(Path(file.absolute_path))}-{_compute_checksum(first_entry)}"
    # The whole row: the last entries of diverged copies may differ only in their tokens.
    last_row = repr(file.execute("SELECT * FROM log ORDER BY number DESC LIMIT 1"))
    name_suffix = f"-{_compute_checksum(last_row)}{CAMPAIGN_SUFFIX}"
    directory = create_private_directory((backup_directory or _get_backup_directory()) / name)
    if any(directory.glob(f"*{name_suffix}")):
        return None
    # The directory's mtime needs one `stat`, and cannot race with the removal of a backup.
    if abs(time.time() - directory.stat().st_mtime) < min_interval and any(directory.glob(f"*{CAMPAIGN_SUFFIX}")):
        return None
    backup_path = directory / f"{time.strftime('%Y-%m-%d-%H%M%S')}{name_suffix}"
    _write_backup(file, backup_path, is_incremental)
    with suppress(OSError):  # another process may be pruning the same directory
        _prune_backups(directory, backup_path)
    return backup_path


def back_up_before_migration(path: str) -> None:
    """Copy the file in its old format, to a directory of its own that is never pruned."""
    with closing(CampaignFile.open(path, LOCK_TIMEOUT_SECONDS)) as file:
        name = f"{_build_name_prefix(Path(path))}-format-{file.get_format_version()}"
        directory = create_private_directory(_get_backup_directory() / name)
        _write_backup(file, find_unused_path(directory, time.strftime("%Y-%m-%d-%H%M%S")))


def _write_backup(file: CampaignFile, destination: Path, is_incremental: bool = False) -> None:
    with (
        write_campaign_atomically(str(destination), is_private=True) as temporary_path,
        closing(file.copy(temporary_path, str(destination), is_incremental)) as copy,
    ):
        copy.display_name = file.path  # any damage is the campaign's own, copied page for page
        copy.check_integrity()
        CampaignRepository(copy).load_state()


def _prune_backups(directory: Path, newest: Path) -> None:
    backup_paths = sorted(directory.glob(f"*{CAMPAIGN_SUFFIX}"), key=lambda path: path.stat().st_mtime)
    retained = {newest, *backup_paths[-RECENT_BACKUP_COUNT:]}
    for period, count in RETENTION_COUNTS.items():
        latest_by_period = {time.strftime(period, time.localtime(path.stat().st_mtime)): path for path in backup_paths}
        retained.update(list(latest_by_period.values())[-count:])
    cutoff_time = time.time() - SECONDS_PER_DAY
    abandoned = [path for path in directory.glob(f"*{TEMPORARY_SUFFIX}*") if path.stat().st_mtime < cutoff_time]
    for path in {*backup_paths, *abandoned} - retained:
        path.unlink()


def try_backup(
    path: str,
    on_failure: Callable[[str], object],
    is_incremental: bool = False,
    backup_directory: Path | None = None,
    min_interval: float = 0,
) -> None:
    """Like `back_up_campaign`, but pass any error message to `on_failure` instead of raising."""
    try:
        back_up_campaign(path, is_incremental, backup_directory, min_interval)
    except DatabaseBusyError, DestinationExistsError:
        pass  # the next backup will include the changes, or another process has just made this one
    except (RuleError, OSError) as error:
        on_failure(f"No backup was made. {error}")


def start_background_backup(path: str, on_failure: Callable[[str], object]) -> threading.Thread:
    """Run `try_backup` in a non-daemon thread, which also calls `on_failure`."""
    # Resolve the paths now: the working directory may change before the thread runs.
    path = path if path == IN_MEMORY else str(Path(path).absolute())
    backup_directory = _get_backup_directory().absolute()
    thread = threading.Thread(
        target=lambda: try_backup(path, on_failure, is_incremental=True, backup_directory=backup_directory)
    )
    thread.start()
    return thread


def _is_loadable(path: Path) -> bool:
    try:
        with closing(CampaignFile.open(str(path), LOCK_TIMEOUT_SECONDS)) as file:
            CampaignRepository(file).load_state()
    except RuleError:
        return False
    return True


def list_backups(preferred_path: Path | None = None) -> Sequence[Backup]:
    """Return the loadable backups and deleted campaigns: those of `preferred_path` first, then newest first."""
    backups = [
        Backup(summary, is_deleted)
        for directory, pattern, is_deleted in (
            (_get_backup_directory(), "*/*", False),
            (get_data_directory() / DELETED_DIRECTORY_NAME, "*", True),
        )
        for path in directory.glob(pattern + CAMPAIGN_SUFFIX)
        if not (summary := read_campaign_summary(path)).error_message and _is_loadable(path)
    ]

    def get_sort_key(backup: Backup) -> tuple[bool, float]:
        is_preferred = preferred_path and backup.summary.path.parent.name.startswith(_build_name_prefix(preferred_path))
        return not is_preferred, -backup.summary.modified_time

    return sorted(backups, key=get_sort_key)


def restore_backup(backup: Backup) -> Path:
    """Copy `backup` to a new campaign file, and return its path. No existing file is modified."""
    path = find_unused_path(get_data_directory(), backup.summary.name, "-restored")
    with closing(CampaignFile.open(str(backup.summary.path), LOCK_TIMEOUT_SECONDS)) as file:
        file.check_integrity()
        CampaignRepository(file).load_state()
        with (
            write_campaign_atomically(str(path)) as temporary_path,
            closing(file.copy(temporary_path, str(path))) as restored,
            restored.transaction(is_write=True),
        ):
            migrate_tables(restored)
            for table_name in HOST_ONLY_TABLES:  # otherwise a key revoked after the backup would be valid again
                restored.execute(f"DELETE FROM {table_name}")
    return path
