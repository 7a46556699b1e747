"""Play, backups and crashes on a served campaign, with the OpenSSH client."""

import os
import re
import signal
import sqlite3
from contextlib import closing

import pytest

from support.ssh import JOINED_MARKER, HostedCampaign, wait_until
from support.terminal import TIMEOUT_SECONDS
from tableside.saves.storage import backups


@pytest.fixture
def hosted(tmp_path):
    with HostedCampaign(tmp_path) as hosted:
        yield hosted
        assert "Traceback" not in hosted.stderr_text


def wait_until_joined(*clients):
    for client in clients:
        client.wait_for(JOINED_MARKER)
    return clients


def search_log(hosted, query):
    return [text for text in hosted.read_log() if query in text]


def test_three_seat_fight_survives_a_dropped_connection_and_a_killed_server(hosted):
    gil, ana, bo = wait_until_joined(
        hosted.submit_invitation("Gil", "gm"),
        hosted.submit_invitation("Ana", "player", "Kaede"),
        hosted.submit_invitation("Bo", "player", "Jiro"),
    )
    bo.send(":next\r")  # it is Kaede's turn
    bo.wait_for("✗")
    bo.send("\x03:damage b1 5\r")
    bo.wait_for("Only the GM")
    assert hosted.driver.turn == "Kaede"

    bo.send("\x03:note half a thou")
    bo.wait_for("half a thou")
    ana.send(":attack b1\r")
    gil.wait_until(lambda _: search_log(hosted, "Kaede Sword: 2d6"))
    ana.send("u")
    ana.wait_for("✗")  # a player cannot undo a roll that is already visible
    ana.send("n")
    bo.wait_for("Jiro's turn")
    bo.send("ght\r")
    ana.wait_for("half a thought")
    bo.send("n")
    gil.wait_for("Bandit 1's turn")

    gil.send(":attack Kaede\r")  # the GM answers the player's prompt
    ana.wait_for("Kaede defends")
    gil.wait_for("Ana is being asked")
    gil.send("\r")
    ana.wait_until(lambda text: "Kaede defends" not in text)
    assert len(search_log(hosted, "Bandit 1 attacks Kaede")) == 1

    gil.send("n:attack Jiro\r")
    bo.wait_for("Jiro defends")
    bo.kill()
    wait_until(lambda: len(hosted.seat_pids) == 2)
    bo = hosted.connect("Bo")
    bo.wait_for("Jiro defends")

    hosted.stop(signal.SIGKILL)
    wait_until(lambda: not hosted.seat_pids)
    hosted.start()  # with the same host key, or the clients would refuse it
    gil, bo = hosted.connect("Gil"), hosted.connect("Bo")
    gil.wait_for("Bo is being asked")
    bo.wait_for("Jiro defends")
    bo.send("3")
    bo.wait_for("Defence Advanced Dodge")
    bo.send("\r")
    gil.wait_until(lambda text: "Bo is being asked" not in text)
    [attack] = search_log(hosted, "Bandit 3 attacks Jiro")
    assert "Dodge DT 14" in attack  # base 7, Dodge 5, and 2 for the Advanced Dodge that Bo chose
    assert len(search_log(hosted, "Kaede attacks Bandit 1")) == 1

    hosted.stop()
    assert bo.wait_for_exit() == 1
    assert b"closed the table" in bo.raw
    assert (hosted.seat_pids, hosted.statuses["Bo"]) == ([], "away")


def test_server_backs_up_on_start_periodically_and_on_stop(tmp_path):
    def list_backup_sizes():
        return [backup.summary.entry_count for backup in backups.list_backups()]

    prelude = "from tableside.saves.storage import backups; backups.BACKUP_INTERVAL_SECONDS = 0.05"
    with HostedCampaign(tmp_path) as hosted:
        initial_count = hosted.driver.campaign.version
        wait_until(lambda: list_backup_sizes() == [initial_count])
        hosted.driver.run("note closing")
    assert list_backup_sizes() == [initial_count + 1, initial_count]
    hosted.path.unlink()
    with HostedCampaign(tmp_path, prelude=prelude) as hosted:
        for expected_count in (initial_count + 2, initial_count + 4):
            hosted.driver.run("note one", "note two")
            wait_until(lambda expected_count=expected_count: expected_count in list_backup_sizes())


def test_app_crash_shows_the_player_no_path_or_traceback(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "from tableside.tui.screens.key_dispatcher import KeyDispatcher\n"
        "KeyDispatcher.submit_paste = lambda *_: 1 / 0\n"
    )
    with HostedCampaign(tmp_path, prelude=f"import os; os.environ['PYTHONPATH'] = '{tmp_path}'") as hosted:
        ana = hosted.join_seat("Ana")
        hosted.path.rename(tmp_path / "moved")
        ana.send(":note lost\r")
        ana.wait_for("The campaign file")
        ana.send("\x1b[200~crash\x1b[201~")
        assert ana.wait_for_exit() == 1
        reconnected = hosted.connect("Ana")
        assert reconnected.wait_for_exit() == 1
        for output in (ana.raw.decode(), reconnected.raw.decode()):
            assert "the host has been told why" in output
            assert not re.search(r"Traceback|Error|\.py|ford\.tableside", output)
        assert "ZeroDivisionError" in hosted.stderr_text
        assert "ford.tableside" in hosted.stderr_text


def test_twelve_seats_with_one_stalled_client_log_each_note_once_in_order(hosted):
    names = [f"Seat{seat_index}" for seat_index in range(13)]
    stalled, *clients = wait_until_joined(*[hosted.submit_invitation(name) for name in names])
    os.kill(stalled.process.pid, signal.SIGSTOP)
    note_count = 84
    for seat_index, client in enumerate(clients):
        client.send(
            "".join(f":\x1b[200~note <{seat_index}.{note_index}>\x1b[201~\r" for note_index in range(note_count))
        )

    def are_all_notes_saved():
        stalled.read(0)
        with closing(sqlite3.connect(hosted.path, timeout=TIMEOUT_SECONDS)) as connection:
            [(count,)] = connection.execute("SELECT count(*) FROM log WHERE topic = 'note'")
        return count >= 12 * note_count

    wait_until(are_all_notes_saved, 4 * TIMEOUT_SECONDS)
    notes = re.findall(r"<(\d+)\.(\d+)>", "\n".join(hosted.read_log()))
    for seat_index in range(12):
        assert [int(note_index) for seat, note_index in notes if int(seat) == seat_index] == list(range(note_count))

    hosted.driver.run("revoke Seat0")
    wait_until(lambda: len(hosted.seat_pids) == 12)
