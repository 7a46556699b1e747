"""Casters that release 0.1.0 stored in the middle of a fight."""

from pathlib import Path

from support.anima_casting import get_meter
from support.cli import run_cli
from support.play import CampaignDriver
from tableside.rules.dice.random_source import create_random_source
from tableside.saves.session.campaign_session import Session

FIXTURE_PATH = Path(__file__).parents[4] / "saves/fixtures/anima-casters-1.json"


def test_format_1_wizard_mentalist_and_sorcerer_open_and_cast(tmp_path):
    """Ann has cast one Ember Dart, for 30 of her 385 Zeon."""
    run_cli("import", tmp_path / "old.tableside", FIXTURE_PATH)
    driver = CampaignDriver("anima")
    with Session.open(str(tmp_path / "old.tableside"), dice_source=create_random_source(0)) as driver.session:
        assert not (driver.validate_sheet("Ann").errors or driver.validate_sheet("Cat").errors)
        driver.run("end", "add Hedge Sorcerer", "init Ann 200", "init Cat 190", "init Hedge 180", "start")
        driver.run('use "Ember Dart" Hedge', "next", dice="10 89")
        assert "Psychic Projection" in driver.run('use "Unseen Fist" Hedge', dice="89 5 89")
        driver.run("next")
        assert "(30 Zeon, 370 left)" in driver.run('force use "Ember Dart" Ann')
        assert get_meter(driver, "zeon") == 385 - 2 * 30
