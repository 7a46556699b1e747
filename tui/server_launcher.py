"""Runs `tableside serve` as a child of the app. The child stops when its standard input closes."""

import subprocess
import sys
import threading

from tableside.rules.errors import RuleError
from tableside.saves.session.invitations import DEFAULT_PORT, LOOPBACK_HOST, require_hosting_support
from tableside.saves.storage.campaign_directory import create_private_directory, get_data_directory


class ServerLauncher:
    def __init__(self, campaign_path: str) -> None:
        self._campaign_path, self._log_path = campaign_path, get_data_directory() / "hosting.log"
        self._process: subprocess.Popen[bytes] | None = None
        self._log_offset = 0
        self.host, self.port = LOOPBACK_HOST, DEFAULT_PORT
        self.public_host, self.public_port = "", 0
        self.is_stopping = False

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def start_server(self) -> None:
        require_hosting_support()
        options = {"host": self.host, "port": self.port, "public-port": self.public_port}
        options |= {"public-host": self.public_host} if self.public_host else {}
        arguments = [*(f"--{name}={value}" for name, value in options.items()), "--", self._campaign_path]
        try:
            create_private_directory(self._log_path.parent)
            with self._log_path.open("ab") as log_file:
                self._log_offset = log_file.tell()
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "tableside.tui.cli.server_process", *arguments],
                    stdin=subprocess.PIPE,
                    stdout=log_file,
                    stderr=log_file,
                    start_new_session=True,  # ctrl+z suspends only the app
                )
        except OSError as error:
            raise RuleError(f"The table could not be opened: {error}.", code="server_failed") from None
        threading.Thread(target=self._process.wait, daemon=True).start()

    def stop_server(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()
            self.is_stopping = True

    def poll_exit(self) -> str | None:
        """Return None unless the server has just exited; then its error, or "" if it was told to stop."""
        if self._process is None or self._process.returncode is None:
            return None
        is_expected = self.is_stopping
        self.stop_server()
        self._process, self.is_stopping = None, False
        return "" if is_expected else f"The table is closed. {self._read_error()}"

    def _read_error(self) -> str:
        try:
            lines = self._log_path.read_bytes()[self._log_offset :].decode(errors="replace").splitlines()
        except OSError:
            lines = []
        if lines and lines[-1].startswith("tableside: "):
            return lines[-1].removeprefix("tableside: ").replace("--port or --host", "port: J, then p")
        return f"Its server stopped; see {self._log_path}."
