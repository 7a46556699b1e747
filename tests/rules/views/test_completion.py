"""Completion of a partial command line."""

import pytest

from support.play import CampaignDriver


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("dam", ["damage "]),
        ("damage bans", ["Banshee "]),
        ("damage o", ['"Old Man Ken" ']),
        ("damage b1 3 w", ["Wounds "]),
        ("add Rat gr", ["grade="]),
        ("add Rat grade=s", ["Strong "]),
    ],
)
def test_completion_offers_commands_names_and_fields(line, expected):
    play = CampaignDriver("randomanime", "add Bandit x3", "add Banshee", "add Ban", "add Old Man Ken")
    assert [candidate.id for candidate in play.view.complete_line(line).candidates] == expected
