"""Automatic turns, and the events that the forecast reads."""

import pytest

from support.anomaly import build_feat_ratings
from tableside.rules.engine.command_log import CommandLog
from tableside.rules.engine.events import DamageApplied, PowerUsed
from tableside.rules.engine.prompter import Prompter


@pytest.fixture
def events(monkeypatch):
    recorded_events = []
    monkeypatch.setattr(CommandLog, "record_event", lambda _, event: recorded_events.append(event))
    return recorded_events


def test_attack_with_gamble_emits_power_used_and_damage_applied(start_duel, events):
    play = start_duel(bo=build_feat_ratings("Power Attack", "Mighty Blows"), first="Bo")
    play.run("attack Ash gamble=p2", dice=[9, 3, 1, 5, 2, 6, 4])
    assert [event for event in events if isinstance(event, PowerUsed | DamageApplied)] == [
        PowerUsed(play.get_character("Bo"), "Power Attack"),
        DamageApplied(play.get_character("Ash"), (6 + 7 + 2) - (4 + 3)),
    ]


def test_automatic_turn_between_npcs_opens_no_form(play, monkeypatch):
    play.run("create Cy from=Blade role=foe", "create Di from=Blade role=ally")
    play.start_fight("Cy", "Di")
    monkeypatch.delattr(Prompter, "open_form")
    assert "Cy attacks Di" in play.run("auto")
