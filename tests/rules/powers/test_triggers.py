"""The order of triggers, their stacks, and the bounds on a chain."""

import re

import pytest

from support.play import ALL_GAMES
from support.powers import start_fight, start_with_power
from support.randomanime import get_lost_hp

HIT, MISS = "3,4", "1,2"
"""An attack with `HIT` deals 5 damage."""


def add_effects(name, count, steps):
    return [f'effect {name} Charm{index} until=forever steps="{steps}"' for index in range(count)]


def list_fired_labels(log_text):
    return re.findall(r"(\w+) takes effect", log_text)


def test_triggers_run_oldest_effect_first_and_steps_in_written_order():
    play = start_fight("randomanime")
    play.run('effect Bo Zeal steps="at turn start: damage 3; at turn start: damage 1"', "effect Bo Acid damage=2")
    assert re.findall(r"takes (\d) damage", play.run("next")) == ["3", "1", "2"]


def test_nested_trigger_runs_before_next_effect():
    play = start_fight("randomanime")
    play.run("effect Bo First damage=1", "effect Bo Second heal=1", 'effect Bo Nested steps="on damage: regain 1 mp"')
    assert list_fired_labels(play.run("next")) == ["First", "Nested", "Second"]


def test_attack_fires_triggers_in_sequence():
    play = start_fight("randomanime")
    for name, label, trigger in [
        ("Ann", "Hit", "after a hit"),
        ("Bo", "Damage", "on damage"),
        ("Bo", "Defend", "before a roll"),
        ("Bo", "Attacked", "when attacked"),
        ("Ann", "Roll", "before a roll"),
    ]:
        play.run(f'effect {name} {label} steps="{trigger}: regain 1 mp"')
    assert list_fired_labels(play.run("attack Bo", dice=HIT)) == ["Roll", "Attacked", "Defend", "Damage", "Hit"]


@pytest.mark.parametrize(("dice", "expected"), [(HIT, 5 + 2), (MISS, 0)])
def test_after_hit_trigger_needs_hit(dice, expected):
    play = start_with_power("after a hit: target damage 2")
    play.run("use Zap", "attack Bo", dice=dice)
    assert get_lost_hp(play) == expected


def test_trigger_reads_damage_that_fired_it():
    play = start_with_power("on damage: heal damage/2")
    play.run("use Zap Bo", "damage Bo 9")
    assert get_lost_hp(play) == 9 - 4


def test_trigger_keeps_source_traits_and_steps_from_time_of_use():
    play = start_with_power("at turn start: damage Dodge")
    play.run("use Zap Bo", "set Ann Dodge 0", "set Bo Dodge 0", "rule edit gimmicks Zap steps='heal 1'", "next")
    assert get_lost_hp(play) == 4


def test_each_firing_takes_one_stack():
    play = start_with_power("at turn end (2): damage 3")
    play.run("use Zap Bo", *["next"] * 6)
    assert (get_lost_hp(play), play.list_effects("Bo")) == (6, [])


@pytest.mark.parametrize(("lines", "expected"), [(["next"] * 3, 3), (["end"], 3), (["clear Bo Zap"], 0)])
def test_expiry_trigger_fires_unless_effect_is_cleared(lines, expected):
    play = start_with_power("on expiry for 1 round: damage 3")
    play.run("use Zap Bo", *lines)
    assert (get_lost_hp(play), play.list_effects("Bo")) == (expected, [])


def test_expiry_trigger_fires_when_roll_consumes_effect():
    play = start_with_power("self attack rolls +2; self on expiry: damage 3; lasts one roll")
    play.run("use Zap", "attack Bo", dice=MISS)
    assert (get_lost_hp(play, "Ann"), play.list_effects("Ann")) == (3, [])


def test_mutual_counterattacks_stop_after_one_each():
    play = start_with_power("when attacked: counterattack")
    play.run("use Zap Ann", "use Zap Bo")
    play.run("attack Bo", dice=f"{HIT},{HIT},{HIT}")
    assert (get_lost_hp(play, "Ann"), get_lost_hp(play)) == (5, 10)


def test_thorns_against_thorns_hurt_only_attacker():
    play = start_with_power("when attacked: attacker damage 2")
    play.run("use Zap Ann", "use Zap Bo", "attack Bo", dice=MISS)
    assert (get_lost_hp(play, "Ann"), get_lost_hp(play)) == (2, 0)


def test_damage_reflected_between_two_sources_stops_after_one_exchange():
    play = start_with_power("on damage: source damage 2")
    play.run("use Zap Bo", "next", "use Zap Ann", "damage Bo 1")
    assert (get_lost_hp(play, "Ann"), get_lost_hp(play)) == (2, 1 + 2)


@pytest.mark.parametrize("count", [1, 25, 250])
def test_self_damage_on_damage_fires_once_for_each_effect(count):
    play = start_fight(
        "randomanime", "effect Bo Giant modifier=999 to=health", *add_effects("Bo", count, "on damage: damage 1")
    )
    play.run("damage Bo 1", "damage Bo 1")
    assert get_lost_hp(play) == 2 * (1 + count)


@pytest.mark.parametrize("game", ALL_GAMES)
def test_many_mutual_triggers_fire_at_most_once_in_each_chain(game):
    steps = "when attacked: counterattack; on damage: heal 999"
    play = start_fight(game, *add_effects("Ann", 20, steps), *add_effects("Bo", 20, steps))
    # The first attack's damage starts one chain. Its end starts another, with two triggers on each of two sides.
    assert 1 <= len(list_fired_labels(play.run("force attack by=Ann Bo"))) <= 20 + 2 * 2 * 20
