"""A seat's alerts and unread chat, and whom the GM waits for."""

import pytest

from support.play import CampaignDriver
from support.seats import open_seat
from tableside.saves.session.seat_controller import SeatController


@pytest.fixture
def gm():
    return CampaignDriver("randomanime", "seat Mia", "seat Sam", "assign Kaede Mia", "assign Jiro Sam", demo=True)


def open_controller(gm, name):
    gm.session.poll_changes()
    controller = SeatController(gm.session if name == "GM" else open_seat(gm, name).session)
    controller.pending_actions.reload_actions()
    return controller


def list_kinds(gm, name):
    return [alert.kind for alert in open_controller(gm, name).attention.list_alerts()]


def test_alerts_go_only_to_the_seat_that_must_act(gm):
    assert [list_kinds(gm, name) for name in ("GM", "Mia", "Sam")] == [[], ["turn"], []]
    open_seat(gm, "Mia").run("whisper to=Sam psst", "money Kaede 5")
    gm.run("ask Jiro Dodge", "go b1")
    gm.start_action("attack Kaede")
    assert [list_kinds(gm, name) for name in ("GM", "Mia", "Sam")] == [
        ["request", "turn"],
        ["question"],
        ["request", "whisper"],
    ]
    assert open_controller(gm, "GM").attention.describe_awaited_seats() == "Sam (roll) and Mia (question)"
    assert open_controller(gm, "Sam").attention.describe_awaited_seats() == ""


def test_hidden_foes_turn_changes_no_alert(gm):
    expected_alerts = open_controller(gm, "Mia").attention.list_alerts()
    gm.run("add Wraith hidden=yes", "go Wraith")
    assert open_controller(gm, "Mia").attention.list_alerts() == expected_alerts


def test_unread_count_omits_own_and_secret_messages_and_survives_reopening(gm):
    gm.run("say one", "whisper to=Sam secret", "whisper to=Mia two")
    open_seat(gm, "Mia").run("say own")
    mia = open_controller(gm, "Mia")
    assert [message.text for message in mia.attention.list_unread()] == ["GM says: one", "GM whispers to Mia: two"]
    mia.attention.mark_chat_read()
    mia.save_position()
    gm.run("say three")
    assert [message.text for message in open_controller(gm, "Mia").attention.list_unread()] == ["GM says: three"]
