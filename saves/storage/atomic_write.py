"""Atomic, durable file writes."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
lazy import fcntl

from tableside.rules.errors import RuleError

TEMPORARY_SUFFIX = ".part"
JOURNAL_SUFFIX = "-journal"


class SaveError(RuleError):
    """The file could not be read or written. Nothing was lost."""


class DestinationExistsError(SaveError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} already exists, and was left as it is.", "Choose another name.", code="file_exists")


def _sync_descriptor(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # where fsync leaves the data in the drive's cache
        with suppress(OSError):  # network file systems do not support it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def sync_file(path: str | os.PathLike[str]) -> None:
    with open(path, "r+b") as file:
        _sync_descriptor(file.fileno())


def sync_directory(directory: str | os.PathLike[str]) -> None:
    """Make the entries of `directory` durable. Windows and some file systems cannot, which is not an error."""
    with suppress(OSError):
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            _sync_descriptor(descriptor)
        finally:
            os.close(descriptor)


def write_campaign_atomically(path: str, is_private: bool = False) -> AbstractContextManager[str]:
    """`write_atomically` for a new database, to which SQLite would otherwise apply a stale journal."""
    return write_atomically(path, is_private=is_private, stale_suffix=JOURNAL_SUFFIX)


@contextmanager
def write_atomically(
    path: str, overwrite: bool = False, is_private: bool = False, stale_suffix: str = ""
) -> Iterator[str]:
    """Yield the path of an empty temporary file, and rename it to `path` if the block does not raise.

    An existing `path` + `stale_suffix` is first renamed, not deleted: it may belong to a file that was moved.
    """
    is_replacing = Path(path).exists(follow_symlinks=False)
    if is_replacing and not (overwrite and Path(path).is_file()):
        raise DestinationExistsError(path)
    if is_replacing and not os.access(path, os.W_OK):
        cause = f"{path} is read-only, so nothing was changed."
        raise SaveError(cause, "Allow writing, or copy it.", code="read_only")
    target_path = Path(path).resolve()
    temporary_path = target_path.parent / f".tableside-{os.urandom(6).hex()}{TEMPORARY_SUFFIX}"
    try:
        temporary_path.touch(0o600 if is_private else 0o666, exist_ok=False)
        if is_replacing:
            temporary_path.chmod(target_path.stat().st_mode)
        yield str(temporary_path)
        sync_file(temporary_path)
        if stale_suffix and (stale_path := Path(f"{target_path}{stale_suffix}")).exists(follow_symlinks=False):
            if target_path.exists(follow_symlinks=False):  # created meanwhile, so the journal is in use
                raise DestinationExistsError(path)
            stale_path.replace(f"{stale_path}.orphaned")
            sync_directory(target_path.parent)
        if not is_replacing:
            target_path.touch(exist_ok=False)  # raises if another process created it meanwhile
        temporary_path.replace(target_path)
        sync_directory(target_path.parent)
    except FileExistsError:
        raise DestinationExistsError(path) from None
    except OSError as error:
        cause = f"{path} cannot be written: {error.strerror}. Nothing was changed."
        raise SaveError(cause, "Fix that, or choose another path.", code="write_failed") from None
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def write_text(path: str, chunks: Iterable[str], overwrite: bool = False) -> None:
    with (
        write_atomically(path, overwrite) as temporary_path,
        open(temporary_path, "w", encoding="utf-8", newline="") as file,
    ):
        file.writelines(chunks)
