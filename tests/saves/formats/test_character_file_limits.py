"""A character file that is written can be read back."""

import pytest

from support.errors import expect_error
from support.play import CampaignDriver
from support.rulings import run_handler
from tableside.rules.engine.entities import BELONGINGS, Belongings
from tableside.saves.formats.character_file import build_character_file, format_character_file, read_character_file


def create_character(item_count):
    driver = CampaignDriver("randomanime", "create Ada")
    (character,) = driver.campaign.list_characters()
    belongings = Belongings(items={f"Item {index}": 1 for index in range(item_count)})
    run_handler(driver, lambda context: context.campaign.put_entity(BELONGINGS, character.id, belongings))
    return build_character_file(driver.campaign, driver.view, character.id)


@pytest.mark.parametrize("name", ["ada.toml", "ada.json"])
def test_character_at_the_entry_limit_is_read_back(tmp_path, name):
    character, path = create_character(10_000), tmp_path / name
    path.write_text(format_character_file(character, name), "utf-8")
    assert read_character_file(str(path)) == character


def test_character_past_the_entry_limit_is_refused_on_export():
    with expect_error("too_many_entries", "belongings.items", "10,000"):
        format_character_file(create_character(10_001), "ada.toml")
