"""Charms written with `steps`. Ann attacks with 5 dice for 8 raw damage; Bob soaks 1 lethal."""

import pytest

from support.exalted import build_ann, build_bob, parse_pool_sizes, preview_dice_count, start_duel


def start_with_charm(steps, fields="", owner="Ann"):
    play = start_duel(build_ann("weapon:Axe"), build_bob("weapon:Axe", Melee=2, Stamina=2))
    play.run(f"rule add charms Zap steps='{steps}' {fields}", f"set {owner} Zap 1")
    return play


def test_supplemental_charm_denies_defense_and_multiplies_damage():
    play = start_with_charm("cost 1 motes per unit; units up to Essence; deny defence; multiply damage by 2")
    line = "attack Bob charms=Zap units=2"
    plain_odds, odds = (play.preview_line(each).attack for each in ("attack Bob", line))
    assert odds.mean_damage == pytest.approx(2 * plain_odds.mean_damage)
    # One success, a passed knockdown roll, then one success on 8 damage dice.
    play.run(line, dice="7,2,2,2,2,7,2,2,2,7" + ",2" * 7)
    assert (play.get_state("Bob").lethal, play.get_state("Ann").personal, play.list_effects("Ann")) == (2, 2, [])


@pytest.mark.parametrize("step", ["add 9 dice", "attack +9"])
def test_step_dice_stop_at_dice_cap(step):
    assert preview_dice_count(start_with_charm(step), "attack Bob charms=Zap") == 5 + 5


def test_reflexive_charm_counterattacks_after_miss():
    play = start_with_charm("cost 3 motes; when attacked: counterattack", "type=reflexive")
    play.run("next")
    text = play.run("attack Ann defence=none charms=Zap modifier=-2", dice="2" + ",2" * 5)
    assert parse_pool_sizes(text, "Axe") == [1, 5]
    assert play.get_state("Ann").personal == 3


def test_scene_charm_keeps_motes_committed():
    play = start_with_charm("commit 5 motes; shield 2; lasts the scene", "type=simple")
    play.run("use Zap", "heal Ann 9 motes", "damage Ann 1 lethal")
    assert (play.get_state("Ann").personal, play.get_state("Ann").lethal) == (5, 0)


def test_simple_charm_burns_target_at_turn_start():
    play = start_with_charm("cost 2 motes; damage 1 aggravated; at turn start for 3 rounds: damage 1", "type=simple")
    play.run("use Zap Bob", "next")
    assert (play.get_state("Bob").aggravated, play.get_state("Bob").lethal) == (1, 1)


def test_upkeep_is_paid_at_turn_start():
    play = start_with_charm("upkeep 2 motes a turn; soak +1", "type=reflexive", "Bob")
    play.run("use Zap by=Bob", "next")
    assert play.get_state("Bob").personal == 2


def test_health_bonus_adds_levels():
    play = start_with_charm("health +2 for the scene", "type=simple")
    play.run("use Zap")
    assert play.get_meters("Ann")["health"] == 7 + 2


def test_one_use_soak_effect_is_consumed_by_hit():
    play = start_with_charm("soak +3 for one roll", "type=reflexive", "Bob")
    play.run("use Zap by=Bob")
    play.run("attack Bob", dice="7,2,2,2,2,7,2,2,2" + ",2" * 5)
    assert play.list_effects("Bob") == []


def test_auto_uses_damaging_charm():
    play = start_duel(build_ann(role="foe"), build_bob())
    play.run("rule add charms Zap type=simple steps='cost 2 motes; damage 9'", "set Ann Zap 1")
    assert "uses Zap" in play.run("auto")


def test_quick_npc_takes_stat_block_numbers():
    play = start_duel(build_ann(), build_bob(), "add Ogre grade=Heroic", "set Ogre attack 11", 'set Ogre "Levels 0" 9')
    card = {value.label: value.text for value in play.view.list_card_stats(play.get_character("Ogre").id)}
    assert (card["Straight Sword"], play.get_meters("Ogre")["health"]) == ("11", 9 + 1)


def test_denied_defense_leaves_odds_of_undefended_attack():
    play = start_with_charm("deny defence")
    undefended_chance = play.preview_line("attack Bob").attack.hit_chance
    play.run("dodge Bob")
    assert play.preview_line("attack Bob").attack.hit_chance < undefended_chance
    assert play.preview_line("attack Bob charms=Zap").attack.hit_chance == pytest.approx(undefended_chance)


def test_ignored_armor_leaves_natural_soak():
    play = start_with_charm("ignore armor")
    unarmored_mean = play.preview_line("attack Bob").attack.mean_damage
    play.run("buy Bob armor Lamellar")
    assert play.preview_line("attack Bob charms=Zap").attack.mean_damage == pytest.approx(unarmored_mean)


def test_odds_include_damage_step_after_hit():
    play = start_with_charm("damage 2")
    plain_odds, odds = (play.preview_line(line).attack for line in ("attack Bob", "attack Bob charms=Zap"))
    assert odds.mean_damage == pytest.approx(plain_odds.mean_damage + 2 * plain_odds.hit_chance)


@pytest.mark.parametrize(("dice", "expected"), [("7,7,2,2", []), ("7,2,2,2", ["Prone"])])
def test_save_rolls_ability_with_default_attribute(dice, expected):
    play = start_with_charm("save Resistance vs 2: Prone", "type=simple")
    play.run("use Zap Bob", dice=dice)
    assert play.list_effects("Bob") == expected


def test_triggered_extra_action_has_full_pool():
    play = start_with_charm("at turn start: extra action", "type=reflexive duration=scene", "Bob")
    play.run("use Zap by=Bob", "next")
    turn = play.get_state("Bob").turn
    assert (turn.remaining_actions, turn.compute_split_penalty().amount) == (2, 0)
