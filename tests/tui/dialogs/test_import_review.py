"""The report that precedes the import of another program's files."""

import pytest

from support import foreign_files
from support.app import matches_snapshot, run_app, split_keys
from support.play import CampaignDriver


@pytest.fixture
def play(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return CampaignDriver("anima", path=tmp_path / "f.tableside")


def test_workbook_report_matches_snapshot(snap_compare, play):
    path = foreign_files.write_anima_workbook("ines.xlsm")
    assert matches_snapshot(snap_compare, play, (120, 40), "1", "<", *split_keys(path), "enter")


async def test_character_is_imported_as_a_foe_after_f(play):
    path = foreign_files.write_json("b.json", foreign_files.build_foundry_actor())
    async with run_app(play) as driver:
        await driver.press("1", "<", *split_keys(path), "enter", "f")
        assert "Bruno would be added as a foe" in driver.text and not play.campaign.list_characters()
        await driver.press("enter")
    assert play.get_character("Bruno").side == "foes"


async def test_directory_is_reviewed_before_it_is_imported(play):
    foreign_files.write_json("d/a.json", foreign_files.build_foundry_spell())
    async with run_app(play) as driver:
        await driver.press("1", "<", "d", "enter")
        assert "New powers: Chispa Veloz" in driver.text and not play.campaign.rulebook.ruled
        await driver.press("enter")
    assert play.campaign.rulebook.ruled == {"powers.Chispa Veloz"}
