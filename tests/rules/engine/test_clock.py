"""Durations, and the passage of time."""

import pytest

from support.play import ALL_GAMES, PARTY_LINES, CampaignDriver
from tableside.rules.engine.durations import parse_duration


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("3 days", 259_200),
        ("three days", 259_200),
        ("1h 30m", 5400),
        ("a week", 604_800),
        ("Night", 7),
        ("2 hours and 5 min", 7500),
    ],
)
def test_parse_duration_returns_seconds(text, seconds):
    assert parse_duration(text, {"night": 7}) == seconds


@pytest.mark.parametrize("game", ALL_GAMES)
def test_rest_advances_clock_and_heals_in_one_undo_step(game):
    play = CampaignDriver(game, *PARTY_LINES, "damage Ann 1", "effect Ann Muddy", "scene The inn")
    before, damaged_meters = play.campaign.stores, play.get_meters("Ann")
    assert play.list_effects("Ann") == []
    play.run("rest 4 weeks")
    assert (play.view.clock.seconds, play.get_meters("Ann") != damaged_meters) == (28 * 86_400, True)
    play.run("undo")
    assert play.campaign.stores == before
