import pytest

from tableside.rules.engine.prompts import DicePrompt
from tableside.saves.session.campaign_session import SuspendedAction


@pytest.mark.parametrize(
    ("block", "dodge", "reactions", "spent"),
    [(45, 46, 2, 2), (45, 45, 2, 1), (45, 46, 1, 1), (0, 0, 2, 0), (0, 5, 1, 0), (0, 5, 2, 2)],
)
def test_default_defense_selects_highest_affordable_chance(battle, block, dodge, reactions, spent):
    play = battle("create Bran from=Vanguard")
    play.create_quick_character("Bo", physical_block=block, dodge=dodge)
    play.run("start", f"set Bo reactions {reactions}", "attack Bo")
    assert play.get_meters("Bo")["reactions"] == reactions - spent


def test_hero_default_defense_needs_one_confirmation(duel):
    suspended = duel.start_action("attack Bo")
    hints = {option.id: option.hint for option in suspended.prompt.fields[0].options}
    assert hints["block"] == "45%, perfect 15% · 1 reaction"
    assert hints["dodge"] == "35%, perfect 5% · 2 reactions"
    assert not isinstance(duel.answer_prompt(suspended), SuspendedAction)


def test_defense_with_physical_dice_asks_for_one_roll_at_a_time(duel):
    duel.run("dice Ash,Bo table", "set Bo reactions 3")
    suspended = duel.answer_prompt(duel.start_action("attack Bo"), then="again")
    assert isinstance(suspended.prompt, DicePrompt)
    suspended = duel.answer_prompt(suspended, "20")
    assert [option.id for option in suspended.prompt.fields[0].options] == ["block", "dodge", "none"]
    duel.answer_prompt(duel.answer_prompt(duel.answer_prompt(suspended, again="dodge"), "60 5"), "00")
    assert (duel.get_health_and_shield("Bo"), duel.get_meters("Bo")["reactions"]) == ((100 - 38, 0), 0)


def test_defense_modifier_applies_to_each_retry(duel):
    duel.run("attack Bo chance=10 then=again", dice=[1, 46, 1])
    assert duel.get_health_and_shield("Bo") == (90, 0)
