"""Campaigns exported by 0.1.0 in mid-fight, just after Ann used the house power Zap, whose effect still runs."""

from pathlib import Path

import pytest

from support.cli import run_cli
from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.dice.random_source import create_random_source
from tableside.saves.session.campaign_session import Session

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures" / "powers"
LINES = ("force attack by=Orc Ann", "force attack by=Ann Orc", "force use by=Ann Zap")
RELEASED_RESULTS = {
    "randomanime": {"Ann": ({"hp": 29, "mp": 8}, ["Lucky"]), "Orc": ({"hp": 0, "wounds": 0}, ["Prone"])},
    "anima": {"Ann": ({"lp": 100, "zeon": 375}, ["Zap"]), "Orc": ({"lp": 153}, [])},
    "exalted": {"Ann": ({"health": 8, "personal": 6}, ["Zap"]), "Orc": ({"health": 0}, [])},
    "late-legends": {"Ann": ({"health": 65, "common": 1, "rare": 2}, ["Zap"]), "Orc": ({"health": 44}, [])},
    "anomaly": {"Ann": ({"health": 18, "work": 4}, ["Zap"]), "Orc": ({"blood": 5, "endurance": 0}, ["Rattled"])},
}
"""The meters and effects after 0.1.0 ran `LINES` with the seed 3, but that Anima's Zap is now innate and so free."""

pytestmark = pytest.mark.parametrize("game", ALL_GAMES)


@pytest.fixture
def play(game, tmp_path):
    run_cli("import", tmp_path / "old.tableside", FIXTURE_DIRECTORY / f"{game}-1.json")
    driver = CampaignDriver(game)
    with Session.open(str(tmp_path / "old.tableside"), dice_source=create_random_source(3)) as driver.session:
        yield driver


def test_format_1_house_power_and_effect_play_as_in_release(game, play):
    play.run(*LINES)
    for name, (expected_meters, expected_effects) in RELEASED_RESULTS[game].items():
        assert {key: play.get_meters(name)[key] for key in expected_meters} == expected_meters
        assert play.list_effects(name) == expected_effects


def test_format_1_effect_expires_and_whole_campaign_undoes(game, play):
    migrated_stores, lines = play.campaign.stores, ["next", "next", "end", "scene Camp"]
    assert play.list_effects("Ann")
    play.run(*lines)
    assert play.list_effects("Ann") == []
    play.run(*["undo"] * len(lines))
    assert play.campaign.stores == migrated_stores
    with expect_error("nothing_to_undo"):
        while True:
            play.run("undo")
    assert {name for name, store in play.campaign.stores.items() if store} <= {"campaign", "seat"}
