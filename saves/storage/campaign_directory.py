"""The user's data directory, and the campaign files in it."""

import ntpath
import os
import re
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
lazy import traceback
lazy from shutil import copyfile, copystat, move

import msgspec
lazy from platformdirs import user_data_path

from tableside.rules.text import sanitize_text
from tableside.saves.storage.atomic_write import JOURNAL_SUFFIX, SaveError, sync_directory, sync_file
from tableside.saves.storage.database import CampaignFile
from tableside.saves.storage.repository import CampaignRepository

CAMPAIGN_SUFFIX = ".tableside"
DELETED_DIRECTORY_NAME = "deleted"


class CampaignSummary(msgspec.Struct, frozen=True):
    path: Path
    name: str
    game: str = ""
    modified_time: float = 0
    entry_count: int = 0
    error_message: str = ""


def get_data_directory() -> Path:
    if configured_path := os.environ.get("TABLESIDE_HOME"):
        return Path(configured_path)
    return user_data_path("tableside", appauthor=False)


def read_campaign_summary(path: Path) -> CampaignSummary:
    try:
        with closing(CampaignFile.open(str(path), timeout=0.2)) as file:
            repository = CampaignRepository(file)
            name, game_key = sanitize_text(repository.read_config().name), repository.read_game_key()
            return CampaignSummary(path, name, game_key, path.stat().st_mtime, repository.read_last_entry_number())
    except (SaveError, OSError) as error:
        return CampaignSummary(path, sanitize_text(path.stem), error_message=sanitize_text(str(error)))


def list_campaigns() -> list[CampaignSummary]:
    """Return the campaigns in the data directory and the working directory, most recently modified first."""
    paths = {
        path.resolve() for directory in (get_data_directory(), Path()) for path in directory.glob(f"*{CAMPAIGN_SUFFIX}")
    }
    return sorted(map(read_campaign_summary, sorted(paths)), key=lambda summary: -summary.modified_time)


def build_file_stem(name: str) -> str:
    """Return a file stem from the letters and digits of `name`, valid on every operating system."""
    stem = re.sub(r"\W+", "-", name.casefold()).strip("-")[:40] or "untitled"
    return f"{stem}_" if ntpath.isreserved(stem) else stem


def create_private_directory(directory: Path) -> Path:
    """Create `directory` and its parents with mode 0700, because campaigns contain the GM's secrets."""
    try:
        if not directory.parent.exists():
            create_private_directory(directory.parent)
        if not directory.is_dir():
            directory.mkdir(mode=0o700, exist_ok=True)
            sync_directory(directory.parent)
    except OSError as error:
        cause = f"{directory} cannot be made: {error.strerror}."
        raise SaveError(cause, "Set TABLESIDE_HOME.", code="write_failed") from None
    return directory


def find_unused_path(directory: Path, name: str, stem_suffix: str = "") -> Path:
    """Return a campaign path for `name` in `directory` at which neither a file nor a journal exists."""
    create_private_directory(directory)
    stem = build_file_stem(name) + stem_suffix
    file_names = (f"{stem}-{number}{CAMPAIGN_SUFFIX}" if number > 1 else stem + CAMPAIGN_SUFFIX for number in count(1))
    return next(
        directory / file_name
        for file_name in file_names
        if not any((directory / (file_name + suffix)).exists(follow_symlinks=False) for suffix in ("", JOURNAL_SUFFIX))
    )


def delete_campaign(summary: CampaignSummary) -> Path:
    """Move a campaign to the "deleted" directory, from which it can be restored. Return its new path."""

    def copy_durably(source: str, destination: str) -> None:
        """Between file systems, the copy must be on disk before `source` is removed."""
        copyfile(source, destination)
        sync_file(destination)
        copystat(source, destination)
        sync_directory(deleted_path.parent)

    deleted_path = find_unused_path(get_data_directory() / DELETED_DIRECTORY_NAME, summary.path.stem)
    try:
        move(summary.path, deleted_path, copy_durably)
        # The journal is needed to roll back an interrupted write, so it moves with its file.
        if (journal_path := Path(f"{summary.path}{JOURNAL_SUFFIX}")).exists():
            move(journal_path, f"{deleted_path}{JOURNAL_SUFFIX}", copy_durably)
        sync_directory(deleted_path.parent)
        sync_directory(summary.path.parent)
    except OSError as error:
        raise SaveError(f"{summary.path} cannot be deleted: {error.strerror}.", code="write_failed") from None
    return deleted_path


def write_crash_log(error: Exception) -> Path:
    """Append the traceback of `error` to the crash log, without local variables, which may contain secrets."""
    path = get_data_directory() / "faults.log"
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            traceback.print_exception(error, file=file)
    return path
