"""Access to a hosted campaign: invitation codes, SSH keys and presence.

These rows are not in the log, so they are neither undone nor exported.
"""

import hashlib
import re
import secrets
import sys
import time
from collections.abc import Callable, Iterable

import msgspec

from tableside.rules.engine.entities import SEATS, Seat
from tableside.rules.errors import RuleError
from tableside.saves.storage.codec import decode_json
from tableside.saves.storage.database import CampaignFile

LOOPBACK_HOST, DEFAULT_PORT = "127.0.0.1", 2222
MAX_PORT = 65535
SECONDS_PER_DAY = 24 * 60 * 60
INVITATION_DAYS = 7
RETURN_CODE_DAYS = 90
"""Counted from the last use of the code."""
HEARTBEAT_SECONDS = 10
"""After two missed heartbeats, the server counts as stopped and its seats as away."""

# Crockford's base 32. A code of 20 characters has 100 bits, so an unsalted digest resists brute force.
_CODE_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_HOMOGLYPH_TRANSLATION = str.maketrans("OIL", "011")


def require_hosting_support() -> None:
    if sys.platform == "win32":
        raise RuleError("Hosting needs Linux, macOS or WSL.", "Friends can join from Windows.", code="unsupported_os")


def is_valid_host(text: str) -> bool:
    """Accept only a host name or an IP address, because `text` goes into a command that guests paste into a shell."""
    return bool(re.fullmatch(r"[\w:][\w.:%-]{0,252}", text, re.ASCII)) and text.count(":") != 1


class ServerAddress(msgspec.Struct, frozen=True):
    host: str = LOOPBACK_HOST
    port: int = DEFAULT_PORT
    fingerprint: str = ""

    @property
    def ssh_command(self) -> str:
        return f"ssh -p {self.port} {self.host}"

    @property
    def is_local(self) -> bool:
        return self.host in ("localhost", "::1") or self.host.startswith("127.")


class Admission(msgspec.Struct, frozen=True):
    seat: Seat
    return_code: str = ""
    """A new reusable code for a client without an SSH key. Only its digest is stored."""


def _hash_code(code: str) -> str:
    normalized = "".join(filter(str.isalnum, code)).upper().translate(_HOMOGLYPH_TRANSLATION)
    return hashlib.sha256(normalized.encode()).hexdigest()


class AccessStore:
    def __init__(self, file: CampaignFile, clock: Callable[[], float] = time.time) -> None:
        self._file, self._clock = file, clock

    @property
    def _now(self) -> int:
        return int(self._clock())

    def read_seats(self) -> dict[str, Seat]:
        rows = self._file.execute("SELECT id, body FROM objects WHERE kind = ?", SEATS.name)
        return {id: decode_json(body, Seat) for id, body in rows}

    # Codes and keys

    def create_invitation_code(self, seat_id: str) -> str:
        """Return a single-use code for `seat_id`, which invalidates any unused earlier one."""
        with self._file.transaction(is_write=True):
            if seat_id not in self.read_seats():
                raise RuleError("That seat has been revoked.", "Invite its player again.", code="seat_revoked")
            return self._issue_code(seat_id, is_single_use=True)

    def _issue_code(self, seat_id: str, is_single_use: bool) -> str:
        code = "-".join("".join(secrets.choice(_CODE_ALPHABET) for _ in range(4)) for _ in range(5))
        expiry_time = self._now + SECONDS_PER_DAY * (INVITATION_DAYS if is_single_use else RETURN_CODE_DAYS)
        self._file.execute("DELETE FROM codes WHERE seat = ? AND once = ?", seat_id, is_single_use)
        self._file.execute(
            "INSERT INTO codes VALUES (?, ?, ?, ?)", _hash_code(code), seat_id, is_single_use, expiry_time
        )
        return code

    def redeem_code(self, code: str, fingerprint: str | None) -> Admission | None:
        """Return None if `code` is unknown or expired. Store `fingerprint`, which must be of an authenticated key."""
        file, digest = self._file, _hash_code(code)
        with file.transaction(is_write=True):
            query = "SELECT seat, once FROM codes WHERE digest = ? AND expires > ?"
            if not (rows := file.execute(query, digest, self._now)):
                return None
            seat_id, is_single_use = rows[0]
            expiry_time = 0 if is_single_use else self._now + SECONDS_PER_DAY * RETURN_CODE_DAYS
            file.execute("UPDATE codes SET expires = ? WHERE digest = ?", expiry_time, digest)
            file.execute("DELETE FROM codes WHERE expires <= ?", self._now)
            if fingerprint:
                file.execute("REPLACE INTO keys VALUES (?, ?)", fingerprint, seat_id)
            return_code = self._issue_code(seat_id, is_single_use=False) if is_single_use and not fingerprint else ""
            return Admission(self.read_seats()[seat_id], return_code)

    def find_seat_by_key(self, fingerprint: str) -> Seat | None:
        seat_id = self._file.fetch_value("SELECT seat FROM keys WHERE fingerprint = ?", fingerprint)
        return self.read_seats().get(seat_id)

    # Presence

    def write_heartbeat(
        self, address: ServerAddress, connected_seat_ids: Iterable[str], is_running: bool = True
    ) -> None:
        expiry_time = self._now + 2 * HEARTBEAT_SECONDS + 1 if is_running else 0
        with self._file.transaction(is_write=True):
            self._file.execute("DELETE FROM hosting")
            self._file.execute(
                "INSERT INTO hosting VALUES (?, ?, ?, ?)",
                *(address.host, address.port, address.fingerprint, expiry_time),
            )
            self._file.execute("DELETE FROM presence")
            for seat_id in connected_seat_ids:
                self._file.execute("INSERT INTO presence VALUES (?, ?)", seat_id, expiry_time)

    def read_address(self) -> ServerAddress:
        """Return the address of the running or most recent server."""
        rows = self._file.execute("SELECT host, port, fingerprint FROM hosting")
        return ServerAddress(*rows[0]) if rows else ServerAddress()

    def is_served(self) -> bool:
        return bool(self._file.execute("SELECT 1 FROM hosting WHERE expires > ?", self._now))

    def list_seat_statuses(self) -> list[tuple[Seat, str]]:
        """Return each seat, sorted by name, with "on", "away", "invited" or (with no code or key) "not invited"."""
        rows = self._file.execute(
            "SELECT seat, 'away', 1 FROM keys "
            "UNION ALL SELECT seat, CASE WHEN once THEN 'invited' ELSE 'away' END, 1 + once "
            "FROM codes WHERE expires > ? "
            "UNION ALL SELECT seat, 'on', 3 FROM presence WHERE expires > ? ORDER BY 3",
            *(self._now, self._now),
        )
        status_by_seat = {seat_id: status_text for seat_id, status_text, _ in rows}
        seats = sorted(self.read_seats().values(), key=lambda seat: seat.name.casefold())
        return [(seat, status_by_seat.get(seat.id, "not invited")) for seat in seats]
