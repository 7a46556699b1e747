"""Accepted and rejected connections, with the OpenSSH client."""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
from contextlib import suppress

from support.ssh import CODE_PATTERN, JOINED_MARKER, HostedCampaign, wait_until
from support.terminal import TABLESIDE
from tableside.tui.cli import main

INVALID_CODE = "AAAA-AAAA-AAAA-AAAA-AAAA"


def quit_app(client):
    client.send("q")
    assert client.wait_for_exit() == 0


def test_invitation_command_connects_once_and_registers_the_key(hosted, capsys):
    assert main(["invite", str(hosted.path), "Ana", "--character", "kae", "--json"]) == 0
    invitation = json.loads(capsys.readouterr().out)
    ssh, *ssh_arguments = shlex.split(invitation["line"])
    argv = [ssh, *hosted.build_options("Ana")[:-1], *ssh_arguments]
    ana = hosted.open_client(argv)
    ana.wait_for("Code:")
    ana.send(f"x\x7f\x1b[D\x1b[200~ {invitation['code'].lower()} \x1b[201~\r")
    ana.wait_for(JOINED_MARKER)
    wait_until(lambda: hosted.statuses["Ana"] == "on")
    main(["seats", str(hosted.path)])
    assert re.search(r"Ana +player +on +Kaede", capsys.readouterr().out)
    quit_app(ana)
    wait_until(lambda: hosted.statuses["Ana"] == "away")

    reconnected = hosted.open_client(argv)
    reconnected.wait_for(JOINED_MARKER)
    assert b"Code:" not in reconnected.raw
    quit_app(reconnected)

    known_host = subprocess.check_output(["ssh-keygen", "-lf", hosted.directory / "known_hosts"], text=True)
    assert known_host.split()[1] == invitation["fingerprint"]
    assert invitation["fingerprint"] in hosted.banner

    uninvited = hosted.connect("stranger", "-l", "Ana")
    uninvited.wait_for("Code:")
    uninvited.send(f"{invitation['code']}\r")
    uninvited.wait_for("wrong, used or expired")
    uninvited.send("\x03")
    assert uninvited.wait_for_exit() == 1


def test_return_code_without_key_replaces_the_previous_connection(hosted):
    code, first = hosted.invite("Bo"), hosted.connect()
    first.wait_for("Code:")
    first.send(f"{code}\r")
    first.wait_for("Press enter")
    return_code = CODE_PATTERN.findall(first.text)[-1]
    first.send("\r")
    first.wait_for(JOINED_MARKER)

    second = hosted.connect()
    second.wait_for("Code:")
    second.send(f"{return_code}\r")
    second.wait_for(JOINED_MARKER)
    assert first.wait_for_exit() == 1
    assert b"taken up by a newer connection" in first.raw
    quit_app(second)


def test_revoke_closes_the_connection_and_deletes_the_key(hosted):
    cy = hosted.join_seat("Cy", "spectator")
    cy.send(":note hello\r")
    cy.wait_for("only watches")

    # A public key that is offered without a signature does not authenticate.
    shutil.copy(f"{hosted.ensure_key('Cy')}.pub", public_key := hosted.directory / "half.pub")
    exit_code, output = hosted.run_client(hosted.build_argv("-tt", "-v", "-i", public_key))
    assert "Server accepts key" in output
    assert (exit_code, "Code:" in output) == (1, True)

    hosted.driver.run("revoke Cy")
    assert cy.wait_for_exit() == 1
    assert b"revoked your seat" in cy.raw.rpartition(b"\x1b[?1049l")[2]
    wait_until(lambda: not hosted.seat_pids)
    assert "Code:" in hosted.run_client(hosted.build_argv("-tt", key="Cy"))[1]


def test_server_rejects_commands_file_transfer_and_forwarding(hosted):
    quit_app(hosted.join_seat("Di", "gm"))
    output_path, options = hosted.directory / "made", hosted.build_options("Di")
    server_address = f"127.0.0.1:{hosted.port}"
    for argv, expected_message in [
        (hosted.build_argv("touch", output_path, key="Di"), "no shell, commands or file transfer"),
        (hosted.build_argv("-tt", "touch", output_path, key="Di"), "no shell, commands or file transfer"),
        (hosted.build_argv("-s", "sftp", key="Di"), "subsystem request failed"),
        (hosted.build_argv("-T", key="Di"), "needs a terminal"),
        (hosted.build_argv("-W", server_address, key="Di"), "open failed"),
        (
            hosted.build_argv("-N", "-oExitOnForwardFailure=yes", "-R", f"0:{server_address}", key="Di"),
            "remote port forwarding failed",
        ),
        (["sftp", *options, f"127.0.0.1:{hosted.path}", output_path], "subsystem request failed"),
        (["scp", "-O", *options, f"127.0.0.1:{hosted.path}", output_path], "no shell"),
    ]:
        exit_code, output = hosted.run_client(argv)
        assert exit_code != 0
        assert expected_message in output
        assert not output_path.exists()


