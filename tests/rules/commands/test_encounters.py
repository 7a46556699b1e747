"""Preparing, ending and removing added characters preserves the data that the GM entered."""

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, PARTY_LINES, CampaignDriver
from tableside.rules.engine import entities

ANNOTATIONS = (
    "damage o2 1",
    "effect o2 Cursed until=forever modifier=-1",
    "memo o2 Knows the pass",
    "macro by=o2 roar 2d6",
    "give o2 Brass Key x2",
    "conceal o2 off",
    "orders o2 ask",
    "dice o2 table",
)


def describe_character(play, name):
    character = play.get_character(name)
    campaign = play.campaign
    return (
        play.view.get_character(character.id).meters[0].current_value,
        [(effect.label, effect.modifiers) for effect in campaign.list_effects(character)],
        campaign.get_entity(entities.BELONGINGS, character.id),
        [
            (macro.name, macro.line)
            for macro in campaign.get_entities(entities.MACROS).values()
            if macro.owner_id == character.id
        ],
        (character.is_concealed, character.standing_orders, character.dice_source),
    )


@pytest.mark.parametrize("game", ALL_GAMES)
def test_encounter_restores_everything_entered_before_prepare(game, tmp_path):
    play = CampaignDriver(game, "add Ogrekin x3", *ANNOTATIONS, path=tmp_path / "c.tableside")
    names = ["Ogrekin 1", "Ogrekin 2", "Ogrekin 3"]
    expected = [describe_character(play, name) for name in names]
    assert expected[0] != expected[1]
    play.run("prepare Cave")
    assert play.campaign.list_characters() == []
    assert not any(map(play.campaign.get_entities, (entities.BELONGINGS, entities.MACROS, entities.EFFECTS)))
    play.reopen()
    play.run("encounter Cave start=no")
    assert [describe_character(play, name) for name in names] == expected


def test_encounter_keeps_typed_initiative():
    play = CampaignDriver("randomanime", "add Imp init 3", "add Ogre init 40", "prepare Cave")
    play.run("encounter Cave")
    assert [slot.initiative for slot in play.campaign.fight.order] == [40, 3]


def test_encounter_rebinds_effect_duration_to_new_character_and_round():
    play = CampaignDriver("randomanime", "add Imp init 9", "add Ogre init 5")
    play.run("effect Imp Marked until=end of=Ogre", "effect Ogre Slow 2 rounds", "prepare Cave")
    play.run("add Rat init 20", "start", "next", "next", "encounter Cave")
    assert play.campaign.fight.round == 3
    (marked,), (slow,) = (play.campaign.list_effects(play.get_character(name)) for name in ("Imp", "Ogre"))
    assert marked.expiration.anchor_id == play.get_character("Ogre").id
    assert slow.expiration.round == 5


@pytest.mark.parametrize(("option", "expected_hp"), [("", 18), (" fresh=yes", 25)])
def test_prepare_during_fight_keeps_wounds_unless_fresh(option, expected_hp):
    play = CampaignDriver("randomanime", "add Ogre", "start", "damage Ogre 7", f"prepare Cave{option}")
    play.run("end", "encounter Cave")
    assert play.get_meters("Ogre")["hp"] == expected_hp


@pytest.mark.parametrize("game", ALL_GAMES)
@pytest.mark.parametrize("exit_line", ["end", "remove o2"])
@pytest.mark.parametrize("line", ["memo o2 Fled", "macro by=o2 roar 2d6", "give o2 Brass Key"])
def test_foe_with_entered_data_stays_in_campaign(game, line, exit_line):
    play = CampaignDriver(game, "add Ogrekin x2", "start", line, exit_line)
    assert not play.get_character("Ogrekin 2").is_temporary


def test_end_names_deleted_characters():
    play = CampaignDriver("randomanime", "add Ogre x3 init 5", "start", "memo o2 Fled")
    assert "Removed from the campaign: Ogre 1 and Ogre 3." in play.run("end")


def test_delete_removes_foe_with_memo_and_macro():
    play = CampaignDriver("randomanime", "add Ogre", "memo Ogre Fled", "macro by=Ogre roar 2d6", "delete Ogre")
    assert not any(map(play.campaign.get_entities, (entities.CHARACTERS, entities.BELONGINGS, entities.MACROS)))


def test_name_limit_excludes_one_copy_number():
    play = CampaignDriver("randomanime", f"add {'a' * 60} x2")
    assert [character.name[59:] for character in play.campaign.list_characters()] == ["a 1", "a 2"]
    with expect_error("name_too_long", 60):
        play.run(f'add "{"b" * 60} 7" x2')


@pytest.mark.parametrize("game", ALL_GAMES)
def test_prepared_encounter_starts_fight_or_adds_reinforcements(game):
    play = CampaignDriver(game, *PARTY_LINES, "add Rat x2", "add Spy hidden=yes", "prepare The Cellar")
    assert play.order == []
    play.run("encounter the c")
    assert (play.view.round, sorted(play.order)) == (1, ["Ann", "Bo", "Rat 1", "Rat 2", "Spy"])
    play.run("encounter the")
    assert {"Rat 3", "Rat 4", "Spy 2"} <= set(play.order)
    assert play.get_character("Spy 2").is_hidden
