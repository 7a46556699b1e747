"""The SSH server: listens, limits connections and failed codes, and monitors the seats."""

import asyncio
import os
import signal
import socket
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

import asyncssh

from tableside.rules.errors import RuleError
from tableside.saves.session.invitations import HEARTBEAT_SECONDS, AccessStore, ServerAddress
from tableside.saves.storage import backups
from tableside.saves.storage.campaign_loader import open_campaign
from tableside.saves.storage.database import DatabaseBusyError
from tableside.tui.hosting import rate_limits
from tableside.tui.hosting.host_key import load_host_key
from tableside.tui.hosting.rate_limits import ConnectionRejected, RateLimiter
from tableside.tui.hosting.ssh_connection import (
    CLOSE_GRACE_SECONDS,
    REVOKED_MESSAGE,
    SeatConnection,
    log_event,
    retry_while_locked,
)

_POLL_INTERVAL_SECONDS = 0.1


class CampaignServer:
    def __init__(self, path: str) -> None:
        self.file = open_campaign(path, timeout=5)
        self.file.on_unlink = backups.back_up_unlinked
        self.file.set_timeout(0.005)
        self.path, self.access_store = str(Path(path).absolute()), AccessStore(self.file)
        self.connections: set[SeatConnection] = set()
        self._session_tasks: set[asyncio.Task[None]] = set()
        self._failed_codes: dict[str, RateLimiter] = {}

    def start_session_task(self, coroutine: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(coroutine)
        self._session_tasks.add(task)
        task.add_done_callback(self._session_tasks.discard)
        return task

    def get_capacity_error(self, peer: str) -> str:
        """Return the reason to refuse another connection from `peer`, or "" if there is capacity."""
        if len(self.connections) >= rate_limits.MAX_CONNECTIONS:
            return f"The table is full: it takes {rate_limits.MAX_CONNECTIONS} connections."
        if (
            sum(other.peer == peer and not other.seat for other in self.connections)
            >= rate_limits.MAX_PENDING_PER_ADDRESS
        ):
            return "Too many connections from your address are waiting. Close some and try again."
        return ""

    def require_attempt_allowed(self, peer: str) -> None:
        if peer in self._failed_codes and self._failed_codes[peer].is_exhausted:
            raise ConnectionRejected(
                "Too many wrong codes have come from your address. "
                f"Try again in {rate_limits.FAILED_CODE_WINDOW_MINUTES} minutes."
            )

    def record_failed_code(self, peer: str) -> None:
        self._failed_codes = {address: limiter for address, limiter in self._failed_codes.items() if limiter.usage}
        new_limiter = RateLimiter(rate_limits.MAX_FAILED_CODES, 60 * rate_limits.FAILED_CODE_WINDOW_MINUTES)
        self._failed_codes.setdefault(peer, new_limiter).record_usage()
        log_event(f"A wrong code came from {peer}.")

    async def run(self, host: str, port: int, public: ServerAddress, on_ready: Callable[[ServerAddress], None]) -> None:
        """Serve until SIGINT, SIGTERM or SIGHUP. Invitations use `public`, whose port defaults to the bound one."""
        host_key = load_host_key()
        try:
            listener = await asyncssh.listen(
                **_get_bind_arguments(host, port),
                server_factory=lambda: SeatConnection(self),
                server_host_keys=[host_key],
                config=None,
                encoding=None,
                line_editor=False,
                agent_forwarding=False,
                gss_host=None,
                login_timeout=0,  # SeatConnection has its own timeout, which reports a reason
                # Past these limits, asyncssh drops a connection without a message.
                max_startups=2 * rate_limits.MAX_CONNECTIONS,
                per_source_max_startups=2 * rate_limits.MAX_PENDING_PER_ADDRESS,
                keepalive_interval=15,
                keepalive_count_max=4,
            )
        except (OSError, UnicodeError) as error:
            raise RuleError(
                f"Cannot listen on {host}, port {port}: {_describe_bind_error(error)}.",
                "Choose another --port or --host.",
                code="cannot_listen",
            ) from None
        address = ServerAddress(public.host, public.port or listener.get_port(), host_key.get_fingerprint())
        stop_event = asyncio.Event()
        is_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        for signal_number in (signal.SIGINT, signal.SIGTERM, *([] if is_nohup else [signal.SIGHUP])):
            asyncio.get_running_loop().add_signal_handler(signal_number, stop_event.set)
        await retry_while_locked(lambda: self.access_store.write_heartbeat(address, ()))
        on_ready(address)
        monitor_task = asyncio.create_task(self._monitor_seats(address))
        backup_task = asyncio.create_task(self._back_up_periodically())
        await stop_event.wait()
        monitor_task.cancel()
        backup_task.cancel()
        listener.close()
        for connection in list(self.connections):
            connection.disconnect("The host has closed the table. Everything is saved.")
        await asyncio.gather(*self._session_tasks, return_exceptions=True)
        with suppress(RuleError, TimeoutError):
            async with asyncio.timeout(CLOSE_GRACE_SECONDS):
                await retry_while_locked(lambda: self.access_store.write_heartbeat(address, (), is_running=False))
                while self.connections:
                    await asyncio.sleep(0.01)
        backups.start_background_backup(self.path, log_event)

    async def _back_up_periodically(self) -> None:
        """The server makes the backups, because remote seats make none and the GM may be remote."""
        while True:
            backups.start_background_backup(self.path, log_event)
            await asyncio.sleep(backups.BACKUP_INTERVAL_SECONDS)

    async def _monitor_seats(self, address: ServerAddress) -> None:
        """Disconnect revoked seats, and record the connected seats in the campaign file's heartbeat."""
        recorded_ids: set[str] = set()
        last_heartbeat, error_message = time.monotonic(), ""
        while True:
            await asyncio.sleep(_POLL_INTERVAL_SECONDS)
            seat_ids = {connection: connection.seat.id for connection in self.connections if connection.seat}
            try:
                seats = self.access_store.read_seats() if seat_ids else {}
                for connection, seat_id in seat_ids.items():
                    if seat_id not in seats:
                        connection.disconnect(REVOKED_MESSAGE)
                online_ids = seats.keys() & seat_ids.values()
                if online_ids != recorded_ids or time.monotonic() - last_heartbeat > HEARTBEAT_SECONDS:
                    self.access_store.write_heartbeat(address, online_ids)
                    recorded_ids, last_heartbeat = online_ids, time.monotonic()
            except DatabaseBusyError:
                continue
            except RuleError as error:
                if error_message != (error_message := str(error)):
                    log_event(error_message)


def _get_bind_arguments(host: str, port: int) -> dict[str, Any]:
    """asyncio makes its IPv6 sockets IPv6-only, but `::` must accept IPv4 too."""
    if host == "::" and socket.has_dualstack_ipv6():
        return {"sock": socket.create_server((host, port), family=socket.AF_INET6, dualstack_ipv6=True)}
    return {"host": host, "port": port}


def _describe_bind_error(error: Exception) -> str:
    error_number = getattr(error, "errno", None) or 0
    return os.strerror(error_number) if error_number > 0 else "no address of this computer has that name"
