"""The SQLite connection to a campaign file."""

import sqlite3
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from tableside.saves.storage.atomic_write import SaveError, write_campaign_atomically
from tableside.saves.storage.schema import APPLICATION_ID, FORMAT_VERSION, SCHEMA

LOCK_TIMEOUT_SECONDS = 30.0
IN_MEMORY = ":memory:"
_TEMPORARY_DATABASE = ""
"""SQLite's name for a private file that is deleted on close."""
_PAGES_PER_BACKUP_STEP = 256

_RESTORE_HINT = "To restore a backup, run “tableside” and press b."
_ERROR_MESSAGES = {
    "SQLITE_FULL": "The disk is full, so nothing was changed. Free some space and try again.",
    "SQLITE_READONLY": "It is read-only, so nothing was changed. Allow writing, or play on a copy.",
    "SQLITE_READONLY_DIRECTORY": "Its folder is read-only, so nothing was changed. Play on a copy.",
    "SQLITE_READONLY_DBMOVED": (
        "It was moved or deleted while open. "
        "Open it again where it is now, or in the app press q to save it under a new name."
    ),
    "SQLITE_NOTADB": "It is not a tableside campaign, and was left as it is.",
    "SQLITE_CORRUPT": "It is damaged or cut short, and was left as it is. " + _RESTORE_HINT,
    "SQLITE_CANTOPEN": "It cannot be opened. Check that it is a file that you may read and write.",
    "SQLITE_IOERR": "The disk reported an error, so nothing was changed. Check its space and try again.",
}


class DatabaseBusyError(SaveError):
    """Another process has locked the file. The operation can be retried."""


def _build_error(display_name: str, error_name: str) -> SaveError:
    return SaveError(f"{display_name}: {_ERROR_MESSAGES[error_name]}", code=error_name.lower())


class _FileStatus(NamedTuple):
    inode: tuple[int, int]
    revision: tuple[int, int, int]


