"""Editing house rules on the rules page, driven by keys."""

import pytest

from support.app import matches_snapshot, run_app, split_keys
from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.content.reference import build_topics
from tableside.rules.content.rulebook import list_table_names
from tableside.rules.content.schema import get_editable_fields


def build_search_keys(text):
    return ["5", "/", *split_keys(text), "enter"]


async def test_edited_setting_shows_default_and_resets():
    play = CampaignDriver("randomanime", demo=True)
    async with run_app(play) as driver:
        await driver.press(*build_search_keys("sp_new_skill"), "enter", "e", "6", "enter")
        assert play.campaign.rulebook.settings.sp_new_skill == 6
        assert "this table's own" in driver.text
        assert "Default: 8 (game's rule)" in driver.text
        await driver.press("d")
        assert "this table's own" not in driver.text
        assert not play.campaign.rulebook.ruled


async def test_added_row_is_selected_for_copy_and_delete():
    play = CampaignDriver("randomanime")
    async with run_app(play) as driver:
        await driver.press("5", "end", "up", "up", "up", "a", *split_keys("[b]Mail"), "tab", "2", "enter")
        assert "▌[b]Mail  grade 2" in driver.text
        await driver.press("c", *split_keys("Scale"), "enter")
        assert play.campaign.rulebook.armor["Scale"].grade == 2
        await driver.press("-")
        assert play.campaign.rulebook.ruled == {"armor.[b]Mail"}


@pytest.mark.parametrize("game", ALL_GAMES)
async def test_largest_row_form_fits_small_terminal(game):
    play = CampaignDriver(game)
    rulebook_type = play.campaign.game.rulebook_type
    widest_table = max(
        list_table_names(rulebook_type), key=lambda table: len(get_editable_fields(rulebook_type, table))
    )
    async with run_app(play) as driver:
        await driver.press("5", "down", *["down"] * (list_table_names(rulebook_type).index(widest_table) + 1), "a")
        assert "▌Name" in driver.text
        assert "Note –" in driver.text


@pytest.mark.parametrize(
    ("name", "size", "keys"),
    [("own", (80, 24), ["5", "down", "right"]), ("form", (120, 40), [*build_search_keys("Heavy Str"), "e", "e"])],
)
def test_rules_page_with_house_rules_matches_snapshot(snap_compare, name, size, keys):
    play = CampaignDriver("randomanime", "rule set sp_new_skill 6", "rule strike Crossbow")
    play.run("rule edit 'Heavy axe' damage=7", "rule copy Sword Katana damage=4")
    assert matches_snapshot(snap_compare, play, size, *keys)


def test_commonly_set_field_is_shown_even_at_its_default():
    scores = next(topic for topic in build_topics(CampaignDriver("anima").campaign.rulebook) if topic.key == "scores")
    assert "modifier 0 · base 70" in scores.items[4].value_text


async def test_rename_key_renames_the_selected_row():
    play = CampaignDriver("randomanime", "rule add weapons Katana size=3 damage=4")
    async with run_app(play) as driver:
        await driver.press(*build_search_keys("Katana"), "end", "right", "m", *split_keys("Tachi"), "enter")
        assert play.campaign.rulebook.ruled == {"weapons.Tachi"}


async def test_typing_a_step_adds_a_field_for_the_next():
    play = CampaignDriver("randomanime")
    async with run_app(play) as driver:
        await driver.press("5", "end", "a", *split_keys("Tonic"), "tab", *split_keys("heal 2"), "tab")
        await driver.press(*split_keys("shield 3"), "enter")
        assert play.campaign.rulebook.consumables["Tonic"].steps == ("heal 2", "shield 3")
