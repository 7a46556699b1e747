"""Input from and output to an SSH client's terminal."""

import asyncio
import re
from collections.abc import Callable

import asyncssh

from tableside.rules.text import sanitize_text
from tableside.tui.hosting import rate_limits
from tableside.tui.hosting.rate_limits import ConnectionRejected, RateLimiter

_RESIZE_COST = 64
"""The bytes that a resize counts against the input limit."""
_MOUSE_REPORT = re.compile(rb"\x1b\[<([0-9]{1,3});-?[0-9]{1,5};-?[0-9]{1,5}[Mm]")
_MOTION_BIT = 32


def filter_input(data: bytes) -> tuple[bytes, int]:
    """Return `data` without mouse motion, and its cost against the input limit.

    The app ignores motion. A click or a wheel step costs one byte, as a key does.
    """
    data = _MOUSE_REPORT.sub(lambda report: b"" if int(report[1]) & _MOTION_BIT else report[0], data)
    return data, len(_MOUSE_REPORT.sub(b".", data))


class RemoteTerminal:
    def __init__(self, process: asyncssh.SSHServerProcess[bytes]) -> None:
        self.process = process
        self.on_resize: Callable[[], None] = lambda: None
        self._input_limiter = RateLimiter(rate_limits.MAX_INPUT_BYTES, rate_limits.INPUT_WINDOW_SECONDS)

    @property
    def size(self) -> tuple[int, int]:
        """(rows, columns), clamped to the limits."""
        width, height, *_ = self.process.term_size
        return min(height or 24, rate_limits.MAX_TERMINAL_HEIGHT), min(width or 80, rate_limits.MAX_TERMINAL_WIDTH)

    def write(self, data: bytes) -> None:
        if not self.process.is_closing():
            self.process.stdout.write(data)

    def write_lines(self, *lines: str) -> None:
        self.write("".join(f"{sanitize_text(line)}\r\n" for line in lines).encode())

    def write_error(self, reason: str) -> None:
        """Write `reason`, to stderr if the client has no pty: a program such as scp does not display stdout."""
        if self.process.term_type:
            self.write_lines(reason)
        elif not self.process.is_closing():
            self.process.stderr.write(f"{reason}\n".encode())

    async def drain(self) -> None:
        """Wait until the client has read the buffered output. This blocks only this client's app."""
        try:
            async with asyncio.timeout(rate_limits.DRAIN_TIMEOUT_SECONDS):
                await self.process.stdout.drain()
        except TimeoutError:
            raise ConnectionRejected("Your terminal stopped reading. Connect again to carry on.") from None

    async def read(self, max_bytes: int = 4096) -> bytes:
        """Return up to `max_bytes` of input. Raise `EOFError` at the end of input."""
        while not self._input_limiter.is_exhausted:
            try:
                data = await self.process.stdin.read(max_bytes)
            except asyncssh.TerminalSizeChanged, asyncssh.BreakReceived, asyncssh.SignalReceived:
                self._input_limiter.record_usage(_RESIZE_COST)
                self.on_resize()
                continue
            if not data:
                raise EOFError
            data, cost = filter_input(data)
            if data:
                self._input_limiter.record_usage(cost)
                return data
        raise ConnectionRejected(
            f"That was too much input: the limit is {rate_limits.MAX_INPUT_BYTES // 1024} KB in "
            f"{rate_limits.INPUT_WINDOW_SECONDS} seconds. Connect again to carry on."
        )

    async def read_line(self, prompt: str, allow_blank: bool = False) -> str:
        """Read a line of printable ASCII. Blank lines are ignored unless `allow_blank` is true."""
        self.write(prompt.encode())
        line, is_in_escape = b"", False
        while True:
            byte = await self.read(1)
            if is_in_escape:  # an arrow key, or a bracketed-paste marker
                is_in_escape = byte in b"[O;" or byte.isdigit()
            elif byte == b"\x1b":
                is_in_escape = True
            elif byte in b"\r\n" and (allow_blank or line.strip()):
                self.write_lines("")
                return line.decode()
            elif byte in b"\x03\x04":
                self.write_lines("")
                raise EOFError
            elif byte in b"\x7f\x08\x15":
                remaining = b"" if byte == b"\x15" else line[:-1]
                self.write(b"\b \b" * (len(line) - len(remaining)))
                line = remaining
            elif b" " <= byte <= b"~":
                if len(line) >= rate_limits.MAX_CODE_LENGTH:
                    self.write_lines("")
                    raise ConnectionRejected("That is too long for a code. Connect again, and type only that.")
                line += byte
                self.write(byte)
