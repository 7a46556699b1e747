"""Commands with several targets, and `set`, in every game."""

import pytest

from support.play import ALL_GAMES, PARTY_LINES, CampaignDriver

every_game = pytest.mark.parametrize("game", ALL_GAMES)


@every_game
def test_multi_target_command_is_one_undo_step(game):
    play = CampaignDriver(game, "add Rat x3", "start")
    before = play.campaign.stores
    for line in ("damage rat* 2", "effect rat* Singed 2 rounds", "remove rat*"):
        text = play.run(line)
        assert all(f"Rat {number}" in text for number in (1, 2, 3))
        play.run("undo")
        assert play.campaign.stores == before


@every_game
def test_multi_target_attack_involves_each_target_in_one_undo_step(game):
    grades = list(CampaignDriver(game).campaign.builder.get_npc_grades())
    add_lines = [f'add "Rat {number}" grade="{grades[-number]}" init 1' for number in (1, 2, 3)]
    play = CampaignDriver(game, *PARTY_LINES, *add_lines, "init Ann 999", "start")
    before = play.campaign.stores
    entry = play.session.run_line("force attack rat*")
    assert {play.get_character(f"Rat {number}").id for number in (1, 2, 3)} <= set(entry.character_ids)
    assert play.campaign.stores != before
    play.run("undo")
    assert play.campaign.stores == before


@every_game
def test_set_trait_above_maximum_is_waived(game):
    play = CampaignDriver(game, *PARTY_LINES, "lock Ann")
    meters = {meter.label for meter in play.view.get_character(play.get_character("Ann").id).meters}
    trait = [
        trait
        for trait in play.validate_sheet("Ann").traits.values()
        if trait.kind == "rating" and 1 < trait.maximum < 99 and trait.label not in meters
    ][1]
    play.run(f'set Ann "{trait.label}" {trait.maximum + 1}')
    validation = play.validate_sheet("Ann")
    assert (validation.sheet[trait.key], validation.sheet.ledger, validation.errors) == (trait.maximum + 1, (), [])
    assert any(problem.severity == "waived" for problem in validation.problems)
