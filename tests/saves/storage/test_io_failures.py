"""A campaign file under disk errors, invalid contents, concurrent writers and killed processes."""

import os
import random
import resource
import shutil
import signal
import sqlite3
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from support.cli import read_database_rows, run_cli, run_failing_cli
from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from support.processes import create_pipe, start_process, wait_for_exit
from tableside.saves.session.campaign_session import Session
from tableside.saves.storage.database import DatabaseBusyError

PATH = Path("f.tableside")
FORMAT_1_PATH = Path(__file__).parents[1] / "fixtures" / "randomanime-1.tableside"
NOBODY_UID = 65534


@pytest.fixture
def driver():
    return CampaignDriver(ALL_GAMES[0], "note first", demo=True, path=PATH)


def list_entry_texts(session):
    return [entry.text for entry in session.create_log_reader().read_after(page_size=1000)]


@contextmanager
def limit_file_size(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_action_on_full_disk_is_rolled_back_and_can_be_retried(driver):
    before, campaign = read_database_rows(PATH), driver.campaign
    driver.session.file.execute("PRAGMA max_page_count = 1")  # SQLite raises this to the current page count
    with expect_error("sqlite_full", PATH):
        driver.run("add bandit x40")
    assert (read_database_rows(PATH), driver.campaign) == (before, campaign)
    driver.session.file.execute("PRAGMA max_page_count = 100000")
    assert "Bandit 40" in driver.run("add Bandit x40")


@pytest.mark.parametrize("max_size", [0, 5000, 30_000, None])
def test_partial_write_changes_nothing(driver, max_size):
    before = read_database_rows(PATH)
    with limit_file_size(PATH.stat().st_size if max_size is None else max_size):
        output = run_cli("do", PATH, "add bandit x40", status=1)
    assert "disk" in output.err and not output.out
    assert read_database_rows(PATH) == before


def test_failed_export_keeps_old_file_and_leaves_no_temporary_file(driver):
    Path("out.csv").write_text("old")
    with limit_file_size(100):
        error_message = run_failing_cli("export", PATH, "-o", "out.csv", "--force")
    assert "out.csv cannot be written: File too large" in error_message
    assert Path("out.csv").read_text() == "old"
    assert sorted(os.listdir()) == ["f.tableside", "out.csv"]


def use_read_only_campaign(path, expected_log):
    with Session.open(str(PATH)) as session:  # imports what is needed, before setuid forbids it
        session.run_line("note loads the verbs")
    run_cli("log", shutil.copy(FORMAT_1_PATH, "warm-up.tableside"))
    run_cli("do", PATH, "note loads the command")
    if os.geteuid() == 0:  # root ignores file modes
        os.setuid(NOBODY_UID)
    assert run_cli("log", path).out == expected_log
    output = run_cli("do", path, "note lost", status=1)
    assert "read-only" in output.err and not output.out


@pytest.mark.parametrize("source", [PATH, FORMAT_1_PATH], ids=["current format", "format 1"])
@pytest.mark.parametrize(("file_mode", "directory_mode"), [(0o444, 0o777), (0o666, 0o555)])
def test_read_only_campaign_can_be_read_but_not_changed(driver, source, file_mode, directory_mode):
    expected_log = run_cli("log", shutil.copy(source, "writable.tableside")).out
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, PATH)
        path.write_bytes(before := source.read_bytes())
        path.chmod(file_mode)
        os.chmod(directory, directory_mode)
        assert wait_for_exit(start_process(use_read_only_campaign, path, expected_log)) == 0
        assert path.read_bytes() == before


def build_foreign_database(_):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE campaign (game)")
        return connection.serialize()