def _get_file_status(path: str) -> _FileStatus | None:
    """Uses only `stat`: closing any descriptor of the file would release this process's locks."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    revision = status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return _FileStatus((status.st_dev, status.st_ino), revision)


class CampaignFile:
    """A connection on which no transaction or cursor outlives the call or `with` block that opened it.

    Only one thread may use it at a time. Other threads get their own from `create_opener`.
    """

    def __init__(self, path: str, timeout: float) -> None:
        self.path = path
        self.display_name = path
        """The file's name in error messages. It hides the path from a remote seat."""
        self.reopen: Callable[[str, float], CampaignFile] | None = None
        """If set, it is called with the path and timeout whenever the file changes on disk."""
        self.on_unlink: Callable[[CampaignFile], None] | None = None
        """Called while still connected to the old file, when `path` no longer refers to that file."""
        self.is_detached = False
        """Whether the connected file was deleted or moved, and no valid campaign is at `path`."""
        self._write_error, self._timeout, self._connection_count = "", timeout, 1
        is_private = path in (IN_MEMORY, _TEMPORARY_DATABASE)
        self.absolute_path = path if is_private else str(Path(path).absolute())
        self._status = None if is_private else _get_file_status(path)
        # `Path.as_uri` would import urllib.request, which slows every command's start.
        uri = path if is_private else f"file:{quote(bytes(Path(self.absolute_path)), safe='')}?mode=rw"
        with self._translate_errors():
            self._connection = sqlite3.connect(
                uri, timeout=timeout, isolation_level=None, uri=True, check_same_thread=False
            )
            self._close_connection = weakref.finalize(self, self._connection.close)
            # EXTRA also syncs the journal's removal, which is the commit.
            self._connection.execute("PRAGMA synchronous = EXTRA")
            self._connection.execute("PRAGMA fullfsync = ON")  # on macOS, fsync leaves data in the drive

    @classmethod
    def create(cls, path: str, game_key: str, timeout: float) -> CampaignFile:
        """Create the schema in `path`, which is an empty file or `IN_MEMORY`."""
        file = cls(path, timeout)
        with file._translate_errors():
            file._connection.executescript(f"BEGIN; {SCHEMA} COMMIT;")
        file.execute("INSERT INTO campaign VALUES (?)", game_key)
        return file

    @classmethod
    def open(cls, path: str, timeout: float) -> CampaignFile:
        if not Path(path).exists():
            raise SaveError(
                f"There is no file {path}.", f"Make it with: tableside new {path} --game GAME", code="no_file"
            )
        if not Path(path).is_file():
            raise _build_error(path, "SQLITE_CANTOPEN")
        file = cls(path, timeout)
        try:
            with file.transaction(is_write=False):
                file._validate_header()
        except SaveError:
            file.close()
            raise
        return file

    def _validate_header(self) -> None:
        application_id, size = self.fetch_value("PRAGMA application_id"), Path(self.path).stat().st_size
        if not size:
            raise SaveError(f"{self.display_name} is empty, and was left as it is.", _RESTORE_HINT, code="empty_file")
        if application_id != APPLICATION_ID:
            raise _build_error(self.display_name, "SQLITE_NOTADB")
        if self.get_format_version() > FORMAT_VERSION:
            raise SaveError(
                f"{self.display_name} was saved by a newer tableside.", "Upgrade to open it.", code="newer_format"
            )
        # SQLite itself would read the missing end of the last page as zeros.
        if size % self.fetch_value("PRAGMA page_size"):
            raise _build_error(self.display_name, "SQLITE_CORRUPT")

    def get_format_version(self) -> int:
        return int(self.fetch_value("PRAGMA user_version"))

    def redirect_reads(self, copy: CampaignFile, write_error: str) -> None:
        """Take over the connection of `copy`, and refuse every write with `write_error`."""
        self._take_connection(copy)
        self._write_error = write_error
        self.execute("PRAGMA query_only = ON")

    def _take_connection(self, other: CampaignFile) -> None:
        self.close()
        other._close_connection.detach()
        self._connection = other._connection
        self._close_connection = weakref.finalize(self, self._connection.close)
        self._write_error = other._write_error
        self._connection_count += 1

    def _reopen_if_changed(self, is_write: bool) -> None:
        """Reconnect if the file's `stat` changed.

        SQLite keeps its page cache while a counter in the header is unchanged, which another copy of the campaign can
        match. It also stays connected to a file that was replaced by a rename.
        """
        if not (self.reopen and self._close_connection.alive) or self._connection.in_transaction:
            return
        status = _get_file_status(self.absolute_path)
        if status == self._status:
            self.is_detached = False
            return
        is_same_inode = bool(status and self._status and status.inode == self._status.inode)
        try:
            if status is None:
                raise _build_error(self.display_name, "SQLITE_READONLY_DBMOVED")
            replacement = self.reopen(self.absolute_path, self._timeout)
        except SaveError as error:
            is_busy = isinstance(error, DatabaseBusyError)
            if not (is_same_inode or is_busy):
                self._report_unlink()
                self.is_detached = True
                if not is_write:
                    return
            is_path_hidden = self.display_name != self.path
            message = f"{self.display_name} is unavailable. Try again." if is_path_hidden else str(error)
            # A copy in progress looks damaged until it ends, so readers retry.
            raise (SaveError if is_write and not is_busy else DatabaseBusyError)(message, code=error.code) from None
        if not is_same_inode:
            # The lock prevents a journal of the new file, which the old connection would roll back.
            with suppress(SaveError), replacement.transaction(is_write=True):
                self._report_unlink()
        self._take_connection(replacement)
        self._status, self.is_detached = replacement._status, False

    def _report_unlink(self) -> None:
        if self.on_unlink and not self.is_detached:
            reopen, self.reopen = self.reopen, None
            try:
                self.on_unlink(self)
            finally:
                self.reopen = reopen

    def check_detached(self) -> bool:
        with suppress(DatabaseBusyError):
            self._reopen_if_changed(is_write=False)
        return self.is_detached

    def get_data_version(self) -> tuple[int, int]:
        """Return a value that changes whenever another process writes or replaces the file."""
        return self.fetch_value("PRAGMA data_version"), self._connection_count

    def save_as(self, path: str) -> None:
        """Copy the campaign atomically to the new file `path`."""
        with write_campaign_atomically(path) as temporary_path:
            self.copy(temporary_path, display_name=path).close()

    def copy(
        self, destination: str = _TEMPORARY_DATABASE, display_name: str = "", is_incremental: bool = False
    ) -> CampaignFile:
        """Return a consistent snapshot at `destination`, which errors name as `display_name`.

        With `is_incremental`, other processes can write during the copy, and each write restarts it.
        """
        copy = CampaignFile(destination, 0)
        copy.display_name = display_name or self.display_name
        # Syncing now would keep this file locked. `write_atomically` syncs afterwards.
        copy.execute("PRAGMA synchronous = OFF")
        try:
            self.execute("PRAGMA schema_version")  # raises `DatabaseBusyError` where `backup` would block forever
            with copy._translate_errors():
                self._connection.backup(
                    copy._connection, pages=_PAGES_PER_BACKUP_STEP if is_incremental else -1, sleep=0.01
                )
        except SaveError:
            copy.close()
            raise
        return copy

    def create_opener(self, timeout: float) -> Callable[[], CampaignFile]:
        """Return a function that opens this file in another thread, or a copy if `path` has other contents."""
        if not (self.path == IN_MEMORY or self.check_detached() or self._write_error):
            return lambda: CampaignFile.open(self.path, timeout)
        copy = self.copy(IN_MEMORY)
        return lambda: copy

    def check_integrity(self) -> None:
        """Read every page, and raise `SaveError` if any is corrupt."""
        if self.fetch_value("PRAGMA integrity_check(1)") != "ok":
            raise _build_error(self.display_name, "SQLITE_CORRUPT")

    def close(self) -> None:
        self._close_connection()

    def set_timeout(self, seconds: float) -> None:
        """Set how long to wait for a lock before raising `DatabaseBusyError`."""
        self._timeout = seconds
        self._execute_on_connection(f"PRAGMA busy_timeout = {int(seconds * 1000)}")

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            error_name = getattr(error, "sqlite_errorname", "")
            primary_error_name = "_".join(error_name.split("_")[:2])
            if primary_error_name in ("SQLITE_BUSY", "SQLITE_LOCKED"):
                cause = f"{self.display_name} is held by another program."
                raise DatabaseBusyError(cause, "Close it and try again.", code="database_busy") from None
            if primary_error_name == "SQLITE_READONLY" and self._write_error:
                raise SaveError(self._write_error, code="migration_required") from None
            for name in (error_name, primary_error_name):
                if name in _ERROR_MESSAGES:
                    raise _build_error(self.display_name, name) from None
            raise SaveError(f"{self.display_name}: It cannot be used: {error}.", code="sqlite_error") from None

    @contextmanager
    def transaction(self, is_write: bool) -> Iterator[None]:
        self._reopen_if_changed(is_write)
        if is_write and self.reopen:  # timestamps are coarse, so never write from cached pages
            self._execute_on_connection("PRAGMA shrink_memory")
        self._execute_on_connection("BEGIN IMMEDIATE" if is_write else "BEGIN")
        try:
            yield
            self.execute("COMMIT")
        finally:
            if self._connection.in_transaction:
                self.execute("ROLLBACK")
            if is_write and self._status:
                status = _get_file_status(self.absolute_path)
                if status and status.inode == self._status.inode:
                    self._status = status

    def execute(self, sql: str, *parameters: object) -> Sequence[Any]:
        self._reopen_if_changed(is_write=False)
        return self._execute_on_connection(sql, *parameters)

    def _execute_on_connection(self, sql: str, *parameters: object) -> Sequence[Any]:
        with self._translate_errors():
            return self._connection.execute(sql, parameters).fetchall()

    def fetch_value(self, sql: str, *parameters: object) -> Any:
        rows = self.execute(sql, *parameters)
        return rows[0][0] if rows else None

    def iterate_rows(self, sql: str) -> Iterator[Any]:
        """Stream the rows of `sql`. This holds a read lock, so use it only on a `copy`."""
        with self._translate_errors():
            yield from self._connection.execute(sql)

    def get_column_types(self, table_name: str) -> dict[str, str]:
        """Return the SQL type of each column, by name, in table order."""
        return dict(self.execute("SELECT name, type FROM pragma_table_info(?)", table_name))
