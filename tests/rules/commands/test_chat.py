"""`say` and `whisper`."""

import time

import pytest

from support.errors import expect_error
from support.play import CampaignDriver
from support.seats import collect_visible_text, open_seat
from tableside.rules.engine.command import Action
from tableside.saves.session.campaign_session import MAX_USES_PER_MINUTE


@pytest.fixture
def gm():
    lines = ("create Ann from=Warrior", "seat Mia", "seat Sam", "seat TV spectator", "assign Ann Mia")
    return CampaignDriver("randomanime", *lines)


def list_readers(gm, text):
    return [name for name in ("Mia", "Sam", "TV", "view") if text in collect_visible_text(open_seat(gm, name).session)]


@pytest.mark.parametrize(
    ("sender", "line", "expected_readers"),
    [
        ("Mia", "say qoph", ["Mia", "Sam", "TV", "view"]),
        ("TV", "say qoph", ["Mia", "Sam", "TV", "view"]),
        ("Mia", "whisper qoph", ["Mia"]),
        ("Mia", "whisper to=GM qoph", ["Mia"]),
        ("Mia", "whisper to=sam qoph", ["Mia", "Sam"]),
        ("TV", "whisper to=Sam qoph", ["Sam", "TV"]),
    ],
)
def test_message_reaches_its_audience_and_the_gm(gm, sender, line, expected_readers):
    open_seat(gm, sender).run(line)
    assert list_readers(gm, "qoph") == expected_readers
    assert "qoph" in collect_visible_text(gm.session)


def test_chat_from_the_players_view_is_refused(gm):
    view = open_seat(gm, "view")
    assert "say" not in view.view.commands
    with expect_error("spectator"):
        view.run("say hello")


def test_undo_and_redo_skip_chat(gm):
    gm.run("give Ann Rope", "say one", "undo", "whisper to=Mia two")
    assert gm.view.get_belongings(gm.get_character("Ann").id).items == {}
    gm.run("redo")
    assert gm.view.get_belongings(gm.get_character("Ann").id).items == {"Rope": 1}
    assert [entry.is_undone for entry in gm.session.create_log_reader(("chat",)).read_after()] == [False, False]


def test_chat_keeps_the_senders_pending_action(gm):
    mia = open_seat(gm, "Mia")
    mia.run("dice Ann table")
    suspended = mia.session.submit_action(Action(mia.session.parse_command("roll by=Ann 1d6"), mia.session.seat.id))
    mia.start_action("say wait")
    assert mia.answer_prompt(suspended, "4").parts[0].total == "4"


def test_chat_past_the_rate_limit_is_refused_until_a_minute_passes(gm, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1000)
    mia = open_seat(gm, "Mia")
    mia.run(*["say hi"] * MAX_USES_PER_MINUTE)
    with expect_error("rate_limited"):
        open_seat(gm, "Mia").run("say hi")
    open_seat(gm, "Sam").run("say hi")
    gm.run(*["say hi"] * (MAX_USES_PER_MINUTE + 1))
    monkeypatch.setattr(time, "time", lambda: 1060)
    assert mia.run("say hi") == "Mia says: hi"
