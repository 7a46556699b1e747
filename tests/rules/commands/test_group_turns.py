"""Several NPCs' turns in one entry: `attack by=` and `auto NAMES`."""

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from support.seats import collect_visible_text, open_seat
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.engine.log_entry import LogEntry
from tableside.rules.errors import RuleViolation


def start_ambush(game, count=3):
    """Return a fight in which `count` bandits act before one hero."""
    table = CampaignDriver(game, "create Hero from=random", f"add Bandit x{count}", "start")
    for _ in range(count):
        if table.order[-1] != "Hero":
            table.run("reorder Hero down")
    if table.turn == "Hero":
        table.run("delay Hero")
    table.session.dice_source = create_random_source(3)
    return table


def list_finished(table):
    return sorted(table.view.get_name(each) for each in table.campaign.fight.finished_ids)


@pytest.fixture
def demo():
    """The order is Kaede, Jiro, the bandits and Yuna; it is the first bandit's turn."""
    return CampaignDriver("randomanime", "next", "next", demo=True)


@pytest.mark.parametrize("game", ALL_GAMES)
def test_group_attack_equals_separate_attacks_and_undoes_at_once(game):
    together, separate = start_ambush(game, 2), start_ambush(game, 2)
    before = together.campaign.stores
    together.run("attack Hero by=bandit*")
    separate.run("attack Hero", "next", "attack Hero", "next")
    assert (together.turn, together.campaign.fight) == ("Hero", separate.campaign.fight)
    assert together.campaign.stores["state"] == separate.campaign.stores["state"]
    together.run("undo")
    assert together.campaign.stores == before


@pytest.mark.parametrize("game", ALL_GAMES)
def test_auto_foes_equals_separate_turns_and_undoes_at_once(game):
    together, separate = start_ambush(game, 2), start_ambush(game, 2)
    before = together.campaign.stores
    together.run("auto foes")
    separate.run("auto", "auto")
    assert together.get_meters("Hero") == separate.get_meters("Hero")
    assert (together.turn, list_finished(together)) == ("Hero", ["Bandit 1", "Bandit 2"])
    together.run("undo")
    assert together.campaign.stores == before


def test_group_attack_out_of_turn_resumes_interrupted_turn():
    table = CampaignDriver("randomanime", demo=True)
    first = table.turn
    table.run("attack Yuna by=b1,b3")
    assert (table.turn, list_finished(table)) == (first, ["Bandit 1", "Bandit 3"])


def test_group_attack_applies_arguments_to_each_attacker(demo):
    assert demo.run("attack Kaede by=b1,b3 modifier=-7").count("- GM 7") == 2
    with expect_error("unused_argument", "colour"):
        CampaignDriver("randomanime", demo=True).run("attack Kaede by=b1,b3 colour=red")


def test_group_attack_refuses_named_fallen_attacker_but_pattern_skips_it(demo):
    demo.run("damage b3 99")
    with expect_error("cannot_act", "Bandit 3"):
        demo.run("attack Kaede by=b1,b3")
    assert "Bandit 3 attacks" not in demo.run("attack Kaede by=bandit*")


def test_group_attack_stops_when_target_falls():
    table = CampaignDriver("randomanime", "add Rat x3 init 9", "add Cat init 1 side=party", "start", "set Cat hp 1")
    assert "No target is left" in table.run("attack Cat by=rat* modifier=20")
    assert (table.turn, list_finished(table)) == ("Rat 2", ["Rat 1"])


def test_group_attack_by_player_is_refused(demo):
    demo.run("seat Ann", "assign Kaede,Jiro Ann")
    with expect_error("gm_only"):
        open_seat(demo, "Ann").run("attack b1 by=Kaede,Jiro")


@pytest.mark.parametrize("line", ["auto foes", "attack Hero by=foes"])
def test_twelve_foes_ask_hero_for_defenses_and_write_one_entry(line):
    table = start_ambush("exalted", 12)
    version, outcome, asked_names = table.campaign.version, table.start_action(line), []
    while not isinstance(outcome, LogEntry):
        asked_names.append(outcome.prompt.character.name)
        outcome = table.answer_prompt(outcome)
    assert set(asked_names) == {"Hero"}
    assert table.campaign.version == version + 1


def test_auto_pattern_stops_at_other_npc():
    table = CampaignDriver("randomanime", "add Rat x2 init 9", "add Ogre init 5", "add Cat init 1 side=party", "start")
    with expect_error("wrong_turn", "Rat 1"):
        table.run("auto ogre")
    table.run("auto rat*")
    assert table.turn == "Ogre"


def test_auto_for_both_sides_stops_after_next_round():
    table = CampaignDriver("randomanime", "add Rat init 9", "add Cat init 1 side=party", "start")
    table.run("effect Rat,Cat Clumsy modifier=-20 to=attack")
    table.run("auto *")
    assert table.campaign.fight.round == 3


@pytest.mark.parametrize("line", ["auto foes", "attack Cat by=foes"])
def test_group_turn_keeps_hidden_foe_secret(line):
    lines = "add Rat init 9", "add Lurker init 8 hidden=yes", "add Cat init 1 side=party", "start"
    table = CampaignDriver("randomanime", *lines)
    assert "Lurker" in table.run(line)
    assert "Lurker" not in collect_visible_text(open_seat(table, "").session)


def test_group_attack_passes_over_forbidden_attacker_and_refuses_if_all_are():
    table = start_ambush("anima")
    table.run('effect b2 "Total defence"')
    text = table.run("attack Hero by=foes modifier=-200")
    assert "Bandit 2 cannot attack. Total defence" in text
    assert "Bandit 3 attacks" in text
    table.run("undo", 'effect b1,b3 "Total defence"')
    with pytest.raises(RuleViolation, match="Total defence"):
        table.run("attack Hero by=foes")
