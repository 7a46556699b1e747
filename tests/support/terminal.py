"""Runs a process on a pty, and reads its screen through a terminal emulator."""

import fcntl
import os
import pty
import select
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

import pyte

TABLESIDE = str(Path(sys.executable).with_name("tableside"))
TIMEOUT_SECONDS = 60
"""For every wait on a condition. Only a failing test waits this long, even on a busy machine."""


class Terminal:
    def __init__(self, *argv, size=(80, 24), env=None, ignore_hangup=False, cwd=None):
        self.master, slave = pty.openpty()
        termios.tcsetwinsize(self.master, size[::-1])
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.raw = b""
        self._parsed_length = 0

        def set_controlling_terminal():
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)
            if ignore_hangup:
                signal.signal(signal.SIGHUP, signal.SIG_IGN)

        inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES", "NO_COLOR")}
        self.process = subprocess.Popen(
            [str(argument) for argument in argv],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            cwd=cwd,
            env=inherited | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | (env or {}),
            start_new_session=True,
            preexec_fn=set_controlling_terminal,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.hang_up()

    def read(self, timeout):
        """Return the next output, or b"" on timeout or after the process has exited."""
        if not select.select([self.master], [], [], timeout)[0]:
            return b""
        try:
            data = os.read(self.master, 1 << 16)
        except OSError:
            time.sleep(timeout)
            return b""
        self.raw += data
        return data

    @property
    def text(self):
        self._stream.feed(self.raw[self._parsed_length :])
        self._parsed_length = len(self.raw)
        return "\n".join(self.screen.display)

    def send(self, keys):
        os.write(self.master, keys if isinstance(keys, bytes) else keys.encode())

    def wait_until(self, predicate):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not predicate(self.text):
            assert time.monotonic() < deadline, f"Timed out waiting for the screen:\n{self.text}"
            while self.read(0.01):
                pass

    def wait_for(self, expected_text):
        self.wait_until(lambda text: expected_text in text)

    def wait_for_exit(self):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while self.process.poll() is None:
            assert time.monotonic() < deadline, "Timed out waiting for the process to exit"
            time.sleep(0.01) if self.master is None else self.read(0.01)
        while self.master is not None and self.read(0):
            pass
        return self.process.returncode

    def resize(self, width, height):
        self.screen.resize(height, width)
        termios.tcsetwinsize(self.master, (height, width))

    def hang_up(self):
        if self.master is not None:
            os.close(self.master)
            self.master = None

    def kill(self):
        self.process.kill()
        self.process.wait()
