"""Opens a campaign file for play, migrating an older format after backing it up."""

from contextlib import ExitStack

from tableside.saves.storage.atomic_write import SaveError
from tableside.saves.storage.database import CampaignFile, DatabaseBusyError
from tableside.saves.storage.schema import FORMAT_VERSION
lazy from tableside.saves.storage.backups import back_up_before_migration
lazy from tableside.saves.storage.migration import migrate_tables


def open_campaign(path: str, timeout: float) -> CampaignFile:
    file = CampaignFile.open(path, timeout)
    with ExitStack() as on_error:
        on_error.callback(file.close)
        _ensure_current_format(file)
        on_error.pop_all()
    file.reopen = open_campaign
    return file


def _ensure_current_format(file: CampaignFile) -> None:
    """Migrate `file`. If it or its backup cannot be written, redirect its reads to a migrated copy."""
    if file.get_format_version() == FORMAT_VERSION:
        return
    try:
        with file.transaction(is_write=True):
            version = file.get_format_version()
            if version == FORMAT_VERSION:  # another process migrated it first
                return
            file.execute(f"PRAGMA user_version = {version}")  # raises if the file is read-only
            back_up_before_migration(file.path)
            migrate_tables(file)
    except DatabaseBusyError:
        raise
    except SaveError as error:
        file.check_integrity()
        copy = file.copy()
        with copy.transaction(is_write=True):
            migrate_tables(copy)
        file.redirect_reads(copy, f"The campaign must be upgraded to format {FORMAT_VERSION} first. {error}")
