"""A campaign served on loopback, with OpenSSH clients connected to it."""

import os
import re
import signal
import subprocess
import sys
import time

from support.play import CampaignDriver
from support.terminal import TIMEOUT_SECONDS, Terminal
from tableside.saves.session.invitations import AccessStore
from tableside.saves.session.seat_management import SeatManager

CODE_PATTERN = re.compile(r"(?:[0-9A-Z]{4}-){4}[0-9A-Z]{4}")
JOINED_MARKER = "1 Party"


def wait_until(predicate, timeout_seconds=TIMEOUT_SECONDS):
    deadline = time.monotonic() + timeout_seconds
    while not (result := predicate()):
        assert time.monotonic() < deadline, "Timed out waiting for the predicate"
        time.sleep(0.02)
    return result


def find_processes(pattern):
    """Return the ids of the running processes whose command line contains `pattern`."""
    listing = subprocess.run(["ps", "axww", "-o", "pid=,args="], capture_output=True, text=True)
    return [int(row.split()[0]) for row in listing.stdout.splitlines() if pattern in row]


class SshClient(Terminal):
    """`ssh` sends no input while its output is blocked, so reading one client also drains the others."""

    def __init__(self, clients, *argv, **terminal_options):
        super().__init__(*argv, **terminal_options)
        self._clients = clients

    def read(self, timeout):
        for other in self._clients:
            if other is not self and other.master is not None:
                Terminal.read(other, 0)
        return super().read(timeout)


class HostedCampaign:
    """A `tableside serve` process. `driver` is the host's own GM session on the same file."""

    def __init__(self, directory, game="randomanime", *lines, prelude=""):
        """`prelude` is Python code that the server runs first, for example to lower a limit."""
        self.directory, self.path, self._prelude = directory, directory / "ford.tableside", prelude
        self.driver = CampaignDriver(game, *lines, demo=True, path=self.path)
        self.clients, self.port = [], 0
        self.start()

    def start(self):
        script = f"{self._prelude}\nfrom tableside.tui.cli import main\nraise SystemExit(main())"
        with open(self.directory / "stderr", "a") as stderr:
            self.server = subprocess.Popen(
                [sys.executable, "-Pc", script, "serve", self.path, "--port", str(self.port)],
                stdout=subprocess.PIPE,
                stderr=stderr,
                text=True,
                env=os.environ | {"TABLESIDE_HOME": str(self.directory / "home")},
            )
        self.banner = "".join(self.server.stdout.readline() for _ in range(6))
        result = re.search(r"ssh -p (\d+) 127\.0\.0\.1", self.banner)
        assert result, self.stderr_text
        self.port = int(result[1])

    def stop(self, signal_number=signal.SIGTERM):
        self.server.send_signal(signal_number)
        self.server.communicate(timeout=TIMEOUT_SECONDS)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for client in self.clients:
            client.__exit__()
        if self.server.returncode is None:
            self.stop()

    @property
    def stderr_text(self):
        return (self.directory / "stderr").read_text()

    @property
    def seat_pids(self):
        return find_processes(f"cli.seat_process {self.path}")

    @property
    def statuses(self):
        return {seat.name: status for seat, status in AccessStore(self.driver.session.file).list_seat_statuses()}

    def read_log(self):
        return [entry.text for entry in self.driver.session.create_log_reader().read_after(page_size=1000)]

    def invite(self, name, role=None, *characters):
        seat_manager = SeatManager(self.driver.session)
        seat = seat_manager.ensure_seat(name, role)
        for character in characters:
            seat_manager.assign_character(self.driver.get_character(character).id, seat)
        return seat_manager.create_invitation(seat).code

    def ensure_key(self, name):
        path = self.directory / f"{name}.key"
        if not path.exists():
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
        return path

    def build_options(self, key=None):
        """Return `ssh` options that isolate the client from the user's configuration, keys and agent."""
        settings = {
            "UserKnownHostsFile": self.directory / "known_hosts",
            "GlobalKnownHostsFile": os.devnull,
            "StrictHostKeyChecking": "accept-new",
            "IdentityAgent": "none",
            "IdentityFile": self.ensure_key(key) if key else "none",
            "Port": self.port,
        }
        return ["-F", os.devnull, *(f"-o{name}={value}" for name, value in settings.items())]

    def build_argv(self, *arguments, key=None):
        return ["ssh", *self.build_options(key), "127.0.0.1", *arguments]

    def run_client(self, argv, input_text=""):
        """Run `argv` without a terminal, and return its exit code and combined output."""
        result = subprocess.run(
            argv, input=input_text, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=TIMEOUT_SECONDS
        )
        return result.returncode, result.stdout

    def connect(self, key=None, *arguments, **terminal_options):
        return self.open_client(self.build_argv(*arguments, key=key), **terminal_options)

    def open_client(self, argv, **terminal_options):
        self.clients.append(SshClient(self.clients, *argv, **terminal_options))
        return self.clients[-1]

    def submit_invitation(self, name, role=None, *characters, **terminal_options):
        """Invite `name`, connect with a key of the same name, and send the invitation code."""
        code, client = self.invite(name, role, *characters), self.connect(name, **terminal_options)
        client.wait_for("Code:")
        client.send(f"{code}\r")
        return client

    def join_seat(self, *invitation, **terminal_options):
        client = self.submit_invitation(*invitation, **terminal_options)
        client.wait_for(JOINED_MARKER)
        return client
