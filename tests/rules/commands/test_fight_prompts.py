"""Forms and refusals that keep a new user from a fight that they did not mean."""

import pytest

from support.play import CampaignDriver
from tableside.rules.errors import RuleError
from tableside.rules.games import GAME_TITLES


def test_start_by_key_without_foes_warns_and_attack_on_ally_warns():
    play = CampaignDriver("randomanime", "create Ann from=random", "create Bob from=random")
    pending = play.press_command("start")
    assert pending.prompt.warnings
    play.answer_prompt(pending)
    prompt = play.press_command("attack").prompt
    assert "on the same side" in prompt.warnings[0]
    assert [option.hint for option in prompt.fields[0].options] == ["ally"]


@pytest.mark.parametrize(("typed_name", "expected"), [("Dit", "Ditch Goblin"), ("Ditch", "Ditch"), ("Elf", "Elf")])
def test_add_form_completes_only_an_unfinished_word_from_bestiary(typed_name, expected):
    play = CampaignDriver("randomanime")
    play.answer_prompt(play.press_command("add"), name=typed_name)
    assert play.order == [expected]


def test_add_line_keeps_typed_name_and_mentions_bestiary():
    play = CampaignDriver("randomanime")
    assert "Ditch Goblin" in play.run("add Dit")
    assert play.order == ["Dit"]


def test_dodge_without_reactions_names_the_cause():
    play = CampaignDriver("late-legends", "set r1 reactions 0", demo=True)
    with pytest.raises(RuleError, match="Raider 1 has 0 reactions left"):
        play.run("attack r1 defence=dodge")


@pytest.mark.parametrize("game", GAME_TITLES)
def test_defence_that_is_not_offered_states_a_rule(game):
    play = CampaignDriver(game, demo=True)
    target = play.view.get_name(next(filter(play.view.is_foe, play.view.order)))
    with pytest.raises(RuleError, match=r"Defence cannot be “zzz” now\. .+\. Choose"):
        play.run(f'attack "{target}" defence=zzz')