def test_client_environment_screen_size_and_input_are_limited(hosted):
    log_path = hosted.directory / "textual.log"
    code = hosted.invite("Ed")
    ed = hosted.connect("Ed", f"-oSetEnv=TEXTUAL_LOG={log_path} COLUMNS=20", env={"TERM": "xterm"})
    ed.wait_for("Code:")
    ed.send(f"{code}\r")
    ed.wait_for(JOINED_MARKER)
    ed.send(b"\x1b[48;9000;9000;0;0t\xff:note still here\r")
    ed.wait_for("still here")
    ed.resize(120, 40)
    ed.wait_until(lambda text: "command" in text.splitlines()[39])
    assert not log_path.exists()
    assert len(ed.raw) < 200_000
    assert not re.search(rb"[34]8;[25];", ed.raw), "a 16-color terminal must receive no 256-color or RGB sequence"

    os.set_blocking(ed.master, False)
    wait_until(lambda: send_large_paste(ed) or b"too much input" in ed.raw)
    assert ed.wait_for_exit() == 1


def send_large_paste(client):
    with suppress(OSError):  # the pty is full, or already disconnected
        client.send(b"\x1b[200~" + b"x" * 4000 + b"\x1b[201~")
    while client.read(0):
        pass


def test_code_over_the_length_limit_is_rejected(hosted):
    assert "too long for a code" in hosted.run_client(hosted.build_argv("-tt"), "A" * 201)[1]


def test_failed_code_limit_blocks_codes_but_not_registered_keys(tmp_path):
    with HostedCampaign(tmp_path) as hosted:
        quit_app(hosted.join_seat("Ana"))
        for _ in range(3):
            exit_code, output = hosted.run_client(hosted.build_argv("-tt"), f"{INVALID_CODE}\n" * 5)
            assert (exit_code, output.count("wrong, used or expired")) == (1, 3)
        output = hosted.run_client(hosted.build_argv("-tt"), f"{INVALID_CODE}\n{hosted.invite('Bo')}\n")[1]
        assert "Too many wrong codes" in output
        assert hosted.statuses["Bo"] == "invited"
        hosted.connect("Ana").wait_for(JOINED_MARKER)


# A refused client has time for its handshake, and SIGUSR1 moves the clock past the join timeout.
MANUAL_TIMEOUTS = """
import signal, time
from tableside.tui.hosting import rate_limits, ssh_connection
ssh_connection.CLOSE_GRACE_SECONDS = rate_limits.JOIN_TIMEOUT_SECONDS
read_clock = time.monotonic
def advance_clock(*_):
    time.monotonic = lambda: read_clock() + rate_limits.JOIN_TIMEOUT_SECONDS
signal.signal(signal.SIGUSR1, advance_clock)
"""


def test_pending_connections_over_the_limit_are_rejected(tmp_path):
    with HostedCampaign(tmp_path, prelude=MANUAL_TIMEOUTS) as hosted:
        pending = [socket.create_connection(("127.0.0.1", hosted.port)) for _ in range(16)]
        exit_code, output = hosted.run_client(hosted.build_argv("-tt"))
        for connection in pending:
            connection.close()
        assert exit_code == 255
        assert "Too many connections from your address" in output
        wait_until(lambda: "Code:" in hosted.run_client(hosted.build_argv("-tt"))[1])


def test_connection_limit_and_join_timeout_disconnect_with_a_reason(tmp_path):
    prelude = "from tableside.tui.hosting import rate_limits; rate_limits.MAX_CONNECTIONS = 1"
    with HostedCampaign(tmp_path, prelude=prelude + MANUAL_TIMEOUTS) as hosted:
        idle_client = hosted.connect()
        idle_client.wait_for("Code:")
        assert "The table is full" in hosted.run_client(hosted.build_argv("-tt"))[1]
        hosted.server.send_signal(signal.SIGUSR1)
        idle_client.wait_for("No code came in time")


def test_server_by_default_binds_loopback_with_a_private_host_key(hosted):
    assert "add --host 0.0.0.0" in hosted.banner
    assert (hosted.directory / "home" / "ssh_host_key").stat().st_mode & 0o777 == 0o600
    exit_code, output = hosted.run_client([TABLESIDE, "serve", hosted.path, "--port", str(hosted.port)])
    assert (exit_code, "already in use" in output, "Traceback" in output) == (1, True, False)


def test_client_inside_tmux_runs_commands(hosted):
    tmux = ["tmux", "-u", "-f", os.devnull, "-S", hosted.directory / "tmux"]
    code = hosted.invite("Flo")
    flo = hosted.open_client([*tmux, "new", *hosted.build_argv(key="Flo")])
    flo.wait_for("Code:")
    flo.send(f"{code}\r")
    flo.wait_for(JOINED_MARKER)
    flo.send(":roll 40+2\r")
    flo.wait_for("42")
    quit_app(flo)
