"""Adding, keeping and removing NPCs, in every game."""

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, PARTY_LINES, CampaignDriver
from tableside.rules.engine.encounters import build_bestiary_sheet
from tableside.rules.errors import RuleViolation
from tableside.rules.sheet.validation import validate_sheet

every_game = pytest.mark.parametrize("game", ALL_GAMES)


@every_game
def test_next_fight_keeps_party_damage_and_drops_old_foes(game):
    play = CampaignDriver(game, *PARTY_LINES, "add Rat x2", "start")
    initial_meters = play.get_meters("Ann")
    play.run("damage Ann 1", "end", "add Wolf", "start")
    assert play.get_meters("Ann") != initial_meters
    assert sorted(play.order) == ["Ann", "Bo", "Wolf"]


@every_game
def test_foes_added_together_share_initiative(game):
    play = CampaignDriver(game, "add Rat x5 together=yes", "start")
    assert len(set(play.view.initiatives.values())) == 1


@every_game
def test_bestiary_rows_are_valid_and_playable(game):
    play = CampaignDriver(game)
    assert len(play.campaign.rulebook.bestiary) >= 4
    for name, row in play.campaign.rulebook.bestiary.items():
        assert validate_sheet(play.campaign.builder, build_bestiary_sheet(row)).errors == [], name
        play.run(f'add "{name.lower()}"')
        assert play.validate_sheet(name).sheet.ratings.items() <= row.ratings.items()
    play.run("start")
    assert play.preview_line(f'attack "{play.order[-1]}"').attack.hit_chance > 0


@every_game
def test_edited_npc_can_be_kept_copied_and_added(game):
    play = CampaignDriver(game, "add Rat x2", "start")
    trait = next(
        trait for trait in play.validate_sheet("Rat 1").traits.values() if trait.kind == "rating" and trait.maximum > 1
    )
    play.run(f'buy r1 "{trait.label}" +1', "keep r1 Dire Rat", "copy r1", "end", "add dire rat x2", "undo", "undo")
    edited = play.validate_sheet("Rat 1").sheet
    assert play.validate_sheet("Rat 3").sheet == edited != play.validate_sheet("Rat 2").sheet
    play.run("add dire rat")
    assert play.validate_sheet("Dire Rat").sheet == edited
    with expect_error("duplicate_name", "dire rat", error_type=RuleViolation):
        play.run("keep r2 dire rat")


@every_game
def test_allies_and_foes_with_items_remain_after_fight(game):
    add_lines = ["add Squire", "add Chief", "add Miser", "add Rat"]
    play = CampaignDriver(game, *PARTY_LINES, *add_lines, "start", "side Squire", "give Chief Crown", "money Miser 5")
    assert "for good" not in play.run("remove Miser")
    text = play.run("end")
    assert "Squire stays with the party" in text
    assert "Chief stays in the campaign for what it carries" in text
    names = [character.name for character in play.campaign.list_characters()]
    assert names == ["Ann", "Bo", "Squire", "Chief", "Miser"]
    assert "stays" not in play.run("add Imp", "give Imp Ring", "delete Imp")