@pytest.mark.parametrize(
    ("corrupt", "cause"),
    [
        pytest.param(lambda data: b"", "is empty", id="empty"),
        pytest.param(lambda data: data[:1], "not a tableside campaign", id="one byte"),
        pytest.param(lambda data: data[:200], "cut short", id="only the header"),
        pytest.param(lambda data: data[:8192], "cut short", id="whole pages gone"),
        pytest.param(lambda data: data[:-1], "cut short", id="the last byte gone"),
        pytest.param(lambda data: b"Dear diary\n" * 99, "not a tableside campaign", id="text"),
        pytest.param(build_foreign_database, "not a tableside campaign", id="another program's"),
        pytest.param(lambda data: data[:63] + b"\x63" + data[64:], "newer", id="version 99"),
    ],
)
def test_invalid_campaign_file_is_reported_and_unmodified(driver, corrupt, cause):
    path = Path("bad.tableside")
    path.write_bytes(data := corrupt(PATH.read_bytes()))
    for command, *arguments in (["do", "note x"], ["show"], ["export", "-o", "x.json"]):
        error_message = run_failing_cli(command, path, *arguments)
        assert "bad.tableside" in error_message and cause in error_message
    assert "already exists" in run_failing_cli("new", path, "--game", ALL_GAMES[0])
    assert path.read_bytes() == data
    assert sorted(os.listdir()) == ["bad.tableside", "f.tableside"]


def test_directory_or_pipe_as_campaign_is_refused():
    os.mkdir("directory")
    os.mkfifo("pipe")
    for path in ("directory", "pipe"):
        assert "cannot be opened" in run_failing_cli("show", path)
        assert "no file" in run_failing_cli("import", PATH, path)


def test_file_moved_while_open_keeps_committed_entries(driver):
    before = list_entry_texts(driver.session)
    PATH.rename("moved.tableside")
    with expect_error("sqlite_readonly_dbmoved", PATH):
        driver.run("note lost")
    assert not PATH.exists()
    assert list_entry_texts(Session.open("moved.tableside")) == before


def test_locked_file_raises_busy_error(driver):
    driver.session.file.set_timeout(0)
    with closing(sqlite3.connect(PATH, isolation_level=None)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        for attempt in (lambda: driver.run("note held"), driver.session.file.copy):
            with expect_error("database_busy", PATH, error_type=DatabaseBusyError):
                attempt()
    assert driver.run("note free") == "free"


def add_25_coins(hero):
    with Session.open(str(PATH)) as session:
        for _ in range(25):
            session.run_line(f'money "{hero}" 1')


def test_concurrent_writers_lose_no_change(driver):
    hero = driver.view.get_name(driver.view.character_ids[0])
    driver.session.file.close()

    writers = [start_process(add_25_coins, hero) for _ in range(3)]
    assert list(map(wait_for_exit, writers)) == [0] * 3
    driver.reopen()
    assert driver.view.get_belongings(driver.get_character(hero).id).money == 75


def add_coins_until_killed(acknowledgements):
    with Session.open(str(PATH)) as session:
        while True:
            session.run_line("money Ash 1")
            os.write(acknowledgements.fileno(), b".")


def test_random_kills_lose_no_acknowledged_action():
    """Each action adds one coin and one entry, so a partial write would make the two counts differ."""
    driver = CampaignDriver(ALL_GAMES[0], "create Ash", "money Ash 1", path=PATH)
    character_id, rng, coin_count, interrupted_write_count = driver.get_character("Ash").id, random.Random(0), 1, 0
    driver.session.file.close()

    for _ in range(200):
        reader, writer = create_pipe(duplex=False)
        process = start_process(add_coins_until_killed, writer)
        writer.close()
        with reader, open(reader.fileno(), "rb", buffering=0, closefd=False) as pipe:
            acknowledged = pipe.read(1)
            time.sleep(rng.uniform(0, 0.005))
            process.kill()
            assert wait_for_exit(process) == -signal.SIGKILL
            acknowledged += pipe.readall()
        interrupted_write_count += os.path.exists(f"{PATH}-journal")
        session = Session.open(str(PATH))
        new_coin_count = session.view.get_belongings(character_id).money
        assert new_coin_count - coin_count - len(acknowledged) in (
            0,
            1,
        )  # it may be killed between commit and acknowledgement
        assert session.campaign.version == session.file.fetch_value("SELECT count(*) FROM log") == new_coin_count + 1
        session.file.check_integrity()
        session.file.close()
        coin_count = new_coin_count
    assert interrupted_write_count, "no kill fell inside a write"
