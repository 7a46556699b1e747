"""Authenticates one SSH connection and attaches it to its seat's app. Its only other service is `export`."""

import asyncio
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import asyncssh

from tableside.rules.engine.entities import Seat
from tableside.rules.errors import RuleError
from tableside.rules.text import sanitize_text
from tableside.saves.session.invitations import RETURN_CODE_DAYS
from tableside.saves.storage.database import DatabaseBusyError
from tableside.tui.hosting import pty_relay, rate_limits
from tableside.tui.hosting.rate_limits import ConnectionRejected
from tableside.tui.hosting.remote_terminal import RemoteTerminal
lazy from tableside.tui.hosting.export_command import render_export

if TYPE_CHECKING:
    from tableside.tui.hosting.ssh_server import CampaignServer

CLOSE_GRACE_SECONDS = 2
"""Time for a client to receive the disconnect reason before its connection is aborted."""
REVOKED_MESSAGE = "The GM has revoked your seat."
_CRASHED_MESSAGE = "The app stopped; the host has been told why. Nothing is lost: connect again."
_NO_SHELL_MESSAGE = "This is a tableside table: it has no shell, commands or file transfer."


def log_event(text: str) -> None:
    with suppress(OSError):  # a closed stdout must not stop the server
        print(time.strftime("%H:%M:%S"), sanitize_text(text), flush=True)


async def retry_while_locked[T](operation: Callable[[], T]) -> T:
    """Retry `operation` while the database is locked, without blocking the event loop."""
    while True:
        try:
            return operation()
        except DatabaseBusyError:
            await asyncio.sleep(0.01)


def _make_next_failure_partial(connection: asyncssh.SSHServerConnection) -> None:
    """asyncssh has no public way to send a partial success (RFC 4252, section 5.1)."""

    def send_partial_success(partial_success: bool) -> None:
        del connection.send_userauth_failure
        connection.send_userauth_failure(True)

    connection.send_userauth_failure = send_partial_success  # type: ignore[method-assign]


