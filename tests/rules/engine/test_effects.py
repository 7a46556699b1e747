"""The expiration of timed and one-use effects."""

import pytest

from support.play import ALL_GAMES, CampaignDriver

every_game = pytest.mark.parametrize("game", ALL_GAMES)
FIGHT_LINES = ("add A init 30", "add B init 20", "add C init 10", "start")


@every_game
def test_effect_expires_at_start_of_anchor_turn(game):
    play = CampaignDriver(game, *FIGHT_LINES)
    play.run("next", "next", "effect A Dazzled until=start of=B")
    log_texts = []
    while play.turn != "B" or not log_texts:
        assert play.list_effects("A") == ["Dazzled"]
        log_texts.append(play.run("next"))
    assert ("Dazzled ends on A." in log_texts[-1], play.list_effects("A")) == (True, [])


@every_game
def test_effect_with_removed_anchor_expires_at_anchor_position(game):
    play = CampaignDriver(game, *FIGHT_LINES)
    play.run("effect B Dazzled 1 round", "next", "remove A", "next")
    assert (play.turn, play.list_effects("B")) == ("C", ["Dazzled"])
    while play.view.round == 1 or play.turn != "B":
        play.run("next")
    assert play.list_effects("B") == []


@every_game
def test_one_use_modifier_changes_one_roll_and_its_odds(game):
    play = CampaignDriver(game, *FIGHT_LINES)
    base_damage = play.preview_line("attack B").attack.mean_damage
    play.run("effect A Lucky until=once modifier=3")
    assert play.preview_line("attack B").attack.mean_damage > base_damage
    assert "Lucky 3" in play.run("attack B")
    assert play.list_effects("A") == []


def test_one_use_effect_survives_roll_with_modifier_of_same_label():
    play = CampaignDriver("randomanime", "effect Kaede Melee until=once modifier=2 to=initiative", demo=True)
    play.run("attack b1")
    assert play.list_effects("Kaede") == ["Melee"]


def test_one_use_effect_survives_same_label_on_opponent():
    play = CampaignDriver("randomanime", "effect Kaede Omen until=once modifier=2 to=damage", demo=True)
    play.run("effect b1 Omen until=once modifier=2 to=initiative", "attack b1 modifier=30")
    assert (play.list_effects("Kaede"), play.list_effects("Bandit 1")) == ([], ["Omen"])


@pytest.mark.parametrize("game", ALL_GAMES)
def test_one_use_effect_ends_when_logged_as_modifier(game):
    for stat in CampaignDriver(game).campaign.game.stats:
        play = CampaignDriver(game, demo=True)
        campaign = play.campaign
        attacker = campaign.get_character(campaign.fight.active_id)
        target = next(each for each in campaign.list_participants() if each.side != attacker.side)
        for character in (attacker, target):
            label = f"Omen{character.id}"
            play.run(f'effect "{character.name}" {label} until=once modifier=1 to="{stat.id}"')
        entry = play.session.run_line(f'attack "{target.name}"')
        reasons = {each.reason for part in entry.parts for each in getattr(part, "modifiers", ())}
        for character in (attacker, target):
            label = f"Omen{character.id}"
            assert label not in reasons.intersection(play.list_effects(character.name)), stat
