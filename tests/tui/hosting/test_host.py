"""Signals, addresses, SSH key selection and the input limit, with the real OpenSSH client."""

import re
import signal
import socket
from types import SimpleNamespace

import pytest

from support.play import CampaignDriver
from support.ssh import JOINED_MARKER, HostedCampaign
from support.terminal import TABLESIDE, Terminal
from tableside.tui.hosting import pty_relay
from tableside.tui.hosting.remote_terminal import filter_input


def test_server_under_nohup_survives_a_hangup(tmp_path):
    prelude = "import signal; signal.signal(signal.SIGHUP, signal.SIG_IGN)"
    with HostedCampaign(tmp_path, prelude=prelude) as hosted:
        hosted.server.send_signal(signal.SIGHUP)
        hosted.join_seat("Ana")
        assert hosted.server.poll() is None


def test_server_without_nohup_stops_cleanly_on_a_hangup(tmp_path):
    prelude = "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL)"
    with HostedCampaign(tmp_path, prelude=prelude) as hosted:
        hosted.stop(signal.SIGHUP)
        assert hosted.server.returncode == 0


def connect_with_keys(hosted, names, *options):
    """The first key is listed twice, as when `-i` repeats the config's IdentityFile."""
    identities = [argument for name in names for argument in ("-i", hosted.ensure_key(name))]
    return hosted.open_client(["ssh", *hosted.build_options(names[0]), *identities, *options, "127.0.0.1"])


@pytest.mark.parametrize("batch_mode", ["no", "yes"])
def test_registered_key_after_unknown_keys_needs_no_code(hosted, batch_mode):
    name, option = f"Ana-{batch_mode}", f"-oBatchMode={batch_mode}"
    code = hosted.invite(name)
    first = connect_with_keys(hosted, [name], option)
    first.wait_for("Code:")
    first.send(f"{code}\r")
    first.wait_for(JOINED_MARKER)

    second = connect_with_keys(hosted, [*(f"other{index}" for index in range(7)), name], option)
    second.wait_until(lambda text: JOINED_MARKER in text or "Code:" in text)
    assert f"· {name}" in second.text
    assert b"partial" not in second.raw


def test_mouse_motion_does_not_count_against_the_input_limit(tmp_path):
    # The window is longer than the test, so the result does not depend on the machine's speed.
    prelude = (
        "from tableside.tui.hosting import rate_limits\n"
        "rate_limits.MAX_INPUT_BYTES, rate_limits.INPUT_WINDOW_SECONDS = 2000, 3600"
    )
    with HostedCampaign(tmp_path, prelude=prelude) as hosted:
        client = hosted.join_seat("Ana")
        for _ in range(20):
            client.send("\x1b[<35;40;12M" * 50)
        client.send(":note still here\r")
        client.wait_until(lambda text: "Ana: still here" in text or "too much input" in text)
        assert "too much input" not in client.text


def test_input_filter_drops_motion_and_counts_other_reports_once():
    click, wheel = b"\x1b[<0;4;2M", b"\x1b[<65;4;2M"
    data = b"a\x1b[<35;4;2M" + click + b"\x1b[<32;5;2M" + wheel
    assert filter_input(data) == (b"a" + click + wheel, 3)


def test_seat_environment_includes_the_terminal_name():
    client_variables = {"LC_TERMINAL": "iTerm2", "TERM_PROGRAM": "Apple_Terminal", "TEXTUAL_LOG": "log"}
    client = SimpleNamespace(process=SimpleNamespace(env=client_variables, term_type="xterm"))
    environment = pty_relay._build_environment(client)
    assert [environment.get(name) for name in client_variables] == ["iTerm2", "Apple_Terminal", None]


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="needs IPv6")
def test_server_on_the_ipv6_wildcard_accepts_both_loopback_addresses(tmp_path):
    path = CampaignDriver("randomanime", path=tmp_path / "c.tableside").path
    with Terminal(TABLESIDE, "serve", path, "--host", "::", "--port", "0") as server:
        server.wait_for("Host key")
        port = int(re.search(r"ssh -p (\d+)", server.text)[1])
        for address in ("127.0.0.1", "::1"):
            with socket.create_connection((address, port), timeout=60) as connection:
                assert connection.recv(4, socket.MSG_WAITALL) == b"SSH-"