class SeatConnection(asyncssh.SSHServer):
    """SSH authentication only establishes the client's key, if any. The seat is looked up in the session."""

    def __init__(self, server: CampaignServer) -> None:
        self._server = server
        self._offered_fingerprint: str | None = None
        self._deferred_keys: list[str] = []
        self._task: asyncio.Task[None] | None = None
        self._has_session = False
        self.fingerprint: str | None = None
        self.seat: Seat | None = None
        self.disconnect_reason = ""

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._connection = conn
        self.peer: str = (conn.get_extra_info("peername") or ("",))[0].removeprefix("::ffff:")
        self._capacity_error = self._server.get_capacity_error(self.peer)
        self._server.connections.add(self)
        self._join_timer = asyncio.get_running_loop().call_later(
            CLOSE_GRACE_SECONDS if self._capacity_error else rate_limits.JOIN_TIMEOUT_SECONDS,
            self.disconnect,
            self._capacity_error or "No code came in time. Connect again when you have it.",
        )

    def connection_lost(self, exc: Exception | None) -> None:
        self._join_timer.cancel()
        self._server.connections.discard(self)
        self.disconnect("The connection was lost.")

    def begin_auth(self, username: str) -> bool:
        if self._capacity_error:
            self._connection.disconnect(asyncssh.DISC_TOO_MANY_CONNECTIONS, self._capacity_error)
        return True

    def public_key_auth_supported(self) -> bool:
        return True

    def kbdint_auth_supported(self) -> bool:
        return True

    # A key is offered before its signature is verified. Each attempt therefore overwrites the previous
    # fingerprint, which is trusted only in `auth_completed`.

    async def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        fingerprint = key.get_fingerprint()
        if await self._should_defer(fingerprint):
            self._deferred_keys.append(fingerprint)
            _make_next_failure_partial(self._connection)
            return False
        self._offered_fingerprint = fingerprint
        return True

    async def _should_defer(self, fingerprint: str) -> bool:
        """Return whether to decline an unknown key for now, since a registered key may follow it.

        After a partial success OpenSSH cycles through its keys. It lists a key twice if `-i` and
        its config both name it, so only a third offer means that none is registered. Other
        clients offer each key once, and would be left with none.
        """
        is_openssh = "OpenSSH" in self._connection.get_extra_info("client_version", "")
        if not is_openssh or self._deferred_keys.count(fingerprint) >= 2:
            return False
        if len(self._deferred_keys) >= rate_limits.MAX_DEFERRED_OFFERS:
            return False
        with suppress(RuleError):  # an unreadable file is reported once there is a session
            return await retry_while_locked(lambda: self._server.access_store.find_seat_by_key(fingerprint)) is None
        return False

    def get_kbdint_challenge(self, username: str, lang: str, submethods: str) -> bool:
        self._offered_fingerprint = None
        return True

    def auth_completed(self) -> None:
        self.fingerprint = self._offered_fingerprint

    def session_requested(self) -> asyncssh.SSHServerProcess[bytes]:
        if self._has_session:
            raise asyncssh.ChannelOpenError(asyncssh.OPEN_ADMINISTRATIVELY_PROHIBITED, "A connection has one screen.")
        self._has_session = True
        return asyncssh.SSHServerProcess(self._handle_process, None, 0, False)

    def disconnect(self, reason: str) -> None:
        if self.disconnect_reason:
            return
        self.disconnect_reason = reason
        if self._task:
            self._task.cancel()
        else:
            self._connection.disconnect(asyncssh.DISC_BY_APPLICATION, reason)
            self._connection.abort()

    async def _handle_process(self, process: asyncssh.SSHServerProcess[bytes]) -> None:
        client, exit_code = RemoteTerminal(process), 1
        self._task = self._server.start_session_task(self._run_session(client))
        await asyncio.wait([self._task])
        try:
            self._task.result()
            exit_code = 0
        except asyncio.CancelledError:
            client.write_error(self.disconnect_reason)
        except ConnectionRejected as rejection:
            client.write_error(str(rejection))
        except EOFError, ConnectionError, asyncssh.Error:
            pass  # the client disconnected
        except Exception:
            traceback.print_exc()
            client.write_error("The table cannot seat you just now. The host has been told why.")
        process.exit(exit_code)
        asyncio.get_running_loop().call_later(CLOSE_GRACE_SECONDS, self._connection.abort)

    async def _run_session(self, client: RemoteTerminal) -> None:
        process, server = client.process, self._server
        command_name, _, argument = (process.command or "").partition(" ")
        if command_name == "export":
            await self._send_export(client, argument)
            return
        if process.command is not None or process.subsystem:
            raise ConnectionRejected(f"{_NO_SHELL_MESSAGE} Connect with nothing after the host's name.")
        if not process.term_type:
            raise ConnectionRejected("The table needs a terminal. Run ssh in one, or add -tt.")
        seat = await self._find_seat() or await self._authenticate_by_code(client)
        self._join_timer.cancel()
        for other in server.connections:
            if other.seat and other.seat.id == seat.id:
                other.disconnect("Your seat was taken up by a newer connection.")
        self.seat = seat
        log_event(f"{seat.name} joined from {self.peer}.")
        try:
            if not await pty_relay.run_seat_process(client, server.path, seat.id):
                is_revoked = seat.id not in await retry_while_locked(server.access_store.read_seats)
                raise ConnectionRejected(REVOKED_MESSAGE if is_revoked else _CRASHED_MESSAGE)
        finally:
            self.seat = None
            log_event(f"{seat.name} left.")

    async def _find_seat(self) -> Seat | None:
        if not (fingerprint := self.fingerprint):
            return None
        return await retry_while_locked(lambda: self._server.access_store.find_seat_by_key(fingerprint))

    async def _send_export(self, client: RemoteTerminal, argument: str) -> None:
        """This leaves the seat's own connection open. A thread renders the export, so that no relay waits."""
        if not (seat := await self._find_seat()):
            raise ConnectionRejected("“export” needs the SSH key that you joined with. Or press > at the table.")
        try:
            text = await asyncio.to_thread(render_export, self._server.path, seat, argument)
        except RuleError as error:
            raise ConnectionRejected(sanitize_text(str(error))) from None
        client.write((text.replace("\n", "\r\n") if client.process.term_type else text).encode())
        await client.drain()

    async def _authenticate_by_code(self, client: RemoteTerminal) -> Seat:
        server = self._server
        client.write_lines("Welcome to tableside. Type the code that your GM sent, or your return code.")
        for _ in range(rate_limits.MAX_CODE_ATTEMPTS):
            server.require_attempt_allowed(self.peer)
            code = await client.read_line("Code: ")
            server.require_attempt_allowed(self.peer)
            admission = await retry_while_locked(lambda: server.access_store.redeem_code(code, self.fingerprint))  # noqa: B023
            if admission is None:
                server.record_failed_code(self.peer)
                client.write_lines("That code is wrong, used or expired.")
                continue
            if admission.return_code:
                client.write_lines(
                    "",
                    "You have no SSH key to remember. To come back, type this return code:",
                    *("", admission.return_code, ""),
                    f"Keep it: it is shown only now, and lapses after {RETURN_CODE_DAYS} days unused.",
                )
                await client.read_line("Press enter to sit down. ", allow_blank=True)
            return admission.seat
        raise ConnectionRejected("Ask your GM for a new invitation.")
