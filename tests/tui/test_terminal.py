"""The app as a real process on a real terminal."""

import re
import signal
import sys

import pytest

from support.play import CampaignDriver
from support.terminal import TABLESIDE, Terminal
from tableside.saves.storage.campaign_directory import get_data_directory

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")


@pytest.mark.parametrize("ignore_hangup", [False, True], ids=["SIGHUP", "SIGHUP ignored"])
def test_app_exits_on_terminal_hangup(ignore_hangup):
    with Terminal(TABLESIDE, "demo", ignore_hangup=ignore_hangup) as terminal:
        terminal.wait_for("Kaede")
        terminal.hang_up()
        assert terminal.wait_for_exit() != 0


def test_app_survives_invalid_utf8_and_resize():
    with Terminal(TABLESIDE, "demo") as terminal:
        terminal.wait_for("Kaede's turn")
        terminal.send(b"\xff\xfe\xc3n")
        terminal.wait_for("Jiro's turn")
        for size in ((5, 3), (130, 40)):
            terminal.resize(*size)
            terminal.send("?")
            terminal.read(0.1)
            terminal.send("?")
        terminal.wait_until(lambda text: text.splitlines()[0][120:].strip() == "Round 1")
        terminal.send("q")
        assert terminal.wait_for_exit() == 0


def has_reflexes_3(text):
    return re.search(r"▌Reflexes +●●●○", text)


def test_sigcont_without_suspend_does_not_restart_terminal():
    with Terminal(TABLESIDE, "demo") as terminal:
        terminal.wait_for("Kaede's turn")
        terminal.process.send_signal(signal.SIGCONT)
        terminal.send("n")
        terminal.wait_for("Jiro's turn")
        assert terminal.raw.count(b"\x1b[?1049h") == 1


def test_app_after_kill_restores_cursor_and_pending_dice(tmp_path):
    path = tmp_path / "c.tableside"
    CampaignDriver("randomanime", path=path)
    with Terminal(TABLESIDE, path) as terminal:
        terminal.wait_for("Nobody is here yet")
        terminal.send("cMei\r/refl\r\x1b[C\x1b[C")
        terminal.wait_until(has_reflexes_3)
        terminal.kill()
    with Terminal(TABLESIDE, path) as terminal:
        terminal.wait_until(has_reflexes_3)
        terminal.send("t:dice Mei table\r:roll by=Mei 2d6\r4\r")
        terminal.wait_for("[4 typed] then 1d6")
        terminal.kill()
    with Terminal(TABLESIDE, path) as terminal:
        terminal.wait_for("[4 typed] then 1d6")
        terminal.send("5\r")
        terminal.wait_for("= 9")


def test_players_view_updates_live_rejects_input_and_omits_secrets(tmp_path):
    gm = CampaignDriver("randomanime", demo=True, path=tmp_path / "c.tableside")
    with Terminal(TABLESIDE, gm.path, "--players") as terminal:
        terminal.wait_for("unhurt")
        terminal.send("nau:next\r")
        gm.run("add Wraith hidden=yes", "secret note butler", "damage Captain 30")
        terminal.wait_for("near the end")
        assert not any(secret in terminal.raw for secret in (b"Wraith", b"butler", b"30 damage"))
    gm.reopen()
    assert gm.turn == "Kaede"


def test_exception_in_rule_is_logged_and_app_continues():
    script = """
from tableside.rules.engine import turn_order
from tableside.tui.cli import main
turn_order.pass_turn = lambda context: 1 / 0
main(["demo"])
"""
    with Terminal(sys.executable, "-c", script) as terminal:
        terminal.wait_for("Kaede's turn")
        terminal.send("n")
        terminal.wait_for("nothing is lost")
        terminal.send("a\r")
        terminal.wait_until(lambda text: "Kaede hits Bandit" in text or "Kaede misses Bandit" in text)
        assert b"Traceback" not in terminal.raw
    assert "ZeroDivisionError" in (get_data_directory() / "faults.log").read_text()


def test_demo_shows_hint_after_each_step():
    with Terminal(TABLESIDE, "demo") as terminal:
        for hint, keys in (("a to attack", "a\r"), ("n passes", "n"), ("c builds", "cMei\r"), ("→ buys", "q")):
            terminal.wait_for(hint)
            terminal.send(keys)
        assert terminal.wait_for_exit() == 0


def test_start_up_paints_the_screen_once():
    with Terminal(TABLESIDE, "demo") as terminal:
        terminal.wait_for("Kaede's turn")
        terminal.send("q")
        assert terminal.wait_for_exit() == 0
        assert terminal.raw.count(b"Ambush at the Ford") == 1
